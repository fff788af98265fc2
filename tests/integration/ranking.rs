//! The signals beyond BM25, passages, `eval`, and what Review foresees.

use crate::run::*;

fn paths(home: &Home, query: &str) -> Vec<String> {
    column(&home.ok(&["recall", query])["results"], "path")
}

#[test]
fn each_signal_is_a_named_part_that_decides_between_equals_and_can_be_turned_off() {
    let filler = |words: usize| "word ".repeat(words);
    let cases = [
        (
            "passage",
            "best passage",
            "pool timeout",
            format!("pool {}timeout", filler(80)),
            format!("pool {}timeout {}", filler(30), filler(50)),
        ),
        (
            "proximity",
            "proximity",
            "pool timeout",
            format!("pool {}timeout", filler(30)),
            format!("pool timeout {}", filler(30)),
        ),
        ("exact_form", "exact form", "running", "runs".into(), "running".into()),
        ("opening", "opening", "pool", format!("{}pool", filler(80)), format!("pool {}", filler(80))),
        ("related_form", "related form", "pool config", "pool conflict".into(), "pool configuration".into()),
        ("date", "date", "outage on 3 May 2026", "2026-08-20 outage".into(), "2026-05-04 outage".into()),
    ];
    for (key, label, query, worse, better) in &cases {
        let home = Home::with(&[("a.md", worse), ("b.md", better), ("c.md", "config")]);
        let only = |own: &str| {
            let others = cases.iter().filter(|case| case.0 != own).map(|case| (format!("{}_weight", case.0), json!(0)));
            home.write(
                "config/ranking.json",
                json!({ "signals": others.collect::<serde_json::Map<_, _>>() }).to_string(),
            );
            let mut results = home.ok(&["recall", query, "--explain"])["results"].take();
            results.as_array_mut().unwrap().retain(|result| result["path"] != "c.md");
            results[0].take()
        };
        let best = only(key);
        assert_eq!(best["path"], "b.md", "{key}: {best}");
        assert!(column(&best["explain"]["parts"], "label").contains(&(*label).into()), "{key}: {best}");
        assert_eq!(only("none")["path"], "a.md", "{key}");
    }
}

