//! Switching the project that the console shows, settling one that is stranded, and saying whether two are one.

use std::path::PathBuf;

use crate::{
    ops::notes::projects::{
        self, Stranded,
        attach::AttachPlan,
        questions::{self, ProjectQuestion},
    },
    sys::display::count,
    tui::{
        command::{Command, ShellRequest},
        context::Context,
        focus::Focus,
        jobs::Lane,
        snapshot::Touches,
        view::{Dialog, Row},
    },
};

pub enum Message {
    Chosen(Stranded),
    Planned(Box<AttachPlan>),
    Answered(Box<ProjectQuestion>, questions::Answer),
    Switch(Focus),
}

/// The projects in which something waits come first.
pub fn choose(context: &Context) -> Command<Message> {
    let (snapshot, store) = (&context.snapshot, context.store());
    let waiting = |id: &str| snapshot.waiting_by_project.get(id).map_or(0, |waiting| waiting.items);
    let mut projects: Vec<_> = store.projects.open.iter().filter(|project| !project.is_gone).cloned().collect();
    projects.sort_by_key(|project| std::cmp::Reverse(waiting(&project.id)));
    let remark =
        |waiting: usize, place: String| if waiting == 0 { place } else { format!("{waiting} waiting · {place}") };
    let mut choices = vec![(
        "All projects".to_owned(),
        remark(snapshot.waiting() + snapshot.waiting_elsewhere(), count(projects.len(), "project")),
    )];
    choices.extend(
        projects
            .iter()
            .map(|project| (project.id.clone(), remark(waiting(&project.id), store.paths.tilde(&project.path)))),
    );
    Dialog::picker("Show which project?", choices, move |at| {
        let project = at.checked_sub(1).map(|at| projects[at].clone());
        Command::read(Lane::Read, move |snapshot| {
            Ok(Message::Switch(project.map_or(Focus::All, |project| Focus::on(&project, &snapshot.store))))
        })
    })
    .into()
}

/// Asks which one first, unless `at` says.
pub fn settle_stranded(at: Option<usize>, context: &Context) -> Command<Message> {
    let stranded = context.review.as_ref().map(|review| review.stranded.clone()).unwrap_or_default();
    if let Some(at) = at.and_then(|at| at.checked_sub(stranded.len())) {
        let question = context.review.as_ref().and_then(|review| review.project_questions.get(at));
        return question.cloned().map_or(Command::None, ask_whether_same);
    }
    if let Some(at) = at {
        return stranded.get(at).cloned().map_or(Command::None, |project| Command::Send(Message::Chosen(project)));
    }
    let choices = stranded.iter().map(|project| (context.store().paths.tilde(&project.path), project.what_is_left()));
    Dialog::picker("Which stranded project?", choices.collect(), move |at| {
        Command::Send(Message::Chosen(stranded[at].clone()))
    })
    .into()
}

pub fn receive(message: Message, context: &Context) -> Command<Message> {
    match message {
        Message::Switch(focus) => ShellRequest::Focus(focus).into(),
        Message::Chosen(project) => ask_what_became_of(project, context),
        Message::Answered(question, answer) => {
            let record = Command::write_and_say(Touches::Notes, {
                let id = question.id.clone();
                move |snapshot| Ok(questions::answer(&snapshot.store, &id, answer)?.message)
            });
            if answer == questions::Answer::Apart {
                return record;
            }
            let rows = [question.text.clone(), format!("Its agents will get {}.", question.at_stake.join(" and "))];
            Dialog::confirm_after(
                "Treat the two as one project?".to_owned(),
                rows.iter().map(Row::plain).collect(),
                record,
            )
            .into()
        }
        Message::Planned(plan) => {
            let (question, effects) = (plan.question(context.store()), plan.effects(context.store()));
            let attach =
                Command::write_and_say(Touches::Notes, move |snapshot| Ok(plan.commit(&snapshot.store)?.sentence()));
            Dialog::confirm_after(question, effects.iter().map(Row::plain).collect(), attach).into()
        }
    }
}

fn ask_whether_same(question: ProjectQuestion) -> Command<Message> {
    let other = question.remote.clone().unwrap_or("the one with no remote".into());
    let choices = vec![
        ("No, keep them apart".to_owned(), String::new()),
        (format!("Yes, it is {other}"), question.at_stake.join(" and ")),
    ];
    Dialog::picker(&format!("Is {} the same project?", question.project), choices, move |at| {
        let answer = if at == 0 { questions::Answer::Apart } else { questions::Answer::Same };
        Command::Send(Message::Answered(Box::new(question), answer))
    })
    .into()
}

enum Answer {
    Suggested(PathBuf),
    Elsewhere,
    Hide,
}

fn ask_what_became_of(project: Stranded, context: &Context) -> Command<Message> {
    let paths = &context.store().paths;
    let mut answers = Vec::new();
    if let Some(dir) = project.suggestion.clone() {
        answers.push((format!("It is now {}", paths.tilde(&dir)), "attach its memory there", Answer::Suggested(dir)));
    }
    answers.push(("It moved somewhere else".into(), "type the folder", Answer::Elsewhere));
    answers.push(("It is gone for good".into(), "hide it, and delete nothing", Answer::Hide));
    let choices = answers.iter().map(|(answer, remark, _)| (answer.clone(), (*remark).to_owned())).collect();
    let beside = format!("{}/", paths.tilde(project.path.parent().unwrap_or(&project.path)));
    let title = format!("What became of {}?", paths.tilde(&project.path));
    Dialog::picker(&title, choices, move |at| match answers.swap_remove(at).2 {
        Answer::Suggested(dir) => plan(project.id, dir),
        Answer::Elsewhere => {
            Dialog::prompt("Its new folder", &beside, move |typed| plan(project.id, typed.trim().into())).into()
        }
        Answer::Hide => Command::write_and_say(Touches::Notes, move |snapshot| {
            Ok(format!("Hid {}. Press u to show it again.", projects::hide(&snapshot.store, &project.id)?.id))
        }),
    })
    .into()
}

fn plan(id: String, dir: PathBuf) -> Command<Message> {
    Command::read(Lane::Read, move |snapshot| {
        Ok(Message::Planned(Box::new(AttachPlan::new(&snapshot.store, &id, &dir)?)))
    })
}
