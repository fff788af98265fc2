//! Keeps an index to one live pointer for each note, and within what an agent loads.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::{
    agents::claude::load::{LINE_CHARACTERS, Load, characters},
    checks::secrets::Masker,
    ops::{inbox::Change, notes::free_name_except, restructure::placing::topic_head},
    store::{Catalog, Entry, Store},
    sys::error::Result,
    text::{
        claims::{Duty, Negation, Reader, Role, Token, headings_contrast},
        document::{BlockKind, Document, Fact, keys::label_key},
        lexicon::{STRUCTURE, WordList},
        note::{
            self, Edit, Imports, Link, LinkKind, Note, NoteId, Source, excerpt, folder, links,
            repeats::Setting,
            resolve::{join, relative},
        },
    },
};

static CURRENT_HEADINGS: WordList = STRUCTURE.list("current_headings");

/// The link of an item that only points to a note, and so may be removed with it or must stay in the index.
fn sole_link<'a>(fact: &Fact, links: &'a [Link]) -> Option<&'a Link> {
    let is_to_a_note = |link: &&Link| link.kind == LinkKind::Wiki || note::is_markdown(&link.target);
    let is_one_item = fact.kind == BlockKind::Item && !fact.text.contains('\n');
    links::pointing_link(fact.text, &fact.span, links).filter(|_| is_one_item).filter(is_to_a_note)
}

/// Whether a heading of an index is over what the agent needs now, or must read.
pub fn is_current(title: &str) -> bool {
    CURRENT_HEADINGS.is_in(title)
}

pub fn wants_pointer(entry: &Entry) -> bool {
    entry.meta.wants_pointer && !note::is_index(&entry.id.path) && !entry.id.path.starts_with("life/")
}

/// An index's line for a note that is at `place`. One with a secret in its file name gets none until it is renamed.
pub fn pointer_to(store: &Store, index: &NoteId, entry: &Entry, place: &str) -> Option<String> {
    let masker = store.secrets_of([&entry.id]);
    let path = relative(folder(&index.path), place);
    let (name, description) = (masker.describe_name(&entry.meta.name), masker.describe(&entry.meta.description));
    masker.find_in_name(&path).is_empty().then(|| links::pointer(&name, &path, &description))
}

pub struct Indexes<'a> {
    store: &'a Store,
    catalog: &'a Catalog,
    /// The notes that no index lists, under the index that is nearest to them.
    pub unlisted: BTreeMap<&'a NoteId, Vec<&'a Entry>>,
}

impl<'a> Indexes<'a> {
    pub fn new(store: &'a Store, catalog: &'a Catalog) -> Self {
        let holders = catalog.notes.iter().filter(|entry| note::is_index(&entry.id.path) || entry.meta.continues_index);
        let listed: HashSet<_> = holders
            .flat_map(|entry| entry.links.iter().filter_map(|link| Some(&catalog.target(&entry.id, link)?.id)))
            .collect();
        let indexes = catalog.notes.iter().map(|entry| &entry.id).filter(|id| note::is_index(&id.path));
        let by_folder: HashMap<_, _> = indexes.map(|id| ((&*id.root, folder(&id.path)), id)).collect();
        let superseded = catalog.superseded();
        let mut unlisted = BTreeMap::<_, Vec<_>>::new();
        let lacks_pointer = |id: &NoteId| !listed.contains(id) && !superseded.contains(id);
        for entry in catalog.notes.iter().filter(|entry| wants_pointer(entry) && lacks_pointer(&entry.id)) {
            let mut above =
                std::iter::successors(Some(folder(&entry.id.path)), |dir| (!dir.is_empty()).then(|| folder(dir)));
            if let Some(index) = above.find_map(|dir| by_folder.get(&(&*entry.id.root, dir))) {
                unlisted.entry(*index).or_default().push(&**entry);
            }
        }
        Self { store, catalog, unlisted }
    }

    pub fn is_limited(&self, id: &NoteId) -> bool {
        self.store.root(&id.root).is_ok_and(|root| root.is_limited_index(&id.path))
    }

