//! What the index keeps of a note: the text of each field, the facts that filters need, and which note replaced it.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
};

use itertools::Itertools;
use pulldown_cmark::{Event, Tag};
use serde::{Deserialize, Serialize};

use super::{
    indexes,
    ranking::{Field, PerField},
};
use crate::{
    store::{Store, corpus::Stamp},
    sys::order::OrderBy,
    text::{
        dates::{self, WrittenDate},
        document::markdown,
        note::{
            self, LinkKind, Meta, Note, NoteId, NoteType, Relation, Resolver, file_name, language::Language, links,
            resolve::fold, stem,
        },
    },
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Document {
    /// The position of its root in the store.
    #[serde(skip)]
    pub root: usize,
    pub path: String,
    /// `None` if the file was too fresh for its stamp to be trusted.
    pub stamp: Option<Stamp>,
    /// Exact, in words.
    pub lengths: PerField<u32>,
    pub kind: Option<NoteType>,
    pub language: Language,
    pub lineage: Option<Box<Lineage>>,
}

impl Document {
    pub fn id(&self, store: &Store) -> NoteId {
        store.roots[self.root].note(&self.path)
    }
}

/// What a note declares about the notes that it replaces, or that replace it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    pub aliases: Vec<String>,
    pub replaces: Vec<String>,
    pub redirects_to: Option<String>,
    pub retired: bool,
}

/// A note's dates are looked for in this much of its body's start, and in its name and headings.
const DATED_BYTES: usize = 200;
const MAX_DATES: usize = 400;

pub struct Described<'a> {
    /// Still without its lengths.
    pub document: Document,
    pub pieces: Vec<(Field, Cow<'a, str>)>,
    pub dates: Vec<WrittenDate>,
    pub tags: Vec<String>,
    pub pointers: Vec<indexes::Pointer>,
}

pub fn describe<'a>(root: usize, path: &'a str, note: &'a Note, stamp: Option<Stamp>) -> Described<'a> {
    let meta = note.meta(path);
    let pieces = pieces(path, note, &meta, usize::MAX);
    let mut lineage = Lineage { aliases: meta.aliases, retired: meta.is_retired, ..Lineage::default() };
    for link in links::declared(note.text(), &note.frontmatter) {
        match link.kind {
            LinkKind::Relation(Relation::Replaces) => lineage.replaces.push(link.target),
            LinkKind::Redirect => lineage.redirects_to = Some(link.target),
            _ => {}
        }
    }
    let lineage = (lineage != Lineage::default()).then(|| Box::new(lineage));
    let in_fields =
        |wanted: &'static [Field]| pieces.iter().filter(|(field, _)| wanted.contains(field)).map(|(_, text)| &**text);
    let language = Language::of(in_fields(&[Field::Description, Field::Headings, Field::Body]));
    let declared = ["date", "created"].into_iter().filter_map(|key| note.frontmatter.text(key));
    let dated = [&note.body()[..note.body().floor_char_boundary(DATED_BYTES)]].into_iter().chain(declared);
    let dated = dated.chain(in_fields(&[Field::Name, Field::Description, Field::Headings]));
    let dates = dated
        .filter(|text| text.bytes().filter(u8::is_ascii_digit).count() > 4)
        .flat_map(dates::find_all)
        .filter(|date| date.year.is_some() && date.day.is_some())
        .take(MAX_DATES)
        .collect();
    let lengths = PerField::default();
    let document = Document { root, path: path.to_owned(), stamp, lengths, kind: meta.kind, language, lineage };
    let pointers = if note::is_index(path) { indexes::pointers(path, note) } else { Vec::new() };
    Described { document, pieces, dates, tags: meta.tags, pointers }
}

/// The term by which a filter finds a whole tag.
pub fn tag_term(tag: &str) -> String {
    format!("\u{3}{}", tag.to_lowercase().replace(char::is_control, ""))
}

