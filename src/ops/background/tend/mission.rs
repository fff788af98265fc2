//! Any mission but distilling: shows the model a cause and its notes, and turns the answer into a proposal.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::{Job, Mission, MissionReport, MissionRequest, propose};
use crate::{
    checks::{
        gate::admission::{Admission, admit},
        secrets::{Masked, Masker},
    },
    llm::{Request, object},
    ops::{
        doctor::{
            self,
            coherence::{self, PairKind},
        },
        inbox::{Change, Proposal},
        notes::free_name,
        restructure::wash::gauge::gauge,
        today::{link_suggestions, stale},
    },
    search::graph::Graph,
    store::{AgentScope, Catalog, Store, activity::workspace::Workspace, corpus},
    sys::{
        display::{clip, one_line},
        error::Result,
        log::OrLog,
    },
    text::note::{Note, NoteId, estimate_tokens, is_index, privacy},
};

/// The most note text that one call carries, in bytes.
const MAX_MATERIAL: usize = 28_000;
const MAX_CAUSES: usize = 6;

#[derive(Deserialize)]
pub struct Answer {
    title: String,
    changes: Vec<ProposedChange>,
}

#[derive(Deserialize)]
struct ProposedChange {
    note: String,
    action: ProposedAction,
    content: String,
}

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum ProposedAction {
    Write,
    Archive,
}

/// The notes that the model was shown.
pub type Sent = BTreeMap<NoteId, Note>;

pub fn prepare(store: &Store, scope: &AgentScope, mission: Mission) -> Result<Option<MissionRequest>> {
    // Only synthesising sees beyond this project, to the others that are tended.
    let mut tended = Workspace::all(&store.paths);
    tended.retain(|_, workspace| mission == Mission::Synthesise && workspace.may_tend());
    let tended: Vec<_> = tended.keys().filter_map(|top| store.projects.around(top)).collect();
    let catalog = Catalog::of_some(store, |root, path| {
        scope.sees(root, path)
            || root.fence.is_none() && tended.iter().any(|project| store.belongs_to(&root.note(path), project))
    });
    let busy: Vec<_> = Proposal::all(store).iter().flat_map(Proposal::notes).collect();
    let sendable = |id: &NoteId| {
        if catalog.get(id).is_none() || busy.contains(id) {
            return None;
        }
        let note = store.open_note(id).or_log("open a note for a mission")?;
        let is_private = privacy::has_private_parts(&note);
        (!is_private && admit(&note.source) == Admission::Admitted && !note.frontmatter.is_set("immutable"))
            .then(|| (id.clone(), note))
    };
    let mut notes = Sent::new();
    let mut reasons = Vec::new();
    for (reason, about) in causes(store, &catalog, mission) {
        let Some(own) = about.iter().map(sendable).collect::<Option<Vec<_>>>() else { continue };
        let size: usize = notes.values().chain(own.iter().map(|(_, note)| note)).map(|note| note.text().len()).sum();
        if size <= MAX_MATERIAL {
            notes.extend(own);
            reasons.push(format!("- {}\n", one_line(&reason)));
        }
        if reasons.len() == MAX_CAUSES {
            break;
        }
    }
    if notes.is_empty() {
        return Ok(None);
    }
    let tagged = |(id, note): (&NoteId, &Note)| {
        format!("\n<note id=\"{id}\">\n{}\n</note>\n", Masked::new(note.text()).text.trim_end())
    };
    let texts: String = notes.iter().map(tagged).collect();
    let change = object(json!({
        "note": { "type": "string", "description": "A note's id as given, or trunk:lessons/NAME.md for a new one" },
        "action": { "type": "string", "enum": ["write", "archive"] },
        "content": { "type": "string", "description": "The note's whole new text; empty to archive" },
    }));
    let schema = object(json!({ "title": { "type": "string" }, "changes": { "type": "array", "items": change } }));
    let request = Request {
        system: mission.prompt(),
        user: format!("Cause:\n{}{texts}", reasons.concat()),
        schema,
        max_tokens: estimate_tokens(&texts) * 5 / 4 + 800,
    };
    let mut masker = Masker::default();
    for note in notes.values() {
        masker.learn(note.text());
    }
    Ok(Some(MissionRequest { mission, request: masker.release(request)?, job: Job::Notes(notes) }))
}