    /// Removes dead and doubled pointers. Also returns those of them whose loss is intended.
    pub fn repair(&self, id: &NoteId, source: &Source) -> Result<(Source, Vec<String>)> {
        let (text, root) = (source.text(), self.store.root(&id.root)?);
        let links = links::find(text, &note::Frontmatter::parse(text), Imports::Ignored);
        let project = self.store.projects.open.iter().find(|project| self.store.belongs_to(id, project));
        let checkout = project.map(|project| project.working_folder());
        let mut edits = Vec::new();
        let mut removed = Vec::new();
        let mut seen = HashMap::new();
        let mut reader = Reader::default();
        let document = Document::of(text);
        for (fact, setting) in document.facts.iter().zip(Setting::of_each(&document)) {
            let Some(link) = sole_link(fact, &links) else { continue };
            let anchor = text[link.span.end..].split([']', ')', '|']).next().filter(|rest| rest.starts_with('#'));
            // A file that exists is not dead just because it is no note, and an attachment is not ours to judge.
            let exists = || {
                root.dir.join(folder(&id.path)).join(&link.target).exists()
                    || checkout.as_ref().is_some_and(|top| top.join(&link.target).exists())
                    || link.target.starts_with(['/', '~'])
                    || (link.kind == LinkKind::Wiki && link.target.contains('.'))
            };
            let claims = reader.sentences(text[link.span.end..fact.span.end].trim_start_matches([')', ']']), 0);
            let tokens = || claims.iter().flat_map(|claim| &claim.tokens);
            let is_rule = |token: &Token| {
                matches!(token.role, Role::Negation(Negation::Plain) | Role::Duty(Duty::Must) | Role::Only)
            };
            let is_intended = match self.catalog.target(id, link) {
                None if exists() => continue,
                // If its description is a rule, this may be the only copy, so the gate asks.
                None => !tokens().any(is_rule),
                Some(target) => {
                    let weighty = tokens().filter(|token| is_rule(token) || token.kind().is_some());
                    let weighty: HashSet<_> = weighty.map(|token| token.term).collect();
                    let leads = setting.leads.iter().filter(|(at, _)| document.facts[*at].is_lead_in());
                    let leads: Vec<_> = leads.map(|(_, lead)| label_key(lead)).collect();
                    let (line, headings, known) = seen
                        .entry((&target.id, anchor, leads, setting.is_private))
                        .or_insert_with(|| (fact.line, fact.headings.clone(), weighty.clone()));
                    // With a rule or value of its own, or in another setting, a second pointer is no double.
                    if *line == fact.line || !weighty.is_subset(known) || headings_contrast(headings, &fact.headings) {
                        continue;
                    }
                    true
                }
            };
            if is_intended {
                removed.push(fact.text.to_owned());
            }
            edits.push(Edit::new(fact.removal(text), ""));
        }
        Ok((Source::new(source.splice(edits)?), removed))
    }

    /// Adds the pointers that are missing, or as many as are loaded without pushing anything out.
    pub fn complete(&self, id: &NoteId, source: &Source) -> Result<Source> {
        let unlisted = self.unlisted.get(id).into_iter().flatten();
        let lines: Vec<_> = unlisted.filter_map(|entry| pointer_to(self.store, id, entry, &entry.id.path)).collect();
        let with = |count: usize| source.splice(Vec::from_iter(links::append_pointers(source.text(), &lines[..count])));
        let fits = |count: &usize| {
            with(*count).is_ok_and(|bytes| Load::of(Source::new(bytes).text()).first_unloaded.is_none())
        };
        let room =
            if self.is_limited(id) { Vec::from_iter(1..=lines.len()).partition_point(fits) } else { lines.len() };
        Ok(Source::new(with(room)?))
    }

    /// Moves detail out of an overfull index, leaving a pointer, until it fits. Returns it with the new notes.
    pub fn relieve(&self, id: &NoteId, mut source: Source) -> Result<(Source, Vec<Change>)> {
        const MAX_TOPICS: usize = 40;
        let mut created: Vec<Change> = Vec::new();
        while Load::of(source.text()).first_unloaded.is_some() && created.len() <= MAX_TOPICS {
            let note = Note::parse(source.bytes().to_vec());
            let detail = if created.len() < MAX_TOPICS { detail(&note) } else { None };
            let Some(MovedText { title, body, mut edits }) = detail.or_else(|| overflow(&note)) else { break };
            let masker = Masker::knowing(note.text());
            let name = Some(note::slug(&masker.strip(&title)))
                .filter(|name| !name.is_empty() && name != "memory" && name != "index")
                .unwrap_or("details".into());
            let wanted = NoteId::new(&id.root, join(folder(&id.path), &format!("{name}.md")).unwrap_or_default());
            let is_taken = |place: &NoteId| created.iter().any(|other| other.note == *place);
            let Some(place) = free_name_except(self.store, &wanted, is_taken) else { break };
            let (stem, about) = (note::stem(&place.path), format!("More on {}", masker.describe(&title)));
            edits[0].text = links::pointer(stem, note::file_name(&place.path), &about) + "\n";
            let head = topic_head(id, &place, &about, false);
            // A reference link needs its definition beside it, and the index may still need it too.
            let definitions = links::definitions_for(&body, source.text());
            let text = format!("{head}{}\n{definitions}", body.replace("\r\n", "\n").trim_end());
            created.push(Change::new(place, None, Some(text.into_bytes())));
            source = Source::new(source.splice(edits)?);
        }
        Ok((source, created))
    }
}

