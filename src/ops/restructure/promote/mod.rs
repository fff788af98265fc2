//! `promote`: proposes to make notes, or one fact, into instructions that an agent always loads, and to remove them
//! where they were.
//!
//! [`rule`] does the same for a sentence that is typed, and [`skill`] for a task.
//! `home` says whom it is for, `known` whether memory has it, and
//! `delivery` chooses the files. `bullet` writes one sentence, and `text` writes whole notes. `suggest` finds feedback
//! that stands in several projects.

mod bullet;
mod delivery;
mod home;
pub mod known;
pub mod rule;
pub mod skill;
pub mod suggest;
mod text;

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use serde::Serialize;

use self::{
    delivery::{Delivery, Insertion, deliver},
    home::Audience,
    known::{Known, Relation},
    text::ChosenFact,
};
pub use self::{
    delivery::{Place, is_generated},
    home::Reach,
};
use crate::{
    agents::{Agent, AgentContext},
    checks::gate::{Class, FindingSide},
    ops::{
        inbox::{self, Assessment, Change, FileFinding, Proposal, ProposalKind, text_of},
        restructure::{
            extract::checked_pattern,
            organise::{
                Drafts, describe,
                unlink::{OtherLinks, unlink},
            },
            placing::{Addition, Homes, Origin, is_shared},
            slim::Slimmed,
        },
    },
    store::{
        Catalog, Root, RootKind, Store,
        reach::{Effect, EffectKind, Privacy, Role, statements},
    },
    sys::{
        error::{Code, Error, Result},
        ids::GateFindingId,
        order::OrderBy,
        paths::real,
    },
    text::{
        document::Document,
        note::{Edit, Note, NoteId, Source, is_index, stem},
    },
};

#[derive(Debug, Clone)]
pub struct PromoteRequest {
    pub notes: Vec<NoteId>,
    /// Only the fact of the first note that holds these words, or stands at this line.
    pub fact: Option<String>,
    pub reach: Reach,
    /// It becomes a rule for the files of this pattern.
    pub pattern: Option<String>,
    /// By default, every agent in use.
    pub agent: Option<&'static Agent>,
}

#[derive(Debug, Serialize)]
pub struct Promoted {
    #[serde(flatten)]
    pub proposed: Slimmed,
    /// The first file that holds it afterwards.
    pub to: NoteId,
    /// Every file that it is written to.
    pub places: Vec<Place>,
    /// Where memory had it already, or its opposite.
    pub known: Vec<Known>,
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
    let fact = request.fact.as_ref().map(|typed| text::find_fact(store, first, typed)).transpose()?;
    let (delivery, known) = find_homes(store, catalog, request, &origins, fact.as_ref())?;
    let places = Place::of_each(&delivery);
    let holders = known.iter().filter(|one| one.relation == Relation::Same && !one.agents.is_empty());
    let homes = delivery.changes.iter().map(|change| change.note.clone());
    let homes: Vec<_> = homes.chain(holders.filter_map(|one| one.note.clone())).unique().collect();
    // A note goes only in exchange for its text in the new home.
    let Some(to) = delivery.changes.first().map(|change| change.note.clone()) else {
        let holder = known.first().map_or_else(|| "the agents load this already".into(), |one| one.sentence(store));
        return Err(Error::new(
            Code::Exists,
            holder,
            "Nothing was changed. Archive the note if you no longer need it.",
        ));
    };

    let mut drafts = Drafts::on_top_of(store, delivery.changes.clone());
    let gone: Vec<_> = origins.iter().map(|origin| origin.id.clone()).collect();
    match &fact {
        Some(fact) if !fact.is_all => drafts.edit(&first.id, vec![Edit::new(fact.removal.clone(), "")])?,
        _ => {
            unlink(store, catalog, &mut drafts, &gone, OtherLinks::MakePlain)?;
            gone.iter().try_for_each(|id| drafts.set(id, None))?;
        }
    }
    let what = if fact.is_some() { format!("a fact of {}", store.label(&first.id)) } else { describe(store, &gone) };
    let title = format!("Promote {what} to {}", homes.iter().map(|home| store.label(home)).join(" and "));
    let mut draft = Proposal::draft(store, ProposalKind::Edit, title, drafts.into_changes());
    draft.changes.order_by_key(|change| !homes.contains(&change.note));
    let informed = known::informed(&known).first().map(|agent| ((*agent).to_owned(), to.clone()));
    draft.intent.delivery = delivery.promise().or(informed);
    if request.pattern.is_some() && store.require_person("narrow a rule").is_ok() {
        draft.intent.narrowed.extend(homes.iter().cloned());
    }
    let effects = draft.effects(store)?;

