//! Judges a stated version, such as "React 18", against the manifests.

use super::prelude::*;
use crate::text::{citations::Markup, code::versions::Version};

pub const CHECK: Check = Check {
    id: "cited-versions",
    title: "Outdated versions",
    finds: "A stated version that every manifest contradicts",
    why: "An agent writes code for the version that it is told of.",
    repair: Some("The manifest's, if it once had the stated one and the line is short"),
    reasons: &[
        Minor::History,
        Minor::Borrowed,
        Minor::Example,
        Minor::OpenedOnDemand,
        Minor::OtherProject,
        Minor::ComparedVersion,
        Minor::Namesake,
        Minor::WrittenAfterRemoval,
    ],
    runs: &[Run::Citation(judge)],
    ways_out: &[WayOut::Delete, WayOut::Archive],
    ..Check::DEFAULT
};

/// A line with more words may say something that holds only for the old version.
const MAX_WORDS: usize = 25;
/// A version without its package's name counts within this many bytes.
const NEAR: usize = 300;

fn judge(code: &Code, citing: &CitingNote, citation: &Citation) -> Option<Stale> {
    let Cited::Version(stated) = &citation.cited else { return None };
    let declared = code.manifests().versions.get(&stated.package)?;
    let (path, version) = declared.first().filter(|_| declared.iter().all(|(_, one)| one.contradicts(stated)))?;
    let subject = format!("{} {}", version.name, stated.number());
    let at_least = if version.is_minimum { " or later" } else { "" };
    let truth = format!("{path} has {}{at_least}", version.number());
    let message = format!("it says {subject}, but {truth}");
    let cause = Cause { key: stated.package.clone(), summary: format!("it says {SUBJECTS}, but {truth}") };
    let as_precise =
        Version { numbers: version.numbers.iter().copied().take(stated.numbers.len()).collect(), ..version.clone() };
    let removal = code.past.version(&stated.package, &stated.number()).cloned();
    let (before, after) = (&citing.text()[..citation.span.start], &citing.text()[citation.span.end..]);
    // What the repository never had is some library's minimum, a plan, or a part of an example or of a command.
    let is_anothers = removal.is_none()
        && (stated.is_minimum
            || stated.numbers > version.numbers
            || are_far_apart(stated.numbers[0], version.numbers[0])
            || citation.markup == Markup::Fence
            || before.ends_with('@'));
    let is_compared = states_the_right_one(citing, citation, version);
    let line = before.rsplit('\n').take(1).chain(after.split('\n').take(1));
    let is_guess = line.flat_map(str::split_whitespace).count() > MAX_WORDS;
    Some(Stale {
        is_guess,
        is_sure: true,
        // A version that the repository never had may be some other system's.
        replacement: removal.is_some().then(|| as_precise.number()),
        minor: is_compared.then_some(Minor::ComparedVersion).or(is_anothers.then_some(Minor::Namesake)),
        removal,
        cause: Some(cause),
        ..Stale::new(citation.span.clone(), &subject, message)
    })
}

/// Whether the note has the true version too, as in "Stay on 3.4, since 4 breaks the build".
fn states_the_right_one(citing: &CitingNote, citation: &Citation, right: &Version) -> bool {
    let (text, span) = (citing.text(), &citation.span);
    let around =
        &text[text.ceil_char_boundary(span.start.saturating_sub(NEAR))..text.floor_char_boundary(span.end + NEAR)];
    citing.citations.iter().any(|other| is_the_right_one(other, right))
        || right.numbers.len() > 2 && around.contains(&right.number())
}

fn is_the_right_one(citation: &Citation, right: &Version) -> bool {
    let Cited::Version(stated) = &citation.cited else { return false };
    stated.package == right.package && !right.contradicts(stated) && stated.numbers[0] == right.numbers[0]
}

/// Major versions that differ this much usually belong to two things of one name, such as Redis and its client.
fn are_far_apart(one: u64, other: u64) -> bool {
    one.abs_diff(other) > 2 && (one.min(other) as f64) < 0.6 * one.max(other) as f64
}
