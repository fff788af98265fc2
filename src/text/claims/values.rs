//! Recognises values at the start of some text: dates, versions, numbers, addresses, paths and the like.

use super::{ValueKind, vocabulary::VOCABULARY};
use crate::text::{
    dates::{self, split_digits},
    lexicon::is_unspaced,
};

pub struct Found {
    pub kind: ValueKind,
    /// The same for every spelling of the value.
    pub key: String,
    pub length: usize,
    pub unit: Option<&'static str>,
}

impl Found {
    pub fn new(kind: ValueKind, key: impl Into<String>, length: usize) -> Self {
        Self { kind, key: key.into(), length, unit: None }
    }
}

fn found(kind: ValueKind, key: impl Into<String>, text: &str, rest: &str) -> Option<Found> {
    Some(Found::new(kind, key, text.len() - rest.len()))
}

fn take(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}

pub fn date(text: &str) -> Option<Found> {
    let (date, rest) = dates::at_start(text)?;
    let year = date.year.map(|year| year.to_string()).unwrap_or_default();
    let (month, day) = (date.month, date.day.unwrap_or(0));
    // 01/02/2026 could be either day, so it is only ever the same as itself.
    let key = if date.is_ambiguous { format!("{day}/{month}/{year}") } else { format!("{year}-{month:02}-{day:02}") };
    found(ValueKind::Date, key, text, rest)
}

/// `1.38.2`, `5.0.0-beta.3` or `v2`. Two parts without a `v` read as a number, under the same key.
pub fn version(text: &str) -> Option<Found> {
    let bare = text.strip_prefix(['v', 'V']).unwrap_or(text);
    let (mut parts, mut rest) = (1, Some(split_digits(bare)).filter(|(first, _)| !first.is_empty())?.1);
    while let Some(after) =
        rest.strip_prefix('.').filter(|after| after.starts_with(|c: char| c.is_ascii_digit() || c == 'x'))
    {
        (parts, rest) = (parts + 1, take(after, |c| c.is_ascii_alphanumeric()).1);
    }
    if parts < 3 && bare.len() == text.len() && !bare[..bare.len() - rest.len()].ends_with('x')
        || rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
    {
        return None;
    }
    if parts >= 3 && rest.starts_with(['-', '+']) && rest[1..].starts_with(|c: char| c.is_ascii_alphabetic()) {
        let tag = take(rest, |c| c.is_ascii_alphanumeric() || ".-+".contains(c)).0.trim_end_matches('.');
        rest = &rest[tag.len()..];
    }
    found(ValueKind::Version, &bare[..bare.len() - rest.len()], text, rest)
}

/// A number with its sign, grouping, multiplier and unit; or a ratio or time of day.
pub fn number(text: &str) -> Option<Found> {
    let (sign, rest) = text.strip_prefix(['-', '−']).map_or(("", text), |rest| ("-", rest));
    let (currency, rest) = rest.split_at(rest.len() - rest.strip_prefix(['$', '€', '£']).unwrap_or(rest).len());
    let (whole, mut rest) = Some(split_digits(rest)).filter(|(whole, _)| !whole.is_empty())?;
    let mut key = whole.to_owned();
    while let Some((group, after)) =
        rest.strip_prefix([',', '_']).map(split_digits).filter(|(group, _)| group.len() == 3 && whole.len() <= 3)
    {
        (key, rest) = (key + group, after);
    }
    while let Some((part, after)) =
        rest.strip_prefix(['.', ':', '/']).map(split_digits).filter(|(part, _)| !part.is_empty())
    {
        if rest.starts_with(':') && key.len() == 2 && key.starts_with('0') {
            key.remove(0);
        }
        (key, rest) = (key + &rest[..1] + part, after);
        if key.len() > 40 {
            break;
        }
    }
    let word = |text| take(text, |c| c.is_ascii_alphabetic() || "%°µμ€£".contains(c));
    let (attached, after) = word(rest);
    let (mut next, mut after) = if attached.is_empty() {
        rest.strip_prefix([' ', '-', '\n']).map_or(("", rest), |rest| word(rest.trim_start()))
    } else {
        (attached, after)
    };
    let scale = match next {
        "k" | "K" | "thousand" => 1e3,
        "M" | "million" => 1e6,
        "bn" | "billion" => 1e9,
        _ => 1.0,
    };
    if scale > 1.0
        && let Ok(value) = key.parse::<f64>()
    {
        (key, rest) = (format!("{:.0}", value * scale), after);
        (next, after) = word(rest.trim_start_matches(' '));
    }
    let starts_longer_word = attached.is_empty() && after.starts_with(|c: char| c.is_ascii_digit() || c == '\'');
    let unit = if starts_longer_word { None } else { VOCABULARY.unit(next) };
    match unit {
        Some(clock @ ("am" | "pm")) => {
            let (hour, minutes) = key.split_once(':').unwrap_or((&key, "00"));
            let hour = hour.parse::<u32>().ok()? % 12 + if clock == "pm" { 12 } else { 0 };
            return found(ValueKind::Number, format!("{hour}:{minutes}"), text, after);
        }
        Some(_) => rest = after,
        None if matches!(attached, "st" | "nd" | "rd" | "th" | "x") => rest = after,
        None => {}
    }
    let number = found(ValueKind::Number, format!("{sign}{key}"), text, rest)?;
    Some(Found { unit: unit.or(VOCABULARY.unit(currency)), ..number })
}

