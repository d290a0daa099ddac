//! Interests: conjunctions of facets, such as *Red Shoes $20–$50*.

use std::fmt::Write;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Amount, Currency, InterestId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Facet {
    /// A category path, from the broadest level down.
    Category(Vec<String>),
    Brand(String),
    Seller(String),
    Attribute {
        name: String,
        value: String,
    },
    Price(PriceBand),
    Tag(String),
    /// A word of the title or two that follow each other, for a product without a category.
    Word(String),
}

impl Facet {
    /// Returns the facet's placeholder in a landing URL template.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Category(_) => "category",
            Self::Brand(_) => "brand",
            Self::Seller(_) => "seller",
            Self::Attribute { .. } => "attribute",
            Self::Price(_) => "price",
            Self::Tag(_) => "tag",
            Self::Word(_) => "word",
        }
    }

    pub fn value(&self) -> String {
        match self {
            Self::Category(levels) => levels.join(" > "),
            Self::Attribute { name, value } => [name, ":", value].concat(),
            Self::Price(band) => format!("{}-{}", band.from, band.below),
            Self::Brand(text) | Self::Seller(text) | Self::Tag(text) | Self::Word(text) => text.clone(),
        }
    }

    /// Returns the id of the interest that has only this facet. Letter case makes no difference.
    pub fn id(&self) -> InterestId {
        let seed = xxh3_64_with_seed(self.kind().as_bytes(), 0);
        let depth = match self {
            Self::Category(levels) => levels.len(),
            Self::Word(words) => words.split([' ', '-']).count().min(2),
            _ => 1,
        };
        let hash = match self {
            Self::Price(band) => xxh3_64_with_seed(&band.from.0.to_le_bytes(), seed),
            Self::Word(words) => xxh3_64_with_seed(words.to_lowercase().replace('-', " ").as_bytes(), seed),
            _ => xxh3_64_with_seed(self.value().to_lowercase().as_bytes(), seed),
        };
        InterestId::new(hash, depth)
    }
}

/// Returns the id of a conjunction, from the ids of its facets in their fixed order.
pub fn conjunction(facets: impl IntoIterator<Item = InterestId>) -> InterestId {
    let both = |left: InterestId, right: InterestId| {
        InterestId::new(xxh3_64_with_seed(&right.0.to_le_bytes(), left.0), left.depth() + right.depth())
    };
    facets.into_iter().reduce(both).unwrap_or(InterestId::EVERYTHING)
}

/// A price range between two steps of 0, 5, 10, 20, 50, 100, … It depends on the price alone, so a band's
/// card keeps its id and URL whatever else the catalogue holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PriceBand {
    pub from: Amount,
    pub below: Amount,
}

impl PriceBand {
    pub fn of(price: Amount) -> Self {
        let mut band = Self { from: Amount(0), below: Amount(5 * Amount::ONE.0) };
        for halves in [4, 4, 5].into_iter().cycle() {
            if price < band.below {
                break;
            }
            band = Self { from: band.below, below: Amount(band.below.0 / 2 * halves) };
        }
        band
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Interest {
    pub id: InterestId,
    /// Facets are shared, since a large catalogue has a hundred times as many interests as facets.
    pub facets: Vec<Arc<Facet>>,
}

impl Interest {
    pub const EVERYTHING: Self = Self { id: InterestId::EVERYTHING, facets: Vec::new() };

    pub fn of(facets: impl IntoIterator<Item = Facet>) -> Self {
        let facets: Vec<_> = facets.into_iter().map(Arc::new).collect();
        Self { id: conjunction(facets.iter().map(|facet| facet.id())), facets }
    }

    /// Joins the facets' values with spaces.
    pub fn words(&self) -> String {
        self.facets.iter().map(|facet| facet.value()).collect::<Vec<_>>().join(" ")
    }

    /// Returns the interest as profiles and reports name it, in the catalogue's own words alone.
    ///
    /// `with_parent` adds the category level above, for a name that several categories share.
    pub fn label(&self, currency: Option<Currency>, with_parent: bool) -> String {
        let mut label = String::with_capacity(48);
        let mut add = |words: std::fmt::Arguments| {
            label.extend((!label.is_empty()).then_some(' '));
            let _ = label.write_fmt(words);
        };
        for facet in &self.facets {
            match &**facet {
                Facet::Brand(text) | Facet::Seller(text) => add(format_args!("{text}")),
                Facet::Attribute { value: text, .. } | Facet::Tag(text) | Facet::Word(text) => {
                    let mut letters = text.chars();
                    if let Some(first) = letters.next() {
                        add(format_args!("{}{}", first.to_uppercase(), letters.as_str()));
                    }
                }
                Facet::Category(_) | Facet::Price(_) => {}
            }
        }
        // Facets list a category before a price band, so the label ends in that order.
        for facet in &self.facets {
            match &**facet {
                Facet::Category(levels) => {
                    let named = &levels[levels.len().saturating_sub(1 + usize::from(with_parent))..];
                    named.iter().for_each(|level| add(format_args!("{level}")));
                }
                Facet::Price(PriceBand { from, below }) => {
                    let symbol = currency.map(Currency::symbol).unwrap_or_default();
                    add(format_args!("{symbol}{from}–{symbol}{below}"));
                }
                _ => {}
            }
        }
        label
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn price_bands_are_round_and_half_open() {
        let band = |price: &str| Facet::Price(PriceBand::of(price.parse().unwrap())).value();
        assert_eq!(
            ["0", "4.99", "5", "19.99", "20", "9999"].map(band),
            ["0-5", "0-5", "5-10", "10-20", "20-50", "5000-10000"]
        );
    }

    #[test]
    fn a_label_reads_as_a_noun_phrase() {
        let facets = [
            Facet::Category(vec!["Men".into(), "Shoes".into()]),
            Facet::Attribute { name: "colour".into(), value: "red".into() },
            Facet::Price(PriceBand::of("30".parse().unwrap())),
        ];
        let interest = Interest::of(facets);
        assert_eq!(interest.label("USD".parse().ok(), false), "Red Shoes $20–$50");
        assert_eq!(interest.label(None, true), "Red Men Shoes 20–50");
        assert_eq!(interest.id.depth(), 4);
    }

    #[test]
    fn ids_ignore_letter_case_but_not_the_kind_of_facet() {
        assert_eq!(Facet::Brand("ACME".into()).id(), Facet::Brand("Acme".into()).id());
        assert_ne!(Facet::Brand("acme".into()).id(), Facet::Tag("acme".into()).id());
    }
}
