//! The daily review: pairs, resume points, stale notes, links, metrics, status and the map.

use crate::{doctor::note, run::*};

fn with(notes: &[(&str, &str)]) -> Home {
    let home = Home::new();
    notes
        .iter()
        .for_each(|(path, body)| _ = home.write(format!("{path}.md"), note(path.rsplit('/').next().unwrap(), body)));
    home
}

fn pairs(home: &Home) -> Vec<Value> {
    home.ok(&["coherence"])["pairs"].as_array().unwrap().clone()
}

#[test]
fn duplicates_and_contradictions_are_told_apart() {
    const FILLER: [&str; 2] = [
        "\n\nOur mascot wears a green hat to every launch party.",
        "\n\nInvoices are printed on recycled paper each quarter.",
    ];
    for (first, second, expected) in [
        ("- The pool size is 12.", "- The pool size is 16.", "contradiction"),
        ("- Always squash commits before merging.", "- Never squash commits before merging.", "contradiction"),
        ("We use Postgres for the order database.", "We use MySQL for the order database.", "contradiction"),
        (
            "- Response caching is enabled on the gateway.",
            "- Response caching is disabled on the gateway.",
            "contradiction",
        ),
        ("- Deploys go out on Tuesdays.", "- Deploys go out on Thursdays.", "contradiction"),
        ("- Prices are stored as integer cents", "* prices are stored as integer cents.", "duplicate"),
        ("- Prices are stored as integer cents", "- We store prices in cents as integers", "duplicate"),
        ("## Staging\n- The pool size is 12.", "## Production\n- The pool size is 16.", ""),
        ("- The API port is 8080.", "- The database port is 5432.", ""),
        ("- 2026-01-02: released version 1.2.0", "- 2026-02-03: released version 1.3.0", ""),
        ("See `man git-log` for more details.", "See `man git-diff` for more details.", ""),
    ] {
        let home = with(&[
            ("lessons/one", &format!("{first}{}", FILLER[0])),
            ("lessons/two", &format!("{second}{}", FILLER[1])),
        ]);
        assert_eq!(column(&json!(pairs(&home)), "kind").join(" "), expected, "{first} / {second}");
    }
    assert!(
        pairs(&with(&[("projects/a/x", "The pool size is 12."), ("projects/b/x", "The pool size is 16.")])).is_empty()
    );
}

#[test]
fn a_dismissed_pair_stays_dismissed_until_its_text_changes() {
    let home = with(&[("lessons/one", "- The pool size is 12."), ("lessons/two", "- The pool size is 16.")]);
    let id = pairs(&home)[0]["id"].as_str().unwrap().to_owned();
    home.as_agent(4, &["coherence", "settle", &id, "--keep", "both"]);
    home.ok(&["coherence", "settle", &id, "--keep", "both"]);
    home.write("lessons/one.md", note("one", "Something new comes first here.\n\n- The pool size is 12."));
    home.ok(&["mv", "two", "three"]);
    assert!(pairs(&home).is_empty());
    home.write("lessons/three.md", note("three", "- The pool size is 20.\n- Other"));
    home.ok(&["coherence", "settle", pairs(&home)[0]["id"].as_str().unwrap(), "--text", "The pool size is 14."]);
    assert!(
        home.read("lessons/one.md").ends_with("\n- The pool size is 14.\n")
            && home.read("lessons/three.md") == note("three", "- Other")
    );
}

#[test]
fn merging_twin_notes_loses_no_fact_and_a_pin_holds() {
    let shared = "- Prices are stored as integer cents\n- Every charge carries an idempotency key\n- Refunds need a second person";
    let home = with(&[("lessons/one", shared), ("lessons/two", &format!("{shared}\n- Webhooks come late"))]);
    let (found, original) = (pairs(&home), home.read("lessons/one.md"));
    assert_eq!((found.len(), &found[0]["extent"]), (1, &json!("note")));
    let settle = ["coherence", "settle", found[0]["id"].as_str().unwrap(), "--keep", "first"];
    home.write("lessons/one.md", original.replace("metadata", "pinned: true\nmetadata"));
    home.exits(4, &settle);
    home.write("lessons/one.md", &original);
    home.ok(&settle);
    assert!(pairs(&home).is_empty() && home.has("lessons/two.md"));
    assert_eq!(column(&home.ok(&["recall", "webhooks"])["results"], "path"), ["lessons/one.md"]);
    home.ok(&["undo"]);
    assert_eq!(home.read("lessons/one.md"), original);
}