/// A web address, without the punctuation of the sentence around it.
pub fn address(text: &str) -> Option<Found> {
    let (scheme, rest) = take(text, |c| c.is_ascii_alphanumeric() || c == '+');
    if !(rest.starts_with("://") || scheme == "www" && rest.starts_with('.')) {
        return None;
    }
    let is_letter = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let is_part = |c: char| is_letter(c) || c.is_ascii_graphic() && !"<>\"`|]".contains(c);
    let mut url = take(text, is_part).0;
    let mut unopened = url.matches(')').count().saturating_sub(url.matches('(').count());
    while url.ends_with(['.', ',', ';', ':', '!', '?', '*', '\'']) || (url.ends_with(')') && unopened > 0) {
        unopened -= usize::from(url.ends_with(')'));
        url = &url[..url.len() - 1];
    }
    found(ValueKind::Link, url, text, &text[url.len()..])
}

/// What a word is if it is no ordinary one: a path, flag, variable, hash, issue number or identifier.
pub fn bare(word: &str) -> Option<ValueKind> {
    let has = |test: fn(&u8) -> bool| word.as_bytes().iter().any(test);
    let is_hex = (7..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let starts_word = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic());
    let has_ending = word
        .rsplit_once('.')
        .is_some_and(|(name, ending)| starts_word(ending) && (name.len() > 1 || name.is_empty()) && name != "e.g");
    let is_path = word.len() > 1
        && word.contains('/')
        && (word.starts_with(['/', '~', '.'])
            || word.ends_with('/')
            || has_ending
            || word.contains('_')
            || word.matches('/').count() > 1 && !has(u8::is_ascii_uppercase));
    let is_number = |text: &str| !text.is_empty() && split_digits(text).1.is_empty();
    let is_ticket =
        |(project, number): (&str, &str)| is_number(number) && project.bytes().all(|byte| byte.is_ascii_uppercase());
    Some(match word {
        _ if word.strip_prefix('#').is_some_and(is_number) => ValueKind::Reference,
        _ if !has(u8::is_ascii_alphabetic) => return None,
        _ if is_hex && has(u8::is_ascii_digit) => ValueKind::Reference,
        _ if word.trim_start_matches('~').starts_with(|c: char| c.is_ascii_digit()) && !has_ending => return None,
        _ if starts_word(word.trim_start_matches('-')) && word.starts_with('-') => ValueKind::Flag,
        _ if is_path || has_ending => ValueKind::Path,
        _ if word.trim_matches('_').contains('_') || word.strip_prefix('$').is_some_and(starts_word) => {
            ValueKind::Variable
        }
        _ if word.split_once('-').is_some_and(is_ticket) => ValueKind::Reference,
        _ if word.starts_with(['@', '#']) && starts_word(&word[1..]) => ValueKind::Identifier,
        _ if word.contains(['/', '-']) && !word.ends_with(|c: char| c.is_ascii_digit()) => return None,
        _ if has(u8::is_ascii_digit) && word != "k8s" => ValueKind::Identifier,
        _ if word.len() > 5 && word.starts_with(|c: char| c.is_ascii_lowercase()) && has(u8::is_ascii_uppercase) => {
            ValueKind::Identifier
        }
        _ => return None,
    })
}
