//! Which cards and products the storefront may show.

use fixedbitset::FixedBitSet;
use vitrine_catalog::{Catalog, InterestNo, Table};
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::catalog::theme::Theme;
use vitrine_domain::merchandising::{Action, Rule, Target};
use vitrine_domain::{CardId, ProductKey, ProductNo};

use crate::harvest::Harvest;

/// The cards of private tags that a merchandiser has published, by pinning or boosting them.
#[derive(PartialEq)]
pub struct TagCards(Vec<CardId>);

impl TagCards {
    pub fn among(promoted: &[CardId], themes: &[Theme], Table { interests, .. }: &Table) -> Self {
        let is_of_a_private_tag = |card: &CardId| {
            let mut found = themes.iter().filter_map(|it| interests.number(card.interest_under(&it.slug)));
            found.any(|no| interests.is_tag(no) && !interests.is_public(no))
        };
        Self(promoted.iter().copied().filter(is_of_a_private_tag).collect())
    }

    /// Returns whether the storefront may have this card, whose interest is `interest`.
    pub fn allows(&self, card: CardId, interest: InterestNo, Table { interests, .. }: &Table) -> bool {
        interests.is_on_show(interest)
            || (self.0.contains(&card) && interests.has_published_products(interest))
    }
}

/// The targets that rules hide from one shopper.
pub struct Hidden<'a>(Vec<&'a Target>);

impl<'a> Hidden<'a> {
    pub fn by(rules: impl Iterator<Item = &'a Rule>) -> Self {
        Self(rules.filter(|rule| rule.action == Action::Hide).map(|rule| &rule.target).collect())
    }

    pub fn has_card(&self, card: CardId) -> bool {
        self.0.contains(&&Target::Card(card))
    }

    /// The sellable products without those of the harvest that are hidden. `None` if nothing is.
    pub fn taken_from(&self, sellable: &Sellable, catalog: &Catalog, harvest: &Harvest) -> Option<Sellable> {
        let mut shown: FixedBitSet = (!self.0.is_empty()).then(|| sellable.0.clone())?;
        let mut hide = |no: &ProductNo| {
            if shown.contains(no.index()) {
                shown.remove(no.index());
            }
        };
        for target in &self.0 {
            if let Target::Product(id) = target {
                catalog.resolve(ProductKey::of(id)).iter().for_each(|(no, _)| hide(no));
            } else if let Some(no) = target.interest().and_then(|id| catalog.table.interests.number(id)) {
                harvest.products(Some(no)).iter().for_each(&mut hide);
            }
        }
        Some(Sellable(shown))
    }
}
