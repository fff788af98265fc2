//! A report in SARIF 2.1.0.

use std::{collections::HashMap, path::Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{
    ops::doctor::{CheckResult, Finding, Report, Status},
    sys::files,
};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// There is a result for each place, since a service shows each at its line.
pub fn of(report: &Report, top: &Path) -> Value {
    let (mut results, mut hashes) = (Vec::new(), HashMap::new());
    for (at, check) in report.checks.iter().enumerate() {
        for place in check.findings.iter().flat_map(Finding::each_place) {
            let of_file = hashes.entry(&place.path).or_insert_with(|| {
                files::read_text(&top.join(&place.path)).ok().flatten().map(|text| line_hashes(&text))
            });
            let of_line = of_file.as_ref().and_then(|hashes| hashes.get(place.line.checked_sub(1)?));
            results.push(result(at, place, of_line));
        }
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

/// Each line's `primaryLocationLineHash`, the only fingerprint that GitHub reads. Its upload action warns of any that
/// differs from its own, so this is the same sum: over the 100 UTF-16 units from the line's start, without blanks.
fn line_hashes(text: &str) -> Vec<String> {
    const END: u16 = 0xffff;
    let text = text.replace([' ', '\t'], "").replace("\r\n", "\n").replace('\r', "\n");
    let units: Vec<u16> = text.encode_utf16().chain([END]).collect();
    let starts = (0..units.len()).filter(|at| *at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut seen: HashMap<u64, usize> = HashMap::new();
    let hash_from = |start: usize| {
        let window = units[start..].iter().copied().chain(std::iter::repeat(0)).take(100);
        let hash = window.fold(0u64, |hash, unit| hash.wrapping_mul(37).wrapping_add(unit.into()));
        let times = seen.entry(hash).and_modify(|times| *times += 1).or_insert(1);
        format!("{hash:x}:{times}")
    };
    starts.map(hash_from).collect()
}

fn result(rule: usize, finding: &Finding, line_hash: Option<&String>) -> Value {
    let key = json!(finding.dismissal_key());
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
        "partialFingerprints": { "primaryLocationLineHash": line_hash.map_or(key.clone(), |hash| json!(hash)), "brainLine/v1": key },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_the_hash_that_github_gives_it() {
        assert_eq!(line_hashes("Some rule\r\n\tc \r\nd")[1..], ["180aee12dab6264:1", "a23a3dc5e078b07b:1"]);
        let repeated = line_hashes(&format!("{}\n", "x".repeat(100)).repeat(2));
        assert_eq!(repeated[1], repeated[0].replace(":1", ":2"));
    }
}
