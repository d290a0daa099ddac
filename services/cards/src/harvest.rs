//! One theme crossed with every interest.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fixedbitset::FixedBitSet;
use vitrine_catalog::{Entry, InterestNo, Table};
use vitrine_domain::catalog::collect::CollectedItem;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::catalog::theme::{Filter, Theme, ThemeKind};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::time::days;
use vitrine_domain::{ProductNo, Time};

use crate::merchandise::sieve;

use crate::polled::Found;

const NEW_FOR: Duration = days(30);
/// If fewer products than this are new, the theme looks as far back as `NEW_AT_MOST`.
const ENOUGH_NEW: usize = 20;
const NEW_AT_MOST: Duration = days(180);

/// A consistent copy of everything that a harvest reads.
pub struct Field<'a> {
    pub table: Table,
    pub sellable: Sellable,
    pub signals: &'a Signals,
    pub articles: Vec<Arc<CollectedItem>>,
    /// The polled cards, or `None` in a shop without a poller.
    pub polled: Option<Vec<Found>>,
    pub now: Time,
}

/// A theme to harvest. Only a merchandiser's collection has a filter or a list of products.
pub struct Crop {
    pub theme: Theme,
    pub filter: Option<Filter>,
    pub listed: Vec<ProductNo>,
}

#[derive(Debug, PartialEq)]
pub struct Harvest {
    pub theme: Theme,
    /// The theme's sellable products, in its own order.
    pub members: Vec<ProductNo>,
    /// Each interest that has a member, in rising order, with its range of `postings`.
    groups: Vec<(InterestNo, Range<u32>)>,
    postings: Vec<ProductNo>,
}

impl Field<'_> {
    /// Returns every product, the most popular first.
    pub fn by_popularity(&self) -> impl Iterator<Item = (ProductNo, &Entry)> {
        let active = self
            .signals
            .products
            .iter()
            .filter_map(|product| Some((product.no, self.table.get(product.no)?)));
        let others = self.table.iter().filter(|(no, _)| self.signals.of(*no).is_none());
        active.filter(|(_, entry)| entry.variants > 0).chain(others)
    }

    fn sellable_where(&self, wanted: impl Fn(&Entry) -> bool) -> impl Iterator<Item = ProductNo> {
        let all =
            self.by_popularity().filter(move |(no, entry)| self.sellable.contains(*no) && wanted(entry));
        all.map(|(no, _)| no)
    }

    pub fn members(&self, crop: &Crop) -> Vec<ProductNo> {
        let sellable = |products: &[ProductNo]| {
            products.iter().copied().filter(|no| self.sellable.contains(*no)).collect()
        };
        match crop.theme.kind {
            ThemeKind::Bestseller => sellable(&self.signals.bestsellers),
            ThemeKind::Trending => sellable(&self.signals.trending),
            ThemeKind::Discount => self.sellable_where(|entry| entry.regular_price().is_some()).collect(),
            ThemeKind::Range => self.sellable_where(|_| true).collect(),
            ThemeKind::New => self.newest(),
            ThemeKind::Offer | ThemeKind::Collection => {
                let passed = crop.filter.iter().flat_map(|it| self.sellable_where(sieve(&self.table, it)));
                let mut seen = foldhash::HashSet::default();
                let mut members: Vec<ProductNo> = sellable(&crop.listed);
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
        let dated =
            sellable.filter_map(|(no, entry)| Some((entry.published_at().filter(|at| *at <= self.now)?, no)));
        let mut ages: Vec<_> =
            dated.map(|(at, no)| (self.now.since(at), no)).filter(|(age, _)| *age <= NEW_AT_MOST).collect();
        ages.sort_unstable();
        ages.truncate(ages.partition_point(|(age, _)| *age <= NEW_FOR).max(ENOUGH_NEW));
        ages.into_iter().map(|(_, no)| no).collect()
    }
}

impl Harvest {
    /// Groups the theme's products by interest with a counting sort, which keeps the theme's order within
    /// each.
    pub fn reap(field: &Field, crop: &Crop) -> Self {
        let members = field.members(crop);
        let interests =
            |no: ProductNo| field.table.get(no).into_iter().flat_map(|entry| field.table.interests_of(entry));
        let mut cursors = vec![0u32; field.table.interests.span()];
        // Counting by product number reads memory in order, which the theme's own order would not.
        let by_number: FixedBitSet = members.iter().map(|no| no.index()).collect();
        let counted = by_number.ones().flat_map(|no| interests(ProductNo(no as u32)));
        counted.for_each(|interest| cursors[interest as usize] += 1);
        let (mut groups, mut end) = (Vec::new(), 0);
        for (interest, cursor) in (0..).zip(&mut cursors).filter(|(_, count)| **count > 0) {
            let count = std::mem::replace(cursor, end);
            groups.push((interest, end..end + count));
            end += count;
        }
        let mut postings = vec![ProductNo(0); end as usize];
        for &no in &members {
            for interest in interests(no) {
                postings[cursors[interest as usize] as usize] = no;
                cursors[interest as usize] += 1;
            }
        }
        Self { theme: crop.theme.clone(), members, groups, postings }
    }

    /// Returns the theme's products within an interest, or all of them for `None`.
    pub fn products(&self, interest: Option<InterestNo>) -> &[ProductNo] {
        let Some(interest) = interest else { return &self.members };
        let group = self.groups.binary_search_by_key(&interest, |(no, _)| *no);
        group.map_or(&[], |group| self.stretch(&self.groups[group].1))
    }

    /// Returns the products of the whole theme and of each interest, leaving out empty lists.
    pub fn cards(&self) -> impl Iterator<Item = (Option<InterestNo>, &[ProductNo])> {
        let whole = Some((None, self.members.as_slice())).filter(|(_, members)| !members.is_empty());
        whole
            .into_iter()
            .chain(self.groups.iter().map(|(interest, range)| (Some(*interest), self.stretch(range))))
    }

    fn stretch(&self, range: &Range<u32>) -> &[ProductNo] {
        &self.postings[range.start as usize..range.end as usize]
    }
}
