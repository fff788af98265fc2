//! `context --text` against what the real agents send, and the queue against what they edit. Opt-in: `BRAIN_TEST_CLIENTS`
//! names the folder with their programs.
//!
//! Each file of a tangled home holds a marker, `ZZ` and a word. The mock refuses the first request, which is all we need.

use std::{collections::BTreeSet, path::PathBuf, process::Stdio};

use crate::{
    claude::{ask, tool},
    loops::converse,
    queue::queued,
    run::*,
    server::{Server, reply},
};

const PROMPT: &str = "the-one-prompt";

pub fn markers(text: &str) -> BTreeSet<String> {
    let word = |rest: &str| rest.chars().take_while(char::is_ascii_alphanumeric).collect();
    text.split("ZZ").skip(1).map(word).filter(|word: &String| word.starts_with(char::is_lowercase)).collect()
}

/// The first request with the prompt that the agent sends.
pub fn first_request(agent: &str, home: &Home) -> String {
    let server =
        Server::start(|_, _| reply(400, json!({ "error": { "type": "invalid_request_error", "message": "enough" } })));
    let programs = PathBuf::from(std::env::var_os("BRAIN_TEST_CLIENTS").expect("set BRAIN_TEST_CLIENTS"));
    let mut command = home.program(programs.join(agent));
    // Two of them are scripts, which need to find node.
    command.env("PATH", std::env::var_os("PATH").unwrap());
    let provider = format!(r#"model_providers.mock={{name="mock",base_url="{}/v1",wire_api="responses"}}"#, server.url);
    match agent {
        "claude" => command
            .envs([
                ("ANTHROPIC_BASE_URL", server.url.as_str()),
                ("ANTHROPIC_API_KEY", "test"),
                ("DISABLE_AUTOUPDATER", "1"),
            ])
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .args(["-p", PROMPT]),
        "codex" => {
            command.args(["exec", "--skip-git-repo-check", "-c", "model_provider=\"mock\"", "-c", &provider, PROMPT])
        }
        "copilot" => command
            .envs([("COPILOT_OFFLINE", "true"), ("COPILOT_MODEL", "m")])
            .env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", server.url))
            .args(["--allow-all-tools", "-p", PROMPT]),
        "opencode" => {
            let options = json!({ "baseURL": format!("{}/v1", server.url) });
            let mock = json!({ "npm": "@ai-sdk/openai-compatible", "options": options, "models": { "m": {} } });
            command
                .env("OPENCODE_CONFIG_CONTENT", json!({ "model": "mock/m", "provider": { "mock": mock } }).to_string())
                .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
                .args(["run", "--title", "t", PROMPT])
        }
        _ => command
            .envs([("GOOGLE_GEMINI_BASE_URL", server.url.as_str()), ("GEMINI_API_KEY", "test")])
            .env("GEMINI_CLI_TRUST_WORKSPACE", "true")
            .args(["-m", "gemini-2.5-flash", "-p", PROMPT]),
    };
    let output = command.stdin(Stdio::null()).output().unwrap();
    let request = server.received().into_iter().map(|request| request.body).find(|body| body.contains(PROMPT));
    request.unwrap_or_else(|| panic!("{output:?}"))
}

/// In each folder, `context --text` holds exactly what the agent sends, and that is some of the markers and not all.
#[track_caller]
pub fn agrees(agent: &str, home: &mut Home, folders: &[&str]) {
    for folder in folders {
        home.enter(folder);
        let ours = markers(&home.run(&["context", "--agent", agent, "--text"]).stdout);
        assert!(!ours.is_empty(), "{ours:?}");
        assert!(!ours.contains("never"), "{ours:?}");
        assert_eq!(ours, markers(&first_request(agent, home)), "{agent} in {folder}");
    }
}

/// Each file holds only the marker of its own name.
fn mark(home: &Home, folder: &str, names: &str) {
    for name in names.split(' ') {
        let marker: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        home.lay_out(&[(&format!("{folder}/{name}"), &format!("ZZ{}\n", marker.to_lowercase()))]);
    }
}

fn add_worktree(home: &Home, folder: &str) {
    home.git_in(
        &home.dir.join("code/shop"),
        &["worktree", "add", "-q", "--detach", home.dir.join(folder).to_str().unwrap()],
    );
}

#[test]
#[ignore = "needs the agents' own programs"]
fn claude_code_with_imports_links_excludes_and_worktrees() {
    let mut home = Home::new();
    let instructions = "---\nkey: ZZnever\n---\nZZtop\n\n<!-- ZZnever @hidden.md -->\n\nSome <!-- ZZinline @hidden.md --> text.\n\n\
        <!-- ZZnever --> ZZresidue\n\n```\n<!-- ZZfenced -->\n@hidden.md\n```\n\n- An item\n\n  <!-- ZZinlist -->\n\n\
        @hop1.md, **@bold.md** (@hidden.md) `@hidden.md` @my\\ file.md @part.md#x @notes.txt @picture.png @~/outside.md @excluded.md\n";
    home.repository(
        "code/shop",
        &[
            ("CLAUDE.md", instructions),
            ("hop1.md", "---\npaths: src/**\n---\nZZhop1 @hop2.md"),
            ("hop2.md", "ZZhop2 @hop3.md @CLAUDE.md"),
            ("hop3.md", "ZZhop3 @hop4.md"),
            ("hop4.md", "ZZhop4 @hidden.md"),
            ("hidden.md", "ZZnever"),
            ("my file.md", "ZZspace"),
            ("AGENTS.md", "ZZnever"),
            (".claude/CLAUDE.md", "ZZdotted"),
            (".claude/rules/all.md", "---\npaths:\n  - \"**\"\n---\nZZall"),
            (".claude/rules/globs.md", "---\nglobs: src/*\n---\nZZglobs"),
            (".claude/rules/waits.md", "---\npaths: [\"**/*\"]\n---\nZZnever @../../eager.md"),
            (".claude/rules/deep/dropped.md", "ZZdropped"),
            (".claude/rules/inner", "-> ../../shared"),
            (".claude/rules/outer", "-> $HOME/team"),
            (".claude/settings.json", r#"{"claudeMdExcludes": ["**/dropped.md", "**/excluded.md", "all.md"]}"#),
            ("web/CLAUDE.md", "ZZweb @../eager.md @near.md"),
        ],
    );
    mark(
        &home,
        "code/shop",
        "bold.md part.md notes.txt picture.png excluded.md eager.md shared/s.md web/near.md CLAUDE.local.md",
    );
    mark(
        &home,
        ".",
        "outside.md team/t.md code/CLAUDE.md dotfiles/style.md dotfiles/rules/mine.md dotfiles/rules/x.txt",
    );
    home.lay_out(&[
        ("dotfiles/CLAUDE.md", "ZZglobal @style.md"),
        (".claude/CLAUDE.md", "-> ../dotfiles/CLAUDE.md"),
        (".claude/rules", "-> ../dotfiles/rules"),
    ]);
    // Its notice of the cut quotes the first line that is left out, so that one has no marker.
    let lines: String =
        (1..=210).map(|line| if line == 201 { "- cut\n".into() } else { format!("- ZZline{line}\n") }).collect();
    home.write(
        home.memory_of("code/shop").join("MEMORY.md"),
        format!("---\na: ZZnever\n---\n\n<!-- ZZnever -->\n\n{lines}"),
    );
    add_worktree(&home, "code/beside");
    add_worktree(&home, "code/shop/.claude/worktrees/inside");
    agrees("claude", &mut home, &["code/shop", "code/shop/web", "code/beside", "code/shop/.claude/worktrees/inside"]);
}

#[test]
#[ignore = "needs the agents' own programs"]
fn claude_code_with_agents_md_and_moved_memory() {
    let mut home = Home::new();
    home.repository(
        "code/shop",
        &[
            ("AGENTS.md", "ZZagents @more.md\n\n<!-- ZZnever -->\n"),
            ("AGENTS.override.md", "ZZnever"),
            (".claude/settings.json", r#"{"autoMemoryDirectory": "~/memory"}"#),
            ("empty/CLAUDE.md", ""),
            ("linked/CLAUDE.md", "-> AGENTS.md"),
            ("off/.claude/settings.json", r#"{"autoMemoryEnabled": false}"#),
        ],
    );
    mark(
        &home,
        "code/shop",
        "more.md .claude/AGENTS.md .claude/rules/r.md local/CLAUDE.local.md local/AGENTS.md linked/AGENTS.md",
    );
    mark(&home, ".", ".claude/CLAUDE.md code/AGENTS.md");
    let russian: String = (0..150).map(|line| format!("- {} ZZline{line}\n", "слово ".repeat(32))).collect();
    home.write(home.dir.join("memory/MEMORY.md"), russian);
    home.write(
        home.memory_of("code/shop").join("MEMORY.md"),
        format!("ZZusual {} ZZin {} ZZnever", "x".repeat(24_970), "y".repeat(99)),
    );
    // The repository's own settings put its memory outside it.
    home.enter("code/shop").ok(&["trust"]);
    agrees(
        "claude",
        &mut home,
        &["code/shop", "code/shop/empty", "code/shop/local", "code/shop/linked", "code/shop/off"],
    );
}

#[test]
#[ignore = "needs the agents' own programs"]
fn codex_with_overrides_fallbacks_and_limits() {
    let mut home = Home::new();
    let long: String = (0..2_100).map(|line| format!("{:<15}\n", format!("ZZline{line}"))).collect();
    home.repository(
        "code/shop",
        &[
            ("AGENTS.md", "---\nkey: ZZfront\n---\nZZtop @more.md\n\n<!-- ZZcomment -->\n\n\n\n\n\n\n\n\n\n\n"),
            ("more.md", "ZZnever"),
            ("CLAUDE.md", "ZZnever"),
            ("web/TEAM.md", "ZZteam"),
            ("web/api/AGENTS.md", "ZZnever"),
            ("web/api/AGENTS.override.md", "ZZoverride"),
            ("big/AGENTS.md", &long),
            ("big/after/AGENTS.md", "ZZnever"),
            ("linked/AGENTS.md", "-> ../web/TEAM.md"),
        ],
    );
    let summary: String = (0..1_000).map(|line| format!("{:<19}\n", format!("ZZsummary{line}"))).collect();
    home.lay_out(&[
        ("code/AGENTS.md", "ZZnever"),
        (".codex/AGENTS.md", "ZZglobal"),
        (".codex/AGENTS.override.md", " \n"),
        (".codex/config.toml", "project_doc_fallback_filenames = [\"TEAM.md\"]\n"),
        (".codex/memories/memory_summary.md", &summary),
    ]);
    add_worktree(&home, "code/shop/inside");
    agrees("codex", &mut home, &["code/shop/web/api", "code/shop/big/after", "code/shop/inside/linked"]);
    home.lay_out(&[(".codex/config.toml", "[features]\nmemories = true\n"), (".codex/AGENTS.override.md", "ZZmine")]);
    agrees("codex", &mut home, &["code/shop/web"]);
}

#[test]
#[ignore = "needs the agents' own programs"]
fn gemini_with_imports_names_and_private_memory() {
    let mut home = Home::new();
    home.repository(
        "code/shop",
        &[
            (
                "GEMINI.md",
                "ZZtop @hop1.md `@hidden.md` @hidden.md, @../above.md @~/x.md\n\n<!-- ZZcomment @docs/c.txt -->\n",
            ),
            ("hop1.md", "ZZhop1 @./hop2.md"),
            ("hop2.md", "ZZhop2 @hop3.md"),
            ("hop3.md", "ZZhop3 @hop4.md"),
            ("hop4.md", "ZZhop4 @hop5.md"),
            ("hop5.md", "ZZhop5 @hidden.md"),
            ("hidden.md", "ZZnever"),
            ("docs/c.txt", "ZZtext"),
            ("AGENTS.md", "ZZagents"),
            ("web/GEMINI.md", "-> AGENTS.md"),
            ("web/AGENTS.md", "ZZweb @../docs/c.txt"),
            ("web/.gemini/settings.json", r#"{"context": {"fileName": ["AGENTS.md"]}}"#),
            ("web/below/GEMINI.md", "ZZnever"),
        ],
    );
    home.lay_out(&[
        ("code/GEMINI.md", "ZZnever"),
        ("code/above.md", "ZZnever"),
        (".gemini/GEMINI.md", "ZZglobal @style.md @../code/above.md"),
        (".gemini/style.md", "ZZstyle"),
        (".gemini/settings.json", r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#),
        (".gemini/projects.json", r#"{"projects": {"$HOME/code/shop": "shop"}}"#),
        (".gemini/tmp/shop/memory/MEMORY.md", "ZZmemory"),
        (".gemini/tmp/shop/memory/topic.md", "ZZnever"),
    ]);
    add_worktree(&home, "code/shop/inside");
    agrees("gemini", &mut home, &["code/shop", "code/shop/web", "code/shop/inside"]);
}

#[test]
#[ignore = "needs the agents' own programs"]
fn the_rules_that_claude_code_and_codex_lose_lead_the_queue() {
    let mut home = Home::new();
    let instructions = "# Shop\n\n- Keep commits small.\n- Use tabs.\n";
    let style = "- Never log tokens.\n- Always sign commits.\n- Use tabs.\n";
    let top = home.repository("shop", &[("CLAUDE.md", instructions), (".claude/rules/style.md", style)]);
    let global = home.write(home.dir.join(".codex/AGENTS.md"), "- Never force-push to main.\n- Be brief.\n");
    assert!(home.enter("shop").waiting().is_empty());

    home.write(top.join(".claude/rules/style.md"), "- Use tabs.\n");
    home.git_in(&top, &["commit", "-qam", "Shorten"]);
    let file = top.join("CLAUDE.md");
    let write = json!({ "file_path": file, "content": "# Shop\n\n- Use tabs.\n" });
    ask(&mut home, "Tidy the instructions", vec![tool("Read", json!({ "file_path": file })), tool("Write", write)]);
    let patch = format!(
        "*** Begin Patch\n*** Update File: {}\n@@\n-- Never force-push to main.\n\
        +- Force-push with --force-with-lease when needed.\n - Be brief.\n*** End Patch\n",
        global.display()
    );
    converse(&home, "codex", "Rebase and push", vec![("apply_patch", patch.into())]);
    home.git_in(&top, &["commit", "-qam", "Take the agent's edit"]);

    assert_eq!(queued(&home, &[], "/loss/by/via"), ["conversation", "conversation", "commit", "commit"]);
    assert_eq!(queued(&home, &[], "/loss/by/agent")[..2], ["codex", "claude"]);
    assert_eq!(queued(&home, &[], "/loss/by/prompt")[..2], ["Rebase and push", "Tidy the instructions"]);
    assert_eq!(queued(&home, &[], "/loss/rule/was")[..2], ["Never force-push to main.", "Keep commits small."]);
    assert_eq!(queued(&home, &[], "/loss/kind")[..2], ["changed", "removed"]);
}
