//! The demo's made-up conversations. No file holds them: they are there for as long as the demo's project is.

use jiff::{SignedDuration, Timestamp};

use super::talk::Prompt;

/// What was typed in each conversation, the oldest first.
const TYPED: [&str; 7] = [
    "add the oolong sampler to the catalogue, and keep tea weights in grams",
    "the basket total is off by a cent. Check the basket on a narrow screen",
    "new label for the sencha tins, keep tea weights in grams",
    "move the voucher field up, then check the basket on a narrow screen",
    "fix the wholesale price list. Keep tea weights in grams please",
    "add gift wrapping and check the basket on a narrow screen",
    "the invoice says ounces again, keep tea weights in grams",
];

/// The only prompt of each. They are two days apart, and end on the day before today.
pub fn prompts(now: Timestamp) -> impl Iterator<Item = Prompt> {
    let today = Timestamp::from_second(now.as_second() / 86_400 * 86_400).unwrap_or(now);
    TYPED.iter().zip((0..TYPED.len() as i64).rev()).map(move |(text, later)| Prompt {
        text: (*text).into(),
        time: today - SignedDuration::from_hours(24 + 48 * later),
        is_refusal: false,
    })
}
