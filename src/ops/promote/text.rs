//! Writes notes, or one fact, as a part of an instruction file.

use std::{collections::HashSet, ops::Range, path::Path};

use crate::{
    ops::{
        organise::unlink::as_plain_words,
        placing::{
            Origin,
            links::{Anchors, rebased},
        },
    },
    store::Store,
    sys::{
        display::{clip, one_line},
        error::{Code, Error, Result},
    },
    text::note::{
        Imports, LinkKind, Note, NoteType,
        elements::{ElementKind, elements, sentence_key},
        facts::{Fact, FactKind, Outline, strip_bullet},
        markdown::block_removal,
    },
};

/// The heading of single facts, which would otherwise fall under whatever heading is last.
const FACTS_HEADING: &str = "## More rules";

pub struct ChosenFact {
    /// With the lead-in or table head that it makes no sense without.
    text: String,
    /// It may limit the fact, as "Staging only" does.
    heading: Option<String>,
    pub removal: Range<usize>,
    /// The note has no other.
    pub is_all: bool,
}

pub fn find_fact(store: &Store, origin: &Origin, typed: &str) -> Result<ChosenFact> {
    let facts = Outline::of(origin.text()).facts;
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
        let error = Error::new(
            code,
            format!("{} has {problem}", store.label(&origin.id)),
            "Give more of its words, or its line.",
        );
        return Err(error.with_choices(choices.collect()));
    };
    let above = fact.lead.map(|lead| format!("{lead}\n\n")).unwrap_or_default();
    let head = fact
        .table_head
        .filter(|_| fact.kind == FactKind::Row)
        .map(|head| format!("{}\n", head.trim_end()))
        .unwrap_or_default();
    let is_beside = |other: &&Fact| other.lead.is_some() && other.lead == fact.lead && other.section == fact.section;
    let lone_lead = facts
        .iter()
        .rfind(|other| Some(other.text) == fact.lead && other.line < fact.line)
        .filter(|_| facts.iter().filter(is_beside).count() == 1);
    let taken = lone_lead.unwrap_or(fact).span.start..fact.span.end;
    Ok(ChosenFact {
        heading: fact.headings.last().map(|title| format!("## {title}")),
        text: format!("{above}{head}{}\n", fact.text),
        removal: block_removal(origin.text(), taken),
        is_all: facts.len() == 1 + usize::from(lone_lead.is_some()),
    })
}

pub fn of_fact(origin: &Origin, fact: &ChosenFact, there: &Note, to: &Path) -> String {
    let (parts, heading) = (elements(there.text()), fact.heading.as_deref().unwrap_or(FACTS_HEADING));
    let last_heading = parts.iter().rfind(|element| element.is_heading());
    let follows_lead_in = parts.last().is_some_and(|last| last.parent.is_some());
    let needs_heading = last_heading.map_or(fact.heading.is_some(), |last| last.text != heading) || follows_lead_in;
    let text = carried(origin, &fact.text, to);
    if needs_heading { format!("{heading}\n\n{text}") } else { text }
}

/// Each note is a section. What the file or an earlier note says already is not said again.
pub fn of_notes(origins: &[Origin], there: &Note, to: &Path) -> String {
    let mut said: HashSet<_> =
        Outline::of(there.text()).facts.iter().map(|fact| sentence_key(strip_bullet(fact.text))).collect();
    let (mut sections, mut titles) = (Vec::new(), HashSet::new());
    for origin in origins {
        let (title, mut body) = titled(origin);
        // A description often holds the rule itself, and the body only its story.
        let description = origin.note.frontmatter.text("description").map(one_line);
        if let Some(description) = description.filter(|words| !sentence_key(&body).contains(&sentence_key(words))) {
            body = format!("{description}\n\n{body}");
        }
        let mut body = carried(origin, &body, to);
        let facts = Outline::of(&body).facts;
        let keys: Vec<_> = facts.iter().map(|fact| sentence_key(strip_bullet(fact.text))).collect();
        let is_repeat =
            |at: &usize| said.contains(&keys[*at]) && !facts[*at].is_lead_in() && facts[*at].kind != FactKind::Row;
        let repeats: Vec<_> = (0..facts.len()).filter(is_repeat).map(|at| facts[at].span.clone()).collect();
        if repeats.len() == facts.len() {
            continue;
        }
        for span in repeats.into_iter().rev() {
            body.replace_range(block_removal(&body, span), "");
        }
        said.extend(keys);
        let heading = if titles.insert(title.to_lowercase()) { format!("## {title}\n\n") } else { String::new() };
        sections.push(format!("{heading}{}\n", body.trim_matches('\n')));
    }
    sections.join("\n")
}

/// The note's title, and its body with its headings below the second level.
fn titled(origin: &Origin) -> (String, String) {
    let mut body = origin.note.body().replace("\r\n", "\n");
    let parts = elements(&body);
    let headings: Vec<_> = parts.iter().filter(|part| part.is_heading() && part.text.starts_with('#')).collect();
    let own = parts
        .first()
        .filter(|first| first.kind == ElementKind::Heading(1) || first.is_heading() && headings.len() == 1);
    let title = own
        .map_or_else(|| title_from_name(&origin.note.meta(&origin.id.path).name), |heading| heading.words().to_owned());
    let others = headings.iter().filter(|heading| own.is_none_or(|own| own.span != heading.span));
    let others: Vec<_> =
        others.map(|heading| (heading.span.start, heading.text.chars().take_while(|c| *c == '#').count())).collect();
    let (shift, own) = (
        3_usize.saturating_sub(others.iter().map(|(_, level)| *level).min().unwrap_or(3)),
        own.map(|own| own.span.clone()),
    );
    for (start, level) in others.into_iter().rev() {
        body.insert_str(start, &"#".repeat(shift.min(6 - level)));
    }
    body.replace_range(own.unwrap_or_default(), "");
    (title, body.trim_matches('\n').to_owned())
}

/// `feedback_no-mocks` is "No mocks".
fn title_from_name(name: &str) -> String {
    let mut words: Vec<_> = name.split(['_', '-', ' ']).filter(|word| !word.is_empty()).collect();
    if words.len() > 1 && NoteType::parse(words[0]).is_some() {
        words.remove(0);
    }
    let title = words.join(" ");
    let (first, rest) = title.split_at(title.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// Links to the notes beside it mean nothing in an instruction file, and become plain words.
fn carried(origin: &Origin, text: &str, to: &Path) -> String {
    let text = text.replace("\r\n", "\n");
    // A leading rule must not read as frontmatter.
    let note = Note::parse(format!("\n{text}").into_bytes());
    let leaves_its_root = !to.starts_with(&origin.root.dir);
    let mut plain = note.text().to_owned();
    for link in note.links(Imports::Ignored).iter().rev() {
        if link.kind == LinkKind::Wiki || link.kind == LinkKind::Path && leaves_its_root {
            let Some(edit) = as_plain_words(&note, link)
                .filter(|edit| plain.get(edit.span.clone()) == note.text().get(edit.span.clone()))
            else {
                continue;
            };
            let target = if link.kind == LinkKind::Path && edit.text != link.target {
                format!(" (`{}`)", link.target)
            } else {
                String::new()
            };
            plain.replace_range(edit.span, &(edit.text + &target));
        }
    }
    rebased(&plain[1..], origin.text(), &origin.file, to, Anchors::Keep)
}
