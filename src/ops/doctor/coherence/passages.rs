//! Cuts a note into what can be compared, and taken out, on its own: items, paragraphs, and the sentences in them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    sys::hash::Hash,
    text::{
        claims::{Claim, Reader, Statement},
        dates::MACHINE_TIME,
        document::{
            BlockKind, Document,
            history::is_dated_entry,
            keys::{normalise, sentence_key},
            markdown::strip_bullet,
            sentences,
        },
        lexicon::{CLAIMS, WordList},
        note::plain,
    },
};

static REFERENCE_OPENERS: WordList = CLAIMS.list("reference_openers");
static BACK_REFERENCES: WordList = CLAIMS.list("back_references");

/// A longer text is compared only by its sentences.
const MAX_PASSAGE: usize = 1_500;
/// What a label, such as the "Build" of "Build: `make`", is at most.
const MAX_LABEL: usize = 48;

#[derive(Serialize, Deserialize)]
pub struct Passage {
    /// A whole item or paragraph as it is written, or one sentence of it.
    pub text: String,
    pub line: usize,
    /// The position in its note of the item or paragraph.
    pub block: usize,
    pub is_whole: bool,
    /// The same for two that differ only in case, spacing or bullet.
    pub key: u64,
    /// The headings above it, and the lead-in or item that it belongs to.
    pub context: Arc<[String]>,
    /// It is a step of a procedure, or introduces what follows, so that another place may rightly have it too.
    pub is_bound: bool,
    pub statement: Statement,
}

impl Passage {
    /// What it opens with, before a colon or dash.
    pub fn label(&self) -> Option<String> {
        let words = strip_bullet(&self.text);
        let ends = [": ", ":*", "：", " — ", " – ", " - ", " → "].into_iter().filter_map(|mark| words.find(mark));
        ends.min().filter(|end| *end <= MAX_LABEL).map(|end| sentence_key(&words[..end]))
    }
}

pub fn of_note(document: &Document, reader: &mut Reader) -> Vec<Passage> {
    let all = &document.blocks;
    let mut passages = Vec::new();
    // Every note's passages are in memory at once, so those in one place share their context.
    let (mut place, mut context) = ((None, None), Arc::<[String]>::default());
    for (at, block) in all.iter().enumerate() {
        if !matches!(block.kind, BlockKind::Item | BlockKind::Paragraph) || is_aside(block.words()) {
            continue;
        }
        if place != (block.section, block.parent) {
            (place, context) = ((block.section, block.parent), context_of(document, at));
        }
        let introduces = all.get(at + 1).is_some_and(|next| next.kind == BlockKind::Code);
        let is_step = block.is_numbered() || block.parent.is_some_and(|parent| all[parent].is_numbered());
        let mut add = |text: &str, line: usize, claims: &[Claim], is_whole: bool, is_bound: bool| {
            let statement = Statement::of(claims);
            if statement.terms.len() >= 2 && text.len() <= MAX_PASSAGE {
                let key = Hash::of(normalise(text, BlockKind::Item)).number();
                // A copy has no spare capacity.
                let (text, context, statement) = (text.to_owned(), context.clone(), statement.clone());
                passages.push(Passage { text, line, block: at, is_whole, key, context, is_bound, statement });
            }
        };
        let words = block.words();
        let spans = sentences(words);
        let mut whole = Vec::new();
        for span in &spans {
            let (sentence, claims) = (&words[span.clone()], reader.sentences(&words[span.clone()], 0));
            if spans.len() > 1 && !is_aside(sentence) && !opens_with(sentence, &BACK_REFERENCES) && is_closed(sentence)
            {
                let line = block.line + words[..span.start].matches('\n').count();
                add(sentence, line, &claims, false, is_step || sentence.ends_with(':'));
            }
            whole.extend(claims);
        }
        if !opens_with(words, &BACK_REFERENCES) {
            add(block.text, block.line, &whole, true, is_step || introduces || words.ends_with(':'));
        }
    }
    passages
}

fn context_of(document: &Document, at: usize) -> Arc<[String]> {
    let parent = document.blocks[at].parent.map(|parent| document.blocks[parent].words());
    let above = Vec::from_iter(parent.into_iter().chain(document.titles_above(at)));
    above.into_iter().rev().map(|words| words[..words.floor_char_boundary(120)].to_owned()).collect()
}

fn opens_with(text: &str, list: &WordList) -> bool {
    let opening = text.trim_start_matches(['*', '_']).split([' ', ':', ',', '*']).next().unwrap_or_default();
    list.contains(&opening.to_lowercase().replace('\'', ""))
}

/// A pointer to further reading, a task, a dated entry of a log, a program's stamp, a quotation or a question.
fn is_aside(text: &str) -> bool {
    opens_with(text, &REFERENCE_OPENERS)
        || is_dated_entry(text)
        || MACHINE_TIME.is_match(text)
        || text.trim_start_matches('*').starts_with(['[', '!', '~', '>', '@'])
        || text.contains("? ")
        || text.ends_with('?')
}

/// Whether it could be taken out and leave no mark or bracket open.
fn is_closed(sentence: &str) -> bool {
    plain::is_closed(sentence) && sentence.matches('(').count() == sentence.matches(')').count()
}
