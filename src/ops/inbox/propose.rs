//! `propose`: checks a proposal that comes from a script or an agent, and submits it.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, de::IgnoredAny};

use super::{
    change::{Change, text_of},
    proposal::{Proposal, ProposalKind},
    submit::{Refused, Submitted, submit},
};
use crate::{
    store::{
        Store,
        corpus::{self, Exclusion},
    },
    sys::{
        display::{clip, one_line},
        error::{Code, Error, Result},
        files,
        hash::Hash,
    },
    text::note::{NoteId, Source},
};

const MAX_CHANGES: usize = 20_000;

// The doc comments of the fields below are the descriptions in the MCP tool's schema.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ProposalRequest {
    /// What it does, in a line
    pub title: String,
    pub changes: Vec<RequestedChange>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RequestedChange {
    /// Within its root
    pub path: String,
    /// By default the trunk
    pub root: Option<String>,
    /// The whole new text
    pub content: Option<String>,
    #[serde(default)]
    pub delete: bool,
    /// From show
    #[schemars(with = "Option<String>")]
    pub expect_sha256: Option<Hash>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown_fields: BTreeMap<String, IgnoredAny>,
}

fn invalid(cause: &str) -> Error {
    let hint =
        r#"Give {"title": "…", "changes": [{"path": "a.md", "content": "…"} or {"path": "b.md", "delete": true}]}."#;
    Error::new(Code::Invalid, format!("the proposal is not valid: {cause}"), hint)
}

/// Submits a [`ProposalRequest`] that is written as JSON.
pub fn propose(store: &Store, json: &str) -> Result<Submitted> {
    let request = serde_json::from_str(json).map_err(|cause| invalid(&cause.to_string()).with_source(cause))?;
    submit_request(store, request)
}

impl RequestedChange {
    pub fn note(&self, store: &Store) -> Result<NoteId> {
        let root = self.root.as_ref().map_or(Ok(store.trunk()), |id| store.root(id))?;
        Ok(root.note(self.path.trim_start_matches("./")))
    }

    fn check_fields(&self) -> Result<()> {
        // Other fields are harmless, but a misspelt guard would be silently off.
        let mut unknown = self.unknown_fields.keys();
        if let Some(field) = unknown.find(|field| field.starts_with("expect") || field.contains("sha")) {
            return Err(invalid(&format!("`{field}` is no field; did you mean `expect_sha256`?")));
        }
        if self.content.is_some() == self.delete {
            return Err(invalid(&format!("the change to `{}` needs either `content` or `delete`", self.path)));
        }
        Ok(())
    }

    /// Why the file would be no note. `target` differs from `note` if that is a symbolic link.
    fn exclusion(&self, store: &Store, note: &NoteId, target: &NoteId) -> Result<Option<Exclusion>> {
        for file in [note, target] {
            if let Some(exclusion) = corpus::exclusion(store.root(&file.root)?, &file.path) {
                return Ok(Some(exclusion));
            }
        }
        let is_too_large = self.content.as_ref().is_some_and(|text| text.len() as u64 > files::MAX_NOTE);
        Ok(is_too_large.then_some(Exclusion::TooLarge))
    }
}

pub fn submit_request(store: &Store, request: ProposalRequest) -> Result<Submitted> {
    if request.changes.len() > MAX_CHANGES {
        return Err(Error::new(Code::TooLarge, format!("a proposal holds at most {MAX_CHANGES} changes"), "Split it."));
    }
    let mut changes = Vec::new();
    let mut refused = Vec::new();
    let mut touched = HashSet::new();
    for requested in request.changes {
        requested.check_fields()?;
        let note = requested.note(store)?;
        let target = store.write_target(&note)?;
        if !touched.insert(if requested.delete { note.clone() } else { target.clone() }) {
            return Err(invalid(&format!("`{}` is changed twice", requested.path)));
        }
        if let Some(exclusion) = requested.exclusion(store, &note, &target)? {
            refused.push(Refused { note, reason: exclusion.to_string() });
            continue;
        }
        let base = store.read(&note)?;
        // Its effects would quote what the note holds.
        if base.is_some() && (store.withholds(&note) || store.withholds(&target)) {
            store.require_person("change a note outside this project")?;
        }
        if requested.expect_sha256.is_some_and(|expected| base.as_ref().map(Hash::of) != Some(expected)) {
            let message = format!("{} is not the version that `expect_sha256` names", store.label(&note));
            let hint = "Read it again with `brain show`, and propose from what it holds now.";
            return Err(Error::new(Code::Stale, message, hint));
        }
        if requested.delete && base.is_none() {
            refused.push(Refused { note, reason: "there is no such file to delete".into() });
        } else {
            let old = base.clone().map(Source::new);
            let content = requested.content.map(|new| store.with_secrets_back(text_of(&old), new)).transpose()?;
            changes.push(Change::new(note, base, content.map(String::into_bytes)));
        }
    }
    let title = clip(&one_line(&request.title), 200).into_owned();
    let title = if title.is_empty() { "Untitled".into() } else { title };
    let mut submitted = submit(store, Proposal::draft(store, ProposalKind::Edit, title, changes))?;
    submitted.refused.append(&mut refused);
    Ok(submitted)
}
