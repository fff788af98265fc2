//! Judges a cited command or version. A manifest lists all that there are, so these need no history.

use std::collections::BTreeMap;

use super::{Cause, CitingNote, Code, Stale, Topic};
use crate::{
    ops::doctor::finding::SUBJECTS,
    store::past::{WorkingCopy, last_removal},
    sys::encoding,
    text::{
        citations::{Citation, Cited, CommandUse},
        code::{
            targets::{Runner, Targets},
            versions::{self, Version, package_key},
        },
        note::folder,
    },
};

/// A repository with more is not judged by them, since one that was left unread might have the thing.
const MAX_MANIFESTS: usize = 2_000;
/// Their client packages have the same names, and versions of their own.
const SERVERS: [&str; 8] = ["redis", "valkey", "postgres", "mysql", "mariadb", "mongodb", "neo4j", "docker"];
/// Within this many bytes, two versions of one package are being compared.
const NEAR: usize = 300;

/// What all the manifests of a checkout declare, each with its path. The top folder's come first.
#[derive(Default)]
pub struct Manifests {
    targets: BTreeMap<Runner, Vec<(String, Targets)>>,
    versions: BTreeMap<String, Vec<(String, Version)>>,
    is_incomplete: bool,
}

impl Manifests {
    pub fn read(copy: &WorkingCopy) -> Self {
        let mut paths: Vec<_> = copy.files.iter().filter(|path| crate::text::code::is_manifest(path)).collect();
        paths.sort_by_key(|path| path.matches('/').count());
        let mut all = Self { is_incomplete: paths.len() > MAX_MANIFESTS, ..Self::default() };
        for path in paths.into_iter().take(MAX_MANIFESTS) {
            let Some(bytes) = copy.read(path) else {
                all.is_incomplete |= copy.has(path);
                continue;
            };
            let text = encoding::decode(&bytes);
            if let Some(runner) = Runner::of_manifest(path) {
                all.targets.entry(runner).or_default().push((path.clone(), Targets::parse(runner, &text)));
            }
            for version in versions::parser_for(path).map(|parse| parse(&text)).unwrap_or_default() {
                all.versions.entry(version.package.clone()).or_default().push((path.clone(), version));
            }
        }
        all
    }
}

