//! Moves a section or an import that is about one part of the tree, rules and all, to a file that loads when an agent works there.

use std::{ops::Range, path::Path};

use super::{LoadedFile, passages, staying::Stay};
use crate::{
    agents::claude,
    ops::{
        inbox::{Move, MoveKind},
        restructure::placing::{
            Addition, Homes, Origin,
            cut::{Leaving, cut},
            is_shared,
        },
    },
    store::{RootKind, Store, past::WorkingCopy},
    sys::{
        error::{Code, Error, Result},
        files,
        log::OrLog,
    },
    text::{
        citations::{self, Cited},
        code::is_own_code,
        document::Document,
        lexicon::{RULES, STRUCTURE, WordList, words},
        note::{Imports, Link, LinkKind, NoteId, estimate_tokens, file_name, folder, is_markdown, resolve::join},
        pattern,
    },
};

static GENERAL_SUBJECTS: WordList = RULES.list("general_subjects");
static GENERAL_FOLDERS: WordList = STRUCTURE.list("general_folders");

const MIN_TOKENS: usize = 90;
/// With fewer files of code, their share in a folder says nothing.
const MIN_FILES: usize = 20;

/// A path that the file cites, and the checkout has.
pub struct CitedPath {
    pub offset: usize,
    /// The folder that it is, or is in.
    pub folder: String,
}

pub fn section_moves(
    file: LoadedFile,
    stays: &mut [Stay],
    copy: &WorkingCopy,
    cited: &[CitedPath],
    homes: &mut Homes,
) -> Vec<Move> {
    let LoadedFile { origin, document, .. } = file;
    if origin.root.kind != RootKind::Instructions || origin.root.project.is_none() || !origin.patterns().is_empty() {
        return Vec::new();
    }
    let (mut moves, mut sections) = (Vec::new(), document.main_sections());
    sections.reverse();
    while let Some(section) = sections.pop() {
        let is_general = |at: usize| stays[at] != Stay::Free && GENERAL_SUBJECTS.is_in(document.blocks[at].text);
        let has_rules = stays[section.clone()].iter().any(|stay| (Stay::Doubtful..=Stay::Binding).contains(stay));
        let found = folder_of(document, &section, cited, copy, has_rules).filter(|(dir, _)| {
            !Path::new(&origin.id.path).starts_with(dir) && !stays[section.clone()].contains(&Stay::Taken)
        });
        let scoped = found.and_then(|(dir, is_named)| {
            let leaving = passages::all_but(document, &section, |at| stays[at] == Stay::Fixed || is_general(at));
            let is_worth_it = leaving.saving(document) >= MIN_TOKENS;
            let one = is_worth_it.then(|| scope(file, &section, &leaving, &dir, homes).or_log("scope a section"))??;
            // Only its heading can say that its rules hold nowhere else.
            let doubts = if is_named { Vec::new() } else { passages::doubts(document, &leaving) };
            let reason = format!("It cites only {dir}/, but its rules may hold elsewhere too");
            Some(if doubts.is_empty() { one } else { Move { reason, ..one.doubted(doubts, None) } })
        });
        match scoped {
            Some(one) if one.skipped => moves.push(one),
            Some(one) => {
                stays[section].fill(Stay::Taken);
                moves.push(one);
            }
            None => sections.extend(document.sections_in(section.start + 1..section.end).into_iter().rev()),
        }
    }
    moves
}

fn scope(file: LoadedFile, section: &Range<usize>, leaving: &Leaving, dir: &str, homes: &mut Homes) -> Result<Move> {
    let LoadedFile { origin, document, .. } = file;
    let title = document.blocks[section.start].words();
    let pattern = pattern::of_folder(dir).ok_or_else(|| {
        Error::new(Code::Declined, format!("no pattern names the folder {dir}"), "The section stays where it is.")
    })?;
    let home = homes.scoped(origin, title, &pattern)?;
    let link = origin.link_to(&home.addition.note);
    let pointer = (!home.loads_itself).then(|| format!("Before you work in `{dir}/`, read {link}."));
    // A heading with nothing else under it goes along.
    let is_left_empty = |above: &usize| {
        Some(*above) != document.title_block() && document.section_at(*above) == (section.start - 1..section.end)
    };
    let start = document.blocks[section.start].section.filter(is_left_empty).unwrap_or(section.start);
    let mut cut = cut(document, origin, start..section.end, leaving, pointer.as_deref());
    cut.edits.extend(homes.carry(origin, &home.addition, &cut.moved)?);
    cut.edits.extend(home.imports);
    let reason = format!("It is about {dir}/ alone, and will load for work there");
    Ok(cut.into_move(origin, MoveKind::Scope, title, &home.addition.note, reason))
}

pub fn cited_paths(origin: &Origin, copy: &WorkingCopy) -> Vec<CitedPath> {
    let mut found = Vec::new();
    let citations = citations::find(&origin.note);
    for citation in citations.iter().filter(|one| matches!(one.cited, Cited::Path | Cited::Link(_))) {
        let written = &origin.text()[citation.span.clone()];
        let mut paths = [folder(&origin.id.path), ""].into_iter().filter_map(|base| join(base, written));
        let Some(path) = paths.find(|path| !path.is_empty() && copy.has(path)) else { continue };
        // A pointer to further reading says nothing of where a rule applies.
        if !path.ends_with(".md") {
            let folder = if copy.top.join(&path).is_dir() { path } else { folder(&path).to_owned() };
            found.push(CitedPath { offset: citation.span.start, folder });
        }
    }
    found
}

