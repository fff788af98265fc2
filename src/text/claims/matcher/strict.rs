//! Judgments for facts that nothing ties together. Two versions of one note are mostly about the same things, while two
//! lines of a whole memory that look alike are mostly entries of one pattern, so these ask for more.

use super::{ContentWord, Statement};
use crate::text::claims::ValueKind;

/// From this many terms on, a negation in the first sentence says little about the whole.
const LONG: usize = 12;

impl Statement {
    /// Whether the two are one sentence but for one value, one opposite word or a negation.
    pub fn contradicts(&self, other: &Self) -> bool {
        if !self.disagrees_with(other)
            || self.subject_similarity(other).is_none_or(|likeness| likeness < 0.5)
            || !self.is_built_like(other)
        {
            return false;
        }
        let [mine, theirs] = [self.differences(other), other.differences(self)];
        if self.is_negated != other.is_negated {
            // If they negate the same things, one merely ends its first sentence sooner, or closes with "not here".
            return mine.is_empty() && theirs.is_empty() && self.negated != other.negated;
        }
        let ([mine], [theirs]) = (&mine[..], &theirs[..]) else { return false };
        if mine.len().max(theirs.len()) > 2 || self.is_assignment != other.is_assignment {
            return false;
        }
        // "Updated `a` to match" and "Updated `b` to match" are both true, as are two features in a list.
        let has_one_answer = self.is_assignment || self.is_directive || self.is_prohibition || self.duty.is_some();
        if !has_one_answer && !self.differs_in_degree(other) && !self.is_too_long_for_chance() {
            return false;
        }
        // Any number of things can be forbidden, and "a quick check" may be "a cheap check" too.
        let is_in_passing =
            |side: &Self, run: &[ContentWord]| run.iter().all(|word| !word.is_value) && !side.ends_with(run);
        if !self.differs_in_degree(other)
            && (self.is_negated || is_in_passing(self, mine) || is_in_passing(other, theirs))
        {
            return false;
        }
        // One word in common is no subject, unless the two give it values of one sort.
        let has_name = |words: &[ContentWord]| words.iter().any(|word| word.kind.is_some());
        if self.words.len() - mine.len() < 2 && has_name(mine) != has_name(theirs) {
            return false;
        }
        // Any number of commands can be run, and of files be read.
        let is_one_of_many = |word: &ContentWord| {
            matches!(word.kind, Some(ValueKind::Link | ValueKind::Wikilink | ValueKind::Reference | ValueKind::Date))
                || word.kind.is_some_and(|kind| !kind.is_numeric()) && self.terms.len() < 4 && !self.is_assignment
        };
        !mine.iter().chain(theirs).any(|word| word.is_in_subject && self.is_assignment || is_one_of_many(word))
    }

    /// Whether they have the same words with others negated, as "Use pnpm, not npm" and "Use npm, not pnpm" do.
    pub fn is_turned_round(&self, other: &Self) -> bool {
        self.terms == other.terms && self.negated != other.negated
    }

    /// Whether another that is the same but for one term must be a version of it.
    pub fn is_too_long_for_chance(&self) -> bool {
        self.terms.len() >= 8
    }

    /// Whether the words that they share stand in the same order.
    pub(super) fn is_built_like(&self, other: &Self) -> bool {
        let shared =
            |a: &Self, b: &Self| Vec::from_iter(a.words.iter().map(|word| word.term).filter(|term| b.has(*term)));
        shared(self, other) == shared(other, self)
    }

    /// Whether they are one sentence, with a word or two of each swapped for others.
    pub fn is_variant_of(&self, other: &Self) -> bool {
        let [mine, theirs] = [self.differences(other), other.differences(self)];
        self.is_built_like(other) && mine.len() == 1 && theirs.len() == 1
    }

    /// Whether all that sets them apart is a number, an opposite word or a negation, and no name.
    pub fn differs_in_degree(&self, other: &Self) -> bool {
        let [mine, theirs] = [self.differences(other).concat(), other.differences(self).concat()];
        mine.iter().chain(&theirs).all(|word| word.is_amount() || word.term.has_opposite())
    }

    /// Whether all that sets them apart is an opposite word or a negation.
    pub fn is_opposite_of(&self, other: &Self) -> bool {
        let [mine, theirs] = [self.differences(other).concat(), other.differences(self).concat()];
        mine.iter().chain(&theirs).all(|word| word.term.has_opposite())
    }

    /// For two with most of their words in common: whether the rest is only another way to put it.
    pub fn could_repeat(&self, other: &Self) -> bool {
        let [mine, theirs] = [self.differences(other).concat(), other.differences(self).concat()];
        let both_have = |test: fn(&ContentWord) -> bool| mine.iter().any(test) && theirs.iter().any(test);
        let is_opposed =
            mine.iter().any(|a| theirs.iter().any(|b| a.term.opposes(b.term) || a.term.is_other_setting(b.term)));
        let is_short = self.terms.len().min(other.terms.len()) < LONG;
        // One pattern, filled in twice.
        let values = mine.iter().chain(&theirs).filter(|word| word.is_value).count();
        let is_built_alike =
            self.is_built_like(other) && (mine.len().max(theirs.len()) <= 3 || 3 * values >= mine.len() + theirs.len());
        let is_filled_in = both_have(|word| word.is_value) && (is_short || is_built_alike)
            || both_have(|word| word.is_in_subject) && is_built_alike && self.is_assignment && other.is_assignment;
        let is_turned = is_short && self.is_negated != other.is_negated;
        let is_transposed = self.terms == other.terms && !self.agrees_with(other);
        !(is_opposed || is_filled_in || is_turned || is_transposed || both_have(ContentWord::is_amount))
    }
}
