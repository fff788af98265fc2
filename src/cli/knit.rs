//! `knit`.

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
        share::knit::{
            Candidate, Verdict, pull, review,
            share::{self, ShareList, SharePlan, ShareRequest},
        },
    },
    store::Store,
    sys::{
        display::count,
        error::{Code, Error, Exit, Result},
    },
};

pub fn knit(store: &Store, out: Output, action: Knit) -> Result<Exit> {
    match action {
        Knit::Share { project, file, only, except, include, all, full, days, dry_run, yes } => {
            let plan = SharePlan::prepare(store, &ShareRequest { project, all, only, except, include })?;
            if dry_run {
                return out.show(&plan, |page| {
                    print_share(page, store, &plan, full);
                    page.line(Strong, plan.question(file.as_deref()));
                });
            }
            SharePlan::require_person(store)?;
            if !out.json {
                output::tell(|page| print_share(page, store, &plan, full));
            }
            out.confirm(yes || plan.included.is_empty(), &plan.question(file.as_deref()))?;
            let sent = plan.send(store, file.as_deref(), days)?;
            out.show(&sent, |page| page.verbatim(&sent.instructions()))
        }
        Knit::Pull { code, file, project } => pull(store, out, &code, file.as_deref(), project.as_deref()),
        Knit::Resolve { conflict, note, keep, text } => {
            let choice = match keep {
                Some(Keep::Mine | Keep::First) => Some(Choice::Mine),
                Some(Keep::Theirs | Keep::Second) => Some(Choice::Theirs),
                Some(Keep::Both) => Some(Choice::Both),
                Some(Keep::Later) => None,
                None => text.map(Choice::Edited),
            };
            let resolved = match choice {
                Some(Choice::Edited(_)) | None if conflict == review::ALL => {
                    return Err(Error::new(
                        Code::Usage,
                        "`all` takes one side for each",
                        "Give --keep mine, theirs or both.",
                    ));
                }
                Some(choice) if conflict == review::ALL => review::resolve_all(store, note.as_deref(), &choice)?,
                _ => review::resolve(store, &conflict, choice)?,
            };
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

/// A line for each note, and one for each fact that is worth a look. With `full`, every fact is.
fn print_share(page: &mut Page, store: &Store, plan: &SharePlan, full: bool) {
    const MAX_REMARKS: usize = 3;
    for of_note in plan.facts.chunk_by(|a, b| a.note == b.note) {
        let tally = |test: fn(&Candidate) -> bool| of_note.iter().filter(|one| test(one)).count();
        let (going, new) = (tally(|one| one.verdict == Verdict::Goes), tally(|one| one.is_new));
        let is_unticked = tally(|one| matches!(one.verdict, Verdict::Unticked | Verdict::Offered)) == of_note.len();
        let (tone, fate) = if going > 0 {
            (Good, "goes      ")
        } else if is_unticked {
            (Muted, "left out  ")
        } else {
            (Warn, "stripped  ")
        };
        let share = if going == of_note.len() {
            count(going, "fact")
        } else {
            format!("{going} of {}", count(of_note.len(), "fact"))
        };
        page.put(tone, fate).put(Strong, store.label(&of_note[0].note));
        match of_note {
            [only] if only.text.is_empty() => {
                page.line(Muted, format!("  {}", only.reason.as_deref().unwrap_or_default()))
            }
            _ => page.line(Muted, format!("  {share}{}", if new > 0 { format!(", {new} new") } else { String::new() })),
        };
        let is_notable = |one: &&Candidate| match one.verdict {
            _ if one.text.is_empty() => false,
            Verdict::Goes => full || one.caution.is_some(),
            Verdict::Unticked => full,
            Verdict::Offered | Verdict::Stripped => true,
        };
        let notable: Vec<_> = of_note.iter().filter(is_notable).collect();
        for one in notable.iter().take(if full { usize::MAX } else { MAX_REMARKS }) {
            let remark =
                one.reason.as_deref().or(one.caution.as_deref()).unwrap_or(if one.is_new { "new" } else { "" });
            page.put(Accent, format!("  {:<8}", one.id))
                .put(Muted, format!("  line {}  ", one.line))
                .line(Warn, remark);
            if one.verdict == Verdict::Offered || full && one.verdict != Verdict::Stripped {
                page.verbatim(&format!("{}\n", one.text));
            }
        }
        if !full && notable.len() > MAX_REMARKS {
            page.line(Muted, format!("  and {} more", notable.len() - MAX_REMARKS));
        }
    }
    if !full {
        page.line(Muted, "--full shows every fact. --except leaves out a note, or a fact by its id.");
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
