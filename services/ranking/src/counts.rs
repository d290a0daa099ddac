//! What one shop's facts add up to.

mod keyed_periods;
mod markets;
mod stored;
mod unlisted;

use std::sync::Arc;
use std::time::Duration;

use vitrine_domain::snapshot::learned::Learned;

use foldhash::HashSet;
use hashbrown::HashTable;
use vitrine_catalog::ShopCatalog;
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::fact::{Fact, Novelty};
use vitrine_domain::time::days;
use vitrine_domain::{ProductKey, Time, prefetch};
use vitrine_engagement::Engagement;
use vitrine_log::Positions;

use self::keyed_periods::KeyedPeriods;
use self::markets::MarketActivity;
use self::unlisted::{ALL_UNLISTED_PRODUCTS, UNLISTED_PRODUCTS};
use crate::experiments::Experiments;
use crate::pages_served::PagesServed;
use crate::related::{Related, keep_strongest};
use crate::series::{Series, hour_of};

/// The half-life of relations, rates and repeat rates.
const HALF_LIFE: Duration = days(90);
/// A line of a large order is related to this many of the lines after it.
const BASKET_WINDOW: usize = 24;
/// Anybody can send and change unconfirmed orders, so only this many lines of one are related.
const UNCONFIRMED_BASKET: usize = 20;
/// What "B, then A" says about "A, then B".
const BACKWARD: f32 = 0.4;
/// A shop keeps this many relations, or `RELATIONS_PER_PRODUCT` for each product if that is more.
const MAX_RELATIONS: usize = 8_000_000;
const RELATIONS_PER_PRODUCT: usize = 12;
const LOOK_AHEAD: usize = 32;

#[derive(Default)]
pub struct Counts {
    pub products: Vec<ProductCounts>,
    /// Maps a product's key, which is a hash already, to its index in `products`. It is rebuilt after a load.
    index: HashTable<u32>,
    /// The ids that the catalogue lacked when they came, and that only callers without a key have named.
    unverified: HashSet<ProductKey>,
    pub engagement: Engagement,
    pub experiments: Experiments,
    pub markets: MarketActivity,
    pub pages_served: PagesServed,
    pub revisits: Rate,
    pub reorders: Rate,
    /// The newest event's time.
    pub now: Time,
    pub facts: u64,
    /// The shop's facts before this place in the log have been counted.
    pub position: Positions,
    pub learned: Arc<Learned>,
    keyed_periods: KeyedPeriods,
    /// Weights grow with time from here, which ages all earlier ones without touching them.
    epoch: Time,
    /// The day on which the products' series were last compacted.
    compacted_on: u32,
}

pub struct ProductCounts {
    pub key: ProductKey,
    pub series: Series,
    /// The share of views and purchases that are by shoppers who had met the product before.
    pub returns: Rate,
    /// The share of purchases that repeat one from an earlier day.
    pub reorders: Rate,
    pub viewed_next: Related,
    pub bought_with: Related,
}

/// Weighted successes out of weighted trials.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rate {
    pub hits: f32,
    pub trials: f32,
}

impl Rate {
    pub fn add(&mut self, hits: f32, trials: f32) {
        self.hits = (self.hits + hits).max(0.0);
        self.trials = (self.trials + trials).max(0.0);
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self { hits: self.hits * factor, trials: self.trials * factor }
    }
}

impl Counts {
    /// The weight of a fact at `time`.
    pub fn weight(&self, time: Time) -> f32 {
        ((time.0 - self.epoch.0) as f32 / HALF_LIFE.as_millis() as f32).exp2()
    }

    pub fn add_all(&mut self, facts: &[Fact], catalog: &ShopCatalog) {
        for facts in facts.chunks(LOOK_AHEAD) {
            // The first with a similar hash is nearly always the one, and finding it reads no product.
            let lines = facts.iter().flat_map(|fact| &fact.lines);
            let likely = lines.filter_map(|line| self.index.find(line.product.0, |_| true));
            let tracked = likely.map(|place| &self.products[*place as usize]);
            tracked.clone().for_each(prefetch);
            for ProductCounts { series, viewed_next, .. } in tracked {
                series.prefetch();
                viewed_next.0.last().inspect(|last| prefetch(*last));
            }
            facts.iter().for_each(|fact| self.add(fact, catalog));
        }
    }

