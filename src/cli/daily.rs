//! `status`, `snooze`, `coherence`, `next`, `metrics`, `review` and `map`.

use serde_json::json;

use super::{
    args,
    args::{Daily, MapFormat, Side},
    doctor, output,
    output::{Output, Page, Tone::*},
};
use crate::{
    ops::{
        coherence,
        coherence::{
            Pair,
            settle::{Settlement, settle},
        },
        map, next,
        next::Point,
        today::{
            agenda,
            agenda::{Overview, Urgency},
            link_suggestions,
            metrics::Metrics,
            review::Review,
            stale,
        },
    },
    search::graph::Graph,
    store::{Catalog, Store},
    sys::{
        display::{clip, count, grouped, one_line},
        error::{Code, Error, Exit, Result},
    },
    text::note::facts::strip_bullet,
};

/// Rows of one section that are listed for a person; JSON has them all.
const MAX_LISTED: usize = 5;

pub fn perform(store: &Store, out: Output, command: Daily) -> Result<Exit> {
    let catalog = std::cell::LazyCell::new(|| Catalog::load(store));
    match command {
        Daily::Doctor { fix, all } => doctor::doctor(store, out, fix, all),
        Daily::Status => status(store, out, &Overview::of(store, &catalog)?),
        Daily::Snooze { id, days } => {
            let until = agenda::snooze(store, Overview::of(store, &catalog)?.agenda.find(&id)?, days)?;
            let sentence = if days == 0 {
                "It shows again.".into()
            } else {
                format!("Snoozed until {}, or until it grows.", store.clock.date(until))
            };
            out.show(&json!({ "id": id, "until": until }), |page| _ = page.say(sentence))
        }
        Daily::Coherence { action } => coherence(store, &catalog, out, action),
        Daily::Next { project } => {
            let points = next::points(store, &catalog, &|own| {
                project.as_ref().is_none_or(|wanted| own.is_some_and(|own| own.eq_ignore_ascii_case(wanted)))
            });
            out.show(&json!({ "points": points }), |page| {
                points.iter().for_each(|point| print_point(page, store, point, usize::MAX));
                if points.is_empty() {
                    page.say(
                        "No resume point is open. Mark one in a project's note with a heading such as \"Next steps\".",
                    );
                }
            })
        }
        Daily::Metrics => {
            let (catalog, report) = crate::ops::doctor::examine_afresh(store, &|_, _| {});
            let metrics = Metrics::take(store, &catalog, &report);
            out.show(&metrics, |page| print_metrics(page, &metrics))
        }
        Daily::Review { action: None } => review(store, out),
        Daily::Review { action: Some(action) } => {
            let suggestion = |id: &str| {
                link_suggestions::suggestions(store, &Graph::of(store, &catalog))
                    .into_iter()
                    .find(|found| found.id == id)
                    .ok_or_else(|| {
                        Error::new(Code::NotFound, format!("no link `{id}` is suggested"), "See `brain review`.")
                    })
            };
            let settled = match action {
                args::Review::Confirm { note } => stale::confirm(store, &catalog.find(store, &note)?.id)?,
                args::Review::Link { id } => suggestion(&id)?.link(store, &catalog)?,
                args::Review::Dismiss { id } => suggestion(&id)?.dismiss(store)?,
            };
            out.show(&settled, |page| _ = page.say(&settled.message))
        }
        Daily::Map(args) => map(store, &catalog, out, &args),
    }
}

fn status(store: &Store, out: Output, overview: &Overview) -> Result<Exit> {
    out.show(overview, |page| {
        let width = overview.agenda.items.iter().map(|item| item.id.len()).max().unwrap_or(0);
        for item in &overview.agenda.items {
            page.put(if item.urgency == Urgency::High { Bad } else { Accent }, format!("{:<9}", item.kind))
                .put(Muted, format!("{:<width$}  ", item.id));
            page.put(Plain, clip(&item.title, 60)).line(Muted, format!("  {}", clip(&item.detail, 60)));
        }
        match overview.agenda.items.first() {
            Some(first) => page.line(Muted, format!("Start with `{}`, or open the console.", first.command)),
            None => page.line(Good, format!("Nothing is waiting in {}.", count(overview.notes, "note"))),
        };
        if !overview.agenda.snoozed.is_empty() {
            page.line(
                Muted,
                format!(
                    "Snoozed: {}.",
                    overview.agenda.snoozed.iter().map(|item| &*item.id).collect::<Vec<_>>().join(", ")
                ),
            );
        }
        overview.next.iter().for_each(|point| print_point(page.say(""), store, point, 3));
    })
}

