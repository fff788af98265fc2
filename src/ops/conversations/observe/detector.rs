//! Detectors: small TOML files, ours and the person's own. None is ever read from a repository.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use crate::{
    store::activity::workspace::Grant,
    sys::{config::Observer as Settings, display::one_line, files, paths::Paths},
};

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/skeleton/detectors");

/// A check that needs no model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    RepeatedFailure,
    SharedFile,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Detector {
    #[serde(skip_deserializing)]
    pub name: String,
    pub about: String,
    /// It has exactly one of a question for the model, a rule, and a pattern for the conversation's turns.
    pub question: Option<String>,
    pub rule: Option<Rule>,
    pub pattern: Option<String>,
    /// What a rule or pattern advises, and how surely.
    pub message: String,
    pub confidence: Option<f64>,
    /// How often a failure must recur.
    pub times: Option<usize>,
    pub at_turn_end: bool,
    /// The model is shown the notes that recall finds, and must cite one.
    pub memory: bool,
    /// What it asks to read and run. Without a grant it gets neither.
    pub reads: Vec<String>,
    pub runs: Vec<String>,
}

impl Detector {
    fn parse(name: &str, text: &str) -> Result<Self, String> {
        let detector: Self = toml::from_str(text).map_err(|cause| one_line(cause.message()))?;
        let kinds = [detector.question.is_some(), detector.rule.is_some(), detector.pattern.is_some()];
        if kinds.into_iter().filter(|has| *has).count() != 1 {
            return Err("it needs exactly one of `question`, `rule` and `pattern`".into());
        }
        if detector.question.is_none() && detector.message.trim().is_empty() {
            return Err("it needs a `message`".into());
        }
        if let Some(Err(cause)) = detector.pattern.as_deref().map(regex::Regex::new) {
            return Err(one_line(&cause.to_string()));
        }
        Ok(Self { name: name.into(), ..detector })
    }

    pub fn asks_for(&self) -> Grant {
        Grant { reads: self.reads.clone(), runs: self.runs.clone() }
    }
}

#[derive(Debug, Default)]
pub struct Detectors {
    pub all: Vec<Detector>,
    /// The files that could not be used, each with the cause.
    pub faults: Vec<String>,
}

impl Detectors {
    /// A file of the person's replaces the shipped one of its name.
    pub fn load(paths: &Paths) -> Self {
        let shipped = SHIPPED
            .files()
            .filter_map(|file| Some((file.path().to_str()?.to_owned(), Ok(file.contents_utf8()?.to_owned()))));
        let dir = paths.config.join("detectors");
        let own = files::names_in(&dir).into_iter().map(|name| {
            let text = files::read_text(&dir.join(&name)).map(Option::unwrap_or_default).map_err(|error| error.message);
            (name, text)
        });
        let mut detectors = Self::default();
        for (file, text) in shipped.chain(own).collect::<BTreeMap<_, Result<String, String>>>() {
            let Some(name) = file.strip_suffix(".toml") else { continue };
            match text.and_then(|text| Detector::parse(name, &text)) {
                Ok(detector) => detectors.all.push(detector),
                Err(cause) => detectors.faults.push(format!("{} is left out: {cause}", paths.tilde(&dir.join(&file)))),
            }
        }
        detectors
    }

    pub fn in_force(paths: &Paths, settings: &Settings, is_turn_over: bool) -> Vec<Detector> {
        let applies =
            |detector: &Detector| !settings.off.contains(&detector.name) && (is_turn_over || !detector.at_turn_end);
        Self::load(paths).all.into_iter().filter(applies).collect()
    }
}
