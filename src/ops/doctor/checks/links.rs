//! Links and relations that reach neither a note nor a file.

use std::{
    hash::BuildHasher,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use foldhash::{HashSet, fast::FixedState};
use itertools::Itertools;

use super::{prelude::*, skills};
use crate::{
    agents::is_agents_file,
    agents::steering::SKILL_FILE,
    store::Catalog,
    sys::parallel::InParallel,
    text::{
        lexicon::is_unspaced,
        note::{
            Relation, is_index, is_markdown,
            links::encode_path,
            resolve::{fold, relative},
            slug, stem,
        },
    },
};

pub const CHECK: Check = Check {
    id: "links",
    title: "Dead links",
    finds: "A dead relation, index pointer or mistyped link fails. A note not yet written warns. A file that git \
        ignores may be missing, unless it is a note.",
    why: "An agent that follows a dead link finds nothing.",
    repair: Some("The one note of that name. One with a similar name is suggested."),
    reasons: &[Minor::PlannedNote, Minor::Borrowed],
    tended_from: Some(Status::Fail),
    runs: &[Run::Catalog(check)],
    ways_out: &[WayOut::Delete],
    ..Check::DEFAULT
};

/// Files of a root that are looked through for attachments.
const MAX_FILES: usize = 500_000;

/// The names of every file of a root, notes or not, and of those that are archived.
#[derive(Default)]
struct FileNames {
    present: HashSet<String>,
    archived: HashSet<String>,
}

impl FileNames {
    fn of(root: &Root) -> Self {
        let (mut files, mut folders) = (Self::default(), vec![root.dir.clone()]);
        while let Some(dir) = folders.pop().filter(|_| files.present.len() < MAX_FILES) {
            let names =
                if dir.starts_with(root.dir.join(".archive")) { &mut files.archived } else { &mut files.present };
            for entry in std::fs::read_dir(dir).into_iter().flatten().flatten() {
                match entry.file_name().to_string_lossy().as_ref() {
                    ".git" | "node_modules" => {}
                    _ if entry.file_type().is_ok_and(|kind| kind.is_dir()) => folders.push(entry.path()),
                    name => _ = names.insert(fold(name)),
                }
            }
        }
        files
    }
}

fn check(input @ CatalogInput { catalog, checkouts, .. }: &CatalogInput, out: &mut Outcome) {
    let near = LazyLock::new(|| SimilarNames::new(catalog));
    for (root, entries) in input.by_root() {
        let files = LazyLock::new(|| (!root.kind.holds_instructions()).then(|| FileNames::of(root)));
        let finding_of = |entry: &Entry, link: &Link| {
            let is_alive = link.kind == LinkKind::Import
                || file_name(&entry.id.path) == SKILL_FILE && skills::is_link_within(link)
                || catalog.target(&entry.id, link).is_some()
                || is_file_or_no_link(input, root, entry, link)
                || checkouts.has_target(&entry.id, link);
            let dead = || with_backslashes(root, entry, link).or_else(|| dead(&near, files.as_ref(), entry, link));
            let finding = (!is_alive).then(dead)??;
            let is_plan = link.kind == LinkKind::Wiki && finding.status == Status::Warn && root.kind != RootKind::Trunk;
            let cause = format!("{} {}", root.id, finding.message);
            let finding = finding.minor_if(is_plan, Minor::PlannedNote);
            let finding = finding.minor_if(exceptions::is_borrowed(root, &entry.id), Minor::Borrowed);
            let finding = finding.with_group(entry.id.to_string(), "links in it lead nowhere".into());
            Some(finding.with_subject(&link.target).with_cause(cause))
        };
        let of_note = |entry: &Entry| Vec::from_iter(entry.links.iter().filter_map(|link| finding_of(entry, link)));
        out.findings
            .extend(entries.iter().filter(|entry| !entry.links.is_empty()).par_flat_map(|entry| of_note(entry)));
    }
}

/// Whether a link that reaches no note reaches a file, or was never meant to reach one.
fn is_file_or_no_link(input: &CatalogInput, root: &Root, entry: &Entry, link: &Link) -> bool {
    let target = &link.target;
    if link.kind != LinkKind::Path {
        // `[[ -f x ]]`, `[[1, 2]]` and `[[:alpha:]]` are code that was left unfenced.
        return target.contains(['$', '{', '<', '"', '='])
            || target.starts_with(['-', ':'])
            || !target.contains(char::is_alphabetic)
            || root.kind.holds_instructions();
    }
    let is_on_a_site = target.starts_with('/') && !is_markdown(target)
        || target.starts_with("www.")
        || target.contains(['{', '$', '<']);
    // `[text](url)` shows how to write a link.
    let is_placeholder = ["url", "link", "href"].iter().any(|blank| target.eq_ignore_ascii_case(blank));
    // `[Bug]: <its title>` has the form of a link's definition, and so has a sentence in a script without spaces.
    let is_a_sentence = !target.contains(['.', '/']) && target.contains(|c| c == ' ' || is_unspaced(c));
    let bases = [root.dir.join(folder(&entry.id.path)), root.dir.clone()];
    let from =
        |base: &PathBuf| [input.store.paths.expand(Path::new(target), base), base.join(target.trim_start_matches('/'))];
    let mut files = bases.iter().flat_map(from).unique();
    is_on_a_site || is_placeholder || is_a_sentence || files.any(|file| input.checkouts.has_file(&root.dir, &file))
}

/// A link that would reach its file with slashes.
fn with_backslashes(root: &Root, entry: &Entry, link: &Link) -> Option<Finding> {
    let (id, meant) = (&entry.id, link.target.replace('\\', "/"));
    let is_meant = link.kind == LinkKind::Path && meant != link.target && !meant.starts_with('/');
    (is_meant && root.dir.join(folder(&id.path)).join(&meant).exists()).then(|| {
        let repair = Repair::new(id, format!("link to {meant}"), Action::relink(link, encode_path(&meant)));
        Finding::fail(id, link.line, format!("{} needs slashes", clip(&link.target, 70))).with_repair(repair)
    })
}

fn dead(near: &SimilarNames, files: Option<&FileNames>, entry: &Entry, link: &Link) -> Option<Finding> {
    let catalog = near.catalog;
    let (id, name, target) = (&entry.id, fold(file_name(&link.target)), clip(&link.target, 70));
    let is_by_name = link.kind != LinkKind::Path || !link.target.contains('/');
    let is_note = catalog.resolver.named(&name).iter().any(|at| catalog.notes[*at].id.root == id.root);
    if is_by_name && !is_note && files.is_some_and(|files| files.present.contains(&name)) {
        return None;
    }
    let written = match link.kind {
        LinkKind::Wiki => format!("[[{target}]]"),
        LinkKind::Relation(relation) => format!("{}: {target}", relation.name()),
        LinkKind::Redirect => format!("redirectsTo: {target}"),
        _ => target.into_owned(),
    };
    let finding = |what: &str| Finding::warn(id, link.line, format!("{written} {what}"));
    if link.kind == LinkKind::Path
        && link.target.split_once('/').is_some_and(|(host, _)| host.trim_start_matches('.').contains('.'))
        && !is_markdown(&link.target)
    {
        return Some(finding("is read as a file; a web address needs https://"));
    }
    let is_attachment =
        !is_markdown(&link.target) && link.kind == LinkKind::Path && file_name(&link.target).contains('.');
    if files.is_some_and(|files| files.archived.contains(&name)) && !is_note {
        // Replacing a note and then archiving it is the normal course.
        return (link.kind != LinkKind::Relation(Relation::Replaces)).then(|| finding("was archived"));
    }
    if is_attachment {
        return Some(finding("is no file"));
    }
    // Any folder may have a `CLAUDE.md` or a `README.md`, so another of that name is no likely target.
    let is_in_any_folder = |name: &str| is_agents_file(name) || ["README.md", "SKILL.md"].contains(&name);
    let likely = near.likely(id, &link.target).filter(|_| !is_in_any_folder(file_name(&link.target)));
    Some(match likely {
        Some(likely) => {
            let text = if link.kind == LinkKind::Path {
                encode_path(&relative(folder(&id.path), &likely.path))
            } else {
                catalog.link_name(id, likely).to_owned()
            };
            // A checkout has many files that are no notes, so a lone namesake among its notes proves nothing.
            let is_likely = files.is_some() || link.kind != LinkKind::Path || has_same_place(&link.target, likely);
            let is_same_name = slug(stem(&link.target)) == slug(stem(&likely.path));
            let repair = is_likely.then(|| {
                Repair::new(id, format!("link to {}", likely.path), Action::relink(link, text)).sure_if(is_same_name)
            });
            finding(&format!("leads nowhere; it likely means {}", likely.path)).failing().with_repair(repair)
        }

        None if link.kind == LinkKind::Wiki => finding("is not written yet"),
        None if is_index(&id.path) => finding("leads nowhere; `brain wash plan` takes dead pointers out").failing(),
        None => finding("leads nowhere").failing_if(link.kind != LinkKind::Path),
    })
}

/// Whether a path names no folder, or the one that a note is in.
fn has_same_place(path: &str, note: &NoteId) -> bool {
    let named = file_name(folder(path));
    ["", ".", ".."].contains(&named) || named == file_name(folder(&note.path))
}

/// Names that share a half with the dead one, and are compared with it.
const MAX_COMPARED: usize = 400;

/// Guesses which note a dead link meant.
struct SimilarNames<'a> {
    catalog: &'a Catalog,
    /// Each name with its note's position.
    names: Vec<(String, usize)>,
    /// The hash of each name's start and of its end, with the name's position, sorted. One typo leaves one of those whole.
    by_end: Vec<(u64, usize)>,
}

