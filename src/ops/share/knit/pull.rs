//! `knit pull`: a teammate's bundle becomes one proposal. Nothing reaches a note before that is accepted.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::{
    bundle::{Bundle, ShareCode, preface},
    gist::GitHub,
    reconcile::{FactOutcome, facts_of, only_adds_sub_items, reconcile},
    screen::without_home,
};
use crate::{
    checks::gate::{
        admission::{Admission, admit},
        has_hidden_characters,
    },
    ops::{
        inbox::{
            self, Account, Addition, Choice, Ledger, Proposal, ProposalKind, Question, QuestionKind, QuestionReport,
            Refused, Submitted,
        },
        notes::trunk,
    },
    store::{
        Store, corpus,
        knit::{self, Filed, Peer, Share},
        sharing::{Member, ProjectNotes},
    },
    sys::{
        display::{clip, count, is_active, one_line},
        error::{Code, Error, Result},
        order::{OrderBy, Ordered},
    },
    text::{
        document::{BlockKind, Frontmatter, PlacedFact, markdown::is_pointer, swallows},
        note::{Imports, Note, NoteId, folder, is_index, is_markdown, items, links, resolve::join},
    },
};

const PULLED_BEFORE: &str = "this bundle, or a later one, was pulled before";

#[derive(Debug, Serialize)]
pub struct SkippedFact {
    pub path: String,
    pub text: String,
    pub reason: &'static str,
}

#[derive(Debug, Default, Serialize)]
pub struct Pulled {
    #[serde(flatten)]
    pub submitted: Submitted,
    /// As claimed, not verified.
    pub sender: String,
    pub project: String,
    /// It is a bundle that was pulled before, or older than one that was.
    pub repeated: bool,
    pub add: Vec<QuestionReport>,
    pub skip: Vec<SkippedFact>,
    pub conflicts: Vec<QuestionReport>,
}

impl Pulled {
    pub fn sentence(&self) -> String {
        let found =
            format!("{} new, {}, {} skipped", self.add.len(), count(self.conflicts.len(), "conflict"), self.skip.len());
        let found = if self.repeated { PULLED_BEFORE } else { &found };
        format!("From {} (unverified) into {}: {found}.", self.sender, self.project)
    }
}

/// Gets the bundle, from the given text or else its gist.
pub fn fetch(store: &Store, code: &str, sealed: Option<String>) -> Result<Bundle> {
    let code = ShareCode::parse(code)?;
    let no_file = || Error::new(Code::Usage, "this share travels as a file", "Name the file with --file.");
    let sealed = sealed.map_or_else(|| GitHub::from_env().fetch(code.gist.as_ref().ok_or_else(no_file)?), Ok)?;
    Bundle::open(&sealed, &code, store.clock.now())
}

/// What both of us had after our last exchange: their settled facts, and my shares that they have absorbed.
fn base(store: &Store, peer: &mut Peer, bundle: &Bundle, project: &ProjectNotes) -> Result<Vec<Filed>> {
    for share in Share::all(store)? {
        if !bundle.absorbed.contains(&share.id) || peer.absorbed.contains(&share.id) {
            continue;
        }
        peer.absorbed.insert(share.id.clone());
        let facts = share.files.iter().flat_map(|file| facts_of(&file.path, &file.text));
        peer.agreed.extend(facts.map(|filed| (filed.fact.id(), filed)));
    }
    let mut base = peer.agreed.clone();
    let ledger = Ledger::load(store, &peer.ledger())?;
    for (id, settled) in ledger.facts.into_iter().ordered_by_key(|(_, settled)| settled.sequence) {
        // Their version moved on, so going back to the earlier one later is a change again.
        if let Some(earlier) = &settled.replaces {
            base.remove(earlier);
        }
        if peer.dropped.get(&id).is_none_or(|since| *since < settled.sequence) {
            let whole = &settled.note.path;
            let path = project.places.iter().find_map(|place| whole.strip_prefix(&place.prefix)).unwrap_or(whole);
            base.insert(id, Filed { path: path.to_owned(), fact: settled.fact });
        }
    }
    Ok(base.into_values().collect())
}

