//! Cuts a sentence into words and marks, and gives each a rough part of speech. It runs on every sentence of every note, so
//! words are hashed as they are read and no string is made.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::text::lexicon::{RULES, WordList, is_unspaced};

static FUNCTION_WORDS: WordList = RULES.list("function_words");
static VERBS: WordList = RULES.list("verbs");
static VERBS_OR_NOUNS: WordList = RULES.list("verbs_or_nouns");
static PAST_FORMS: WordList = RULES.list("past_forms");
pub static FIRM_WORDS: WordList = RULES.list("firm_words");
pub static DEMANDS: WordList = RULES.list("demands");
static RULE_NOUNS: WordList = RULES.list("rule_nouns");
static PEOPLE: WordList = RULES.list("people");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A word such as "the", "when" or "should", which is a class of its own.
    Function,
    /// Such as "never" or "must".
    Firm,
    /// Such as "required" or "prefer".
    Demand,
    /// Those two kinds of word, in another language.
    ForeignFirm,
    ForeignDemand,
    RuleNoun,
    Person,
    Verb,
    VerbOrNoun,
    VerbWithS,
    Past,
    Ing,
    Adverb,
    Plural,
    Word,
    /// A code span, a path or an identifier.
    Code,
    Number,
    /// One character of a script without spaces.
    Character,
    /// A mark, or a word such as "and", after which a clause may start.
    Pause,
    /// Any other punctuation that is read.
    Mark,
    /// An emoji or other sign.
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub struct Token {
    /// The hash of the word in small letters, without apostrophes.
    pub word: u64,
    pub class: Class,
    pub has_capital: bool,
    pub is_shouted: bool,
}

impl Token {
    fn new(word: u64, class: Class) -> Self {
        Self { word, class, has_capital: false, is_shouted: false }
    }

    /// What it stands for in a pattern of parts of speech.
    pub fn tag(&self) -> u64 {
        match self.class {
            Class::Function | Class::Pause | Class::Mark | Class::Character => self.word,
            class => class as u64 + 1,
        }
    }
}

/// One step of FNV-1a. The weights are stored by these hashes, so it must give the same on every machine.
pub const fn mix(hash: u64, next: u64) -> u64 {
    (hash ^ next).wrapping_mul(0x0100_0000_01b3).rotate_left(23)
}

pub fn hash_of(word: &str) -> u64 {
    let start = 0xcbf2_9ce4_8422_2325;
    if word.is_ascii() {
        let letters = word.bytes().filter(|byte| *byte != b'\'');
        return letters.fold(start, |hash, byte| mix(hash, byte.to_ascii_lowercase().into()));
    }
    let letters = word.chars().filter(|c| !matches!(c, '\'' | '’')).flat_map(char::to_lowercase);
    letters.fold(start, |hash, letter| mix(hash, letter.into()))
}

/// A word in several lists has the class of the last.
static CLASSES: LazyLock<HashMap<u64, Class>> = LazyLock::new(|| {
    let lists = [
        (&PAST_FORMS, Class::Past),
        (&VERBS_OR_NOUNS, Class::VerbOrNoun),
        (&VERBS, Class::Verb),
        (&PEOPLE, Class::Person),
        (&RULE_NOUNS, Class::RuleNoun),
        (&DEMANDS, Class::Demand),
        (&FIRM_WORDS, Class::Firm),
        (&FUNCTION_WORDS, Class::Function),
    ];
    let mut classes = HashMap::default();
    for (list, class) in lists {
        for (language, words) in list.languages() {
            let class = match class {
                Class::Firm if language != "en" => Class::ForeignFirm,
                Class::Demand if language != "en" => Class::ForeignDemand,
                class => class,
            };
            classes.extend(words.split_whitespace().map(|word| (hash_of(word), class)));
        }
    }
    classes.extend(["and", "but", "so", "then", "or"].map(|word| (hash_of(word), Class::Pause)));
    classes
});

pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut rest = text;
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let (length, token) = first_token(rest);
            rest = &rest[length..];
            if token.is_some() {
                return token;
            }
        }
        None
    })
}

