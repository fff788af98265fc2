//! What agents and other programs changed since the last review: list it, keep it, or revert it.
//!
//! The store's snapshot compares each note with its reviewed version. This file loads both versions, asks the gate
//! what was lost, and asks `authors` by whom; `moves` finds the other files that text may have gone to, and `added` the
//! new rules. The `queue` orders all that by its `stakes`. `settle` commits a decision about whole changes, `cards` one
//! about a card, and `parts` one about a conversation, a loss or what is `routine`. `commands` reads their arguments.
//! `steering` reads a skill's or subagent's tools and description. `opinion` has a language model read the rules to compare.

mod added;
mod cards;
mod commands;
pub mod moves;
pub mod opinion;
mod parts;
mod queue;
mod routine;
mod settle;
mod stakes;
mod steering;

use std::{cell::LazyCell, collections::BTreeMap};

use foldhash::HashSet;
use jiff::Timestamp;
use serde::Serialize;

use self::opinion::{Opinion, Opinions};
pub use self::{
    added::{AddedRules, Addition},
    cards::settle_card,
    commands::{Part, bring_back_named, keep_named, revert_named, settle_card_named},
    parts::{Decision, bring_back, keep_git_row, keep_routine, keep_row, settle_group},
    queue::{Card, CardItem, CardKind, GitRow, NOTHING_LIKE_IT, Queue, Tally, losses_in_order},
    settle::{Reviewed, keep, revert},
    stakes::{Loads, Origin, Reach},
};
use crate::{
    checks::gate::{Finding, losses::Loss},
    ops::{
        inbox::{Assessment, Change, ChangeReport, Timing, losses_of, meaning, text_of},
        review::authors::{Author, Authorship, Events},
    },
    search::Progress,
    store::{
        Project, ReviewState, Store,
        history::{Step, Version},
    },
    sys::{
        error::{Code, Error, Result},
        files::MAX_NOTE,
        hash::Hash,
        ids::LossId,
        parallel::{self, InParallel},
    },
    text::note::{NoteId, Resolver, RootId},
};

/// One note, from its reviewed version to its present one.
#[derive(Debug, Clone)]
pub struct Outside {
    pub step: Step,
    pub change: Change,
    pub findings: Vec<Finding>,
    /// The most serious first.
    pub losses: Vec<OutsideLoss>,
    /// The rules that an agent, or nobody known, added to it, if it always loads.
    pub added: Vec<AddedRules>,
    pub authorship: Authorship,
    /// Worked out only if there is something to read in its project.
    pub reach: Reach,
}

#[derive(Debug, Clone, Serialize)]
pub struct OutsideLoss {
    #[serde(flatten)]
    pub loss: Loss,
    pub routine: bool,
    pub by: Option<Author>,
    /// The person has accepted it, and the rest of the change still waits.
    pub let_go: bool,
    /// What a language model made of a rule to compare, if it was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opinion: Option<Opinion>,
    #[serde(skip)]
    pub key: Hash,
}

impl OutsideLoss {
    pub fn is_to_read(&self) -> bool {
        !self.routine && !self.let_go
    }

    pub fn origin(&self) -> Origin {
        Origin::of(self.by.as_ref())
    }
}

impl Outside {
    /// The losses that are neither routine nor let go.
    pub fn to_read(&self) -> impl Iterator<Item = &OutsideLoss> {
        self.losses.iter().filter(|lost| lost.is_to_read())
    }

    fn exclusion(&self) -> Option<&AddedRules> {
        self.added.iter().find(|added| added.kind == Addition::Exclusion)
    }

