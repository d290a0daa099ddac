//! The products behind merchandisers' collections and rules.

use fixedbitset::FixedBitSet;
use vitrine_api::cards::{Selection, SelectionQuery};
use vitrine_catalog::{Catalog, Entry, InterestNo, ShopCatalog, Table, tag_id};
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::catalog::theme::{Collection, Filter, Theme, ThemeKind};
use vitrine_domain::merchandising::{Action, Rule, Target, brand_interest, category_interest};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, ProductKey, ProductNo, Time, limits};

use crate::farm::Yield;
use crate::harvest::{Crop, Field, Harvest};

/// This many products fill the longest row, even after some are hidden, excluded or used in other rows.
const ROW_PRODUCTS: usize = 4 * limits::SLOTS;
/// The most listings in one selection. Named products come first, so none of them is left out.
const MOST_LISTINGS: usize = 15_000;

pub fn crop(catalog: &Catalog, theme: Theme, collection: Option<&Collection>) -> Crop {
    let ids = collection.into_iter().flat_map(|collection| &collection.product_ids);
    Crop {
        filter: collection.map(|collection| collection.filter.clone()).filter(|filter| !filter.is_empty()),
        listed: ids.filter_map(|id| catalog.resolve(ProductKey::of(id))).map(|(no, _)| no).collect(),
        theme,
    }
}

pub fn sieve<'a>(table: &'a Table, filter: &'a Filter) -> impl Fn(&Entry) -> bool + 'a {
    let given = |text: &'a String| Some(text.as_str()).filter(|text| !text.is_empty());
    let tag = given(&filter.tag).map(tag_id);
    let interests =
        [given(&filter.category).map(category_interest), given(&filter.brand).map(brand_interest)];
    let interests: Vec<_> = interests.into_iter().flatten().map(|id| table.interests.number(id)).collect();
    move |entry| {
        tag.is_none_or(|tag| entry.has_tag(tag))
            && interests.iter().all(|wanted| table.interests_of(entry).any(|no| Some(no) == *wanted))
            && filter.min_price.is_none_or(|min| entry.price().is_some_and(|price| price >= min))
            && filter.max_price.is_none_or(|max| entry.price().is_some_and(|price| price <= max))
            && (!filter.on_sale || entry.regular_price().is_some())
    }
}

/// Finds the products of rules and collections. It locks the catalogue for each product, so that no stock
/// update waits for a whole pass.
pub fn select(
    latest: &Yield,
    catalog: &ShopCatalog,
    signals: &Signals,
    wanted: &SelectionQuery,
) -> Selection {
    let all = latest.harvests.iter().find(|harvest| harvest.theme.kind == ThemeKind::Range);
    let of_interest = |(interest, count): &(_, usize)| {
        let products = all.zip(catalog.read().table.interests.number(*interest));
        products.into_iter().flat_map(|(all, no)| all.products(Some(no))).take(*count).copied().collect()
    };
    let mut field = None;
    let of_collection = |collection: &Collection| {
        let field = field.get_or_insert_with(|| {
            let Catalog { table, stock, .. } = &*catalog.read();
            let (table, sellable) = (table.clone(), stock.read().clone());
            Field { table, sellable, signals, articles: Vec::new(), polled: None, now: Time::now() }
        });
        let crop = crop(&catalog.read(), collection.theme(None), Some(collection));
        field.members(&crop).into_iter().take(ROW_PRODUCTS).collect()
    };
    let mut selection = Selection {
        products: wanted.products.iter().map(|key| catalog.read().resolve(*key).map(|(no, _)| no)).collect(),
        interests: wanted.interests.iter().map(of_interest).collect(),
        collections: wanted.collections.iter().map(of_collection).collect(),
        listings: Vec::new(),
    };
    let listed = selection.collections.iter().chain(&selection.interests).flatten();
    let mut seen = foldhash::HashSet::default();
    let beyond = selection.products.iter().flatten().chain(listed);
    let beyond = beyond.filter(|no| latest.shelf.listing(**no).is_none() && seen.insert(**no));
    let listing = |no: &ProductNo| {
        let table = &catalog.read().table;
        table.get(*no).map(|entry| table.listing(*no, entry, table.summary(entry)))
    };
    selection.listings = beyond.take(MOST_LISTINGS).filter_map(listing).collect();
    selection
}

pub fn knows(latest: &Yield, catalog: &ShopCatalog, targets: &[Target]) -> Vec<bool> {
    let mut cards = None;
    let knows = |target: &Target| match target {
        Target::Product(id) => catalog.read().resolve(ProductKey::of(id)).is_some(),
        Target::Card(id) => {
            let articles = latest.shelf.articles.cards.iter().map(|article| article.id);
            let all = || {
                foldhash::HashSet::from_iter(latest.shelf.cards.iter().map(|card| card.id).chain(articles))
            };
            cards.get_or_insert_with(all).contains(id)
        }
        Target::Brand(_) | Target::Category(_) => {
            let interests = &catalog.read().table.interests;
            target.interest().and_then(|id| interests.number(id)).is_some_and(|no| interests.products(no) > 0)
        }
    };
    targets.iter().map(knows).collect()
}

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
