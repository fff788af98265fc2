//! Reads the list of names that must never be shared.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

use crate::{
    checks::secrets::personal::pattern,
    sys::{
        encoding::Encoding,
        error::{Code, Error, IoContext, Result},
        files,
        paths::Paths,
    },
    text::note::Source,
};

/// The names in a denylist, which may be a list, a table or a row of names, with numbering and remarks.
/// A line that cannot be read for sure is an error, since it would match nothing in silence.
pub fn read(paths: &Paths, file: &Path) -> Result<Vec<String>> {
    let bytes = files::optional(files::read(file, files::MAX_NOTE)).during("read", file)?;
    let source = Source::new(bytes.unwrap_or_default());
    // Cyrillic in one code page reads as accented Latin in another, and nothing in the file says which is meant.
    let is_guessed = matches!(source.encoding(), Encoding::Latin1 | Encoding::Mixed);
    let mut names = Vec::new();
    for (line, number) in source.text().lines().zip(1..) {
        let own = names_in(line);
        if own.iter().any(|name| name.contains(['\u{fffd}', '\0']) || is_guessed && !name.is_ascii()) {
            let message = format!("{} line {number} is not UTF-8, so it could match nothing", paths.tilde(file));
            return Err(Error::new(Code::Config, message, "Save the file as UTF-8. Nothing was shared."));
        }
        names.extend(own);
    }
    Ok(names)
}

/// The names in one line. An unclear line denies each thing that it could mean: `Acme (client)` denies `Acme`.
fn names_in(line: &str) -> Vec<String> {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\s*(?:(?:[-*+•>]|\(?\w{1,3}[.)]|\[[ xX]\])\s+|\d{1,3}[.)])+"));
    static REMARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s*(?:[(（\[]|\s[-–—]+\s|:\s|\s//|<!--)"));
    if line.trim_start().starts_with('#') {
        return Vec::new();
    }
    let line = line.split(" #").next().unwrap_or(line);
    let mut names = Vec::new();
    for entry in MARKER.replace(line, "").split([',', ';', '\t', '|', '，', '、']) {
        let entry = entry.trim().trim_start_matches('[');
        names.extend(REMARK.split(entry).next().map(str::to_owned));
        // `client: Acme` may just as well be a label and then the name.
        let after_label = entry.split_once(": ").map(|(_, name)| name);
        names.extend(after_label.filter(|name| name.starts_with(char::is_uppercase)).map(str::to_owned));
    }
    // What looked like a remark may have a comma in it, and the rest of it is no name.
    names.retain(|name| !name.trim_end().ends_with(')') || name.contains('('));
    names
}
