//! Distils an archived conversation into notes: one fact each, backed by a quotation that we check.

use serde::Deserialize;
use serde_json::json;

use super::{Job, Mission, MissionReport, MissionRequest, propose};
use crate::{
    agents::transcript::{Event, EventKind, Excerpt},
    checks::secrets::{Masker, Outgoing},
    llm::{Client, Request, object},
    ops::{
        conversations::archive::{self, Record},
        inbox::{Change, Proposal, text_of},
        notes::{numbered, remember},
    },
    search::related,
    store::{AgentScope, Catalog, Store, activity::background::PROPOSED},
    sys::{
        display::{clip, one_line},
        error::{Code, Result},
        hash::Hash,
    },
    text::{
        claims::{Reader, Rivals, Statement},
        document::{BlockKind, Document, frontmatter::quote, keys::normalise},
        note::{MAIN_INDEX, NoteId, NoteType, is_index, links, privacy::has_private_parts, slug, stem},
    },
};

const MAX_FACTS: usize = 8;
const MIN_QUOTE: usize = 12;
/// The titles of related notes that the model is shown.
const MAX_KNOWN: usize = 20;

#[derive(Deserialize)]
struct DistilledFacts {
    facts: Vec<DistilledFact>,
}

#[derive(Deserialize)]
struct DistilledFact {
    kind: DistilledKind,
    name: String,
    fact: String,
    quote: String,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum DistilledKind {
    Constraint,
    Decision,
    Preference,
    Lesson,
    Fact,
    /// A model that no schema binds makes up others.
    #[serde(other)]
    Unknown,
}

pub struct DistilJob {
    pub record: Record,
    turns: Vec<Event>,
}

pub fn prepare(store: &Store, catalog: &Catalog, record: Record) -> Result<MissionRequest> {
    let excerpt = record.archive.as_ref().map(|note| archive::excerpt(store, note)).transpose()?.unwrap_or_default();
    let is_sendable = |note: &NoteId| store.open_note(note).is_ok_and(|note| !has_private_parts(&note));
    let mut related = related(store, &excerpt, MAX_KNOWN)?;
    related.retain(is_sendable);
    let mut masker = store.secrets_of(&related);
    let excerpt = masker.mask(&excerpt);
    let entries = related.iter().filter_map(|note| catalog.get(note));
    let known: String = entries.map(|entry| format!("- {}\n", entry.meta.description)).collect();
    let text = |about: &str| json!({ "type": "string", "description": about });
    let fact = object(json!({
        "kind": { "type": "string", "enum": ["constraint", "decision", "preference", "lesson", "fact"] },
        "name": text("A few words in kebab case"),
        "fact": text("One or two sentences that stand alone"),
        "quote": text("Words copied exactly from one turn"),
    }));
    let request = Request {
        system: Mission::Distil.prompt(),
        user: format!("Known notes:\n{known}\nConversation:\n{excerpt}"),
        schema: object(json!({ "facts": { "type": "array", "items": fact } })),
        max_tokens: 1_500,
    };
    let job = Job::Distil(Box::new(DistilJob { record, turns: Excerpt::parse(&excerpt) }));
    Ok(MissionRequest { mission: Mission::Distil, request: masker.release(request)?, job })
}

/// Whether a note in reach, or one that waits in the inbox, says this already.
fn is_known(store: &Store, fact: &str, pending: &[String]) -> Result<bool> {
    let mut texts = pending.to_vec();
    for id in related(store, fact, 10)?.iter().filter(|id| !is_index(&id.path)) {
        texts.extend(store.open_note(id).iter().flat_map(|note| [note.meta("").description, note.text().to_owned()]));
    }
    let mut reader = Reader::default();
    let mut read = |text: &str| {
        Document::of(text).facts.iter().map(|fact| (fact.key(), Statement::of(&reader.read(fact)))).collect::<Vec<_>>()
    };
    let Some((key, own)) = read(fact).pop() else { return Ok(true) };
    let others: Vec<_> = texts.iter().flat_map(|text| read(text)).collect();
    let is_same = |(at, likeness): (usize, f32)| {
        likeness >= 0.7 && own.agrees_with(&others[at].1) && !own.disagrees_with(&others[at].1)
    };
    Ok(others.iter().any(|(other, _)| *other == key)
        || Rivals::new(others.iter().map(|(_, statement)| statement)).of(&own, 0).any(is_same))
}

impl DistilJob {
    /// The conversation is marked as distilled only once its proposal is stored.
    pub fn run(self, store: &Store, client: &Client, request: &Outgoing<Request>) -> Result<MissionReport> {
        let outcome = client.ask(request).and_then(|answer| self.propose(store, answer));
        Record::update(&store.paths, &self.record.id, |record| match &outcome {
            Ok(report) => {
                record.distilled = self.record.excerpt;
                record.proposal = report.proposal.clone().or(record.proposal.take());
                record.error = None;
                record.failures = 0;
            }
            Err(error) => {
                record.error = Some(error.message.clone());
                // Only a bad answer that was paid for counts against the conversation.
                if error.code == Code::Model && client.used.get() > 0 {
                    record.failures += 1;
                }
            }
        })?;
        outcome
    }

