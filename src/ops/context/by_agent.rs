//! Which agent in use gets which rule: of a project's instructions, or of those for every project.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::Serialize;

use crate::{
    agents::{self, AGENTS, Agent, ContextFile, StartingPlace, Wanted},
    checks::secrets::Masker,
    store::{
        RootKind, Scope, Store,
        reach::{Role, Statement, statements},
        summaries::fingerprint,
    },
    sys::{
        checkout::Checkout,
        display::{count, one_line},
        order::Ordered,
        paths::real,
    },
    text::{
        document::Document,
        note::{file_name, privacy::is_local_name},
        similarity::Term,
    },
};

/// A file of fewer bytes that names another agent's is there to send the reader on.
const MAX_SIGNPOST: usize = 1_000;

/// The width of an agent's column.
const COLUMN: usize = 9;

/// Texts that stand in for files, by real path. `None` is a file that is not there.
pub type Texts = BTreeMap<PathBuf, Option<String>>;

/// How a rule reaches an agent at the start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Gets {
    Once,
    /// From more than one file.
    Twice,
    /// It lies past the agent's limit.
    Cut,
    /// The agent cannot import its file, but is told of it.
    Named,
    Missing,
}

impl Gets {
    pub fn arrives(self) -> bool {
        matches!(self, Self::Once | Self::Twice)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Once => "yes",
            Self::Twice => "twice",
            Self::Cut => "cut",
            Self::Named => "named",
            Self::Missing => "NO",
        }
    }
}

/// A sentence, row or code block of the instructions.
pub struct Line<'a> {
    pub file: &'a ContextFile,
    pub statement: Statement,
    /// It, or its section, names an agent that reads the file, so the others need not get it.
    pub is_for_one_agent: bool,
    /// For each agent in use.
    pub gets: Vec<Gets>,
}

impl Line<'_> {
    pub fn text(&self) -> &str {
        &self.file.text[self.statement.span.clone()]
    }

    pub fn is_rule_for_all(&self) -> bool {
        self.statement.is_rule && !self.is_for_one_agent
    }
}

/// The instructions of one project, or those for every project, as the agents in use get them.
pub struct Instructions<'a> {
    pub store: &'a Store,
    /// The top of the project's checkout. `None` for the instructions for every project.
    pub top: Option<&'a Path>,
    pub agents: Vec<&'static Agent>,
    /// For each of them, all that it gets at the start.
    pub given: Vec<Vec<ContextFile>>,
    /// Each file of these instructions, once. A person's own, such as `CLAUDE.local.md`, is none.
    pub files: Vec<ContextFile>,
}

impl<'a> Instructions<'a> {
    pub fn load(store: &'a Store, top: Option<&'a Path>) -> Self {
        let mut agents = agents::to_show(&store.starting_place(top.unwrap_or(&store.paths.home), Wanted::Start));
        agents.retain(|agent| top.is_some() || global_file(store, agent).is_some());
        let mut all = Self { store, top, agents, given: Vec::new(), files: Vec::new() };
        all.given = all.given_with(&Texts::new());
        all.files = all.given.iter().flat_map(|given| all.among(given)).unique_by(|file| &file.real).cloned().collect();
        // The project may have instructions only for an agent that is not in use.
        if all.files.is_empty() && top.is_some() && !all.agents.is_empty() {
            let place = all.place();
            let of = |agent: &&Agent| {
                Vec::from_iter(all.among(&agents::context(agent, &place, Wanted::Start).files).into_iter().cloned())
            };
            all.files = AGENTS.iter().map(of).find(|files| !files.is_empty()).unwrap_or_default();
        }
        all
    }

