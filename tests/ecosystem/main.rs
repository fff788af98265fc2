//! Runs two builds of `brain` on the memory of public repositories, and prints what differs and how right each is.
//!
//! `docs/ecosystem.md` gives the method and the formats.

mod brain;
mod clone;
mod corpus;
mod difference;
mod edits;
mod fates;
mod findings;
mod home;
mod report;
mod sample;
mod score;
mod sentences;
mod slims;
mod survey;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, ValueEnum};

use crate::{
    brain::Brain,
    clone::GitClone,
    corpus::{Repository, Split},
    report::{Observation, Report},
    survey::Survey,
};

/// An error is a sentence for the person who started the run: the cause, then the next step.
type Result<T> = std::result::Result<T, String>;

/// Compare two builds of `brain` on real agent memory
///
/// Exits 0 if they agree, 1 if they differ, and 2 if anything was not measured.
#[derive(Parser)]
struct Options {
    /// The build to compare with
    old: PathBuf,
    /// The build to judge
    new: PathBuf,
    /// A folder of full clones, bare or not, each at OWNER+NAME or OWNER+NAME/repo
    clones: PathBuf,
    /// Only repositories whose name contains this (repeatable)
    #[arg(long, value_name = "TEXT")]
    repo: Vec<String>,
    /// Only this part (repeatable)
    #[arg(long)]
    part: Vec<Part>,
    /// Keep each build's answers here, and reuse them. They quote the repositories, so commit none.
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Print the rows of held-out repositories too. Not for use while tuning.
    #[arg(long)]
    show_held_out: bool,
    /// Instead of comparing, print the findings to label so that each check has N labels in each repository
    #[arg(long, value_name = "N", conflicts_with = "part")]
    sample: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Doctor, coherence and slim, at the pinned commit
    Checkouts,
    /// The losses of replayed commits
    Edits,
    /// Whether a deleted sentence is taken for a rule
    Sentences,
}

impl Part {
    fn observe(self, brain: &Brain, repository: &Repository, clone: &GitClone) -> Result<Observation> {
        match self {
            Self::Checkouts => {
                let survey = Survey::take(brain, repository, clone)?;
                let slims = slims::observe(&survey, repository, clone)?;
                Ok([findings::observe(&survey, repository), slims].into_iter().collect())
            }
            Self::Edits => edits::observe(brain, repository, clone),
            Self::Sentences => sentences::observe(brain, repository, clone),
        }
    }
}

impl Options {
    fn repositories(&self) -> Result<Vec<Repository>> {
        let mut repositories = corpus::load()?;
        repositories.retain(|it| self.repo.is_empty() || self.repo.iter().any(|text| it.name.contains(text)));
        if repositories.is_empty() {
            return Err("no repository matches --repo. Take a name from tests/ecosystem/repositories.jsonl.".into());
        }
        Ok(repositories)
    }

    fn parts(&self) -> impl Iterator<Item = Part> {
        Part::value_variants().iter().copied().filter(|part| self.part.is_empty() || self.part.contains(part))
    }

    fn clone_of(&self, repository: &Repository) -> Result<GitClone> {
        GitClone::find(&self.clones, &repository.name, &repository.commit)
    }

    fn shows_rows_of(&self, repository: &Repository) -> bool {
        self.show_held_out || repository.split() == Split::Tuning
    }
}

fn run(options: &Options) -> Result<ExitCode> {
    let cache = options.cache.as_deref();
    let builds = [Brain::at(&options.old, cache)?, Brain::at(&options.new, cache)?];
    let repositories = options.repositories()?;
    if let Some(wanted) = options.sample {
        for repository in repositories.iter().filter(|it| options.shows_rows_of(it)) {
            sample::print(&builds, repository, &options.clone_of(repository)?, wanted)?;
        }
        return Ok(ExitCode::SUCCESS);
    }

    let mut report = Report::default();
    for (index, repository) in repositories.iter().enumerate() {
        eprintln!("[{}/{}] {}", index + 1, repositories.len(), repository.name);
        let observe = |brain| {
            let clone = options.clone_of(repository)?;
            options.parts().map(|part| part.observe(brain, repository, &clone)).collect::<Result<Observation>>()
        };
        // Both builds are scored on the same repositories, so a failure of either leaves this one out.
        match observe(&builds[0]).and_then(|old| Ok([old, observe(&builds[1])?])) {
            Ok(observations) => report.add(repository, observations, options.shows_rows_of(repository)),
            Err(cause) => report.add_not_measured(repository, &cause),
        }
    }
    print!("{report}");
    Ok(ExitCode::from(report.exit_code()))
}

fn main() -> ExitCode {
    run(&Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}
