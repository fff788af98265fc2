//! Judges a stated version, such as "React 18", against the manifests.

use super::prelude::*;
use crate::{
    ops::doctor::cited::Manifests,
    text::{
        citations::{Citation, Cited},
        code::versions::{Version, package_key},
    },
};

pub const CHECK: Check = Check {
    id: "cited-versions",
    title: "Outdated versions",
    finds: "A stated version that every manifest contradicts",
    why: "An agent writes code for the version that it is told of.",
    repair: Some("The manifest's, if it once had the stated one"),
    reasons: &[
        Minor::ComparedVersion,
        Minor::OtherVersion,
        Minor::Recounted,
        Minor::Record,
        Minor::Borrowed,
        Minor::OtherProject,
    ],
    runs: &[Run::Repository(check)],
    ..Check::DEFAULT
};

/// Their client packages have the same names, and versions of their own.
const SERVERS: [&str; 8] = ["redis", "valkey", "postgres", "mysql", "mariadb", "mongodb", "neo4j", "docker"];

/// Within this many bytes, two versions of one package are being compared.
const NEAR: usize = 300;

fn check(code: &Code, citing: &CitingNote) -> Vec<Stale> {
    doubts::sift(code, citing, |citation| match &citation.cited {
        Cited::Version(stated) => judge(code, citing, citation, stated),
        _ => None,
    })
}

fn judge(code: &Code, citing: &CitingNote, citation: &Citation, stated: &Version) -> Option<Stale> {
    let text = citing.text();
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
        minor: (states_the_right_one(citing, citation, stated, version)
            || follows_another_version(citing, citation, stated))
        .then_some(Minor::ComparedVersion)
        .or_else(|| (removal.is_none() && may_be_of_something_else()).then_some(Minor::OtherVersion)),
        removal,
        cause: Some(cause),
        ..Stale::new(citation.span.clone(), &subject, message)
    })
}

/// "Stay on 3.4, since 4 breaks the build" knows which it is.
fn states_the_right_one(citing: &CitingNote, citation: &Citation, stated: &Version, right: &Version) -> bool {
    let text = citing.text();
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
    let line_start = citing.text()[..citation.span.start].rfind('\n').unwrap_or(0);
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
