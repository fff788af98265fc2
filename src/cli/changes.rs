//! `changes`.

use clap::{Args, Subcommand};

use super::{
    output::{self, Output, Page, Tone::*},
    proposals::{print_change, print_loss},
};
use crate::{
    checks::gate::losses,
    llm::Purpose,
    ops::{
        notes::projects,
        review::changes::{
            self, Addition, Card, CardItem, CardKind, Decision, NOTHING_LIKE_IT, Origin, Outside, Part, Queue, Tally,
            opinion::Plan,
        },
    },
    store::Store,
    sys::{
        display::{clip, count},
        error::{Exit, Result},
    },
};

/// Notes of one folded row that are named for a person; JSON and `--diff` have them all.
const MAX_NAMED: usize = 10;

#[derive(Debug, Args)]
pub struct Changes {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print every change with its diff and all its losses
    #[arg(long)]
    diff: bool,
    /// Only the changes that concern this project
    #[arg(long, global = true, value_name = "ID")]
    project: Option<String>,
}

#[derive(Debug, Subcommand)]
enum Action {
    #[command(flatten)]
    Settle(Settle),
    /// Have the configured model read the rules to compare. It settles nothing
    Ask {
        /// Print exactly what would be sent, and send nothing
        #[arg(long)]
        dry_run: bool,
        /// Do not ask before sending
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Debug, Subcommand)]
enum Settle {
    /// Mark changes as reviewed: these, or all
    Keep {
        paths: Vec<String>,
        /// Revert this hunk, and keep the rest
        #[arg(long, value_name = "HUNK")]
        skip: Vec<String>,
        /// Only what this conversation, or this move of git, did
        #[arg(long, value_name = "ID", conflicts_with = "skip")]
        conversation: Option<String>,
        /// Only updated values, kept rules and moved text
        #[arg(long, conflicts_with_all = ["skip", "conversation", "paths"])]
        routine: bool,
    },
    /// Put notes back as they were at the last review
    Revert {
        #[arg(required_unless_present = "conversation")]
        paths: Vec<String>,
        /// Only what this conversation, or this move of git, did; other edits stay
        #[arg(long, value_name = "ID")]
        conversation: Option<String>,
    },
    /// Put back one thing that a change lost, and leave the rest of it
    BringBack {
        /// Its id, from `changes`
        loss: String,
    },
    /// Accept one loss or added rule. With the last one in a note, its change is reviewed
    LetGo {
        /// Its id, from `changes`
        id: String,
    },
    /// Take rules that an agent added out again
    TakeOut {
        /// Their id, from `changes`
        id: String,
    },
}

pub fn run(store: &Store, out: Output, Changes { action, diff, project }: Changes) -> Result<Exit> {
    let project = project.map(|typed| projects::find(store, &typed)).transpose()?;
    let find = || changes::Changes::find(store).map(|found| found.within(store, project));
    match action {
        Some(Action::Settle(action)) => settle(store, out, find()?, action),
        Some(Action::Ask { dry_run, yes }) => ask(store, out, &find()?, dry_run, yes),
        None => {
            let found = output::with_progress("Reading sentences", |progress| changes::list(store, project, progress))?;
            list(store, out, &found, diff)
        }
    }
}

fn ask(store: &Store, out: Output, found: &changes::Changes, dry_run: bool, yes: bool) -> Result<Exit> {
    let plan = Plan::prepare(store, &found.changes, if dry_run { Purpose::Preview } else { Purpose::Send })?;
    let print = |page: &mut Page| plan.lines().for_each(|line| page.verbatim(line));
    if dry_run {
        return out.show(&plan, |page| match plan.pairs {
            0 => _ = page.say("There is nothing to send."),
            _ => print(page),
        });
    }
    if let Some(question) = plan.question().filter(|_| !yes) {
        out.preview(print);
        out.confirm(false, &question)?;
    }
    let asked = output::with_progress("Comparing", |progress| plan.send(store, progress))?;
    out.say(&asked, asked.sentence())
}

