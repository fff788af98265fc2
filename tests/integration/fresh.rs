//! Whatever happened to the files and to the cache, every answer is the one that an empty cache gives.
//!
//! `BRAIN_FUZZ=10` runs ten times the cases.

use std::{fs, io::Write, path::PathBuf};

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use crate::{authors::now, run::*};

const COMMANDS: [&[&str]; 7] =
    [&["status"], &["changes"], &["doctor"], &["review"], &["list"], &["inbox"], &["recall", "worker"]];
/// Those below `trunk/` and `memory/` are in the trunk and in Claude Code's memory of the shop.
const NOTES: [&str; 10] = [
    "shop/CLAUDE.md",
    "shop/AGENTS.md",
    "shop/docs/deploy.md",
    "shop/web/CLAUDE.md",
    "kiln/CLAUDE.md",
    ".claude/CLAUDE.md",
    "memory/MEMORY.md",
    "memory/pool.md",
    "trunk/lessons/queue.md",
    "trunk/projects/shop/plan.md",
];
/// Each takes part in a finding, a pair, a link or a loss. Some have the same length, to leave a file's size as it was.
const LINES: [&str; 14] = [
    "- The worker pool size is 12.",
    "- The worker pool size is 16.",
    "- Never push to the main branch.",
    "- Prices are stored as integer cents in every table.",
    "- Refunds are computed by `computeRefund()` in `src/refund.ts`.",
    "- Refunds are computed by `computeCredit()` in `src/credit.ts`.",
    "- Run `npm run deploy` before a release.",
    "- See [[queue]] and [[pool]].",
    "- [Pool](pool.md): the size of the pool",
    "@docs/deploy.md",
    "Read docs/deploy.md before you deploy.",
    "## Next steps\n\n- [ ] Drain the worker queue",
    "- DB_PASSWORD=Rq9xWv77aaZ1",
    "<!-- private -->",
];
const CODE: [(&str, &str); 4] = [
    ("shop/src/refund.ts", "export function computeRefund() {}\n"),
    ("shop/src/credit.ts", "export function computeCredit() {}\n"),
    ("shop/package.json", "{ \"scripts\": { \"deploy\": \"ship\" } }\n"),
    ("shop/.gitignore", "web/\n"),
];

