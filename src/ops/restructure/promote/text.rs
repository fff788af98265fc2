//! Writes notes, or one fact, as a part of an instruction file.

use std::{ops::Range, path::Path};

use crate::{
    checks::gate,
    ops::restructure::{
        organise::unlink::as_plain_words,
        placing::{
            Origin,
            links::{Anchors, rebased},
        },
    },
    store::Store,
    sys::{
        display::{capitalised, clip, one_line},
        error::{Code, Error, Result},
    },
    text::{
        claims::headings_contrast,
        document::{
            BlockKind, Document, Heading,
            keys::sentence_key,
            markdown::{block_removal, ends_in_colon, strip_bullet},
            setting::{leads_of_each, may_limit},
        },
        note::{
            Edit, Imports, Link, LinkKind, Note, NoteType,
            join::{heading_line, with_top_level},
            links::without_imports,
            privacy,
            repeats::Said,
        },
    },
};

/// The heading of single facts, which would otherwise fall under whatever heading is last.
const FACTS_HEADING: &str = "More rules";

pub struct ChosenFact {
    /// With the lead-ins and table head that it makes no sense without.
    text: String,
    /// As written, the outermost first. Any of them may limit the fact, as "Staging only" does.
    headings: Vec<String>,
    span: Range<usize>,
    pub removal: Range<usize>,
    /// The note has no other.
    pub is_all: bool,
}

pub fn find_fact(store: &Store, origin: &Origin, typed: &str) -> Result<ChosenFact> {
    let document = Document::of(origin.text());
    let facts = &document.facts;
    let (line, words) = (typed.parse::<usize>().ok(), sentence_key(typed));
    let found = facts.iter().filter(|fact| match line {
        Some(line) => (fact.line..fact.line + fact.text.lines().count()).contains(&line),
        None => sentence_key(fact.text).contains(&words),
    });
    let found: Vec<_> = found.collect();
    let [fact] = found[..] else {
        let (code, problem) =
            if found.is_empty() { (Code::NotFound, "no such fact") } else { (Code::Ambiguous, "several such facts") };
        let choices =
            found.iter().map(|fact| format!("line {}: {}", fact.line, clip(&one_line(strip_bullet(fact.text)), 70)));
        let message = format!("{} has {problem}", store.label(&origin.id));
        let error = Error::new(code, message, "Give more of its words, or its line.");
        return Err(error.with_choices(choices.collect()));
    };
    let (text, at) = (origin.text(), facts.partition_point(|other| other.line < fact.line));
    let leads = leads_of_each(facts);
    // A lead-in takes its list along, which would say something else without it.
    let is_under = |other: &usize| leads[*other].contains(&at) && (fact.is_lead_in() || ends_in_colon(fact.text));
    let last = (at + 1..facts.len()).take_while(is_under).last().unwrap_or(at);
    // A lead-in with nothing else under it goes too. Others are copied.
    let mut first = at;
    while first > 0
        && leads[first].last() == Some(&(first - 1))
        && facts[first - 1].is_lead_in()
        && leads.get(last + 1).is_none_or(|next| !next.contains(&(first - 1)))
    {
        first -= 1;
    }
    let span = fact.span.start..facts[last].span.end;
    let above: String = leads[at].iter().flat_map(|lead| [facts[*lead].text, "\n\n"]).collect();
    // The note's description may be all that says where its facts hold.
    let description = origin.note.frontmatter.text("description").map(one_line);
    let limit =
        description.filter(|words| gate::confines(words, &format!("{} {above}{}", fact.headings.join(" "), fact.text)));
    let above = limit.map(|words| words + "\n\n").unwrap_or_default() + &above;
    let head: String = fact.table_head.into_iter().flat_map(|head| [head, "\n"]).collect();
    let headings = document.headings_from(fact.section).map(|at| &document.headings[at]);
    let headings = headings.filter(|heading| may_limit(&heading.title));
    let mut headings: Vec<_> = headings.map(|heading| text[heading.span.clone()].to_owned()).collect();
    headings.reverse();
    Ok(ChosenFact {
        headings,
        text: format!("{above}{head}{}\n", text[span.clone()].trim_end()),
        removal: block_removal(text, facts[first].span.start..span.end),
        is_all: first == 0 && last + 1 == facts.len(),
        span,
    })
}

