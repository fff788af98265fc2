//! Sentences, and the force that each has where it stands.

use std::ops::Range;

use super::{
    Block, BlockKind, Document, Force, force,
    markdown::{ends_in_colon, is_pointer},
};

#[derive(Debug, Clone)]
pub struct Sentence<'a> {
    pub text: &'a str,
    /// Its bytes in the document.
    pub span: Range<usize>,
    pub force: Force,
}

impl<'a> Document<'a> {
    /// The sentences of the block at a position. A block that is not running text is one, whole.
    pub fn sentences_of(&self, at: usize) -> Vec<Sentence<'a>> {
        let block = &self.blocks[at];
        let words = block.words();
        let start = block.span.start + block.text.find(words).unwrap_or(0);
        let spans = if is_running_text(block) { sentences(words) } else { vec![Range { start: 0, end: words.len() }] };
        let is_demanded = self.is_demanded(at);
        let sentence = |span: Range<usize>| {
            let text = &words[span.clone()];
            Sentence { text, span: start + span.start..start + span.end, force: force_in(block, is_demanded, text) }
        };
        spans.into_iter().map(sentence).collect()
    }

    /// The force that some words have in the block at a position.
    pub fn force_of(&self, at: usize, text: &str) -> Force {
        force_in(&self.blocks[at], self.is_demanded(at), text)
    }

    /// The force of a block: that of its firmest sentence.
    pub fn force(&self, at: usize) -> Force {
        self.sentences_of(at).iter().map(|sentence| sentence.force).max().unwrap_or(Force::Fact)
    }

    pub fn is_rule(&self, at: usize) -> bool {
        self.force(at).is_rule()
    }

    /// Whether a block stands under a lead-in such as "Never do these:", and so is a rule without saying so itself.
    pub fn is_demanded(&self, at: usize) -> bool {
        let mut leads = self.leads(at).map(|lead| &self.blocks[lead]);
        leads.any(|lead| ends_in_colon(lead.text) && force::is_firm(super::setting::end_of_lead(lead.text)))
    }
}

fn is_running_text(block: &Block) -> bool {
    matches!(block.kind, BlockKind::Item | BlockKind::Paragraph) && !is_pointer(block.text)
}

fn force_in(block: &Block, is_demanded: bool, text: &str) -> Force {
    match block.kind {
        BlockKind::Heading | BlockKind::TableHead | BlockKind::Field | BlockKind::Other => Force::Fact,
        _ if is_demanded => Force::Firm,
        BlockKind::Code => Force::Fact,
        _ if is_running_text(block) => Force::of(text),
        // A cell or an index's line is a fragment, and "Run the tests" in one describes a script or a note.
        _ if force::is_firm(text) => Force::Firm,
        _ => Force::Fact,
    }
}

/// The spans of the sentences in some prose. A stop in code, or before a small letter, ends none.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start, mut is_in_code) = (Vec::new(), 0, false);
    for (at, c) in text.char_indices() {
        is_in_code ^= c == '`';
        if is_in_code || at < start || !matches!(c, '.' | '!' | '?' | '。' | '！' | '；') {
            continue;
        }
        let after = text[at + c.len_utf8()..].trim_start_matches(['*', '_', ')', '"']);
        let next = after.trim_start();
        let is_abbreviation = ["e.g", "i.e", " vs"].iter().any(|short| text[..at].ends_with(short));
        if !c.is_ascii() || next.len() < after.len() && !next.starts_with(char::is_lowercase) && !is_abbreviation {
            spans.push(start..text.len() - after.len());
            start = text.len() - next.len();
        }
    }
    spans.push(start..text.trim_end().len().max(start));
    spans.retain(|span| !span.is_empty());
    spans
}
