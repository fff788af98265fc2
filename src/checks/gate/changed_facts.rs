//! Sets aside the facts that stand unchanged, and reads what is left on each side.

use foldhash::{HashMap, HashSet};

use super::{Class, Finding, marks};
use crate::text::{
    claims::{ParsedFact, Reader, Term},
    document::{
        BlockKind, Document, Fact, Frontmatter,
        frontmatter::HeaderField,
        keys::normalise,
        markdown::{Lines, strip_bullet},
        sentences,
        setting::{is_step, leads_of_each},
    },
    note::CLIENT_STAMPS,
};

/// A fact, heading or frontmatter value that is not in the other text.
#[derive(Debug, Clone)]
pub struct Piece {
    pub passage: ParsedFact,
    /// Headings and frontmatter may be reworded freely, as long as their tokens survive.
    pub is_statement: bool,
    pub section: Term,
    pub is_opening: bool,
    /// Its section and lead-ins, in which the same words again are a repeat. A step has none.
    pub setting: Option<Term>,
}

#[derive(Default)]
pub struct ChangedFacts<'a> {
    pub lost: Vec<Piece>,
    pub gained: Vec<Piece>,
    /// Each with its section and lead-ins.
    pub unchanged: Vec<(Fact<'a>, Term)>,
    pub findings: Vec<Finding>,
    /// Sentences that were deleted and have no word that the checks go by, such as "Get it done."
    pub unread: Vec<Finding>,
}

struct NoteVersion<'a> {
    text: &'a str,
    document: Document<'a>,
    /// For each fact: its section, and its text with only the spacing and bullet evened out.
    keys: Vec<(Term, Term)>,
    /// For each fact: its section and its lead-ins.
    settings: Vec<Term>,
    is_matched: Vec<bool>,
}

fn section(fact: &Fact) -> Term {
    Term::of(&fact.headings.join("\n").to_lowercase())
}

impl<'a> NoteVersion<'a> {
    fn new(text: &'a str) -> Self {
        let (document, mut buffer) = (Document::of(text), String::new());
        let mut keys: Vec<(Term, Term)> = Vec::with_capacity(document.facts.len());
        for (at, fact) in document.facts.iter().enumerate() {
            buffer.clear();
            buffer.push_str(fact.table_head.and_then(|head| head.lines().next()).unwrap_or_default());
            if fact.kind == BlockKind::Code || fact.text.contains('\n') {
                buffer.extend(fact.text.lines().flat_map(|line| [line.trim_end(), "\n"]));
            } else {
                buffer.push_str(strip_bullet(fact.text).trim_end());
            }
            let continues = at > 0 && std::sync::Arc::ptr_eq(&document.facts[at - 1].headings, &fact.headings);
            keys.push((if continues { keys[at - 1].0 } else { section(fact) }, Term::of(&buffer)));
        }
        let setting = |(leads, (section, _)): (Vec<usize>, &(Term, Term))| {
            let lead_ins = leads
                .into_iter()
                .filter(|at| document.facts[*at].is_lead_in() || document.facts[*at].kind == BlockKind::Item);
            Term::of_all(lead_ins.map(|at| keys[at].1).chain([*section]))
        };
        let settings = leads_of_each(&document.facts).into_iter().zip(&keys).map(setting).collect();
        Self { text, is_matched: vec![false; keys.len()], document, keys, settings }
    }

    fn unmatched(&self) -> Vec<&Fact<'a>> {
        let facts = self.document.facts.iter().zip(&self.is_matched);
        facts.filter(|(_, is_matched)| !**is_matched).map(|(fact, _)| fact).collect()
    }

    /// Reads the unmatched facts, once each: a repeat within a section is the same fact.
    fn pieces(&self, other: &Self) -> Vec<Piece> {
        let (facts, mut reader, mut pieces) = (&self.document.facts, Reader::default(), Vec::new());
        let identity = |at: usize| {
            (
                self.settings[at],
                is_step(&facts[at]).then_some(at),
                facts[at].table_head,
                Term::of(&normalise(facts[at].text, facts[at].kind)),
            )
        };
        let affected: HashSet<_> =
            (0..facts.len()).filter(|at| !self.is_matched[*at]).map(|at| self.keys[at].0).collect();
        let mut seen: HashSet<_> = (0..facts.len())
            .filter(|at| self.is_matched[*at] && affected.contains(&self.keys[*at].0))
            .map(identity)
            .collect();
        for (at, fact) in facts.iter().enumerate().filter(|(at, _)| !self.is_matched[*at] && seen.insert(identity(*at)))
        {
            pieces.push(Piece {
                passage: reader.read(fact),
                is_statement: true,
                section: self.keys[at].0,
                is_opening: at == 0 && fact.kind == BlockKind::Paragraph,
                setting: (!is_step(fact)).then_some(self.settings[at]),
            });
        }
        let theirs: HashSet<_> = other.labels().into_iter().map(|(label, _)| label).collect();
        for (label, line) in self.labels().into_iter().filter(|(label, _)| !theirs.contains(label)) {
            let passage = ParsedFact { parts: vec![reader.sentences(&label, line)], code: Vec::new() };
            pieces.push(Piece {
                passage,
                is_statement: false,
                section: Term::of(""),
                is_opening: false,
                setting: None,
            });
        }
        pieces
    }

    /// Headings, table headers and frontmatter values, each with its line.
    fn labels(&self) -> Vec<(String, usize)> {
        let (frontmatter, mut labels) = (Frontmatter::parse(self.text), Vec::new());
        let lines = Lines::new(&self.text[..frontmatter.end]);
        for (path, entry) in entries(&frontmatter.entries, "") {
            let key = path.rsplit('.').next().unwrap_or_default();
            if CLIENT_STAMPS.contains(&key) {
                continue;
            }
            // A time of last change is meant to be replaced.
            let is_stamp = ["updated", "last_validated"].contains(&key);
            let label = |text: &str| {
                if is_stamp && text.starts_with(|c: char| c.is_ascii_digit()) {
                    "2000-01-01".into()
                } else {
                    text.to_owned()
                }
            };
            labels.extend(entry.values.iter().map(|value| (label(&value.text), lines.number(value.span.start))));
        }
        labels.push((frontmatter.loose, 2));
        labels.extend(self.document.headings.iter().map(|heading| {
            (self.text[heading.span.clone()].trim_matches(['#', ' ', '\r', '\n', '=']).into(), heading.line)
        }));
        let tables = self.document.facts.chunk_by(|a, b| a.table_head == b.table_head);
        labels.extend(
            tables
                .filter_map(|rows| Some((rows[0].table_head?.lines().next()?.into(), rows[0].line.saturating_sub(2)))),
        );
        labels
    }
}

