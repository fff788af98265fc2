//! `+`: asks for a line, and keeps it as a rule or as a note. In a project, that project comes first.

use crate::{
    ops::{
        notes::remember::{self, Memory},
        restructure::promote::{
            Reach,
            known::Relation,
            rule::{RulePlan, RuleRequest},
        },
    },
    store::reach::Unapproved,
    sys::{error::Result, panics},
    text::document::force,
    tui::{prelude::*, snapshot::Focus},
};

pub fn ask(typed: &str) -> Command {
    Dialog::prompt("Remember", typed, choose).kept_as_draft().into()
}

/// Offers the ways to keep it, with a rule first if it reads as one.
fn choose(typed: String) -> Command {
    Command::read(Lane::Read, move |Snapshot { store, focus, .. }| {
        let project = match focus {
            Focus::One { project, .. } => Some(&**project),
            // Where every project is shown, the one that the console started in is offered.
            _ => Some(&store.projects.working).filter(|_| Reach::usual(store) == Reach::Project),
        };
        let is_rule = store.discovers && force::is_rule(&typed);
        if project.is_none() && !is_rule || typed.trim().is_empty() {
            return Ok(write_note(typed, None));
        }
        let (loaded, recalled) = ("each agent gets it at the start", "found when it is needed");
        let (mut rules, mut notes) = (Vec::new(), Vec::new());
        if let Some(project) = project {
            if Reach::usual(store) == Reach::Project {
                rules.push((format!("A rule for {}", project.name), loaded, plan_rule(typed.clone(), Reach::Project)));
            }
            let folder = store.trunk_folder_of(project);
            notes.push((format!("A note on {}", project.name), recalled, write_note(typed.clone(), Some(folder))));
        }
        rules.push(("A rule for every project".into(), loaded, plan_rule(typed.clone(), Reach::User)));
        notes.push(("A note for every project".into(), recalled, write_note(typed.clone(), None)));
        let (first, rest) = if is_rule { (rules, notes) } else { (notes, rules) };
        Ok(Dialog::picker("Remember it as", first.into_iter().chain(rest), |command| command)
            .or_back_to(ask(&typed))
            .into())
    })
}

/// If the work fails, even by a panic, the line is offered again.
fn or_ask_again(typed: &str, work: impl FnOnce() -> Result<Command>) -> Result<Command> {
    match panics::contain(work).flatten() {
        // The shell asks about an effect that can be approved.
        Err(error) if Unapproved::behind(&error).is_none_or(|refused| refused.if_approved.is_none()) => {
            Ok(ask(typed).and(Command::error(error)))
        }
        other => other,
    }
}

fn write_note(typed: String, project: Option<String>) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        or_ask_again(&typed, || {
            let done = remember::remember(store, &Memory { text: typed.clone(), project, ..Memory::default() })?;
            let said = announce(format!("Remembered in {}.", done.written.note.path), &done.warnings);
            Ok(Command::open_note(done.written.note, None).and(said))
        })
    })
}

/// Writes at once, unless memory says the opposite or nearly the same. Then it shows that, and asks.
fn plan_rule(typed: String, reach: Reach) -> Command {
    Command::read(Lane::Read, move |Snapshot { store, catalog, .. }| {
        or_ask_again(&typed, || {
            let request = RuleRequest { text: typed.clone(), reach, agent: None };
            let plan = RulePlan::new(store, &catalog.reload(store), &request)?;
            if plan.places.is_empty() {
                return Ok(Command::say(format!("Nothing was added. {}", plan.warnings.join(" "))));
            }
            if plan.known.iter().all(|known| known.relation == Relation::Same) {
                return Ok(write_rule(typed.clone(), plan));
            }
            let rows = plan.warnings.iter().map(Row::plain).collect();
            Ok(Dialog::confirm_after("Add the rule all the same?".into(), rows, write_rule(typed.clone(), plan)).into())
        })
    })
}

fn write_rule(typed: String, plan: RulePlan) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        or_ask_again(&typed, || {
            let report = plan.commit(store)?.promoted;
            if report.proposed.submitted.proposal.is_some() {
                return Ok(super::propose::show(store, &report.proposed.submitted));
            }
            let places = Vec::from_iter(report.places.iter().map(|place| place.describe(store))).join("; ");
            let said = announce(format!("Added to {places}. Press u to undo."), &report.warnings);
            Ok(Command::open_note(report.to, report.places.first().map(|place| place.line)).and(said))
        })
    })
}

fn announce(sentence: String, warnings: &[String]) -> Command {
    if warnings.is_empty() {
        Command::say(sentence)
    } else {
        Command::error(format!("{sentence} {}", warnings.join(" ")))
    }
}
