//! The fidelity gate: compares text before and after, and names what would be lost. Deterministic, and linear in time.
//!
//! [`align`](crate::text::align) sets aside the blocks that are the same on both sides. Each check then looks for one kind
//! of thing in what is left: `tokens` (values and code), `meaning` (what a sentence says), `marks` (ticks and
//! strike-through), `structure` and `encoding`. `settings` looks at what stands above the blocks that are the same. Each
//! reports a [`Finding`], and [`losses`] groups those into what a person would call one event.
//! [`admission`] is separate: it refuses to rewrite a file that cannot be read for sure.

use crate::sys::{
    order::OrderBy,
    parallel::{self, InParallel},
};

pub mod admission;
mod encoding;
mod finding;
pub mod losses;
mod marks;
mod meaning;
mod settings;
mod structure;
#[cfg(test)]
mod tests;
mod tokens;

use foldhash::HashMap;

pub use self::{
    encoding::has_hidden_characters,
    finding::{Class, Finding, FindingSide},
    settings::confines,
};
use crate::{
    sys::{hash::Hash, panics},
    text::{
        align::{ChangedClaims, FileEdit},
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
    let edits: Vec<_> = files.iter().par_map(|file| FileEdit::of(text(file.before), text(file.after)));
    let (changes, of_settings) = parallel::join(|| ChangedClaims::of_each(&edits), || settings::check(&edits));
    let of_file = |(at, (changes, mut findings)): (usize, (ChangedClaims, Vec<Finding>))| {
        let is_gone = |deleted: &Finding| !files.iter().any(|file| text(file.after).contains(&deleted.value));
        findings.extend(structure::deleted_without_claims(&edits[at], &changes.blocks).into_iter().filter(is_gone));
        judge(&files[at], &edits[at], changes, findings)
    };
    changes.into_iter().zip(of_settings).enumerate().par_map(of_file)
}

/// `findings` are those that took all the files to make.
fn judge(file: &Rewrite, edit: &FileEdit, mut changes: ChangedClaims, mut findings: Vec<Finding>) -> Verdict {
    let Some(before) = file.before else { return Verdict::default() };
    panics::on_request(before.text());
    let mut warnings = Vec::new();
    if file.after.is_some() {
        let [lost, gained] = structure::changed_labels(edit);
        changes.lost.extend(lost);
        changes.gained.extend(gained);
    }
    let of_tokens = || {
        let mut found = structure::reordered_steps(edit);
        found.extend(marks::compare(edit, &changes.blocks));
        tokens::values(&changes.lost, &changes.gained, edit.new.document.text, &mut found);
        tokens::code(&changes.lost, &changes.gained, &mut found);
        found
    };
    let (of_tokens, of_meaning) = parallel::join(of_tokens, || meaning::check(&edit.old, &changes));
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
    findings.order_by(|a, b| (a.line, a.class, &a.value, &a.id).cmp(&(b.line, b.class, &b.value, &b.id)));
    findings.dedup_by(|a, b| a.id == b.id && a.line == b.line);
    let mut repeats = HashMap::<_, usize>::default();
    for finding in &mut findings {
        let repeat = repeats.entry(finding.id.clone()).and_modify(|seen| *seen += 1).or_default();
        finding.id = Hash::of_parts(&[file, &finding.id, &repeat.to_string()]).short(10).into();
    }
    findings
}
