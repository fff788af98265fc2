//! Asks whether two repositories are one project, where the evidence is mixed. Until then they are kept apart.

use std::path::PathBuf;

use serde::Serialize;

use super::{attach::AttachPlan, commit_choice};
use crate::{
    store::{
        Fingerprint, Likeness, Project, Store, Transaction,
        history::{Actor, OperationId, OperationKind},
        sharing::{
            carried::{self, Carried, OwnMemory},
            unconfirmed::Unconfirmed,
        },
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
        files,
        hash::Hash,
    },
};

#[derive(Debug, Clone, Serialize)]
pub struct ProjectQuestion {
    pub id: String,
    /// The id of the project that is asked about.
    pub project: String,
    pub path: PathBuf,
    /// Of the other repository.
    pub remote: Option<String>,
    pub text: String,
    /// What the project gets if the two are one.
    pub at_stake: Vec<String>,
    #[serde(skip)]
    stored_id: String,
    #[serde(skip)]
    other: Fingerprint,
    /// The project of the other repository, if that was at the same path before.
    #[serde(skip)]
    predecessor: Option<Project>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Same,
    Apart,
}

#[derive(Debug, Serialize)]
pub struct Answered {
    pub operation: Option<OperationId>,
    pub message: String,
}

impl ProjectQuestion {
    pub fn how_to_answer(&self) -> String {
        let (id, at_stake) = (&self.id, self.at_stake.join(" and "));
        format!("If so, `brain projects same {id}` gives it {at_stake}. If not: `brain projects apart {id}`.")
    }

    /// Whether it is about a stranded project, whose path another has now.
    pub fn is_about(&self, stranded: &str) -> bool {
        self.predecessor.as_ref().is_some_and(|old| old.id == stranded)
    }

    fn new(store: &Store, project: &Project, other: Fingerprint, old: Option<&Project>, at_stake: String) -> Self {
        let (place, own, theirs) = (store.paths.tilde(&project.path), project.repository.describe(), other.describe());
        let text = match old {
            None => format!("Is {place} ({own}) the same project as {theirs}?"),
            Some(_) => format!("Is {place} ({own}) the project that was there before ({theirs})?"),
        };
        Self {
            id: Hash::of_parts(&[&project.stored_id, &format!("{:?}", other.portable())]).short(6),
            project: project.id.clone(),
            path: project.path.clone(),
            remote: other.remote.clone(),
            text,
            at_stake: vec![at_stake],
            stored_id: project.stored_id.clone(),
            other,
            predecessor: old.cloned(),
        }
    }
}

/// The questions that wait for an answer. An agent is given none, since they name other projects.
pub fn open(store: &Store) -> Vec<ProjectQuestion> {
    if store.actor != Actor::Person || !store.discovers {
        return Vec::new();
    }
    let trunk_folders = files::names_in(&store.trunk().dir.join("projects"));
    let folder_of =
        |project: &Project| trunk_folders.iter().find(|name| Project::key(name) == Project::key(&project.id));
    let (copies, carried) = (carried::copies(store), Carried::file(store).peek().unwrap_or_default());
    let (all, choices) = (&store.projects.open, &store.projects.choices);
    let (unconfirmed, unknown) = (Unconfirmed::load(store), Fingerprint::UNKNOWN);
    let mut questions = Vec::<ProjectQuestion>::new();
    for project in all.iter().filter(|project| !project.is_gone) {
        let in_folder = format!("the notes in projects/{}/", project.stored_id);
        let mut doubts = Vec::from_iter(project.rival.as_ref().map(|rival| (rival, in_folder)));
        if let withheld @ 1.. = unconfirmed.withheld_from(project).len() {
            doubts.push((&unknown, format!("{} that came from there", count(withheld, "note"))));
        }
        for other in all.iter().filter(|other| other.path != project.path) {
            let is_unsure = || project.likeness(&other.repository) == Likeness::Unsure;
            if other.place() == project.path {
                let has_memory = other.replaced.as_ref().is_some_and(|replaced| !replaced.memory.is_empty());
                let may_be_it =
                    || is_unsure() || !other.repository.has_evidence() || !project.repository.has_evidence();
                if choices.is_undecided(other) && (has_memory || folder_of(other).is_some() && may_be_it()) {
                    let (repository, at_stake) = (other.repository.clone(), "that one's memory".into());
                    questions.push(ProjectQuestion::new(store, project, repository, Some(other), at_stake));
                }
            } else if other.name == project.name
                && !other.is_gone
                && let Some(folder) = folder_of(other).filter(|folder| !project.owns_folder(folder))
                && is_unsure()
            {
                doubts.push((&other.repository, format!("the notes in projects/{folder}/")));
            }
        }
        if let Some(memory) = (!copies.is_empty()).then(|| OwnMemory::of_claude(store, project)).flatten() {
            let is_synced = carried.tie_of(&memory).is_some();
            // Two that the person has each added here are meant to have a copy each.
            let is_settled = |copy: &str| is_synced && carried.ties.values().any(|tie| tie.copy == copy);
            for (copy, owner) in copies.iter().filter(|_| !carried.is_stopped(&memory)) {
                if memory.likeness(owner) == Likeness::Unsure && !is_settled(copy) {
                    doubts.push((&owner.repository, format!("the synced copy of {}", owner.describe())));
                }
            }
        }
        for (other, at_stake) in doubts.into_iter().filter(|(other, _)| !choices.is_apart(project, other)) {
            let is_asked = |asked: &&mut ProjectQuestion| asked.path == project.path && asked.other.matches(other);
            match questions.iter_mut().find(is_asked) {
                Some(question) => question.at_stake.push(at_stake),
                None => questions.push(ProjectQuestion::new(store, project, other.portable(), None, at_stake)),
            }
        }
    }
    questions
}

pub fn answer(store: &Store, id: &str, answer: Answer) -> Result<Answered> {
    store.require_person("say which repositories are one project")?;
    let Some(question) = open(store).into_iter().find(|question| question.id == id) else {
        return Err(Error::new(Code::NotFound, format!("there is no question `{id}`"), "See `brain projects`."));
    };
    let ProjectQuestion { project, stored_id, path, at_stake, other, predecessor, .. } = question;
    if let Some(old) = predecessor {
        let (operation, message) = match answer {
            Answer::Same => {
                AttachPlan::new(store, &old.id, &path)?.commit(store).map(|it| (it.operation, it.sentence()))?
            }
            Answer::Apart => super::attach::leave_behind(store, &old, &stored_id)?,
        };
        return Ok(Answered { operation, message });
    }
    let (title, message) = match answer {
        Answer::Same => (
            format!("Take {project} for {}", other.describe()),
            format!("{project} now has {}. What is synced arrives with `brain sync`.", at_stake.join(" and ")),
        ),
        Answer::Apart => (
            format!("Keep {project} apart from {}", other.describe()),
            format!("{project} stays a project of its own."),
        ),
    };
    let operation = commit_choice(store, Transaction::new(OperationKind::Project, title, Vec::new()), |choices| {
        let answers = if answer == Answer::Same { &mut choices.same } else { &mut choices.apart };
        answers.entry(stored_id).or_default().push(other);
    })?;
    Ok(Answered { operation, message })
}