/// Proposes those of the model's changes that lie within the mission, and the notes that it was shown.
pub fn propose_changes(store: &Store, mission: Mission, notes: &Sent, answer: Answer) -> Result<MissionReport> {
    let mut changes: Vec<Change> = Vec::new();
    let mut dropped = Vec::new();
    for ProposedChange { note: typed, action, content } in answer.changes.into_iter().take(2 * MAX_CAUSES) {
        let (root, path) = store.split_root(&typed);
        let id = root.unwrap_or(store.trunk()).note(path);
        let is_new_lesson = || {
            id.root == store.trunk().id
                && id.path.starts_with("lessons/")
                && !is_index(&id.path)
                && store.read(&id).is_ok_and(|bytes| bytes.is_none())
                && corpus::exclusion(store.trunk(), &id.path).is_none()
        };
        let content = content.trim_end().to_owned() + "\n";
        let mut reject = |why: &str| dropped.push(format!("{}: {why}", clip(&typed, 80)));
        match (notes.get(&id), action) {
            _ if changes.iter().any(|change| change.note == id) => reject("changed twice"),
            (Some(note), ProposedAction::Archive) if mission == Mission::Archive => {
                let place = free_name(store, &NoteId::new(&id.root, format!(".archive/{}", id.path)));
                let bytes = note.source.bytes().to_vec();
                store.require_as_private(&id, &place)?;
                changes.extend([Change::new(place, None, Some(bytes.clone())), Change::new(id, Some(bytes), None)]);
            }
            (Some(note), ProposedAction::Write) if mission != Mission::Synthesise => {
                match Masked::new(note.text()).unmask(&content) {
                    Ok(content) => {
                        let (base, content) = (note.source.bytes().to_vec(), note.source.rewrite(&content)?);
                        changes.push(Change::new(id, Some(base), Some(content)));
                    }
                    Err(error) => reject(&error.message),
                }
            }
            (None, ProposedAction::Write) if mission == Mission::Synthesise && is_new_lesson() => {
                changes.push(Change::new(id, None, Some(content.into())))
            }
            _ => reject("that is outside the mission"),
        }
    }
    let title = one_line(&answer.title);
    let title = clip(if title.is_empty() { mission.name() } else { &title }, 120).into_owned();
    Ok(MissionReport { dropped, ..propose(store, mission, title, changes)? })
}

/// The tokens of repetition that make a note worth gardening.
const MIN_REPEATED_TOKENS: usize = 50;
/// How full an index is when it is worth shortening.
const NEARLY_FULL: f64 = 0.8;

/// What a mission has cause to do: each reason, with the notes that it is about. No cause means no call.
fn causes(store: &Store, catalog: &Catalog, mission: Mission) -> Vec<(String, Vec<NoteId>)> {
    let mut causes = Vec::new();
    let mut add = |reason: String, notes: &[&NoteId]| causes.push((reason, notes.iter().copied().cloned().collect()));
    match mission {
        Mission::Distil => {}
        Mission::Garden | Mission::Challenge => {
            let kind = if mission == Mission::Garden { PairKind::Duplicate } else { PairKind::Contradiction };
            for pair in coherence::pairs(store, catalog).iter().filter(|pair| pair.kind == kind) {
                let (first, second) = (&pair.first, &pair.second);
                let reason = format!("{}: \"{}\" and \"{}\"", pair.title(), first.text, second.text);
                add(reason, &[&first.note, &second.note]);
            }
            for file in if mission == Mission::Garden { gauge(store, catalog).files } else { Vec::new() } {
                if file.cost.fat_tokens >= MIN_REPEATED_TOKENS && !is_index(&file.note.path) {
                    add(format!("{} repeats itself", file.note), &[&file.note]);
                }
            }
        }
        Mission::Link | Mission::Synthesise => {
            for link in link_suggestions::suggestions(store, catalog, &Graph::of(store, catalog)) {
                let (from, to) = (&link.from, &link.to);
                if mission == Mission::Link {
                    add(format!("{from} has no link to {to}, but {}", link.reason), &[from, to]);
                } else if store.project_of(from).zip(store.project_of(to)).is_some_and(|(a, b)| a != b) {
                    add(format!("{from} and {to} are alike"), &[from, to]);
                }
            }
        }
        Mission::Archive => {
            for note in catalog.superseded().into_iter().sorted() {
                add(format!("{note} is replaced or retired"), &[note]);
            }
            for old in stale::find(store, catalog) {
                add(format!("{} has not been confirmed since {}", old.note, store.clock.date(old.since)), &[&old.note]);
            }
        }
        Mission::Repair => {
            let report = doctor::examine(store, catalog, doctor::Patience::Full, &|_, _| {});
            for (note, finding) in report.places_to_tend().filter_map(|finding| Some((finding.note()?, finding))) {
                add(format!("{note}:{}: {}", finding.line, finding.message), &[&note]);
            }
        }
        Mission::Watch => {
            for file in gauge(store, catalog).files {
                if let Some(load) = file.index.filter(|load| load.fullness() >= NEARLY_FULL) {
                    add(format!("{} has {} lines and {} bytes", file.note, load.lines, load.bytes), &[&file.note]);
                }
            }
        }
    }
    causes
}
