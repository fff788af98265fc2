//! One build of `brain`: runs it, reads its JSON, and keeps its answers for the next run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Result, home::Home};

pub struct Brain {
    binary: PathBuf,
    /// The folder for this binary's answers, named by the hash of its bytes.
    cache: Option<PathBuf>,
}

impl Brain {
    pub fn at(binary: &Path, cache: Option<&Path>) -> Result<Self> {
        let unreadable =
            |error| format!("cannot read {}: {error}. Give the path of a `brain` binary.", binary.display());
        let binary = binary.canonicalize().map_err(unreadable)?;
        let cache = cache.map(|folder| fs::read(&binary).map(|bytes| folder.join(hash(bytes))));
        Ok(Self { cache: cache.transpose().map_err(unreadable)?, binary })
    }

    /// The exit code is not read, since a command that finds something exits 1. A failure has no JSON, or an `error`.
    pub fn ask(&self, home: &Home, args: &[&str]) -> Result<Value> {
        let command = format!("`{} {}`", self.binary.display(), args.join(" "));
        let output = home.command(&self.binary).arg("--json").args(args).output();
        let output = output.map_err(|error| format!("cannot run {command}: {error}. Give a `brain` binary."))?;
        let failure =
            match serde_json::from_str::<Value>(&home.with_relative_paths(&String::from_utf8_lossy(&output.stdout))) {
                Ok(answer) => match answer.get("error") {
                    Some(error) => error.to_string(),
                    None => return Ok(answer),
                },
                Err(_) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            };
        Err(format!("{command} failed ({}): {failure}. Mend that build.", output.status))
    }

    /// What `work` answers, or what it answered to the same `question` in an earlier run.
    pub fn cached<Answer: DeserializeOwned>(
        &self,
        question: &str,
        work: impl FnOnce() -> Result<Value>,
    ) -> Result<Answer> {
        let file = self.cache.as_ref().map(|folder| folder.join(hash(question)));
        let kept = file.as_ref().and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        let answer = match kept {
            Some(answer) => answer,
            None => {
                let answer = work()?;
                file.map_or(Ok(()), |file| keep(&file, &answer))?;
                answer
            }
        };
        serde_json::from_value(answer).map_err(|error| {
            let binary = self.binary.display();
            format!("cannot read what {binary} answered for {question}: {error}. Compare it with snapshots/json.snap.")
        })
    }
}

fn keep(file: &Path, answer: &Value) -> Result<()> {
    let written = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(file, answer.to_string()));
    written.map_err(|error| format!("cannot write {}: {error}. Give another --cache.", file.display()))
}

pub fn hash(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The answer of `brain roots`.
#[derive(Deserialize)]
pub struct Roots {
    roots: Vec<Root>,
}

#[derive(Deserialize)]
struct Root {
    id: String,
    location: String,
}

impl Roots {
    /// The path in the repository of a note that `brain` names by root and path.
    pub fn file(&self, root: Option<&str>, path: &str) -> String {
        let root = self.roots.iter().find(|known| Some(known.id.as_str()) == root);
        let file = root.map_or_else(|| path.to_owned(), |root| format!("{}/{path}", root.location));
        file.trim_start_matches("./").to_owned()
    }
}
