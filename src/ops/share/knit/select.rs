//! Decides, fact by fact, what of a project is shared. The shared text is built up from what passed, not cut down.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use itertools::chain;
use serde::Serialize;

use super::{
    bundle,
    choices::{Candidate, Verdict},
    screen::{Screen, without_home},
};
use crate::{
    checks::secrets::Masker,
    store::{
        Store, corpus,
        knit::provenance::Provenance,
        sharing::{
            self, Member, ProjectNotes,
            choices::{self, Choices},
        },
    },
    sys::{display::one_line, error::Result, order::OrderBy},
    text::{
        document::{BlockKind, Document, Fact, markdown::Lines},
        lexicon::{self, WordList},
        note::{
            Imports, Link, LinkKind, Note, NoteId, Resolver, excerpt, folder, is_index, is_markdown, links, privacy,
            resolve::join, stem, without_ending,
        },
    },
};

#[derive(Debug, Clone, Serialize)]
pub struct Stripped {
    #[serde(flatten)]
    pub note: NoteId,
    pub line: usize,
    pub reason: String,
    /// For a fact that is only offered unticked: the id that ticks it, and its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Included {
    #[serde(flatten)]
    pub note: NoteId,
    pub text: String,
    #[serde(skip)]
    pub(super) path_in_project: String,
}

const UNTICKED: &str = "you left it out";

#[derive(Debug, Default)]
pub struct Selection {
    pub candidates: Vec<Candidate>,
    /// The name travels too, so it is a neutral one if the project's own may not.
    pub project: String,
    pub included: Vec<Included>,
    pub stripped: Vec<Stripped>,
    /// It knows the secrets of the whole project.
    pub masker: Masker,
}

impl Selection {
    fn strip(&mut self, note: &NoteId, line: usize, reason: impl Into<String>) {
        self.stripped.push(Stripped { note: note.clone(), line, reason: reason.into(), id: None, text: None });
    }

    /// Leaves a fact out unless the person ticks it.
    fn offer(&mut self, note: &NoteId, fact: &Fact, why: &str) {
        let id = fact.key().short(8);
        let reason = format!("{why}; tick it with --include {id}");
        let (id, text) = (Some(id), Some(fact.text.into()));
        self.stripped.push(Stripped { note: note.clone(), line: fact.line, reason, id, text });
    }
}

/// A note whose facts have been judged on their own text.
struct JudgedNote<'a> {
    member: &'a Member,
    note: &'a Note,
    document: Document<'a>,
    is_kept: Vec<bool>,
    is_heading_fit: Vec<bool>,
    /// The text of what was stripped, folded, which a description or pointer may quote.
    withheld: String,
    /// For each fact, why it starts unticked.
    cautions: Vec<Option<String>>,
}

impl JudgedNote<'_> {
    /// Whether its file name repeats a fact that does not travel, as the name that `remember` gives would.
    fn is_name_withheld(&self, resolver: &Resolver, project: &ProjectNotes) -> bool {
        let (id, name) = (&self.member.id, stem(&self.member.path));
        let leaves = |link: &Link| match resolver.resolve(id, link.kind, &link.target) {
            Some(at) => !project.holds(&resolver.ids()[at]),
            None => link.target.contains('/'),
        };
        let is_source = |fact: &&Fact| quotes(name, &folded(fact.text));
        let links_out = |fact: &Fact| {
            self.note.links(Imports::Ignored).iter().any(|link| fact.span.contains(&link.span.start) && leaves(link))
        };
        folded(name).len() >= 20
            && (quotes(name, &self.withheld) || self.document.facts.iter().find(is_source).is_some_and(links_out))
    }
}

