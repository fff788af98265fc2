//! `promote`: proposes to make notes, or one fact, into instructions that an agent always loads, and to remove them
//! where they were.
//!
//! `home` finds the file, and `text` writes the notes as instructions. `suggest` finds feedback that stands in several
//! projects.

mod home;
pub mod suggest;
mod text;

use serde::Serialize;

use crate::{
    agents::Agent,
    checks::{gate::FindingSide, secrets::Masker},
    ops::{
        inbox::{self, Assessment, Proposal, ProposalKind},
        organise::{
            Drafts, describe,
            unlink::{OtherLinks, unlink},
        },
        placing::{Homes, Origin, is_shared},
        slim::Slimmed,
    },
    store::{Catalog, Store},
    sys::error::{Code, Error, Result},
    text::note::{Edit, NoteId, is_index, privacy},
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
    let mut homes = Homes::new(store);
    let home = home::find(store, first, request, &mut homes)?;
    if origins.iter().any(|origin| origin.id == home.note) {
        return Err(Error::new(
            Code::Invalid,
            format!("it is in {} already", store.label(&home.note)),
            "Choose another place.",
        ));
    }
    let mut drafts = Drafts::new(store);
    let (there, to) = (drafts.open(&home.note)?, store.file(&home.note)?);
    let fact = request.fact.as_ref().map(|typed| text::find_fact(store, first, typed)).transpose()?;
    let addition = match &fact {
        Some(fact) => text::of_fact(first, fact, &there, &to),
        None => text::of_notes(&origins, &there, &to),
    };
    let exposure = exposure(store, &origins, &home.note, &addition)?;
    let caution = if exposure.is_some() { "Private text enters a tracked file: " } else { "" };
    let mut warnings = Vec::from_iter(exposure);
    for origin in origins.iter().filter(|origin| request.pattern.is_none() && !origin.patterns().is_empty()) {
        warnings.push(format!(
            "{} loads only for {}, and would load always.",
            store.label(&origin.id),
            origin.patterns().join(", ")
        ));
    }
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
    let what = if fact.is_some() { format!("a fact of {}", store.label(&first.id)) } else { describe(store, &gone) };
    let title = format!(
        "{caution}{} {what} to {}",
        if caution.is_empty() { "Promote" } else { "promote" },
        store.label(&home.note)
    );
    let mut draft = Proposal::draft(store, ProposalKind::Edit, title, drafts.into_changes());
    draft.changes.sort_by_key(|change| change.note != home.note);
    // The notes' frontmatter, pointers and links go on purpose. An agent's request is left to the gate.
    if store.require_person("promote").is_ok() {
        let findings = Assessment::of_changes(&draft.changes)?.findings.into_iter();
        draft.approved =
            findings.filter(|found| found.finding.side == FindingSide::Before).map(|found| found.finding.id).collect();
    }
    let measured = Slimmed::of(store, &draft);
    let submitted = inbox::submit_whole(store, draft)?;
    Ok(Promoted { proposed: Slimmed { submitted, ..measured }, to: home.note, warnings })
}

/// The warning, if private text would be there for git to see. A secret never goes there.
fn exposure(store: &Store, origins: &[Origin], to: &NoteId, addition: &str) -> Result<Option<String>> {
    let is_private = |origin: &&Origin| origin.is_private(store) || privacy::has_private_parts(&origin.note);
    let private: Vec<_> = origins.iter().filter(is_private).map(|origin| origin.id.clone()).collect();
    if private.is_empty() || !is_shared(store, to) {
        return Ok(None);
    }
    store.require_person("move private text into a repository")?;
    let mut masker = Masker::default();
    store.teach(&mut masker, &private);
    if masker.mask(addition) != addition {
        let message =
            format!("{} holds what looks like a secret, and git would see {}", describe(store, &private), to.path);
        return Err(Error::new(Code::Declined, message, "Take it out first; `brain leakcheck` shows where it is."));
    }
    Ok(Some(format!(
        "The text of {} is private so far. In {} it is tracked by git, and all who have the repository can read it.",
        describe(store, &private),
        to.path
    )))
}
