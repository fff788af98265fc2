//! The person's own `claude -p`, with no tools, hooks, servers or saved session.

use std::{process::Command, time::Duration};

use serde_json::Value;

use super::{Completion, Request, failed, total_tokens};
use crate::{
    checks::secrets::Outgoing,
    sys::{
        error::{IoContext, Result},
        process,
    },
};

pub fn complete(model: &str, request: &Outgoing<Request>, deadline: Duration) -> Result<Completion> {
    // An empty folder has no instructions or settings for it to pick up.
    let dir = tempfile::tempdir().during("create", "a temporary folder".as_ref())?;
    let mut command = Command::new("claude");
    command.args(["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]);
    command.args(["--output-format", "json", "--model", model, "--json-schema", &request.schema.to_string()]);
    command.current_dir(dir.path()).env(super::OWN_CALL, "1").env_remove("CLAUDECODE");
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