    pub fn place(&self) -> StartingPlace<'a> {
        self.store.starting_place(self.top.unwrap_or(&self.store.paths.home), Wanted::Start)
    }

    /// What each agent would get if the files had these texts.
    pub fn given_with(&self, texts: &Texts) -> Vec<Vec<ContextFile>> {
        let drafts = texts.iter().map(|(file, text)| (file.clone(), text.as_deref())).collect();
        let place = StartingPlace { drafts: &drafts, ..self.place() };
        self.agents.iter().map(|agent| agents::context(agent, &place, Wanted::Start).files).collect()
    }

    /// Those of an agent's files that belong to these instructions, with what they import.
    pub fn among<'f>(&self, given: &'f [ContextFile]) -> Vec<&'f ContextFile> {
        let is_member = |file: &ContextFile| match self.top {
            Some(top) => file.file.starts_with(top),
            None => self.store.roots.iter().any(|root| {
                root.kind == RootKind::Global && root.read_only.is_none() && root.note_at(&file.real).is_some()
            }),
        };
        let trees = given.chunk_by(|_, next| next.depth > 0);
        let trees = trees.filter(|tree| is_member(&tree[0]) && !is_local_name(&tree[0].file.to_string_lossy()));
        let is_shared = |file: &&ContextFile| {
            self.top.is_none_or(|top| file.file.starts_with(top)) && !is_local_name(&file.file.to_string_lossy())
        };
        trees.flatten().filter(is_shared).filter(|file| !file.text.trim().is_empty()).collect()
    }

    /// Whether every agent loads every file, in which case no text needs reading.
    pub fn are_loaded_by_all(&self) -> bool {
        self.given.iter().all(|given| self.files.iter().all(|file| given.iter().any(|own| own.real == file.real)))
    }

    /// A fingerprint of all that [`Self::lines`] reads.
    pub fn inputs(&self) -> u64 {
        let of_file = |file: &ContextFile| fingerprint((&file.file, &file.real, file.depth, &file.text, &file.kept));
        let lists = self.given.iter().chain([&self.files]).map(|files| files.iter().map(of_file).collect_vec());
        fingerprint((self.agents.iter().map(|agent| agent.id).collect_vec(), lists.collect_vec()))
    }

    /// A file as a person knows it. Of two names in a project, that of the link's target.
    pub fn name_of(&self, file: &ContextFile) -> String {
        self.place().name(if self.top.is_some_and(|top| file.real.starts_with(top)) { &file.real } else { &file.file })
    }

    /// The file in which this agent can import the others.
    pub fn importing_file(&self, agent: &Agent) -> Option<PathBuf> {
        Some(self.top?.join(agent.imports_in?))
    }

    /// Whether it is an agent's main file, such as `CLAUDE.md`, and no rule, imported document or subfolder's file.
    pub fn is_main(&self, file: &ContextFile) -> bool {
        let is_at = |path: PathBuf| real(&path) == file.real;
        match self.top {
            Some(top) => AGENTS.iter().flat_map(|agent| agent.in_projects.files).any(|own| is_at(top.join(own))),
            None if file.depth == 0 => has_main_name(file),
            None => self.agents.iter().filter_map(|agent| global_file(self.store, agent)).any(is_at),
        }
    }

    /// The agents that a file is written for: by its name, or because they load it as their own.
    fn readers_of(&self, file: &ContextFile) -> Vec<&'static Agent> {
        let loading = self.agents.iter().zip(&self.given).filter(|(agent, given)| {
            let is_in_own_folder =
                agent.in_projects.rules.iter().any(|rules| file.file.ancestors().any(|dir| dir.ends_with(rules)));
            (!agent.reads_others_files || is_in_own_folder) && given.iter().any(|own| own.real == file.real)
        });
        let owners = AGENTS.iter().filter(|agent| agent.in_projects.files.iter().any(|own| file.file.ends_with(own)));
        loading.map(|(agent, _)| agent).chain(owners).copied().collect()
    }

    /// The main sections whose heading names a reader of the file, such as "Claude Code hooks" in `CLAUDE.md`.
    pub fn sections_for_one_agent(&self, file: &ContextFile) -> Vec<Range<usize>> {
        let (document, readers) = (Document::of(&file.text), self.readers_of(file));
        let sections = document.main_sections().into_iter();
        let own = sections.filter(|section| agents::is_any_named_in(document.blocks[section.start].words(), &readers));
        own.map(|section| document.extent(section)).collect()
    }

    /// Each thing that the files say, once, with how it reaches agents that are given these files.
    pub fn lines(&self, given: &[Vec<ContextFile>]) -> Vec<Line<'_>> {
        let mut parsed = HashMap::default();
        for file in self.files.iter().chain(given.iter().flatten()) {
            parsed.entry(file.text.as_str()).or_insert_with(|| content_of(&file.text));
        }
        let arrivals = |files: &Vec<ContextFile>| {
            let mut arrivals = HashMap::<Term, Gets>::default();
            for file in files {
                let all = &parsed[file.text.as_str()];
                for (key, statement) in all.iter().unique_by(|(key, _)| key) {
                    let span = &statement.span;
                    let is_cut =
                        file.cut.as_ref().is_some_and(|cut| cut.span.start < span.end && span.start < cut.span.end);
                    let known = arrivals.entry(*key).or_insert(Gets::Cut);
                    if !is_cut {
                        *known = if known.arrives() { Gets::Twice } else { Gets::Once };
                    }
                }
            }
            arrivals
        };
        let arrivals = given.iter().map(arrivals).collect_vec();
        let (mut lines, mut seen, place) = (Vec::new(), HashSet::default(), self.place());
        for file in &self.files {
            let otherwise = |(agent, given): (&&Agent, &Vec<ContextFile>)| {
                let is_named =
                    self.importing_file(agent).is_none() && is_named_in(given, file, &place.name(&file.file));
                if is_named { Gets::Named } else { Gets::Missing }
            };
            let otherwise = self.agents.iter().zip(given).map(otherwise).collect_vec();
            let (own_sections, readers) = (self.sections_for_one_agent(file), self.readers_of(file));
            for (key, statement) in parsed[file.text.as_str()].iter().filter(|(key, _)| seen.insert(*key)) {
                let gets = arrivals.iter().zip(&otherwise).map(|(known, or)| *known.get(key).unwrap_or(or)).collect();
                let is_for_one_agent = agents::is_any_named_in(&file.text[statement.span.clone()], &readers)
                    || own_sections.iter().any(|section| section.contains(&statement.span.start));
                lines.push(Line { file, statement: statement.clone(), is_for_one_agent, gets });
            }
        }
        lines
    }
}