#[test]
fn resume_points_come_newest_first_from_projects_only() {
    let home = with(&[
        ("projects/a/x", "RESUME HERE (2020-01-01): old"),
        ("projects/b/y", "## Next steps\n- new"),
        ("lessons/z", "## Next steps\n- no"),
    ]);
    assert_eq!(column(&home.ok(&["next"])["points"], "project"), ["b", "a"]);
    assert_eq!(home.ok(&["next", "--project", "A"])["points"][0]["steps"], json!(["old"]));
}

#[test]
fn the_review_finds_stale_notes_islands_and_links_and_each_can_be_settled() {
    let mut home = with(&[
        ("lessons/a", "[[b]] [[c]]"),
        ("lessons/b", ""),
        ("lessons/c", "Follow the blue green rollout when shipping."),
        ("lessons/blue-green-rollout", "Swap the blue and green pools. [[e]]"),
        ("lessons/e", ""),
    ]);
    home.ok(&["metrics"]);
    home.set("BRAIN_NOW", "2099-01-01T00:00:00Z");
    let review = home.ok(&["review"]);
    assert_eq!(
        (review["stale"].as_array().unwrap().len(), column(&review["islands"][0]["notes"], "path")),
        (5, vec!["lessons/blue-green-rollout.md".into(), "lessons/e.md".into()])
    );
    home.ok(&["review", "confirm", "a"]);
    home.ok(&["review", "link", review["missing_links"][0]["id"].as_str().unwrap()]);
    assert!(
        home.read("lessons/a.md").contains("last_validated: 2099-01-01\n")
            && home.read("lessons/c.md").contains("related_to: [blue-green-rollout]")
    );
    let review = home.ok(&["review"]);
    assert_eq!(
        (review["stale"].as_array().unwrap().len(), &review["islands"], &review["missing_links"]),
        (4, &json!([]), &json!([]))
    );
    assert_eq!(
        review["metrics"]["history"].as_array().unwrap().iter().map(|sample| &sample["links"]).collect::<Vec<_>>(),
        [3, 4]
    );
}

#[test]
fn a_snoozed_item_wakes_when_it_grows_or_its_time_is_up() {
    let mut home = with(&[("lessons/a", "<<<<<<< x\n[[b]]"), ("lessons/b", "[[a]]")]);
    let first = |home: &Home| home.ok(&["status"])["items"][0]["id"].clone();
    assert_eq!(first(&home), "conflict-markers");
    home.ok(&["snooze", "conflict-markers"]);
    assert_eq!(first(&home), "git");
    home.set("BRAIN_NOW", "2099-01-01T00:00:00Z");
    assert_eq!(first(&home), "conflict-markers");
    home.ok(&["snooze", "conflict-markers"]);
    home.write("lessons/b.md", note("b", "<<<<<<< x\n[[a]]"));
    assert_eq!(first(&home), "conflict-markers");
}

#[test]
fn the_map_exports_clusters_and_keeps_names_as_text() {
    let home = with(&[
        ("a", "[[b]] [[c]]"),
        ("b", "[[c]]"),
        ("c", "[[x]]"),
        ("x", "[[y]] [[z\"];]]"),
        ("y", "[[z]]"),
        ("z", "[[x]]"),
        ("q\"uote", ""),
    ]);
    let map = home.run(&["map", "--format", "json", "--by", "cluster"]).json(0);
    assert_eq!(
        map["groups"]
            .as_array()
            .unwrap()
            .iter()
            .map(|group| group["nodes"].as_array().unwrap().len())
            .collect::<Vec<_>>(),
        [3, 3, 1]
    );
    assert_eq!(column(&home.ok(&["map", "a", "--depth", "1"])["nodes"], "name"), ["a", "b", "c"]);
    let dot = home.run(&["map", "--format", "dot"]).stdout;
    assert!(dot.contains(r#""trunk:a.md" -> "trunk:b.md";"#) && dot.contains(r#"[label="q\"uote"]"#));
}

#[test]
fn the_pairs_of_many_notes_are_cached_until_one_changes_or_is_forgotten() {
    let home = Home::with(&[("a.md", "- The worker pool size is 12.\n"), ("b.md", "- The worker pool size is 16.\n")]);
    for number in 0..500 {
        home.write(format!("n{number}.md"), "x\n");
    }
    let pairs = || {
        std::thread::sleep(std::time::Duration::from_millis(30));
        home.ok(&["coherence"])["pairs"].clone()
    };
    let (first, cache) = (pairs(), home.dir.join(".cache/brain/pairs.json"));
    assert!(first.as_array().unwrap().len() == 1 && cache.exists() && pairs() == first);
    home.ok(&["forget", "a"]);
    assert!(!cache.exists() && pairs() == first);
    home.write("b.md", "- Something else.\n");
    assert_eq!(pairs(), json!([]));
}