/// Text that leaves the index. The first edit's place takes the pointer.
struct MovedText {
    title: String,
    body: String,
    edits: Vec<Edit>,
}

/// The facts, other than pointers, of the section where they take the most room.
fn detail(note: &Note) -> Option<MovedText> {
    const WORTH_A_NOTE: usize = 4;
    let (text, links, document) = (note.text(), note.links(Imports::Ignored), Document::of(note.text()));

    let room = |facts: &[&Fact]| {
        facts.iter().map(|fact| fact.text.lines().count().max(characters(fact.text) / LINE_CHARACTERS)).sum::<usize>()
    };
    let is_movable = |fact: &&Fact| fact.kind != BlockKind::Other && sole_link(fact, &links).is_none();
    let movable: Vec<_> = document.facts.iter().filter(is_movable).collect();
    let top = document.facts.first()?.section;
    let is_kept = |facts: &&[&Fact]| {
        let is_on_top = facts[0].section == top && room(facts) * 2 <= Load::of(text).lines;
        is_on_top || facts[0].headings.last().is_some_and(|title| is_current(title))
    };
    let sections = movable.chunk_by(|a, b| a.section == b.section).filter(|facts| !is_kept(facts));
    let facts = sections.max_by_key(|facts| room(facts)).filter(|facts| room(facts) >= WORTH_A_NOTE)?;
    // A section that is most of the index keeps as much of its start as fits.
    let load = Load::of(text);
    let is_dominant = room(facts) * 2 > load.lines;
    let spare = |from: &usize| {
        room(&facts[*from..]) >= load.excess() + HEADROOM
            && facts[*from].table_head.is_none()
            && facts[*from].lead.is_none()
    };
    let start = if is_dominant { (0..facts.len()).rev().step_by(facts.len() / 200 + 1).find(spare) } else { None };
    let facts = &facts[start.unwrap_or(0)..];

    let title = facts[0].headings.last().cloned().unwrap_or("this project".into());
    let mut texts = vec![None; document.facts.len()];
    let mut edits = Vec::new();
    for (at, fact) in facts.iter().enumerate() {
        texts[document.facts.partition_point(|other| other.line < fact.line)] = Some(fact.text);
        let mut span = if at == 0 { fact.span.clone() } else { fact.removal(text) };
        if let Some(head) = fact.table_head.filter(|_| at == 0 || facts[at - 1].table_head != fact.table_head) {
            span.start = text[..fact.span.start].rfind(head).unwrap_or(span.start);
        }
        edits.push(Edit::new(span, ""));
    }
    let body = excerpt::body(&document, &texts, |_| false).trim_start_matches('\n').to_owned();
    Some(MovedText { title, body, edits })
}

/// Lines left free, so that the next few pointers fit too.
const HEADROOM: usize = 10;

/// When there is no detail left to move: everything from a little before the limit.
fn overflow(note: &Note) -> Option<MovedText> {
    let (text, document) = (note.text(), Document::of(note.text()));
    let last_line = Load::of(text).first_unloaded?.saturating_sub(HEADROOM);
    let first = document.facts.iter().rfind(|fact| fact.line <= last_line && fact.table_head.is_none());
    let first = first.filter(|fact| fact.line > document.facts[0].line)?;
    let above = document.place(first).headings.into_iter();
    let headings: String = above.map(|(level, title)| format!("{} {title}\n\n", "#".repeat(level))).collect();
    let edits = vec![Edit::new(first.span.start..text.len(), "")];
    Some(MovedText { title: "the rest of this index".into(), body: headings + &text[first.span.start..], edits })
}
