//! Finds markers such as "Next steps" or "RESUME HERE" in a text, and the open steps that follow them.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{
    sys::display::{clip, one_line},
    text::{
        dates::date_in,
        document::{
            BlockKind, Document, Fact,
            markdown::{self, classify_lines, strip_bullet},
        },
        lexicon::{STRUCTURE, WordList},
        note::Note,
    },
};

static CLOSED_STATUSES: WordList = STRUCTURE.list("closed_statuses");
static NOTHING_LEFT: WordList = STRUCTURE.list("nothing_left");
static RESUME_MARKERS: WordList = STRUCTURE.list("resume_markers");
static MARKERS: LazyLock<Vec<String>> =
    LazyLock::new(|| RESUME_MARKERS.iter().map(|words| words.replace('_', " ")).collect());

const MAX_STEPS: usize = 12;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MarkedSteps {
    pub line: usize,
    pub marker: String,
    pub steps: Vec<String>,
}

/// The text without what is struck through.
fn without_struck(text: &str) -> String {
    let pieces: Vec<_> = text.split("~~").collect();
    pieces.iter().enumerate().filter(|(at, _)| at % 2 == 0 || at + 1 == pieces.len()).map(|(_, piece)| *piece).collect()
}

/// Splits a line after its marker. In running prose a marker counts only in capitals.
fn split_marker(line: &str, kind: BlockKind) -> Option<(String, String)> {
    let is_heading = kind == BlockKind::Heading;
    let line = without_struck(strip_bullet(line).trim_start_matches("[ ]"));
    let lower = line.to_ascii_lowercase();
    let opening = line.len() - line.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`').len();
    let bare_next = lower[opening..]
        .strip_prefix("next")
        .filter(|rest| rest.trim_start_matches(['*', '_']).starts_with(':') || is_heading && rest.trim().is_empty())
        .map(|_| (opening, "next"));
    let (at, marker) = MARKERS.iter().find_map(|marker| Some((lower.find(marker)?, marker.as_str()))).or(bare_next)?;
    let end = at + marker.len() + usize::from(lower[at + marker.len()..].starts_with('s'));
    let rest = line[end..].trim_start_matches(['*', '_', ' ']);
    let is_label = at == opening
        && (!rest.starts_with(char::is_alphabetic)
            || rest.split(' ').take(4).any(|word| word.trim_end_matches('*').ends_with(':')));
    let is_shouted = !line[at..end].contains(char::is_lowercase);
    let is_whole = !line[end..].starts_with(char::is_alphanumeric)
        && !line[..at].ends_with(char::is_alphanumeric)
        && line[..at].matches('`').count().is_multiple_of(2);
    if !is_whole || !(is_heading || is_label || is_shouted) {
        return None;
    }
    // "RESUME HERE (2026-03-12): the refund flow"
    let aside = if rest.starts_with('(') { rest.find(')').map_or(0, |close| close + 1) } else { 0 };
    let step = rest[aside..]
        .trim_start_matches([':', '-', '–', '—', '*', '_', ' ', '.', '!', '→'])
        .trim_end_matches(['*', '_', ' ']);
    let step = if date_in(step).is_some() && step.len() <= 12 { "" } else { step };
    let step_start = if step.is_empty() { line.len() } else { line.rfind(step).unwrap_or(line.len()) };
    let label = line[opening..step_start].trim_end_matches([':', '*', '_', ' ', '-', '–', '—']);
    Some((one_line(label).replace('*', ""), step.to_owned()))
}

fn says_nothing_is_left(step: &str) -> bool {
    let opening = step.split(['.', ',', ';', '—', '(']).next().unwrap_or_default().trim_matches([' ', '*', '_']);
    NOTHING_LEFT.contains(&opening.to_lowercase().replace(' ', "_"))
}

fn is_done(line: &str) -> bool {
    ["[x]", "[X]", "[-]", "✅", "✓", "✔"].iter().any(|tick| strip_bullet(line).starts_with(tick))
}

/// Whether a note says of itself that its work is over: by its `status`, or by a word in capitals or a tick in its
/// description or title.
pub fn is_finished(note: &Note, description: &str) -> bool {
    let opens_so = |text: &str| CLOSED_STATUSES.opens(text.trim_start_matches(|c: char| !c.is_alphabetic()));
    let stated = note.body().lines().take(10).find_map(|line| {
        let (label, value) = line.split_once(':')?;
        label.trim_matches(|c: char| !c.is_alphabetic()).eq_ignore_ascii_case("status").then_some(value)
    });
    // "Phase 1 DONE, phase 2 next" is not over, so the word has to open or close the line.
    let is_shouted = |line: &str| {
        let words = line.trim_matches(|c: char| !c.is_alphabetic());
        let ends = [words.split(' ').next(), words.rsplit(' ').next()];
        line.starts_with('✅')
            || ends.into_iter().flatten().any(|word| !word.contains(char::is_lowercase) && opens_so(word))
    };
    note.frontmatter.text("status").or(stated).is_some_and(opens_so)
        || is_shouted(description)
        || is_shouted(&note.title())
}

