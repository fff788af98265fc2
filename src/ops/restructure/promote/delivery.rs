//! Chooses the fewest files by which each agent gets a new text exactly once, by running the agents' loaders on drafts.

use std::{cmp::Reverse, ops::Range, path::PathBuf};

use itertools::Itertools;
use serde::Serialize;

use super::home::{Audience, names_of};
use crate::{
    agents::{Agent, AgentContext, ContextFile},
    checks::{
        gate::admission::{Admission, admit},
        secrets::Masker,
    },
    ops::inbox::{Change, text_of},
    store::{Sight, Store},
    sys::{
        error::{Code, Error, Result},
        order::OrderBy,
        paths::real,
    },
    text::{
        document::Document,
        lexicon::{STRUCTURE, WordList},
        note::{Edit, Note, NoteId},
    },
};

static GENERATED_MARKS: WordList = STRUCTURE.list("generated_marks");

/// A file says that it is generated within this many bytes of its top.
const HEAD_BYTES: usize = 300;
/// Every combination of the candidates may be tried, so only the best are kept.
const MAX_CANDIDATES: usize = 7;

/// Whether a file says that a tool writes it.
pub fn is_generated(text: &str) -> bool {
    GENERATED_MARKS.is_in(&text[..text.floor_char_boundary(HEAD_BYTES)])
}

/// How a text would be written into one file.
pub struct Insertion {
    /// `None` if the file says it already.
    pub edit: Option<Edit>,
    /// How well its place there suits it. It decides between files that reach the same agents, and is 0 for none.
    pub fit: usize,
}

/// Writes the text into a file, ending before a byte if one is given.
pub type Insert<'a> = &'a mut dyn FnMut(&NoteId, &Note, Option<usize>) -> Result<Insertion>;

#[derive(Debug, Default)]
pub struct Delivery {
    /// A file that says it already is listed, and left as it is.
    pub changes: Vec<Change>,
    /// Each agent, with the files by which it would get the new text.
    pub arrivals: Vec<(&'static Agent, Vec<NoteId>)>,
    pub warnings: Vec<String>,
}

impl Delivery {
    /// An agent and a file, for the check of effects to hold the write to. If no agent gets the text, that check says why.
    pub fn promise(&self) -> Option<(String, NoteId)> {
        let kept = self.arrivals.iter().find_map(|(agent, files)| Some((*agent, files.first()?)));
        let (agent, note) = kept.or_else(|| Some((self.arrivals.first()?.0, &self.changes.first()?.note)))?;
        Some((agent.id.to_owned(), note.clone()))
    }
}

/// Where a text would stand.
#[derive(Debug, Clone, Serialize)]
pub struct Place {
    #[serde(flatten)]
    pub note: NoteId,
    pub line: usize,
    pub heading: Option<String>,
    /// The ids of the agents that get it from there.
    pub agents: Vec<&'static str>,
}

impl Place {
    pub(super) fn of_each(delivery: &Delivery) -> Vec<Self> {
        let place = |change: &Change| {
            let (old, new) = (text_of(&change.base), text_of(&change.content));
            let same = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
            let document = Document::of(new);
            let fact = document.facts.iter().find(|fact| fact.line > same);
            let agents = delivery.arrivals.iter().filter(|(_, files)| files.contains(&change.note));
            Self {
                note: change.note.clone(),
                line: fact.map_or(1, |fact| fact.line),
                heading: fact.and_then(|fact| fact.headings.last()).map(|title| Masker::knowing(new).mask(title)),
                agents: agents.map(|(agent, _)| agent.id).collect(),
            }
        };
        delivery.changes.iter().filter(|change| change.base != change.content).map(place).collect()
    }

    /// Such as "AGENTS.md:12, under “Testing”, for Codex".
    pub fn describe(&self, store: &Store) -> String {
        let file = store.file(&self.note).map_or(self.note.path.clone(), |file| store.short_name(&file));
        let heading = self.heading.iter().map(|title| format!(", under “{title}”")).join("");
        let names = names_of(&self.agents);
        format!("{file}:{}{heading}{}{names}", self.line, if names.is_empty() { "" } else { ", for " })
    }
}

struct Candidate {
    change: Change,
    file: PathBuf,
    /// Of the text, in the file as it would be.
    span: Range<usize>,
    fit: usize,
    is_main: bool,
    is_generated: bool,
}

/// What writing to some of the candidates would do.
#[derive(PartialEq)]
struct Outcome {
    /// For each agent, the files by which the text arrives.
    arrivals: Vec<Vec<NoteId>>,
    /// An agent would stop loading a file, or start to load another.
    disturbs: bool,
}

impl Candidate {
    fn new(audience: &Audience, note: &NoteId, insert: Insert, limit: Option<usize>) -> Result<Self> {
        let store = audience.store;
        let note = store.write_target(note)?;
        let base = store.read(&note)?;
        let there = Note::parse(base.clone().unwrap_or_default());
        match admit(&there.source) {
            Admission::Admitted => {}
            Admission::Pinned => {
                let hint = "Remove `pinned` from its frontmatter, or edit it yourself.";
                return Err(Error::new(Code::Pinned, format!("{} is pinned", store.label(&note)), hint));
            }
            Admission::Refused(reason) => {
                let message = format!("{} cannot be added to: {reason}", store.label(&note));
                return Err(Error::new(Code::Blocked, message, "See `brain doctor`."));
            }
        }
        let Insertion { edit, fit } = insert(&note, &there, limit)?;
        let start = edit.as_ref().map_or(0, |edit| edit.span.start);
        let content = edit.map(|edit| there.source.splice(vec![edit])).transpose()?.or(base.clone());
        let (file, is_main) = (real(&store.file(&note)?), audience.is_main_file(&note));
        let change = Change::new(note, base, content);
        let end = start + text_of(&change.content).len().saturating_sub(there.text().len());
        // Blank lines after a comment are left out with it.
        let start = end - text_of(&change.content).get(start..end).map_or(0, |added| added.trim_start().len());
        let is_generated = is_generated(there.text());
        Ok(Self { change, file, span: start..end, fit, is_main, is_generated })
    }

