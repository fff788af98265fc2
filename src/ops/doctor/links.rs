//! Checks links, relations and imports, and names that a link could mistake.

use std::{cell::OnceCell, collections::BTreeMap, path::Path};

use foldhash::HashSet;

use super::{
    Finding, Status, Topic,
    checkouts::Checkouts,
    cited::is_in_borrowed_folder,
    collector::Collector,
    near::SimilarNames,
    repair::{Action, Repair},
};
use crate::{
    agents::is_agents_file,
    store::{Catalog, Entry, Root, RootKind, Store},
    sys::display::clip,
    text::note::{
        Link, LinkKind, file_name, folder, is_index, is_markdown,
        links::{encode_import, encode_path},
        original_of_conflicted_copy,
        resolve::{fold, join, relative},
        words::is_unspaced,
    },
};

/// Files of a root that are looked through for attachments.
const MAX_FILES: usize = 500_000;

/// The names of every file of a root, notes or not, and of those that are archived.
#[derive(Default)]
struct FileNames {
    present: HashSet<String>,
    archived: HashSet<String>,
}

impl FileNames {
    fn of(root: &Root) -> Self {
        let mut walk = ignore::WalkBuilder::new(&root.dir);
        walk.standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules");
        let mut files = Self::default();
        for entry in
            walk.build().flatten().take(MAX_FILES).filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()))
        {
            let is_archived = entry.path().starts_with(root.dir.join(".archive"));
            let names = if is_archived { &mut files.archived } else { &mut files.present };
            names.insert(fold(&entry.file_name().to_string_lossy()));
        }
        files
    }
}

pub fn check(store: &Store, catalog: &Catalog, checkouts: &Checkouts, collector: &mut Collector) {
    let near = OnceCell::new();
    for entries in catalog.notes.chunk_by(|a, b| a.id.root == b.id.root) {
        let Ok(root) = store.root(&entries[0].id.root) else { continue };
        let files = OnceCell::new();
        let mut by_name = HashSet::default();
        for (entry, link) in entries.iter().flat_map(|entry| entry.links.iter().map(move |link| (entry, link))) {
            if link.kind == LinkKind::Import {
                if let Some(finding) = import(store, root, entry, link) {
                    collector.add(finding);
                }
            } else if let Some(target) = catalog.target(&entry.id, link) {
                let is_far = link.kind != LinkKind::Path
                    && !link.target.contains('/')
                    && folder(&target.id.path) != folder(&entry.id.path);
                let is_elsewhere = root
                    .project_of(&target.id.path)
                    .is_none_or(|project| root.project_of(&entry.id.path) != Some(project));
                if is_far && is_elsewhere {
                    by_name.insert(fold(&link.target));
                }
            } else if !is_other_thing(store, root, entry, link) && !checkouts.has_target(&entry.id, link) {
                let files = (!root.kind.holds_instructions()).then(|| files.get_or_init(|| FileNames::of(root)));
                let near = near.get_or_init(|| SimilarNames::new(catalog));
                if let Some(finding) = dead(catalog, near, files, entry, link) {
                    // Agents link to notes that they mean to write, and their instructions tell them to.
                    let is_plan = link.kind == LinkKind::Wiki && finding.status == Status::Warn;
                    let is_borrowed = root.kind.holds_instructions() && is_in_borrowed_folder(&entry.id);
                    let finding = finding.minor_if(is_plan && root.kind != RootKind::Trunk || is_borrowed);
                    let cause = format!("{} {}", root.id, finding.message);
                    let finding = Finding { subject: Some(link.target.clone()), ..finding };
                    let finding = finding.with_crowd(entry.id.to_string(), "links in it lead nowhere".into());
                    collector.add(finding.with_cause(cause, String::new()));
                }
            }
        }
        duplicates(store, root, entries, &by_name, collector);
    }
    for import in store.unread_imports.iter().filter(|import| looks_like_a_file(&import.target)) {
        let message = format!(
            "@{} leaves {}, which is not trusted, so it was not read; see `brain trust`",
            import.target, import.repository
        );
        collector.add(Finding { line: import.line, ..Finding::of_file(Topic::Imports, import.from.clone(), message) });
    }
}

