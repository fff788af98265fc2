//! Moves notes, keeping every link pointing where it did; or archives them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use itertools::Itertools;
use serde::Serialize;

use super::{
    Drafts, Renaming, describe,
    skill::SkillFolder,
    unlink::{OtherLinks, as_plain_words, holders, unlink},
};
use crate::{
    agents::is_agents_file,
    ops::{
        notes::{Written, free_name, require_in_corpus},
        restructure::{
            placing::is_shared,
            wash::index::{pointer_to, wants_pointer},
        },
    },
    store::{Catalog, Entry, RootKind, Store, Transaction, history::OperationKind, reach::Privacy, remove_empty},
    sys::{
        error::{Code, Error, Result},
        files,
        order::Ordered,
        paths::real,
    },
    text::note::{
        Imports, Link, LinkKind, NoteId, file_name, folder, is_index, is_markdown, is_markdown_or_rule, links,
    },
};

#[derive(Debug, Serialize)]
pub struct Relocated {
    /// This and `from` are about the first note.
    #[serde(flatten)]
    pub written: Written,
    pub from: NoteId,
    pub moved: Vec<MovedNote>,
    /// The other notes that linked to one of them.
    pub linked_from: Vec<NoteId>,
    /// Those whose links could not be mended, since they are pinned or read-only.
    pub unmended: Vec<NoteId>,
}

#[derive(Debug, Serialize)]
pub struct MovedNote {
    pub from: NoteId,
    pub to: NoteId,
}

pub struct MovePlan {
    moved: Vec<MovedNote>,
    linked_from: Vec<NoteId>,
    unmended: Vec<NoteId>,
    transaction: Transaction,
    /// The folders of the skills that go.
    emptied: Vec<PathBuf>,
    /// What to ask first, if a private note would be there for git to see.
    pub question: Option<String>,
}

impl MovePlan {
    /// `to` is a new name, a folder or a path, in the note's own root unless it names another.
    pub fn new(store: &Store, catalog: &Catalog, notes: &[NoteId], to: &str) -> Result<Self> {
        let mut moves = BTreeMap::new();
        for from in notes {
            moves.insert(from.clone(), checked_destination(store, from, to, notes.len())?);
        }
        require_no_link_to(store, catalog, notes)?;
        let mut drafts = Drafts::new(store);
        let leaving: Vec<_> = notes.iter().filter(|from| moves[from].root != from.root).cloned().collect();
        let unmended = unlink(store, catalog, &mut drafts, &leaving, OtherLinks::Leave)?;
        let exposed: Vec<_> =
            leaving.iter().filter(|from| !is_shared(store, from) && is_shared(store, &moves[from])).cloned().collect();
        // A path back into private memory would be dead for others, and would show where that is.
        for id in &exposed {
            let note = drafts.open(id)?;
            let stays_behind = |link: &Link| {
                link.kind == LinkKind::Path
                    && catalog.target(id, link).is_some_and(|target| !moves.contains_key(&target.id))
            };
            let links = note.links(Imports::Ignored).into_iter().filter(stays_behind);
            drafts.edit(id, links.filter_map(|link| as_plain_words(&note, &link)))?;
        }
        let renaming = Renaming::new(store, catalog, &moves);
        let mut linked_from = Vec::new();
        for id in renaming.affected() {
            let content = renaming.rewrite(id, &drafts.open(id)?)?;
            drafts.set(id, Some(content))?;
            linked_from.extend((!moves.contains_key(id)).then(|| id.clone()));
        }
        for (from, to) in &moves {
            drafts.move_to(from, to)?;
        }
        for entry in leaving.iter().filter_map(|from| catalog.get(from)) {
            list_in_index(store, catalog, &mut drafts, entry, &moves[&entry.id])?;
        }
        let risk = "would go from private memory into a repository, for git to see";
        let question = (!exposed.is_empty()).then(|| format!("{} {risk}. Move anyway?", describe(store, &exposed)));
        let moved: Vec<_> =
            notes.iter().map(|from| MovedNote { from: from.clone(), to: moves[from].clone() }).collect();
        let place = match &moved[..] {
            [only] if only.to.root == only.from.root => only.to.path.clone(),
            [only] => store.label(&only.to),
            _ => to.to_owned(),
        };
        let title = format!("Move {} to {place}", describe(store, notes));
        let transaction = Transaction::new(OperationKind::Move, title, drafts.into_writes());
        Ok(Self { moved, linked_from, unmended, transaction, emptied: Vec::new(), question })
    }