    /// If an agent would cut the text off, it is written above the cut.
    fn within_limits(audience: &Audience, note: &NoteId, insert: Insert) -> Result<Self> {
        let first = Self::new(audience, note, insert, None)?;
        let loads = loads_with(audience, &[&first]);
        let cuts = loads.iter().flat_map(AgentContext::at_start).filter(|file| file.real == first.file);
        match cuts.filter_map(|file| Some(file.cut.as_ref()?.span.start)).min() {
            Some(cut) if cut < first.span.end => Self::new(audience, note, insert, Some(cut)),
            _ => Ok(first),
        }
    }

    fn arrives_in(&self, file: &ContextFile) -> bool {
        let is_kept = |kept: &Range<usize>| kept.start <= self.span.start && self.span.end <= kept.end;
        file.real == self.file && (self.span.is_empty() || file.kept.iter().any(is_kept))
    }

    /// A new file is worse than one that is there, and better than one on another subject.
    fn awkwardness(&self) -> usize {
        if !self.is_main && self.fit == 0 { 2 } else { usize::from(self.change.base.is_none()) }
    }

    /// The lower, the better a home it is.
    fn rank(&self) -> impl Ord + use<> {
        (!self.span.is_empty(), self.awkwardness(), self.is_generated, Reverse(self.fit), !self.is_main)
    }
}

fn loads_with(audience: &Audience, chosen: &[&Candidate]) -> Vec<AgentContext> {
    audience.loads(&chosen.iter().map(|one| (one.file.clone(), Some(text_of(&one.change.content)))).collect())
}

impl Outcome {
    fn of(audience: &Audience, before: &[AgentContext], chosen: &[&Candidate]) -> Self {
        let after = loads_with(audience, chosen);
        let has = |load: &AgentContext, file: &ContextFile| load.at_start().any(|other| other.real == file.real);
        let is_chosen = |file: &ContextFile| chosen.iter().any(|one| one.file == file.real);
        let disturbs = before.iter().zip(&after).any(|(before, after)| {
            before.at_start().any(|file| !has(after, file) && !file.text.trim().is_empty())
                || after.at_start().any(|file| !has(before, file) && !is_chosen(file))
        });
        let arrivals_in = |load: &AgentContext| {
            let arriving = load.at_start().filter_map(|file| chosen.iter().find(|one| one.arrives_in(file)));
            arriving.map(|one| one.change.note.clone()).collect()
        };
        Self { arrivals: after.iter().map(arrivals_in).collect(), disturbs }
    }

