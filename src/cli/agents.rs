//! `hooks`, `tend`, `drain`, `audit`, `credit`, `utility` and `capsule`.

use std::time::Duration;

use serde_json::json;

use super::{
    args::{Agents, Hooks, Tend},
    output,
    output::{Output, Page, Tone::*},
};
use crate::{
    hooks,
    hooks::Format,
    llm::Client,
    ops::{
        connect::{briefs, owned, print, settings::Plan},
        install::{Extra, Receipt},
        tend,
        tend::{Mission, MissionRequest, Outcome, audit, audit::Standing, credit::Credit, worker},
    },
    store::{
        Catalog, Store,
        activity::{usage::Utility, worker_status::WorkerStatus, workspace},
    },
    sys::{
        display::count,
        error::{Code, Error, Exit, Result},
        paths::Paths,
        process,
    },
};

/// Rows of one list that are shown to a person; JSON has them all.
const MAX_LISTED: usize = 15;

pub fn perform(store: &Store, out: Output, command: Agents) -> Result<Exit> {
    match command {
        Agents::Hooks { action: None, tool } => {
            let instructions = print::instructions(store, tool);
            out.show(&instructions, |page| {
                instructions.files.iter().for_each(|snippet| {
                    page.line(Accent, format!("# For {}", snippet.file))
                        .verbatim(&format!("{}\n\n", snippet.text.trim_end()))
                });
                page.say(instructions.automatic);
            })
        }
        Agents::Hooks { action: Some(Hooks::Install { yes }), tool: print::Tool::Claude } => {
            rewire(store, out, Plan::install(store, true, true)?, yes)
        }
        Agents::Hooks { action: Some(Hooks::Uninstall { yes }), tool: print::Tool::Claude } => {
            rewire(store, out, Plan::uninstall(&store.paths)?, yes)
        }
        Agents::Tend { action: Some(action), .. } => set_up(store, out, &action),
        Agents::Tend { mission, dry_run, yes, .. } => run_missions(store, out, mission, dry_run, yes),
        Agents::Drain => {
            // A hook's worker leaves the editor's session, so that closing the terminal does not end it.
            _ = rustix::process::setsid();
            process::exit_after(Duration::from_secs(u64::from(store.config.worker.deadline_seconds) + 2), || {});
            let drained = worker::drain(store)?;
            out.show(&drained, |page| {
                drained.outcomes.iter().for_each(|outcome| print_outcome(page, outcome));
                drained.errors.iter().for_each(|error| _ = page.line(Warn, error));
                page.say(if drained.ran { "The round is done." } else { "A worker is running already." });
            })
        }
        Agents::Observe { action } => super::observe::observe(store, out, action),
        Agents::Audit { recover } => show_audit(store, out, recover),
        Agents::Credit => {
            let credit = Credit::of(store, true);
            out.show(&credit, |page| {
                _ = page.say(credit.standing()).say(format!(
                    "{}; {} queued.",
                    credit.spend(),
                    count(credit.queued, "conversation")
                ))
            })?;
            Ok(if credit.model.is_some() && credit.available == Some(false) { Exit::Failed } else { Exit::Done })
        }
        Agents::Utility => {
            let utility = Utility::of(&store.paths, &Catalog::load(store));
            out.show(&utility, |page| {
                for (title, list) in [
                    ("Most used", &utility.most_used),
                    ("Suggested, never opened", &utility.never_opened),
                    ("Unused", &utility.unused),
                ] {
                    page.line(Strong, format!("{title}: {}", list.len()));
                    list.iter().take(MAX_LISTED).for_each(|counted| {
                        _ = page
                            .put(Plain, format!("  {}  ", store.label(&counted.note)))
                            .line(Muted, counted.usage.words())
                    });
                }
            })
        }
        Agents::Hooks { .. } | Agents::Mcp | Agents::Statusline | Agents::Capsule { .. } => Err(Error::new(
            Code::Usage,
            "only Claude Code's settings are installed for you",
            "Print another tool's with `brain hooks --tool cursor`, codex or gemini.",
        )),
    }
}

pub fn capsule(paths: &Paths, out: Output, format: Format) -> Result<Exit> {
    let pulse = WorkerStatus::read(paths);
    let text = hooks::capsule(&pulse, format);
    out.show(&json!({ "activity": pulse.activity, "inbox": pulse.inbox, "text": text }), |page| page.verbatim(&text))
}

fn rewire(store: &Store, out: Output, plan: Plan, yes: bool) -> Result<Exit> {
    let file = store.paths.tilde(&plan.file);
    if plan.changed && !out.json {
        output::tell(|page| page.diff(&plan.diff));
    }
    out.confirm(yes || !plan.changed, &format!("Make this change to {file}?"))?;
    let done = crate::ops::install::rewire(store, plan)?;
    out.show(&done, |page| {
        page.say(if done.changed {
            format!("Changed {file}. It applies from the next conversation.")
        } else {
            format!("{file} needs no change.")
        });
        done.backup
            .iter()
            .for_each(|backup| _ = page.line(Muted, format!("The old version is in {}.", store.paths.tilde(backup))));
    })
}

