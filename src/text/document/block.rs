//! Blocks: the smallest parts that a person would add or take out.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    Document, Fact,
    keys::sentence_key,
    markdown::{Lines, ends_in_colon, strip_bullet, whole_lines},
    setting::leads_of_each,
};
use crate::sys::order::OrderBy;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    Item,
    Paragraph,
    Row,
    Code,
    /// HTML, or a link definition.
    Other,
    /// Neither this nor the kinds below are facts.
    Heading,
    TableHead,
    /// A line of the frontmatter.
    Field,
}

#[derive(Debug, Clone)]
pub struct Block<'a> {
    pub kind: BlockKind,
    /// For a heading, from 1 to 6.
    pub level: Option<usize>,
    /// As written, without the last line ending.
    pub text: &'a str,
    /// Whole lines, with the last ending.
    pub span: Range<usize>,
    pub line: usize,
    /// The position of the heading that it stands under.
    pub section: Option<usize>,
    /// The position of the item, lead-in or table head that it makes no sense without.
    pub parent: Option<usize>,
    /// The position of what introduces it. That is its parent, or a label or paragraph further up which still holds for it.
    pub lead: Option<usize>,
}

impl<'a> Block<'a> {
    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    pub fn is_heading(&self) -> bool {
        self.kind == BlockKind::Heading
    }

    pub fn is_prose(&self) -> bool {
        matches!(self.kind, BlockKind::Item | BlockKind::Paragraph | BlockKind::Row)
    }

    /// An item of a numbered list.
    pub fn is_numbered(&self) -> bool {
        self.kind == BlockKind::Item && self.text.trim_start().starts_with(char::is_numeric)
    }

    /// Its words, without bullet or heading marks.
    pub fn words(&self) -> &'a str {
        match self.kind {
            BlockKind::Heading => self.text.lines().next().unwrap_or_default().trim_matches(['#', ' ']),
            BlockKind::Item => strip_bullet(self.text),
            _ => self.text.trim_start(),
        }
    }

    /// The same for two that differ only in case, spacing, wrapping, emphasis or bullet.
    pub fn key(&self) -> String {
        match self.kind {
            BlockKind::Code => self.text.lines().map(str::trim).collect::<Vec<_>>().join("\n"),
            BlockKind::TableHead => sentence_key(self.text.lines().next().unwrap_or_default()),
            _ => sentence_key(self.words()),
        }
    }
}

impl<'a> Document<'a> {
    /// The position of the last block that starts at this byte or before it.
    pub fn block_at(&self, offset: usize) -> Option<usize> {
        self.blocks.partition_point(|block| block.span.start <= offset).checked_sub(1)
    }

    /// The positions of the blocks that a fact is made of.
    pub fn blocks_of(&self, fact: &Fact) -> Range<usize> {
        let before = |offset: usize| self.blocks.partition_point(|block| block.span.start < offset);
        before(fact.span.start)..before(fact.span.end)
    }

    /// The outermost lead-in, item or table head that a block belongs to, or else itself.
    pub fn top_of(&self, at: usize) -> usize {
        std::iter::successors(Some(at), |at| self.blocks[*at].parent).last().unwrap_or(at)
    }

    /// Some blocks, cut into the groups that have the same top.
    pub fn groups_in(&self, within: Range<usize>) -> Vec<Range<usize>> {
        let positions = Vec::from_iter(within);
        positions
            .chunk_by(|a, b| self.top_of(*a) == self.top_of(*b))
            .map(|group| group[0]..group[0] + group.len())
            .collect()
    }

    /// Whether it has sub-items, rows or a list that make no sense without it.
    pub fn has_children(&self, at: usize) -> bool {
        self.blocks.get(at + 1).is_some_and(|next| next.parent == Some(at))
    }