#[derive(Debug, Clone)]
enum Step {
    /// It keeps the file's time of modification, as `rsync` and `tar` do.
    Write(&'static str, Vec<&'static str>),
    /// An agent adds a line, and its transcript grows.
    AgentEdit(&'static str, &'static str),
    Move(&'static str, &'static str),
    Delete(&'static str),
    /// Deletes a file of code, or brings it back.
    ToggleCode((&'static str, &'static str)),
    Commit,
    Propose(Vec<&'static str>),
    KeepAll,
    /// Which file of the cache, which byte, and whether the file ends there or the byte changes.
    Damage(Index, Index, bool),
    /// Brings back the cache as it was at the start.
    RestoreCache,
}

fn step() -> impl Strategy<Value = Step> {
    use prop::sample::select;
    let (note, line) = (|| select(&NOTES[..]), || select(&LINES[..]));
    let lines = || prop::collection::vec(line(), 1..5);
    prop_oneof![
        5 => (note(), lines()).prop_map(|(note, lines)| Step::Write(note, lines)),
        2 => (note(), line()).prop_map(|(note, line)| Step::AgentEdit(note, line)),
        1 => (note(), note()).prop_map(|(from, to)| Step::Move(from, to)),
        1 => note().prop_map(Step::Delete),
        3 => select(&CODE[..]).prop_map(Step::ToggleCode),
        2 => Just(Step::Commit),
        1 => lines().prop_map(Step::Propose),
        1 => Just(Step::KeepAll),
        3 => any::<(Index, Index, bool)>().prop_map(|(file, byte, cuts)| Step::Damage(file, byte, cuts)),
        1 => Just(Step::RestoreCache),
    ]
}

impl Home {
    fn place_of(&self, name: &str) -> PathBuf {
        match name.split_once('/') {
            Some(("trunk", path)) => self.trunk().join(path),
            Some(("memory", path)) => self.memory_of("shop").join(path),
            _ => self.dir.join(name),
        }
    }

    fn copy_folder(&self, from: &str, to: &str) {
        drop(fs::remove_dir_all(self.dir.join(to)));
        assert!(
            self.program("cp").arg("-a").args([from, to].map(|dir| self.dir.join(dir))).status().unwrap().success()
        );
    }

    fn take(&self, step: &Step, number: usize) {
        match step {
            Step::Write(note, lines) => {
                let modified = self.place_of(note).metadata().and_then(|metadata| metadata.modified());
                let file = self.write(self.place_of(note), lines.join("\n\n") + "\n");
                drop(modified.and_then(|time| fs::File::open(file)?.set_modified(time)));
            }
            Step::AgentEdit(note, line) => {
                let before = fs::read_to_string(self.place_of(note)).unwrap_or_default();
                let content = format!("{before}\n{line}\n");
                let input = json!({ "file_path": self.write(self.place_of(note), &content), "content": content });
                let transcript = self.memory_of("shop").with_file_name("talk.jsonl");
                let mut transcript = fs::File::options().create(true).append(true).open(transcript).unwrap();
                let id = number.to_string();
                for (kind, content) in [
                    ("user", json!("Tidy up")),
                    ("assistant", json!([{ "type": "tool_use", "id": id, "name": "Write", "input": input }])),
                    ("user", json!([{ "type": "tool_result", "tool_use_id": id }])),
                ] {
                    let (message, result) = (json!({ "content": content }), json!({ "originalFile": before }));
                    let line = json!({ "type": kind, "timestamp": now(), "message": message, "toolUseResult": result });
                    writeln!(transcript, "{line}").unwrap();
                }
            }
            Step::Move(from, to) => drop(fs::rename(self.place_of(from), self.place_of(to))),
            Step::Delete(note) => drop(fs::remove_file(self.place_of(note))),
            Step::ToggleCode((path, text)) => {
                fs::remove_file(self.place_of(path)).unwrap_or_else(|_| drop(self.write(self.place_of(path), text)));
            }
            Step::Commit => {
                self.git_in(&self.cwd, &["add", "-A"]);
                self.git_in(&self.cwd, &["commit", "-q", "--allow-empty", "-m", "Work"]);
            }
            Step::Propose(lines) => {
                let change = json!({ "root": "shop-rules", "path": "CLAUDE.md", "content": lines.join("\n\n") });
                self.run_with(&["propose", "-"], &[], &json!({ "title": "Test", "changes": [change] }).to_string());
            }
            Step::KeepAll => drop(self.run(&["changes", "keep"])),
            Step::Damage(file, byte, cuts) => {
                let cache = self.dir.join(".cache/brain");
                let files = Vec::from_iter(tree(&cache).into_iter().filter(|(_, (_, bytes))| !bytes.is_empty()));
                let (path, (_, mut bytes)) = file.get(&files).clone();
                let at = byte.index(bytes.len());
                if *cuts {
                    bytes.truncate(at)
                } else {
                    bytes[at] ^= 1
                }
                fs::write(cache.join(path), bytes).unwrap();
            }
            Step::RestoreCache => self.copy_folder("first cache", ".cache"),
        }
    }

    fn answer(&self, command: &[&str], cache: &str) -> (Option<i32>, Value) {
        let cache = self.dir.join(cache);
        let ran = self.run_with(&[&["--json"], command].concat(), &[("XDG_CACHE_HOME", cache.to_str().unwrap())], "");
        let mut answer: Value = serde_json::from_str(&ran.stdout).unwrap();
        // Only the first command to see a root says so.
        answer.as_object_mut().unwrap().remove("baselined");
        (ran.code, answer)
    }
}

fn config() -> ProptestConfig {
    let times = std::env::var("BRAIN_FUZZ").map_or(1, |times| times.parse().unwrap());
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 3 * times, rng_seed, max_shrink_iters: 0, failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_answer_equals_that_from_an_empty_cache(rounds in prop::collection::vec(prop::collection::vec(step(), 1..5), 5)) {
        let mut home = Home::new();
        for (at, note) in NOTES.iter().enumerate() {
            home.write(home.place_of(note), LINES[at..at + 3].join("\n\n") + "\n");
        }
        home.repository("kiln", &[]);
        home.repository("shop", &CODE.map(|(path, text)| (path.trim_start_matches("shop/"), text))[..3]);
        home.enter("kiln").ok(&["status"]);
        home.enter("shop");
        for command in COMMANDS {
            home.answer(command, ".cache");
        }
        home.copy_folder(".cache", "first cache");
        let mut taken = Vec::new();
        for (round, steps) in rounds.iter().enumerate() {
            for step in steps {
                home.take(step, taken.len());
                taken.push(step);
            }
            // Each command in turn is the first to see the edits.
            for command in COMMANDS.iter().cycle().skip(round).take(COMMANDS.len()) {
                drop(fs::remove_dir_all(home.dir.join("empty")));
                let [cached, fresh] = [".cache", "empty"].map(|cache| home.answer(command, cache));
                prop_assert_eq!(cached, fresh, "{:?} after {:#?}", command, taken);
            }
        }
    }
}

/// Each edit leaves the note that the answer is about as it was, and must change the answer all the same.
#[test]
fn an_answer_follows_what_lies_outside_its_note() {
    const RULE: &str = "- Never push to the main branch without a review.\n";
    let mut home = Home::new();
    home.repository("kiln", &[]);
    let instructions = "- Cards are charged in `src/pay/card.ts`.\n";
    let files =
        [("CLAUDE.md", &*format!("{instructions}{RULE}")), ("src/pay/card.ts", "pay\n"), ("docs/.gitignore", "\n")];
    home.repository("shop", &files);
    home.git_in(&home.dir.join("shop"), &["rm", "-q", "src/pay/card.ts"]);
    home.git_in(&home.dir.join("shop"), &["commit", "-q", "-m", "Drop cards"]);
    home.write(home.place_of("trunk/lessons/queue.md"), "See [[Rq9xWv77aaZ1]].\n");
    home.enter("shop").ok(&["changes"]);
    home.enter("kiln");
    home.write(home.place_of("shop/CLAUDE.md"), instructions);
    home.write(home.place_of("shop/docs/team/git.md"), RULE);
    for (command, file, text) in [
        ("changes", "shop/docs/.gitignore", "team/\n"),
        ("changes", "shop/docs/.gitignore", "\n"),
        ("changes", ".config/git/ignore", "git.md\n"),
        ("doctor", "shop/src/pay/card.ts", "pay\n"),
        ("doctor", "trunk/lessons/database.md", "DB_PASSWORD=Rq9xWv77aaZ1\n"),
    ] {
        let [_, before] = [(); 2].map(|()| home.answer(&[command], ".cache"));
        home.write(home.place_of(file), text);
        drop(fs::remove_dir_all(home.dir.join("empty")));
        let [cached, fresh] = [".cache", "empty"].map(|cache| home.answer(&[command], cache));
        assert_ne!(cached, before, "{file}");
        assert_eq!(cached, fresh, "{file}");
    }
    assert!(!home.answer(&["doctor"], ".cache").1.to_string().contains("Rq9xWv77aaZ1"));
}
