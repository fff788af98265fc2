//! The versions of languages, tools and dependencies that a manifest declares.

use serde_json::Value;

use crate::text::note::file_name;

/// Languages whose releases differ in the second number, as Python 3.10 and 3.11 do.
const VERSIONED_BY_MINOR: [&str; 6] = ["python", "go", "rust", "ruby", "php", "elixir"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    /// As [`package_key`] gives it.
    pub package: String,
    /// The package's name as it was written.
    pub name: String,
    pub numbers: Vec<u64>,
    /// Any later version will do, as with `>=3.10` or `18+`.
    pub is_minimum: bool,
}

impl Version {
    /// From a requirement such as `^18.2.0`, `>=3.10,<4` or `~> 8.0`.
    pub fn parse(package: &str, requirement: &str) -> Option<Self> {
        let start = requirement.find(|c: char| c.is_ascii_digit())?;
        let (operator, digits) = requirement.split_at(start);
        let digits = digits.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        let numbers: Vec<_> = digits.split('.').map_while(|number| number.parse().ok()).take(3).collect();
        let is_plain = operator.chars().all(|c| "^~>=v ".contains(c));
        let is_minimum = operator.trim_start().starts_with('>') || requirement.contains("||");
        (is_plain && !numbers.is_empty()).then(|| Self {
            package: package_key(package),
            name: package.trim().into(),
            numbers,
            is_minimum,
        })
    }

    pub fn number(&self) -> String {
        self.numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(".")
    }

    /// Whether someone who believes `stated` is wrong about this. A newer patch or minor release makes nobody wrong.
    pub fn contradicts(&self, stated: &Self) -> bool {
        let is_versioned_by_minor = self.numbers[0] == 0 || VERSIONED_BY_MINOR.contains(&self.package.as_str());
        let compared = (1 + usize::from(is_versioned_by_minor)).min(self.numbers.len()).min(stated.numbers.len());
        match stated.numbers[..compared].cmp(&self.numbers[..compared]) {
            std::cmp::Ordering::Less => self.is_minimum || !stated.is_minimum,
            std::cmp::Ordering::Equal => false,
            std::cmp::Ordering::Greater => !self.is_minimum,
        }
    }
}

/// The same for a package's name in prose and in a manifest: `Next.js` and `next`, `Tailwind CSS` and `tailwindcss`.
pub fn package_key(name: &str) -> String {
    let key: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let short = key.strip_suffix("js").or_else(|| key.strip_suffix("css")).filter(|short| short.len() > 2);
    match short.unwrap_or(&key) {
        "golang" => "go".into(),
        "msrv" => "rust".into(),
        other => other.into(),
    }
}

type Parser = fn(&str) -> Vec<Version>;

/// What reads the manifest at this path, if it is one.
pub fn parser_for(path: &str) -> Option<Parser> {
    Some(match file_name(path) {
        "package.json" => package_json,
        "Cargo.toml" | "pyproject.toml" | "rust-toolchain.toml" | "mise.toml" | ".mise.toml" => toml_manifest,
        "requirements.txt" => |text| text.lines().filter_map(python_requirement).collect(),
        "Gemfile.lock" => gemfile_lock,
        "go.mod" => |text| Vec::from_iter(text.lines().find_map(|line| at_least("go", line.strip_prefix("go ")?))),
        ".nvmrc" | ".node-version" => |text| Vec::from_iter(Version::parse("node", text)),
        ".python-version" => |text| Vec::from_iter(Version::parse("python", text)),
        ".ruby-version" => |text| Vec::from_iter(Version::parse("ruby", text.trim_start_matches("ruby-"))),
        ".tool-versions" => |text| {
            text.lines().filter_map(|line| line.split_once(' ')).filter_map(|(a, b)| Version::parse(a, b)).collect()
        },
        _ => return None,
    })
}

fn at_least(package: &str, requirement: &str) -> Option<Version> {
    Some(Version { is_minimum: true, ..Version::parse(package, requirement)? })
}

/// A table from names to requirements, each a text or a table with a `version`.
fn of_table(table: &Value) -> impl Iterator<Item = Version> {
    let entries = table.as_object().into_iter().flatten();
    entries.filter_map(|(name, value)| Version::parse(name, value.as_str().or(value["version"].as_str())?))
}

fn package_json(text: &str) -> Vec<Version> {
    let manifest: Value = serde_json::from_str(text).unwrap_or_default();
    let manager = manifest["packageManager"].as_str().and_then(|manager| manager.split_once('@'));
    let tables = ["dependencies", "devDependencies", "engines", "volta"].map(|key| &manifest[key]);
    let listed = tables.into_iter().flat_map(of_table);
    listed.chain(manager.and_then(|(name, version)| Version::parse(name, version))).collect()
}

fn toml_manifest(text: &str) -> Vec<Version> {
    const TABLES: [&str; 5] =
        ["/dependencies", "/dev-dependencies", "/workspace/dependencies", "/tool/poetry/dependencies", "/tools"];
    let manifest: Value = toml::from_str(text).unwrap_or_default();
    let text_at = |pointer| manifest.pointer(pointer)?.as_str();
    let mut found: Vec<_> = TABLES.iter().filter_map(|table| manifest.pointer(table)).flat_map(of_table).collect();
    let rust = text_at("/package/rust-version").or_else(|| text_at("/workspace/package/rust-version"));
    found.extend(rust.and_then(|version| at_least("rust", version)));
    found.extend(text_at("/toolchain/channel").and_then(|version| Version::parse("rust", version)));
    found.extend(text_at("/project/requires-python").and_then(|version| Version::parse("python", version)));
    let requirements = manifest.pointer("/project/dependencies").and_then(Value::as_array).into_iter().flatten();
    found.extend(requirements.filter_map(|requirement| python_requirement(requirement.as_str()?)));
    // Poetry's `^3.10` allows any later Python 3.
    for version in found.iter_mut().filter(|version| version.package == "python") {
        version.is_minimum |= manifest.pointer("/tool/poetry").is_some();
    }
    found
}

fn python_requirement(line: &str) -> Option<Version> {
    let (name, requirement) = line.split_at(line.find(['=', '>', '~', '<', ';', '#'])?);
    Version::parse(name.split('[').next()?, requirement)
}

/// A gem that is installed is indented by four spaces.
fn gemfile_lock(text: &str) -> Vec<Version> {
    let gems = text.lines().filter_map(|line| line.strip_prefix("    ")).filter(|line| !line.starts_with(' '));
    gems.filter_map(|line| line.split_once(" (")).filter_map(|(name, version)| Version::parse(name, version)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_release_or_one_below_the_minimum_is_contradicted() {
        for (package, declared, stated, is_wrong) in [
            ("react", "^19.1.0", "18", true),
            ("react", "^19.1.0", "19.0", false),
            ("react", "^19.1.0", ">=18", false),
            ("python", ">=3.11", ">=3.10", true),
            ("python", ">=3.11", "3.12", false),
            ("ruby", "3.4.1", "3.3.6", true),
            ("ratatui", "0.30", "0.29", true),
        ] {
            let [declared, stated] = [declared, stated].map(|text| Version::parse(package, text).unwrap());
            assert_eq!(declared.contradicts(&stated), is_wrong, "{declared:?} {stated:?}");
        }
    }
}
