//! Judges the patterns in a rule's frontmatter, which say for which files an agent is given it.

use globset::GlobSet;
use itertools::Itertools;

use super::prelude::*;
use crate::{
    sys::order::OrderBy,
    text::{document::frontmatter::Scalar, pattern},
};

pub const CHECK: Check = Check {
    id: "rule-paths",
    title: "Rules for no file",
    finds: "A rule whose `paths:` matches no file, or one pattern that used to match",
    why: "An agent is given a rule only when it works on a file that the rule's patterns match.",
    repair: Some("Escapes the brackets of a folder such as `[lang]`, or mends where the pattern starts"),
    reasons: &[Minor::SparePattern],
    runs: &[Run::Repository(check)],
    ..Check::DEFAULT
};

fn check(code: &Code, citing: &CitingNote) -> Vec<Stale> {
    let Some(field) = citing.rule_patterns() else { return Vec::new() };
    let miswritten = |value| with_unescaped_brackets(code, value).or_else(|| with_wrong_start(code, citing, value));
    let miswritten: Vec<_> = field.values.iter().filter_map(miswritten).collect();
    if field.key == "paths" && !miswritten.is_empty() {
        return miswritten;
    }
    let all: Vec<_> =
        field.values.iter().flat_map(|value| split(&value.text).map(|pattern| (pattern, value.span.start))).collect();
    let mut unmatched = Vec::new();
    for &(pattern, at) in &all {
        let Some(globs) = compile(pattern) else { continue };
        let fixed = folder(pattern.trim_start_matches("**/").split(['*', '{', '[', '?']).next().unwrap_or_default());
        if code.copy.files.iter().any(|file| globs.is_match(file)) || !fixed.is_empty() && code.ignores(fixed) {
            continue;
        }
        let matched_once = code.past.files.iter().filter(|(file, _)| globs.is_match(file));
        let has_moved =
            matched_once.clone().any(|(_, removal)| removal.became.as_ref().is_some_and(|new| code.has(new)));
        let removal = matched_once.map(|(_, removal)| removal).max_by_key(|removal| removal.at);
        let message = format!("`{pattern}` matches no file{}", if removal.is_some() { " any more" } else { "" });
        let minor = (!has_moved).then_some(Minor::SparePattern);
        unmatched.push(Stale { minor, ..Stale::new(at..at, pattern, message).proven_by(removal) });
    }
    // Cursor also loads a rule by its description or its name, and people write any words as its globs.
    if unmatched.len() == all.len() && field.key != "globs" {
        unmatched.order_by_key(|stale| !stale.is_proven);
        unmatched.truncate(1);
        for stale in &mut unmatched {
            (stale.message, stale.minor) = (format!("the rule is never loaded: {}", stale.message), None);
        }
        return unmatched;
    }
    // One of several patterns may be there for a kind of file that is yet to come.
    unmatched.retain(|stale| stale.is_proven);
    unmatched
}

/// A value that names a folder such as `[lang]` in a way that Claude Code does not match.
fn with_unescaped_brackets(code: &Code, value: &Scalar) -> Option<Stale> {
    let meant = pattern::escape_real_names(&value.text, &code.copy.files);
    if meant == value.text {
        return None;
    }
    let message = format!("`{}` misses its files: Claude Code needs a backslash before each bracket", value.text);
    let replacement = Some(serde_json::Value::from(meant).to_string());
    Some(Stale { replacement, is_sure: true, ..Stale::new(value.span.clone(), &value.text, message) })
}

/// A value whose files are there, but not where Claude Code starts to look: beside the rule's `.claude` folder.
fn with_wrong_start(code: &Code, citing: &CitingNote, value: &Scalar) -> Option<Stale> {
    let (top, _) = citing.bases.first()?.split_once(".claude/rules")?;
    let has_files = |pattern: &str| {
        let mut files = code.copy.files.iter().filter_map(|file| file.strip_prefix(top));
        pattern::compile(pattern.trim_matches('/')).is_some_and(|globs| files.any(|file| globs.is_match(file)))
    };
    let mended = |written: &str| {
        let bare = written.trim_start_matches("./");
        let starts_at_top = bare.trim_end_matches("/**").trim_end_matches('/').contains('/');
        let anywhere = format!("**/{bare}");
        if starts_at_top && !bare.starts_with(['/', '{', '!']) && !has_files(bare) && has_files(&anywhere) {
            Some((anywhere, "starts a pattern with a slash in it at the top of the project"))
        } else {
            (bare != written && has_files(bare)).then(|| (bare.to_owned(), "matches nothing that starts with `./`"))
        }
    };
    let (_, why) = pattern::split(&value.text).find_map(mended)?;
    let meant =
        pattern::split(&value.text).map(|one| mended(one).map_or_else(|| one.into(), |(new, _)| new)).join(", ");
    let message = format!("`{}` misses its files: Claude Code {why}", value.text);
    let replacement = Some(serde_json::Value::from(meant).to_string());
    Some(Stale { replacement, is_sure: true, ..Stale::new(value.span.clone(), &value.text, message) })
}

/// The patterns in a value, without the negated ones.
fn split(value: &str) -> impl Iterator<Item = &str> {
    pattern::split(value).filter(|part| !part.starts_with('!'))
}

/// Agents differ in where a pattern starts and whether it takes in a folder's files, so any reading will do.
fn compile(pattern: &str) -> Option<GlobSet> {
    pattern::compile(&format!("**/{}", pattern.trim_start_matches("./").trim_matches('/')))
}
