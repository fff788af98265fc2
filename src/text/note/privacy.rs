//! Which facts of a note a person has marked as personal. Where a mark's reach is unclear, it reaches further.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Note, NoteType, stem};
use crate::{
    sys::hash::Hash,
    text::document::{BlockKind, Document, Fact},
};

pub fn is_marked_personal(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let tag =
            r"(?:^|[^\p{Latin}0-9/&#.]|(?:^|[^s])\.|[^i]s\.)#(?:personal|private)(?:$|[^\p{Latin}0-9_-]|_(?:$|\W))";
        Regex::new(&format!(r"(?i){tag}|<!--\s*(?:private|personal)\b")).expect("the pattern is valid")
    });
    MARK.is_match(text)
}

pub fn is_private_note(note: &Note) -> bool {
    let (fields, tags) = (&note.frontmatter, note.meta("").tags);
    let mut tags = tags.iter().flat_map(|tag| tag.split([' ', '/', '#']));
    let is_tagged = tags.any(|tag| ["personal", "private"].iter().any(|word| word.eq_ignore_ascii_case(tag)));
    is_tagged || fields.is_set("private") || fields.is_set("personal") || is_marked_personal(&note.text()[..fields.end])
}

/// Whether it says `type: user`, at any depth of its frontmatter.
pub fn is_about_user(note: &Note) -> bool {
    let mut types = note.frontmatter.all("type").flat_map(|entry| &entry.values);
    types.any(|value| NoteType::parse(value.text.split(" #").next().unwrap_or_default()) == Some(NoteType::User))
}

/// Whether all of a note is the person's own: marked private, about the user, or named like `me.local.md`.
pub fn is_own_note(path: &str, note: &Note) -> bool {
    is_private_note(note) || is_about_user(note) || is_local_name(path)
}

/// Whether a file is named as one person's own, as `CLAUDE.local.md` is.
pub fn is_local_name(path: &str) -> bool {
    stem(path).ends_with(".local")
}

/// Whether the text is a comment that opens or closes a private block, and says nothing else.
pub fn is_only_a_mark(text: &str) -> bool {
    let inner = text.trim().strip_prefix("<!--").and_then(|rest| rest.strip_suffix("-->")).unwrap_or_default();
    let inner = inner.trim().to_lowercase();
    matches!(inner.trim_start_matches('/').trim_start_matches("end").trim_start(), "private" | "personal")
}

/// The text that takes the place of `span` elsewhere, with a mark that keeps it private there. `None` if no mark would
/// stay behind: nothing in the span is private, or the text has its marks with it.
///
/// `moving` is the span as it will be written, which may have other headings or links. The whole of it is marked.
pub fn kept_private(path: &str, note: &Note, span: Range<usize>, moving: &str) -> Option<String> {
    let (document, is_own) = (Document::of(note.text()), is_own_note(path, note));
    let marked_here = marked(&document);
    let there = Document::of(moving);
    let marked_there = marked(&there);
    let unmarked_there: HashSet<_> =
        (0..there.facts.len()).filter(|at| !marked_there.contains(at)).map(|at| there.facts[at].key()).collect();
    let inside = |at: &usize| document.facts[*at].span.start < span.end && span.start < document.facts[*at].span.end;
    let (private, public): (Vec<_>, Vec<_>) =
        (0..document.facts.len()).filter(inside).partition(|at| is_own || marked_here.contains(at));
    let public: HashSet<_> = public.into_iter().map(|at| document.facts[at].key()).collect();
    // A fact whose link was rewritten has another key, so only what is known to be public may go unmarked.
    let is_exposed = unmarked_there.iter().any(|key| !public.contains(key))
        || private.iter().any(|at| unmarked_there.contains(&document.facts[*at].key()));
    (!private.is_empty() && is_exposed).then(|| marked_private(moving))
}

/// The text in a private block. The marks of a block within it go, and after any other closer it is opened again.
pub fn marked_private(text: &str) -> String {
    const OPENER: &str = "<!-- private -->\n\n";
    let (mut marked, mut from) = (OPENER.to_owned(), 0);
    for fact in Document::of(text).facts {
        if is_only_a_mark(fact.text) {
            marked += &text[from..fact.span.start];
            from = fact.span.end;
        } else if is_closer(&fact) {
            marked.extend([text[from..fact.span.end].trim_end(), "\n\n", OPENER]);
            from = fact.span.end;
        }
    }
    let marked = marked + &text[from..];
    let inner = marked[OPENER.len()..].trim_matches(['\r', '\n']);
    format!("{OPENER}{inner}\n\n<!-- /private -->\n")
}

