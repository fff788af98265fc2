//! What applying a proposal would do, and what stands in its way. Preview and apply both start here.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    Change, Move, MoveReport, Proposal, ProposalKind, QuestionKind, QuestionReport,
    change::{ChangeReport, text_of},
    losses::{Timing, losses_of},
    meaning,
};
use crate::{
    checks::gate::{self, Finding, Rewrite, losses::Loss},
    search::{Displaced, entailment::Verdicts, ranking_impact},
    store::{
        Store, Summaries,
        reach::{Draft, Effect, Unapproved},
        summaries::fingerprint,
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
        files,
        ids::ProposalId,
        parallel::InParallel,
    },
    text::note::{NoteId, Source, estimate_tokens},
};

#[derive(Debug, Clone, Serialize)]
pub struct FileFinding {
    #[serde(flatten)]
    pub note: NoteId,
    #[serde(flatten)]
    pub finding: Finding,
    pub approved: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct FileLoss {
    #[serde(flatten)]
    pub note: NoteId,
    #[serde(flatten)]
    pub loss: Loss,
    /// None of its findings stands in the way.
    pub approved: bool,
}

impl FileLoss {
    /// A sentence goes or says something else, and no finding stands for that which a person could have approved.
    pub fn needs_person(&self) -> bool {
        !self.loss.is_routine() && self.loss.findings.is_empty()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Assessment {
    /// For each change, the file as applying would leave it.
    pub results: Vec<Option<Source>>,
    pub findings: Vec<FileFinding>,
    /// The most serious first.
    pub losses: Vec<FileLoss>,
    /// The gravest first. A stale proposal has none, until it is refreshed.
    pub effects: Vec<Effect>,
    /// How many changed sentences the local model has yet to read.
    pub unjudged: usize,
    /// Files that are no longer what the proposal was made from.
    pub stale: Vec<NoteId>,
    /// It asks questions, and none is answered.
    pub is_unsettled: bool,
    pub tokens_before: usize,
    pub tokens_after: usize,
}

impl Assessment {
    /// Only the results and their sizes.
    pub fn ungated(changes: &[Change]) -> Result<Self> {
        let results = changes.iter().map(Change::result).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            tokens_before: changes.iter().map(|change| estimate_tokens(text_of(&change.base))).sum(),
            tokens_after: results.iter().map(|result| estimate_tokens(text_of(result))).sum(),
            results,
            ..Self::default()
        })
    }

    pub fn of_changes(changes: &[Change]) -> Result<Self> {
        let mut assessment = Self::ungated(changes)?;
        let pairs = changes.iter().zip(&assessment.results);
        let rewrites = pairs.map(|(change, result)| Rewrite {
            name: change.note.to_string(),
            before: change.base.as_ref(),
            after: result.as_ref(),
        });
        for (change, verdict) in changes.iter().zip(gate::check(&rewrites.collect::<Vec<_>>())) {
            let of_file = |finding| FileFinding { note: change.note.clone(), finding, approved: false };
            assessment.findings.extend(verdict.findings.into_iter().map(of_file));
        }
        Ok(assessment)
    }

    /// Adds what the local model has found so far, if it is switched on.
    pub fn with_meaning(mut self, store: &Store, changes: &[Change]) -> Self {
        if !store.config.gate.meaning {
            return self;
        }
        let verdicts = Verdicts::load(&store.paths);
        for (change, result) in changes.iter().zip(&self.results) {
            let sentences = meaning::sentences(text_of(&change.base), text_of(result));
            let (findings, unread) = meaning::findings(&verdicts, &change.note.to_string(), &sentences);
            let of_file = |finding| FileFinding { note: change.note.clone(), finding, approved: false };
            self.findings.extend(findings.into_iter().map(of_file));
            self.unjudged += unread;
        }
        self
    }

    /// Groups the findings into losses. Text may have moved among the changed files.
    pub fn with_losses(mut self, store: &Store, changes: &[Change], timing: Timing) -> Self {
        let by_note = self.findings.iter().map(|found| (&found.note, found.finding.clone())).into_group_map();
        let findings_of = |change: &Change| by_note.get(&change.note).map_or(&[][..], Vec::as_slice);
        let files =
            changes.iter().zip(&self.results).map(|(change, result)| (change, result.as_ref(), findings_of(change)));
        for (change, losses) in changes.iter().zip(losses_of(store, files.collect(), timing)) {
            let of_file = |loss| FileLoss { note: change.note.clone(), loss, approved: false };
            self.losses.extend(losses.into_iter().map(of_file));
        }
        self.losses.sort_by_cached_key(|found| found.loss.rank());
        self
    }