/// `note-7` is no typo for `note-8`, so names with other digits never meet.
fn ends(name: &str) -> [u64; 2] {
    let digits = String::from_iter(name.chars().filter(char::is_ascii_digit));
    let (mut forwards, mut backwards) = (name.chars(), name.chars());
    let [start, end] = [[(); 3].map(|()| forwards.next()), [(); 3].map(|()| backwards.next_back())];
    [("start", start), ("end", end)].map(|letters| FixedState::default().hash_one((letters, &digits)))
}

impl<'a> SimilarNames<'a> {
    fn new(catalog: &'a Catalog) -> Self {
        let (mut names, mut by_end) = (Vec::new(), Vec::new());
        for (at, entry) in catalog.notes.iter().enumerate() {
            for name in entry.meta.aliases.iter().map(String::as_str).chain([stem(&entry.id.path)]).map(slug) {
                by_end.extend(ends(&name).map(|end| (end, names.len())));
                names.push((name, at));
            }
        }
        by_end.sort_unstable();
        Self { catalog, names, by_end }
    }

    fn with_end(&self, end: u64) -> impl Iterator<Item = &(String, usize)> {
        let from = &self.by_end[self.by_end.partition_point(|(other, _)| *other < end)..];
        from.iter().take_while(move |(other, _)| *other == end).take(MAX_COMPARED).map(|(_, at)| &self.names[*at])
    }

