//! Cuts typed text into clauses, and reads each as a verb and the terms that it acts on.

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::words::{Class, Side, Word, words};
use crate::store::summaries::fingerprint;

/// A longer sentence, in bytes, was pasted, or describes one task.
const MAX_SENTENCE: usize = 400;
/// In a prompt of more lines, those in the middle may have been pasted.
const MAX_OWN_LINES: usize = 4;
/// Of a prompt of more lines, only the first three and the last two are read.
const MAX_READ_LINES: usize = 15;

/// A word's stem. One that is not wanted, as `npm` in "pnpm, not npm", is another term than one that is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Term {
    stem: u64,
    pub is_negated: bool,
}

impl Term {
    pub fn new(stem: &str, is_negated: bool) -> Self {
        Self { stem: fingerprint(stem), is_negated }
    }

    fn negation(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

/// What a clause or a sentence says, without its wording.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Meaning {
    /// In their order, each once. A verb comes first.
    pub terms: Vec<Term>,
    sides: Vec<Side>,
    /// They are no terms, since most belong to one occasion.
    pub numbers: Vec<Term>,
    /// The term after a word such as "from", which gives the clause a direction.
    source: Option<Term>,
}

impl Meaning {
    pub fn of_all<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let terms = parts.clone().flat_map(|part| &part.terms).copied().unique().collect();
        let numbers = parts.clone().flat_map(|part| &part.numbers).copied().collect();
        let source = parts.clone().find_map(|part| part.source);
        Self { terms, numbers, source, sides: parts.flat_map(|part| &part.sides).copied().collect() }
    }

    pub fn has(&self, term: Term) -> bool {
        self.terms.contains(&term)
    }

    /// How many of some terms it has.
    pub fn count(&self, terms: &[Term]) -> usize {
        terms.iter().filter(|term| self.has(**term)).count()
    }

    /// Whether each has a number that the other lacks.
    pub fn has_other_number(&self, other: &Self) -> bool {
        let has_own = |one: &Self, other: &Self| one.numbers.iter().any(|number| !other.numbers.contains(number));
        has_own(self, other) && has_own(other, self)
    }

    /// Whether one forbids what the other asks for, says "after" for "before", or "from b to a" for "from a to b".
    pub fn opposes(&self, other: &Self) -> bool {
        let is_reversed = |term: &Term| other.has(term.negation()) && !other.has(*term) && !self.has(term.negation());
        let is_crossed = |own: &Side| {
            !other.sides.contains(own) && other.sides.iter().any(|its| its.0 == own.0 && !self.sides.contains(its))
        };
        let is_swapped = |(own, its): (Term, Term)| own != its && other.has(own) && self.has(its);
        self.terms.iter().any(is_reversed)
            || self.source.zip(other.source).is_some_and(is_swapped)
            || self.sides.iter().any(is_crossed)
    }
}

/// Its texts are parts of a prompt, and are left out of the cache.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Clause<'a> {
    #[serde(skip)]
    pub sentence: &'a str,
    /// Without the "ok, can you" before it.
    #[serde(skip)]
    pub text: &'a str,
    pub meaning: Meaning,
    /// Those of its terms that tie no two clauses together.
    pub vague: Vec<Term>,
    pub has_verb: bool,
    pub has_task_verb: bool,
    /// It has a word such as "always" or "instead", or forbids something.
    pub is_standing: bool,
    /// It asks to be remembered.
    pub is_outright: bool,
    pub is_foreign: bool,
    pub is_chore: bool,
    /// It asks for a piece of work of its own, such as a review.
    pub is_job: bool,
    /// It has a word such as "this", or a number, and so stands less well alone.
    pub is_pointing: bool,
    /// It stands where the person's own words do, and not amid what may be pasted.
    pub is_own: bool,
}

