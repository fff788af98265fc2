//! The daily review: resume points, stale notes, links, metrics, status and the map.

use crate::{doctor::note, run::*};

pub fn with(notes: &[(&str, &str)]) -> Home {
    let home = Home::new();
    notes
        .iter()
        .for_each(|(path, body)| _ = home.write(format!("{path}.md"), note(path.rsplit('/').next().unwrap(), body)));
    home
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
    assert!(home.read("lessons/a.md").contains("last_validated: 2099-01-01\n"));
    assert!(home.read("lessons/c.md").contains("related_to: [blue-green-rollout]"));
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
    assert!(dot.contains(r#""trunk:a.md" -> "trunk:b.md";"#));
    assert!(dot.contains(r#"[label="q\"uote"]"#));
}

#[test]
fn pairs_are_cached_until_a_note_changes_or_is_forgotten() {
    let home = Home::with(&[("a.md", "- The worker pool size is 12.\n"), ("b.md", "- The worker pool size is 16.\n")]);
    let pairs = || {
        std::thread::sleep(std::time::Duration::from_millis(30));
        home.ok(&["coherence"])["pairs"].clone()
    };
    let is_cached = || {
        let mut tables = std::fs::read_dir(home.dir.join(".cache/brain/summaries")).into_iter().flatten().flatten();
        tables.any(|table| table.file_name().to_string_lossy().starts_with("pairs-"))
    };
    let first = pairs();
    assert_eq!(first.as_array().unwrap().len(), 1);
    assert!(is_cached());
    assert_eq!(pairs(), first);
    let of_earlier_version = home.write(home.dir.join(".cache/brain/pairs.json"), "{}");
    home.ok(&["forget", "a"]);
    assert!(!is_cached(), "the table outlived `forget`");
    assert!(!of_earlier_version.exists());
    assert_eq!(pairs(), first);
    home.write("b.md", "- Something else.\n");
    assert_eq!(pairs(), json!([]));
}
