//! What one shop's facts add up to.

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
use vitrine_engagement::{Engagement, TRUSTED_FOR};

use self::unlisted::{ALL_UNLISTED_PRODUCTS, UNLISTED_PRODUCTS};
use crate::experiments::Experiments;
use crate::pages_served::PagesServed;
use crate::related::{Related, keep_strongest};
use crate::series::{Series, hour_of};

/// The half-life of relations, rates and repeat rates.
const HALF_LIFE: Duration = days(90);
/// A line of a large order is related to this many of the lines after it.
const BASKET_WINDOW: usize = 24;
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
    pub pages_served: PagesServed,
    pub revisits: Rate,
    pub reorders: Rate,
    /// The newest event's time.
    pub now: Time,
    pub facts: u64,
    pub learned: Arc<Learned>,
    trusted_purchase_at: Option<Time>,
    /// Weights grow with time from here, which ages all earlier ones without touching them.
    epoch: Time,
}

pub struct ProductCounts {
    pub key: ProductKey,
    pub series: Series,
    /// The share of views and purchases that are by shoppers who had met the product before.
    pub returns: Rate,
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
        self.hits += hits;
        self.trials += trials;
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
        let Some(counts_confirmed) = self.admit(fact) else { return };
        let weight = self.weight(fact.time);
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
        for line in fact.lines.iter().filter(|line| line.novelty != Novelty::Confirmed || counts_confirmed) {
            let Some(product) = self.track(line.product, fact.origin, catalog) else { continue };
            let relates = may_relate(line.product);
            if relates {
                self.relate_views(product, &fact.preceded_by, weight, may_relate);
            }
            let repeat = if matches!(line.novelty, Novelty::Again | Novelty::SameDay) { weight } else { 0.0 };
            match fact.kind {
                EventKind::View => self.revisits.add(repeat, weight),
                EventKind::Purchase => self.reorders.add(repeat, weight),
                _ => {}
            }
            let tracked = &mut self.products[product as usize];
            if matches!(fact.kind, EventKind::View | EventKind::Purchase) {
                tracked.returns.add(repeat, weight);
            }
            if line.novelty != Novelty::SameDay {
                tracked.series.count(hour_of(fact.time), fact.kind, hour_of(self.now));
                bought.extend((fact.kind == EventKind::Purchase && relates).then_some(product));
            }
        }
        self.relate_basket(&bought, weight);
    }

    /// Returns `None` for a purchase that does not count. Otherwise returns whether browsers' purchases were
    /// being left out, in which case a trusted repeat of one is the first to count.
    fn admit(&mut self, fact: &Fact) -> Option<bool> {
        let has_trusted_orders =
            self.trusted_purchase_at.is_some_and(|latest| self.now.since(latest) < TRUSTED_FOR);
        match (fact.kind, fact.origin) {
            (EventKind::Purchase, Origin::Public) if has_trusted_orders => return None,
            (EventKind::Purchase, Origin::Trusted) => self.trusted_purchase_at = Some(self.now),
            _ => {}
        }
        Some(has_trusted_orders)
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

    /// A pair in a small order says more than one in a large order.
    fn relate_basket(&mut self, products: &[u32], weight: f32) {
        let weight = weight / (products.len() as f32).sqrt();
        for (place, &first) in products.iter().enumerate() {
            for &second in products[place + 1..].iter().take(BASKET_WINDOW) {
                self.products[first as usize].bought_with.add(second, weight);
                self.products[second as usize].bought_with.add(first, weight);
            }
        }
    }

    pub fn compact(&mut self) {
        self.engagement.compact();
        let now = hour_of(self.now);
        self.products.iter_mut().for_each(|product| product.series.compact(now));
        let limit = MAX_RELATIONS.max(RELATIONS_PER_PRODUCT * self.products.len());
        let lists = self.products.iter_mut().flat_map(|it| [&mut it.viewed_next, &mut it.bought_with]);
        keep_strongest(lists.collect(), limit);
    }
}

#[cfg(test)]
pub mod tests {
    use vitrine_domain::shopper::fact::FactLine;

    use super::*;

    pub const NOW: Time = Time(1_800_000_000_000);

    pub fn fact(kind: EventKind, age: Duration, products: &[&str]) -> Fact {
        let line = |id: &&str| FactLine {
            product: ProductKey::of(id),
            units: 1,
            revenue: None,
            cost: None,
            novelty: Novelty::First,
        };
        let lines = products.iter().map(line).collect();
        Fact {
            kind,
            time: NOW - age,
            origin: Origin::Import,
            lines,
            increments: Default::default(),
            preceded_by: Default::default(),
        }
    }

    #[test]
    fn browser_purchases_give_way_to_trusted_ones_and_no_order_counts_twice() {
        let mut counts = Counts::default();
        let mut buy = |origin, novelty| {
            let mut fact = Fact { origin, ..fact(EventKind::Purchase, Duration::ZERO, &["a"]) };
            fact.lines[0].novelty = novelty;
            counts.add(&fact, &ShopCatalog::default());
            counts.products[0].series.buckets().next().unwrap().orders
        };
        assert_eq!(buy(Origin::Public, Novelty::First), 1);
        assert_eq!(buy(Origin::Trusted, Novelty::Confirmed), 1);
        assert_eq!(buy(Origin::Public, Novelty::First), 1);
        assert_eq!(buy(Origin::Trusted, Novelty::Confirmed), 2);
        assert_eq!(buy(Origin::Trusted, Novelty::SameDay), 2);
    }
}
