//! Marks that change a fact and keep its words: the tick of a task, and strike-through.

use foldhash::{HashMap, HashSet};
use pulldown_cmark::{Event, Tag};

use super::{Class, Finding};
use crate::text::document::{BlockKind, Fact, keys::normalise, markdown};

struct Marked<'a> {
    /// The fact without its marks.
    plain: String,
    ticks: Vec<bool>,
    struck: Vec<&'a str>,
    line: usize,
}

const BOXES: [&str; 3] = ["[ ]", "[x]", "[X]"];

fn may_have_marks(fact: &Fact) -> bool {
    match fact.kind {
        BlockKind::Code => false,
        BlockKind::Item if BOXES.iter().any(|mark| fact.text.contains(mark)) => true,
        _ => fact.text.contains("~~"),
    }
}

impl<'a> Marked<'a> {
    fn of(fact: &Fact<'a>) -> Self {
        let text = fact.text.trim_start();
        let (mut ticks, mut struck) = (Vec::new(), Vec::new());
        if !may_have_marks(fact) {
            return Self { plain: normalise(text, fact.kind), ticks, struck, line: fact.line };
        }
        for (event, span) in markdown::parser(text).into_offset_iter() {
            match event {
                Event::TaskListMarker(is_ticked) => ticks.push(is_ticked),
                Event::Start(Tag::Strikethrough) if text[span.clone()].starts_with("~~") => {
                    struck.push(text[span].trim_matches('~'))
                }
                _ => {}
            }
        }
        let plain = BOXES.iter().fold(text.replace("~~", ""), |text, mark| text.replace(mark, ""));
        Self { plain: normalise(&plain, fact.kind), ticks, struck, line: fact.line }
    }
}

/// Compares the facts that differ between two texts.
pub fn compare(old: &[&Fact], new: &[&Fact]) -> Vec<Finding> {
    if old.is_empty() || !old.iter().chain(new).any(|fact| may_have_marks(fact)) {
        return Vec::new();
    }
    let [old, new] = [old, new].map(|facts| {
        facts.iter().filter(|fact| fact.kind != BlockKind::Code).map(|fact| Marked::of(fact)).collect::<Vec<_>>()
    });
    let twins: HashMap<_, _> = old.iter().map(|fact| (&fact.plain, fact)).collect();
    let was_struck: HashSet<_> = old.iter().flat_map(|fact| &fact.struck).collect();
    // Struck text may be reworded like any other.
    let [before, after] = [&old, &new].map(|facts| facts.iter().map(|fact| fact.struck.len()).sum::<usize>());
    let mut findings = Vec::new();
    for fact in &new {
        let mut report = |class, what, value: &str| {
            findings.push(Finding::new(class, what, value, fact.line, &fact.plain).in_after());
        };
        let twin = twins.get(&fact.plain);
        if after > before || twin.is_some() {
            for text in fact.struck.iter().filter(|text| !was_struck.contains(text)) {
                report(Class::Negation, "struck through", text);
            }
        }
        let Some(twin) = twin else { continue };
        if fact.struck.len() < twin.struck.len()
            && let Some(text) = twin.struck.first()
        {
            report(Class::Negation, "no longer struck through", text);
        }
        if twin.ticks != fact.ticks && twin.ticks.iter().chain(&fact.ticks).any(|is_ticked| *is_ticked) {
            report(Class::Opposite, "tick changed", &fact.plain);
        }
    }
    findings
}
