//! What Claude Code loads when it starts in a folder.

use std::{
    cell::OnceCell,
    path::{Path, PathBuf},
};

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::{
    folders,
    load::{self, Load},
};
use crate::{
    agents::{
        context::{ContextFile, When},
        listing::Form,
        loader::{Loader, files_below, patterns_in},
    },
    sys::{display::grouped, files},
    text::{document::Frontmatter, note::MAIN_INDEX},
};

/// How far it follows `@imports`.
const IMPORT_HOPS: usize = 4;
const OWN_NAMES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const SHARED_NAMES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
const NOT_TEXT: [&str; 7] = ["png", "jpg", "jpeg", "gif", "webp", "pdf", "zip"];
/// Text files that it was seen not to import.
const NOT_IMPORTED: [&str; 9] = ["mdc", "mdx", "markdown", "tmpl", "prisma", "jsonc", "jsonl", "tf", "example"];
const MEMORY_SWITCH: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
const NEEDS_APPROVAL: &str = "outside the folder that Claude Code starts in, and external imports were not approved";

/// Whose file it is. A project's may not reach outside the working folder without approval.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Owner {
    #[default]
    User,
    Project,
}

/// The `instructionFiles` option.
#[derive(Clone, Copy, PartialEq, Eq, Default, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
enum InstructionFiles {
    #[default]
    ClaudeMdOrAgentsMd,
    ClaudeMdAndAgentsMd,
    ClaudeMd,
    ManagedOnly,
}

struct Settings {
    excludes: Vec<GlobMatcher>,
    instruction_files: InstructionFiles,
    has_memory: bool,
}

/// A pattern that is not valid excludes nothing.
fn excludes_in(layers: &[Value]) -> Vec<GlobMatcher> {
    let patterns = layers.iter().flat_map(|layer| files::strings_in(&layer["claudeMdExcludes"]));
    let globs = patterns.flat_map(|pattern| GlobBuilder::new(&pattern).literal_separator(true).build());
    globs.map(|glob| glob.compile_matcher()).collect()
}

/// The patterns of the instruction files that the settings keep from a start in this folder.
pub fn excludes(paths: &crate::sys::paths::Paths, dir: &Path) -> Vec<GlobMatcher> {
    excludes_in(&Vec::from_iter(folders::settings_in(paths, dir).into_iter().map(|(_, layer)| layer)))
}

impl Settings {
    fn read(loader: &Loader) -> Self {
        let place = loader.place;
        let layers: Vec<Value> =
            folders::settings_in(place.paths, place.dir).into_iter().map(|(_, layer)| layer).collect();
        let last = |pointer: &str| layers.iter().rev().find_map(|layer| layer.pointer(pointer));
        let option_of = |plugin| last(&format!("/pluginConfigs/{plugin}/options/instructionFiles"))?.as_str();
        let option = option_of("agents-md@builtin").or(option_of("cc-plugin-agents-md@builtin"));
        let switch = last(&format!("/env/{MEMORY_SWITCH}")).and_then(Value::as_str).map(str::to_owned);
        let has_memory = match switch.or(std::env::var(MEMORY_SWITCH).ok()).as_deref() {
            Some("1" | "true") => false,
            Some("0" | "false") => true,
            _ => last("/autoMemoryEnabled") != Some(&Value::Bool(false)),
        };
        Self {
            excludes: excludes_in(&layers),
            instruction_files: option.and_then(|option| option.parse().ok()).unwrap_or_default(),
            has_memory,
        }
    }

    fn excludes(&self, file: &ContextFile) -> bool {
        self.excludes.iter().any(|glob| glob.is_match(&file.file) || glob.is_match(&file.real))
    }
}

struct Start<'a, 'b> {
    loader: &'b mut Loader<'a>,
    settings: Settings,
    /// Why `AGENTS.md` is passed over, if it is.
    agents_file_hidden: Option<String>,
    /// Read only if it is needed, since the file that says so can be large.
    allows_external: OnceCell<bool>,
}

/// A file that is loaded for its own sake, and all that it imports.
#[derive(Default)]
struct ImportTree {
    owner: Owner,
    /// In a rule's tree, each file's own `paths:` say when it loads.
    is_rule: bool,
    /// The files met so far. The loader skips only those that load at the start, so one that waits could be met twice.
    seen: Vec<PathBuf>,
}

pub(super) fn load(loader: &mut Loader) {
    let paths = loader.place.paths;
    let mut start =
        Start { settings: Settings::read(loader), loader, agents_file_hidden: None, allows_external: OnceCell::new() };
    let managed = folders::managed(paths);
    for file in [managed.join("CLAUDE.md")].into_iter().chain(files_below(&managed.join(".claude/rules"), ".md")) {
        if let Some(file) = start.open(&file, &file) {
            start.add_tree(file.at_start("managed policy").documented(), &mut ImportTree::default());
        }
    }
    let config = folders::config(paths);
    start.add(&config.join("CLAUDE.md"), Owner::User, "your instructions for every project");
    start.add_rules(&config.join("rules"), Owner::User);
    start.agents_file_hidden = start.why_agents_file_is_hidden();
    for dir in start.loader.folders_from(Path::new("/")) {
        start.add_folder(dir);
    }
    start.add_memory();
    if start.loader.wants_all() {
        start.list_what_waits();
    }
}