    let exposures: Vec<_> = effects.iter().filter(|effect| effect.kind == EffectKind::Exposed).collect();
    let mut warnings = Vec::new();
    if !exposures.is_empty() {
        store.require_person("move private text to where others can read it")?;
        for NoteId { path, .. } in homes.iter().filter(|home| is_shared(store, home)) {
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
            && effect.note().is_some_and(|note| homes.contains(&note))
    };
    draft.approved_effects = exposures.iter().filter(is_meant).map(|effect| effect.id.clone()).collect();
    // An agent's request is left to the gate.
    if store.require_person("promote").is_ok() {
        draft.approved = meant_findings(store, &draft.changes, &origins, &homes)?;
    }
    let mut remarks = known::remarks(store, &known);
    remarks.extend(delivery.warnings);
    for origin in origins.iter().filter(|origin| request.pattern.is_none() && !origin.patterns().is_empty()) {
        let (label, patterns) = (store.label(&origin.id), origin.patterns().join(", "));
        remarks.push(format!("{label} loads only for {patterns}, and would load always."));
    }
    warnings.extend(remarks.clone());
    let measured = Slimmed::of(store, &draft);
    let submitted = inbox::submit_whole(store, draft)?;
    Ok(Promoted { proposed: Slimmed { submitted, ..measured }, to, places, known, warnings, remarks })
}

/// The files that the text is written to and, for a single sentence, where memory has it already.
fn find_homes(
    store: &Store,
    catalog: &Catalog,
    request: &PromoteRequest,
    origins: &[Origin],
    fact: Option<&ChosenFact>,
) -> Result<(Delivery, Vec<Known>)> {
    let (first, mut homes) = (&origins[0], Homes::new(store));
    let mut audience = audience_of(store, request, &first.id)?;
    let as_section = |homes: &mut Homes, home: Addition, there: &Note| -> Result<Option<Edit>> {
        let to = store.file(&home.note)?;
        let text = match fact {
            Some(fact) => text::of_fact(first, fact, there, &to),
            None => text::of_notes(origins, there, &to),
        };
        if text.is_empty() {
            return Ok(None);
        }
        let added: String = homes.append(&home, &text)?.into_iter().map(|edit| edit.text).collect();
        let added = if there.text().is_empty() { format!("{}\n", added.trim_end()) } else { added };
        Ok(Some(Edit::new(there.text().len()..there.text().len(), added)))
    };
    if let Some(pattern) = &request.pattern {
        let glob = checked_pattern(pattern)?;
        let agent = audience.agents.iter().copied().find(|agent| agent.scoped_rules.is_some());
        let agent = agent.unwrap_or(audience.agents[0]);
        let is_its =
            |root: &&Root| root.kind == RootKind::Global && root.agent == Some(agent.id) && root.read_only.is_none();
        let root = audience.project.map(|(_, root)| root).or_else(|| store.roots_of_account().find(is_its));
        let root = root.ok_or_else(|| delivery::no_file(&audience))?;
        // Several agents can share a file in a folder, but each has its own form of a rule for a pattern.
        let folder = homes.folder_of(root, pattern);
        if (audience.agents.len() == 1 || folder.is_err())
            && let Some(rule) = homes.rule(first, root, agent, stem(&first.id.path), glob)
        {
            let note = rule.note.clone();
            let content = as_section(&mut homes, rule, &Note::parse(Vec::new()))?.map(|edit| edit.text.into_bytes());
            let others = audience.agents.iter().filter(|other| other.id != agent.id);
            let warnings =
                others.map(|other| format!("It is a rule for {}, which {} may not read.", agent.name, other.name));
            let (changes, arrivals) = (vec![Change::new(note.clone(), None, content)], vec![(agent, vec![note])]);
            return Ok((Delivery { changes, arrivals, warnings: warnings.collect() }, Vec::new()));
        }
        audience.dir = root.dir.join(folder?);
    }
    let gone: Vec<_> = origins.iter().map(|origin| origin.id.clone()).collect();
    let loads = audience.loads(&[].into());
    let is_loaded =
        |origin: &Origin| loads.iter().flat_map(AgentContext::at_start).any(|file| file.real == real(&origin.file));
    let files = audience.files(&loads);
    let is_home =
        |origin: &&Origin| files.contains(&origin.id) && audience.is_main_file(&origin.id) && is_loaded(origin);
    if let Some(origin) = origins.iter().find(is_home) {
        let message = format!("it is in {} already", store.label(&origin.id));
        return Err(Error::new(Code::Invalid, message, "Choose another place."));
    }
    let known_elsewhere = |sentence: &str| {
        let mut known = known::find(&audience, catalog, sentence);
        known.retain(|one| one.note.as_ref().is_none_or(|note| !gone.contains(note)));
        known
    };
    let Some(sentence) = text::lone_sentence(origins, fact) else {
        let mut delivery = deliver(&audience, &[], &gone, &mut |note, there, _| {
            let edit = as_section(&mut homes, Addition { note: note.clone(), head: String::new() }, there)?;
            // A file that only imports others is no place for rules.
            let has_text = there.text().lines().any(|line| line.starts_with(|c: char| !"@#".contains(c)));
            Ok(Insertion { edit, fit: usize::from(has_text && audience.is_main_file(note)) })
        })?;
        // A note mostly opens with its rule, and goes on with the reason.
        let body = Document::of(first.note.body());
        if let Some(opening) = body.facts.first().filter(|_| fact.is_none()) {
            let mut known = known_elsewhere(&bullet::as_one_line(opening.text));
            known.retain(|one| !one.agents.is_empty());
            delivery.warnings.extend(known::remarks(store, &known));
        }
        return Ok((delivery, Vec::new()));
    };
    let known = known_elsewhere(&sentence);
    let delivery = deliver(&audience, &known::informed(&known), &gone, &mut |note, there, limit| {
        let rule = bullet::as_one_line(&text::carried(first, &sentence, &store.file(note)?));
        Ok(bullet::insert(there.text(), &rule, audience.topic_of(note), limit))
    })?;
    Ok((delivery, known))
}

/// A note goes to its own project or, if it has none, to the working one.
fn audience_of<'a>(store: &'a Store, request: &PromoteRequest, note: &NoteId) -> Result<Audience<'a>> {
    let projects = &store.projects;
    let own = projects.open.iter().chain([&projects.working]).find(|project| store.belongs_to(note, project));
    if own.is_none() && store.project_of(note).is_some() && request.reach == Reach::Project {
        let message = format!("no checkout is known for {}", store.label(note));
        return Err(Error::new(Code::NotFound, message, "Run this in the project's repository."));
    }
    Audience::new(store, request.reach, own.unwrap_or(&projects.working), request.agent)
}

/// The gate's findings that a promotion causes on purpose, and that therefore need no approval.
/// The promoted notes' frontmatter and the links to them go. Their text counts only where the new home has it.
fn meant_findings(
    store: &Store,
    changes: &[Change],
    origins: &[Origin],
    homes: &[NoteId],
) -> Result<BTreeSet<GateFindingId>> {
    let text_after =
        |note: &NoteId| changes.iter().find(|change| change.note == *note).map(|change| text_of(&change.content));
    let Some(home) = homes.first() else { return Ok(BTreeSet::new()) };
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
        None => !homes.contains(&found.note),
    };
    Ok(Assessment::of_changes(changes)?.findings.into_iter().filter(is_meant).map(|found| found.finding.id).collect())
}
