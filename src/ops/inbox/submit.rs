//! Puts a proposal in the inbox, after turning away what may not be proposed.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Change, PROPOSALS, Proposal, ProposalKind};
use crate::{
    checks::gate::admission::{Admission, admit},
    store::{Store, corpus},
    sys::{
        display::{clip, one_line},
        error::{Code, Error, Result},
        files,
        hash::Hash,
    },
    text::note::{NoteId, Source},
};

const MAX_CHANGES: usize = 20_000;

#[derive(Debug, Deserialize)]
struct Request {
    title: String,
    changes: Vec<Requested>,
}

#[derive(Debug, Deserialize)]
struct Requested {
    root: Option<String>,
    path: String,
    content: Option<String>,
    #[serde(default)]
    delete: bool,
    expect_sha256: Option<Hash>,
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Refused {
    #[serde(flatten)]
    pub note: NoteId,
    pub reason: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Submitted {
    /// `None` when nothing is left to do.
    pub proposal: Option<String>,
    pub refused: Vec<Refused>,
}

/// Submits a proposal written as JSON.
pub fn propose(store: &Store, json: &str) -> Result<Submitted> {
    const SHAPE: &str =
        r#"Give {"title": "…", "changes": [{"path": "a.md", "content": "…"} or {"path": "b.md", "delete": true}]}."#;
    let invalid = |cause: String| Error::new(Code::Invalid, format!("the proposal is not valid: {cause}"), SHAPE);
    let request: Request = serde_json::from_str(json).map_err(|cause| invalid(cause.to_string()))?;
    if request.changes.len() > MAX_CHANGES {
        return Err(Error::new(Code::TooLarge, format!("a proposal holds at most {MAX_CHANGES} changes"), "Split it."));
    }
    let (mut changes, mut refused, mut targets) = (Vec::new(), Vec::new(), HashSet::new());
    for Requested { root, path, content, delete, expect_sha256, unknown } in request.changes {
        // Other fields are harmless, but a misspelt guard would be silently off.
        if let Some(field) = unknown.keys().find(|field| field.starts_with("expect") || field.contains("sha")) {
            return Err(invalid(format!("`{field}` is no field; did you mean `expect_sha256`?")));
        }
        if content.is_some() == delete {
            return Err(invalid(format!("the change to `{path}` needs either `content` or `delete`")));
        }
        let root = root.map_or(Ok(store.trunk()), |id| store.root(&id))?;
        let note = root.note(path.trim_start_matches("./"));
        let target = store.write_target(&note)?;
        if !targets.insert(if delete { note.clone() } else { target.clone() }) {
            return Err(invalid(format!("`{path}` is changed twice")));
        }
        let too_large =
            content.as_ref().filter(|text| text.len() as u64 > files::MAX_NOTE).map(|_| corpus::Exclusion::TooLarge);
        let excluded =
            corpus::exclusion(root, &note.path).or(corpus::exclusion(store.root(&target.root)?, &target.path));
        if let Some(why) = excluded.or(too_large) {
            refused.push(Refused { note, reason: why.to_string() });
            continue;
        }
        let base = store.read(&note)?;
        if expect_sha256.is_some_and(|expected| base.as_ref().map(Hash::of) != Some(expected)) {
            let hint = "Read it again with `brain show`, and propose from what it holds now.";
            return Err(Error::new(
                Code::Stale,
                format!("{} is not the version that `expect_sha256` names", store.label(&note)),
                hint,
            ));
        }
        if delete && base.is_none() {
            refused.push(Refused { note, reason: "there is no such file to delete".into() });
        } else {
            changes.push(Change::new(note, base, content.map(String::into_bytes)));
        }
    }
    let title = clip(&one_line(&request.title), 200).into_owned();
    let title = if title.is_empty() { "Untitled".into() } else { title };
    let mut submitted = submit(store, Proposal::draft(store, ProposalKind::Edit, title, changes))?;
    submitted.refused.append(&mut refused);
    Ok(submitted)
}

/// Stores a draft. Submitting the same changes again names the proposal that already waits.
pub fn submit(store: &Store, mut draft: Proposal) -> Result<Submitted> {
    draft.prune();
    let refused = admit_all(store, &mut draft)?;
    if draft.changes.is_empty() {
        return Ok(Submitted { proposal: None, refused });
    }
    let lock = store.lock()?;
    let bytes = |source: &Option<Source>| source.as_ref().map(|source| Hash::of(source.bytes()));
    let essence = |proposal: &Proposal| {
        let changes = proposal.changes.iter().map(|change| (&change.note, bytes(&change.base), bytes(&change.content)));
        files::to_json(&(
            proposal.kind,
            &proposal.account,
            changes.collect::<Vec<_>>(),
            Vec::from_iter(proposal.questions.iter().map(|question| &question.id)),
        ))
        .map(Hash::of)
    };
    let (wanted, mut seed) = (essence(&draft)?, essence(&draft)?);
    loop {
        draft.id = seed.short(6);
        match Proposal::load(store, &draft.id) {
            Err(error) if error.code == Code::NotFound => break draft.save(store, &lock)?,
            Ok(waiting) if essence(&waiting)? == wanted => break,
            _ => seed = Hash::of(seed.to_string()),
        }
    }
    Ok(Submitted { proposal: Some(draft.id), refused })
}

/// Submits a draft in place of those that wait under the same ledger, keeping the answers to unchanged questions.
pub fn supersede(store: &Store, mut draft: Proposal) -> Result<Submitted> {
    let ledger = |proposal: &Proposal| proposal.account.as_ref().map(|account| account.ledger.clone());
    let earlier: Vec<_> = Proposal::all(store).into_iter().filter(|other| ledger(other) == ledger(&draft)).collect();
    let answers: HashMap<_, _> = earlier
        .iter()
        .flat_map(|proposal| &proposal.questions)
        .map(|question| (&question.id, &question.answer))
        .collect();
    for question in &mut draft.questions {
        answers.get(&question.id).into_iter().for_each(|answer| question.answer.clone_from(answer));
    }
    let (submitted, _lock) = (submit(store, draft)?, store.lock()?);
    for old in earlier.iter().filter(|old| Some(&old.id) != submitted.proposal.as_ref()) {
        PROPOSALS.named(&store.paths, &old.id).remove()?;
    }
    Ok(submitted)
}

/// Takes out the changes to files that may not be rewritten. A pinned one refuses the whole proposal.
pub(super) fn admit_all(store: &Store, proposal: &mut Proposal) -> Result<Vec<Refused>> {
    let mut refused = Vec::new();
    for change in &proposal.changes {
        match change.base.as_ref().map_or(Admission::Admitted, admit) {
            Admission::Admitted => {}
            Admission::Refused(_) if proposal.mends.contains(&change.note) => {}
            Admission::Refused(reason) => refused.push(Refused { note: change.note.clone(), reason }),
            Admission::Pinned => {
                let hint = "Leave it out of the proposal, or remove `pinned` from its frontmatter yourself.";
                return Err(Error::new(Code::Pinned, format!("{} is pinned", store.label(&change.note)), hint));
            }
        }
    }
    let left_out: HashSet<_> = refused.iter().map(|refused| &refused.note).collect();
    proposal.changes.retain(|change| !left_out.contains(&change.note));
    proposal.questions.retain(|question| !left_out.contains(&question.note));
    Ok(refused)
}
