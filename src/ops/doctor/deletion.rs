//! "Delete the line": takes out the whole sentence, item or row that a finding is in, and leaves the rest well formed.

use std::{collections::BTreeSet, ops::Range};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    sys::order::OrderBy,
    text::{
        document::{
            Block, BlockKind, Document,
            markdown::{block_removal, ends_in_colon, line_spans},
        },
        lexicon::{STRUCTURE, WordList, is_unspaced, words},
        note::Edit,
    },
};

/// A longer passage is likely to say other things that are still true.
const MAX_LENGTH: usize = 400;
/// With more words than these beside its subject, a sentence may say something of its own.
const MAX_WORDS: usize = 6;

static BACK_REFERENCES: WordList = STRUCTURE.list("back_references");
static NUMBERED_THINGS: WordList = STRUCTURE.list("numbered_things");

/// What is lost beside the thing that a finding is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stake {
    Nothing,
    /// Other facts, paths, names or links, a step, or what the text around it may refer to.
    Context,
    Rule,
}

pub struct Deletion {
    block: usize,
    /// `None` if the whole block goes.
    part: Option<Range<usize>>,
    pub stake: Stake,
}

impl Deletion {
    /// `None` if the subject is not in one sentence of that line, or if what holds it cannot go without tearing something.
    pub fn of(document: &Document, line: usize, subject: &str, is_index: bool) -> Option<Self> {
        let at = document.blocks.partition_point(|block| block.line <= line).checked_sub(1)?;
        let block = Some(&document.blocks[at]).filter(|block| block.is_prose())?;
        let own_line = line_spans(document.text, block.span.clone()).nth(line - block.line)?;
        let offsets: Vec<_> =
            mentions(&document.text[own_line.clone()], subject).map(|at| own_line.start + at).collect();
        offsets.first()?;
        let is_import = |line: &str| line.trim().starts_with('@') && !line.trim().contains(' ');
        if block.text.lines().count() > 1 && block.text.lines().all(is_import) {
            return Some(Self { block: at, part: Some(own_line), stake: Stake::Nothing });
        }

        let sentences = document.sentences_of(at);
        let sentence = sentences.iter().find(|sentence| offsets.iter().all(|at| sentence.span.contains(at)))?;
        let part = (sentences.len() > 1).then(|| sentence.span.clone());
        let can_go = match part {
            Some(_) => stands_alone(sentence.text) && !block.words().starts_with(['>', '[']),
            // A wrapped line that starts with `+` or `-` is read as an item, and closes a bracket of the line above.
            None => !introduces(document, at) && has_paired_brackets(sentence.text),
        };
        if !can_go || is_several(sentence.text) || sentence.text.len() > MAX_LENGTH {
            return None;
        }
        let going = with_emptied_leads(document, part.is_none().then_some(at).into_iter().collect())?;
        let is_followed = sentences.last().is_some_and(|last| last.span != sentence.span);
        let marks = |mark| sentence.text.matches(mark).count();
        // The hook of an index's entry speaks only of the note that it links to.
        let is_entry = is_index && block.words().starts_with('[') && block.text.lines().count() == 1;
        let says_more =
            !is_entry && (says_more(sentence.text, subject) || part.is_none() && is_leaned_on(document, at));
        let stake = if sentence.force.is_rule() || going.iter().any(|at| document.is_rule(*at)) {
            Stake::Rule
        } else if marks("`") / 2 + marks("](") + marks("[[") > 1 || is_followed || says_more {
            Stake::Context
        } else {
            Stake::Nothing
        };
        Some(Self { block: at, part, stake })
    }
}

/// Lines that each state a thing may be read as one sentence.
fn is_several(sentence: &str) -> bool {
    sentence.lines().map(str::trim).tuple_windows().any(|(line, next)| {
        line.ends_with(['.', '!', '?', '。'])
            || next.starts_with(|c: char| c.is_uppercase() || "*@|>".contains(c))
            || next.split_whitespace().next().is_some_and(|first| first.ends_with(':'))
    })
}

/// Whether a sentence has room for a fact beside its subject: in another line, cell or clause, or in many words.
fn says_more(sentence: &str, subject: &str) -> bool {
    let rest = sentence.trim().replace(subject, " ");
    let length = words(&rest).len() + rest.chars().filter(|c| is_unspaced(*c)).count() / 2;
    rest.contains(['\n', '|', ';']) || length > MAX_WORDS
}

/// Whether a block is a step, all that its heading has under it, or what the next one refers to.
fn is_leaned_on(document: &Document, at: usize) -> bool {
    let (earlier, next) = (document.blocks[..at].last(), document.blocks.get(at + 1));
    document.blocks[at].is_numbered()
        || earlier.is_some_and(Block::is_heading) && next.is_none_or(Block::is_heading)
        || next.is_some_and(|next| next.is_prose() && BACK_REFERENCES.opens(next.words()))
}

/// Whether the prose says something like "step 2".
fn cites_by_number(document: &Document) -> bool {
    let is_citation =
        |(thing, number): (&String, &String)| NUMBERED_THINGS.contains(thing) && number.starts_with(char::is_numeric);
    let mut prose = document.blocks.iter().filter(|block| block.is_prose());
    prose.any(|block| words(block.text).iter().tuple_windows().any(is_citation))
}

/// Where a line has the subject, other than as a part of a longer name.
fn mentions<'a>(line: &'a str, subject: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_whole =
        move |at: &usize| !line[..*at].ends_with(is_in_name) && !line[at + subject.len()..].starts_with(is_in_name);
    line.match_indices(subject).map(|(at, _)| at).filter(is_whole)
}

