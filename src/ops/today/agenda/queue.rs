//! The agenda's rows for what Review holds: the worst card, the proposals, and a folded row for each kind of the rest.

use itertools::Itertools;

use super::item::{Item, Place, Urgency};
use crate::{
    ops::{
        inbox::Summary,
        review::changes::{Addition, Card, CardItem, CardKind, GitRow, Origin, Outside, Queue},
    },
    store::Store,
    sys::display::{clip, count, grouped},
    text::document::markdown::strip_bullet,
};

/// More proposals than this are one row.
const MAX_SINGLE: usize = 3;
/// The cards that are previewed after the first.
const MAX_NEXT: usize = 9;
/// How much of a rule is quoted. A row cuts it again to its own width.
const MAX_QUOTED: usize = 240;

/// The first card, which stands for all of them.
pub fn head(store: &Store, changes: &[Outside], queue: &Queue) -> Option<Item> {
    let (card, later) = queue.cards.split_first()?;
    let (outside, asked) = (&changes[card.change], card.item(changes));
    let item = Item {
        urgency: if card.kind <= CardKind::Note { Urgency::High } else { Urgency::Normal },
        detail: who_and_where(store, changes, card),
        count: queue.cards.len(),
        ..Item::new("changes", quoted(changes, card), Place::Review)
    };
    let item = match asked {
        CardItem::Loss(lost) => match lost.loss.beside_successor(400) {
            Some([was, now]) => item.saying("was", strip_bullet(&was)).saying("now", now),
            None => item.saying("what", lost.loss.event.clone().unwrap_or_default()).saying("was", lost.loss.opening()),
        },
        CardItem::Added(added) => item.listing("added", added.rules.iter().take(3).cloned()),
    };
    let line = |card| format!("{}  ({})", quoted(changes, card), who_and_where(store, changes, card));
    Some(
        item.saying("by", asked.by().map_or("nobody known".into(), |by| by.describe(store.clock)))
            .saying("in", format!("{}, which {}", store.label(&outside.step.note), outside.reach.describe()))
            .listing("next", later.iter().take(MAX_NEXT).map(line)),
    )
}

/// `Lost: "Never force-push to main."`
fn quoted(changes: &[Outside], card: &Card) -> String {
    let (label, text) = match (card.item(changes), card.kind) {
        (CardItem::Loss(lost), CardKind::Lost) => return format!("Lost: {}", lost.loss.headline(MAX_QUOTED)),
        (CardItem::Loss(lost), CardKind::Compare) => return format!("Compare: {}", lost.loss.headline(MAX_QUOTED)),
        (CardItem::Loss(lost), _) => {
            let label = lost.loss.label();
            return format!("{}{}: {}", label[..1].to_uppercase(), &label[1..], changes[card.change].step.note.path);
        }
        (CardItem::Added(added), _) => {
            let label = match added.kind {
                Addition::Rules => "New rule",
                Addition::Tools => "New tools",
                Addition::Description => "Changed description",
                Addition::Exclusion => "Switched off",
            };
            (label, added.rules.first().cloned().unwrap_or_default())
        }
    };
    format!("{label}: \"{}\"", clip(&text, MAX_QUOTED))
}

/// `Codex, in shop`
fn who_and_where(store: &Store, changes: &[Outside], card: &Card) -> String {
    let who = card.item(changes).by().map_or("nobody known", |by| by.name());
    store.project_of(&changes[card.change].step.note).map_or(who.into(), |project| format!("{who}, in {project}"))
}

/// What needs no card: removed facts, pulls, the person's own commits, and routine.
pub fn folded(store: &Store, changes: &[Outside], queue: &Queue) -> Vec<Item> {
    let mut items = Vec::new();
    if !queue.with_facts.is_empty() {
        let lost = queue.with_facts.iter().map(|at| &changes[*at]).flat_map(|outside| {
            outside.facts_to_read().map(|lost| format!("{}: {}", store.label(&outside.step.note), lost.loss.in_words()))
        });
        let item = Item::new("facts", queue.facts_summary(changes), Place::Facts).listing("facts", lost);
        items.push(Item { urgency: Urgency::Normal, count: queue.with_facts.len(), ..item });
    }
    for (origin, rows) in &queue.git.iter().chunk_by(|row| Origin::of(Some(&row.author))) {
        items.push(of_git(store, changes, origin, &rows.collect_vec()));
    }
    if !queue.routine.is_empty() {
        let notes = queue.routine.iter().map(|at| store.label(&changes[*at].step.note));
        let item = Item::new("routine", queue.routine_summary(changes), Place::Routine).listing("notes", notes);
        items.push(Item { count: queue.routine.len(), ..item });
    }
    items
}

/// All pulls, or all of the person's commits.
fn of_git(store: &Store, changes: &[Outside], origin: Origin, rows: &[&GitRow]) -> Item {
    let mut all = rows[0].clone();
    for row in &rows[1..] {
        all.tally.lost += row.tally.lost;
        all.tally.notes += row.tally.notes;
        all.tally.to_compare += row.tally.to_compare;
        all.tally.facts += row.tally.facts;
        all.changes.extend(&row.changes);
    }
    all.changes = all.changes.into_iter().unique().collect();
    let (id, what) = match (origin, rows.len()) {
        (Origin::OwnCommit, 1) => ("commits", "Your commit".into()),
        (Origin::OwnCommit, many) => ("commits", format!("Your {} commits", grouped(many))),
        (_, 1) => ("pulls", "A pull or checkout".into()),
        (_, many) => ("pulls", format!("{} pulls and checkouts", grouped(many))),
    };
    let project_of = |row: &GitRow| store.project_of(&changes[*row.changes.first()?].step.note);
    let detail = match rows.iter().filter_map(|row| project_of(row)).unique().collect_vec()[..] {
        [] => String::new(),
        [only] => format!("in {only}"),
        ref several => format!("in {}", count(several.len(), "project")),
    };
    let line = |row: &&GitRow| {
        format!("{}: {}  ({})", project_of(row).unwrap_or("notes"), row.summary(), row.author.describe(store.clock))
    };
    Item { detail, count: rows.len(), ..Item::new(id, format!("{what}: {}", all.summary()), Place::Git(origin)) }
        .listing("each", rows.iter().map(line))
}

pub fn of_proposals(store: &Store, proposals: &[Summary]) -> Vec<Item> {
    if proposals.len() > MAX_SINGLE {
        let title = format!("{} in the inbox", count(proposals.len(), "proposal"));
        let (item, detail) = (Item::new("inbox", title, Place::Proposal(0)), format!("first: {}", proposals[0].title));
        let titles = proposals.iter().map(|summary| summary.title.clone());
        return vec![Item { detail, count: proposals.len(), ..item }.listing("each", titles)];
    }
    let single = |(at, summary): (usize, &Summary)| {
        let (before, after) = (grouped(summary.tokens_before), grouped(summary.tokens_after));
        let item = Item::new(summary.id.to_string(), summary.title.clone(), Place::Proposal(at))
            .saying("from", format!("{}, {}", summary.origin, store.clock.ago(summary.created)))
            .saying("size", format!("{}, {before} → {after} tokens", count(summary.files, "file")));
        let command = format!("brain inbox show {}", summary.id);
        Item { kind: summary.kind.label(), detail: summary.status(), command, ..item }
    };
    proposals.iter().enumerate().map(single).collect()
}
