//! Tells the likely secrets that their author would not call one. They are still masked, and still kept from leaving.

use super::{Secret, value::is_among};
use crate::text::{
    note::facts::{FactKind, Outline},
    phrases::{announces_mistake, words},
};

/// What a server has for a password until somebody sets one.
const DEFAULTS: &str = "root admin postgres mysql guest minioadmin test dev user password secret";
const MADE_UP: [&str; 4] = ["fake", "dummy", "sample", "mypass"];
/// A long random name right after one of these identifies something.
const NAMING: &str = "id ids session branch worktree worktrees";

/// Whether it is a blank to fill in, a default, an id, or shown as what not to write.
pub fn is_sample(secret: &Secret, text: &str, outline: &Outline) -> bool {
    if secret.is_certain {
        return false;
    }
    let (value, after) = (text[secret.span.clone()].to_lowercase(), &text[secret.span.end..]);
    let before = &text[text.ceil_char_boundary(secret.span.start.saturating_sub(40))..secret.span.start];
    let is_blank =
        value.starts_with('<') || value.contains("$(") || after.starts_with("...") && value.ends_with(['_', '-']);
    let is_id = secret.kind == "token" && words(before).last().is_some_and(|word| is_among(NAMING, word));
    let is_warning = outline.fact_at(secret.span.start).is_some_and(|fact| {
        matches!(fact.kind, FactKind::Code | FactKind::Row) && announces_mistake(&fact.heading_and_lead())
    });
    is_blank
        || is_id
        || is_warning
        || is_among(DEFAULTS, value.trim_end_matches(|c: char| c.is_ascii_digit()))
        || MADE_UP.iter().any(|word| value.contains(word))
}