/// The project's facts, in the same order in both lists.
#[derive(Default)]
struct MyFacts<'a> {
    /// With `~` for my home folder. My facts left that way, and so come back that way.
    portable: Vec<Filed>,
    as_written: Vec<(&'a NoteId, PlacedFact)>,
}

fn my_facts<'a>(store: &Store, members: &'a [Member]) -> Result<MyFacts<'a>> {
    let mut facts = MyFacts::default();
    for member in members {
        let note = store.open_note(&member.id)?;
        let own = facts_of(&member.path, note.text());
        let text = Some(without_home(store, note.text())).filter(|text| text != note.text());
        let portable = text.map(|text| facts_of(&member.path, &text)).filter(|portable| portable.len() == own.len());
        facts.portable.extend(portable.unwrap_or_else(|| own.clone()));
        facts.as_written.extend(own.into_iter().map(|filed| (&member.id, filed.fact)));
    }
    Ok(facts)
}

/// Takes the facts that we have both replaced out of the base. One that they merely left out stays, or it would return as new.
fn drop_replaced_from_base(peer: &mut Peer, newly_agreed: &[Filed], dropped: &[Filed], sequence: u64) {
    for (outcome, filed) in reconcile(newly_agreed, &[], dropped).outcomes.into_iter().zip(dropped) {
        if matches!(outcome, FactOutcome::Conflict { .. }) {
            peer.agreed.remove(&filed.fact.id());
            peer.dropped.insert(filed.fact.id(), sequence);
        }
    }
}

/// Compares the bundle with the project, or the one named by `into`, and submits what differs as a proposal.
pub fn pull(store: &Store, bundle: &Bundle, into: Option<&str>) -> Result<Pulled> {
    let project = ProjectNotes::find(store, into.unwrap_or(&bundle.project))?;
    let lock = knit::lock(store)?;
    // Having an id is what lets this machine keep its list of absorbed facts.
    knit::ensure_own_id(store, &lock)?;
    let sender = clip(&one_line(&bundle.sender.name), 60).into_owned();
    let mut peer = Peer::load(store, &bundle.sender.id, &bundle.project, &project.name)?;
    let repeated = bundle.sequence <= peer.sequence;
    let mut pulled = Pulled { sender: sender.clone(), project: project.name.clone(), repeated, ..Pulled::default() };
    let theirs: Vec<_> = bundle.files.iter().flat_map(|file| facts_of(&file.path, &file.text)).collect();
    let skipped =
        |filed: &Filed, reason| SkippedFact { path: filed.path.clone(), text: filed.fact.text.clone(), reason };
    if pulled.repeated {
        pulled.skip = theirs.iter().map(|filed| skipped(filed, PULLED_BEFORE)).collect();
        return Ok(pulled);
    }

    let members: Vec<_> = project.members(store)?.into_iter().filter(|member| member.barrier.is_none()).collect();
    let MyFacts { portable: mine, as_written } = my_facts(store, &members)?;
    let base = base(store, &mut peer, bundle, &project)?;
    let reconciled = reconcile(&mine, &base, &theirs);

    let homes: HashMap<_, _> = members.iter().rev().map(|member| (member.path.to_lowercase(), &member.id)).collect();
    let home_of =
        |path: &str| homes.get(&path.to_lowercase()).map_or_else(|| project.places[0].note(path), |id| (*id).clone());
    let mut outcomes = reconciled.outcomes;
    keep_new_notes_whole(&theirs, &mut outcomes, |path| !homes.contains_key(&path.to_lowercase()));
    let mut questions = Vec::new();
    let mut newly_agreed = Vec::new();
    for (filed, outcome) in theirs.iter().zip(outcomes) {
        if outcome == FactOutcome::Same && peer.agreed.insert(filed.fact.id(), filed.clone()).is_none() {
            newly_agreed.push(filed.clone());
        }
        match ask(&filed.fact, outcome, home_of(&filed.path), &as_written, &base) {
            Ok(question) => questions.push(question),
            Err(reason) => pulled.skip.push(skipped(filed, reason)),
        }
    }
    let new_notes = bundle.files.iter().filter(|file| !homes.contains_key(&file.path.to_lowercase()));
    let mut new_notes: HashMap<_, _> =
        new_notes.map(|file| (home_of(&file.path), preface_and_text(&file.text))).collect();
    for question in &mut questions {
        if let Some((preface, whole)) = new_notes.get_mut(&question.note) {
            (question.preface, question.whole) = (preface.clone(), std::mem::take(whole));
        }
    }
    let dropped: Vec<_> = reconciled.dropped.iter().map(|at| base[*at].clone()).collect();
    drop_replaced_from_base(&mut peer, &newly_agreed, &dropped, bundle.sequence);
    tracing::debug!(theirs = theirs.len(), mine = mine.len(), base = base.len(), asked = questions.len(), "reconciled");

    let mut refused = refuse_unwritable(store, &mut questions)?;
    untick_useless_pointers(store, &mut questions);
    questions.order_by_key(|question| question.kind == QuestionKind::Add);
    if !questions.is_empty() && project.places[0].root == store.trunk().id {
        trunk::ensure(store)?;
    }
    let account = Some(Account { ledger: peer.ledger(), sequence: bundle.sequence });
    let draft = Proposal::asking(store, ProposalKind::Knit, format!("{}, from {sender}", project.name), questions)?;
    let draft = Proposal { origin: format!("{sender} (unverified)"), account, ..draft };
    pulled.submitted = inbox::supersede(store, draft)?;
    pulled.submitted.refused.append(&mut refused);
    if let Some(id) = &pulled.submitted.proposal {
        (pulled.add, pulled.conflicts) = Proposal::load(store, id)?.reports();
    }
    // With facts left out, the same bundle can be pulled again once their notes are writable.
    if pulled.submitted.refused.is_empty() {
        peer.sequence = bundle.sequence;
        peer.bundles.push(bundle.id.clone());
    }
    peer.name = sender;
    peer.save(store)?;
    Ok(pulled)
}