impl Clause<'_> {
    pub fn verb(&self) -> Option<Term> {
        self.meaning.terms.first().copied().filter(|_| self.has_verb)
    }

    pub fn objects(&self) -> &[Term] {
        &self.meaning.terms[usize::from(self.has_verb)..]
    }

    /// Whether it only names a slash command, as "run /review" does. That is saved already.
    pub fn calls_command(&self) -> bool {
        let is_command = |word: &str| word.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']));
        !self.is_standing && self.objects().len() < 3 && self.text.trim_end_matches('.').split(' ').any(is_command)
    }

    /// Verbs are known only in English, so any clause of another language may be an order.
    pub fn may_be_order(&self) -> bool {
        self.has_verb || self.is_standing || self.is_foreign
    }
}

/// The clauses of a prompt, less its code, what looks pasted, and the questions that hold no order.
pub fn of_prompt(prompt: &str) -> Vec<Clause<'_>> {
    let mut is_quoted = false;
    let is_prose = |line: &&str| {
        let fences = line.matches("```").count() + line.matches("\"\"\"").count();
        let was_quoted = is_quoted;
        is_quoted ^= fences % 2 == 1;
        !was_quoted && !line.trim().is_empty() && !line.trim_start().starts_with("```")
    };
    let lines = Vec::from_iter(prompt.lines().filter(is_prose));
    let mut clauses = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let is_amid = lines.len() > MAX_READ_LINES && at > 2 && at + 2 < lines.len();
        let is_indented = at > 0 && line.starts_with([' ', '\t']);
        let line = line.trim().trim_start_matches(['-', '*']).trim_start();
        let line = line.split_once(". ").filter(|(number, _)| number.parse::<u8>().is_ok()).map_or(line, |it| it.1);
        if is_amid || is_indented || !line.starts_with(|c: char| c.is_alphanumeric() || "`@".contains(c)) {
            continue;
        }
        let is_own = at == 0 || at + 1 == lines.len() || lines.len() <= MAX_OWN_LINES;
        let line = ["```", "\"\"\""].iter().fold(line, |line, fence| line.split(fence).next().unwrap_or(line));
        clauses.extend(sentences(line).flat_map(of_sentence).map(|clause| Clause { is_own, ..clause }));
    }
    clauses
}

/// Unlike a note's sentences, typed ones often begin with a small letter.
fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let ends = line.match_indices(['.', '!', '?', '。', '！', '？']).filter(|(at, stop)| {
        let is_abbreviation = ["e.g", "i.e", " vs", " etc"].iter().any(|short| line[..*at].ends_with(short));
        !stop.is_ascii() || line[at + 1..].starts_with(' ') && !is_abbreviation
    });
    let bounds = [0].into_iter().chain(ends.map(|(at, stop)| at + stop.len())).chain([line.len()]);
    bounds.tuple_windows().map(|(start, end)| line[start..end].trim())
}

pub fn of_sentence(sentence: &str) -> Vec<Clause<'_>> {
    let is_code = !sentence.contains('`') && (sentence.contains(['{', '}', '|']) || sentence.contains("()"));
    if sentence.len() > MAX_SENTENCE || is_code {
        return Vec::new();
    }
    let words = words(sentence);
    let reader = Reader { sentence, words: &words };
    if let Some((frame, rule)) = reader.dictation() {
        let rule = reader.clause(rule.start, rule).filter(|rule| rule.meaning.terms.len() > 1);
        let rule = rule.map(|rule| Clause { sentence: rule.text, is_outright: true, is_standing: true, ..rule });
        return reader.clause(0, frame).into_iter().chain(rule).collect();
    }
    reader.clauses()
}

struct Reader<'a, 'w> {
    sentence: &'a str,
    words: &'w [Word],
}

