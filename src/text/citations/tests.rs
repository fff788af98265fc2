use super::*;

fn cited(text: &str, is_wanted: fn(&Cited) -> bool) -> Vec<String> {
    let found = find(&Note::parse(text.into()));
    found.into_iter().filter(|one| is_wanted(&one.cited)).map(|one| text[one.span].to_owned()).collect()
}

#[test]
fn paths_are_found_without_their_lines_patterns_and_addresses() {
    let text = "See `src/pay.rs:12`, web/my_app.ts, `src/<name>/x.rs`, `*.lock` and/or https://example.test/a.html.\n\n\
                ```sh\nnode ./tools/gone.js --fast\n```\n~~`struck.rs`~~\n";
    assert_eq!(cited(text, |cited| *cited == Cited::Path), ["src/pay.rs", "web/my_app.ts", "src/", "./tools/gone.js"]);
}

#[test]
fn targets_are_found_past_options_and_not_in_prose() {
    let text = "Run `CI=1 npm run -s pack && make -j4 lint`, `pnpm --filter web dev` or `pnpm add x`; make sure of it.\n\n\
                ```sh\njust fmt  # just in case\ncd ../site\nnpm run deploy\n```\n";
    assert_eq!(cited(text, |cited| matches!(cited, Cited::Command(_))), ["pack", "lint", "dev", "fmt"]);
}

#[test]
fn symbols_are_found_in_code_and_not_in_file_names() {
    let text =
        "Call `Shop::open_cart()` or `settle()`, set `retry.max_wait`, and read `user_store.py::load_all`, notInProse.";
    assert_eq!(cited(text, |cited| *cited == Cited::Symbol), ["Shop", "open_cart", "settle", "max_wait", "load_all"]);
}

#[test]
fn the_words_around_a_citation_give_its_stance() {
    for (text, expected) in [
        ("Logging is in `a/b.rs`. The cache was removed.", Stance::Present),
        ("`a/b.rs` deletes old rows, and `removed` counts them.", Stance::Present),
        ("Never edit `a/b.rs` by hand.", Stance::Hypothetical),
        ("- 2026-01-05: wrote `a/b.rs`", Stance::Historical),
        ("`a/b.rs` was removed in\nthe spring.", Stance::Absent),
        ("Do not use the old `a/b.rs`.", Stance::Absent),
        ("## Removed\n\n- `a/b.rs`", Stance::Absent),
        ("## Removed\n\n- The cache\n\n## `a/b.rs`\n\nIt logs.", Stance::Present),
        ("```sh\ncat a/b.rs\n# The cache was removed\n```", Stance::Present),
        ("**Removed**: the cache\n**Logging**: `a/b.rs`", Stance::Present),
        ("`a/b.rs` 已删除。", Stance::Absent),
        ("Later, add `a/b.rs`.", Stance::Hypothetical),
    ] {
        let citation = find(&Note::parse(text.into())).remove(0);
        assert_eq!(Surroundings::of(text).stance(&citation), expected, "{text}");
    }
}