fn judge<'a>(
    store: &Store,
    member: &'a Member,
    note: &'a Note,
    screen: &Screen,
    provenance: &Provenance,
    choices: &Choices,
    selection: &mut Selection,
) -> JudgedNote<'a> {
    let text = note.text();
    let document = Document::of(text);
    let secrets = screen.masker.find(text);
    let marked = privacy::marked(&document);
    // For each heading, why nothing below it may leave.
    let mut sections: Vec<Option<String>> = Vec::new();
    for heading in &document.headings {
        let own = || Some(screen.objection(&text[heading.span.clone()])?.replacen("it", "its heading", 1));
        sections.push(heading.parent.and_then(|parent| sections[parent].clone()).or_else(own));
    }
    let of_headings: Vec<_> =
        document.headings.iter().map(|heading| screen.caution(&text[heading.span.clone()])).collect();
    let of_account = store.is_of_other_account(&member.id).then(|| "what another account's agent wrote".into());
    let of_note = of_account.or_else(|| screen.caution(without_ending(&member.path)));
    let caution = |fact: &Fact| {
        let mut above = document.headings_from(fact.section);
        let own = [fact.text].into_iter().chain(fact.lead).chain(fact.table_head).find_map(|text| screen.caution(text));
        own.or_else(|| above.find_map(|at| of_headings[at].clone())).or_else(|| of_note.clone())
    };
    let cautions: Vec<_> = document.facts.iter().map(caution).collect();
    let origins = provenance.of(&member.id, &document);
    let mut is_kept = Vec::new();
    let mut withheld = String::new();
    // The section whose list has lost the line that introduced it.
    let mut orphans = None;
    for (at, fact) in document.facts.iter().enumerate() {
        let is_orphaned = fact.kind != BlockKind::Paragraph && orphans == Some(fact.section);
        let in_secret = secrets.get(secrets.partition_point(|secret| secret.span.end <= fact.span.start));
        let in_secret = in_secret.filter(|secret| secret.span.start < fact.span.end);
        let objection = (marked.contains(&at).then(|| "it is marked personal".into()))
            .or_else(|| in_secret.map(|secret| format!("it holds a secret ({})", secret.kind)))
            .or_else(|| sections.get(fact.section?)?.clone())
            .or_else(|| screen.objection(fact.text))
            .or_else(|| Some(screen.objection(fact.lead?)?.replacen("it", "its lead-in", 1)))
            .or_else(|| screen.objection(fact.table_head?))
            .or_else(|| is_orphaned.then(|| "the line that introduces it was stripped".into()));
        let id = fact.key().short(8);
        let caution = cautions[at].as_ref().filter(|_| !choices.ticked.contains(&id));
        let is_unticked = choices.leaves_out(&member.path, &choices::marks_of(&member.path, fact));
        if fact.kind == BlockKind::Paragraph {
            let is_left_out = objection.is_some() || is_unticked || caution.is_some();
            orphans = (is_left_out && is_negative_lead_in(fact.text)).then_some(fact.section);
        }
        let stripped_before = selection.stripped.len();
        match (objection, origins[at].as_ref().map(|origin| origin.is_edited)) {
            (Some(reason), _) => selection.strip(&member.id, fact.line, reason),
            (None, Some(false)) => selection.strip(&member.id, fact.line, "it came from a teammate"),
            (None, Some(true)) if !choices.ticked.contains(&id) => {
                selection.offer(&member.id, fact, "it is a teammate's fact that you edited")
            }
            _ if is_unticked => selection.strip(&member.id, fact.line, UNTICKED),
            _ if let Some(caution) = caution => selection.offer(&member.id, fact, &format!("it has {caution}")),
            _ => {}
        }
        let was_stripped = selection.stripped.len() > stripped_before;
        is_kept.push(!was_stripped);
        if was_stripped {
            withheld += &folded(fact.text);
        }
    }
    let is_heading_fit =
        sections.iter().zip(&of_headings).map(|(why, caution)| why.is_none() && caution.is_none()).collect();
    JudgedNote { member, note, document, is_kept, is_heading_fit, withheld, cautions }
}

/// Whether a paragraph is like "Never run these", without which its list would read as part of the one before.
fn is_negative_lead_in(text: &str) -> bool {
    static NEGATIONS: WordList = lexicon::STRUCTURE.list("negative_lead_ins");
    NEGATIONS.is_in(text) && !text.trim_end().ends_with('.')
}

