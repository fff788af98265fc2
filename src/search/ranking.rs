//! The fields and signals that recall ranks by, and their weights from `config/ranking.json`.

use serde::Serialize;
use serde_json::Value;

use crate::{store::Store, sys::files};

pub const FILE: &str = "config/ranking.json";
/// A new trunk's file is also where the defaults are kept.
const DEFAULTS: &str = include_str!("../../skeleton/trunk/config/ranking.json");

/// GreyMatter's keys, which are accepted and have no effect.
const IGNORED: [&str; 2] = ["index.family_bridge_weight", "utility.alpha"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Name,
    Description,
    Headings,
    Tags,
    Body,
    Code,
}

/// One value for each field, in the order of [`Field::ALL`].
pub type PerField<T> = [T; 6];

impl Field {
    pub const ALL: PerField<Self> = [Self::Name, Self::Description, Self::Headings, Self::Tags, Self::Body, Self::Code];

    pub fn name(self) -> &'static str {
        ["name", "description", "headings", "tags", "body", "code"][self as usize]
    }
}

/// A part of a score that is no single word's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Passage,
    Proximity,
    ExactForm,
    Opening,
    RelatedForm,
    Date,
    Meaning,
    Pointer,
    Phrase,
}

/// One value for each signal, in the order of [`SIGNALS`].
pub type PerSignal<T> = [T; 9];

/// Each signal with its key in the file, its label, and what it says of a note.
pub const SIGNALS: PerSignal<(Signal, &str, &str, &str)> = [
    (Signal::Passage, "passage", "best passage", "how much of the query one passage has"),
    (Signal::Proximity, "proximity", "proximity", "the words stand close together"),
    (Signal::ExactForm, "exact_form", "exact form", "written as in the query"),
    (Signal::Opening, "opening", "opening", "the words come early"),
    (Signal::RelatedForm, "related_form", "related form", "a longer or shorter word for one it lacks"),
    (Signal::Date, "date", "date", "dated at or near the query's date"),
    (Signal::Meaning, "semantic", "semantic", "alike in meaning, by the model"),
    (Signal::Pointer, "pointer", "pointer", "its line in the index has words that it lacks"),
    (Signal::Phrase, "phrase", "phrase", "it holds the quoted phrase, so it comes first"),
];

/// What in a ranking file cannot be used.
#[derive(Debug, Clone)]
pub struct RankingFault {
    pub cause: String,
    /// What applies instead, as the end of that sentence.
    fallback: &'static str,
}

impl std::fmt::Display for RankingFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.cause, self.fallback)
    }
}

#[derive(Debug, Clone)]
pub struct Ranking {
    pub k1: f64,
    pub b: f64,
    pub fields: PerField<f64>,
    pub common_word: f64,
    pub compound: f64,
    pub guess: f64,
    pub rarity_power: f64,
    pub signals: PerSignal<f64>,
    /// How many of the best matches are read for their signals.
    pub pool: usize,
    pub passage_words: usize,
    pub proximity_words: usize,
    /// The cosine from which a likeness counts, and how much of it is the whole note's and not its best passage's.
    pub least_likeness: f64,
    pub whole_note: f64,
    /// What in the file was passed over for the default, and why.
    pub faults: Vec<RankingFault>,
    /// The keys in the file that are no weight.
    pub unknown: Vec<String>,
}

impl Ranking {
    pub fn load(store: &Store) -> Self {
        let text = files::read_text(&store.trunk().dir.join(FILE));
        let mut ranking = Self::parse(FILE, text.clone().ok().flatten().as_deref().unwrap_or("{}"));
        ranking.faults.extend(text.err().map(|error| RankingFault { cause: error.message, fallback: "" }));
        ranking
    }

    /// `file` is how its faults name it.
    pub fn parse(file: &str, text: &str) -> Self {
        let mut faults = Vec::new();
        let defaults: Value = serde_json::from_str(DEFAULTS).unwrap_or_default();
        let given = files::parse_typed_json(text).unwrap_or_else(|cause| {
            let cause = format!("{file} is not valid JSON ({cause})");
            faults.push(RankingFault { cause, fallback: ", so the default weights apply" });
            Value::Null
        });
        let mut weight = |section: &str, key: &str, most: f64| {
            let value = given.get(format!("{section}.{key}")).unwrap_or(&given[section][key]);
            let usable = value.as_f64().filter(|number| (0.0..=most).contains(number));
            if usable.is_none() && !value.is_null() {
                let cause = format!("{file}: {section}.{key} is not a number from 0 to {most}");
                faults.push(RankingFault { cause, fallback: ", so its default applies" });
            }
            usable.or(defaults[section][key].as_f64()).unwrap_or_default()
        };
        let is_unknown = |key: &String| !IGNORED.contains(&key.as_str()) && keys(&defaults).all(|known| known != *key);
        Self {
            k1: weight("bm25", "k1", 1e3),
            b: weight("bm25", "b", 1.0),
            fields: Field::ALL.map(|field| weight("index", &format!("{}_weight", field.name()), 1e6)),
            common_word: weight("query", "common_word_weight", 1e3),
            compound: weight("query", "compound_weight", 1e3),
            guess: weight("query", "guess_weight", 1e3),
            rarity_power: weight("bm25", "rarity_power", 4.0),
            signals: SIGNALS.map(|(_, key, ..)| weight("signals", &format!("{key}_weight"), 1e6)),
            pool: weight("signals", "pool", 1e3) as usize,
            passage_words: weight("signals", "passage_words", 1e4) as usize,
            proximity_words: weight("signals", "proximity_words", 100.0) as usize,
            least_likeness: weight("semantic", "floor", 1.0),
            whole_note: weight("semantic", "whole_note_share", 1.0),
            faults,
            unknown: keys(&given).filter(is_unknown).collect(),
        }
    }
}

/// Each `section.key` of a file, without the comments.
fn keys(file: &Value) -> impl Iterator<Item = String> {
    let fields =
        |value: &Value| value.as_object().cloned().into_iter().flatten().filter(|(key, _)| !key.starts_with('_'));
    fields(file).flat_map(move |(section, inner)| match inner {
        Value::Object(_) => fields(&inner).map(|(key, _)| format!("{section}.{key}")).collect(),
        _ => vec![section],
    })
}
