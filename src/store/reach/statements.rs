//! Splits a note into statements: the sentences, rows and code blocks whose reach is followed one by one.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use foldhash::HashMap;
use regex::{Captures, Regex};

use crate::text::{
    claims::{Term, TermIndex, rules, shared_terms},
    note::{
        elements::{Element, ElementKind, sentences},
        links::is_pointer,
        privacy,
        setting::{Introduced, ends_in_colon, label_key, may_limit},
    },
};

#[derive(Debug, Clone)]
pub struct Statement {
    pub span: Range<usize>,
    /// The first and the last line of the paragraph or item that it stands in.
    pub lines: (usize, usize),
    pub role: Role,
    pub is_rule: bool,
    /// Its words, without case, marks or the targets of links.
    pub words: String,
    /// Its words with those of its lead-ins.
    pub identity: Term,
    /// The same without its links, which a move may have rewritten.
    pub identity_without_links: Term,
    /// The headings above it that may say where it holds.
    pub headings: Arc<[Term]>,
    /// The title of its file, which is not one of those.
    title: Option<Term>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Content,
    /// An index's line about a note, which comes and goes with that note.
    IndexLine,
    /// A heading, a table's head or a description.
    Label,
    /// An HTML comment, which is not written for agents.
    Comment,
}

impl Statement {
    /// Its pairs of neighbouring words, sorted.
    pub fn phrases(&self) -> Vec<Term> {
        let words: Vec<_> = self.words.split(' ').collect();
        let mut phrases: Vec<_> = words.windows(2).map(|pair| Term::of(&pair.join(" "))).collect();
        phrases.sort_unstable();
        phrases.dedup();
        phrases
    }

    /// Whether it holds wherever another with the same words did, since no heading limits it that did not limit that.
    pub fn is_as_general_as(&self, other: &Self) -> bool {
        self.headings.iter().all(|heading| other.headings.contains(heading) || other.title == Some(*heading))
    }
}

/// In the order of the text.
pub fn statements(text: &str) -> Vec<Statement> {
    let introduced = Introduced::of(text);
    let (all, mut found) = (&introduced.elements, Vec::new());
    let term = |at: usize| Term::of(&label_key(all[at].words()));
    let (title, mut headings_by_section) = (introduced.title.map(term), HashMap::<_, Arc<[Term]>>::default());
    for (at, element) in all.iter().enumerate() {
        let words = element.words();
        let Some((role, parts)) = parts_of(element) else { continue };
        let start = element.span.start + element.text.find(words).unwrap_or(0);
        // Any paragraph may introduce the list below it, but one that does not say so is as often a remark.
        let is_lead = |lead: &&Element| lead.kind != ElementKind::Paragraph || ends_in_colon(lead.text);
        let leads: Vec<_> = introduced.leads(at).map(|lead| &all[lead]).filter(is_lead).collect();
        let ends = leads.iter().map(|lead| last_part(lead.words()));
        let lead_words = String::from_iter(ends.map(|words| plain_words(words, Links::Dropped) + "\n"));
        let is_demanded = leads.iter().any(|lead| ends_in_colon(lead.text) && rules::is_firm(last_part(lead.text)));
        let headings = headings_by_section.entry(element.section).or_insert_with(|| {
            let above = std::iter::successors(element.section, |at| all[*at].section);
            above.filter(|at| Some(*at) != introduced.title && may_limit(all[*at].words())).map(term).collect()
        });
        let lines = (element.line, element.line + element.text.matches('\n').count());
        for part in parts {
            let sentence = &words[part.clone()];
            let [with, without] = [Links::AsWords, Links::Dropped].map(|links| plain_words(sentence, links));
            if with.is_empty() {
                continue;
            }
            let identity = |words: &str| Term::of(&format!("{lead_words}{words}"));
            found.push(Statement {
                span: start + part.start..start + part.end,
                lines,
                role,
                is_rule: is_rule(element, sentence, role, is_demanded),
                identity: identity(&with),
                identity_without_links: identity(if without.is_empty() { &with } else { &without }),
                words: with,
                headings: headings.clone(),
                title,
            });
        }
    }
    found
}

/// The spans of an element's statements within its words. `None` if it says nothing.
fn parts_of(element: &Element) -> Option<(Role, Vec<Range<usize>>)> {
    const DESCRIPTION: &str = "description:";
    let words = element.words();
    let from = |start: usize| Vec::from([Range { start, end: words.len() }]);
    Some(match element.kind {
        ElementKind::Item if is_pointer(element.text) => (Role::IndexLine, from(0)),
        ElementKind::Item | ElementKind::Paragraph => (Role::Content, sentences(words)),
        ElementKind::Other if privacy::is_only_a_mark(words) => return None,
        ElementKind::Other if words.starts_with("<!--") && words.ends_with("-->") => (Role::Comment, from(0)),
        ElementKind::Row | ElementKind::Code | ElementKind::Other => (Role::Content, from(0)),
        ElementKind::Heading(_) | ElementKind::TableHead => (Role::Label, from(0)),
        ElementKind::Field if words.starts_with(DESCRIPTION) => (Role::Label, from(DESCRIPTION.len())),
        ElementKind::Field => return None,
    })
}

/// As much of a lead-in as bears on what follows. It is read again for each item under it.
fn last_part(lead: &str) -> &str {
    const MAX_BYTES: usize = 400;
    &lead[lead.ceil_char_boundary(lead.len().saturating_sub(MAX_BYTES))..]
}

/// `is_demanded` says that it stands under a lead-in such as "Never do these:".
fn is_rule(element: &Element, sentence: &str, role: Role, is_demanded: bool) -> bool {
    match element.kind {
        _ if role == Role::Label => false,
        ElementKind::Other => false,
        _ if is_demanded => true,
        ElementKind::Code => false,
        // A cell or an index's line is a fragment, and "Run the tests" in one describes a script or a note.
        _ if element.kind == ElementKind::Row || role == Role::IndexLine => rules::is_firm(sentence),
        _ => rules::is_rule(sentence),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Links {
    AsWords,
    Dropped,
}

/// A move rewrites the target of a link or an import, or makes plain words of it, and the sentence stays the same.
fn plain_words(text: &str, links: Links) -> String {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|\[([^\]]*)\]\([^)]*\)|(?:^|\s)@(\S+)")
            .expect("the pattern is valid")
    });
    let shown = LINK.replace_all(text, |found: &Captures| {
        let words = found.iter().skip(1).flatten().next().filter(|_| links == Links::AsWords);
        format!(" {} ", words.map_or("", |words| words.as_str()))
    });
    let words = shown.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ").to_lowercase()
}

/// Finds, among some statements, those that another was made from or became.
pub struct Likeness {
    phrases: Vec<Vec<Term>>,
    index: TermIndex,
}

impl Likeness {
    pub fn among<'a>(statements: impl Iterator<Item = &'a Statement>) -> Self {
        let phrases: Vec<_> = statements.map(Statement::phrases).collect();
        Self { index: TermIndex::new(phrases.iter().map(Vec::as_slice)), phrases }
    }

    /// The positions of the statements that have half of these phrases, or half of whose own are among them.
    pub fn like(&self, phrases: &[Term]) -> Vec<usize> {
        let mut candidates = self.index.candidates(phrases, 0, 5);
        candidates.retain(|at| {
            let shared = shared_terms(phrases, &self.phrases[*at]);
            shared >= 2 && 2 * shared >= phrases.len().min(self.phrases[*at].len())
        });
        candidates
    }
}
