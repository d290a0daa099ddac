//! Language tags such as `de-AT`.

use crate::{Error, Result};

const LONGEST_TAG: usize = 35;

pub fn check(tag: &str) -> Result<()> {
    let is_language =
        |part: &str| matches!(part.len(), 2 | 3) && part.bytes().all(|it| it.is_ascii_alphabetic());
    let is_plain = tag.bytes().all(|letter| letter.is_ascii_alphanumeric() || b"-_".contains(&letter));
    if is_language(language(tag)) && is_plain && tag.len() <= LONGEST_TAG {
        return Ok(());
    }
    Err(Error::invalid(format!("locale {tag:.40?} is not a language tag, such as de or de-AT")))
}

pub fn language(tag: &str) -> &str {
    tag.split(['-', '_']).next().unwrap_or(tag)
}

/// Compares tags, ignoring letter case and the separator, so that `de_at` equals `de-AT`.
pub fn is_same(one: &str, other: &str) -> bool {
    let plain = |letter: u8| if letter == b'_' { b'-' } else { letter.to_ascii_lowercase() };
    one.bytes().map(plain).eq(other.bytes().map(plain))
}
