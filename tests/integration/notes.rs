//! Reading, writing and moving notes.

use crate::run::*;

#[test]
fn a_note_reads_the_same_however_it_was_saved() {
    let text = "---\nname: café\ndescription: prices: in €\nmetadata:\n  type: lesson\n---\nSee [[other]].\n";
    let home = Home::with(&[("other.md", "x\n")]);
    let utf16 = |unit: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let latin1 = text.chars().map(|c| if c == '€' { 0x80 } else { c as u8 }).collect();
    let marked = format!("\u{feff}{text}");
    let forms = [text.replace('\n', "\r\n").into(), text.replace('\n', "\r").into(), marked.clone().into(), latin1];
    for bytes in forms.into_iter().chain([utf16(u16::to_le_bytes, &marked), utf16(u16::to_be_bytes, text)]) {
        home.write("n.md", &bytes);
        let shown = home.ok(&["show", "n"]);
        assert_eq!([&shown["name"], &shown["description"], &shown["type"]], ["café", "prices: in €", "lesson"]);
        home.ok(&["mv", "other", "moved"]);
        assert_eq!(home.ok(&["show", "n"])["links"][0]["path"], "moved.md");
        home.ok(&["mv", "moved", "other"]);
        assert_eq!(std::fs::read(home.trunk().join("n.md")).unwrap(), bytes);
    }
}

#[test]
fn mv_rewrites_every_kind_of_link_and_nothing_in_code() {
    let links = "---\nrelations:\n  refines: [old, x]\n  based_on:\n    - old: why\n---\n[[old]] [[OLD|label]] ![[old#part]] \
        [[a/old]] [t](a/old.md#top) `[[old]]` [[older]]\n\n```\n[[old]]\n```\n\n[ref]: a/old.md\n";
    let old = "---\nname: old # kept\n---\n[up](../links.md) ![p](pic.png)\n".replace(" # kept", "");
    let home = Home::with(&[("links.md", links), ("a/old.md", &old), ("a/pic.png", "")]);
    home.ok(&["mv", "old", "b/c/new name.md"]);
    let expected = "---\nrelations:\n  refines: [new name, x]\n  based_on:\n    - new name: why\n---\n[[new name]] [[new name|label]] \
        ![[new name#part]] [[b/c/new name]] [t](b/c/new%20name.md#top) `[[old]]` [[older]]\n\n```\n[[old]]\n```\n\n[ref]: b/c/new%20name.md\n";
    assert_eq!(home.read("links.md"), expected);
    assert_eq!(home.read("b/c/new name.md"), "---\nname: new name\n---\n[up](../../links.md) ![p](../../a/pic.png)\n");
}

#[test]
fn mv_neither_overwrites_nor_steals_links() {
    let home = Home::with(&[("x/holder.md", "[[target]]\n"), ("y/target.md", "y\n"), ("other.md", "o\n")]);
    home.exits(4, &["mv", "other", "y/target.md"]);
    home.exits(4, &["mv", "other", "../out.md"]);
    home.ok(&["mv", "other", "x/target.md"]);
    assert_eq!(home.read("x/holder.md"), "[[y/target]]\n");
    assert_eq!(
        home.exits(3, &["show", "target"])["error"]["choices"],
        json!(["trunk:x/target.md", "trunk:y/target.md"])
    );
}

#[test]
fn remember_never_overwrites_and_any_one_can_be_undone() {
    let home = Home::new();
    let first = home.ok(&["remember", "yes: \"a\" #1\n---\nmore", "--project", "shop"]);
    let shown = home.ok(&["show", first["path"].as_str().unwrap()]);
    assert_eq!(
        [&shown["path"], &shown["description"], &shown["type"]],
        ["projects/shop/yes-a-1.md", "yes: \"a\" #1", "project"]
    );
    assert_eq!(home.ok(&["remember", "yes a 1", "--project", "shop"])["path"], "projects/shop/yes-a-1-2.md");
    home.exits(4, &["remember", "other", "--project", "shop", "--name", "yes-a-1"]);
    home.exits(3, &["remember", "x", "--project", "../out"]);
    home.exits(3, &["remember", " "]);
    home.ok(&["undo", first["operation"].as_str().unwrap()]);
    assert!(!home.has("projects/shop/yes-a-1.md"));
    assert_eq!(column(&home.ok(&["show", "MEMORY.md"])["links"], "path"), ["projects/shop/yes-a-1-2.md"]);
}

#[test]
fn an_edit_that_races_an_outside_change_loses_neither_side() {
    let mut home = Home::with(&[("a.md", "one\ntwo\n")]);
    home.set("NOTE", home.trunk().join("a.md"));
    home.set("EDITOR", r#"f() { printf 'ONE\ntwo\n' > "$1"; printf 'one\ntwo\nthree\n' > "$NOTE"; }; f"#);
    assert_eq!(home.ok(&["edit", "a"])["outcome"], "merged");
    assert_eq!(home.read("a.md"), "ONE\ntwo\nthree\n");
    home.set("EDITOR", r#"f() { echo mine > "$1"; echo theirs > "$NOTE"; }; f"#);
    assert_eq!(home.ok(&["edit", "a"])["outcome"], "kept_both");
    assert_eq!([home.read("a.md"), home.read("a-my-edit.md")], ["theirs\n", "mine\n"]);
    home.set("EDITOR", r#"f() { echo unsaved > "$1"; false; }; f"#);
    home.exits(1, &["edit", "a"]);
    assert_eq!(home.read("a.md"), "theirs\n");
    assert!(holds(&home.state().join("drafts"), "unsaved"));
}

#[test]
fn archiving_twice_keeps_both() {
    let home = Home::new();
    for text in ["first\n", "second\n"] {
        home.write("x/a.md", text);
        home.ok(&["archive", "a"]);
    }
    assert_eq!([home.read(".archive/x/a.md"), home.read(".archive/x/a-2.md")], ["first\n", "second\n"]);
    assert_eq!(home.ok(&["list"])["notes"], json!([]));
}

#[test]
fn removing_the_demo_never_takes_a_note_of_the_users() {
    let home = Home::with(&[("meta/small-commits.md", "mine from the start\n")]);
    home.ok(&["demo"]);
    home.write("lessons/cdn-serves-old-build.md", home.read("lessons/cdn-serves-old-build.md") + "My addition.\n");
    home.ok(&["wash", "slim", "demo-shop:CLAUDE.md"]);
    home.ok(&["demo", "--remove"]);
    assert_eq!(home.ok(&["inbox"])["elsewhere"], 0);
    assert_eq!(
        column(&home.ok(&["list"])["notes"], "path"),
        ["lessons/cdn-serves-old-build.md", "meta/small-commits.md"]
    );
    assert_eq!(home.ok(&["inbox"])["proposals"], json!([]));
}
