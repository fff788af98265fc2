//! `status`, `snooze`, `coherence`, `next`, `metrics`, `review` and `map`.

use clap::{Args, Subcommand, ValueEnum, builder::PossibleValuesParser};

use super::{
    doctor,
    output::{self, Output, Page, Tone::*},
    status::print_status,
};
use crate::{
    agents::{self, AGENTS},
    ops::{
        doctor::coherence::{
            self, Pair, PairKind,
            settle::{Settlement, settle_by_id},
        },
        notes::projects,
        review::next::{self, Point},
        search::{map, tree::Tree},
        today::{
            agenda::SNOOZE_DAYS,
            metrics::{self, Metrics},
            review::{self, Review, ReviewDecision},
            status,
        },
    },
    search::graph::Grouping,
    store::{Catalog, Store},
    sys::{
        display::{clip, count, grouped, one_line},
        error::{Exit, Result},
    },
    text::document::markdown::strip_bullet,
};

/// Rows of one section that are listed for a person; JSON has them all.
const MAX_LISTED: usize = 5;
/// Days of a sparkline.
const MAX_DAYS: usize = 40;

#[derive(Debug, Subcommand)]
pub enum Daily {
    /// Start here: all that waits for you, the most serious first
    Status {
        /// Only what concerns this project
        #[arg(long, value_name = "ID")]
        project: Option<String>,
    },
    /// Hide an item of `status` for a while
    Snooze {
        id: String,
        /// For how long; 0 shows it again
        #[arg(long, default_value_t = SNOOZE_DAYS, value_parser = clap::value_parser!(u32).range(0..=3650))]
        days: u32,
    },
    /// When memory seems wrong: find faults, and repair them
    Doctor(doctor::Doctor),
    /// In CI or pre-commit: run doctor's checks on one repository
    Check(doctor::Check),
    /// Find notes and facts that repeat or contradict each other
    ///
    /// Day to day, prefer `brain status`, which says when a pair waits.
    Coherence {
        /// List the minor pairs too
        #[arg(long)]
        all: bool,
        #[command(subcommand)]
        action: Option<Coherence>,
    },
    /// List the points where work can be picked up
    ///
    /// These are open tasks that notes mention, and not faults. For what needs you, prefer `brain status`.
    Next {
        /// Only this project's
        #[arg(long)]
        project: Option<String>,
    },
    /// Show notes, links, loaded tokens and findings over time
    ///
    /// For how things stand today, prefer `brain status`.
    Metrics,
    /// Print one long report: findings, pairs, stale notes, islands and missing links
    ///
    /// This is not the console's Review tab: that is `brain changes`. Prefer `brain status` for what waits, and
    /// `brain doctor` for faults.
    Review {
        #[command(subcommand)]
        action: Option<ReviewAction>,
    },
    /// Show how an agent gets to each note, or export the link graph
    Map(Map),
}

