//! `utility --propose`: one proposal to stop paying, at every start, for what conversations no longer use.

use serde::Serialize;

use super::{
    organise::{
        Drafts,
        relocate::{archive_in, require_no_link_to},
        skill::SkillFolder,
        unlink::{OtherLinks, holders, unlink},
    },
    placing::is_shared,
};
use crate::{
    agents::{self, FileKind, listing::Header},
    checks::gate::admission::{Admission, admit},
    ops::{
        context::utility::{Counted, IDLE_AFTER, Utility},
        inbox::{self, Proposal, ProposalKind, Submitted},
    },
    store::{Catalog, Entry, Store},
    sys::{
        display::{count, one_line},
        error::Result,
        order::OrderBy,
        paths::real,
    },
    text::{
        document::{Document, frontmatter::quote},
        note::{Edit, Note, NoteId, NoteType, estimate_tokens, file_name, folder, is_index, is_markdown, stem},
    },
};

/// The agents that leave a skill or command out of their list if its frontmatter says so.
const HIDING_AGENTS: [&str; 2] = ["claude", "copilot"];
/// A description is shortened only if that saves this many tokens.
const MIN_SAVING: usize = 20;
/// If shortening saves this many, archiving would add little.
const LONG_DESCRIPTION: usize = 150;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    /// It is no longer listed, and still runs when the person types its name.
    Hide,
    /// Its description keeps one sentence, and the rest moves into its body.
    Shorten,
    Archive,
    Keep,
}

#[derive(Debug, Serialize)]
pub struct Idle {
    #[serde(flatten)]
    pub note: NoteId,
    pub action: Action,
    pub reason: String,
    pub unused_for: usize,
    /// The tokens that a start saves, for the agent that saves most.
    pub saving: usize,
}

#[derive(Debug, Serialize)]
pub struct Trimmed {
    pub idle: Vec<Idle>,
    #[serde(flatten)]
    pub submitted: Submitted,
}

/// What costs tokens at every start and is idle, each with what to do about it.
pub fn plan(store: &Store, catalog: &Catalog, utility: &Utility) -> Vec<Idle> {
    let pointers = pointers(store, catalog, utility);
    let mut all = Vec::new();
    for counted in utility.all().filter(|counted| counted.is_idle()) {
        let pointer = pointers.get(&counted.note);
        if counted.listed.is_empty() && pointer.is_none() {
            continue;
        }
        let Ok(note) = store.open_note(&counted.note) else { continue };
        let (action, saving, mut reason) = match pointer {
            _ if store.require_writable(&counted.note).is_err() => keep("it cannot be written"),
            _ if !matches!(admit(&note.source), Admission::Admitted) => {
                keep("it is pinned, or cannot be edited safely")
            }
            Some(line) if counted.listed.is_empty() => for_note(store, catalog, &counted.note, &note, line),
            _ => for_listed(store, catalog, utility, counted, &note),
        };
        if action != Action::Keep && !counted.listed.is_empty() && is_shared(store, &counted.note) {
            reason += "; it is in a repository, so this reaches whoever has that";
        }
        all.push(Idle { note: counted.note.clone(), action, reason, unused_for: counted.usage.unused_for, saving });
    }
    all.order_by_key(|idle| std::cmp::Reverse(idle.saving));
    all
}

/// The offer, if there is anything to save.
pub fn summary(idle: &[Idle]) -> Option<String> {
    let savings = Vec::from_iter(idle.iter().filter(|it| it.action != Action::Keep).map(|it| it.saving));
    let (files, tokens) = (count(savings.len(), "file"), count(savings.iter().sum(), "token"));
    (!savings.is_empty())
        .then(|| format!("{files} unused for {IDLE_AFTER} conversations or more: {tokens} to save at the start"))
}