fn coherence(store: &Store, catalog: &Catalog, out: Output, action: Option<args::Coherence>) -> Result<Exit> {
    let pairs = coherence::pairs(store, catalog);
    let Some(args::Coherence::Settle { id, keep, replace, text }) = action else {
        return out.show(&json!({ "pairs": pairs }), |page| {
            pairs.iter().for_each(|pair| print_pair(page, store, pair));
            page.say(if pairs.is_empty() {
                "No pair repeats or contradicts another."
            } else {
                "Settle one with `brain coherence settle ID --keep first`, second or both."
            });
        });
    };
    let pair = pairs
        .iter()
        .find(|pair| pair.id == id)
        .ok_or_else(|| Error::new(Code::NotFound, format!("there is no pair `{id}`"), "See `brain coherence`."))?;
    let settlement = match (keep, text) {
        (_, Some(text)) => Settlement::Reword(text),
        (Some(Side::Both) | None, _) => Settlement::KeepBoth,
        (Some(side), _) if replace => Settlement::Replace { keeps_first: side == Side::First },
        (Some(side), _) => Settlement::Merge { keeps_first: side == Side::First },
    };
    let settled = settle(store, catalog, pair, &settlement)?;
    out.show(&settled, |page| _ = page.say(format!("{} `brain undo` takes it back.", settled.message)))
}

fn print_pair(page: &mut Page, store: &Store, pair: &Pair) {
    page.put(Accent, &pair.id).line(Strong, format!("  {}", pair.title()));
    for side in [&pair.first, &pair.second] {
        page.put(Muted, format!("  {}:{}  ", store.label(&side.note), side.line))
            .say(clip(&one_line(strip_bullet(&side.text)), 160));
    }
}

fn print_point(page: &mut Page, store: &Store, point: &Point, steps: usize) {
    page.put(Strong, format!("{}:{}", store.label(&point.note), point.line))
        .line(Muted, format!("  {}, {}", point.marker, store.clock.ago(point.at)));
    point.steps.iter().take(steps).for_each(|step| _ = page.say(format!("  - {step}")));
}

fn print_metrics(page: &mut Page, metrics: &Metrics) {
    for (name, value, line) in metrics.series(40) {
        page.put(Plain, format!("{name:<14}{:>9}  ", grouped(value))).line(Accent, line);
    }
    page.line(
        Muted,
        format!(
            "One bar for each day that was looked at, since {}.",
            metrics.history[metrics.history.len().saturating_sub(40)].day
        ),
    );
}

fn section<T>(page: &mut Page, title: &str, hint: &str, rows: &[T], mut print: impl FnMut(&mut Page, &T)) {
    if !rows.is_empty() {
        page.put(Strong, format!("{title}: {}", grouped(rows.len()))).line(Muted, format!("  {hint}"));
        rows.iter().take(MAX_LISTED).for_each(|row| print(page, row));
        page.say("");
    }
}

fn review(store: &Store, out: Output) -> Result<Exit> {
    let (catalog, report) =
        output::with_progress("Checking", |progress| crate::ops::doctor::examine_afresh(store, progress));
    let review = Review::of(store, &catalog, report);
    out.show(&review, |page| {
        doctor::print_findings(page, store, &review.doctor, 3);
        section(page, "Pairs", "`brain coherence` lists them all", &review.pairs, |page, pair| {
            print_pair(page, store, pair)
        });
        section(
            page,
            "Stale notes",
            "`brain review confirm NOTE`, or edit or archive it",
            &review.stale,
            |page, stale| {
                page.put(Plain, format!("  {}", store.label(&stale.note)))
                    .line(Muted, format!("  {} days", stale.days));
            },
        );
        section(
            page,
            "Likely missing links",
            "`brain review link ID`, or dismiss",
            &review.missing_links,
            |page, link| {
                page.put(Accent, format!("  {}  ", link.id))
                    .put(Plain, format!("{} → {}", store.label(&link.from), link.to.path))
                    .line(Muted, format!("  {}", link.reason));
            },
        );
        section(page, "Islands", "linked to each other, and to nothing else", &review.islands, |page, island| {
            _ = page.say(format!("  {} around {}", count(island.notes.len(), "note"), island.name))
        });
        section(page, "Resume points", "`brain next` lists them all", &review.next, |page, point| {
            print_point(page, store, point, 2)
        });
        print_metrics(page, &review.metrics);
    })
}

fn map(store: &Store, catalog: &Catalog, out: Output, args: &args::Map) -> Result<Exit> {
    let with_dot = args.format == Some(MapFormat::Dot);
    let request = map::Request { around: args.note.clone(), depth: args.depth, grouping: args.by, with_dot };
    let report = map::map(store, catalog, &request)?;
    Output { json: out.json || args.format == Some(MapFormat::Json) }.show(&report, |page| match &report.dot {
        Some(dot) => page.verbatim(dot),
        None => {
            for group in &report.groups {
                let best: Vec<_> = group.nodes.iter().take(3).map(|at| &*report.nodes[*at].name).collect();
                page.put(Plain, format!("{:>6}  ", grouped(group.nodes.len())))
                    .put(Strong, &group.name)
                    .line(Muted, format!("  {}", clip(&best.join(", "), 80)));
            }
            page.line(
                Muted,
                format!(
                    "{}, {}. Export with --format json or dot.",
                    count(report.nodes.len(), "note"),
                    count(report.edges.len(), "link")
                ),
            );
        }
    })
}
