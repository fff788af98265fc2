//! The fact matcher: are two different texts about the same subject, so that a person should choose between them?

mod strict;

use serde::{Deserialize, Serialize};

use super::{BEFORE_TOOL, Claim, ClaimKind, Duty, Negation, Role, Token, ValueKind};
use crate::text::{
    lexicon::{CLAIMS, WordList},
    similarity::{Term, TermIndex, shared_terms, similarity, term_set},
};

static ASSIGNING_VERBS: WordList = CLAIMS.list("assigning_verbs");
static QUALIFIERS: WordList = CLAIMS.list("qualifiers");
static SUBJECTLESS_OPENERS: WordList = CLAIMS.list("subjectless_openers");
static OPEN_ENDED_VERBS: WordList = CLAIMS.list("open_ended_verbs");

/// Words of a long fact that are compared in order.
const MAX_WORDS: usize = 60;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct ContentWord {
    term: Term,
    kind: Option<ValueKind>,
    /// A name, a value, or what follows "use": something that a fact can assign.
    is_value: bool,
    /// It stands before the fact's verb or colon.
    is_in_subject: bool,
    /// It follows "for" or "when", and so says where the fact applies.
    is_qualifier: bool,
}

impl ContentWord {
    fn of(token: &Token, is_value: bool) -> Self {
        Self { term: token.term, kind: token.kind(), is_value, is_in_subject: false, is_qualifier: false }
    }

    fn is_amount(&self) -> bool {
        self.kind.is_some_and(|kind| kind.is_numeric() || kind == ValueKind::Date)
    }
}

/// A fact, prepared for matching.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Statement {
    words: Vec<ContentWord>,
    /// Sorted, once each.
    pub terms: Vec<Term>,
    is_prohibition: bool,
    /// It has a verb or colon that gives its subject one value.
    is_assignment: bool,
    /// Its first claim is.
    is_negated: bool,
    /// The terms that follow a negation, in any of its claims.
    negated: Vec<Term>,
    /// It opens with its verb, and so has no subject.
    is_imperative: bool,
    /// It tells what to do or to use, and not what was done.
    is_directive: bool,
    /// It is a sentence with a verb that is known here, and no mere phrase or field.
    pub is_sentence: bool,
    /// Its verb takes any number of objects, as "supports" does.
    is_open_ended: bool,
    duty: Option<Duty>,
    /// Whether its bound points up, if it has one.
    bound: Option<bool>,
}

fn letter_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_any(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| other.eq_ignore_ascii_case(word))
}

/// Quicker than [`WordList::is_in`], since it is asked between every two tokens.
fn has_word(text: &str, list: &WordList) -> bool {
    letter_runs(text).any(|word| {
        if word.contains(char::is_uppercase) { list.contains(&word.to_lowercase()) } else { list.contains(word) }
    })
}

impl Statement {
    pub fn of(claims: &[Claim]) -> Self {
        let mut statement = Self::default();
        for claim in claims.iter().filter(|claim| claim.kind != ClaimKind::Code) {
            statement.read(claim);
        }
        let code = claims.iter().filter(|claim| claim.kind == ClaimKind::Code);
        let code = code.flat_map(|line| &line.tokens).filter(|token| token.is_content());
        statement.words.extend(code.map(|token| ContentWord::of(token, true)));
        statement.terms = term_set(statement.words.iter().map(|word| word.term));
        statement.words.truncate(MAX_WORDS);
        statement
    }

