//! Which parts of a file must stay loaded: its rules, its everyday commands, and what those lean on.

use std::collections::HashSet;

use super::layout::Layout;
use crate::{
    store::reach::statements,
    text::note::privacy,
    text::{
        claims::rules::{is_firm, is_rule},
        note::{
            elements::{Element, ElementKind, sentences},
            estimate_tokens,
            facts::{Outline, strip_bullet},
            links,
        },
        phrases,
    },
};

/// Under a heading with one of these, a plain statement such as "two spaces in YAML" is a rule too.
const RULE_HEADINGS: &str = "rule rules convention conventions style guidelines policy policies principles standards \
    boundaries constraints requirements gotchas gotcha traps pitfalls checklist mandatory required critical important \
    safety do dont never always before preferences practices naming etiquette quality instructions commit commits";
const RULE_HEADINGS_UNSPACED: [&str; 11] =
    ["风格", "策略", "红线", "纪律", "规范", "规则", "约定", "原则", "注意", "規約", "ルール"];
/// Wherever they stand, even within an HTML tag's marks.
const DEMANDS: &str = "never must nigdy zawsze mai nooit altijd aldrig alltid asla";
/// Milder than what makes a rule elsewhere, since a rule that is missed here stops being loaded.
const DEMANDS_UNSPACED: [&str; 15] = [
    "ないこと",
    "ください",
    "마세요",
    "마십시오",
    "하세요",
    "off limits",
    "须",
    "禁",
    "勿",
    "不能",
    "不可",
    "只能",
    "只许",
    "优先",
    "应当",
];
/// A block of shell under one of these is what the agent runs every day.
const COMMAND_HEADINGS: &str = "command commands build building test tests testing run running start quickstart \
    development dev lint linting format formatting scripts usage workflow";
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

/// Unlike [`phrases::has_any`], it takes no entry for a phrase, since one may be a folder's name such as `my_lib`.
pub fn has_word(text: &str, list: &str) -> bool {
    phrases::words(text).iter().any(|word| list.split_whitespace().any(|entry| entry == word))
}

fn commands(text: &str) -> bool {
    // "When you add a route, register it" commands with any verb.
    let opening =
        strip_bullet(text).trim_start_matches('*').split(' ').take(2).collect::<Vec<_>>().join(" ").to_lowercase();
    let is_occasion = ["when ", "before ", "after ", "if "].iter().any(|word| opening.starts_with(word))
        && (opening.ends_with("ing") || opening.ends_with(" you"));
    is_rule(text)
        || has_word(text, DEMANDS)
        || is_occasion
        || has_word(&opening, "no only")
        || DEMANDS_UNSPACED.iter().any(|word| text.contains(word))
}

/// Of a long passage that mostly explains: its opening and the sentences that command, each with what it refers back to.
pub fn gist(layout: &Layout, at: usize) -> Option<String> {
    let element = &layout.elements[at];
    let least = if is_under_rules(layout, at) { 5 * MIN_CONDENSED / 2 } else { MIN_CONDENSED };
    let stands_alone = element.indent() == 0 && layout.elements.get(at + 1).is_none_or(|next| next.parent != Some(at));
    if !matches!(element.kind, ElementKind::Item | ElementKind::Paragraph)
        || !stands_alone
        || estimate_tokens(element.text) < least
    {
        return None;
    }
    let words = element.words();
    let all: Vec<_> = sentences(words).into_iter().map(|span| &words[span]).collect();
    let mut kept: Vec<_> = all.iter().enumerate().map(|(at, sentence)| at == 0 || commands(sentence)).collect();
    for at in (1..all.len()).rev() {
        let opening = all[at].split_whitespace().take(4).collect::<Vec<_>>().join(" ");
        kept[at - 1] |= kept[at] && has_word(&opening, "this that it its these those they them so otherwise instead");
    }
    let gist =
        Vec::from_iter(all.iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|(sentence, _)| *sentence)).join(" ");
    let is_closed = ["**", "`"].iter().all(|mark| gist.matches(mark).count().is_multiple_of(2));
    let bullet = &element.text[..element.text.len() - words.len()];
    (is_closed && 5 * gist.len() <= 3 * words.len()).then(|| format!("{bullet}{gist}"))
}

/// The first line of each element that holds a rule, which no write may unload.
pub fn rule_lines(text: &str) -> HashSet<usize> {
    statements(text).iter().filter(|statement| statement.is_rule).map(|rule| rule.lines.0).collect()
}

/// For each element.
pub fn of(layout: &Layout, text: &str) -> Vec<Stay> {
    let outline = Outline::of(text);
    let mut held: Vec<_> =
        privacy::marked(text, &outline).into_iter().map(|at| outline.facts[at].span.clone()).collect();
    held.extend(
        links::imports(text, 0).into_iter().filter(|link| link.target.contains(['/', '.'])).map(|link| link.span),
    );
    held.extend(generated_regions(layout));

    let rule_lines = rule_lines(text);

    let mut stays: Vec<Stay> = Vec::new();
    for (at, element) in layout.elements.iter().enumerate() {
        let is_held = held.iter().any(|span| span.start < element.span.end && element.span.start < span.end);
        let follows_rule = at > 0 && stays[at - 1] == Stay::Rule && !layout.elements[at - 1].is_heading();
        stays.push(match element.kind {
            _ if is_held => Stay::Fixed,
            ElementKind::Field | ElementKind::Other => Stay::Fixed,
            ElementKind::Heading(_) => Stay::Free,
            _ if is_command(layout, at) => Stay::Fixed,
            _ if is_under_rules(layout, at) || follows_rule && explains(element) => Stay::Rule,
            _ if rule_lines.contains(&element.line) => Stay::Rule,
            ElementKind::Item | ElementKind::Paragraph if commands(element.text) => Stay::Rule,
            _ => Stay::Free,
        });
    }
    keep_groups_whole(layout, &mut stays);
    stays
}

