//! `next`: the places in project notes that say where to pick up, with the steps that are still open.

use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    store::{Catalog, Store},
    sys::{
        clock::date_in,
        display::{clip, one_line},
    },
    text::note::{
        NoteId,
        facts::{Fact, FactKind, Outline, strip_bullet},
    },
};

const MARKERS: [&str; 5] = ["resume here", "resume point", "pick up here", "next step", "left to do"];
const MAX_STEPS: usize = 12;

#[derive(Debug, Clone, Serialize)]
pub struct Point {
    #[serde(flatten)]
    pub note: NoteId,
    pub project: Option<String>,
    pub line: usize,
    pub marker: String,
    pub steps: Vec<String>,
    /// The date on the marker's line or, without one, the file's.
    pub at: Timestamp,
}

#[derive(Debug, Serialize)]
pub struct PointList {
    pub points: Vec<Point>,
}

/// The points of one project, or of all.
pub fn list(store: &Store, project: Option<&str>) -> PointList {
    let is_wanted =
        |own: Option<&str>| project.is_none_or(|wanted| own.is_some_and(|own| own.eq_ignore_ascii_case(wanted)));
    PointList { points: points(store, &Catalog::load(store), &is_wanted) }
}

/// The points of the projects that pass a test, the newest first.
pub fn points(store: &Store, catalog: &Catalog, is_wanted: &(dyn Fn(Option<&str>) -> bool + Sync)) -> Vec<Point> {
    let superseded = catalog.superseded();
    let found = catalog.notes.par_iter().filter(|entry| !superseded.contains(&entry.id)).flat_map_iter(|entry| {
        let own = store
            .project_of(&entry.id)
            .or_else(|| entry.id.path.strip_prefix("projects/").map(crate::text::note::stem));
        let is_wanted = is_wanted(own) && (own.is_some() || !store.discovers && !entry.id.path.starts_with("lessons/"));
        let note = is_wanted.then(|| store.open_note(&entry.id).ok()).flatten();
        note.iter()
            .flat_map(|note| in_text(note.text()))
            .map(|(line, marker, steps)| {
                let at = date_in(&marker).unwrap_or(entry.stamp.modified());
                Point { note: entry.id.clone(), project: own.map(str::to_owned), line, marker, steps, at }
            })
            .collect::<Vec<_>>()
    });
    let mut points: Vec<_> = found.collect();
    points.sort_by_key(|point| std::cmp::Reverse(point.at));
    points
}

/// The text without what is struck through.
fn standing(text: &str) -> String {
    let pieces: Vec<_> = text.split("~~").collect();
    pieces.iter().enumerate().filter(|(at, _)| at % 2 == 0 || at + 1 == pieces.len()).map(|(_, piece)| *piece).collect()
}

/// Splits a line after its marker. In running prose a marker counts only in capitals.
fn split_marker(line: &str, is_heading: bool) -> Option<(String, String)> {
    let line = standing(strip_bullet(line).trim_start_matches("[ ]"));
    let lower = line.to_ascii_lowercase();
    let opening = line.len() - line.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`').len();
    let bare_next = lower[opening..]
        .strip_prefix("next")
        .filter(|rest| rest.trim_start_matches(['*', '_']).starts_with(':') || is_heading && rest.trim().is_empty())
        .map(|_| (opening, "next"));
    let (at, marker) = MARKERS.iter().find_map(|marker| Some((lower.find(marker)?, *marker))).or(bare_next)?;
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
    Some((
        one_line(
            line[opening..line.rfind(step).filter(|_| !step.is_empty()).unwrap_or(line.len())]
                .trim_end_matches([':', '*', '_', ' ', '-', '–', '—']),
        )
        .replace('*', ""),
        step.to_owned(),
    ))
}

fn is_done(line: &str) -> bool {
    ["[x]", "[X]", "[-]", "✅", "✓", "✔"].iter().any(|tick| strip_bullet(line).starts_with(tick))
}

/// The open steps of a block: one for each item, or one for a paragraph. What lies under a ticked item is done too.
fn steps(text: &str) -> Vec<String> {
    let (mut found, mut done_at, mut is_fenced) = (Vec::<String>::new(), None, false);
    for line in text.lines() {
        let (indent, is_item, is_fence) = (
            line.len() - line.trim_start().len(),
            strip_bullet(line) != line.trim_start(),
            line.trim_start().starts_with("```"),
        );
        is_fenced ^= is_fence;
        done_at = done_at.filter(|outer| !is_item || indent > *outer).or(is_done(line).then_some(indent));
        match found.last_mut() {
            _ if done_at.is_some() || is_fenced || is_fence => {}
            Some(last) if !is_item => last.extend([" ", line]),
            _ => found.push(strip_bullet(line).trim_start_matches("[ ]").to_owned()),
        }
    }
    let is_open = |step: &String| !step.trim_start().starts_with("~~") || standing(step).split_whitespace().count() > 2;
    found
        .into_iter()
        .filter(is_open)
        .map(|step| clip(&one_line(&standing(&step)), 300).into_owned())
        .filter(|step| step.contains(char::is_alphanumeric))
        .collect()
}

