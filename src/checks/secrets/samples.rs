//! Tells the likely secrets that their author would not call one. They are still masked, and still kept from leaving.

use super::{
    Secret,
    value::{Look, is_among, is_word, look},
};
use crate::text::{
    note::facts::{FactKind, Outline},
    phrases::{announces_mistake, words},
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

/// Whether it is a blank to fill in, code, a default, an id, a public key, or shown as what not to write.
pub fn is_sample(secret: &Secret, text: &str, outline: &Outline) -> bool {
    if secret.is_certain {
        return false;
    }
    let (value, after) = (text[secret.span.clone()].to_lowercase(), &text[secret.span.end..]);
    let before = &text[text.ceil_char_boundary(secret.span.start.saturating_sub(40))..secret.span.start];
    // Few passwords hold a quote, a bar or a brace. Much code does.
    let is_blank = value.starts_with('<')
        || value.starts_with("$env:")
        || value.contains("$(")
        || value.contains(['"', '|', '{', '}'])
        || after.starts_with("...") && value.ends_with(['_', '-']);
    let label = words(before.rsplit('\n').next().unwrap_or_default());
    let is_key = matches!(secret.kind, "token" | "credential");
    let is_id = is_key && (label.last().is_some_and(|word| is_among(NAMING, word)) || is_made_of_words(&value));
    let is_public = is_key && label.iter().rev().take(3).any(|word| is_among(HANDED_OUT, word));
    let is_warning = outline.fact_at(secret.span.start).is_some_and(|fact| {
        matches!(fact.kind, FactKind::Code | FactKind::Row) && announces_mistake(&fact.heading_and_lead())
    });
    // A short plain word mostly opens a developer's own database. An address may lead to any.
    let is_throwaway =
        look(&text[secret.span.clone()]) == Look::Word && value.len() <= MAX_WORD && !after.starts_with('@');
    is_blank
        || is_id
        || is_public
        || is_warning
        || is_throwaway
        || is_among(DEFAULTS, value.trim_end_matches(|c: char| c.is_ascii_digit()))
        || MADE_UP.iter().any(|word| value.contains(word))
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
