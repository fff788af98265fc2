//! Keeps every outside change, after saying what that lets go.

use super::{decide::with_choices, state::ReviewTab};
use crate::{
    ops::review::changes::{self, CardKind, Tally},
    sys::display::{clip, count},
    tui::prelude::*,
};

const MAX_QUOTED: usize = 3;

pub fn ask(tab: &ReviewTab, context: &Context) -> Command {
    let all: Vec<_> = context.snapshot.changes.changes.iter().map(|outside| with_choices(tab, outside)).collect();
    let rows = what_goes(context);
    let notes = count(all.len(), "note");
    let question = match rows.is_empty() {
        true => format!("Keep the changes to {notes}? No loss was found in them."),
        false => format!("Keep the changes to {notes}? That accepts:"),
    };
    let keep = Command::write_undoably(move |store| Ok(changes::keep(store, &all)?.sentence(store)));
    Dialog::confirm_after(question, rows, keep).into()
}

fn what_goes(context: &Context) -> Vec<Row> {
    let (theme, queue, all) = (context.theme(), &context.snapshot.queue, &context.snapshot.changes.changes);
    let item = |mark: &str, style, words: String| Row::plain(words).after(text(format!("{mark} "), style));
    let cards = |kind| queue.cards.iter().filter(move |card| card.kind == kind).map(|card| card.item(all));
    let (tally, none) = (Tally::unwatched(all), Tally::default());
    let mut rows = Vec::new();
    for (kind, mark, style, heading) in [
        (CardKind::Lost, "✗", theme.bad, Tally { lost: tally.lost, ..none }.parts().concat()),
        (CardKind::Note, "✗", theme.bad, format!("{} deleted or not checked", count(tally.notes, "note"))),
        (CardKind::Compare, "?", theme.warn, format!("{} to compare", count(tally.to_compare, "rule"))),
        (
            CardKind::Added,
            "+",
            theme.warn,
            Tally {
                added: tally.added,
                tools: tally.tools,
                descriptions: tally.descriptions,
                excluded: tally.excluded,
                ..none
            }
            .parts()
            .join(", "),
        ),
    ] {
        rows.extend(cards(kind).next().map(|_| item(mark, style, heading)));
        if kind == CardKind::Lost {
            let quote = |words: &str| Row::styled(format!("    \"{}\"", clip(words, 64)), theme.muted);
            rows.extend(cards(kind).take(MAX_QUOTED).map(|card| quote(&card.opening())));
            if let Some(more @ 1..) = tally.lost.checked_sub(MAX_QUOTED) {
                rows.push(Row::styled(format!("    and {more} more"), theme.muted));
            }
        }
    }
    rows.extend(Tally { facts: tally.facts, ..none }.parts().into_iter().map(|words| item("•", theme.muted, words)));

    let sum = |of: fn(&Tally) -> usize| queue.git.iter().map(|row| of(&row.tally)).sum::<usize>();
    let (gone, to_compare, facts) = (sum(|it| it.lost), sum(|it| it.to_compare), sum(|it| it.facts));
    let mut in_git = Tally { notes: sum(|it| it.notes), to_compare, facts, ..none }.parts();
    if gone > 0 {
        in_git.insert(0, format!("{} gone", count(gone, "rule")));
    }
    if !in_git.is_empty() {
        rows.push(item("•", theme.muted, format!("In your commits and pulls: {}", in_git.join(", "))));
    }
    rows
}
