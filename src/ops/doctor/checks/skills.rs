//! Skills, subagents and commands that a client does not list as they were meant, and skills that lack a file.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, HashSet},
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use itertools::Itertools;
use regex::Regex;

use super::{frontmatter, prelude::*};
use crate::{
    agents::{
        self, AGENTS, Agent, Wanted, When, files_below,
        listing::{Fault, IN_SUBFOLDER, Listed, Listing, NO_NAME, NOT_TOML},
        steering::{Base, Kind, SKILL_FILE},
    },
    store::{Revision, Summaries},
    sys::{display::grouped, files, order::Ordered, parallel::InParallel},
    text::{
        citations::{Markup, Stance, Surroundings},
        code::extension,
        document::{frontmatter::quote, markdown::Lines},
        lexicon::{CITATIONS, WordList, words},
        note::{Imports, is_markdown, links::encode_path},
    },
};

pub const CHECK: Check = Check {
    id: "skills",
    title: "Skills and subagents",
    finds: "One that an agent in use refuses or lists without its description, one hidden by another of its name, \
        and a skill's own file that is missing",
    why: "An agent chooses a skill by its description, and says nothing of one that it drops. `brain context` shows \
        what is listed.",
    repair: Some("Quotes or closes its frontmatter, adds its name, or writes the file's new path"),
    reasons: &[Minor::Borrowed, Minor::Namesake],
    ways_out: &[WayOut::Delete, WayOut::Archive],
    runs: &[Run::Setup(check_listings), Run::Catalog(check_own_files)],
    ..Check::DEFAULT
};

/// The folders in which a skill keeps its own files, by convention.
const OWN_FOLDERS: [&str; 3] = ["scripts", "references", "assets"];

const SCRIPT_ENDINGS: [&str; 8] = ["sh", "py", "js", "mjs", "cjs", "ts", "rb", "ps1"];

static WRITING: WordList = CITATIONS.list("writing");
static DESTINATIONS: WordList = CITATIONS.list("destinations");
static CONSULTING: WordList = CITATIONS.list("consulting");

/// A path to a file, perhaps after a variable that stands for the skill's folder.
static PATH: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?-u)(\$\{?CLAUDE_SKILL_DIR\}?/|\{baseDir\}/)?([\w~./:@<>{}$*-]+\.[A-Za-z]\w*)").ok()
});

