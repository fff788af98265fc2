//! The demo's repository: a few files, and a history in which one of them moved.

use std::fs;

use git2::{IndexAddOption, Repository, Signature, Time};

use super::Store;
use crate::sys::{
    error::{IoContext, Result},
    files::{self, Durability},
};

const MOVED: (&str, &str) = ("src/worker.js", "src/jobs/worker.js");

impl Store {
    /// Returns whether it was made. One that is there already stays as it is.
    pub fn make_sample_project(&self, contents: &[(String, &[u8])]) -> Result<bool> {
        let top = self.paths.demo_project();
        if top.exists() {
            return Ok(false);
        }
        self.write_sample_files(contents)?;
        let repository = Repository::init(&top)?;
        self.commit_sample(&repository, "Start the shop", 40)?;
        let (from, to) = (top.join(MOVED.0), top.join(MOVED.1));
        files::create_private_dir(to.parent().unwrap_or(&top))
            .and_then(|()| fs::rename(&from, &to))
            .during("move", &from)?;
        self.commit_sample(&repository, "Keep the background jobs together", 6)?;
        Ok(true)
    }

    pub fn write_sample_files(&self, contents: &[(String, &[u8])]) -> Result<()> {
        let top = self.paths.demo_project();
        contents.iter().try_for_each(|(path, bytes)| files::write_private(&top.join(path), bytes, Durability::Lazy))
    }

    fn commit_sample(&self, repository: &Repository, message: &str, days_ago: i64) -> Result<()> {
        let mut index = repository.index()?;
        index.add_all(["*"], IndexAddOption::FORCE, None)?;
        index.write()?;
        let tree = repository.find_tree(index.write_tree()?)?;
        let time = Time::new(self.clock.now().as_second() - days_ago * 86_400, 0);
        let author = Signature::new("Noor", "noor@example.com", &time)?;
        let parent = repository.head().and_then(|head| head.peel_to_commit()).ok();
        repository.commit(Some("HEAD"), &author, &author, message, &tree, &Vec::from_iter(&parent))?;
        Ok(())
    }
}
