//! Looks for the words and phrases of a list in a text, and owns those that announce an example or open a log.
//!
//! In a list, spaces separate the entries and `_` joins the words of a phrase.

const MISTAKE: &str = "bad incorrect wrong forbidden prohibited anti hardcode hardcoded incorrecto falsch плохо";
/// What an entry of a log opens with.
const LOGGED: &str = "added created updated implemented fixed built wrote shipped refactored";
/// With one of these, such a word describes: "Fixed limits are in", "Built with".
const OF_TODAY: &str = "is are live lives must should built_with built_on built_using";

/// In small letters and without apostrophes.
pub fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub fn has_any(text: &str, list: &str) -> bool {
    let joined = format!("_{}_", words(text).join("_"));
    list.split_whitespace().any(|entry| joined.contains(&format!("_{entry}_")))
}

/// Whether what follows shows how not to do it.
pub fn announces_mistake(text: &str) -> bool {
    has_any(text, MISTAKE) || text.contains('❌')
}

/// Whether it tells what was done, as "Added the basket" does.
pub fn opens_as_a_log(text: &str) -> bool {
    let first_word = text.split(|c: char| !c.is_alphabetic() && c != '`').find(|word| !word.is_empty());
    first_word.is_some_and(|word| !word.contains('`') && has_any(word, LOGGED)) && !has_any(text, OF_TODAY)
}
