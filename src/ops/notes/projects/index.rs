//! Joins the indexes of two folders of memory, within what Claude Code loads of one.

use std::collections::HashSet;

use crate::{
    agents::claude::load::Load,
    sys::{error::Result, hash::Hash, order::OrderBy},
    text::{
        document::{BlockKind, Document, Frontmatter, force::is_rule, markdown::is_pointer, setting},
        note::{Edit, MAIN_INDEX, MOVED_FROM, Note, Source, excerpt, join::joined, links, privacy, repeats::Setting},
    },
};

/// The index that is there, with what only the old one says. What was private in that still is.
pub fn join(there: Vec<u8>, old: Vec<u8>) -> Result<Source> {
    let old = Note::parse(old);
    let is_private = privacy::is_own_note(MAIN_INDEX, &old);
    let body = if is_private { privacy::marked_private(old.body()) } else { old.body().to_owned() };
    joined(&Source::new(there), &body)
}

/// The end of an index that is too long, which goes to a note of its own.
pub struct Overflow {
    /// The note's file name.
    name: String,
    keys: HashSet<Hash>,
    pub note: String,
}

impl Overflow {
    /// Takes as little as makes the index fit: pointers first, then other facts, and never a rule. `None` if it fits.
    pub fn of(index: &Source, name: String) -> Option<Self> {
        let (text, document) = (index.text(), Document::of(index.text()));
        Load::of(text).first_unloaded?;
        let settings = Setting::of_each(&document);
        let leads: HashSet<_> = settings.iter().flat_map(|setting| &setting.leads).map(|(at, _)| *at).collect();
        let may_move = |at: &usize| {
            let (fact, setting) = (&document.facts[*at], &settings[*at]);
            let mut above = setting.headings.iter().map(String::as_str).chain(setting.leads.iter().map(|lead| lead.1));
            matches!(fact.kind, BlockKind::Item | BlockKind::Paragraph | BlockKind::Row)
                && !(setting.is_private || leads.contains(at) || setting::is_step(fact))
                && document.blocks_of(fact).all(|at| !document.is_rule(at))
                && !above.any(is_rule)
        };
        let mut movable: Vec<_> = (0..document.facts.len()).rev().filter(may_move).collect();
        movable.order_by_key(|at| !is_pointer(document.facts[*at].text));
        let taking = |count: usize| Self {
            name: name.clone(),
            keys: movable[..count].iter().map(|at| key_of(&document, *at)).collect(),
            note: String::new(),
        };
        let is_too_few =
            |count: &usize| taking(*count).take_from(index).is_ok_and(|rest| Load::of(rest.text()).cut_at.is_some());
        let too_few = Vec::from_iter(1..movable.len()).partition_point(is_too_few);
        let moving = movable.get(..=too_few)?;

        let mut texts = vec![None; document.facts.len()];
        for at in moving.iter().flat_map(|at| settings[*at].leads.iter().map(|(lead, _)| *lead).chain([*at])) {
            texts[at] = Some(document.facts[at].text);
        }
        let body = excerpt::body(&document, &texts, |_| false);
        let definitions = document.facts.iter().filter(|fact| {
            fact.kind == BlockKind::Other && fact.text.split_once("]: ").is_some_and(|(label, _)| body.contains(label))
        });
        let definitions: String = definitions.flat_map(|fact| ["\n", fact.text, "\n"]).collect();
        let is_private = privacy::is_own_note(MAIN_INDEX, &Note::parse(index.bytes().to_vec()));
        let private = if is_private { "private: true\n" } else { "" };
        let head =
            format!("description: {ABOUT}\n{private}metadata:\n  type: reference\n  {MOVED_FROM}: {MAIN_INDEX}\n");
        let note = format!("---\n{head}---\n\n{}{definitions}", body.trim_start_matches('\n'));
        Some(Self { note, ..taking(moving.len()) })
    }

    /// A version of the index without it, and with a pointer to it at the top, where no cut reaches.
    pub fn take_from(&self, index: &Source) -> Result<Source> {
        let (text, document) = (index.text(), Document::of(index.text()));
        let stays = |at: usize| (!self.keys.contains(&key_of(&document, at))).then_some(document.facts[at].text);
        let body = excerpt::body(&document, &Vec::from_iter((0..document.facts.len()).map(stays)), |_| true);
        let rest = Source::new(index.rewrite(&(text[..Frontmatter::parse(text).end].to_owned() + &body))?);
        let document = Document::of(rest.text());
        // A privacy mark that opens the text covers it only while it comes first, so the pointer then goes last.
        let has_title = document.title().is_some() && privacy::marked(&document).is_empty();
        let pointer = links::pointer("More", &self.name, ABOUT);
        let opens_with_mark =
            document.facts.first().is_some_and(|fact| fact.section.is_none() && fact.kind == BlockKind::Other);
        let (at, line) = match (has_title, opens_with_mark) {
            (true, _) => (document.headings[0].span.end, format!("\n{pointer}\n\n")),
            (false, false) => (Frontmatter::parse(rest.text()).end, format!("{pointer}\n\n")),
            (false, true) => (rest.text().len(), format!("\n{pointer}\n")),
        };
        Ok(Source::new(rest.splice(vec![Edit::new(at..at, line)])?))
    }
}

const ABOUT: &str = "the rest of this index";

/// Tells a fact from the same words under another heading or lead-in.
fn key_of(document: &Document, at: usize) -> Hash {
    let fact = &document.facts[at];
    Hash::of_parts(&[&fact.key().to_string(), &fact.headings.join("\n"), fact.lead.unwrap_or_default()])
}
