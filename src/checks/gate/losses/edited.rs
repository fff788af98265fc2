//! The losses in one block that is still there: each rule that left it, and one for whatever else changed.

use super::{
    destinations::terms_of,
    loss::{Loss, LossKind, Severity, Subject, contrast, plain},
    pairing::{Fate, Pairing},
};
use crate::{
    checks::gate::{Class, Finding},
    sys::{
        display::{count, one_line},
        ids::GateFindingId,
    },
    text::{
        claims::{Reader, Role, ValueKind},
        diff,
        document::{Block, BlockKind, Force, keys::sentence_key, sentences},
        note::Edit,
        similarity::{Term, containment, similarity},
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
        let keys: foldhash::HashSet<_> = other.iter().map(|(_, key)| key).collect();
        own.iter().filter(|(_, key)| !keys.contains(key)).map(|(sentence, _)| *sentence).collect()
    };
    [only_in(&old, &new), only_in(&new, &old)]
}

/// The values in which two texts differ, if they differ in nothing else.
pub fn replaced_values(reader: &mut Reader, before: &str, after: &str) -> Option<Vec<ValueKind>> {
    let [old, new] =
        [before, after].map(|text| Vec::from_iter(reader.tokens(text).into_iter().filter(|token| !token.is_quoted)));
    let differing: Vec<_> = old.iter().zip(&new).filter(|(a, b)| a.term != b.term).collect();
    let kinds = differing.iter().map(|(a, b)| a.kind().filter(|_| matches!(b.role, Role::Value(_))));
    kinds.collect::<Option<Vec<_>>>().filter(|kinds| old.len() == new.len() && !kinds.is_empty())
}

pub fn losses(reader: &mut Reader, pairing: &Pairing, at: usize, mut findings: Vec<&Finding>) -> Vec<Loss> {
    let Some(partner) = pairing.fates[at].partner() else { return Vec::new() };
    let (old, new) = (&pairing.old[at], &pairing.new[partner]);
    let force = |sentence: &str| pairing.before().force_of(at, sentence);
    if findings.is_empty() && (pairing.fates[at] == Fate::Same(partner) || !old.is_prose()) {
        return Vec::new();
    }
    let whole = pairing.loss_of_block(LossKind::Changed, at);
    let [mut gone, come] = changed_sentences(old, new);
    gone.retain(|sentence| !pairing.has_kept(at, sentence));
    let arrived: Vec<_> = come.iter().map(|sentence| reader.terms(sentence)).collect();
    let all_arrived = reader.terms(&come.join(" "));
    let is_still_here = |terms: &[Term]| {
        arrived.iter().any(|other| similarity(terms, other) >= MIN_LIKENESS) || containment(terms, &all_arrived) >= 0.5
    };

    let mut losses = Vec::new();
    let mut changed_rules = Vec::new();
    for rule in gone.clone().into_iter().filter(|sentence| force(sentence).is_rule()) {
        let terms = reader.terms(rule);
        let is_still_here = is_still_here(&terms);
        let elsewhere = if is_still_here { None } else { pairing.holder_of(&terms) };
        if elsewhere.is_some_and(|holder| holder.key().contains(&sentence_key(rule))) {
            gone.retain(|sentence| *sentence != rule);
        } else if is_still_here || elsewhere.is_some() || old.words() == rule {
            changed_rules.push(rule);
        } else {
            gone.retain(|sentence| *sentence != rule);
            let flat = one_line(rule);
            let own = findings
                .extract_if(.., |finding| gone.is_empty() || flat.contains(finding.value.trim_end_matches(['.', '*'])));
            losses.push(
                removed_sentence(&whole, (old, new), rule, own.map(|finding| finding.id.clone()).collect()).of_a_rule(),
            );
        }
    }
    if findings.is_empty() && changed_rules.is_empty() {
        for sentence in gone {
            let terms = reader.terms(sentence);
            if old.words() != sentence && !is_still_here(&terms) && pairing.holder_of(&terms).is_none() {
                losses.push(removed_sentence(&whole, (old, new), sentence, Vec::new()));
            }
        }
        return losses;
    }
    let (before, after) = (gone.join(" "), come.join(" "));
    let values = replaced_values(reader, &before, &after);
    let (kind, severity, subject) = match changed_rules[..] {
        [] if pairing.before().is_rule(at)
            && findings.iter().any(|finding| finding.class == Class::Swap)
            && gone.is_empty() =>
        {
            (LossKind::Changed, Severity::Rule, Subject::Rule)
        }
        [] => of_fact(reader, (old, new), &findings, values.is_some()),
        _ => {
            let is_firm = changed_rules.iter().any(|rule| force(rule) == Force::Firm);
            of_rule(&changed_rules, is_firm, &findings, values)
        }
    };
    let summary = match (old.kind, findings.iter().min_by_key(|finding| finding.class)) {
        (BlockKind::Code, _) => code_summary(old, new),
        (_, Some(finding)) if gone.is_empty() => finding.message.clone(),
        _ if come.is_empty() => plain(&before),
        _ => contrast(&before, &after),
    };
    let findings = findings.iter().map(|finding| finding.id.clone()).collect();
    let mut restoration = whole.restoration.clone();
    if matches!(old.kind, BlockKind::Item | BlockKind::Paragraph) && matches!(pairing.fates[at], Fate::Became(_)) {
        // A sentence that is wholly new is no part of the loss, and stays.
        let departed: Vec<_> = gone.iter().map(|sentence| reader.terms(sentence)).collect();
        for (sentence, terms) in come.iter().zip(&arrived) {
            if come.len() > 1 && departed.iter().all(|other| similarity(terms, other) < MIN_LIKENESS) || gone.is_empty()
            {
                restoration[0].text += &format!(" {sentence}");
            }
        }
    }
    losses.push(Loss { kind, severity, subject, summary, findings, restoration, ..whole });
    losses
}

