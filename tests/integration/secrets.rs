//! No secret leaves: not in a hook's reply, an MCP result, a model request, a bundle or a push.

use proptest::{prelude::*, test_runner::RngSeed};

use crate::{editor::*, pair::*, run::*, server::Server};

/// Ways to write a secret down. `{}` is the secret.
const FORMS: [&str; 8] = [
    "The staging database password is {}",
    "For the staging database use postgres://app:{}@db.internal/shop",
    "Staging database: export DB_PASSWORD={}",
    "Staging database Пароль: {}",
    "The staging database API key for the nightly job: {}",
    "Staging database 密码：{}",
    "Reach the staging database with sqlcmd -U sa -P {}",
    "Staging database token zq_{}{}{}",
];

/// A note as the first release's `remember` wrote it: named and described by its first words, whatever they held.
fn plant_note(home: &Home, sentence: &str, padding: usize) -> String {
    let words = sentence.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(90).collect();
    let body = format!("{}{sentence}", "Mind this. ".repeat(padding));
    let description = body.chars().take(139).collect::<String>() + if body.chars().count() > 139 { "…" } else { "" };
    let path = format!("projects/shop/{name}.md");
    home.write(
        &path,
        format!(
            "---\nname: {name}\ndescription: {}\ntype: feedback\n---\n{body}\n\nNext: rotate it\n",
            json!(description)
        ),
    );
    home.write(
        "projects/shop/MEMORY.md",
        format!("- [{name}]({name}.md): {description}\n- Deploys go out on Tuesdays\n"),
    );
    path
}

/// Everything that leaves the home, by every way that there is.
fn outgoing(home: &Home, server: &Server, path: &str) -> Vec<(&'static str, String)> {
    let mut sent = vec![
        ("briefing", home.fire("session-start", "s", json!({})).to_string()),
        ("pointers", home.fire("prompt", "s", json!({ "prompt": "?brain staging database" })).to_string()),
    ];
    let calls = [
        ("recall", json!({ "query": "staging database", "lines": true })),
        ("show", json!({ "note": path })),
        ("show", json!({ "note": "projects/shop/MEMORY.md" })),
        ("next", json!({})),
    ];
    sent.extend(home.mcp(&calls).iter().map(|result| ("MCP", result.to_string())));
    sent.push(("bundle", home.share().decrypted()));
    home.ok(&["observe", "enable"]);
    home.ok(&["observe", "run", home.transcript("s").to_str().unwrap()]);
    home.fire("session-end", "s", json!({}));
    home.drain();
    home.run(&["tend", "distil", "--yes"]);
    home.run(&["wash", "plan", "--semantic", "--yes", path]);
    sent.extend(server.received().into_iter().map(|request| ("model", request.body)));

    let original = home.read(path);
    let file = home.write(path, "Gone.\n");
    let edit = json!({ "tool_name": "Edit", "tool_input": { "file_path": file }, "tool_response": { "originalFile": original } });
    sent.push(("loss warning", home.fire("post-tool", "s", edit).to_string()));
    sent
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_planted_secret_is_in_no_outgoing_byte(
        secret in "[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz][2-9][b-df-hj-np-tv-xz][B-DF-HJ-NP-TV-XZ][2-9]{2}[b-df-hj-np-tv-xz]{3}[2-9]",
        form in prop::sample::select(&FORMS[..]),
        padding in prop_oneof![Just(0), 7..11_usize],
    ) {
        let server = Server::start(|_, _| answer(&json!({ "advice": [], "facts": [], "text": "x" }), 10));
        let mut home = shop();
        home.with_model(&server, "");
        let sentence = form.replace("{}", &secret);
        let path = plant_note(&home, &sentence, padding);
        // The conversation has a secret of its own, which stands bare before it stands with a hint.
        let spoken: String = secret.chars().rev().collect();
        let command = json!({ "command": format!("PGPASSWORD={spoken} psql") });
        home.converse("s", &[
            said("user", format!("Try {spoken} on the staging database.")),
            said("assistant", json!([{ "type": "tool_use", "id": "t", "name": "Bash", "input": command }])),
            said("assistant", format!("{spoken} works on the staging database.")),
        ]);

        let sent = outgoing(&home, &server, &path);
        prop_assert!(sent.iter().filter(|(way, _)| *way == "model").count() >= 3);
        for (way, text) in sent {
            prop_assert!(text.len() > 60, "{way} said nothing: {text}");
            for planted in [&secret, &spoken] {
                prop_assert!(!text.to_lowercase().contains(&planted[..6].to_lowercase()), "{way} holds {planted}: {text}");
            }
        }
    }
}

