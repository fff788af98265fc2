//! `promote`: proposes to make notes, or one fact, into instructions that an agent always loads, and to remove them
//! where they were.
//!
//! `home` finds the file, `text` writes the notes as instructions, and `meant` says which of the gate's findings that
//! causes on purpose. `suggest` finds feedback that stands in several projects.

mod home;
mod meant;
pub mod suggest;
mod text;

use serde::Serialize;

use crate::{
    agents::Agent,
    ops::{
        inbox::{self, Proposal, ProposalKind},
        restructure::{
            organise::{
                Drafts, describe,
                unlink::{OtherLinks, unlink},
            },
            placing::{Addition, Homes, Origin, is_shared},
            slim::Slimmed,
        },
    },
    store::{
        Catalog, Store,
        reach::{Effect, EffectKind, Privacy},
    },
    sys::error::{Code, Error, Result},
    text::note::{Edit, NoteId, is_index},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Reach {
    /// Your rules for every project
    User,
    /// The project's instructions
    Project,
}

#[derive(Debug, Clone)]
pub struct PromoteRequest {
    pub notes: Vec<NoteId>,
    /// Only the fact of the first note that holds these words, or stands at this line.
    pub fact: Option<String>,
    pub reach: Reach,
    /// It becomes a rule for the files of this pattern.
    pub pattern: Option<String>,
    pub agent: &'static Agent,
}

#[derive(Debug, Serialize)]
pub struct Promoted {
    #[serde(flatten)]
    pub proposed: Slimmed,
    pub to: NoteId,
    /// To read before accepting.
    pub warnings: Vec<String>,
    /// Those of them that no effect repeats.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

pub fn promote(store: &Store, catalog: &Catalog, request: &PromoteRequest) -> Result<Promoted> {
    let origins = request.notes.iter().map(|note| Origin::open(store, note)).collect::<Result<Vec<_>>>()?;
    let (Some(first), true) = (origins.first(), request.fact.is_none() || origins.len() == 1) else {
        return Err(Error::new(Code::Invalid, "a single fact is taken from one note", "Name just that note."));
    };
    if let Some(index) = origins.iter().find(|origin| is_index(&origin.id.path) && request.fact.is_none()) {
        return Err(Error::new(
            Code::Invalid,
            format!("{} is an index", store.label(&index.id)),
            "Promote one fact of it, with --fact.",
        ));
    }
    origins.iter().try_for_each(|origin| origin.require_merged(store))?;
    let mut homes = Homes::new(store);
    let mut candidates = home::candidates(store, first, request, &mut homes)?.into_iter();
    let mut draft_for = |home: Addition| Promotion::new(store, catalog, request, &origins, &mut homes, home);
    let usual = candidates.next().ok_or_else(|| store.no_such_note(request.agent.name))?;
    let mut promotion = draft_for(usual)?;
    if promotion.changes_loading() {
        promotion = candidates.flat_map(draft_for).find(|other| !other.changes_loading()).unwrap_or(promotion);
    }
    let Promotion { mut draft, to, effects } = promotion;

    let exposures: Vec<_> = effects.iter().filter(|effect| effect.kind == EffectKind::Exposed).collect();
    let mut warnings = Vec::new();
    if !exposures.is_empty() {
        store.require_person("move private text to where others can read it")?;
        if is_shared(store, &to) {
            warnings.push(format!(
                "In {} this text is tracked by git, and all who have the repository can read it.",
                to.path
            ));
        }
        if exposures.iter().any(|effect| effect.privacy == Some(Privacy::Private)) {
            draft.title += ", exposing private text";
        }
    }
    // Whoever promotes a note to a project means its repository to have it, unless they marked it to stay private.
    let is_meant = |effect: &&&Effect| {
        request.reach == Reach::Project
            && effect.privacy == Some(Privacy::Unpublished)
            && effect.note().as_ref() == Some(&to)
    };
    draft.approved_effects = exposures.iter().filter(is_meant).map(|effect| effect.id.clone()).collect();
    // An agent's request is left to the gate.
    if store.require_person("promote").is_ok() {
        draft.approved = meant::findings(store, &draft.changes, &origins, &to)?;
    }
    let mut remarks = Vec::new();
    for origin in origins.iter().filter(|origin| request.pattern.is_none() && !origin.patterns().is_empty()) {
        remarks.push(format!(
            "{} loads only for {}, and would load always.",
            store.label(&origin.id),
            origin.patterns().join(", ")
        ));
    }
    warnings.extend(remarks.clone());
    let measured = Slimmed::of(store, &draft);
    let submitted = inbox::submit_whole(store, draft)?;
    Ok(Promoted { proposed: Slimmed { submitted, ..measured }, to, warnings, remarks })
}

/// The proposal for one of the places that the text could go to.
struct Promotion {
    draft: Proposal,
    to: NoteId,
    effects: Vec<Effect>,
}

impl Promotion {
    fn new(
        store: &Store,
        catalog: &Catalog,
        request: &PromoteRequest,
        origins: &[Origin],
        homes: &mut Homes,
        home: Addition,
    ) -> Result<Self> {
        if origins.iter().any(|origin| origin.id == home.note) {
            let message = format!("it is in {} already", store.label(&home.note));
            return Err(Error::new(Code::Invalid, message, "Choose another place."));
        }
        let (first, mut drafts) = (&origins[0], Drafts::new(store));
        let (there, to) = (drafts.open(&home.note)?, store.file(&home.note)?);
        let fact = request.fact.as_ref().map(|typed| text::find_fact(store, first, typed)).transpose()?;
        let addition = match &fact {
            Some(fact) => text::of_fact(first, fact, &there, &to),
            None => text::of_notes(origins, &there, &to),
        };
        if !addition.is_empty() {
            let edits = homes.append(&home, &addition)?.into_iter().map(|edit| Edit::new(edit.span, edit.text));
            drafts.edit(&home.note, edits.collect())?;
        }
        let gone: Vec<_> = origins.iter().map(|origin| origin.id.clone()).collect();
        match &fact {
            Some(fact) if !fact.is_all => drafts.edit(&first.id, vec![Edit::new(fact.removal.clone(), "")])?,
            _ => {
                unlink(store, catalog, &mut drafts, &gone, OtherLinks::MakePlain)?;
                gone.iter().try_for_each(|id| drafts.set(id, None))?;
            }
        }
        let what =
            if fact.is_some() { format!("a fact of {}", store.label(&first.id)) } else { describe(store, &gone) };
        let title = format!("Promote {what} to {}", store.label(&home.note));
        let mut draft = Proposal::draft(store, ProposalKind::Edit, title, drafts.into_changes());
        draft.changes.sort_by_key(|change| change.note != home.note);
        draft.intent.delivery = Some((request.agent.id.to_owned(), home.note.clone()));
        if request.pattern.is_some() && store.require_person("narrow a rule").is_ok() {
            draft.intent.narrowed.insert(home.note.clone());
        }
        Ok(Self { effects: draft.effects(store)?, draft, to: home.note })
    }

    fn changes_loading(&self) -> bool {
        self.effects.iter().any(|effect| effect.kind != EffectKind::Exposed)
    }
}