/// The file with an agent's instructions for every project, which may not exist.
pub fn global_file(store: &Store, agent: &Agent) -> Option<PathBuf> {
    let mut roots = store.roots_of_account().filter(|root| root.kind == RootKind::Global && root.read_only.is_none());
    let root = roots.find(|root| root.agent == Some(agent.id))?;
    let Scope::Listed { files, .. } = &root.scope else { return None };
    let usual = files.iter().find(|name| name.ends_with(".md") && name.matches('.').count() == 1)?;
    Some(root.dir.join(usual))
}

/// Whether it is named as an agent's main file is, such as `CLAUDE.md`.
fn has_main_name(file: &ContextFile) -> bool {
    let name = file.file.file_name().unwrap_or_default().to_string_lossy();
    AGENTS.iter().flat_map(|agent| agent.in_projects.files).any(|own| file_name(own) == name)
}

/// Whether one of the files sends its reader to `target`, which has this name.
pub fn is_named_in(files: &[ContextFile], target: &ContextFile, name: &str) -> bool {
    let as_imported = if target.depth > 0 { file_name(name) } else { name };
    let mut others = files.iter().filter(|file| file.real != target.real);
    others.any(|file| (!has_main_name(target) || file.text.len() < MAX_SIGNPOST) && file.text.contains(as_imported))
}

/// Whether an agent that loads both texts would get something twice.
pub fn say_anything_alike(one: &str, other: &str) -> bool {
    let known: HashSet<_> = content_of(one).into_iter().map(|(key, _)| key).collect();
    content_of(other).iter().any(|(key, _)| known.contains(key))
}

