//! The rules that a branch took out of instruction files. One that moved to another file is not lost.

use super::{Finding, Topic};
use crate::{
    checks::{
        gate::{
            self, Rewrite,
            losses::{self, Destination, Destinations, LossKind, Severity},
        },
        secrets::Masker,
    },
    store::{
        Store,
        commits::OtherFile,
        git::{ChangedFile, Repository},
    },
    sys::{
        display::{clip, one_line},
        error::{Code, Error, Result},
    },
    text::note::{Source, facts::strip_bullet},
};

pub fn find(store: &Store, base: &str) -> Result<Vec<Finding>> {
    let top = &store.projects.checkout.top;
    let Some(git) = Repository::open(top)? else {
        return Err(Error::new(Code::Invalid, "--base needs a git repository", "Run it in one, or leave --base out."));
    };
    let Some(fork) = git.fork_point(base)? else {
        let hint = "Fetch it first. In GitHub Actions, give the checkout `fetch-depth: 0`.";
        return Err(Error::new(Code::NotFound, format!("this repository has no commit `{base}`"), hint));
    };
    let changed = git.changed_markdown(&store.paths, Some(fork), &|path| store.holds_instructions_at(path))?;
    let unread = changed.unread.iter().filter(|(name, _)| store.holds_instructions_at(name));
    let not_checked = unread.map(|(name, cause)| {
        Finding::of_file(Topic::RemovedRules, name.clone(), format!("its rules were not checked: {cause}"))
    });
    let not_checked: Vec<_> = not_checked.collect();
    // A link was only another name of an instruction file, which answers for its own rules.
    let was_other_name = |file: &ChangedFile| {
        file.after.is_none() && file.linked_to.as_ref().is_some_and(|target| store.holds_instructions_at(target))
    };
    let changed: Vec<_> = changed.files.into_iter().filter(|file| !was_other_name(file)).map(OtherFile::from).collect();
    let destinations =
        changed.iter().map(|file| Destination { name: file.name.clone(), before: &file.before, after: &file.after });
    let destinations = Destinations::new(destinations.collect());
    let instructions = changed.iter().filter(|file| store.holds_instructions_at(&file.name));
    Ok(instructions.flat_map(|file| in_file(file, &destinations)).chain(not_checked).collect())
}

fn in_file(file: &OtherFile, destinations: &Destinations) -> Vec<Finding> {
    let [before, after] = [&file.before, &file.after].map(|text| Source::new(text.clone().into()));
    let rewrite = || Rewrite { name: file.name.clone(), before: Some(&before), after: Some(&after) };
    let verdict = gate::check(&[rewrite()]).pop().unwrap_or_default();
    let mut masker = Masker::knowing(&file.before);
    let mut findings = Vec::new();
    for loss in losses::of(&rewrite(), &verdict.findings, destinations) {
        if loss.severity != Severity::Rule || !matches!(loss.kind, LossKind::Removed | LossKind::Changed) {
            continue;
        }
        let rule = clip(&one_line(strip_bullet(&masker.mask(&loss.before))), 200).into_owned();
        let fate = if loss.kind == LossKind::Removed { "was removed" } else { "now says something else" };
        let finding = Finding::of_file(Topic::RemovedRules, file.name.clone(), format!("a rule {fate}: “{rule}”"));
        findings.push(Finding { line: line_after(file, loss.line), subject: Some(rule), ..finding });
    }
    findings
}

/// Where a line of the old text would stand in the new.
fn line_after(file: &OtherFile, line: usize) -> usize {
    let diff = similar::TextDiff::from_lines(&file.before, &file.after);
    let change = diff.ops().iter().find(|change| change.old_range().contains(&line.saturating_sub(1)));
    change.map_or(1, |change| change.new_range().start + 1).min(file.after.lines().count()).max(1)
}
