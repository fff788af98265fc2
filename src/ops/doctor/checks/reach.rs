//! Rules that one agent in use gets and another does not. What a limit cuts is left to `load_limit`.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::prelude::*;
use crate::{
    agents::{AGENTS, Agent, is_agents_file},
    checks::secrets::Masker,
    ops::{
        context::by_agent::{Gets, Instructions, Line, global_file},
        doctor::generated,
        restructure::one_source,
    },
    store::{Revision, Scope, Summaries, summaries::fingerprint},
    sys::{display::one_line, files, parallel::InParallel},
    text::{
        claims::{Reader, Rivals, Statement},
        note::is_markdown,
    },
};

pub const CHECK: Check = Check {
    id: "reach",
    title: "Rules that an agent misses",
    finds: "An agent in use that gets none of a project's, a subfolder's or your global instructions, fewer than another, or the \
        opposite",
    why: "Each agent reads files of its own, and none says what it lacks. `brain context --rules` shows the gaps.",
    repair: Some(
        "Adds the missing import. To join the files in one, which the others import or link to, is suggested.",
    ),
    reasons: &[Minor::NamedFile, Minor::StrayFile],
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

const MAX_OPPOSITES: usize = 5;

fn check(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    let in_use = AGENTS.iter().filter(|agent| store.discovers && agent.is_in_use(&store.paths)).collect_vec();
    if in_use.is_empty() {
        return out.skip("no agent's records are here");
    }
    let projects = store.projects.open.iter().filter(|project| !project.is_gone);
    let folders = projects.map(|project| store.folder_of(project)).filter(|dir| !store.paths.home.starts_with(dir));
    let tops: Vec<Option<PathBuf>> = folders.map(Some).chain([None]).collect();
    let table = Summaries::<Vec<Finding>>::open(&store.paths, "doctor-reach");
    let findings_in = |top: &Option<PathBuf>| {
        // Working out what an agent loads is slow, and the only agent misses nothing where it has a file of its own.
        if let ([agent], Some(top)) = (&in_use[..], top)
            && has_main_file(agent, top)
        {
            return Vec::new();
        }
        let instructions = Instructions::load(store, top.as_deref());
        if instructions.are_loaded_by_all() {
            return Vec::new();
        }
        // Whether the files may be joined depends on what git has, and on the files that would be replaced.
        let main_files = |agent: &&'static Agent| match top {
            Some(top) => agent.in_projects.files.iter().map(|name| top.join(name)).collect_vec(),
            None => Vec::from_iter(global_file(store, agent)),
        };
        let files = AGENTS.iter().flat_map(main_files).chain(instructions.files.iter().map(|it| it.real.clone()));
        let state = |file: PathBuf| (store.git_sight(&file) as u8, Revision::of_file(&file), store.note_at(&file));
        let inputs = (instructions.inputs(), fingerprint(files.map(state).collect_vec()));
        table.get_or(top, inputs, || findings(&instructions))
    };
    out.findings.extend(tops.iter().par_flat_map(|top| {
        let mut found = findings_in(top);
        // A project's own gap comes first: its subfolders would each tell of the same agent again.
        if let Some(top) = top.as_deref().filter(|_| found.iter().all(|finding| finding.minor.is_some())) {
            found.extend(subfolders(store, top).into_iter().par_flat_map(|dir| {
                let found = findings_in(&Some(dir.clone()));
                let is_stray = !found.is_empty() && (holds_mostly_pages(&dir) || has_agents_folder(&dir));
                found.into_iter().map(|finding| finding.minor_if(is_stray, Minor::StrayFile)).collect_vec()
            }));
        }
        for finding in found.iter_mut().filter(|finding| finding.repair.is_some()) {
            finding.withheld = top.as_deref().and_then(generated::in_checkout);
            finding.repair.take_if(|_| finding.withheld.is_some());
        }
        found
    }));
}

