//! Finds the markdown files that instructions send an agent to, by a link or by naming their path.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::{
    sys::paths::Paths,
    text::{
        note::{is_in_archive, stem},
        phrases,
    },
};

/// How many of one file's pointers are followed.
const MAX_POINTERS: usize = 200;
/// Instructions name these to have them kept up to date, and no agent looks for its rules in them.
const RECORDS: [&str; 8] =
    ["changelog", "changes", "history", "journal", "news", "releases", "release_notes", "license"];
const PROHIBITIONS: &str = "never do_not dont must_not ignore avoid";

/// Where the files that a text points to may be. Each is tried beside the text's own file, and from the top of its project.
pub fn targets(paths: &Paths, text: &str, file: &Path, top: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for written in written_paths(text).filter(|path| !is_record(path)).take(MAX_POINTERS) {
        let path = percent_decode_str(written).decode_utf8_lossy();
        for base in [file.parent().unwrap_or(file), top] {
            let target = paths.expand(Path::new(&*path), base);
            if !found.contains(&target) {
                found.push(target);
            }
        }
    }
    found
}

pub fn is_record(path: &str) -> bool {
    is_in_archive(path) || RECORDS.contains(&stem(path).to_lowercase().replace('-', "_").as_str())
}

/// Every command comes here, so this looks at lines and parses no markdown. A path in a code block is an example.
fn written_paths(text: &str) -> impl Iterator<Item = &str> {
    let mut is_fenced = false;
    let prose = text.lines().filter(move |line| {
        is_fenced ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        !is_fenced && line.contains(".md")
    });
    prose.flat_map(|line| line.match_indices(".md").filter_map(move |(at, _)| path_ending_at(line, at + ".md".len())))
}

fn path_ending_at(line: &str, end: usize) -> Option<&str> {
    let (before, after) = line.split_at(end);
    if after.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    // Only a code span or angle brackets show where a path with spaces starts.
    let path = match after.chars().next() {
        Some('>') => before.rsplit('<').next()?,
        Some('`') => before.rsplit('`').next()?,
        _ => before.rsplit(|c: char| c.is_whitespace() || "([`'\"*|（：，".contains(c)).next()?,
    };
    (!path.contains("://") && !forbids(&before[..before.len() - path.len()])).then(|| path.trim_start_matches('@'))
}

/// Whether the clause that these words end in warns the agent off what follows, as "Never open" does.
fn forbids(words: &str) -> bool {
    let clause = [", ", ". ", "; ", "—"].iter().fold(words, |rest, pause| rest.rsplit(pause).next().unwrap_or(rest));
    phrases::has_any(clause, PROHIBITIONS)
}
