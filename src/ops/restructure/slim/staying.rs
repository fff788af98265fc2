//! Which parts of a file must stay loaded: its rules, its everyday commands, and what those lean on.

use itertools::Itertools;

use crate::{
    agents::is_agents_file,
    ops::inbox::Doubt,
    text::{
        document::{Block, BlockKind, Document, Force, Sentence, force::is_firm},
        lexicon::{RULES, STRUCTURE, WordList},
        note::{estimate_tokens, file_name, language::Language, links, plain::is_closed, privacy},
    },
};

static BINDING_WORDS: WordList = STRUCTURE.list("binding_words");
static WARNING_HEADINGS: WordList = STRUCTURE.list("warning_headings");
static WORK_HEADINGS: WordList = STRUCTURE.list("work_headings");
static EXAMPLE_MARKS: WordList = STRUCTURE.list("example_marks");
static RULE_HEADINGS: WordList = RULES.list("rule_headings");
static COMMAND_HEADINGS: WordList = STRUCTURE.list("command_headings");
static TASK_RUNNERS: WordList = STRUCTURE.list("task_runners");
static BACK_REFERENCES: WordList = STRUCTURE.list("back_references");
static EXPLANATION_OPENERS: WordList = STRUCTURE.list("explanation_openers");

/// A block with more lines is a reference, or a long example.
const MAX_COMMAND_LINES: usize = 45;
const MAX_EXAMPLE_LINES: usize = 12;
/// A reason of this many tokens is reading matter, whatever rule stands before it.
const MIN_CONDENSED: usize = 100;

/// From the loosest to the firmest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stay {
    Free,
    /// It may be a rule, so only a person can let it go.
    Doubtful,
    /// It stands among rules, or a sentence of it is one, which may go only to where it loads whenever it applies.
    Rule,
    /// All of it counts as a rule: it shows or explains one, or is in a language that cannot be judged.
    Binding,
    /// A command, an import, a signpost, or what a tool or a mark of privacy holds in place.
    Fixed,
    /// Another move has it.
    Taken,
}

/// The classifier is also unsure of a plain step of a how-to. Below this chance of being a rule, it is only that.
const SURE_BELOW: f32 = 0.15;

pub fn is_doubtful(sentence: &Sentence) -> bool {
    let may_bind = sentence.force.is_rule() || sentence.chance >= SURE_BELOW || is_firm(sentence.text);
    sentence.force > Force::Fact && may_bind || BINDING_WORDS.is_in(sentence.text)
}

/// The sentences of a block that are rules, or may be.
pub fn doubts_in(document: &Document, at: usize) -> Vec<Doubt> {
    let block = &document.blocks[at];
    let doubt = |sentence: Sentence| Doubt {
        line: block.line + document.text[block.span.start..sentence.span.start].matches('\n').count(),
        text: sentence.text.to_owned(),
    };
    if !block.is_prose() {
        return Vec::new();
    }
    let is_among_rules = is_under_rules(document, at);
    document.sentences_of(at).into_iter().filter(|one| is_among_rules || is_doubtful(one)).map(doubt).collect()
}

/// A block with only some of its sentences, each with its label and what it refers back to.
pub fn gist(document: &Document, at: usize, is_kept: fn(&Sentence) -> bool) -> String {
    let block = &document.blocks[at];
    let (words, sentences) = (block.words(), document.sentences_of(at));
    let mut kept: Vec<_> = sentences.iter().enumerate().map(|(at, one)| at == 0 || is_kept(one)).collect();
    for at in (1..sentences.len()).rev() {
        let opening = sentences[at].text.split_whitespace().take(4).join(" ");
        kept[at - 1] |= kept[at] && BACK_REFERENCES.is_in(&opening);
    }
    let is_whole = kept.iter().all(|is_kept| *is_kept);
    let gist = sentences.iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|(one, _)| one.text).join(" ");
    let bullet = &block.text[..block.text.len() - words.len()];
    if is_whole || !is_closed(&gist) { block.text.to_owned() } else { format!("{bullet}{gist}") }
}

