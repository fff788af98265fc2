//! Recall: what it finds, that it is always fresh, and that it can say why.

use std::{fs, thread::sleep, time::Duration};

use crate::run::*;

fn found(home: &Home, query: &str) -> Vec<String> {
    let ran = home.run(&["--json", "recall", "--", query]);
    column(&ran.json(if ran.code == Some(2) { 2 } else { 0 })["results"], "path")
}

/// Lets file times pass their tick, so that the cache really is trusted by the next query.
fn settle(home: &Home) {
    sleep(Duration::from_millis(30));
    found(home, "anything");
}

#[test]
fn any_words_are_a_query() {
    let notes = [
        ("snake.md", "call load_tile_cache first"),
        ("camel.md", "```js\nloadTileCache()\n```"),
        ("words.md", "the tile cache"),
        ("cpp.md", "C++ on S3"),
        ("c.md", "plain C"),
        ("err.md", "`ECONNRESET` in OPS-7731"),
        ("fr.md", "Le café de Zoë"),
        ("ja.md", "東京都の天気は晴れ"),
        ("stem.md", "deployments were failing"),
    ];
    let home = Home::with(&notes);
    for query in ["load_tile_cache", "loadTileCache", "tile cache"] {
        let mut paths = found(&home, query);
        paths.sort();
        assert_eq!(paths, ["camel.md", "snake.md", "words.md"], "{query}");
    }
    let exact = [
        ("c++", "cpp.md"),
        ("s3", "cpp.md"),
        ("econnreset", "err.md"),
        ("OPS-7731", "err.md"),
        ("CAFE zoe", "fr.md"),
        ("天気", "ja.md"),
    ];
    for (query, path) in exact.into_iter().chain([("why does the deploy fail: \"(again*", "stem.md")]) {
        assert_eq!(found(&home, query), [path], "{query}");
    }
    home.exits(2, &["recall", ":\"()*"]);
    home.exits(2, &["recall", "what is the xylophone"]);
}

#[test]
fn every_change_shows_in_the_next_query() {
    let home = Home::with(&[("a.md", "apple\n"), ("b.md", "berry\n"), ("c.md", "cherry\n")]);
    settle(&home);
    let modified = fs::metadata(home.trunk().join("a.md")).unwrap().modified().unwrap();
    fs::File::options().append(true).open(home.write("a.md", "mango\n")).unwrap().set_modified(modified).unwrap();
    fs::remove_file(home.trunk().join("b.md")).unwrap();
    fs::rename(home.trunk().join("c.md"), home.trunk().join("d.md")).unwrap();
    assert_eq!(
        ["mango", "apple berry", "cherry"].map(|query| found(&home, query)),
        [vec!["a.md"], vec![], vec!["d.md"]]
    );
}

#[test]
fn a_damaged_or_unwritable_cache_never_fails_a_query() {
    let home = Home::with(&[("a.md", "apple\n"), ("b.md", "apple pie\n")]);
    for number in 0..30 {
        home.write(format!("filler-{number}.md"), "enough notes for the index to be stored\n");
    }
    settle(&home);
    let (expected, cache) = (home.ok(&["recall", "apple"]), home.dir.join(".cache/brain"));
    let damages: [fn(&mut Vec<u8>); 3] = [Vec::clear, |bytes| bytes.truncate(40), |bytes| bytes[9] ^= 1];
    for damage in damages {
        let (path, (_, mut bytes)) =
            tree(&cache).into_iter().find(|(path, _)| path.extension() == Some("idx".as_ref())).unwrap();
        damage(&mut bytes);
        fs::write(cache.join(path), bytes).unwrap();
        assert_eq!(home.ok(&["recall", "apple"]), expected);
    }
    for dir in [cache, home.state()] {
        fs::remove_dir_all(&dir).unwrap();
        fs::write(&dir, "a file where the folder should be").unwrap();
    }
    assert_eq!(home.ok(&["recall", "apple"]), expected);
}

