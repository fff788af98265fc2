//! A rule that keeps its words and may hold no more: it is struck out, or new words beside it take it back.

use std::ops::Range;

use foldhash::HashSet;

use super::{
    loss::{Loss, LossKind, RuleChange, plain},
    pairing::{Fate, Pairing},
    wording::Wording,
};
use crate::text::{
    claims::{Reader, Role},
    document::{BlockKind, Force},
    lexicon::{CLAIMS, WordList, words},
    note::Edit,
    similarity::containment,
};

pub static RETIRED: WordList = CLAIMS.list("retired");
static POINTERS: WordList = CLAIMS.list("pointers");
static REASONS: WordList = CLAIMS.list("reasons");

/// A new sentence that has this share of its terms from those that are gone is one of them, reworded.
const MIN_REWORDED: f32 = 0.5;

/// The span of the new text in which all of a rule is newly struck through or commented out.
pub fn by_marks(pairing: &Pairing, rule: &Wording, new: &Wording) -> Option<Range<usize>> {
    let span = new.struck.clone().filter(|_| rule.struck.is_none() && new.file.is_none())?;
    let within = &pairing.edit.new.document.text[span.start.max(new.span.start)..span.end.min(new.span.end)];
    let within = HashSet::from_iter(words(within));
    words(&rule.text).iter().all(|word| within.contains(word)).then_some(span)
}

/// The edit that takes the marks off a struck span of a text.
pub fn unstruck(text: &str, span: Range<usize>) -> Edit {
    let marks = [("~~", "~~"), ("<!--", "-->"), ("<del>", "</del>")];
    let inner = marks.iter().find_map(|(open, close)| text[span.clone()].strip_prefix(open)?.strip_suffix(close));
    Edit::new(span, inner.unwrap_or_default().trim())
}

fn is_an_exemption(new: &Wording) -> bool {
    RETIRED.is_in(&new.text) || new.count(|role| role == Role::Exception) > 0
}

/// Whether some words open as a reason does.
pub fn is_a_reason(words: &[impl AsRef<str>]) -> bool {
    let start = Vec::from_iter(words.iter().take(2).map(AsRef::as_ref));
    start.first().is_some_and(|first| REASONS.contains(first)) || REASONS.contains(&start.join("_"))
}

/// Whether it is a further rule or a reason, and makes no exception.
fn takes_nothing_back(new: &Wording) -> bool {
    let is_a_further_rule = new.force.is_rule() && !POINTERS.is_in(&new.text);
    (is_a_further_rule || is_a_reason(&words(&new.text))) && new.hedges() == 0 && !is_an_exemption(new)
}

/// A rule to compare, if its block gained a sentence that may take it back, or a sub-item that makes an exception.
/// Bringing it back takes those words out. `gone` are the sentences that the block lost.
pub fn by_addition(reader: &mut Reader, pairing: &Pairing, at: usize, gone: &[&str]) -> Option<Loss> {
    let (Fate::Same(partner) | Fate::Became(partner)) = pairing.fates[at] else { return None };
    let (old, after) = (&pairing.old[at], &pairing.edit.new.document);
    let is_edited = pairing.fates[at] == Fate::Became(partner);
    let is_new_part = |next: &usize| after.has_children(partner) && pairing.edit.twins.backward[*next].is_none();
    let below = Some(partner + 1).filter(|next| old.kind == BlockKind::Item && is_new_part(next));
    if !is_edited && below.is_none() || old.kind == BlockKind::Row || !pairing.before().is_rule(at) {
        return None;
    }
    let departed = reader.terms(&gone.join(" "));
    let is_added = |it: &Wording| {
        !pairing.had(&it.text)
            && it.text.contains(char::is_alphabetic)
            && it.struck.is_none()
            && (departed.is_empty() || containment(&it.terms, &departed) < MIN_REWORDED)
    };
    let own = Wording::of_block(reader, after, partner, |_| true);
    let is_kept_rule = |it: &&Wording| it.force.is_rule() && it.struck.is_none() && pairing.had(&it.text);
    // Beside a sentence that is gone, a new one may only be that one in other words.
    let may_cancel =
        |it: &Wording| is_added(it) && if gone.is_empty() { !takes_nothing_back(it) } else { is_an_exemption(it) };
    let (rule, added, span) = if let Some(found) = own.iter().position(may_cancel) {
        let rule = own[..found].iter().rfind(is_kept_rule).or_else(|| own[found..].iter().find(is_kept_rule))?;
        let added = &own[found];
        let span = match found.checked_sub(1) {
            Some(previous) => own[previous].span.end..added.span.end,
            None => added.span.start..own.get(1)?.span.start,
        };
        (rule, added.clone(), span)
    } else {
        let below = below.filter(|below| !after.has_children(*below))?;
        let [added] = Wording::of_block(reader, after, below, |_| true).try_into().ok()?;
        let had_parts = pairing.before().has_children(at) && !matches!(pairing.fates[at + 1], Fate::Same(_));
        if had_parts || !is_added(&added) || !is_an_exemption(&added) {
            return None;
        }
        (own.iter().rfind(is_kept_rule)?, added, pairing.new[below].span.clone())
    };
    let now = if added.span.start < rule.span.start { [&added, rule] } else { [rule, &added] };
    let change = RuleChange {
        was: rule.text.clone(),
        now: Some(now.map(|it| it.text.as_str()).join(" ")),
        now_in: None,
        chance: 50,
        firm: rule.force == Force::Firm,
    };
    let loss = Loss {
        summary: plain(&format!("{} {{+{}}}", rule.text, added.text)),
        rule: Some(change),
        restoration: vec![Edit::new(span, "")],
        ..pairing.loss_of_block(LossKind::Reworded, at)
    };
    Some(loss.of_a_rule())
}
