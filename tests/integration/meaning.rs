//! The gate's local model. The test with the real one is opt-in, since it downloads that.

use crate::{
    run::*,
    server::{Server, reply},
};

const BEFORE: &str = "The workers lack access to the billing database.\n";
const REVERSED: &str = "The workers possess access to the billing database.\n";

#[test]
fn the_model_is_fetched_only_on_consent_and_a_proposal_waits_for_it() {
    let (server, mut home) =
        (Server::start(|_, _| reply(200, "no model")), Home::with(&[("a.md", BEFORE), ("b.md", REVERSED)]));
    home.set("HF_ENDPOINT", &server.url);
    let files = ["a.md", "b.md"].map(|name| home.trunk().join(name).to_str().unwrap().to_owned());
    let gate = ["wash", "gate", "--meaning", &files[0], &files[1]];
    assert_ne!(home.run(&gate).code, Some(0));
    assert!(server.received().is_empty());
    assert_eq!(home.exits(1, &[&gate[..], &["--yes"]].concat())["error"]["code"], "damaged");
    assert!(server.received()[0].head.contains("/resolve/a150876415327c80daeff35ca6f68f5ed8cf5c24/"));

    home.ok(&["config", "set", "gate.meaning", "true"]);
    let id = home.propose(json!([{ "path": "a.md", "content": REVERSED }]));
    assert!(home.run(&["inbox", "accept", &id]).stderr.contains("brain wash model"));
    assert_eq!(home.read("a.md"), BEFORE);
    assert_eq!(server.received().len(), 1);
}

#[test]
#[ignore = "downloads the meaning model"]
fn the_real_model_blocks_a_reversal_and_passes_a_paraphrase() {
    let mut home = Home::with(&[("a.md", BEFORE), ("b.md", "The nightly job prevents a backlog of refunds.\n")]);
    for name in ["HF_ENDPOINT", "SSL_CERT_FILE", "HTTPS_PROXY"] {
        std::env::var_os(name).into_iter().for_each(|value| home.set(name, value));
    }
    home.ok(&["changes"]);
    assert_eq!(home.ok(&["wash", "model", "--yes"])["downloaded"], true);
    home.ok(&["config", "set", "gate.meaning", "true"]);

    // Only the model sees this reversal, and it must not pass because its verdict cannot be cached.
    let (tables, praise) = (home.dir.join(".cache/brain/summaries"), "The team loves the billing dashboard.\n");
    let note = home.write("team.md", praise);
    let id = home.propose(json!([{ "path": "team.md", "content": praise.replace("loves", "detests") }]));
    std::fs::remove_dir_all(&tables).ok();
    home.write(&tables, "no folder");
    assert_ne!(home.run(&["inbox", "accept", &id]).code, Some(0));
    assert_eq!(home.read(&note), praise);
    for file in [tables, note] {
        std::fs::remove_file(file).unwrap();
    }

    let id = home.propose(json!([{ "path": "a.md", "content": REVERSED }]));
    assert_ne!(home.run(&["inbox", "accept", &id]).code, Some(0));
    assert_eq!(home.read("a.md"), BEFORE);
    assert!(column(&home.ok(&["inbox", "show", &id])["findings"], "class").contains(&"meaning".into()));

    home.write("b.md", "The nightly job averts a backlog of refunds.\n");
    assert!(!column(&home.ok(&["changes"])["changes"][0]["findings"], "class").contains(&"meaning".into()));
    home.write("b.md", "The nightly job causes a backlog of refunds.\n");
    assert!(column(&home.ok(&["changes"])["changes"][0]["findings"], "class").contains(&"meaning".into()));
    let verdicts = || {
        let mut tables = tree(&home.dir.join(".cache/brain/summaries")).into_iter();
        let (_, (_, bytes)) = tables.find(|(file, _)| file.to_string_lossy().starts_with("meaning-")).unwrap();
        bytes
    };
    assert!(!String::from_utf8_lossy(&verdicts()).contains("workers"));

    // It leaves a true contradiction and a true repeat standing.
    home.write("c.md", "- Deploys go out on Tuesdays.\n- Prices are stored as integer cents.\n- Ask Sam about DNS.\n");
    home.write(
        "d.md",
        "- Deploys go out on Thursdays.\n- We store prices in cents as integers.\n- Logs last a week.\n",
    );
    let known = verdicts();
    assert_eq!(column(&home.ok(&["coherence"])["pairs"], "kind"), ["contradiction", "duplicate"]);
    assert!(verdicts().len() > known.len());

    // What was read once needs the model no more.
    std::fs::remove_dir_all(home.dir.join(".local/share/brain/meaning-model")).unwrap();
    home.accept(&id);
    assert_eq!(home.read("a.md"), REVERSED);
}
