//! `knit`.

use std::path::PathBuf;

use clap::Subcommand;

use super::{
    output::{Output, Page, Tone::*},
    proposals::{print_conflict, print_submitted},
    read_input,
};
use crate::{
    ops::{
        inbox::Choice,
        share::knit::{
            Candidate, Verdict, pull, review,
            share::{self, DEFAULT_DAYS, ShareList, SharePlan, ShareRequest},
        },
    },
    store::Store,
    sys::{
        display::count,
        error::{Code, Error, Exit, Result},
    },
};

#[derive(Debug, Subcommand)]
pub enum Knit {
    /// Encrypt one project's shareable facts, and print the code that opens them
    Share {
        project: String,
        /// Write the bundle to this file, and not to a secret gist
        #[arg(long, value_name = "OUT")]
        file: Option<PathBuf>,
        /// Share only these notes, folders, patterns or facts, from now on
        #[arg(long, value_name = "WHAT", value_delimiter = ',')]
        only: Vec<String>,
        /// Leave these out, from now on
        #[arg(long, value_name = "WHAT", value_delimiter = ',')]
        except: Vec<String>,
        /// Tick what you left out, or by its id a teammate's fact that you edited
        #[arg(long, value_name = "WHAT")]
        include: Vec<String>,
        /// Forget what you left out of earlier shares
        #[arg(long)]
        all: bool,
        /// Show every fact with its id, and not a summary
        #[arg(long)]
        full: bool,
        /// How long the share can be pulled
        #[arg(long, default_value_t = DEFAULT_DAYS, value_parser = clap::value_parser!(u32).range(1..=3650))]
        days: u32,
        /// Show what would go and what would be stripped, and stop
        #[arg(long)]
        dry_run: bool,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Turn a teammate's share into a proposal
    Pull {
        /// `-` reads it from standard input, which keeps it out of your shell's history
        #[arg(default_value = "-")]
        code: String,
        /// Read the bundle from this file
        #[arg(long, value_name = "IN")]
        file: Option<PathBuf>,
        /// Your project to pull into; by default the sender's name for it
        #[arg(long)]
        project: Option<String>,
    },
    /// Open the console on what waits, or list the conflicts
    Review,
    /// Answer a conflict or a new fact; `inbox accept` applies the answers
    Resolve {
        /// Its id, or `all` for every conflict that is open
        conflict: String,
        /// With `all`, only those in this note
        #[arg(long, conflicts_with = "text")]
        note: Option<String>,
        /// For a new fact, `mine` unticks it. Of a repeat, keep the `first` or `second`
        #[arg(long, required_unless_present = "text")]
        keep: Option<Keep>,
        /// Keep this text in place of both
        #[arg(long, conflicts_with = "keep", allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// List your shares
    List,
    /// Delete a share's gist
    Revoke {
        id: String,
        #[arg(long, short, hide = true)]
        yes: bool,
    },
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Keep {
    Mine,
    Theirs,
    First,
    Second,
    Both,
    Later,
}

pub fn run(store: &Store, out: Output, action: Knit) -> Result<Exit> {
    if matches!(action, Knit::List | Knit::Pull { .. } | Knit::Share { dry_run: false, .. }) {
        share::revoke_expired(store);
    }
    match action {
        Knit::Share { project, file, only, except, include, all, full, days, dry_run, yes } => {
            let plan = SharePlan::prepare(store, &ShareRequest { project, all, only, except, include })?;
            if dry_run {
                return out.show(&plan, |page| {
                    print_share(page, store, &plan, full);
                    page.line(Strong, plan.question(file.as_deref()));
                });
            }
            // An agent is refused before the question is put to it.
            store.require_person("share memory")?;
            out.preview(|page| print_share(page, store, &plan, full));
            out.confirm(yes || plan.included.is_empty(), &plan.question(file.as_deref()))?;
            let sent = plan.send(store, file.as_deref(), days)?;
            // The code is a key, and whoever may share needs it.
            Output { shows_secrets: true, ..out }.show(&sent, |page| page.verbatim(&sent.instructions()))
        }
        Knit::Pull { code, file, project } => {
            let code = if code == "-" { read_input("-".as_ref())?.into_text() } else { code };
            let sealed = file.as_deref().map(read_input).transpose()?.map(|source| source.into_text());
            let bundle = pull::fetch(store, &code, sealed)?;
            out.print(store, &pull::pull(store, &bundle, project.as_deref())?, print_pulled)
        }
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
                    let hint = "Give --keep mine, theirs or both.";
                    return Err(Error::new(Code::Usage, "`all` takes one side for each", hint));
                }
                Some(choice) if conflict == review::ALL => review::resolve_all(store, note.as_deref(), &choice)?,
                _ => review::resolve(store, &conflict, choice)?,
            };
            let (left, proposal) = (resolved.open_conflicts, &resolved.proposal);
            out.say(&resolved, format!("Recorded; {left} left. Apply with `brain inbox accept {proposal}`."))
        }
        Knit::Review => out.print(store, &review::waiting(store)?, print_waiting),
        Knit::List => out.print(store, &ShareList { shares: share::list(store) }, print_list),
        Knit::Revoke { id, .. } => out.sum_up(&share::revoke(store, &id)?, |revoked| revoked.message.clone()),
    }
}

/// A line for each note, and one for each fact that is worth a look. With `full`, every fact is.
fn print_share(page: &mut Page, store: &Store, plan: &SharePlan, full: bool) {
    const MAX_REMARKS: usize = 3;
    for of_note in plan.facts.chunk_by(|a, b| a.note == b.note) {
        let tally = |test: fn(&Candidate) -> bool| of_note.iter().filter(|one| test(one)).count();
        let (going, new) = (tally(|one| one.verdict == Verdict::Goes), tally(|one| one.is_new));
        let is_unticked = tally(|one| matches!(one.verdict, Verdict::Unticked | Verdict::Offered)) == of_note.len();
        let (tone, fate) = match going {
            1.. => (Good, "goes      "),
            0 if is_unticked => (Muted, "left out  "),
            0 => (Warn, "stripped  "),
        };
        let all = count(of_note.len(), "fact");
        let share = if going == of_note.len() { all } else { format!("{going} of {all}") };
        let summary = match of_note {
            [only] if only.text.is_empty() => only.reason.clone().unwrap_or_default(),
            _ if new > 0 => format!("{share}, {new} new"),
            _ => share,
        };
        page.put(tone, fate).put(Strong, store.label(&of_note[0].note)).line(Muted, format!("  {summary}"));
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

fn print_pulled(page: &mut Page, store: &Store, pulled: &pull::Pulled) {
    page.say(pulled.sentence());
    for conflict in &pulled.conflicts {
        print_conflict(page, store, conflict);
    }
    print_submitted(page, store, &pulled.submitted);
}

fn print_waiting(page: &mut Page, store: &Store, waiting: &review::WaitingConflicts) {
    if waiting.proposals.is_empty() {
        page.say("No conflict is waiting.");
        return;
    }
    for conflict in &waiting.conflicts {
        print_conflict(page, store, conflict);
    }
    let conflicts = count(waiting.conflicts.len(), "conflict");
    page.say(format!("{conflicts} in {}.", count(waiting.proposals.len(), "proposal")));
}

fn print_list(page: &mut Page, store: &Store, list: &ShareList) {
    for share in &list.shares {
        page.put(Accent, &share.id).put(Strong, format!("  {}  ", share.project)).line(Muted, share.describe(store));
    }
    if list.shares.is_empty() {
        page.say("Nothing is shared. Share a project with `brain knit share PROJECT`.");
    }
}
