//! The losses in one block that is still there: each rule whose words changed, and one for whatever else changed.

use foldhash::HashSet;

use super::{
    cancelled,
    destinations::terms_of,
    fate::Inquiry,
    loss::{Loss, LossKind, Severity, Subject, contrast, plain},
    pairing::{Fate, Pairing},
    restore::missing_stop,
    wording::replaced_values,
};
use crate::{
    checks::gate::{Class, Finding},
    sys::display::count,
    text::{
        claims::Reader,
        diff,
        document::{Block, BlockKind, keys::sentence_key, sentences},
        similarity::{containment, similarity},
    },
};

/// A sentence that is less like any new one than this is gone.
const MIN_LIKENESS: f32 = 0.3;
/// A fact that keeps less of its words than this was rewritten, and not just updated.
const MIN_UPDATED: f32 = 0.6;

/// The sentences of each side that the other lacks.
pub fn changed_sentences<'a>(old: &'a Block, new: &'a Block) -> [Vec<&'a str>; 2] {
    let of = |block: &'a Block| {
        let words = block.words();
        let spans = if block.is_prose() { sentences(words) } else { Vec::from_iter(Some(0..words.len())) };
        spans.into_iter().map(|span| (&words[span.clone()], sentence_key(&words[span]))).collect::<Vec<_>>()
    };
    let (old, new) = (of(old), of(new));
    let only_in = |own: &[(&'a str, String)], other: &[(&str, String)]| {
        let keys: HashSet<_> = other.iter().map(|(_, key)| key).collect();
        own.iter().filter(|(_, key)| !keys.contains(key)).map(|(sentence, _)| *sentence).collect()
    };
    [only_in(&old, &new), only_in(&new, &old)]
}

pub fn losses(reader: &mut Reader, pairing: &Pairing, at: usize, findings: Vec<&Finding>) -> Vec<Loss> {
    let gone = match pairing.fates[at] {
        Fate::Became(partner) => changed_sentences(&pairing.old[at], &pairing.new[partner])[0].clone(),
        _ => Vec::new(),
    };
    match cancelled::by_addition(reader, pairing, at, &gone) {
        Some(loss) if gone.is_empty() && findings.iter().all(|finding| finding.class != Class::Swap) => {
            vec![Loss { findings: findings.iter().map(|finding| finding.id.clone()).collect(), ..loss }]
        }
        loss => of_changed_words(reader, pairing, at, findings).into_iter().chain(loss).collect(),
    }
}

fn of_changed_words(reader: &mut Reader, pairing: &Pairing, at: usize, mut findings: Vec<&Finding>) -> Vec<Loss> {
    let Some(partner) = pairing.fates[at].partner() else { return Vec::new() };
    let (old, new) = (&pairing.old[at], &pairing.new[partner]);
    if findings.is_empty() && (pairing.fates[at] == Fate::Same(partner) || !old.is_prose()) {
        return Vec::new();
    }
    let rules = Inquiry::of_block(reader, pairing, at, &mut findings);
    let mut losses: Vec<_> = rules.iter().map(|rule| rule.loss(pairing)).collect();
    let [mut gone, mut come] = changed_sentences(old, new);
    let of_rules: HashSet<_> =
        rules.iter().flat_map(|it| [Some(&it.rule), it.nearest.as_ref()]).flatten().map(|it| &*it.text).collect();
    gone.retain(|sentence| !pairing.has_kept(at, sentence) && !of_rules.contains(sentence));
    if let Some(first) = losses.first_mut().filter(|_| gone.is_empty()) {
        first.findings.extend(findings.iter().map(|finding| finding.id.clone()));
        // An objection that fits no one sentence still keeps the block from passing unread.
        if first.is_routine() && findings.iter().any(|finding| finding.class.is_about_meaning()) {
            *first = Loss { kind: LossKind::Reworded, ..first.clone() }.of_a_rule();
        }
        return losses;
    }
    if findings.is_empty() {
        let arrived: Vec<_> = come.iter().map(|sentence| reader.terms(sentence)).collect();
        let all_arrived = reader.terms(&come.join(" "));
        for sentence in gone.into_iter().filter(|sentence| old.words() != *sentence) {
            let terms = reader.terms(sentence);
            let is_still_here = arrived.iter().any(|other| similarity(&terms, other) >= MIN_LIKENESS)
                || containment(&terms, &all_arrived) >= 0.5;
            if !is_still_here && pairing.holder_of(&terms).is_none() {
                losses.push(pairing.loss_of_sentences(LossKind::Removed, at, sentence));
            }
        }
        return losses;
    }
    come.retain(|sentence| !of_rules.contains(sentence));
    let (before, after) = (gone.join(" "), come.join(" "));
    let is_swapped = gone.is_empty() && findings.iter().any(|finding| finding.class == Class::Swap);
    let (kind, severity, subject) = if is_swapped && pairing.before().is_rule(at) {
        (LossKind::Changed, Severity::Rule, Subject::Rule)
    } else {
        let only_values_differ = replaced_values(reader, &before, &after).is_some();
        of_fact(reader, (old, new), &findings, only_values_differ)
    };
    let summary = match (old.kind, findings.iter().min_by_key(|finding| finding.class)) {
        (BlockKind::Code, _) => code_summary(old, new),
        (_, Some(finding)) if gone.is_empty() => finding.message.clone(),
        _ if come.is_empty() => plain(&before),
        _ => contrast(&before, &after),
    };
    let findings = findings.iter().map(|finding| finding.id.clone()).collect();
    let mut whole = pairing.loss_of_block(kind, at);
    if matches!(old.kind, BlockKind::Item | BlockKind::Paragraph) && matches!(pairing.fates[at], Fate::Became(_)) {
        // A sentence that is wholly new is no part of the loss, and stays.
        let departed: Vec<_> = gone.iter().map(|sentence| reader.terms(sentence)).collect();
        for sentence in &come {
            let terms = reader.terms(sentence);
            if come.len() > 1 && departed.iter().all(|other| similarity(&terms, other) < MIN_LIKENESS)
                || gone.is_empty()
            {
                let text = &mut whole.restoration[0].text;
                *text = format!("{text}{} {sentence}", missing_stop(text));
            }
        }
    }
    losses.push(Loss { severity, subject, summary, findings, ..whole });
    losses
}

