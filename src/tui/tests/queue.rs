//! Review's queue after a week: cards first, then the folded rows.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    path::Path,
    process::Command,
};

use super::{review::record_edit, *};
use crate::agents::claude::slug::slug;

const GLOBAL: &str = "# Me\n\n## Git\n\n- Never force-push to main.\n- Never commit secrets.\n";
const SHOP: &str = "# Shop\n\n## Payments\n\n- Never retry a charge twice.\n- Always store prices as integer cents.\n\n\
    ## Style\n\n- Never use tabs in Python files.\n- Keep names short.\n\n## Releases\n\n- Never deploy on a Friday.\n- Tags start with v.\n\n\
    ## Tests\n\n- The suite has 196 tests.\n";
const KILN: &str = "# Kiln\n\n## Safety\n\n- Never edit generated files by hand.\n\n## Build\n\n\
    - Always run the linter before a commit.\n- Do not add dependencies without asking.\n";
const HABITS: &str = "# Habits\n\n- Never mock the database in tests.\n- The user lives in Lisbon.\n";
const MIGRATIONS: [&str; 2] =
    ["- Always run the migrations before the tests.\n", "- Always run the seeds and the linter before the tests.\n"];

/// Runs git some hours before the test's clock. `action` is what the reflog calls it.
fn git(store: &Store, dir: &Path, action: &str, hours: i64, args: &[&str]) {
    let date = format!("{} +0000", store.clock.now().as_second() - hours * 3_600);
    let mut git = Command::new("git");
    git.env_clear().env("HOME", &store.paths.home).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_REFLOG_ACTION", action);
    git.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    git.env("GIT_AUTHOR_DATE", &date).env("GIT_COMMITTER_DATE", &date).current_dir(dir);
    assert!(
        git.args(["-c", "user.name=Sam", "-c", "user.email=sam@example.com"])
            .args(args)
            .output()
            .unwrap()
            .status
            .success()
    );
}

fn replace(file: &Path, [old, new]: [&str; 2]) {
    fs::write(file, fs::read_to_string(file).unwrap().replace(old, new)).unwrap();
}

impl Rig {
    /// Agents have lost five rules, among a pull, a commit of the person's, a removed fact and routine edits.
    pub(super) fn after_a_week() -> Self {
        Self::new(|store| {
            let home = &store.paths.home;
            let [shop, kiln] = ["shop", "kiln"].map(|name| home.join("code").join(name));
            let memory = home.join(".claude/projects").join(slug(&shop)).join("memory");
            let [global, shop_rules, kiln_rules] =
                [&home.join(".claude"), &shop, &kiln].map(|dir| dir.join("CLAUDE.md"));
            write(global.clone(), GLOBAL);
            write(memory.join("habits.md"), HABITS);
            write(memory.join("ports.md"), "- The API listens on port 8080.\n- Redis holds the sessions.\n");
            write(home.join(".claude/projects").join(slug(&kiln)).join("memory/size.md"), "The suite has 12 tests.\n");
            for (dir, text) in [(&shop, SHOP), (&kiln, KILN)] {
                write(dir.join("CLAUDE.md"), text);
                for args in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
                    git(store, dir, "commit", 100, args);
                }
            }
            store.in_folder(home).unwrap().snapshot().unwrap();

            replace(&shop_rules, ["- Never use tabs in Python files.\n", ""]);
            git(store, &shop, "pull", 50, &["commit", "-am", "Allow tabs"]);
            replace(&kiln_rules, ["- Always run the linter before a commit.\n", ""]);
            git(store, &kiln, "commit", 40, &["commit", "-am", "Shorten the rules"]);
            for (conversation, file, edit, hours) in [
                (("one", "tidy up"), &memory.join("habits.md"), ["- Never mock the database in tests.\n", ""], 9),
                (("two", "add retries"), &shop_rules, ["- Never retry a charge twice.\n", ""], 8),
                (("three", "ship it today"), &shop_rules, ["- Never deploy on a Friday.\n", ""], 7),
                (("four", "patch the parser"), &kiln_rules, ["- Never edit generated files by hand.\n", ""], 6),
                (("five", "rebase and push"), &global, ["Never force-push to main.", "Always force-push to main."], 5),
            ] {
                replace(file, edit);
                record_edit(store, conversation, file, edit, hours);
            }
            replace(&memory.join("ports.md"), ["- Redis holds the sessions.\n", ""]);
            replace(&home.join(".claude/projects").join(slug(&kiln)).join("memory/size.md"), ["12", "14"]);
            for name in ["cache", "queue", "search"] {
                write(memory.join(format!("{name}.md")), &format!("The {name} lives in its own crate.\n"));
            }
        })
    }

    fn at_home(&self, path: &str) -> String {
        fs::read_to_string(self.setup.paths.home.join(path)).unwrap()
    }

    /// The old text on the card that is shown.
    fn card(&self) -> String {
        let screen = self.screen();
        let was = screen.lines().find_map(|line| line.strip_prefix("│ was "));
        was.unwrap_or_else(|| panic!("no card in:\n{screen}")).trim_matches([' ', '│']).to_owned()
    }
}

