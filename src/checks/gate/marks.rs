//! Marks that change a fact and keep its words: the tick of a task, and strike-through.

use foldhash::{HashMap, HashSet};
use pulldown_cmark::{Event, Tag};

use super::{Class, Finding};
use crate::text::{
    align::FileEdit,
    document::{Block, BlockKind, keys::normalise, markdown},
};

struct Marked<'a> {
    /// The block without its marks.
    plain: String,
    ticks: Vec<bool>,
    struck: Vec<&'a str>,
    line: usize,
}

const BOXES: [&str; 3] = ["[ ]", "[x]", "[X]"];

fn may_have_marks(block: &Block) -> bool {
    match block.kind {
        BlockKind::Item if BOXES.iter().any(|mark| block.text.contains(mark)) => true,
        _ => block.text.contains("~~"),
    }
}

impl<'a> Marked<'a> {
    fn of(block: &Block<'a>) -> Self {
        let text = block.text.trim_start();
        let (mut ticks, mut struck) = (Vec::new(), Vec::new());
        if !may_have_marks(block) {
            return Self { plain: normalise(text, block.kind), ticks, struck, line: block.line };
        }
        for (event, span) in markdown::parser(text).into_offset_iter() {
            match event {
                Event::TaskListMarker(is_ticked) => ticks.push(is_ticked),
                Event::Start(Tag::Strikethrough) if text[span.clone()].starts_with("~~") => {
                    struck.push(text[span].trim_matches('~'))
                }
                _ => {}
            }
        }
        let plain = BOXES.iter().fold(text.replace("~~", ""), |text, mark| text.replace(mark, ""));
        Self { plain: normalise(&plain, block.kind), ticks, struck, line: block.line }
    }
}

/// `blocks` are the positions of the touched blocks of each side.
pub fn compare(edit: &FileEdit, blocks: &[Vec<usize>; 2]) -> Vec<Finding> {
    let [old, new] = [(&edit.old, &blocks[0]), (&edit.new, &blocks[1])].map(|(version, touched)| {
        Vec::from_iter(
            touched.iter().map(|at| &version.document.blocks[*at]).filter(|block| block.kind != BlockKind::Code),
        )
    });
    if old.is_empty() || !old.iter().chain(&new).any(|block| may_have_marks(block)) {
        return Vec::new();
    }
    let [old, new] = [old, new].map(|blocks| Vec::from_iter(blocks.into_iter().map(Marked::of)));
    let twins: HashMap<_, _> = old.iter().map(|block| (&block.plain, block)).collect();
    let was_struck: HashSet<_> = old.iter().flat_map(|block| &block.struck).collect();
    // Struck text may be reworded like any other.
    let [before, after] = [&old, &new].map(|blocks| blocks.iter().map(|block| block.struck.len()).sum::<usize>());
    let mut findings = Vec::new();
    for block in &new {
        let mut report = |class, what, value: &str| {
            findings.push(Finding::new(class, what, value, block.line, &block.plain).in_after());
        };
        let twin = twins.get(&block.plain);
        if after > before || twin.is_some() {
            for text in block.struck.iter().filter(|text| !was_struck.contains(text)) {
                report(Class::Negation, "struck through", text);
            }
        }
        let Some(twin) = twin else { continue };
        if block.struck.len() < twin.struck.len()
            && let Some(text) = twin.struck.first()
        {
            report(Class::Negation, "no longer struck through", text);
        }
        if twin.ticks != block.ticks && twin.ticks.iter().chain(&block.ticks).any(|is_ticked| *is_ticked) {
            report(Class::Opposite, "tick changed", &block.plain);
        }
    }
    findings
}
