//! What a harvest reads, and which products belong to each theme.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use vitrine_catalog::{Catalog, Entry, Table, tag_id};
use vitrine_domain::catalog::collect::CollectedItem;
use vitrine_domain::catalog::poll::PolledCard;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::catalog::theme::{Collection, Filter, Theme, ThemeKind};
use vitrine_domain::merchandising::{brand_interest, category_interest};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::time::days;
use vitrine_domain::{CardId, ProductKey, ProductNo, Time};

use crate::card::CARD_TOP_PRODUCTS;

const NEW_FOR: Duration = days(30);
/// If fewer products than this are new, the theme looks as far back as `NEW_AT_MOST`.
const ENOUGH_NEW: usize = 20;
const NEW_AT_MOST: Duration = days(180);

/// A consistent copy of everything that a harvest reads.
pub struct HarvestInput<'a> {
    pub table: Table,
    pub sellable: Arc<Sellable>,
    pub signals: &'a Signals,
    pub articles: Vec<Arc<CollectedItem>>,
    /// The polled cards, or `None` in a shop without a poller.
    pub polled: Option<Vec<ResolvedCard>>,
    pub now: Time,
    /// The products without activity, in the order in which lists have them.
    pub inactive: OnceCell<Vec<ProductNo>>,
}

/// A theme to harvest. Only a merchandiser's collection has a filter or a list of products.
pub struct ThemeSpec {
    pub theme: Theme,
    pub filter: Option<Filter>,
    pub listed: Vec<ProductNo>,
}

impl ThemeSpec {
    pub fn new(catalog: &Catalog, theme: Theme, collection: Option<&Collection>) -> Self {
        let ids = collection.into_iter().flat_map(|collection| &collection.product_ids);
        Self {
            filter: collection
                .map(|collection| collection.filter.clone())
                .filter(|filter| !filter.is_empty()),
            listed: ids.filter_map(|id| catalog.resolve(ProductKey::of(id))).map(|(no, _)| no).collect(),
            theme,
        }
    }
}

impl<'a> HarvestInput<'a> {
    pub fn new(table: Table, sellable: Arc<Sellable>, signals: &'a Signals, now: Time) -> Self {
        Self { table, sellable, signals, articles: Vec::new(), polled: None, now, inactive: OnceCell::new() }
    }

    /// Returns every product, the most popular first.
    pub fn by_popularity(&self) -> impl Iterator<Item = (ProductNo, Entry<'_>)> {
        let active = self
            .signals
            .products
            .iter()
            .filter_map(|product| Some((product.no, self.table.get(product.no)?)));
        let others = self
            .inactive
            .get_or_init(|| self.shuffle_inactive())
            .iter()
            .filter_map(|no| Some((*no, self.table.get(*no)?)));
        active.filter(|(_, entry)| entry.variants > 0).chain(others)
    }

    /// Those with most of their sizes in stock come first. Beyond that their keys decide, and the order of a
    /// file does not.
    fn shuffle_inactive(&self) -> Vec<ProductNo> {
        let inactive = self.table.iter().filter(|(no, _)| self.signals.of(*no).is_none());
        let mut keyed: Vec<_> = inactive
            .map(|(no, entry)| (entry.descriptors.share_in_stock() < 0.5, entry.key.0 as u32, no))
            .collect();
        keyed.sort_unstable();
        keyed.into_iter().map(|(.., no)| no).collect()
    }

    fn sellable_where(&self, wanted: impl Fn(Entry) -> bool) -> impl Iterator<Item = ProductNo> {
        let all =
            self.by_popularity().filter(move |(no, entry)| self.sellable.contains(*no) && wanted(*entry));
        all.map(|(no, _)| no)
    }

    pub fn members(&self, spec: &ThemeSpec) -> Vec<ProductNo> {
        let sellable = |products: &[ProductNo]| {
            products.iter().copied().filter(|no| self.sellable.contains(*no)).collect()
        };
        match spec.theme.kind {
            ThemeKind::Bestseller => sellable(&self.signals.bestsellers),
            ThemeKind::Trending => sellable(&self.signals.trending),
            ThemeKind::Discount => self.sellable_where(|entry| entry.regular_price().is_some()).collect(),
            ThemeKind::Range => self.sellable_where(|_| true).collect(),
            ThemeKind::New => self.newest(),
            ThemeKind::Offer | ThemeKind::Collection => {
                let passed =
                    spec.filter.iter().flat_map(|it| self.sellable_where(filter_predicate(&self.table, it)));
                let mut seen = foldhash::HashSet::default();
                let mut members: Vec<ProductNo> = sellable(&spec.listed);
                members.extend(passed);
                members.retain(|no| seen.insert(*no));
                members
            }
        }
    }

    /// Returns when a product next becomes new, or ceases to be.
    pub fn next_change_of_age(&self) -> Option<Time> {
        let dates = self.table.iter().filter_map(|(_, entry)| entry.published_at());
        dates.flat_map(|at| [at, at + NEW_FOR, at + NEW_AT_MOST]).filter(|edge| *edge >= self.now).min()
    }

    fn newest(&self) -> Vec<ProductNo> {
        let sellable = self.table.iter().filter(|(no, _)| self.sellable.contains(*no));
        let dated = sellable.filter_map(|(no, entry)| {
            Some((entry.published_at().filter(|at| *at <= self.now)?, (entry.key, no)))
        });
        let mut ages: Vec<_> = dated
            .map(|(at, product)| (self.now.since(at), product))
            .filter(|(age, _)| *age <= NEW_AT_MOST)
            .collect();
        ages.sort_unstable();
        ages.truncate(ages.partition_point(|(age, _)| *age <= NEW_FOR).max(ENOUGH_NEW));
        ages.into_iter().map(|(_, (_, no))| no).collect()
    }
}

fn filter_predicate<'a>(table: &'a Table, filter: &'a Filter) -> impl Fn(Entry) -> bool + 'a {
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

/// A polled card, and those of its products that the catalogue knows.
pub struct ResolvedCard {
    pub id: CardId,
    pub card: PolledCard,
    pub top_products: Box<[ProductNo]>,
}

/// Returns the polled cards that have not expired, grouped by interest.
pub fn polled_cards(catalog: &Catalog, now: Time) -> Vec<ResolvedCard> {
    let resolve = |(id, card): (&CardId, &PolledCard)| {
        let mut top_products = Vec::new();
        for (no, _) in card.product_ids.iter().filter_map(|id| catalog.resolve(ProductKey::of(id))) {
            if top_products.len() < CARD_TOP_PRODUCTS && !top_products.contains(&no) {
                top_products.push(no);
            }
        }
        ResolvedCard { id: *id, card: card.clone(), top_products: top_products.into() }
    };
    let mut found: Vec<_> =
        catalog.polled.iter().filter(|(_, card)| card.expires_at > now).map(resolve).collect();
    found.sort_by_key(|found| found.card.interest);
    found
}
