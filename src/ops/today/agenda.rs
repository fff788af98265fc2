//! What waits, ranked by what matters, in a few rows however much is wrong. A row can be snoozed.

use jiff::Timestamp;
use serde::Serialize;

use super::review::Review;
use crate::{
    ops::{
        doctor::{CheckResult, Status, coherence::PairKind},
        inbox::Summary,
        notes::projects::{Stranded, questions::ProjectQuestion},
        review::changes::{Changes, Outside},
    },
    store::{
        Store,
        activity::today::{SNOOZES, Snooze, Snoozes},
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
        hash::Hash,
        ids::AgendaItemId,
        state::{self, Lock},
    },
};

/// More proposals or outside changes than this are one row.
const MAX_SINGLE: usize = 4;
/// More checks with warnings than this are one row.
const MAX_CHECKS: usize = 3;
/// More stranded projects than this are one row.
const MAX_STRANDED: usize = 2;
/// Further suggestions wait until these are settled.
const MAX_PROMOTIONS: usize = 3;
pub const SNOOZE_DAYS: u32 = 7;

/// Where an item is dealt with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A position among the proposals, which the outside changes follow.
    Review(usize),
    /// A check of doctor's, by its id.
    Check(&'static str),
    Pairs(PairKind),
    Stale,
    /// A position among the review's shared feedback.
    Promotion(usize),
    /// A position among the stranded projects, which the questions about projects follow; or all that are stranded.
    Stranded(Option<usize>),
    Update,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Urgency {
    /// Something is lost, leaking or broken.
    High,
    /// Someone waits for a decision.
    Normal,
    Low,
}

#[derive(Debug, Clone, Serialize)]
pub struct Item {
    pub id: AgendaItemId,
    pub kind: &'static str,
    pub urgency: Urgency,
    pub title: String,
    pub detail: String,
    pub count: usize,
    /// What shows it.
    pub command: String,
    #[serde(skip)]
    pub place: Place,
}

impl Item {
    /// An item about one thing, with the kind, urgency and command that are usual for its place.
    fn new(id: impl Into<AgendaItemId>, title: String, place: Place) -> Self {
        let (kind, urgency, command) = match place {
            Place::Review(_) => ("changed", Urgency::Normal, "brain changes"),
            Place::Check(_) => ("warning", Urgency::Low, "brain doctor"),
            Place::Pairs(PairKind::Duplicate) => ("pair", Urgency::Low, "brain coherence"),
            Place::Pairs(_) => ("pair", Urgency::Normal, "brain coherence"),
            Place::Stale => ("stale", Urgency::Low, "brain review"),
            Place::Promotion(_) => ("promote", Urgency::Low, "brain promote"),
            Place::Stranded(_) => ("stranded", Urgency::Normal, "brain projects"),
            Place::Update => ("update", Urgency::Normal, "brain update"),
        };
        Self { id: id.into(), kind, urgency, title, detail: String::new(), count: 1, command: command.into(), place }
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Agenda {
    pub items: Vec<Item>,
    pub snoozed: Vec<Item>,
}

pub fn snoozes(store: &Store) -> Snoozes {
    SNOOZES.named(&store.paths, &store.trunk().id).peek().unwrap_or_default()
}

/// Hides an item for some days; for 0, shows it again.
pub fn snooze(store: &Store, item: &Item, days: u32) -> Result<Timestamp> {
    store.require_person("snooze what waits")?;
    let _lock = Lock::named(&store.paths, "review.lock", state::LOCK_TIMEOUT)?;
    let file = SNOOZES.named(&store.paths, &store.trunk().id);
    let mut all = file.load()?.unwrap_or_default();
    let until = store.clock.in_days(days);
    all.insert(item.id.clone(), Snooze { until, count: item.count, is_urgent: item.urgency == Urgency::High });
    all.retain(|_, snooze| snooze.until > store.clock.now());
    file.save(&all)?;
    Ok(until)
}

impl Agenda {
    pub fn new(store: &Store, proposals: &[Summary], changes: &Changes, review: &Review, snoozes: &Snoozes) -> Self {
        let mut items = of_checks(store, &review.doctor.checks);
        items.extend(of_proposals(proposals));
        items.extend(of_changes(store, changes, proposals.len()));
        items.extend(of_stranded(store, &review.stranded));
        items.extend(of_project_questions(store, review));
        items.extend(of_review(store, review));
        // A loss comes before the dead links that it caused.
        items.sort_by_key(|item| (item.urgency, matches!(item.place, Place::Check(_))));
        let is_snoozed = |item: &Item| {
            snoozes.get(&item.id).is_some_and(|snooze| {
                snooze.until > store.clock.now()
                    && item.count <= snooze.count
                    && (snooze.is_urgent || item.urgency != Urgency::High)
            })
        };
        let (snoozed, items) = items.into_iter().partition(is_snoozed);
        Self { items, snoozed }
    }

    pub fn find(&self, id: &str) -> Result<&Item> {
        let all = || self.items.iter().chain(&self.snoozed);
        all().find(|item| item.id == id).ok_or_else(|| {
            Error::new(Code::NotFound, format!("nothing called `{id}` is waiting"), "See `brain status`.")
                .with_choices(all().map(|item| item.id.to_string()).collect())
        })
    }
}

/// One row each for contradictions, drift, duplicates, stale notes, shared feedback and a waiting update.
fn of_review(store: &Store, review: &Review) -> Vec<Item> {
    let mut items = Vec::new();
    for kind in [PairKind::Contradiction, PairKind::Drift, PairKind::Duplicate] {
        let pairs = review.pairs.iter().filter(|pair| pair.kind == kind).count();
        let (id, title) = match kind {
            PairKind::Contradiction => ("contradictions", format!("{} that cannot both be true", count(pairs, "pair"))),
            PairKind::Drift => ("drift", format!("{} where two agents' instructions differ", count(pairs, "place"))),
            PairKind::Duplicate if pairs == 1 => ("duplicates", "1 pair that says the same".into()),
            PairKind::Duplicate => ("duplicates", format!("{} that say the same", count(pairs, "pair"))),
        };
        items.push(Item { count: pairs, ..Item::new(id, title, Place::Pairs(kind)) });
    }
    let (stale, days) = (review.stale.len(), store.config.review.stale_days);
    let title = format!("{} not confirmed in {days} days", count(stale, "note"));
    items.push(Item { count: stale, ..Item::new("stale", title, Place::Stale) });
    items.retain(|item| item.count > 0);
    for (at, shared) in review.shared_feedback.iter().enumerate().take(MAX_PROMOTIONS) {
        let notes: Vec<_> = shared.notes.iter().map(ToString::to_string).collect();
        let title = format!("The same feedback in {}: {}", count(notes.len(), "project"), shared.description);
        let arguments = shlex::try_join(notes.iter().map(String::as_str)).unwrap_or_default();
        items.push(Item {
            detail: "make it a rule for all".into(),
            count: notes.len(),
            command: format!("brain promote {arguments} --to user"),
            ..Item::new(format!("promote-{}", Hash::of(&notes[0]).short(6)), title, Place::Promotion(at))
        });
    }
    if let Some(version) = &review.update {
        items.push(Item::new(format!("v{version}"), format!("Version {version} is available"), Place::Update));
    }
    items
}

fn of_stranded(store: &Store, stranded: &[Stranded]) -> Vec<Item> {
    if stranded.len() > MAX_STRANDED {
        let title = format!("{} are gone, and left memory behind", count(stranded.len(), "project"));
        let found = stranded.iter().filter(|project| project.suggestion.is_some()).count();
        let detail = if found == 0 { String::new() } else { format!("{found} likely moved") };
        return vec![Item { detail, count: stranded.len(), ..Item::new("stranded", title, Place::Stranded(None)) }];
    }
    let single = |(at, project): (usize, &Stranded)| {
        let title = format!("{} is gone, and left {}", store.paths.tilde(&project.path), project.what_is_left());
        let detail = project.suggestion.as_ref().map(|dir| format!("now {}?", store.paths.tilde(dir)));
        let item = Item::new(format!("stranded-{}", project.id), title, Place::Stranded(Some(at)));
        Item { detail: detail.unwrap_or_default(), ..item }
    };
    stranded.iter().enumerate().map(single).collect()
}

fn of_project_questions(store: &Store, review: &Review) -> Vec<Item> {
    let row = |(question, at): (&ProjectQuestion, usize)| {
        let title = format!("Is {} the same project as another?", store.paths.tilde(&question.path));
        let item = Item::new(format!("project-{}", question.id), title, Place::Stranded(Some(at)));
        Item { kind: "project", detail: format!("kept from {}", question.at_stake.join(" and ")), ..item }
    };
    review.project_questions.iter().zip(review.stranded.len()..).map(row).collect()
}

fn of_checks(store: &Store, checks: &[CheckResult]) -> Vec<Item> {
    let row = |id: &str, title: String, checks: &[&CheckResult]| {
        let findings = || checks.iter().flat_map(|check| &check.findings);
        let number = findings().count();
        let repairable = findings().filter(|finding| finding.repair.is_some()).count();
        let first = &checks[0].findings[0];
        let detail = match (number, repairable) {
            (1, 0) => first.place(store),
            (1, _) => format!("{}, with a repair", first.place(store)),
            (_, 0) => count(number, "finding"),
            _ => format!("{}, {repairable} with a repair", count(number, "finding")),
        };
        let item = Item { detail, count: number, ..Item::new(id, title, Place::Check(checks[0].name)) };
        if first.status == Status::Fail { Item { kind: "fault", urgency: Urgency::High, ..item } } else { item }
    };
    let single = |check: &&CheckResult| row(check.name, check.title.into(), &[check]);
    let [failing, warning] = [Status::Fail, Status::Warn]
        .map(|status| checks.iter().filter(|check| check.status == status).collect::<Vec<_>>());
    let mut items: Vec<_> = failing.iter().map(single).collect();
    if warning.len() > MAX_CHECKS {
        let title = format!("{} and {}", warning[0].title, count(warning.len() - 1, "other check"));
        items.push(row("warnings", title, &warning));
    } else {
        items.extend(warning.iter().map(single));
    }
    items
}

fn of_proposals(proposals: &[Summary]) -> Vec<Item> {
    if proposals.len() > MAX_SINGLE {
        let title = format!("{} in the inbox", count(proposals.len(), "proposal"));
        let (item, detail) = (Item::new("inbox", title, Place::Review(0)), format!("first: {}", proposals[0].title));
        return vec![Item { kind: "inbox", detail, count: proposals.len(), command: "brain inbox".into(), ..item }];
    }
    let single = |(at, summary): (usize, &Summary)| Item {
        kind: summary.kind.label(),
        detail: summary.status(),
        command: format!("brain inbox show {}", summary.id),
        ..Item::new(summary.id.to_string(), summary.title.clone(), Place::Review(at))
    };
    proposals.iter().enumerate().map(single).collect()
}

/// `first` is the position of the first change in the review, where they follow the proposals.
fn of_changes(store: &Store, changes: &Changes, first: usize) -> Vec<Item> {
    let all = &changes.changes;
    let urgency = |has_lost| if has_lost { Urgency::High } else { Urgency::Normal };
    if all.len() > MAX_SINGLE {
        let mut losing: Vec<_> = (0..all.len()).filter(|at| all[*at].to_read().next().is_some()).collect();
        losing.sort_by_cached_key(|at| all[*at].losses[0].loss.rank());
        let rules = all.iter().flat_map(|outside| &outside.losses).filter(|lost| lost.is_lost_rule()).count();
        let since =
            changes.since.map(|since| format!(" since your review {}", store.clock.ago(since))).unwrap_or_default();
        let detail = match losing.first() {
            Some(at) if rules > 0 => format!("{} lost: {}", count(rules, "rule"), all[*at].losses[0].loss.summary),
            Some(_) => format!("{} lost something", losing.len()),
            None => String::new(),
        };
        let place = Place::Review(first + losing.first().unwrap_or(&0));
        let item = Item::new("changes", count(all.len(), "note") + &since, place);
        return vec![Item { urgency: urgency(!losing.is_empty()), detail, count: all.len(), ..item }];
    }
    let single = |(at, outside): (usize, &Outside)| {
        let title = store.label(&outside.step.note);
        let version = outside.step.after.map(|version| version.sha256.to_string()).unwrap_or_default();
        let item = Item::new(Hash::of_parts(&[&title, &version]).short(6), title, Place::Review(first + at));
        let urgency = urgency(outside.to_read().next().is_some());
        Item { kind: outside.step.kind().label(), urgency, detail: outside.loss(), ..item }
    };
    all.iter().enumerate().map(single).collect()
}