fn check_listings(SetupInput { store, library, .. }: &SetupInput, out: &mut Outcome) {
    let in_use = AGENTS.iter().copied().filter(|agent| store.discovers && agent.is_in_use(&store.paths)).collect_vec();
    if in_use.is_empty() {
        return;
    }
    let projects = store.projects.open.iter().filter(|project| !project.is_gone);
    let dirs = [store.paths.home.clone()].into_iter().chain(projects.map(|it| store.folder_of(it))).collect_vec();
    let faults_in = |dir: &PathBuf| {
        let place = store.starting_place(dir, Wanted::Start);
        let listed = |agent: &&'static Agent| (*agent, agents::shared_listing(agent, &place, library));
        faults(in_use.iter().map(listed).collect())
    };
    let faults: Vec<_> = dirs.iter().par_flat_map(faults_in);

    let (crowded, others): (Vec<_>, Vec<_>) =
        faults.into_iter().partition(|(_, item)| matches!(item.fault, Some(Fault::Crowded(_))));
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (agent, item) in others {
        by_file.entry(item.entry.real.clone()).or_default().push((agent, item));
    }
    let table = Summaries::<Option<Finding>>::open(&store.paths, "doctor-skills");
    for (file, faults) in by_file {
        let (item, message) = (&faults[0].1, describe(store, &faults));
        let (id, lacks_name) =
            (store.note_at(&file), faults.iter().any(|(_, it)| it.fault == Some(Fault::Refused(NO_NAME))));
        let inputs = (Revision::of_file(&file), &id, &message);
        out.findings.extend(table.get_or(&file, inputs, || {
            let Some(id) = &id else { return Some(Finding::at(store, &item.entry.file, &message)) };
            store.require_writable(id).ok()?;
            let is_misplaced = matches!(item.fault, Some(Fault::Hidden(_) | Fault::Refused(IN_SUBFOLDER)));
            let note = store.open_note(id).ok().filter(|_| !is_misplaced);
            let repair = note.and_then(|note| repair(id, &note, lacks_name.then_some(&item.name)));
            let finding = Finding::warn(id, 1, &message).with_subject(&item.name).with_repair(repair);
            let finding = Finding { is_about_file: true, ..finding };
            Some(finding.with_group(format!("{} {message}", id.root), format!("files where {message}")))
        }));
    }
    // A full list is one finding, at the first that it has no room for.
    let crowded = crowded.into_iter().unique_by(|(agent, item)| (agent.id, item.entry.real.clone()));
    let root_of = |item: &Listed| store.note_at(&item.entry.real).map(|note| note.root);
    let lists = crowded
        .into_group_map_by(|(agent, item)| (agent.id, root_of(item).filter(|_| item.shelf.base == Base::Project)));
    for (_, list) in lists.into_iter().ordered_by_key(|(key, _)| key.clone()) {
        let (agent, first) = &list[0];
        let Some(Fault::Crowded(budget)) = first.fault else { continue };
        let what = if list.len() > 1 { format!("it and {}", count(list.len() - 1, "other")) } else { "it".into() };
        let message = format!(
            "{} lists {what} by name only, since its list of skills may take {} characters; shorten or archive some",
            agent.name,
            grouped(budget)
        );
        let finding = match store.note_at(&first.entry.real) {
            Some(note) => Finding::warn(&note, 1, message),
            None => Finding::at(store, &first.entry.file, message),
        };
        out.add(Finding { is_about_file: true, ..finding.with_subject(agent.name) });
    }
}

