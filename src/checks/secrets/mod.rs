//! Finds secrets, masks them, and guards everything that leaves the machine. It never edits a note.
//!
//! [`scan`] joins four detectors: `patterns` (known token shapes and places), `tokens` (any short prefix with a long
//! random tail), `context` (a keyword, then a value in the same clause or block) and `tables` (a keyword in a column's
//! header). `keywords` and `value` own the two vocabularies that they share. A [`Masker`] remembers what was found, so
//! that a secret is also masked where it stands with no hint, and is the only way to make an [`Outgoing`].
//! [`personal`] and [`cautions`] find what else a share holds back.

use crate::sys::order::OrderBy;

pub mod cautions;
mod clause;
mod context;
mod keywords;
mod known;
mod mask;
mod outgoing;
mod patterns;
pub mod personal;
mod samples;
mod tables;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

pub use self::{
    known::is_distinctive,
    mask::{Masked, Masker, has_stand_in, mask},
    outgoing::{Inspection, Outgoing},
    samples::is_sample,
};
use std::ops::Range;

/// How every stand-in for a secret begins.
const STAND_IN: &str = "MASKED_SECRET";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub kind: &'static str,
    pub span: Range<usize>,
    /// It has the shape of a known provider's token. Any other is only likely to be a secret.
    pub is_certain: bool,
}

impl Secret {
    fn likely(kind: &'static str, span: Range<usize>) -> Self {
        Self { kind, span, is_certain: false }
    }
}

/// Every secret in the text, in order, with overlapping ones joined. Takes time linear in the text.
pub fn scan(text: &str) -> Vec<Secret> {
    let keywords = keywords::find(text);
    let mut found = patterns::find(text);
    found.extend(context::find(text, &keywords));
    found.extend(tables::find(text, &keywords));
    found.extend(tokens::find(text));
    join_overlapping(found)
}

/// Of two that start together, the one that comes first in the list gives its kind.
fn join_overlapping(mut found: Vec<Secret>) -> Vec<Secret> {
    found.order_by_key(|secret| secret.span.start);
    let mut joined: Vec<Secret> = Vec::with_capacity(found.len());
    for secret in found {
        match joined.last_mut() {
            Some(last) if secret.span.start < last.span.end => {
                last.span.end = last.span.end.max(secret.span.end);
                last.is_certain |= secret.is_certain;
            }
            _ => joined.push(secret),
        }
    }
    joined
}