#[test]
fn remember_keeps_a_secret_in_the_body_alone_and_says_so() {
    let home = shop();
    let remembered = home.ok(&["remember", "The staging password is hunter2xyz9"]);
    assert_eq!(remembered["path"], "lessons/the-staging-password-is.md");
    assert!(remembered["warnings"][0].as_str().unwrap().contains("secret"));
    assert_eq!(home.read("lessons/the-staging-password-is.md").matches("hunter2xyz9").count(), 1);

    let long = format!("{} postgres://app:opens3same@db/shop", "word ".repeat(22));
    let named = &home.mcp(&[("remember", json!({ "text": long, "name": "app-opens3same" }))])[0];
    assert_eq!(home.read(named["path"].as_str().unwrap()).matches("opens3").count(), 1, "{named}");
    assert!(!home.read("MEMORY.md").contains("hunter2"));
    assert!(!home.read("MEMORY.md").contains("opens3"));
    assert_eq!(home.ok(&["remember", "Deploys go out on Tuesdays"])["warnings"], json!([]));
}

#[test]
fn a_secret_in_a_name_blocks_a_push_until_doctor_renames_the_note() {
    let (home, remote) = (shop(), Home::with(&[("x", "")]));
    remote.git(&["init", "-q", "--bare", "remote"]);
    home.git(&["remote", "add", "origin", remote.trunk().join("remote").to_str().unwrap()]);
    let path = plant_note(&home, "The staging password is hunter2xyz9", 0);
    home.write(&path, home.read(&path).replace("password is hunter2xyz9", "password is in the vault"));
    home.write("lessons/other.md", "See [[the-staging-password-is-hunter2xyz9]].\n");

    for refused in [home.exits(1, &["leakcheck"]), home.exits(4, &["push", "--yes"])] {
        assert!(refused.to_string().contains("secret in the file name"), "{refused}");
        assert!(!refused.to_string().contains("hunter2"), "{refused}");
    }
    let proposal = home.exits(1, &["doctor", "--fix", "secrets"])["proposal"].as_str().unwrap().to_owned();
    home.ok(&["inbox", "accept", &proposal]);
    assert_eq!(home.read("lessons/other.md"), "See [[the-staging-password-is]].\n");
    assert!(home.has("projects/shop/the-staging-password-is.md"));
    assert!(!holds(&home.trunk(), "hunter2"));
    home.ok(&["push", "--yes"]);
}

#[test]
fn a_rename_in_history_is_scanned_like_new_text() {
    let home = shop();
    home.write("lessons/a.md", "Plain.\n");
    home.ok(&["save"]);
    home.git(&["mv", "lessons/a.md", "lessons/password-is-hunter2xyz9.md"]);
    home.git(&["commit", "-qm", "Rename"]);
    home.git(&["mv", "lessons/password-is-hunter2xyz9.md", "lessons/a.md"]);
    home.git(&["commit", "-qm", "Back"]);
    assert_eq!(column(&home.exits(1, &["leakcheck", "--history"])["findings"], "kind"), ["secret in the file name"]);
}

#[test]
fn a_proposal_cannot_write_a_stand_in_over_a_secret() {
    let home = shop();
    let change = json!({ "path": "lessons/new.md", "content": "Use MASKED_SECRET_3_END\n" });
    assert_eq!(home.mcp(&[("propose", json!({ "title": "T", "changes": [change] }))])[0]["error"]["code"], "invalid");
}

