//! Takes a fact apart into its own statement, those of its children, and its code.

use std::sync::Arc;

use super::{Claim, Token, scan::Scanner};
use crate::text::document::{BlockKind, Fact, markdown::strip_bullet};

/// Tokens of context kept for a claim.
const MAX_CONTEXT: usize = 40;

#[derive(Debug, Clone, Default)]
pub struct ParsedFact {
    /// The sentences of the fact itself and of each item below it.
    pub parts: Vec<Vec<Claim>>,
    pub code: Vec<CodeBlock>,
}

impl ParsedFact {
    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.parts.iter().flatten()
    }
}

#[derive(Debug, Clone)]
pub struct CodeBlock {
    /// Each line that is not blank, without the block's indent, and its number.
    pub lines: Vec<(String, usize)>,
    pub tokens: Vec<Token>,
}

#[derive(Default)]
pub struct Reader {
    scanner: Scanner,
    /// The last headings seen, and their tokens.
    section: (Arc<[String]>, Arc<[Token]>),
}

impl Reader {
    pub fn sentences(&mut self, text: &str, line: usize) -> Vec<Claim> {
        self.scanner.claims(text, line)
    }

    pub fn read(&mut self, fact: &Fact) -> ParsedFact {
        if self.section.0 != fact.headings {
            self.section = (fact.headings.clone(), self.extend(&Arc::default(), &fact.headings.join(", ")));
        }
        let mut context = self.section.1.clone();
        for above in fact.lead.into_iter().chain(fact.table_head.and_then(|head| head.lines().next())) {
            context = self.extend(&context, above);
        }
        let mut passage = ParsedFact::default();
        if fact.kind == BlockKind::Code && (fence(fact.text).is_none() || fact.text.starts_with("    ")) {
            passage.code.push(self.code(fact.text.lines().zip(fact.line..).collect()));
            return passage;
        }
        let (mut lines, mut parents) =
            (fact.text.lines().zip(fact.line..).peekable(), Vec::<(usize, Arc<[Token]>)>::new());
        while let Some((line, number)) = lines.next() {
            let line = unquote(line);
            if let Some(opening) = fence(strip_bullet(line)) {
                let is_closing = |line: &str| {
                    fence(line).is_some_and(|closing| closing.starts_with(opening) && line.trim() == closing)
                };
                let inside = lines
                    .by_ref()
                    .map(|(line, number)| (if fact.text.starts_with('>') { unquote(line) } else { line }, number));
                passage.code.push(self.code(inside.take_while(|(line, _)| !is_closing(line)).collect()));
                continue;
            }
            let mut text = strip_bullet(line).to_owned();
            let continues = |line: &str| {
                !line.trim().is_empty() && strip_bullet(line) == line.trim_start() && fence(line).is_none()
            };
            while let Some((more, _)) = lines.next_if(|(line, _)| continues(unquote(line))) {
                text.extend(["\n", unquote(more).trim_start()]);
            }
            let indent = line.len() - line.trim_start().len();
            parents.truncate(parents.partition_point(|(outer, _)| *outer < indent));
            let (inherited, mut claims) =
                (parents.last().map_or(&context, |(_, tokens)| tokens).clone(), self.scanner.claims(&text, number));
            for claim in &mut claims {
                claim.context = inherited.clone();
            }
            if lines.peek().is_some() && !claims.is_empty() {
                parents.push((indent, self.extend(&inherited, &text)));
            }
            // A block quotation must survive word for word, unless it is a call-out such as "> **Note:**".
            let is_quotation = fact.text.trim_start().starts_with('>')
                && !text.starts_with(['*', '[', '"', '“'])
                && !text.contains(": ");
            if is_quotation && let Some(first) = claims.first_mut() {
                first.mark_as_quotation(&text);
            }
            passage.parts.extend((!claims.is_empty()).then_some(claims));
        }
        passage
    }

    fn extend(&mut self, context: &Arc<[Token]>, text: &str) -> Arc<[Token]> {
        let text = &text[text.ceil_char_boundary(text.len().saturating_sub(300))..];
        let added = self.scanner.claims(text, 0).into_iter().flat_map(|claim| claim.tokens);
        let all: Vec<_> = context.iter().cloned().chain(added).collect();
        all[all.len().saturating_sub(MAX_CONTEXT)..].into()
    }

    fn code(&mut self, mut lines: Vec<(&str, usize)>) -> CodeBlock {
        lines.retain(|(line, _)| !line.trim().is_empty());
        let indent =
            lines.iter().map(|(line, _)| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
        CodeBlock {
            tokens: lines.iter().flat_map(|(line, _)| self.scanner.tokens(line)).collect(),
            lines: lines.into_iter().map(|(line, number)| (line[indent..].trim_end().to_owned(), number)).collect(),
        }
    }
}

/// The marks of a line that opens or closes a fence.
fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (marks, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !info.lines().next().unwrap_or_default().contains('`')).then_some(marks)
}

fn unquote(mut line: &str) -> &str {
    while let Some(rest) = line.trim_start().strip_prefix('>').filter(|rest| !rest.starts_with('=')) {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}
