//! Answers, refreshes, applies or rejects a waiting proposal, and enters what was settled in its [`Ledger`].

use serde::Serialize;

use super::{
    Assessed, Assessment, Change, Choice, Proposal, ProposalKind, Question, QuestionKind, finder::FactFinder, meaning,
    pointers::list_new_notes, question::Addition, submit::admit_all, text_of,
};
use crate::{
    store::{
        Store, Transaction,
        history::{OperationId, OperationKind},
        ledger::{Ledger, SettledFact},
        reach::{Draft, Effect, Intent, puts_rule_under_new_heading},
    },
    sys::{
        error::{Code, Error, Result},
        files,
        ids::{GateFindingId, HunkId, MoveId, ProposalId, QuestionId},
    },
    text::{
        document::PlacedFact,
        note::{NoteId, Source},
    },
};

/// One answer to a proposal's open questions.
#[derive(Debug, Clone)]
pub enum ProposalAnswer {
    /// In a proposal of moves, it also takes the id of a move.
    Skip { hunk: HunkId, skip: bool },
    /// Takes a doubtful move, and says whether its doubtful sentences stay loaded.
    KeepDoubts { id: MoveId, keep: bool },
    /// Approving also takes the id of an effect, or of a loss, which stands for its findings.
    Approve { finding: GateFindingId, approve: bool },
    /// `None` leaves the question for later.
    Choose { question: QuestionId, choice: Option<Choice> },
    /// Replaces what is proposed for one file.
    Edit { note: NoteId, content: Vec<u8> },
}

#[derive(Debug, Serialize)]
pub struct Settled {
    /// `None` if there was nothing to change.
    pub operation: Option<OperationId>,
    /// The proposal's id, if part of it still waits.
    pub remaining: Option<ProposalId>,
    /// What it did to reach, with the person's approval.
    pub effects: Vec<Effect>,
}

impl Settled {
    pub fn sentence(&self) -> &'static str {
        match (self.operation, &self.remaining) {
            (None, _) => "Nothing was applied, since nothing is kept.",
            (_, Some(_)) => "Applied in part; the rest still waits.",
            _ => "Applied.",
        }
    }
}

impl Proposal {
    pub fn answer(&mut self, store: &Store, answers: Vec<ProposalAnswer>) -> Result<()> {
        let id = self.id.clone();
        let unknown = |what: &str, typed: &str| {
            let hint = format!("See `brain inbox show {id}`.");
            Error::new(Code::NotFound, format!("the proposal has no {what} `{typed}`"), hint)
        };
        // The gate's findings, kept until an answer changes the text.
        let mut known = None;
        for answer in answers {
            match answer {
                ProposalAnswer::Skip { hunk, skip } if !self.moves.is_empty() => {
                    self.skip_moves(store, &hunk, skip)?;
                    known = None;
                }
                ProposalAnswer::KeepDoubts { id, keep } => {
                    self.keep_doubts(store, &id, keep)?;
                    known = None;
                }
                ProposalAnswer::Skip { hunk, skip } => {
                    let change = self.changes.iter_mut().find(|change| change.has_hunk(&hunk));
                    let change = change.ok_or_else(|| unknown("hunk", &hunk))?;
                    if skip {
                        change.skipped.insert(hunk);
                    } else {
                        change.skipped.remove(&hunk);
                    }
                    known = None;
                }
                ProposalAnswer::Approve { finding, approve: false } => {
                    self.approved.remove(&finding);
                    self.approved_effects.retain(|effect| **effect != *finding);
                }
                ProposalAnswer::Approve { finding, approve: true } => {
                    store.require_person("approve a finding")?;
                    let assessment = match &mut known {
                        Some(assessment) => assessment,
                        none => {
                            meaning::judge(store, &self.changes, &|_, _| {})?;
                            none.insert(Assessment::of(store, self)?)
                        }
                    };
                    if let Some(found) = assessment.losses.iter().find(|found| *found.loss.id == *finding) {
                        self.approved.extend(found.loss.findings.iter().cloned());
                    } else if assessment.findings.iter().any(|found| found.finding.id == finding) {
                        self.approved.insert(finding);
                    } else if let Some(effect) = assessment.effects.iter().find(|effect| *effect.id == *finding) {
                        self.approved_effects.insert(effect.id.clone());
                    } else {
                        return Err(unknown("finding", &finding));
                    }
                }
                ProposalAnswer::Choose { question, choice } => {
                    store.require_person("settle a conflict")?;
                    let asked = self.questions.iter_mut().find(|other| other.id == question);
                    asked.ok_or_else(|| unknown("conflict", &question))?.answer = choice;
                }
                ProposalAnswer::Edit { .. } if !self.questions.is_empty() => {
                    return Err(unknown("text to edit, only questions:", &id));
                }
                ProposalAnswer::Edit { note, content } => {
                    if self.mends.contains(&note) {
                        store.require_person("rewrite a file that admission refuses")?;
                    }
                    let change = self.changes.iter_mut().find(|change| change.note == note);
                    let change = change.ok_or_else(|| unknown("change to", &note.to_string()))?;
                    change.content = Some(Source::new(content));
                    change.skipped.clear();
                    // The intent and approvals were for the old text, so an agent's edit clears them.
                    if store.require_person("edit a proposal").is_err() {
                        self.intent = Intent::default();
                        self.approved.clear();
                    }
                    self.dissolve_moves();
                    known = None;
                }
            }
        }
        Ok(())
    }