#[test]
fn parallel_processes_agree() {
    let home = Home::new();
    (0..300).for_each(|n| _ = home.write(format!("n{n}.md"), format!("shared {}", "word ".repeat(n % 17))));
    let answers: Vec<_> = std::thread::scope(|scope| {
        let runs: Vec<_> = (0..8).map(|_| scope.spawn(|| home.ok(&["recall", "shared word"]))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert!(answers.iter().all(|answer| *answer == home.ok(&["recall", "shared word"]) && answer["searched"] == 300));
}

#[test]
fn the_parts_sum_to_the_score_and_weights_apply_at_once() {
    let home = Home::with(&[("cache.md", "about nothing much\n"), ("b.md", "# Deploy\nthe cache, the cache\n")]);
    let report = home.ok(&["recall", "the cache deploy unicorn", "--explain"]);
    let sum = |parts: &Value| parts.as_array().unwrap().iter().map(|part| part["score"].as_f64().unwrap()).sum::<f64>();
    for result in report["results"].as_array().unwrap() {
        assert!((sum(&result["explain"]["parts"]) - result["score"].as_f64().unwrap()).abs() < 1e-9);
        for part in result["explain"]["parts"].as_array().unwrap().iter().filter(|part| part["signal"].is_null()) {
            assert!((sum(&part["fields"]) - part["score"].as_f64().unwrap()).abs() < 1e-9);
        }
    }
    assert_eq!(report["unmatched"], json!(["unicorn"]));
    assert_eq!(found(&home, "cache"), ["cache.md", "b.md"]);
    home.write("config/ranking.json", r#"{"_note": 1, "index": {"name_weight": 0.1}, "bm25": {"k1": "high"}}"#);
    assert_eq!(found(&home, "cache"), ["b.md", "cache.md"]);
    home.write("config/ranking.json", "{ broken");
    assert_eq!(found(&home, "cache"), ["cache.md", "b.md"]);
}

#[test]
fn a_replaced_note_yields_only_while_its_successor_exists() {
    let home = Home::with(&[
        ("old.md", "walrus\n"),
        ("new.md", "---\nrelations:\n  replaces: [old]\n---\nseal\n"),
        ("MEMORY.md", "- [Old](old.md) — walrus\n"),
        ("retired.md", "---\nretired: true\n---\nwalrus\n"),
        ("x.md", "---\nredirectsTo: y\n---\nloop\n"),
        ("y.md", "---\nredirectsTo: x\n---\nloop\n"),
    ]);
    let report = home.ok(&["recall", "walrus", "--explain"]);
    assert_eq!(column(&report["results"], "path"), ["new.md"]);
    assert_eq!(
        report["results"][0]["explain"]["parts"],
        json!([{ "label": "replaces old", "score": report["results"][0]["score"] }])
    );
    for (note, standing) in
        [("old", "replaced"), ("retired", "retired"), ("MEMORY", "index"), ("x", "no_match"), ("new", "shown")]
    {
        assert_eq!(home.ok(&["recall", "walrus", "--why-not", note])["why_not"]["standing"], standing);
    }
    assert_eq!(home.ok(&["recall", "loop", "-k", "1", "--why-not", "y"])["why_not"]["rank"], 2);
    fs::remove_file(home.trunk().join("new.md")).unwrap();
    assert_eq!(found(&home, "walrus"), ["old.md"]);
}

fn paths_for(home: &Home, query: &str) -> Vec<String> {
    column(&home.ok(&["recall", query])["results"], "path")
}

#[test]
fn a_fact_in_an_index_is_found_by_line_and_a_pointer_counts_for_its_note() {
    let filler: String = (0..150).map(|line| format!("- Shelf {line} holds other things entirely\n")).collect();
    let index = format!(
        "# Memory\n\n- [Mail](mail.md) — who to call about zeppelins\n{filler}\n## Ops\n- The staging pool drains nightly\n"
    );
    let home = Home::with(&[("MEMORY.md", &index), ("mail.md", "Postmark sends it.\n")]);
    for number in 0..40 {
        home.write(format!("note-{number}.md"), "The staging pool is small.\n");
    }
    let hit = &home.ok(&["recall", "staging pool drains"])["results"][0];
    assert_eq!([&hit["path"], &hit["line"], &hit["section"]], [&json!("MEMORY.md"), &json!(156), &json!("Ops")]);

    let report = home.ok(&["recall", "zeppelins", "--explain"]);
    assert_eq!(column(&report["results"], "path"), ["mail.md"]);
    assert_eq!(column(&report["results"][0]["explain"]["parts"], "label"), ["pointer"]);
    assert_eq!((&report["unmatched"], &report["results"][0]["pointer"]["line"]), (&json!([]), &json!(3)));
    home.write("other.md", "Zeppelins: call, about, zeppelins.\n");
    assert_eq!(paths_for(&home, "\"about zeppelins\"")[0], "mail.md");
}

#[test]
fn a_quoted_phrase_puts_its_notes_first_with_flags_and_punctuation() {
    let long = format!("{}\nNever run `git add\n-A` here.\n", "Other words entirely. ".repeat(200));
    let home = Home::with(&[("long.md", &long), ("lower.md", "git add -a\n"), ("arrow.md", "Write a -> b.\n")]);
    for number in 0..40 {
        home.write(format!("git-add-{number}.md"), "# Git add\n\nAdd a file with git add.\n");
    }
    let report = home.ok(&["recall", "\"git add -A\"", "--explain"]);
    let has_phrase = |hit: &&Value| column(&hit["explain"]["parts"], "label").contains(&"phrase".into());
    let (results, first) = (report["results"].as_array().unwrap(), &report["results"][0]);
    assert_eq!((&first["path"], results.iter().filter(has_phrase).count()), (&json!("long.md"), 1));
    let parts = first["explain"]["parts"].as_array().unwrap().iter().map(|part| part["score"].as_f64().unwrap());
    assert!((parts.sum::<f64>() - first["score"].as_f64().unwrap()).abs() < 1e-6);
    assert_eq!(paths_for(&home, "“->”"), ["arrow.md"]);
    assert!(paths_for(&home, "\"git add").len() > 2);
}

#[test]
fn a_filter_holds_only_if_it_names_something() {
    let home = Home::with(&[
        ("projects/shop/a.md", "---\ntype: feedback\ntags: [Deploy-Notes]\n---\ncache\n"),
        ("projects/blog/b.md", "cache\n"),
        ("lessons/c.md", "The error says type:mismatch and path:nowhere\n"),
    ]);
    for filter in ["project:shop", "type:feedback", "tag:deploy-notes", "path:shop/", "path:*/a.md"] {
        assert_eq!(paths_for(&home, &format!("cache {filter}")), ["projects/shop/a.md"], "{filter}");
    }
    assert_eq!(paths_for(&home, "project:shop project:blog").len(), 2);
    home.exits(2, &["recall", "cache project:blog type:feedback"]);
    for words in ["type:mismatch", "path:nowhere", "\"says type:mismatch\""] {
        assert_eq!(paths_for(&home, words)[0], "lessons/c.md", "{words}");
    }
}

#[test]
fn a_version_is_found_without_its_v_or_its_last_number_and_a_snippet_is_plain() {
    let home =
        Home::with(&[("a.md", "| Tool | Pin |\n|---|---|\n| **Swift** | `v4.8.1` |\n"), ("b.md", "Python 3.11.2\n")]);
    home.write("c.md", "Python 3.1 and 14.8.1\n");
    assert_eq!([paths_for(&home, "4.8.1"), paths_for(&home, "3.11")], [["a.md"], ["b.md"]]);
    assert_eq!(home.ok(&["recall", "swift"])["results"][0]["snippet"], "Swift · v4.8.1;");
}