/// Every entry with its dotted path.
pub fn entries<'a>(level: &'a [HeaderField], prefix: &str) -> Vec<(String, &'a HeaderField)> {
    let with_children = |entry: &'a HeaderField| {
        let path = format!("{prefix}{}", entry.key);
        let children = entries(&entry.children, &format!("{path}."));
        [(path, entry)].into_iter().chain(children)
    };
    level.iter().flat_map(with_children).collect()
}

impl<'a> ChangedFacts<'a> {
    pub fn of(before: &'a str, after: &'a str) -> Self {
        let (mut old, mut new) = rayon::join(|| NoteVersion::new(before), || NoteVersion::new(after));
        let mut findings = Vec::new();
        // First in the same setting; then in the same section, and anywhere, since what is above it may be reworded.
        for round in 0..3 {
            let key = |version: &NoteVersion, at: usize| {
                ([Some(version.settings[at]), Some(version.keys[at].0), None][round], version.keys[at].1)
            };
            let mut waiting = HashMap::<_, Vec<usize>>::default();
            for at in (0..new.keys.len()).rev().filter(|at| !new.is_matched[*at]) {
                waiting.entry(key(&new, at)).or_default().push(at);
            }
            let mut last_step = None;
            for at in 0..old.keys.len() {
                if !old.is_matched[at]
                    && let Some(twin) = waiting.get_mut(&key(&old, at)).and_then(Vec::pop)
                {
                    (old.is_matched[at], new.is_matched[twin]) = (true, true);
                    let (fact, now) = (&old.document.facts[at], &new.document.facts[twin]);
                    let previous = std::mem::replace(
                        &mut last_step,
                        (is_numbered(fact) && is_numbered(now)).then_some((at, twin)),
                    );
                    if last_step.is_some()
                        && previous.is_some_and(|(above, its_twin)| {
                            above + 1 == at && its_twin > twin && old.keys[above].0 == old.keys[at].0
                        })
                    {
                        findings.push(Finding::new(
                            Class::Comparison,
                            "step moved before the one that it followed",
                            strip_bullet(fact.text),
                            fact.line,
                            "",
                        ));
                    }
                }
            }
        }
        let ((lost, mut gained), of_marks) = rayon::join(
            || rayon::join(|| old.pieces(&new), || new.pieces(&old)),
            || marks::compare(&old.unmatched(), &new.unmatched()),
        );
        findings.extend(of_marks);
        let unread = deleted_unread(&old, &new);
        // An agent never sees a comment, so a fact that is commented out is gone.
        let is_comment =
            |piece: &Piece| piece.passage.claims().next().is_some_and(|claim| claim.text.starts_with("<!--"));
        if !lost.iter().any(is_comment) {
            gained.retain(|piece| !is_comment(piece));
        }
        let unchanged =
            old.document.facts.into_iter().zip(old.settings).zip(old.is_matched).filter(|(_, is_matched)| *is_matched);
        Self { lost, gained, unchanged: unchanged.map(|(fact, _)| fact).collect(), findings, unread }
    }
}

/// Only of an edit that writes no new sentence, since a rewrite may well put other such words in their place.
fn deleted_unread(old: &NoteVersion, new: &NoteVersion) -> Vec<Finding> {
    let sentences_of = |version: &NoteVersion| {
        let facts =
            version.unmatched().into_iter().filter(|fact| !matches!(fact.kind, BlockKind::Code | BlockKind::Other));
        let lines = facts.flat_map(|fact| fact.text.lines().map(strip_bullet).zip(fact.line..));
        let all = lines
            .flat_map(|(words, line)| sentences(words).into_iter().map(move |span| (words[span].to_owned(), line)));
        all.collect::<Vec<_>>()
    };
    let (gone, come) = (sentences_of(old), sentences_of(new));
    let [had, has] = [&gone, &come].map(|all| all.iter().map(|(sentence, _)| sentence).collect::<HashSet<_>>());
    if !has.is_subset(&had) {
        return Vec::new();
    }
    let mut reader = Reader::default();
    let unread = gone.iter().filter(|(sentence, _)| {
        !has.contains(sentence) && sentence.contains(char::is_alphabetic) && reader.sentences(sentence, 0).is_empty()
    });
    unread.map(|(sentence, line)| Finding::new(Class::Vanished, "fact lost", sentence, *line, "")).collect()
}

fn is_numbered(fact: &Fact) -> bool {
    fact.kind == BlockKind::Item && fact.text.trim_start().starts_with(|c: char| c.is_ascii_digit())
}
