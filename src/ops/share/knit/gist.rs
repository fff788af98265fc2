//! Secret gists, through a token or the `gh` program. Only sealed text ever goes there.

use std::{process::Command, time::Duration};

use serde_json::{Value, json};

use super::bundle::{MAX_SEALED, too_large};
use crate::sys::{
    display::{clip, one_line},
    error::{Code, Error, Result},
    net::{self, Reply},
    process,
};

const FILE: &str = "knit.txt";
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct GitHub {
    api: String,
    token: Option<String>,
    has_gh: bool,
}

/// A reply's status and body, and whether it says that the rate limit is spent.
struct ApiReply {
    status: u16,
    body: Value,
    is_limited: bool,
}

impl GitHub {
    pub fn from_env() -> Self {
        Self {
            api: net::variable("GITHUB_API_URL")
                .map_or("https://api.github.com".into(), |api| api.trim_end_matches('/').into()),
            token: net::variable("GH_TOKEN").or_else(|| net::variable("GITHUB_TOKEN")),
            has_gh: process::find("gh").is_some(),
        }
    }

    pub fn can_write(&self) -> bool {
        self.token.is_some() || self.has_gh
    }

    fn call(&self, method: &str, path: &str, body: Option<&Value>) -> Result<ApiReply> {
        if self.token.is_none() && self.has_gh {
            let mut command = Command::new("gh");
            command.arg("api");
            // `gh` tells GET from POST by whether there is a body.
            if method == "DELETE" {
                command.args(["-X", method]);
            }
            command.arg(path);
            if body.is_some() {
                command.args(["--input", "-"]);
            }
            let input = body.map(Value::to_string).unwrap_or_default();
            let finished = process::run(command.env("GH_PROMPT_DISABLED", "1"), &input, TIMEOUT)?;
            let status = finished.stderr.split("HTTP ").nth(1).and_then(|rest| rest.get(..3)?.parse().ok());
            match status.or(finished.succeeded.then_some(200)) {
                Some(status) => {
                    let body = serde_json::from_str(&finished.stdout).unwrap_or_default();
                    return Ok(ApiReply { status, body, is_limited: finished.stderr.contains("rate limit") });
                }
                // A `gh` that is not logged in cannot read what anyone may.
                None if method == "GET" => {}
                None => {
                    let message = format!("`gh` failed: {}", clip(&one_line(&finished.stderr), 200));
                    return Err(Error::new(Code::Network, message, "Run `gh auth login`, or use --file."));
                }
            }
        }
        let mut headers =
            vec![("accept", "application/vnd.github+json".to_owned()), ("x-github-api-version", "2022-11-28".into())];
        headers.extend(self.token.iter().map(|token| ("authorization", format!("Bearer {token}"))));
        let reply = net::request(method, &format!("{}/{path}", self.api), &headers, body, TIMEOUT)?.finish()?;
        let says_so = reply.header("x-ratelimit-remaining") == Some("0") || reply.header("retry-after").is_some();
        let is_limited = reply.status == 429 || reply.status == 403 && says_so;
        tracing::debug!(method, reply.status, is_limited, "GitHub answered");
        Ok(ApiReply { status: reply.status, body: reply.json(), is_limited })
    }

    fn refusal(&self, method: &str, reply: &ApiReply) -> Error {
        let log_in = "Set GH_TOKEN, or run `gh auth login`.";
        let (what, hint) = match reply.status {
            _ if reply.is_limited && self.can_write() => {
                ("its rate limit is spent", "Try again within the hour, or use --file.")
            }
            _ if reply.is_limited => ("its rate limit for anonymous use is spent", log_in),
            401 if self.can_write() => ("the token is not valid", "Check GH_TOKEN, or run `gh auth login`."),
            401 => ("it wants a login", log_in),
            404 if method == "GET" => (
                "there is no such share; it may have been revoked",
                "Check the code, or ask the sender to share again.",
            ),
            403 | 404 => (
                "the token may lack the `gist` scope, or the account may not use gists",
                "Run `gh auth refresh -s gist`, or use --file.",
            ),
            422 => ("it did not accept the bundle", "Use --file."),
            _ => ("it gave an unexpected answer", "Try again later, or use --file."),
        };
        Error::new(Code::Network, format!("GitHub refused (HTTP {}): {what}", reply.status), hint)
    }

    /// Returns the gist's id.
    pub fn create(&self, sealed: &str) -> Result<String> {
        let body = json!({ "public": false, "description": "An encrypted brain knit share", "files": { FILE: { "content": sealed } } });
        let reply = self.call("POST", "gists", Some(&body))?;
        let id = reply.body["id"]
            .as_str()
            .filter(|id| reply.status < 300 && !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        id.map(str::to_owned).ok_or_else(|| self.refusal("POST", &reply))
    }

    pub fn fetch(&self, id: &str) -> Result<String> {
        let reply = self.call("GET", &format!("gists/{id}"), None)?;
        if reply.status != 200 {
            return Err(self.refusal("GET", &reply));
        }
        let file = &reply.body["files"][FILE];
        if file["size"].as_u64().is_some_and(|size| size > MAX_SEALED as u64) {
            return Err(too_large());
        }
        // The reply names the address, so it is followed only to GitHub, and without the token.
        let is_githubs = |url: &&str| {
            url.starts_with("https://gist.githubusercontent.com/") || url.starts_with(&format!("{}/", self.api))
        };
        match (file["truncated"] == true, file["content"].as_str(), file["raw_url"].as_str().filter(is_githubs)) {
            (false, Some(content), _) => Ok(content.to_owned()),
            (true, _, Some(url)) => match net::request("GET", url, &[], None, TIMEOUT)?.finish()? {
                Reply { status: 200, body, .. } => Ok(body),
                Reply { status, .. } => {
                    Err(self.refusal("GET", &ApiReply { status, body: Value::Null, is_limited: status == 429 }))
                }
            },
            _ => Err(Error::new(Code::Invalid, "that gist holds no knit bundle", "Check the code with its sender.")),
        }
    }

    pub fn delete(&self, id: &str) -> Result<()> {
        if !self.can_write() {
            let hint = "Set GH_TOKEN, or install `gh` and run `gh auth login`.";
            return Err(Error::new(Code::Config, "deleting a gist needs a GitHub login", hint));
        }
        let reply = self.call("DELETE", &format!("gists/{id}"), None)?;
        // A missing scope looks like a missing gist, so it counts as gone only if it cannot be read either.
        let is_gone =
            reply.status < 300 || reply.status == 404 && self.call("GET", &format!("gists/{id}"), None)?.status == 404;
        if is_gone { Ok(()) } else { Err(self.refusal("DELETE", &reply)) }
    }
}
