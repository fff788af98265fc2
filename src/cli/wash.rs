//! `wash`.

use crate::ops::wash::semantic::Purpose;
use std::path::Path;

use super::{
    args::Wash,
    inbox::{print_finding, print_submitted},
    output,
    output::{Output, Page, Tone::*},
    read_input,
};
use crate::{
    checks::gate,
    ops::wash::{
        compare,
        gauge::{self, Cost, Gauge},
        plan::{self, Planned},
        semantic::RewriteRequest,
    },
    store::{Catalog, Store},
    sys::{
        display::{count, grouped},
        error::{Exit, Result},
    },
};

/// Files listed for a person; JSON has them all.
const MAX_LISTED: usize = 15;

pub fn wash(store: &Store, out: Output, action: Wash) -> Result<Exit> {
    match action {
        Wash::Gate { before, after } => gate(out, &before, &after),
        Wash::Gauge => {
            let gauge = gauge::gauge(store, &Catalog::load(store));
            out.show(&gauge, |page| print_gauge(page, store, &gauge))
        }
        Wash::Plan { paths, semantic: false, .. } => {
            let planned = plan::plan(store, &Catalog::load(store), &paths)?;
            out.show(&planned, |page| print_plan(page, store, &planned))
        }
        Wash::Plan { paths, semantic: true, dry_run, yes } => {
            let purpose = if dry_run { Purpose::Preview } else { Purpose::Send };
            let request = RewriteRequest::prepare(store, &Catalog::load(store), &paths, purpose)?;
            if dry_run {
                return out.show(&request, |page| print_request(page, store, &request));
            }
            if !yes && !out.json {
                output::tell(|page| print_request(page, store, &request));
            }
            out.confirm(yes || request.files.is_empty(), &request.question())?;
            let submitted = output::with_progress("Tightening", |progress| request.send(store, progress))?;
            out.show(&submitted, |page| print_submitted(page, store, &submitted))
        }
    }
}

fn print_plan(page: &mut Page, store: &Store, planned: &Planned) {
    for flag in planned.flags.iter().take(MAX_LISTED) {
        page.put(Muted, "noticed ").say(format!("{}:{}: {}", store.label(&flag.note), flag.line, flag.message));
    }
    print_submitted(page, store, &planned.submitted);
    if let Some(id) = &planned.choices
        && planned.choices != planned.submitted.proposal
    {
        page.say(format!("Proposal {id} asks about near-duplicates."));
    }
}

fn print_gauge(page: &mut Page, store: &Store, gauge: &Gauge) {
    let columns = |cost: &Cost| {
        format!("{:>9} {:>8} {:>7}  ", grouped(cost.tokens), grouped(cost.loaded_tokens), grouped(cost.fat_tokens))
    };
    page.line(Muted, "   tokens   loaded     fat  file");
    for (position, file) in gauge.files.iter().enumerate() {
        if position >= MAX_LISTED && !file.loaded {
            continue;
        }
        page.put(Plain, columns(&file.cost)).put(Plain, store.label(&file.note));
        if let Some(index) = &file.index
            && let Some(first) = index.first_unloaded
        {
            page.put(Warn, format!("  {} from line {first} on never loaded", count(index.unloaded_lines, "line")));
        }
        page.say("");
    }
    page.say("").line(Muted, "   tokens   loaded     fat  project");
    for project in &gauge.projects {
        page.put(Plain, columns(&project.cost)).put(Plain, project.project.as_deref().unwrap_or("(none)"));
        page.line(Muted, format!("  {}", count(project.files, "note")));
    }
}

fn print_request(page: &mut Page, store: &Store, request: &RewriteRequest) {
    for file in &request.files {
        page.line(Accent, store.label(&file.id)).verbatim(&file.text);
    }
}

pub fn gate(out: Output, before: &Path, after: &Path) -> Result<Exit> {
    let report = compare::compare(&read_input(before)?, &read_input(after)?)?;
    out.show(&report, |page| {
        for finding in &report.findings {
            print_finding(page, finding);
        }
        for warning in &report.warnings {
            page.put(Warn, "  warning ").say(format!("line {}  {}", warning.line, warning.message));
        }
        if report.pass {
            page.put(Good, "Pass. ").line(Muted, gate::LIMITS);
        } else {
            page.line(Bad, format!("Blocked by {}.", count(report.findings.len(), "finding")));
        }
    })?;
    Ok(if report.pass { Exit::Done } else { Exit::Failed })
}