fn of_fact(
    reader: &mut Reader,
    (old, new): (&Block, &Block),
    findings: &[&Finding],
    only_values_differ: bool,
) -> (LossKind, Severity, Subject) {
    if old.kind == BlockKind::Code {
        let (removed, added) = changed_lines(old, new);
        let is_kept = |(from, to): (Option<usize>, Option<usize>)| match (from, to) {
            (Some(from), Some(to)) => added[to].split_whitespace().count() >= removed[from].split_whitespace().count(),
            (from, _) => from.is_none(),
        };
        let kind = if diff::paired_lines(&removed, &added).into_iter().all(is_kept) {
            LossKind::Updated
        } else {
            LossKind::Changed
        };
        return (kind, Severity::Detail, Subject::Code);
    }
    let mut values = |block: &Block| {
        let values =
            reader.tokens(block.words()).into_iter().filter(|token| token.kind().is_some() && !token.is_quoted);
        HashSet::from_iter(values.map(|token| token.term))
    };
    let (had, has) = (values(old), values(new));
    let [old_words, new_words] = [old, new].map(|block| terms_of(reader, block));
    let has_new_words = containment(&new_words, &old_words) < MIN_UPDATED;
    let is_ticked = |finding: &&Finding| finding.message.starts_with("tick changed") && new.words().starts_with("[x]");
    if findings.iter().all(is_ticked) {
        (LossKind::Updated, Severity::Detail, Subject::Value)
    } else if findings.iter().any(|finding| finding.class.is_about_meaning() || finding.class == Class::Unit) {
        (LossKind::Changed, Severity::Fact, Subject::Fact)
    } else if !only_values_differ && findings.iter().any(|finding| finding.class == Class::Vanished) {
        (if has_new_words { LossKind::Changed } else { LossKind::Removed }, Severity::Fact, Subject::Fact)
    } else if !only_values_differ
        && similarity(&old_words, &new_words) < MIN_UPDATED
        && containment(&old_words, &new_words) < MIN_UPDATED
    {
        (LossKind::Changed, Severity::Detail, Subject::Fact)
    } else if only_values_differ || has.difference(&had).next().is_some() || had.is_subset(&has) {
        (LossKind::Updated, Severity::Detail, Subject::Value)
    } else {
        (LossKind::Removed, Severity::Detail, Subject::Value)
    }
}

fn changed_lines<'a>(old: &'a Block, new: &'a Block) -> (Vec<&'a str>, Vec<&'a str>) {
    let [old, new] =
        [old, new].map(|block| block.text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>());
    let runs = diff::changed_runs(&old, &new);
    (
        runs.iter().flat_map(|(from, _)| old[from.clone()].to_vec()).collect(),
        runs.iter().flat_map(|(_, to)| new[to.clone()].to_vec()).collect(),
    )
}

fn code_summary(old: &Block, new: &Block) -> String {
    let (removed, added) = changed_lines(old, new);
    match (&removed[..], &added[..]) {
        ([], []) => "only the spacing of a code block changed".into(),
        ([old], [new]) => contrast(old, new),
        _ => format!(
            "{} out and {} in: {}",
            count(removed.len(), "line"),
            added.len(),
            plain(removed.first().unwrap_or(&""))
        ),
    }
}
