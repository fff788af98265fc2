//! Which parts of a file must stay loaded: its rules, its everyday commands, and what those lean on.

use itertools::Itertools;

use crate::{
    ops::restructure::placing::cut::tokens,
    text::{
        document::{Block, BlockKind, Document, Force, force::is_firm},
        lexicon::{RULES, STRUCTURE, WordList},
        note::{estimate_tokens, links, plain::is_closed, privacy},
    },
};

static RULE_HEADINGS: WordList = RULES.list("rule_headings");
static COMMAND_HEADINGS: WordList = STRUCTURE.list("command_headings");
static TASK_RUNNERS: WordList = STRUCTURE.list("task_runners");
static BACK_REFERENCES: WordList = STRUCTURE.list("back_references");
static EXPLANATION_OPENERS: WordList = STRUCTURE.list("explanation_openers");
static REGION_STARTS: WordList = STRUCTURE.list("region_starts");
static REGION_ENDS: WordList = STRUCTURE.list("region_ends");

/// A block with more lines is a reference, or a long example.
const MAX_COMMAND_LINES: usize = 45;
const MAX_EXAMPLE_LINES: usize = 12;
/// A reason or passage of this many tokens is reading matter, whatever rule stands in or before it.
const MIN_CONDENSED: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stay {
    Free,
    /// It may go only to where it loads whenever it applies.
    Rule,
    /// A command, an import, or what a tool or a mark of privacy holds in place.
    Fixed,
    /// Another move has it.
    Taken,
}

/// Of a long passage that mostly explains: its opening and the sentences that command, each with what it refers back to.
pub fn gist(document: &Document, at: usize) -> Option<String> {
    let block = &document.blocks[at];
    let least = if is_under_rules(document, at) { 5 * MIN_CONDENSED / 2 } else { MIN_CONDENSED };
    let stands_alone = block.indent() == 0 && !document.has_children(at);
    let is_running_text = matches!(block.kind, BlockKind::Item | BlockKind::Paragraph);
    if !is_running_text || !stands_alone || estimate_tokens(block.text) < least {
        return None;
    }
    let words = block.words();
    let sentences = document.sentences_of(at);
    let mut kept: Vec<_> = sentences.iter().enumerate().map(|(at, one)| at == 0 || one.force > Force::Fact).collect();
    for at in (1..sentences.len()).rev() {
        let opening = sentences[at].text.split_whitespace().take(4).join(" ");
        kept[at - 1] |= kept[at] && BACK_REFERENCES.is_in(&opening);
    }
    let gist = sentences.iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|(one, _)| one.text).join(" ");
    let bullet = &block.text[..block.text.len() - words.len()];
    (is_closed(&gist) && 5 * gist.len() <= 3 * words.len()).then(|| format!("{bullet}{gist}"))
}

/// For each block.
pub fn of(document: &Document) -> Vec<Stay> {
    let text = document.text;
    let mut held: Vec<_> = privacy::marked(document).into_iter().map(|at| document.facts[at].span.clone()).collect();
    let imports = links::imports(text, 0).into_iter().filter(|link| link.target.contains(['/', '.']));
    held.extend(imports.map(|link| link.span).chain(generated_regions(document)));

    let mut stays: Vec<Stay> = Vec::new();
    for (at, block) in document.blocks.iter().enumerate() {
        let is_held = held.iter().any(|span| span.start < block.span.end && block.span.start < span.end);
        let follows_rule = at > 0 && stays[at - 1] == Stay::Rule && !document.blocks[at - 1].is_heading();
        stays.push(match block.kind {
            _ if is_held => Stay::Fixed,
            BlockKind::Field | BlockKind::Other => Stay::Fixed,
            BlockKind::Heading => Stay::Free,
            _ if is_command(document, at) => Stay::Fixed,
            _ if is_under_rules(document, at) || follows_rule && explains(block) => Stay::Rule,
            _ if document.force(at) > Force::Fact => Stay::Rule,
            _ => Stay::Free,
        });
    }
    keep_groups_whole(document, &mut stays);
    stays
}

