//! `credit`: the day's budget, and whether the provider answers.

use serde::Serialize;
use serde_json::json;

use crate::{
    checks::secrets::Masker,
    llm::{Client, Request, budget, object},
    ops::conversations::archive::Record,
    store::Store,
    sys::{
        display::grouped,
        error::{Code, Result},
    },
};

#[derive(Debug, Clone, Serialize)]
pub struct Credit {
    /// The model, and where it runs.
    pub model: Option<String>,
    /// `None` if it was not asked.
    pub available: Option<bool>,
    pub reason: Option<String>,
    pub daily_tokens: usize,
    pub spent: usize,
    pub left: usize,
    pub queued: usize,
}

impl Credit {
    /// From our own records: the provider is not asked.
    pub fn read(store: &Store) -> Self {
        let daily_tokens = store.config.model.daily_tokens as usize;
        let spent = budget::spent_today(store);
        let model = Client::new(store).map(|client| client.destination());
        Self {
            available: model.is_err().then_some(false),
            reason: model.as_ref().err().map(ToString::to_string),
            model: model.ok(),
            daily_tokens,
            spent,
            left: daily_tokens.saturating_sub(spent),
            queued: Record::all(&store.paths).iter().filter(|record| record.is_queued()).count(),
        }
    }

    /// Also asks the provider whether it answers.
    pub fn probe(store: &Store) -> Self {
        let reason = smallest_call(store).err().map(|error| error.to_string());
        Self { available: Some(reason.is_none()), reason, ..Self::read(store) }
    }

    /// A model is set up, and did not answer.
    pub fn has_failed(&self) -> bool {
        self.model.is_some() && self.available == Some(false)
    }

    pub fn standing(&self) -> String {
        let model = self.model.clone().unwrap_or_default();
        self.reason.clone().unwrap_or(if self.available.is_some() { format!("{model} answers.") } else { model })
    }

    pub fn spend(&self) -> String {
        format!("{} of {} tokens spent today", grouped(self.spent), grouped(self.daily_tokens))
    }
}

/// Makes a call that holds no note or conversation.
fn smallest_call(store: &Store) -> Result<()> {
    let client = Client::new(store)?;
    let request = Request {
        system: "Answer with ok set to true.".into(),
        user: "Are you there?".into(),
        schema: object(json!({ "ok": { "type": "boolean" } })),
        max_tokens: 20,
    };
    match client.ask::<serde_json::Value>(&Masker::default().release(request)?) {
        // An answer that was paid for proves the credit, whatever it says.
        Err(error) if error.code == Code::Model && client.used.get() > 0 => Ok(()),
        answer => answer.map(drop),
    }
}