    fn read(&mut self, claim: &Claim) {
        let (is_first, start) = (self.words.is_empty(), self.words.len());
        let (mut end, mut is_qualifier, mut verb, mut has_unit) = (0, false, None, false);
        let mut has_verb = false;
        let negations = claim.tokens.iter().enumerate().filter(|(_, token)| matches!(token.role, Role::Negation(_)));
        self.negated.extend(negations.flat_map(|(at, _)| claim.scope(at)));
        for token in claim.tokens.iter().filter(|token| token.is_content() && !token.is_quoted) {
            let (at, gap) = (self.words.len() - start, &claim.text[end.min(token.span.start)..token.span.start]);
            end = token.span.end;
            // The "year" of "one year" belongs to its number.
            if std::mem::replace(&mut has_unit, token.kind() == Some(ValueKind::Spelled) && token.unit.is_some()) {
                continue;
            }
            let is_after_date = at == 1 && self.words[start].kind == Some(ValueKind::Date);
            let follows_verb = has_word(gap, &ASSIGNING_VERBS);
            let assigns = follows_verb || gap.contains([':', '=', '|', '→']);
            let is_verb = token.role == Role::Word && (token.term.is_linking() && claim.written(token).ends_with('s'));
            has_verb |= at > 0 && (follows_verb || is_verb);
            verb = verb.or((at > 0 && !is_after_date && (assigns || is_verb)).then_some(at));
            is_qualifier = has_word(gap, &QUALIFIERS) || (is_qualifier && gap.len() <= 1);
            let is_value = matches!(token.role, Role::Name | Role::Value(_)) || has_word(gap, &BEFORE_TOOL);
            self.words.push(ContentWord { is_qualifier, ..ContentWord::of(token, is_value) });
        }
        if is_first {
            let opens_with_verb = has_word(claim.text.split(' ').next().unwrap_or_default(), &SUBJECTLESS_OPENERS);
            self.is_assignment = verb.is_some();
            self.is_imperative = self.words.first().is_some_and(|first| first.term.is_linking())
                && !letter_runs(&claim.text).next().is_some_and(|word| is_any(word, &["the", "a", "our"]));
            let first_word = claim.tokens.first().map_or("", |token| claim.written(token));
            self.is_directive = self.is_imperative && !first_word.ends_with("ed")
                || letter_runs(&claim.text).any(|word| is_any(word, &["use", "uses"]));
            self.is_open_ended = has_word(&claim.text, &OPEN_ENDED_VERBS);
            let subject_length = verb.unwrap_or(usize::from(!opens_with_verb));
            for word in self.words.iter_mut().take(subject_length) {
                word.is_in_subject = true;
            }
            self.is_prohibition =
                claim.tokens.first().is_some_and(|token| matches!(token.role, Role::Negation(_) | Role::Duty(_)));
            self.is_sentence = has_verb || self.is_directive || self.is_prohibition;
            self.is_negated = claim.is_negated()
                || claim.tokens.first().is_some_and(|token| token.role == Role::Negation(Negation::Implied));
            let roles = || claim.tokens.iter().map(|token| token.role);
            self.duty = roles().find_map(|role| if let Role::Duty(duty) = role { Some(duty) } else { None });
            self.bound = roles().find_map(|role| if let Role::Bound(to) = role { Some(to.is_upward()) } else { None });
        }
    }

    fn has(&self, term: Term) -> bool {
        self.terms.binary_search(&term).is_ok()
    }

    /// The words that the other lacks, in runs of neighbours, without those that only link.
    fn differences(&self, other: &Self) -> Vec<Vec<ContentWord>> {
        let is_subject = |word: &ContentWord| {
            let opens = self.words.first().is_some_and(|first| first.term == word.term);
            opens && word.is_in_subject && !self.is_imperative && self.is_assignment == other.is_assignment
        };
        let counts = |word: &ContentWord| !word.term.is_linking() || is_subject(word);
        let runs = self.words.split(|word| other.has(word.term));
        runs.map(|run| Vec::from_iter(run.iter().copied().filter(counts))).filter(|run| !run.is_empty()).collect()
    }

    fn ends_with(&self, run: &[ContentWord]) -> bool {
        self.words.last().map(|word| word.term) == run.last().map(|word| word.term)
    }

