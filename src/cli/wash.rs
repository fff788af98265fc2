//! `wash`.

use std::path::{Path, PathBuf};

use clap::Subcommand;

use super::{
    output::{self, Output, Page, Tone::*},
    proposals::{print_loss, print_slimmed, print_submitted},
    read_input,
};
use crate::{
    checks::gate,
    llm::Purpose,
    ops::{
        doctor,
        inbox::meaning::{self, ModelReport},
        restructure::{
            slim::{self, SlimRequest},
            wash::{
                compare,
                gauge::{self, Cost, Gauge},
                plan::{self, Planned},
                semantic::RewriteRequest,
            },
        },
    },
    store::{Catalog, Store},
    sys::{
        display::{count, grouped},
        error::{Exit, Result},
        paths::Paths,
    },
};

/// Files listed for a person; JSON has them all.
const MAX_LISTED: usize = 15;

#[derive(Debug, Subcommand)]
pub enum Wash {
    /// Show what memory costs, what is loaded at every start, and how much is fat
    Gauge,
    /// Propose a clean-up of these notes or folders, or of all
    Plan {
        paths: Vec<String>,
        /// Have the configured model tighten the prose
        #[arg(long)]
        semantic: bool,
        /// Print exactly what would be sent, and send nothing
        #[arg(long, requires = "semantic")]
        dry_run: bool,
        /// Do not ask before sending
        #[arg(long, short)]
        yes: bool,
    },
    /// Propose moves that lower what is loaded at every start
    Slim {
        /// Instruction files or indexes; by default, all that load here
        #[arg(value_name = "NOTE")]
        notes: Vec<String>,
        /// Stop once no more than this is loaded
        #[arg(long, value_name = "TOKENS")]
        target: Option<usize>,
    },
    /// Compare two texts, and name what the second has lost
    Gate {
        before: PathBuf,
        after: PathBuf,
        /// Also have a local model read the reworded sentences, fetching it the first time
        #[arg(long)]
        meaning: bool,
        /// Do not ask before fetching it
        #[arg(long, short)]
        yes: bool,
    },
    /// Fetch the local model that `--meaning` and the gate.meaning setting use
    Model {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(store: &Store, out: Output, action: Wash) -> Result<Exit> {
    match action {
        // Without `--meaning` it needs no store, and has run already.
        Wash::Gate { before, after, yes, .. } => {
            fetch_model(store, out, yes)?;
            gate(out, &before, &after, Some(&store.paths))
        }
        Wash::Model { yes } => {
            let report = fetch_model(store, out, yes)?;
            let hint = " Use it everywhere with `brain config set gate.meaning true`.";
            let next = if store.config.gate.meaning { "" } else { hint };
            out.say(&report, format!("{} is installed.{next}", report.model))
        }
        Wash::Gauge => out.print(store, &gauge::gauge(store, &Catalog::load(store)), print_gauge),
        Wash::Slim { notes, target } => {
            let request = SlimRequest { notes, target };
            out.print(store, &slim::slim(store, &Catalog::whole(store), &request, doctor::stale_lines)?, print_slimmed)
        }
        Wash::Plan { paths, semantic: false, .. } => {
            out.print(store, &plan::plan(store, &Catalog::whole(store), &paths)?, print_plan)
        }
        Wash::Plan { paths, semantic: true, dry_run, yes } => {
            let purpose = if dry_run { Purpose::Preview } else { Purpose::Send };
            let request = RewriteRequest::prepare(store, &Catalog::load(store), &paths, purpose)?;
            if dry_run {
                return out.print(store, &request, print_request);
            }
            if !yes {
                out.preview(|page| print_request(page, store, &request));
            }
            out.confirm(yes || request.files.is_empty(), &request.question())?;
            let submitted = output::with_progress("Tightening", |progress| request.send(store, progress))?;
            out.print(store, &submitted, print_submitted)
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
    for (_, file) in gauge.files.iter().enumerate().filter(|(at, file)| *at < MAX_LISTED || file.loaded) {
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

fn fetch_model(store: &Store, out: Output, yes: bool) -> Result<ModelReport> {
    if let Some(question) = meaning::download_question(&store.paths) {
        store.require_person("download a model")?;
        out.confirm(yes, &question)?;
    }
    output::with_progress("Fetching the model, in KB", |progress| meaning::fetch_model(&store.paths, progress))
}

/// With `model`, the local model that is installed there reads too.
pub fn gate(out: Output, before: &Path, after: &Path, model: Option<&Paths>) -> Result<Exit> {
    let (before, after) = (read_input(before)?, read_input(after)?);
    let report = output::with_progress("Reading sentences", |progress| {
        compare::compare(&before, &after, model.map(|paths| compare::WithModel { paths, progress }))
    })?;
    out.show(&report, |page| {
        for loss in &report.losses {
            print_loss(page, loss, "");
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