fn folded(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a summary repeats the start of something that was stripped, as one that `remember` wrote would.
fn quotes(summary: &str, withheld: &str) -> bool {
    let summary = folded(summary);
    summary.len() >= 12 && withheld.contains(&summary[..summary.floor_char_boundary(40)])
}

pub fn select(store: &Store, project: &ProjectNotes, choices: &Choices) -> Result<Selection> {
    let mut members = project.members(store)?;
    members.retain(|member| !store.withholds(&member.id));
    let provenance = Provenance::load(store)?;
    let mut screen = Screen::new(store, project)?;
    let mut selection = Selection::default();
    let mut opened = Vec::new();
    for member in &members {
        match member.barrier {
            Some(reason) => selection.strip(&member.id, 1, reason),
            None => opened.push((member, store.open_note(&member.id)?)),
        }
    }
    for (_, note) in &opened {
        screen.learn(note.text());
    }
    let mut drafts = Vec::new();
    for (member, note) in &opened {
        let to_name = || Some(screen.objection_to_name(&member.path)?.replacen("it", "its file name", 1));
        match sharing::objection_to_note(note, &project.name).or_else(to_name) {
            Some(reason) => selection.strip(&member.id, 1, reason),
            None => drafts.push(judge(store, member, note, &screen, &provenance, choices, &mut selection)),
        }
    }
    // Other notes are known by their names only: to see that a link leaves the project, none has to be opened.
    let outside =
        store.roots.iter().flat_map(|root| corpus::walk(root).notes.into_iter().map(|listed| root.note(listed.path)));
    let resolver = Resolver::of_paths(outside);
    let travelling: HashMap<_, _> = drafts.iter().map(|draft| (&draft.member.id, draft)).collect();
    let named_after_withheld = drafts.iter().filter(|draft| draft.is_name_withheld(&resolver, project));
    let withheld_names: HashSet<_> = named_after_withheld.map(|draft| &draft.member.id).collect();
    let objection = |from: &NoteId, link: &Link, holder: &str| {
        let leaves = "it links into another scope";
        let Some(target) = resolver.resolve(from, link.kind, &link.target).map(|at| &resolver.ids()[at]) else {
            let base = if link.kind == LinkKind::Wiki { "" } else { folder(&from.path) };
            let is_inside = join(base, &link.target).is_some_and(|path| project.holds(&NoteId::new(&from.root, path)))
                && !link.target.starts_with(['~', '/']);
            let is_note = link.kind == LinkKind::Wiki || is_markdown(&link.target);
            return (is_note && link.target.contains('/') && !is_inside).then_some(leaves);
        };
        let description = holder.rsplit([')', ']']).next().unwrap_or_default();
        let tells_of_stripped = |to: &JudgedNote| !to.is_kept.contains(&true) || quotes(description, &to.withheld);
        match travelling.get(target) {
            _ if !project.holds(target) => Some(leaves),
            Some(to) => (withheld_names.contains(target) || is_index(&from.path) && tells_of_stripped(to))
                .then_some("it points at what was stripped"),
            None => Some("it links to a note that is not shared"),
        }
    };
    for draft in &drafts {
        let (id, links) = (&draft.member.id, draft.note.links(Imports::Ignored));
        let link_objection = |span: &Range<usize>| {
            links::within(&links, span).iter().find_map(|link| objection(id, link, &draft.note.text()[span.clone()]))
        };
        let definitions = definitions(&draft.document);
        let mut kept = vec![None; draft.document.facts.len()];
        let mut withheld = draft.withheld.clone();
        for (at, fact) in draft.document.facts.iter().enumerate().filter(|(at, _)| draft.is_kept[*at]) {
            let above = draft.document.headings_from(fact.section).map(|at| draft.document.headings[at].span.clone());
            let context = fact.lead.into_iter().chain(fact.table_head).map(|part| span_in(draft.note.text(), part));
            let cited = labels(fact.text).filter_map(|label| definitions.get(&label).cloned());
            match chain!([fact.span.clone()], above, context, cited).find_map(|span| link_objection(&span)) {
                Some(reason) => {
                    selection.strip(id, fact.line, reason);
                    withheld += &folded(fact.text);
                }
                None => kept[at] = Some(fact.text),
            }
        }
        let has_any = kept.iter().any(Option::is_some);
        if has_any && withheld_names.contains(id) {
            selection.strip(id, 1, "its file name quotes a fact that was stripped");
        } else if has_any {
            let (fields, lines) = (&draft.note.frontmatter, Lines::new(draft.note.text()));
            let head = bundle::preface(draft.note, |key, value| {
                let span = fields.get(key).map(|entry| entry.span.clone()).unwrap_or_default();
                let quoting = quotes(value, &withheld).then(|| "it quotes a fact that was stripped".into());
                let reason = screen
                    .objection(value)
                    .or(quoting)
                    .or_else(|| Some(format!("it has {}", screen.caution(value)?)))
                    .or_else(|| link_objection(&span).map(String::from));
                let Some(reason) = reason else { return true };
                selection.strip(id, lines.number(span.start), reason.replacen("it", &format!("its {key}"), 1));
                false
            });
            // A mark may reach a heading with nothing under it, so that goes only with a note that goes whole.
            let is_whole = kept.iter().all(Option::is_some);
            let is_fit = |at: usize| {
                is_whole && draft.is_heading_fit[at] && link_objection(&draft.document.headings[at].span).is_none()
            };
            let body = excerpt::body(&draft.document, &kept, is_fit);
            let body = if head.is_empty() { body.trim_start_matches('\n') } else { &body };
            let body = if head.is_empty() && body.starts_with("---") { format!("\n{body}") } else { body.to_owned() };
            // Leaving facts out brings others together, which may give a secret away that nothing did before.
            let text = screen.masker.mask(&without_home(store, &(head + &body)));
            selection.included.push(Included { note: id.clone(), text, path_in_project: draft.member.path.clone() });
        }
    }
    selection.candidates = candidates(store, &members, &drafts, &selection, &mut screen.masker);
    for stripped in &mut selection.stripped {
        stripped.note.path = screen.masker.describe_name(&stripped.note.path);
    }
    selection.stripped.order_by(|a, b| (&a.note, a.line).cmp(&(&b.note, b.line)));
    tracing::debug!(notes = selection.included.len(), stripped = selection.stripped.len(), "selected what to share");
    let project = if screen.objection_to_name(&project.name).is_some() { "project" } else { &project.name };
    Ok(Selection { project: project.to_owned(), masker: screen.masker, ..selection })
}

/// Every fact of the project with what became of it, in the order of the notes.
fn candidates(
    store: &Store,
    members: &[Member],
    drafts: &[JudgedNote],
    selection: &Selection,
    masker: &mut Masker,
) -> Vec<Candidate> {
    let reasons: HashMap<_, _> =
        selection.stripped.iter().rev().map(|stripped| ((&stripped.note, stripped.line), stripped)).collect();
    let drafts: HashMap<_, _> = drafts.iter().map(|draft| (&draft.member.id, draft)).collect();
    let going: HashSet<_> = selection.included.iter().map(|included| &included.note).collect();
    let mut all = Vec::new();
    for member in members {
        let of_note = reasons.get(&(&member.id, 1));
        let blank = Candidate {
            id: String::new(),
            note: NoteId::new(&member.id.root, masker.describe_name(&member.id.path)),
            line: 1,
            verdict: Verdict::Stripped,
            reason: of_note.map(|stripped| stripped.reason.clone()),
            caution: None,
            is_new: false,
            text: String::new(),
            path: member.path.clone(),
            marks: Vec::new(),
        };
        let Some(draft) = drafts.get(&member.id) else {
            all.push(blank);
            continue;
        };
        for (fact, caution) in draft.document.facts.iter().zip(&draft.cautions) {
            let stripped = reasons.get(&(&member.id, fact.line)).or(of_note.filter(|_| !going.contains(&member.id)));
            let verdict = match stripped {
                None => Verdict::Goes,
                Some(stripped) if stripped.id.is_some() => Verdict::Offered,
                Some(stripped) if stripped.reason == UNTICKED => Verdict::Unticked,
                Some(_) => Verdict::Stripped,
            };
            let (marks, text) = (choices::marks_of(&member.path, fact), without_home(store, fact.text));
            let is_stripped = verdict == Verdict::Stripped;
            all.push(Candidate {
                id: if is_stripped { String::new() } else { marks[0].clone() },
                line: fact.line,
                reason: stripped.map(|stripped| stripped.reason.clone()),
                caution: caution.clone().filter(|_| !is_stripped),
                text: if is_stripped { masker.mask(&text) } else { text },
                verdict,
                marks,
                ..blank.clone()
            });
        }
    }
    all
}

/// Where each reference link of a note is defined, by its label.
fn definitions(document: &Document) -> HashMap<String, Range<usize>> {
    let mut definitions = HashMap::new();
    for fact in document.facts.iter().filter(|fact| fact.kind == BlockKind::Other) {
        let mut start = fact.span.start;
        for line in fact.text.split_inclusive('\n') {
            if let Some(label) = labels(line).next().filter(|_| line.contains("]:")) {
                definitions.entry(label).or_insert(start..(start + line.len()).min(fact.span.end));
            }
            start += line.len();
        }
    }
    definitions
}

/// Whatever stands in square brackets, as a reference link would be compared.
fn labels(text: &str) -> impl Iterator<Item = String> {
    text.split('[').skip(1).filter_map(|rest| Some(one_line(rest.split_once(']')?.0).to_lowercase()))
}

/// Where a slice of `text` lies in it.
fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = (part.as_ptr() as usize).saturating_sub(text.as_ptr() as usize).min(text.len());
    start..(start + part.len()).min(text.len())
}