    fn index_of(&self, key: ProductKey) -> Option<u32> {
        self.index.find(key.0, |place| self.products[*place as usize].key == key).copied()
    }

    fn index_new_products(&mut self) {
        let hash = |place: &u32| self.products[*place as usize].key.0;
        for place in self.index.len() as u32..self.products.len() as u32 {
            self.index.insert_unique(hash(&place), place, hash);
        }
    }

    pub fn add(&mut self, fact: &Fact, catalog: &ShopCatalog) {
        self.facts += 1;
        self.index_new_products();
        self.experiments.add(&fact.increments.arms);
        self.advance(fact.time);
        let kind = if fact.kind.is_of_an_order() { EventKind::Purchase } else { fact.kind };
        let was_keyed = kind == EventKind::Purchase && self.keyed_periods.contains(fact.time);
        match fact.origin {
            Origin::Public if was_keyed => return,
            Origin::Trusted if fact.kind == EventKind::Purchase && !fact.is_retraction => {
                self.keyed_periods.extend(fact.time, self.now);
            }
            _ => {}
        }
        let weight = if fact.is_retraction { -self.weight(fact.time) } else { self.weight(fact.time) };
        if self.unverified.len() >= UNLISTED_PRODUCTS {
            self.keep_busiest_unlisted(UNLISTED_PRODUCTS / 2, catalog);
        }
        // Lists of relations are short, so made-up ids stay out. A shop without a catalogue cannot tell them.
        let may_relate = |key: ProductKey| {
            fact.origin.is_trusted() || {
                let catalog = catalog.read();
                catalog.table.number_bound() == 0 || catalog.resolve(key).is_some()
            }
        };
        let mut bought = Vec::new();
        // The browser's report of a confirmed line has counted, unless such reports were being left out.
        let counts = |novelty| novelty != Novelty::Excess && (novelty != Novelty::Confirmed || was_keyed);
        for line in fact.lines.iter().filter(|line| counts(line.novelty)) {
            let Some(product) = self.track(line.product, fact.origin, catalog) else { continue };
            let relates = may_relate(line.product);
            if relates {
                self.relate_views(product, &fact.preceded_by, weight, may_relate);
            }
            let repeat = if matches!(line.novelty, Novelty::Again | Novelty::SameDay) { weight } else { 0.0 };
            match kind {
                EventKind::View => self.revisits.add(repeat, weight),
                EventKind::Purchase => self.reorders.add(repeat, weight),
                _ => {}
            }
            let tracked = &mut self.products[product as usize];
            if matches!(kind, EventKind::View | EventKind::Purchase) {
                tracked.returns.add(repeat, weight);
            }
            if kind == EventKind::Purchase {
                tracked.reorders.add(if line.novelty == Novelty::Again { weight } else { 0.0 }, weight);
            }
            match line.novelty {
                Novelty::SameDay => continue,
                _ if fact.is_retraction => tracked.series.uncount(hour_of(fact.time), kind, fact.origin),
                _ => tracked.series.count(hour_of(fact.time), kind, fact.origin, hour_of(self.now)),
            }
            self.markets.add(fact, kind, product, self.now);
            bought.extend((kind == EventKind::Purchase && relates).then_some(product));
        }
        if !fact.origin.is_trusted() {
            bought.truncate(UNCONFIRMED_BASKET);
        }
        self.relate_basket(&bought, weight);
    }

    fn advance(&mut self, time: Time) {
        self.now = self.now.max(time);
        if self.now.since(self.epoch) < 8 * HALF_LIFE {
            return;
        }
        let factor = self.epoch.decay(self.now, HALF_LIFE);
        self.epoch = self.now;
        for product in &mut self.products {
            product.viewed_next.scale(factor);
            product.bought_with.scale(factor);
            product.returns = product.returns.scaled(factor);
            product.reorders = product.reorders.scaled(factor);
        }
        for rate in [&mut self.revisits, &mut self.reorders] {
            *rate = rate.scaled(factor);
        }
    }