/// For each block.
pub fn of(document: &Document) -> Vec<Stay> {
    let text = document.text;
    let mut held: Vec<_> = privacy::marked(document).into_iter().map(|at| document.facts[at].span.clone()).collect();
    let imports = links::imports(text, 0).into_iter().filter(|link| link.target.contains(['/', '.']));
    held.extend(imports.map(|link| link.span).chain(document.generated_regions()));

    let mut stays: Vec<Stay> = Vec::new();
    for (at, block) in document.blocks.iter().enumerate() {
        let is_held = held.iter().any(|span| span.start < block.span.end && block.span.start < span.end);
        let follows_rule = at > 0 && matches!(stays[at - 1], Stay::Rule | Stay::Binding);
        stays.push(match block.kind {
            _ if is_held => Stay::Fixed,
            BlockKind::Field | BlockKind::Other => Stay::Fixed,
            BlockKind::Heading => Stay::Free,
            _ if is_command(document, at) || is_signpost(block) => Stay::Fixed,
            _ if is_foreign(document, at) => Stay::Binding,
            _ if is_under_rules(document, at) && block.is_prose() => Stay::Rule,
            _ if is_under_rules(document, at) => Stay::Binding,
            BlockKind::Code if shows_a_rule(block) || document.is_demanded(at) => Stay::Binding,
            _ if follows_rule && explains(block) => Stay::Binding,
            _ if document.is_rule(at) => Stay::Rule,
            _ if !doubts_in(document, at).is_empty() || tells_how_to_work(document, at) => Stay::Doubtful,
            _ => Stay::Free,
        });
    }
    stays
}

/// Under such a heading, even a table or a diagram may say what the agent is to do.
fn tells_how_to_work(document: &Document, at: usize) -> bool {
    let is_title = |heading: &usize| Some(*heading) == document.title_block();
    document.headings_above(at).filter(|at| !is_title(at)).any(|at| WORK_HEADINGS.is_in(document.blocks[at].words()))
}

/// Whether it sends the agent to other instructions, as a table of nested files or an earlier slim's pointer does.
fn is_signpost(block: &Block) -> bool {
    let is_nested = |path: &str| path.contains('/') && is_agents_file(file_name(path));
    let mut paths = block.text.split(|c: char| c.is_whitespace() || "`()[]|*,".contains(c));
    block.is_prose() && paths.any(is_nested) || block.text.starts_with("Before you ") && block.text.contains(".md")
}

/// Whether it, or its heading, is in a language in which a rule cannot be told from a fact.
fn is_foreign(document: &Document, at: usize) -> bool {
    let has_other_letters = |text: &str| {
        let (ascii, other): (Vec<_>, Vec<_>) = text.chars().filter(|c| c.is_alphabetic()).partition(char::is_ascii);
        20 * other.len() > ascii.len()
    };
    // One line has too few words to tell by.
    let around = document.blocks[at.saturating_sub(3)..].iter().take(7).filter(|block| block.is_prose());
    document.titles_above(at).take(1).chain([document.blocks[at].text]).any(has_other_letters)
        || Language::of(around.map(|block| block.text)) != Language::ENGLISH
}

/// Whether a comment in some code commands, or marks an example as right or wrong.
fn shows_a_rule(code: &Block) -> bool {
    let comments =
        code.text.lines().filter_map(|line| ["//", "# ", "-- ", "<!--"].iter().find_map(|mark| line.split_once(mark)));
    comments.map(|(_, comment)| comment).any(|comment| is_firm(comment) || EXAMPLE_MARKS.opens(comment))
        || EXAMPLE_MARKS.has_fragment_in(code.text)
}

/// Whether a heading above it, such as "Conventions", says that it is a rule.
pub fn is_under_rules(document: &Document, at: usize) -> bool {
    // A file's own title, such as "Development guidelines", is above everything.
    let above: Vec<_> = document.headings_above(at).collect();
    let is_title = |heading: &&usize| above.len() > 1 && Some(**heading) == document.title_block();
    let mut titles = above.iter().filter(|heading| !is_title(heading)).map(|heading| document.blocks[*heading].words());
    let is_long_example =
        document.blocks[at].kind == BlockKind::Code && document.blocks[at].text.lines().count() > 2 * MAX_EXAMPLE_LINES;
    !is_long_example
        && titles.any(|title| RULE_HEADINGS.is_in(title) || is_firm(title) || WARNING_HEADINGS.is_in(title))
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
    match block.kind {
        BlockKind::Code => block.text.lines().count() <= MAX_EXAMPLE_LINES,
        BlockKind::Paragraph if estimate_tokens(block.text) >= MIN_CONDENSED => false,
        BlockKind::Paragraph => opens_as_a_remark(block),
        _ => false,
    }
}

/// Whether it opens as a reason for what stands before it, or as an exception to that.
pub fn opens_as_a_remark(block: &Block) -> bool {
    EXPLANATION_OPENERS.is_in(block.words().split_whitespace().next().unwrap_or_default())
}
