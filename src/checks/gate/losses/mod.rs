//! Groups the gate's findings into what a person would call one event, the most serious first.
//!
//! `pairing` says what became of each block of the old text, going by its `wording` and looking in the
//! `destinations` for what moved. `missing` makes losses of the blocks that are gone, and `edited` of those that
//! changed. Each finding goes to the block that it is in. `restore` works out how each loss can be brought back.
//! `reworded` adds what only a proposal is held to.

mod destinations;
mod edited;
mod loss;
mod missing;
mod pairing;
mod restore;
mod reworded;
#[cfg(test)]
mod tests;
mod wording;

use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

pub use self::{
    destinations::{Destination, Destinations},
    loss::{Loss, LossKind, Severity, Subject, tally},
};
use self::{
    pairing::{Fate, Pairing},
    wording::Wording,
};
use super::{Class, Finding, FindingSide, Rewrite};
use crate::{
    sys::{hash::Hash, log::OrLog, panics},
    text::{claims::Reader, document::Block, note::Source},
};

/// Every finding is in exactly one of them. A sentence that is gone, and a rule whose words changed, is one even if
/// nothing was found in it.
pub fn of(file: &Rewrite, findings: &[Finding], destinations: &Destinations) -> Vec<Loss> {
    gathered(file, findings, destinations, |_, _| {})
}

/// As [`of`], and also any other sentence or heading whose words changed, since it may be a rule. If all of these are
/// routine and have no finding, the proposal only adds, moves or rewraps text.
pub fn of_proposal(file: &Rewrite, findings: &[Finding], destinations: &Destinations) -> Vec<Loss> {
    gathered(file, findings, destinations, reworded::add)
}

fn gathered(
    file: &Rewrite,
    findings: &[Finding],
    destinations: &Destinations,
    more: fn(&Pairing, &mut Vec<Loss>),
) -> Vec<Loss> {
    let Some(before) = file.before else { return Vec::new() };
    let group = || {
        let pairing = Pairing::new(&file.name, before.text(), file.after.map_or("", Source::text), destinations);
        let mut losses = grouped(&pairing, findings);
        more(&pairing, &mut losses);
        losses
    };
    // If the grouping fails, each finding still shows, and the change does not pass for harmless.
    let ungrouped = || {
        let unchecked = Finding::new(Class::Unchecked, "not checked", "its losses could not be worked out", 1, "");
        findings.iter().map(on_its_own).chain([Loss { findings: Vec::new(), ..on_its_own(&unchecked) }]).collect()
    };
    let mut losses = panics::contain(group).or_log("group the findings").unwrap_or_else(ungrouped);
    losses.sort_by_cached_key(|loss| (loss.rank(), loss.line));
    let mut repeats = HashMap::<_, usize>::default();
    for loss in &mut losses {
        let hash = Hash::of_parts(&["loss", &file.name, &loss.before, loss.after.as_deref().unwrap_or_default()]);
        let repeat = repeats.entry(hash).and_modify(|seen| *seen += 1).or_default();
        loss.id = Hash::of_parts(&[&hash.to_string(), &repeat.to_string()]).short(8).into();
    }
    losses
}

fn grouped(pairing: &Pairing, findings: &[Finding]) -> Vec<Loss> {
    let mut origins = vec![None; pairing.new.len()];
    for (at, fate) in pairing.fates.iter().enumerate().rev() {
        if let Some(partner) =
            fate.partner().filter(|partner| origins[*partner].is_none() || *fate == Fate::Became(*partner))
        {
            origins[partner] = Some(at);
        }
    }
    let mut by_block = vec![Vec::new(); pairing.old.len()];
    let mut unplaced = Vec::new();
    for finding in findings {
        let block = match finding.side {
            _ if matches!(finding.class, Class::Unchecked | Class::Deleted | Class::Encoding) => None,
            FindingSide::Before => block_at(&pairing.old, finding.line),
            FindingSide::After => block_at(&pairing.new, finding.line).and_then(|at| origins[at]),
        };
        match block {
            Some(at) => by_block[at].push(finding),
            None => unplaced.push(finding),
        }
    }
    let mut losses = missing::losses(pairing, &by_block);
    let mut reader = Reader::default();
    for (at, findings) in by_block.into_iter().enumerate() {
        losses.extend(edited::losses(&mut reader, pairing, at, findings));
    }
    for finding in unplaced {
        let of_deletion = losses
            .iter_mut()
            .filter(|_| finding.class == Class::Deleted)
            .min_by_key(|loss| (loss.is_routine(), loss.subject != Subject::Note));
        match of_deletion {
            Some(loss) => loss.findings.push(finding.id.clone()),
            None => losses.push(on_its_own(finding)),
        }
    }
    losses
}

fn block_at(blocks: &[Block], line: usize) -> Option<usize> {
    blocks.partition_point(|block| block.line <= line).checked_sub(1)
}

/// A finding that is about no one block of the old text.
fn on_its_own(finding: &Finding) -> Loss {
    let is_about_file = matches!(finding.class, Class::Unchecked | Class::Deleted | Class::Encoding);
    Loss {
        id: Default::default(),
        kind: if finding.class == Class::Deleted { LossKind::Removed } else { LossKind::Changed },
        severity: Severity::Fact,
        subject: if is_about_file { Subject::File } else { Subject::Fact },
        line: finding.line,
        last_line: finding.line,
        before: finding.value.clone(),
        after: None,
        to: None,
        summary: finding.message.clone(),
        findings: vec![finding.id.clone()],
        restoration: Vec::new(),
    }
}

/// A sentence whose words changed, and what it became.
#[derive(Debug, Clone)]
pub struct ChangedSentence {
    pub before: String,
    pub after: String,
    /// In the old text.
    pub line: usize,
}

/// Whether all the words of one sentence stand in the other, in order.
fn only_grew(before: &str, after: &str) -> bool {
    let mut later = after.unicode_words();
    before.unicode_words().all(|word| later.any(|other| other == word))
}

/// For a model to judge. It takes a longer list, another value or another subject for a contradiction, so sentences that
/// differ in those ways are left to the word rules.
pub fn changed_sentences(before: &str, after: &str) -> Vec<ChangedSentence> {
    const MIN_LIKENESS: f32 = 0.5;
    let nowhere = Destinations::default();
    let (pairing, mut reader) = (Pairing::new("", before, after, &nowhere), Reader::default());
    let mut found = Vec::new();
    for (old, fate) in pairing.old.iter().zip(&pairing.fates).filter(|(old, _)| old.is_prose()) {
        let (Fate::Became(partner) | Fate::Merged(partner)) = *fate else { continue };
        let [gone, come] = edited::changed_sentences(old, &pairing.new[partner]);
        let arrived: Vec<_> = come.iter().map(|sentence| Wording::of_text(&mut reader, sentence)).collect();
        for sentence in &gone {
            let wording = Wording::of_text(&mut reader, sentence);
            let likeness = arrived.iter().map(|other| wording.likeness(other));
            let best = likeness.zip(&come).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, became)) = best.filter(|(likeness, _)| *likeness >= MIN_LIKENESS) else {
                continue;
            };
            if !only_grew(sentence, became) && edited::replaced_values(&mut reader, sentence, became).is_none() {
                let line = old.line + old.text[..old.text.find(sentence).unwrap_or(0)].matches('\n').count();
                found.push(ChangedSentence { before: (*sentence).to_owned(), after: (*became).to_owned(), line });
            }
        }
    }
    found
}