/// Whether a link that reaches no note reaches a file, or was never meant to reach one.
fn is_other_thing(store: &Store, root: &Root, entry: &Entry, link: &Link) -> bool {
    let target = &link.target;
    if link.kind != LinkKind::Path {
        // `[[ -f x ]]`, `[[1, 2]]` and `[[:alpha:]]` are code that was left unfenced.
        return target.contains(['$', '{', '<', '"', '='])
            || target.starts_with(['-', ':'])
            || !target.contains(char::is_alphabetic)
            || root.kind.holds_instructions();
    }
    let is_on_a_site = target.starts_with('/') && !is_markdown(target)
        || target.starts_with("www.")
        || target.contains(['{', '$', '<']);
    // `[text](url)` shows how to write a link.
    let is_blank = ["url", "link", "href"].iter().any(|blank| target.eq_ignore_ascii_case(blank));
    // In a script without spaces, `[Note]: a whole sentence` has the form of a link's definition.
    let is_a_sentence = !target.contains(['.', '/']) && target.contains(is_unspaced);
    let bases = [root.dir.join(folder(&entry.id.path)), root.dir.clone()];
    is_on_a_site
        || is_blank
        || is_a_sentence
        || bases.iter().any(|base| {
            let files = [store.paths.expand(Path::new(target), base), base.join(target.trim_start_matches('/'))];
            files.iter().any(|file| file.exists() || store.is_outside_sparse_checkout(file))
        })
}

fn dead(
    catalog: &Catalog,
    near: &SimilarNames,
    files: Option<&FileNames>,
    entry: &Entry,
    link: &Link,
) -> Option<Finding> {
    let (id, name, target) = (&entry.id, fold(file_name(&link.target)), clip(&link.target, 70));
    let is_by_name = link.kind != LinkKind::Path || !link.target.contains('/');
    let is_note = catalog.resolver.named(&name).iter().any(|at| catalog.notes[*at].id.root == id.root);
    if is_by_name && !is_note && files.is_some_and(|files| files.present.contains(&name)) {
        return None;
    }
    let written = match link.kind {
        LinkKind::Wiki => format!("[[{target}]]"),
        LinkKind::Relation(relation) => format!("{}: {target}", relation.name()),
        LinkKind::Redirect => format!("redirectsTo: {target}"),
        _ => target.into_owned(),
    };
    let finding = |what: &str| Finding::warn(Topic::Links, id, link.line, format!("{written} {what}"));
    if link.kind == LinkKind::Path
        && link.target.split_once('/').is_some_and(|(host, _)| host.trim_start_matches('.').contains('.'))
        && !is_markdown(&link.target)
    {
        return Some(finding("is read as a file; a web address needs https://"));
    }
    let is_attachment =
        !is_markdown(&link.target) && link.kind == LinkKind::Path && file_name(&link.target).contains('.');
    if files.is_some_and(|files| files.archived.contains(&name)) && !is_note {
        // Replacing a note and then archiving it is the normal course.
        return (link.kind != LinkKind::Relation(crate::text::note::Relation::Replaces))
            .then(|| finding("was archived"));
    }
    if is_attachment {
        return Some(finding("is no file"));
    }
    // Any folder may have a `CLAUDE.md`, so another of that name is no likely target.
    let likely = near.likely(id, &link.target).filter(|_| !is_agents_file(file_name(&link.target)));
    Some(match likely {
        Some(likely) => {
            let text = if link.kind == LinkKind::Path {
                encode_path(&relative(folder(&id.path), &likely.path))
            } else {
                catalog.link_name(id, likely).to_owned()
            };
            let repair = Repair::new(id, format!("link to {}", likely.path), Action::Relink(link.clone(), text));
            finding(&format!("leads nowhere; it likely means {}", likely.path)).failing().with_repair(repair)
        }

        None if link.kind == LinkKind::Wiki => finding("is not written yet"),
        None if is_index(&id.path) => finding("leads nowhere; `brain wash plan` takes dead pointers out").failing(),
        None => finding("leads nowhere").failing_if(link.kind != LinkKind::Path),
    })
}

/// `@types/node` and `@sam` are no imports.
fn looks_like_a_file(target: &str) -> bool {
    let ending = file_name(target).rsplit_once('.').map(|(_, ending)| ending.to_lowercase());
    ["./", "../", "~/"].iter().any(|start| target.starts_with(start))
        || ending.is_some_and(|ending| ["md", "mdc", "txt", "json", "toml", "yaml", "yml"].contains(&ending.as_str()))
}

