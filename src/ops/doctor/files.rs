//! Checks of a file as such: its encoding and conflict markers, and whether it is a note at all.

use super::{
    Finding, Topic,
    collector::Collector,
    repair::{Action, Repair},
};
use crate::{
    store::{Catalog, Store, corpus::Exclusion},
    sys::{display::count, encoding::Encoding},
    text::note::{Edit, Note, NoteId, is_markdown, markdown, markdown::Lines},
};

pub fn check(id: &NoteId, note: &Note, collector: &mut Collector) {
    let (text, lines) = (note.text(), std::cell::LazyCell::new(|| Lines::new(note.text())));
    encoding(id, note, collector);
    for at in markdown::conflicts(text) {
        collector.add(Finding::fail(Topic::Conflicts, id, lines.number(at), "an unfinished merge starts here"));
    }
}

fn encoding(id: &NoteId, note: &Note, collector: &mut Collector) {
    let (source, text) = (&note.source, note.text());
    let line_of = |at: usize| text[..at].matches('\n').count() + 1;
    let first_bad = || {
        std::str::from_utf8(source.bytes())
            .err()
            .map_or(1, |cause| memchr::memchr_iter(b'\n', &source.bytes()[..cause.valid_up_to()]).count() + 1)
    };
    let recode = |about: &str| Repair::new(id, about, Action::Recode);
    // Western text has an accent here and there. Runs of them are Cyrillic or Japanese in some other code page.
    let is_western = || {
        source
            .bytes()
            .utf8_chunks()
            .map(|chunk| chunk.valid().is_empty())
            .collect::<Vec<_>>()
            .windows(2)
            .all(|run| run != [true; 2])
    };
    let finding = match source.encoding() {
        Encoding::Utf16 { .. } => Finding::warn(Topic::Encodings, id, 1, "it is saved as UTF-16")
            .with_repair((!text.contains(['\u{fffd}', '\0'])).then(|| recode("save it as UTF-8"))),
        Encoding::Latin1 | Encoding::Mixed if is_western() => {
            Finding::warn(Topic::Encodings, id, first_bad(), "it is not UTF-8, and reads as Latin-1")
                .with_repair(recode("save it as UTF-8, read as Latin-1"))
        }
        Encoding::Latin1 | Encoding::Mixed => Finding::warn(
            Topic::Encodings,
            id,
            first_bad(),
            "it is not UTF-8; convert it from its code page with iconv",
        ),
        Encoding::Utf8 if text.starts_with('\u{feff}') => {
            let marks = text.len() - text.trim_start_matches('\u{feff}').len();
            Finding::warn(Topic::Encodings, id, 1, "it has a second byte order mark").with_repair(Repair::new(
                id,
                "take the extra mark out",
                Action::Mend(vec![Edit::new(0..marks, "")]),
            ))
        }
        Encoding::Utf8 if source.bytes().contains(&b'\r') && !source.bytes().contains(&b'\n') => {
            Finding::warn(Topic::Encodings, id, 1, "its lines end in a bare carriage return")
                .with_repair(recode("end them in line feeds"))
        }
        Encoding::Utf8 => {
            let is_suspect = |c: char| matches!(c, '\0' | '\u{fffd}' | '\u{202d}' | '\u{202e}');
            if text.is_ascii() && !text.contains('\0') {
                return;
            }
            let Some(at) = text.find(is_suspect) else { return };
            let what = match text[at..].chars().next() {
                Some('\0') => "a NUL byte, so it may be no text at all",
                Some('\u{fffd}') => "U+FFFD, the mark of a wrong decoding",
                _ => "an invisible character that changes how the text reads",
            };
            Finding::warn(Topic::Encodings, id, line_of(at), format!("it holds {what}"))
        }
    };
    collector.add(finding);
}

/// What is left out by accident is a finding. What is left out by design is only named.
pub fn left_out(store: &Store, catalog: &Catalog, collector: &mut Collector) {
    const MAX_NAMED: usize = 8;
    let mut by_design = Vec::new();
    for (id, why) in &catalog.left_out {
        match why {
            Exclusion::HiddenFolder | Exclusion::Reserved
                if !is_markdown(&id.path) && [".git", "config", "sessions"].contains(&id.path.as_str()) => {}
            Exclusion::NotMarkdown
            | Exclusion::NotCovered
            | Exclusion::HiddenFolder
            | Exclusion::Dependencies
            | Exclusion::Reserved
            | Exclusion::Ignored
            | Exclusion::LinkedFolder => {
                by_design.push(format!("{} ({why})", store.label(id)));
            }
            _ => collector.add(Finding::warn(Topic::Corpus, id, 1, why.to_string())),
        }
    }
    if by_design.is_empty() {
        return;
    }
    let (named, others) = by_design.split_at(by_design.len().min(MAX_NAMED));
    let mut remark = format!("left out by design: {}", named.join("; "));
    if !others.is_empty() {
        remark += &format!("; and {}", count(others.len(), "other"));
    }
    collector.remark(Topic::Corpus, remark);
}