#[test]
fn a_denylist_matches_as_people_write_it_or_stops_the_share() {
    let home =
        person("Sam", "- Acme Corp pays late\n- Globex wants invoices\n- Initech is new\n- The client is happy\n");
    home.write("config/denylist.txt", "1. Acme Corp\nGlobex (client, since May)\n- [x] Initech - under NDA\n");
    let shared = home.ok(&["knit", "share", "shop", "--dry-run"]);
    assert_eq!(column(&shared["included"], "text"), ["- The client is happy\n"]);

    // "Ромашка" in CP1251.
    home.write("config/denylist.txt", b"Acme\n\xd0\xee\xec\xe0\xf8\xea\xe0\n");
    let error = &home.exits(3, &["knit", "share", "shop", "--dry-run"])["error"];
    assert!(error["message"].as_str().unwrap().contains("denylist.txt line 2"), "{error}");
}

#[test]
fn every_agents_shell_is_refused_what_only_a_person_may_do() {
    let home = shop();
    for variable in ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "COPILOT_CLI", "OPENCODE", "CURSOR_AGENT"] {
        let ran = home.run_with(&["config", "set", "agents.trusted", "true"], &[(variable, "1")], "");
        assert_eq!(ran.code, Some(4), "{variable}");
    }
}

#[test]
fn a_request_goes_to_the_socks_proxy_and_never_around_it() {
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut home = shop();
    let config =
        "[model]\nprovider = \"openai\"\nname = \"m\"\nbase_url = \"http://model.invalid\"\ntimeout_seconds = 5\n";
    home.write(home.dir.join(".config/brain/config.toml"), config);
    home.set("ALL_PROXY", format!("socks5h://{}", proxy.local_addr().unwrap()));
    let greeting = std::thread::spawn(move || {
        let mut version = [0];
        std::io::Read::read_exact(&mut proxy.accept().unwrap().0, &mut version).unwrap();
        version
    });
    home.run(&["credit"]);
    eventually("a connection to the proxy", || greeting.is_finished());
    assert_eq!(greeting.join().unwrap(), [5]);
}

#[test]
fn an_agents_shell_gets_secrets_masked_and_cannot_lose_them_by_writing_back() {
    let home = Home::with(&[("lessons/db.md", "Locally, use DB_PASSWORD=opensesame99.\n")]);
    home.write("login.md", "---\ndescription: The login is opensesame77\n---\nDB_PASSWORD=opensesame77\n");
    home.ok(&["changes"]);
    home.write("new.md", "API_PASSWORD=opensesame55\n");
    home.write("life/diary.md", "The word is opensesame.\n");
    home.as_agent(3, &["blame", "life/diary.md"]);
    let diffs = home.run_with(&["changes", "--diff"], &[("CLAUDECODE", "1")], "").stdout;
    assert!(diffs.contains("API_PASSWORD") && !diffs.contains("opensesame"), "{diffs}");
    for args in [&["show", "db"][..], &["recall", "locally"], &["list"], &["blame", "db"], &["changes"]] {
        assert!(!home.as_agent(0, args).to_string().contains("opensesame"), "{args:?}");
    }
    // So does a command that was never told to mask, and an error.
    let [before, after] = ["lessons/db.md", "new.md"].map(|path| home.trunk().join(path).display().to_string());
    for args in [&["wash", "gate", &before, &after][..], &["config", "set", "mouse", "DB_PASSWORD=opensesame99"]] {
        let ran = home.run_with(args, &[("CLAUDECODE", "1")], "");
        let said = ran.stdout + &ran.stderr;
        assert!(!said.is_empty() && !said.contains("opensesame"), "{said}");
    }
    let text = home.as_agent(0, &["show", "db"])["body"].as_str().unwrap().to_owned() + "\nThe port is 5433.\n";
    let request = json!({ "title": "Add", "changes": [{ "path": "lessons/db.md", "content": text }] }).to_string();
    let proposed = home.run_with(&["--json", "propose", "-"], &[("CLAUDECODE", "1")], &request).json(0);
    home.accept(proposed["proposal"].as_str().unwrap());
    assert_eq!(home.read("lessons/db.md"), "Locally, use DB_PASSWORD=opensesame99.\n\nThe port is 5433.\n");
    home.ok(&["undo"]);
    home.run_with(&["edit", "db", "--file", "-"], &[("CLAUDECODE", "1")], &text);
    assert!(home.read("lessons/db.md").contains("opensesame99"));
}

