//! Tells the likely secrets that their author would not call one. They are still masked, and still kept from leaving.

use super::{
    Secret,
    value::{Look, is_among, is_word, look},
};
use crate::text::{
    note::facts::{Fact, FactKind, Outline},
    phrases::{announces_mistake, has_any, words},
};

/// What a server has for a password until somebody sets one.
const DEFAULTS: &str = "root admin postgres mysql guest minioadmin test dev user password secret";
const MADE_UP: [&str; 4] = ["fake", "dummy", "sample", "mypass"];
/// More letters than this are a passphrase.
const MAX_WORD: usize = 20;
/// A long random name right after one of these identifies something.
const NAMING: &str = "id ids session branch worktree worktrees";
/// A key that is called one of these is meant to be handed out.
const HANDED_OUT: &str = "publishable public anon";
/// With one of these in its name or its host, even a weak password opens something.
const IN_EARNEST: &str = "prod production live staging";

pub fn is_sample(secret: &Secret, text: &str, outline: &Outline) -> bool {
    if secret.is_certain {
        return false;
    }
    let (value, after) = (&text[secret.span.clone()], &text[secret.span.end..]);
    let before = &text[text.ceil_char_boundary(secret.span.start.saturating_sub(40))..secret.span.start];
    let label = words(before.rsplit('\n').next().and_then(|line| line.rsplit(". ").next()).unwrap_or_default());
    let host = after.strip_prefix('@').and_then(|rest| rest.split(['/', ' ', '\n']).next()).unwrap_or_default();
    let is_in_earnest = label.iter().any(|word| is_among(IN_EARNEST, word)) || has_any(host, IN_EARNEST);
    let is_key = matches!(secret.kind, "token" | "credential");
    let is_for_show =
        || is_throwaway(value, &label, after) || outline.fact_at(secret.span.start).is_some_and(is_fixture_or_warning);
    is_blank_or_code(value, after) || is_key && is_id_or_public(value, &label) || !is_in_earnest && is_for_show()
}

/// Only a generated password holds a quote, a bar or a brace. Much code does.
fn is_blank_or_code(value: &str, after: &str) -> bool {
    value.starts_with('<')
        || value.starts_with("$env:")
        || value.contains("$(")
        || value.contains(['"', '|', '{', '}']) && look(value) != Look::Random
        || after.starts_with("...") && value.ends_with(['_', '-'])
}

/// Whether it is the kind that opens a developer's own database: a default, a plain word, or one that says so.
fn is_throwaway(value: &str, label: &[String], after: &str) -> bool {
    let (lower, look) = (value.to_lowercase(), look(value));
    // An address may lead to any server, so there a word is enough only if it is the user's name again.
    let is_in_address = after.starts_with('@');
    let is_plain_word = look == Look::Word && value.len() <= MAX_WORD && !is_in_address;
    is_plain_word
        || is_in_address && label.last() == Some(&lower)
        || !is_in_address && (has_any(value, "test") || look != Look::Random && has_any(value, "dev local"))
        || is_among(DEFAULTS, lower.trim_end_matches(|c: char| c.is_ascii_digit()))
        || MADE_UP.iter().any(|word| lower.contains(word))
}

fn is_id_or_public(value: &str, label: &[String]) -> bool {
    label.last().is_some_and(|word| is_among(NAMING, word))
        || label.iter().rev().take(3).any(|word| is_among(HANDED_OUT, word))
        || is_made_of_words(&value.to_lowercase())
}

/// Keys are generated, so `shop-web#260` and `user12:phone7` name something.
fn is_made_of_words(value: &str) -> bool {
    let parts: Vec<_> = value.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let is_plain = |part: &&str| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        part.len() <= 3 || is_word(letters) && part.len() - letters.len() <= 3
    };
    parts.len() > 1 && parts.iter().all(is_plain) && parts.iter().any(|part| part.len() > 3)
}

/// Whether it is code that sets up tests, or code or a row that shows what not to write.
fn is_fixture_or_warning(fact: &Fact) -> bool {
    let above = fact.heading_and_lead();
    // "If you get a wrong password" leads to the right one.
    let is_warning = announces_mistake(&above) && !has_any(&above, "if when error errors");
    match fact.kind {
        FactKind::Code => is_warning || has_any(&above, "conftest fixture fixtures"),
        FactKind::Row => is_warning,
        _ => false,
    }
}
