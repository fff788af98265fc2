//! `list`, `show`, `remember`, `edit`, `mv` and `archive`.

use std::{path::Path, process::Stdio};

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::{
    args::Filter,
    output::{Output, Tone::*},
    read_input,
};
use crate::{
    ops::{
        knit::provenance,
        notes,
        notes::{read, relocate, remember::Memory},
    },
    store::{
        Catalog, Store,
        activity::{usage, usage::Use},
    },
    sys::{
        display::{clip, count},
        editor,
        editor::Draft,
        error::{Code, Error, Exit, Result},
        hash::Hash,
    },
    text::note::file_name,
};

pub fn list(store: &Store, out: Output, filter: &Filter) -> Result<Exit> {
    #[derive(serde::Serialize)]
    struct Report<'a> {
        notes: &'a [read::Listed<'a>],
    }
    let catalog = Catalog::load(store);
    let notes = read::list(store, &catalog, filter.project.as_deref(), filter.kind);
    out.show(&Report { notes: &notes }, |page| {
        let labels: Vec<_> = notes.iter().map(|listed| store.label(listed.note)).collect();
        let width = labels.iter().map(|label| label.width()).max().unwrap_or(0).min(44);
        for (label, listed) in labels.iter().zip(&notes) {
            let gap = " ".repeat(width.saturating_sub(label.width()) + 2);
            page.put(Plain, label).put(Plain, gap).line(Muted, clip(&listed.meta.description, 80));
        }
        if notes.is_empty() {
            page.say("No notes. Write one with `brain remember TEXT`, or try `brain demo`.");
        }
    })
}

pub fn show(store: &Store, out: Output, typed: &str) -> Result<Exit> {
    let catalog = Catalog::load(store);
    let shown = read::show(store, &catalog, &catalog.find(store, typed)?.id)?;
    if store.actor == crate::store::history::Actor::Agent {
        drop(usage::record(&store.paths, std::slice::from_ref(&shown.note), Use::OPENED));
    }
    let (origins, mut report) =
        (provenance::origins(store, &shown.note, &format!("{}{}", shown.frontmatter, shown.body)), json!(shown));
    report["origins"] = json!(origins);
    out.show(&report, |page| {
        page.line(Accent, store.label(&shown.note)).verbatim(&format!("{}{}", shown.frontmatter, shown.body));
        if !shown.links.is_empty() || !shown.backlinks.is_empty() {
            page.say("");
        }
        origins
            .iter()
            .for_each(|origin| _ = page.line(Muted, format!("line {} is {}", origin.line, origin.describe())));
        for link in &shown.links {
            match &link.path {
                Some(path) => page.put(Muted, "links to     ").say(path),
                None => page.put(Muted, "links to     ").put(Plain, &link.target).line(Warn, " (no such note)"),
            };
        }
        for backlink in &shown.backlinks {
            page.put(Muted, "linked from  ").say(format!("{}:{}", store.label(&backlink.note), backlink.line));
        }
    })
}

pub fn remember(store: &Store, out: Output, memory: &Memory) -> Result<Exit> {
    let remembered = notes::remember::remember(store, memory)?;
    let verb = if remembered.written.operation.is_some() { "Remembered in" } else { "That is already in" };
    out.show(&remembered, |page| {
        page.say(format!("{verb} {}.", remembered.written.note.path));
        for warning in &remembered.warnings {
            page.line(Warn, warning);
        }
    })
}

pub fn edit(store: &Store, out: Output, typed: &str, file: Option<&Path>, expected: Option<String>) -> Result<Exit> {
    let id = Catalog::load(store).find(store, typed)?.id.clone();
    store.write_target(&id)?;
    let base = store.open_note(&id)?.source;
    if expected.is_some_and(|hash| !hash.eq_ignore_ascii_case(&Hash::of(base.bytes()).to_string())) {
        let message = format!("{} is not the version that --expect-sha256 names", store.label(&id));
        return Err(Error::new(Code::Stale, message, "Read it again with `brain show`."));
    }
    let edited = match file {
        Some(file) => notes::edit::save(store, &id, &base, base.rewrite(read_input(file)?.text())?)?,
        None if editor::configured().is_none() && !out.can_ask() => {
            return Err(Error::new(
                Code::Usage,
                "there is no editor to open",
                "Set $EDITOR, or give the text with --file.",
            ));
        }
        None => {
            let draft = Draft::new(&store.paths, file_name(&id.path), base.bytes())?;
            let bytes = draft.edit(if out.json { std::io::stderr().into() } else { Stdio::inherit() })?;
            draft.settle(notes::edit::save(store, &id, &base, bytes))?
        }
    };
    out.show(&json!(edited), |page| _ = page.say(edited.sentence(store)))
}

pub fn rename(store: &Store, out: Output, typed: &str, to: &str) -> Result<Exit> {
    let catalog = Catalog::load(store);
    let moved = relocate::rename(store, &catalog, &catalog.find(store, typed)?.id, to)?;
    out.show(&moved, |page| {
        page.say(format!("Moved {} to {}.", store.label(&moved.from), moved.written.note.path));
        moved.linked_from.iter().for_each(|note| _ = page.put(Muted, "  relinked ").say(store.label(note)));
    })
}

pub fn archive(store: &Store, out: Output, typed: &str) -> Result<Exit> {
    let catalog = Catalog::load(store);
    let moved = relocate::archive(store, &catalog, &catalog.find(store, typed)?.id)?;
    out.show(&moved, |page| {
        page.say(format!("Archived {} as {}.", store.label(&moved.from), moved.written.note.path));
        if !moved.linked_from.is_empty() {
            page.line(Warn, format!("It is still linked from {}:", count(moved.linked_from.len(), "note")));
            moved.linked_from.iter().for_each(|note| _ = page.say(format!("  {}", store.label(note))));
        }
    })
}
