//! What keeps any kind of stale citation from being reported, or makes it minor.

use std::{
    cell::LazyCell,
    path::{Path, PathBuf},
};

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{CitingNote, Code, Judge, Stale, doubts};
use crate::{
    agents::{
        AGENTS, is_instruction_name,
        steering::{Kind, SKILL_FILE, kind_in_project},
    },
    ops::doctor::minor::Minor,
    store::{
        Root, RootKind,
        past::{Removal, Side},
    },
    sys::encoding,
    text::{
        citations::{Citation, Cited, Markup, Stance, Surroundings},
        code::is_vendored,
        dates::date_in,
        lexicon::{CITATIONS, WordList},
        note::{NoteId, file_name, folder, is_in_archive, is_index},
    },
};

/// What is in one of these was brought from elsewhere, or is meant to be taken there.
const SAMPLE_FOLDERS: [&str; 6] = ["examples", "example", "templates", "template", "samples", "fixtures"];
/// How much of its line is taken with a citation, on each side, to tell whether it was written anew.
const WORDING: usize = 16;
/// In bytes. A longer note tells how something came about, and a shorter one says how it is.
const SHORT_NOTE: usize = 2_500;

static RECORD_NAMES: WordList = CITATIONS.list("record_names");
static INSTANCES: WordList = CITATIONS.list("instances");
static NAMING_STYLES: WordList = CITATIONS.list("naming_styles");

/// The citations that `judge` finds stale, less those that the note does not take to be there.
pub fn find_stale(code: &Code, citing: &CitingNote, judge: Judge) -> Vec<Stale> {
    let id = citing.id;
    let surroundings = LazyCell::new(|| Surroundings::of(citing.text()));
    let is_record = LazyCell::new(|| is_record(&id.path));
    let names_another_project = LazyCell::new(|| names_another_project(citing));
    let is_long_and_unloaded = citing.text().len() > SHORT_NOTE && is_opened_on_demand(citing.root, id);
    let mut found = Vec::new();
    for citation in &citing.citations {
        let Some(stale) = judge(code, citing, citation) else { continue };
        let (before, after) = surroundings.sentence_around(citation);
        if names_the_successor((before, after), &stale) {
            continue;
        }
        let is_of_this_project = || is_installable(&id.path) && was_true_once(code, citing, citation, &stale);
        let was_in_own_folder = stale.file.as_ref().is_some_and(|file| Path::new(file).starts_with(folder(&id.path)));
        let is_borrowed = is_borrowed(citing.root, id);
        let is_instance =
            INSTANCES.is_in(before.rsplit([')', ';', '—']).next().unwrap_or_default()) || NAMING_STYLES.is_in(before);
        let is_shown = is_borrowed && citation.markup == Markup::Fence && !matches!(citation.cited, Cited::Command(_));
        // A link is there to be followed, and what has a new name is wrong under its old one in any text.
        let is_plainly_wrong =
            matches!(citation.cited, Cited::Link(_)) || stale.replacement.is_some() && !stale.is_guess;
        let minor = match surroundings.stance(citation) {
            Stance::Absent => continue,
            Stance::Hypothetical | Stance::Historical if !stale.is_proven => continue,
            stance if stance == Stance::Historical || *is_record => Some(Minor::History),
            _ if is_borrowed && !was_in_own_folder && !is_of_this_project() => Some(Minor::Borrowed),
            _ if stale.removal.is_none() && *names_another_project => Some(Minor::OtherProject),
            _ if stale.minor.is_some() || is_plainly_wrong => stale.minor,
            _ if is_instance || is_shown => Some(Minor::Example),
            _ => is_long_and_unloaded.then_some(Minor::OpenedOnDemand),
        };
        // A line that has the new name as well may be telling the two apart.
        let replacement = stale
            .replacement
            .clone()
            .filter(|new| stale.subject.contains(new) || !line_around(citing.text(), citation, 2_000).contains(new));
        // So may a note that has it anywhere.
        let is_sure = stale.is_sure
            && (matches!(citation.cited, Cited::Link(_) | Cited::Version(_))
                || replacement.as_ref().is_some_and(|new| stale.subject.contains(new) || !citing.text().contains(new)));
        let doubt = doubts::about(citing, &surroundings, citation, &stale, is_borrowed);
        found.push((citation, Stale { minor, replacement, is_sure, doubt, ..stale }));
    }
    let is_cited_late = cited_after_removal(code, citing, &found);
    for ((_, stale), is_cited_late) in found.iter_mut().zip(is_cited_late) {
        stale.minor = stale.minor.or(is_cited_late.then_some(Minor::WrittenAfterRemoval));
    }
    found.into_iter().map(|(_, stale)| stale).collect()
}

