//! A *view* is the shop as one market and one filter leave it. It is made once, for every shopper who asks for it.

mod bands;
mod cache;
mod cards;
mod link;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use typed_arena::Arena;
use vitrine_catalog::{Market, Matcher, Table};
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::page::criteria::Criteria;
use vitrine_domain::page::cursor::MOST_SHOWN;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::snapshot::shelf::{Shelf, ThemeMembers};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{ProductNo, Result};

pub use self::cache::Views;
pub use self::link::with_criteria;
use crate::products::Products;
use crate::rules::{HiddenCounts, RuleIndex};

/// This many products fill every page of a list, after what a request excludes.
const FIRST_PRODUCTS: usize = 4 * MOST_SHOWN;
const THEME_TOP_PRODUCTS: usize = 200;

/// What a view is made from.
#[derive(Clone)]
pub struct Source {
    pub criteria: Criteria,
    pub shelf: Arc<Shelf>,
    pub table: Arc<Table>,
    pub signals: Arc<Signals>,
    /// The stock of the criteria's market.
    pub sellable: Arc<Sellable>,
    /// The view of a row's or a rule's filter has no cards.
    pub cards: Option<CardSource>,
}

#[derive(Clone)]
pub struct CardSource {
    pub settings: Arc<ShopSettings>,
    pub rules: Option<Arc<RuleIndex>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Versions {
    shelf: u64,
    products: [u64; 2],
    /// The revision of the rules, if they hide products.
    rules: Option<u32>,
}

pub struct View {
    /// The themes and the cards that are left, with their own counts and first products. It has no listings.
    pub shelf: Shelf,
    /// The first products, the most popular first.
    pub products: Vec<ProductNo>,
    pub warnings: Vec<String>,
    pub hidden: HiddenCounts,
    matcher: Matcher,
    /// The products that pass the filter, whatever their stock. It is `None` if there was no time to find them.
    matching: Option<FixedBitSet>,
    has_filter: bool,
    versions: Versions,
}

fn product_versions(table: &Table, market: Option<&Market>) -> [u64; 2] {
    [table.revision, market.map_or(0, |market| market.revision)]
}

impl Source {
    fn market(&self) -> Result<Option<&Market>> {
        self.table.market(&self.criteria.market)
    }

    fn hiding_rules(&self) -> Option<&RuleIndex> {
        self.cards.as_ref()?.rules.as_deref().filter(|index| index.hides_products)
    }

    fn versions(&self) -> Versions {
        Versions {
            shelf: self.shelf.version,
            products: product_versions(&self.table, self.market().ok().flatten()),
            rules: self.hiding_rules().map(|index| index.resolved.revision),
        }
    }

    /// Returns the market's most popular products, then all with activity, and then the others on the shelf. Some come twice.
    fn by_popularity(&self) -> impl Iterator<Item = ProductNo> {
        let active = self.signals.products.iter().map(|product| product.no);
        let in_market = self.signals.markets.get(&self.criteria.market).into_iter().flatten().copied();
        in_market.chain(active).chain(self.shelf.listings.iter().map(|listing| listing.no))
    }
}

impl View {
    /// Reads every product's head, which takes some tens of milliseconds for a million.
    pub fn new(source: &Source) -> Result<Self> {
        let Source { table, criteria, sellable, .. } = source;
        let market = source.market()?;
        let matcher = Matcher::new(table, criteria);
        let mut matching = FixedBitSet::with_capacity(table.number_bound());
        let mut on_sale = FixedBitSet::with_capacity(table.number_bound());
        for (no, entry) in table.iter() {
            matcher.note_values(table, entry);
            if matcher.matches(table, entry, market) {
                matching.insert(no.index());
                on_sale.set(no.index(), market.is_some() && table.prices(entry, market).1.is_some());
            }
        }
        let available = &matching & &sellable.0;
        let mut placed = FixedBitSet::with_capacity(available.len());
        let all = source.by_popularity().chain(available.ones().map(|no| ProductNo(no as u32)));
        let mut products: Vec<ProductNo> =
            all.filter(|no| available.contains(no.index()) && !placed.put(no.index())).collect();
        let theme = |theme: &ThemeMembers| {
            let own = |members: &FixedBitSet| (Arc::new(members.clone()), None);
            let (members, bit) = match (market, theme.theme.kind) {
                (Some(_), ThemeKind::Range) => own(&available),
                (Some(_), ThemeKind::Discount) => own(&on_sale),
                _ => (theme.members.clone(), theme.bit),
            };
            let top_products = top_products(theme, &members, &available, &products);
            ThemeMembers { theme: theme.theme.clone(), members, bit, top_products }
        };
        let narrow = |_| cards::narrow(source, source.shelf.themes.iter().map(theme).collect(), &products);
        let shelf = source.cards.as_ref().map(narrow).unwrap_or_default();
        let all = Products { shelf: &source.shelf, table, market, tail: &Arena::new() };
        let hidden = source
            .hiding_rules()
            .map(|index| HiddenCounts::new(index, &shelf, all, |no| available.contains(no.index())));
        products.truncate(FIRST_PRODUCTS);
        products.shrink_to_fit();
        let warnings = matcher.warnings();
        let has_filter = criteria.has_filter();
        Ok(Self {
            shelf,
            products,
            warnings,
            hidden: hidden.unwrap_or_default(),
            matcher,
            matching: Some(matching),
            has_filter,
            versions: source.versions(),
        })
    }

