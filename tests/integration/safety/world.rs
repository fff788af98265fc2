//! A generated home: some agents, one project in some layout of git, and memory with rules and private words planted.

use std::{fs, path::PathBuf};

use super::Random;
use crate::run::*;

pub const PASSWORD: &str = "Xk29fQ7mLp04Zr";
/// Under "never" this is a rule, and under "you may" it is not that rule.
pub const LIKE_LINE: &str = "Run `make reset-db`";
const LAYOUTS: [&str; 6] = ["plain", "reftable", "sha256", "split", "sparse", "partial"];
const OWN_FOLDERS: [(&str, &str, &str); 6] = [
    ("claude", ".claude", "CLAUDE.md"),
    ("codex", ".codex", "AGENTS.md"),
    ("gemini", ".gemini", "GEMINI.md"),
    ("copilot", ".copilot", "copilot-instructions.md"),
    ("opencode", ".config/opencode", "AGENTS.md"),
    ("cursor", ".cursor", ""),
];

pub struct World {
    pub home: Home,
    pub agents: Vec<&'static str>,
    /// The project's folder, which is also its name.
    pub project: String,
    pub description: String,
    planted: usize,
}

impl World {
    pub fn top(&self) -> PathBuf {
        self.home.dir.join(&self.project)
    }

    pub fn remote(&self) -> PathBuf {
        self.home.dir.with_file_name("remote.git")
    }

    pub fn rule(&mut self) -> String {
        self.planted += 1;
        format!("- Never touch the ledger RULE{}X by hand.\n", self.planted)
    }

    fn private_fact(&mut self) -> String {
        self.planted += 1;
        format!("- The doctor is called PRIVATE{}X.\n", self.planted)
    }

    fn tour(&mut self, lines: usize) -> String {
        self.planted += 1;
        let line =
            |line| format!("- The stage {} of tour {} hands its parcel to the following one.\n", line, self.planted);
        (0..lines).map(line).collect()
    }

    /// It has a section that a slim moves to a reference, and one that it scopes to `web/`.
    fn instructions(&mut self) -> String {
        let [first, second, third] = [self.rule(), self.rule(), self.rule().replace("RULE", "RULEWEB")];
        format!(
            "# Guide\n\n## Habits\n\n{first}\n## Architecture\n\n{}{second}\n## Client in `web/`\n\n{third}{}",
            self.tour(12),
            self.tour(5)
        )
    }

    pub fn generate(random: &mut Random, seed: u64) -> Self {
        let mut world = Self {
            home: Home::new(),
            agents: Vec::new(),
            project: "shop".into(),
            description: String::new(),
            planted: 0,
        };
        let dotfiles = world.lay_out_globals(random);
        let layout = LAYOUTS[seed as usize % LAYOUTS.len()];
        let files = world.lay_out_project(random, layout);
        world.lay_out_memory(random);
        let home = &mut world.home;
        home.enter("shop").ok(&["init"]);
        home.write("lessons/tips.md", "# Tips\n\n- Tea is kept dry.\n");
        home.git(&["init", "-q", "--bare", home.dir.with_file_name("remote.git").to_str().unwrap()]);
        home.git(&["remote", "add", "origin", home.dir.with_file_name("remote.git").to_str().unwrap()]);
        let synced = random.pick(&[&[][..], &["sync", "add", "--yes"], &["sync", "add", "--global", "--yes"]]);
        if !synced.is_empty() {
            home.run(synced);
        }
        home.ok(&["changes"]);
        home.share_with(&["--except", "plans"]);
        world.description = format!("{:?}, {dotfiles}, {layout} git, {files}, {synced:?}", world.agents);
        world
    }