/// Turns the outcome for one of their facts into a question, or into the reason why there is none.
/// `home` is the note of mine that their fact's note stands for. `mine` and `base` are what the outcome's positions are in.
fn ask(
    theirs: &PlacedFact,
    outcome: FactOutcome,
    home: NoteId,
    mine: &[(&NoteId, PlacedFact)],
    base: &[Filed],
) -> Result<Question, &'static str> {
    let about = |kind, at: usize| Question::new(kind, mine[at].0.clone(), Some(mine[at].1.clone()), theirs.clone());
    let mut question = match outcome {
        FactOutcome::Same => return Err("you have it already"),
        FactOutcome::Stale => return Err("you changed, deleted or declined it since"),
        FactOutcome::Repeated => return Err("it stands twice in the bundle"),
        FactOutcome::Add => Question::new(QuestionKind::Add, home, None, theirs.clone()),
        FactOutcome::Moved(at) => Question { base: Some(mine[at].1.clone()), ..about(QuestionKind::Add, at) },
        FactOutcome::Conflict { mine: own, base: earlier } => {
            let base = earlier.map(|at| base[at].fact.clone());
            let question = match own {
                Some(at) if only_adds_sub_items(&mine[at].1, base.as_ref(), theirs) => about(QuestionKind::Add, at),
                Some(at) => about(QuestionKind::Conflict, at),
                None => Question::new(QuestionKind::Conflict, home, None, theirs.clone()),
            };
            Question { base, ..question }
        }
    };
    if let Some(own) = question.mine.as_ref().filter(|own| question.kind == QuestionKind::Add && own.key != theirs.key)
        && items::new_parts(&own.text, question.base_text(), &theirs.text).is_empty()
    {
        return Err("you have each of its lines, or took one out");
    }
    // Text with something hidden in it waits for a look.
    if has_hidden_characters(&theirs.text) {
        question.answer = None;
    }
    flaw(theirs).map_or(Ok(question), Err)
}