/// The one item or paragraph that is all there is to promote, if nothing around it bears on its meaning.
pub fn lone_sentence(origins: &[Origin], fact: Option<&ChosenFact>) -> Option<String> {
    let of_origin = |origin: &Origin| {
        let text = match fact {
            Some(fact) if !fact.headings.is_empty() => return None,
            Some(fact) => &fact.text,
            None => origin.note.body(),
        };
        let document = Document::of(text);
        let (headings, blocks): (Vec<_>, Vec<_>) = document.blocks.iter().partition(|block| block.is_heading());
        let [only] = blocks[..] else { return None };
        // A description or a title often repeats the opening of its note.
        let repeats = |words: &str| sentence_key(only.words()).contains(&sentence_key(words.trim_end_matches('…')));
        let description = origin.note.frontmatter.text("description").filter(|_| fact.is_none_or(|fact| fact.is_all));
        let stands_alone = matches!(only.kind, BlockKind::Item | BlockKind::Paragraph)
            && description.is_none_or(repeats)
            && headings.iter().all(|heading| repeats(heading.words()) || !may_limit(heading.words()))
            && !privacy::has_private_parts(&origin.note);
        stands_alone.then(|| one_line(only.words()))
    };
    let each: Vec<_> = origins.iter().map(of_origin).collect::<Option<_>>()?;
    let first = each.first()?;
    each.iter().all(|other| sentence_key(other) == sentence_key(first)).then(|| first.clone())
}

/// A note's only fact takes the whole note along, since its description may hold the rule.
pub fn of_fact(origin: &Origin, fact: &ChosenFact, there: &Note, to: &Path) -> String {
    if fact.is_all && origin.note.frontmatter.text("description").is_some() {
        return of_notes(std::slice::from_ref(origin), there, to);
    }
    let document = Document::of(there.text());
    let level = section_level(&document);
    let lines = |headings: &[String]| {
        String::from_iter(headings.iter().zip(level..).map(|(it, level)| heading_line(it, level) + "\n"))
    };
    let own = if fact.headings.is_empty() { lines(&[FACTS_HEADING.into()]) } else { lines(&fact.headings) };
    let is_open = match document.headings.last() {
        Some(last) => {
            there.text()[last.span.clone()].trim() == own.trim()
                && last.path.len() <= 1 + usize::from(document.title().is_some())
        }
        None => fact.headings.is_empty(),
    };
    let leads = leads_of_each(&document.facts).pop().unwrap_or_default();
    let follows_lead_in =
        !leads.is_empty() || document.facts.last().is_some_and(|last| ends_in_colon(last.text) || last.is_lead_in());
    let text = if is_open && !follows_lead_in { fact.text.clone() } else { own + &fact.text };
    with_marks(origin, fact.span.clone(), carried(origin, &text, to))
}

/// The level at which a new section at the end falls under nothing but the file's title.
fn section_level(there: &Document) -> usize {
    if there.title().is_none() && there.headings.iter().any(|heading| heading.level == 1) { 1 } else { 2 }
}

fn with_marks(origin: &Origin, span: Range<usize>, text: String) -> String {
    let is_marked = privacy::has_private_parts(&origin.note);
    is_marked.then(|| privacy::kept_private(&origin.id.path, &origin.note, span, &text)).flatten().unwrap_or(text)
}

