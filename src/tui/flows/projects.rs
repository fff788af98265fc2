//! Switching the project that the console shows, settling one that is stranded, and saying whether two are one.

use std::path::PathBuf;

use crate::{
    ops::notes::projects::{
        self, Stranded,
        attach::AttachPlan,
        questions::{self, ProjectQuestion},
    },
    sys::{display::count, order::OrderBy, paths::Paths},
    tui::prelude::*,
};

/// Asks which project to show. Those in which something waits come first.
pub fn choose(context: &Context) -> Command {
    let (waiting, store) = (&context.snapshot.waiting_by_project, context.store());
    let mut projects: Vec<_> = store.projects.open.iter().filter(|project| !project.is_gone).collect();
    projects.order_by_key(|project| std::cmp::Reverse(waiting.get(&project.id)));
    let all = ("All projects", count(projects.len(), "project"), None);
    let each = projects.into_iter().map(|project| {
        let remark = waiting.get(&project.id).map(|waiting| waiting.summary() + " · ").unwrap_or_default();
        (project.id.as_str(), remark + &store.paths.tilde(&project.path), Some(project.clone()))
    });
    let choices = [all].into_iter().chain(each);
    Dialog::picker("Show which project?", choices, |project| Command::Focus(project.map(Box::new), None)).into()
}

/// `at` counts through the stranded projects and then the open questions. Without it, the person picks a project.
pub fn settle_stranded(at: Option<usize>, context: &Context) -> Command {
    let (review, paths) = (context.review.clone().unwrap_or_default(), &context.store().paths);
    let Some(at) = at else {
        let choices = review
            .stranded
            .iter()
            .map(|project| (paths.tilde(&project.path), project.what_is_left(), ask_what_became_of(project, paths)));
        return Dialog::picker("Which stranded project?", choices, |command| command).into();
    };
    match review.stranded.get(at) {
        Some(project) => ask_what_became_of(project, paths),
        None => review.project_questions.get(at - review.stranded.len()).map_or(Command::None, ask_whether_same),
    }
}

fn ask_whether_same(question: &ProjectQuestion) -> Command {
    let record = |answer| {
        let id = question.id.clone();
        Command::write_and_say(Touches::Notes, move |store| Ok(questions::answer(store, &id, answer)?.message))
    };
    let at_stake = question.at_stake.join(" and ");
    let rows = vec![Row::plain(&question.text), Row::plain(format!("Its agents will get {at_stake}."))];
    let confirm = Dialog::confirm_after("Treat the two as one project?".into(), rows, record(questions::Answer::Same));
    let other = question.remote.as_deref().unwrap_or("the one with no remote");
    let choices = [
        ("No, keep them apart".into(), "", record(questions::Answer::Apart)),
        (format!("Yes, it is {other}"), at_stake.as_str(), confirm.into()),
    ];
    Dialog::picker(&format!("Is {} the same project?", question.project), choices, |command| command).into()
}

fn ask_what_became_of(project: &Stranded, paths: &Paths) -> Command {
    let mut choices = Vec::new();
    if let Some(dir) = project.suggestion.clone() {
        choices.push((
            format!("It is now {}", paths.tilde(&dir)),
            "attach its memory there",
            attach(project.id.clone(), dir),
        ));
    }
    let (id, beside) = (project.id.clone(), paths.tilde(project.path.parent().unwrap_or(&project.path)) + "/");
    let ask_for_folder = Dialog::prompt("Its new folder", &beside, |typed| attach(id, typed.trim().into()))
        .completing(Completion::Folders);
    choices.push(("It moved somewhere else".into(), "type the folder", ask_for_folder.into()));
    choices.push(("It is gone for good".into(), "hide it, and delete nothing", hide(project.id.clone())));
    Dialog::picker(&format!("What became of {}?", paths.tilde(&project.path)), choices, |command| command).into()
}

fn hide(id: String) -> Command {
    Command::write_and_say(Touches::Notes, move |store| {
        Ok(format!("Hid {}. Press u to show it again.", projects::hide(store, &id)?.id))
    })
}

fn attach(id: String, dir: PathBuf) -> Command {
    Command::read(Lane::Read, move |Snapshot { store, .. }| {
        let plan = AttachPlan::new(store, &id, &dir)?;
        let (question, effects) = (plan.question(store), plan.effects(store));
        let commit = Command::write_and_say(Touches::Notes, move |store| Ok(plan.commit(store)?.sentence()));
        Ok(Dialog::confirm_after(question, effects.iter().map(Row::plain).collect(), commit).into())
    })
}
