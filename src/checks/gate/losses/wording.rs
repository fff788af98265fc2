//! A sentence as it is compared when the fate of a rule is judged.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use regex::Regex;

use crate::text::{
    claims::{Duty, Negation, Reader, Role, Token, ValueKind},
    document::{Block, BlockKind, Document, Force, Sentence, keys::sentence_key, sentences},
    lexicon::{CLAIMS, WordList},
    similarity::{Pool, Term, term_set},
};

pub static BAN_MARKS: WordList = CLAIMS.list("ban_marks");
static FORBIDDING: WordList = CLAIMS.list("forbidding");
static LEAVE_HEADS: WordList = CLAIMS.list("leave_heads");
static REFUSALS: WordList = CLAIMS.list("refusals");

#[derive(Debug, Clone)]
pub struct Wording {
    pub text: String,
    /// The position of its file among the destinations. `None` is the file that is being judged.
    pub file: Option<usize>,
    pub block: usize,
    /// In its file's text.
    pub span: Range<usize>,
    pub force: Force,
    /// How likely it is to be a rule.
    pub chance: f32,
    pub tokens: Vec<Token>,
    /// Its content terms, as a set.
    pub terms: Vec<Term>,
    /// The tokens of its headings and lead-ins.
    pub context: Arc<[Token]>,
    /// It stands under a lead-in or heading such as "Never:", or is marked with a sign such as ❌.
    pub is_forbidden: bool,
    /// What is struck through or commented out in it or around it, in its file's text.
    pub struck: Option<Range<usize>>,
}

/// The sentences that an edit added, in the order of their files.
pub type Arrivals = Pool<Wording>;

/// The same for two sentences that differ only in case, emphasis or wrapping, also within a quotation.
pub fn sentence_term(sentence: &str) -> Term {
    Term::of(&sentence_key(&Vec::from_iter(sentence.lines().map(|line| line.trim_start_matches([' ', '>']))).join(" ")))
}

/// One term for each sentence of a block.
pub fn sentence_terms(block: &Block) -> Vec<Term> {
    let words = block.words();
    if !block.is_prose() {
        return vec![Term::of(&block.key())];
    }
    sentences(words).into_iter().map(|span| sentence_term(&words[span])).collect()
}

/// The same, for those that are struck through or commented out.
pub fn struck_terms(block: &Block) -> Vec<Term> {
    let (words, struck) = (block.words(), struck_spans(block.words()));
    let spans = if struck.is_empty() { Vec::new() } else { sentences(words) };
    spans
        .into_iter()
        .filter(|span| overlapping(&struck, span).is_some())
        .map(|span| sentence_term(&words[span]))
        .collect()
}

/// The parts of a text that are struck through or commented out, with their marks.
fn struck_spans(text: &str) -> Vec<Range<usize>> {
    static MARKED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)`[^`]*`|~~[^~]+~~|<!--.*?-->|<del>.*?</del>").expect("the pattern is valid"));
    MARKED.find_iter(text).filter(|it| !it.as_str().starts_with('`')).map(|it| it.range()).collect()
}

/// The first of some spans, in their order, that overlaps another.
fn overlapping(spans: &[Range<usize>], other: &Range<usize>) -> Option<Range<usize>> {
    spans.get(spans.partition_point(|it| it.end <= other.start)).filter(|it| it.start < other.end).cloned()
}

/// Whether a block is a row that says no, in a table of what is allowed.
fn is_a_refusal(document: &Document, block: &Block) -> bool {
    let asks_leave = |head: usize| LEAVE_HEADS.is_in(document.blocks[head].text);
    let says_no = |cell: &str| BAN_MARKS.has_fragment_in(cell) || REFUSALS.contains(&cell.trim().to_lowercase());
    block.kind == BlockKind::Row && block.text.split('|').any(says_no) && block.parent.is_some_and(asks_leave)
}

/// The values in which two texts differ, if they differ in nothing else.
pub fn replaced_values(reader: &mut Reader, before: &str, after: &str) -> Option<Vec<ValueKind>> {
    let [old, new] =
        [before, after].map(|text| Vec::from_iter(reader.tokens(text).into_iter().filter(|token| !token.is_quoted)));
    let differing: Vec<_> = old.iter().zip(&new).filter(|(a, b)| a.term != b.term).collect();
    let kinds = differing.iter().map(|(a, b)| a.kind().filter(|_| matches!(b.role, Role::Value(_))));
    kinds.collect::<Option<Vec<_>>>().filter(|kinds| old.len() == new.len() && !kinds.is_empty())
}

impl Wording {
    /// Those sentences of a block that pass a test.
    pub fn of_block(
        reader: &mut Reader,
        document: &Document,
        at: usize,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Self> {
        let mut sentences = document.sentences_of(at);
        sentences.retain(|sentence| is_wanted(sentence.text));
        let context = reader.context_of(document, at);
        let above = document.above(at).next().map_or("", |above| document.blocks[above].words());
        let is_forbidden = FORBIDDING.is_in(&above[above.ceil_char_boundary(above.len().saturating_sub(60))..]);
        let block = &document.blocks[at];
        let in_file = |span: Range<usize>| block.span.start + span.start..block.span.start + span.end;
        let struck = Vec::from_iter(struck_spans(block.text).into_iter().map(in_file));
        let is_a_refusal = is_a_refusal(document, block);
        let read = |sentence: Sentence| {
            let tokens = reader.tokens(sentence.text);
            Self {
                text: sentence.text.to_owned(),
                file: None,
                block: at,
                struck: overlapping(&struck, &sentence.span),
                span: sentence.span,
                force: if is_a_refusal { Force::Firm } else { sentence.force },
                chance: sentence.chance,
                terms: term_set(tokens.iter().filter(|token| token.is_content()).map(|token| token.term)),
                tokens,
                context: context.clone(),
                is_forbidden: is_forbidden || BAN_MARKS.has_fragment_in(sentence.text),
            }
        };
        sentences.into_iter().map(read).collect()
    }

    pub fn in_file(self, file: usize) -> Self {
        Self { file: Some(file), ..self }
    }

    pub fn pool(all: Vec<Self>) -> Arrivals {
        Pool::new(all.into_iter().map(|wording| {
            let terms = wording.terms.clone();
            (wording, terms)
        }))
    }

    pub fn has(&self, term: Term) -> bool {
        self.terms.binary_search(&term).is_ok()
    }

    /// Whether the term is in the sentence, or in what it stands under.
    pub fn knows(&self, term: Term) -> bool {
        self.has(term) || self.context.iter().any(|token| token.term == term)
    }

    pub fn count(&self, test: impl Fn(Role) -> bool) -> usize {
        self.tokens.iter().filter(|token| test(token.role)).count()
    }

    /// Whether it plainly forbids or denies something.
    pub fn is_negative(&self) -> bool {
        self.is_forbidden || self.count(|role| role == Role::Negation(Negation::Plain)) > 0
    }

    /// Whether it has any word that could do the work of a negation, such as "only" or "instead of".
    pub fn may_be_negative(&self) -> bool {
        self.is_negative() || self.count(|role| matches!(role, Role::Negation(_) | Role::Only | Role::Bound(_))) > 0
    }

    /// How many words make it a wish, a habit or a choice.
    pub fn hedges(&self) -> usize {
        self.count(|role| matches!(role, Role::Duty(Duty::May | Duty::Usual | Duty::Hedged)))
    }
}
