//! Tells a repository's published documentation, which is written for people, from reading matter for agents.

use std::path::Path;

/// The usual names of a folder of documentation, at the top of a repository.
pub const DOCS: [&str; 4] = ["docs", "doc", "Documentation", "documentation"];
/// A folder with one of these is built into a site, where a new page would be published.
const SITE_FILES: [&str; 10] = [
    "../mkdocs.yml",
    "mkdocs.yml",
    "package.json",
    "conf.py",
    "_config.yml",
    "config.toml",
    "book.toml",
    ".vitepress",
    "docs.json",
    "hugo.toml",
];

pub fn is_site(docs: &Path) -> bool {
    SITE_FILES.iter().any(|name| docs.join(name).exists())
}

/// Whether a file of the checkout at `top` is a page of such a site.
pub fn is_page(top: &Path, file: &Path) -> bool {
    DOCS.iter().map(|name| top.join(name)).any(|docs| file.starts_with(&docs) && is_site(&docs))
}
