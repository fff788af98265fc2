//! Tells two claims about one thing from two passages that are only worded alike, as the lines of logs and forms are.

use super::{
    parse::{Located, ParsedNote, SELF_CONTAINED, follow_one_form, have_other_labels},
    passages::Passage,
};
use crate::{
    agents::claude::folders::subagent_of,
    text::{
        code::names,
        document::history::opens_as_a_log,
        lexicon::{CLAIMS, WordList, words},
        note::is_index,
    },
};

static FORBIDDING: WordList = CLAIMS.list("forbidding");

/// In items and paragraphs.
const SHORT_NOTE: usize = 30;

pub fn is_contradiction(first: Located, second: Located) -> bool {
    let (one, other) = (first.passage, second.passage);
    if !one.statement.contradicts(&other.statement) || one.is_bound || other.is_bound || have_other_labels(one, other) {
        return false;
    }
    if are_about_two_tasks(first, second) && !one.statement.is_opposite_of(&other.statement) {
        return false;
    }
    let swaps_a_name = !one.statement.differs_in_degree(&other.statement);
    let swaps_an_identifier = swaps_an_identifier(one, other);
    // A folder's instructions are there to name its own things.
    if swaps_an_identifier && first.note.subfolder() != second.note.subfolder() {
        return false;
    }
    if swaps_a_name && can_both_names_be_right(one, other) {
        return false;
    }
    if is_forbidden_by_its_heading(one) || is_forbidden_by_its_heading(other) {
        return false;
    }
    if allows_the_version(one, other) || allows_the_version(other, one) {
        return false;
    }
    // A note that says both takes them for two facts.
    let says = |note: &ParsedNote, passage: &Passage| note.passages.iter().any(|own| own.key == passage.key);
    if first.at != second.at && (says(first.note, other) || says(second.note, one)) {
        return false;
    }
    let fewest = first.terms().len().min(second.terms().len());
    // "40 tests pass" closes one paragraph, and "44 tests pass" another. Each is about what its paragraph tells.
    let are_sentences = !one.is_whole && !other.is_whole;
    if are_sentences && fewest < 2 * SELF_CONTAINED && !one.statement.is_opposite_of(&other.statement) {
        return false;
    }
    // "Files changed: 4" is about its part of a report. Only a note with one subject makes a claim of it.
    // A long index is about its project, but has sections on single modules, each with its own names.
    let is_claim = |note: &ParsedNote| has_one_subject(note) || is_index(&note.entry.id.path) && !swaps_an_identifier;
    let are_claims = first.at != second.at && is_claim(first.note) && is_claim(second.note);
    if (is_phrase(one) || is_phrase(other)) && !are_claims {
        return false;
    }
    let is_short = fewest < SELF_CONTAINED;
    if first.at == second.at {
        // The items of one list name several things, and one pattern filled in under two headings is about two.
        return if one.context == other.context {
            !swaps_a_name
        } else {
            !is_short
                && one.label().is_none()
                && (one.statement.is_opposite_of(&other.statement) || swaps_a_name && !swaps_an_identifier)
        };
    }
    // "Status: done" is about its note, as "The port is 80" is in the note on one of several services.
    let is_a_field = one.label().is_some_and(|label| !label.contains(' ')) && first.terms().len() <= 3;
    let is_about_its_note = is_a_field || have_sibling_names(first.note, second.note) || follow_one_form(first, second);
    !(is_short && is_about_its_note || is_record(one) && is_record(other))
}

/// A subagent keeps a note for each task, so outside its index another value is nearly always another task's.
pub fn are_about_two_tasks(first: Located, second: Located) -> bool {
    let notes = [first.note, second.note];
    notes.iter().any(|note| subagent_of(&note.root.dir, &note.entry.id.path).is_some())
        && !notes.iter().any(|note| is_index(&note.entry.id.path))
}

/// They fill in one form, spell one name in two ways, or each tell of a piece of work.
fn can_both_names_be_right(one: &Passage, other: &Passage) -> bool {
    is_form_field(one)
        || extends_a_name(one, other)
        || abbreviates(one, other)
        || abbreviates(other, one)
        || words(&one.text) == words(&other.text)
        || opens_as_a_log(&one.text) && opens_as_a_log(&other.text)
}

/// An item under "Never" means the opposite of what it says.
fn is_forbidden_by_its_heading(passage: &Passage) -> bool {
    passage.context.last().is_some_and(|above| FORBIDDING.is_in(above)) && !FORBIDDING.is_in(&passage.text)
}

/// Several settings in a row, as in "engine: fast, threads: 2", are those of one run or one service.
fn is_record(passage: &Passage) -> bool {
    is_phrase(passage) && passage.text.split(", ").filter(|field| field.contains([':', '='])).count() > 1
}