/// What is amiss in one place, of the person's own files.
fn faults(listings: Vec<(&'static Agent, Arc<Listing>)>) -> Vec<(&'static Agent, Listed)> {
    let all = || listings.iter().flat_map(|(agent, listing)| listing.items.iter().map(move |item| (*agent, item)));
    let reached = all().filter(|(_, it)| it.when != When::Never).map(|(_, it)| &it.entry.real);
    let in_project = all().filter(|(_, it)| it.shelf.base == Base::Project).map(|(_, it)| &it.entry.file);
    let (reached, in_project) =
        (LazyCell::new(|| reached.collect::<HashSet<_>>()), LazyCell::new(|| in_project.collect::<HashSet<_>>()));
    let is_wanted = |item: &Listed| match &item.fault {
        None => false,
        // People keep a copy for each agent, and an agent that reads two of them needs only one.
        Some(Fault::Hidden(by)) => {
            let read = |file: &Path| files::read(file, files::MAX_NOTE).ok();
            let is_beside = in_project.contains(by) == (item.shelf.base == Base::Project);
            let is_needless = is_beside && reached.contains(&item.entry.real);
            !is_needless && !item.entry.is_unread && read(by) != read(&item.entry.file)
        }
        Some(Fault::Refused(NOT_TOML)) => true,
        // A folder of subagents may hold a README or a page that they share.
        Some(Fault::Refused(_)) if item.shelf.kind == Kind::Subagent => {
            let header = &item.entry.header;
            header.name.is_some() || header.description.is_some()
        }
        Some(_) => true,
    };
    all()
        .filter(|(_, item)| item.plugin.is_none() && is_wanted(item))
        .map(|(agent, item)| (agent, item.clone()))
        .collect()
}

/// One clause for each fault of a file, with the agents that it holds for.
fn describe(store: &Store, faults: &[(&'static Agent, Listed)]) -> String {
    let clause = |item: &Listed| match item.fault.as_ref()? {
        Fault::Refused(why) => Some(format!("it is refused, since {why}")),
        Fault::Hidden(by) => Some(format!("it is hidden by {}, which has the same name", store.paths.tilde(by))),
        fault => fault.shortfall(),
    };
    let clauses = faults.iter().filter_map(|(agent, item)| Some((clause(item)?, agent.name))).unique().collect_vec();
    let agents = |clause: &String| clauses.iter().filter(|(own, _)| own == clause).map(|(_, name)| name).join(", ");
    clauses.iter().map(|(clause, _)| clause).unique().map(|clause| format!("{clause} ({})", agents(clause))).join("; ")
}

fn repair(id: &NoteId, note: &Note, missing_name: Option<&String>) -> Option<Repair> {
    if let Some(finding) = frontmatter::fences(id, note).or_else(|| frontmatter::syntax(id, note)) {
        return finding.repair;
    }
    let (name, start) = (missing_name?, note.frontmatter.inner.start);
    let edit = Edit::new(start..start, format!("name: {}\n", quote(name)));
    let has_place = note.frontmatter.end > 0 && note.frontmatter.get("name").is_none();
    has_place.then(|| Repair::new(id, format!("name it {name}"), Action::Edit(vec![edit])))
}

/// A file that a skill speaks of as being there.
#[derive(serde::Serialize, serde::Deserialize)]
struct OwnFile {
    /// From the skill's folder.
    path: String,
    span: Range<usize>,
    line: usize,
    is_link: bool,
    /// Nothing but the skill's folder can be meant. Otherwise it may be a file of the project.
    is_certain: bool,
}

fn check_own_files(input @ CatalogInput { store, .. }: &CatalogInput, out: &mut Outcome) {
    let table = LazyLock::new(|| Summaries::<Vec<OwnFile>>::open(&store.paths, "doctor-skill-files"));
    for (root, entries) in input.by_root() {
        for id in entries.iter().map(|entry| &entry.id).filter(|id| file_name(&id.path) == SKILL_FILE) {
            let file = root.dir.join(&id.path);
            let Some(dir) = file.parent().filter(|_| root.read_only_at(&id.path).is_none()) else { continue };
            let name = dir.file_name().unwrap_or_default().to_string_lossy();
            let read = || store.open_note(id).map(|note| own_files(&note, &name)).unwrap_or_default();
            let is_missing = |own: &OwnFile| {
                let mut projects =
                    store.projects.open.iter().filter(|it| root.project.as_ref().is_none_or(|id| *id == it.id));
                let mut above = dir.ancestors().take_while(|above| above.starts_with(&root.dir));
                !input.checkouts.has_file(&root.dir, &dir.join(&own.path))
                    && (own.is_certain
                        || !above.any(|above| input.checkouts.has_file(&root.dir, &above.join(&own.path)))
                            && !projects.any(|project| project.path.join(&own.path).exists()))
            };
            let missing = table.get_or(&file, Revision::of_file(&file), read).into_iter().filter(is_missing);
            out.findings.extend(missing.map(|own| {
                let start = own.path.split('/').next().unwrap_or_default();
                let is_projects =
                    !own.is_certain && !own.is_link && root.dir.join(start).is_dir() && !dir.join(start).is_dir();
                missing_file(id, dir, own)
                    .minor_if(exceptions::is_sample(folder(&id.path)), Minor::Borrowed)
                    .minor_if(is_projects, Minor::Namesake)
            }));
        }
    }
}

fn own_files(note: &Note, name: &str) -> Vec<OwnFile> {
    let (text, own_folder) = (note.text(), format!("skills/{name}/"));
    let links = note.links(Imports::Ignored).into_iter().filter(is_link_within).collect_vec();
    let mut found = Vec::from_iter(links.iter().map(|link| OwnFile {
        path: link.target.clone(),
        span: link.span.clone(),
        line: link.line,
        is_link: true,
        is_certain: false,
    }));
    let (lines, surroundings) = (Lines::new(text), LazyLock::new(|| Surroundings::of(text)));
    let mut outputs = HashSet::new();
    for captures in PATH.iter().flat_map(|pattern| pattern.captures_iter(text)) {
        let Some(written) = captures.get(2).filter(|it| it.start() >= note.frontmatter.end) else { continue };
        let in_own_folder = written.as_str().split_once(&own_folder).filter(|(before, _)| !before.contains(':'));
        let is_certain = captures.get(1).is_some() || in_own_folder.is_some();
        let path = in_own_folder.map_or(written.as_str().trim_start_matches("./"), |(_, path)| path);
        let is_conventional = path.split_once('/').is_some_and(|(first, _)| OWN_FOLDERS.contains(&first));
        let (span, line) = (written.end() - path.len()..written.end(), lines.number(written.start()));
        let citation = Citation { cited: Cited::Path, span: span.clone(), markup: Markup::CodeSpan };
        let whole =
            Citation { cited: Cited::Path, span: captures.get(0).unwrap_or(written).range(), markup: Markup::CodeSpan };
        let may_be_own = is_certain || is_conventional || links.iter().any(|link| link.target == path);
        if may_be_own && leads_to_output(surroundings.sentence_around(&whole).0) {
            outputs.insert(path);
        }
        // Its settings and data are made when it first runs.
        let is_shipped = is_markdown(path) || SCRIPT_ENDINGS.contains(&extension(path));
        if (is_certain && is_shipped || is_conventional)
            && !path.contains(|c| ":<>{}$*".contains(c))
            && !links.iter().any(|link| link.line == line && link.target.ends_with(path))
            && surroundings.stance(&citation) == Stance::Present
        {
            found.push(OwnFile { path: path.into(), span, line, is_link: false, is_certain });
        }
    }
    found.retain(|own| !outputs.contains(own.path.trim_start_matches("./")));
    found
}

/// Whether the start of a sentence or command says that the file which comes next gets written.
fn leads_to_output(before: &str) -> bool {
    let before = before.strip_suffix("](").and_then(|label| label.rsplit_once('[')).map_or(before, |(start, _)| start);
    let before = before.trim_end_matches(['`', '"', '\'', '*', ' ']);
    let clause = before.rsplit([',', ';']).next().unwrap_or_default();
    let is_redirected = [" >", " >>", " -o", " --out"].iter().any(|mark| before.ends_with(mark));
    is_redirected
        || words(clause).last().is_some_and(|last| {
            WRITING.contains(last) || DESTINATIONS.contains(last) && WRITING.is_in(clause) && !CONSULTING.is_in(clause)
        })
}

/// Whether a skill's link leads to a file in the skill's own folder. The check of links leaves those to this one.
pub fn is_link_within(link: &Link) -> bool {
    let target = &link.target;
    link.kind == LinkKind::Path
        && file_name(target).contains('.')
        && !["/", "../", "~", "www."].iter().any(|start| target.starts_with(start))
        && !target.contains(['{', '$', '<', '*'])
}

/// The repair is the one file of that name in the skill's folder, unless its place suggests another file.
fn missing_file(id: &NoteId, dir: &Path, own: OwnFile) -> Finding {
    let namesakes = files_below(dir, &format!("/{}", file_name(&own.path)));
    let moved = namesakes.iter().exactly_one().ok().and_then(|file| file.strip_prefix(dir).ok()?.to_str());
    let moved = moved.filter(|path| *path != SKILL_FILE);
    let is_same = |path: &&str| {
        let (old, new) = (Path::new(own.path.trim_start_matches("./")), Path::new(path));
        old.ends_with(new) || new.ends_with(old) || OWN_FOLDERS.contains(&folder(path))
    };
    let guess =
        moved.filter(|path| !is_same(path)).map(|path| format!(", and may now be `{path}`")).unwrap_or_default();
    let repair = moved.filter(is_same).map(|path| {
        let edit = Edit::new(own.span.clone(), if own.is_link { encode_path(path) } else { path.into() });
        Repair::new(id, format!("write {path}"), Action::Relink { old: own.path.clone(), edit })
    });
    Finding::warn(id, own.line, format!("`{}` is not in the skill's folder{guess}", clip(&own.path, 70)))
        .with_subject(&own.path)
        .with_repair(repair)
        .with_cause(format!("{id} {}", own.path))
        .with_group(id.to_string(), "files that it names are not in the skill's folder".into())
}
