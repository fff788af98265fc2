//! `promote`: proposes to make notes, or one fact, into instructions that an agent always loads, and to remove them
//! where they were.
//!
//! `home` finds the file, and `text` writes the notes as instructions. `suggest` finds feedback that stands in several projects.

mod home;
pub mod suggest;
mod text;

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use crate::{
    agents::Agent,
    checks::gate::{Class, FindingSide},
    ops::{
        inbox::{self, Assessment, Change, FileFinding, Proposal, ProposalKind, text_of},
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
        reach::{Effect, EffectKind, Privacy, Role, statements},
    },
    sys::{
        error::{Code, Error, Result},
        ids::GateFindingId,
    },
    text::note::{Edit, NoteId, Source, is_index},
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
        let message = format!("{} is an index", store.label(&index.id));
        return Err(Error::new(Code::Invalid, message, "Promote one fact of it, with --fact."));
    }
    origins.iter().try_for_each(|origin| origin.require_merged())?;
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
            let path = &to.path;
            warnings
                .push(format!("In {path} this text is tracked by git, and all who have the repository can read it."));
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
        draft.approved = meant_findings(store, &draft.changes, &origins, &to)?;
    }
    let mut remarks = Vec::new();
    for origin in origins.iter().filter(|origin| request.pattern.is_none() && !origin.patterns().is_empty()) {
        let (label, patterns) = (store.label(&origin.id), origin.patterns().join(", "));
        remarks.push(format!("{label} loads only for {patterns}, and would load always."));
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
            drafts.edit(&home.note, edits)?;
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

/// The gate's findings that a promotion causes on purpose, and that therefore need no approval.
/// The promoted notes' frontmatter and the links to them go. Their text counts only where the new home has it.
fn meant_findings(
    store: &Store,
    changes: &[Change],
    origins: &[Origin],
    home: &NoteId,
) -> Result<BTreeSet<GateFindingId>> {
    let text_after =
        |note: &NoteId| changes.iter().find(|change| change.note == *note).map(|change| text_of(&change.content));
    let there = store.read(home)?.map(Source::new);
    let in_home = text_after(home).unwrap_or(text_of(&there));
    let mut lines_left_out = HashMap::new();
    for origin in origins {
        let kept = [in_home].into_iter().chain(text_after(&origin.id)).flat_map(statements);
        let kept: Vec<_> = kept.map(|statement| statement.words).collect();
        let (all_kept, kept_words) =
            (kept.join(" "), HashSet::<_>::from_iter(kept.iter().flat_map(|words| words.split(' '))));
        let mut left_out = statements(origin.text());
        left_out.retain(|old| {
            // A link becomes plain words, with its target after them.
            let has_link = origin.text()[old.span.clone()].contains('[');
            let is_kept =
                all_kept.contains(&old.words) || has_link && old.words.split(' ').all(|word| kept_words.contains(word));
            let is_heading = old.role == Role::Label && old.span.start >= origin.note.frontmatter.end;
            !is_kept && !is_heading
        });
        lines_left_out.insert(&origin.id, Vec::from_iter(left_out.iter().map(|old| old.lines.0..=old.lines.1)));
    }
    let is_meant = |found: &FileFinding| match lines_left_out.get(&found.note) {
        _ if matches!(found.finding.class, Class::Unchecked | Class::Swap) => false,
        // Every sentence arrives word for word, so the gate has only paired two that are alike.
        Some(left_out) if left_out.is_empty() => true,
        _ if found.finding.side == FindingSide::After || found.finding.class == Class::Deleted => false,
        Some(left_out) => !left_out.iter().any(|lines| lines.contains(&found.finding.line)),
        None => found.note != *home,
    };
    Ok(Assessment::of_changes(changes)?.findings.into_iter().filter(is_meant).map(|found| found.finding.id).collect())
}
