//! `knit`, `leakcheck`, `push` and `sync`.

use std::path::Path;

use super::{
    args::{Keep, Knit},
    inbox::{print_conflict, print_submitted},
    output,
    output::{Output, Page, Tone::*},
    read_input,
};
use crate::{
    ops::{
        inbox::Choice,
        knit::{
            pull, review, share,
            share::{ShareList, SharePlan},
        },
        sync::{PushPlan, SyncPlan, leaks, leaks::LeakScope},
    },
    store::Store,
    sys::{
        display::count,
        error::{Code, Exit, Result},
    },
};

pub fn knit(store: &Store, out: Output, action: Knit) -> Result<Exit> {
    match action {
        Knit::Share { project, file, include, days, dry_run, yes } => {
            let plan = SharePlan::prepare(store, &project, &include)?;
            if dry_run {
                return out.show(&plan, |page| print_share(page, store, &plan));
            }
            SharePlan::require_person(store)?;
            if !out.json {
                output::tell(|page| print_share(page, store, &plan));
            }
            out.confirm(yes || plan.included.is_empty(), &plan.question(file.as_deref()))?;
            let sent = plan.send(store, file.as_deref(), days)?;
            out.show(&sent, |page| page.verbatim(&sent.instructions()))
        }
        Knit::Pull { code, file, project } => pull(store, out, &code, file.as_deref(), project.as_deref()),
        Knit::Resolve { conflict, keep, text } => {
            let choice = match keep {
                Some(Keep::Mine) => Some(Choice::Mine),
                Some(Keep::Theirs) => Some(Choice::Theirs),
                Some(Keep::Both) => Some(Choice::Both),
                Some(Keep::Later) => None,
                None => text.map(Choice::Edited),
            };
            let resolved = review::resolve(store, &conflict, choice)?;
            out.show(&resolved, |page| {
                page.say(format!(
                    "Recorded; {} left. Apply with `brain inbox accept {}`.",
                    resolved.open_conflicts, resolved.proposal
                ));
            })
        }
        Knit::Review => {
            let waiting = review::waiting(store)?;
            out.show(&waiting, |page| {
                for conflict in &waiting.conflicts {
                    print_conflict(page, store, conflict);
                }
                let conflicts = count(waiting.conflicts.len(), "conflict");
                page.say(format!("{conflicts} in {}.", count(waiting.proposals.len(), "proposal")));
            })
        }
        Knit::List => {
            let list = ShareList::of(store);
            out.show(&list, |page| {
                for share in &list.shares {
                    page.put(Accent, &share.id)
                        .put(Strong, format!("  {}  ", share.project))
                        .line(Muted, share.describe(store));
                }
                if list.shares.is_empty() {
                    page.say("Nothing is shared. Share a project with `brain knit share PROJECT`.");
                }
            })
        }
        Knit::Revoke { id, .. } => {
            let revoked = share::revoke(store, &id)?;
            out.show(&revoked, |page| {
                page.say(&revoked.message);
            })
        }
    }
}

fn print_share(page: &mut Page, store: &Store, plan: &SharePlan) {
    for included in &plan.included {
        page.put(Good, "goes      ").line(Strong, store.label(&included.note));
        page.verbatim(&format!("{}\n", included.text));
    }
    for stripped in &plan.stripped {
        let note = store.label(&stripped.note);
        page.put(Warn, "stripped  ").say(format!("{note}:{}: {}", stripped.line, stripped.reason));
        if let Some(text) = &stripped.text {
            page.verbatim(text);
        }
    }
}

fn pull(store: &Store, out: Output, code: &str, file: Option<&Path>, project: Option<&str>) -> Result<Exit> {
    let code = if code == "-" { read_input("-".as_ref())?.into_text() } else { code.to_owned() };
    let sealed = file.map(read_input).transpose()?.map(|source| source.into_text());
    let bundle = pull::fetch(store, &code, sealed)?;
    let pulled = pull::pull(store, &bundle, project)?;
    out.show(&pulled, |page| {
        page.say(pulled.sentence());
        for conflict in &pulled.conflicts {
            print_conflict(page, store, conflict);
        }
        print_submitted(page, store, &pulled.submitted);
    })
}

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

/// Lists the files of a first push, and asks. In JSON they are the error's choices.
fn confirm_push(out: Output, plan: &PushPlan, yes: bool) -> Result<()> {
    if !out.json {
        output::tell(|page| {
            for file in &plan.files {
                page.say(format!("  {file}"));
            }
        });
    }
    match out.confirm(yes, &plan.question()) {
        Err(error) if error.code == Code::Declined && out.json => {
            Err(error.with_choices(plan.files.iter().cloned().collect()))
        }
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
