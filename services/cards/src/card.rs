//! What harvested and polled collection cards have in common.

use vitrine_catalog::Table;
use vitrine_domain::ProductNo;
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::snapshot::shelf::Sketch;

pub const CARD_TOP_PRODUCTS: usize = 16;

/// A card's performance stops rising at this many products.
const FULL_AVAILABILITY: f32 = 12.0;

/// Scores a card. `conversion` is a rate relative to the shop's average.
pub fn performance(theme: ThemeKind, conversion: f32, products: usize) -> f32 {
    // Until clicks say otherwise, a card with a reason beats one without.
    let appeal = match theme {
        ThemeKind::Offer | ThemeKind::Collection => 1.25,
        ThemeKind::Range => 0.75,
        _ => 1.0,
    };
    appeal * conversion.sqrt() * (products as f32 / FULL_AVAILABILITY).min(1.0)
}

/// Returns a sketch of a card's first products, and the department that they all have, if any.
pub fn summarise(table: &Table, products: &[ProductNo]) -> (Sketch, Departments) {
    table.prefetch(products.iter().take(CARD_TOP_PRODUCTS).copied());
    let entries = products.iter().take(CARD_TOP_PRODUCTS).filter_map(|no| table.get(*no));
    let departments = entries.clone().map(|entry| entry.descriptors.department);
    let common = departments.reduce(|all, next| if all == next { all } else { Departments::NONE });
    (Sketch::of(entries.map(|entry| entry.key.0)), common.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn performance_multiplies_conversion_and_availability() {
        assert_eq!(performance(ThemeKind::Trending, 1.0, 500), 1.0);
        assert_eq!(performance(ThemeKind::Trending, 4.0, 3), 0.5);
    }
}