pub fn propose(store: &Store, catalog: &Catalog, utility: &Utility) -> Result<Trimmed> {
    let (idle, mut drafts) = (plan(store, catalog, utility), Drafts::new(store));
    let archived = Vec::from_iter(idle.iter().filter(|it| it.action == Action::Archive).map(|it| it.note.clone()));
    let pointers = pointers(store, catalog, utility);
    unlink(store, catalog, &mut drafts, &archived, OtherLinks::MakePlain)?;
    for Idle { note: id, action, .. } in &idle {
        match action {
            Action::Hide | Action::Shorten => {
                let target = store.write_target(id)?;
                let note = drafts.open(&target)?;
                let hide = || vec![note.set_field("disable-model-invocation", "true")];
                let edits = if *action == Action::Hide { hide() } else { shortening(&note).unwrap_or_default().1 };
                drafts.edit(&target, edits)?;
            }
            Action::Archive => archive(store, &mut drafts, id, pointers.get(id).map_or("", String::as_str))?,
            Action::Keep => {}
        }
    }
    let title = format!("Stop loading what went unused for {IDLE_AFTER} conversations");
    let draft = Proposal::draft(store, ProposalKind::Edit, title, drafts.into_changes());
    Ok(Trimmed { idle, submitted: inbox::submit_whole(store, draft)? })
}

type Decision = (Action, usize, String);

fn keep(reason: &str) -> Decision {
    (Action::Keep, 0, reason.into())
}

/// The lines that point to each note, in the indexes that are loaded at the start.
fn pointers(store: &Store, catalog: &Catalog, utility: &Utility) -> foldhash::HashMap<NoteId, String> {
    let mut pointers = foldhash::HashMap::<_, String>::default();
    for index in catalog.notes.iter().filter(|entry| is_index(&entry.id.path)) {
        let Some(text) = store.file(&index.id).ok().and_then(|file| utility.at_start.get(&real(&file))) else {
            continue;
        };
        let lines = Vec::from_iter(text.lines());
        for link in &index.links {
            if let Some((target, line)) = catalog.target(&index.id, link).zip(lines.get(link.line.saturating_sub(1))) {
                pointers.entry(target.id.clone()).or_default().extend([line, "\n"]);
            }
        }
    }
    pointers
}

fn rules_in(text: &str) -> usize {
    let document = Document::of(text);
    (0..document.blocks.len()).filter(|at| document.is_rule(*at)).count()
}

/// What a line of an index says after its link.
fn hook_of(line: &str) -> &str {
    let after_link = line.split_once("](").and_then(|(_, rest)| rest.split_once(')'));
    after_link.map_or(line, |(_, hook)| hook).trim_start_matches([' ', '—', '–', '-', ':']).trim_end()
}

/// `lines` are its lines in the indexes. What only they say goes along.
fn archive(store: &Store, drafts: &mut Drafts, id: &NoteId, lines: &str) -> Result<()> {
    if let Some(skill) = SkillFolder::of(store, id)? {
        return skill.archive(store, drafts).map(drop);
    }
    let to = archive_in(store, drafts, id)?.to;
    for hook in lines.lines().map(hook_of).filter(|_| is_markdown(&id.path)) {
        let note = drafts.open(&to)?;
        if !note.text().contains(hook) {
            let (end, gap) = (note.text().len(), if note.text().ends_with('\n') { "\n" } else { "\n\n" });
            drafts.edit(&to, [Edit::new(end..end, format!("{gap}{hook}\n"))])?;
        }
    }
    Ok(())
}

/// A proposal moves only notes, so a skill with scripts or links is left to `brain archive`.
fn can_archive(store: &Store, catalog: &Catalog, id: &NoteId) -> bool {
    let Ok(skill) = SkillFolder::of(store, id) else { return false };
    let files = skill.map_or_else(|| vec![id.clone()], |skill| skill.files);
    let is_plain_note = |id: &NoteId| {
        catalog.get(id).is_some()
            && store.file(id).is_ok_and(|file| real(&file) == file)
            && store.open_note(id).is_ok_and(|note| matches!(admit(&note.source), Admission::Admitted))
    };
    files.iter().all(is_plain_note)
        && require_no_link_to(store, catalog, &files).is_ok()
        && archive(store, &mut Drafts::new(store), id, "").is_ok()
}

/// A line of an index may do its work without the note being opened, so a note with a rule stays.
fn for_note(store: &Store, catalog: &Catalog, id: &NoteId, note: &Note, line: &str) -> Decision {
    let meta = note.meta(&id.path);
    let is_guidance = matches!(meta.kind, Some(NoteType::Feedback | NoteType::User));
    let hook = hook_of(line);
    if is_guidance || [note.text(), line, hook, &meta.description].into_iter().any(|text| rules_in(text) > 0) {
        return keep("it holds a rule or a preference, which may work from its line in the index");
    }
    let is_listing = |entry: &&Entry| is_index(&entry.id.path) || entry.meta.continues_index;
    if !holders(catalog, std::slice::from_ref(id)).iter().all(is_listing) {
        return keep("another note links to it");
    }
    if !can_archive(store, catalog, id) {
        return keep("it cannot be moved");
    }
    (Action::Archive, estimate_tokens(line), "it holds no rule, and its line leaves the index".into())
}

