//! Reads single fields of a merchandising document, and notes their problems.

use std::str::FromStr;

use vitrine_domain::Error;
use vitrine_domain::merchandising::Problems;

/// Blank text means that the field was left out.
pub fn parse<T: FromStr<Err = Error>>(problems: &mut Problems, field: &str, text: &str) -> Option<T> {
    problems.note(field, given(text)?.parse())
}

pub fn given(text: &str) -> Option<String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(String::from)
}

/// Returns the one value that is set, among fields that exclude each other.
pub fn one_of<T>(
    problems: &mut Problems,
    field: &str,
    values: impl IntoIterator<Item = Option<T>>,
) -> Option<T> {
    let mut set = values.into_iter().flatten();
    let first = set.next();
    problems.require(field, set.next().is_none(), "it sets fields that exclude each other");
    first
}
