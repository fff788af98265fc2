//! The import rules: layers import downwards, siblings form no cycle, and only the console knows ratatui.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::Visit;

use crate::run::tree;

/// From the bottom up. A layer may import those in earlier rows, and none in its own row.
const LAYERS: [&[&str]; 9] = [
    &["sys"],
    &["text"],
    &["checks"],
    &["agents"],
    &["store"],
    &["search", "llm"],
    &["ops"],
    &["tui", "mcp", "hooks"],
    &["cli"],
];

type ModulePath = Vec<String>;

/// Collects every path that a file names: in a `use` of any shape, in code, and among a macro's tokens.
#[derive(Default)]
struct NamedPaths(Vec<ModulePath>);

impl NamedPaths {
    fn add_use(&mut self, mut prefix: ModulePath, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(path) => {
                prefix.push(path.ident.to_string());
                self.add_use(prefix, &path.tree);
            }
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use(prefix.clone(), item);
                }
            }
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                prefix.push(ident.to_string());
                self.0.push(prefix);
            }
            syn::UseTree::Glob(_) => self.0.push(prefix),
        }
    }
}

impl Visit<'_> for NamedPaths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let path = regex::Regex::new(r"\b(crate|super|ratatui)( :: \w+)+").unwrap();
        for found in path.find_iter(&call.tokens.to_string()) {
            self.0.push(found.as_str().split(" :: ").map(str::to_owned).collect());
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            syn::visit::visit_item_mod(self, module);
        }
    }
}

fn module_of(file: &str) -> ModulePath {
    file.trim_end_matches(".rs").split('/').filter(|name| *name != "mod").map(str::to_owned).collect()
}

/// The path from the crate's root, unless it names something outside the crate.
fn from_root(path: &[String], module: &[String]) -> Option<ModulePath> {
    match path.first()?.as_str() {
        "crate" => Some(path[1..].to_vec()),
        "self" => Some([module, &path[1..]].concat()),
        "super" => {
            let steps = path.iter().take_while(|name| *name == "super").count();
            Some([&module[..module.len() - steps], &path[steps..]].concat())
        }
        _ => None,
    }
}

/// What is left of the imports after removing, again and again, the modules that cannot be on a cycle.
fn cycles(mut imports: BTreeSet<(ModulePath, ModulePath)>) -> BTreeSet<(ModulePath, ModulePath)> {
    loop {
        let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
        let before = imports.len();
        imports.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if imports.len() == before {
            return imports;
        }
    }
}

fn violations(sources: &BTreeMap<String, String>) -> Vec<String> {
    let row = |layer: &str| LAYERS.iter().position(|row| row.contains(&layer));
    let modules: BTreeSet<ModulePath> = sources.keys().map(|file| module_of(file)).collect();
    let mut found = Vec::new();
    let mut between_siblings = BTreeSet::new();
    for (file, text) in sources {
        let module = module_of(file);
        if row(&module[0]).is_none() {
            found.push(format!("{file} is in no layer"));
        }
        let mut named = NamedPaths::default();
        named.visit_file(&syn::parse_file(text).unwrap());
        for path in named.0 {
            if path[0].starts_with("ratatui") && module[0] != "tui" {
                found.push(format!("{file} knows ratatui"));
            }
            let Some(target) = from_root(&path, &module) else { continue };
            let shared = module.iter().zip(&target).take_while(|(ours, theirs)| ours == theirs).count();
            let (Some(ours), Some(theirs)) = (module.get(..=shared), target.get(..=shared)) else { continue };
            if shared == 0 && row(&target[0]) >= row(&module[0]) {
                found.push(format!("{file} imports {}, which is not below it", target[0]));
            } else if modules.contains(theirs) {
                between_siblings.insert((ours.to_vec(), theirs.to_vec()));
            }
        }
    }
    for (from, to) in cycles(between_siblings) {
        found.push(format!("cycle: {} imports {}", from.join("/"), to.join("/")));
    }
    found
}

fn violations_in(files: &[(&str, &str)]) -> Vec<String> {
    violations(&files.iter().map(|(file, text)| (file.to_string(), text.to_string())).collect())
}

#[test]
fn imports_point_down_and_form_no_cycle() {
    let mut sources = BTreeMap::new();
    for (file, (_, bytes)) in tree(concat!(env!("CARGO_MANIFEST_DIR"), "/src").as_ref()) {
        let file = file.to_str().unwrap().to_owned();
        if file.ends_with(".rs") && file != "main.rs" && !file.contains("tests") {
            sources.insert(file, String::from_utf8(bytes).unwrap());
        }
    }
    assert!(sources.len() > 100, "the sources were not found");
    let found = violations(&sources);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn an_upward_import_is_seen_however_it_is_written() {
    for code in [
        "use crate::tui::App;",
        "use crate::{sys::error::Result, tui::App};",
        "use crate::{sys::{clock, error::{Code, Error}}, tui::{self as console}};",
        "use super::super::tui::*;",
        "fn f() { use crate::tui; }",
        "fn f() -> Vec<crate::tui::App> {}",
        "fn f() { println!(\"{}\", crate::tui::NAME); }",
    ] {
        let found = violations_in(&[("store/root.rs", code)]);
        assert_eq!(found, ["store/root.rs imports tui, which is not below it"], "{code}");
    }
}

#[test]
fn a_cycle_and_a_stray_use_of_ratatui_are_seen() {
    let found = violations_in(&[
        ("ops/knit/pull.rs", "use super::share::Share;"),
        ("ops/knit/share.rs", "use crate::ops::knit::pull::Pull; use ratatui::Frame;"),
        ("ops/knit/gist.rs", "use super::share::Share;"),
    ]);
    assert_eq!(
        found,
        [
            "ops/knit/share.rs knows ratatui",
            "cycle: ops/knit/pull imports ops/knit/share",
            "cycle: ops/knit/share imports ops/knit/pull",
        ]
    );
}

#[test]
fn every_word_list_is_used_and_every_one_that_is_used_exists() {
    let asked_for = regex::Regex::new(r#"([A-Z]+)\.list\("(\w+)"\)"#).unwrap();
    let (mut used, mut listed) = (BTreeSet::new(), BTreeSet::new());
    for (file, (_, bytes)) in tree(concat!(env!("CARGO_MANIFEST_DIR"), "/src").as_ref()) {
        let text = String::from_utf8_lossy(&bytes);
        used.extend(asked_for.captures_iter(&text).map(|found| format!("{}.{}", found[1].to_lowercase(), &found[2])));
        if file.starts_with("text/lexicon") && file.extension().is_some_and(|extension| extension == "toml") {
            let lists: BTreeMap<String, BTreeMap<String, String>> = toml::from_str(&text).unwrap();
            listed.extend(lists.keys().map(|name| format!("{}.{name}", file.file_stem().unwrap().display())));
        }
    }
    assert!(listed.len() > 20, "the lexicon was not found");
    assert_eq!(Vec::from_iter(used.symmetric_difference(&listed)), Vec::<&String>::new());
}