    /// Where no line says who did something, it is the note's only author, or else nobody known.
    fn author_or_only(&self, known: Option<&Author>) -> Option<Author> {
        let stages = &self.authorship.stages;
        let only = stages.last().filter(|last| self.authorship.is_all_by(&last.author.group));
        known.or(only.map(|stage| &stage.author)).cloned()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Changes {
    pub changes: Vec<Outside>,
    pub since: Option<Timestamp>,
    /// Roots whose baseline was set just now.
    pub baselined: Vec<RootId>,
    pub offline: Vec<RootId>,
    /// How many changed sentences the local model has yet to read.
    pub unjudged: usize,
}

#[derive(Debug, Serialize)]
pub struct ChangesReport {
    /// Every loss that is yet to be read, the worst first.
    pub queue: Vec<QueuedLoss>,
    /// All that Review would put on a card, added rules too, in its order.
    pub cards: Vec<CardReport>,
    pub changes: Vec<OutsideReport>,
    pub since: Option<Timestamp>,
    pub baselined: Vec<RootId>,
    pub offline: Vec<RootId>,
}

#[derive(Debug, Serialize)]
pub struct QueuedLoss {
    #[serde(flatten)]
    pub note: NoteId,
    pub loss: OutsideLoss,
    pub reach: Reach,
}

#[derive(Debug, Serialize)]
pub struct CardReport {
    pub id: LossId,
    pub kind: CardKind,
    #[serde(flatten)]
    pub note: NoteId,
    pub summary: String,
}

#[derive(Debug, Serialize)]
pub struct OutsideReport {
    #[serde(flatten)]
    pub change: ChangeReport,
    pub findings: Vec<Finding>,
    pub losses: Vec<OutsideLoss>,
    pub added_rules: Vec<AddedRules>,
    /// The oldest first. It is empty if nobody is known.
    pub by: Vec<Author>,
    /// Some or all of the change is by nobody known.
    pub by_unknown: bool,
}

/// The change between two stored versions.
pub fn load(store: &Store, step: &Step) -> Result<Change> {
    let text = |version: Version| {
        let bytes = store.objects.get(version.sha256)?;
        let summary = format!("({} MB, which is too large to be a note or to be shown)\n", bytes.len() >> 20);
        Ok::<_, Error>(if bytes.len() as u64 > MAX_NOTE { summary.into_bytes() } else { bytes })
    };
    let bytes = |version: Option<Version>| version.map(text).transpose();
    Ok(Change::new(step.note.clone(), bytes(step.before)?, bytes(step.after)?))
}

impl Changes {
    /// Takes a snapshot. The first one of a root sets its baseline.
    pub fn find(store: &Store) -> Result<Self> {
        Self::of(store, store.snapshot()?)
    }

    pub fn of(store: &Store, snapshot: ReviewState) -> Result<Self> {
        // A lost old version must not hide the fact that the note changed.
        let load = |step: &Step| {
            load(store, step).or_else(|error| {
                store.notify(format!("{}: {}", step.note, error.message));
                store.read(&step.note).map(|now| Change::new(step.note.clone(), step.before.map(|_| Vec::new()), now))
            })
        };
        let loaded = snapshot.changes.iter().map(load).collect::<Result<Vec<_>>>()?;
        tracing::debug!(changes = loaded.len(), "took a snapshot");
        let notes: Vec<_> = loaded.iter().map(|change| &change.note).collect();
        let (assessment, events) =
            parallel::join(|| Assessment::of_changes(&loaded), || Events::since_review(store, &notes));
        let assessment = assessment?.with_meaning(store, &loaded);
        let mut findings = BTreeMap::<_, Vec<_>>::new();
        for found in assessment.findings {
            findings.entry(found.note).or_default().push(found.finding);
        }
        let reviewed_at = snapshot.reviewed_at.unwrap_or_default();
        let outside = |(step, change): (Step, Change)| Outside {
            findings: findings.get(&step.note).cloned().unwrap_or_default(),
            losses: Vec::new(),
            added: Vec::new(),
            reach: Reach::default(),
            authorship: Authorship::of(
                text_of(&change.base),
                text_of(&change.content),
                events.of(&step.note),
                reviewed_at,
            ),
            step,
            change,
        };
        let mut changes: Vec<_> = snapshot.changes.into_iter().zip(loaded).par_map(outside);
        let mut by_project = BTreeMap::<_, Vec<_>>::new();
        for outside in &mut changes {
            by_project.entry(store.root(&outside.step.note.root)?.project.as_ref()).or_default().push(outside);
        }
        let opinions = Opinions::load(store);
        by_project.into_iter().par_for_each(|(_, mut together)| {
            add_losses(store, &mut together, &events, &opinions);
            add_new_rules_and_reach(store, &mut together, &events.let_go);
            together.into_iter().for_each(|outside| add_steering(store, outside, &events.let_go));
        });
        for outside in changes.iter_mut().filter(|outside| snapshot.excluded.contains(&outside.step.note)) {
            outside.added.push(AddedRules::exclusion(&outside.step.note));
        }
        Ok(Self {
            changes,
            since: snapshot.reviewed_at,
            baselined: snapshot.baselined,
            offline: snapshot.offline,
            unjudged: assessment.unjudged,
        })
    }

    /// Only the changes to the notes that concern a project, if one is given.
    pub fn within(mut self, store: &Store, project: Option<&Project>) -> Self {
        self.changes.retain(|outside| store.concerns(&outside.step.note, project));
        self
    }

    pub fn report(&self) -> ChangesReport {
        let queued = |(outside, lost): (&Outside, &OutsideLoss)| QueuedLoss {
            note: outside.step.note.clone(),
            loss: lost.clone(),
            reach: outside.reach.clone(),
        };
        let report = |outside: &Outside| OutsideReport {
            change: outside.change.report(),
            findings: outside.findings.clone(),
            losses: outside.losses.clone(),
            added_rules: outside.added.clone(),
            by: outside.authorship.authors(),
            by_unknown: outside.authorship.has_unknown,
        };
        let card = |card: Card| {
            let (item, note) = (card.item(&self.changes), self.changes[card.change].step.note.clone());
            CardReport { id: item.id().clone(), kind: card.kind, note, summary: item.summary() }
        };
        ChangesReport {
            cards: Queue::of(&self.changes).cards.into_iter().map(card).collect(),
            queue: losses_in_order(&self.changes).into_iter().map(queued).collect(),
            changes: self.changes.iter().map(report).collect(),
            since: self.since,
            baselined: self.baselined.clone(),
            offline: self.offline.clone(),
        }
    }

    /// The changes to the notes or folders that these arguments name, or all of them for no argument.
    fn select(self, store: &Store, typed: &[String]) -> Result<Vec<Outside>> {
        let among = Resolver::of_paths(self.changes.iter().map(|outside| outside.step.note.clone()));
        let missing = |typed: &str| {
            Error::new(Code::NotFound, format!("`{typed}` has no change to review"), "See `brain changes`.")
        };
        let picked = store.select_all(&among, typed, missing)?;
        let wanted = self.changes.into_iter().enumerate().filter(|(at, _)| picked.binary_search(at).is_ok());
        Ok(wanted.map(|(_, outside)| outside).collect())
    }
}

/// What a decision about a loss is stored under. `repeat` counts the earlier losses of the very same words.
fn key_of(note: &NoteId, loss: &Loss, repeat: usize) -> Hash {
    let now = if loss.rule.is_some() { loss.successor() } else { loss.after.as_deref() };
    Hash::of_parts(&[&note.to_string(), loss.was(), now.unwrap_or_default(), &repeat.to_string()])
}

/// For the changes of one project, among which text may have moved.
fn add_losses(store: &Store, together: &mut [&mut Outside], events: &Events, opinions: &Opinions) {
    let suspects = together.iter().filter(|outside| !outside.findings.is_empty()).map(|outside| {
        (&outside.step.note, outside.authorship.stages.iter().find_map(|stage| stage.author.moved_from))
    });
    let changed: Vec<_> = together.iter().map(|outside| &outside.change).collect();
    let mut others = moves::other_files(store, suspects, &changed);
    let project_of = |note: &NoteId| store.root(&note.root).ok().map(|root| &root.project);
    let losing = together.iter().find(|outside| !outside.findings.is_empty()).map(|outside| &outside.step.note);
    let is_beside = |note: &NoteId| losing.is_some_and(|losing| project_of(losing) == project_of(note));
    let kept = events.kept_meanwhile.iter().filter(|(note, _)| is_beside(note));
    others.extend(kept.filter_map(|(note, before)| moves::kept_note(store, note, *before)));
    let removed = together.iter().filter(|outside| outside.change.content.is_none()).map(|outside| &outside.step.note);
    others.extend(removed.filter_map(|note| moves::target_of_link(store, note)));
    let files =
        together.iter().map(|outside| (&outside.change, outside.change.content.as_ref(), &outside.findings[..]));
    let losses = losses_of(store, files.collect(), Timing::Made { others: &others });
    for (outside, losses) in together.iter_mut().zip(losses) {
        let lines: Vec<_> = text_of(&outside.change.base).lines().collect();
        let (mut found, mut repeats) = (Vec::new(), foldhash::HashMap::default());
        for loss in losses {
            let own_lines = lines.get(loss.line.saturating_sub(1)..loss.last_line).unwrap_or_default();
            let by = outside.author_or_only(outside.authorship.remover_of(&loss.before, own_lines));
            let repeat = repeats.entry(key_of(&outside.step.note, &loss, 0)).and_modify(|seen| *seen += 1).or_insert(0);
            let key = key_of(&outside.step.note, &loss, *repeat);
            let (routine, opinion) = (loss.is_routine(), opinions.of(&loss));
            found.push(OutsideLoss { routine, by, let_go: events.let_go.contains(&key), opinion, key, loss });
        }
        outside.losses = found;
    }
}

fn add_new_rules_and_reach(store: &Store, together: &mut [&mut Outside], let_go: &HashSet<Hash>) {
    let known = LazyCell::new(|| added::known_sentences(together));
    let find = |outside: &&mut Outside| {
        let mut found = added::find(outside, &|key| known.contains(key));
        found.retain(|added| Origin::of(added.by.as_ref()) == Origin::Unwatched);
        found.iter_mut().for_each(|added| added.let_go = let_go.contains(&added.key));
        found
    };
    let added: Vec<_> = together.iter().map(find).collect();
    drop(known);
    if added.iter().all(Vec::is_empty) && together.iter().all(|outside| outside.to_read().next().is_none()) {
        return;
    }
    let reach = stakes::reach_of(store, together);
    for ((outside, added), reach) in together.iter_mut().zip(added).zip(reach) {
        outside.added = if reach.loads == Loads::OnDemand { Vec::new() } else { added };
        outside.reach = reach;
    }
}

fn add_steering(store: &Store, outside: &mut Outside, let_go: &HashSet<Hash>) {
    let is_unwatched = |added: &AddedRules| Origin::of(added.by.as_ref()) == Origin::Unwatched;
    let mut cards = steering::new_tools(store, outside);
    if let Some((card, lines)) = steering::new_description(store, outside).filter(|(card, _)| is_unwatched(card)) {
        // The card stands for these, so that the person is asked once.
        outside
            .losses
            .retain(|lost| !(lines.contains(&(lost.loss.line.max(1) - 1)) && lost.loss.last_line <= lines.end));
        cards.push(card);
    }
    let unwatched = cards.into_iter().filter(is_unwatched);
    outside.added.extend(unwatched.map(|added| AddedRules { let_go: let_go.contains(&added.key), ..added }));
    if outside.reach.loads == Loads::OnDemand
        && let Some(reach) = steering::reach_of_description(store, outside)
    {
        outside.reach = reach;
    }
    outside.reach.prefer_agents_in_use(store);
}

/// `changes`, of one project or of all. `progress` is told how far the local model has read.
pub fn list(store: &Store, project: Option<&Project>, progress: Progress) -> Result<Changes> {
    let mut found = Changes::find(store)?;
    if found.unjudged > 0 {
        match meaning::judge(store, found.changes.iter().map(|outside| &outside.change), progress) {
            Ok(()) => found = Changes { baselined: found.baselined, ..Changes::find(store)? },
            Err(error) => store.notify(error.to_string()),
        }
    }
    Ok(found.within(store, project))
}
