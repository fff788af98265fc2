//! The one way to ask a language model: off until configured, within a budget and a deadline, with a checked answer.
//!
//! [`Client::ask`] takes only a request whose secrets were masked. It reserves the most that the call can cost in the
//! [`budget`], sends it through `http` or the person's own `claude`, books what was used, and parses the answer.

mod answer;
pub mod budget;
mod http;
mod refusal;

use std::{
    cell::Cell,
    process::Command,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    checks::secrets::{Outgoing, mask},
    store::Store,
    sys::{
        config::Provider,
        display::{clip, one_line},
        error::{Code, Error, IoContext, Result},
        log::Loggable,
        net, process,
    },
    text::note::estimate_tokens,
};

const DEFAULT_ANTHROPIC_MODEL: &str = "claude-haiku-5-5";
/// Many models think before they answer, and providers count that against the limit on the answer.
const THINKING_TOKENS: usize = 2_000;
/// What a server wraps around the messages, and its instructions for answering in a schema.
const FRAMING_TOKENS: usize = 300;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    pub system: String,
    pub user: String,
    pub schema: serde_json::Value,
    /// For the answer alone.
    pub max_tokens: usize,
}

impl Request {
    fn output_limit(&self) -> usize {
        self.max_tokens + THINKING_TOKENS
    }

    /// The text counts twice, since a tokeniser may need that much for code, and the estimate is for prose.
    pub fn most_tokens(&self) -> usize {
        let sent = [&self.system, &self.user, &self.schema.to_string()].map(|text| estimate_tokens(text));
        2 * sent.iter().sum::<usize>() + FRAMING_TOKENS + self.output_limit()
    }
}

/// The schema of an object that has exactly these fields.
pub fn object(fields: serde_json::Value) -> serde_json::Value {
    let names: Vec<_> = fields.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    serde_json::json!({ "type": "object", "required": names, "properties": fields, "additionalProperties": false })
}

/// Set for a `claude -p` that we start, so that our hooks leave it alone.
pub const OWN_CALL: &str = "BRAIN_MODEL_CALL";

/// A call that reached the model, and so is paid for even if its answer is unusable.
struct Completion {
    answer: Result<String>,
    tokens: Option<usize>,
}

/// Adds up the counts that a reply has. `None` if it has none.
fn total_tokens<'a>(counts: impl Iterator<Item = &'a serde_json::Value>) -> Option<usize> {
    counts.filter_map(serde_json::Value::as_u64).reduce(u64::saturating_add).map(|sum| sum as usize)
}

fn failed(what: &str, detail: &str) -> Error {
    let detail =
        if detail.trim().is_empty() { String::new() } else { format!(": {}", clip(&one_line(&mask(detail)), 200)) };
    Error::new(Code::Model, format!("{what}{detail}"), "Try again, or choose another model with `model.name`.")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Send,
    /// It is only shown, and so needs no key.
    Preview,
}

/// Where a planned request would go, in words.
pub fn destination(store: &Store, purpose: Purpose) -> Result<String> {
    match Client::new(store) {
        Err(_) if purpose == Purpose::Preview && store.config.model.provider != Provider::None => {
            Ok("the model, once it is set up".into())
        }
        client => Ok(client?.destination()),
    }
}

pub struct Client<'a> {
    store: &'a Store,
    model: &'a str,
    /// `None` for `claude -p`.
    endpoint: Option<http::Endpoint>,
    /// When every call must have ended.
    end: Option<Instant>,
    /// The tokens that the last call took.
    pub used: Cell<usize>,
}

