//! Any mission but distilling: shows the model a cause and its notes, and turns the answer into a proposal.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::{Mission, MissionReport, material, propose};
use crate::{
    checks::{
        gate::admission::{Admission, admit},
        secrets::{Masked, Masker, Outgoing},
    },
    llm::{Client, Request, object},
    ops::{
        inbox::{Change, Proposal},
        notes::free_name,
    },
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
struct ProposedChanges {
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

pub struct NotesJob {
    mission: Mission,
    notes: BTreeMap<NoteId, Note>,
}

pub fn prepare(store: &Store, scope: &AgentScope, mission: Mission) -> Result<Option<(Outgoing<Request>, NotesJob)>> {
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
    let mut notes = BTreeMap::<NoteId, Note>::new();
    let mut reasons = Vec::new();
    for cause in material::causes(store, &catalog, mission) {
        let Some(own) = cause.notes.iter().map(sendable).collect::<Option<Vec<_>>>() else { continue };
        let size: usize = notes.values().chain(own.iter().map(|(_, note)| note)).map(|note| note.text().len()).sum();
        if size <= MAX_MATERIAL {
            notes.extend(own);
            reasons.push(format!("- {}\n", one_line(&cause.reason)));
        }
        if reasons.len() == MAX_CAUSES {
            break;
        }
    }
    if notes.is_empty() {
        return Ok(None);
    }
    let texts: String = notes
        .iter()
        .map(|(id, note)| format!("\n<note id=\"{id}\">\n{}\n</note>\n", Masked::new(note.text()).text.trim_end()))
        .collect();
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
    Ok(Some((masker.release(request)?, NotesJob { mission, notes })))
}

impl NotesJob {
    pub fn run(self, store: &Store, client: &Client, request: &Outgoing<Request>) -> Result<MissionReport> {
        let mission = self.mission;
        let answer: ProposedChanges = client.ask(request)?;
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
            match (self.notes.get(&id), action) {
                _ if changes.iter().any(|change| change.note == id) => {
                    dropped.push(format!("{}: changed twice", clip(&typed, 80)))
                }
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
                        Err(error) => dropped.push(format!("{}: {}", clip(&typed, 80), error.message)),
                    }
                }
                (None, ProposedAction::Write) if mission == Mission::Synthesise && is_new_lesson() => {
                    changes.push(Change::new(id, None, Some(content.into())))
                }
                _ => dropped.push(format!("{}: that is outside the mission", clip(&typed, 80))),
            }
        }
        let title = clip(&one_line(&answer.title), 120).into_owned();
        propose(store, mission, if title.is_empty() { mission.name().into() } else { title }, changes, dropped)
    }
}
