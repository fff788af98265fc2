//! `knit`, `leakcheck`, `push` and `sync`.

use std::path::Path;

use serde_json::json;

use super::{
    args::{Keep, Knit},
    inbox::{print_conflict, print_submitted},
    output,
    output::{Output, Page, Tone::*},
    read_input,
};
use crate::{
    ops::{
        inbox,
        inbox::Choice,
        knit::{pull, share, share::Outgoing},
        sync,
        sync::{PushPlan, leaks},
    },
    store::{Commits, GitHistory, Store},
    sys::{
        display::count,
        error::{Code, Error, Exit, Result},
    },
};

pub fn knit(store: &Store, out: Output, action: Knit) -> Result<Exit> {
    match action {
        Knit::Share { project, file, include, days, dry_run, yes } => {
            let outgoing = Outgoing::prepare(store, &project, &include)?;
            if dry_run {
                return out.show(&outgoing, |page| preview(page, store, &outgoing));
            }
            store.require_person("share memory")?;
            if !out.json {
                output::tell(|page| preview(page, store, &outgoing));
            }
            out.confirm(yes || outgoing.included.is_empty(), &outgoing.question(file.as_deref()))?;
            let sent = outgoing.send(store, file.as_deref(), days)?;
            out.show(&sent, |page| page.verbatim(&sent.instructions()))
        }
        Knit::Pull { code, file, project } => receive(store, out, &code, file.as_deref(), project.as_deref()),
        Knit::Resolve { conflict, keep, text } => {
            let choice = match keep {
                Some(Keep::Mine) => Some(Choice::Mine),
                Some(Keep::Theirs) => Some(Choice::Theirs),
                Some(Keep::Both) => Some(Choice::Both),
                Some(Keep::Later) => None,
                None => text.map(Choice::Edited),
            };
            let summary = pull::resolve(store, &conflict, choice)?.summary();
            let report =
                json!({ "proposal": summary.id, "conflict": conflict, "open_conflicts": summary.open_conflicts });
            out.show(&report, |page| {
                _ = page.say(format!(
                    "Recorded; {} left. Apply with `brain inbox accept {}`.",
                    summary.open_conflicts, summary.id
                ))
            })
        }
        Knit::Review => {
            let asking =
                inbox::waiting(store)?.0.into_iter().filter(|assessed| !assessed.proposal.questions.is_empty());
            let proposals: Vec<_> = asking.map(|assessed| assessed.shown(store)).collect();
            let conflicts: Vec<_> = proposals.iter().flat_map(|shown| &shown.conflicts).collect();
            out.show(&json!({ "proposals": proposals, "conflicts": conflicts }), |page| {
                conflicts.iter().for_each(|conflict| print_conflict(page, store, conflict));
                page.say(format!("{} in {}.", count(conflicts.len(), "conflict"), count(proposals.len(), "proposal")));
            })
        }
        Knit::List => {
            let shares = share::list(store);
            out.show(&json!({ "shares": shares }), |page| {
                shares.iter().for_each(|share| {
                    _ = page
                        .put(Accent, &share.id)
                        .put(Strong, format!("  {}  ", share.project))
                        .line(Muted, share.describe(store))
                });
                if shares.is_empty() {
                    page.say("Nothing is shared. Share a project with `brain knit share PROJECT`.");
                }
            })
        }
        Knit::Revoke { id, .. } => {
            let revoked = share::revoke(store, &id)?;
            out.show(&revoked, |page| _ = page.say(&revoked.message))
        }
    }
}

fn preview(page: &mut Page, store: &Store, outgoing: &Outgoing) {
    for included in &outgoing.included {
        page.put(Good, "goes      ")
            .line(Strong, store.label(&included.note))
            .verbatim(&format!("{}\n", included.text));
    }
    for stripped in &outgoing.stripped {
        page.put(Warn, "stripped  ").say(format!(
            "{}:{}: {}",
            store.label(&stripped.note),
            stripped.line,
            stripped.reason
        ));
        stripped.text.iter().for_each(|text| page.verbatim(text));
    }
}

fn receive(store: &Store, out: Output, code: &str, file: Option<&Path>, project: Option<&str>) -> Result<Exit> {
    let code = if code == "-" { read_input("-".as_ref())?.into_text() } else { code.to_owned() };
    let sealed = file.map(read_input).transpose()?.map(|source| source.into_text());
    let pulled = pull::pull(store, &pull::fetch(store, &code, sealed)?, project)?;
    out.show(&pulled, |page| {
        page.say(pulled.sentence());
        pulled.conflicts.iter().for_each(|conflict| print_conflict(page, store, conflict));
        print_submitted(page, store, &pulled.submitted);
    })
}

pub fn leakcheck(store: &Store, out: Output, with_history: bool) -> Result<Exit> {
    let mut findings = leaks::in_notes(store);
    let has_history = matches!(store.git_history(), GitHistory::On | GitHistory::NotAdopted);
    if with_history && has_history {
        findings.extend(leaks::in_commits(store, Commits::All)?.into_found());
    } else if with_history {
        store.notify("The trunk has no git history of its own, so only the notes were checked.".into());
    }
    out.show(&json!({ "findings": findings, "history": with_history && has_history }), |page| {
        findings.iter().for_each(|leak| _ = page.line(Bad, leak.describe(store)));
        page.say(if findings.is_empty() {
            "No secret was found."
        } else {
            "Revoke each with its provider, take it out of the note, and run `brain forget NOTE`."
        });
    })?;
    Ok(if findings.is_empty() { Exit::Done } else { Exit::Failed })
}

fn depart(store: &Store, out: Output, yes: bool) -> Result<(PushPlan, String)> {
    let departure = PushPlan::prepare(store)?;
    if departure.first && !out.json {
        output::tell(|page| departure.files.iter().for_each(|file| _ = page.say(format!("  {file}"))));
    }
    let with_files = |error: Error| {
        if error.code == Code::Declined && out.json {
            error.with_choices(departure.files.iter().cloned().collect())
        } else {
            error
        }
    };
    out.confirm(yes || !departure.first, &departure.question()).map_err(with_files)?;
    departure.send(store).map(|sentence| (departure, sentence))
}

pub fn push(store: &Store, out: Output, yes: bool) -> Result<Exit> {
    let (departure, sentence) = depart(store, out, yes)?;
    out.show(&departure, |page| _ = page.say(sentence))
}

pub fn sync(store: &Store, out: Output, yes: bool) -> Result<Exit> {
    let arrival = sync::receive(store)?;
    let after_merge =
        |error: Error| Error { hint: format!("{} {}", arrival.sentences().join(" "), error.hint), ..error };
    let (pushed, sentence) =
        arrival.proposal.is_none().then(|| depart(store, out, yes)).transpose().map_err(after_merge)?.unzip();
    let mut report = json!(arrival);
    report["pushed"] = json!(pushed);
    out.show(&report, |page| {
        arrival.sentences().into_iter().chain(sentence).for_each(|sentence| _ = page.say(sentence))
    })
}
