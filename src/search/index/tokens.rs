//! Hands our analyser's terms to tantivy.
//!
//! The analyser depends on a note's language and counts its words, so it runs before tantivy sees the note. Its terms
//! travel as one string for each field, which costs far less than tantivy's pre-tokenized values.

use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

/// Ends a term that has a position of its own. No term holds a control character from a note.
const OWN_POSITION: u8 = 0x1e;
/// Ends a term that is another form of the one before it, such as a whole identifier after its parts.
const SAME_POSITION: u8 = 0x1f;

#[derive(Default)]
pub struct TermList(String);

impl TermList {
    pub fn push(&mut self, term: &str) {
        self.0.push_str(term);
        self.0.push(char::from(OWN_POSITION));
    }

    pub fn push_at_same_position(&mut self, term: &str) {
        self.0.push_str(term);
        self.0.push(char::from(SAME_POSITION));
    }

    /// Leaves a position empty, so that no phrase runs from one piece of text into the next.
    pub fn push_gap(&mut self) {
        self.push("");
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Reads a [`TermList`] back.
#[derive(Clone, Default)]
pub struct TermListTokenizer {
    token: Token,
}

pub struct TermListStream<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for TermListTokenizer {
    type TokenStream<'a> = TermListStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermListStream<'a> {
        self.token.position = 0;
        TermListStream { rest: text, token: &mut self.token }
    }
}

impl TokenStream for TermListStream<'_> {
    fn advance(&mut self) -> bool {
        while let Some(end) = self.rest.bytes().position(|byte| byte == OWN_POSITION || byte == SAME_POSITION) {
            let term = &self.rest[..end];
            if self.rest.as_bytes()[end] == OWN_POSITION {
                self.token.position += 1;
            }
            self.rest = &self.rest[end + 1..];
            if !term.is_empty() {
                self.token.text.clear();
                self.token.text.push_str(term);
                return true;
            }
        }
        false
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
