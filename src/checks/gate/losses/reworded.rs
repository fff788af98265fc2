//! The strict reading of a proposal: whatever is not there word for word, in its setting, is a loss.
//!
//! The classifier misses one rule in seven, and a proposal can wait for a person. So here any sentence or heading
//! may be one.

use super::{
    edited::changed_sentences,
    loss::{Loss, LossKind, Severity, Subject, contrast, plain},
    pairing::{Fate, Pairing},
};
use crate::text::{
    claims::{Reader, Role},
    document::{Block, BlockKind, Frontmatter, keys::sentence_key, setting::may_limit},
};

/// Adds to the losses, and takes none of a rule for routine.
pub fn add(pairing: &Pairing, losses: &mut Vec<Loss>) {
    let within = |loss: &Loss| {
        let before = |line: usize| pairing.old.partition_point(|block| block.line < line);
        before(loss.line + 1).saturating_sub(1)..before(loss.last_line + 1)
    };
    let mut is_reported = vec![false; pairing.old.len()];
    for loss in losses.iter_mut() {
        let is_open = |at: usize| pairing.before().is_rule(at) && !pairing.is_word_for_word(at);
        if loss.kind == LossKind::Kept || loss.kind == LossKind::Updated && within(loss).any(is_open) {
            (loss.kind, loss.severity, loss.subject) = (LossKind::Reworded, Severity::Rule, Subject::Rule);
        }
        // An updated value has its finding, and that waits for a person.
        if loss.kind != LossKind::Moved {
            is_reported[within(loss)].fill(true);
        }
    }
    let mut reader = Reader::default();
    for (at, old) in pairing.old.iter().enumerate().filter(|(at, _)| !is_reported[*at]) {
        let new = pairing.fates[at].partner().map(|partner| &pairing.new[partner]);
        let is_changed = match old.kind {
            BlockKind::Field => old.text.trim_start().starts_with("description:") && lost_description(pairing),
            BlockKind::Heading => may_limit(old.words()) && !pairing.is_word_for_word(at),
            _ => !pairing.is_word_for_word(at),
        };
        let summary = match new {
            Some(new) if is_changed => contrast(old.words(), new.words()),
            None if is_changed => plain(old.words()),
            _ => match added_exception(&mut reader, pairing, at) {
                Some(exception) => plain(&format!("{} {{+{exception}}}", old.words())),
                None => continue,
            },
        };
        let kind = if pairing.fates[at] == Fate::Gone { LossKind::Removed } else { LossKind::Reworded };
        let loss = Loss { severity: Severity::Detail, summary, ..pairing.loss_of_block(kind, at) };
        losses.push(if pairing.before().is_rule(at) { loss.of_a_rule() } else { loss });
    }
}

fn lost_description(pairing: &Pairing) -> bool {
    let of = |text| Frontmatter::parse(text).text("description").map(sentence_key);
    of(pairing.before().text)
        .is_some_and(|old| of(pairing.edit.new.document.text).as_ref() != Some(&old) && !pairing.has_moved(&old))
}

/// New words that may take back some of a fact whose own words stay: any more in a rule, or "Except on Fridays." after it.
fn added_exception(reader: &mut Reader, pairing: &Pairing, at: usize) -> Option<String> {
    let (old, partner) = (&pairing.old[at], pairing.fates[at].partner()?);
    if !old.is_prose() {
        return None;
    }
    let is_new = |sentence: &&str| !pairing.had(sentence);
    let mut roles = |sentence: &str| Vec::from_iter(reader.tokens(sentence).into_iter().map(|token| token.role));
    if pairing.fates[at] != Fate::Same(partner) {
        let [_, come] = changed_sentences(old, &pairing.new[partner]);
        let qualifies = |role: &Role| {
            matches!(role, Role::Exception | Role::Only | Role::Condition | Role::Negation(_) | Role::Duty(_))
        };
        // The word lists know little of other languages.
        let is_foreign = |sentence: &str| sentence.contains(|c: char| c.is_alphabetic() && !c.is_ascii());
        let added = come.into_iter().filter(is_new).find(|sentence| {
            pairing.before().is_rule(at) || is_foreign(sentence) || roles(sentence).iter().any(qualifies)
        });
        if let Some(added) = added {
            return Some(added.to_owned());
        }
    }
    let next = pairing.new.get(partner + 1).filter(|next| next.is_prose()).map(Block::words).filter(is_new)?;
    let roles = roles(next);
    let is_below = pairing.new[partner + 1].parent == Some(partner) && pairing.new[partner].kind == BlockKind::Item;
    (matches!(roles.first(), Some(Role::Exception | Role::Break)) || is_below && roles.contains(&Role::Exception))
        .then(|| next.to_owned())
}
