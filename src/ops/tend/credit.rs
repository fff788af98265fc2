//! `credit`: the day's budget, and whether the provider answers.

use serde::Serialize;
use serde_json::json;

use crate::{
    checks::secrets::Masker,
    llm::{Client, Request, budget, object},
    ops::conversation::queue::Record,
    store::Store,
    sys::display::grouped,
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
    /// The probe is the smallest call that there is, and holds no note or conversation.
    pub fn of(store: &Store, probes: bool) -> Self {
        let client = Client::new(store);
        let request = Request {
            system: "Answer with ok set to true.".into(),
            user: "Are you there?".into(),
            schema: object(json!({ "ok": { "type": "boolean" } })),
            max_tokens: 20,
        };
        let outcome = match &client {
            // An answer that was paid for proves the credit, whatever it says.
            Ok(client) => probes.then(|| {
                client.ask::<serde_json::Value>(&Masker::default().release(request)?).map(drop).or_else(|error| {
                    if error.code == crate::sys::error::Code::Model && client.used.get() > 0 {
                        Ok(())
                    } else {
                        Err(error)
                    }
                })
            }),
            Err(error) => Some(Err(error.clone())),
        };
        let (daily_tokens, spent) = (store.config.model.daily_tokens as usize, budget::spent_today(store));
        Self {
            model: client.ok().map(|client| client.destination()),
            available: outcome.as_ref().map(Result::is_ok),
            reason: outcome.and_then(Result::err).map(|error| error.to_string()),
            daily_tokens,
            spent,
            left: daily_tokens.saturating_sub(spent),
            queued: Record::all(&store.paths).iter().filter(|record| record.is_queued()).count(),
        }
    }

    pub fn standing(&self) -> String {
        let model = self.model.clone().unwrap_or_default();
        self.reason
            .clone()
            .unwrap_or_else(|| if self.available.is_some() { format!("{model} answers.") } else { model })
    }

    pub fn spend(&self) -> String {
        format!("{} of {} tokens spent today", grouped(self.spent), grouped(self.daily_tokens))
    }
}
