//! What leaves in a share, and how it travels.

use std::{
    os::unix::fs::symlink,
    sync::{Arc, Mutex},
};

use crate::{
    pair::*,
    run::*,
    server::{Response, Server, reply},
};

#[test]
fn nothing_planted_is_in_the_bundle_and_look_alikes_are() {
    let token = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    let stays = [
        "- Clone git@github.com:acme/shop.git",
        "- Use logo@2x.png and flask-login",
        "- GET /users/me returns 4111222233334444555",
        "- The acmeish vendor ships at 2026-03-04 10:00",
        "- Write to support@example.com",
    ];
    let goes = format!(
        "- PLANT1 dentist #Personal\n- PLANT2 <!-- PRIVATE -->\n- parent PLANT3\n  - child #personal\n- PLANT4 works for ACME  Corp\n- PLANT5 see [[diary]]\n\
         - PLANT6 see [x](../blog/post.md)\n- PLANT7 {token}\n- PLANT8 jane.doe@gmail.com\n- PLANT9 call +44 20 7946 0958\n- PLANT10 on (415) 555-0132\n\
         - PLANT11 postgres://app:hunter2hunter2@db/x\n- PLANT12 it is hunter2hunter2 again\n- PLANT13 see [[me]]\n\n<!-- private -->\nPLANT14 paragraph\n\n\
         -----BEGIN RSA {0} KEY-----\nPLANT15\n\nPLANT16\n-----END RSA {0} KEY-----\n\n| user | password |\n|---|---|\n| PLANT17 | s3cr3tpass |\n\n## PLANT18 #personal\n- PLANT19\n### Deeper\n- PLANT20\n",
        "PRIVATE"
    );
    let home = person("Sam", "");
    home.write(
        FACTS,
        format!(
            "---\ndescription: PLANT21 ask jane@gmail.com\nsession: PLANT22\n---\n{}\n- Data is in {}/data\n{goes}",
            stays.join("\n"),
            home.dir.display()
        ),
    );
    let notes = [
        ("config/denylist.txt", "\u{feff}# clients\r\nAcme Corp\r\n"),
        ("life/diary.md", "PLANT23"),
        ("projects/blog/post.md", "PLANT24"),
        ("projects/shopping/x.md", "PLANT25"),
        ("projects/shop/me.md", "---\nmetadata:\n  type: user\n---\nPLANT26"),
        ("projects/shop/p.md", "---\nprivate: true\n---\nPLANT27"),
        ("projects/shop/log/day.md", "PLANT28"),
        ("projects/shop/broken.md", "---\nprivate: true\nPLANT29"),
        ("projects/shop/acme-corp-deal.md", "PLANT30"),
        ("projects/shop/.archive/old.md", "PLANT31"),
        ("projects/shop/MEMORY.md", "- [facts](facts.md): all\n- [me](me.md): PLANT32\n"),
    ];
    notes.iter().for_each(|(path, text)| _ = home.write(path, text));
    symlink("../../life/diary.md", home.trunk().join("projects/shop/link.md")).unwrap();
    symlink("../../life", home.trunk().join("projects/shop/folder")).unwrap();

    let sent = home.share();
    let (plain, sealed) = (sent.decrypted(), home.read(&sent.file));
    assert!(!plain.contains("PLANT"), "{plain}");
    assert!(!plain.contains("my home"), "{plain}");
    assert!(!plain.contains("acme-corp"), "{plain}");
    assert!(stays.iter().all(|fact| plain.contains(fact)), "{plain}");
    assert!(plain.contains("~/data"), "{plain}");
    assert!(plain.contains("[facts]"), "{plain}");
    assert!(!sealed.contains("flask"));
    assert!(!sealed.contains("shop"));
    assert!(!sealed.contains(&sent.code[11..]));
    assert!(!sent.report.to_string().contains(&token));
    assert!(!holds(&home.state(), &sent.code[11..]));
    assert!(column(&sent.report["stripped"], "reason").contains(&"it matches your denylist".into()));
}

#[test]
fn nothing_leaves_without_a_persons_yes() {
    let home = person("Sam", "- A fact\n");
    home.exits(4, &["knit", "share", "shop", "--file", "out"]);
    home.as_agent(4, &["knit", "share", "shop", "--file", "out", "--yes"]);
    assert_eq!(home.ok(&["knit", "share", "shop", "--file", "out", "--dry-run"])["included"][0]["text"], "- A fact\n");
    for project in ["life", "..", "../life", "missing"] {
        home.exits(3, &["knit", "share", project, "--file", "out", "--yes"]);
    }
    home.exits(4, &["knit", "share", "shop", "--file", home.trunk().join(FACTS).to_str().unwrap(), "--yes"]);
    assert!(!home.dir.join("out").exists());
    assert_eq!(home.read(FACTS), "- A fact\n");
}

