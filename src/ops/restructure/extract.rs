//! `extract`: proposes to move one section, whole, to a note of its own or to a rule for some files.

use std::ops::Range;

use crate::{
    ops::{
        inbox::{self, MoveKind, Proposal, ProposalKind},
        restructure::{
            placing::{
                Addition, Homes, Origin,
                cut::{Leaving, cut},
                is_shared,
            },
            slim::Slimmed,
        },
    },
    store::{RootKind, Store},
    sys::error::{Code, Error, Result},
    text::{
        document::Document,
        note::{Note, NoteId, is_markdown_or_rule, privacy, resolve::join},
    },
};

#[derive(Debug, Clone)]
pub enum Heading {
    /// All of its words, or a part that no other has.
    Named(String),
    AtLine(usize),
}

#[derive(Debug, Clone)]
pub enum Target {
    /// A new file, where the repository keeps such things.
    Usual,
    /// A path from the top of the note's root, or `ROOT:path`.
    File(String),
    /// A rule for the files of this pattern.
    Pattern(String),
}

pub fn extract(store: &Store, note: &NoteId, heading: &Heading, target: &Target) -> Result<Slimmed> {
    let origin = Origin::open(store, note)?;
    origin.require_merged()?;
    let document = Document::of(origin.text());
    let section = find_section(store, &origin, &document, heading)?;
    let (title, mut homes) = (document.blocks[section.start].words(), Homes::new(store));
    let leaving: Leaving = section.clone().filter(|at| !document.blocks[*at].is_heading()).collect();
    if leaving.blocks.is_empty() {
        return Err(Error::new(Code::Invalid, format!("nothing stands under “{title}”"), "Choose another heading."));
    }
    let span = document.blocks[section.start].span.start..document.blocks[section.end - 1].span.end;
    let kept_private = |moved: &str| privacy::kept_private(&origin.id.path, &origin.note, span.clone(), moved);
    // The new note's name and description quote the heading.
    let is_marked = kept_private(&origin.text()[span.clone()]).is_some() || privacy::is_marked_personal(title);
    let (mut loads_itself, mut imports) = (false, Vec::new());
    let home = match target {
        Target::Usual => homes.reference(&origin, title, is_marked)?,
        Target::File(typed) => named_home(store, &origin, typed)?,
        Target::Pattern(_) if !matches!(origin.root.kind, RootKind::Instructions | RootKind::Global) => {
            let message = format!("{} is no instruction file", store.label(note));
            return Err(Error::new(Code::Invalid, message, "Use `brain promote` with --paths."));
        }
        Target::Pattern(pattern) => {
            let scoped = homes.scoped(&origin, title, checked_pattern(pattern)?)?;
            (loads_itself, imports) = (scoped.loads_itself, scoped.imports);
            scoped.addition
        }
    };
    let line = match target {
        Target::Pattern(pattern) => format!("Before you work in `{pattern}`, read {}.", origin.link_to(&home.note)),
        _ => origin.pointer_to(&home.note, &super::slim::task_of(&origin, &document, &section), None)?,
    };
    let mut cut = cut(&document, &origin, section.clone(), &leaving, Some(line.as_str()).filter(|_| !loads_itself));
    let is_new_private_note = privacy::is_private_note(&Note::parse(home.head.clone().into_bytes()));
    let moved = kept_private(&cut.moved).filter(|_| !is_new_private_note).unwrap_or(cut.moved.clone());
    cut.edits.extend(homes.carry(&origin, &home, &moved)?);
    cut.edits.extend(imports);
    let kind = if matches!(target, Target::Pattern(_)) { MoveKind::Scope } else { MoveKind::Reference };
    let one = cut.into_move(&origin, kind, title, &home.note, "As you asked".into());
    let title = one.title.clone();
    homes.bases.push((origin.id.clone(), origin.note.source.clone()));
    let mut draft = Proposal { kind: ProposalKind::Edit, ..Proposal::of_moves(store, title, vec![one], &homes.bases)? };
    // Only a person can say that a rule applies to some files alone.
    if kind == MoveKind::Scope && store.require_person("narrow a rule").is_ok() {
        draft.intent.narrowed.insert(home.note);
    }
    let measured = Slimmed::of(store, &draft);
    Ok(Slimmed { submitted: inbox::submit_whole(store, draft)?, ..measured })
}

pub fn checked_pattern(pattern: &str) -> Result<&str> {
    // Claude Code matches nothing with such a start.
    let pattern = pattern.trim_start_matches("./");
    let is_inside = !pattern.trim().is_empty() && !pattern.starts_with('/') && !pattern.contains("..");
    if !is_inside || pattern.contains(char::is_control) || globset::Glob::new(pattern).is_err() {
        let hint = "Give one from the top of the project, such as `web/**` or `**/*.sql`.";
        return Err(Error::new(Code::Invalid, format!("`{pattern}` is no pattern of files"), hint));
    }
    Ok(pattern)
}

fn find_section(store: &Store, origin: &Origin, document: &Document, wanted: &Heading) -> Result<Range<usize>> {
    let headings: Vec<_> = (0..document.blocks.len()).filter(|at| document.blocks[*at].is_heading()).collect();
    let words = |at: &usize| document.blocks[*at].words().to_lowercase();
    let matching = |test: &dyn Fn(&usize) -> bool| Vec::from_iter(headings.iter().copied().filter(test));
    let found = match wanted {
        Heading::AtLine(line) => matching(&|at| document.blocks[*at].line == *line),
        Heading::Named(typed) => {
            let typed = typed.trim_matches(['#', ' ']).to_lowercase();
            let exact = matching(&|at| words(at) == typed || document.blocks[*at].line.to_string() == typed);
            if exact.is_empty() { matching(&|at| words(at).contains(&typed)) } else { exact }
        }
    };
    let name = |at: &usize| format!("{} (line {})", document.blocks[*at].words(), document.blocks[*at].line);
    let (code, problem, choices) = match &found[..] {
        [only] => return Ok(document.section_at(*only)),
        [] => (Code::NotFound, "no such heading", &headings),
        _ => (Code::Ambiguous, "several such headings", &found),
    };
    let error =
        Error::new(code, format!("{} has {problem}", store.label(&origin.id)), "Give one of these, or its line.");
    Err(error.with_choices(choices.iter().map(name).collect()))
}

fn named_home(store: &Store, origin: &Origin, typed: &str) -> Result<Addition> {
    let (root, path) = store.split_place(typed.trim());
    let file = if is_markdown_or_rule(path) { path.to_owned() } else { format!("{path}.md") };
    let root = root.unwrap_or(origin.root);
    let within =
        std::path::Path::new(&file).strip_prefix(&root.dir).ok().and_then(|path| path.to_str()).unwrap_or(&file);
    let Some(path) = join("", within).filter(|_| !within.starts_with('/')) else {
        let message = format!("`{typed}` is outside {}", store.paths.tilde(&root.dir));
        return Err(Error::new(Code::OutsideRoot, message, "Give a path within it, or PROJECT:path."));
    };
    let note = root.note(path);
    if crate::sys::paths::real(&store.file(&note)?) == origin.file {
        return Err(Error::new(Code::Invalid, "the section is in that file already", "Give another."));
    }
    if origin.is_private() && is_shared(store, &note) {
        let message = format!("{} is private, and git would see {}", store.label(&origin.id), note.path);
        return Err(Error::new(Code::Declined, message, "Give a place that git ignores, or use `brain promote`."));
    }
    Ok(Addition { note, head: String::new() })
}