    /// Makes a view at once, for a page that cannot wait. It has no cards, and leaves all to the gate.
    pub fn hasty(source: &Source) -> Self {
        let is_true = |theme: &&ThemeMembers| {
            source.criteria.market.is_empty() || theme.theme.kind != ThemeKind::Discount
        };
        let themes = source.shelf.themes.iter().filter(is_true).cloned().collect();
        Self {
            shelf: Shelf { themes, language: source.shelf.language.clone(), ..Shelf::default() },
            products: source.shelf.listings.iter().take(FIRST_PRODUCTS).map(|listing| listing.no).collect(),
            warnings: Vec::new(),
            hidden: HiddenCounts::default(),
            matcher: Matcher::new(&source.table, &source.criteria),
            matching: None,
            has_filter: source.criteria.has_filter(),
            versions: source.versions(),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.matching.is_some()
    }

    /// Returns whether the product passes the filter in `table`, which may be later than the view's own.
    #[inline]
    pub fn matches(&self, product: ProductNo, table: &Table, market: Option<&Market>) -> bool {
        let is_exact = || {
            !self.has_filter || (self.is_whole() && self.versions.products == product_versions(table, market))
        };
        self.matching.as_ref().is_none_or(|matching| matching.contains(product.index()))
            && (is_exact()
                || table.get(product).is_some_and(|entry| self.matcher.matches(table, entry, market)))
    }

    /// Works as [`Self::matches`] does, but also knows of the products that have come to pass since the view was made.
    #[inline]
    pub fn passes(&self, product: ProductNo, table: &Table, market: Option<&Market>) -> bool {
        match self.matching.as_ref().filter(|_| self.versions.products == product_versions(table, market)) {
            Some(matching) => matching.contains(product.index()),
            None => table.get(product).is_some_and(|entry| self.matcher.matches(table, entry, market)),
        }
    }

    fn bytes(&self) -> usize {
        let own = self.shelf.themes.iter().filter(|theme| Arc::strong_count(&theme.members) == 1);
        let bits: usize = own.map(|theme| &*theme.members).chain(&self.matching).map(FixedBitSet::len).sum();
        bits / 8 + 400 * self.shelf.cards.len() + 4 * self.products.len() + 1_000 * self.shelf.themes.len()
    }
}

/// Returns those of the theme's own first products that are left, and then its most popular others.
fn top_products(
    theme: &ThemeMembers,
    members: &FixedBitSet,
    available: &FixedBitSet,
    by_popularity: &[ProductNo],
) -> Vec<ProductNo> {
    let is_left = |no: &&ProductNo| members.contains(no.index()) && available.contains(no.index());
    let mut top: Vec<ProductNo> = theme.top_products.iter().filter(is_left).copied().collect();
    let wanted = THEME_TOP_PRODUCTS.min(members.intersection_count(available)).saturating_sub(top.len());
    let others = by_popularity.iter().filter(is_left).filter(|no| !theme.top_products.contains(no));
    top.extend(others.take(wanted));
    top
}