/// What a text says, each statement with the key that its copies share. A line of imports says nothing itself.
fn content_of(text: &str) -> Vec<(Term, Statement)> {
    let keyed = |statement: Statement| {
        let written = &text[statement.span.clone()];
        let says_something = matches!(statement.role, Role::Content | Role::IndexLine)
            && !written.split_whitespace().all(|word| word.starts_with('@'));
        // An import's path depends on the file that it stands in.
        let key = if written.contains('@') { statement.identity_without_links } else { statement.identity };
        says_something.then_some((key, statement))
    };
    statements(text).into_iter().filter_map(keyed).collect()
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct RulesByAgent {
    /// The ids of the agents in use.
    pub agents: Vec<&'static str>,
    /// Those for every project, and then the project's.
    pub rules: Vec<RuleReport>,
}

#[derive(Debug, Clone, Serialize)]
pub struct RuleReport {
    pub file: PathBuf,
    pub name: String,
    pub line: usize,
    pub text: String,
    /// By the agent's id. One whose instructions for every project are not in a file is left out of those.
    pub gets: BTreeMap<&'static str, Gets>,
    /// It is for every agent, and one does not get it.
    pub gap: bool,
}

impl RulesByAgent {
    /// For the checkout that a folder is in.
    pub fn of(store: &Store, dir: &Path) -> Self {
        let top = Checkout::around(dir).top;
        let project = (!store.paths.home.starts_with(&top)).then_some(Some(top.as_path()));
        let mut rules = Vec::new();
        for instructions in [None].into_iter().chain(project).map(|top| Instructions::load(store, top)) {
            let mut masker = Masker::default();
            instructions.files.iter().for_each(|file| _ = masker.learn(&file.text));
            let names: HashMap<_, _> =
                instructions.files.iter().map(|file| (&file.real, instructions.name_of(file))).collect();
            for line in instructions.lines(&instructions.given).iter().filter(|line| line.statement.is_rule) {
                rules.push(RuleReport {
                    file: line.file.file.clone(),
                    name: names[&line.file.real].clone(),
                    line: line.statement.lines.0,
                    text: one_line(&masker.describe(line.text())),
                    gets: instructions.agents.iter().map(|agent| agent.id).zip(line.gets.iter().copied()).collect(),
                    gap: line.is_rule_for_all() && line.gets.iter().any(|gets| !gets.arrives()),
                });
            }
        }
        let shown = agents::to_show(&store.starting_place(&top, Wanted::Start));
        Self { agents: shown.iter().map(|agent| agent.id).collect(), rules }
    }

    /// `12 rules, 3 with a gap`
    pub fn summary(&self) -> String {
        let (all, gaps) = (self.rules.len(), self.rules.iter().filter(|rule| rule.gap).count());
        match gaps {
            _ if self.agents.is_empty() => "no agent has run on this machine yet".into(),
            0 => format!("{}, no gap", count(all, "rule")),
            _ => format!("{}, {gaps} with a gap", count(all, "rule")),
        }
    }

    /// The heads of the agents' columns.
    pub fn heads(&self) -> String {
        self.agents.iter().map(|agent| format!("{agent:<COLUMN$}")).join("")
    }

    /// A rule's cell in each column.
    pub fn cells<'a>(&'a self, rule: &'a RuleReport) -> impl Iterator<Item = (Option<Gets>, String)> + 'a {
        let each = self.agents.iter().map(|agent| rule.gets.get(agent).copied());
        let label = |gets: Gets| if gets == Gets::Missing && !rule.gap { "-" } else { gets.label() };
        each.map(move |gets| (gets, format!("{:<COLUMN$}", gets.map_or("?", label))))
    }

    /// The rules of each file, those with a gap first.
    pub fn by_file(&self) -> impl Iterator<Item = Vec<&RuleReport>> {
        self.rules
            .chunk_by(|a, b| a.file == b.file)
            .map(|rules| rules.iter().ordered_by_key(|rule| !rule.gap).collect())
    }
}
