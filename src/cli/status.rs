//! Prints `status`: the agenda, and a table of the projects.

use super::output::{Page, Tone::*};
use crate::{
    ops::today::{
        agenda::Urgency,
        projects::{self, ProjectLine},
        status::Overview,
    },
    sys::display::{clip, count, grouped},
};

/// Projects that are listed for a person; JSON has them all.
const MAX_PROJECTS: usize = 12;
const TABLE_WIDTH: usize = 120;

/// `project` is the id of the only one that was asked for.
pub fn print_status(page: &mut Page, overview: &Overview, project: Option<&str>) {
    let agenda = &overview.agenda;
    if !agenda.tally.parts().is_empty() {
        page.line(Strong, agenda.tally.parts().join(" · "));
    }
    let width = agenda.items.iter().map(|item| item.id.len()).max().unwrap_or(0);
    for item in &agenda.items {
        let tone = match item.urgency {
            Urgency::High => Bad,
            Urgency::Normal => Accent,
            Urgency::Low => Muted,
        };
        page.put(tone, format!("{:<9}", item.kind)).put(Muted, format!("{:<width$}  ", item.id));
        page.put(Plain, clip(&item.title, 80)).line(Muted, format!("  {}", clip(&item.detail, 60)).trim_end());
    }
    match agenda.items.first() {
        Some(first) => {
            let takes_project = ["brain changes", "brain doctor"].contains(&&*first.command);
            let only = project.filter(|_| takes_project).map(|id| format!(" --project {id}")).unwrap_or_default();
            page.line(Muted, format!("Start with `{}{only}`, or open the console.", first.command))
        }
        None => page.line(Good, format!("Nothing is waiting in {}.", count(overview.notes, "note"))),
    };
    if overview.unread_history {
        page.line(Muted, "Some git history is not read yet, so findings may be missing. `brain doctor` reads it.");
    }
    if !agenda.snoozed.is_empty() {
        let ids: Vec<_> = agenda.snoozed.iter().map(|item| &*item.id).collect();
        page.line(Muted, format!("Snoozed: {}.", ids.join(", ")));
    }
    if !overview.projects.is_empty() {
        print_projects(page.say(""), &overview.projects);
    }
}

fn print_projects(page: &mut Page, all: &[ProjectLine]) {
    let lines = &all[..all.len().min(MAX_PROJECTS)];
    let table = projects::Table::of(lines, TABLE_WIDTH);
    for (at, row) in table.rows.iter().enumerate() {
        let used = row.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1);
        for (column, cell) in row[..used].iter().enumerate() {
            let tone = match at {
                0 => Muted,
                _ if cell.is_bad => Bad,
                _ => Plain,
            };
            page.put(tone, table.padded(column, &cell.text));
        }
        page.say("");
    }
    if all.len() > lines.len() {
        page.line(Muted, format!("and {} more", grouped(all.len() - lines.len())));
    }
    page.line(Muted, "Under each agent are the tokens that it loads at the start.");
}
