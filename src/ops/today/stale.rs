//! Notes that nobody has touched or vouched for in a long time.

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    ops::doctor::coherence::settle::{SettlementReport, open_for_rewrite, rewrite},
    store::{Catalog, Store, Transaction, activity::verdicts::Verdicts, history::OperationKind},
    sys::{error::Result, order::OrderBy},
    text::note::{LAST_VALIDATED, NoteId, is_index},
};

#[derive(Debug, Clone, Serialize)]
pub struct Stale {
    #[serde(flatten)]
    pub note: NoteId,
    pub description: String,
    pub since: Timestamp,
    pub days: i64,
}

/// The oldest first. Only an agent's memory goes stale: an old page of someone's vault is just old.
pub fn find(store: &Store, catalog: &Catalog) -> Vec<Stale> {
    let confirmed = Verdicts::load(store).confirmed;
    let superseded = catalog.superseded();
    let clock = store.clock;
    let conventional: foldhash::HashSet<_> =
        store.roots.iter().filter(|root| store.has_conventions(root)).map(|root| &root.id).collect();
    let mut stale = Vec::new();
    for entry in &catalog.notes {
        let meta = &entry.meta;
        let vouched = meta.validated.max(confirmed.get(&entry.id.to_string()).copied());
        let is_typed = meta.kind.is_some() && store.steering_kind(&entry.id).is_none();
        let is_memory = conventional.contains(&entry.id.root) || is_typed || vouched.is_some();
        let expired =
            meta.stale_after.filter(|expiry| *expiry < clock.now() && vouched.is_none_or(|vouched| vouched < *expiry));
        let since = expired.or(vouched).unwrap_or(entry.stamp.modified());
        let is_due = expired.is_some() || is_memory && clock.days_since(since) >= store.config.review.stale_days.into();
        if is_due && !is_index(&entry.id.path) && !superseded.contains(&entry.id) {
            let days = clock.days_since(since);
            stale.push(Stale { note: entry.id.clone(), description: meta.description.clone(), since, days });
        }
    }
    stale.order_by_key(|stale| stale.since);
    stale
}

/// Says that a note is still true: in its frontmatter or, if it has none or is pinned, in a private record.
pub fn confirm(store: &Store, id: &NoteId) -> Result<SettlementReport> {
    store.require_person("confirm a note")?;
    let title = format!("Confirm {}", store.label(id));
    let now = store.clock.now();
    let operation = match open_for_rewrite(store, id) {
        Ok(note) if note.frontmatter.end > 0 => {
            let write = rewrite(id, &note, vec![note.set_field(LAST_VALIDATED, &store.clock.date(now))])?;
            store.commit(Transaction::new(OperationKind::Settle, title, vec![write]))?
        }
        _ => Verdicts::record(store, title, vec![id.clone()], |verdicts| {
            verdicts.confirmed.insert(id.to_string(), now);
        })?,
    };
    Ok(SettlementReport { operation, message: format!("Confirmed {}.", store.label(id)) })
}
