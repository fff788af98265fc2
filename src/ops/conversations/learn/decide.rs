//! Saves a suggestion, or dismisses it.

use serde::Serialize;

use super::{
    list::{Learned, find, refresh},
    suggestion::{Kind, SavedIn},
};
use crate::{
    checks::secrets::{Masker, has_stand_in},
    ops::restructure::promote::{
        Place, Reach,
        rule::{RulePlan, RuleReport, RuleRequest},
        skill::SkillPlan,
    },
    store::{
        Catalog, Store, Transaction,
        activity::learning::{DECISIONS, Decision, Saved},
        history::{OperationId, OperationKind},
        reach::{Effect, Unapproved},
    },
    sys::{
        display::shell_word,
        error::{Code, Error, Result},
        hash::Hash,
    },
};

#[derive(Debug, Clone, Default)]
pub struct SaveRequest {
    pub id: String,
    /// Each of these is the suggestion's own by default.
    pub reach: Option<Reach>,
    pub text: Option<String>,
    pub kind: Option<Kind>,
}

#[derive(Debug, Serialize)]
pub struct SaveReport {
    pub id: String,
    pub kind: Kind,
    pub text: String,
    /// Empty if every agent had it.
    pub places: Vec<Place>,
    pub warnings: Vec<String>,
    pub effects: Vec<Effect>,
    pub operation: Option<OperationId>,
    /// The list as it is afterwards.
    #[serde(skip)]
    pub learned: Option<Learned>,
}

pub fn save(store: &Store, request: &SaveRequest) -> Result<SaveReport> {
    let row = find(store, &request.id)?;
    let suggestion = &row.suggestion;
    let text = request.text.as_deref().unwrap_or(suggestion.words_to_save()).trim().to_owned();
    if has_stand_in(&text) || !Masker::default().learn(&text).is_empty() {
        let hint =
            "Reword it without the secret: name the variable or the file that holds it. `--text` takes the words.";
        return Err(Error::new(Code::Invalid, "these words hold a secret, or the mask of one", hint));
    }
    let is_rewording = text != suggestion.words_to_save() && request.reach.is_none() && suggestion.obstacle.is_none();
    let is_same_kind = |saved: &&SavedIn| saved.is_learned && request.kind.is_none_or(|kind| kind == saved.kind);
    if let Some(saved) = suggestion.saved_in.as_ref().filter(is_same_kind).filter(|_| is_rewording) {
        let message = format!("it is saved already, in {}:{}", store.label(&saved.note()), saved.line);
        let hint = format!("Reword it there: `brain edit {}`.", shell_word(&store.label(&saved.note())));
        return Err(Error::new(Code::Exists, message, hint));
    }
    let project = suggestion.project.as_deref().and_then(|id| store.projects.with_id(id));
    let reach = request.reach.unwrap_or(if suggestion.project.is_some() { Reach::Project } else { Reach::User });
    if reach == Reach::Project && suggestion.project.is_some() && project.is_none() {
        let message = format!("no checkout is known for {}", suggestion.scope());
        return Err(Error::new(Code::NotFound, message, "Give --to user, or add it with `brain projects add`."));
    }
    // It goes to the project that it was typed in, wherever this runs.
    let elsewhere = project.filter(|it| it.path != store.projects.working.path);
    let elsewhere = elsewhere.map(|project| store.in_folder(&project.working_folder())).transpose()?;
    // What was typed only under another account stays out of this one's files, and out of other agents'.
    let (agent, account) = row.elsewhere.clone().filter(|_| reach == Reach::User).unzip();
    let elsewhere = account.map(|account| store.under_account(&account)).transpose()?.or(elsewhere);
    let there = elsewhere.as_ref().unwrap_or(store);

    let kind = request.kind.unwrap_or(suggestion.kind_to_save());
    let (places, warnings, written) = match kind {
        Kind::Rule => {
            let request = RuleRequest { text: text.clone(), reach, agent };
            let plan = RulePlan::new(there, &Catalog::load(there), &request)?;
            let outcome = |report: RuleReport| (report.operation, report.promoted.proposed.submitted.effects);
            (plan.places.clone(), plan.warnings.clone(), plan.commit(there).map(outcome))
        }
        Kind::Command => {
            let plan = SkillPlan::new(there, &text, reach, agent)?;
            let outcome = |operation| (operation, there.approvals.take_granted());
            (plan.places.clone(), plan.warnings.clone(), plan.commit(there).map(outcome))
        }
    };
    // The console may yet approve an effect and write it. The record counts only while the words stand in a note, so
    // it can be made ahead, unless they stand there already.
    let may_follow = |error: &Error| {
        suggestion.saved_in.is_none() && Unapproved::behind(error).is_some_and(|refused| refused.if_approved.is_some())
    };
    if !places.is_empty() && written.as_ref().err().is_none_or(may_follow) {
        let saved = Saved { text: text.clone(), notes: places.iter().map(|place| place.note.clone()).collect() };
        let decision = Decision { at: store.clock.exactly_now(), clauses: row.marks.hashes(), saved: Some(saved) };
        DECISIONS.named(&store.paths, &key(&decision)).save(&decision)?;
    }
    let (operation, effects) = written?;
    Ok(SaveReport { id: row.suggestion.id, kind, text, places, warnings, effects, operation, learned: refresh(store) })
}

#[derive(Debug, Serialize)]
pub struct DismissReport {
    pub id: String,
    pub operation: Option<OperationId>,
    /// The list as it is afterwards.
    #[serde(skip)]
    pub learned: Option<Learned>,
}

/// It is an operation, so that it can be undone. An agent may read the log, so its title has none of the words.
pub fn dismiss(store: &Store, id: &str) -> Result<DismissReport> {
    let row = find(store, id)?;
    let decision = Decision { at: store.clock.exactly_now(), clauses: row.marks.hashes(), saved: None };
    let records = vec![DECISIONS.named(&store.paths, &key(&decision)).record(Some(&decision))?];
    let empty = Transaction::new(OperationKind::Settle, format!("Dismiss the suggestion {id}"), Vec::new());
    let operation = store.commit(Transaction { records, ..empty })?;
    Ok(DismissReport { id: row.suggestion.id, operation, learned: refresh(store) })
}

fn key(decision: &Decision) -> String {
    Hash::of(format!("{decision:?}")).short(16)
}