/// The open steps of a block: one for each item, or one for a paragraph. What lies under a ticked item is done too.
fn steps(text: &str) -> Vec<String> {
    let mut found = Vec::<String>::new();
    // The indent of the ticked item that the line lies under.
    let mut done_at = None;
    for (line, _) in classify_lines(text).filter(|(_, kind)| *kind == markdown::LineKind::Prose) {
        let indent = line.len() - line.trim_start().len();
        let is_item = strip_bullet(line) != line.trim_start();
        done_at = done_at.filter(|outer| !is_item || indent > *outer).or(is_done(line).then_some(indent));
        match found.last_mut() {
            _ if done_at.is_some() => {}
            Some(last) if !is_item => last.extend([" ", line]),
            _ => found.push(strip_bullet(line).trim_start_matches("[ ]").to_owned()),
        }
    }
    found.retain(|step| !step.trim_start().starts_with("~~") || without_struck(step).split_whitespace().count() > 2);
    let tidied = found.iter().map(|step| clip(&one_line(&without_struck(step)), 300).into_owned());
    tidied.filter(|step| step.contains(char::is_alphanumeric) && !says_nothing_is_left(step)).collect()
}

/// The markers that have open steps, in the text's order.
pub fn in_text(text: &str) -> Vec<MarkedSteps> {
    let lower = text.to_ascii_lowercase();
    if !MARKERS.iter().map(String::as_str).chain(["next:", "next**", "# next"]).any(|marker| lower.contains(marker)) {
        return Vec::new();
    }
    let document = Document::of(text);
    let mut points = Vec::new();
    // The sections under a marked heading, in which no further marker counts.
    let mut covered = Vec::new();
    let is_prose = |fact: &&Fact| matches!(fact.kind, BlockKind::Item | BlockKind::Paragraph);
    for (at, heading) in document.headings.iter().enumerate() {
        let written = text[heading.span.clone()].lines().next().unwrap_or_default().trim_matches(['#', ' ']);
        if is_done(written) {
            continue;
        }
        let Some((marker, own)) = split_marker(written, BlockKind::Heading) else { continue };
        let next = document.headings[at + 1..].iter().find(|next| next.level <= heading.level);
        let section = heading.span.end..next.map_or(text.len(), |next| next.span.start);
        let under = document.facts.iter().filter(is_prose).filter(|fact| section.contains(&fact.span.start));
        let mut found = steps(&own);
        found.extend(under.flat_map(|fact| steps(fact.text)));
        points.push(MarkedSteps { line: heading.line, marker, steps: found });
        covered.push(section);
    }
    for (at, fact) in document.facts.iter().enumerate() {
        if !is_prose(&fact) || covered.iter().any(|span| span.contains(&fact.span.start)) {
            continue;
        }
        let mut lines = fact.text.lines().take_while(|line| !markdown::is_fence(line)).zip(fact.line..);
        let mut open = lines.by_ref().take_while(|(line, _)| !is_done(line));
        let marked = open.find_map(|(line, number)| Some((number, split_marker(line, fact.kind)?)));
        let Some((line, (marker, own))) = marked else { continue };
        let rest = lines.fold(own, |rest, (line, _)| rest + "\n" + line);
        let following = document.facts[at + 1..].iter().take_while(|next| next.section == fact.section);
        let listed =
            following.clone().take_while(|next| fact.kind == BlockKind::Paragraph && next.kind == BlockKind::Item);
        let found = match following.clone().next() {
            Some(next) if rest.trim().is_empty() && next.kind == BlockKind::Paragraph => steps(next.text),
            _ => steps(&rest).into_iter().chain(listed.flat_map(|next| steps(next.text))).collect(),
        };
        points.push(MarkedSteps { line, marker, steps: found });
    }
    points.retain(|point| !point.steps.is_empty());
    for point in &mut points {
        point.steps.truncate(MAX_STEPS);
    }
    points.sort();
    points
}

#[cfg(test)]
mod tests {
    use super::in_text;

    #[test]
    fn only_open_steps_under_a_real_marker_count() {
        for (text, expected) in [
            (
                "## Next steps\n\n- [x] one\n  - its part\n- [ ] two\n- ~~three~~ done\n1. four\n   goes on\n\n## Later\n- five\n",
                "two|four goes on",
            ),
            ("**RESUME HERE (2026-03-12):** the refund flow\n\n- ask Sam\n", "the refund flow|ask Sam"),
            ("Pick up here:\r\n- a b\r\n", "a b"),
            ("- Left to do: `cargo test`\n- Unrelated\n", "`cargo test`"),
            ("Next: write docs\n", "write docs"),
            ("> 🔖 RESUME POINT\n\nWire the worker.\n", "Wire the worker."),
            ("We use Next.js. The next step is unclear.\n\n## Next.js\n- routes\n", ""),
            ("Next steps are hard to plan.\n", ""),
            ("```\nRESUME HERE: no\n```\n\nMark it `NEXT STEP: x`.\n", ""),
            ("~~RESUME HERE: old~~\n\n- [x] NEXT STEP: done\n\n## Next step\n- [x] all done\n", ""),
        ] {
            let steps: Vec<_> = in_text(text).into_iter().flat_map(|point| point.steps).collect();
            assert_eq!(steps.join("|"), expected, "{text}");
        }
    }
}