    /// Drops the moves and keeps their changes, once a text is no longer what the moves would make.
    fn dissolve_moves(&mut self) {
        if !std::mem::take(&mut self.moves).is_empty() {
            self.prune();
        }
    }

    /// The transaction that takes it out of the inbox and changes no note.
    fn removal(&self, verb: &str) -> Transaction {
        let transaction = Transaction::new(OperationKind::Reject, format!("{verb}: {}", self.title), Vec::new());
        Transaction { records: vec![(Self::record(&self.id), None)], about: self.notes(), ..transaction }
    }

    /// The record of its ledger, if it has one, with the answers given. A rejection declines all of the proposal.
    fn ledger_record(&self, store: &Store, is_rejected: bool) -> Result<Option<(String, Option<Vec<u8>>)>> {
        let is_plain = self.questions.is_empty() && self.moves.is_empty();
        let Some(account) = self.account.as_ref().filter(|_| is_rejected || !is_plain) else { return Ok(None) };
        let mut ledger = Ledger::load(store, &account.ledger)?;
        for question in &self.questions {
            let as_it_was = if question.kind == QuestionKind::Duplicate { Choice::Both } else { Choice::Mine };
            if let Some(choice) = if is_rejected { Some(&as_it_was) } else { question.answer.as_ref() } {
                ledger.enter(question, choice, account.sequence);
            }
        }
        let declined = self.moves.iter().filter(|one| is_rejected || one.skipped || one.keeps_doubts);
        ledger.declined.extend(declined.map(|one| one.id.to_string()));
        if is_plain {
            ledger.declined.extend(self.changes.iter().flat_map(Change::fingerprints).flat_map(|(_, marks)| marks));
        }
        Ok(Some((account.ledger.clone(), Some(files::to_json(&ledger)?))))
    }
}

/// Loads a proposal whose roots are all open, and which the caller may read.
pub fn open(store: &Store, id: &str) -> Result<Proposal> {
    let proposal = Proposal::load(store, id)?;
    if let Some(closed) = proposal.notes().into_iter().find(|note| !store.is_open(note)) {
        let message = format!("the proposal changes the root {}, which is not open", closed.root);
        return Err(Error::new(Code::Offline, message, "Run this in that root's project, or with --trunk DIR."));
    }
    if !proposal.is_readable(store) {
        store.require_person("open a proposal about notes outside this project")?;
    }
    Ok(proposal)
}

/// Records answers, which survive a restart.
pub fn answer(store: &Store, id: &str, answers: Vec<ProposalAnswer>) -> Result<Assessed> {
    let lock = store.lock()?;
    let mut proposal = open(store, id)?;
    proposal.answer(store, answers)?;
    proposal.save(store, &lock)?;
    Assessed::new(store, proposal)
}

