//! `hooks`, `tend`, `drain`, `audit`, `credit` and `capsule`.

use std::time::Duration;

use clap::{
    Subcommand,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};

use super::{
    observe::{self, Observe},
    output::{Output, Page, Tone::*},
};
use crate::{
    agents::{self, Agent},
    hooks::{self, Format},
    ops::{
        background::tend::{
            self, Mission, MissionReport, TendPlan,
            audit::{self, AuditReport, ConversationStatus},
            credit::Credit,
            worker,
        },
        setup::{
            connect::{
                self,
                settings::{SettingsPart, SettingsPlan},
            },
            install::extras::{self, Placed},
        },
    },
    store::Store,
    sys::{
        display::count,
        error::{Code, Error, Exit, Result},
        paths::Paths,
    },
};

/// Rows of one list that are shown to a person; JSON has them all.
const MAX_LISTED: usize = 15;

#[derive(Debug, Subcommand)]
pub enum Agents {
    /// Print, install or remove the hooks that connect an editor
    Hooks {
        #[command(subcommand)]
        action: Option<Hooks>,
        /// The editor
        #[arg(long, global = true, default_value = "claude", value_parser = connectable_agent())]
        tool: &'static Agent,
    },
    /// Serve memory to an agent over MCP, on standard input and output
    Mcp,
    /// Have the model distil queued conversations and tend the notes, as proposals
    #[command(args_conflicts_with_subcommands = true)]
    Tend {
        #[command(subcommand)]
        action: Option<Tend>,
        /// By default, every mission that has cause
        mission: Option<Mission>,
        /// Print exactly what would be sent, and send nothing
        #[arg(long)]
        dry_run: bool,
        /// Do not ask before sending
        #[arg(long, short)]
        yes: bool,
    },
    /// Get a second opinion on running conversations; off until you enable it
    Observe {
        #[command(subcommand)]
        action: Option<Observe>,
    },
    /// Do the worker's round now: archive, save, index, and tend where that is enabled
    Drain,
    /// Show what became of each conversation
    Audit {
        /// Archive and queue the conversations that no hook saw end
        #[arg(long)]
        recover: bool,
    },
    /// Ask the model provider whether it answers, and show the day's budget
    Credit,
    /// Show how often agents use each note, skill, subagent and command
    Utility {
        /// Propose to hide, archive or shorten what costs tokens at every start, and 30 conversations have not used
        #[arg(long)]
        propose: bool,
    },
    /// Print Claude Code's status line
    Statusline,
    /// Print the status for a terminal or menu bar
    Capsule {
        #[arg(long, default_value = "text")]
        format: Format,
    },
}

