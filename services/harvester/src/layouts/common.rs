//! Reads the conventions that several platforms' exports share.

use vitrine_domain::catalog::product::DESCRIPTION;
use vitrine_notation::Numeral;
use vitrine_platforms::markup;

use crate::row::Field::{Category, Tags};
use crate::row::Row;
use crate::words;

pub fn is_yes(text: &str) -> bool {
    words::PUBLISHED.meaning(text) == Some(true)
}

pub fn is_no(text: &str) -> bool {
    words::PUBLISHED.meaning(text) == Some(false)
}

/// Whether a count is above zero, however its decimals are written.
pub fn is_positive(count: &str) -> Option<bool> {
    Some(!Numeral::find(count)?.is_negative && count.contains(|digit| ('1'..='9').contains(&digit)))
}

pub fn availability(in_stock: bool) -> &'static str {
    if in_stock { "in_stock" } else { "out_of_stock" }
}

/// Strips the apostrophe that platforms put before a number to make a spreadsheet keep it as text.
pub fn unquoted(text: &str) -> &str {
    text.trim_start_matches('\'')
}

pub fn set_description(row: &mut Row, html: &str) {
    row.add_attribute(DESCRIPTION, &markup::description(html));
}

/// Makes the deepest path the product's category, and the last level of each other path a tag.
pub fn set_categories(row: &mut Row, paths: &[Vec<String>]) {
    let Some(deepest) = paths.iter().rev().max_by_key(|path| path.len()) else { return };
    row.fill(Category, &deepest.join(" > "));
    let ends = paths.iter().filter(|path| !deepest.starts_with(path)).filter_map(|path| path.last());
    let tags: Vec<_> = [row.get(Tags)].into_iter().chain(ends.map(String::as_str)).collect();
    row.put(Tags, &tags.join(","));
}

/// Splits where the separator has no backslash before it.
pub fn split_unescaped(text: &str, separator: char) -> Vec<String> {
    let masked = text.replace(&format!("\\{separator}"), "\0");
    let pieces = masked.split(separator).map(str::trim).filter(|piece| !piece.is_empty());
    pieces.map(|piece| piece.replace('\0', &separator.to_string())).collect()
}
