//! Whether a workspace's conversations and notes may go to the model in the background.

use serde::Serialize;

use crate::{
    llm::Client,
    store::{
        Store,
        activity::{workspace, workspace::Workspace},
    },
    sys::error::{Code, Error, Result},
};

#[derive(Debug, Serialize)]
pub struct TendingStatus {
    pub workspace: String,
    pub enabled: bool,
    /// What that means, and where anything will go.
    #[serde(skip)]
    pub sentence: String,
}

/// Only a person can allow tending. It can be allowed before a model is set up; the sentence then says what is missing.
pub fn enable(store: &Store) -> Result<TendingStatus> {
    store.require_person("consent to sending conversations")?;
    let workspace = Workspace::update(&store.paths, |workspace| {
        workspace.tend = true;
        Ok(())
    })?;
    let consequence = match Client::new(store) {
        Ok(client) => {
            format!("is on. Excerpts of its conversations, and its notes, will go to {}.", client.destination())
        }
        Err(error) => format!("is on, but {error}"),
    };
    Ok(status(store, &workspace, &consequence))
}

/// Anyone may stop tending.
pub fn disable(store: &Store) -> Result<TendingStatus> {
    let workspace = Workspace::update(&store.paths, |workspace| {
        workspace.tend = false;
        Ok(())
    })?;
    Ok(status(store, &workspace, "is off. Conversations are still archived, and nothing is sent."))
}

fn status(store: &Store, workspace: &Workspace, consequence: &str) -> TendingStatus {
    let top = workspace::top(&store.paths.cwd);
    let sentence = format!("Tending in {} {consequence}", store.paths.tilde(&top));
    TendingStatus { workspace: top.to_string_lossy().into_owned(), enabled: workspace.tend, sentence }
}

/// Whether a run needs the person's yes. For an agent, which cannot give it, that is an error.
pub(super) fn is_needed(store: &Store) -> Result<bool> {
    if Workspace::at(&store.paths, &store.paths.cwd).may_tend() {
        return Ok(false);
    }
    store.require_person("send memory to a model where tending is off").map_err(|error| Error {
        code: Code::NeedsPerson,
        hint: "Ask the user to run `brain tend enable` here.".into(),
        ..error
    })?;
    Ok(true)
}