    /// How many agents would lack the text, and how many copies too many the others would get.
    fn faults(&self, has_it: &[bool]) -> (usize, usize) {
        let copies = || self.arrivals.iter().zip(has_it).map(|(files, has)| files.len() + usize::from(*has));
        (copies().filter(|copies| *copies == 0).count(), copies().map(|copies| copies.saturating_sub(1)).sum())
    }
}

/// `informed` names the agents that get the text already. Nothing is written to a note of `except`.
pub fn deliver(audience: &Audience, informed: &[&str], except: &[NoteId], insert: Insert) -> Result<Delivery> {
    let has_it: Vec<_> = audience.agents.iter().map(|agent| informed.contains(&agent.id)).collect();
    if !has_it.contains(&false) {
        return Ok(Delivery::default());
    }
    let before = audience.loads(&[].into());
    let mut files = audience.files(&before);
    files.retain(|note| !except.contains(note));
    let (mut candidates, refusals): (Vec<_>, Vec<_>) =
        files.iter().map(|note| Candidate::within_limits(audience, note, insert)).partition_result();
    // A file that cannot be written is to be mended, and not worked around with a new one beside it.
    if let Some(refusal) = refusals.first().filter(|_| candidates.iter().all(|one| one.change.base.is_none())) {
        return Err(refusal.clone());
    }
    candidates.order_by_key(Candidate::rank);

    // Of the files that reach the same agents, the best stands for all.
    let effect_alone = |one: &&Candidate| {
        let outcome = Outcome::of(audience, &before, &[one]);
        (
            outcome.disturbs,
            Vec::from_iter(outcome.arrivals.iter().map(Vec::len)),
            one.change.base.is_none().then(|| one.file.clone()),
        )
    };
    let distinct: Vec<_> = candidates.iter().unique_by(effect_alone).take(MAX_CANDIDATES).collect();
    let mut best = (Vec::new(), Outcome::of(audience, &before, &[]));
    let cost = |(chosen, outcome): &(Vec<&Candidate>, Outcome)| {
        let written = chosen.iter().filter(|one| !one.span.is_empty()).count();
        (outcome.faults(&has_it), written, chosen.iter().map(|one| one.awkwardness()).sum::<usize>())
    };
    for size in 1..=audience.agents.len() {
        for chosen in distinct.iter().copied().combinations(size) {
            let tried = (chosen.clone(), Outcome::of(audience, &before, &chosen));
            if !tried.1.disturbs && cost(&tried) < cost(&best) {
                best = tried;
            }
        }
        if best.1.faults(&has_it) == (0, 0) {
            break;
        }
    }
    if best.0.is_empty() && !has_it.contains(&true) {
        // No file brings it to anyone. The check of effects says why, for the likeliest.
        let chosen = vec![*distinct.first().ok_or_else(|| no_file(audience))?];
        best = (chosen.clone(), Outcome::of(audience, &before, &chosen));
    }
    let (chosen, outcome) = best;
    let arrivals: Vec<_> = audience.agents.iter().copied().zip(outcome.arrivals).collect();
    let mut warnings =
        Vec::from_iter(arrivals.iter().zip(has_it).filter_map(|((agent, files), has_it)| {
            shortfall(audience, agent, files.len() + usize::from(has_it), files)
        }));
    warnings.extend(refusals.iter().map(|refusal| format!("Left out: {}.", refusal.message)));
    for one in chosen.iter().filter(|one| one.is_generated) {
        let name = audience.store.short_name(&one.file);
        warnings.push(format!("{name} says that it is generated, so add this to its source too."));
    }
    for one in chosen.iter().filter(|one| one.change.base.is_none()) {
        let is_reader = |(_, (_, files)): &(_, &(_, Vec<NoteId>))| files.contains(&one.change.note);
        let mut readers = before.iter().zip(&arrivals).filter(is_reader);
        warnings.extend(readers.find_map(|(load, (agent, _))| still_missed(audience, &before, load, agent, one)));
    }
    Ok(Delivery { changes: chosen.into_iter().map(|one| one.change.clone()).collect(), arrivals, warnings })
}

/// What to tell the person if a new file is all that an agent gets of a project that has rules for others.
fn still_missed(
    audience: &Audience,
    loads: &[AgentContext],
    own: &AgentContext,
    agent: &Agent,
    new: &Candidate,
) -> Option<String> {
    let store = audience.store;
    let is_of_project = |file: &&ContextFile| file.file.starts_with(&audience.dir) && !file.text.trim().is_empty();
    if own.at_start().any(|file| is_of_project(&file)) {
        return None;
    }
    let other = loads.iter().flat_map(AgentContext::at_start).find(is_of_project)?;
    let (name, missed) = (store.short_name(&new.file), store.short_name(&other.file));
    let next = match (store.git_sight(&other.real), store.git_sight(&new.file)) {
        (Sight::Ignored, Sight::Untracked) => format!("Git ignores {missed}, but will see {name}."),
        _ => "`brain doctor --fix reach` gives every agent the same rules.".into(),
    };
    Some(format!("{name} is new, and {} gets nothing of {missed}. {next}", agent.name))
}

/// What to tell the person about an agent that would not get exactly one copy.
fn shortfall(audience: &Audience, agent: &Agent, copies: usize, files: &[NoteId]) -> Option<String> {
    let (name, id) = (agent.name, agent.id);
    let has_no_file = audience.project.is_none()
        && crate::agents::named(id)
            .and_then(|agent| crate::ops::context::by_agent::global_file(audience.store, agent))
            .is_none();
    match copies {
        0 if has_no_file => Some(format!("{name} will not get it: it has no file here for rules in every project.")),
        0 => Some(format!(
            "{name} will not get it: no file brings it there without hiding another or passing a limit. \
             See `brain context --agent {id}`."
        )),
        1 => None,
        _ => {
            let files = files.iter().map(|note| audience.store.label(note)).join(" and ");
            Some(format!("{name} will get it more than once, since it also reads {files}."))
        }
    }
}

pub fn no_file(audience: &Audience) -> Error {
    let names = audience.agents.iter().map(|agent| agent.name).join(" or ");
    let message = format!("there is no folder here for the rules of {names}");
    Error::new(Code::NotFound, message, "Start that agent once, or write to a project with --to project.")
}
