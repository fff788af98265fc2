//! What doctor, coherence and slim say of a repository at its pinned commit.

use serde::Deserialize;
use serde_json::json;

use crate::{
    Result,
    brain::{Brain, Roots},
    clone::GitClone,
    corpus::Repository,
    findings::{Coherence, Doctor},
    home::Home,
    slims::{self, Slim},
};

#[derive(Deserialize)]
pub struct Survey {
    pub roots: Roots,
    pub doctor: Doctor,
    pub coherence: Coherence,
    pub slim: Slim,
}

impl Survey {
    pub fn take(brain: &Brain, repository: &Repository, clone: &GitClone) -> Result<Self> {
        brain.cached(&format!("the checkout of {} at {}", repository.name, repository.commit), || {
            let home = Home::with_checkout(repository, clone)?;
            Ok(json!({
                "roots": brain.ask(&home, &["roots"])?,
                "doctor": brain.ask(&home, &["doctor", "--all"])?,
                "coherence": brain.ask(&home, &["coherence"])?,
                "slim": slims::take(brain, &home)?,
            }))
        })
    }
}