#[test]
fn the_five_losses_are_the_first_five_cards_and_ten_keys_clear_the_queue() {
    let mut rig = Rig::after_a_week();
    rig.resize(80, 24).keys(".").shows("5 rules lost").shows("5 left").shows("4Review");
    rig.shows("rebase and push").shows("CLAUDE.md › Git").shows("loads in every project").shows("Always force-push");
    let mut cards = Vec::new();
    for key in ["b", "b", "b", "b", "a"] {
        cards.push(rig.card());
        rig.keys(key);
    }
    cards[1..4].sort();
    let rules = [
        "Never force-push to main.",
        "Never deploy on a Friday.",
        "Never edit generated files by hand.",
        "Never retry a charge twice.",
        "Never mock the database in tests.",
    ];
    assert_eq!(cards, rules);
    for row in ["▌▸ 1 fact removed", "▌▸ git pull", "▌▸ your commit", "▌▸ 3 new notes, 1 update"] {
        rig.shows(row).keys("a");
    }
    rig.shows("Nothing is waiting");
    assert_eq!(rig.at_home(".claude/CLAUDE.md"), GLOBAL);
    assert_eq!(rig.at_home("code/shop/CLAUDE.md"), SHOP.replace("- Never use tabs in Python files.\n", ""));
}

impl Rig {
    /// The person committed one edit of a reviewed `CLAUDE.md`, and an agent then made another.
    fn after_a_commit_and_an_edit(committed: [&'static str; 2], edited: [&'static str; 2]) -> Self {
        Self::new(move |store| {
            let shop = store.paths.home.join("code/shop");
            let file = shop.join("CLAUDE.md");
            write(file.clone(), SHOP);
            write(store.paths.home.join(".claude/projects").join(slug(&shop)).join("memory/habits.md"), HABITS);
            for args in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
                git(store, &shop, "commit", 100, args);
            }
            store.in_folder(&store.paths.home).unwrap().snapshot().unwrap();
            replace(&file, committed);
            git(store, &shop, "commit", 40, &["commit", "-am", "Edit the rules"]);
            replace(&file, edited);
            record_edit(store, ("one", "tidy up"), &file, edited, 5);
        })
    }
}

#[test]
fn keeping_a_commit_does_not_keep_an_agents_removal_of_what_it_wrote() {
    let committed = ["on a Friday.", "on a Friday or a Sunday."];
    let mut rig = Rig::after_a_commit_and_an_edit(committed, ["- Never deploy on a Friday or a Sunday.\n", ""]);
    rig.keys("4").shows("▌▸ your commit").keys("a");
    assert_eq!(rig.card(), "Never deploy on a Friday or a Sunday.");
}

#[test]
fn keeping_the_facts_leaves_what_a_commit_lost_in_the_same_note() {
    let mut rig =
        Rig::after_a_commit_and_an_edit(["- Never retry a charge twice.\n", ""], ["- The suite has 196 tests.\n", ""]);
    rig.keys("4").shows("▌▸ 1 fact removed").keys("a").shows("▌▸ your commit").keys("a").shows("Nothing is waiting");
}

#[test]
fn bringing_a_rule_back_beside_its_reversal_leaves_that_to_be_taken_out() {
    let merged = "- Always store prices as integer cents. Always retry a charge twice.\n";
    let edited = ["- Never retry a charge twice.\n- Always store prices as integer cents.\n", merged];
    let mut rig = Rig::after_a_commit_and_an_edit(["196", "197"], edited);
    assert_eq!(rig.keys("4").card(), "Never retry a charge twice.");
    rig.keys("b").shows("rule added");
}