/// Whichever of hiding, archiving and shortening is the gentlest that lowers the cost for the agents which pay it.
fn for_listed(store: &Store, catalog: &Catalog, utility: &Utility, counted: &Counted, note: &Note) -> Decision {
    let (id, header) = (&counted.note, Header::of(note.text(), !is_markdown(&counted.note.path)));
    let slot = if counted.kind == FileKind::Skill { file_name(folder(&id.path)) } else { stem(&id.path) };
    let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let names =
        |text: &str| text.split(|c| !is_in_name(c)).any(|word| word == slot || Some(word) == header.name.as_deref());
    let is_named = utility.at_start.values().any(|text| names(text));
    let is_unseen = counted.listed.keys().any(|agent| agents::named(agent).is_none_or(|it| it.transcripts.is_none()));
    let costs = |is_wanted: &dyn Fn(&str) -> bool| {
        Vec::from_iter(counted.listed.iter().filter(|(agent, _)| is_wanted(agent)).map(|(_, tokens)| *tokens))
    };
    let (all, hidden) = (costs(&|_| true), costs(&|agent| HIDING_AGENTS.contains(&agent)));
    let most = |costs: &[usize]| costs.iter().copied().max().unwrap_or(0);
    let can_hide = counted.kind != FileKind::Subagent && !hidden.is_empty();
    let hiding_is_enough = is_unseen || 2 * hidden.iter().sum::<usize>() >= all.iter().sum();
    // Codex lists no descriptions of skills.
    let is_described = counted.kind == FileKind::Subagent || counted.listed.keys().any(|agent| *agent != "codex");
    let shortened =
        shortening(note).filter(|_| is_described && is_markdown(&id.path)).map(|(saving, _)| saving.min(most(&all)));
    let is_in_use = |other: &&Counted| other.note != *id && !other.listed.is_empty() && !other.is_idle();
    let calls_it = |other: &Counted| store.open_note(&other.note).is_ok_and(|note| names(note.text()));
    let why_it_stays = match () {
        () if is_named => "instructions that load at the start name it",
        () if can_hide && hiding_is_enough => {
            return (Action::Hide, most(&hidden), "it still runs when you type its name".into());
        }
        () if is_unseen => "an agent whose conversations cannot be read may use it",
        () if utility.all().filter(is_in_use).any(calls_it) => "another skill, subagent or command names it",
        () if shortened.is_some_and(|saving| saving >= LONG_DESCRIPTION) => "most of its cost is a long description",
        () if !can_archive(store, catalog, id) => "it has files or links that only `brain archive` can move",
        () => {
            let rules = Some(rules_in(note.body())).filter(|rules| *rules > 0);
            let with = rules
                .map(|rules| format!("; its {} will no longer be given", count(rules, "rule")))
                .unwrap_or_default();
            return (Action::Archive, most(&all), format!("nothing else takes it out of every list{with}"));
        }
    };
    match shortened {
        Some(saving) => (Action::Shorten, saving, format!("{why_it_stays}, so it stays listed")),
        None => keep(why_it_stays),
    }
}

/// The tokens saved and the edits that leave one sentence in a description, with the rest at the end of the body.
fn shortening(note: &Note) -> Option<(usize, Vec<Edit>)> {
    let description = one_line(note.frontmatter.text("description")?);
    let document = Document::of(&description);
    let first = document.blocks.first().and_then(|_| document.sentences_of(0).into_iter().next())?;
    let (kept, rest) = description.split_at_checked(first.span.end)?;
    let (saving, end) = (estimate_tokens(rest), note.text().len());
    let gap = if note.text().ends_with('\n') { "\n" } else { "\n\n" };
    let moved = Edit::new(end..end, format!("{gap}## When this is used\n\n{}\n", rest.trim()));
    (saving >= MIN_SAVING).then(|| (saving, vec![note.set_field("description", &quote(kept)), moved]))
}
