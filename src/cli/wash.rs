//! `wash`.

use std::path::Path;

use super::{
    args::Wash,
    inbox::{print_finding, print_submitted},
    output,
    output::{Output, Page, Tone::*},
    read_input,
};
use crate::{
    checks::{
        gate,
        gate::{Rewrite, Verdict},
    },
    ops::wash::{gauge, gauge::Cost, plan, semantic::RewriteRequest},
    store::{Catalog, Store},
    sys::{
        display::{count, grouped},
        error::{Code, Error, Exit, Result},
        files,
    },
};

/// Files listed for a person; JSON has them all.
const MAX_LISTED: usize = 15;

pub fn wash(store: &Store, out: Output, action: Wash) -> Result<Exit> {
    match action {
        Wash::Gate { before, after } => gate(out, &before, &after),
        Wash::Gauge => gauge(store, out),
        Wash::Plan { paths, semantic: true, dry_run, yes } => tighten(store, out, &paths, dry_run, yes),
        Wash::Plan { paths, .. } => {
            let planned = plan::plan(store, &Catalog::load(store), &paths)?;
            out.show(&planned, |page| {
                for flag in planned.flags.iter().take(MAX_LISTED) {
                    page.put(Muted, "noticed ").say(format!(
                        "{}:{}: {}",
                        store.label(&flag.note),
                        flag.line,
                        flag.message
                    ));
                }
                print_submitted(page, store, &planned.submitted);
                for id in planned.choices.iter().filter(|id| Some(*id) != planned.submitted.proposal.as_ref()) {
                    page.say(format!("Proposal {id} asks about near-duplicates."));
                }
            })
        }
    }
}

fn gauge(store: &Store, out: Output) -> Result<Exit> {
    let gauge = gauge::gauge(store, &Catalog::load(store), false);
    let row = |cost: &Cost| {
        format!("{:>9} {:>8} {:>7}  ", grouped(cost.tokens), grouped(cost.loaded_tokens), grouped(cost.fat_tokens))
    };
    out.show(&gauge, |page| {
        page.line(Muted, "   tokens   loaded     fat  file");
        for file in
            gauge.files.iter().enumerate().filter(|(at, file)| file.loaded || *at < MAX_LISTED).map(|(_, file)| file)
        {
            let unloaded = file.index.as_ref().and_then(|index| Some((index.first_unloaded?, index.unloaded_lines)));
            page.put(Plain, row(&file.cost)).put(Plain, store.label(&file.note));
            page.line(
                Warn,
                unloaded
                    .map(|(first, lines)| format!("  {} from line {first} on never loaded", count(lines, "line")))
                    .unwrap_or_default(),
            );
        }
        page.say("").line(Muted, "   tokens   loaded     fat  project");
        for project in &gauge.projects {
            page.put(Plain, row(&project.cost)).put(Plain, project.project.as_deref().unwrap_or("(none)"));
            page.line(Muted, format!("  {}", count(project.files, "note")));
        }
    })
}

fn tighten(store: &Store, out: Output, paths: &[String], dry_run: bool, yes: bool) -> Result<Exit> {
    let shipment = RewriteRequest::prepare(store, &Catalog::load(store), paths, dry_run)?;
    let preview = |page: &mut Page| {
        shipment.files.iter().for_each(|file| page.line(Accent, store.label(&file.id)).verbatim(&file.text))
    };
    if dry_run {
        return out.show(&shipment, preview);
    }
    if !yes && !out.json {
        output::tell(preview);
    }
    out.confirm(yes || shipment.files.is_empty(), &shipment.question())?;
    let submitted = output::with_progress("Tightening", |progress| shipment.send(store, progress))?;
    out.show(&submitted, |page| print_submitted(page, store, &submitted))
}

pub fn gate(out: Output, before: &Path, after: &Path) -> Result<Exit> {
    let [old, new] = [read_input(before)?, read_input(after)?];
    if old.bytes().len().max(new.bytes().len()) as u64 > files::MAX_NOTE {
        return Err(Error::new(
            Code::TooLarge,
            format!("a note is at most {} MB", files::MAX_NOTE >> 20),
            "Check it in parts.",
        ));
    }
    let rewrite = Rewrite { name: String::new(), before: Some(&old), after: Some(&new) };
    let Verdict { findings, warnings } = gate::check(&[rewrite]).pop().unwrap_or_default();
    #[derive(serde::Serialize)]
    struct Report<'a> {
        pass: bool,
        findings: &'a [gate::Finding],
        warnings: &'a [gate::Finding],
    }
    out.show(&Report { pass: findings.is_empty(), findings: &findings, warnings: &warnings }, |page| {
        findings.iter().for_each(|finding| print_finding(page, finding, false));
        warnings.iter().for_each(|warning| {
            _ = page.put(Warn, "  warning ").say(format!("line {}  {}", warning.line, warning.message))
        });
        match findings.len() {
            0 => page.put(Good, "Pass. ").line(Muted, gate::LIMITS),
            blocking => page.line(Bad, format!("Blocked by {}.", count(blocking, "finding"))),
        };
    })?;
    Ok(if findings.is_empty() { Exit::Done } else { Exit::Failed })
}
