//! Reads the metafields in Shopify's product export, where a list shares one cell and references are handles.

use vitrine_domain::text::capitalised;

use super::common::split_list;
use crate::row::Row;

/// Text with longer pieces between its semicolons is prose, and no list.
const MAX_WORDS: usize = 3;

/// Adds the columns such as `Color (product.metafields.shopify.color-pattern)`, except those that an option
/// is linked to: each variant has only its own value of these.
pub fn add_metafields(exported: &Row, row: &mut Row, links: &[&str]) {
    for (heading, cell) in exported.others() {
        let Some((name, key)) = heading.split_once("_(product.metafields.") else { continue };
        let key = key.trim_end_matches(')');
        if links.iter().any(|link| link.strip_prefix("product.metafields.") == Some(key)) {
            continue;
        }
        let values = serde_json::from_str::<Vec<String>>(cell);
        let values = values.unwrap_or_else(|_| split_list(&cell.replace('\n', ";"), ';'));
        let values = values.iter().filter(|value| !value.starts_with("gid://"));
        if key.starts_with("shopify.") {
            values.for_each(|handle| row.add_attribute(name, &label(handle)));
        } else if values.clone().all(|value| value.split_whitespace().count() <= MAX_WORDS) {
            values.for_each(|value| row.add_attribute(name, value));
        } else {
            row.add_attribute(name, cell);
        }
    }
}

/// Returns the likely label of a handle: `Light Blue` for `light-blue`, and `2XL` for `2xl`.
pub fn label(handle: &str) -> String {
    let handle = handle.strip_prefix("shopify--").and_then(|it| it.split_once('.')).map_or(handle, |it| it.1);
    if handle.contains(|it: char| it.is_uppercase() || it == ' ') {
        return handle.into();
    }
    let is_size = |word: &str| {
        matches!(word.trim_start_matches(|it: char| it.is_ascii_digit() || it == 'x'), "s" | "l")
    };
    let words =
        handle.split('-').map(|it| if is_size(it) { it.to_uppercase() } else { capitalised(it.into()) });
    // A handle has a hyphen for the point of a number such as 9.5.
    let is_number = handle.strip_suffix("-5").is_some_and(vitrine_notation::is_digits);
    words.collect::<Vec<_>>().join(if is_number { "." } else { " " })
}
