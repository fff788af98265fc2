//! Sentences, and the force that each has where it stands.

use std::ops::Range;

use super::{
    Block, BlockKind, Document, Force,
    force::{self, Judgement, Setting},
    markdown::{ends_in_colon, is_pointer},
    setting::end_of_lead,
};

#[derive(Debug, Clone)]
pub struct Sentence<'a> {
    pub text: &'a str,
    /// Its bytes in the document.
    pub span: Range<usize>,
    pub force: Force,
    /// How likely it is to be a rule, from 0 to 1.
    pub chance: f32,
}

impl<'a> Document<'a> {
    /// The sentences of the block at a position. A block that is not running text is one, whole.
    pub fn sentences_of(&self, at: usize) -> Vec<Sentence<'a>> {
        let block = &self.blocks[at];
        let words = block.words();
        let start = block.span.start + block.text.find(words).unwrap_or(0);
        let spans = if is_running_text(block) { sentences(words) } else { vec![Range { start: 0, end: words.len() }] };
        let judge = self.judge_in(at);
        let sentence = |span: Range<usize>| {
            let text = &words[span.clone()];
            let Judgement { force, chance } = judge(text);
            Sentence { text, span: start + span.start..start + span.end, force, chance }
        };
        spans.into_iter().map(sentence).collect()
    }

    /// The force that some words have in the block at a position.
    pub fn force_of(&self, at: usize, text: &str) -> Force {
        self.judge_in(at)(text).force
    }

    fn judge_in(&self, at: usize) -> impl Fn(&str) -> Judgement {
        let (kind, is_demanded, setting) = (self.blocks[at].kind, self.is_demanded(at), self.setting_of(at));
        move |text| match kind {
            BlockKind::Item | BlockKind::Paragraph | BlockKind::Row | BlockKind::Code if is_demanded => {
                Judgement { force: Force::Firm, chance: force::judge(text, &setting).chance }
            }
            BlockKind::Item | BlockKind::Paragraph | BlockKind::Row => force::judge(text, &setting),
            _ => Judgement { force: Force::Fact, chance: 0.0 },
        }
    }

    /// What the classifier is told about the block at a position. Its neighbours are left out, so that deleting one
    /// sentence does not change the force of another.
    pub fn setting_of(&self, at: usize) -> Setting<'a> {
        let block = &self.blocks[at];
        let shape = match block.kind {
            BlockKind::Item if block.words().starts_with("[ ]") => "box",
            BlockKind::Item if block.words().starts_with("[x]") || block.words().starts_with("[X]") => "ticked",
            BlockKind::Item if is_pointer(block.text) => "pointer",
            BlockKind::Item if block.is_numbered() => "numbered",
            BlockKind::Item if block.indent() > 0 => "sub-item",
            BlockKind::Item => "item",
            BlockKind::Row => "row",
            _ => "paragraph",
        };
        let mut titles = self.titles_above(at);
        let headings = [(); 2].map(|()| titles.next().unwrap_or_default());
        Setting { shape, file_kind: self.kind, headings, lead: block.lead.map_or("", |lead| self.blocks[lead].words()) }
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
        const MAX_WORDS: usize = 8;
        let demands = |lead: &str| {
            let last = sentences(end_of_lead(lead)).pop().map_or("", |span| &end_of_lead(lead)[span]);
            last.split_whitespace().count() <= MAX_WORDS && force::is_firm(last)
        };
        self.leads(at).map(|lead| self.blocks[lead].words()).any(|lead| ends_in_colon(lead) && demands(lead))
    }
}

fn is_running_text(block: &Block) -> bool {
    matches!(block.kind, BlockKind::Item | BlockKind::Paragraph) && !is_pointer(block.text)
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
