//! From counts to the signals that pages read.

use std::cmp::Reverse;
use std::ops::Range;
use std::time::Duration;

use foldhash::HashMap;
use vitrine_catalog::{ShopCatalog, Table};
use vitrine_domain::snapshot::product_map::ProductMap;
use vitrine_domain::snapshot::signals::{Neighbour, ProductSignals, RepeatRates, Signals};
use vitrine_domain::time::days;
use vitrine_domain::{InterestId, ProductNo, keep_best};

use crate::counts::{Counts, ProductCounts, Rate};
use crate::related::{Related, sum_repeats};
use crate::series::{Bucket, hour_of};
use crate::{habits, themes};

/// Popularity is the mean of a product's shares on these two scales.
const HALF_LIVES: [Duration; 2] = [days(3), days(21)];
/// Each share leans on the all-time one as if by this much activity, so that the first live event
/// after an old history does not make its product all that is popular.
const PRIOR_ACTIVITY: f32 = 100.0;
const VIEWED_NEXT: usize = 40;
const BOUGHT_WITH: usize = 16;
/// A related list's weights are divided by their sum plus this, so that a list with little evidence scores
/// low.
const RELATED_SMOOTHING: f32 = 2.0;
/// A rate is pulled towards the shop's average as if by this many average successes.
const PRIOR_HITS: f32 = 5.0;
const PRIOR_REPEAT_RATES: f32 = 50.0;

type NumberedCounts<'a> = (ProductNo, &'a ProductCounts);

/// A product's counts under all the names by which events have called it.
struct MergedCounts<'a> {
    names: &'a [NumberedCounts<'a>],
    activity: [f32; 2],
    /// The part of the activity that one caller without a key could have made up in a day.
    unproven: [f32; 2],
    all_time: f32,
    orders: Rate,
    returns: Rate,
    reorders: Rate,
}

pub fn build(counts: &Counts, catalog: &ShopCatalog, version: u64) -> Signals {
    let table = catalog.read().table.clone();
    let numbers: Vec<Option<ProductNo>> =
        counts.products.iter().map(|tracked| table.resolve(tracked.key).map(|(no, _)| no)).collect();
    let now = hour_of(counts.now);
    let unit = 1.0 / counts.weight(counts.now);
    let mut listed: Vec<NumberedCounts> =
        numbers.iter().zip(&counts.products).filter_map(|(no, tracked)| Some(((*no)?, tracked))).collect();
    listed.sort_by_key(|(no, _)| *no);
    let same_product = |a: &NumberedCounts, b: &NumberedCounts| a.0 == b.0;
    let mut merged = Vec::with_capacity(listed.len());
    merged.extend(listed.chunk_by(same_product).map(|names| MergedCounts::of(names, now, unit)));
    let total = |of: &dyn Fn(&MergedCounts) -> f32| {
        merged.iter().map(|product| f64::from(of(product))).sum::<f64>() as f32
    };
    let all_time = total(&|product| product.all_time).max(1.0);
    // After an old history, one caller's activity would be all there is. It counts more as proven activity grows.
    let doubt = [0, 1].map(|scale| {
        PRIOR_ACTIVITY
            / (total(&|product| product.activity[scale] - product.unproven[scale]) + PRIOR_ACTIVITY)
    });
    let recent = |product: &MergedCounts, scale: usize| {
        (product.activity[scale] - doubt[scale] * product.unproven[scale]).max(0.0)
    };
    let totals = [0, 1].map(|scale| total(&|product| recent(product, scale)) + PRIOR_ACTIVITY);
    let share = |product: &MergedCounts, scale: usize| {
        (recent(product, scale) + PRIOR_ACTIVITY * product.all_time / all_time) / totals[scale]
    };
    let popularity = |product: &MergedCounts| (share(product, 0) + share(product, 1)) / 2.0;
    merged.sort_by_cached_key(|product| Reverse(popularity(product).to_bits()));

    let conversion = average(merged.iter().map(|product| product.orders));
    let mut lists = NeighbourLists {
        numbers: &numbers,
        unit,
        neighbours: Vec::with_capacity(max_neighbours(counts)),
        scratch: Vec::new(),
    };
    let reorders: Vec<_> = merged.iter().map(|product| (product.no(), product.reorders)).collect();
    let products: Vec<ProductSignals> = merged
        .iter()
        .zip(habits::rebuy_rates(&reorders, counts.reorders.scaled(unit), &table))
        .map(|(product, rebuy)| ProductSignals {
            rebuy,
            no: product.no(),
            popularity: popularity(product),
            surge: share(product, 0) / popularity(product).max(f32::MIN_POSITIVE),
            loyalty: (product.returns.hits + 1.0) / (product.returns.trials + PRIOR_HITS),
            conversion: lift(product.orders, conversion),
            clicks: 1.0,
            viewed_next: lists.push(product, |tracked| &tracked.viewed_next, VIEWED_NEXT),
            bought_with: lists.push(product, |tracked| &tracked.bought_with, BOUGHT_WITH),
        })
        .collect();

    drop((merged, reorders));
    let activity = listed
        .chunk_by(same_product)
        .map(|names| (names[0].0, names.iter().map(|(_, tracked)| &tracked.series)));
    let habit = |rate: Rate, prior: f32| {
        (rate.hits * unit + prior * PRIOR_REPEAT_RATES) / (rate.trials * unit + PRIOR_REPEAT_RATES)
    };
    let signals = Signals {
        version,
        now: counts.now,
        facts: counts.facts,
        learned: counts.learned.clone(),
        slots: ProductMap::new(products.iter().map(|product| product.no).zip(0..), u32::MAX),
        neighbours: lists.neighbours,
        bestsellers: themes::bestsellers(activity.clone(), now),
        trending: themes::trending(activity, now),
        audience: audience(&products, &table),
        repeat_rates: RepeatRates {
            revisit: habit(counts.revisits, RepeatRates::default().revisit),
            reorder: habit(counts.reorders, RepeatRates::default().reorder),
        },
        products,
        ..Signals::default()
    };
    let in_the_shop = |no| signals.of(no).map_or(0.0, |product| product.popularity);
    let markets = counts.markets.most_popular(counts.now, &numbers, in_the_shop);
    Signals { crossings: habits::crossings(&signals, &table), markets, ..signals }
}