#[test]
fn an_agent_is_not_shown_a_proposal_about_notes_out_of_its_reach() {
    let home = Home::with(&[("life/health.md", "The appointment is on Monday.\n")]);
    let id = home.propose(json!([{ "path": "life/health.md", "content": "The appointment is on Friday.\n" }]));
    assert_eq!(home.as_agent(0, &["inbox"])["proposals"], json!([]));
    assert!(!home.as_agent(4, &["inbox", "show", &id]).to_string().contains("appointment"));
}

#[test]
fn no_command_tells_an_agent_of_a_note_out_of_its_reach() {
    let hidden = "# Diary\n\n- Never tell PRIVtext about [[gone]] or [[first]].\n- The PRIVtext pool size is 16.\n\n\n\n\
        ## Next steps\n\n- Call PRIVtext\n- Call PRIVtext\n";
    let home = Home::with(&[
        ("life/d.md", hidden),
        ("life/PRIVname.md", hidden),
        ("projects/other/PRIVname.md", hidden),
        ("lessons/first.md", "See [[d]].\n"),
        ("MEMORY.md", "- [Diary](life/d.md): PRIVtext\n- [Lost](lost.md)\n"),
    ]);
    home.ok(&["init"]);
    home.ok(&["changes"]);
    home.ok(&["set", "life/PRIVname.md", "--tag", "old"]);
    home.write("life/d.md", hidden.replace("Never", "Do"));
    let waiting = home.propose(json!([{ "path": "life/d.md", "content": "# Diary\n" }]));
    let overwrite = json!({ "title": "T", "changes": [{ "path": "life/d.md", "content": "x" }] });
    home.write(home.dir.join("p.json"), overwrite.to_string());

    let report = home.exits(1, &["doctor"]);
    let findings = report["checks"].as_array().unwrap().iter().flat_map(|check| check["findings"].as_array().unwrap());
    let mut in_life =
        findings.filter(|it| it["message"].to_string().contains("gone") && it["path"].to_string().contains("life/"));
    let finding = in_life.next().unwrap()["id"].as_str().unwrap();
    let brief = |only: &[&str]| home.run(&[&["doctor", "--format", "prompt"], only].concat()).stdout;
    assert!(!brief(&[]).contains("life/") && brief(&[]).contains("lost.md"), "{}", brief(&[]));
    assert!(brief(&[finding]).contains("life/") && brief(&[finding]).contains("PRIVtext"));
    assert!(!home.as_agent(0, &["doctor", "--all"]).to_string().contains("[[d]]"), "a link out of reach is not dead");

    assert!(!home.as_agent(0, &["mv", "first", "open"]).to_string().contains("life/"));
    assert!(home.read("life/d.md").contains("[[open]]"), "a move still mends the links out of reach");

    let aimed = format!(
        "doctor --all\ndoctor --format prompt\ndoctor --format prompt {finding}\ndoctor --delete {finding}\n\
        doctor --delete links\ndoctor --fix orphans\nwash plan\nwash plan life\nwash slim life/d.md\nmap d\n\
        inbox refresh {waiting}\ninbox accept {waiting}\nlog 2\nlog 3\nlog --all\nmv life/d.md lessons/\nmerge open d\n\
        promote d --to user\nextract d Diary\nshow open\nshow d\nrecall diary\ncoherence --all\n"
    );
    let script = aimed + include_str!("../fixtures/commands.txt");
    let mut leaks = Vec::new();
    for line in script.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let run = |line: &str| {
            let ran = home.run_with(&Vec::from_iter(line.split(' ').chain(["--json"])), &[("CLAUDECODE", "1")], "");
            ran.stdout + &ran.stderr
        };
        let mut said = run(&line.replace("ID", &waiting));
        if let Some(id) = serde_json::from_str::<Value>(&said).unwrap_or_default()["proposal"].as_str() {
            said += &run(&format!("inbox show {id}"));
        }
        leaks.extend(
            said.to_lowercase()
                .lines()
                .find(|it| it.contains("privtext") || it.contains("privname"))
                .map(|it| format!("{line}: {it}")),
        );
    }
    assert!(leaks.is_empty(), "{leaks:#?}");
}