/// Each note is a section. What the file or an earlier note says already, in the same setting, is not said again.
pub fn of_notes(origins: &[Origin], there: &Note, to: &Path) -> String {
    let (mut said, level) = (Said::of(there.text()), section_level(&Document::of(there.text())));
    let notes: Vec<_> = origins.iter().map(|origin| (origin, titled(origin))).collect();
    let names: Vec<_> = origins.iter().map(|origin| title_from_name(&origin.note.meta(&origin.id.path).name)).collect();
    let mut sections = Vec::new();
    for ((origin, (own_title, body)), name) in notes.iter().zip(&names) {
        let heading = carried(origin, &heading_line(own_title.as_ref().unwrap_or(name), level), to) + "\n";
        // A name only labels a note, unless it is "Laptop" beside "Production".
        let is_label = own_title.is_none()
            && !names.iter().any(|other| headings_contrast(std::slice::from_ref(name), std::slice::from_ref(other)));
        // A description often holds the rule itself, and the body only its story.
        let description = origin.note.frontmatter.text("description").map(one_line);
        let description = description.filter(|words| !sentence_key(body).contains(&sentence_key(words)));
        let mut parts = Vec::new();
        for part in description.into_iter().chain([with_top_level(body, level + 1)]) {
            let part = format!("\n{}\n", carried(origin, &part, to));
            let new = if is_label { said.without_repeats(&part) } else { part.clone() };
            let new = said.without_repeats(&format!("{heading}{new}"));
            parts.extend(new.split_once('\n').map(|(_, below)| below.trim_matches('\n').to_owned()));
            said.add(&format!("{heading}{part}"));
            if is_label {
                said.add(&part);
            }
        }
        if !parts.is_empty() {
            sections.push(with_marks(origin, 0..origin.text().len(), format!("{heading}{}\n", parts.join("\n\n"))));
        }
    }
    sections.join("\n")
}

/// The note's title as written, if it has one, and the rest of its body.
fn titled(origin: &Origin) -> (Option<String>, String) {
    let body = format!("\n{}", origin.note.body().replace("\r\n", "\n"));
    let document = Document::of(&body);
    let is_title = |first: &&Heading| {
        body[..first.span.start].trim().is_empty() && (document.title().is_some() || document.headings.len() == 1)
    };
    match document.headings.first().filter(is_title) {
        Some(own) if !document.facts.is_empty() => {
            (Some(body[own.span.clone()].to_owned()), body[own.span.end..].to_owned())
        }
        // A note that is only a heading says it there.
        Some(own) => (None, own.title.clone()),
        None => (None, body.clone()),
    }
}

/// `feedback_no-mocks` is "No mocks".
fn title_from_name(name: &str) -> String {
    let mut words: Vec<_> = name.split(['_', '-', ' ']).filter(|word| !word.is_empty()).collect();
    if words.len() > 1 && NoteType::parse(words[0]).is_some() {
        words.remove(0);
    }
    capitalised(&words.join(" "))
}

/// Links to the notes beside it mean nothing in an instruction file, and become plain words.
pub fn carried(origin: &Origin, text: &str, to: &Path) -> String {
    let text = text.replace("\r\n", "\n");
    // A leading rule must not read as frontmatter.
    let note = Note::parse(format!("\n{text}").into_bytes());
    let leaves_its_root = !to.starts_with(&origin.root.dir);
    let mut plain = note.text().to_owned();
    let is_lost = |link: &&Link| link.kind == LinkKind::Wiki || link.kind == LinkKind::Path && leaves_its_root;
    for link in note.links(Imports::Ignored).iter().rev().filter(is_lost) {
        let is_untouched = |edit: &Edit| plain.get(edit.span.clone()) == note.text().get(edit.span.clone());
        let Some(mut edit) = as_plain_words(&note, link).filter(is_untouched) else { continue };
        if link.kind == LinkKind::Path && edit.text != link.target {
            edit.text += &format!(" (`{}`)", link.target);
        }
        plain.replace_range(edit.span, &edit.text);
    }
    // `@.env` is a mention in memory, and in an instruction file would load that file.
    let has_imports = origin.root.kind.holds_instructions() && !origin.id.path.ends_with(".mdc");
    let is_import =
        |path: &str| has_imports && (path.starts_with(['~', '/']) || origin.file.with_file_name(path).is_file());
    let plain = without_imports(&plain, is_import);
    rebased(&plain[1..], origin.text(), &origin.file, to, Anchors::Keep)
}
