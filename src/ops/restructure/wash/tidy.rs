//! What can be trimmed from any note without judgement, and what is only pointed out.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Tag};

use crate::{
    sys::{error::Result, order::OrderBy},
    text::{
        claims::{Reader, Rivals, Statement},
        document::{
            BlockKind, Document, Fact, Frontmatter, PlacedFact,
            markdown::{self, Lines, ends_in_colon},
            setting::{continues, is_step},
        },
        note::{Edit, Source, repeats::Setting},
    },
};

/// Near-duplicates are at least this alike.
const MIN_LIKENESS: f32 = 0.75;

/// Whether a repeat of this fact says nothing new. A step, a command or a lead-in may rightly come twice.
pub fn stands_alone(facts: &[Fact], at: usize) -> bool {
    let fact = &facts[at];
    let is_beside_code =
        || facts[at.saturating_sub(1)..facts.len().min(at + 2)].iter().any(|other| other.kind == BlockKind::Code);
    match fact.kind {
        BlockKind::Heading | BlockKind::TableHead | BlockKind::Field => false,
        // "**Why:** …" belongs to whatever stands above it.
        BlockKind::Paragraph if fact.text.starts_with("**") || fact.is_lead_in() => false,
        BlockKind::Item => !is_step(fact) && !ends_in_colon(fact.text) && fact.text.contains(char::is_alphanumeric),
        BlockKind::Paragraph => fact.text.len() >= 20 && !is_beside_code(),
        BlockKind::Row => true,
        BlockKind::Code | BlockKind::Other => false,
    }
}

/// The same for the facts of one section that have one setting.
fn place_of<'a>(fact: &Fact, setting: &Setting<'a>) -> (Option<usize>, Vec<&'a str>, Option<&'a str>, bool) {
    (fact.section, setting.leads.iter().map(|(_, lead)| *lead).collect(), setting.table_head, setting.is_private)
}

pub fn without_duplicates(source: &Source) -> Result<Source> {
    let (text, mut seen) = (source.text(), HashSet::new());
    let document = Document::of(text);
    let (facts, settings) = (&document.facts, Setting::of_each(&document));
    let mut edits = Vec::new();
    for (at, fact) in facts.iter().enumerate() {
        // What depends on a repeat would fall under something else without it.
        let leads_next = || settings[at + 1].leads.iter().any(|(lead, _)| *lead == at);
        let is_needed = || facts.get(at + 1).is_some_and(|next| continues(fact, next) || leads_next());
        if !seen.insert((place_of(fact, &settings[at]), fact.key())) && stands_alone(facts, at) && !is_needed() {
            edits.push(Edit::new(fact.removal(text), ""));
        }
    }
    Ok(Source::new(source.splice(edits)?))
}

/// Folds runs of blank lines and trims line ends, but not hard breaks, and nothing within code or HTML.
pub fn without_surplus_space(source: &Source) -> Result<Source> {
    let (text, mut at) = (source.text(), Frontmatter::parse(source.text()).end);
    let is_verbatim = |event: &Event| {
        matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) | Event::Code(_) | Event::InlineHtml(_))
    };
    let verbatim: Vec<_> =
        markdown::events(text, at).filter(|(event, _)| is_verbatim(event)).map(|(_, span)| span).collect();
    let is_kept = |offset: usize| {
        verbatim.get(verbatim.partition_point(|span| span.end <= offset)).is_some_and(|span| span.start <= offset)
    };
    let last_word = text.trim_end().len();
    let mut edits = Vec::new();
    let mut follows_blank = false;
    let mut lines = text[at..].split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let content = line.trim_end_matches(['\r', '\n']);
        let (end, trimmed) = (at + content.len(), at + content.trim_end_matches([' ', '\t']).len());
        let is_hard_break =
            content.ends_with("  ") && trimmed > at && lines.peek().is_some_and(|next| !next.trim().is_empty());
        if !is_kept(end.min(text.len() - 1)) && !is_kept(trimmed) {
            if trimmed == at && (follows_blank || at > last_word) {
                edits.push(Edit::new(at..at + line.len(), ""));
            } else if trimmed < end && !is_hard_break && !content.trim_end().ends_with('\\') {
                edits.push(Edit::new(trimmed..end, ""));
            }
        }
        follows_blank = trimmed == at;
        at += line.len();
    }
    Ok(Source::new(source.splice(edits)?))
}

/// Pairs of facts in one section that say nearly the same. No fact is in two pairs.
pub fn near_duplicates(text: &str) -> Vec<(PlacedFact, PlacedFact)> {
    let (document, mut reader) = (Document::of(text), Reader::default());
    let (mut sections, settings) = (HashMap::<_, Vec<&Fact>>::new(), Setting::of_each(&document));
    for (at, fact) in document.facts.iter().enumerate() {
        if stands_alone(&document.facts, at) && fact.kind != BlockKind::Row && !fact.is_title() {
            sections.entry(place_of(fact, &settings[at])).or_default().push(fact);
        }
    }
    let mut pairs = Vec::new();
    for facts in sections.into_values().filter(|facts| facts.len() > 1) {
        let statements: Vec<_> = facts.iter().map(|fact| Statement::of(&reader.read(fact))).collect();
        let (rivals, mut is_taken) = (Rivals::new(statements.iter()), vec![false; facts.len()]);
        for (at, statement) in statements.iter().enumerate() {
            let is_twin = |(other, likeness): &(usize, f32)| {
                *other > at
                    && !is_taken[at]
                    && !is_taken[*other]
                    && *likeness >= MIN_LIKENESS
                    && statement.agrees_with(&statements[*other])
                    && facts[at].key() != facts[*other].key()
            };
            if let Some((other, _)) = rivals.of(statement, at).find(is_twin) {
                (is_taken[at], is_taken[other]) = (true, true);
                pairs.push((facts[at], facts[other]));
            }
        }
    }
    pairs.order_by_key(|(first, _)| first.line);
    pairs.into_iter().map(|(first, second)| (document.place(first), document.place(second))).collect()
}

/// Empty headings and tables, each with its line. They may be placeholders, so they are never removed.
pub fn empty_parts(text: &str) -> Vec<(usize, String)> {
    let (document, mut found) = (Document::of(text), Vec::new());
    let lines = std::cell::LazyCell::new(|| Lines::new(text));
    for (at, heading) in document.headings.iter().enumerate() {
        let next = document.headings.get(at + 1);
        let end = next.map_or(text.len(), |next| next.span.start).max(heading.span.end);
        if next.is_none_or(|next| next.level <= heading.level) && text[heading.span.end..end].trim().is_empty() {
            found.push((heading.line, format!("the heading \"{}\" has nothing under it", heading.title)));
        }
    }
    for (event, span) in markdown::events(text, Frontmatter::parse(text).end) {
        if matches!(event, Event::Start(Tag::Table(_))) && text[span.clone()].trim_end().lines().count() <= 2 {
            found.push((lines.number(span.start), "a table has no rows".into()));
        }
    }
    found
}