fn import(store: &Store, root: &Root, entry: &Entry, link: &Link) -> Option<Finding> {
    // In a file that is a link, an import is looked for beside the link's target.
    let importer = crate::sys::paths::real(&root.dir.join(&entry.id.path));
    let file = store.paths.expand(Path::new(&link.target), importer.parent()?);
    // Cursor's `@file` is a mention, and so is one in a file that an agent only opens and no client loads.
    if entry.id.path.ends_with(".mdc") || root.pointed_to.contains(&entry.id.path) {
        return None;
    }
    let is_fenced_off = root.fence.as_ref().is_some_and(|fence| !crate::sys::paths::real(&file).starts_with(fence));
    if !looks_like_a_file(&link.target) || is_fenced_off || file.exists() || store.is_outside_sparse_checkout(&file) {
        return None;
    }
    let finding =
        Finding::fail(Topic::Imports, &entry.id, link.line, format!("@{} is no file", clip(&link.target, 70)));
    let finding = Finding { subject: Some(link.target.clone()), ..finding };
    // People write the path from the top of the project, and the agent looks beside the file that has the import.
    let above = Path::new(folder(&entry.id.path)).ancestors().filter_map(Path::to_str);
    let mut meant = above.filter_map(|top| join(top, &link.target)).filter(|_| !link.target.starts_with('/'));
    let from_top = meant.find(|path| root.dir.join(path).is_file());
    let Some(from_top) = from_top.filter(|_| importer.starts_with(&root.dir)) else {
        return Some(finding.with_crowd(entry.id.to_string(), "imports name no file".into()));
    };
    let path = encode_import(&relative(folder(&entry.id.path), &from_top));
    let about = format!("write @{path}, since an import starts at its own file");
    let finding = finding.with_repair(Repair::new(&entry.id, about, Action::Relink(link.clone(), path)));
    let summary = "imports load nothing: they are written from the top of the project, and start at their own file";
    Some(finding.with_crowd(format!("{} from the top", entry.id), summary.into()))
}

/// `by_name` holds the names that links use from afar, where a twin can be mistaken for the note.
fn duplicates(
    store: &Store,
    root: &Root,
    entries: &[std::sync::Arc<Entry>],
    by_name: &HashSet<String>,
    collector: &mut Collector,
) {
    let is_conventional = store.has_conventions(root);
    let mut named = BTreeMap::<_, Vec<&Entry>>::new();
    let may_share_its_name =
        |path: &str| is_index(path) || file_name(path) == "README.md" || original_of_conflicted_copy(path).is_some();
    for entry in entries.iter().filter(|entry| !may_share_its_name(&entry.id.path)) {
        let (own, declared) = (fold(file_name(&entry.id.path)), fold(&entry.meta.name));
        if own != declared {
            named.entry(declared).or_default().push(entry);
        }
        named.entry(own).or_default().push(entry);
    }
    let linked = std::cell::LazyCell::new(|| {
        let links = entries.iter().flat_map(|entry| &entry.links).filter(|link| link.kind != LinkKind::Path);
        HashSet::from_iter(links.map(|link| fold(&link.target)))
    });
    for (name, twins) in named.iter().filter(|(_, twins)| twins.len() > 1) {
        // Each project may have its own `overview`.
        let place = |entry: &Entry| root.project_of(&entry.id.path).map(str::to_owned);
        let is_per_project = twins.iter().all(|twin| place(twin).is_some());
        let mut first = BTreeMap::new();
        for twin in twins {
            // Two notes clash only within one scope; `None` is the whole root.
            let scope = if by_name.contains(name) {
                None
            } else if !is_conventional {
                Some(fold(&twin.id.path))
            } else if is_per_project {
                place(twin)
            } else {
                None
            };
            let other = *first.entry(scope).or_insert(twin);
            if other.id != twin.id {
                let message = format!("{} is called `{name}` too", other.id.path);
                // An agent opens its notes by their paths, so only a link could mistake one for the other.
                let is_minor = is_conventional && root.kind != RootKind::Trunk && !linked.contains(name);
                collector.add(Finding::warn(Topic::Names, &twin.id, 1, message).minor_if(is_minor));
            }
        }
    }
}
