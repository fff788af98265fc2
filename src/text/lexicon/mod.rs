//! The lists of natural-language words, as data: one TOML file for each topic, one table for each list, and one key for
//! each language.
//!
//! Spaces separate the entries, and `_` joins the words of a phrase. Entries are in small letters and have no
//! apostrophes, unless their list says otherwise. Where a list has groups, `|` separates them. `any` stands for no
//! language in particular.

use std::{collections::BTreeMap, sync::OnceLock};

use foldhash::HashSet;

pub static CITATIONS: Topic = Topic::new(include_str!("citations.toml"));
pub static CLAIMS: Topic = Topic::new(include_str!("claims.toml"));
pub static DATES: Topic = Topic::new(include_str!("dates.toml"));
pub static PROMPTS: Topic = Topic::new(include_str!("prompts.toml"));
pub static RULES: Topic = Topic::new(include_str!("rules.toml"));
pub static SEARCH: Topic = Topic::new(include_str!("search.toml"));
pub static SECRETS: Topic = Topic::new(include_str!("secrets.toml"));
pub static STRUCTURE: Topic = Topic::new(include_str!("structure.toml"));

/// The lists of one file, which is parsed when the first of them is used.
pub struct Topic {
    source: &'static str,
    lists: OnceLock<BTreeMap<String, BTreeMap<String, String>>>,
}

impl Topic {
    const fn new(source: &'static str) -> Self {
        Self { source, lists: OnceLock::new() }
    }

    /// A test checks that every name which is asked for is in the file, and the reverse.
    pub const fn list(&'static self, name: &'static str) -> WordList {
        WordList { topic: self, name, lookup: OnceLock::new() }
    }
}

pub struct WordList {
    topic: &'static Topic,
    name: &'static str,
    lookup: OnceLock<Lookup>,
}

struct Lookup {
    entries: HashSet<&'static str>,
    /// How many words the longest phrase has.
    longest: usize,
    /// The entries that no spaces set off: symbols, and words of scripts that have none.
    fragments: Vec<&'static str>,
}

impl WordList {
    /// Each language's code with its entries, as they are written.
    pub fn languages(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let lists = self.topic.lists.get_or_init(|| toml::from_str(self.topic.source).expect("the lexicon is valid"));
        lists[self.name].iter().map(|(language, entries)| (language.as_str(), entries.as_str()))
    }

    /// The entries of all languages.
    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.groups().flat_map(str::split_whitespace)
    }

    pub fn groups(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.languages().flat_map(|(_, entries)| entries.split('|')).map(str::trim)
    }

    /// Whether exactly this is an entry.
    pub fn contains(&self, entry: &str) -> bool {
        self.lookup().entries.contains(entry)
    }

    /// Whether some entry stands anywhere in a text, in any case.
    pub fn is_in(&self, text: &str) -> bool {
        let words = words(text);
        let has_run = |length: usize| words.windows(length).any(|run| self.contains(&run.join("_")));
        words.iter().any(|word| self.contains(word))
            || (2..=self.lookup().longest).any(has_run)
            || self.has_fragment_in(text)
    }

    /// Whether a symbol, or a word of a script without spaces, stands in a text.
    pub fn has_fragment_in(&self, text: &str) -> bool {
        !text.is_ascii() && self.lookup().fragments.iter().any(|fragment| text.contains(fragment))
    }

    /// Whether the first word of a text is an entry.
    pub fn opens(&self, text: &str) -> bool {
        words(&text[..text.floor_char_boundary(64)]).first().is_some_and(|word| self.contains(word))
    }

    fn lookup(&self) -> &Lookup {
        let is_fragment =
            |entry: &&str| entry.contains(|c: char| is_unspaced(c) || !c.is_ascii() && !c.is_alphanumeric());
        self.lookup.get_or_init(|| Lookup {
            entries: self.iter().collect(),
            longest: self.iter().map(|entry| entry.split('_').count()).max().unwrap_or(1),
            fragments: self.iter().filter(is_fragment).collect(),
        })
    }
}

/// The words of a text as the lists have them: in small letters and without apostrophes.
pub fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether the character's script is written without spaces between words. Korean is, in effect, for search.
pub fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c),
        0x0e00..=0x0eff | 0x1000..=0x109f | 0x1100..=0x11ff | 0x1780..=0x17ff | 0x3005..=0x3007 | 0x3041..=0x30fa
        | 0x30fc..=0x31ff | 0x3400..=0x9fff | 0xac00..=0xd7af | 0xf900..=0xfaff | 0xff66..=0xff9f | 0x2_0000..=0x3_ffff)
}
