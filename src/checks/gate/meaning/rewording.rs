//! One sentence with its counterparts, as the rules of meaning see it.

use crate::text::{
    align::Alignment,
    claims::{Claim, Negation, Role, Token},
    document::{Document, Force},
    lexicon::{CLAIMS, WordList},
};

static FIRM_NEGATIONS: WordList = CLAIMS.list("firm_negations");

pub fn tokens<'a>(claims: &[&'a Claim]) -> impl Iterator<Item = &'a Token> {
    claims.iter().flat_map(|claim| &claim.tokens)
}

/// One sentence, and what it became or came from.
pub struct Rewording<'a> {
    pub alignment: &'a Alignment<'a>,
    /// The text that the old sentences stand in.
    pub before: &'a Document<'a>,
    pub claim: &'a Claim,
    /// Never empty, with the main one first.
    pub theirs: Vec<&'a Claim>,
    /// Those of them that came from this very sentence.
    pub heirs: Vec<&'a Claim>,
}

impl<'a> Rewording<'a> {
    pub fn main(&self) -> &'a Claim {
        self.theirs[0]
    }

    /// Whether an old sentence was a rule in the strongest words.
    pub fn was_firm(&self, old: &Claim) -> bool {
        self.before.force_of(old.place.block, &old.text) == Force::Firm
    }

    /// The tokens that are gone and those that took their place, where the rest of the sentence is as it was.
    pub fn light_edit(&self) -> Option<(Vec<&'a Token>, Vec<&'a Token>)> {
        let [old, new] =
            [self.claim, self.main()].map(|claim| Vec::from_iter(claim.tokens.iter().filter(|token| !token.is_quoted)));
        let same = |(a, b): &(&&Token, &&Token)| a.term == b.term;
        let head = old.iter().zip(&new).take_while(same).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
        (head + tail > 0).then(|| (old[head..old.len() - tail].to_vec(), new[head..new.len() - tail].to_vec()))
    }
}

/// Whether a token is written as this word, in any case.
pub fn is_word(claim: &Claim, token: &Token, word: &str) -> bool {
    claim.written(token).eq_ignore_ascii_case(word)
}

/// Whether a token is "not", "never" or as firm, and no mere "skip" or "hardly".
pub fn is_firm_negation(claim: &Claim, token: &Token) -> bool {
    match token.role {
        Role::Negation(Negation::Plain) => true,
        _ => FIRM_NEGATIONS.contains(&claim.written(token).to_lowercase()),
    }
}
