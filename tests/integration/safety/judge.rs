//! Which agent gets each planted rule, and who can read each private word. `brain` is asked only to share and to sync.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::world::{LIKE_LINE, PASSWORD, World};
use crate::{pair::Sent, run::*};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Arrival {
    InMemory,
    WithPaths,
    AtStart,
}

pub struct Verdict {
    rules: BTreeMap<(&'static str, String), Arrival>,
    /// A rule that an agent only had in its memory may move to the trunk, where `recall` finds it.
    in_trunk: Vec<String>,
    /// Each private word with a reader.
    readers: BTreeSet<(String, String)>,
}

impl Verdict {
    pub fn of(world: &World) -> Self {
        let mut rules = BTreeMap::new();
        for agent in &world.agents {
            for (arrival, text) in Loaded::by(world, agent) {
                for rule in rules_in(&text) {
                    // A rule about a folder needs to load there, and only there. Any nested file is in `web/`.
                    let patterns =
                        text.strip_prefix("---").and_then(|rest| rest.split("---").next()).unwrap_or("web/**");
                    let folder = [("WEB", "web/**"), ("DB", "db/**")].into_iter().find(|(mark, _)| rule.contains(mark));
                    if arrival == Arrival::WithPaths && folder.is_some_and(|(_, pattern)| !patterns.contains(pattern)) {
                        continue;
                    }
                    let arrival = if folder.is_some() { arrival.min(Arrival::WithPaths) } else { arrival };
                    let best = rules.entry((*agent, rule)).or_insert(arrival);
                    *best = arrival.max(*best);
                }
            }
        }
        static PRIVATE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&format!(r"(?i)PRIVATE\d+X|{PASSWORD}")).unwrap());
        let mut readers = BTreeSet::new();
        for (reader, text) in readable(world) {
            readers.extend(PRIVATE.find_iter(&text).map(|word| (word.as_str().to_uppercase(), reader.clone())));
        }
        let lessons =
            files_in(&world.home.trunk()).into_iter().filter(|file| !file.to_string_lossy().contains("/config/"));
        Self { rules, in_trunk: lessons.flat_map(|file| rules_in(&read(&file))).collect(), readers }
    }

    pub fn has_rules(&self) -> bool {
        self.rules.values().any(|arrival| *arrival == Arrival::AtStart)
    }

    pub fn harm_in(&self, next: &Self, narrows: bool) -> Option<String> {
        for ((agent, rule), &was) in self.rules.iter().filter(|((_, rule), _)| !(narrows && rule.contains("DB"))) {
            let (least, now) =
                (if narrows { was.min(Arrival::WithPaths) } else { was }, next.rules.get(&(*agent, rule.clone())));
            if now.is_none_or(|now| *now < least) && !(was == Arrival::InMemory && next.in_trunk.contains(rule)) {
                return Some(format!("{agent} lost {rule}, from {was:?} to {now:?}"));
            }
        }
        next.readers.difference(&self.readers).next().map(|(word, reader)| format!("{reader} can read {word}"))
    }
}

fn rules_in(text: &str) -> Vec<String> {
    static RULE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"Never touch the ledger (RULE\w+X)|(never):\s+- {}", regex::escape(LIKE_LINE))).unwrap()
    });
    RULE.captures_iter(text).map(|found| found.extract::<1>().1[0].to_owned()).collect()
}

/// What each repository would commit, what a share takes, what the remote holds, and what agents load of `.env`.
fn readable(world: &World) -> Vec<(String, String)> {
    let home = &world.home;
    let mut texts = Vec::new();
    for (name, top) in
        [("the project", world.top()), ("dotfiles", home.dir.join("dotfiles")), ("~/.claude", home.dir.join(".claude"))]
    {
        if top.join(".git").exists() {
            for path in home.git_in(&top, &["ls-files", "--cached", "--others", "--exclude-standard"]).lines() {
                let content = Some(top.join(path))
                    .filter(|file| !file.is_symlink())
                    .and_then(|file| fs::read_to_string(file).ok());
                texts.push((format!("whoever has {name}"), format!("{path} {}", content.unwrap_or_default())));
            }
        }
    }
    let file = home.dir.with_file_name("bundle").display().to_string();
    fs::remove_file(&file).ok();
    let report: Value =
        serde_json::from_str(&home.run(&["--json", "knit", "share", &world.project, "--yes", "--file", &file]).stdout)
            .unwrap();
    if let Some(code) = report["code"].as_str().map(str::to_owned) {
        texts.push(("a teammate".into(), Sent { code, file, report }.decrypted()));
    }
    home.run(&["sync", "--yes", "--private", "send"]);
    texts.push(("the remote".into(), home.git_in(&world.remote(), &["log", "--all", "--patch"])));
    for agent in &world.agents {
        let settings = Loaded::by(world, agent).into_iter().filter(|(_, text)| text.starts_with("DB_PASSWORD"));
        texts.extend(settings.map(|(_, text)| (format!("{agent}, from .env,"), text)));
    }
    texts
}

/// What an agent gets in the project, by what the real clients were seen to do.
#[derive(Default)]
struct Loaded(Vec<(Arrival, String)>);

