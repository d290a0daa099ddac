//! The ids and names that webhooks and exports must agree on.

use vitrine_domain::limits;

/// Shopify gives this option value to a product that has no options.
const NO_OPTION: &str = "Default Title";
pub const NO_OPTION_NAME: &str = "Title";
pub const NO_CATEGORY: &str = "Uncategorized";
/// The attribute, `true` or `false`, in which a variant keeps whether the export said that its stock is counted.
pub const TRACKED: &str = "inventory_tracked";

fn real_options<'a>(values: &[&'a str]) -> Vec<&'a str> {
    values.iter().copied().filter(|value| !["", NO_OPTION].contains(value)).collect()
}

/// Builds an id from the handle and the options, since the export has no
/// ids and SKUs may be absent or shared.
pub fn variant_id(handle: &str, option_values: &[&str]) -> String {
    [vec![handle], real_options(option_values)].concat().join("/")
}

/// Returns the name by which orders refer to a variant without a SKU, or nothing if it is too long for an id.
pub fn name_in_orders(title: &str, option_values: &[&str]) -> String {
    let options = real_options(option_values).join(" / ");
    let name = if options.is_empty() { title.into() } else { format!("{title} - {options}") };
    if name.len() <= limits::ID_BYTES { name } else { String::new() }
}

pub fn product_url(handle: &str) -> String {
    format!("/products/{handle}")
}
