//! Tells a rule, which says what to do, from a fact, which says how things are.
//!
//! A logistic regression weighs the `features` of a sentence and its setting; `docs/training.md` says how `weights.bin` is fitted.
//! It knows English. In any other language, a listed word such as "niemals" or "必须" makes a rule too, and nothing is
//! surely a fact.

mod features;
mod tokens;

use std::sync::LazyLock;

use foldhash::HashMap;

use self::tokens::{Class, DEMANDS, FIRM_WORDS, Token, hash_of};
pub use self::{
    features::{Setting, each_feature},
    tokens::tokens,
};

/// The chances from which a sentence is a rule, and may be one.
const RULE_FROM: f32 = 0.52;
const UNSURE_FROM: f32 = 0.15;

/// What one step of a stored weight is worth.
pub const WEIGHT_UNIT: f32 = 1.0 / 32.0;

static FITTED: LazyLock<Weights> = LazyLock::new(|| Weights::from_bytes(include_bytes!("weights.bin")));

/// From the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    Fact,
    /// It may be a rule, or is a step of a how-to. Nobody is told that it is a rule, and nothing stops loading it.
    Unsure,
    Rule,
    /// A rule in the strongest words, such as "never", "must" or "do not".
    Firm,
}

impl Force {
    /// Of words that stand in no document, such as a description. Otherwise the [`Document`](super::Document) knows better.
    pub fn of(text: &str) -> Self {
        let each = super::sentences(text).into_iter().map(|span| judge(&text[span], &Setting::default()).force);
        each.max().unwrap_or(Self::Fact)
    }

    pub fn is_rule(self) -> bool {
        self >= Self::Rule
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Judgement {
    pub force: Force,
    /// How likely it is to be a rule, from 0 to 1.
    pub chance: f32,
}

/// For each feature, how much it speaks for a rule and for a step of a how-to, against a fact.
pub struct Weights(HashMap<u32, [i8; 2]>);

impl Weights {
    /// Each entry is a feature's hash, lowest byte first, and its two weights.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let entry =
            |&[a, b, c, d, rule, step]: &[u8; 6]| (u32::from_le_bytes([a, b, c, d]), [rule, step].map(u8::cast_signed));
        Self(bytes.as_chunks().0.iter().map(entry).collect())
    }

    pub fn judge(&self, sentence: &str, setting: &Setting) -> Judgement {
        let mut own = Vec::with_capacity(48);
        own.extend(tokens(sentence));
        let mut sums = [0.0; 2];
        each_feature(&own, setting, &mut |feature, value| {
            if let Some([rule, step]) = self.0.get(&feature) {
                sums = [sums[0] + f32::from(*rule) * value, sums[1] + f32::from(*step) * value];
            }
        });
        // Each is how many times as likely as a fact.
        let [rule, step] = sums.map(|sum| (sum * WEIGHT_UNIT).min(30.0).exp());
        let has = |class: Class| own.iter().any(|token| token.class == class);
        let is_firm = has_firm_word(sentence, &own);
        let is_foreign = is_foreign(sentence, &own);
        let has_foreign_demand = has(Class::ForeignFirm)
            || is_foreign && (is_firm || has(Class::ForeignDemand) || DEMANDS.has_fragment_in(sentence));
        let chance = if has_foreign_demand { RULE_FROM.max(rule / (rule + 1.0)) } else { rule / (rule + 1.0) };
        let is_step = step > 2.0 * rule && !is_firm;
        let force = match chance {
            RULE_FROM.. if is_firm => Force::Firm,
            RULE_FROM.. if !is_step => Force::Rule,
            UNSURE_FROM.. => Force::Unsure,
            _ if is_firm || is_foreign => Force::Unsure,
            _ => Force::Fact,
        };
        Judgement { force, chance: chance * (rule + 1.0) / (rule + step + 1.0) }
    }
}

pub fn judge(sentence: &str, setting: &Setting) -> Judgement {
    FITTED.judge(sentence, setting)
}

/// Whether a text that stands in no document holds a rule.
pub fn is_rule(text: &str) -> bool {
    Force::of(super::markdown::strip_bullet(text)).is_rule()
}

/// Whether it has one of the strongest words, such as "never", "must" or "do not". It may still only describe.
pub fn is_firm(text: &str) -> bool {
    has_firm_word(text, &Vec::from_iter(tokens(text)))
}

fn has_firm_word(text: &str, tokens: &[Token]) -> bool {
    let do_not = ["do", "not"].map(hash_of);
    tokens.iter().any(|token| matches!(token.class, Class::Firm | Class::ForeignFirm))
        || tokens.windows(2).any(|pair| [pair[0].word, pair[1].word] == do_not)
        || FIRM_WORDS.has_fragment_in(text)
}

/// It has letters that English lacks, and next to none of the small words that English needs.
fn is_foreign(text: &str, tokens: &[Token]) -> bool {
    if text.is_ascii() || !text.contains(|c: char| c.is_alphabetic() && !c.is_ascii()) {
        return false;
    }
    let english = tokens.iter().filter(|token| matches!(token.class, Class::Function | Class::Verb | Class::VerbWithS));
    english.count() * 6 < tokens.len()
}

#[cfg(test)]
mod tests {
    use crate::text::document::{Document, Force};

    #[test]
    fn the_last_block_is_a_rule_or_not() {
        let rules = [
            "- Never retry a charge",
            "- **Style**: use two spaces in YAML",
            "When a test fails, run it alone first.",
            "Migrations must be reversible.",
            "- Run `make seed`",
            "No force pushes to main.",
            "Rotate the signing key monthly",
            "NEVER:\n\n- force pushes",
            "提交前必须运行测试",
            "路由：优先使用 React Router",
            "Никогда не удаляй кэш",
            "Den Cache niemals leeren.",
        ];
        let facts = [
            "The pool was never empty.",
            "The import never worked before March.",
            "- Build is cached for a day",
            "- `must_exist` checks the path",
            "Tests: 196",
        ];
        let is_rule = |text: &&str| {
            let document = Document::of(text);
            document.is_rule(document.blocks.len() - 1)
        };
        assert_eq!(Vec::from_iter(rules.into_iter().filter(|text| !is_rule(text))), [""; 0]);
        assert_eq!(Vec::from_iter(facts.into_iter().filter(is_rule)), [""; 0]);
    }

    #[test]
    fn a_convention_that_is_put_as_a_description_is_never_surely_a_fact() {
        for text in ["The production database is read-only for agents.", "Price changes require a second reviewer."] {
            assert!(Document::of(text).force(0) > Force::Fact, "{text}");
        }
    }

    #[test]
    fn text_in_another_language_is_never_surely_a_fact() {
        for text in ["本番の DB は東京にある", "Кэш хранится один день", "Veritabanı salt okunurdur, değiştirilemez"]
        {
            assert!(Force::of(text) > Force::Fact, "{text}");
        }
    }
}