    /// Whether neither has a value or polarity that the other contradicts.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let has_own_value = |a: &Self, b: &Self| {
            a.words.iter().any(|word| (word.is_value || word.term.has_opposite()) && !b.has(word.term))
        };
        let is_transposed = self.terms == other.terms
            && self.words.len() == other.words.len()
            && self.words.iter().zip(&other.words).filter(|(a, b)| a.term != b.term).count() == 2
            && self.words.len() > 4;
        !is_transposed
            && self.is_negated == other.is_negated
            && !(has_own_value(self, other) && has_own_value(other, self))
    }

    /// For two statements about one subject: whether they give it other values or polarities, and say little else.
    pub fn disagrees_with(&self, other: &Self) -> bool {
        let [mine, theirs] = [self.differences(other).concat(), other.differences(self).concat()];
        let is_opposed = mine.iter().any(|a| theirs.iter().any(|b| a.term.opposes(b.term)));
        let are_assignments = self.is_assignment && other.is_assignment;
        let swaps_one_word = matches!((&mine[..], &theirs[..]), ([a], [b]) if a.is_value != b.is_value);
        let is_swapped = are_assignments && swaps_one_word && self.ends_with(&mine) && other.ends_with(&theirs);
        // "Never use tabs" and "Use spaces" differ twice, and so agree.
        let is_turned = self.is_negated != other.is_negated;
        let values_differ = mine.iter().any(|word| word.is_value) && theirs.iter().any(|word| word.is_value);
        let is_close =
            mine.len().min(theirs.len()) <= if is_turned { 1 } else { 2 } && mine.len().max(theirs.len()) <= 3;
        let is_sentence =
            [self, other].iter().any(|one| one.is_assignment || one.is_prohibition) || self.terms.len() >= 3;
        is_turned != (is_opposed || values_differ || is_swapped) && is_close && is_sentence
    }

    /// How alike the two are, from 0 to 1, if they are about the same subject.
    pub fn subject_similarity(&self, other: &Self) -> Option<f32> {
        let (shared, likeness) = (shared_terms(&self.terms, &other.terms), similarity(&self.terms, &other.terms));
        (shared > 0 && self.is_same_subject(other, shared, likeness)).then_some(likeness)
    }

    fn is_same_subject(&self, other: &Self, shared: usize, likeness: f32) -> bool {
        let runs = [self.differences(other), other.differences(self)];
        let [mine, theirs] = runs.each_ref().map(|runs| runs.concat());
        let any_pair =
            |test: &dyn Fn(&ContentWord, &ContentWord) -> bool| mine.iter().any(|a| theirs.iter().any(|b| test(a, b)));
        if any_pair(&|a, b| a.term.is_other_setting(b.term)) {
            return false;
        }
        // In a long text, one changed word does not change the subject.
        if self.terms.len().min(other.terms.len()) >= 14 {
            return likeness >= 0.6;
        }
        let amounts_differ = any_pair(&|a, b| a.is_amount() && b.is_amount());
        let [my_words, their_words] =
            [&mine, &theirs].map(|words| words.iter().filter(|word| !word.is_amount()).collect::<Vec<_>>());
        let is_opposite_force = self.is_negated != other.is_negated;
        if my_words.is_empty() && their_words.is_empty() {
            // "Node 18 needs npm 9" and "Node 20 needs npm 10" differ in their subject too, as a minimum and a maximum do.
            let is_key = |word: &ContentWord| word.is_in_subject && word.kind != Some(ValueKind::Date);
            let opens_with_key = |runs: &Vec<Vec<ContentWord>>| runs.first().is_some_and(|run| is_key(&run[0]));
            let is_keyed = runs.iter().all(|runs| opens_with_key(runs) && (runs.len() > 1 || self.is_assignment));
            let is_other_end = self.bound.zip(other.bound).is_some_and(|(a, b)| a != b);
            return !(amounts_differ && (is_keyed || is_other_end || is_opposite_force));
        }
        if my_words.is_empty() || their_words.is_empty() {
            // One says more. With a narrower subject and a value of its own, that is another fact.
            let narrows = |word: &&ContentWord| word.is_in_subject || word.is_qualifier || word.term.is_setting();
            let is_narrower = my_words.iter().chain(&their_words).any(narrows);
            return !(is_narrower && amounts_differ) && (shared >= 2 || likeness >= 0.5);
        }
        if self.is_built_like(other) && runs[0].len() == runs[1].len() {
            return self.fills_one_slot(other, &runs, amounts_differ) && (shared >= 2 || likeness >= 0.4);
        }
        // Differently built, so either a rewording or a fact that merely shares some words.
        let plain = |words: &[&ContentWord]| words.iter().filter(|word| !word.is_value).count();
        let fewest_own = plain(&my_words).min(plain(&their_words));
        let values_differ = amounts_differ || any_pair(&|a, b| a.is_value && b.is_value);
        let subjects_differ =
            any_pair(&|a, b| a.is_in_subject && b.is_in_subject && self.is_assignment && other.is_assignment);
        let has_anchor = self.words.iter().any(|word| word.kind.is_some() && other.has(word.term));
        if values_differ {
            shared >= 2 && (fewest_own == 0 || shared > 3 * fewest_own) && !subjects_differ
        } else {
            shared >= 2 && shared + usize::from(has_anchor) > fewest_own + usize::from(subjects_differ)
        }
    }

    /// For two facts built alike: whether they differ only in the value that they give to one thing.
    fn fills_one_slot(&self, other: &Self, runs: &[Vec<Vec<ContentWord>>; 2], amounts_differ: bool) -> bool {
        let (mine, theirs) = (&runs[0][0], &runs[1][0]);
        let [all_mine, all_theirs] = runs.each_ref().map(|runs| runs.concat());
        let is_opposed = all_mine
            .iter()
            .any(|a| all_theirs.iter().any(|b| a.term.opposes(b.term) && !a.is_in_subject && !b.is_in_subject));
        let values_differ = all_mine.iter().any(|word| word.is_value) && all_theirs.iter().any(|word| word.is_value);
        let is_in_subject = mine[0].is_in_subject && theirs[0].is_in_subject;
        let is_turned = self.is_negated != other.is_negated
            || self.duty.zip(other.duty).is_some_and(|(a, b)| (a == Duty::Must) != (b == Duty::Must));
        // "Postgres 16" is one value, while "bodies over 10 MB" names what its value is for.
        let is_one_value = |run: &[ContentWord]| {
            run[0].is_value
                && run.iter().all(|word| word.is_qualifier == run[0].is_qualifier)
                && !(run[0].is_amount() && run.len() > 1 && amounts_differ)
                || run.len() == 1
        };
        let is_last = self.ends_with(mine) && other.ends_with(theirs);
        let is_one_word = mine.len().min(theirs.len()) == 1;
        if runs[0].len() > 1 {
            return !values_differ
                && !is_opposed
                && !is_in_subject
                && all_mine.len() + all_theirs.len() < self.terms.len();
        }
        if is_opposed {
            return is_one_word;
        }
        if is_in_subject || mine[0].is_qualifier && theirs[0].is_qualifier {
            return false;
        }
        if is_turned {
            return !values_differ && is_one_word && !is_last;
        }
        // Any number of things can be forbidden, or be part of an open list.
        if self.is_prohibition && self.is_negated || self.is_open_ended && other.is_open_ended && !amounts_differ {
            return false;
        }
        if values_differ {
            return is_one_value(mine) && is_one_value(theirs);
        }
        let is_short = if is_last { is_one_word } else { mine.len() + theirs.len() == 2 };
        (self.is_assignment || other.is_assignment) && is_short
    }
}

/// Finds rivals among many statements without comparing every pair.
pub struct Rivals<'a> {
    statements: Vec<&'a Statement>,
    index: TermIndex,
}

impl<'a> Rivals<'a> {
    pub fn new(statements: impl Iterator<Item = &'a Statement>) -> Self {
        let statements: Vec<_> = statements.collect();
        Self { index: TermIndex::new(statements.iter().map(|statement| &statement.terms[..])), statements }
    }

    /// The positions of the statements about the same subject, with how alike each is. `near` breaks ties.
    pub fn of(&self, statement: &Statement, near: usize) -> impl Iterator<Item = (usize, f32)> {
        let candidates = self.index.candidates(&statement.terms, near, 8).into_iter();
        candidates.filter_map(|at| Some((at, self.statements[at].subject_similarity(statement)?)))
    }
}
