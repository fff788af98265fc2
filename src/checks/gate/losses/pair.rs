//! Compares a rule with the one sentence that it most likely became.

use std::{net::Ipv4Addr, ops::Range};

use super::{
    cancelled::{RETIRED, is_a_reason},
    loss::LossKind,
    reversal::{self, negations},
    wording::{Wording, replaced_values},
};
use crate::{
    checks::gate::Class,
    sys::display::one_line,
    text::{
        claims::{Reader, Role, ValueKind},
        diff::changed_runs,
        document::Force,
        lexicon::{CLAIMS, WordList},
    },
};

static CONJUNCTIONS: WordList = CLAIMS.list("conjunctions");
static NEGATIONS: WordList = CLAIMS.list("negations");
static JOINTLY: WordList = CLAIMS.list("jointly");
static STRENGTHENINGS: WordList = CLAIMS.list("strengthenings");
static PREPOSITIONS: WordList = CLAIMS.list("limiting_prepositions");
static LIMITING: [WordList; 3] = [CLAIMS.list("conditions"), CLAIMS.list("exceptions"), CLAIMS.list("clause_breaks")];

/// A rule with no more terms than this says one thing, so a change to it is a change to that thing.
const MAX_SIMPLE_TERMS: usize = 7;
/// So many words may go, and as many come, in a small change.
const MAX_SMALL_CHANGE: usize = 3;
/// How many code spans of a sentence are compared.
const MAX_CODE_SPANS: usize = 20;

pub struct Pair<'a> {
    pub old: &'a Wording,
    pub new: &'a Wording,
    /// Of the gate's findings about either.
    pub classes: Vec<Class>,
    pub is_in_place: bool,
    /// The new sentence is in the block that the rule's own became.
    pub is_in_its_block: bool,
    pub has_same_leads: bool,
    /// Every term of the new sentence stood in the blocks that changed, as when two rules are merged.
    pub says_nothing_new: bool,
    /// Some other new sentence about the same thing may hold a ban, as when the rule was split.
    pub may_forbid_elsewhere: bool,
    /// The new sentences under the rule's own lead-ins that share a term with it.
    pub siblings: Vec<&'a Wording>,
}

/// These read as versions, but name hosts.
fn addresses(sentence: &Wording) -> impl Iterator<Item = Ipv4Addr> {
    sentence
        .text
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .filter_map(|it| it.trim_end_matches('.').parse().ok())
}

