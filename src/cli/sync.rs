//! `leakcheck`, `push` and `sync`.

use super::{
    args::{Sync, SyncedMemory},
    output::{self, Output, Tone::*},
};
use crate::{
    ops::share::sync::{
        PushPlan, SyncPlan,
        leaks::{self, LeakScope},
        opting::{self, AddPlan, Memory, Standing},
    },
    store::Store,
    sys::{
        display::count,
        error::{Code, Exit, Result},
    },
};

pub fn leakcheck(store: &Store, out: Output, with_history: bool) -> Result<Exit> {
    let report = leaks::check(store, if with_history { LeakScope::NotesAndHistory } else { LeakScope::Notes })?;
    out.show(&report, |page| {
        for leak in &report.findings {
            page.line(Bad, leak.describe(store));
        }
        page.say(if report.findings.is_empty() {
            "No secret was found."
        } else {
            "Revoke each with its provider, take it out of the note, and run `brain forget NOTE`."
        });
    })?;
    Ok(if report.findings.is_empty() { Exit::Done } else { Exit::Failed })
}

fn confirm_push(out: Output, plan: &PushPlan, yes: bool) -> Result<()> {
    confirm_files(out, &Vec::from_iter(plan.files.iter().cloned()), &plan.question(), yes)
}

/// Lists the files that would leave for the first time, and asks. In JSON they are the error's choices.
fn confirm_files(out: Output, files: &[String], question: &str, yes: bool) -> Result<()> {
    if !out.json {
        output::tell(|page| {
            for file in files {
                page.say(format!("  {file}"));
            }
        });
    }
    match out.confirm(yes, question) {
        Err(error) if error.code == Code::Declined && out.json => Err(error.with_choices(files.to_vec())),
        answer => answer,
    }
}

pub fn push(store: &Store, out: Output, yes: bool) -> Result<Exit> {
    let plan = PushPlan::prepare(store)?;
    if plan.first {
        confirm_push(out, &plan, yes)?;
    }
    let report = plan.commit(store)?;
    out.show(&report, |page| {
        page.say(report.sentence());
    })
}

pub fn sync(store: &Store, out: Output, yes: bool) -> Result<Exit> {
    let plan = SyncPlan::prepare(store)?;
    if let Some(push) = plan.push_to_confirm() {
        confirm_push(out, push, yes).map_err(|error| plan.received.explain(error))?;
    }
    let report = plan.commit(store)?;
    out.show(&report, |page| {
        for sentence in report.sentences() {
            page.say(sentence);
        }
    })
}

pub fn choose(store: &Store, out: Output, action: Sync) -> Result<Exit> {
    let memory = |chosen: SyncedMemory| if chosen.global { Memory::Global } else { Memory::OfProject(chosen.project) };
    match action {
        Sync::Add { memory: chosen, yes } => {
            let plan = AddPlan::prepare(store, &memory(chosen))?;
            for leak in &plan.held_back {
                store.notify(format!("{leak} stays here until its secret is gone."));
            }
            confirm_files(out, &plan.files, &plan.question(), yes)?;
            let added = plan.commit(store)?;
            out.say(&added, added.sentence())
        }
        Sync::Remove(chosen) => {
            let removed = opting::remove(store, &memory(chosen))?;
            out.say(&removed, removed.sentence())
        }
        Sync::List => {
            let list = opting::list(store)?;
            out.show(&list, |page| {
                for one in &list.memory {
                    let (tone, standing) = match one.standing {
                        Standing::Synced => (Good, "synced     "),
                        Standing::Waiting => (Muted, "not here   "),
                        Standing::NotAdded => (Warn, "not added  "),
                    };
                    page.put(tone, standing).put(Strong, &one.name).line(
                        Muted,
                        format!(
                            "  {}  {}",
                            count(one.notes, "note"),
                            one.owner.repository.remote.as_deref().unwrap_or_default()
                        ),
                    );
                }
                if list.memory.is_empty() {
                    page.say("Only the trunk is synced. Add more with `brain sync add PROJECT`, or --global.");
                }
            })
        }
    }
}
