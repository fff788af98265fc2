//! Notes that are not plain UTF-8 text.

use itertools::Itertools;

use super::prelude::*;
use crate::{
    sys::encoding::{Encoding, ungarbled},
    text::note::words::runs_of,
};

pub const CHECK: Check = Check {
    id: "encodings",
    title: "Encodings",
    finds: "UTF-16, Latin-1, garbled accents such as `Ã©`, bare carriage returns, NUL, U+FFFD, text-reversing characters",
    why: "Agents read UTF-8. Anything else reaches them garbled, and no proposal may rewrite it.",
    repair: Some("Saves as UTF-8, if the encoding is sure"),
    reasons: &[Minor::Borrowed],
    runs: &[Run::Note(check), Run::Note(check_garbled)],
    ..Check::DEFAULT
};

fn check(input @ NoteInput { id, note, .. }: &NoteInput, out: &mut Outcome) {
    let (source, text) = (&note.source, note.text());
    let valid_start = || source.bytes().utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let first_bad = || valid_start().matches('\n').count() + 1;
    let recode = |about: &str| Repair::new(id, about, Action::Recode);
    // Western text has an accent here and there. Runs of them are Cyrillic or Japanese in some other code page.
    let follows_bad_byte = || source.bytes().utf8_chunks().map(|chunk| chunk.valid().is_empty());
    let is_western = || follows_bad_byte().tuple_windows().all(|run: (_, _)| run != (true, true));
    let finding = match source.encoding() {
        Encoding::Utf16 { .. } => Finding::warn(id, 1, "it is saved as UTF-16")
            .with_repair((!text.contains(['\u{fffd}', '\0'])).then(|| recode("save it as UTF-8"))),
        Encoding::Latin1 | Encoding::Mixed if is_western() => {
            Finding::warn(id, first_bad(), "it is not UTF-8, and reads as Latin-1")
                .with_repair(recode("save it as UTF-8, read as Latin-1"))
        }
        Encoding::Latin1 | Encoding::Mixed => {
            Finding::warn(id, first_bad(), "it is not UTF-8; convert it from its code page with iconv")
        }
        Encoding::Utf8 if text.starts_with('\u{feff}') => {
            let marks = text.len() - text.trim_start_matches('\u{feff}').len();
            let repair = Repair::new(id, "take the extra mark out", Action::Mend(vec![Edit::new(0..marks, "")]));
            Finding::warn(id, 1, "it has a second byte order mark").with_repair(repair)
        }
        Encoding::Utf8 if source.bytes().contains(&b'\r') && !source.bytes().contains(&b'\n') => {
            Finding::warn(id, 1, "its lines end in a bare carriage return")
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
            Finding::warn(id, input.line_of(at), format!("it holds {what}"))
        }
    };
    out.add(finding);
}

/// Text that was saved again after a wrong decoding. A note that has mostly sound accents may only be quoting some.
fn check_garbled(input @ NoteInput { id, note, .. }: &NoteInput, out: &mut Outcome) {
    let text = note.text();
    if text.is_ascii() || note.source.encoding() != Encoding::Utf8 {
        return;
    }
    let runs = runs_of(text, 0..text.len(), |c: char| !c.is_ascii());
    let edits =
        runs.iter().filter_map(|run| Some(Edit::new(run.clone(), ungarbled(&text[run.clone()])?))).collect_vec();
    let is_quoted = |edit: &Edit| text[..edit.span.start].ends_with('`') && text[edit.span.end..].starts_with('`');
    let Some(first) = edits.first().filter(|_| 2 * edits.len() > runs.len() && !edits.iter().any(is_quoted)) else {
        return;
    };
    let finding =
        Finding::warn(id, input.line_of(first.span.start), "its accents and signs were garbled by a wrong decoding");
    out.add(finding.with_repair(Repair::new(id, "write them as they were", Action::Edit(edits))));
}
