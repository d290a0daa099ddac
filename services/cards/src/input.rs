//! What a harvest reads, and which products belong to each theme.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use fixedbitset::FixedBitSet;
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
use crate::survey::Survey;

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
    pub survey: OnceCell<Survey>,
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
        Self { table, sellable, signals, articles: Vec::new(), polled: None, now, survey: OnceCell::new() }
    }

    pub fn survey(&self) -> &Survey {
        self.survey.get_or_init(|| Survey::of(&self.table, self.signals, self.now - NEW_AT_MOST))
    }

    fn sellable_where(&self, wanted: impl Fn(ProductNo) -> bool) -> impl Iterator<Item = ProductNo> {
        self.survey()
            .by_popularity
            .iter()
            .copied()
            .filter(move |no| self.sellable.contains(*no) && wanted(*no))
    }

    fn passing(&self, filter: &Filter) -> impl Iterator<Item = ProductNo> {
        let passes = filter_predicate(&self.table, filter);
        let passed: FixedBitSet =
            self.table.iter().filter(|(_, entry)| passes(*entry)).map(|(no, _)| no.index()).collect();
        self.sellable_where(move |no| passed.contains(no.index()))
    }

    pub fn members(&self, spec: &ThemeSpec) -> Vec<ProductNo> {
        let sellable = |products: &[ProductNo]| {
            products.iter().copied().filter(|no| self.sellable.contains(*no)).collect()
        };
        match spec.theme.kind {
            ThemeKind::Bestseller => sellable(&self.signals.bestsellers),
            ThemeKind::Trending => sellable(&self.signals.trending),
            ThemeKind::Discount => {
                self.sellable_where(|no| self.survey().on_sale.contains(no.index())).collect()
            }
            ThemeKind::Range => self.sellable_where(|_| true).collect(),
            ThemeKind::New => self.newest(),
            ThemeKind::Offer | ThemeKind::Collection => {
                let passed = spec.filter.iter().flat_map(|it| self.passing(it));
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
        let dates = self.survey().recent.iter().map(|(at, ..)| *at);
        dates.flat_map(|at| [at, at + NEW_FOR, at + NEW_AT_MOST]).filter(|edge| *edge >= self.now).min()
    }

    fn newest(&self) -> Vec<ProductNo> {
        let dated =
            self.survey().recent.iter().filter(|(at, _, no)| *at <= self.now && self.sellable.contains(*no));
        let mut ages: Vec<_> = dated.map(|&(at, key, no)| (self.now.since(at), (key, no))).collect();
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