#[test]
fn claude_code_memory_and_a_grandma_scope_can_be_shared() {
    let mut home = Home::new();
    home.write(home.dir.join(".claude/projects/-srv-shop/memory/db.md"), "- From Claude Code\n");
    assert!(home.share().decrypted().contains("From Claude Code"));
    let files = [
        ("global/facts.md", "- PLANT\n"),
        ("denylist.txt", "zed\n"),
        ("shop/log/a.md", "PLANT"),
        ("shop/facts.md", "---\nscope: shop\n---\n- From grandma\n- PLANT Zed\n"),
    ];
    files.iter().for_each(|(path, text)| _ = home.write(home.dir.join(".grandma").join(path), text));
    home.set("BRAIN_TRUNK", home.dir.join(".grandma"));
    let plain = home.share().decrypted();
    assert!(plain.contains("From grandma"));
    assert!(!plain.contains("PLANT"));
    home.exits(3, &["knit", "share", "global", "--dry-run"]);
}

#[test]
fn a_bad_code_or_bundle_changes_nothing() {
    let (sam, mut kim) = (person("Sam", "- A fact\n"), person("Kim", "- Mine\n"));
    let (sent, other) = (sam.share(), sam.share());
    let sealed = sam.read(&sent.file);
    let fails = |kim: &Home, code: &str, text: String, said: &str| {
        kim.write(kim.dir.join("in"), text);
        let error = kim.exits(3, &["knit", "pull", code, "--file", "in"]).to_string();
        assert!(error.contains(said), "{error}");
        assert!(!error.contains(&code[11..]), "{error}");
    };
    fails(&kim, &other.code, sealed.clone(), "wrong code");
    fails(&kim, &sent.code[..30], sealed.clone(), "not a whole share code");
    fails(&kim, &sent.code, sealed[..sealed.len() - 9].into(), "damaged");
    fails(&kim, &sent.code, "hello".into(), "not a knit bundle");
    fails(&kim, &sent.code, sealed.clone() + &"A".repeat(11 << 20), "larger than");
    kim.set("BRAIN_NOW", "2999-01-01T00:00:00Z");
    fails(&kim, &sent.code, sealed.clone(), "expired");
    kim.env.remove("BRAIN_NOW");
    assert_eq!(kim.ok(&["inbox"])["proposals"], json!([]));
    kim.write(kim.dir.join("in"), format!("\u{feff}{}", sealed.replace('\n', "\r\n")));
    assert!(kim.run_with(&["--json", "knit", "pull", "-", "--file", "in"], &[], &format!(" {}\n", sent.code)).json(0)["proposal"].is_string());
}

/// Holds one gist, and serves it truncated, as GitHub does past 1 MB.
pub fn github() -> Server {
    let stored = Arc::new(Mutex::new(None::<String>));
    Server::start(move |request, _| {
        let (mut stored, line) = (stored.lock().unwrap(), request.head.lines().next().unwrap());
        let host = request.head.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
        match (line.trim_end_matches(" http/1.1"), stored.clone()) {
            ("post /gists", _) => {
                let body: Value = serde_json::from_str(&request.body).unwrap();
                *stored =
                    body["files"]["knit.txt"]["content"].as_str().filter(|_| body["public"] == false).map(String::from);
                reply(201, json!({ "id": "abc123" }))
            }
            ("get /gists/abc123", Some(_)) => reply(
                200,
                json!({ "files": { "knit.txt": { "content": "cut", "truncated": true, "raw_url": format!("http://{host}/raw") } } }),
            ),
            ("get /raw", Some(content)) => reply(200, content),
            ("delete /gists/abc123", Some(_)) => reply(204, stored.take().map(|_| "").unwrap()),
            _ => reply(404, "{}"),
        }
    })
}

pub fn online(mut home: Home, server: &Server) -> Home {
    home.set("GITHUB_API_URL", &server.url);
    home.set("GH_TOKEN", "test-token");
    home
}

#[test]
fn a_gist_carries_the_bundle_and_never_the_key() {
    let server = github();
    let [sam, kim] = [person("Sam", "- A fact\n"), person("Kim", "- Mine\n")].map(|home| online(home, &server));
    let shared = sam.ok(&["knit", "share", "shop", "--yes"]);
    let code = shared["code"].as_str().unwrap();
    assert_eq!(column(&kim.ok(&["knit", "pull", code])["add"], "text"), ["- A fact"]);
    assert!(sam.ok(&["knit", "revoke", shared["id"].as_str().unwrap()]).to_string().contains("stays pulled"));
    assert_eq!(column(&sam.ok(&["knit", "list"])["shares"], "status"), ["revoked"]);
    assert!(kim.exits(1, &["knit", "pull", code]).to_string().contains("revoked"));
    for request in server.received() {
        let all = format!("{}{}", request.head, request.body).to_lowercase();
        assert!(!all.contains(&code[13..].to_lowercase()));
        assert!(!all.contains("a fact"));
        assert_ne!(all.contains("test-token"), all.starts_with("get /raw"));
    }
}

