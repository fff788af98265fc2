//! `leakcheck`, `push` and `sync`.

use clap::Subcommand;

use super::output::{Output, Page, Tone::*};
use crate::{
    ops::share::sync::{
        PushPlan, SyncPlan, leaks,
        opting::{self, AddPlan, Memory, Standing},
        setup::SetupPlan,
    },
    store::{Store, sharing::holding::PrivateNotes},
    sys::{
        display::count,
        error::{Code, Error, Exit, Result},
    },
};

#[derive(Debug, Subcommand)]
pub enum Remote {
    /// Look for secrets in the notes, without printing them
    ///
    /// `brain doctor` reports these too. Use this one to search the trunk's commits as well.
    Leakcheck {
        /// Also check every commit of the trunk
        #[arg(long)]
        history: bool,
    },
    /// Push the trunk to its git remote, after a leak check
    Push {
        /// Do not ask before the first push
        #[arg(long, short)]
        yes: bool,
    },
    /// Keep your machines in step through a git remote; start with `sync setup URL`
    Sync {
        #[command(subcommand)]
        action: Option<Sync>,
        /// Send private notes to this remote, keep them here, or ask, from now on
        #[arg(long, value_name = "CHOICE")]
        private: Option<PrivateNotes>,
        /// Do not ask before the first push
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum Sync {
    /// Start to sync through a private git repository, on your first machine or a further one
    Setup {
        /// An empty repository, or the one that your other machines sync with
        url: String,
        /// Also carry Claude Code's memory of this project; may be repeated
        #[arg(long, value_name = "NAME")]
        project: Vec<String>,
        /// Also carry every agent's global instructions
        #[arg(long)]
        global: bool,
        /// Also carry the global instructions and every project's memory
        #[arg(long, conflicts_with_all = ["project", "global"])]
        all: bool,
        /// Send private notes to this remote, keep them here, or ask, from now on
        #[arg(long, value_name = "CHOICE")]
        private: Option<PrivateNotes>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Sync a project's auto memory, or your global instructions, too
    Add {
        #[command(flatten)]
        memory: SyncedMemory,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Stop syncing them on this machine
    Remove(SyncedMemory),
    /// List the agents' memory that is synced, or that waits for its repository
    List,
}

#[derive(Debug, clap::Args)]
pub struct SyncedMemory {
    /// By default, the working directory's
    pub project: Option<String>,
    /// Every agent's global instruction files
    #[arg(long, conflicts_with = "project")]
    pub global: bool,
}

pub fn run(store: &Store, out: Output, command: Remote) -> Result<Exit> {
    match command {
        Remote::Leakcheck { history } => leakcheck(store, out, history),
        Remote::Push { yes } => {
            let plan = PushPlan::prepare(store)?;
            confirm_first_push(out, &plan, yes)?;
            out.sum_up(&plan.commit(store)?, PushPlan::sentence)
        }
        Remote::Sync { action: None, private, yes } => {
            private.map(|choice| store.set_private_notes(choice)).transpose()?;
            let plan = SyncPlan::prepare(store)?;
            if let Some(push) = &plan.push {
                confirm_first_push(out, push, yes).map_err(|error| plan.received.explain(error))?;
            }
            let report = plan.commit(store)?;
            out.show(&report, |page| page.lines(Plain, report.sentences()))
        }
        Remote::Sync { private: Some(_), .. } => {
            let hint = "Run `brain sync --private CHOICE` by itself, or put it after `setup`.";
            Err(Error::new(Code::Usage, "--private stands before a subcommand", hint))
        }
        Remote::Sync { action: Some(action), .. } => choose_memory(store, out, action),
    }
}

fn leakcheck(store: &Store, out: Output, with_history: bool) -> Result<Exit> {
    let report = leaks::check(store, with_history)?;
    out.show(&report, |page| {
        page.lines(Bad, report.findings.iter().map(|leak| leak.describe(store)));
        let advice = "Revoke each with its provider, take it out of the note, and run `brain forget NOTE`.";
        page.say(if report.findings.is_empty() { "No secret was found." } else { advice });
    })?;
    Ok(if report.findings.is_empty() { Exit::Done } else { Exit::Failed })
}

fn confirm_first_push(out: Output, plan: &PushPlan, yes: bool) -> Result<()> {
    let files = Vec::from_iter(plan.files.iter().cloned());
    if plan.first { confirm_files(out, &plan.labels, &files, &plan.question(), yes) } else { Ok(()) }
}

/// Lists the files that would leave for the first time, and asks. In JSON, `files` are the error's choices.
fn confirm_files(out: Output, labels: &[String], files: &[String], question: &str, yes: bool) -> Result<()> {
    out.preview(|page| page.lines(Plain, labels.iter().map(|file| format!("  {file}"))));
    match out.confirm(yes, question) {
        Err(error) if error.code == Code::Declined && out.json => Err(error.with_choices(files.to_vec())),
        answer => answer,
    }
}

fn choose_memory(store: &Store, out: Output, action: Sync) -> Result<Exit> {
    let memory = |chosen: SyncedMemory| if chosen.global { Memory::Global } else { Memory::OfProject(chosen.project) };
    match action {
        Sync::Setup { url, project, global, all, private, yes } => {
            let of_projects = project.into_iter().map(|name| Memory::OfProject(Some(name)));
            let chosen: Vec<_> = global.then_some(Memory::Global).into_iter().chain(of_projects).collect();
            let mut plan = SetupPlan::prepare(store, &url, &chosen)?;
            plan.private = private;
            if all {
                plan.offers(store).into_iter().for_each(|memory| plan.add(memory));
            }
            if plan.needs_consent() {
                out.preview(|page| page.lines(Warn, plan.held_back()));
                confirm_files(out, &plan.listing(), &plan.files(), &plan.question(), yes)?;
            }
            let report = plan.commit(store)?;
            out.show(&report, |page| {
                page.lines(Plain, report.sentences());
                page.line(
                    Muted,
                    "From now on, run `brain sync`. `brain sync add` carries more of the agents' own memory.",
                );
            })
        }
        Sync::Add { memory: chosen, yes } => {
            let plan = AddPlan::prepare(store, &memory(chosen))?;
            for leak in &plan.held_back {
                store.notify(format!("{leak} stays here until its secret is gone."));
            }
            confirm_files(out, &plan.labels, &plan.files, &plan.question(), yes)?;
            out.sum_up(&plan.commit(store)?, AddPlan::sentence)
        }
        Sync::Remove(chosen) => out.sum_up(&opting::remove(store, &memory(chosen))?, opting::Removed::sentence),
        Sync::List => out.print(store, &opting::list(store)?, print_synced),
    }
}

fn print_synced(page: &mut Page, _: &Store, list: &opting::CarriedList) {
    for one in &list.memory {
        let (tone, standing) = match one.standing {
            Standing::Synced => (Good, "synced     "),
            Standing::Waiting => (Muted, "not here   "),
            Standing::NotAdded => (Warn, "not added  "),
        };
        let remote = one.owner.repository.remote.as_deref().unwrap_or_default();
        page.put(tone, standing)
            .put(Strong, &one.name)
            .line(Muted, format!("  {}  {remote}", count(one.notes, "note")));
    }
    if list.memory.is_empty() {
        page.say("Only the trunk is synced. Add more with `brain sync add PROJECT`, or --global.");
    }
}
