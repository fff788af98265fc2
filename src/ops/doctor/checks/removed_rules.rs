//! The rules that a branch took from agents. One that moved to another file which they get is not lost.

use super::prelude::*;
use crate::{
    checks::{
        gate::{
            self, Rewrite,
            losses::{self, Destinations, Loss, LossKind},
        },
        secrets::Masker,
    },
    ops::inbox::{OtherFile, unloaded_rules},
    store::git::{ChangedFile, Repository},
    sys::{
        display::one_line,
        error::{Code, Error, Result},
        files,
    },
    text::{diff, document::markdown::strip_bullet, note::Source},
};

pub const CHECK: Check = Check {
    id: "removed-rules",
    title: "Removed rules",
    finds: "With `check --base`, a rule that the branch removed, reversed or stopped loading",
    why: "No agent follows a rule that has left its instructions. Put it back, unless it was meant to go.",
    reasons: &[Minor::ToCompare],
    runs: &[Run::Branch(check)],
    ..Check::DEFAULT
};

fn check(store: &Store, base: &str) -> Result<Vec<Finding>> {
    let top = &store.projects.checkout.top;
    let Some(git) = Repository::open(top)? else {
        return Err(Error::new(Code::Invalid, "--base needs a git repository", "Run it in one, or leave --base out."));
    };
    let Some(fork) = git.fork_point(base)? else {
        let hint = "Fetch it first. In GitHub Actions, give the checkout `fetch-depth: 0`.";
        return Err(Error::new(Code::NotFound, format!("this repository has no commit `{base}`"), hint));
    };
    let changed = git.fetch_changed_markdown(&store.paths, fork, &|path| store.holds_instructions_at(path))?;
    let unread = changed.unread.iter().filter(|(name, _)| store.holds_instructions_at(name));
    let not_checked =
        unread.map(|(name, cause)| Finding::of_file(name.clone(), format!("its rules were not checked: {cause}")));
    let not_checked: Vec<_> = not_checked.collect();
    // A link was only another name of an instruction file, whose rules are lost only to the agents that came by that name.
    let other_name_of = |file: &ChangedFile| {
        file.linked_to.clone().filter(|target| file.after.is_none() && store.holds_instructions_at(target))
    };
    let mut files = changed.files;
    for name in Vec::from_iter(files.iter().filter_map(other_name_of)) {
        if files.iter().all(|file| file.name != name) {
            let text = files::read_text(&top.join(&name))?;
            files.push(ChangedFile { name, before: text.clone(), after: text, linked_to: None });
        }
    }
    let changed: Vec<_> =
        files.into_iter().map(|changed| OtherFile { file: top.join(&changed.name), changed }).collect();
    let destinations = Destinations::new(changed.iter().map(|file| file.destination(store)).collect());
    let drafts: Vec<_> = changed.iter().map(OtherFile::draft).collect();
    let difference = store.load_difference(&drafts);
    // A file may have held instructions only by an import that is gone too.
    let held_instructions = |file: &OtherFile| {
        store.holds_instructions_at(&file.changed.name) || difference.loaded_before.contains(&file.file)
    };
    let is_judged = |file: &OtherFile| held_instructions(file) && other_name_of(&file.changed).is_none();
    let of_file = |file| if is_judged(file) { losses_in(&file.changed, &destinations) } else { Vec::new() };
    let mut losses: Vec<_> = changed.iter().map(of_file).collect();

    let mut masker = Masker::default();
    for text in changed.iter().flat_map(|file| [&file.changed.before, &file.changed.after]).flatten() {
        masker.learn(text);
    }
    let mut findings = Vec::new();
    for (at, loss) in unloaded_rules(store, &drafts, &difference.unloadings, &mut losses) {
        if held_instructions(&changed[at]) {
            let opening = if loss.is_to_compare() { "" } else { "a rule stopped loading: " };
            let message = format!("{opening}{}", masker.mask(&loss.summary));
            let found = finding(&changed[at].changed, &loss, &mut masker, |_| message);
            findings.push(found.minor_if(loss.is_to_compare(), Minor::ToCompare));
        }
    }
    for (file, losses) in changed.iter().zip(losses) {
        for loss in losses.iter().filter(|loss| loss.is_lost_rule() || loss.is_to_compare()) {
            let now = loss.successor().map(|now| format!(", now “{}”", quote(now, &mut masker))).unwrap_or_default();
            let fate = match loss.kind {
                LossKind::Removed => "was removed",
                LossKind::Changed => "now says something else",
                _ => "was reworded",
            };
            let found = finding(&file.changed, loss, &mut masker, |rule| format!("a rule {fate}: “{rule}”{now}"));
            findings.push(found.minor_if(loss.is_to_compare(), Minor::ToCompare));
        }
    }
    findings.extend(not_checked);
    Ok(findings)
}

fn losses_in(file: &ChangedFile, destinations: &Destinations) -> Vec<Loss> {
    let [before, after] = [&file.before, &file.after].map(|text| Source::new(text.clone().unwrap_or_default().into()));
    let rewrite = || Rewrite { name: file.name.clone(), before: Some(&before), after: Some(&after) };
    let verdict = gate::check(&[rewrite()]).pop().unwrap_or_default();
    losses::of(&rewrite(), &verdict.findings, destinations)
}

fn finding(file: &ChangedFile, loss: &Loss, masker: &mut Masker, message: impl FnOnce(&str) -> String) -> Finding {
    let rule = quote(loss.was(), masker);
    let finding = Finding::of_file(file.name.clone(), message(&rule));
    Finding { line: line_after(file, loss.line), subject: Some(rule), ..finding }
}

fn quote(text: &str, masker: &mut Masker) -> String {
    clip(&one_line(strip_bullet(&masker.mask(text))), 200).into_owned()
}

/// Where a line of the old text would stand in the new.
fn line_after(file: &ChangedFile, line: usize) -> usize {
    let [before, after] = [&file.before, &file.after].map(|text| text.as_deref().unwrap_or_default());
    let diff = diff::operations(similar::Algorithm::Myers, &diff::lines(before), &diff::lines(after));
    let change = diff.iter().find(|change| change.old_range().contains(&line.saturating_sub(1)));
    change.map_or(1, |change| change.new_range().start + 1).min(after.lines().count()).max(1)
}