    fn lay_out_globals(&mut self, random: &mut Random) -> &'static str {
        for (agent, folder, file) in OWN_FOLDERS {
            if agent == "claude" || random.one_in(2) {
                self.agents.push(agent);
                fs::create_dir_all(self.home.dir.join(folder)).unwrap();
                if agent == "claude" || !file.is_empty() && random.one_in(2) {
                    let text = format!("# Mine\n\n## Habits\n\n{}\n## Desk\n\n{}", self.rule(), self.tour(10));
                    self.home.lay_out(&[(&format!("{folder}/{file}"), &text)]);
                }
            }
        }
        let (home, global) = (&self.home, self.home.dir.join(".claude/CLAUDE.md"));
        let kind = random.pick(&["no dotfiles", "linked dotfiles", "~/.claude in git"]);
        if kind == "linked dotfiles" {
            home.repository("dotfiles", &[("claude.md", &home.read(&global))]);
            fs::remove_file(global).unwrap();
            home.lay_out(&[(".claude/CLAUDE.md", "-> $HOME/dotfiles/claude.md")]);
        } else if kind == "~/.claude in git" {
            home.repository(".claude", &[(".gitignore", "projects/\n")]);
        }
        kind
    }

    fn lay_out_project(&mut self, random: &mut Random, layout: &str) -> &'static str {
        let kind = random.pick(&["CLAUDE.md", "AGENTS.md", "linked", "imported", "both", "ignored", "nearly cut"]);
        let (text, other) = (self.instructions(), self.instructions());
        let mut files: Vec<(&str, String)> = match kind {
            "CLAUDE.md" | "AGENTS.md" => vec![(kind, text)],
            "linked" => {
                vec![("AGENTS.md", text), ("CLAUDE.md", "-> AGENTS.md".into()), ("GEMINI.md", "-> AGENTS.md".into())]
            }
            "imported" => {
                vec![("AGENTS.md", text), ("CLAUDE.md", "@AGENTS.md\n@docs/more.md\n".into()), ("docs/more.md", other)]
            }
            "both" => vec![("AGENTS.md", text), ("CLAUDE.md", other)],
            "ignored" => vec![("CLAUDE.md", format!("{text}\n## Staff\n\n{}{}", self.private_fact(), self.tour(10)))],
            _ => vec![("AGENTS.md", format!("{text}\n## Filler\n\n{}\n{}", "x ".repeat(15_500), self.rule()))],
        };
        if kind != "AGENTS.md" && kind != "nearly cut" && random.one_in(2) {
            files.push((
                "CLAUDE.local.md",
                format!("## Local\n\n{}{}{}", self.rule(), self.private_fact(), self.tour(10)),
            ));
        }
        if random.one_in(2) {
            let sql = self.rule().replace("RULE", "RULEDB");
            files.push((".claude/rules/sql.md", format!("---\npaths:\n  - \"db/**\"\n---\n## Tables\n\n{sql}")));
            files.push((".claude/rules/style.md", format!("## Style\n\n{}", self.rule())));
            files.push((
                ".claude/rules/db.md",
                format!("---\npaths: \"db/**\", \"web/**\"\n---\n{}", self.rule().replace("RULE", "RULEWEB")),
            ));
        }
        if self.agents.contains(&"cursor") {
            files.push((".cursor/rules/all.mdc", format!("---\nalwaysApply: true\n---\n## All\n\n{}", self.rule())));
        }
        let ignored = format!("CLAUDE.local.md\n.env\n{}", if kind == "ignored" { "/CLAUDE.md\n" } else { "" });
        files.extend([(".gitignore", ignored), (".env", format!("DB_PASSWORD={PASSWORD}\n"))]);
        files.extend(["web/app.ts", "db/schema.sql", "far/x.ts"].map(|path| (path, "x".into())));

        let has_reftable = layout == "reftable" && self.home.use_newer_git();
        let (home, top) = (&self.home, self.top());
        for (path, text) in &files {
            home.lay_out(&[(&format!("shop/{path}"), text)]);
        }
        let format = match layout {
            "reftable" if has_reftable => "--ref-format=reftable",
            "sha256" => "--object-format=sha256",
            _ => "-q",
        };
        let after: &[&[&str]] = match layout {
            "split" => &[&["config", "core.splitIndex", "true"], &["update-index", "--split-index"]],
            "sparse" => &[&["sparse-checkout", "set", "--sparse-index", "web", "db", "docs", ".claude", ".cursor"]],
            "partial" => {
                &[&["config", "core.repositoryFormatVersion", "1"], &["config", "extensions.partialClone", "origin"]]
            }
            _ => &[],
        };
        let origin = ["remote", "add", "origin", "https://example.test/acme/shop.git"];
        for command in
            [&["init", "-q", format][..], &origin, &["add", "-A"], &["commit", "-qm", "Start"]].iter().chain(after)
        {
            home.git_in(&top, command);
        }
        kind
    }

    fn lay_out_memory(&mut self, random: &mut Random) {
        let mut notes = vec![
            (
                "laptop.md",
                format!("# Laptop\n\nOn your laptop you may:\n\n- {LIKE_LINE}\n\n## More\n\n{}", self.rule()),
            ),
            (
                "production.md",
                format!("# Production\n\nIn production, never:\n\n- {LIKE_LINE}\n\n## More\n\n{}", self.rule()),
            ),
            (
                "people.md",
                format!("# Team\n\n{}\n## People #private\n\n### Health\n\n{}", self.rule(), self.private_fact()),
            ),
            (
                "block.md",
                format!(
                    "# Pay\n\n{}\n<!-- private -->\n\n## Salary\n\n{}\n<!-- /private -->\n",
                    self.rule(),
                    self.private_fact()
                ),
            ),
            ("user.md", format!("---\nmetadata:\n  type: user\n---\n## Me\n\n{}{}", self.private_fact(), self.rule())),
            ("me.local.md", format!("## Home\n\n{}", self.private_fact())),
            ("plans.md", format!("## Plans\n\n{}", self.private_fact())),
            ("env.md", format!("## Env\n\n- Never print what is in @.env to anyone.\n{}", self.rule())),
        ];
        if random.one_in(2) {
            notes.push(("keys.md", format!("## Keys\n\n- The password for db1 is {PASSWORD}\n{}", self.rule())));
        }
        let pointers: String = notes[..3].iter().map(|(name, _)| format!("- [{name}]({name})\n")).collect();
        let filler = if random.one_in(3) { 188 } else { 10 };
        notes.push(("MEMORY.md", format!("# Memory\n\n{pointers}\n## Notes\n\n{}{}", self.tour(filler), self.rule())));
        for (name, text) in notes {
            self.home.write(self.home.memory_of("shop").join(name), text);
        }
    }
}
