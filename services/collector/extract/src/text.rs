//! Small operations on text.

use std::collections::HashSet;

pub const DESCRIPTION_BYTES: usize = 10_000;
pub const ARTICLE_BYTES: usize = 200_000;

/// Returns at most the first `bytes`.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Returns at most the last `bytes`.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// Puts the text on one line with single spaces, and cuts it to `bytes`.
pub fn tidy(text: &str, bytes: usize) -> String {
    let words: Vec<_> = head(text, 4 * bytes).split_whitespace().collect();
    head(&words.join(" "), bytes).trim_end().into()
}

/// The distinct words of a name, in lower case.
#[derive(Default)]
pub struct Words(HashSet<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let name = pattern!(r"&#?[0-9A-Za-z]+;").replace_all(head(name, 400), " ");
        let words = name.split(|letter: char| !letter.is_alphanumeric());
        Self(words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect())
    }

    /// Returns a similarity from 0, with no word in common, to 1, with the same words.
    pub fn similarity(&self, other: &Self) -> f32 {
        2.0 * self.0.intersection(&other.0).count() as f32 / (self.0.len() + other.0.len()).max(1) as f32
    }
}

/// Returns whether `word` occurs with no ASCII letter or digit on either side.
pub fn contains_word(text: &str, word: &str) -> bool {
    let joins = |letter: char| letter.is_ascii_alphanumeric();
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins))
}
