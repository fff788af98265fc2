//! `check`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{
    doctor::{print_findings, print_skipped},
    output::{self, Output, Page, Tone::*},
};
use crate::{
    ops::doctor::{
        Finding, Report, Status,
        ci::{self, CheckReport, CheckRequest, sarif},
    },
    store::Store,
    sys::{
        display::count,
        error::{Exit, Result},
    },
};

#[derive(Debug, Args)]
pub struct Check {
    /// A folder in the repository
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// Text, annotations for GitHub Actions, or SARIF 2.1.0
    #[arg(long, default_value = "text")]
    pub format: CheckFormat,
    /// Pass over the findings that this file lists
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write today's findings to the baseline
    #[arg(long, requires = "baseline")]
    pub write_baseline: bool,
    /// Also report the rules that were removed since the branch left this revision
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Count the minor findings too
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Github,
    Sarif,
}

pub fn check(store: &Store, out: Output, args: Check) -> Result<Exit> {
    let Check { format, baseline, write_baseline, base, all, .. } = args;
    let request = CheckRequest { baseline, writes_baseline: write_baseline, base, shows_minor: all };
    let checked = output::with_progress("Reading history", |progress| ci::run(store, &request, progress))?;
    match format {
        CheckFormat::Sarif => Output { json: true }.show(&sarif::of(&checked.report), |_| {}),
        CheckFormat::Github => out.show(&checked, |page| {
            print_annotations(page, &checked.report);
            print_total(page, &checked);
        }),
        CheckFormat::Text => out.show(&checked, |page| {
            print_findings(page, store, &checked.report, usize::MAX, super::doctor::Ids::Hidden);
            let checks = checked.report.checks.iter();
            print_skipped(page, checks.filter(|check| check.needs_history() && checked.not_checked.is_empty()));
            print_total(page, &checked);
        }),
    }?;
    let passes = checked.report.findings().next().is_none() && checked.not_checked.is_empty();
    Ok(if passes { Exit::Done } else { Exit::Failed })
}

fn print_total(page: &mut Page, CheckReport { report, not_checked, baseline }: &CheckReport) {
    page.lines(Bad, not_checked.iter().map(|why| format!("Not checked: {why}.")));
    let (files, known) = (count(report.notes, "file"), report.dismissed.len());
    let total = match baseline {
        Some(file) => format!("{files} checked. Wrote {} to {}.", count(known, "finding"), file.display()),
        None if known > 0 => format!("{files} checked: {}, beside {known} in the baseline.", report.summary()),
        None => format!("{files} checked: {}.", report.summary()),
    };
    page.line(Strong, total);
}

fn print_annotations(page: &mut Page, report: &Report) {
    for check in &report.checks {
        for place in check.findings.iter().flat_map(Finding::each_place) {
            let level = if place.status == Status::Fail { "error" } else { "warning" };
            let (file, title) = (escape_property(&place.path), escape_property(check.title));
            let message = escape(&place.message_with_repair());
            page.say(format!("::{level} file={file},line={},title={title}::{message}", place.line));
        }
        if let Some(why) = check.detail.as_ref().filter(|_| check.was_skipped() && check.needs_history()) {
            page.say(format!("::notice title=Not checked%3A {}::{}", check.name, escape(why)));
        }
    }
}

/// So that a note's text can never be read as a command to the runner.
fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}