/// Why a fact cannot go into a note as it is.
fn flaw(fact: &PlacedFact) -> Option<&'static str> {
    let has_marker = fact.text.lines().any(|line| {
        ["<<<<<<<", ">>>>>>>", "|||||||"].iter().any(|marker| line.trim_start_matches(['-', ' ']).starts_with(marker))
    });
    if has_marker || fact.headings.iter().any(|(_, title)| title.contains("<<<<<<<")) {
        Some("it holds a conflict marker")
    } else if swallows(&fact.text) {
        Some("it opens a block that it never closes")
    } else {
        None
    }
}

/// The frontmatter that a new note may keep, and the note's whole text with only that.
fn preface_and_text(text: &str) -> (String, String) {
    let note = Note::parse(text.into());
    let preface = preface(&note, |_, value| !value.contains(is_active));
    // A body that opens with `---` must not become frontmatter.
    let gap = if preface.is_empty() && note.body().starts_with("---") { "\n" } else { "" };
    let whole = format!("{preface}{gap}{}", note.body());
    (preface, whole)
}

/// A lead-in or a block of code that I have elsewhere still belongs in a note that is new to me.
fn keep_new_notes_whole(theirs: &[Filed], outcomes: &mut [FactOutcome], is_new: impl Fn(&str) -> bool) {
    let arriving = theirs.iter().zip(&*outcomes).filter(|(_, outcome)| **outcome == FactOutcome::Add);
    let arriving: HashSet<_> = arriving.map(|(filed, _)| filed.path.as_str()).filter(|path| is_new(path)).collect();
    let mut seen = HashSet::new();
    for (filed, outcome) in theirs.iter().zip(outcomes).filter(|(filed, _)| arriving.contains(filed.path.as_str())) {
        let is_structure = filed.fact.kind == BlockKind::Code || filed.fact.as_fact().is_lead_in();
        let is_first = seen.insert((&filed.path, filed.fact.id()));
        if is_first && (*outcome == FactOutcome::Repeated || is_structure && *outcome == FactOutcome::Same) {
            *outcome = FactOutcome::Add;
        }
    }
}

/// A new line of an index starts unticked if the index has its note already, or that note would not exist.
fn untick_useless_pointers(store: &Store, questions: &mut [Question]) {
    let written: HashSet<_> = questions.iter().map(|question| question.note.clone()).collect();
    let mut listed = HashMap::new();
    let is_new_fact = |question: &&mut Question| question.addition() == Some(Addition::Fact);
    for question in questions.iter_mut().filter(is_new_fact).filter(|question| is_index(&question.note.path)) {
        let (index, line) = (&question.note, &question.theirs.text);
        let [link] = &links::find(line, &Frontmatter::default(), Imports::Ignored)[..] else { continue };
        let target = join(folder(&index.path), &link.target).filter(|path| is_markdown(path) && is_pointer(line));
        let Some(target) = target else { continue };
        let target = NoteId::new(&index.root, target);
        let own = || store.open_note(index).map(|note| note.links(Imports::Ignored)).unwrap_or_default();
        let is_listed = listed.entry(index.clone()).or_insert_with(own).iter().any(|own| own.target == link.target);
        if is_listed || !written.contains(&target) && !store.file(&target).is_ok_and(|file| file.exists()) {
            question.answer = Some(Choice::Mine);
        }
    }
}

/// Takes out the questions about notes that are pinned, or that a pull may not write.
fn refuse_unwritable(store: &Store, questions: &mut Vec<Question>) -> Result<Vec<Refused>> {
    let mut refused = Vec::new();
    for note in questions.iter().map(|question| &question.note).collect::<BTreeSet<&NoteId>>() {
        let is_pinned = || store.open_note(note).is_ok_and(|note| admit(&note.source) == Admission::Pinned);
        let reason = match corpus::exclusion(store.root(&note.root)?, &note.path) {
            Some(why) => why.to_string(),
            None if store.write_target(note).ok().as_ref() != Some(note) => "it is a link".into(),
            None if is_pinned() => "it is pinned".into(),
            None => continue,
        };
        refused.push(Refused { note: note.clone(), reason });
    }
    let left_out: HashSet<_> = refused.iter().map(|refused| &refused.note).collect();
    questions.retain(|question| !left_out.contains(&question.note));
    Ok(refused)
}