    pub fn of(store: &Store, proposal: &Proposal) -> Result<Self> {
        // Choosing a side of a conflict is the approval of what that loses.
        let mut assessment = if proposal.questions.is_empty() {
            let changes = &proposal.changes;
            let timing = Timing::Proposed { joined_in: proposal.intent.joined_in.as_ref() };
            Self::of_changes(changes)?.with_meaning(store, changes).with_losses(store, changes, timing)
        } else {
            Self::ungated(&proposal.realised()?)?
        };
        assessment.is_unsettled =
            !proposal.questions.is_empty() && proposal.questions.iter().all(|question| question.answer.is_none());
        for found in &mut assessment.findings {
            found.approved = proposal.approved.contains(&found.finding.id);
        }
        for found in &mut assessment.losses {
            found.approved = found.loss.findings.iter().all(|finding| proposal.approved.contains(finding));
        }
        assessment.stale = stale_files(store, proposal);
        if assessment.stale.is_empty() {
            assessment.effects = store.effects_of(&proposal.transaction(store, &assessment.results))?;
        }
        Ok(assessment)
    }

    pub fn blocking(&self) -> impl Iterator<Item = &FileFinding> {
        self.findings.iter().filter(|found| !found.approved)
    }

    pub fn unapproved_effects(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter().filter(|effect| !effect.approved)
    }

    /// Why the proposal cannot be applied as it stands.
    pub fn disabled_reason(&self, store: &Store, id: &str) -> Option<Error> {
        if let Some(note) = self.stale.first() {
            let message = format!("{} changed since the proposal was made", store.label(note));
            return Some(Error::new(Code::Stale, message, format!("Rebase it with `brain inbox refresh {id}`.")));
        }
        if self.is_unsettled {
            let hint = "Answer them in the console, or with `brain knit resolve CONFLICT --keep mine`, theirs or both.";
            return Some(Error::new(Code::Unsettled, "none of its conflicts is settled yet", hint));
        }
        let of_effects = Unapproved::refusal(&self.effects, None);
        let hint = format!("Read them with `brain inbox show {id}`, and accept with --approve for each that you mean.");
        let Some(first) = self.blocking().next().filter(|_| !self.effects.iter().any(Effect::is_secret)) else {
            return of_effects;
        };
        let mut ids: Vec<_> = self.blocking().map(|found| found.finding.id.to_string()).collect();
        let message =
            format!("the gate blocks it with {}, first {}", count(ids.len(), "finding"), first.finding.message);
        ids.extend(self.unapproved_effects().map(|effect| effect.id.to_string()));
        let source = of_effects.and_then(|error| error.source);
        Some(Error { source, ..Error::new(Code::Blocked, message, hint).with_choices(ids) })
    }
}

fn stale_files(store: &Store, proposal: &Proposal) -> Vec<NoteId> {
    let is_stale = |change: &&Change| {
        !store.read(&change.note).is_ok_and(|now| now.as_deref() == change.base.as_ref().map(Source::bytes))
    };
    proposal.changes.iter().filter(is_stale).map(|change| change.note.clone()).collect()
}

/// A fingerprint of all that a proposal's assessment depends on.
fn inputs_of(store: &Store, proposal: &Proposal) -> Result<u64> {
    let (stale, changes) = (stale_files(store, proposal), proposal.realised()?);
    let results = changes.iter().map(Change::result).collect::<Result<Vec<_>>>()?;
    let mut drafts = Vec::new();
    for (change, result) in changes.iter().zip(&results) {
        let [before, after] = [&change.base, result].map(|version| version.as_ref().map(Source::text));
        drafts.push(Draft::of_note(store, &change.note, before, after)?);
    }
    // The note that a promotion delivers to counts even if it is not written.
    let delivered = proposal.intent.delivery.as_ref().map(|(_, note)| store.read(note)).transpose()?;
    let effects = stale.is_empty().then(|| store.effect_inputs(&drafts, &proposal.intent)).transpose()?;
    Ok(fingerprint((files::to_json(proposal)?, stale, delivered, effects)))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub id: ProposalId,
    pub kind: ProposalKind,
    pub title: String,
    pub origin: String,
    pub created: jiff::Timestamp,
    pub files: usize,
    /// Findings and effects that wait for approval.
    pub blocking: usize,
    pub open_conflicts: usize,
    pub new_facts: usize,
    pub stale: bool,
    pub tokens_before: usize,
    pub tokens_after: usize,
}

impl Summary {
    /// Those of the proposals that a list shows. Each is assessed again only if something that it depends on changed.
    pub fn of_all(store: &Store, proposals: &[Proposal]) -> Result<Vec<Self>> {
        let summaries = Summaries::open(&store.paths, "proposals");
        let summary = |proposal: &Proposal| {
            let assess = || Ok(Self::new(proposal, &Assessment::of(store, proposal)?));
            // The local model's verdicts are no part of the inputs.
            match inputs_of(store, proposal).ok().filter(|_| !store.config.gate.meaning) {
                Some(inputs) => summaries.try_get_or(&proposal.id, inputs, assess),
                None => assess(),
            }
        };
        proposals.iter().par_map(summary).into_iter().collect()
    }