fn list(store: &Store, out: Output, found: &changes::Changes, with_diffs: bool) -> Result<Exit> {
    let report = found.report();
    out.show(&report, |page| {
        if with_diffs {
            found.changes.iter().for_each(|outside| print_whole(page, store, outside));
        } else {
            print_queue(page, store, &found.changes);
        }
        if !report.changes.is_empty() {
            if !report.queue.is_empty() {
                page.line(Muted, "`brain changes bring-back ID` puts one loss back, and `let-go ID` accepts it.");
            }
            if found.changes.iter().flat_map(|outside| &outside.added).any(|added| !added.let_go) {
                page.line(Muted, "`brain changes take-out ID` removes added rules, and `let-go ID` accepts them.");
            }
            page.line(
                Muted,
                "Settle whole notes with `brain changes keep [PATH...]` or `brain changes revert PATH...`.",
            );
            if report.changes.iter().any(|change| !change.by.is_empty()) {
                page.line(
                    Muted,
                    "Add `--conversation ID`, with an id in brackets, to settle only that author's edits.",
                );
            }
        } else if report.baselined.is_empty() {
            page.say("Nothing has changed since your last review.");
        }
        if !report.baselined.is_empty() {
            let roots = match report.baselined.len() {
                ..=6 => Vec::from_iter(report.baselined.iter().map(|root| store.root_label(root))).join(", "),
                many => count(many, "root"),
            };
            page.say(format!("Set the baseline for {roots}. Changes from now on will be listed."));
        }
        for root in &report.offline {
            let hint = "If it was deleted, create its folder again to revert its notes.";
            page.line(Warn, format!("{} is offline, and was not checked. {hint}", store.root_label(root)));
        }
    })
}

fn print_queue(page: &mut Page, store: &Store, all: &[Outside]) {
    let (queue, totals) = (Queue::of(all), Tally::unwatched(all).parts());
    if !totals.is_empty() {
        page.line(Strong, totals.join(" · "));
    }
    queue.cards.iter().for_each(|card| print_card(page, store, all, card));
    for outside in all {
        let mut facts = outside.facts_to_read().peekable();
        if facts.peek().is_some() {
            print_name(page, store, outside, "");
        }
        facts.for_each(|lost| print_loss(page, &lost.loss, ""));
    }
    for row in &queue.git {
        page.put(Accent, format!("{}: ", row.author.describe(store.clock))).put(Plain, row.summary());
        page.line(Muted, format!("  [{}]", row.author.short_id()));
        print_names(page, store, all, &row.changes);
    }
    if !queue.routine.is_empty() {
        page.line(Accent, queue.routine_summary(all));
        print_names(page, store, all, &queue.routine);
    }
}

fn print_card(page: &mut Page, store: &Store, all: &[Outside], card: &Card) {
    let (outside, item) = (&all[card.change], card.item(all));
    let (label, line) = match item {
        CardItem::Loss(lost) if card.kind == CardKind::Compare => ("compare".into(), lost.loss.line),
        CardItem::Loss(lost) => (lost.loss.label(), lost.loss.line),
        CardItem::Added(added) if added.kind != Addition::Rules => (added.kind.label().into(), added.line),
        CardItem::Added(added) => ("rule added".into(), added.line),
    };
    let tone = if card.kind <= CardKind::Note { Bad } else { Warn };
    page.put(Accent, format!("{} ", item.id())).put(tone, format!("{label}: "));
    let (was, now) = match item {
        CardItem::Loss(lost) if lost.loss.event.is_some() => (item.summary(), None),
        CardItem::Loss(lost) if let Some([was, now]) = lost.loss.beside_successor(200) => (was, Some(now)),
        CardItem::Loss(lost) if lost.loss.rule.is_some() && card.kind == CardKind::Compare => {
            (item.opening(), Some(NOTHING_LIKE_IT.into()))
        }
        CardItem::Added(added) if let Some(was) = &added.was => (was.clone(), Some(item.summary())),
        _ => (item.summary(), None),
    };
    page.say(clip(&was, 200));
    if let Some(now) = now {
        page.put(Muted, format!("{:>1$}", "now: ", label.len() + 11)).say(clip(&now, 200));
    }
    let by = item.by().map_or("nobody known".into(), |by| format!("{} [{}]", by.describe(store.clock), by.short_id()));
    let place = format!("{}:{line}", store.label(&outside.step.note));
    page.line(Muted, format!("         {place}, which {}; by {by}", outside.reach.describe()));
    print_opinion(page, item);
}

