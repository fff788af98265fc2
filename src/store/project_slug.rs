//! Claude Code names a project's folder by its path with dashes, as in `-home-me-shop`. This maps both ways.

use std::path::{Path, PathBuf};

pub fn folder_name(dir: &Path) -> String {
    dir.file_name().map_or_else(|| "root".into(), |name| name.to_string_lossy().into_owned())
}

pub fn slug(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect()
}

/// The project behind a slug. A slug loses which dashes were slashes, so the file system is asked.
pub fn name_from_slug(whole: &str, home: &Path) -> String {
    let (dir, rest) = descend(Path::new("/"), whole);
    let name = match rest.trim_matches('-') {
        "" => return folder_name(&dir),
        rest if dir.starts_with(home) => rest,
        rest => rest.rsplit('-').next().unwrap_or(rest),
    };
    name.to_owned()
}

/// The existing folder that a whole slug stands for.
pub fn folder(slug: &str) -> Option<PathBuf> {
    let (dir, rest) = descend(Path::new("/"), slug);
    rest.is_empty().then_some(dir)
}

/// The deepest existing folder that the slug can stand for, and what is left of the slug.
fn descend<'a>(dir: &Path, slug_left: &'a str) -> (PathBuf, &'a str) {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let deeper = entries.filter_map(|entry| {
        let rest = slug_left.strip_prefix('-')?.strip_prefix(&slug(&entry.file_name().to_string_lossy()))?;
        ((rest.is_empty() || rest.starts_with('-')) && entry.path().is_dir()).then(|| descend(&entry.path(), rest))
    });
    deeper.min_by_key(|(_, rest)| rest.len()).unwrap_or((dir.to_owned(), slug_left))
}
