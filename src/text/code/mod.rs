//! Reads a repository's files without knowing their languages: the [`names`] in any code, and the [`targets`] and
//! [`versions`] that its manifests declare.

pub mod names;
pub mod targets;
pub mod versions;

use super::note::file_name;

/// The part of a file's name after its last dot.
pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether a name that stands in this file shows that the code has it. Prose, media and logs do not.
pub fn is_code(path: &str) -> bool {
    const OTHER: &[&str] = &[
        "md", "mdx", "mdc", "markdown", "rst", "adoc", "org", "txt", "patch", "diff", "log", "svg", "png", "jpg",
        "jpeg", "gif", "webp", "ico", "pdf", "zip", "gz", "woff", "woff2", "ttf", "mp3", "mp4", "wav", "dll", "so",
        "map", "jsonl", "ndjson",
    ];
    let is_prose_name =
        file_name(path).starts_with("CHANGELOG") || path.ends_with(".cursorrules") || file_name(path).contains(".md.");
    !is_prose_name && !OTHER.iter().any(|other| other.eq_ignore_ascii_case(extension(path)))
}

/// Whether it is code that the project's people wrote, and not data, output or someone else's.
pub fn is_own_code(path: &str) -> bool {
    const DATA: &[&str] = &["lock", "sum", "snap", "csv", "tsv", "ipynb", "meta", "po"];
    is_code(path)
        && !DATA.contains(&extension(path))
        && !path.contains(".min.")
        && !path.contains("-lock.")
        && !is_vendored(path)
}

/// Whether it is in a folder of other people's code, or of output.
pub fn is_vendored(path: &str) -> bool {
    const BORROWED: &[&str] = &[
        "node_modules",
        "vendor",
        "third_party",
        "Pods",
        "Carthage",
        "bower_components",
        "dist",
        "site-packages",
        "__snapshots__",
    ];
    path.split('/').any(|folder| BORROWED.contains(&folder))
}

/// Whether it declares the project's targets or versions.
pub fn is_manifest(path: &str) -> bool {
    !path.contains("node_modules/")
        && (targets::Runner::of_manifest(path).is_some() || versions::parser_for(path).is_some())
}
