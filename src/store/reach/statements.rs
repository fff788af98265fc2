//! Splits a note into statements: the sentences, rows and code blocks whose reach is followed one by one.

use std::{ops::Range, sync::LazyLock};

use regex::{Captures, Regex};

use crate::text::{
    claims::{Term, TermIndex, rules, shared_terms},
    note::{
        elements::{Element, ElementKind, elements, sentences},
        links::is_pointer,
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
    /// Two statements are the same if either of these is: its lead-in and its words, with and without its links.
    pub identities: [Term; 2],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Content,
    /// An index's line about a note, which comes and goes with that note.
    IndexLine,
    /// A heading, a table's head or a description.
    Label,
}

impl Statement {
    /// Its pairs of neighbouring words, sorted.
    fn phrases(&self) -> Vec<Term> {
        let words: Vec<_> = self.words.split(' ').collect();
        let mut phrases: Vec<_> = words.windows(2).map(|pair| Term::of(&pair.join(" "))).collect();
        phrases.sort_unstable();
        phrases.dedup();
        phrases
    }
}

/// In the order of the text.
pub fn statements(text: &str) -> Vec<Statement> {
    let all = elements(text);
    let mut found = Vec::new();
    for element in &all {
        let words = element.words();
        let (role, parts) = match element.kind {
            ElementKind::Item if is_pointer(element.text) => (Role::IndexLine, vec![0..words.len()]),
            ElementKind::Item | ElementKind::Paragraph => (Role::Content, sentences(words)),
            ElementKind::Row | ElementKind::Code | ElementKind::Other => (Role::Content, vec![0..words.len()]),
            ElementKind::Heading(_) | ElementKind::TableHead => (Role::Label, vec![0..words.len()]),
            ElementKind::Field if words.starts_with("description:") => {
                (Role::Label, vec!["description:".len()..words.len()])
            }
            ElementKind::Field => continue,
        };
        let start = element.span.start + element.text.find(words).unwrap_or(0);
        let lead = element.parent.map(|at| &all[at]);
        let lead_words = lead.map(|lead| plain_words(lead.words(), Links::Dropped)).unwrap_or_default();
        let lines = (element.line, element.line + element.text.matches('\n').count());
        for part in parts {
            let sentence = &words[part.clone()];
            let [with, without] = [Links::AsWords, Links::Dropped].map(|links| plain_words(sentence, links));
            if with.is_empty() {
                continue;
            }
            let identity = |words: &str| Term::of(&format!("{lead_words}\n{words}"));
            found.push(Statement {
                span: start + part.start..start + part.end,
                lines,
                role,
                is_rule: role != Role::Label && is_rule(element, sentence, lead, role),
                identities: [identity(&with), identity(if without.is_empty() { &with } else { &without })],
                words: with,
            });
        }
    }
    found
}

fn is_rule(element: &Element, sentence: &str, lead: Option<&Element>, role: Role) -> bool {
    let is_demand = |lead: &Element| lead.text.trim_end_matches('*').ends_with(':') && rules::is_firm(lead.text);
    match element.kind {
        ElementKind::Other => false,
        _ if lead.is_some_and(is_demand) => true,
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

/// Finds, among some statements, the one that another was made from or became.
pub struct Likeness {
    phrases: Vec<Vec<Term>>,
    index: TermIndex,
}

impl Likeness {
    pub fn among<'a>(statements: impl Iterator<Item = &'a Statement>) -> Self {
        let phrases: Vec<_> = statements.map(Statement::phrases).collect();
        Self { index: TermIndex::new(phrases.iter().map(Vec::as_slice)), phrases }
    }

    /// The position of the statement that shares the most phrases with this one, if that is half of the shorter.
    pub fn closest(&self, statement: &Statement) -> Option<usize> {
        let own = statement.phrases();
        let candidates = self.index.candidates(&own, 0, 5).into_iter().rev();
        let (shared, at) =
            candidates.map(|at| (shared_terms(&own, &self.phrases[at]), at)).max_by_key(|found| found.0)?;
        (shared >= 2 && 2 * shared >= own.len().min(self.phrases[at].len())).then_some(at)
    }
}
