//! Prints the parts of a proposal or a change, for every command that makes or shows one.

use super::output::{Page, Tone::*};
use crate::{
    checks::gate::losses::{Loss, LossKind},
    ops::{
        context::load_change::LoadChange,
        inbox::{ChangeReport, MoveReport, QuestionReport, Submitted},
        restructure::slim::Slimmed,
    },
    store::Store,
    sys::display::{count, grouped},
};

pub fn print_submitted(page: &mut Page, store: &Store, submitted: &Submitted) {
    for refused in &submitted.refused {
        page.put(Warn, "left out ").say(format!("{}: {}", store.label(&refused.note), refused.reason));
    }
    page.effects(&submitted.effects);
    let waiting = |id| format!("Proposal {id} is waiting. Review it in the console, or with `brain inbox show {id}`.");
    page.say(submitted.proposal.as_ref().map_or("There is nothing to change.".into(), waiting));
}

pub fn print_slimmed(page: &mut Page, store: &Store, slimmed: &Slimmed) {
    print_moves(page, &slimmed.moves);
    if slimmed.submitted.proposal.is_some() {
        print_loads(page, &slimmed.loads);
    }
    if slimmed.loaded_after_all < slimmed.loaded_after {
        page.say(format!("With the unticked moves too, {}.", count(slimmed.loaded_after_all, "token")));
    }
    print_submitted(page, store, &slimmed.submitted);
    if slimmed.moves.iter().any(|one| one.saving_if_kept.is_some()) {
        page.line(
            Muted,
            "`brain inbox accept ID --keep-doubts MOVE` makes a move, and leaves its `?` sentences loaded.",
        );
    }
    if slimmed.moves.len() > 1 || slimmed.moves.iter().any(|one| one.skipped) {
        page.line(Muted, "`brain inbox accept` leaves a move out with --skip, and makes an unticked one with --take.");
    }
}

pub fn print_loads(page: &mut Page, loads: &[LoadChange]) {
    for load in loads {
        page.put(Strong, format!("{} at every start", load.in_words()));
        let cut = load.cut_in_words().map(|cut| format!(", and is {cut}")).unwrap_or_default();
        page.put(if load.cut_after > 0 { Bad } else { Good }, cut).say(".");
    }
}

pub fn print_moves(page: &mut Page, moves: &[MoveReport]) {
    for one in moves {
        let tick = if one.skipped { ' ' } else { 'x' };
        let saving = if one.saving > 0 { format!("−{}", grouped(one.saving)) } else { String::new() };
        page.put(Accent, &one.id).put(Plain, format!("  [{tick}] {saving:>6}  "));
        page.line(Strong, &one.title).line(Muted, format!("{:22}{}", "", one.reason));
        for doubt in &one.doubts {
            page.put(Warn, format!("{:22}? ", "")).put(Muted, format!("line {}  ", doubt.line)).say(&doubt.text);
        }
    }
}

pub fn print_conflict(page: &mut Page, store: &Store, conflict: &QuestionReport) {
    let mut place = vec![store.label(&conflict.note)];
    place.extend_from_slice(&conflict.headings);
    page.put(Warn, format!("conflict {}  ", conflict.id)).put(Strong, place.join(" › "));
    let word = |side| match side {
        "mine" if conflict.is_repeat => "first",
        "theirs" if conflict.is_repeat => "second",
        other => other,
    };
    page.line(Good, conflict.answer.map(|answer| format!("  keep {}", word(answer))).unwrap_or_default());
    for (side, text) in [("base", &conflict.base), ("mine", &conflict.mine), ("theirs", &conflict.theirs)] {
        if text.is_some() || side != "base" {
            for (at, line) in text.as_deref().unwrap_or("(deleted)").lines().enumerate() {
                page.put(Muted, format!("  {:<8}", if at == 0 { word(side) } else { "" })).say(line);
            }
        }
    }
}

pub fn print_change(page: &mut Page, store: &Store, change: &ChangeReport) {
    page.put(Muted, format!("{} ", change.kind.label())).line(Strong, store.label(&change.note)).diff(&change.diff);
    for hunk in change.hunks.iter().filter(|hunk| change.hunks.len() > 1 || hunk.skipped) {
        let remark = if hunk.skipped { ", skipped" } else { "" };
        page.line(Muted, format!("hunk {} at line {}{remark}", hunk.id, hunk.line));
    }
}

pub fn print_loss(page: &mut Page, loss: &Loss, remark: &str) {
    let tone = match loss.kind {
        LossKind::Removed | LossKind::Changed => Bad,
        LossKind::Reworded => Warn,
        LossKind::Updated | LossKind::Kept | LossKind::Moved => Muted,
    };
    page.put(Accent, format!("  {} ", loss.id)).put(Muted, format!("line {}  ", loss.line));
    page.put(tone, format!("{}: ", loss.label())).put(Plain, loss.in_words()).line(Muted, remark);
}
