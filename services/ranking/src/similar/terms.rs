//! Splits text into the terms of the product index.

use regex::{Matches, Regex};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

/// A term is a run of letters or of digits, so that `564XL` matches `564`. In a script without spaces it is one
/// character, and the pairs of terms then stand in for words.
const TERM: &str = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{L}\p{M}--\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+|[0-9]+";

/// tantivy's own `RegexTokenizer` clones its expression for each text, and so builds the automaton again each time.
#[derive(Clone)]
pub struct Terms {
    pattern: Regex,
    token: Token,
}

pub struct TermStream<'a> {
    matches: Matches<'a, 'a>,
    token: &'a mut Token,
}

impl Default for Terms {
    fn default() -> Self {
        Self { pattern: Regex::new(TERM).expect("the pattern is valid"), token: Token::default() }
    }
}

impl Tokenizer for Terms {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        self.token.reset();
        TermStream { matches: self.pattern.find_iter(text), token: &mut self.token }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        let Some(term) = self.matches.next() else { return false };
        term.as_str().clone_into(&mut self.token.text);
        self.token.offset_from = term.start();
        self.token.offset_to = term.end();
        self.token.position = self.token.position.wrapping_add(1);
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_part_from_letters_and_each_han_character_is_a_term() {
        let mut terms = Vec::new();
        Terms::default()
            .token_stream("HP 564XL, café 茶碗")
            .process(&mut |token| terms.push(token.text.clone()));
        assert_eq!(terms, ["HP", "564", "XL", "café", "茶", "碗"]);
    }
}
