//! How much of one inventory item there is, from counts by location and totals that come in any order.

use vitrine_api::shopify::Inventory;
use vitrine_domain::Time;
use vitrine_domain::catalog::product::Observation;
use vitrine_records::{durable, message};

/// Shopify allows at most this many locations.
const LOCATIONS: usize = 1_000;

#[derive(Debug, Default)]
pub struct InventoryLevel {
    /// The product's number and the variant's id, once a product's webhook has named the item.
    pub variant: Option<(u64, String)>,
    pub takes_back_orders: bool,
    tracked: Option<(Time, bool)>,
    counts: Vec<Count>,
    totalled_at: Time,
    /// What the latest total had beyond the counts: the stock of locations that have not reported.
    elsewhere: i64,
    latest: Time,
}

#[derive(Debug, Clone, Copy)]
struct Count {
    location: u64,
    available: i64,
    at: Time,
}

/// Compares whole seconds, since one sale gives a count and a total in the same second, in no set order.
fn is_after(time: Time, other: Time) -> bool {
    time.0 / 1_000 > other.0 / 1_000
}

durable!(InventoryLevel => ShopifyInventory);
message!(InventoryLevel => ShopifyInventory {
    variant, takes_back_orders, tracked, counts, totalled_at, elsewhere, latest,
});
message!(Count => LocationCount { location, available, at });

impl InventoryLevel {
    pub fn apply(&mut self, change: Inventory, at: Time) {
        self.latest = self.latest.max(at);
        self.tracked = self.tracked.max(Some((at, change != Inventory::Tracked(false))));
        let Inventory::Count { location, available } = change else { return };
        let count = Count { location, available: available.into(), at };
        let known = self.counts.iter().position(|known| known.location == location);
        let before = known.map(|index| self.counts[index]);
        if before.is_some_and(|before| before.at > at) || (known.is_none() && self.counts.len() >= LOCATIONS)
        {
            return;
        }
        if !is_after(at, self.totalled_at) {
            // The latest total already includes this count.
            self.elsewhere += before.map_or(0, |before| before.available) - count.available;
        } else if known.is_none() {
            // This new location may have held all the uncounted stock. Until the next total, only what is
            // counted is sold.
            self.elsewhere = 0;
        }
        self.counts.retain(|known| known.location != location);
        self.counts.push(count);
    }

    /// Takes the export's word on whether the item is tracked, unless a webhook has said.
    pub fn assume_tracked(&mut self, is_tracked: bool) {
        self.tracked = self.tracked.filter(|(at, _)| *at > Time(0)).or(Some((Time(0), is_tracked)));
    }

    /// Applies a product webhook's total. Totals come in order, since an older version of a product is never
    /// applied.
    pub fn set_total(&mut self, quantity: Option<i32>, at: Time) {
        self.latest = self.latest.max(at);
        let Some(quantity) = quantity else { return };
        self.totalled_at = at;
        let is_outdated = self.counts.iter().any(|count| is_after(count.at, at));
        self.elsewhere = if is_outdated { self.elsewhere } else { i64::from(quantity) - self.counted() };
    }

    fn counted(&self) -> i64 {
        self.counts.iter().map(|count| count.available).sum()
    }

    /// Returns how many units the `online` locations may have. An empty list stands for all.
    fn available(&self, online: &[u64]) -> i64 {
        // A negative `elsewhere` offsets outdated counts, so it is ignored once a newer count has come.
        let is_recounted = self.counts.iter().any(|count| is_after(count.at, self.totalled_at));
        let elsewhere = if is_recounted { self.elsewhere.max(0) } else { self.elsewhere };
        if online.is_empty() {
            return self.counted() + elsewhere;
        }
        let count_at = |location: &u64| self.counts.iter().find(|count| count.location == *location);
        let counted: i64 = online.iter().filter_map(count_at).map(|count| count.available).sum();
        // Uncounted stock can be online only at a location that has not reported.
        let uncounted =
            if online.iter().all(|location| count_at(location).is_some()) { 0 } else { elsewhere };
        // The total may show that the counts are outdated, but not whose. It only matters when nothing is left.
        if self.counted() + elsewhere <= 0 && elsewhere < 0 { 0 } else { counted + uncounted.max(0) }
    }

    /// Returns the item's availability, or `None` if nothing is left and it is not known whether the item is
    /// tracked.
    pub fn observation(&self, online: &[u64]) -> Option<Observation> {
        let has_any = self.takes_back_orders || self.available(online) > 0;
        let in_stock = if has_any { true } else { !self.tracked?.1 };
        Some(Observation { in_stock, at: self.latest })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A second, and a total or a location's count.
    type Step = (i64, Option<u64>, i32);

    fn in_stock(steps: impl Iterator<Item = Step>, online: &[u64]) -> Option<bool> {
        let mut level = InventoryLevel::default();
        for (second, location, available) in steps {
            let at = Time(second * 1_000);
            match location {
                Some(location) => level.apply(Inventory::Count { location, available }, at),
                None => level.set_total(Some(available), at),
            }
        }
        level.observation(online).map(|seen| seen.in_stock)
    }

    #[test]
    fn counts_and_a_total_agree_in_either_order() {
        let here = Some(1);
        let there = Some(2);
        let cases: [(&[Step], Option<bool>); 8] = [
            (&[(1, None, 5), (2, here, 0)], Some(false)),
            (&[(1, None, 5), (2, here, 0), (3, there, 3)], Some(true)),
            (&[(1, here, 2), (2, there, 3), (3, here, 0), (4, there, 0)], Some(false)),
            (&[(2, here, 0), (2, None, 5)], Some(true)),
            (&[(1, here, 4), (2, None, 0)], Some(false)),
            (&[(1, here, 4), (2, None, 0), (3, here, 2)], Some(true)),
            (&[(1, here, 0), (2, None, 5), (2, here, 5), (3, here, 0)], Some(false)),
            (&[(1, None, 0)], None),
        ];
        for (steps, expected) in cases {
            let both = [in_stock(steps.iter().copied(), &[]), in_stock(steps.iter().copied().rev(), &[])];
            assert_eq!(both, [expected; 2], "{steps:?}");
        }
    }

    #[test]
    fn only_the_stock_of_online_locations_counts() {
        let web = Some(1);
        let store = Some(2);
        let cases: [(&[Step], bool); 7] = [
            (&[(1, web, 0), (2, store, 3)], false),
            (&[(1, web, 0), (2, None, 3)], false),
            (&[(1, store, 3), (2, None, 3)], false),
            (&[(1, store, 3), (2, None, 5)], true),
            (&[(1, web, 2), (1, store, -4), (2, None, -2)], true),
            (&[(1, web, 2), (1, store, 3), (2, None, 2)], true),
            (&[(1, web, 2), (1, store, 3), (2, None, 0)], false),
        ];
        for (steps, expected) in cases {
            let both = [in_stock(steps.iter().copied(), &[1]), in_stock(steps.iter().copied().rev(), &[1])];
            assert_eq!(both, [Some(expected); 2], "{steps:?}");
        }
    }

    #[test]
    fn an_item_that_is_not_tracked_never_runs_out() {
        let mut level = InventoryLevel::default();
        level.apply(Inventory::Tracked(false), Time(2_000));
        level.apply(Inventory::Count { location: 1, available: 0 }, Time(1_000));
        assert_eq!(level.observation(&[]), Some(Observation { in_stock: true, at: Time(2_000) }));
    }
}
