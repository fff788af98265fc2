//! `doctor`.

use super::{
    args,
    inbox::print_submitted,
    output,
    output::{Output, Page, Tone, Tone::*},
};
use crate::{
    ops::{
        doctor,
        doctor::{DoctorReport, DoctorRequest, Fixed, Report, Status},
    },
    store::Store,
    sys::{
        display::count,
        error::{Exit, Result},
    },
};

/// Findings of one check that are listed for a person; JSON has them all.
const MAX_LISTED: usize = 8;

pub fn doctor(store: &Store, out: Output, args: args::Doctor) -> Result<Exit> {
    let request = DoctorRequest { fix: args.fix };
    let examined = output::with_progress("Checking", |progress| doctor::run(store, &request, progress))?;
    let DoctorReport { report, fixed } = &examined;
    out.show(&examined, |page| {
        print_findings(page, store, report, if args.all { usize::MAX } else { MAX_LISTED });
        print_other_checks(page, report);
        page.say("").line(Strong, format!("{} checked: {}.", count(report.notes, "note"), report.summary()));
        if request.fix.is_some() {
            print_fixed(page, store, fixed);
        } else if report.repairable() > 0 {
            page.say(format!("`brain doctor --fix` offers {}.", count(report.repairable(), "repair")));
        }
    })?;
    Ok(if report.count(Status::Fail) > 0 { Exit::Failed } else { Exit::Done })
}

/// The checks without findings: a line for each that has a remark, and one for all the rest.
fn print_other_checks(page: &mut Page, report: &Report) {
    let mut passed = Vec::new();
    for check in report.checks.iter().filter(|check| check.findings.is_empty()) {
        match &check.detail {
            Some(detail) => {
                page.put(tone(check.status), format!("{:<8}", check.status.label()))
                    .put(Plain, check.title)
                    .line(Muted, format!(": {detail}"));
            }
            None => passed.push(check.name),
        }
    }
    page.put(Good, "ok      ").line(Muted, passed.join(", "));
}

fn print_fixed(page: &mut Page, store: &Store, fixed: &Fixed) {
    for sentence in &fixed.repaired {
        page.line(Good, sentence);
    }
    if fixed.repaired.is_empty() || fixed.submitted.proposal.is_some() {
        print_submitted(page, store, &fixed.submitted);
    }
}

fn tone(status: Status) -> Tone {
    match status {
        Status::Fail => Bad,
        Status::Warn => Warn,
        Status::Skipped => Muted,
        Status::Ok => Good,
    }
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
