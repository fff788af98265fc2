//! The Anthropic Messages API and OpenAI-compatible servers.

use std::time::{Duration, Instant};

use jiff::{Timestamp, fmt::rfc2822};
use serde_json::{Value, json};

use super::{Completion, DEFAULT_ANTHROPIC_MODEL, Request, answer, failed, refusal::Refusal, total_tokens};
use crate::{
    checks::secrets::Outgoing,
    sys::{
        config::{Model, Provider},
        error::{Code, Error, Result},
        net,
        net::Started,
    },
};

const RETRIES: u32 = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Some OpenAI-compatible servers accept only the older names for the token limit and for JSON output.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Current,
    Older,
}

pub struct Endpoint {
    is_anthropic: bool,
    pub base: String,
    key: Option<String>,
    key_variable: String,
}

impl Endpoint {
    pub fn new(config: &Model) -> Result<Self> {
        let is_anthropic = config.provider == Provider::Anthropic;
        let (prefix, usual) = if is_anthropic {
            ("ANTHROPIC", "https://api.anthropic.com")
        } else {
            ("OPENAI", "https://api.openai.com/v1")
        };

        let own_base = Some(config.base_url.clone()).filter(|base| !base.is_empty());
        // A key for OpenAI is not shown to some other server that merely speaks its protocol.
        let key_variable = match config.key_env.as_str() {
            "" if is_anthropic || own_base.is_none() => format!("{prefix}_API_KEY"),
            named => named.to_owned(),
        };
        let key = Some(&key_variable).filter(|name| !name.is_empty()).and_then(|name| net::variable(name));
        if key.is_none() && !key_variable.is_empty() {
            let hint = "Export your API key in it, then try again.";
            return Err(Error::new(Code::Config, format!("{key_variable} is not set"), hint));
        }
        let base = own_base.or_else(|| net::variable(&format!("{prefix}_BASE_URL"))).unwrap_or(usual.into());
        Ok(Self { is_anthropic, base: base.trim_end_matches('/').to_owned(), key, key_variable })
    }