    fn propose(&self, store: &Store, answer: DistilledFacts) -> Result<MissionReport> {
        let scope = AgentScope::of(store);
        let ledger = PROPOSED.file(&store.paths);
        let mut proposed = ledger.load()?.unwrap_or_default();
        let mut waiting: Vec<_> = Proposal::all(store).into_iter().flat_map(|proposal| proposal.changes).collect();
        waiting.retain(|change| change.base.is_none() && scope.sees_note(store, &change.note));
        let mut pending: Vec<_> = waiting.iter().map(|change| text_of(&change.content).to_owned()).collect();
        let mut changes: Vec<Change> = Vec::new();
        let mut pointers = Vec::new();
        let mut dropped = Vec::new();
        for DistilledFact { kind, name, fact, quote: quotation } in answer.facts.into_iter().take(MAX_FACTS) {
            let mut masker = Masker::default();
            let text = one_line(&masker.mask(&fact));
            let quotation = one_line(&quotation);
            let is_long_enough = quotation.chars().count() >= MIN_QUOTE;
            let is_quoted = |turn: &&Event| is_long_enough && one_line(&turn.text).contains(&quotation);
            let quoted_from: Vec<_> = self.turns.iter().filter(is_quoted).map(|turn| turn.kind).collect();
            let key = Hash::of_parts(&[&scope.project.name, &normalise(&text, BlockKind::Paragraph)]).short(16);
            let needs_user = matches!(kind, DistilledKind::Constraint | DistilledKind::Preference);
            let fault = if quoted_from.is_empty() {
                Some("its quotation is not in the conversation")
            } else if kind == DistilledKind::Unknown {
                Some("it is of no kind that was asked for")
            } else if Document::of(&fact).facts.len() != 1 || text.len() > 700 {
                Some("it is not one fact")
            } else if needs_user && !quoted_from.contains(&EventKind::Prompt) {
                Some("the user did not say it")
            } else if proposed.contains(&key) || is_known(store, &text, &pending)? {
                Some("it is known already")
            } else {
                None
            };
            if let Some(fault) = fault {
                dropped.push(format!("{}: {fault}", clip(&text, 80)));
                continue;
            }
            let in_project = || format!("projects/{}", store.trunk_folder_of(&scope.project));
            let (kind, folder) = match kind {
                DistilledKind::Constraint | DistilledKind::Decision => (NoteType::Project, in_project()),
                DistilledKind::Fact | DistilledKind::Unknown => (NoteType::Reference, in_project()),
                DistilledKind::Preference => (NoteType::Feedback, "meta".into()),
                DistilledKind::Lesson => (NoteType::Lesson, "lessons".into()),
            };
            let name = [slug(&masker.strip(&name)), slug(&text)].into_iter().find(|name| !name.is_empty());
            let wanted = store.trunk().note(format!("{folder}/{}.md", name.as_deref().unwrap_or("fact")));
            let is_free = |note: &NoteId| {
                store.read(note).is_ok_and(|bytes| bytes.is_none())
                    && !is_index(&note.path)
                    && changes.iter().chain(&waiting).all(|change| change.note != *note)
            };
            let Some(note) = numbered(&wanted).take(100).find(is_free) else { continue };
            let description = clip(&text, 140);
            let source = quote(self.record.archive.as_ref().map_or("", |note| stem(&note.path)));
            let (metadata, body) = (format!("  source: {source}\n"), format!("{text}\n\n> {quotation}"));
            let content = remember::compose(&note, &description, kind, &metadata, &body);
            pointers.push(links::pointer(stem(&note.path), &note.path, &description));
            changes.push(Change::new(note, None, Some(content.into())));
            pending.push(text);
            proposed.insert(key);
        }
        let title = match &pending[pending.len() - changes.len()..] {
            [only] => format!("Remember: {}", clip(only, 100)),
            several => format!("Remember {} facts from a conversation in {}", several.len(), scope.project.name),
        };
        let index = remember::with_pointers(store, &pointers);
        changes.extend(index.map(|(old, new)| Change::new(store.trunk().note(MAIN_INDEX), Some(old), Some(new))));
        let report = MissionReport { dropped, ..propose(store, Mission::Distil, title, changes)? };
        ledger.save(&proposed)?;
        Ok(report)
    }
}