/// A short field or entry of a list, as against a sentence.
fn is_phrase(passage: &Passage) -> bool {
    !passage.statement.is_too_long_for_chance() && (passage.label().is_some() || !passage.statement.is_sentence)
}

/// Instructions are about their project, and a short note is about one thing.
fn has_one_subject(note: &ParsedNote) -> bool {
    note.is_instruction_file() || note.blocks.len() <= SHORT_NOTE
}

/// "Next step: load the form" stands in many places, each time for another. "Package manager: pnpm" does not.
fn is_form_field(passage: &Passage) -> bool {
    passage.label().is_some_and(|label| {
        passage.text.split_whitespace().count() > label.split(' ').count() + 3 || passage.text.contains('/')
    })
}

/// Whether one has a name from the code, such as `LogCart`, that the other lacks.
fn swaps_an_identifier(one: &Passage, other: &Passage) -> bool {
    let has_its_own = |a: &Passage, b: &Passage| {
        let mut all = names::spans(a.text.as_bytes()).map(|span| &a.text[span]);
        all.any(|name| names::is_compound(name) && !b.text.contains(name))
    };
    has_its_own(one, other) || has_its_own(other, one)
}

/// Whether they differ in two spellings of one thing, such as `access.ts` and `src/access.ts`.
fn extends_a_name(one: &Passage, other: &Passage) -> bool {
    let own_code = |a: &'_ Passage, b: &Passage| {
        let spans = a.text.split('`').skip(1).step_by(2);
        Vec::from_iter(spans.filter(|code| !b.text.contains(&format!("`{code}`"))).map(str::to_owned))
    };
    let (mine, theirs) = (own_code(one, other), own_code(other, one));
    let is_part = |part: &str, whole: &str| {
        whole.split_once(part).is_some_and(|(before, after)| {
            !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
        })
    };
    mine.iter().any(|a| theirs.iter().any(|b| is_part(a, b) || is_part(b, a)))
}

/// Whether a word that only the first has is short for one that only the second has, as "PG" is for "PostgreSQL".
fn abbreviates(one: &Passage, other: &Passage) -> bool {
    let (mine, theirs) = (words(&one.text), words(&other.text));
    let is_short_for = |short: &str, long: &str| {
        let mut letters = long.chars();
        let is_in_capitals = one.text.split(|c: char| !c.is_alphanumeric()).any(|word| word == short.to_uppercase());
        short.len() > if is_in_capitals { 1 } else { 2 }
            && 2 * short.len() <= long.len()
            && short.chars().next() == long.chars().next()
            && short.chars().all(|letter| letter.is_alphabetic() && letters.any(|other| other == letter))
    };
    let mut own = mine.iter().filter(|word| !theirs.contains(word));
    own.any(|short| theirs.iter().any(|long| !mine.contains(long) && is_short_for(short, long)))
}

/// Whether the first gives a range, such as `16+`, `16.x` or just `16`, and the second a release in it, such as `16.1.4`.
fn allows_the_version(one: &Passage, other: &Passage) -> bool {
    let numbers = |passage: &'_ Passage| {
        let pieces = passage.text.split(|c: char| !c.is_ascii_digit() && !".+x".contains(c));
        let pieces = pieces.map(|piece| piece.trim_end_matches('.').to_owned());
        Vec::from_iter(pieces.filter(|piece| piece.starts_with(|c: char| c.is_ascii_digit())))
    };
    let (mine, theirs) = (numbers(one), numbers(other));
    let allows = |range: &str, release: &str| {
        let start = range.trim_end_matches(['+', 'x', '.']);
        let is_range = start != range || release.matches('.').count() == 2 || follows_a_name(&one.text, range);
        is_range && format!("{release}.").starts_with(&format!("{start}."))
    };
    let mut differing = mine.iter().zip(&theirs).filter(|(own, other)| own != other).peekable();
    differing.peek().is_some() && differing.all(|(range, release)| allows(range, release))
}

/// As the 7 of "Prisma 7" does, and the 2 of "wait 2 seconds" does not.
fn follows_a_name(text: &str, number: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().map(|word| word.trim_matches(['*', '(', ')', ',', '.'])).collect();
    words.windows(2).any(|pair| pair[1] == number && pair[0].starts_with(char::is_uppercase) && !pair[0].ends_with(':'))
}

/// Whether the names differ in one word each, as `billing-service` and `search-service` do.
fn have_sibling_names(first: &ParsedNote, second: &ParsedNote) -> bool {
    let own_words = |a: &ParsedNote, b: &ParsedNote| a.subject.iter().filter(|term| !b.subject.contains(term)).count();
    first.subject.len() > 1 && own_words(first, second) == 1 && own_words(second, first) == 1
}