impl<'a> MergedCounts<'a> {
    fn of(names: &'a [NumberedCounts<'a>], now: u32, unit: f32) -> Self {
        let mut activity = [0.0; 2];
        let mut public = [0.0f32; 2];
        let mut orders = Rate::default();
        let mut returns = Rate::default();
        let mut reorders = Rate::default();
        for (_, tracked) in names {
            returns.add(tracked.returns.hits * unit, tracked.returns.trials * unit);
            reorders.add(tracked.reorders.hits * unit, tracked.reorders.trials * unit);
            for bucket in tracked.series.buckets() {
                let decays = HALF_LIVES.map(|half_life| bucket.decay(now, half_life));
                activity = [0, 1].map(|scale| activity[scale] + bucket.intent() * decays[scale]);
                public = [0, 1].map(|scale| public[scale] + bucket.public_intent as f32 * decays[scale]);
                orders.add(bucket.orders as f32 * decays[1], bucket.views as f32 * decays[1]);
            }
        }
        let all_time =
            names.iter().flat_map(|(_, tracked)| tracked.series.buckets()).map(Bucket::intent).sum();
        Self {
            names,
            activity,
            unproven: public.map(|it| it.min(themes::ONE_SOURCE)),
            all_time,
            orders,
            returns,
            reorders,
        }
    }

    fn no(&self) -> ProductNo {
        self.names[0].0
    }
}

/// Returns an upper bound on the number of neighbours, so that the largest list of all need not be copied as
/// it grows.
fn max_neighbours(counts: &Counts) -> usize {
    let limit = |it: &ProductCounts| {
        it.viewed_next.0.len().min(VIEWED_NEXT) + it.bought_with.0.len().min(BOUGHT_WITH)
    };
    counts.products.iter().map(limit).sum()
}

/// Returns `None` if there are no successes or no trials to go by.
fn average(rates: impl Iterator<Item = Rate>) -> Option<f32> {
    let (hits, trials) = rates.fold((0.0, 0.0), |(hits, trials), rate| {
        (hits + f64::from(rate.hits), trials + f64::from(rate.trials))
    });
    (hits > 0.0 && trials > 0.0).then(|| (hits / trials) as f32)
}

/// Returns successes relative to those expected at the average rate, smoothed so that one lucky try wins
/// nothing.
fn lift(rate: Rate, average: Option<f32>) -> f32 {
    average.map_or(1.0, |average| {
        ((rate.hits + PRIOR_HITS) / (rate.trials * average + PRIOR_HITS)).clamp(0.25, 4.0)
    })
}

struct NeighbourLists<'a> {
    numbers: &'a [Option<ProductNo>],
    unit: f32,
    neighbours: Vec<Neighbour>,
    scratch: Vec<(ProductNo, f32)>,
}

