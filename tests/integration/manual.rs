//! Every `brain …` command that we write anywhere must exist, flags included.

use std::{collections::HashMap, path::Path};

use crate::run::*;

#[test]
fn every_command_that_is_mentioned_is_in_the_command_tree() {
    let (home, top, mut helps) = (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")), HashMap::new());
    let mut texts = vec![home.read(top.join("README.md"))];
    for folder in ["docs", "agents", "src"] {
        let files = tree(&top.join(folder)).into_iter().filter(|(file, _)| !file.ends_with("commands.md"));
        texts.extend(files.filter_map(|(_, (_, bytes))| String::from_utf8(bytes).ok()));
    }
    texts.extend(
        ["claude", "cursor", "codex", "gemini"]
            .map(|tool| home.run(&["hooks", "--tool", tool]).stdout.replace(BRAIN, "`brain")),
    );
    let (mention, mut seen) = (regex::Regex::new(r#"(?m)(?:`|^|\| )brain ([a-z-][^`"|#\n]*)"#).unwrap(), 0);
    for typed in texts.iter().flat_map(|text| mention.captures_iter(text)).map(|groups| groups[1].to_owned()) {
        let (mut path, mut words) =
            (Vec::new(), typed.split_whitespace().map(|word| word.trim_matches(['[', ']', ','])));
        while let Some(word) = words.next() {
            let help: &String = helps.entry(path.clone()).or_insert_with(|| {
                let rest = if path.is_empty() { home.run(&["commands"]).stdout } else { String::new() };
                home.run(&[&strs(&path)[..], &["--help"]].concat()).stdout + &rest
            });
            if word.starts_with('-') && word.len() > 1 {
                assert!(help.split([' ', ',', '\n', '[']).any(|flag| flag == word), "`brain {typed}`: no flag {word}");
                _ = ["<", "["].iter().any(|mark| help.contains(&format!("{word} {mark}"))).then(|| words.next());
            } else if help.lines().any(|line| line.starts_with(&format!("  {word} "))) {
                path.push(word.to_owned());
            } else {
                assert!(
                    help.contains("Arguments:") || !word.starts_with(char::is_lowercase),
                    "`brain {typed}`: no command {word}"
                );
            }
        }
        seen += 1;
    }
    assert!(seen > 100);
}