/// From one comment to the next, if the first opens something. A tool rewrites what stands between.
fn generated_regions(document: &Document) -> Vec<std::ops::Range<usize>> {
    let comments: Vec<_> = document.blocks.iter().filter(|block| block.text.starts_with("<!--")).collect();
    let is_region = |pair: &&[&Block]| REGION_STARTS.is_in(pair[0].text) || REGION_ENDS.is_in(pair[1].text);
    comments.windows(2).filter(is_region).map(|pair| pair[0].span.start..pair[1].span.end).collect()
}

fn is_under_rules(document: &Document, at: usize) -> bool {
    // A file's own title, such as "Development guidelines", is above everything.
    let above: Vec<_> = document.headings_above(at).collect();
    let is_title = |heading: &&usize| above.len() > 1 && Some(**heading) == document.title_block();
    let mut titles = above.iter().filter(|heading| !is_title(heading)).map(|heading| document.blocks[*heading].words());
    let is_long_example =
        document.blocks[at].kind == BlockKind::Code && document.blocks[at].text.lines().count() > 2 * MAX_EXAMPLE_LINES;
    !is_long_example && titles.any(|title| RULE_HEADINGS.is_in(title) || is_firm(title))
}

fn is_command(document: &Document, at: usize) -> bool {
    let block = &document.blocks[at];
    let runs_a_tool =
        |code: &str| code.contains(' ') && TASK_RUNNERS.is_in(code.split_whitespace().next().unwrap_or_default());
    let is_under_commands = document.titles_above(at).next().is_some_and(|title| COMMAND_HEADINGS.is_in(title));
    if block.kind != BlockKind::Code {
        let mut spans = block.text.split('`').skip(1).step_by(2);
        return is_under_commands
            && spans.any(|code| runs_a_tool(code) || block.words().starts_with('`') && code.contains(' '));
    }
    let mut lines = block.text.lines().map(str::trim);
    let language = lines.next().unwrap_or_default().trim_matches(['`', '~']);
    let is_shell = matches!(language, "sh" | "bash" | "zsh" | "shell" | "console" | "powershell");
    let has_runner = (is_shell || language.is_empty()) && lines.any(runs_a_tool);
    is_under_commands && (is_shell || has_runner) && (has_runner || block.text.lines().count() <= MAX_COMMAND_LINES)
        || has_runner && block.text.lines().count() <= MAX_EXAMPLE_LINES
}

/// Whether it only gives the reason for what stands before it, or a short example of that.
fn explains(block: &Block) -> bool {
    let opening = block.words().split_whitespace().next().unwrap_or_default();
    match block.kind {
        BlockKind::Code => block.text.lines().count() <= MAX_EXAMPLE_LINES,
        BlockKind::Paragraph if estimate_tokens(block.text) >= MIN_CONDENSED => false,
        BlockKind::Paragraph => EXPLANATION_OPENERS.is_in(opening),
        _ => false,
    }
}

/// An item stays with its sub-items, a procedure with all its steps, and a list with a lead-in that commands.
fn keep_groups_whole(document: &Document, stays: &mut [Stay]) {
    let is_step = |at: usize| document.blocks[at].is_numbered() && document.blocks[at].indent() == 0;
    let mut start = 0;
    while start < stays.len() {
        let belongs = |at: &usize| document.top_of(*at) == start || is_step(start) && is_step(document.top_of(*at));
        let group = start..(start + 1..stays.len()).find(|at| !belongs(at)).unwrap_or(stays.len());
        let staying = group.clone().filter(|at| stays[*at] != Stay::Free);
        let is_plain_list = stays[start] == Stay::Free
            && document.blocks[start].kind != BlockKind::Item
            && group.clone().all(|at| !is_step(at) && document.blocks[at].indent() == 0);
        // A few rules stay behind from a long list or table.
        let is_split = is_plain_list && 3 * tokens(document, staying.clone()) < tokens(document, group.clone());
        let firmest = if staying.clone().any(|at| stays[at] == Stay::Fixed) { Stay::Fixed } else { Stay::Rule };
        if !is_split && staying.count() > 0 {
            stays[group.clone()].fill(firmest);
        }
        start = group.end;
    }
}
