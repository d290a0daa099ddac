//! A market's own price-band cards. The catalogue's bands are in the shop's currency, and go by its prices.

use std::iter::successors;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::label::{Label, Part, Role};
use crate::catalog::facet_key::FacetKey;
use crate::catalog::interest::{Facet, Interest, PriceBand};
use crate::{Amount, CardId, Currency, InterestId};

/// The last of these bands ends at 2,000 million, in any currency.
const BANDS: usize = 27;

/// Narrows a category's card to the products whose price in a market is in one band.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MarketBand<'a> {
    pub market: &'a str,
    pub band: PriceBand,
}

impl<'a> MarketBand<'a> {
    /// Returns the market's bands, the cheapest first. The shop's own market has none of these.
    pub fn all(market: &'a str) -> impl Iterator<Item = Self> {
        let bands = successors(Some(PriceBand::of(Amount(0))), |band| Some(PriceBand::of(band.below)));
        bands.take(if market.is_empty() { 0 } else { BANDS }).map(move |band| Self { market, band })
    }

    /// No theme's slug has a slash, so these cards' ids are unlike any other's.
    fn slug(self) -> String {
        format!("{}/{}", self.market, self.band.from.0)
    }

    pub fn card_id(self, category: InterestId) -> CardId {
        CardId::new(&self.slug(), category)
    }

    /// Returns the category that the card has, if it is one of this band's.
    pub fn category_of(self, card: CardId) -> InterestId {
        card.interest_under(&self.slug())
    }

    pub fn facet(self) -> Facet {
        Facet::Price(self.band)
    }

    pub fn contains(self, price: Amount) -> bool {
        (self.band.from..self.band.below).contains(&price)
    }

    /// Returns the facets that the card's landing URL is made of.
    pub fn interest(self, category: &Interest) -> Interest {
        let facets = category.facets.iter().cloned().chain([Arc::new(self.facet())]).collect();
        Interest { id: category.id, facets }
    }

    pub fn label(self, category: &Label, currency: Option<Currency>) -> Label {
        let facet = self.facet();
        let role = Role::Price { band: self.band, is_lowest: self.band.from == Amount(0), currency };
        let mut label = category.clone();
        label.parts.push(Part { facet: FacetKey::of(&facet).id(), role, text: facet.value() });
        label.fingerprint = xxh3_64_with_seed(&self.band.from.0.to_le_bytes(), label.fingerprint);
        label
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_adjoin_and_each_card_leads_back_to_its_category() {
        let bands = Vec::from_iter(MarketBand::all("se"));
        assert!(bands.windows(2).all(|pair| pair[0].band.below == pair[1].band.from));
        assert_eq!(bands[BANDS - 1].band.below.to_string(), "2000000000");
        let card = bands[3].card_id(InterestId(9));
        assert_eq!(bands.iter().position(|band| band.category_of(card) == InterestId(9)), Some(3));
        assert_eq!(MarketBand::all("").count(), 0);
    }
}
