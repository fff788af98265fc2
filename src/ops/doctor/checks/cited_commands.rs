//! Judges a cited script or target. A manifest lists all that there are, so this needs no history.

use super::prelude::*;
use crate::{store::past::last_removal, text::code::versions::package_key};

pub const CHECK: Check = Check {
    id: "cited-commands",
    title: "Commands that are gone",
    finds: "A package.json script, or a make, just or task target, that no manifest has",
    why: "An agent runs the command that it is told to, and has to guess when that fails.",
    repair: Some("The new name"),
    reasons: &[Minor::History, Minor::Borrowed, Minor::Example, Minor::OpenedOnDemand, Minor::OtherProject],
    tended_from: Some(Status::Warn),
    runs: &[Run::Citation(judge)],
    ways_out: &[WayOut::Delete, WayOut::Archive],
    ..Check::DEFAULT
};

fn judge(code: &Code, citing: &CitingNote, citation: &Citation) -> Option<Stale> {
    let Cited::Command(command) = &citation.cited else { return None };
    let (name, runner, all) = (citing.written(citation), command.runner, code.manifests());
    let manifests = all.targets.get(&runner).map_or(&[][..], Vec::as_slice);
    let exists = |name: &str| manifests.iter().any(|(_, targets)| targets.has(name));
    let is_a_program = !command.is_surely_a_target && all.versions.contains_key(&package_key(name));
    if exists(name) || is_a_program || all.is_incomplete {
        return None;
    }
    let (typed, noun) = (format!("{} {name}", command.program), runner.noun());
    let stale = |message| Stale::new(citation.span.clone(), &typed, message);
    let Some(first) = code.past.target(runner, name) else {
        let nearest = citing.bases.iter().find_map(|base| manifests.iter().find(|(path, _)| folder(path) == base));
        let (path, _) = nearest.or(manifests.first())?;
        let is_sure = command.is_surely_a_target && manifests.iter().all(|(_, targets)| !targets.is_incomplete);
        let group = Some("commands in it are in no manifest");
        return is_sure.then(|| Stale { group, ..stale(format!("`{typed}`: {path} has no such {noun}")) });
    };
    let last = last_removal(first, |name| code.past.target(runner, name).filter(|_| !exists(name)));
    Some(match last.became.clone().filter(|new| exists(new)) {
        Some(new) => Stale {
            replacement: Some(new.clone()),
            is_sure: true,
            cause: Some(Cause::renamed_together(first)),
            ..stale(format!("`{typed}` is now `{} {new}`", command.program)).proven_by(Some(first))
        },
        None => {
            let file = last.file.as_deref().unwrap_or_default();
            let stale = stale(format!("`{typed}`: the {noun} was removed from {file}"));
            Stale { cause: Some(Cause::removed_together(last)), ..stale.proven_by(Some(last)) }
        }
    })
}