/// Whether the citation's sentence has the new name too, as "`old` is now `new`" does.
fn names_the_successor((before, after): (&str, &str), stale: &Stale) -> bool {
    let Some(new) = stale.replacement.as_deref() else { return false };
    let new_name = file_name(new.trim_end_matches('/'));
    let wanted = if stale.subject.contains(new_name) { new } else { new_name };
    wanted.contains(char::is_alphabetic) && (before.contains(wanted) || after.contains(wanted))
}

/// A citation with up to `reach` bytes of its line on each side.
fn line_around<'a>(text: &'a str, citation: &Citation, reach: usize) -> &'a str {
    let span = &citation.span;
    let before = &text[text.ceil_char_boundary(span.start.saturating_sub(reach))..span.start];
    let after = &text[span.end..text.floor_char_boundary(span.end + reach)];
    let line_start = span.start - before.rsplit('\n').next().map_or(0, str::len);
    &text[line_start..span.end + after.find('\n').unwrap_or(after.len())]
}

/// Whether a note is archived, or its name says that it is of one time: a date, a plan, a decision or an audit.
pub fn is_record(path: &str) -> bool {
    let is_in_force = is_instruction_name(path) || is_installable(path) || path.contains("rules/");
    let name = file_name(path).replace('_', "-");
    is_in_archive(path)
        || date_in(&name).is_some()
        || !is_in_force && RECORD_NAMES.is_in(&format!("{} {name}", file_name(folder(path))))
}

/// Whether it is of a skill, a subagent or a command, which people copy from one project to another.
fn is_installable(path: &str) -> bool {
    kind_in_project(path).is_some() || folder(path).split('/').any(|name| name == "skills")
}

/// Whether an agent reads the root's notes whatever their form.
pub fn is_kept_by_agent(root: &Root) -> bool {
    matches!(root.kind, RootKind::AutoMemory | RootKind::AgentMemory | RootKind::Repository)
}

/// Whether an agent gets a note only by opening it: a linked document, or a note of its memory other than the index.
pub fn is_opened_on_demand(root: &Root, id: &NoteId) -> bool {
    root.pointed_to.contains(&id.path) || is_kept_by_agent(root) && !is_index(&id.path)
}

/// Whether a file is in a folder of examples or templates.
pub fn is_sample(path: &str) -> bool {
    folder(path).split('/').any(|name| SAMPLE_FOLDERS.contains(&name))
}

/// Whether a note is a guide for people as much as for agents: a linked document, a sample, or one of a skill's pages.
pub fn is_guide(root: &Root, id: &NoteId) -> bool {
    let is_skills_page = root.steering_kind(&id.path) == Some(Kind::Skill) && file_name(&id.path) != SKILL_FILE;
    root.pointed_to.contains(&id.path) || root.kind.holds_instructions() && is_sample(&id.path) || is_skills_page
}

/// Whether a note is instructions that may have been installed, are a sample or came with a library.
pub fn is_borrowed(root: &Root, id: &NoteId) -> bool {
    let is_foreign = is_sample(&id.path) || is_vendored(&id.path);
    root.steering_kind(&id.path).is_some() || root.kind.holds_instructions() && (is_foreign || is_installable(&id.path))
}

/// Whether the note cited the thing while the repository still had it. A name in an example shows nothing.
fn was_true_once(code: &Code, citing: &CitingNote, citation: &Citation, stale: &Stale) -> bool {
    let written = citing.written(citation);
    let is_example = is_vague(citation, written) || stale.is_partial && citation.markup == Markup::Fence;
    let Some(removal) = stale.removal.as_ref().filter(|_| stale.is_proven && !is_example) else {
        return false;
    };
    let Some(commit) = removal.commit.as_deref() else { return true };
    let own = citing.bases.first().map(|base| Path::new(base).join(file_name(&citing.id.path)));
    let then = own.and_then(|own| code.copy.file_at(Some(commit), Side::Before, &own));
    then.is_some_and(|bytes| encoding::decode(&bytes).contains(written))
}