/// From one comment to the next, if the first opens something. A tool rewrites what stands between.
fn generated_regions(layout: &Layout) -> Vec<std::ops::Range<usize>> {
    let comments: Vec<_> = layout.elements.iter().filter(|element| element.text.starts_with("<!--")).collect();
    let is_region = |pair: &&[&Element]| has_word(pair[0].text, "begin start") || has_word(pair[1].text, "end");
    comments.windows(2).filter(is_region).map(|pair| pair[0].span.start..pair[1].span.end).collect()
}

fn is_under_rules(layout: &Layout, at: usize) -> bool {
    let titles: Vec<_> = layout.titles_above(at).collect();
    // A file's own title, such as "Development guidelines", is above everything.
    let is_title = layout.elements.iter().filter(|element| element.kind == ElementKind::Heading(1)).nth(1).is_none();
    let own = &titles[..titles.len().saturating_sub(usize::from(is_title && titles.len() > 1))];
    let is_long_example = layout.elements[at].kind == ElementKind::Code
        && layout.elements[at].text.lines().count() > 2 * MAX_EXAMPLE_LINES;
    !is_long_example
        && own.iter().any(|title| {
            has_word(title, RULE_HEADINGS)
                || RULE_HEADINGS_UNSPACED.iter().any(|word| title.contains(word))
                || is_firm(title)
        })
}

fn is_command(layout: &Layout, at: usize) -> bool {
    const RUNNERS: &str =
        "npm pnpm yarn bun npx make just task cargo go uv poetry pytest mise bundle dotnet mvn gradle gradlew";
    let element = &layout.elements[at];
    let runs_a_tool =
        |code: &str| code.contains(' ') && has_word(code.split_whitespace().next().unwrap_or_default(), RUNNERS);
    let is_under_commands =
        layout.titles_above(at).next().is_some_and(|title| has_word(title, COMMAND_HEADINGS) || title.contains("命令"));
    if element.kind != ElementKind::Code {
        let mut spans = element.text.split('`').skip(1).step_by(2);
        return is_under_commands
            && spans.any(|code| runs_a_tool(code) || element.words().starts_with('`') && code.contains(' '));
    }
    let mut lines = element.text.lines().map(str::trim);
    let language = lines.next().unwrap_or_default().trim_matches(['`', '~']);
    let is_shell = matches!(language, "sh" | "bash" | "zsh" | "shell" | "console" | "powershell");
    let has_runner = (is_shell || language.is_empty()) && lines.any(runs_a_tool);
    is_under_commands && (is_shell || has_runner) && (has_runner || element.text.lines().count() <= MAX_COMMAND_LINES)
        || has_runner && element.text.lines().count() <= MAX_EXAMPLE_LINES
}

/// Whether it only gives the reason for what stands before it, or a short example of that.
fn explains(element: &Element) -> bool {
    let opening = element.words().split_whitespace().next().unwrap_or_default();
    match element.kind {
        ElementKind::Code => element.text.lines().count() <= MAX_EXAMPLE_LINES,
        ElementKind::Paragraph if estimate_tokens(element.text) >= MIN_CONDENSED => false,
        ElementKind::Paragraph => {
            has_word(opening, "why this that it these they otherwise because exception except but")
        }
        _ => false,
    }
}

/// An item stays with its sub-items, a procedure with all its steps, and a list with a lead-in that commands.
fn keep_groups_whole(layout: &Layout, stays: &mut [Stay]) {
    let is_step = |at: usize| {
        layout.elements[at].kind == ElementKind::Item && layout.elements[at].text.starts_with(char::is_numeric)
    };
    let mut start = 0;
    while start < stays.len() {
        let belongs = |at: &usize| layout.top_of(*at) == start || is_step(start) && is_step(layout.top_of(*at));
        let group = start..(start + 1..stays.len()).find(|at| !belongs(at)).unwrap_or(stays.len());
        let staying = group.clone().filter(|at| stays[*at] != Stay::Free);
        let is_plain_list = stays[start] == Stay::Free
            && layout.elements[start].kind != ElementKind::Item
            && group.clone().all(|at| !is_step(at) && layout.elements[at].indent() == 0);
        // A few rules stay behind from a long list or table.
        let is_split = is_plain_list && 3 * layout.tokens(staying.clone()) < layout.tokens(group.clone());
        let firmest = if staying.clone().any(|at| stays[at] == Stay::Fixed) { Stay::Fixed } else { Stay::Rule };
        if !is_split && staying.count() > 0 {
            stays[group.clone()].fill(firmest);
        }
        start = group.end;
    }
}