impl Pair<'_> {
    /// Any of these keeps the rule from being called kept, unless that is certain.
    pub fn signs_of_loss(&self) -> [(&'static str, bool); 10] {
        let Self { old, new, .. } = self;
        let limits = |it: &Wording| it.count(|role| matches!(role, Role::Condition | Role::Exception));
        let only_in = |one: &Wording, other: &Wording| one.terms.iter().filter(|term| !other.knows(**term)).count();
        let (gone, come) = (only_in(old, new), only_in(new, old));
        let order =
            |it: &Wording| Vec::from_iter(it.tokens.iter().filter(|token| token.is_content()).map(|token| token.term));
        let is_number = |class: &Class| matches!(class, Class::Number | Class::Unit | Class::Precision);
        [
            ("negation_lost", old.is_negative() && !new.may_be_negative()),
            ("negation_gained", new.is_negative() && !old.may_be_negative()),
            ("hedged", new.hedges() > old.hedges()),
            ("limited", limits(new) > limits(old)),
            ("gate_objects", self.classes.iter().any(|class| class.is_about_meaning())),
            ("number_lost", self.classes.iter().any(is_number)),
            ("only_shortened", gone > 0 && come == 0),
            // "in production code" narrows a rule, and so may any word or two.
            ("few_words_added", gone == 0 && (1..=MAX_SMALL_CHANGE).contains(&come)),
            ("few_words_replaced", (1..=2).contains(&gone) && (1..=2).contains(&come)),
            ("reordered", old.terms == new.terms && order(old) != order(new)),
        ]
    }

    /// Whether it gained words that cancel a rule, or all its terms stand beside a new way out, as in "or don't".
    pub fn may_be_taken_back(&self) -> bool {
        let Self { old, new, .. } = self;
        let alternatives = |it: &Wording| it.text.matches(" or ").count();
        let has_a_way_out = negations(new) > negations(old) || alternatives(new) > alternatives(old);
        RETIRED.is_in(&new.text) && !RETIRED.is_in(&old.text)
            || new.struck.is_some() && old.struck.is_none()
            || has_a_way_out && old.terms.iter().all(|term| new.has(*term))
    }

    /// The answer, if the words alone give it.
    pub fn certain_fate(&self, reader: &mut Reader) -> Option<LossKind> {
        let [old_words, new_words] = [self.old, self.new].map(|it| bare_words(&it.text));
        let [old_words, new_words] =
            [&old_words, &new_words].map(|words| Vec::from_iter(words.iter().map(String::as_str)));
        let runs = changed_runs(&old_words, &new_words);
        let is_a_clause = is_a_clause_of(&old_words, &new_words);
        let is_kept = self.is_retyped_or_widened(&old_words, &new_words, &runs)
            || self.is_strengthened(&old_words, &new_words, &runs)
            || self.is_respelled(&old_words, &new_words, &runs)
            || self.has_gained_a_reason(&old_words, &new_words)
            || is_a_clause && self.says_nothing_new;
        let is_kept = is_kept && self.keeps_its_sign() || self.is_split(&old_words) || self.is_spelled_out(&old_words);
        if self.is_in_place && self.has_same_leads && reversal::is_plain(self.old, self.new, [&old_words, &new_words]) {
            return Some(LossKind::Changed);
        }
        let has_other_code = self.has_other_code();
        let is_struck = self.new.struck.is_some() && self.old.struck.is_none();
        if is_kept && !has_other_code && !is_struck && self.has_same_leads && !self.classes.contains(&Class::Swap) {
            return Some(LossKind::Kept);
        }
        if (self.is_in_its_block || self.old.terms == self.new.terms) && self.is_reversed(&runs) {
            return Some(LossKind::Changed);
        }
        // A clause that is new, such as "; hotfixes are exempt", may take back what the rule says.
        if is_a_clause && !self.says_nothing_new || has_other_code {
            return Some(LossKind::Reworded);
        }
        let kinds = replaced_values(reader, &self.old.text, &self.new.text).filter(|_| self.is_in_place)?;
        let is_amount = |kind: &ValueKind| kind.is_numeric() || *kind == ValueKind::Date;
        let has_other_host = addresses(self.old).ne(addresses(self.new));
        let is_limit = self.old.count(|role| matches!(role, Role::Bound(_) | Role::TrailingBound(_))) > 0;
        Some(match (kinds.iter().all(is_amount) && !has_other_host, self.old.force == Force::Firm, is_limit) {
            (true, true, true) => LossKind::Changed,
            // "18 or later" mostly follows the code.
            (true, false, true) if self.old.count(|role| matches!(role, Role::Bound(_))) > 0 => LossKind::Changed,
            // In a mere instruction, such as which port to use, a new number is an update.
            (true, false, false) if !self.classes.iter().any(|class| class.is_about_meaning()) => LossKind::Updated,
            // Another name may follow the code, or may turn the rule round.
            _ => LossKind::Reworded,
        })
    }

    /// Whether a code span has the same letters and other signs, as `a != b` and `a = b` have.
    fn has_other_code(&self) -> bool {
        let spans =
            |it: &Wording| Vec::from_iter(it.text.split('`').skip(1).step_by(2).take(MAX_CODE_SPANS).map(one_line));
        let letters = |code: &str| code.replace(|c: char| !c.is_alphanumeric(), "");
        let (old, new) = (spans(self.old), spans(self.new));
        let mut gone = old.iter().filter(|code| !new.contains(code));
        gone.any(|code| new.iter().any(|other| letters(other) == letters(code)))
    }

    /// A ban that rested on a mark or a lead-in alone must not have lost it, and nothing else may have gained one.
    fn keeps_its_sign(&self) -> bool {
        if self.old.is_negative() { self.new.is_negative() } else { !self.new.is_forbidden }
    }

    fn is_reversed(&self, runs: &[(Range<usize>, Range<usize>)]) -> bool {
        let Self { old, new, .. } = self;
        let is_small = runs.iter().map(|(gone, _)| gone.len()).sum::<usize>() <= MAX_SMALL_CHANGE
            && runs.iter().map(|(_, come)| come.len()).sum::<usize>() <= MAX_SMALL_CHANGE;
        let reverses = |class: &Class| class.is_about_meaning() && *class != Class::Condition;
        let has_dropped_its_ban = old.force == Force::Firm && old.is_negative() && !new.may_be_negative();
        is_small && self.classes.iter().any(reverses)
            || has_dropped_its_ban && old.terms.len() <= MAX_SIMPLE_TERMS && !self.may_forbid_elsewhere
    }

    /// Whether only its words of command changed, and to none that are weaker: "should" to "must".
    fn is_strengthened(&self, old_words: &[&str], new_words: &[&str], runs: &[(Range<usize>, Range<usize>)]) -> bool {
        let [(gone, come)] = runs else { return false };
        let (from, to) = (old_words[gone.clone()].join("_"), new_words[come.clone()].join("_"));
        // "Not always" and "if it always fails" ask for less.
        let may_weaken = to == "always" && (self.old.is_negative() || come.start > 1);
        let has = |entries: &str, entry: &str| entries.split_whitespace().any(|it| it == entry);
        let mut groups = STRENGTHENINGS.groups().filter_map(|group| group.split_once('>'));
        let is_firmer = groups.any(|(weak, firm)| has(weak, &from) && has(firm, &to));
        !may_weaken && (is_firmer || gone.end == 0 && to == "always")
    }

    /// Whether one plain word had a letter doubled or undoubled, two letters swapped or, if it is long, one put in.
    fn is_respelled(&self, old_words: &[&str], new_words: &[&str], runs: &[(Range<usize>, Range<usize>)]) -> bool {
        let [(gone, come)] = runs else { return false };
        let ([from], [to]) = (&old_words[gone.clone()], &new_words[come.clone()]) else { return false };
        let is_plain = |it: &Wording, word: &str| {
            (5..30).contains(&word.len())
                && word.bytes().all(|letter| letter.is_ascii_lowercase())
                && it
                    .tokens
                    .iter()
                    .any(|token| token.role == Role::Word && it.text.get(token.span.clone()) == Some(word))
                && !it.text.split('`').skip(1).step_by(2).any(|code| code.contains(word))
        };
        if !is_plain(self.old, from) || !is_plain(self.new, to) || from[..1] != to[..1] {
            return false;
        }
        let [mut old, mut new] = [from, to].map(|word| word.as_bytes().to_vec());
        let is_filled_in = old.len() >= 7 && new.len() > old.len() && old.last() == new.last();
        let is_swapped = old.len() == new.len() && strsim::levenshtein(from, to) == 2;
        old.dedup();
        new.dedup();
        strsim::osa_distance(from, to) == 1 && (old == new || is_swapped || is_filled_in)
    }

    /// Whether a reason, such as "because" and a plain statement, follows its very words.
    fn has_gained_a_reason(&self, old_words: &[&str], new_words: &[&str]) -> bool {
        let reason = match new_words.strip_prefix(old_words) {
            Some(["," | ";" | "—" | "-", reason @ ..]) => reason,
            // "Never skip a test because it is slow" bans only that excuse.
            Some(reason) if !self.old.is_negative() => reason,
            _ => return false,
        };
        let text = reason.get(1..).unwrap_or_default().join(" ");
        is_a_reason(reason)
            && !text.contains([',', ';', '(', '—'])
            && !LIMITING.iter().chain([&RETIRED]).any(|list| list.is_in(&text))
            && self.new.hedges() == self.old.hedges()
    }

    /// Whether a ban on a list is now one ban for each member: "Never log tokens" and "Never log passwords".
    fn is_spelled_out(&self, old_words: &[&str]) -> bool {
        let members = Vec::from_iter(old_words.split(|word| matches!(*word, "," | "or")).filter(|it| !it.is_empty()));
        let [first, others @ ..] = &members[..] else { return false };
        let bans = self.siblings.iter().filter(|new| new.is_negative() && new.struck.is_none());
        let bans = Vec::from_iter(bans.map(|new| bare_words(&new.text)));
        let stands = |start: &[&str], end: &[&str]| bans.iter().any(|ban| ban.iter().eq(start.iter().chain(end)));
        old_words.contains(&"or")
            && negations(self.old) == 1
            && self.old.count(|role| matches!(role, Role::Condition | Role::Exception | Role::Only | Role::Order(_)))
                == 0
            && stands(first, &[])
            && (first.len().saturating_sub(MAX_SMALL_CHANGE).max(1)..first.len())
                .any(|shared| others.iter().all(|member| stands(&first[..shared], member)))
    }

    /// Whether each of the rule's clauses is a sentence of its own now, word for word.
    fn is_split(&self, old_words: &[&str]) -> bool {
        let parts: Vec<_> = self.siblings.iter().map(|new| (bare_words(&new.text), *new)).collect();
        let (mut rest, mut is_banning) = (old_words, false);
        while !rest.is_empty() {
            let opens = |words: &[String]| rest.get(..words.len()).is_some_and(|start| start == words);
            let found = parts.iter().filter(|(words, _)| !words.is_empty() && opens(words));
            let Some((words, part)) = found.max_by_key(|(words, _)| words.len()) else { return false };
            // In "Never push to main and skip the hooks", the ban covers both.
            let loses_a_ban = is_banning && !part.is_negative() || part.is_forbidden != self.old.is_forbidden;
            if loses_a_ban || words.len() == old_words.len() {
                return false;
            }
            (rest, is_banning) = match &rest[words.len()..] {
                [";", rest @ ..] | rest @ [] => (rest, false),
                [",", "and", rest @ ..] | ["and", rest @ ..] => (rest, part.is_negative()),
                _ => return false,
            };
        }
        // A condition or an order of steps may have covered every clause.
        self.old.count(|role| matches!(role, Role::Condition | Role::Exception | Role::Only | Role::Order(_))) == 0
    }

    /// Whether the new sentence has the rule's very words in their order, and adds at most further members of a list:
    /// "Never log tokens" in "Never log tokens or cookies".
    fn is_retyped_or_widened(
        &self,
        old_words: &[&str],
        new_words: &[&str],
        runs: &[(Range<usize>, Range<usize>)],
    ) -> bool {
        let joins = |word: &&str| *word == "," || CONJUNCTIONS.contains(word);
        let are_members = |run: &[&str]| {
            (run.first().is_some_and(joins) || run.last().is_some_and(joins))
                && run.split(joins).all(|member| member.len() <= MAX_SMALL_CHANGE)
                // "or staging on Fridays" limits the other members too.
                && !run.iter().any(|word| [&PREPOSITIONS, &RETIRED, &JOINTLY].iter().any(|list| list.contains(word)))
                // A run that opens the sentence may be "On Fridays,".
                && !std::ptr::eq(run.as_ptr(), new_words.as_ptr())
        };
        // A run such as ", on Fridays" is no member if no "and" or "or" is to come, or if commas set it apart.
        let last_conjunction = new_words.iter().rposition(|word| CONJUNCTIONS.contains(word));
        let is_in_a_list = |come: &Range<usize>| {
            let is_an_aside = matches!(new_words[come.clone()], [",", .., ","])
                && new_words.get(come.end).is_none_or(|next| !CONJUNCTIONS.contains(next));
            last_conjunction >= Some(come.start) && !is_an_aside
        };
        let is_harmless = |(gone, come): &(Range<usize>, Range<usize>)| {
            old_words[gone.clone()].iter().all(|word| *word == ",")
                && (come.is_empty() || are_members(&new_words[come.clone()]) && is_in_a_list(come))
        };
        let operators =
            |it: &Wording| it.count(|role| !matches!(role, Role::Word | Role::Name | Role::Value(_) | Role::And));
        // One more member widens a ban or a list of duties. But "or" gives an order a way out, and after "and" a ban
        // may hold only for both at once.
        let narrowing = if self.old.is_negative() { "and" } else { "or" };
        let ways_out = |words: &[&str]| words.iter().filter(|word| **word == narrowing).count();
        runs.is_empty()
            || runs.iter().all(is_harmless)
                && operators(self.old) == operators(self.new)
                && ways_out(old_words) == ways_out(new_words)
                && self.old.count(|role| matches!(role, Role::Exception | Role::Only | Role::Condition)) == 0
                && !self.classes.contains(&Class::Condition)
    }
}

