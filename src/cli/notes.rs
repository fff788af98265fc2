//! `list`, `show`, `remember` and `edit`.

use std::{path::PathBuf, process::Stdio};

use clap::{Args, Subcommand};
use unicode_width::UnicodeWidthStr;

use super::{
    output::{Output, Page, Tone::*},
    proposals::print_submitted,
    read_input,
};
use crate::{
    ops::{
        notes::{
            edit::{self, Edited},
            read::{self, NoteList, ShowReport},
            remember::{self, Memory},
        },
        restructure::promote::{
            Reach,
            rule::{RulePlan, RuleReport, RuleRequest},
        },
    },
    store::{Catalog, Store},
    sys::{
        display::clip,
        editor::{self, Draft},
        error::{Code, Error, Exit, Result},
    },
    text::note::{NoteId, NoteType, Source, file_name},
};

#[derive(Debug, Subcommand)]
pub enum Notes {
    /// Write a new note, or a rule that every agent gets
    Remember {
        /// What to remember; `-` reads it from standard input
        #[arg(required = true)]
        text: Vec<String>,
        /// The note's name; by default its first words
        #[arg(long)]
        name: Option<String>,
        /// File it under projects/PROJECT/
        #[arg(long)]
        project: Option<String>,
        /// By default `project` with --project, and otherwise `lesson`
        #[arg(long = "type", value_name = "TYPE")]
        kind: Option<NoteType>,
        /// Add it as one bullet to the instructions of each agent in use
        #[arg(long, conflicts_with_all = ["name", "kind"])]
        rule: bool,
        /// Where the rule holds; by default in the project that you are in, and outside one in all
        #[arg(long, requires = "rule")]
        to: Option<Reach>,
    },
    /// List the notes
    List(Filter),
    /// Print a note with its links and backlinks
    Show {
        /// A name, a path or PROJECT:path
        note: String,
    },
    /// Edit a note in $EDITOR, or replace its text
    Edit {
        /// A name, a path or PROJECT:path
        note: String,
        /// Take the new text from this file; `-` is standard input
        #[arg(long, value_name = "FILE")]
        file: Option<PathBuf>,
        /// Refuse unless the note still has this hash, from `show`
        #[arg(long, value_name = "HASH")]
        expect_sha256: Option<String>,
    },
}

#[derive(Debug, Args)]
pub struct Filter {
    /// Only this project's notes
    #[arg(long)]
    pub project: Option<String>,
    /// Only notes of this type
    #[arg(long = "type", value_name = "TYPE")]
    pub kind: Option<NoteType>,
}

pub fn run(store: &Store, out: Output, command: Notes) -> Result<Exit> {
    match command {
        Notes::List(Filter { project, kind }) => {
            out.print(store, &read::list(store, &Catalog::of_caller(store), project.as_deref(), kind), print_list)
        }
        Notes::Show { note } => out.print(store, &read::show(store, &note)?, print_note),
        Notes::Remember { text, name, project, kind, rule, to } => {
            let text = if text == ["-"] { read_input("-".as_ref())?.into_text() } else { text.join(" ") };
            if rule && project.is_some() {
                let hint = "Run it in that project's folder, without --project.";
                return Err(Error::new(Code::Usage, "a rule goes to the project that you are in", hint));
            }
            if rule {
                let request = RuleRequest { text, reach: to.unwrap_or_else(|| Reach::usual(store)), agent: None };
                let plan = RulePlan::new(store, &Catalog::load(store), &request)?;
                confirm_despite_opposites(store, out, &plan)?;
                return out.print(store, &plan.commit(store)?, print_rule);
            }
            out.print(store, &remember::remember(store, &Memory { text, name, project, kind })?, print_remembered)
        }
        Notes::Edit { note, file, expect_sha256 } => {
            let (note, base) = edit::begin(store, &note, expect_sha256.as_deref())?;
            let edited = match file {
                Some(file) => {
                    let text = store.with_secrets_back(base.text(), read_input(&file)?.into_text())?;
                    edit::save(store, &note, &base, base.rewrite(&text)?)?
                }
                None => edit_in_editor(store, out, &note, &base, 1)?,
            };
            out.say(&edited, edited.sentence(store))
        }
    }
}

/// Asks only on a terminal. A script is warned in the report.
fn confirm_despite_opposites(store: &Store, out: Output, plan: &RulePlan) -> Result<()> {
    let opposites = plan.opposites(store);
    if opposites.is_empty() || !out.can_ask() {
        return Ok(());
    }
    out.preview(|page| page.lines(Warn, opposites));
    out.confirm(false, "Add the rule beside its opposite?")
        .map_err(|error| Error { hint: "Nothing was added. Reword the old rule with `brain edit`.".into(), ..error })
}

fn print_list(page: &mut Page, store: &Store, list: &NoteList) {
    let labels: Vec<_> = list.notes.iter().map(|summary| store.label(summary.note)).collect();
    let width = labels.iter().map(|label| label.width()).max().unwrap_or(0).min(44);
    for (label, summary) in labels.iter().zip(&list.notes) {
        let gap = " ".repeat(width.saturating_sub(label.width()) + 2);
        page.put(Plain, label).put(Plain, gap).line(Muted, clip(&summary.meta.description, 80));
    }
    if list.notes.is_empty() {
        page.say("No notes. Write one with `brain remember TEXT`, or try `brain demo`.");
    }
}

fn print_note(page: &mut Page, store: &Store, ShowReport { view, origins }: &ShowReport) {
    page.line(Accent, store.label(&view.note)).verbatim(&view.text());
    if !view.links.is_empty() || !view.backlinks.is_empty() {
        page.say("");
    }
    page.lines(Muted, origins.iter().map(|origin| format!("line {} is {}", origin.line, origin.describe())));
    for link in &view.links {
        match &link.path {
            Some(path) => page.put(Muted, "links to     ").say(path),
            None => page.put(Muted, "links to     ").put(Plain, &link.target).line(Warn, " (no such note)"),
        };
    }
    for backlink in &view.backlinks {
        page.put(Muted, "linked from  ").say(format!("{}:{}", store.label(&backlink.note), backlink.line));
    }
}

fn print_remembered(page: &mut Page, _: &Store, remembered: &remember::Remembered) {
    let verb = if remembered.written.operation.is_some() { "Remembered in" } else { "That is already in" };
    page.say(format!("{verb} {}.", remembered.written.note.path));
    page.lines(Warn, &remembered.warnings);
}

fn print_rule(page: &mut Page, store: &Store, RuleReport { promoted, operation }: &RuleReport) {
    let verb = if operation.is_some() { "Added to" } else { "It would go to" };
    page.lines(Plain, promoted.places.iter().map(|place| format!("{verb} {}.", place.describe(store))));
    page.lines(Warn, &promoted.warnings);
    match operation {
        Some(_) => _ = page.line(Muted, "`brain undo` takes it back."),
        None => print_submitted(page, store, &promoted.proposed.submitted),
    }
}

pub fn edit_in_editor(store: &Store, out: Output, note: &NoteId, base: &Source, line: usize) -> Result<Edited> {
    if editor::configured().is_none() && !out.can_ask() {
        let hint = "Set $EDITOR, or give the text to `brain edit` with --file.";
        return Err(Error::new(Code::Usage, "there is no editor to open", hint));
    }
    let draft = Draft::new(&store.paths, file_name(&note.path), base.bytes())?;
    // With --json, standard output holds the report and nothing else.
    let editor_output = if out.json { std::io::stderr().into() } else { Stdio::inherit() };
    let bytes = draft.edit_at(line, editor_output)?;
    draft.settle(edit::save(store, note, base, bytes))
}
