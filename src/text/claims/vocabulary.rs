//! The lexicon, built once into tables.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::{Bound, Duty, Negation, Order, Role};
use crate::{
    sys::order::OrderBy,
    text::{
        lexicon::{CLAIMS, WordList},
        note::words::Analyser,
        similarity::Term,
    },
};

pub static BEFORE_TOOL: WordList = CLAIMS.list("before_tool");

static ROLES: [(Role, WordList); 22] = [
    (Role::Negation(Negation::Plain), CLAIMS.list("negations")),
    (Role::Negation(Negation::Implied), CLAIMS.list("implied_negations")),
    (Role::Duty(Duty::Must), CLAIMS.list("must")),
    (Role::Duty(Duty::Should), CLAIMS.list("should")),
    (Role::Duty(Duty::Hedged), CLAIMS.list("hedges")),
    (Role::Duty(Duty::Usual), CLAIMS.list("habits")),
    (Role::Duty(Duty::May), CLAIMS.list("permissions")),
    (Role::Bound(Bound::AtLeast), CLAIMS.list("at_least")),
    (Role::Bound(Bound::AtMost), CLAIMS.list("at_most")),
    (Role::Bound(Bound::Above), CLAIMS.list("above")),
    (Role::Bound(Bound::Below), CLAIMS.list("below")),
    (Role::TrailingBound(Bound::AtLeast), CLAIMS.list("or_more")),
    (Role::TrailingBound(Bound::AtMost), CLAIMS.list("or_less")),
    (Role::Condition, CLAIMS.list("conditions")),
    (Role::Exception, CLAIMS.list("exceptions")),
    (Role::Only, CLAIMS.list("only")),
    (Role::Order(Order::Before), CLAIMS.list("before")),
    (Role::Then, CLAIMS.list("then")),
    (Role::Order(Order::After), CLAIMS.list("after")),
    (Role::Break, CLAIMS.list("clause_breaks")),
    (Role::And, CLAIMS.list("conjunctions")),
    (Role::Filler, CLAIMS.list("fillers")),
];

#[derive(Default)]
pub struct Vocabulary {
    /// By first word: the words that follow and the role, longest phrase first.
    pub phrases: HashMap<&'static str, Vec<(Vec<&'static str>, Role)>>,
    synonyms: HashMap<Term, Term>,
    /// The group and side of each word that has opposites.
    opposites: HashMap<Term, (usize, usize)>,
    settings: HashMap<Term, (usize, usize)>,
    linking: Vec<Term>,
    units: HashMap<&'static str, &'static str>,
    pub numbers: HashMap<&'static str, u32>,
    pub unspaced_negations: Vec<&'static str>,
}

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let (mut all, analyser) = (Vocabulary::default(), Analyser::default());
    for (role, entries) in &ROLES {
        for mut words in entries.iter().map(|entry| entry.split('_')) {
            all.phrases.entry(words.next().unwrap_or_default()).or_default().push((words.collect(), *role));
        }
    }
    for phrases in all.phrases.values_mut() {
        phrases.order_by_key(|(rest, _)| std::cmp::Reverse(rest.len()));
    }
    for group in CLAIMS.list("synonyms").groups() {
        let terms: Vec<_> = group.split_whitespace().map(|word| Term::of(&analyser.stem(word))).collect();
        all.synonyms.extend(terms.iter().map(|term| (*term, terms[0])));
    }
    let sides = |list: WordList| {
        let mut table = HashMap::default();
        for (group, sides) in list.groups().enumerate() {
            for (side, words) in sides.split_whitespace().enumerate() {
                table.extend(words.split('/').map(|word| (all.term(&analyser.stem(word)), (group, side))));
            }
        }
        table
    };
    (all.opposites, all.settings) = (sides(CLAIMS.list("opposites")), sides(CLAIMS.list("environments")));
    all.linking = CLAIMS.list("linking").iter().map(|word| all.term(&analyser.stem(word))).collect();
    for group in CLAIMS.list("units").groups() {
        let name = group.split_whitespace().next().unwrap_or_default();
        all.units.extend(group.split_whitespace().map(|spelling| (spelling, name)));
    }
    for mut group in CLAIMS.list("numbers").groups().map(str::split_whitespace) {
        let value = group.next().and_then(|value| value.parse().ok());
        all.numbers.extend(group.filter_map(|word| Some((word, value?))));
    }
    all.unspaced_negations = CLAIMS.list("unspaced_negations").iter().collect();
    all
});

impl Vocabulary {
    pub fn term(&self, stem: &str) -> Term {
        let term = Term::of(stem);
        self.synonyms.get(&term).copied().unwrap_or(term)
    }

    pub fn unit(&self, word: &str) -> Option<&'static str> {
        let singular = |word: &str| self.units.get(word.strip_suffix('s').filter(|one| one.len() > 1)?);
        let find = |word: &str| self.units.get(word).or_else(|| singular(word)).copied();
        // `Mb` is a megabit and `M` a million, so case is dropped only from whole words and capitals.
        let may_fold = word.len() > 2 || (word.len() == 2 && !word.contains(char::is_lowercase));
        find(word)
            .or_else(|| if may_fold && word.contains(char::is_uppercase) { find(&word.to_lowercase()) } else { None })
    }
}

fn differ(table: &HashMap<Term, (usize, usize)>, a: Term, b: Term) -> bool {
    table.get(&a).zip(table.get(&b)).is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1)
}

impl Term {
    pub fn is_linking(self) -> bool {
        VOCABULARY.linking.contains(&self)
    }

    pub fn has_opposite(self) -> bool {
        VOCABULARY.opposites.contains_key(&self)
    }

    pub fn opposes(self, other: Self) -> bool {
        differ(&VOCABULARY.opposites, self, other)
    }

    pub fn agrees_with(self, other: Self) -> bool {
        self == other
            || VOCABULARY.opposites.get(&self).is_some_and(|side| VOCABULARY.opposites.get(&other) == Some(side))
    }

    /// Whether it names an environment or platform.
    pub fn is_setting(self) -> bool {
        VOCABULARY.settings.contains_key(&self)
    }

    pub fn is_other_setting(self, other: Self) -> bool {
        differ(&VOCABULARY.settings, self, other)
    }
}
