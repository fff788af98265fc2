//! The fidelity gate: compares text before and after, and names what would be lost. Deterministic, and linear in time.
//!
//! [`changed_facts`] sets aside the facts that are the same on both sides. Each check then looks for one kind of thing
//! in what is left: `tokens` (values and code), `meaning` (what a sentence says), `marks` (ticks and strike-through)
//! and `encoding`. `settings` looks at what stands above the facts that are the same. Each reports a [`Finding`], and
//! [`losses`] groups those into what a person would call one event.
//! [`admission`] is separate: it refuses to rewrite a file that cannot be read for sure.

pub mod admission;
pub mod changed_facts;
mod encoding;
mod finding;
pub mod losses;
mod marks;
mod meaning;
mod settings;
#[cfg(test)]
mod tests;
mod tokens;

use foldhash::HashMap;
use rayon::prelude::*;

use self::changed_facts::{ChangedFacts, Piece};
pub use self::{
    encoding::has_hidden_characters,
    finding::{Class, Finding, FindingSide},
    settings::confines,
};
use crate::{
    sys::{hash::Hash, panics},
    text::{
        claims::{Term, TermIndex, shared_terms},
        note::Source,
    },
};

pub const LIMITS: &str = "A pass means that no tracked loss was found. It does not prove that the meaning is the same.";

/// One file's change. `None` is a file that is not there.
pub struct Rewrite<'a> {
    pub name: String,
    pub before: Option<&'a Source>,
    pub after: Option<&'a Source>,
}

#[derive(Debug, Clone, Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

/// Checks files that change together, so that text which moves between them is no loss.
pub fn check(files: &[Rewrite]) -> Vec<Verdict> {
    match (panics::contain(|| check_together(files)), files) {
        (Ok(verdicts), _) => verdicts,
        // A check that could not run must not read as a pass.
        (Err(error), [file]) => {
            let finding = Finding::new(Class::Unchecked, "not checked", &error.message, 1, "");
            vec![Verdict { findings: named(&file.name, vec![finding]), warnings: Vec::new() }]
        }
        (Err(_), _) => {
            let (first, second) = files.split_at(files.len() / 2);
            [check(first), check(second)].concat()
        }
    }
}

fn check_together(files: &[Rewrite]) -> Vec<Verdict> {
    let text = |source| Option::map_or(source, "", Source::text);
    if files.iter().all(|file| file.before.is_none()) {
        return vec![Verdict::default(); files.len()];
    }
    let texts: Vec<_> = files.iter().map(|file| (text(file.before), text(file.after))).collect();
    let (mut all_changes, of_settings): (Vec<_>, _) = rayon::join(
        || texts.par_iter().map(|(before, after)| ChangedFacts::of(before, after)).collect(),
        || settings::check(&texts),
    );
    for (changes, findings) in all_changes.iter_mut().zip(of_settings) {
        let is_gone = |unread: &Finding| !texts.iter().any(|(_, after)| after.contains(&unread.value));
        changes.findings.extend(findings.into_iter().chain(changes.unread.drain(..).filter(is_gone)));
    }
    if files.len() > 1 {
        follow_moves(&mut all_changes);
    }
    files.par_iter().zip(all_changes).map(|(file, changes)| judge(file, changes)).collect()
}

/// Lends each file the new facts of other files that its own lost facts became.
fn follow_moves(all_changes: &mut [ChangedFacts]) {
    let terms = |piece: &Piece| {
        let code = piece.passage.code.iter().flat_map(|block| &block.lines).map(|(line, _)| Term::of(line));
        let mut terms: Vec<_> =
            piece.passage.claims().flat_map(|claim| claim.terms.iter().copied()).chain(code).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    };
    let all = all_changes
        .iter()
        .enumerate()
        .flat_map(|(file, changes)| changes.gained.iter().map(move |piece| (file, piece)));
    let gained: Vec<_> = all.map(|(file, piece)| (file, piece, terms(piece))).collect();
    let index = TermIndex::new(gained.iter().map(|(.., terms)| &terms[..]));
    let borrow = |(file, changes): (usize, &ChangedFacts)| {
        let mut taken = std::collections::BTreeSet::new();
        for own in changes.lost.iter().map(terms) {
            let is_its = |at: &usize| {
                let (owner, _, theirs) = &gained[*at];
                let shared = shared_terms(&own, theirs);
                *owner != file && (shared * 3 >= own.len() * 2 || shared >= 3 && shared * 3 >= theirs.len() * 2)
            };
            taken.extend(index.candidates(&own, taken.last().copied().unwrap_or(0), 4).into_iter().filter(is_its));
        }
        taken.into_iter().map(|at| gained[at].1.clone()).collect::<Vec<_>>()
    };
    let borrowed: Vec<_> = all_changes.iter().enumerate().map(borrow).collect();
    for (changes, pieces) in all_changes.iter_mut().zip(borrowed) {
        changes.gained.extend(pieces);
    }
}

fn judge(file: &Rewrite, mut changes: ChangedFacts) -> Verdict {
    let Some(before) = file.before else { return Verdict::default() };
    panics::on_request(before.text());
    let (mut findings, mut warnings) = (std::mem::take(&mut changes.findings), Vec::new());
    if file.after.is_none() {
        changes.lost.retain(|piece| piece.is_statement);
    }
    let of_tokens = || {
        let mut found = Vec::new();
        tokens::values(&changes.lost, &changes.gained, file.after.map_or("", Source::text), &mut found);
        tokens::code(&changes.lost, &changes.gained, &mut found);
        found
    };
    let (of_tokens, of_meaning) = rayon::join(of_tokens, || meaning::check(&changes));
    findings.extend(of_tokens.into_iter().chain(of_meaning));
    match file.after {
        Some(after) => {
            tokens::frontmatter(before.text(), after.text(), &mut findings);
            let introduced;
            (introduced, warnings) = encoding::compare(before, after);
            findings.extend(introduced);
        }
        None if findings.is_empty() && !changes.gained.is_empty() => {}
        // Its text is all elsewhere, but not in its setting.
        None if !findings.is_empty() && findings.iter().all(|finding| finding.class == Class::Swap) => {}
        None => findings = vec![Finding::new(Class::Deleted, "note deleted", &file.name, 1, before.text())],
    }
    Verdict { findings: named(&file.name, findings), warnings: named(&file.name, warnings) }
}

/// Sorts findings, and gives each an id that belongs to this file alone.
pub fn named(file: &str, mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| (a.line, a.class, &a.value, &a.id).cmp(&(b.line, b.class, &b.value, &b.id)));
    findings.dedup_by(|a, b| a.id == b.id && a.line == b.line);
    let mut repeats = HashMap::<_, usize>::default();
    for finding in &mut findings {
        let repeat = repeats.entry(finding.id.clone()).and_modify(|seen| *seen += 1).or_default();
        finding.id = Hash::of_parts(&[file, &finding.id, &repeat.to_string()]).short(10).into();
    }
    findings
}