#[derive(Debug, Subcommand)]
pub enum Hooks {
    /// Merge the hooks into the editor's settings
    Install {
        /// Leave Claude Code's status line alone
        #[arg(long, alias = "no-status-line")]
        no_statusline: bool,
        /// Leave out the MCP server
        #[arg(long)]
        no_mcp: bool,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Take them out again
    Uninstall {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// For the editor: brief the agent
    SessionStart,
    /// For the editor: point to notes that a prompt is about
    Prompt,
    /// For the editor: count changes, and check an edit of memory
    PostTool,
    /// For the editor: a turn has ended
    Stop,
    /// For the editor: archive the conversation so far
    PreCompact,
    /// For the editor: archive the conversation, and save the trunk
    SessionEnd,
}

#[derive(Debug, Subcommand)]
pub enum Tend {
    /// Let the worker send this workspace's conversations and notes to the model
    Enable {
        #[arg(long, short, hide = true)]
        yes: bool,
    },
    /// Stop that
    Disable,
    /// Install the briefs as Claude Code subagents
    Install,
    /// Remove those subagents
    Uninstall,
}

fn connectable_agent() -> impl TypedValueParser<Value = &'static Agent> {
    let names = agents::connectable().map(|agent| PossibleValue::new(agent.id).aliases(agent.aliases.iter().copied()));
    PossibleValuesParser::new(names).try_map(|name| agents::named(&name).ok_or("there is no such agent"))
}

pub fn run(store: &Store, out: Output, command: Agents) -> Result<Exit> {
    match command {
        Agents::Hooks { action: None, tool } => {
            out.print(store, &connect::instructions(store, tool)?, print_instructions)
        }
        Agents::Hooks { action: Some(Hooks::Install { yes, no_statusline, no_mcp }), tool } => {
            let declined = [no_statusline.then_some(SettingsPart::StatusLine), no_mcp.then_some(SettingsPart::Server)];
            let declined: Vec<_> = declined.into_iter().flatten().collect();
            rewire(store, out, SettingsPlan::install(store, tool, &declined)?, yes)
        }
        Agents::Hooks { action: Some(Hooks::Uninstall { yes }), tool } => {
            rewire(store, out, SettingsPlan::uninstall(&store.paths, tool)?, yes)
        }
        Agents::Tend { action: Some(action), .. } => match action {
            Tend::Enable { .. } => out.sum_up(&tend::set_tending(store, true)?, |status| status.sentence.clone()),
            Tend::Disable => out.sum_up(&tend::set_tending(store, false)?, |status| status.sentence.clone()),
            Tend::Install => show_subagents(store, out, "Installed", &extras::set_subagents(&store.paths, true)?),
            Tend::Uninstall => show_subagents(store, out, "Removed", &extras::set_subagents(&store.paths, false)?),
        },
        Agents::Tend { mission, dry_run: true, .. } => {
            let plan = TendPlan::prepare(store, mission)?;
            out.show(&plan, |page| print_requests(page, &plan))
        }
        Agents::Tend { mission, yes, .. } => run_missions(store, out, mission, yes),
        Agents::Drain => drain(store, out),
        Agents::Observe { action } => observe::run(store, out, action),
        Agents::Audit { recover: true } => out.print(store, &audit::recover(store)?, print_audit),
        Agents::Audit { recover: false } => out.print(store, &AuditReport::of(store), print_audit),
        Agents::Credit => credit(store, out),
        Agents::Utility { propose } => super::utility::run(store, out, propose),
        Agents::Hooks { .. } | Agents::Mcp | Agents::Statusline | Agents::Capsule { .. } => {
            Err(Error::new(Code::Usage, "that command is for an editor to run", "See `brain hooks --help`."))
        }
    }
}

pub fn capsule(paths: &Paths, out: Output, format: Format) -> Result<Exit> {
    let capsule = hooks::capsule(paths, format);
    out.show(&capsule, |page| page.verbatim(&capsule.text))
}

fn print_instructions(page: &mut Page, _: &Store, instructions: &connect::Instructions) {
    for snippet in &instructions.connection.files {
        page.line(Accent, format!("# For {}", snippet.file)).verbatim(&format!("{}\n\n", snippet.text.trim_end()));
    }
    page.say(instructions.connection.automatic);
}

fn rewire(store: &Store, out: Output, plan: SettingsPlan, yes: bool) -> Result<Exit> {
    let files = plan.files(&store.paths);
    if plan.changes_anything() {
        for change in plan.changes() {
            out.preview(|page| page.line(Strong, store.paths.tilde(&change.file)).diff(&change.diff));
        }
        out.confirm(yes, &format!("Make this change to {files}?"))?;
    }
    let done = extras::rewire(store, plan)?;
    out.show(&done, |page| {
        let changed = format!("Changed {files}. It applies from the next conversation.");
        page.say(if done.changes_anything() { changed } else { format!("{files} needs no change.") });
        for backup in done.changes().flat_map(|change| &change.backup) {
            page.line(Muted, format!("The old version is in {}.", store.paths.tilde(backup)));
        }
        page.lines(Warn, done.next_step);
    })
}

fn show_subagents(store: &Store, out: Output, verb: &str, placed: &Placed) -> Result<Exit> {
    out.show(placed, |page| {
        page.say(format!("{verb} {}.", count(placed.changed.len(), "subagent")));
        for file in &placed.kept {
            page.say(format!("Left {}, which you edited.", store.paths.tilde(file)));
        }
    })
}

fn print_requests(page: &mut Page, plan: &TendPlan) {
    for call in &plan.requests {
        page.line(Accent, call.mission.name()).verbatim(&call.request.user);
    }
}

fn run_missions(store: &Store, out: Output, mission: Option<Mission>, yes: bool) -> Result<Exit> {
    let plan = TendPlan::prepare(store, mission)?;
    if let Some(question) = plan.question(store)? {
        if !yes {
            out.preview(|page| print_requests(page, &plan));
        }
        out.confirm(yes, &question)?;
    }
    let report = plan.commit(store)?;
    out.show(&report, |page| {
        print_missions(page, &report.outcomes);
        if report.outcomes.is_empty() {
            page.say("There is no cause for that in this workspace, so nothing was sent.");
        }
    })
}

fn print_missions(page: &mut Page, reports: &[MissionReport]) {
    for report in reports {
        let outcome = report.proposal.as_ref().map(|id| format!("see `brain inbox show {id}`"));
        page.put(Accent, format!("{:<11}", report.mission.name())).say(outcome.unwrap_or("nothing to propose".into()));
        page.lines(Muted, report.dropped.iter().map(|dropped| format!("  dropped {dropped}")));
    }
}

fn drain(store: &Store, out: Output) -> Result<Exit> {
    worker::leave_session(Duration::from_secs(u64::from(store.config.worker.deadline_seconds) + 2));
    let drained = worker::drain(store)?;
    out.show(&drained, |page| {
        print_missions(page, &drained.outcomes);
        page.lines(Warn, &drained.errors);
        page.say(if drained.ran { "The round is done." } else { "A worker is running already." });
    })
}

fn print_audit(page: &mut Page, store: &Store, report: &AuditReport) {
    for audited in report.conversations.iter().take(MAX_LISTED) {
        let tone = if audited.status == ConversationStatus::Missed { Warn } else { Accent };
        let remark = audited.reason.as_deref().or(audited.proposal.as_deref()).unwrap_or_default();
        page.put(tone, format!("{:<10}", audited.status))
            .put(Muted, format!("{:<13}", store.clock.ago(audited.at)))
            .put(Plain, audited.path.as_ref().unwrap_or(&audited.project))
            .line(Muted, format!("  {remark}"));
    }
    page.say(report.summary());
    if report.missed > 0 {
        page.line(Muted, "`brain audit --recover` archives those that were missed.");
    }
}

fn credit(store: &Store, out: Output) -> Result<Exit> {
    let credit = Credit::probe(store);
    out.show(&credit, |page| {
        page.say(credit.standing());
        page.say(format!("{}; {} queued.", credit.spend(), count(credit.queued, "conversation")));
    })?;
    Ok(if credit.has_failed() { Exit::Failed } else { Exit::Done })
}
