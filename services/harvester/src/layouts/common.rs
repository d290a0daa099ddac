//! Reads the conventions that several platforms' exports share.

use vitrine_domain::catalog::product::DESCRIPTION;
use vitrine_domain::text;
use vitrine_notation::Numeral;
use vitrine_platforms::markup;

use crate::row::Field::{Category, Price, Published, SalePrice, Tags};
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

/// Skips a row that is no loss.
pub fn ignore(row: &mut Row, reason: impl Into<String>) -> Result<(), String> {
    row.is_ignored = true;
    Err(reason.into())
}

/// A platform does not sell what has no price.
pub fn hide_if_unpriced(row: &mut Row) {
    if !row.has(Price) && !row.has(SalePrice) {
        row.put(Published, "false");
    }
}

/// Returns the name that a platform gives a product's page by default.
pub fn slug(title: &str) -> String {
    // An accent may be a character of its own.
    let is_letter = |it: char| it.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&it);
    let words = title.split(|it| !is_letter(it)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// Makes words of a slug such as `wall-art` or `t-shirts`, and leaves any other text as it is.
pub fn unslugged(name: &str) -> String {
    if !name.chars().all(|it| it.is_lowercase() || it.is_ascii_digit() || it == '-') {
        return name.into();
    }
    let is_joined = |word: &str| word.len() == 2 && word.starts_with(char::is_alphabetic);
    let words =
        name.split_inclusive('-').map(|it| if is_joined(it) { it.into() } else { it.replace('-', " ") });
    text::capitalised(words.collect())
}

pub fn set_description(row: &mut Row, html: &str) {
    row.add_attribute(DESCRIPTION, &markup::protected(&markup::description(html)));
}

/// Makes the deepest path the product's category, and the last level of each other path a tag.
pub fn set_categories(row: &mut Row, paths: &[Vec<String>]) {
    let Some(deepest) = paths.iter().rev().max_by_key(|path| path.len()) else { return };
    row.fill(Category, &deepest.join(" > "));
    let ends = paths.iter().filter(|path| !deepest.starts_with(path)).filter_map(|path| path.last());
    let tags: Vec<_> =
        [row.get(Tags).into()].into_iter().chain(ends.map(|end| end.replace(',', "\\,"))).collect();
    row.put(Tags, &tags.join(","));
}

/// Splits a list where the separator has no backslash before it, and is no part of a tag or an entity.
pub fn split_list(text: &str, separator: char) -> Vec<String> {
    if text.is_empty() {
        return Vec::new();
    }
    let masked = markup::plain_text(text).replace(&String::from_iter(['\\', separator]), "\0");
    let pieces = masked.split(separator).map(str::trim).filter(|piece| !piece.is_empty());
    pieces.map(|piece| markup::protected(piece).replace('\0', separator.encode_utf8(&mut [0; 4]))).collect()
}
