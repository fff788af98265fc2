//! `remember`: a new note in the trunk, and its pointer in the index.

use serde::Serialize;

use super::{Written, numbered, require_in_corpus, trunk};
use crate::{
    checks::{
        gate::admission::{Admission, admit},
        secrets::Masker,
    },
    store::{Store, Transaction, Write, history::OperationKind},
    sys::{
        display::{clip, one_line},
        error::{Code, Error, Result},
        log::OrLog,
    },
    text::{
        document::{frontmatter::quote, markdown::strip_bullet},
        note::{MAIN_INDEX, Note, NoteId, NoteType, links, slug, stem},
    },
};

#[derive(Debug, Default)]
pub struct Memory {
    pub text: String,
    pub name: Option<String>,
    pub project: Option<String>,
    pub kind: Option<NoteType>,
}

#[derive(Debug, Serialize)]
pub struct Remembered {
    #[serde(flatten)]
    pub written: Written,
    pub warnings: Vec<String>,
}

pub fn remember(store: &Store, memory: &Memory) -> Result<Remembered> {
    let text = memory.text.trim().replace("\r\n", "\n");
    if text.is_empty() || text.contains('\0') {
        let cause = if text.is_empty() { "there is nothing to remember" } else { "the text holds a NUL byte" };
        return Err(Error::new(Code::Invalid, cause, "Give some text: brain remember \"Deploys go out on Tuesdays\"."));
    }
    let mut masker = Masker::default();
    let mut warnings = Vec::new();
    if let Some(secret) = masker.learn(&text).first() {
        warnings.push(format!(
            "The text seems to hold a secret ({}). It is saved in the note's body only, is masked for agents, and \
             blocks a push. Better keep it in a password manager.",
            secret.kind
        ));
    }
    let description = clip(&first_line(&masker.describe(&text)), 140).into_owned();
    let name = match &memory.name {
        Some(typed) => {
            check_name("name", stem_of(typed))?;
            if !masker.find_in_name(typed).is_empty() {
                warnings.push("The name held a secret, which is left out of it.".into());
            }
            slug(&masker.strip(stem_of(typed)))
        }
        None => slug(&first_line(&masker.strip(&text)).split(' ').take(8).collect::<Vec<_>>().join(" ")),
    };
    let name = if name.is_empty() { "note".into() } else { name };
    if memory.project.as_ref().is_some_and(|project| !masker.find_in_name(project).is_empty()) {
        return Err(Error::new(Code::Invalid, "the project's name holds a secret", "Give the project's own name."));
    }
    let kind = memory.kind.unwrap_or(if memory.project.is_some() { NoteType::Project } else { NoteType::Lesson });
    let folder = match (&memory.project, kind) {
        (Some(project), _) => {
            check_name("project", project)?;
            // A name that several projects have means the working directory's, which has a folder of its own.
            let working = &store.projects.working;
            let is_working = project.trim() == working.name && !working.owns_folder(&working.name);
            format!("projects/{}", if is_working { store.trunk_folder_of(working) } else { project.trim().to_owned() })
        }
        (None, NoteType::User | NoteType::Feedback) => "meta".into(),
        (None, _) => "lessons".into(),
    };
    let wanted = store.trunk().note(format!("{folder}/{name}.md"));
    require_in_corpus(store, &wanted)?;
    trunk::ensure(store)?;

    let lock = store.lock()?;
    let mut note = wanted.clone();
    for candidate in numbered(&wanted) {
        note = candidate;
        match store.read(&note)?.map(Note::parse) {
            Some(existing) if existing.body().trim() == text => {
                store.claim(&lock, &note)?;
                return Ok(Remembered { written: Written { operation: None, note }, warnings });
            }
            // A name that was asked for is not changed; the transaction refuses it.
            Some(_) if memory.name.is_none() => {}
            _ => break,
        }
    }
    let mut writes = vec![Write::create(note.clone(), compose(&note, &description, kind, "", &text))];
    let pointer = links::pointer(stem(&note.path), &note.path, &description);
    if let Some((old_index, new_index)) = with_pointers(store, &[pointer]) {
        writes.push(Write::new(store.trunk().note(MAIN_INDEX), Some(&old_index), Some(new_index)));
    }
    let transaction = Transaction::new(OperationKind::Remember, format!("Remember {}", note.path), writes);
    let operation = store.commit_under(&lock, transaction)?;
    Ok(Remembered { written: Written { operation, note }, warnings })
}

fn first_line(text: &str) -> String {
    let first = text.lines().find(|line| line.contains(char::is_alphanumeric)).unwrap_or(text);
    one_line(strip_bullet(first.trim_start_matches('#')))
}

fn stem_of(name: &str) -> &str {
    name.strip_suffix(".md").unwrap_or(name)
}

fn check_name(what: &str, typed: &str) -> Result<()> {
    let is_path = typed.contains(['/', '\\']) || typed.trim().starts_with('.');
    if is_path || slug(typed).is_empty() || typed.contains(char::is_control) {
        let message = format!("`{typed}` cannot be a {what}");
        return Err(Error::new(Code::Invalid, message, "Use letters, digits and dashes."));
    }
    Ok(())
}

/// A new note's text. `metadata` holds any further lines for that key.
pub fn compose(note: &NoteId, description: &str, kind: NoteType, metadata: &str, body: &str) -> String {
    let (name, description, kind) = (quote(stem(&note.path)), quote(description), kind.name());
    format!("---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {kind}\n{metadata}---\n\n{body}\n")
}

/// The trunk's index as it is and with these lines added, if it may be written. A note matters more than its pointer.
pub fn with_pointers(store: &Store, pointers: &[String]) -> Option<(Vec<u8>, Vec<u8>)> {
    let id = store.trunk().note(MAIN_INDEX);
    store.write_target(&id).or_log("write the index")?;
    // A trunk need not have an index.
    let index = store.open_note(&id).ok().filter(|index| admit(&index.source) != Admission::Pinned)?;
    let content =
        index.source.splice(vec![links::append_pointers(index.text(), pointers)?]).or_log("add to the index")?;
    Some((index.source.bytes().to_vec(), content))
}
