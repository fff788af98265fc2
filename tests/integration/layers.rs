//! The import rule: modules import downwards, with no cycle in a row, and only the console knows ratatui.

use std::collections::{BTreeMap, BTreeSet};

use crate::run::tree;

const ROWS: [&str; 5] = [
    "clock config diff display editor error files hash meaning net note panics paths process state",
    "store gate secrets",
    "inbox recall model graph transcript activity",
    "notes changes next today wash knit doctor session tend wiring engine observer",
    "cli tui hooks mcp main",
];

#[test]
fn imports_point_down() {
    let row = |module: &str| ROWS.iter().position(|row| row.split(' ').any(|name| name == module));
    let path = regex::Regex::new(r"(?ms)^ *use crate::(.*?);|crate::(\w+)").unwrap();
    let head = regex::Regex::new(r"^\{?\s*(\w+)|(?m)^    (\w+)|^\{[^\n]*, (\w+)").unwrap();
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for (file, (_, bytes)) in tree(concat!(env!("CARGO_MANIFEST_DIR"), "/src").as_ref()) {
        let (file, text) = (file.to_str().unwrap(), String::from_utf8(bytes).unwrap());
        let module = file.split(['/', '.']).next().unwrap();
        assert!(row(module).is_some(), "{module} is in no row");
        assert!(module == "tui" || !text.contains("ratatui"), "{file} knows ratatui");
        for used in path.captures_iter(&text).filter(|_| !file.contains("tests")) {
            for name in head.captures_iter(used.iter().skip(1).flatten().next().unwrap().as_str()) {
                let name = name.iter().skip(1).flatten().next().unwrap().as_str();
                assert!(row(name) <= row(module), "{file} imports {name} from a higher row");
                imports
                    .entry(module.into())
                    .or_default()
                    .extend((name != module && row(name).is_some()).then(|| name.into()));
            }
        }
    }
    assert!(imports["cli"].contains("store"));
    while let Some(leaf) = imports
        .iter()
        .find(|(_, used)| used.iter().all(|name| !imports.contains_key(name)))
        .map(|(name, _)| name.clone())
    {
        imports.remove(&leaf);
    }
    assert!(imports.is_empty(), "there is a cycle among {:?}", imports.keys());
}