impl NeighbourLists<'_> {
    fn push(
        &mut self,
        product: &MergedCounts,
        list: fn(&ProductCounts) -> &Related,
        limit: usize,
    ) -> Range<u32> {
        let listed = |&(other, weight): &(u32, f32)| {
            Some((self.numbers[other as usize].filter(|no| *no != product.no())?, weight * self.unit))
        };
        let all = &mut self.scratch;
        all.clear();
        all.extend(product.names.iter().flat_map(|(_, tracked)| &list(tracked).0).filter_map(listed));
        sum_repeats(all);
        let total = all.iter().map(|(_, weight)| weight).sum::<f32>() + RELATED_SMOOTHING;
        keep_best(all, limit, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let start = self.neighbours.len() as u32;
        self.neighbours.extend(all.iter().map(|&(no, weight)| Neighbour::new(no, weight / total)));
        start..self.neighbours.len() as u32
    }
}

fn audience(products: &[ProductSignals], table: &Table) -> HashMap<InterestId, f32> {
    let mut shares: HashMap<InterestId, f32> = HashMap::default();
    for product in products.iter().filter(|product| product.popularity > 0.0) {
        for interest in table.get(product.no).into_iter().flat_map(|entry| table.interests_of(entry)) {
            *shares.entry(table.interests.id(interest)).or_default() += product.popularity;
        }
    }
    shares
}

#[cfg(test)]
mod tests {
    use vitrine_catalog::Change;
    use vitrine_domain::ProductKey;
    use vitrine_domain::catalog::product::Product;
    use vitrine_domain::shopper::event::EventKind::{Purchase, View};
    use vitrine_domain::shopper::fact::Fact;

    use super::*;
    use crate::counts::tests::fact;

    #[test]
    fn a_lift_is_smoothed_towards_the_average() {
        assert_eq!(lift(Rate { hits: 1.0, trials: 1.0 }, Some(0.1)), 6.0 / 5.1);
        assert_eq!(lift(Rate { hits: 45.0, trials: 200.0 }, Some(0.1)), 2.0);
        assert_eq!(lift(Rate { hits: 3.0, trials: 0.0 }, None), 1.0);
    }

    #[test]
    fn events_from_before_the_catalogue_give_popularity_and_relations() {
        let mut counts = Counts::default();
        let catalog = ShopCatalog::default();
        let [a, b, c] = ["a", "b", "c"].map(ProductKey::of);
        counts.add(&fact(View, Duration::ZERO, &["a"]), &catalog);
        counts.add(&Fact { preceded_by: vec![a].into(), ..fact(View, Duration::ZERO, &["b"]) }, &catalog);
        counts.add(&fact(Purchase, Duration::ZERO, &["b", "c", "never listed", "nor this"]), &catalog);
        catalog.write().apply(Change::Numbers { nonce: 0, products: vec![a, b, c] });
        for id in ["a", "b", "c"] {
            catalog.write().apply(Change::Product(Product { id: id.into(), ..Product::default() }.into()));
        }

        let signals = build(&counts, &catalog, 1);

        let popularity: Vec<_> =
            signals.products.iter().map(|product| (product.no.0, product.popularity)).collect();
        assert_eq!(popularity, [(1, 0.5), (2, 0.375), (0, 0.125)]);
        let of = |no| signals.of(ProductNo(no)).unwrap();
        assert_eq!(signals.related(&of(0).viewed_next), [Neighbour::new(ProductNo(1), 1.0 / 3.0)]);
        assert_eq!(signals.related(&of(2).bought_with), [Neighbour::new(ProductNo(1), 0.2)]);
    }

    #[test]
    fn one_live_view_does_not_outweigh_a_history_that_ended_years_ago() {
        let mut counts = Counts::default();
        let catalog = ShopCatalog::default();
        catalog
            .write()
            .apply(Change::Numbers { nonce: 0, products: ["old", "live"].map(ProductKey::of).into() });
        for id in ["old", "live"] {
            catalog.write().apply(Change::Product(Product { id: id.into(), ..Product::default() }.into()));
        }
        (0..33).for_each(|_| counts.add(&fact(Purchase, days(3_000), &["old"]), &catalog));
        counts.add(&fact(View, Duration::ZERO, &["live"]), &catalog);
        counts.compact();

        let signals = build(&counts, &catalog, 1);

        assert_eq!(signals.bestsellers, [ProductNo(0)]);
        assert_eq!(signals.of(ProductNo(1)).unwrap().popularity, 2.0 / 101.0);
    }
}
