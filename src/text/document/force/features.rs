//! What the classifier sees of a sentence and its setting. Each feature is a hash, with a value.
//!
//! After any change here, in `tokens.rs` or in the lists that it reads, fit the weights again: see `docs/training.md`.

use super::tokens::{Class, Token, mix, tokens};

/// As much of a heading or a lead-in as is read.
const CONTEXT_BYTES: usize = 120;

/// What stands around a sentence. All of it is empty for words that stand in no document.
#[derive(Debug, Default, Clone, Copy)]
pub struct Setting<'a> {
    /// Such as `item`, `numbered` or `row`.
    pub shape: &'a str,
    /// Such as `feedback`, `scoped` or `index`.
    pub file_kind: &'a str,
    /// The nearest heading, and the one above it.
    pub headings: [&'a str; 2],
    /// The lead-in, the item above or the table's head.
    pub lead: &'a str,
}

/// Keeps apart the same word in different places.
#[derive(Clone, Copy)]
enum Place {
    Bias,
    Word,
    WordPair,
    Tags,
    Opening,
    Clause,
    Ending,
    Shouted,
    Shape,
    File,
    Heading,
    OuterHeading,
    Lead,
}

pub fn each_feature(own: &[Token], setting: &Setting, visit: &mut impl FnMut(u32, f32)) {
    let mut add = |place: Place, parts: &[u64], value: f32| {
        let hash = parts.iter().fold(mix(parts.len() as u64, place as u64), |hash, part| mix(hash, *part));
        visit((mix(hash, 0) >> 16) as u32, value);
    };
    add(Place::Bias, &[], 1.0);
    add_words(own, &mut add);
    add_clauses(own, &mut add);
    let opening = own.iter().find(|token| token.class != Class::Symbol).map_or(0, Token::tag);
    add_setting(setting, opening, &mut add);
}

/// A long sentence has many words, so each counts for less.
fn share_of(count: usize) -> f32 {
    (4.0 / count.max(4) as f32).sqrt()
}

fn add_words(own: &[Token], add: &mut impl FnMut(Place, &[u64], f32)) {
    let share = share_of(own.len());
    for (at, token) in own.iter().enumerate() {
        add(Place::Word, &[token.word], share);
        if matches!(
            token.class,
            Class::Firm | Class::Demand | Class::ForeignFirm | Class::ForeignDemand | Class::RuleNoun | Class::Person
        ) {
            let tag_at = |at: usize| own.get(at).map_or(0, Token::tag);
            add(Place::Shouted, &[token.tag(), token.is_shouted.into()], 1.0);
            add(Place::Shouted, &[token.word, 2, tag_at(at + 1)], 1.0);
        } else {
            add(Place::Tags, &[token.tag()], share);
        }
    }
    for pair in own.windows(2) {
        add(Place::WordPair, &[pair[0].word, pair[1].word], share);
        add(Place::Tags, &[pair[0].tag(), pair[1].tag()], share);
    }
    add(Place::Ending, &[own.last().map_or(0, Token::tag)], 1.0);
    add(Place::Ending, &[0, (own.len() + 1).ilog2().into()], 1.0);
}

/// A command shows in how a clause opens: the first, or one after a label, a condition or a dash.
fn add_clauses(own: &[Token], add: &mut impl FnMut(Place, &[u64], f32)) {
    let mut pause = None;
    let mut opener = 0;
    for clause in own.split_inclusive(|token| token.class == Class::Pause) {
        let words = &clause[clause.iter().take_while(|token| token.class == Class::Symbol).count()..];
        let tags: [u64; 3] = std::array::from_fn(|at| words.get(at).map_or(0, Token::tag));
        if let Some(first) = words.first().filter(|first| first.class != Class::Pause) {
            let place = if pause.is_none() { Place::Opening } else { Place::Clause };
            for length in 1..=3 {
                add(place, &tags[..length], 1.0);
            }
            add(place, &[first.word, 1], 1.0);
            add(place, &[first.word, 1, tags[1]], 1.0);
            match pause {
                None => opener = tags[0],
                Some(pause) => {
                    add(Place::Clause, &[2, pause, tags[0], first.has_capital.into()], 1.0);
                    add(Place::Clause, &[3, pause, tags[0], opener], 1.0);
                }
            }
        }
        pause = clause.last().map(Token::tag);
    }
}

fn add_setting(setting: &Setting, opening: u64, add: &mut impl FnMut(Place, &[u64], f32)) {
    let start_of = |text| tokens(str::get(text, ..str::floor_char_boundary(text, CONTEXT_BYTES)).unwrap_or(""));
    for (place, name) in [(Place::Shape, setting.shape), (Place::File, setting.file_kind)] {
        let name = name.bytes().fold(0, |hash, byte| mix(hash, byte.into()));
        add(place, &[name], 1.0);
        add(place, &[name, opening], 1.0);
    }
    let end_of_lead =
        &setting.lead[setting.lead.ceil_char_boundary(setting.lead.len().saturating_sub(CONTEXT_BYTES))..];
    let texts = [
        (Place::Heading, setting.headings[0], 0.7),
        (Place::OuterHeading, setting.headings[1], 0.4),
        (Place::Lead, end_of_lead, 0.5),
    ];
    for (place, text, value) in texts {
        for token in start_of(text) {
            add(place, &[token.word], value);
            if matches!(
                token.class,
                Class::Firm | Class::Demand | Class::ForeignFirm | Class::ForeignDemand | Class::RuleNoun
            ) {
                add(place, &[0, token.tag()], 1.0);
            }
        }
    }
    let first = start_of(setting.lead).find(|token| token.class != Class::Symbol).map_or(0, |token| token.tag());
    add(Place::Lead, &[1, first], 0.7);
}
