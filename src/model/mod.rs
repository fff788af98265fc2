//! The one way to ask a language model: off until configured, within a budget and a deadline, with a checked answer.

mod budget;
mod claude;
mod http;

use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::{
    config::Provider,
    display::{clip, one_line},
    error::{Code, Error, Result},
    note::estimate_tokens,
    secrets::Masked,
    store::Store,
};

#[derive(Debug, Clone)]
pub struct Request {
    pub system: String,
    pub user: String,
    pub schema: serde_json::Value,
    pub max_tokens: usize,
}

/// A call that was carried out, and so is paid for, whether or not its answer is any use.
struct Completion {
    answer: Result<String>,
    tokens: Option<usize>,
}

fn failed(what: &str, detail: &str) -> Error {
    let detail = if detail.trim().is_empty() { String::new() } else { format!(": {}", clip(&one_line(detail), 200)) };
    Error::new(Code::Model, format!("{what}{detail}"), "Try again, or choose another model with `model.name`.")
}

pub struct Client<'a> {
    store: &'a Store,
    model: &'a str,
    /// `None` for `claude -p`.
    endpoint: Option<http::Endpoint>,
}

impl<'a> Client<'a> {
    pub fn new(store: &'a Store) -> Result<Self> {
        let config = &store.config.model;
        let unset = |what: &str, hint: &str| Err(Error::new(Code::Config, format!("no {what} is configured"), hint));
        let model = match (config.provider, config.name.as_str()) {
            (Provider::None, _) => {
                return unset(
                    "model provider",
                    "Run `brain config set model.provider anthropic`, or openai, or claude.",
                );
            }
            (Provider::Openai, "") => return unset("model name", "Run `brain config set model.name NAME`."),
            (Provider::Anthropic, "") => "claude-haiku-4-5",
            (Provider::Claude, "") => "haiku",
            (_, name) => name,
        };
        Ok(Self {
            store,
            model,
            endpoint: (config.provider != Provider::Claude).then(|| http::Endpoint::new(config)).transpose()?,
        })
    }

    /// Where text goes, in words.
    pub fn destination(&self) -> String {
        let place = self
            .endpoint
            .as_ref()
            .map_or("through your `claude`".into(), |endpoint| format!("at {}", crate::net::host(&endpoint.base)));
        format!("{} {place}", self.model)
    }

    pub fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        // Callers mask what they need to restore. This is the net under them.
        let request = Request { user: Masked::new(&request.user).text, ..request };
        let most = estimate_tokens(&request.system) + estimate_tokens(&request.user) + request.max_tokens;
        budget::reserve(self.store, most)?;
        let deadline = Duration::from_secs(self.store.config.model.timeout_seconds.into());
        let completion = match &self.endpoint {
            Some(endpoint) => endpoint.complete(self.model, &request, deadline),
            None => claude::complete(self.model, &request, deadline),
        };
        let used = match &completion {
            Ok(completion) => completion.tokens.unwrap_or(most),
            // The server may have gone on working after we gave up.
            Err(error) if error.code == Code::Timeout => most,
            Err(_) => 0,
        };
        budget::settle(self.store, most, used)?;
        let answer = completion?.answer?;
        // Small local models like to fence their JSON.
        let json = answer.trim().trim_start_matches("```json").trim_matches('`');
        serde_json::from_str(json)
            .map_err(|_| failed("the model's answer is malformed: it is not the JSON that was asked for", ""))
    }
}