#[test]
fn an_expired_gist_is_deleted_unasked() {
    let server = github();
    let mut sam = online(person("Sam", "- A fact\n"), &server);
    let deletions = || server.received().iter().filter(|request| request.head.starts_with("delete")).count();
    sam.ok(&["knit", "share", "shop", "--yes"]);
    sam.ok(&["drain"]);
    assert_eq!(deletions(), 0);
    sam.set("BRAIN_NOW", "2999-01-01T00:00:00Z");
    sam.ok(&["drain"]);
    assert_eq!(deletions(), 1);
    assert_eq!(column(&sam.ok(&["knit", "list"])["shares"], "status"), ["revoked"]);
}

#[test]
fn githubs_refusals_are_explained() {
    for (status, headers, said) in [
        (401, "", "not valid"),
        (404, "", "`gist` scope"),
        (403, "x-ratelimit-remaining: 0\r\n", "rate limit"),
        (422, "", "did not accept"),
    ] {
        let server = Server::start(move |_, _| Response::Whole(status, headers, "{}".into()));
        let sam = online(person("Sam", "- A fact\n"), &server);
        assert!(sam.exits(1, &["knit", "share", "shop", "--yes"]).to_string().contains(said), "{status}");
        assert_eq!(sam.ok(&["knit", "list"])["shares"], json!([]));
    }
}

#[test]
fn gh_is_used_without_a_token_and_a_file_with_neither() {
    let (mut sam, server) = (person("Sam", "- A fact\n"), github());
    sam.set("GITHUB_API_URL", &server.url);
    sam.set("PATH", sam.dir.join("nothing"));
    assert!(std::path::Path::new(sam.ok(&["knit", "share", "shop", "--yes"])["file"].as_str().unwrap()).is_file());
    sam.stand_in(
        "gh",
        r#"case "$*" in
        "api gists --input -") cat > "$HOME/gist"; echo '{"id": "g1"}';;
        "api gists/g1") cat "$HOME/gist" || { echo "gh: Not Found (HTTP 404)" >&2; exit 1; };;
        "api -X DELETE gists/g1") rm "$HOME/gist";;
        esac"#,
    );
    let code = sam.ok(&["knit", "share", "shop", "--yes"])["code"].as_str().unwrap().to_owned();
    assert!(sam.ok(&["knit", "pull", &code, "--project", "copy"])["proposal"].is_string());
    sam.ok(&["knit", "revoke", "g1"]);
    assert!(sam.exits(1, &["knit", "pull", &code]).to_string().contains("HTTP 404"));
    assert!(server.received().is_empty());
}

#[test]
fn leakcheck_names_the_place_and_never_the_secret() {
    let home = Home::with(&[("a.md", "fine\nDB_PASSWORD=opensesame99\n")]);
    home.ok(&["init"]);
    let ran = home.run(&["leakcheck"]);
    assert_eq!(ran.code, Some(1));
    assert!(ran.stdout.contains("a.md:2: password"));
    assert!(!ran.stdout.contains("opensesame"));
    home.write("a.md", "fine\n");
    home.ok(&["save"]);
    home.ok(&["leakcheck"]);
    let report = home.exits(1, &["leakcheck", "--history"]);
    assert!(report["findings"][0]["commit"].is_string());
    assert!(!report.to_string().contains("opensesame"));
}

#[test]
fn a_mark_or_a_stripped_fact_takes_along_what_belongs_to_it() {
    let marked = [
        "Open.\n\n<!-- private -->\n- PLANT\n- PLANT too\n",
        "Open.\n\n## Health\n<!-- private -->\n\nPLANT\n\nPLANT too\n",
        "#personal #health\n\nPLANT\n",
        "My health: #personal\n- PLANT\n",
        "Mine #personal:\n\n```\nPLANT\n```\n",
        "- See [PLANT][p]\n\n[p]: ../../life/plan.md\n",
    ];
    let home = person("Sam", "- Use `this.#private` fields\n");
    marked.iter().enumerate().for_each(|(at, text)| _ = home.write(format!("projects/shop/{at}.md"), text));
    home.ok(&["remember", "PLANT interview on Friday [[life/job]]\n\nBuilds use make", "--project", "shop"]);
    let plain = home.share().decrypted().to_uppercase();
    assert!(!plain.contains("PLANT"), "{plain}");
    assert!(plain.contains("OPEN."), "{plain}");
    assert!(plain.contains("THIS.#PRIVATE"), "{plain}");
}

#[test]
fn a_list_stays_behind_with_its_negative_lead_in_even_if_that_is_bold() {
    let home = person("Sam", "");
    home.write(FACTS, "- Deploy on Tuesdays\n\n**Never** run these, says jane.doe@gmail.com\n\n- Drop the database\n");
    let plain = home.share().decrypted();
    assert!(plain.contains("Deploy on Tuesdays"), "{plain}");
    assert!(!plain.contains("Drop the database"), "{plain}");
}
