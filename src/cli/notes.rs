//! `list`, `show`, `remember`, `edit`, `mv` and `archive`.

use std::{path::Path, process::Stdio};

use unicode_width::UnicodeWidthStr;

use super::{
    args::Filter,
    output::{Output, Tone::*},
    read_input,
};
use crate::{
    ops::notes::{
        edit::{EditPlan, EditRequest, Edited},
        read::{self, ListRequest, ShowReport},
        remember::{self, Memory},
    },
    store::{Catalog, Store},
    sys::{
        display::clip,
        editor::{self, Draft},
        error::{Code, Error, Exit, Result},
    },
    text::note::file_name,
};

pub fn list(store: &Store, out: Output, filter: &Filter) -> Result<Exit> {
    let catalog = Catalog::load(store);
    let list = read::list(store, &catalog, ListRequest { project: filter.project.as_deref(), kind: filter.kind });
    out.show(&list, |page| {
        let labels: Vec<_> = list.notes.iter().map(|summary| store.label(summary.note)).collect();
        let width = labels.iter().map(|label| label.width()).max().unwrap_or(0).min(44);
        for (label, summary) in labels.iter().zip(&list.notes) {
            let gap = " ".repeat(width.saturating_sub(label.width()) + 2);
            page.put(Plain, label).put(Plain, gap).line(Muted, clip(&summary.meta.description, 80));
        }
        if list.notes.is_empty() {
            page.say("No notes. Write one with `brain remember TEXT`, or try `brain demo`.");
        }
    })
}

pub fn show(store: &Store, out: Output, typed: &str) -> Result<Exit> {
    let report = read::show(store, typed)?;
    let ShowReport { view, origins } = &report;
    out.show(&report, |page| {
        page.line(Accent, store.label(&view.note)).verbatim(&view.text());
        if !view.links.is_empty() || !view.backlinks.is_empty() {
            page.say("");
        }
        for origin in origins {
            page.line(Muted, format!("line {} is {}", origin.line, origin.describe()));
        }
        for link in &view.links {
            match &link.path {
                Some(path) => page.put(Muted, "links to     ").say(path),
                None => page.put(Muted, "links to     ").put(Plain, &link.target).line(Warn, " (no such note)"),
            };
        }
        for backlink in &view.backlinks {
            page.put(Muted, "linked from  ").say(format!("{}:{}", store.label(&backlink.note), backlink.line));
        }
    })
}

pub fn remember(store: &Store, out: Output, memory: &Memory) -> Result<Exit> {
    let remembered = remember::remember(store, memory)?;
    let verb = if remembered.written.operation.is_some() { "Remembered in" } else { "That is already in" };
    out.show(&remembered, |page| {
        page.say(format!("{verb} {}.", remembered.written.note.path));
        for warning in &remembered.warnings {
            page.line(Warn, warning);
        }
    })
}

pub fn edit(store: &Store, out: Output, request: EditRequest, file: Option<&Path>) -> Result<Exit> {
    let plan = EditPlan::new(store, request)?;
    let edited = match file {
        Some(file) => plan.commit_text(store, read_input(file)?.text())?,
        None => edit_in_editor(store, out, &plan)?,
    };
    out.say(&edited, edited.sentence(store))
}

fn edit_in_editor(store: &Store, out: Output, plan: &EditPlan) -> Result<Edited> {
    if editor::configured().is_none() && !out.can_ask() {
        let hint = "Set $EDITOR, or give the text with --file.";
        return Err(Error::new(Code::Usage, "there is no editor to open", hint));
    }
    let draft = Draft::new(&store.paths, file_name(&plan.note.path), plan.base.bytes())?;
    // With --json, standard output holds the report and nothing else.
    let editor_output = if out.json { std::io::stderr().into() } else { Stdio::inherit() };
    let bytes = draft.edit(editor_output)?;
    draft.settle(plan.commit(store, bytes))
}
