//! What Gemini CLI loads when it starts in a folder that it trusts.

use std::{ops::Range, path::Path};

use serde_json::Value;

use super::settings_file;
use crate::{
    agents::{
        context::ContextFile,
        loader::{Loader, MAX_IMPORTS, project_root, without_dots},
    },
    sys::{files, order::OrderBy, paths::real},
    text::note::MAIN_INDEX,
};

const IMPORT_HOPS: usize = 5;

pub fn load(loader: &mut Loader) {
    let place = loader.place;
    let layers =
        [place.dir.join(".gemini/settings.json"), settings_file(place.paths)].map(|file| files::read_settings(&file));
    let setting = |key: &str| layers.iter().find_map(|layer| layer["context"].get(key));
    let names = super::file_names(setting("fileName").unwrap_or(&Value::Null));
    let markers = setting("memoryBoundaryMarkers");
    let add = |loader: &mut Loader, path: &Path, reason: &str| {
        if let Some(file) = loader.open(path) {
            add_tree(loader, file.at_start(reason), &real(project_root(path.parent().unwrap_or(path), markers)));
        }
    };

    let home = super::home(place.paths);
    for name in &names {
        add(loader, &home.join(name), "your instructions for every project");
    }
    for memory in super::memory_of(place.paths, place.dir) {
        let index = [MAIN_INDEX, super::FILE_NAME].map(|name| memory.dir.join(name));
        if let Some(index) = index.iter().find(|file| loader.has(file)) {
            add(loader, index, "the index of its memory of this folder");
        }
        loader.add_notes(&memory.dir, "a note of its memory, read when it seems useful");
    }
    add_extensions(loader, &home.join("extensions"));

    let root = project_root(place.dir, markers);
    let folders = loader.folders_from(root);
    let mut own: Vec<_> = folders.iter().flat_map(|dir| names.iter().map(|name| dir.join(name))).collect();
    own.order_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    for file in own {
        add(loader, &file, "the project's instructions");
    }
    for name in &names {
        for above in root.ancestors().skip(1) {
            loader.add_never(&above.join(name), "above the project's root");
        }
        for below in &place.folders_below {
            let reason = format!("when a file in {}/ is read", place.name(below));
            if let Some(file) = loader.open(&below.join(name)).filter(|_| loader.wants_all()) {
                add_tree(loader, file.in_folder(&place.name(below), &reason), &real(root));
            }
        }
    }
}

fn add_extensions(loader: &mut Loader, extensions: &Path) {
    for folder in files::paths_in(extensions) {
        let manifest = files::read_settings(&folder.join("gemini-extension.json"));
        let names = manifest.get("contextFileName").map_or(vec![super::FILE_NAME.into()], files::strings_in);
        for name in names.iter().filter(|_| manifest.is_object()) {
            if let Some(file) = loader.open(&folder.join(name)) {
                add_tree(loader, file.at_start("an extension's, while it is enabled").documented(), &real(&folder));
            }
        }
    }
}

/// An import takes the place of its `@path`, and may not leave the boundary.
fn add_tree(loader: &mut Loader, file: ContextFile, boundary: &Path) {
    let base = file.file.parent().unwrap_or(&file.file);
    let with_path = |span: Range<usize>| (without_dots(&base.join(&file.text[span.clone()])), span);
    let imports: Vec<_> = imports(&file.text).into_iter().map(with_path).collect();
    let (source, depth) = (file.file.clone(), file.depth + 1);
    let reason = format!("imported by {}", loader.place.name(&source));
    let (when, scope) = (file.when, file.scope.clone());
    loader.add(file);
    for (path, span) in imports {
        let Some(import) = loader.open_named_in(&path, &source) else { continue };
        if depth > IMPORT_HOPS {
            loader.add(import.never(format!("{reason}, more than {IMPORT_HOPS} imports away")));
        } else if !import.real.starts_with(boundary) {
            let boundary = loader.place.paths.tilde(boundary);
            loader.add(import.never(format!("{reason}, but outside {boundary}")));
        } else {
            let (inserted_at, scope, reason) = (Some(span.end), scope.clone(), reason.clone());
            add_tree(loader, ContextFile { depth, when, scope, inserted_at, reason, ..import }, boundary);
        }
    }
}

/// The paths after `@`. Each runs to the next space, and only backticks hide one.
fn imports(text: &str) -> Vec<Range<usize>> {
    const SPACE: [char; 4] = [' ', '\t', '\n', '\r'];
    let mut code = code_spans(text).into_iter().peekable();
    let mut found = Vec::new();
    for (at, _) in text.match_indices('@') {
        while code.next_if(|span| span.end <= at).is_some() {}
        let is_word_start = at == 0 || text[..at].ends_with(SPACE);
        if is_word_start && code.peek().is_none_or(|span| at < span.start) && found.len() < MAX_IMPORTS {
            let path = text[at + 1..].split(SPACE).next().unwrap_or_default();
            if path.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '.' | '/')) {
                found.push(at + 1..at + 1 + path.len());
            }
        }
    }
    found
}

/// Code as Gemini CLI finds it, which is not as markdown does: from each run of backticks to the next that is as long.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut from = 0;
    while let Some(start) = text[from..].find('`').map(|at| from + at) {
        from = text.len() - text[start..].trim_start_matches('`').len();
        if let Some(length) = text[from..].find(&text[start..from]) {
            from += length + (from - start);
            spans.push(start..from);
        }
    }
    spans
}