impl<'a> Reader<'a, '_> {
    fn has(&self, range: Range<usize>, class: Class) -> bool {
        self.words[range].iter().any(|word| word.is(class))
    }

    /// What stands between the word at a position and the one before it.
    fn gap_before(&self, at: usize) -> &str {
        let start = at.checked_sub(1).map_or(0, |before| self.words[before].span.end);
        self.sentence.get(start..self.words[at].span.start).unwrap_or_default()
    }

    fn has_stop_before(&self, at: usize) -> bool {
        let gap = self.gap_before(at);
        gap.contains([',', ';', ':', '，', '；', '：', '—', '–']) || gap.contains("- ")
    }

    /// The first word that is no lead-in, and whether it is the verb of an order.
    fn head(&self, range: Range<usize>) -> (usize, bool) {
        let leads = [Class::LeadIn, Class::Asking, Class::Outright, Class::Remember];
        let at = range.clone().find(|at| !leads.iter().any(|class| self.words[*at].is(*class))).unwrap_or(range.end);
        let lead = (range.start..at).rfind(|at| self.has_stop_before(*at)).unwrap_or(range.start)..at;
        let is_told = self.has(lead.clone(), Class::Subject) && !self.has(lead, Class::Asking);
        let is_verb = |word: &Word| word.is(Class::Verb) && !word.is(Class::Talk);
        (at, at < range.end && is_verb(&self.words[at]) && !is_told)
    }

    /// The two parts of "add to AGENTS.md: use pnpm".
    fn dictation(&self) -> Option<(Range<usize>, Range<usize>)> {
        let end = self.words.len();
        let place = self.words.iter().position(|word| word.is(Class::MemoryPlace))?;
        let (head, is_order) = self.head(0..end);
        let next = Some(place + 1).filter(|next| *next < end && is_order && head < place)?;
        let start = if self.words[next].text == "that" { next + 1 } else { next };
        let is_writing = ["add", "update", "save", "put", "note"].contains(&self.words[head].as_verb());
        (is_writing && start < end && (start > next || self.gap_before(next).contains([':', '-', '—', '–'])))
            .then_some((0..next, start..end))
    }

    /// A clause begins where an order follows a comma or an "and". A rule that is stated outright stays whole.
    fn clauses(&self) -> Vec<Clause<'a>> {
        let (mut clauses, mut start, mut order, end) = (Vec::new(), 0, 0, self.words.len());
        for at in 1..end {
            let is_joined = ["and", "then"].contains(&self.words[at].text.as_str());
            if !(is_joined || self.has_stop_before(at)) {
                continue;
            }
            let (head, is_order) = self.head(order..at);
            // "Never commit and push" forbids both.
            let is_under_negation = !self.has_stop_before(at) && self.has(order..at, Class::Negation);
            let is_whole = self.has(order..head, Class::Outright) || self.has(order..head, Class::Remember);
            if head == at || is_under_negation || is_whole || !self.head(at..end).1 {
                continue;
            }
            if is_order || !self.words[head].is(Class::Condition) {
                clauses.extend(self.clause(start, order..at));
                start = at;
            } else {
                start = head;
            }
            order = at;
        }
        clauses.extend(self.clause(start, order..end));
        clauses
    }

    /// The words from `start` up to `range` are its condition.
    fn clause(&self, start: usize, range: Range<usize>) -> Option<Clause<'a>> {
        let (head, has_verb) = self.head(range.clone());
        let (lead, all) = (range.start..head, start..range.end);
        let is_question = self.sentence.ends_with(['?', '？']) || self.words.get(head)?.is(Class::Question);
        let is_asked = self.sentence.ends_with('?') && !self.has(lead.clone(), Class::Subject);
        if head == range.end || !has_verb && is_question {
            return None;
        }
        // The "no" of "no, use pnpm" is an answer.
        let negates = |at: &usize| {
            let word = &self.words[*at];
            word.is(Class::Negation) && (word.text != "no" || !has_verb && !self.has_stop_before(at + 1))
        };
        let mut is_negated = lead.clone().any(|at| negates(&at));
        let mut clause = Clause { sentence: self.sentence, has_verb, is_standing: is_negated, ..Clause::default() };
        let mut first_object = head;
        if has_verb {
            let mut verb = self.words[head].clone();
            is_negated ^= verb.is(Class::Negation);
            first_object += 1;
            // "Stop adding" is "do not add".
            let after = self.words[first_object..range.end].first().filter(|_| verb.is(Class::Negation));
            if let Some(base) = after.and_then(Word::without_ing) {
                (verb, first_object) = (base, first_object + 1);
            }
            clause.is_job = verb.is(Class::JobVerb);
            clause.has_task_verb = verb.is(Class::TaskVerb);
            clause.meaning.terms.push(Term::new(verb.as_verb(), is_negated));
        }
        let is_english = has_verb || self.has(all.clone(), Class::Filler) && !self.has(all.clone(), Class::Foreign);
        let has_other_letters = self.words[all.clone()].iter().any(|word| !word.text.is_ascii());
        clause.is_foreign = !is_english && (has_other_letters || self.has(all.clone(), Class::Foreign));
        // Other languages may put their negation last.
        is_negated |= clause.is_foreign && self.has(all.clone(), Class::Negation);
        self.add_objects(&mut clause, first_object..range.end, is_negated);
        self.add_objects(&mut clause, start..range.start, false);

        let asks_to_remember = self.has(lead.clone(), Class::Remember) && !self.has(lead.clone(), Class::Subject);
        // "You can always" allows something.
        let is_leave =
            self.words[lead.clone()].iter().any(|word| ["can", "could", "would"].contains(&word.text.as_str()));
        clause.is_outright =
            !is_question && !is_leave && (asks_to_remember || has_verb && self.has(lead.clone(), Class::Outright));
        clause.is_standing |= clause.is_outright || !is_asked && self.has(all.clone(), Class::Standing);
        clause.is_pointing |= self.has(head..range.end, Class::Pointing);
        clause.meaning.sides = self.words[all].iter().filter_map(Word::side).collect();
        let is_said = |at: &usize| negates(at) || self.words[*at].text == "always" || self.words[*at].text == "only";
        let after_request = lead.clone().rfind(|at| self.words[*at].is(Class::Remember)).map(|at| at + 1);
        let said_from = lead.clone().find(is_said).filter(|_| has_verb || !self.has(lead.clone(), Class::Subject));
        let opening = said_from.unwrap_or(if has_verb { head } else { lead.start });
        let opening = if start < range.start { start } else { opening.max(after_request.unwrap_or(0)) };
        clause.text = self.text(opening..range.end);
        (!clause.objects().is_empty()).then_some(clause)
    }

    fn add_objects(&self, clause: &mut Clause, range: Range<usize>, mut is_negated: bool) {
        let (mut is_source, mut follows_job) = (false, false);
        for word in &self.words[range] {
            is_source |= word.is(Class::Direction);
            let is_number = word.text.contains(|c: char| c.is_ascii_digit()) && !word.is(Class::Chore);
            is_negated |= word.is(Class::Negation);
            clause.is_pointing |= is_number;
            // That of "PR 46" or "#46" is surely no setting.
            let is_counted = is_number && !follows_job && !self.sentence[..word.span.start].ends_with('#');
            clause.meaning.numbers.extend(is_counted.then(|| Term::new(&word.text, false)));
            follows_job = word.is(Class::JobNoun);
            let skipped = [Class::Negation, Class::Filler, Class::Standing, Class::Asking, Class::Remember];
            let is_common = skipped.iter().any(|class| word.is(*class)) || clause.is_foreign && word.is(Class::Foreign);
            if is_common || is_number || word.text.len() < 2 {
                continue;
            }
            let stem = word.stem();
            let term = Term::new(&stem.text, is_negated);
            clause.is_chore |= stem.is(Class::Chore);
            clause.is_job |= stem.is(Class::JobNoun);
            clause.meaning.source = clause.meaning.source.or(is_source.then_some(term));
            clause.vague.extend(stem.is(Class::Vague).then_some(term));
            if !clause.meaning.has(term) {
                clause.meaning.terms.push(term);
            }
        }
    }

    /// With the signs that belong to its first and last words, such as a closing backtick.
    fn text(&self, range: Range<usize>) -> &'a str {
        let start = self.words[range.start].span.start;
        let start = self.sentence[..start].trim_end_matches(['`', '"', '@', '/', '.', '(', '-', '~', '$', '_']).len();
        let end = self.words.get(range.end).map_or(self.sentence.len(), |next| next.span.start);
        let text = self.sentence.get(start..end).unwrap_or(self.sentence);
        text.trim_end_matches([' ', ',', ';', ':', '-', '—', '–', '，', '；'])
    }
}