    fn send(&self, model: &str, request: &Outgoing<Request>, dialect: Dialect, deadline: Duration) -> Result<Started> {
        let Request { system, user, schema, .. } = &**request;
        let (key, max_tokens) = (self.key.clone(), request.output_limit());
        if self.is_anthropic {
            let mut body = json!({
                "model": model, "max_tokens": max_tokens, "system": system, "messages": [{ "role": "user", "content": user }],
                "output_config": { "format": { "type": "json_schema", "schema": schema } },
            });
            // Older models refuse this field, so it goes only to the one that is known to take it.
            if model == DEFAULT_ANTHROPIC_MODEL {
                body["output_config"]["effort"] = json!("low");
            }
            let headers = [("x-api-key", key.unwrap_or_default()), ("anthropic-version", "2023-06-01".into())];
            return net::request("POST", &format!("{}/v1/messages", self.base), &headers, Some(&body), deadline);
        }
        let system =
            format!("{system}\n\nAnswer with nothing but one JSON object, in this form: {}", answer::form(schema));
        let mut body = json!({ "model": model, "messages": [{ "role": "system", "content": system }, { "role": "user", "content": user }] });
        match dialect {
            Dialect::Current => {
                body["max_completion_tokens"] = json!(max_tokens);
                // Local servers ignore that name without a word, and hosted ones may refuse the older.
                if net::is_loopback(&self.base) || self.base.starts_with("http://") {
                    body["max_tokens"] = json!(max_tokens);
                }
                body["response_format"] = json!({ "type": "json_schema", "json_schema": { "name": "answer", "strict": true, "schema": schema } });
            }
            Dialect::Older => {
                body["max_tokens"] = json!(max_tokens);
                body["response_format"] = json!({ "type": "json_object" });
            }
        }
        let headers = Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))));
        net::request("POST", &format!("{}/chat/completions", self.base), &headers, Some(&body), deadline)
    }

    /// All attempts share the one deadline.
    pub fn complete(&self, model: &str, request: &Outgoing<Request>, deadline: Duration) -> Result<Completion> {
        let (end, mut retries, mut dialect) = (Instant::now() + deadline, 0, Dialect::Current);
        // What the server said to the current dialect, where that did not blame the dialect.
        let mut first_refusal = None;
        loop {
            let left = end.saturating_duration_since(Instant::now()) + Duration::from_millis(500);
            let mut wait = Duration::from_millis(500 << retries);
            let error = match self.send(model, request, dialect, left).map(Started::finish) {
                Err(unanswered) if unanswered.code == Code::Network => unanswered,
                Err(other) => return Err(other),
                // The model did its work, which is paid for, so the call is not made again.
                Ok(Err(cut_off)) => return Ok(Completion { answer: Err(cut_off), tokens: None }),
                Ok(Ok(reply)) if reply.status == 200 => return Ok(self.read(&reply.json())),
                Ok(Ok(reply)) => {
                    let refusal = Refusal::of(&reply);
                    let error = self.explain(&refusal);
                    if !self.is_anthropic && dialect == Dialect::Current && refusal.may_be_about_dialect() {
                        first_refusal = (!refusal.names_dialect()).then_some(error);
                        dialect = Dialect::Older;
                        continue;
                    }
                    if !refusal.may_pass() {
                        return Err(first_refusal.filter(|_| refusal.may_be_about_dialect()).unwrap_or(error));
                    }
                    wait = reply.header("retry-after").and_then(retry_after).unwrap_or(wait);
                    error
                }
            };
            if retries == RETRIES || wait > LONGEST_WAIT || Instant::now() + wait >= end {
                return Err(error);
            }
            retries += 1;
            tracing::debug!(retries, ?wait, "retrying the model call");
            std::thread::sleep(wait);
        }
    }

    fn explain(&self, refusal: &Refusal) -> Error {
        let (what, hint) = match refusal.status {
            _ if refusal.is_out_of_credit() => ("is out of credit", "Add credit, or raise the spending limit.".into()),
            _ if refusal.is_too_long() => {
                ("finds the request too long", "Choose a model with a larger context in `model.name`.".into())
            }
            401 | 403 if self.key.is_none() => {
                ("wants a key", "Name the variable that holds it in `model.key_env`.".into())
            }
            401 | 403 => ("refused the key", format!("Check {}.", self.key_variable)),
            429 => ("is rate limiting", "Try again in a few minutes.".into()),
            500.. => ("is overloaded or down", "Try again in a few minutes.".into()),
            300..=399 | 404 | 405 => {
                ("has no such model or address", "Check `model.name` and `model.base_url`.".into())
            }
            _ => ("refused the request", "Mend what it names, or choose another model in `model.name`.".into()),
        };
        let detail = self.key.as_ref().map_or(refusal.message.clone(), |key| refusal.message.replace(key, "(the key)"));
        Error { hint, ..failed(&format!("{} {what} (HTTP {})", net::host(&self.base), refusal.status), &detail) }
    }

    fn read(&self, reply: &Value) -> Completion {
        let sum = |fields: &[&str]| total_tokens(fields.iter().map(|field| &reply["usage"][field]));
        let (text, stop, tokens) = if self.is_anthropic {
            let blocks = reply["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
            let usage = ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
            (blocks.filter_map(|block| block["text"].as_str()).collect(), &reply["stop_reason"], sum(&usage))
        } else {
            let choice = &reply["choices"][0];
            let text = choice["message"]["content"].as_str().unwrap_or_default().to_owned();
            (text, &choice["finish_reason"], sum(&["prompt_tokens", "completion_tokens"]))
        };
        let declined = reply["choices"][0]["message"]["refusal"].as_str().unwrap_or_default();
        let answer = match stop.as_str() {
            _ if !declined.is_empty() => Err(failed("the model did not answer", declined)),
            Some("end_turn" | "stop") => Ok(text),
            Some("max_tokens" | "length") => Err(failed("the model's answer was truncated", "")),
            Some(other) => Err(failed("the model did not answer", other)),
            None => Err(failed("the server's reply is malformed", "")),
        };
        Completion { answer, tokens }
    }
}

/// Parses a `Retry-After` header, which holds seconds or a date.
fn retry_after(header: &str) -> Option<Duration> {
    let seconds = match header.trim().parse() {
        Ok(seconds) => seconds,
        Err(_) => (rfc2822::parse(header).ok()?.timestamp().as_second() - Timestamp::now().as_second()).max(0) as f64,
    };
    Duration::try_from_secs_f64(seconds).ok()
}