    fn track(&mut self, key: ProductKey, origin: Origin, catalog: &ShopCatalog) -> Option<u32> {
        if origin.is_trusted() {
            self.unverified.remove(&key);
        }
        if let Some(place) = self.index_of(key) {
            return Some(place);
        }
        if origin == Origin::Public && catalog.read().resolve(key).is_none() {
            if self.products.len() >= catalog.read().table.number_bound() + ALL_UNLISTED_PRODUCTS {
                return None;
            }
            self.unverified.insert(key);
        }
        self.products.push(ProductCounts {
            key,
            series: Series::default(),
            returns: Rate::default(),
            reorders: Rate::default(),
            viewed_next: Related::default(),
            bought_with: Related::default(),
        });
        self.index_new_products();
        Some(self.products.len() as u32 - 1)
    }

    fn relate_views(
        &mut self,
        product: u32,
        preceded_by: &[ProductKey],
        weight: f32,
        may_relate: impl Fn(ProductKey) -> bool,
    ) {
        for (steps, key) in (1u8..).zip(preceded_by).filter(|(_, key)| may_relate(**key)) {
            if let Some(earlier) = self.index_of(*key) {
                let weight = weight / (f32::from(steps) * f32::from(steps).sqrt());
                self.products[earlier as usize].viewed_next.add(product, weight);
                self.products[product as usize].viewed_next.add(earlier, weight * BACKWARD);
            }
        }
    }

    /// A pair in a small order says more than one in a large order. A negative weight takes an order back.
    fn relate_basket(&mut self, products: &[u32], weight: f32) {
        let change = if weight < 0.0 { Related::subtract } else { Related::add };
        let weight = weight.abs() / (products.len() as f32).sqrt();
        for (place, &first) in products.iter().enumerate() {
            for &second in products[place + 1..].iter().take(BASKET_WINDOW) {
                change(&mut self.products[first as usize].bought_with, second, weight);
                change(&mut self.products[second as usize].bought_with, first, weight);
            }
        }
    }

    pub fn compact(&mut self) {
        self.engagement.compact();
        let now = hour_of(self.now);
        // Buckets only merge as a day ends.
        if std::mem::replace(&mut self.compacted_on, now / 24) != now / 24 {
            self.products.iter_mut().for_each(|product| product.series.compact(now));
        }
        let limit = MAX_RELATIONS.max(RELATIONS_PER_PRODUCT * self.products.len());
        if self.products.iter().map(|it| it.viewed_next.0.len() + it.bought_with.0.len()).sum::<usize>()
            > limit
        {
            let lists = self.products.iter_mut().flat_map(|it| [&mut it.viewed_next, &mut it.bought_with]);
            keep_strongest(lists.collect(), limit);
        }
    }
}

#[cfg(test)]
pub mod tests {
    use vitrine_domain::shopper::fact::FactLine;
    use vitrine_domain::time::HOUR;

    use super::*;

    pub const NOW: Time = Time(1_800_000_000_000);

    pub fn fact(kind: EventKind, age: Duration, products: &[&str]) -> Fact {
        let line = |id: &&str| FactLine { product: ProductKey::of(id), units: 1, novelty: Novelty::First };
        Fact { lines: products.iter().map(line).collect(), ..Fact::new(kind, NOW - age, Origin::Import) }
    }

    #[test]
    fn browser_purchases_give_way_to_keyed_ones_and_only_what_has_counted_is_taken_back() {
        let mut counts = Counts::default();
        let mut count = |origin, hours_ago: u32, is_retraction| {
            let order = fact(EventKind::Purchase, HOUR * hours_ago, &["a", "b"]);
            counts.add(&Fact { origin, is_retraction, ..order }, &ShopCatalog::default());
            let ProductCounts { series, bought_with, .. } = &counts.products[0];
            let orders = series.buckets().map(|bucket| bucket.orders).sum::<u32>();
            assert_eq!(bought_with.0.is_empty(), orders == 0);
            orders
        };
        assert_eq!(count(Origin::Public, 3, false), 1);
        assert_eq!(count(Origin::Trusted, 2, false), 2);
        assert_eq!(count(Origin::Public, 1, false), 2);
        assert_eq!(count(Origin::Public, 1, true), 2);
        assert_eq!(count(Origin::Public, 3, true), 1);
        assert_eq!(count(Origin::Trusted, 2, true), 0);
    }
}