/// Applies what is kept. Skipped hunks stay in the inbox. If `seen` is given, the proposal must still be that.
pub fn accept(store: &Store, id: &str, answers: Vec<ProposalAnswer>, seen: Option<&Proposal>) -> Result<Settled> {
    if store.config.gate.meaning {
        // The model reads before the lock is taken, so that other writers need not wait for it.
        meaning::judge(store, &open(store, id)?.changes, &|_, _| {})?;
    }
    let lock = store.lock()?;
    let mut proposal = open(store, id)?;
    if seen.is_some_and(|seen| *seen != proposal) {
        return Err(Error::new(Code::Stale, "the proposal changed while you were reading it", "Look at it again."));
    }
    for change in &proposal.changes {
        store.write_target(&change.note)?;
    }
    proposal.answer(store, answers)?;
    meaning::judge(store, &proposal.changes, &|_, _| {})?;
    let mut assessment = Assessment::of(store, &proposal)?;
    if let Some(disabled_reason) = assessment.disabled_reason(store, id) {
        let for_agents = store.require_person("approve").err().filter(|_| disabled_reason.code == Code::Blocked);
        let hint = format!("Ask the user to read it in the console, or with `brain inbox show {id}`.");
        return Err(if for_agents.is_some() { Error { hint, ..disabled_reason } } else { disabled_reason });
    }
    if store.require_person("accept").is_err() {
        require_only_additions_and_moves(store, &proposal, &assessment)?;
    }
    let listings = match proposal.kind {
        ProposalKind::Knit => list_new_notes(store, &proposal, &mut assessment.results)?,
        _ => Vec::new(),
    };
    let mut transaction = proposal.transaction(store, &assessment.results);
    transaction.writes.extend(listings);
    let mut remainder = Proposal { changes: Vec::new(), moves: Vec::new(), ..proposal.clone() };
    for (change, result) in proposal.changes.iter().zip(assessment.results) {
        let content = if proposal.questions.is_empty() { change.content.clone() } else { result.clone() };
        remainder.changes.push(Change { note: change.note.clone(), base: result, content, skipped: [].into() });
    }
    remainder.questions.retain(|question| question.answer.is_none());
    // A link that is made follows its target from now on.
    let is_linked = |note: &_| transaction.writes.iter().any(|write| write.note == *note && write.is_symlink());
    remainder.links.retain(|(link, _)| !is_linked(link));
    remainder.changes.retain(|change| !is_linked(&change.note));
    remainder.prune();
    let remainder = (!remainder.changes.is_empty()).then_some(remainder);
    let mut records = vec![(Proposal::record(&proposal.id), remainder.as_ref().map(files::to_json).transpose()?)];
    records.extend(proposal.ledger_record(store, false)?);
    tracing::debug!(kind = ?proposal.kind, writes = transaction.writes.len(), in_part = remainder.is_some(), "accepting a proposal");
    let operation = store.commit_under(&lock, Transaction { records, ..transaction })?;
    Ok(Settled { operation, remaining: remainder.map(|remainder| remainder.id), effects: assessment.effects })
}

/// An agent may not accept what changes a sentence or its setting, since no check can tell that it still means the same.
fn require_only_additions_and_moves(store: &Store, proposal: &Proposal, assessment: &Assessment) -> Result<()> {
    if let Some(found) = assessment.losses.iter().find(|found| found.needs_person()) {
        let (kind, opening) = (found.loss.label(), found.loss.opening());
        return store.require_person(&format!("accept a proposal with a {kind} (“{opening}”)"));
    }
    let drafts = proposal.changes.iter().zip(&assessment.results).map(|(change, result)| {
        Draft::of_note(store, &change.note, change.base.as_ref().map(Source::text), result.as_ref().map(Source::text))
    });
    if puts_rule_under_new_heading(&drafts.collect::<Result<Vec<_>>>()?) {
        return store.require_person("accept a proposal that puts a rule under another heading");
    }
    Ok(())
}

pub fn reject(store: &Store, id: &str) -> Result<Settled> {
    let lock = store.lock()?;
    let proposal = Proposal::load(store, id)?;
    if !proposal.questions.is_empty() {
        // Rejecting it answers every question.
        store.require_person("reject a proposal that asks the user to choose")?;
    }
    let mut settlement = proposal.removal("Reject");
    settlement.records.extend(proposal.ledger_record(store, true)?);
    Ok(Settled { operation: store.commit_under(&lock, settlement)?, remaining: None, effects: Vec::new() })
}

/// What a rebase does where a proposal overlaps a later edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overlaps {
    Refuse,
    /// The later edit stands.
    Drop,
}