/// Whether a sentence leads into nothing, and closes each mark that it opens.
fn stands_alone(sentence: &str) -> bool {
    let is_closed = ["`", "*", "**", "~~", "\""].iter().all(|mark| sentence.matches(mark).count().is_multiple_of(2));
    is_closed && has_paired_brackets(sentence) && !ends_in_colon(sentence)
}

fn has_paired_brackets(text: &str) -> bool {
    let pairs = [("(", ")"), ("（", "）"), ("[", "]"), ("<!--", "-->")];
    pairs.iter().all(|(open, close)| text.matches(open).count() == text.matches(close).count())
}

fn introduces(document: &Document, at: usize) -> bool {
    let leads_next = document.blocks.get(at + 1).is_some_and(|next| next.lead == Some(at));
    document.has_children(at) || leads_next || ends_in_colon(document.blocks[at].text)
}

/// The positions of the blocks that have this parent.
fn children<'a>(document: &'a Document, parent: usize) -> impl Iterator<Item = usize> + 'a {
    let below = (parent + 1..document.blocks.len()).take_while(move |at| document.blocks[*at].parent >= Some(parent));
    below.filter(move |at| document.blocks[*at].parent == Some(parent))
}

/// Adds each table head and lead-in that would be left with nothing under it. `None` if one of them says more, or if
/// a step would go from a note that cites steps by their numbers.
fn with_emptied_leads(document: &Document, mut going: BTreeSet<usize>) -> Option<BTreeSet<usize>> {
    let mut pending = Vec::from_iter(going.iter().copied());
    while let Some(at) = pending.pop() {
        let Some(parent) = document.blocks[at].parent else { continue };
        let lead = &document.blocks[parent];
        let only_leads = lead.kind == BlockKind::TableHead || ends_in_colon(lead.text);
        if only_leads && children(document, parent).all(|child| going.contains(&child)) && going.insert(parent) {
            if document.sentences_of(parent).len() > 1 {
                return None;
            }
            pending.push(parent);
        }
    }
    let renumbers = going.iter().any(|at| document.blocks[*at].is_numbered());
    (!renumbers || !cites_by_number(document)).then_some(going)
}

/// The edits that make these deletions together, and the most that is at stake. `None` if together they tear something.
pub fn edits(document: &Document, deletions: &[Deletion]) -> Option<(Vec<Edit>, Stake)> {
    let text = document.text;
    let is_taken = |at: usize, offset: usize| {
        deletions.iter().any(|one| one.block == at && one.part.as_ref().is_none_or(|part| part.contains(&offset)))
    };
    let is_emptied = |at: &usize| match document.sentences_of(*at).as_slice() {
        [_] => line_spans(text, document.blocks[*at].span.clone()).all(|line| is_taken(*at, line.start)),
        sentences => sentences.iter().all(|sentence| is_taken(*at, sentence.span.start)),
    };
    let emptied: BTreeSet<_> = deletions.iter().map(|one| one.block).filter(is_emptied).collect();
    if emptied.iter().any(|at| introduces(document, *at)) {
        return None;
    }
    let going = with_emptied_leads(document, emptied)?;
    let rules =
        going.iter().filter(|at| document.blocks[**at].kind != BlockKind::Paragraph || introduces(document, **at));
    let rules = rules.filter(|at| document.is_rule(**at)).map(|_| Stake::Rule);
    let stake = deletions.iter().map(|one| one.stake).chain(rules).max()?;

    let blocks = merged(text, going.iter().map(|at| document.blocks[*at].span.clone()).collect());
    let mut spans: Vec<_> = blocks.into_iter().map(|lines| block_removal(text, lines)).collect();
    for at in deletions.iter().map(|one| one.block).filter(|at| !going.contains(at)).collect::<BTreeSet<_>>() {
        let parts = deletions.iter().filter(|one| one.block == at).filter_map(|one| one.part.clone());
        spans
            .extend(merged(text, parts.collect()).into_iter().map(|part| with_space(text, &document.blocks[at], part)));
    }
    let cuts = spans.into_iter().map(|span| Edit::new(span, ""));
    Some((cuts.chain(renumbering(document, &going)).collect(), stake))
}

/// Joins the spans that overlap, or have only space between them.
fn merged(text: &str, mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.order_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = text.get(kept.end..next.start).is_none_or(|between| between.trim().is_empty());
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    spans
}

/// Some sentences with the space after them or, at the end of their block, before them.
fn with_space(text: &str, block: &Block, part: Range<usize>) -> Range<usize> {
    match text.get(part.end..block.span.end).unwrap_or_default().trim_start() {
        _ if text[part.clone()].ends_with('\n') => part,
        "" => text[..part.start].trim_end().len()..part.end,
        rest => part.start..block.span.end - rest.len(),
    }
}

/// Closes the gaps that the blocks which go would leave in lists that count up.
fn renumbering(document: &Document, going: &BTreeSet<usize>) -> Vec<Edit> {
    // For each list that is open, from the outermost: its indent, its last number, and how many of its items go.
    let mut lists = Vec::<(usize, u64, u64)>::new();
    let mut edits = Vec::new();
    for (at, block) in document.blocks.iter().enumerate() {
        let indent = block.indent();
        lists.retain(|(outer, ..)| *outer <= indent);
        let earlier = lists.pop_if(|(own, ..)| *own == indent);
        let digits = block.text[indent..].split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        let Some(number) = digits.parse::<u64>().ok().filter(|_| block.is_numbered()) else { continue };
        let gone = earlier.filter(|(_, last, _)| last + 1 == number).map_or(0, |(.., gone)| gone);
        if gone > 0 && !going.contains(&at) {
            let start = block.span.start + indent;
            edits.push(Edit::new(start..start + digits.len(), (number - gone).to_string()));
        }
        lists.push((indent, number, gone + u64::from(going.contains(&at))));
    }
    edits
}