    /// `nested` has the start and kind of each block inside a list item.
    pub(super) fn split_into_blocks(
        &self,
        body_start: usize,
        lines: &Lines,
        nested: &[(usize, BlockKind)],
    ) -> Vec<Block<'a>> {
        let leads = leads_of_each(&self.facts);
        let mut levels = self.headings.iter().map(|heading| heading.level);
        let mut all: Vec<Block> = Vec::new();
        for (kind, span) in self.block_spans(body_start, nested) {
            let (text, line) = (self.text[span.clone()].trim_end(), lines.number(span.start));
            let level = (kind == BlockKind::Heading).then(|| levels.next()).flatten();
            let mut block = Block { kind, level, text, line, span, section: None, parent: None, lead: None };
            (block.section, block.parent) = (section_of(&block, &all), parent_of(&block, &all));
            if !matches!(kind, BlockKind::Heading | BlockKind::Field) {
                // A table's head has the lead-in of its first row.
                let fact = self.facts.partition_point(|fact| fact.span.end <= block.span.start);
                let lead = leads.get(fact).and_then(|leads| leads.last()).map(|lead| self.facts[*lead].span.start);
                let lead = lead.map(|start| all.partition_point(|other| other.span.start < start));
                let nested_in = block.parent.filter(|at| all[*at].kind != BlockKind::Paragraph);
                block.lead = nested_in.or(lead).filter(|at| *at < all.len());
            }
            all.push(block);
        }
        all
    }

    fn block_spans(&self, body_start: usize, nested: &[(usize, BlockKind)]) -> Vec<(BlockKind, Range<usize>)> {
        let (mut spans, mut at) = (Vec::new(), 0);
        for line in self.text[..body_start].split_inclusive('\n') {
            if !matches!(line.trim(), "" | "---") {
                spans.push((BlockKind::Field, at..at + line.len()));
            }
            at += line.len();
        }
        spans.extend(self.headings.iter().map(|heading| (BlockKind::Heading, heading.span.clone())));
        let mut last_head = None;
        for fact in &self.facts {
            if let Some(head) = fact.table_head.filter(|head| last_head.replace(head.as_ptr()) != Some(head.as_ptr())) {
                let start = self.text[..fact.span.start].rfind(head);
                spans.extend(start.map(|start| (BlockKind::TableHead, start..fact.span.start)));
            }
            match fact.kind {
                BlockKind::Item => spans.extend(self.parts_of_item(fact, nested)),
                kind => spans.push((kind, fact.span.clone())),
            }
        }
        spans.order_by_key(|(_, span)| span.start);
        spans
    }

    /// The item's own text, and each sub-item, paragraph and code block in it. Of several that start on one line, the first counts.
    fn parts_of_item(&self, item: &Fact, nested: &[(usize, BlockKind)]) -> Vec<(BlockKind, Range<usize>)> {
        let nested = &nested[nested.partition_point(|(start, _)| *start < item.span.start)..];
        let mut parts = Vec::new();
        let (mut kind, mut from, mut searched) = (BlockKind::Item, item.span.start, item.span.start);
        for &(start, next_kind) in nested.iter().take_while(|(start, _)| *start < item.span.end) {
            // After a tab, the parser starts a block on the line before it.
            let start = item.span.end - self.text[start..item.span.end].trim_start().len();
            let line_start =
                self.text.get(searched..start).and_then(|passed| passed.rfind('\n')).map(|at| searched + at + 1);
            searched = searched.max(start);
            if let Some(line_start) = line_start.filter(|line_start| *line_start < item.span.end) {
                parts.push((kind, whole_lines(self.text, from..line_start)));
                (kind, from) = (next_kind, line_start);
            }
        }
        parts.push((kind, whole_lines(self.text, from..item.span.end)));
        parts
    }
}

fn section_of(block: &Block, earlier: &[Block]) -> Option<usize> {
    let last = earlier.len().checked_sub(1)?;
    let nearest = if earlier[last].is_heading() { Some(last) } else { earlier[last].section };
    let mut above = std::iter::successors(nearest, |at| earlier[*at].section);
    above.find(|at| !block.is_heading() || earlier[*at].level < block.level)
}

fn parent_of(block: &Block, earlier: &[Block]) -> Option<usize> {
    let last = earlier.len().checked_sub(1)?;
    let is_lead_in = |above: &Block| above.kind == BlockKind::Paragraph && ends_in_colon(above.text);
    let holds_it = |at: &usize| {
        let above = &earlier[*at];
        match block.kind {
            BlockKind::Heading | BlockKind::Field => false,
            BlockKind::Row => above.kind == BlockKind::TableHead,
            _ if above.kind == BlockKind::Item => above.indent() < block.indent(),
            BlockKind::Item => is_lead_in(above) && (*at == last || earlier[*at + 1].kind == BlockKind::Item),
            BlockKind::Code | BlockKind::TableHead => is_lead_in(above) && *at == last,
            _ => false,
        }
    };
    std::iter::successors(Some(last), |at| earlier[*at].parent).find(holds_it)
}