/// Rebases a proposal onto the files as they are. Returns `None` if nothing of it is left to do.
pub fn refresh(store: &Store, id: &str, overlaps: Overlaps) -> Result<Option<Assessed>> {
    let lock = store.lock()?;
    let mut proposal = open(store, id)?;
    let withdrawal = proposal.removal("Withdraw");
    let is_asking = !proposal.questions.is_empty();
    if !proposal.moves.is_empty() && !Assessment::of(store, &proposal)?.stale.is_empty() {
        proposal.dissolve_moves();
    }
    for change in &mut proposal.changes {
        store.write_target(&change.note)?;
        let now = store.read(&change.note)?.map(Source::new);
        if now == change.base {
            continue;
        }
        if is_asking {
            reanchor(&mut proposal.questions, &change.note, text_of(&now));
        }
        let (content, overlap) = match (&now, &change.base, &change.content) {
            _ if is_asking || now == change.content => (now.clone(), None),
            (Some(now), Some(base), Some(content)) => {
                let (merged, overlaps) = now.merge_over(base, content)?;
                (Some(Source::new(merged)), overlaps.first().map(|line| format!("was edited at line {line} too")))
            }
            (None, ..) => (None, Some("was deleted".into())),
            (_, None, _) => (now.clone(), Some("was created by someone else".into())),
            (.., None) => (now.clone(), Some("was edited after its deletion was proposed".into())),
        };
        if let Some(overlap) = overlap
            && overlaps == Overlaps::Refuse
        {
            let hint = format!("Leave those parts out with `brain inbox refresh {id} --drop-overlaps`, or reject it.");
            return Err(Error::new(Code::Overlap, format!("{} {overlap}", store.label(&change.note)), hint));
        }
        change.base = now;
        change.content = content;
    }
    proposal.prune();
    for refused in admit_all(store, &mut proposal)? {
        store.notify(format!("{} is left out now: {}.", store.label(&refused.note), refused.reason));
    }
    if proposal.changes.is_empty() {
        store.commit_under(&lock, withdrawal)?;
        return Ok(None);
    }
    proposal.save(store, &lock)?;
    Assessed::new(store, proposal).map(Some)
}

/// Keeps the questions that still apply to a note's new text. One whose fact of mine changed is asked afresh.
fn reanchor(questions: &mut Vec<Question>, note: &NoteId, text: &str) {
    let finder = FactFinder::new(text);
    questions.retain_mut(|question| {
        if question.note != *note || question.theirs.field_key().is_some() {
            return true;
        }
        if question.theirs.is_whole_file() {
            let mine = PlacedFact::whole_file(text);
            let differs = mine.key != question.theirs.key;
            (question.mine, question.answer) = (Some(mine), None);
            return differs;
        }
        let has_mine = question.mine.as_ref().is_none_or(|mine| finder.find(mine).is_some());
        let has_theirs = finder.find(&question.theirs).is_some();
        match question.kind {
            QuestionKind::Duplicate => has_mine && has_theirs,
            QuestionKind::Deletion => has_mine,
            QuestionKind::Add if question.mine.is_some() && has_mine => true,
            QuestionKind::Add | QuestionKind::Conflict if has_theirs => false,
            QuestionKind::Conflict if has_mine => true,
            QuestionKind::Add | QuestionKind::Conflict => {
                let rival = finder.rival(&question.theirs);
                if rival.is_some() || !has_mine {
                    question.kind = QuestionKind::Conflict;
                    question.mine = rival;
                    question.answer = None;
                }
                true
            }
        }
    });
}

impl Ledger {
    fn enter(&mut self, question: &Question, choice: &Choice, sequence: u64) {
        if question.kind == QuestionKind::Duplicate {
            if *choice == Choice::Both {
                self.declined.insert(question.id.to_string());
            }
            return;
        }
        let edited = if let Choice::Edited(text) = choice { Some(text.clone()) } else { None };
        let settled = SettledFact {
            note: question.note.clone(),
            fact: question.theirs.clone(),
            // A fact that they only moved stays whose it was.
            taken: matches!(choice, Choice::Theirs | Choice::Both) && question.addition() != Some(Addition::Move),
            edited,
            replaces: question.base.as_ref().map(PlacedFact::id),
            sequence,
        };
        self.facts.insert(question.theirs.id(), settled);
    }
}
