//! Which cards and products the storefront may show.

use foldhash::HashSet;
use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::catalog::theme::Theme;
use vitrine_domain::merchandising::{Action, Rule, Target};
use vitrine_domain::{CardId, ProductKey, ProductNo};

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
        interests.is_visible(interest)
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

    /// Looks up the hidden products and interests, so that a scan can apply them without the catalogue.
    pub fn resolve(&self, table: &Table) -> HiddenProducts {
        let mut hidden = HiddenProducts::default();
        for target in &self.0 {
            if let Target::Product(id) = target {
                hidden.products.extend(table.resolve(ProductKey::of(id)).map(|(no, _)| no));
            } else {
                hidden.interests.extend(target.interest().and_then(|id| table.interests.number(id)));
            }
        }
        hidden
    }
}

/// The products that rules hide, one by one or through a brand or a category.
#[derive(Default)]
pub struct HiddenProducts {
    products: HashSet<ProductNo>,
    interests: HashSet<InterestNo>,
}

impl HiddenProducts {
    pub fn is_empty(&self) -> bool {
        self.products.is_empty() && self.interests.is_empty()
    }

    pub fn has(&self, table: &Table, product: ProductNo) -> bool {
        let has_interest = |entry| table.interests_of(entry).any(|no| self.interests.contains(&no));
        self.products.contains(&product)
            || (!self.interests.is_empty() && table.get(product).is_some_and(has_interest))
    }
}