/// An agent's notes range over a person's projects, so what this one never had may be another's.
fn names_another_project(citing: &CitingNote) -> bool {
    let words: foldhash::HashSet<_> =
        citing.text().split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect();
    !citing.root.kind.holds_instructions() && citing.other_projects.iter().any(|name| words.contains(name))
}

/// Asks git which citations were written after their thing was removed, or reworded as it was.
/// Those are mostly warnings, examples, or about
/// something else of that name. The repository cannot show that for a note that is not committed there, and what the
/// last commit added is still worth a look.
fn cited_after_removal(code: &Code, citing: &CitingNote, stale: &[(&Citation, Stale)]) -> Vec<bool> {
    if stale.is_empty() {
        return Vec::new();
    }
    let wording = |citation: &Citation| line_around(citing.text(), citation, WORDING).trim();
    let written = stale.iter().flat_map(|(citation, _)| [citing.written(citation), wording(citation)]);
    let written = Vec::from_iter(HashSet::from_iter(written));
    let Ok(finder) = AhoCorasick::new(&written) else { return vec![false; stale.len()] };
    // Each old text is searched once for all the citations. `None` stands for a file that did not exist then.
    let mut searched = HashMap::<_, Option<HashSet<&str>>>::default();
    let mut cited = |commit: Option<&str>, side: Side, path: &Path, wanted: &str| {
        let search = || {
            let bytes = code.copy.file_at(commit, side, path)?;
            let text = encoding::decode(&bytes);
            Some(finder.find_overlapping_iter(&*text).map(|found| written[found.pattern()]).collect())
        };
        let found = searched.entry((commit.map(str::to_owned), side, path.to_owned())).or_insert_with(search);
        Some(found.as_ref()?.contains(wanted))
    };
    let own: Vec<_> = citing.bases.iter().map(|base| Path::new(base).join(file_name(&citing.id.path))).collect();
    let mut sources = HashMap::default();
    let mut is_cited_late = |citation: &Citation, stale: &Stale| {
        let removal = stale.removal.as_ref()?.commit.as_deref()?;
        let written = match citation.cited {
            Cited::Path | Cited::Symbol => citing.written(citation),
            // A bare number is in any text.
            Cited::Version(_) => wording(citation),
            _ => return None,
        };
        let own = own.iter().find(|path| cited(None, Side::Before, path, written) == Some(true))?;
        // Whoever removed the thing and reworded the line in one go kept the name on purpose.
        let worded = [Side::Before, Side::After].map(|side| cited(Some(removal), side, own, wording(citation)));
        if worded == [Some(false), Some(true)] {
            return Some(true);
        }
        let sources = sources.entry(own).or_insert_with(|| sources_of(code, own.clone()));
        let then: Vec<_> =
            sources.iter().filter_map(|path| cited(Some(removal), Side::Before, path, written)).collect();
        Some(if then.is_empty() { is_vague(citation, written) } else { !then.contains(&true) })
    };
    stale.iter().map(|(citation, stale)| is_cited_late(citation, stale) == Some(true)).collect()
}

/// A file, and those that its text may have come from: its earlier names, and the instruction files above it.
fn sources_of(code: &Code, file: PathBuf) -> Vec<PathBuf> {
    let became_it = |removal: &Removal| removal.became.as_deref().is_some_and(|new| file == Path::new(new));
    let earlier = code.past.files.iter().filter(|(_, removal)| became_it(removal));
    let mut sources: Vec<_> = earlier.map(|(path, _)| PathBuf::from(path)).collect();
    for folder in file.ancestors().skip(1) {
        sources.extend(AGENTS.iter().flat_map(|agent| agent.in_projects.files).map(|name| folder.join(name)));
    }
    sources.into_iter().chain([file]).unique().collect()
}

/// An example in a fence, a variable that any tool may read, or a folder's bare name.
fn is_vague(citation: &Citation, written: &str) -> bool {
    let is_symbol = citation.cited == Cited::Symbol;
    is_symbol && (citation.markup == Markup::Fence || !written.contains(char::is_lowercase))
        || written.strip_suffix('/').is_some_and(|name| !name.contains('/'))
}