/// Whether a folder has the agent's first choice of file, such as `CLAUDE.md`, with some text in it.
fn has_main_file(agent: &Agent, dir: &Path) -> bool {
    let read = |name: &&str| files::read(&dir.join(name), files::MAX_NOTE).ok();
    agent.in_projects.files.first().and_then(read).is_some_and(|bytes| !bytes.trim_ascii().is_empty())
}

/// Whether a folder holds one such as `.cursor`, which belongs at the top of a project.
fn has_agents_folder(dir: &Path) -> bool {
    AGENTS.iter().any(|agent| dir.join(format!(".{}", agent.id)).is_dir())
}

/// Whether a folder holds nothing but agents' files, or several other markdown files and more of them than of all else.
fn holds_mostly_pages(dir: &Path) -> bool {
    let names = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let names = names.map(|file| file.file_name().to_string_lossy().into_owned());
    let (pages, others): (Vec<_>, Vec<_>) =
        names.filter(|name| !name.starts_with('.') && !is_agents_file(name)).partition(|name| is_markdown(name));
    others.is_empty() || pages.len() > others.iter().filter(|name| !dir.join(name).is_dir()).count().max(1)
}

/// The folders below the top of a checkout that have instructions of their own, which no other file imports.
fn subfolders(store: &Store, top: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for root in store.roots.iter().filter(|root| root.kind == RootKind::Instructions && root.dir == top) {
        let Scope::Listed { files, .. } = &root.scope else { continue };
        let is_hidden = |path: &str| path.split('/').any(|name| name.starts_with('.'));
        let nested = files.iter().filter(|path| path.contains('/') && is_agents_file(file_name(path)));
        let own = nested.filter(|path| !is_hidden(path) && !exceptions::is_borrowed(root, &root.note(path.as_str())));
        let (imported, own): (Vec<_>, Vec<_>) = own.partition(|path| root.imported.contains(&top.join(path)));
        let own = own.into_iter().filter(|path| imported.iter().all(|other| folder(other) != folder(path)));
        found.extend(own.map(|path| top.join(folder(path))));
    }
    found.into_iter().unique().collect()
}

