//! What harvested and polled collection cards have in common.

use std::sync::Arc;

use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::catalog::interest::Interest;
use vitrine_domain::catalog::theme::ThemeKind;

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

pub fn describe(table: &Table, interest: Option<InterestNo>) -> (Arc<Interest>, Arc<str>) {
    match interest {
        Some(no) => (table.interests.get(no).clone(), table.label(no).into()),
        None => (Arc::new(Interest::EVERYTHING), "".into()),
    }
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
