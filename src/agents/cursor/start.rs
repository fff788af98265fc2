//! What Cursor loads when it starts in a folder. It has no client that can be run offline, so all of this is from its
//! documentation. The user's and the team's rules are in its settings, and cannot be seen.

use std::path::Path;

use crate::{
    agents::{
        context::ContextFile,
        loader::{Loader, patterns_in},
    },
    text::document::Frontmatter,
};

pub const RULES: &str = ".cursor/rules";
pub const OLD_RULES_FILE: &str = ".cursorrules";

pub fn load(loader: &mut Loader) {
    let place = loader.place;
    for dir in loader.folders_from(&place.checkout.top) {
        for rule in rules_in(loader, dir) {
            loader.add(rule.documented());
        }
        for name in ["AGENTS.md", OLD_RULES_FILE] {
            if let Some(file) = loader.open(&dir.join(name)) {
                loader.add(file.at_start("the project's instructions").documented());
            }
        }
    }
    for below in &place.folders_below {
        let reason = format!("when it works in {}/", place.name(below));
        let rules = loader.files_below(&below.join(RULES), ".mdc");
        for path in rules.into_iter().chain([below.join("AGENTS.md")]) {
            if let Some(file) = loader.open(&path) {
                loader.add(file.with_paths(loader.scope_of(below), &reason).documented());
            }
        }
    }
}

fn rules_in(loader: &Loader, dir: &Path) -> Vec<ContextFile> {
    let open_all =
        |ending| loader.files_below(&dir.join(RULES), ending).into_iter().filter_map(|path| loader.open(&path));
    let ignored = open_all(".md").map(|file| file.never("a rule must end in .mdc"));
    open_all(".mdc").map(by_its_frontmatter).chain(ignored).collect()
}

fn by_its_frontmatter(mut rule: ContextFile) -> ContextFile {
    let (fields, globs) = (Frontmatter::parse(&rule.text), patterns_in(&rule.text, "globs"));
    rule.leave_out(&(0..fields.end));
    if fields.text("alwaysApply") == Some("true") {
        rule.at_start("a rule with alwaysApply")
    } else if !globs.is_empty() {
        rule.with_paths(globs.clone(), format!("when a file that matches {} is in use", globs.join(", ")))
    } else if fields.text("description").is_some_and(|description| !description.is_empty()) {
        rule.on_demand("when the agent picks it by its description")
    } else {
        rule.on_demand("only when you mention it with @")
    }
}