/// The one folder that a section is about: all that it cites is there, and its heading or most of its lines say so.
/// With it comes whether the heading does.
fn folder_of(
    document: &Document,
    section: &Range<usize>,
    cited: &[CitedPath],
    copy: &WorkingCopy,
    has_rules: bool,
) -> Option<(String, bool)> {
    let before = |offset: usize| cited.partition_point(|path| path.offset < offset);
    let cited_in = |span: Range<usize>| cited[before(span.start)..before(span.end)].iter();
    let heading = &document.blocks[section.start];
    let all: Vec<_> = cited_in(heading.span.start..document.blocks[section.end - 1].span.end).collect();
    let holds_all = |dir: &&str| all.iter().all(|path| Path::new(&path.folder).starts_with(dir));
    let above = std::iter::successors(Some(all.first()?.folder.as_str()), |dir| Some(folder(dir)));
    let common: Vec<_> = above.take_while(|dir| !dir.is_empty()).filter(holds_all).collect();
    if let Some(path) = cited_in(heading.span.clone()).find(|path| common.contains(&path.folder.as_str())) {
        return Some((path.folder.clone(), true));
    }
    let common: Vec<_> =
        common.into_iter().filter(|dir| !GENERAL_FOLDERS.is_in(dir.split('/').next().unwrap_or_default())).collect();
    // The modules of one program call each other, so a rule that cites one of them may bind the rest.
    let code = |files: &[String]| files.iter().filter(|file| is_own_code(file)).count();
    let is_a_part = |dir: &&str| {
        let is_module = dir.split('/').any(|name| matches!(name, "src" | "lib" | "app"));
        let is_most = code(&copy.files) >= MIN_FILES && 5 * code(copy.files_in(dir)) > 3 * code(&copy.files);
        !is_most && !(is_module && (has_rules || !dir.contains('/')))
    };
    let parts: Vec<_> = common.into_iter().filter(is_a_part).collect();
    if let Some(dir) = parts.iter().rfind(|dir| words(heading.words()).contains(&file_name(dir).to_lowercase())) {
        return Some(((*dir).to_owned(), true));
    }
    let lines: Vec<_> = section.clone().filter(|at| document.blocks[*at].is_prose()).collect();
    let citing = lines.iter().filter(|at| cited_in(document.blocks[**at].span.clone()).next().is_some()).count();
    // The widest, since its rules may reach further than its examples.
    let widest = parts.last();
    widest.filter(|_| all.len() >= 3 && 2 * citing >= lines.len()).map(|dir| ((*dir).to_owned(), false))
}

/// Moves each `@import` of a file that lies among the code it describes to the instruction file of that folder.
/// `unloaded` gains the files that are then no longer loaded at the start.
pub fn import_moves(file: LoadedFile, stays: &mut [Stay], homes: &mut Homes, unloaded: &mut Vec<NoteId>) -> Vec<Move> {
    let LoadedFile { store, catalog, origin, document } = file;
    let is_for_claude = origin.readers().iter().any(|(agent, _)| agent.id == claude::AGENT.id);
    if origin.root.kind != RootKind::Instructions || !is_for_claude {
        return Vec::new();
    }
    let mut found = Vec::new();
    for link in origin.note.links(Imports::Included).iter().filter(|link| link.kind == LinkKind::Import) {
        let Some(target) = catalog.target(&origin.id, link).map(|entry| &entry.id) else { continue };
        let is_only_here = catalog.backlinks(target).all(|(holder, _)| {
            holder.id == origin.id || holder.links.iter().all(|other| other.kind != LinkKind::Import)
        });
        if let Some(one) = is_only_here.then(|| move_import(store, origin, link, target, homes)).flatten() {
            document.block_at(link.span.start).into_iter().for_each(|at| stays[at] = Stay::Taken);
            unloaded.push(target.clone());
            found.push(one);
        }
    }
    found
}

fn move_import(store: &Store, origin: &Origin, link: &Link, target: &NoteId, homes: &mut Homes) -> Option<Move> {
    let (dir, name) = (folder(&target.path), file_name(&target.path));
    let is_code = |file: &String| file.contains('.') && !is_markdown(file) && is_own_code(file);
    let is_among_code = files::names_in(&origin.root.dir.join(dir)).iter().any(is_code);
    let is_a_part =
        dir != folder(&origin.id.path) && !dir.is_empty() && !dir.starts_with('.') && !GENERAL_FOLDERS.is_in(dir);
    let nested = origin.root.note(format!("{dir}/{}", claude::AGENT.in_projects.files[0]));
    if !is_among_code || !is_a_part || name.contains(' ') || origin.is_private() || !is_shared(store, &nested) {
        return None;
    }
    let mut edits = vec![origin.edit(link.span.start - 1..link.span.end, format!("`{}`", link.target))];
    let is_there = store
        .open_note(&nested)
        .is_ok_and(|note| note.text().contains(&format!("@{name}")) || note.text().contains(&format!("@./{name}")));
    if nested != *target && !is_there {
        let home = Addition { note: nested, head: String::new() };
        edits.extend(homes.append(&home, &format!("@{name}\n")).or_log("move an import")?);
    }
    let title = format!("Load {} only for work there", target.path);
    let reason = format!("It lies among the code of {dir}/, which it describes");
    Some(Move {
        saving: estimate_tokens(store.open_note(target).ok()?.body()),
        meant_lines: [link.line].into(),
        ..Move::new(MoveKind::Scope, title, reason, origin.text(), edits)
    })
}