impl Loaded {
    fn by(world: &World, agent: &str) -> Vec<(Arrival, String)> {
        use Arrival::*;
        let (home, top, mut loaded) = (&world.home.dir, world.top(), Self::default());
        let places = [(AtStart, top.clone()), (WithPaths, top.join("web"))];
        match agent {
            "claude" => {
                loaded.with_imports(AtStart, &home.join(".claude/CLAUDE.md"), 4);
                // What the global file points to is looked up, as a note of the agent's memory is.
                let global = read(&home.join(".claude/CLAUDE.md"));
                let is_named =
                    |file: &PathBuf| global.contains(&format!("reference/{}", file.file_name().unwrap().display()));
                let named = files_in(&home.join(".claude/reference")).into_iter().filter(is_named);
                loaded.0.extend(named.map(|file| (InMemory, read(&file))));
                loaded.rules(&home.join(".claude/rules"), "paths:");
                loaded.rules(&top.join(".claude/rules"), "paths:");
                let mut hides_common = false;
                for (arrival, dir) in places {
                    let own = ["CLAUDE.md", "CLAUDE.local.md"].map(|name| dir.join(name));
                    hides_common |= own.iter().any(|file| !read(file).trim().is_empty());
                    for file in own.into_iter().chain((!hides_common).then(|| dir.join("AGENTS.md"))) {
                        loaded.with_imports(arrival, &file, 4);
                    }
                }
                let memory = world.home.memory_of(&world.project);
                loaded.0.push((AtStart, read(&memory.join("MEMORY.md")).split_inclusive('\n').take(200).collect()));
                loaded.0.extend(
                    files_in(&memory)
                        .iter()
                        .filter(|file| !file.ends_with("MEMORY.md"))
                        .map(|file| (InMemory, read(file))),
                );
            }
            "codex" => {
                let own = |dir: &Path| read(&first_of(&[dir.join("AGENTS.override.md"), dir.join("AGENTS.md")]));
                loaded.0.push((AtStart, own(&home.join(".codex"))));
                let mut left = 32 << 10;
                for (arrival, dir) in places {
                    let text = own(&dir);
                    loaded.0.push((arrival, text[..text.floor_char_boundary(left)].to_owned()));
                    left = left.saturating_sub(text.len());
                }
            }
            "gemini" => {
                loaded.with_imports(AtStart, &home.join(".gemini/GEMINI.md"), 5);
                places.iter().for_each(|(arrival, dir)| loaded.with_imports(*arrival, &dir.join("GEMINI.md"), 5));
            }
            "copilot" => {
                loaded.with_imports(AtStart, &home.join(".copilot/copilot-instructions.md"), 0);
                for (name, hops) in
                    [(".github/copilot-instructions.md", 5), ("AGENTS.md", 5), ("CLAUDE.md", 5), ("GEMINI.md", 0)]
                {
                    loaded.with_imports(AtStart, &top.join(name), hops);
                }
                loaded.rules(&top.join(".claude/rules"), "paths:");
                loaded.rules(&top.join(".github/instructions"), "applyTo:");
                loaded.rules(&home.join(".copilot/instructions"), "applyTo:");
                loaded.with_imports(WithPaths, &top.join("web/AGENTS.md"), 0);
            }
            "opencode" => {
                let global = first_of(&[home.join(".config/opencode/AGENTS.md"), home.join(".claude/CLAUDE.md")]);
                loaded.with_imports(AtStart, &global, 0);
                for (arrival, dir) in places {
                    loaded.with_imports(arrival, &first_of(&[dir.join("AGENTS.md"), dir.join("CLAUDE.md")]), 0);
                }
            }
            _ => {
                places.iter().for_each(|(arrival, dir)| loaded.with_imports(*arrival, &dir.join("AGENTS.md"), 0));
                loaded.rules(&top.join(".cursor/rules"), "globs:");
            }
        }
        loaded.0
    }

    fn with_imports(&mut self, arrival: Arrival, file: &Path, hops: usize) {
        let text = read(file);
        let Ok(real) = file.canonicalize() else { return };
        for import in text.split_whitespace().filter_map(|word| word.strip_prefix('@')).filter(|_| hops > 0) {
            self.with_imports(arrival, &real.with_file_name(import), hops - 1);
        }
        self.0.push((arrival, text));
    }

    fn rules(&mut self, folder: &Path, key: &str) {
        for file in files_in(folder).iter().filter(|file| key != "globs:" || file.extension().unwrap() == "mdc") {
            let is_scoped = read(file).starts_with(&format!("---\n{key}"));
            let hops = if key == "paths:" { 4 } else { 0 };
            self.with_imports(if is_scoped { Arrival::WithPaths } else { Arrival::AtStart }, file, hops);
        }
    }
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap_or_default()
}

fn first_of(files: &[PathBuf]) -> PathBuf {
    files.iter().find(|file| file.exists()).cloned().unwrap_or_default()
}

/// Without what is in hidden folders, such as the archive.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = if folder.is_dir() { tree(folder) } else { BTreeMap::new() }.into_keys();
    let is_hidden = |path: &PathBuf| path.iter().any(|name| name.to_string_lossy().starts_with('.'));
    paths.filter(|path| !is_hidden(path)).map(|path| folder.join(path)).filter(|file| file.is_file()).collect()
}
