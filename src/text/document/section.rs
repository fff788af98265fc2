//! Sections: a heading with all that stands under it, as a range of positions among a document's blocks.

use std::ops::Range;

use super::Document;
use crate::text::lexicon::{STRUCTURE, WordList};

static REGION_STARTS: WordList = STRUCTURE.list("region_starts");
static REGION_ENDS: WordList = STRUCTURE.list("region_ends");

impl<'a> Document<'a> {
    pub fn section_at(&self, heading: usize) -> Range<usize> {
        let blocks = &self.blocks;
        let ends_it = |at: &usize| blocks[*at].is_heading() && blocks[*at].level <= blocks[heading].level;
        heading..(heading + 1..blocks.len()).find(ends_it).unwrap_or(blocks.len())
    }

    /// The sections directly within some blocks.
    pub fn sections_in(&self, within: Range<usize>) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        for at in within.filter(|at| self.blocks[*at].is_heading()) {
            if found.last().is_none_or(|last| last.end <= at) {
                found.push(self.section_at(at));
            }
        }
        found
    }

    /// The file's sections. A title that stands above most of the file is none.
    pub fn main_sections(&self) -> Vec<Range<usize>> {
        let tops = self.sections_in(0..self.blocks.len());
        let within = |top: &Range<usize>| {
            let parts = self.sections_in(top.start + 1..top.end);
            let is_most = 2 * top.len() > self.blocks.len() && parts.len() > 1;
            let is_title = self.blocks[top.start].level == Some(1) && (tops.len() == 1 || is_most);
            if is_title { parts } else { vec![top.clone()] }
        };
        tops.iter().flat_map(within).collect()
    }

    /// The bytes that a tool rewrites: from one comment to the next, if the first opens something or the second ends it.
    pub fn generated_regions(&self) -> Vec<Range<usize>> {
        let comments: Vec<_> = self.blocks.iter().filter(|block| block.text.starts_with("<!--")).collect();
        let regions =
            comments.windows(2).filter(|pair| REGION_STARTS.is_in(pair[0].text) || REGION_ENDS.is_in(pair[1].text));
        regions.map(|pair| pair[0].span.start..pair[1].span.end).collect()
    }

    /// The bytes of some blocks, with the space that follows them.
    pub fn extent(&self, blocks: Range<usize>) -> Range<usize> {
        let start_of = |at: usize| self.blocks.get(at).map_or(self.text.len(), |block| block.span.start);
        start_of(blocks.start)..start_of(blocks.end)
    }

    /// The positions of the headings above a block, the nearest first.
    pub fn headings_above(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.blocks[at].section, |at| self.blocks[*at].section)
    }

    /// Their words.
    pub fn titles_above(&self, at: usize) -> impl Iterator<Item = &'a str> {
        self.headings_above(at).map(|at| self.blocks[at].words())
    }

    /// The heading that stands above all of the text, if one does.
    pub fn title(&self) -> Option<&str> {
        self.has_title.then(|| self.headings[0].title.as_str())
    }

    /// The position of that heading.
    pub fn title_block(&self) -> Option<usize> {
        self.title().and_then(|_| self.block_at(self.headings[0].span.start))
    }
}