    fn new(proposal: &Proposal, assessment: &Assessment) -> Self {
        Self {
            id: proposal.id.clone(),
            kind: proposal.kind,
            title: proposal.title.clone(),
            origin: proposal.origin.clone(),
            created: proposal.created,
            files: proposal.changes.iter().filter(|change| proposal.touches(change)).count(),
            blocking: assessment.blocking().count() + assessment.unapproved_effects().count(),
            open_conflicts: proposal.questions.iter().filter(|question| question.is_open_conflict()).count(),
            new_facts: proposal.questions.iter().filter(|question| question.kind == QuestionKind::Add).count(),
            stale: !assessment.stale.is_empty(),
            tokens_before: assessment.tokens_before,
            tokens_after: assessment.tokens_after,
        }
    }

    /// What matters most about it, in a few words.
    pub fn status(&self) -> String {
        let saved = self.tokens_before.saturating_sub(self.tokens_after);
        let conflict = if self.kind == ProposalKind::Wash { "choice" } else { "conflict" };
        let parts = [
            (true, count(self.files, "file")),
            (saved > 0, format!("−{}", count(saved, "token"))),
            (self.blocking > 0, format!("{} to approve", self.blocking)),
            (self.open_conflicts > 0, count(self.open_conflicts, conflict)),
            (self.new_facts > 0, format!("{} new", self.new_facts)),
            (self.stale, "stale".into()),
        ];
        parts.into_iter().filter_map(|(applies, words)| applies.then_some(words)).join(", ")
    }
}

#[derive(Debug, Serialize)]
pub struct ProposalReport {
    #[serde(flatten)]
    pub summary: Summary,
    pub changes: Vec<ChangeReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<MoveReport>,
    pub findings: Vec<FileFinding>,
    pub losses: Vec<FileLoss>,
    pub effects: Vec<Effect>,
    pub conflicts: Vec<QuestionReport>,
    pub add: Vec<QuestionReport>,
    /// The files that it rewrites although admission refuses them.
    pub mends: Vec<NoteId>,
    /// The notes that it would push out of recall's top five. They block nothing.
    pub recall_warnings: Vec<Displaced>,
}

/// A proposal together with what it would do.
#[derive(Debug, Clone)]
pub struct Assessed {
    pub proposal: Proposal,
    pub assessment: Assessment,
}

impl Assessed {
    pub fn new(store: &Store, proposal: Proposal) -> Result<Self> {
        Ok(Self { assessment: Assessment::of(store, &proposal)?, proposal })
    }

    pub fn summary(&self) -> Summary {
        Summary::new(&self.proposal, &self.assessment)
    }

    /// Each change, with the file as applying would leave it.
    fn results(&self) -> impl Iterator<Item = (&Change, &Option<Source>)> {
        self.proposal.changes.iter().zip(&self.assessment.results)
    }

    /// The notes that it would push down in recall. They block nothing, so a failure here is only a notice.
    pub fn displaced(&self, store: &Store) -> Vec<Displaced> {
        let results = self.results().filter(|(change, result)| change.base != **result);
        let displaced = ranking_impact(store, results.map(|(change, result)| (&change.note, result.as_ref())));
        displaced.inspect_err(|error| store.notify(error.to_string())).unwrap_or_default()
    }

    pub fn report(&self, store: &Store) -> ProposalReport {
        let Self { proposal, assessment } = self;
        let mut changes = Vec::new();
        for (change, result) in self.results().filter(|(change, _)| proposal.touches(change)) {
            if proposal.questions.is_empty() {
                changes.push(change.report());
            } else if change.base != *result {
                changes.push(Change { content: result.clone(), ..change.clone() }.report());
            }
        }
        let (add, conflicts) = proposal.reports();
        ProposalReport {
            summary: self.summary(),
            changes,
            moves: proposal.moves.iter().map(Move::report).collect(),
            findings: assessment.findings.clone(),
            losses: assessment.losses.clone(),
            effects: assessment.effects.clone(),
            conflicts,
            add,
            mends: proposal.mends.iter().cloned().collect(),
            recall_warnings: self.displaced(store),
        }
    }
}
