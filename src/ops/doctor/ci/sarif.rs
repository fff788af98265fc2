//! A report in SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::ops::doctor::{CheckResult, Finding, Report, Status};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// There is a result for each place, since a service shows each at its line.
pub fn of(report: &Report) -> Value {
    let mut results = Vec::new();
    for (at, check) in report.checks.iter().enumerate() {
        results.extend(check.findings.iter().flat_map(Finding::each_place).map(|place| result(at, place)));
    }
    let skipped = report.checks.iter().filter(|check| check.was_skipped()).map(|check| {
        let why = check.detail.as_deref().unwrap_or_default();
        json!({ "level": "note", "message": { "text": format!("{}: {why}", check.name) } })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "brain",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": report.checks.iter().map(rule).collect::<Vec<_>>(),
            } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": skipped.collect::<Vec<_>>() }],
            "results": results,
        }],
    })
}

fn rule(check: &CheckResult) -> Value {
    json!({
        "id": check.name,
        "shortDescription": { "text": check.title },
        "fullDescription": { "text": check.why },
        "help": { "text": check.why },
    })
}

fn result(rule: usize, finding: &Finding) -> Value {
    let uri = utf8_percent_encode(&finding.path, ESCAPED_IN_PATH).to_string();
    json!({
        "ruleId": finding.check,
        "ruleIndex": rule,
        "level": if finding.status == Status::Fail { "error" } else { "warning" },
        "message": { "text": finding.message_with_repair() },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": finding.line },
        } }],
        "partialFingerprints": { "brainLine/v1": finding.dismissal_key() },
    })
}
