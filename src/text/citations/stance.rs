//! Whether the words around a citation say that the thing is there now.

use std::{cell::OnceCell, ops::Range};

use super::{Citation, Markup};
use crate::text::{
    dates::date_in,
    document::{Block, Document, Fact, sentences},
    lexicon::{CITATIONS, WordList, words},
};

/// How far a sentence is read on each side of a citation, in bytes.
const REACH: usize = 200;

static GONE: WordList = CITATIONS.list("gone");
static GONE_BEFORE: WordList = CITATIONS.list("gone_before");
static GONE_HEADINGS: WordList = CITATIONS.list("gone_headings");
static NEGATIONS: WordList = CITATIONS.list("negations");
static HISTORICAL: WordList = CITATIONS.list("historical");
static HYPOTHETICAL: WordList = CITATIONS.list("hypothetical");
static IMPLY_EXISTENCE: WordList = CITATIONS.list("imply_existence");

/// What a note assumes about a thing that it cites. Where a sentence and its fact differ, the later variant wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// It speaks of the thing as being there.
    Present,
    /// It may be a plan, an example or a comparison. Only history can show it to be wrong.
    Hypothetical,
    /// It tells what happened once, as a dated entry does, and stays true whatever became of the thing.
    Historical,
    /// It says that the thing is gone.
    Absent,
}

impl Stance {
    /// What a fact's heading, lead-in and date say of all that it cites.
    fn of_fact(fact: &Fact) -> Self {
        if GONE_HEADINGS.is_in(&fact.heading_and_lead()) {
            Self::Absent
        } else if fact.is_history() || reports_work(fact.text) {
            Self::Historical
        } else {
            Self::Present
        }
    }
}

/// Whether it is a ticked task, or names a commit.
fn reports_work(text: &str) -> bool {
    let is_commit = |word: &str| {
        (7..=12).contains(&word.len())
            && word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
            && word.contains(char::is_alphabetic)
            && word.contains(char::is_numeric)
    };
    let opening = text.trim_start_matches(['-', '*', '+', ' ']);
    opening.starts_with("[x]") || opening.starts_with("[X]") || text.split([' ', '`', '(', ')', ',']).any(is_commit)
}

/// A note's sentences and facts, for asking what they say of a citation.
pub struct Surroundings<'a> {
    document: Document<'a>,
    /// In the order of the text.
    sentences: Vec<Range<usize>>,
    /// By the fact's position.
    fact_stances: Vec<OnceCell<Stance>>,
    generated: Vec<Range<usize>>,
}

impl<'a> Surroundings<'a> {
    pub fn of(text: &'a str) -> Self {
        let document = Document::of(text);
        let sentences_in = |line: Range<usize>| {
            sentences(&text[line.clone()]).into_iter().map(move |span| line.start + span.start..line.start + span.end)
        };
        let sentences = document.blocks.iter().flat_map(unwrapped_lines).flat_map(sentences_in).collect();
        let generated = document.generated_regions();
        Self { fact_stances: vec![OnceCell::new(); document.facts.len()], sentences, generated, document }
    }

    /// Whether a citation lies between the comments that mark a tool's part of the file.
    pub fn is_generated(&self, citation: &Citation) -> bool {
        self.generated.iter().any(|region| region.contains(&citation.span.start))
    }

    /// The text of a citation's sentence before it, and after it.
    pub fn sentence_around(&self, Citation { span, .. }: &Citation) -> (&'a str, &'a str) {
        let text = self.document.text;
        let earlier = &self.sentences[..self.sentences.partition_point(|sentence| sentence.start <= span.start)];
        let sentence = earlier.last().unwrap_or(span);
        let start = text.ceil_char_boundary(sentence.start.max(span.start.saturating_sub(REACH)));
        let end = text.floor_char_boundary(sentence.end.clamp(span.end, span.end + REACH));
        (&text[start..span.start], &text[span.end..end])
    }

    pub fn stance(&self, citation: &Citation) -> Stance {
        // A citation in a heading is in no fact, and takes the stance of the first one below.
        let at = self.document.facts.partition_point(|fact| fact.span.end <= citation.span.start);
        let of_fact =
            self.document.facts.get(at).map(|fact| *self.fact_stances[at].get_or_init(|| Stance::of_fact(fact)));
        self.stance_of_sentence(citation).max(of_fact.unwrap_or(Stance::Present))
    }

    fn stance_of_sentence(&self, citation: &Citation) -> Stance {
        let (text, (before, after)) = (self.document.text, self.sentence_around(citation));
        let start = citation.span.start - before.len();
        let inside = usize::from(citation.markup == Markup::CodeSpan);
        let before = prose(before.rsplit('`').skip(inside), true);
        let after = prose(after.split('`').skip(inside), false);
        let clause = before.rsplit([',', ';', ':', '|', '—']).next().unwrap_or_default();
        // A label of one word, as in "Avoid: `x`", belongs to what follows it.
        let clause_words = Some(words(&before)).filter(|all| all.len() == 1).unwrap_or_else(|| words(clause));
        let near = clause_words[clause_words.len().saturating_sub(3)..].join(" ");

        // "The wrappers were removed. Do not bring back `wrap`", and "It was renamed. `old` → `new`"
        let earlier = &text[text.ceil_char_boundary(start.saturating_sub(REACH))..start];
        let has_arrow = ["→", "->"].iter().any(|arrow| after.trim_start().starts_with(arrow));
        let continues_a_removal =
            (has_arrow || NEGATIONS.is_in(&before)) && GONE.is_in(earlier.rsplit('\n').next().unwrap_or_default());

        if continues_a_removal
            || GONE.is_in(&format!("{before} {after}"))
            || GONE_BEFORE.is_in(&near) && !IMPLY_EXISTENCE.is_in(&near)
        {
            Stance::Absent
        } else if date_in(clause).is_some() || HISTORICAL.is_in(&before) {
            Stance::Historical
        } else if HYPOTHETICAL.is_in(&before) {
            Stance::Hypothetical
        } else {
            Stance::Present
        }
    }
}

/// The lines of a block, with wrapped prose joined. A line that opens with a mark, as `@docs/a.md` does, stands alone.
fn unwrapped_lines(block: &Block) -> Vec<Range<usize>> {
    let (mut lines, mut end) = (Vec::<Range<usize>>::new(), block.span.start);
    for line in block.text.split_inclusive('\n') {
        let opens_with_word =
            line.trim_start_matches([' ', '>']).starts_with(|c: char| c.is_alphabetic() || "`(".contains(c));
        end += line.len();
        match lines.last_mut() {
            Some(last) if block.is_prose() && opens_with_word => last.end = end,
            _ => lines.push(end - line.len()..end),
        }
    }
    lines
}

/// Drops the code spans from a text. `pieces` are its parts between backticks, the nearest to the citation first.
fn prose<'a>(pieces: impl Iterator<Item = &'a str>, is_backwards: bool) -> String {
    let mut kept: Vec<_> = pieces.enumerate().map(|(at, piece)| if at % 2 == 0 { piece } else { " " }).collect();
    if is_backwards {
        kept.reverse();
    }
    kept.concat()
}
