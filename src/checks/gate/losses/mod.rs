//! Groups the gate's findings into what a person would call one event, the most serious first.
//!
//! `pairing` says what became of each block of the old text, looking in the `destinations` for what moved. `missing` makes
//! losses of the blocks that are gone, and `edited` of those that changed. Both leave each changed rule to `fate`, and
//! `rules` makes a loss of its answer. Each finding goes to the block that it is in. `restore` works out how each loss
//! can be brought back. `cancelled` finds the rules that keep their words and may hold no more.
//! `displaced` puts back what changed its setting. `reworded` adds what only a proposal is held to.

mod cancelled;
mod destinations;
mod displaced;
mod edited;
pub mod fate;
mod loss;
mod missing;
mod pair;
pub mod pairing;
mod restore;
mod reversal;
mod reworded;
mod rules;
#[cfg(test)]
mod tests;
mod wording;

use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

use self::pairing::{Fate, Pairing};
pub use self::{
    destinations::{Destination, Destinations},
    loss::{Loss, LossKind, Severity, Subject, tally},
    restore::removal,
};
use super::{Class, Finding, FindingSide, Rewrite};
use crate::{
    sys::{hash::Hash, log::OrLog, panics},
    text::{
        align::{Alignment, ChangedClaims, FileEdit, Sentences},
        claims::Reader,
        document::{Block, Frontmatter, keys::sentence_key},
        note::Source,
    },
};

/// Every finding is in exactly one of them. A sentence that is gone, and a rule whose words changed, is one even if
/// nothing was found in it.
pub fn of(file: &Rewrite, findings: &[Finding], destinations: &Destinations) -> Vec<Loss> {
    gathered(file, findings, destinations, |pairing, losses| displaced::regroup(pairing, findings, losses))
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
    more: impl Fn(&Pairing, &mut Vec<Loss>),
) -> Vec<Loss> {
    let Some(before) = file.before else { return Vec::new() };
    let group = || {
        let edit = FileEdit::of(before.text(), file.after.map_or("", Source::text));
        let pairing = Pairing::new(&file.name, &edit, destinations);
        let mut losses = grouped(&pairing, findings);
        more(&pairing, &mut losses);
        let header = mended_frontmatter(before.text(), file.after.map_or("", Source::text));
        let is_in_header = |text: &str| text.lines().all(|line| header.contains(&line.trim()));
        losses.retain(|loss| header.is_empty() || !loss.findings.is_empty() || !is_in_header(&loss.before));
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

/// The lines of frontmatter that was read as text until the edit set its fences right. Empty for any other edit.
fn mended_frontmatter<'a>(before: &str, after: &'a str) -> Vec<&'a str> {
    let was_broken = before.trim_start().starts_with("---") && Frontmatter::parse(before).end == 0;
    if was_broken { after[..Frontmatter::parse(after).end].lines().map(str::trim).collect() } else { Vec::new() }
}

/// The findings of each old block, and those that are about none.
pub fn place<'a>(pairing: &Pairing, findings: &'a [Finding]) -> (Vec<Vec<&'a Finding>>, Vec<&'a Finding>) {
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
            FindingSide::Before => block_at(pairing.old, finding.line),
            FindingSide::After => block_at(pairing.new, finding.line).and_then(|at| origins[at]),
        };
        match block {
            Some(at) => by_block[at].push(finding),
            None => unplaced.push(finding),
        }
    }
    (by_block, unplaced)
}

fn grouped(pairing: &Pairing, findings: &[Finding]) -> Vec<Loss> {
    let (by_block, unplaced) = place(pairing, findings);
    let mut reader = Reader::default();
    let mut losses = missing::losses(&mut reader, pairing, &by_block);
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
    let kind = if finding.class == Class::Deleted { LossKind::Removed } else { LossKind::Changed };
    Loss {
        subject: if is_about_file { Subject::File } else { Subject::Fact },
        summary: finding.message.clone(),
        findings: vec![finding.id.clone()],
        ..Loss::new(kind, finding.line, finding.value.clone())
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
    const MIN_SCORE: f32 = 0.5;
    let changes = ChangedClaims::of_each(&[FileEdit::of(before, after)]).remove(0);
    let (old, new) = (Sentences::among(&changes.lost), Sentences::among(&changes.gained));
    let (alignment, mut reader) = (Alignment::new(&old, &new), Reader::default());
    let changed = |at: usize| {
        let (became, score) = alignment.best(at)?;
        let (before, after) = (old.claims[at].text.trim(), became.text.trim());
        let is_for_the_model = score >= MIN_SCORE
            && sentence_key(before) != sentence_key(after)
            && !only_grew(before, after)
            && wording::replaced_values(&mut reader, before, after).is_none();
        is_for_the_model.then(|| ChangedSentence {
            before: before.into(),
            after: after.into(),
            line: old.claims[at].line,
        })
    };
    (0..old.claims.len()).filter_map(changed).collect()
}
