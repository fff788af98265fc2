//! Finds stated versions, such as "React 18", "Node.js v20+" and `vitest@2`.

use std::sync::LazyLock;

use regex::Regex;

use super::{Citation, Cited, Markup};
use crate::text::{
    code::versions::Version,
    lexicon::{CITATIONS, WordList},
    note::Note,
};

static VERSIONED_NOUNS: WordList = CITATIONS.list("versioned_nouns");
static AFTER_REQUIREMENT: WordList = CITATIONS.list("after_requirement");

/// A name of one or two words, the marks that may stand between, and a number.
static STATED: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?<name>[A-Za-z][A-Za-z0-9._-]*(?: CSS)?)";
    let between = r"(?<between>[*`]*(?::[*]* +| +\(?|@|[*` ]*\| *)`?(?:version |>= ?|≥ ?)?[*`^~v]*)";
    Regex::new(&format!(r"{name}{between}(?<number>[0-9]{{1,2}}(?:\.[0-9]+){{0,2}})")).expect("the pattern is valid")
});

pub fn find(note: &Note) -> Vec<Citation> {
    let (body, offset) = (note.body(), note.frontmatter.end);
    let mut found = Vec::new();
    for stated in STATED.captures_iter(body) {
        let (name, between) = (&stated["name"], &stated["between"]);
        let Some(number) = stated.name("number") else { continue };
        let after = &body[number.end()..];
        // "use express 3 times" counts something, and "Go 2. Then" numbers a step.
        let is_version = number.as_str().contains('.')
            || between.contains(['@', 'v'])
            || name.starts_with(char::is_uppercase) && !name.ends_with('.');
        let runs_on = after.starts_with(|c: char| c.is_alphanumeric() || "%-–/→↔".contains(c));
        // "on Slack (20 minutes)"
        let opens_a_remark = between.ends_with('(') && !number.as_str().contains('.') && after.starts_with(' ');
        if !is_version || runs_on || opens_a_remark || qualifies_a_noun(after) {
            continue;
        }
        let Some(mut version) = Version::parse(name, number.as_str()) else { continue };
        version.is_minimum = between.contains(['>', '≥'])
            || ["+", ".x+", " or ", " and ", " minimum"].iter().any(|rest| after.starts_with(rest));
        let span = offset + number.start()..offset + number.end();
        found.push(Citation { cited: Cited::Version(version), span, markup: Markup::Prose });
    }
    found
}

/// "Python 3.10+ pattern matching" is there in any later version too, and "Tailwind 4 projects" are other people's.
fn qualifies_a_noun(after: &str) -> bool {
    let Some(rest) = after.trim_start_matches(".x").trim_start_matches('+').strip_prefix(' ') else { return false };
    let next = rest.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    VERSIONED_NOUNS.is_in(next) || after.starts_with('+') && !next.is_empty() && !AFTER_REQUIREMENT.is_in(next)
}
