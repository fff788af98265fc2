//! `remember --rule`: one bullet, wherever it takes for each agent in use to get it exactly once.

use itertools::Itertools;
use serde::Serialize;

use super::{
    Promoted, bullet,
    delivery::{Place, deliver},
    home::{Audience, Reach},
    known::{self, Known, Relation},
};
use crate::{
    agents::Agent,
    checks::secrets::Masker,
    ops::{
        inbox::{self, Proposal, ProposalKind},
        restructure::slim::Slimmed,
    },
    store::{
        Catalog, Sight, Store, Transaction,
        history::{OperationId, OperationKind},
        reach::{Effect, Unapproved},
    },
    sys::{
        display::is_active,
        error::{Code, Error, Result},
        paths::real,
    },
    text::note::{NoteId, privacy},
};

#[derive(Debug, Clone)]
pub struct RuleRequest {
    pub text: String,
    /// The project is the store's working one.
    pub reach: Reach,
    /// By default, every agent in use.
    pub agent: Option<&'static Agent>,
}

#[derive(Debug, Serialize)]
pub struct RuleReport {
    #[serde(flatten)]
    pub promoted: Promoted,
    /// `None` if nothing was written: every agent had the rule, or it waits as a proposal.
    pub operation: Option<OperationId>,
}

/// Where memory has a rule, its opposite or something like it, and which agents get each.
pub fn look_up(store: &Store, catalog: &Catalog, request: &RuleRequest) -> Result<Vec<Known>> {
    let audience = Audience::new(store, request.reach, &store.projects.working, request.agent)?;
    Ok(known::find(&audience, catalog, &bullet::as_one_line(&request.text)))
}

/// What adding a rule would write. Nothing has changed until it is committed.
pub struct RulePlan {
    draft: Proposal,
    to: NoteId,
    /// Empty if every agent has the rule.
    pub places: Vec<Place>,
    pub known: Vec<Known>,
    pub warnings: Vec<String>,
}

impl RulePlan {
    pub fn new(store: &Store, catalog: &Catalog, request: &RuleRequest) -> Result<Self> {
        let rule = bullet::as_one_line(&request.text);
        require_sentence(&rule)?;
        let audience = Audience::new(store, request.reach, &store.projects.working, request.agent)?;
        let known = look_up(store, catalog, request)?;
        let delivery = deliver(&audience, &known::informed(&known), &[], &mut |note, there, limit| {
            Ok(bullet::insert(there.text(), &rule, audience.topic_of(note), limit))
        })?;
        let places = Place::of_each(&delivery);
        if privacy::is_marked_personal(&request.text) {
            places.iter().try_for_each(|place| require_unshared(store, &place.note))?;
        }
        let holder = known.iter().filter(|one| one.relation == Relation::Same).find_map(|one| one.note.clone());
        let Some(to) = places.first().map(|place| place.note.clone()).or(holder) else {
            return Err(Error::new(Code::Exists, "the agents load this rule already", "See `brain context`."));
        };
        let title = format!("Add a rule to {}", places.iter().map(|place| store.label(&place.note)).join(" and "));
        let mut draft = Proposal::draft(store, ProposalKind::Edit, title, delivery.changes.clone());
        draft.intent.delivery = delivery.promise();
        let secrets: Vec<_> = draft.effects(store)?.into_iter().filter(Effect::is_secret).collect();
        if let Some(refusal) = Unapproved::refusal(&secrets, None) {
            return Err(refusal);
        }
        let mut warnings = known::remarks(store, &known);
        warnings.extend(delivery.warnings);
        if let Some(secret) = Masker::default().learn(&rule).first().filter(|_| !places.is_empty()) {
            warnings
                .push(format!("It seems to hold a secret ({}), which agents will send at every start.", secret.kind));
        }
        Ok(Self { draft, to, places, known, warnings })
    }

    /// Where memory says the opposite of what would be written.
    pub fn opposites(&self, store: &Store) -> Vec<String> {
        let opposed = self.known.iter().filter(|one| one.relation == Relation::Opposite && !self.places.is_empty());
        opposed.map(|one| one.sentence(store)).collect()
    }

    /// Writes it as one operation that can be undone. What an agent asks for waits as a proposal.
    pub fn commit(self, store: &Store) -> Result<RuleReport> {
        let Self { draft, to, places, known, warnings } = self;
        let (mut proposed, mut operation) = (Slimmed::of(store, &draft), None);
        if store.require_person("add a rule").is_err() {
            proposed.submitted = inbox::submit_whole(store, draft)?;
        } else if !places.is_empty() {
            let results: Vec<_> = draft.changes.iter().map(|change| change.content.clone()).collect();
            let transaction = Transaction { kind: OperationKind::Remember, ..draft.transaction(store, &results) };
            operation = store.commit(transaction)?;
            proposed.submitted.effects = store.approvals.take_granted();
        }
        let promoted = Promoted { proposed, to, places, known, remarks: warnings.clone(), warnings };
        Ok(RuleReport { promoted, operation })
    }
}

fn require_unshared(store: &Store, note: &NoteId) -> Result<()> {
    if matches!(store.git_sight(&real(&store.file(note)?)), Sight::Ignored | Sight::Outside) {
        return Ok(());
    }
    let message = format!("the rule is marked private, and git would see it in {}", store.label(note));
    Err(Error::new(Code::Declined, message, "Keep it with --to user or as a note, or take the mark off."))
}

pub(super) fn require_sentence(rule: &str) -> Result<()> {
    if !rule.contains(char::is_alphanumeric) || rule.contains(|c: char| c.is_control() || is_active(c)) {
        let cause = if rule.contains(char::is_alphanumeric) {
            "the rule holds a control character"
        } else {
            "the rule has no words"
        };
        return Err(Error::new(Code::Invalid, cause, "Give a sentence: brain remember --rule \"Use pnpm\"."));
    }
    Ok(())
}
