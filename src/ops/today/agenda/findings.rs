//! The agenda's rows for what doctor found and for what is too large to load, and the choice of a first run's steps.

use super::item::{Item, Place, Urgency};
use crate::{
    ops::{
        context::cost::CostChange,
        doctor::{CheckResult, Finding, Status},
        today::{loads::AgentLoad, review::Review},
    },
    store::Store,
    sys::{
        display::{count, grouped, shell_word},
        hash::Hash,
        order::Ordered,
    },
    text::note::NoteId,
};

/// How many things a first run leads with.
pub const FIRST_STEPS: usize = 3;
/// More checks with warnings than this are one row.
const MAX_CHECKS: usize = 2;
/// Further cuts share the row of their check.
const MAX_CUTS: usize = 3;
/// A first run suggests slimming a start of so many tokens.
const LARGE_LOAD: usize = 8_000;
const SECRETS: &str = "secrets";
const LOAD_LIMIT: &str = "load-limit";
const REACH: &str = "reach";
const CITATIONS: &str = "citations";

/// Secrets, cuts, the other faults, and then the warnings.
pub fn items(store: &Store, review: &Review, is_first_run: bool) -> Vec<Item> {
    let cuts = cuts(review);
    let mut checks = review.doctor.checks.clone();
    for check in checks.iter_mut().filter(|check| check.name == LOAD_LIMIT) {
        check.findings.retain(|finding| !cuts.iter().any(|cut| cut.finding.id == finding.id));
    }
    checks.retain(|check| !check.findings.is_empty());
    let (failing, warning): (Vec<_>, Vec<_>) = checks.iter().partition(|check| check.status == Status::Fail);
    let (citing, warning): (Vec<_>, Vec<_>) = warning.into_iter().partition(|check| check.needs_history());
    let (reach, warning): (Vec<_>, Vec<_>) = warning.into_iter().partition(|check| check.name == REACH);
    let single = |check: &&CheckResult| of_checks(store, check.name, check.title.into(), &[check]);

    let mut items: Vec<_> = failing.iter().map(single).collect();
    let after_secrets = usize::from(items.first().is_some_and(|item| item.id == SECRETS));
    items.splice(after_secrets..after_secrets, cuts.iter().map(|cut| of_cut(store, cut)));
    items.extend(reach.iter().map(single));
    if is_first_run {
        items.extend(of_largest_load(store, review, &cuts));
    }
    if !citing.is_empty() {
        items.push(of_checks(store, CITATIONS, "Notes that cite what is gone from the code".into(), &citing));
    }
    if warning.len() > MAX_CHECKS {
        let title = format!("{} and {}", warning[0].title, count(warning.len() - 1, "other check"));
        items.push(of_checks(store, "warnings", title, &warning));
    } else {
        items.extend(warning.iter().map(single));
    }
    items
}

/// Moves the first item of each kind that is worth a newcomer's time to the front.
pub fn lead_with_first_steps(items: &mut [Item]) {
    let kinds: [fn(&Item) -> bool; 6] = [
        |item| item.id == SECRETS,
        |item| item.kind == "cut",
        |item| item.id == REACH,
        |item| item.kind == "large",
        |item| item.id == CITATIONS,
        |item| item.kind == "fault" && item.id != SECRETS,
    ];
    let mut led = 0;
    for is_of_kind in kinds {
        if let Some(at) = items[led..].iter().position(is_of_kind).filter(|_| led < FIRST_STEPS) {
            items[led..=led + at].rotate_right(1);
            led += 1;
        }
    }
}

fn of_checks(store: &Store, id: &str, title: String, checks: &[&CheckResult]) -> Item {
    let findings = || checks.iter().flat_map(|check| &check.findings);
    let number = findings().count();
    let repairable = findings().filter(|finding| finding.has_sure_repair()).count();
    let first = &checks[0].findings[0];
    let detail = match (number, repairable) {
        (1, 0) => first.place(store),
        (1, _) => format!("{}, with a repair", first.place(store)),
        (_, 0) => count(number, "finding"),
        _ => format!("{}, {repairable} with a repair", count(number, "finding")),
    };
    let item = Item { detail, count: number, ..Item::new(id, title, Place::Check(checks[0].name)) }
        .saying("why", if checks.len() == 1 { checks[0].why } else { "" })
        .listing("found", findings().map(|finding| format!("{}: {}", finding.place(store), finding.message)));
    if checks[0].status == Status::Fail { Item { kind: "fault", urgency: Urgency::High, ..item } } else { item }
}