    /// Moves notes to their root's `.archive/`, where they are no longer listed or recalled. A `SKILL.md` takes its
    /// whole folder along.
    pub fn archiving(store: &Store, catalog: &Catalog, notes: &[NoteId]) -> Result<Self> {
        let mut skills = Vec::<SkillFolder>::new();
        // A skill may hold another, which then goes with it.
        for note in notes.iter().ordered_by_key(|note| note.path.len()) {
            if skills.iter().all(|skill| !skill.files.contains(note)) {
                skills.extend(SkillFolder::of(store, note)?);
            }
        }
        let gone = notes.iter().chain(skills.iter().flat_map(|skill| &skill.files)).unique().cloned().collect_vec();
        let (mut drafts, mut moved, mut links) = (Drafts::new(store), Vec::new(), Vec::new());
        let unmended = unlink(store, catalog, &mut drafts, &gone, OtherLinks::MakePlain)?;
        for from in notes {
            moved.push(match skills.iter().find_map(|skill| skill.archived(from)) {
                Some(to) => MovedNote { from: from.clone(), to },
                None => archive_in(store, &mut drafts, from)?,
            });
        }
        for skill in &skills {
            links.extend(skill.archive(store, &mut drafts)?);
            let others = skill.files.iter().filter(|file| !notes.contains(file)).sorted();
            moved.extend(others.filter_map(|from| Some(MovedNote { from: from.clone(), to: skill.archived(from)? })));
        }
        let linked_from = holders(catalog, &gone).into_iter().map(|entry| entry.id.clone()).collect();
        let title = format!("Archive {}", describe(store, notes));
        let mut transaction = Transaction::new(OperationKind::Archive, title, [drafts.into_writes(), links].concat());
        if store.require_person("archive a rule").is_ok() {
            transaction.intent.dropped.extend(gone);
        }
        let emptied = skills.into_iter().flat_map(|skill| skill.dirs).collect();
        Ok(Self { moved, linked_from, unmended, transaction, emptied, question: None })
    }

    pub fn commit(self, store: &Store) -> Result<Relocated> {
        let Self { moved, mut linked_from, unmended, mut transaction, emptied, question } = self;
        linked_from.retain(|note| !store.withholds(note));
        let Some(first) = moved.first() else { return Err(Error::new(Code::Invalid, "no note is named", "Name one.")) };
        if question.is_some() {
            store.require_person("move a private note into a repository")?;
            // The question was about these notes' place. It said nothing of a mark of privacy, or of what loads.
            let effects = store.effects_of(&transaction)?.into_iter();
            let answered = effects.filter(|effect| effect.privacy == Some(Privacy::Unpublished));
            transaction.approved.extend(answered.map(|effect| effect.id));
        }
        let written = Written { operation: store.commit(transaction)?, note: first.to.clone() };
        remove_empty(&emptied);
        Ok(Relocated { written, from: first.from.clone(), moved, linked_from, unmended })
    }
}

pub fn archive_in(store: &Store, drafts: &mut Drafts, from: &NoteId) -> Result<MovedNote> {
    let to = free_name(store, &NoteId::new(&from.root, format!(".archive/{}", from.path)));
    store.write_target(from)?;
    store.require_as_private(from, &to)?;
    drafts.move_to(from, &to)?;
    Ok(MovedNote { from: from.clone(), to })
}

/// Gives a note that comes from another root its line in the nearest index above it.
fn list_in_index(store: &Store, catalog: &Catalog, drafts: &mut Drafts, entry: &Entry, to: &NoteId) -> Result<()> {
    let is_above = |id: &&NoteId| {
        id.root == to.root && is_index(&id.path) && std::path::Path::new(&to.path).starts_with(folder(&id.path))
    };
    let indexes = catalog.notes.iter().map(|entry| &entry.id).filter(is_above);
    let Some(index) = indexes.max_by_key(|id| id.path.len()).filter(|_| wants_pointer(entry)) else { return Ok(()) };
    let line = pointer_to(store, index, entry, &to.path);
    let edit = links::append_pointers(drafts.open(index)?.text(), &Vec::from_iter(line));
    drafts.edit(index, edit)
}

