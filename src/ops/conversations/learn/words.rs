//! The words of a typed sentence, each with the lists of the lexicon that have it.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use foldhash::HashMap;

use crate::text::lexicon::{CLAIMS, PROMPTS, RULES, SEARCH, WordList, is_unspaced};

/// How many words the longest phrase of the lists has.
const MAX_PHRASE: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    LeadIn,
    Subject,
    Asking,
    Verb,
    Talk,
    TaskVerb,
    Negation,
    Standing,
    Outright,
    Remember,
    MemoryPlace,
    Condition,
    Question,
    Pointing,
    Filler,
    Vague,
    Chore,
    JobVerb,
    JobNoun,
    Direction,
    /// A common word of another language, and none of English.
    Foreign,
    OpensPhrase,
}

static LISTS: [(Class, WordList); 24] = [
    (Class::LeadIn, PROMPTS.list("lead_ins")),
    (Class::Subject, PROMPTS.list("subjects")),
    (Class::Asking, PROMPTS.list("asking")),
    (Class::Verb, PROMPTS.list("typed_verbs")),
    (Class::Verb, RULES.list("verbs")),
    (Class::Verb, RULES.list("verbs_or_nouns")),
    (Class::Talk, PROMPTS.list("talk_verbs")),
    (Class::TaskVerb, PROMPTS.list("task_verbs")),
    (Class::Negation, PROMPTS.list("negations")),
    (Class::Standing, PROMPTS.list("standing")),
    (Class::Outright, PROMPTS.list("outright")),
    (Class::Remember, PROMPTS.list("remember")),
    (Class::MemoryPlace, PROMPTS.list("memory_places")),
    (Class::Condition, PROMPTS.list("conditions")),
    (Class::Question, PROMPTS.list("question_words")),
    (Class::Pointing, PROMPTS.list("pointing")),
    (Class::Filler, PROMPTS.list("fillers")),
    (Class::Filler, RULES.list("function_words")),
    (Class::Filler, SEARCH.list("common")),
    (Class::Vague, PROMPTS.list("vague_nouns")),
    (Class::Chore, PROMPTS.list("chores")),
    (Class::JobVerb, PROMPTS.list("job_verbs")),
    (Class::JobNoun, PROMPTS.list("job_nouns")),
    (Class::Direction, PROMPTS.list("directions")),
];
static SAME_VERBS: WordList = PROMPTS.list("same_verbs");
static SAME_WORDS: WordList = PROMPTS.list("same_words");
static OPPOSITES: [WordList; 2] = [PROMPTS.list("opposites"), CLAIMS.list("opposites")];
static COMMONEST: WordList = SEARCH.list("commonest");

/// A group of opposites, and a place in it.
pub type Side = (usize, usize);

#[derive(Debug, Clone, Copy, Default)]
struct Known {
    classes: u32,
    as_verb: Option<&'static str>,
    as_noun: Option<&'static str>,
    side: Option<Side>,
}

impl Known {
    fn is(self, class: Class) -> bool {
        self.classes & 1 << class as u32 != 0
    }

    fn add(&mut self, class: Class) {
        self.classes |= 1 << class as u32;
    }
}

/// All the lists as one table, so that a word is looked up once.
static TABLE: LazyLock<HashMap<&'static str, Known>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Known>::default();
    for (class, list) in &LISTS {
        list.iter().for_each(|entry| table.entry(entry).or_default().add(*class));
    }
    for entry in COMMONEST.iter() {
        let known = table.entry(entry).or_default();
        if known.classes == 0 {
            known.add(Class::Foreign);
        }
    }
    let with_first = |group: &'static str| group.split_whitespace().map(|word| (word, group.split(' ').next()));
    for (word, first) in SAME_VERBS.groups().flat_map(with_first) {
        table.entry(word).or_default().as_verb = first;
    }
    for (word, first) in SAME_WORDS.groups().flat_map(with_first) {
        table.entry(word).or_default().as_noun = first;
    }
    for (group, sides) in OPPOSITES.iter().flat_map(WordList::groups).enumerate() {
        for (side, words) in sides.split_whitespace().enumerate() {
            words.split('/').for_each(|word| _ = table.entry(word).or_default().side.get_or_insert((group, side)));
        }
    }
    let phrases = table.keys().flat_map(|entry| entry.match_indices('_').map(|(at, _)| &entry[..at]));
    for opening in Vec::from_iter(phrases) {
        table.entry(opening).or_default().add(Class::OpensPhrase);
    }
    table
});

fn known(entry: &str) -> Known {
    TABLE.get(entry).copied().unwrap_or_default()
}

/// A word, a name such as `docs/setup.md`, or a phrase of the lexicon.
#[derive(Debug, Clone)]
pub struct Word {
    /// As the lists have it.
    pub text: String,
    pub span: Range<usize>,
    known: Known,
}