fn findings(instructions: &Instructions) -> Vec<Finding> {
    let lines = instructions.lines(&instructions.given);
    let mut masker = Masker::default();
    instructions.files.iter().for_each(|file| _ = masker.learn(&file.text));
    let quote = |line: &Line| format!("“{}”", clip(&one_line(&masker.describe(line.text())).replace("**", ""), 60));
    let at = |line: &Line, message: String| match instructions.store.note_at(&line.file.real) {
        Some(note) => Finding::warn(&note, line.statement.lines.0, message),
        None => Finding::at(instructions.store, &line.file.file, message),
    };
    let who = |line: &Line| {
        let getting = instructions.agents.iter().zip(&line.gets).filter(|(_, gets)| gets.arrives());
        in_words(&getting.map(|(agent, _)| agent.name).collect_vec())
    };

    let opposites = opposites(&lines);
    let mut found = Vec::new();
    for [one, other] in opposites.iter().take(MAX_OPPOSITES) {
        let theirs = format!("{}:{}", instructions.name_of(other.file), other.statement.lines.0);
        let message = format!("{} for {}, but {} for {} ({theirs})", quote(one), who(one), quote(other), who(other));
        let withheld = Some("which one holds is for you to say; edit the other".into());
        found.push(Finding { withheld, ..at(one, message) });
    }
    let is_opposed = |line: &Line| opposites.iter().flatten().any(|side| std::ptr::eq(*side, line));

    for gap in [Gets::Missing, Gets::Named] {
        let (mut clauses, mut first) = (Vec::<(Vec<&str>, String, bool)>::new(), None);
        for (position, agent) in instructions.agents.iter().enumerate() {
            let gets_none = instructions.among(&instructions.given[position]).is_empty();
            let missed = lines.iter().filter(|line| line.gets[position] == gap && !is_opposed(line));
            let missed = missed.filter(|line| gets_none || line.is_rule_for_all()).collect_vec();
            let Some(&line) = missed.first() else { continue };
            let files = missed.iter().map(|line| &line.file.file).unique().count();
            let more = if files > 1 { format!(" and {}", count(files - 1, "other file")) } else { String::new() };
            let files = format!("{}{more}", instructions.name_of(line.file));
            let rules = match missed.iter().filter(|line| line.statement.is_rule).count() {
                0 => "the text".into(),
                rules => count(rules, "rule"),
            };
            let what = match gap {
                _ if gets_none && instructions.top.is_some() => {
                    let is_subfolder = instructions.top != Some(instructions.place().checkout.top.as_path());
                    let whose = if is_subfolder { "folder" } else { "project" };
                    format!("none of this {whose}'s instructions: {rules} in {files}")
                }
                _ if gets_none => format!("none of your instructions for every project: {rules} in {files}"),
                Gets::Named => format!("only a pointer to {rules} in {files}"),
                _ => format!("{rules} in {files}, starting with {}", quote(line)),
            };
            first.get_or_insert(line);
            match clauses.iter_mut().find(|(_, known, _)| *known == what) {
                Some((agents, ..)) => agents.push(agent.name),
                None => clauses.push((vec![agent.name], what, gets_none || gap == Gets::Named)),
            }
        }
        let Some(first) = first else { continue };
        let clause = |(agents, what, is_got): &(Vec<&str>, String, bool)| {
            let verb = [["misses", "miss"], ["gets", "get"]][usize::from(*is_got)][usize::from(agents.len() > 1)];
            format!("{} {verb} {what}", in_words(agents))
        };
        let finding = at(first, clauses.iter().map(clause).join("; "));
        found.push(match gap {
            // Whether an agent follows "See CLAUDE.md" is up to its model, and all of the instructions hang on it.
            Gets::Named if instructions.top.is_some() && instructions.is_main(first.file) => {
                let source = instructions.name_of(first.file);
                let advice = format!("make the file that points to {source} a symbolic link to it");
                Finding { withheld: Some(advice), ..finding }
            }
            Gets::Named => finding.minor_if(true, Minor::NamedFile),
            _ if !opposites.is_empty() => {
                Finding { withheld: Some("settle the opposite rules first".into()), ..finding }
            }
            _ => match one_source::plan(instructions, &lines) {
                Ok(plan) => finding
                    .with_repair(Repair::one_source(&plan.source, instructions.top).sure_if(plan.only_adds_imports())),
                Err(error) => Finding { withheld: Some(error.message), ..finding },
            },
        });
    }
    found
}

/// `A, B and C`
fn in_words(names: &[&str]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}

/// The pairs that cannot both hold, and of which no agent gets both.
fn opposites<'a>(lines: &'a [Line<'a>]) -> Vec<[&'a Line<'a>; 2]> {
    let is_apart = |line: &&Line| !line.is_for_one_agent && line.gets.contains(&Gets::Missing);
    let (apart, mut reader) = (lines.iter().filter(is_apart).collect_vec(), Reader::default());
    if apart.iter().map(|line| &line.gets).all_equal() {
        return Vec::new();
    }
    let read = apart.iter().map(|line| Statement::of(&reader.sentences(line.text(), 0))).collect_vec();
    let rivals = Rivals::new(read.iter());
    let mut pairs = Vec::new();
    for (at, own) in read.iter().enumerate() {
        let is_opposite = |other: &usize| {
            let (one, theirs) = (apart[at], apart[*other]);
            let never_meet = one.gets.iter().zip(&theirs.gets).all(|(a, b)| !(a.arrives() && b.arrives()));
            let is_ruled = one.statement.is_rule || theirs.statement.is_rule;
            never_meet && (own.contradicts(&read[*other]) || is_ruled && own.is_turned_round(&read[*other]))
        };
        let other = rivals.of(own, at).map(|(other, _)| other).filter(|other| *other > at).find(is_opposite);
        pairs.extend(other.map(|other| [apart[at], apart[other]]));
    }
    pairs
}
