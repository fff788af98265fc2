//! What waits, ranked by what matters, in a few rows however much is wrong. A row can be snoozed.
//!
//! Each `item` comes from the `queue` of changes and proposals, from doctor's `findings`, or from the `upkeep` of notes
//! and projects. This file orders them, and puts what was `typed` again and again last.

mod findings;
mod item;
mod queue;
mod typed;
mod upkeep;

use jiff::Timestamp;
use serde::Serialize;

pub use self::{
    findings::FIRST_STEPS,
    item::{Item, Place, Urgency},
};
use super::review::Review;
use crate::{
    ops::{
        context::cost::CostChange,
        conversations::learn::Learned,
        inbox::Summary,
        review::changes::{Outside, Queue, Tally},
    },
    store::{
        Store,
        activity::today::{SNOOZES, Snooze, Snoozes},
    },
    sys::{
        error::{Code, Error, Result},
        order::OrderBy,
        state::{self, Lock},
    },
};

pub const SNOOZE_DAYS: u32 = 7;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Agenda {
    pub items: Vec<Item>,
    pub snoozed: Vec<Item>,
    /// What agents, and nobody known, did.
    #[serde(skip)]
    pub tally: Tally,
    /// There is nothing to decide yet, so the items lead with what is most worth doing.
    #[serde(skip)]
    pub is_first_run: bool,
}

/// Whether the person has yet to do anything through `brain`.
pub fn is_unused(store: &Store) -> bool {
    store.discovers && store.history.newest_first().next().is_none()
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

fn is_snoozed(store: &Store, snoozes: &Snoozes, item: &Item) -> bool {
    snoozes.get(&item.id).is_some_and(|snooze| {
        snooze.until > store.clock.now()
            && item.count <= snooze.count
            && (snooze.is_urgent || item.urgency != Urgency::High)
    })
}

impl Agenda {
    pub fn new(
        store: &Store,
        proposals: &[Summary],
        changes: &[Outside],
        costs: &[CostChange],
        review: &Review,
        snoozes: &Snoozes,
        is_unused: bool,
    ) -> Self {
        let queue = Queue::of(changes);
        let is_first_run = is_unused && queue.cards.is_empty() && proposals.is_empty();
        let mut items = queue::of_proposals(store, proposals);
        items.extend(queue::folded(store, changes, &queue));
        items.extend(findings::of_costs(costs));
        items.extend(upkeep::items(store, review));
        items.extend(findings::items(store, review, is_first_run));
        items.order_by_key(|item| item.urgency);
        items.splice(0..0, queue::head(store, changes, &queue));
        let (snoozed, mut items): (_, Vec<_>) = items.into_iter().partition(|item| is_snoozed(store, snoozes, item));
        if is_first_run {
            findings::lead_with_first_steps(&mut items);
        }
        Self { items, snoozed, tally: Tally::unwatched(changes), is_first_run }
    }

    /// Adds the best suggestions of `learn`, below all else.
    pub fn with_learned(mut self, store: &Store, learned: &Learned, snoozes: &Snoozes) -> Self {
        for item in learned.for_today().into_iter().map(|suggestion| typed::item(store, suggestion)) {
            if is_snoozed(store, snoozes, &item) { self.snoozed.push(item) } else { self.items.push(item) }
        }
        self
    }

    pub fn find(&self, id: &str) -> Result<&Item> {
        let all = || self.items.iter().chain(&self.snoozed);
        all().find(|item| item.id == id).ok_or_else(|| {
            Error::new(Code::NotFound, format!("nothing called `{id}` is waiting"), "See `brain status`.")
                .with_choices(all().map(|item| item.id.to_string()).collect())
        })
    }
}