impl<'a> Client<'a> {
    pub fn new(store: &'a Store) -> Result<Self> {
        let config = &store.config.model;
        let unset = |what: &str, hint: &str| Err(Error::new(Code::Config, format!("no {what} is configured"), hint));
        let model = match (config.provider, config.name.as_str()) {
            (Provider::None, _) => {
                let hint = "Run `brain config set model.provider anthropic`, or openai, or claude.";
                return unset("model provider", hint);
            }
            (Provider::Openai, "") => return unset("model name", "Run `brain config set model.name NAME`."),
            (Provider::Anthropic, "") => DEFAULT_ANTHROPIC_MODEL,
            (Provider::Claude, "") => "haiku",
            (_, name) => name,
        };
        let endpoint = (config.provider != Provider::Claude).then(|| http::Endpoint::new(config)).transpose()?;
        Ok(Self { store, model, endpoint, end: None, used: Cell::new(0) })
    }

    pub fn until(self, end: Option<Instant>) -> Self {
        Self { end, ..self }
    }

    /// Where text goes, in words.
    pub fn destination(&self) -> String {
        match &self.endpoint {
            Some(endpoint) => format!("{} at {}", self.model, net::host(&endpoint.base)),
            None => format!("{} through your `claude`", self.model),
        }
    }

    pub fn ask<T: DeserializeOwned>(&self, request: &Outgoing<Request>) -> Result<T> {
        let (most, deadline) =
            (request.most_tokens(), Duration::from_secs(self.store.config.model.timeout_seconds.into()));
        let deadline = self.end.map_or(deadline, |end| end.saturating_duration_since(Instant::now()).min(deadline));
        self.used.set(0);
        if deadline.is_zero() {
            return Err(Error::new(Code::Timeout, "the worker's time was up", "It goes on at the next run."));
        }
        budget::reserve(self.store, most)?;
        let started = Instant::now();
        let completion = match &self.endpoint {
            Some(endpoint) => endpoint.complete(self.model, request, deadline),
            None => complete_with_claude(self.model, request, deadline),
        };
        let used = match &completion {
            Ok(completion) => completion.tokens.filter(|tokens| *tokens > 0).unwrap_or(most),
            // After a timeout, the server may still finish the call and charge for it.
            Err(error) if error.code == Code::Timeout => most,
            Err(_) => 0,
        };
        let (provider, error) =
            (self.store.config.model.provider, completion.as_ref().err().map(Loggable::kind_for_log));
        tracing::info!(?provider, reserved = most, used, elapsed = ?started.elapsed(), error, "called the model");
        self.used.set(used);
        budget::settle(self.store, most, used)?;
        answer::parse(&completion?.answer?).map_err(|cause| {
            failed("the model's answer is malformed: it is not the JSON that was asked for", "").with_source(cause)
        })
    }
}

/// Asks the person's own `claude -p`, with no tools, hooks, servers or saved session.
fn complete_with_claude(model: &str, request: &Outgoing<Request>, deadline: Duration) -> Result<Completion> {
    // An empty folder has no instructions or settings for it to pick up.
    let dir = tempfile::tempdir().during("create", "a temporary folder".as_ref())?;
    let mut command = Command::new("claude");
    command.args(["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]);
    command.args(["--output-format", "json", "--model", model, "--json-schema", &request.schema.to_string()]);
    command.current_dir(dir.path()).env(OWN_CALL, "1").env_remove("CLAUDECODE");
    let finished = process::run(&mut command, &format!("{}\n\n{}", request.system, request.user), deadline)?;
    let Ok(result @ Value::Object(_)) = serde_json::from_str(&finished.stdout) else {
        return Err(failed("`claude` gave no result", &finished.stderr));
    };
    let usage = result["usage"].as_object().into_iter().flatten().filter(|(name, _)| name.ends_with("_tokens"));
    let tokens = total_tokens(usage.map(|(_, count)| count));
    let detail = result["result"].as_str().or(result["errors"][0].as_str()).unwrap_or_default();
    let answer = match &result["structured_output"] {
        _ if !finished.succeeded || result["is_error"] == true => Err(failed("`claude` failed", detail)),
        Value::Null => Err(failed("`claude` gave no structured answer", "")),
        answer => Ok(answer.to_string()),
    };
    Ok(Completion { answer, tokens })
}