fn print_opinion(page: &mut Page, item: CardItem) {
    if let Some(opinion) = item.opinion() {
        page.line(Muted, format!("         the model says {}", opinion.describe()));
    }
}

fn print_names(page: &mut Page, store: &Store, all: &[Outside], positions: &[usize]) {
    positions.iter().take(MAX_NAMED).for_each(|at| print_name(page, store, &all[*at], "  "));
    if positions.len() > MAX_NAMED {
        page.line(Muted, format!("  and {} more", positions.len() - MAX_NAMED));
    }
}

/// With its routine losses, and the conversations that made it.
fn print_name(page: &mut Page, store: &Store, outside: &Outside, indent: &str) {
    page.put(Muted, format!("{indent}{:<8}", outside.step.kind().label())).put(Plain, store.label(&outside.step.note));
    let routine = losses::tally(outside.losses.iter().filter(|lost| lost.routine).map(|lost| &lost.loss));
    page.line(Muted, if routine.is_empty() { routine } else { format!("  {routine}") });
    for author in outside.authorship.authors().iter().filter(|author| Origin::of(Some(author)) == Origin::Unwatched) {
        page.line(Muted, format!("{indent}  by {}  [{}]", author.describe(store.clock), author.short_id()));
    }
}

fn print_whole(page: &mut Page, store: &Store, outside: &Outside) {
    print_change(page, store, &outside.change.report());
    let authors = outside.authorship.authors();
    for author in &authors {
        page.line(Muted, format!("  by {}  [{}]", author.describe(store.clock), author.short_id()));
    }
    let is_shared = authors.len() + usize::from(outside.authorship.has_unknown) > 1;
    for lost in &outside.losses {
        let by = lost.by.as_ref().filter(|_| is_shared).map(|author| format!("  [{}]", author.short_id()));
        print_loss(page, &lost.loss, &by.unwrap_or_default());
        print_opinion(page, CardItem::Loss(lost));
    }
}

fn settle(store: &Store, out: Output, found: changes::Changes, action: Settle) -> Result<Exit> {
    let reviewed = match action {
        Settle::Keep { paths, routine: true, .. } => match changes::keep_named(store, found, &paths, Part::Routine)? {
            reviewed if reviewed.kept.is_empty() => return out.say(&reviewed, "No hunk is only an update or a move."),
            reviewed => reviewed,
        },
        Settle::Keep { paths, conversation: Some(id), .. } => {
            changes::keep_named(store, found, &paths, Part::Group(id))?
        }
        Settle::Keep { paths, skip, .. } => changes::keep_named(store, found, &paths, Part::AllBut(skip))?,
        Settle::Revert { paths, conversation } => changes::revert_named(store, found, &paths, conversation.as_deref())?,
        Settle::BringBack { loss } => {
            let brought = changes::bring_back_named(store, &found, &loss)?;
            return out.say(&brought, &brought.message);
        }
        Settle::LetGo { id } => return settle_card(store, out, &found, &id, Decision::Keep),
        Settle::TakeOut { id } => return settle_card(store, out, &found, &id, Decision::Revert),
    };
    out.say(&reviewed, reviewed.sentence(store))
}

fn settle_card(store: &Store, out: Output, found: &changes::Changes, id: &str, decision: Decision) -> Result<Exit> {
    let settled = changes::settle_card_named(store, found, id, decision)?;
    let rest = if settled.reviewed { "is reviewed" } else { "still waits" };
    out.say(&settled, format!("{} The rest of the change to {} {rest}.", settled.message, store.label(&settled.note)))
}