fn set_up(store: &Store, out: Output, action: &Tend) -> Result<Exit> {
    if matches!(action, Tend::Install | Tend::Uninstall) {
        let is_wanted = matches!(action, Tend::Install);
        let placed = owned::place(
            &store.paths,
            Extra::Agents.name(),
            if is_wanted { briefs::subagents(&store.paths) } else { Vec::new() },
        )?;
        Receipt::choose(&store.paths, &[Extra::Agents], is_wanted)?;
        return out.show(&placed, |page| {
            page.say(format!(
                "{} {}.",
                if matches!(action, Tend::Install) { "Installed" } else { "Removed" },
                count(placed.changed.len(), "subagent")
            ));
            placed
                .kept
                .iter()
                .for_each(|file| _ = page.say(format!("Left {}, which you edited.", store.paths.tilde(file))));
        });
    }
    let (is_on, top) =
        (tend::set_consent(store, matches!(action, Tend::Enable { .. }))?.tend, workspace::top(&store.paths.cwd));
    let sentence = match (is_on, Client::new(store)) {
        (false, _) => "is off. Conversations are still archived, and nothing is sent.".into(),
        (_, Ok(client)) => {
            format!("is on. Excerpts of its conversations, and its notes, will go to {}.", client.destination())
        }
        (_, Err(error)) => format!("is on, but {error}"),
    };
    out.show(&json!({ "workspace": top.to_string_lossy(), "enabled": is_on }), |page| {
        _ = page.say(format!("Tending in {} {sentence}", store.paths.tilde(&top)))
    })
}

fn run_missions(store: &Store, out: Output, mission: Option<Mission>, dry_run: bool, yes: bool) -> Result<Exit> {
    let mut errands = Vec::new();
    for mission in Mission::all().iter().filter(|own| mission.is_none_or(|wanted| wanted == **own)) {
        errands.extend(MissionRequest::prepare(store, *mission)?);
    }
    let preview = |page: &mut Page| {
        errands.iter().for_each(|errand| page.line(Accent, errand.mission.name()).verbatim(&errand.request.user))
    };
    if dry_run {
        let requests: Vec<_> = errands.iter().map(|errand| json!({ "mission": errand.mission, "system": errand.request.system, "text": errand.request.user })).collect();
        return out.show(&json!({ "requests": requests }), preview);
    }
    let destination = Client::new(store)?.destination();
    if !errands.is_empty() && tend::needs_consent(store)? {
        if !yes && !out.json {
            output::tell(preview);
        }
        out.confirm(yes, &format!("Tending is off or muted here. Send this to {destination} all the same?"))?;
    }
    let outcomes = errands.into_iter().map(|errand| errand.run(store, None)).collect::<Result<Vec<_>>>()?;
    out.show(
        &json!({ "proposal": outcomes.iter().find_map(|outcome| outcome.proposal.as_ref()), "outcomes": outcomes }),
        |page| {
            outcomes.iter().for_each(|outcome| print_outcome(page, outcome));
            if outcomes.is_empty() {
                page.say("There is no cause for that in this workspace, so nothing was sent.");
            }
        },
    )
}

fn print_outcome(page: &mut Page, outcome: &Outcome) {
    page.put(Accent, format!("{:<11}", outcome.mission.name())).say(
        outcome.proposal.as_ref().map_or("nothing to propose".into(), |id| format!("see `brain inbox show {id}`")),
    );
    outcome.dropped.iter().for_each(|dropped| _ = page.line(Muted, format!("  dropped {dropped}")));
}

fn show_audit(store: &Store, out: Output, recover: bool) -> Result<Exit> {
    if recover && audit::recover(store)? > 0 {
        worker::wake(store)?;
    }
    let all = audit::conversations(store);
    let (mut report, counts) = (
        json!({ "conversations": all }),
        Standing::ALL.map(|standing| (standing.label(), audit::count(&all, standing))),
    );
    counts.iter().for_each(|(label, number)| report[label] = json!(number));
    out.show(&report, |page| {
        for audited in all.iter().take(MAX_LISTED) {
            page.put(
                if audited.status == Standing::Missed { Warn } else { Accent },
                format!("{:<10}", audited.status.label()),
            )
            .put(Muted, format!("{:<13}", store.clock.ago(audited.at)));
            page.put(Plain, audited.path.as_ref().unwrap_or(&audited.project)).line(
                Muted,
                format!("  {}", audited.reason.as_ref().or(audited.proposal.as_ref()).map_or("", String::as_str)),
            );
        }
        page.say(counts.map(|(label, number)| format!("{number} {label}")).join(", "));
        if audit::count(&all, Standing::Missed) > 0 {
            page.line(Muted, "`brain audit --recover` archives those that were missed.");
        }
    })
}