    /// The one other note of the same root whose name is this one, written differently or with a typo.
    fn likely(&self, from: &NoteId, target: &str) -> Option<&'a NoteId> {
        let (wanted, notes) = (Some(slug(stem(target))).filter(|name| !name.is_empty())?, &self.catalog.notes);
        let candidates = ends(&wanted).into_iter().flat_map(|end| self.with_end(end));
        let others = candidates.filter(|(_, note)| notes[*note].id.root == from.root && notes[*note].id != *from);
        let mut found: Vec<_> =
            others.filter_map(|(name, note)| Some((typo_distance(&wanted, name)?, *note))).collect();
        found.sort_unstable();
        found.dedup_by_key(|(_, note)| *note);
        let (best, note) = *found.first()?;
        found.get(1).is_none_or(|(second, _)| *second > best).then(|| &notes[note].id)
    }
}

/// How far apart two names are, if one could be a typo for the other. `plan-a` and `plan-b` could not.
fn typo_distance(typed: &str, name: &str) -> Option<usize> {
    if typed.len().abs_diff(name.len()) > 3 {
        return None;
    }
    if typed.replace('-', "") == name.replace('-', "") {
        return Some(0);
    }
    let (ours, theirs) = (typed.split('-'), name.split('-'));
    let mut distance = 0;
    for (a, b) in ours.clone().zip(theirs.clone()).filter(|(a, b)| a != b) {
        let apart = strsim::osa_distance(a, b);
        let longer = a.chars().count().max(b.chars().count());
        let allowed = if longer >= 9 { 2 } else { 1 };
        if longer < 4 || apart > allowed || a.chars().next() != b.chars().next() {
            return None;
        }
        distance += apart;
    }
    (ours.count() == theirs.count() && distance <= 2).then_some(distance)
}