/// One sentence of a block. It goes back after the sentence that it followed.
fn removed_sentence(whole: &Loss, (old, new): (&Block, &Block), sentence: &str, findings: Vec<GateFindingId>) -> Loss {
    let start = old.text.find(sentence).unwrap_or(0);
    let earlier = &old.text[old.text.len() - old.words().len()..start.max(old.text.len() - old.words().len())];
    let previous = sentences(earlier).pop().map(|span| &earlier[span]);
    let insertion = match previous {
        None => {
            let at = new.span.start + new.text.len() - new.words().len();
            Edit::new(at..at, format!("{sentence} "))
        }
        Some(previous) => {
            let at = new.span.start + new.text.find(previous).map_or(new.text.len(), |at| at + previous.len());
            Edit::new(at..at, format!(" {sentence}"))
        }
    };
    let is_row = old.kind == BlockKind::Row || new.kind == BlockKind::Row;
    let line = old.line + old.text[..start].matches('\n').count();
    let restoration = if is_row { whole.restoration.clone() } else { vec![insertion] };
    Loss { findings, restoration, ..Loss::new(LossKind::Removed, line, sentence.to_owned()) }
}

/// A new number in a firm rule moves a limit. In a mere instruction, such as which port to use, it is an update.
fn of_rule(
    changed: &[&str],
    is_firm: bool,
    findings: &[&Finding],
    values: Option<Vec<ValueKind>>,
) -> (LossKind, Severity, Subject) {
    let is_amount = |kind: &ValueKind| kind.is_numeric() || *kind == ValueKind::Date;
    let is_replaced = |finding: &Finding| {
        finding.class == Class::Vanished && changed.iter().any(|rule| one_line(rule) == finding.value)
    };
    let objects = findings.iter().any(|finding| finding.class.is_about_meaning() || is_replaced(finding));
    match values {
        Some(kinds) if kinds.iter().all(is_amount) && !is_firm && !objects => {
            (LossKind::Updated, Severity::Detail, Subject::Value)
        }
        Some(_) if is_firm => (LossKind::Changed, Severity::Rule, Subject::Rule),
        _ if objects => (LossKind::Changed, Severity::Rule, Subject::Rule),
        _ => (LossKind::Reworded, Severity::Rule, Subject::Rule),
    }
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
        foldhash::HashSet::from_iter(values.map(|token| token.term))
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
