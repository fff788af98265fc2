//! Splits a note into statements: the sentences, rows and code blocks whose reach is followed one by one.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use foldhash::HashMap;
use regex::{Captures, Regex};

use crate::text::{
    document::{
        Block, BlockKind, Document,
        keys::label_key,
        markdown::{ends_in_colon, is_pointer},
        setting::{end_of_lead, may_limit},
    },
    note::privacy,
    similarity::{Pool, Term, shared_terms, term_set},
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
        term_set(words.windows(2).map(|pair| Term::of(&pair.join(" "))))
    }

    /// Whether it holds wherever another with the same words did, since no heading limits it that did not limit that.
    pub fn is_as_general_as(&self, other: &Self) -> bool {
        self.headings.iter().all(|heading| other.headings.contains(heading) || other.title == Some(*heading))
    }
}

/// In the order of the text.
pub fn statements(text: &str) -> Vec<Statement> {
    let document = Document::of(text);
    let (all, title_block, mut found) = (&document.blocks, document.title_block(), Vec::new());
    let term = |at: usize| Term::of(&label_key(all[at].words()));
    let (title, mut headings_by_section) = (title_block.map(term), HashMap::<_, Arc<[Term]>>::default());
    for (at, block) in all.iter().enumerate() {
        let Some(role) = role_of(block) else { continue };
        // Any paragraph may introduce the list below it, but one that does not say so is as often a remark.
        let is_lead = |lead: &&Block| lead.kind != BlockKind::Paragraph || ends_in_colon(lead.text);
        let leads = document.leads(at).map(|lead| &all[lead]).filter(is_lead);
        let lead_words =
            String::from_iter(leads.map(|lead| plain_words(end_of_lead(lead.words()), Links::Dropped) + "\n"));
        let headings = headings_by_section.entry(block.section).or_insert_with(|| {
            let limits = |at: &usize| Some(*at) != title_block && may_limit(all[*at].words());
            document.headings_above(at).filter(limits).map(term).collect()
        });
        let lines = (block.line, block.line + block.text.matches('\n').count());
        for sentence in document.sentences_of(at) {
            let words =
                sentence.text.strip_prefix(DESCRIPTION).filter(|_| role == Role::Label).unwrap_or(sentence.text);
            let [with, without] = [Links::AsWords, Links::Dropped].map(|links| plain_words(words, links));
            if with.is_empty() {
                continue;
            }
            let identity = |words: &str| Term::of(&format!("{lead_words}{words}"));
            found.push(Statement {
                span: sentence.span.end - words.len()..sentence.span.end,
                lines,
                role,
                is_rule: sentence.force.is_rule(),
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

const DESCRIPTION: &str = "description:";

/// `None` if the block says nothing.
fn role_of(block: &Block) -> Option<Role> {
    let words = block.words();
    match block.kind {
        BlockKind::Item if is_pointer(block.text) => Some(Role::IndexLine),
        BlockKind::Other if privacy::is_only_a_mark(words) => None,
        BlockKind::Other if words.starts_with("<!--") && words.ends_with("-->") => Some(Role::Comment),
        BlockKind::Heading | BlockKind::TableHead => Some(Role::Label),
        BlockKind::Field => words.starts_with(DESCRIPTION).then_some(Role::Label),
        _ => Some(Role::Content),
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
pub struct Likeness(Pool<usize>);

impl Likeness {
    pub fn among<'a>(statements: impl Iterator<Item = &'a Statement>) -> Self {
        Self(Pool::new(statements.map(Statement::phrases).enumerate()))
    }

    /// The positions of the statements that have half of these phrases, or half of whose own are among them.
    pub fn like(&self, phrases: &[Term]) -> Vec<usize> {
        let alike = self.0.candidates(phrases, 0, 5).filter(|(_, theirs)| {
            let shared = shared_terms(phrases, theirs);
            shared >= 2 && 2 * shared >= phrases.len().min(theirs.len())
        });
        alike.map(|(at, _)| *at).collect()
    }
}