#[test]
fn a_note_is_stemmed_in_its_own_language() {
    let home = Home::with(&[
        ("de.md", "Die Verbindungen zu den Häusern werden nicht geprüft."),
        ("fr.md", "Les tâches de l'équipe sont déployées dans la journée."),
        ("es.md", "Las canciones se guardan en el servidor para los usuarios."),
        ("ru.md", "Мы обновили серверами базы."),
        ("en.md", "The haus and the server are fine."),
    ]);
    home.write("config/ranking.json", r#"{"query": {"guess_weight": 0}}"#);
    for (query, path) in [
        ("Verbindung", "de.md"),
        ("prüft geprüfte", "de.md"),
        ("déployer", "fr.md"),
        ("equipe", "fr.md"),
        ("deployees", "fr.md"),
        ("guardar", "es.md"),
        ("сервер", "ru.md"),
    ] {
        assert_eq!(paths(&home, query), [path], "{query}");
    }
}

#[test]
fn a_word_that_matches_nothing_stands_for_the_nearest() {
    let home = Home::with(&[("a.md", "kubernetes deployment OPS-7731"), ("b.md", "postgres cart"), ("c.md", "card")]);
    for (query, path) in [("kuberentes", "a.md"), ("deplyoment", "a.md"), ("postg", "b.md"), ("cart", "b.md")] {
        assert_eq!(paths(&home, query), [path], "{query}");
    }
    let report = home.ok(&["recall", "postgers"]);
    assert_eq!((&report["unmatched"], &report["guessed"]), (&json!(["postgers"]), &json!(["postgers ≈ postgres"])));
    ["7732", "carx"].iter().for_each(|query| _ = home.exits(2, &["recall", query]));
}

#[test]
fn lines_are_the_files_own_and_fit_the_budget() {
    let filler = format!("{}\r\n\r\n", "Nothing of note here. ".repeat(9));
    let text = format!(
        "\u{feff}---\r\nname: a\r\n---\r\n{}The pool holds\r\n12 workers. {}{}",
        filler.repeat(5),
        filler,
        filler.repeat(5)
    );
    let home = Home::with(&[("a.md", &text), ("b.md", &"pool 語 ".repeat(9_000))]);
    let passages = |budget: &str| {
        let report = home.ok(&["recall", "pool workers", "--lines", "--budget", budget]);
        assert!((1..=budget.parse().unwrap()).contains(&report["tokens"].as_u64().unwrap()));
        report["results"][0]["passages"].clone()
    };
    let [only] = &passages("1000").as_array().unwrap().clone()[..] else { panic!("one passage has the words") };
    assert_eq!((&only["start_line"], &only["end_line"]), (&json!(14), &json!(15)));
    assert_eq!(passages("5"), json!([{ "start_line": 14, "end_line": 14, "text": "The pool holds" }]));
}

#[test]
fn eval_scores_lists_the_worst_and_compares() {
    let home = Home::with(&[("apple.md", "fruit"), ("b.md", "apple"), ("c.md", "cherry")]);
    let golden = [("cherry", json!(["./c.md", "gone.md"])), ("apple", json!("b")), ("zzz", json!(["trunk:c.md"]))];
    let golden = golden.map(|(query, relevant)| json!({ "query": query, "relevant": relevant }).to_string());
    home.write("config/golden.jsonl", format!("\u{feff}{}\r\n\r\n", golden.join("\r\n")));
    home.write(
        home.dir.join("other.json"),
        r#"{"index": {"name_weight": 0, "family_bridge_weight": 9}, "utility": {"alpha": 1}}"#,
    );
    let (report, second) = (home.ok(&["eval", "--compare", "other.json"]), 1.0 / 3_f64.log2());
    for (field, expected) in [("ndcg_at_10", (1.0 / (1.0 + second) + second) / 3.0), ("recall_at_5", 0.5), ("mrr", 0.5)]
    {
        assert!((report[field].as_f64().unwrap() - expected).abs() < 1e-9, "{field}: {report}");
    }
    assert_eq!(column(&report["worst"], "query"), ["zzz", "cherry", "apple"]);
    assert_eq!(
        (&report["missing"], &report["compared"]["better"], &report["compared"]["worse"]),
        (&json!(["gone.md"]), &json!(1), &json!(0))
    );
    assert_eq!(home.ok(&["eval", "--half", "check"])["mrr"], 0.5);
    home.write(home.dir.join("list"), format!("[\n// mine\n{},\n]", golden.join(",\n")));
    assert_eq!(home.ok(&["eval", "list"])["mrr"], 0.5);
    home.write(home.dir.join("deep"), format!("{{/**/\"a\": {}", "[".repeat(100_000)));
    home.exits(3, &["eval", "deep"]);
    home.write(home.dir.join("bad"), format!("{}\n{{\"query\": \"x\"}}\n", golden[0]));
    assert!(home.exits(3, &["eval", "bad"])["error"]["message"].as_str().unwrap().contains("line 2"));
    home.exits(3, &["eval", "--ranking", "bad"]);
}

#[test]
fn review_warns_when_a_note_would_leave_the_top_five() {
    let home = Home::with(&[
        ("a.md", "---\ndescription: Purge the edge\n---\nThe walrus sleeps.\n"),
        ("b.md", "A seal, among a good many other words.\n"),
    ]);
    home.write(
        "config/golden.jsonl",
        "{\"query\": \"walrus\", \"relevant\": [\"a.md\"]}\n{\"query\": \"seal\", \"relevant\": [\"b.md\"]}\n",
    );
    let warned = |changes| column(&home.ok(&["inbox", "show", &home.propose(changes)])["recall_warnings"], "query");
    assert!(
        warned(json!([{ "path": "a.md", "content": "---\ndescription: Purge the edge\n---\nWalrus.\n" }])).is_empty()
    );
    assert_eq!(warned(json!([{ "path": "a.md", "content": "It sleeps.\n" }])), ["walrus", "Purge the edge"]);
    assert_eq!(
        warned((0..5).map(|number| json!({ "path": format!("seal-{number}.md"), "content": "Seal." })).collect()),
        ["seal"]
    );
    assert_eq!(paths(&home, "walrus seal").len(), 2);
}
