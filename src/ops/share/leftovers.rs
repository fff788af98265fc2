//! Takes a forgotten note's old text out of the other files that `brain` put it in: pointers, excerpts and kept copies.

use std::{collections::BTreeSet, path::PathBuf};

use super::quotes::Quotes;
use crate::{
    ops::conversations::archive,
    store::{Catalog, Store, Transaction, Write, history::OperationKind, sharing::carried::notes_in},
    sys::{
        error::Result,
        files::{self, Durability},
        log::OrLog,
        state::{KeptCopy, Kind},
    },
    text::{
        document::{Frontmatter, markdown::is_pointer},
        note::{Imports, Link, NoteId, Source, file_name, folder, is_index, is_markdown, links, resolve::join, stem},
    },
};

const FORGOTTEN: &str = "(forgotten)";

/// Files, as they are named to a person.
#[derive(Default)]
pub struct Leftovers {
    pub cleared: Vec<String>,
    /// They name or quote the note, and were left as they are.
    pub unsure: Vec<String>,
}

impl Leftovers {
    fn add(&mut self, file: String, is_cleared: bool) {
        if is_cleared { &mut self.cleared } else { &mut self.unsure }.push(file);
    }
}

/// `names` and `texts` are all that the note has had. The indexes' old versions go with the note's next purge.
pub fn clear(store: &Store, names: &BTreeSet<NoteId>, texts: &[&str], quotes: &Quotes) -> Result<Leftovers> {
    let (mut found, catalog) = (Leftovers::default(), Catalog::load(store));
    let points_there = |link: &Link| names.iter().any(|name| stem(&name.path) == stem(&link.target));
    for index in catalog.notes.iter().filter(|entry| is_index(&entry.id.path) && entry.links.iter().any(points_there)) {
        let renew = |line: &str| quotes.are_in(line).then(|| renewed_pointer(store, &index.id, names, line))?;
        found.add(store.label(&index.id), rewrite(store, &index.id, renew).or_log("mend a pointer") == Some(true));
    }
    for path in notes_in(store, "sessions").into_iter().filter(|path| is_markdown(path) && !quotes.is_empty()) {
        let excerpt = store.trunk().note(format!("sessions/{path}"));
        let blank = |line: &str| match line.split_once(": ") {
            // These name the conversation, as the note's own frontmatter may have done.
            Some(("name" | "project" | "session", _)) => None,
            Some(("description", _)) => quotes.are_in(line).then(|| format!("description: {FORGOTTEN}\n")),
            _ => blanked(quotes, line),
        };
        if !excerpt.path.starts_with(&format!("{}/", archive::FOLDER)) {
            // The person wrote this one, and a few words in common are no reason to destroy its lines.
            let is_quoting =
                store.open_note(&excerpt).is_ok_and(|note| note.text().lines().any(|it| blank(it).is_some()));
            found.unsure.extend(is_quoting.then(|| store.label(&excerpt)));
        } else if rewrite(store, &excerpt, blank)? {
            store.purge(&excerpt)?;
            found.add(store.label(&excerpt), true);
        }
    }
    let has_its_name = |file: &PathBuf| names.iter().any(|name| file.ends_with(file_name(&name.path)));
    let own =
        [Kind::Draft, Kind::Rescued].into_iter().flat_map(|kind| files::grandchildren(&kind.folder(&store.paths)));
    // Many notes are called `CLAUDE.md`, and a draft of another may be the only copy of what it says.
    let known: BTreeSet<_> = texts.iter().flat_map(|text| text.lines()).map(str::trim).collect();
    let is_version = |text: &str| {
        let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric)));
        2 * lines.iter().filter(|line| known.contains(**line)).count() >= lines.len()
    };
    for file in own.filter(has_its_name).chain(KeptCopy::all(&store.paths).into_iter().map(|copy| copy.file)) {
        let Some(old) = files::read(&file, files::MAX_FILE).or_log("read a kept copy").map(Source::new) else {
            continue;
        };
        if has_its_name(&file) && !is_version(old.text()) {
            found.add(store.paths.tilde(&file), false);
        } else if has_its_name(&file) || names.iter().any(|name| old.text().contains(&name.path)) {
            let new = with_lines_replaced(&old, |line| blanked(quotes, line))?;
            new.iter().try_for_each(|bytes| files::write_private(&file, bytes, Durability::Synced))?;
            found.add(store.paths.tilde(&file), new.is_some());
        }
    }
    Ok(found)
}

fn blanked(quotes: &Quotes, line: &str) -> Option<String> {
    quotes.are_in(line).then(|| format!("{FORGOTTEN}\n"))
}

/// A pointer to the note, with the description that it has now, or nothing if it is gone. `None` for any other line.
fn renewed_pointer(store: &Store, index: &NoteId, names: &BTreeSet<NoteId>, line: &str) -> Option<String> {
    let [link] = &links::find(line, &Frontmatter::default(), Imports::Ignored)[..] else { return None };
    let target = NoteId::new(&index.root, join(folder(&index.path), &link.target)?);
    let target = names.get(&target).filter(|_| is_pointer(line))?;
    let Ok(note) = store.open_note(target) else { return Some(String::new()) };
    let description = store.secrets_of([target]).describe(&note.meta(&target.path).description);
    Some(links::pointer(stem(&target.path), &link.target, &description) + "\n")
}

/// `None` if no line changes.
fn with_lines_replaced(old: &Source, replace: impl Fn(&str) -> Option<String>) -> Result<Option<Vec<u8>>> {
    let text: String = old.text().split_inclusive('\n').map(|line| replace(line).unwrap_or(line.into())).collect();
    (text != old.text()).then(|| old.rewrite(&text)).transpose()
}

/// Returns whether the file changed.
fn rewrite(store: &Store, file: &NoteId, replace: impl Fn(&str) -> Option<String>) -> Result<bool> {
    let old = Source::new(store.read(file)?.unwrap_or_default());
    let Some(new) = with_lines_replaced(&old, replace)? else { return Ok(false) };
    let writes = vec![Write::new(file.clone(), Some(old.bytes()), Some(new))];
    store.commit(Transaction::new(OperationKind::Upkeep, "Take out forgotten text", writes)).map(|_| true)
}