impl Start<'_, '_> {
    fn open(&self, file: &Path, source: &Path) -> Option<ContextFile> {
        let mut file = self.loader.open_named_in(file, source)?;
        for span in load::removed_spans(&file.text) {
            file.leave_out(&span);
        }
        Some(file)
    }

    /// In a worktree inside its main checkout, that checkout's committed files would be loaded twice.
    fn is_outer_checkout(&self, dir: &Path) -> bool {
        let checkout = &self.loader.place.checkout;
        checkout.top != checkout.main && dir.starts_with(&checkout.main) && !dir.starts_with(&checkout.top)
    }

    fn why_agents_file_is_hidden(&self) -> Option<String> {
        match self.settings.instruction_files {
            InstructionFiles::ClaudeMdAndAgentsMd | InstructionFiles::ManagedOnly => return None,
            InstructionFiles::ClaudeMd => return Some("the instructionFiles option leaves it out".into()),
            InstructionFiles::ClaudeMdOrAgentsMd => {}
        }
        for dir in self.loader.place.dir.ancestors() {
            let names = if self.is_outer_checkout(dir) { &OWN_NAMES[2..] } else { &OWN_NAMES[..] };
            for file in names.iter().map(|name| dir.join(name)) {
                let Some(file) = self.open(&file, &file).filter(|file| !self.settings.excludes(file)) else { continue };
                if file.unread_bytes.is_some() || !file.kept_text().trim().is_empty() {
                    return Some(format!("hidden by {}, which does not import it", self.loader.place.name(&file.file)));
                }
            }
        }
        None
    }

    fn add_folder(&mut self, dir: &Path) {
        let is_inside = dir.starts_with(&self.loader.place.checkout.top);
        let reason = if is_inside { "the project's instructions" } else { "in a folder above the project" };
        if self.is_outer_checkout(dir) {
            self.add(&dir.join("CLAUDE.local.md"), Owner::Project, "your own instructions for the project");
            for name in OWN_NAMES.iter().chain(&SHARED_NAMES) {
                self.loader.add_never(&dir.join(name), "this worktree has its own copy");
            }
            return;
        }
        self.add(&dir.join("CLAUDE.md"), Owner::Project, reason);
        // In the home folder, `.claude` holds the user's own files, or another account's.
        let paths = self.loader.place.paths;
        if dir != paths.home && dir.join(".claude") != folders::config(paths) {
            self.add(&dir.join(".claude/CLAUDE.md"), Owner::Project, reason);
            self.add_rules(&dir.join(".claude/rules"), Owner::Project);
        }
        for file in SHARED_NAMES.map(|name| dir.join(name)) {
            match &self.agents_file_hidden {
                Some(why) => self.loader.add_never(&file, why),
                None => self.add(&file, Owner::Project, reason),
            }
        }
        self.add(&dir.join("CLAUDE.local.md"), Owner::Project, "your own instructions for the project");
    }

    fn add(&mut self, file: &Path, owner: Owner, reason: &str) {
        if let Some(file) = self.open(file, file) {
            self.add_unless_switched_off(file.at_start(reason), ImportTree { owner, ..ImportTree::default() });
        }
    }

    fn add_rules(&mut self, folder: &Path, owner: Owner) {
        for path in self.loader.files_below(folder, ".md") {
            let Some(file) = self.open(&path, &path) else { continue };
            if file.real != path && self.is_external(&file, owner) {
                self.loader.add(file.never(format!("a link to {NEEDS_APPROVAL}")));
            } else {
                let reason = if owner == Owner::User { "your rule for every project" } else { "a rule without paths" };
                let tree = ImportTree { owner, is_rule: true, seen: Vec::new() };
                self.add_unless_switched_off(scoped_by_paths(file.at_start(reason)), tree);
            }
        }
    }

    fn add_unless_switched_off(&mut self, file: ContextFile, mut tree: ImportTree) {
        if self.settings.instruction_files == InstructionFiles::ManagedOnly {
            self.loader.add(file.never("the instructionFiles option is managed-only"));
        } else {
            self.add_tree(file, &mut tree);
        }
    }

    fn is_external(&self, file: &ContextFile, owner: Owner) -> bool {
        owner == Owner::Project && !file.real.starts_with(self.loader.place.dir) && !self.allows_external()
    }

    fn allows_external(&self) -> bool {
        *self.allows_external.get_or_init(|| {
            let place = self.loader.place;
            let state = files::read_settings(&folders::state_file(place.paths));
            state["projects"][&*place.checkout.main.to_string_lossy()]["hasClaudeMdExternalIncludesApproved"] == true
        })
    }

