//! Reads a fact or a block into claims: one for each sentence, and one for each line of code.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Claim, ClaimKind, Token, scan::Scanner};
use crate::text::{
    document::{
        BlockKind, Document, Fact,
        markdown::{LineKind, classify_lines, is_fence, strip_bullet},
        setting::end_of_lead,
    },
    similarity::{Term, term_set},
};

/// Tokens of context kept for a claim.
const MAX_CONTEXT: usize = 40;

#[derive(Default)]
pub struct Reader {
    scanner: Scanner,
    /// The tokens of each chain of headings and lead-ins that was seen, by the term of their texts.
    contexts: HashMap<Term, Arc<[Token]>>,
}

impl Reader {
    pub fn sentences(&mut self, text: &str, line: usize) -> Vec<Claim> {
        self.scanner.claims(text, line)
    }

    /// The content terms of some prose, as a set.
    pub fn terms(&mut self, text: &str) -> Vec<Term> {
        term_set(self.sentences(text, 0).into_iter().flat_map(|claim| claim.terms))
    }

    pub fn tokens(&mut self, text: &str) -> Vec<Token> {
        self.sentences(text, 0).into_iter().flat_map(|claim| claim.tokens).collect()
    }

    /// A fact by itself, with no context.
    pub fn read(&mut self, fact: &Fact) -> Vec<Claim> {
        self.read_text(fact.text, fact.kind, fact.line)
    }

    /// A block, with its place and with what it stands under as context.
    pub fn read_block(&mut self, document: &Document, at: usize) -> Vec<Claim> {
        let block = &document.blocks[at];
        let Some(fact) = document.fact_at(block.span.start) else { return Vec::new() };
        let context = self.context_of(document, at);
        let mut claims = self.read_text(block.text, block.kind, block.line);
        for claim in &mut claims {
            (claim.place.fact, claim.place.block) = (fact.line, at);
            claim.context = context.clone();
        }
        claims
    }

    /// The tokens of what a block stands under: its headings, lead-in, table head and parent items.
    pub fn context_of(&mut self, document: &Document, at: usize) -> Arc<[Token]> {
        let block = &document.blocks[at];
        let Some(fact) = document.fact_at(block.span.start) else { return Arc::default() };
        let parents = std::iter::successors(block.parent, |at| document.blocks[*at].parent);
        let items = parents.map(|at| &document.blocks[at]).filter(|parent| parent.kind == BlockKind::Item);
        let mut above: Vec<_> = items.map(|item| item.words()).collect();
        let headings = fact.headings.join(", ");
        above.extend(fact.table_head.and_then(|head| head.lines().next()).into_iter().chain(fact.lead));
        above.push(&headings);
        let above = Vec::from_iter(above.into_iter().rev().map(end_of_lead));
        let key = Term::of_all(above.iter().map(|text| Term::of(text)));
        if let Some(known) = self.contexts.get(&key) {
            return known.clone();
        }
        let tokens: Vec<_> = above.into_iter().flat_map(|text| self.tokens(text)).collect();
        self.contexts.entry(key).or_insert(tokens[tokens.len().saturating_sub(MAX_CONTEXT)..].into()).clone()
    }

    /// Goes by lines, since a quotation or an HTML block may hold items and fences of its own.
    fn read_text(&mut self, text: &str, kind: BlockKind, first_line: usize) -> Vec<Claim> {
        if kind == BlockKind::Code && !text.lines().next().is_some_and(is_fence) {
            return self.code(text.lines().zip(first_line..).collect());
        }
        let is_quoted = text.trim_start().starts_with('>');
        let lines = Vec::from_iter(text.lines().map(|line| if is_quoted { unquote(line) } else { line }));
        // A fence may open on the line of its item's bullet.
        let bare = lines.iter().map(|line| format!("{}\n", strip_bullet(unquote(line)))).collect::<String>();
        let lines: Vec<_> =
            classify_lines(&bare).map(|(_, kind)| kind).zip(lines.into_iter().zip(first_line..)).collect();
        let continues = |line: &str| !line.trim().is_empty() && strip_bullet(line) == line.trim_start();
        let mut claims = Vec::new();
        for part in lines.chunk_by(|(above, (line_above, _)), (kind, (line, _))| {
            above == kind && (*kind == LineKind::Code || continues(unquote(line)) && !line_above.trim().is_empty())
        }) {
            let (kind, (first, number)) = part[0];
            match kind {
                LineKind::Fence => {}
                LineKind::Code => claims.extend(self.code(part.iter().map(|(_, line)| *line).collect())),
                LineKind::Prose => {
                    let rest = part[1..].iter().flat_map(|(_, (line, _))| ["\n", unquote(line).trim_start()]);
                    let words: String = [strip_bullet(unquote(first))].into_iter().chain(rest).collect();
                    claims.extend(self.prose(&words, number, is_quoted));
                }
            }
        }
        claims
    }

    fn prose(&mut self, words: &str, line: usize, is_quoted: bool) -> Vec<Claim> {
        let mut claims = self.sentences(words, line);
        // A block quotation must survive word for word, unless it is a call-out such as "> **Note:**".
        let is_quotation = is_quoted && !words.starts_with(['*', '[', '"', '“']) && !words.contains(": ");
        if is_quotation && let Some(first) = claims.first_mut() {
            first.mark_as_quotation(words);
        }
        for claim in &mut claims {
            claim.place.part = line;
        }
        claims
    }

    /// Each line that is not blank, without the indent that all share.
    fn code(&mut self, mut lines: Vec<(&str, usize)>) -> Vec<Claim> {
        lines.retain(|(line, _)| !line.trim().is_empty());
        let indents = lines.iter().map(|(line, _)| line.len() - line.trim_start_matches([' ', '\t']).len());
        let indent = indents.min().unwrap_or(0);
        let read = |(line, number): &(&str, usize)| {
            let line = line[indent..].trim_end();
            let mut claim = Claim::new(line, *number, self.scanner.tokens(line));
            (claim.kind, claim.place.part) = (ClaimKind::Code, lines[0].1);
            claim
        };
        lines.iter().map(read).collect()
    }
}

fn unquote(mut line: &str) -> &str {
    while let Some(rest) = line.trim_start().strip_prefix('>').filter(|rest| !rest.starts_with('=')) {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}
