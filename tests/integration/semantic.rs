//! Embeddings. The test with the real model is opt-in, since it downloads that.

use crate::{
    run::*,
    server::{Server, reply},
};

#[test]
fn without_a_model_recall_goes_by_words_and_a_wrong_download_is_not_kept() {
    let (server, mut home) = (Server::start(|_, _| reply(200, "no model")), Home::with(&[("a.md", "apple\n")]));
    home.set("HF_ENDPOINT", &server.url);
    assert_eq!(home.exits(1, &["embed"])["error"]["code"], "damaged");
    ["model.onnx", "tokenizer.json"].iter().for_each(|name| _ = home.write(home.dir.join("junk").join(name), "junk"));
    home.exits(3, &["embed", "--model", "junk"]);
    let report = home.ok(&["recall", "apple", "--semantic"]);
    assert_eq!(report["matched"], 1);
    assert!(report["warnings"][0].as_str().unwrap().contains("brain embed"));
    assert_eq!(server.received().len(), 1);
    assert!(!home.dir.join(".local/share/brain/model").exists());
}

#[test]
#[ignore = "downloads the embedding model"]
fn the_real_model_finds_a_note_by_its_meaning() {
    let mut home = Home::with(&[
        ("car.md", "The automobile would not start this morning.\n"),
        ("soup.md", "Simmer the lentils with cumin.\n"),
        ("gone.md", "Gone soon.\n"),
    ]);
    for name in ["HF_ENDPOINT", "SSL_CERT_FILE", "HTTPS_PROXY"] {
        std::env::var_os(name).into_iter().for_each(|value| home.set(name, value));
    }
    let embed = |home: &Home| {
        std::thread::sleep(std::time::Duration::from_millis(30));
        home.ok(&["embed"])
    };
    assert_eq!(embed(&home), json!({ "notes": 3, "embedded": 3, "passages": 3, "downloaded": true }));
    home.exits(2, &["recall", "vehicle engine trouble"]);
    let report = home.ok(&["recall", "vehicle engine trouble", "--semantic", "--explain"]);
    assert_eq!(column(&report["results"], "path"), ["car.md"]);
    assert_eq!(
        report["results"][0]["explain"]["parts"],
        json!([{ "label": "semantic", "score": report["results"][0]["score"], "signal": "meaning" }])
    );

    home.write("new.md", "Tune the engine.\n");
    std::fs::rename(home.trunk().join("soup.md"), home.trunk().join("stew.md")).unwrap();
    std::fs::remove_file(home.trunk().join("gone.md")).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(30));
    let report = home.ok(&["recall", "vehicle trouble", "--semantic"]);
    assert!(column(&report["results"], "path").contains(&"new.md".into()), "{report}");
    assert!(report["warnings"][0].is_null(), "{report}");
    home.write("later.md", "Check the tyres.\n");
    std::thread::sleep(std::time::Duration::from_millis(30));
    home.ok(&["drain"]);
    assert!(embed(&home)["embedded"] == 0);
}
