//! Claude Code names a project's folder by its path with dashes, as in `-home-me-shop`. This maps both ways.

use std::path::{Path, PathBuf};

use itertools::Itertools;

/// A longer slug is cut here, and gets a hash of the path.
const MAX_LENGTH: usize = 200;
/// How many folders are listed in search of one slug.
const MAX_LISTED: usize = 200;

fn dashed(text: &str) -> String {
    let letter = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    text.encode_utf16().map(letter).collect()
}

pub fn slug(dir: &Path) -> String {
    let path = dir.to_string_lossy();
    let whole = dashed(&path);
    if whole.len() <= MAX_LENGTH {
        return whole;
    }
    let hash = path.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    format!("{}-{}", &whole[..MAX_LENGTH], base_36(hash.unsigned_abs()))
}

fn base_36(number: u32) -> String {
    let leading = if number >= 36 { base_36(number / 36) } else { String::new() };
    leading.chars().chain(char::from_digit(number % 36, 36)).collect()
}

/// The existing folders that have this slug. A slug loses which dashes were slashes, so the file system is asked,
/// and only the folders along the way are listed.
pub fn folders(wanted: &str) -> Vec<PathBuf> {
    along_the_way(wanted).into_iter().filter(|dir| slug(dir) == wanted).sorted().collect()
}

/// Where a folder that is gone most likely was.
pub fn likely_folder(wanted: &str, home: &Path) -> PathBuf {
    let is_above = |dir: &PathBuf| wanted.len() > slug(dir).len() + 1;
    let deepest = along_the_way(wanted).into_iter().filter(is_above).max_by_key(|dir| slug(dir).len());
    let above = deepest.unwrap_or("/".into());
    let rest = wanted.get(slug(&above).trim_end_matches('-').len()..).unwrap_or(wanted);
    let rest = rest.strip_prefix('-').unwrap_or(rest);
    // On this machine, usually only the last folder is gone. Of another machine's path, nothing is known.
    if above.starts_with(home) { above.join(rest) } else { above.join(rest.trim_start_matches('-').replace('-', "/")) }
}

/// The folders whose paths could be the start of the slug's.
fn along_the_way(wanted: &str) -> Vec<PathBuf> {
    let known = if wanted.len() > MAX_LENGTH { wanted.get(..MAX_LENGTH).unwrap_or(wanted) } else { wanted };
    let could_lead_there = |dir: &Path| {
        let own = dashed(&dir.to_string_lossy());
        let is_past_the_cut = wanted.len() > MAX_LENGTH && own.starts_with(known);
        is_past_the_cut || known.strip_prefix(&own).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    let mut found = vec![PathBuf::from("/")];
    let mut next = 0;
    while let Some(dir) = found.get(next).filter(|_| next < MAX_LISTED).cloned() {
        next += 1;
        if slug(&dir) != wanted {
            let entries = std::fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
            found.extend(entries.filter(|path| could_lead_there(path) && path.is_dir()));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_counts_utf_16_units_and_a_long_one_is_hashed() {
        assert_eq!(slug(Path::new("/a/😀b.c")), "-a---b-c");
        let long = format!("/home/me/src/shop-2/code/{}/😀{}", "abcdefghij".repeat(12), "klmnopqrst".repeat(9));
        assert_eq!(&slug(Path::new(&long))[197..], "tkl-6kywqc");
    }
}