/// Whether the rule stands whole in the new sentence, joined to other orders as two merged rules are.
fn is_a_clause_of(old: &[&str], new: &[&str]) -> bool {
    let Some(start) = new.windows(old.len().max(1)).position(|run| run == old) else { return false };
    let (before, after) = (&new[..start], &new[start + old.len()..]);
    let is_opened = matches!(before, [] | [.., ";" | "and"]);
    let is_closed = match after {
        [] | [";" | "and", ..] | [",", "and", ..] => true,
        [",", next, ..] => NEGATIONS.contains(next),
        _ => false,
    };
    let rest = [before, after].concat().join(" ");
    is_opened && is_closed && !LIMITING.iter().any(|list| list.is_in(&rest))
}

/// Without markup, quotation marks and emoji. A comma or semicolon is a word of its own. Case tells apart two flags or paths, and nothing else.
fn bare_words(text: &str) -> Vec<String> {
    let text =
        text.replace(['`', '\'', '’', '"', '“', '”'], "").replace("**", "").replace(", ", " , ").replace("; ", " ; ");
    let is_dressing = |c: char| matches!(c, '*' | '_' | '.' | ':' | '!') || c >= '\u{2600}' && !c.is_alphanumeric();
    let words = text
        .split_whitespace()
        .map(|word| word.trim_end_matches(is_dressing).trim_start_matches(|c| c != '.' && is_dressing(c)));
    let cased = |word: &str| if word.starts_with(['-', '/', '$']) { word.to_owned() } else { word.to_lowercase() };
    words.filter(|word| !word.is_empty()).map(cased).collect()
}
