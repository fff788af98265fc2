//! What Today says of its selected row: a title, and rows of labelled text.

use crate::{
    ops::today::{
        agenda::{Item, Place},
        loads::AgentLoad,
        projects::ProjectLine,
    },
    sys::{
        display::{count, grouped},
        order::OrderBy,
    },
    text::note::plain,
    tui::prelude::*,
};

const MAX_FINDINGS: usize = 20;
const MAX_FILES: usize = 3;

pub fn of_item(theme: &Theme, item: &Item) -> (String, Vec<Row>) {
    let mut lines: Vec<_> = item.preview.iter().map(|(label, words)| (*label, raw(plain::line(words)))).collect();
    if lines.is_empty() {
        lines.extend([&item.title, &item.detail].map(|words| ("", raw(plain::line(words)))));
    }
    let title = match item.place {
        Place::Review | Place::Proposal(_) | Place::Facts | Place::Git(_) | Place::Routine => "Enter opens Review",
        Place::Check(_) | Place::Pairs(_) | Place::Stale => "Enter opens Doctor",
        Place::Slim(_) => "Enter offers to slim it",
        Place::Promotion(_) | Place::Stranded(_) => "Enter asks what to do",
        Place::Typed(_) => "Enter opens Learn, to save or dismiss it",
        Place::Update => "Enter opens System",
    };
    (title.into(), labelled(theme, lines))
}

pub fn of_project(context: &Context, line: &ProjectLine) -> (String, Vec<Row>) {
    let (theme, store) = (context.theme(), context.store());
    let mut lines = Vec::new();
    if !line.waiting.summary().is_empty() {
        let style = if line.waiting.lost_rules > 0 { theme.bad } else { Style::new() };
        lines.push(("to review", text(line.waiting.summary(), style)));
    }
    let mut loads: Vec<_> = line.agents.iter().collect();
    loads.order_by_key(|load| !load.is_incomplete());
    for load in loads {
        let style = if load.is_incomplete() { theme.bad } else { Style::new() };
        lines.push((load.agent.name, text(describe(load), style)));
    }
    if let Some(review) = &context.review {
        let mut points = review.next.iter().filter(|point| point.is_current);
        let point = points.find(|point| point.project.as_ref() == Some(&line.id));
        lines.extend(point.and_then(|point| point.steps.first()).map(|step| ("pick up", raw(plain::line(step)))));
        let findings = review.doctor.findings();
        let own = findings.filter(|it| it.note().is_some_and(|note| store.project_of(&note) == Some(&line.id)));
        for (at, finding) in own.take(MAX_FINDINGS).enumerate() {
            let words = format!("{}:{}: {}", finding.path, finding.line, finding.message);
            lines.push((if at == 0 { "findings" } else { "" }, raw(plain::line(&words))));
        }
    }
    (store.paths.tilde(&line.path), labelled(theme, lines))
}

fn describe(load: &AgentLoad) -> String {
    let mut files: Vec<_> = load.notes.iter().take(MAX_FILES).map(|note| note.path.clone()).collect();
    files.extend((load.notes.len() > MAX_FILES).then(|| format!("{} more", load.notes.len() - MAX_FILES)));
    files.extend((load.listed_tokens > 0).then(|| format!("skills and the like ({})", grouped(load.listed_tokens))));
    let from = if files.is_empty() { String::new() } else { format!(" from {}", files.join(", ")) };
    let loads = format!("{}{from}", count(load.tokens, "token"));
    match load.cut_tokens {
        0 if load.misses_instructions => {
            let name = load.agent.in_projects.files.first().unwrap_or(&"AGENTS.md");
            format!("gets none of this project's instructions. It reads {name}")
        }
        0 => loads,
        cut => format!("{loads}; its limit cuts {} more", grouped(cut)),
    }
}

fn labelled(theme: &Theme, lines: Vec<(&str, Span<'static>)>) -> Vec<Row> {
    let width = lines.iter().map(|(label, _)| label.len() + 2).max().unwrap_or(0);
    let row = |(label, words)| Row::new([words]).after(text(format!("{label:<width$}"), theme.muted));
    lines.into_iter().map(row).collect()
}
