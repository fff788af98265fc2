use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::text::{
    document::{BlockKind, Document},
    note::Imports,
};

/// Markdown made of the pieces that parsers trip over.
pub fn awkward_text() -> impl Strategy<Value = String> {
    let spacing = ["\n", "\n", "\r\n", "\n\n", " ", "  ", "\t", "\u{a0}", "\r"];
    let blocks = ["---\n", "- ", "1. ", "# ", "> ", "```", "`", "|", "|-|-|\n", "<!--", "-->", "\\"];
    let links = ["[[", "]]", "[[old]]", "[a](old.md)", "[r]: old.md", "[", "]", "(", ")", "@", "#"];
    let fields = ["{", "}", ",", ": ", "\"", "'", "name: ", "relations:\n  refines: ", "="];
    let words = ["old", "word ", "é", "日本", "12", "ms", ".", "never "];
    let pieces = [&spacing[..], &blocks, &links, &fields, &words].concat();
    prop::collection::vec(prop::sample::select(pieces), 0..60).prop_map(|pieces| pieces.concat())
}

/// Long sentences with few spaces or none, in several scripts at once.
pub fn unspaced_text() -> impl Strategy<Value = String> {
    let unspaced = ["我们每天早上检查服务器日志", "不要", "删除缓存", "毎朝ログを確認しない", "ห้ามลบแคช", "캐시를삭제"];
    let hard_to_fold = ["ｶﾞｷﾞ", "𠮷", "㍿", "İß", "ﬁ", "👩‍💻", "e\u{301}"];
    let spaced = ["не удалять", "لا", "never", "8GB", "v1.2"];
    let marks = ["`", "「", "」", "，", "。", " ", "\n- "];
    let pieces = [&unspaced[..], &hard_to_fold, &spaced, &marks].concat();
    let piece = (prop::sample::select(pieces), prop_oneof![4 => Just(1), 1 => 2..9_usize]);
    prop::collection::vec(piece, 0..30)
        .prop_map(|pieces| pieces.iter().map(|(piece, times)| piece.repeat(*times)).collect())
}

