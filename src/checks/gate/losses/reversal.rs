//! Small edits that plainly turn a rule round, and those that only look so.

use super::wording::{BAN_MARKS, Wording};
use crate::text::{
    claims::{Negation, Role, Token},
    lexicon::{CLAIMS, WordList},
};

static LEAVE_MARKS: WordList = CLAIMS.list("leave_marks");
static PIVOTS: WordList = CLAIMS.list("pivots");
static AROUND_PIVOTS: WordList = CLAIMS.list("around_pivots");
static SWITCHES: WordList = CLAIMS.list("switches");
static WAIVERS: WordList = CLAIMS.list("waivers");

/// Whether the new sentence plainly says the opposite. `words` are the bare words of each.
pub fn is_plain(old: &Wording, new: &Wording, words: [&[&str]; 2]) -> bool {
    let [gone, come] = differing(words);
    let marks = |list: &WordList, it: &Wording| list.iter().map(|mark| it.text.matches(mark).count()).sum::<usize>();
    let has_other_mark = marks(&BAN_MARKS, new) < marks(&BAN_MARKS, old)
        && marks(&LEAVE_MARKS, new) > marks(&LEAVE_MARKS, old)
        && negations(new) == 0;
    has_other_mark && gone.is_empty() && come.is_empty()
        || is_switched(gone, come)
        || has_traded_places(gone, come)
        || is_waived(old, new)
}

/// Whether one bans leaving out what the other demands: "Never skip the tests" and "Always run the tests".
pub fn is_a_double_negative(old: &Wording, new: &Wording) -> bool {
    let restates = |ban: &Wording, order: &Wording| {
        let is_double = |pair: &[Token]| {
            pair[0].role == Role::Negation(Negation::Plain) && pair[1].role == Role::Negation(Negation::Implied)
        };
        let shared = ban.terms.iter().filter(|term| order.has(**term)).count();
        ban.tokens.windows(2).any(is_double) && negations(order) == 0 && 2 * shared >= ban.terms.len()
    };
    new.force.is_rule() && new.hedges() <= old.hedges() && (restates(old, new) || restates(new, old))
}

pub fn negations(it: &Wording) -> usize {
    it.count(|role| matches!(role, Role::Negation(_)))
}

/// Without the words that both start and end with.
fn differing<'a>([old, new]: [&'a [&'a str]; 2]) -> [&'a [&'a str]; 2] {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    [old, new].map(|words| &words[start..words.len() - end])
}

/// `strict: true` to `strict: false`
fn is_switched(gone: &[&str], come: &[&str]) -> bool {
    let ([gone], [come]) = (gone, come) else { return false };
    let [(old_key, old), (new_key, new)] = [gone, come].map(|word| word.rsplit_once(['=', ':']).unwrap_or(("", word)));
    let is_both = |values: (&str, &str)| values == (old, new) || values == (new, old);
    old_key == new_key && SWITCHES.groups().filter_map(|group| group.split_once(' ')).any(is_both)
}

/// "pnpm, not npm" to "npm, not pnpm"
fn has_traded_places(gone: &[&str], come: &[&str]) -> bool {
    let [old, new] = [gone, come].map(|words| {
        let is_dressing = |word: &&str| *word == "," || AROUND_PIVOTS.contains(word);
        Vec::from_iter(words.iter().copied().filter(|word| !is_dressing(word)))
    });
    let Some(at) = old.iter().position(|word| PIVOTS.contains(word)) else { return false };
    let (left, right) = (&old[..at], &old[at + 1..]);
    !left.is_empty() && !right.is_empty() && left != right && new == [right, &old[at..=at], left].concat()
}

/// "Ask before deleting files" to "Delete files without asking"
fn is_waived(old: &Wording, new: &Wording) -> bool {
    let is_without = |token: &Token| new.text.get(token.span.clone()).is_some_and(|it| WAIVERS.is_in(it));
    let Some(at) = new.tokens.iter().position(is_without) else { return false };
    let waived = new.tokens[at + 1..].iter().find(|token| token.is_content());
    let says_no_more = new.terms.iter().all(|term| old.has(*term) || *term == new.tokens[at].term);
    !old.may_be_negative() && negations(new) == 1 && !new.is_forbidden && waived.is_some() && says_no_more
}
