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

/// `tend enable` and `tend disable`. Anyone may stop tending, and only a person can allow it.
///
/// It can be allowed before a model is set up; the sentence then says what is missing.
pub fn set_enabled(store: &Store, enabled: bool) -> Result<TendingStatus> {
    if enabled {
        store.require_person("consent to sending conversations")?;
    }
    Workspace::update(&store.paths, |workspace| {
        workspace.tend = enabled;
        Ok(())
    })?;
    let consequence = match Client::new(store) {
        _ if !enabled => "is off. Conversations are still archived, and nothing is sent.".into(),
        Ok(client) => {
            format!("is on. Excerpts of its conversations, and its notes, will go to {}.", client.destination())
        }
        Err(error) => format!("is on, but {error}"),
    };
    let top = workspace::top(&store.paths.cwd);
    let sentence = format!("Tending in {} {consequence}", store.paths.tilde(&top));
    Ok(TendingStatus { workspace: top.to_string_lossy().into_owned(), enabled, sentence })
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