/// A file that an agent does not load whole.
struct Cut<'a> {
    finding: &'a Finding,
    note: NoteId,
    project: &'a str,
    load: &'a AgentLoad,
}

/// The largest first. They are taken from doctor's findings, so that a dismissed one has no row.
fn cuts(review: &Review) -> Vec<Cut<'_>> {
    let findings = review.doctor.findings().filter(|finding| finding.check == LOAD_LIMIT);
    let cuts = findings.filter_map(|finding| {
        let note = finding.note()?;
        let (project, load) = review.each_load().find(|(_, load)| load.cut_notes.contains(&note))?;
        Some(Cut { finding, note, project, load })
    });
    cuts.ordered_by_key(|cut| std::cmp::Reverse(cut.load.cut_tokens)).take(MAX_CUTS).collect()
}

fn of_cut(store: &Store, Cut { finding, note, project, load }: &Cut) -> Item {
    let (agent, id) = (load.agent.name, format!("cut-{}", Hash::of(note.to_string()).short(6)));
    let share =
        format!("{}% of {} tokens", load.cut_percent(), grouped(load.tokens - load.listed_tokens + load.cut_tokens));
    let item = if store.root(&note.root).is_ok_and(|root| root.kind.holds_instructions()) {
        let title = format!("{agent} cuts {share} in {project}");
        let item = Item { detail: format!("slim {}", note.path), ..slimming(store, id, title, note) };
        Item { urgency: Urgency::High, ..item }
    } else {
        let item = Item::new(id, format!("{agent} cuts its memory of {project}"), Place::Check(LOAD_LIMIT));
        let command = format!("brain doctor --fix {}", finding.id);
        Item { urgency: Urgency::Normal, detail: format!("shorten {}", note.path), command, ..item }
    };
    let mend = match (&item.place, &finding.repair) {
        (Place::Slim(_), _) => "Slim it, which moves text to files that are read when needed. Keep rules near the top.",
        (_, Some(_)) => "Doctor can move its detail into notes of their own.",
        _ => "Shorten it.",
    };
    Item { kind: "cut", ..item }
        .saying("cut", format!("{}: {}", finding.place(store), finding.message))
        .saying("mend", mend)
        .saying("see", format!("`brain context --agent {}` in {project} shows what arrives.", load.agent.id))
}

/// A file that is cut has its row already.
fn of_largest_load(store: &Store, review: &Review, cuts: &[Cut]) -> Option<Item> {
    let candidates = review.each_load().filter(|(_, load)| load.tokens - load.listed_tokens >= LARGE_LOAD).filter_map(
        |(project, load)| {
            let is_instructions =
                |note: &&NoteId| store.root(&note.root).is_ok_and(|root| root.kind.holds_instructions());
            let note = load.notes.iter().find(is_instructions)?;
            cuts.iter().all(|cut| cut.note != *note).then_some((project, load, note))
        },
    );
    let (project, load, note) = candidates.max_by_key(|(_, load, _)| load.tokens)?;
    let title = format!("{} loads {} tokens at every start in {project}", load.agent.name, grouped(load.tokens));
    let item = Item { detail: format!("slim {}", note.path), ..slimming(store, "large".into(), title, note) };
    Some(
        item.saying("why", "Every conversation pays for all of it, whatever its task.")
            .saying("mend", "Slim it, which moves text to files that are read when needed. You see each move first.")
            .listing("files", load.notes.iter().map(|note| store.label(note))),
    )
}

/// One row for all that starts cost more or less than at the last review, named after the largest change.
pub fn of_costs(costs: &[CostChange]) -> Option<Item> {
    let largest = costs.first()?;
    let CostChange { project, agent, before, after } = largest;
    let (difference, way) = (grouped(after.abs_diff(*before)), if after > before { "more" } else { "fewer" });
    let title = format!("{} loads {difference} {way} tokens in {project}", agent.name);
    let figures = |cost: &CostChange| format!("{} → {}", grouped(cost.before), grouped(cost.after));
    let item =
        Item { kind: "cost", detail: figures(largest), count: costs.len(), ..Item::new("cost", title, Place::Review) };
    let lines = costs.iter().map(|cost| format!("{} in {}: {}", cost.agent.name, cost.project, figures(cost)));
    Some(item.saying("why", "Changes since your last review altered what every start costs.").listing("tokens", lines))
}

fn slimming(store: &Store, id: String, title: String, note: &NoteId) -> Item {
    let command = format!("brain wash slim {}", shell_word(&store.label(note)));
    Item { command, ..Item::new(id, title, Place::Slim(note.clone())) }
}