    fn add_tree(&mut self, file: ContextFile, tree: &mut ImportTree) {
        if self.settings.excludes(&file) {
            return self.loader.add(file.never("excluded by claudeMdExcludes"));
        }
        let imports = self.loader.imports_in(&file.kept_text(), &file.real);
        let (importer, source, depth) = (self.loader.place.name(&file.file), file.file.clone(), file.depth + 1);
        // A scoped rule's imports load at the start, although the rule itself waits.
        let reason = match file.when {
            When::Start => format!("imported by {importer}"),
            _ => format!("imported by {importer}, whose paths do not hold its imports back"),
        };
        tree.seen.push(file.real.clone());
        self.loader.add(file);
        for path in imports {
            if path.extension().is_some_and(|ending| NOT_TEXT.iter().any(|other| ending == *other)) {
                continue;
            }
            let Some(mut import) = self.open(&path, &source) else { continue };
            if import.unread_bytes.is_some() && self.allows_external() {
                // The person has approved these very imports.
                import = self.open(&import.real, &import.real).unwrap_or(import);
            }
            if tree.seen.contains(&import.real) {
                continue;
            }
            let import = ContextFile { depth, ..import.at_start(&reason) };
            if let Some(ending) = NOT_IMPORTED.iter().find(|ending| path.extension().is_some_and(|own| own == **ending))
            {
                self.loader.add(import.never(format!("{reason}, but Claude Code imports no .{ending} file")));
            } else if depth > IMPORT_HOPS {
                self.loader.add(import.never(format!("{reason}, more than {IMPORT_HOPS} imports away")));
            } else if self.is_external(&import, tree.owner) {
                self.loader.add(import.never(format!("{reason}, but {NEEDS_APPROVAL}")));
            } else {
                self.add_tree(if tree.is_rule { scoped_by_paths(import) } else { import }, tree);
            }
        }
    }

    fn add_memory(&mut self) {
        let place = self.loader.place;
        for (position, folder) in folders::memory_of(place.paths, place.dir).into_iter().enumerate() {
            let index = folder.dir.join(MAIN_INDEX);
            let Some(mut file) = self.open(&index, folder.named_in.as_ref().unwrap_or(&index)) else { continue };
            if !self.settings.has_memory {
                self.loader.add(file.never("auto memory is switched off"));
            } else if position > 0 {
                self.loader.add(file.never("Claude Code now keeps this project's memory in another folder"));
            } else {
                if let Some(at) = Load::of(&file.text).cut_at {
                    let (lines, size) = (load::MAX_LINES, grouped(load::MAX_CHARACTERS));
                    let limit = format!("Claude Code loads {lines} lines or {size} characters of it");
                    file.cut(at..file.text.len(), limit);
                }
                let may_list_notes = file.unread_bytes.is_none();
                self.loader.add(file.at_start("the index of its memory of this project"));
                if may_list_notes {
                    self.loader.add_notes(&folder.dir, "a note of its memory, read when it seems useful");
                }
            }
        }
    }

    fn list_what_waits(&mut self) {
        let place = self.loader.place;
        for dir in &place.folders_below {
            let reason = format!("when a file in {}/ is read", self.loader.place.name(dir));
            let own = OWN_NAMES.map(|name| dir.join(name));
            let hidden = self.agents_file_hidden.clone().or_else(|| {
                let is_fallback = self.settings.instruction_files == InstructionFiles::ClaudeMdOrAgentsMd;
                let beside = own.iter().find(|file| is_fallback && self.loader.has(file))?;
                Some(format!("hidden by {}, which does not import it", self.loader.place.name(beside)))
            });
            for path in own.into_iter().chain(self.loader.files_below(&dir.join(".claude/rules"), ".md")) {
                let Some(file) = self.open(&path, &path) else { continue };
                if self.settings.excludes(&file) {
                    self.loader.add(file.never("excluded by claudeMdExcludes"));
                    continue;
                }
                let imports = self.loader.imports_in(&file.kept_text(), &file.real);
                self.loader.add(file.in_folder(&self.loader.place.name(dir), &reason));
                for import in imports.iter().filter(|import| import.starts_with(&place.checkout.top)) {
                    self.loader.add_for_folder(import, dir, &reason);
                }
            }
            match hidden {
                Some(why) => self.loader.add_never(&dir.join("AGENTS.md"), &why),
                None => self.loader.add_for_folder(&dir.join("AGENTS.md"), dir, &reason),
            }
        }
        let in_project = folders::SUBAGENT_MEMORY.iter().map(|(folder, _)| place.checkout.top.join(folder));
        for folder in in_project.chain([folders::config(place.paths).join("agent-memory")]) {
            for name in files::names_in(&folder) {
                let reason = format!("when the subagent {name} starts");
                self.loader.add_on_demand(&folder.join(name).join(MAIN_INDEX), &reason);
            }
        }
    }
}

/// A rule waits if its `paths:` match less than everything.
fn scoped_by_paths(rule: ContextFile) -> ContextFile {
    let patterns = patterns_in(&rule.text, "paths");
    if patterns.iter().all(|pattern| pattern.strip_suffix("/**").unwrap_or(pattern) == "**") {
        return rule;
    }
    if Form::of(&rule.text, &Frontmatter::parse(&rule.text)) == Form::Broken {
        return rule.at_start("a rule whose paths do not count, since its frontmatter is not valid YAML");
    }
    rule.with_paths(patterns.clone(), format!("when a file that matches {} is read", patterns.join(", ")))
}
