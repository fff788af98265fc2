//! The console with several projects: the switcher, stranded memory, and the Context tab.

use super::*;
use crate::agents::claude::slug::slug;

const RULES: &str = "# Shop\n\n## Style\n\n- Never use tabs.\n- Keep names short.\n\n## Architecture\n\n\
    The web app calls the API, which queues each charge for a worker.\n\n@docs/testing.md\n";

pub(super) fn memory_of(home: &std::path::Path, folder: &str) -> PathBuf {
    home.join(".claude/projects").join(slug(&home.join(folder))).join("memory")
}

impl Rig {
    /// In shop, with a change waiting there and one in blog, and with the memory of a folder that is gone.
    pub(super) fn in_project() -> Self {
        Self::starting_in("code/shop", |store| {
            let home = &store.paths.home;
            for (path, text) in [
                ("code/shop/CLAUDE.md", RULES),
                ("code/shop/AGENTS.md", "Written for other agents.\n"),
                ("code/shop/docs/testing.md", "Run `make test` before a push.\n"),
                ("code/shop/.claude/rules/web.md", "---\npaths: [web/**]\n---\nUse hooks.\n"),
                ("code/blog/CLAUDE.md", "- Never publish drafts.\n- Write in English.\n"),
                ("code/new/README.md", "x\n"),
            ] {
                write(home.join(path), text);
            }
            let index: String = (1..=203).map(|number| format!("Fact {number}\n")).collect();
            write(memory_of(home, "code/shop").join("MEMORY.md"), &index);
            write(memory_of(home, "code/blog").join("tone.md"), "A zebra of the blog.\n");
            write(memory_of(home, "code/old").join("port.md"), "Port 5432.\n");
            store.in_folder(&store.paths.cwd).unwrap().snapshot().unwrap();
            write(home.join("code/blog/CLAUDE.md"), "- Write in English.\n");
            write(home.join("code/shop/AGENTS.md"), "Written for other agents.\nAnd more.\n");
        })
    }
}

#[test]
fn it_starts_on_the_working_project_and_every_tab_follows_the_switcher() {
    let mut rig = Rig::in_project();
    rig.shows("2 projects").shows("1 lost").shows("shop +1");
    for keys in ["2", "4", "7", "6", "/zebra<esc>"] {
        assert!(!rig.keys(keys).screen().contains("blog"), "{}", rig.screen());
    }
    rig.keys("Pblog<enter>").shows("A zebra of the blog");
    rig.keys("5").shows("Claude Code in ~/code/blog");
    rig.keys("4").shows("Never publish drafts").keys("b");
    assert!(fs::read_to_string(rig.setup.paths.home.join("code/blog/CLAUDE.md")).unwrap().contains("Never publish"));
    rig.keys("PAll<enter>").shows("all projects").shows("shop:AGENTS.md");
}

#[test]
fn another_project_is_reached_from_its_line_on_today_or_from_a_result() {
    Rig::in_project().click("1 lost").keys("<enter>").shows("Never publish drafts").keys("1").shows("for you in blog");
    Rig::in_project().keys("/zebra project:blog<enter>").shows("all projects").shows("match 1 of");
}

#[test]
fn stranded_memory_is_attached_from_today() {
    let mut rig = Rig::in_project();
    let home = rig.setup.paths.home.clone();
    rig.shows("▌● ~/code/old is gone").keys("<enter>").shows("What became of ~/code/old?");
    rig.keys("<enter>new<enter>").shows("Attach old to ~/code/new?").keys("y");
    assert!(memory_of(&home, "code/new").join("port.md").exists());
    assert!(!rig.screen().contains("is gone"));
    rig.keys("u").shows("is gone");
    assert!(memory_of(&home, "code/old").join("port.md").exists());
}

#[test]
fn context_switches_agent_and_follows_an_edit() {
    let mut rig = Rig::in_project();
    rig.keys("5").shows("@docs/testing.md").shows("cut at 201");
    rig.keys("e# Title<enter><ctrl-s>").shows("Title");
    rig.keys("aa").shows("Codex in ~/code/shop").keys("<enter>").shows("Written for other agents.");
}

#[test]
fn whether_two_repositories_are_one_project_is_answered_from_today() {
    let mut rig = Rig::starting_in("code/shop", |store| {
        let (home, trunk) = (&store.paths.home, &store.trunk().dir);
        write(home.join("code/shop/CLAUDE.md"), RULES);
        write(trunk.join("projects/shop/plan.md"), "The zebra plan.\n");
        let claim = r#"{"name":"shop","repositories":[{"remote":"https://example.test/acme/shop"}]}"#;
        write(trunk.join("config/projects/shop.json"), claim);
    });
    let answers = rig.setup.paths.state.join("projects/choices.json");
    rig.click("the same project").keys("<enter>").shows("No, keep them apart");
    rig.keys("Yes<enter>").shows("Its agents will get the notes in projects/shop/").keys("y");
    assert!(fs::read_to_string(&answers).unwrap().contains("acme/shop"));
    assert!(!rig.screen().contains("the same project"));
    rig.keys("u").shows("the same project");
}

#[test]
fn a_first_run_leads_with_what_is_worth_doing_anywhere_and_offers_no_demo() {
    let mut rig = Rig::starting_in("code/shop", |store| {
        let home = &store.paths.home;
        let parts = (0..400).map(|part| format!("Part {part} of the kiln {}.\n\n", "has a lining ".repeat(10)));
        write(home.join("code/kiln/AGENTS.md"), &format!("# Kiln\n\n## Architecture\n\n{}", parts.collect::<String>()));
        write(memory_of(home, "code/kiln").join("port.md"), "Port 5432.\n");
        write(home.join("code/shop/CLAUDE.md"), RULES);
        write(home.join(".codex/history.jsonl"), "");
    });
    rig.shows("1 Codex cuts 4").shows("% cut !");
    assert!(!rig.screen().contains("demo"));
    rig.keys("<enter><enter>").shows("docs/agents/architecture.md");
}