/// How many bytes to move on, and the token in them unless they are space or markup.
fn first_token(text: &str) -> (usize, Option<Token>) {
    let Some(first) = text.chars().next() else { return (0, None) };
    let (width, after) = (first.len_utf8(), &text[first.len_utf8()..]);
    let mark = |c: char, class| Some(Token::new(mix(0, c.into()), class));
    // A search for a closing mark is bounded, so that a line of opening ones takes linear time.
    let up_to = |closer: u8| after.bytes().take(300).position(|byte| byte == closer).map(|at| width + at + 1);
    match first {
        ' ' => (1, None),
        '`' => (up_to(b'`').unwrap_or(1), mark('`', Class::Code)),
        // The target of a wikilink is a name, whatever its words.
        '[' if after.starts_with('[') => {
            ([b'|', b']'].into_iter().filter_map(up_to).min().unwrap_or(1), mark('`', Class::Code))
        }
        ']' if after.starts_with('(') => (up_to(b')').unwrap_or(1), None),
        // The end of a label in bold parts it from what follows.
        '*' if after.starts_with("* ") => (2, mark('*', Class::Pause)),
        '-' | '–' | '—' if first == '—' || after.starts_with(' ') => (width, mark('—', Class::Pause)),
        '-' | '=' if after.starts_with('>') => (2, mark('→', Class::Pause)),
        ':' | ';' | ',' | '(' | '|' | '→' | '.' | '：' | '，' | '（' => (width, mark(first, Class::Pause)),
        ')' | '?' | '!' | '=' | '+' | '"' | '%' => (1, mark(first, Class::Mark)),
        _ if is_unspaced(first) => (width, mark(first, Class::Character)),
        _ if first.is_alphanumeric() => {
            let length = word_length(text);
            (length, Some(word_token(&text[..length])))
        }
        _ if first.is_ascii() || first.is_whitespace() || first == '\u{fe0f}' => (width, None),
        _ => (width, mark(first, Class::Symbol)),
    }
}

/// A word goes on over a hyphen, apostrophe, slash or dot that has letters on both sides.
fn word_length(text: &str) -> usize {
    let mut length = 0;
    for (at, c) in text.char_indices() {
        if c.is_ascii_alphanumeric() || !c.is_ascii() && c.is_alphanumeric() && !is_unspaced(c) {
            length = at + c.len_utf8();
        } else if at > length || !matches!(c, '-' | '\'' | '’' | '/' | '.' | '_') {
            break;
        }
    }
    length
}

fn word_token(word: &str) -> Token {
    let (hash, has_capital) = (hash_of(word), word.starts_with(char::is_uppercase));
    let is_shouted = has_capital && word.len() > 1 && !word.bytes().any(|byte| byte.is_ascii_lowercase());
    let class = CLASSES.get(&hash).copied().unwrap_or_else(|| class_by_shape(word, is_shouted));
    let is_open = matches!(class, Class::Code | Class::Number);
    Token { word: if is_open { class as u64 } else { hash }, class, has_capital, is_shouted }
}

fn class_by_shape(word: &str, is_shouted: bool) -> Class {
    let is_verb = |stem: &str| matches!(CLASSES.get(&hash_of(stem)), Some(Class::Verb | Class::VerbOrNoun));
    let is_in_a_name = |byte: u8| matches!(byte, b'/' | b'.' | b'_') || byte.is_ascii_uppercase() && !is_shouted;
    match word.as_bytes() {
        [b'0'..=b'9', ..] => Class::Number,
        [_, rest @ ..] if !word.contains('-') && rest.iter().copied().any(is_in_a_name) => Class::Code,
        [_, _, .., b'e', b'd'] => Class::Past,
        [_, _, .., b'i', b'n', b'g'] => Class::Ing,
        [_, _, .., b'l', b'y'] => Class::Adverb,
        [_, .., before, b's'] if *before != b's' => {
            let stem = &word[..word.len() - 1];
            let is_third_person = is_verb(stem) || stem.strip_suffix('e').is_some_and(is_verb) || stem.ends_with("fie");
            if is_third_person { Class::VerbWithS } else { Class::Plural }
        }
        // "Re-run", "force-push"
        _ if word.rsplit_once('-').is_some_and(|(_, last)| is_verb(last)) => Class::VerbOrNoun,
        _ => Class::Word,
    }
}
