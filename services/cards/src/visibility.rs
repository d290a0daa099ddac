//! Which cards and products the storefront may show.

use foldhash::HashSet;
use vitrine_catalog::{InterestNo, Market, Matcher, Table};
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
    pub fn resolve<'t>(&self, table: &'t Table, market: Option<&'t Market>) -> HiddenProducts<'t> {
        let mut hidden = HiddenProducts {
            table,
            market,
            products: HashSet::default(),
            interests: HashSet::default(),
            filters: Vec::new(),
        };
        for target in &self.0 {
            match target {
                Target::Product(id) => {
                    hidden.products.extend(table.resolve(ProductKey::of(id)).map(|(no, _)| no))
                }
                Target::Filter(filter) => hidden.filters.push(Matcher::new(table, &filter.criteria)),
                _ => hidden.interests.extend(target.interest().and_then(|id| table.interests.number(id))),
            }
        }
        hidden
    }
}

/// The products that rules hide, one by one or through a brand, a category or a filter.
pub struct HiddenProducts<'a> {
    table: &'a Table,
    market: Option<&'a Market>,
    products: HashSet<ProductNo>,
    interests: HashSet<InterestNo>,
    filters: Vec<Matcher>,
}

impl HiddenProducts<'_> {
    pub fn has(&self, product: ProductNo) -> bool {
        let is_in_a_group = |entry| {
            self.table.interests_of(entry).any(|no| self.interests.contains(&no))
                || self.filters.iter().any(|filter| filter.matches(self.table, entry, self.market))
        };
        let has_groups = !self.interests.is_empty() || !self.filters.is_empty();
        self.products.contains(&product) || (has_groups && self.table.get(product).is_some_and(is_in_a_group))
    }
}