/// The text that is searched, in reading order, with at most `max_body` bytes of the body.
pub fn pieces<'a>(path: &'a str, note: &'a Note, meta: &Meta, max_body: usize) -> Vec<(Field, Cow<'a, str>)> {
    if note::is_index(path) {
        let facts = indexes::facts(note);
        let pieces = body_pieces(&facts, max_body).into_iter();
        return pieces.map(|(field, text)| (field, text.into_owned().into())).collect();
    }
    let fields = &note.frontmatter;
    let mut names =
        [note::stem(path)].into_iter().chain(meta.aliases.iter().map(String::as_str)).chain(fields.text("title"));
    // A folder says what its notes are about, except for the trunk's own, which nearly all of them share.
    let folders = note::folder(path).split('/').filter(|folder| !matches!(*folder, "projects" | "lessons"));
    let mut pieces = vec![
        (Field::Name, names.join("\n").into()),
        (Field::Description, fields.text("description").or(fields.text("summary")).unwrap_or_default().into()),
        (Field::Tags, meta.tags.iter().map(String::as_str).chain(folders).join("\n").into()),
    ];
    pieces.extend(body_pieces(note, max_body));
    pieces
}

fn body_pieces(note: &Note, max_body: usize) -> Vec<(Field, Cow<'_, str>)> {
    let (fields, mut pieces) = (&note.frontmatter, Vec::new());
    let text = &note.text()[..note.text().floor_char_boundary(fields.end.saturating_add(max_body))];
    let mut from = fields.end;
    for (event, span) in markdown::events(text, from) {
        let field = match event {
            Event::Start(Tag::Heading { .. }) => Field::Headings,
            Event::Start(Tag::CodeBlock(_)) => Field::Code,
            _ => continue,
        };
        if span.start >= from {
            pieces.extend([(Field::Body, text[from..span.start].into()), (field, text[span.clone()].into())]);
            from = span.end;
        }
    }
    pieces.extend([(Field::Body, text[from..].into()), (Field::Body, fields.loose.as_str().into())]);
    pieces
}

/// From the slot of each replaced note to that of the last of its successors.
pub fn successors(store: &Store, documents: &[Document]) -> BTreeMap<usize, usize> {
    let mut declaring = Vec::new();
    let mut named = HashSet::new();
    for (slot, document) in documents.iter().enumerate() {
        let Some(lineage) = &document.lineage else { continue };
        named.extend(lineage.replaces.iter().chain(&lineage.redirects_to).map(|target| fold(file_name(target))));
        if !lineage.retired && (!lineage.replaces.is_empty() || lineage.redirects_to.is_some()) {
            declaring.push((document.id(store), slot, lineage));
        }
    }
    let mut successors = BTreeMap::new();
    if declaring.is_empty() {
        return successors;
    }
    // With two successors the choice must not depend on how the segments happen to lie.
    declaring.order_by(|a, b| a.0.cmp(&b.0));

    // Few notes are ever named, and a resolver over all of them would cost more than the query.
    let mut candidates = Vec::new();
    for (slot, document) in documents.iter().enumerate() {
        let aliases = document.lineage.as_ref().map_or(&[][..], |lineage| &lineage.aliases);
        let mut names = aliases.iter().map(String::as_str).chain([stem(&document.path)]);
        if names.any(|name| named.contains(&fold(name))) {
            candidates.push((slot, aliases));
        }
    }
    let resolver = Resolver::new(candidates.iter().map(|(slot, aliases)| (documents[*slot].id(store), *aliases)));

    for (note, slot, lineage) in declaring {
        let resolve = |target: &String| resolver.resolve(&note, LinkKind::Wiki, target).map(|at| candidates[at].0);
        for old in lineage.replaces.iter().filter_map(resolve) {
            // A cloned repository must not be able to hide notes in other roots.
            if old != slot && documents[old].root == documents[slot].root {
                successors.insert(old, slot);
            }
        }
        if let Some(new) = lineage.redirects_to.as_ref().and_then(resolve)
            && new != slot
        {
            successors.insert(slot, new);
        }
    }
    last_successors(&successors)
}

/// Follows each chain to its end. Notes that replace each other in a circle have no last successor, and all stay.
fn last_successors(direct: &BTreeMap<usize, usize>) -> BTreeMap<usize, usize> {
    let mut ends = BTreeMap::<usize, Option<usize>>::new();
    for &old in direct.keys() {
        let mut chain = Vec::new();
        let mut at = old;
        while !ends.contains_key(&at)
            && let Some(&new) = direct.get(&at)
        {
            // Until its end is known it has none, which is also what a circle comes back to.
            ends.insert(at, None);
            chain.push(at);
            at = new;
        }
        let end = ends.get(&at).copied().unwrap_or(Some(at));
        ends.extend(chain.into_iter().map(|slot| (slot, end)));
    }
    ends.into_iter().filter_map(|(old, end)| Some((old, end?))).collect()
}