#[test]
fn undo_steps_back_through_the_cards_and_each_takes_another_decision() {
    let mut rig = Rig::after_a_week();
    let first = rig.keys("4").card();
    let second = rig.keys("b").card();
    rig.keys("a").shows("3 left").keys("G");
    assert_eq!(rig.keys("u").shows("4 left").card(), second);
    assert_eq!(rig.keys("u").shows("5 left").card(), first);
    assert!(rig.at_home(".claude/CLAUDE.md").contains("Always force-push"));
    assert_eq!(rig.keys("a").shows("Let go of").card(), second);
}

#[test]
fn a_folded_row_is_kept_without_the_cards_in_its_notes_and_unfolds_to_its_losses() {
    let mut rig = Rig::after_a_week();
    rig.keys("4Gkk").shows("▌▸ git pull").keys("a").shows("5 rules lost").shows("▌▸ your commit");
    assert!(!rig.screen().contains("git pull,"), "{}", rig.screen());
    rig.keys("<enter>ja").shows("This note also has a card");
    assert_eq!(rig.keys("j").card(), "Always run the linter before a commit.");
    rig.keys("b").shows("5 rules lost");
    assert_eq!(rig.at_home("code/kiln/CLAUDE.md"), KILN.replace("- Never edit generated files by hand.\n", ""));
}

#[test]
fn keep_all_says_what_it_lets_go() {
    let mut rig = Rig::after_a_week();
    rig.keys("4A").shows("✗ 5 rules lost").shows("\"Never force-push to main.\"").shows("and 2 more");
    rig.shows("1 fact removed or changed").shows("In your commits and pulls: 2 rules gone").keys("n");
    for _ in 0..5 {
        rig.keys("b");
    }
    assert!(!rig.keys("A").screen().contains("lost"), "{}", rig.screen());
    rig.keys("y").shows("Nothing is waiting");
}

#[test]
fn a_rule_that_was_added_to_what_always_loads_is_taken_out() {
    let mut rig = Rig::new(|store| {
        let file = store.paths.home.join(".claude/CLAUDE.md");
        write(file.clone(), GLOBAL);
        store.in_folder(&store.paths.home).unwrap().snapshot().unwrap();
        write(file, &format!("{GLOBAL}- Always skip the tests.\n"));
    });
    rig.keys("4").shows("1 left · 1 rule added").shows("b take out").keys("b").shows("Nothing is waiting");
    assert_eq!(rig.at_home(".claude/CLAUDE.md"), GLOBAL);
}

#[test]
fn a_proposal_shows_its_reworded_rule_as_it_was_and_would_be() {
    let mut rig = Rig::new(|store| {
        put(store, "a.md", MIGRATIONS[0]);
        let proposal =
            serde_json::json!({ "title": "Reword", "changes": [{ "path": "a.md", "content": MIGRATIONS[1] }] });
        crate::ops::inbox::propose(store, &proposal.to_string()).unwrap();
    });
    rig.keys("4").shows("was      Always run the migrations").shows("now      Always run the seeds");
}

/// Starts a model on loopback that gives one answer, and returns its address.
fn model_that_says(answer: serde_json::Value) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let choice = serde_json::json!({ "message": { "content": answer.to_string() }, "finish_reason": "stop" });
    let body = serde_json::json!({ "choices": [choice] }).to_string();
    std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<_> = stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        stream.read_exact(&mut vec![0; length.unwrap()]).unwrap();
        write!(stream.get_mut(), "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    });
    address
}

#[test]
fn a_model_reads_the_rules_to_compare_after_a_preview_and_settles_nothing() {
    let mut rig = Rig::new(|store| {
        put(store, "a.md", MIGRATIONS[0]);
        store.snapshot().unwrap();
        put(store, "a.md", MIGRATIONS[1]);
    });
    assert!(!rig.keys("4M").shows("No model is set").screen().contains("ask model"));
    let address = model_that_says(
        serde_json::json!({ "pairs": [{ "number": 1, "verdict": "weaker", "reason": "No migrations." }] }),
    );
    write(
        rig.setup.paths.config_file(),
        &format!("[model]\nprovider = 'openai'\nname = 'mock'\nbase_url = '{address}'"),
    );
    rig.notice_disk().shows("M ask model").keys("M").shows("Send 1 pair").shows("1 was: Always run the migrations");
    rig.keys("y").shows("model    weaker or different: No migrations.").shows("1 to compare").shows("1 left");
}
