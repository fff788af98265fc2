//! `projects` and `context`.

use std::path::PathBuf;

use clap::{Args, Subcommand, builder::PossibleValuesParser};

use super::output::{Output, Page, Tone::*};
use crate::{
    agents::{self, AGENTS, Evidence, When, claude},
    ops::{
        context::{self, ContextReport, FileReport, by_agent::RulesByAgent},
        notes::projects::{
            self,
            attach::AttachPlan,
            questions::{self, Answer},
        },
    },
    store::{Catalog, Store},
    sys::{
        display::{clip, count, grouped, shell_word},
        error::{Exit, Result},
        order::OrderBy,
    },
};

/// More files than this that wait for one reason are one line.
const MAX_ALIKE: usize = 3;
/// A file's largest sections are listed if it has more tokens than this.
const LARGE_FILE: usize = 1_000;
const MAX_SECTIONS: usize = 5;

#[derive(Debug, Subcommand)]
pub enum Projects {
    /// Add a folder that no agent has worked in yet, or show a hidden project again
    Add { dir: PathBuf },
    /// Stop showing a project. Nothing of it is deleted
    Hide { id: String },
    /// Move a stranded project's memory to its new folder, or merge it with what is there
    Attach {
        id: String,
        dir: PathBuf,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Answer a question of `brain projects`: the two repositories are one project, and share its memory
    Same { question: String },
    /// Answer a question of `brain projects`: the two repositories are different projects
    Apart { question: String },
}

#[derive(Debug, Args)]
pub struct Context {
    /// Where the agent starts; by default, here
    pub dir: Option<PathBuf>,
    /// Which agent
    #[arg(long, default_value = claude::AGENT.id, value_parser = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.id)))]
    pub agent: String,
    /// Print the text that arrives at the start, and nothing else
    #[arg(long)]
    pub text: bool,
    /// List the rules by agent in use, with the gaps marked
    #[arg(long, conflicts_with_all = ["text", "agent"])]
    pub rules: bool,
}

pub fn run(store: &Store, out: Output, action: Option<Projects>) -> Result<Exit> {
    let answer = |id: &str, answer| out.sum_up(&questions::answer(store, id, answer)?, |done| done.message.clone());
    match action {
        None => out.print(store, &projects::list(store, &Catalog::load(store)), print_list),
        Some(Projects::Add { dir }) => {
            let added = projects::add(store, &dir)?;
            out.say(&added, format!("{} is a project, at {}.", added.id, store.paths.tilde(&added.path)))
        }
        Some(Projects::Hide { id }) => {
            let hidden = projects::hide(store, &id)?;
            let id = &hidden.id;
            out.say(&hidden, format!("Hid {id}. `brain projects add {}` shows it again.", shell_word(id)))
        }
        Some(Projects::Attach { id, dir, yes }) => {
            let plan = AttachPlan::new(store, &id, &dir)?;
            if !yes {
                out.preview(|page| page.lines(Plain, plan.effects(store)));
            }
            out.confirm(yes, &plan.question(store))?;
            let attached = plan.commit(store)?;
            out.show_written(store, &attached, |page| page.lines(Plain, [attached.sentence()]))
        }
        Some(Projects::Same { question }) => answer(&question, Answer::Same),
        Some(Projects::Apart { question }) => answer(&question, Answer::Apart),
    }
}

fn print_list(page: &mut Page, store: &Store, list: &projects::ProjectList) {
    let width = list.projects.iter().map(|project| project.id.chars().count()).max().unwrap_or(0);
    for project in &list.projects {
        page.put(Strong, format!("{:<width$}  ", project.id))
            .put(Plain, format!("{:>11}  ", count(project.notes, "note")))
            .put(Muted, store.paths.tilde(&project.path))
            .line(Warn, if project.stranded { "  stranded" } else { "" });
    }
    for question in &list.questions {
        page.line(Warn, &question.text).say(question.how_to_answer());
    }
    let is_asked = |id: &str| list.questions.iter().any(|question| question.is_about(id));
    for project in list.projects.iter().filter(|project| project.stranded && !is_asked(&project.id)) {
        let id = shell_word(&project.id);
        let place = project.suggestion.as_ref().map(|dir| dir.to_string_lossy());
        let place = place.as_deref().map_or("DIR".into(), shell_word);
        page.say(format!("If {id} moved: `brain projects attach {id} {place}`. If not: `brain projects hide {id}`."));
    }
    if list.projects.is_empty() {
        page.say("No project is known yet. One appears when an agent works in it, or with `brain projects add DIR`.");
    }
    if !list.hidden.is_empty() {
        page.line(Muted, format!("Hidden: {}", list.hidden.join(", ")));
    }
}

pub fn context(store: &Store, out: Output, args: Context) -> Result<Exit> {
    if args.rules {
        return out.print(store, &context::rules(store, args.dir.as_deref())?, print_rules);
    }
    let agent = agents::named(&args.agent).unwrap_or(&claude::AGENT);
    if !args.text {
        super::utility::read_conversations(store)?;
    }
    let report = context::context(store, agent, args.dir.as_deref())?;
    out.show(&report, |page| {
        if args.text {
            return page.verbatim(&report.text);
        }
        page.put(Strong, format!("{} in {}: ", agent.name, store.paths.tilde(&report.dir)));
        page.say(format!("{} at every start, {}", count(report.tokens, "token"), count(report.rules, "rule")));
        print_files(page, store, &report);
    })
}

fn print_rules(page: &mut Page, _: &Store, table: &RulesByAgent) {
    page.put(Strong, "Rules by agent: ").say(table.summary());
    for rules in table.by_file() {
        page.say("").put(Muted, table.heads()).line(Accent, &rules[0].name);
        for rule in rules {
            for (gets, cell) in table.cells(rule) {
                page.put(if gets.is_some_and(|gets| rule.gap && !gets.arrives()) { Bad } else { Muted }, cell);
            }
            page.say(clip(&rule.text, 100));
        }
    }
}

fn print_files(page: &mut Page, store: &Store, report: &ContextReport) {
    for (when, title) in [(When::Start, "At the start"), (When::OnDemand, "On demand"), (When::Never, "Never")] {
        let files: Vec<_> = report.files_that_load(when).collect();
        if !files.is_empty() {
            page.say("").line(Accent, title);
        }
        for alike in files.chunk_by(|a, b| a.reason == b.reason && (a.listed_as.is_none() || a.limit == b.limit)) {
            if when == When::Start && alike[0].listed_as.is_none() || alike.len() <= MAX_ALIKE {
                for file in alike {
                    print_file(page, store, file);
                }
            } else {
                let tokens = size(alike[0], alike.iter().map(|file| file.tokens).sum());
                let name = format!("{} and {} more", alike[0].name, alike.len() - 1);
                page.put(Plain, format!("{tokens:>8}  {name}  ")).line(Muted, &alike[0].reason);
                let (used, unused): (Vec<&FileReport>, Vec<_>) =
                    alike.iter().copied().partition(|file| file.usage.is_some_and(|it| it.times > 0));
                for (file, usage) in used.iter().filter_map(|file| Some((file, file.usage?))) {
                    page.line(Muted, format!("{:>8}    {}: {}", "", file.short_name(), usage.words(store.clock)));
                }
                if let Some(out_of) =
                    unused.iter().filter_map(|file| file.usage).map(|usage| usage.out_of).max().filter(|most| *most > 0)
                {
                    page.line(
                        Muted,
                        format!("{:>8}    {} not used, in up to {}", "", unused.len(), count(out_of, "conversation")),
                    );
                }
                let shared = alike[0].limit.iter().filter(|_| alike[0].listed_as.is_some());
                page.lines(Warn, shared.map(|limit| format!("{:>8}  {limit}", "!")));
            }
        }
    }
    if !report.hooks.is_empty() {
        page.say("").line(Accent, "Hooks, which may add more");
    }
    for (row, file) in agents::listing::NamedHook::rows(&report.hooks) {
        page.put(Plain, format!("{:>8}  {row}  ", "")).line(Muted, store.paths.tilde(file));
    }
    if report.files.iter().any(|file| file.listed_as.is_some() || file.when == When::OnDemand) {
        page.say("").line(Muted, &report.basis);
    }
    if report.files.iter().any(|file| file.evidence == Evidence::Documented) {
        page.say("").line(Muted, "* From the agent's documentation only: it was not seen to do this.");
    }
}

fn size(file: &FileReport, tokens: usize) -> String {
    if file.is_uncounted() { "?".into() } else { grouped(tokens) }
}

fn print_file(page: &mut Page, store: &Store, file: &FileReport) {
    let indent = "  ".repeat(file.depth);
    let (import, mark) =
        (if file.depth > 0 { "@" } else { "" }, if file.evidence == Evidence::Documented { " *" } else { "" });
    page.put(Plain, format!("{:>8}  {indent}{import}{}  ", size(file, file.tokens), file.name))
        .line(Muted, format!("{}{mark}", file.reason));
    page.lines(Muted, file.usage.map(|usage| format!("{:>8}  {indent}  {}", "", usage.words(store.clock))));
    page.lines(Warn, file.caveats().into_iter().map(|caveat| format!("{:>8}  {indent}{caveat}", "!")));
    if file.when == When::Start && file.tokens > LARGE_FILE && file.sections.len() > 1 {
        let mut sections: Vec<_> = file.sections.iter().filter(|section| !section.title.is_empty()).collect();
        sections.order_by_key(|section| std::cmp::Reverse(section.tokens));
        for section in sections.into_iter().take(MAX_SECTIONS) {
            page.line(Muted, format!("{:>8}  {indent}  § {}", grouped(section.tokens), clip(&section.title, 60)));
        }
    }
}