fn is_closer(fact: &Fact) -> bool {
    let closers = ["/private", "endprivate", "end private", "/personal"];
    fact.text.contains("<!--") && closers.iter().any(|closer| fact.text.to_lowercase().contains(closer))
}

/// Whether the note is private, or any fact of it. Its name and description may have been made from that fact.
pub fn has_private_parts(note: &Note) -> bool {
    is_private_note(note) || !marked(&Document::of(note.text())).is_empty()
}

/// A mark on a line of its own: a comment, or nothing but tags.
fn is_bare_mark(fact: &Fact) -> bool {
    let is_only_tags =
        fact.kind == BlockKind::Paragraph && fact.text.split_whitespace().all(|word| word.starts_with('#'));
    (fact.kind == BlockKind::Other || is_only_tags) && is_marked_personal(fact.text)
}

/// Where the list, table or single block that starts at `from` ends.
fn block_end(facts: &[Fact], from: usize) -> usize {
    let Some(first) = facts.get(from) else { return facts.len() };
    let continues = |fact: &&Fact| {
        fact.section == first.section
            && (fact.lead == Some(first.text)
                || fact.kind == first.kind && matches!(first.kind, BlockKind::Item | BlockKind::Row))
    };
    from + 1 + facts[from + 1..].iter().take_while(continues).count()
}

/// The positions of the marked facts.
pub fn marked(document: &Document) -> HashSet<usize> {
    let (text, facts) = (document.text, &document.facts);
    let closers: Vec<_> = (0..facts.len()).filter(|at| is_closer(&facts[*at])).collect();
    let mut marked = HashSet::from_iter(closers.iter().copied());
    let is_under_mark = |fact: &Fact| {
        let mut above = document.headings_from(fact.section);
        above.any(|at| is_marked_personal(&text[document.headings[at].span.clone()]))
            || fact.lead.is_some_and(is_marked_personal)
    };
    for (at, fact) in facts.iter().enumerate().filter(|(_, fact)| is_marked_personal(fact.text) || is_under_mark(fact))
    {
        let is_attached = at > 0 && facts[at - 1].span.end == fact.span.start;
        let is_followed = facts.get(at + 1).is_some_and(|next| next.span.start == fact.span.end);
        if !is_bare_mark(fact) {
            let leads_on = is_followed && fact.kind == BlockKind::Paragraph;
            marked.extend(at..if leads_on { block_end(facts, at + 1) } else { at + 1 });
            continue;
        }
        let section_end = |path: &[String]| {
            at + 1 + facts[at + 1..].iter().take_while(|other| other.headings.starts_with(path)).count()
        };
        let next_heading = document.headings.iter().find(|heading| {
            heading.span.start >= fact.span.end && text[fact.span.end..heading.span.start].trim().is_empty()
        });
        let opens_section = at == 0 || facts[at - 1].section != fact.section;
        let is_right_under_heading =
            fact.section.is_some() && text[..fact.span.start].trim_end().len() + 2 >= fact.span.start;
        let closer = closers.iter().copied().find(|closer| *closer >= at);
        // A closer that belongs to a later block may lengthen the reach of this mark, but never shortens it.
        let is_own = |closer: &usize| {
            *closer == at || fact.kind == BlockKind::Other && !facts[at + 1..*closer].iter().any(is_bare_mark)
        };
        let end = match (closer.filter(is_own), next_heading) {
            (Some(closer), _) => closer + 1,
            (None, _) if is_attached && !is_followed => at + 1,
            (None, _) if fact.kind == BlockKind::Paragraph && !is_followed => return (0..facts.len()).collect(),
            (None, _) if opens_section && (!is_followed || is_right_under_heading) => section_end(&fact.headings),
            (None, Some(heading)) => section_end(&heading.path),
            // Between two items of a list, it is about its neighbours.
            (None, None) if is_attached && facts[at - 1].kind == BlockKind::Item => (at + 2).min(facts.len()),
            (None, None) => block_end(facts, at + 1),
        };
        marked.extend(at - usize::from(is_attached)..closer.map_or(end, |closer| end.max(closer + 1)));
    }
    marked
}

/// The keys of a note's facts, by whether they are personal.
#[derive(Default)]
pub struct FactKeys {
    pub marked: HashSet<Hash>,
    pub unmarked: HashSet<Hash>,
}

impl FactKeys {
    pub fn of(note: &Note) -> Self {
        let document = Document::of(note.text());
        let is_private = is_private_note(note);
        let marked = marked(&document);
        let mut keys = Self::default();
        for (at, fact) in document.facts.iter().enumerate() {
            let own = if is_private || marked.contains(&at) { &mut keys.marked } else { &mut keys.unmarked };
            own.insert(fact.key());
        }
        keys
    }
}