#[derive(Debug, Subcommand)]
pub enum Coherence {
    /// Merge a pair, mark one side as replaced, or keep both
    Settle {
        id: String,
        /// The side that stands. A fact's twin goes; a note takes in its twin's other facts, and replaces it
        #[arg(long, required_unless_present = "text")]
        keep: Option<KeptSide>,
        /// Only mark the other side's note as replaced, and move no text
        #[arg(long, requires = "keep")]
        replace: bool,
        /// Keep this text in place of both facts
        #[arg(long, conflicts_with = "keep", allow_hyphen_values = true)]
        text: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum KeptSide {
    First,
    Second,
    Both,
}

#[derive(Debug, Subcommand)]
pub enum ReviewAction {
    /// Say that a stale note is still true
    Confirm { note: String },
    /// Add a suggested link
    Link { id: String },
    /// Never suggest this link again
    Dismiss { id: String },
}

#[derive(Debug, Args)]
pub struct Map {
    /// Only the notes around this one
    pub note: Option<String>,
    /// How many links away from NOTE
    #[arg(long, default_value_t = 2)]
    pub depth: usize,
    /// Whose way to the notes is shown. By default, the first agent in use
    #[arg(long, value_parser = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.id)))]
    pub agent: Option<String>,
    /// Without it, the tree is drawn and the groups are listed
    #[arg(long)]
    pub format: Option<MapFormat>,
    /// How notes are grouped
    #[arg(long, default_value = "project")]
    pub by: Grouping,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MapFormat {
    Json,
    Dot,
}

pub fn run(store: &Store, out: Output, command: Daily) -> Result<Exit> {
    match command {
        Daily::Doctor(args) => doctor::doctor(store, out, args),
        Daily::Check(args) => doctor::check(store, out, args),
        Daily::Status { project } => {
            let project = project.map(|typed| projects::find(store, &typed)).transpose()?;
            let overview = status::status(store, project)?;
            out.show(&overview, |page| {
                print_status(page, &overview, project.map(|project| &*project.id));
                if let Some(point) = &overview.next {
                    print_point(page.say(""), store, point, 3);
                }
            })
        }
        Daily::Snooze { id, days } => snooze(store, out, &id, days),
        Daily::Coherence { action: None, all } => list_pairs(store, out, all),
        Daily::Coherence { action: Some(action), .. } => settle_pair(store, out, action),
        Daily::Next { project } => list_points(store, out, project.as_deref()),
        Daily::Metrics => {
            let metrics = metrics::metrics(store);
            out.show(&metrics, |page| print_metrics(page, &metrics))
        }
        Daily::Review { action: None } => {
            let review = output::with_progress("Checking", |progress| review::review(store, progress));
            out.show(&review, |page| print_review(page, store, &review))
        }
        Daily::Review { action: Some(action) } => {
            let decision = match action {
                ReviewAction::Confirm { note } => ReviewDecision::Confirm(note),
                ReviewAction::Link { id } => ReviewDecision::Link(id),
                ReviewAction::Dismiss { id } => ReviewDecision::Dismiss(id),
            };
            let settled = review::decide(store, &decision)?;
            out.say(&settled, &settled.message)
        }
        Daily::Map(args) => map(store, &Catalog::load(store), out, &args),
    }
}

fn snooze(store: &Store, out: Output, id: &str, days: u32) -> Result<Exit> {
    let report = status::snooze(store, id, days)?;
    if days == 0 {
        out.say(&report, "It shows again.")
    } else {
        out.say(&report, format!("Snoozed until {}, or until it grows.", store.clock.date(report.until)))
    }
}

fn list_points(store: &Store, out: Output, project: Option<&str>) -> Result<Exit> {
    let list = next::list(store, project);
    out.show(&list, |page| {
        for point in &list.points {
            print_point(page, store, point, usize::MAX);
        }
        if list.points.is_empty() {
            page.say("No resume point is open. Mark one in a project's note with a heading such as \"Next steps\".");
        }
    })
}

fn list_pairs(store: &Store, out: Output, with_minor: bool) -> Result<Exit> {
    let list = coherence::list(store, with_minor);
    out.show(&list, |page| {
        for pair in &list.pairs {
            print_pair(page, store, pair);
        }
        if !list.pairs.is_empty() {
            page.say("Settle one with `brain coherence settle ID --keep first`, second or both.");
        } else if list.minor == 0 {
            page.say("No pair repeats or contradicts another.");
        }
        page.lines(Muted, (list.minor > 0).then(|| format!("Not listed: {} minor (--all).", list.minor)));
    })
}

fn settle_pair(store: &Store, out: Output, action: Coherence) -> Result<Exit> {
    let Coherence::Settle { id, keep, replace, text } = action;
    let settlement = match (keep, text) {
        (_, Some(text)) => Settlement::Reword(text),
        (Some(KeptSide::Both) | None, _) => Settlement::KeepBoth,
        (Some(side), _) if replace => Settlement::Replace { keeps_first: side == KeptSide::First },
        (Some(side), _) => Settlement::Merge { keeps_first: side == KeptSide::First },
    };
    let settled = settle_by_id(store, &id, &settlement)?;
    out.show_written(store, &settled, |page| {
        page.say(format!("{} `brain undo` takes it back.", settled.message));
    })
}

fn print_pair(page: &mut Page, store: &Store, pair: &Pair) {
    let reason = pair.minor.map(|reason| format!("  (minor: {})", reason.id())).unwrap_or_default();
    page.put(Accent, &pair.id).put(Strong, format!("  {}", pair.title())).line(Muted, reason);
    for side in [&pair.first, &pair.second] {
        let text = if side.text.is_empty() && pair.kind == PairKind::Drift { "(nothing)" } else { &side.text };
        page.put(Muted, format!("  {}:{}  ", store.label(&side.note), side.line))
            .say(clip(&one_line(strip_bullet(text)), 160));
    }
}

fn print_point(page: &mut Page, store: &Store, point: &Point, steps: usize) {
    page.put(Strong, format!("{}:{}", store.label(&point.note), point.line))
        .line(Muted, format!("  {}, {}", point.marker, store.clock.ago(point.at)));
    for step in point.steps.iter().take(steps) {
        page.say(format!("  - {step}"));
    }
}

fn print_metrics(page: &mut Page, metrics: &Metrics) {
    for (name, value, sparkline) in metrics.series(MAX_DAYS) {
        page.put(Plain, format!("{name:<14}{:>9}  ", grouped(value))).line(Accent, sparkline);
    }
    let first = &metrics.history[metrics.history.len().saturating_sub(MAX_DAYS)];
    page.line(Muted, format!("One bar for each day that was looked at, since {}.", first.day));
}

fn print_section<T>(page: &mut Page, title: &str, hint: &str, rows: &[T], print_row: impl Fn(&mut Page, &T)) {
    if rows.is_empty() {
        return;
    }
    page.put(Strong, format!("{title}: {}", grouped(rows.len()))).line(Muted, format!("  {hint}"));
    for row in rows.iter().take(MAX_LISTED) {
        print_row(page, row);
    }
    page.say("");
}

fn print_review(page: &mut Page, store: &Store, review: &Review) {
    doctor::print_findings(page, store, &review.doctor, 3, doctor::Ids::Shown);
    print_section(page, "Pairs", "`brain coherence` lists them all", &review.pairs, |page, pair| {
        print_pair(page, store, pair);
    });
    let hint = "`brain review confirm NOTE`, or edit or archive it";
    print_section(page, "Stale notes", hint, &review.stale, |page, stale| {
        page.put(Plain, format!("  {}", store.label(&stale.note))).line(Muted, format!("  {} days", stale.days));
    });
    let hint = "`brain review link ID`, or dismiss";
    print_section(page, "Likely missing links", hint, &review.missing_links, |page, link| {
        page.put(Accent, format!("  {}  ", link.id))
            .put(Plain, format!("{} → {}", store.label(&link.from), link.to.path))
            .line(Muted, format!("  {}", link.reason));
    });
    print_section(page, "Islands", "linked to each other, and to nothing else", &review.islands, |page, island| {
        page.say(format!("  {} around {}", count(island.notes.len(), "note"), island.name));
    });
    print_section(page, "Resume points", "`brain next` lists them all", &review.next, |page, point| {
        print_point(page, store, point, 2);
    });
    print_metrics(page, &review.metrics);
}

fn map(store: &Store, catalog: &Catalog, out: Output, args: &Map) -> Result<Exit> {
    let with_dot = args.format == Some(MapFormat::Dot);
    let request = map::Request {
        agent: args.agent.as_deref().and_then(agents::named),
        around: args.note.clone(),
        depth: args.depth,
        grouping: args.by,
        with_dot,
    };
    let report = map::map(store, catalog, &request)?;
    Output { json: out.json || args.format == Some(MapFormat::Json), ..out }.show(&report, |page| match &report.dot {
        Some(dot) => page.verbatim(dot),
        None => {
            print_tree(page, store, &report.tree);
            page.line(Strong, "Notes by group, in all projects");
            for group in &report.groups {
                let best: Vec<_> = group.nodes.iter().take(3).map(|at| &*report.graph.nodes[*at].name).collect();
                page.put(Plain, format!("{:>6}  ", grouped(group.nodes.len())))
                    .put(Strong, &group.name)
                    .line(Muted, format!("  {}", clip(&best.join(", "), 80)));
            }
            let (notes, links) = (count(report.graph.nodes.len(), "note"), count(report.graph.edges.len(), "link"));
            page.line(Muted, format!("{notes}, {links}. Export with --format json or dot."));
        }
    })
}

fn print_tree(page: &mut Page, store: &Store, tree: &Tree) {
    if let Some(agent) = agents::named(tree.agent).filter(|_| store.discovers) {
        page.put(Strong, agent.name).say(format!(" in {}, with sizes in tokens", store.paths.tilde(&tree.dir))).say("");
    }
    for (at, node) in tree.nodes.iter().enumerate() {
        if at == 0 || tree.nodes[at - 1].part != node.part {
            page.line(Strong, node.part.title());
        }
        page.put(Plain, format!("{:>8}  ", grouped(node.tokens))).put(Muted, tree.branch(at)).put(Plain, &node.name);
        page.put(Bad, node.cut_at_line.map(|line| format!("  cut at line {line}")).unwrap_or_default());
        page.line(Muted, node.remark.as_ref().map(|remark| format!("  {remark}")).unwrap_or_default());
        if tree.nodes.get(at + 1).is_none_or(|next| next.part != node.part) {
            page.say("");
        }
    }
}