/// A symbolic link to one of these notes would lead nowhere once it has moved, and only its owner can make it anew.
pub fn require_no_link_to(store: &Store, catalog: &Catalog, notes: &[NoteId]) -> Result<()> {
    let files: BTreeSet<_> = notes.iter().map(|note| store.file(note)).collect::<Result<_>>()?;
    let folders: BTreeSet<_> = files.iter().filter_map(|file| file.parent()).collect();
    let beside = folders.into_iter().flat_map(|dir| files::names_in(dir).into_iter().map(|name| dir.join(name)));
    let known = catalog.notes.iter().map(|entry| &entry.id).chain(catalog.left_out.iter().map(|(id, _)| id));
    let other_names = store.roots.iter().flat_map(|root| root.other_names.iter().map(|name| root.dir.join(name)));
    let mut all = known.filter_map(|id| store.file(id).ok()).chain(other_names).chain(beside);
    let Some(link) = all.find(|file| file.is_symlink() && files.contains(&real(file))) else { return Ok(()) };
    let [link, target] = [&link, &real(&link)].map(|file| store.paths.tilde(file));
    let message = format!("{link} is a symbolic link to {target}, and would lead nowhere");
    Err(Error::new(Code::Declined, message, "Remove the link first, and make it again afterwards."))
}

fn checked_destination(store: &Store, from: &NoteId, typed: &str, notes: usize) -> Result<NoteId> {
    let to = destination(store, from, typed, notes)?;
    if store.file(from)?.is_symlink() {
        let hint = "Move the link with your shell, or rename the note that it points at.";
        return Err(Error::new(Code::Invalid, format!("{} is a symbolic link", store.label(from)), hint));
    }
    if to.root == from.root {
        store.require_as_private(from, &to)?;
    }
    if !store.secrets_of([from]).find_in_name(&to.path).is_empty() {
        return Err(Error::new(Code::Invalid, "the new name holds a secret", "Give a name without it."));
    }
    Ok(to)
}

/// Several notes can only go into a folder.
fn destination(store: &Store, from: &NoteId, typed: &str, notes: usize) -> Result<NoteId> {
    let (root, typed) = store.split_place(typed.trim());
    let invalid = |cause: String, hint: &str| Err(Error::new(Code::Invalid, cause, hint));
    let home = root.map_or_else(|| store.root(&from.root), Ok)?;
    if typed.is_empty() && root.is_none() || typed.contains(['[', ']', '|', '#']) || typed.contains(char::is_control) {
        return invalid(format!("a link could not name `{typed}`"), "Give a name without [ ] | or #.");
    }
    let is_folder = typed.ends_with('/') || !is_markdown(typed) && (notes > 1 || home.dir.join(typed).is_dir());
    if notes > 1 && !is_folder {
        return invalid(format!("several notes cannot all become `{typed}`"), "Give a folder.");
    }
    let ending = if from.path.ends_with(".mdc") { "mdc" } else { "md" };
    let file = if is_markdown_or_rule(typed) { typed.to_owned() } else { format!("{typed}.{ending}") };
    let path = match folder(&from.path) {
        _ if typed.is_empty() => file_name(&from.path).to_owned(),
        _ if is_folder => format!("{}/{}", typed.trim_end_matches('/'), file_name(&from.path)),
        beside if !beside.is_empty() && root.is_none() && !typed.contains('/') => format!("{beside}/{file}"),
        _ => file,
    };
    let to = home.note(path.trim_start_matches("./"));
    // An instruction file is a note in any folder, and so is a file that one imports or points to.
    let follows_its_links =
        home.id == from.root && (home.pointed_to.contains(&from.path) || home.imported.contains(&store.file(from)?));
    let is_nested = home.kind == RootKind::Instructions && is_agents_file(file_name(&to.path));
    if !(home.kind.holds_instructions() && follows_its_links || is_nested) {
        require_in_corpus(store, &to)?;
    }
    if store.root(&to.root)?.kind.holds_instructions() && to.path.contains(char::is_whitespace) {
        return invalid(format!("an @import could not name `{}`", to.path), "Give a name without spaces.");
    }
    if to == *from {
        return invalid(format!("the note is at {} already", to.path), "Give another name or folder.");
    }
    Ok(to)
}
