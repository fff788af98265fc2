//! The patterns of files in a rule's frontmatter, as Claude Code reads them.

use globset::{GlobBuilder, GlobSet};

/// Matches the files that a pattern names from the top, and those in the folders that it names, in any case.
pub fn compile(pattern: &str) -> Option<GlobSet> {
    let build = |reading: &str| GlobBuilder::new(reading).literal_separator(true).case_insensitive(true).build().ok();
    GlobSet::new([build(pattern)?, build(&format!("{pattern}/**"))?]).ok()
}

/// The pattern for all that is in a folder. `None` if its name has a character that agents cannot be told to take as it is.
pub fn of_folder(dir: &str) -> Option<String> {
    let is_writable = !dir.contains(['*', '?', '{', '}', ',', '\\']) && !dir.starts_with(['!', '#']);
    is_writable.then(|| format!("{}/**", escape(dir)))
}

/// A bracket takes a backslash. Claude Code matches nothing with `[[]`, the form that other programs take.
fn escape(name: &str) -> String {
    name.replace('[', r"\[").replace(']', r"\]")
}

/// The pattern with its escaped brackets bare, as the names of files have them.
pub fn unescape(pattern: &str) -> String {
    pattern.replace(r"\[", "[").replace(r"\]", "]").replace("[[]", "[").replace("[]]", "]")
}

/// The pattern with the brackets escaped in each name that some file or folder really has, such as `[lang]`.
pub fn escape_real_names(pattern: &str, files: &[String]) -> String {
    let written = |part: &str| {
        let name = unescape(part);
        let is_real = || files.iter().flat_map(|file| file.split('/')).any(|other| other == name);
        if name.contains(['[', ']']) && is_real() {
            escape(&name)
        } else {
            part.replace("[[]", r"\[").replace("[]]", r"\]")
        }
    };
    pattern.split('/').map(written).collect::<Vec<_>>().join("/")
}

/// One value may list several patterns, with commas that are outside braces.
pub fn split(value: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = value.split(move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    parts.map(|part| part.trim_matches([' ', '"', '\''])).filter(|part| !part.is_empty())
}