impl Word {
    fn new(text: String, span: Range<usize>) -> Self {
        Self { known: known(&text), text, span }
    }

    pub fn is(&self, class: Class) -> bool {
        self.known.is(class)
    }

    pub fn side(&self) -> Option<Side> {
        self.known.side
    }

    /// The one name of all the verbs that mean the same.
    pub fn as_verb(&self) -> &str {
        self.known.as_verb.unwrap_or(&self.text)
    }

    /// "add" for "adding".
    pub fn without_ing(&self) -> Option<Self> {
        let base = self.text.strip_suffix("ing").filter(|base| base.len() > 1 && base.is_ascii())?;
        let forms = [base.to_owned(), format!("{base}e"), base[..base.len() - 1].to_owned()];
        forms.into_iter().map(|form| Self::new(form, self.span.clone())).find(|word| word.is(Class::Verb))
    }

    /// The one form of its plural, its "-ing" form and its synonyms.
    pub fn stem(&self) -> Self {
        let text = self.text.as_str();
        let singular: Cow<str> = match text.strip_suffix('s') {
            Some(rest) if rest.len() > 3 && rest.ends_with("ie") => format!("{}y", &rest[..rest.len() - 2]).into(),
            Some(rest) if ["che", "she", "xe"].iter().any(|end| rest.ends_with(end)) => rest[..rest.len() - 1].into(),
            Some(rest) if rest.len() > 1 && !rest.ends_with('s') => rest.into(),
            _ => text.into(),
        };
        let singular = text.strip_suffix(".md").map_or(singular, Cow::from);
        let same = known(&singular).as_noun.map_or(singular, Cow::from);
        self.without_ing().unwrap_or_else(|| Self::new(same.into_owned(), self.span.clone()))
    }
}

/// Addresses are left out. A script without spaces gives its phrases of the lexicon, and pairs of its other characters.
pub fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::<Word>::new();
    let mut at = 0;
    while let Some(start) = text[at..].find(char::is_alphanumeric).map(|skipped| at + skipped) {
        let rest = &text[start..];
        if rest.starts_with("http://") || rest.starts_with("https://") {
            at = start + rest.find(char::is_whitespace).unwrap_or(rest.len());
        } else if rest.starts_with(is_unspaced) {
            at = start + rest.find(|c| !is_unspaced(c)).unwrap_or(rest.len());
            add_unspaced(&mut words, text, start..at);
        } else {
            at = start + word_length(rest);
            let mut word = text[start..at].to_lowercase();
            word.retain(|c| !matches!(c, '\'' | '’'));
            words.push(Word::new(word, start..at));
        }
    }
    join_phrases(text, words)
}

fn word_length(text: &str) -> usize {
    let is_letter = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let ends = |(at, c): &(usize, char)| {
        let is_joint = matches!(c, '.' | '/' | '_' | '-' | '\'' | '’');
        !(is_letter(*c) || is_joint && text[at + c.len_utf8()..].starts_with(is_letter))
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn add_unspaced(words: &mut Vec<Word>, text: &str, run: Range<usize>) {
    let bounds = Vec::from_iter(text[run.clone()].char_indices().map(|(at, _)| run.start + at).chain([run.end]));
    let span = |from: usize, length: usize| Some(bounds[from]..*bounds.get(from + length)?);
    let mut from = 0;
    while from + 1 < bounds.len() {
        let is_listed = |length: &usize| span(from, *length).is_some_and(|span| known(&text[span]).classes != 0);
        let listed = (1..=MAX_PHRASE).rev().find(is_listed);
        words.extend(span(from, listed.unwrap_or(2)).map(|span| Word::new(text[span.clone()].to_owned(), span)));
        from += listed.unwrap_or(1);
    }
}

fn join_phrases(text: &str, mut words: Vec<Word>) -> Vec<Word> {
    let mut at = 0;
    while at < words.len() {
        let (mut phrase, mut longest) = (words[at].is(Class::OpensPhrase).then(|| words[at].clone()), None);
        for (last, next) in words.iter().enumerate().skip(at + 1) {
            let Some(open) = phrase.filter(|open| text.get(open.span.end..next.span.start) == Some(" ")) else { break };
            let longer = Word::new(format!("{}_{}", open.text, next.text), open.span.start..next.span.end);
            if longer.known.classes & !(1 << Class::OpensPhrase as u32) != 0 || longer.known.as_noun.is_some() {
                longest = Some((last, longer.clone()));
            }
            phrase = Some(longer).filter(|longer| longer.is(Class::OpensPhrase));
        }
        if let Some((last, phrase)) = longest {
            words.splice(at..=last, [phrase]);
        }
        at += 1;
    }
    words
}
