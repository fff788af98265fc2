//! Writes an entry of frontmatter that is no valid YAML as what its writer meant: one text, or a list.

use serde_json::Value;

use crate::{
    agents::SCOPE_KEYS,
    text::{
        document::frontmatter::{HeaderField, quote, split_key},
        pattern,
    },
};

/// Their value is one text, whatever quotes and commas it has.
const TEXT_KEYS: [&str; 5] = ["name", "description", "title", "summary", "argument-hint"];
/// Copilot takes several patterns only as one text, with commas.
const JOINED_KEY: &str = "applyTo";
const QUOTES: [char; 2] = ['"', '\''];

/// The whole entry, from its key on. `None` if writing it again would drop something.
pub fn requoted(text: &str, field: &HeaderField) -> Option<String> {
    let (key, entry) = (field.key.as_str(), &text[field.span.clone()]);
    let (_, colon) = split_key(entry.lines().next()?)?;
    let (head, value) = (&entry[..colon], entry[colon..].trim());
    let is_list = field.values.first().is_some_and(|first| text[first.span.clone()].trim() != value);
    let is_patterns = SCOPE_KEYS.contains(&key);
    // A list is written again from its items, and so must have no comment or other line among them.
    let has_more = value.contains(" #") || value.starts_with('-') && value.lines().count() != field.values.len();
    if is_list && has_more {
        return None;
    }
    let (written, comment) = match field.values.first() {
        _ if is_list => (field.values.iter().map(|one| &text[one.span.clone()]).collect(), ""),
        Some(only) if value.contains('\n') && !value.starts_with(QUOTES) => (vec![only.text.as_str()], ""),
        _ => {
            let (value, comment) = value.split_at(comment_start(value));
            (vec![value.trim_end()], comment)
        }
    };
    let mut items = Vec::new();
    for one in written {
        let one = one.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        match quoted_items(&one, is_patterns).filter(|_| !TEXT_KEYS.contains(&key)) {
            Some(several) => items.extend(several),
            None => items.push(unwrapped(&one)),
        }
    }
    let value = match &items[..] {
        _ if key == JOINED_KEY => quote(&items.join(",")),
        [only] if !is_list => quote(only),
        _ => format!("[{}]", items.iter().map(|item| Value::from(&**item).to_string()).collect::<Vec<_>>().join(", ")),
    };
    Some(format!("{head} {value}{comment}"))
}

/// Where a comment opens outside any quotes, or the end. "Fixed in #12" has none.
fn comment_start(value: &str) -> usize {
    let is_outside = |at: &usize| {
        let (before, comment) = value.split_at(*at);
        !comment.contains('\n') && (before.trim_end().ends_with(QUOTES) || !comment.contains(QUOTES))
    };
    value.match_indices(" # ").map(|(at, _)| at).find(is_outside).unwrap_or(value.len())
}

/// The items of `"a", 'b' "c"`. Without quotes, an item is a pattern, or one word after a comma: more is a sentence.
fn quoted_items(value: &str, is_patterns: bool) -> Option<Vec<String>> {
    let (mut items, mut rest) = (Vec::new(), value);
    while let Some(first) = rest.chars().next() {
        let end = if QUOTES.contains(&first) {
            let closes = |at: &usize| rest[at + 1..].chars().next().is_none_or(|next| matches!(next, ',' | ' '));
            let end = 1 + rest.match_indices(first).skip(1).map(|(at, _)| at).find(closes)?;
            items.push(unwrapped(&rest[..end]));
            end
        } else {
            let end = rest.find(QUOTES).unwrap_or(rest.len());
            let is_apart = end == rest.len() || rest[..end].trim_end().ends_with(',');
            let is_after_comma = value[..value.len() - rest.len()].trim_end().ends_with(',');
            let are_words = pattern::split(&rest[..end]).all(|item| !item.contains(' '));
            if !(is_apart && (is_patterns || is_after_comma && are_words)) {
                return None;
            }
            items.extend(pattern::split(&rest[..end]).map(str::to_owned));
            end
        };
        rest = rest[end..].trim_start_matches([',', ' ']);
    }
    (!items.is_empty()).then_some(items)
}

/// A text without the quotes that stand around the whole of it. Those of `"Fast" means "cached"` do not.
fn unwrapped(value: &str) -> String {
    let Some(mark) = value.chars().next().filter(|first| QUOTES.contains(first)) else { return value.to_owned() };
    let Some(inner) = value[1..].strip_suffix(mark) else { return value.to_owned() };
    if let Ok(valid) = serde_saphyr::from_str::<String>(value) {
        return valid;
    }
    let closes_early = inner.split_once(mark).is_some_and(|(before, after)| {
        !before.is_empty() && !before.ends_with([' ', '(']) && !after.starts_with(char::is_alphanumeric)
    });
    if closes_early { value } else { inner }.to_owned()
}
