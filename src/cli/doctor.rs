//! `doctor`.

use super::{
    inbox::print_submitted,
    output,
    output::{Output, Page, Tone, Tone::*},
};
use crate::{
    ops::{
        doctor,
        doctor::{Fixed, Report, Status},
    },
    store::Store,
    sys::{
        display::count,
        error::{Exit, Result},
    },
};

/// Findings of one check that are listed for a person; JSON has them all.
const MAX_LISTED: usize = 8;

pub fn doctor(store: &Store, out: Output, fix: Option<Vec<String>>, lists_all: bool) -> Result<Exit> {
    #[derive(serde::Serialize)]
    struct Examined<'a> {
        #[serde(flatten)]
        report: &'a Report,
        #[serde(flatten)]
        fixed: &'a Fixed,
    }
    let examine = || output::with_progress("Checking", |progress| doctor::examine_afresh(store, progress));
    let (catalog, mut report) = examine();
    let fixed = fix.map(|only| doctor::fix(store, &catalog, &report, &only)).transpose()?;
    if fixed.as_ref().is_some_and(|fixed| !fixed.repaired.is_empty()) {
        report = examine().1;
    }
    out.show(&Examined { report: &report, fixed: fixed.as_ref().unwrap_or(&Fixed::default()) }, |page| {
        print_findings(page, store, &report, if lists_all { usize::MAX } else { MAX_LISTED });
        for check in report.checks.iter().filter(|check| check.findings.is_empty() && check.detail.is_some()) {
            page.put(tone(check.status), format!("{:<8}", check.status.label()))
                .put(Plain, check.title)
                .line(Muted, format!(": {}", check.detail.as_deref().unwrap_or_default()));
        }
        let passed: Vec<_> = report
            .checks
            .iter()
            .filter(|check| check.status == Status::Ok && check.detail.is_none())
            .map(|check| check.name)
            .collect();
        page.put(Good, "ok      ").line(Muted, passed.join(", "));
        page.say("").line(Strong, format!("{} checked: {}.", count(report.notes, "note"), report.summary()));
        match &fixed {
            Some(Fixed { submitted, repaired }) => {
                for sentence in repaired {
                    page.line(Good, sentence);
                }
                if repaired.is_empty() || submitted.proposal.is_some() {
                    print_submitted(page, store, submitted);
                }
            }
            None if report.repairable() > 0 => {
                _ = page.say(format!("`brain doctor --fix` offers {}.", count(report.repairable(), "repair")))
            }
            None => {}
        }
    })?;
    Ok(if report.count(Status::Fail) > 0 { Exit::Failed } else { Exit::Done })
}

fn tone(status: Status) -> Tone {
    [Bad, Warn, Muted, Good][status as usize]
}

pub fn print_findings(page: &mut Page, store: &Store, report: &Report, limit: usize) {
    let mut checks: Vec<_> = report.checks.iter().filter(|check| !check.findings.is_empty()).collect();
    checks.sort_by_key(|check| check.status);
    for check in checks {
        page.put(tone(check.status), format!("{:<8}", check.status.label()))
            .line(Strong, check.title)
            .line(Muted, format!("        {}", check.why));
        for finding in check.findings.iter().take(limit) {
            let remark = finding.repair.as_ref().map(|repair| format!("  (repair: {})", repair.about));
            let remark = remark.or_else(|| finding.withheld.as_ref().map(|why| format!("  (no repair: {why})")));
            page.put(Accent, format!("        {}", finding.place(store)))
                .put(Plain, format!(": {}", finding.message))
                .line(Muted, remark.unwrap_or_default());
        }
        if check.findings.len() > limit {
            page.line(Muted, format!("        and {} more: see `brain doctor --all`", check.findings.len() - limit));
        }
        page.say("");
    }
}