/// Each point's line, marker and steps.
fn in_text(text: &str) -> Vec<(usize, String, Vec<String>)> {
    let lower = text.to_ascii_lowercase();
    if !MARKERS.iter().chain(&["next:", "next**", "# next"]).any(|marker| lower.contains(marker)) {
        return Vec::new();
    }
    let (outline, mut points, mut covered) = (Outline::of(text), Vec::new(), Vec::new());
    let is_prose = |fact: &&Fact| matches!(fact.kind, FactKind::Item | FactKind::Paragraph);
    for (at, heading) in outline.headings.iter().enumerate() {
        let written = text[heading.span.clone()].lines().next().unwrap_or_default().trim_matches(['#', ' ']);
        let Some((marker, own)) = split_marker(written, true).filter(|_| !is_done(written)) else { continue };
        let end = outline.headings[at + 1..]
            .iter()
            .find(|next| next.level <= heading.level)
            .map_or(text.len(), |next| next.span.start);
        let under =
            outline.facts.iter().filter(is_prose).filter(|fact| (heading.span.end..end).contains(&fact.span.start));
        points.push((
            heading.line,
            marker,
            steps(&own).into_iter().chain(under.flat_map(|fact| steps(fact.text))).collect::<Vec<_>>(),
        ));
        covered.push(heading.span.end..end);
    }
    for (at, fact) in outline
        .facts
        .iter()
        .enumerate()
        .filter(|(_, fact)| is_prose(fact) && !covered.iter().any(|span| span.contains(&fact.span.start)))
    {
        let mut lines = fact.text.lines().take_while(|line| !line.trim_start().starts_with("```")).zip(fact.line..);
        let Some((line, (marker, own))) = lines
            .by_ref()
            .take_while(|(line, _)| !is_done(line))
            .find_map(|(line, number)| Some((number, split_marker(line, false)?)))
        else {
            continue;
        };
        let rest = lines.fold(own, |rest, (line, _)| rest + "\n" + line);
        let following = &outline.facts[at + 1..];
        let listed = following.iter().take_while(|next| {
            fact.kind == FactKind::Paragraph && next.kind == FactKind::Item && next.section == fact.section
        });
        let mut found: Vec<_> = steps(&rest).into_iter().chain(listed.flat_map(|next| steps(next.text))).collect();
        if rest.trim().is_empty()
            && let Some(next) =
                following.first().filter(|next| next.kind == FactKind::Paragraph && next.section == fact.section)
        {
            found = steps(next.text);
        }
        points.push((line, marker, found));
    }
    points.retain(|(.., steps)| !steps.is_empty());
    points.iter_mut().for_each(|(.., steps)| steps.truncate(MAX_STEPS));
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
            let steps: Vec<_> = in_text(text).into_iter().flat_map(|(.., steps)| steps).collect();
            assert_eq!(steps.join("|"), expected, "{text}");
        }
    }
}