/// With `BRAIN_FUZZ=N`, the cases are new ones, and N times as many.
pub fn seeded(cases: u32) -> ProptestConfig {
    let times = std::env::var("BRAIN_FUZZ").ok().map(|times| times.parse::<u32>().unwrap());
    let rng_seed = if times.is_some() { RngSeed::Random } else { RngSeed::Fixed(7) };
    ProptestConfig {
        cases: cases * times.unwrap_or(1),
        rng_seed,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn saved_as(text: &str, form: usize) -> Vec<u8> {
    match form {
        0 => text.into(),
        1 => format!("\u{feff}{text}").into(),
        2 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => text.chars().flat_map(|c| if c == 'é' { vec![0xe9] } else { c.to_string().into_bytes() }).collect(),
    }
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn any_frontmatter_is_read_and_a_field_set_in_it_reads_back(lines in prop::collection::vec(("( |\t|- ){0,2}(name|type|tags|relations|metadata|é|)(:|: |)", "[\\[\\]{}\"'|>#,:\\\\ a語-]{0,8}"), 0..8), body in awkward_text(), bytes in prop::collection::vec(any::<u8>(), 0..20)) {
        let block: String = lines.into_iter().map(|(key, value)| format!("{key}{value}\n")).collect();
        let note = Note::parse(format!("---\n{block}---\n{body}").into());
        for note in [&note, &Note::parse([&bytes, note.source.bytes(), &bytes].concat())] {
            drop(note.meta("a.md"));
            prop_assert!(note.links(Imports::Included).iter().all(|link| note.text().get(link.span.clone()).is_some()));
        }
        if !note.frontmatter.entries.is_empty() {
            let after = Note::parse(note.source.splice(vec![note.set_field(LAST_VALIDATED, "2026-03-20")]).unwrap());
            prop_assert_eq!((after.frontmatter.text(LAST_VALIDATED), after.body()), (Some("2026-03-20"), note.body()));
        }
    }

    #[test]
    fn editing_links_leaves_every_other_byte(text in awkward_text(), form in 0..4_usize) {
        let (bytes, mut expected) = (saved_as(&text, form), text.clone());
        let note = Note::parse(bytes.clone());
        prop_assert_eq!(note.source.rewrite(note.text()).unwrap(), bytes);
        let mut links = note.links(Imports::Included);
        links.retain(|link| &note.text()[link.span.clone()] == "old");
        links.dedup_by_key(|link| link.span.clone());
        for link in links.iter().rev() {
            expected.replace_range(link.span.clone(), "renamed");
        }
        let edits = links.into_iter().map(|link| Edit::new(link.span, "renamed")).collect();
        prop_assert_eq!(note.source.splice(edits).unwrap(), saved_as(&expected, form));
    }

    #[test]
    fn rewriting_one_line_leaves_the_bytes_of_the_others(lines in prop::collection::vec(("[a-cé]{1,3}", any::<bool>()), 1..8), at in 0..8_usize, form in 0..4_usize) {
        let mut lines: Vec<_> = lines.iter().enumerate().map(|(n, (text, crlf))| format!("{n}{text}{}", if *crlf { "\r\n" } else { "\n" })).collect();
        let (source, at) = (Source::new(saved_as(&lines.concat(), form)), at % lines.len());
        lines[at] = format!("new{}", if lines[0].ends_with("\r\n") { "\r\n" } else { "\n" });
        prop_assert_eq!(source.rewrite(&lines.concat().replace('\r', "")).unwrap(), saved_as(&lines.concat(), form));
    }

    #[test]
    fn facts_are_disjoint_and_cover_every_word(text in awkward_text()) {
        let note = Note::parse(text.into());
        let (text, document) = (note.text(), Document::of(note.text()));
        note.meta("a.md");
        prop_assert!(document.facts.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        for (at, _) in text.match_indices("word").filter(|(at, _)| *at >= note.frontmatter.end) {
            let spans = document.facts.iter().map(|fact| &fact.span).chain(document.headings.iter().map(|heading| &heading.span));
            prop_assert!(spans.into_iter().any(|span| span.contains(&at)) || text.contains('-'));
        }
    }
}

#[test]
fn splits_items_paragraphs_rows_and_code_under_their_headings() {
    let text = "---\na: b\n---\n# Top\nOne\nparagraph.\n## Sub\n- item\n  more\n  - child\n- next\n\n|a|b|\n|-|-|\n|1|2|\n# Other\n```\n- x\n```\n[r]: y\n";
    let facts: Vec<_> = Document::of(text)
        .facts
        .iter()
        .map(|fact| (fact.kind, fact.text, fact.line, fact.headings.join("/")))
        .collect();
    let expected = [
        (BlockKind::Paragraph, "One\nparagraph.", 5, "Top"),
        (BlockKind::Item, "- item\n  more\n  - child", 8, "Top/Sub"),
        (BlockKind::Item, "- next", 11, "Top/Sub"),
        (BlockKind::Row, "|1|2|", 15, "Top/Sub"),
        (BlockKind::Code, "```\n- x\n```", 17, "Other"),
        (BlockKind::Other, "[r]: y", 20, "Other"),
    ];
    assert_eq!(facts, expected.map(|(kind, text, line, path)| (kind, text, line, path.to_owned())));
}

#[test]
fn a_key_ignores_style_but_not_code() {
    let key = |text| Document::of(text).facts[0].key();
    assert_eq!(key("1. Run  `just Setup`\n   at the caf\u{e9}"), key("* run `just Setup` at the cafe\u{301}."));
    assert_ne!(key("- use `tenantId`"), key("- use `tenantID`"));
    assert_ne!(key("- pass -v"), key("- pass -V"));
    assert_ne!(key("- depth > 100"), key("- depth < 100"));
}
