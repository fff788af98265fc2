//! Finds the scripts and targets that a line of shell runs.

use std::ops::Range;

use super::{Citation, Cited, Markup};
use crate::text::code::targets::Runner;

/// What pnpm, yarn and bun do themselves, whatever the scripts are called.
const BUILT_IN: &[&str] = &[
    "install", "i", "add", "remove", "update", "upgrade", "exec", "dlx", "x", "create", "init", "publish", "pack",
    "link", "audit", "outdated", "why", "list", "version", "config", "setup", "deploy", "prune", "store", "import",
];
/// Options whose value is the next word.
const WITH_VALUE: &[&str] =
    &["--filter", "-F", "--workspace", "workspace", "-C", "--dir", "--prefix", "--cwd", "-f", "-d", "--directory"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommandUse {
    pub runner: Runner,
    /// The words before the target, such as `npm run`.
    pub program: String,
    /// It can mean nothing but a target of this repository. `pnpm vitest` may run a program instead.
    pub is_surely_a_target: bool,
}

pub fn leaves_the_repository(line: &str) -> bool {
    let line = line.trim_start_matches(['$', ' ']);
    ["cd ../", "cd ~", "cd /", "ssh "].iter().any(|start| line.starts_with(start))
}

pub fn in_line(text: &str, span: Range<usize>, markup: Markup) -> Vec<Citation> {
    let line = &text[span.clone()];
    if leaves_the_repository(line) {
        return Vec::new();
    }
    let code = line.split('#').next().unwrap_or_default();
    let mut found = Vec::new();
    let mut start = span.start;
    for command in code.split(['&', ';', '|']) {
        let mut words = Vec::new();
        for word in command.split([' ', '\t']) {
            words.extend((!word.is_empty()).then_some((word, start)));
            start += word.len() + 1;
        }
        let Some((command, span)) = target_of(&words) else { continue };
        let others = further_targets(&command, &words, span.end);
        // The words after a target may be a remark, so only history can tell against them.
        let unsure = CommandUse { is_surely_a_target: false, ..command.clone() };
        found.push(Citation { cited: Cited::Command(command), span, markup });
        found.extend(others.into_iter().map(|span| Citation { cited: Cited::Command(unsure.clone()), span, markup }));
    }
    found
}

/// make and task run each name that follows the first. To the others, those are arguments.
fn further_targets(command: &CommandUse, words: &[(&str, usize)], after: usize) -> Vec<Range<usize>> {
    if !matches!(command.runner, Runner::Make | Runner::Task) {
        return Vec::new();
    }
    let names = words.iter().filter(|(_, start)| *start > after).take_while(|(word, _)| is_name(word));
    names.map(|(word, start)| *start..start + word.len()).collect()
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
        && word.ends_with(char::is_alphanumeric)
        && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
        // The capital of `X:append` stands for any name.
        && !word.split([':', '-']).any(|part| part.len() == 1 && part.starts_with(char::is_uppercase))
}

/// `words` are those of one command, each with its place.
fn target_of(words: &[(&str, usize)]) -> Option<(CommandUse, Range<usize>)> {
    let is_prefix = |word: &str| matches!(word, "$" | ">" | "sudo" | "time") || word.contains('=');
    let mut rest = words.iter().copied().skip_while(|(word, _)| is_prefix(word));
    let (program, _) = rest.next()?;
    let runner = match program {
        "npm" | "pnpm" | "yarn" | "bun" => Runner::Npm,
        "make" => Runner::Make,
        "just" => Runner::Just,
        "task" => Runner::Task,
        _ => return None,
    };
    let (mut has_run, mut is_elsewhere) = (false, false);
    let (target, start) = loop {
        let (word, start) = rest.next()?;
        if WITH_VALUE.contains(&word) || word == "-w" && program == "npm" {
            is_elsewhere |= rest.next()?.0.starts_with(['/', '~', '.', '$']);
        } else if runner == Runner::Npm && !has_run && matches!(word, "run" | "run-script") {
            has_run = true;
        } else if !word.starts_with('-') && !word.contains('=') {
            break (word, start);
        }
    };
    let is_script = has_run
        || match program {
            "npm" => matches!(target, "test" | "start"),
            "bun" if matches!(target, "test" | "build") => false,
            _ => runner != Runner::Npm || !BUILT_IN.contains(&target),
        };
    // "make sure that it builds" is a sentence.
    let is_sentence =
        runner != Runner::Npm && rest.take_while(|(word, _)| word.chars().all(char::is_alphabetic)).count() > 1;
    let is_placeholder = target.starts_with("your-")
        || target.split_once(['-', '_']).is_some_and(|(noun, rest)| {
            rest == "name" && matches!(noun, "script" | "target" | "task" | "recipe" | "command")
        });
    let is_surely_a_target =
        !is_sentence && !is_placeholder && (runner != Runner::Npm || has_run && matches!(program, "npm" | "pnpm"));
    let program = if has_run { format!("{program} run") } else { program.to_owned() };
    (is_name(target) && is_script && !is_elsewhere)
        .then(|| (CommandUse { runner, program, is_surely_a_target }, start..start + target.len()))
}
