//! Finds the markdown files that instructions send an agent to, by a link or by naming their path.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::{
    sys::paths::Paths,
    text::{
        document::markdown::{LineKind, classify_lines},
        lexicon::{STRUCTURE, WordList, words},
        note::{is_in_archive, stem},
    },
};

static RECORD_FILES: WordList = STRUCTURE.list("record_files");
static WARNINGS: WordList = STRUCTURE.list("warnings");
static READING_VERBS: WordList = STRUCTURE.list("reading_verbs");

/// How many of one file's mentions of markdown are looked at.
const MAX_MENTIONS: usize = 1_000;

/// Where the files that a text points to may be. Each is tried beside the text's own file, and from the top of its project.
pub fn targets(paths: &Paths, text: &str, file: &Path, top: &Path) -> Vec<PathBuf> {
    let (mut found, mut seen) = (Vec::new(), foldhash::HashSet::default());
    for written in written_paths(text).filter(|path| !is_record(path)) {
        let path = percent_decode_str(written).decode_utf8_lossy();
        for base in [file.parent().unwrap_or(file), top] {
            let target = paths.expand(Path::new(&*path), base);
            if seen.insert(target.clone()) {
                found.push(target);
            }
        }
    }
    found
}

pub fn is_record(path: &str) -> bool {
    is_in_archive(path) || RECORD_FILES.contains(&stem(path).to_lowercase().replace('-', "_"))
}

/// Every command comes here, so this looks at lines and parses no markdown. A path in a code block is an example.
fn written_paths(text: &str) -> impl Iterator<Item = &str> {
    let prose = classify_lines(text)
        .filter(|(line, kind)| *kind == LineKind::Prose && line.contains(".md"))
        .map(|(line, _)| line);
    let ends = prose.flat_map(|line| line.match_indices(".md").map(move |(at, _)| line.split_at(at + ".md".len())));
    ends.take(MAX_MENTIONS).filter_map(|(before, after)| path_between(before, after))
}

/// The path that `before` ends with.
fn path_between<'a>(before: &'a str, after: &str) -> Option<&'a str> {
    const MAX_CONTEXT: usize = 400;
    if after.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_CONTEXT))..];
    // Only a code span or angle brackets show where a path with spaces starts.
    let path = match after.chars().next() {
        Some('>') => before.rsplit('<').next()?,
        Some('`') => before.rsplit('`').next()?,
        _ => before.rsplit(|c: char| c.is_whitespace() || "([`'\"*|（：，".contains(c)).next()?,
    };
    (!path.contains("://") && !forbids(&before[..before.len() - path.len()])).then(|| path.trim_start_matches('@'))
}

/// Whether the clause that these words end in warns the agent off reading what follows, as "Never open" does.
fn forbids(before: &str) -> bool {
    let clause = [", ", ". ", "; ", "—"].iter().fold(before, |rest, pause| rest.rsplit(pause).next().unwrap_or(rest));
    let is_warning = |pair: &[String]| WARNINGS.contains(&pair[0]) && READING_VERBS.contains(&pair[1]);
    let words = words(clause);
    words.windows(2).any(is_warning) || words.first().is_some_and(|word| word == "ignore")
}
