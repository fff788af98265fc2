//! What a group's row says: a sentence that can be saved as it is, whether it is a rule or a task, and examples.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{
    clauses::{Clause, Term, of_sentence},
    groups::{Group, Said, conversations, spread},
    suggestion::Kind,
};
use crate::{
    sys::{
        display::{capitalised, one_line},
        order::Ordered,
    },
    text::lexicon::{PROMPTS, WordList, is_unspaced, words},
};

static MANNERS: WordList = PROMPTS.list("manners");
static MENDING_VERBS: WordList = PROMPTS.list("mending_verbs");
static SENTENCE_OPENERS: WordList = PROMPTS.list("sentence_openers");
static DROPPED_ENDINGS: WordList = PROMPTS.list("dropped_endings");

const MAX_EXAMPLES: usize = 5;

/// The order whose words most conversations share, with the fewest of its own.
fn plainest<'s>(said: &'s [Said<'s>], group: &'s Group) -> &'s Clause<'s> {
    let worded = Vec::from_iter(group.each(said).map(|one| (one, words(one.clause.text))));
    let each_word = worded.iter().flat_map(|(one, words)| words.iter().map(|word| (one.conversation, word.as_str())));
    let (shared, all) = (spread(each_word), conversations(group.each(said)) as f32);
    let plainness = |(Said { clause, .. }, words): &(&Said, Vec<String>)| {
        let words: f32 = words.iter().unique().map(|word| (shared[word.as_str()] as f32 / all - 0.3).min(0.1)).sum();
        let faults = [clause.is_pointing, !clause.is_own, !clause.has_verb, clause.text.contains([',', '"'])];
        let faults = faults.into_iter().filter(|is_there| *is_there).count();
        words + clause.meaning.count(&group.core) as f32 - 0.4 * faults as f32
    };
    let orders = worded.iter().filter(|(one, _)| one.clause.may_be_order()).map(|it| (plainness(it), it.0));
    &orders.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(&said[group.typical], |(_, one)| one).clause
}

/// The plainest clause or, if most conversations have just that sentence, all of it.
pub fn text(said: &[Said], group: &Group) -> String {
    let typical = plainest(said, group);
    let alike = group.each(said).filter(|one| one.clause.sentence.eq_ignore_ascii_case(typical.sentence));
    let is_set = conversations(alike.clone()) > 1 && 3 * conversations(alike) >= 2 * conversations(group.each(said));
    let opening = of_sentence(typical.sentence).into_iter().find(|clause| clause.may_be_order());
    let whole =
        opening.filter(|_| is_set).and_then(|first| Some(&typical.sentence[typical.sentence.find(first.text)?..]));
    // What follows a last comma, and has nothing of the core, is about one occasion: ", PR 46".
    let is_aside = |(_, rest): &(&str, &str)| {
        let has_core = of_sentence(rest).iter().any(|clause| clause.meaning.count(&group.core) > 1);
        rest.contains(|c: char| c.is_ascii_digit() || c == '?') && !has_core && !typical.is_standing
    };
    let clause = typical.text.rsplit_once(", ").filter(is_aside).map_or(typical.text, |(order, _)| order);
    let text = one_line(whole.unwrap_or(clause));
    let text = text.trim_end_matches(['?', '!', '.', ' ']);
    let text = without_occasion(without_ending(text));
    // A capital would change a command's name, and a stop an address.
    let is_name = !typical.has_verb && !typical.is_foreign && !SENTENCE_OPENERS.opens(text);
    let text = if is_name { text.to_owned() } else { capitalised(text) };
    if text.ends_with(['。', '！']) || text.ends_with(is_unspaced) || text.contains("://") {
        text
    } else {
        text + "."
    }
}

/// Without a closing "PR #24", and without the "for" that led to it or to pasted text.
fn without_occasion(text: &str) -> &str {
    let numbered = text.rsplit_once(" #").filter(|(_, number)| number.parse::<u32>().is_ok());
    without_ending(numbered.map_or(text, |(before, _)| before.strip_suffix(" PR").unwrap_or(before)))
}

fn without_ending(text: &str) -> &str {
    let before = text.rsplit_once(' ').filter(|(_, last)| DROPPED_ENDINGS.contains(last));
    before.map_or(text, |(before, _)| before).trim_end_matches(',')
}

/// A rule says how work is done, and a task is work to do. In doubt it is a rule, which works without being called.
pub fn kind(said: &[Said], group: &Group) -> Kind {
    let typical = &said[group.typical].clause;
    let standing = conversations(group.each(said).filter(|one| one.clause.is_standing));
    let has_verb = |verbs: &WordList| verbs.iter().any(|verb| typical.verb() == Some(Term::new(verb, false)));
    let opening = words(typical.text).into_iter().take(2).join("_");
    let is_manner = has_verb(&MANNERS) || MANNERS.contains(&opening) || !typical.has_verb;
    let is_chore = typical.is_chore && !has_verb(&MENDING_VERBS);
    if is_manner || is_chore || !typical.is_job || 3 * standing >= conversations(group.each(said)) {
        Kind::Rule
    } else {
        Kind::Command
    }
}

/// The closest to the core, newest first, each from another conversation, and in different words as far as there are any.
pub fn examples<'s>(said: &'s [Said<'s>], group: &'s Group) -> Vec<&'s Said<'s>> {
    let rank =
        |one: &&Said| (!one.clause.may_be_order(), Reverse(one.clause.meaning.count(&group.core)), Reverse(one.time));
    let newest = group.each(said).ordered_by_key(rank);
    let newest = Vec::from_iter(newest.unique_by(|one| one.conversation));
    let different = newest.iter().unique_by(|one| one.clause.sentence.to_lowercase());
    let examples = different.chain(newest.iter().take(3)).unique_by(|one| one.conversation).take(MAX_EXAMPLES);
    examples.copied().ordered_by_key(|one| Reverse(one.time)).collect()
}
