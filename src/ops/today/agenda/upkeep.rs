//! The agenda's rows for notes that disagree or have aged, projects that moved, and a waiting update.

use super::item::{Item, Place};
use crate::{
    ops::{
        doctor::coherence::{Pair, PairKind},
        notes::projects::{Stranded, questions::ProjectQuestion},
        today::review::Review,
    },
    store::Store,
    sys::{
        display::{clip, count, one_line},
        hash::Hash,
    },
    text::document::markdown::strip_bullet,
};

/// More stranded projects than this are one row.
const MAX_STRANDED: usize = 2;
/// Further suggestions wait until these are settled.
const MAX_PROMOTIONS: usize = 3;

/// Duplicates, islands and missing links do no harm by waiting, so they have no row.
pub fn items(store: &Store, review: &Review) -> Vec<Item> {
    let mut items = of_stranded(store, &review.stranded);
    items.extend(of_project_questions(store, review));
    items.push(of_pairs(store, review, PairKind::Contradiction));
    items.push(of_pairs(store, review, PairKind::Drift));
    let (stale, days) = (review.stale.len(), store.config.review.stale_days);
    let title = format!("{} not confirmed in {days} days", count(stale, "note"));
    let oldest = review.stale.iter().map(|stale| format!("{}, {} days", store.label(&stale.note), stale.days));
    items.push(Item { count: stale, ..Item::new("stale", title, Place::Stale) }.listing("oldest", oldest));
    items.retain(|item| item.count > 0);
    for (at, shared) in review.shared_feedback.iter().enumerate().take(MAX_PROMOTIONS) {
        let notes: Vec<_> = shared.notes.iter().map(|note| store.full_label(note)).collect();
        let title = format!("The same feedback in {}: {}", count(notes.len(), "project"), shared.description);
        let arguments = shlex::try_join(notes.iter().map(String::as_str)).unwrap_or_default();
        items.push(Item {
            detail: "make it a rule for all".into(),
            count: notes.len(),
            command: format!("brain promote {arguments} --to user"),
            ..Item::new(
                format!("promote-{}", Hash::of(shared.notes[0].to_string()).short(6)),
                title,
                Place::Promotion(at),
            )
            .listing("notes", notes)
        });
    }
    if let Some(version) = &review.update {
        items.push(Item::new(format!("v{version}"), format!("Version {version} is available"), Place::Update));
    }
    items
}

fn of_pairs(store: &Store, review: &Review, kind: PairKind) -> Item {
    let pairs: Vec<_> = review.pairs.iter().filter(|pair| pair.kind == kind).collect();
    let (id, title) = match kind {
        PairKind::Drift => ("drift", format!("{} where two agents' instructions differ", count(pairs.len(), "place"))),
        _ => ("contradictions", format!("{} that cannot both be true", count(pairs.len(), "pair"))),
    };
    let mut item = Item { count: pairs.len(), ..Item::new(id, title, Place::Pairs(kind)) };
    for Pair { first, second, .. } in pairs.into_iter().take(10) {
        for (label, side) in [("this", first), ("but", second)] {
            let text = if side.text.is_empty() { "(nothing)".into() } else { one_line(strip_bullet(&side.text)) };
            item = item.saying(label, format!("{}: {}", store.label(&side.note), clip(&text, 160)));
        }
    }
    item
}

fn of_stranded(store: &Store, stranded: &[Stranded]) -> Vec<Item> {
    if stranded.len() > MAX_STRANDED {
        let title = format!("{} are gone, and left memory behind", count(stranded.len(), "project"));
        let found = stranded.iter().filter(|project| project.suggestion.is_some()).count();
        let detail = if found == 0 { String::new() } else { format!("{found} likely moved") };
        let item = Item { detail, count: stranded.len(), ..Item::new("stranded", title, Place::Stranded(None)) };
        return vec![item.listing("gone", stranded.iter().map(|project| store.paths.tilde(&project.path)))];
    }
    let single = |(at, project): (usize, &Stranded)| {
        let title = format!("{} is gone, and left {}", store.paths.tilde(&project.path), project.what_is_left());
        let detail = project.suggestion.as_ref().map(|dir| format!("now {}?", store.paths.tilde(dir)));
        let item = Item::new(format!("stranded-{}", project.id), title, Place::Stranded(Some(at)));
        Item { detail: detail.unwrap_or_default(), ..item }
            .saying("why", "Agents file their memory under a folder's path, so none of them gets this any more.")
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