pub fn judge_command(code: &Code, citing: &CitingNote, citation: &Citation, command: &CommandUse) -> Option<Stale> {
    let (name, runner, all) = (&citing.note.text()[citation.span.clone()], command.runner, code.manifests());
    let manifests = all.targets.get(&runner).map_or(&[][..], Vec::as_slice);
    let exists = |name: &str| manifests.iter().any(|(_, targets)| targets.has(name));
    let is_a_program = !command.is_surely_a_target && all.versions.contains_key(&package_key(name));
    if exists(name) || is_a_program || all.is_incomplete {
        return None;
    }
    let (typed, noun) = (format!("{} {name}", command.program), runner.noun());
    let stale = |message| Stale::new(Topic::CitedCommands, citation.span.clone(), &typed, message);
    let Some(first) = code.past.target(runner, name) else {
        let nearest = citing.bases.iter().find_map(|base| manifests.iter().find(|(path, _)| folder(path) == base));
        let (path, _) = nearest.or(manifests.first())?;
        let is_sure = command.is_surely_a_target && manifests.iter().all(|(_, targets)| !targets.is_open);
        return is_sure.then(|| stale(format!("`{typed}`: {path} has no such {noun}")));
    };
    let last = last_removal(first, |name| code.past.target(runner, name).filter(|_| !exists(name)));
    Some(match last.became.clone().filter(|new| exists(new)) {
        Some(new) => Stale {
            replacement: Some(new.clone()),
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

pub fn judge_version(code: &Code, citing: &CitingNote, citation: &Citation, stated: &Version) -> Option<Stale> {
    let text = citing.note.text();
    let declared = code.manifests().versions.get(&stated.package)?;
    let (path, version) = declared.first().filter(|_| declared.iter().all(|(_, one)| one.contradicts(stated)))?;
    if ends_a_longer_name(code.manifests(), &text[citation.sentence(text).start..citation.span.start], stated) {
        return None;
    }
    let subject = format!("{} {}", version.name, stated.number());
    let at_least = if version.is_minimum { " or later" } else { "" };
    let truth = format!("{path} has {}{at_least}", version.number());
    let message = format!("it says {subject}, but {truth}");
    let cause = Cause { key: stated.package.clone(), summary: format!("it says {SUBJECTS}, but {truth}") };
    let as_precise =
        Version { numbers: version.numbers.iter().copied().take(stated.numbers.len()).collect(), ..version.clone() };
    let removal = code.past.version(&stated.package, &stated.number()).cloned();
    let may_be_of_something_else = || {
        is_in_passing(text, citation)
            || SERVERS.contains(&stated.package.as_str())
            || are_far_apart(stated.numbers[0], version.numbers[0])
    };
    Some(Stale {
        // A version that the repository never had may be some other system's.
        replacement: removal.is_some().then(|| as_precise.number()),
        is_minor: states_the_right_one(citing, citation, stated, version)
            || follows_another_version(citing, citation, stated)
            || removal.is_none() && may_be_of_something_else(),
        removal,
        cause: Some(cause),
        ..Stale::new(Topic::CitedVersions, citation.span.clone(), &subject, message)
    })
}

/// "Stay on 3.4, since 4 breaks the build" knows which it is.
fn states_the_right_one(citing: &CitingNote, citation: &Citation, stated: &Version, right: &Version) -> bool {
    let text = citing.note.text();
    let is_right = |other: &Version| {
        other.package == stated.package && !right.contradicts(other) && other.numbers[0] == right.numbers[0]
    };
    let mut near = citing.citations.iter().filter(|other| other.span.start.abs_diff(citation.span.start) < NEAR);
    near.any(|other| matches!(&other.cited, Cited::Version(other) if is_right(other)))
        || right.numbers.len() > 2 && text[citation.sentence(text)].contains(&right.number())
}

/// A list of what a project is built with says so in few words. A long sentence, or a row with a second version, is about
/// something else.
fn is_in_passing(text: &str, citation: &Citation) -> bool {
    const MAX_STATEMENT: usize = 140;
    let sentence = citation.sentence(text);
    let later_cells = text[citation.span.end..sentence.end].split('|').skip(1);
    let mut later_cells = later_cells.map(|cell| cell.trim_start_matches([' ', 'v', '^']));
    sentence.len() > MAX_STATEMENT || later_cells.any(|cell| cell.starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether its line has already given the package another version, which this one is then compared with.
fn follows_another_version(citing: &CitingNote, citation: &Citation, stated: &Version) -> bool {
    let line_start = citing.note.text()[..citation.span.start].rfind('\n').unwrap_or(0);
    let mut earlier =
        citing.citations.iter().filter(|other| (line_start..citation.span.start).contains(&other.span.start));
    earlier.any(|other| {
        matches!(&other.cited, Cited::Version(other) if other.package == stated.package && other.contradicts(stated))
    })
}

/// Whether the words before a number name another dependency, as "ESLint Plugin React 7" does.
fn ends_a_longer_name(manifests: &Manifests, before: &str, stated: &Version) -> bool {
    let words: Vec<_> = before.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1).collect();
    let mut names = (2..=words.len().min(4)).map(|length| package_key(&words[words.len() - length..].concat()));
    names.any(|name| name != stated.package && manifests.versions.contains_key(&name))
}

/// So far off, a number is seldom the package's. It is that of another thing of the same name.
fn are_far_apart(one: u64, other: u64) -> bool {
    one.abs_diff(other) > 2 && (one.min(other) as f64) < 0.6 * one.max(other) as f64
}
