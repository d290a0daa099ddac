//! Derives click statistics and the order of listings from 30 days of clicks and sales.

use foldhash::HashMap;
use vitrine_domain::engagement::{ClickStats, EngagementSignals, ListingOrder};
use vitrine_domain::{CardId, ProductKey, ProductNo, Subject};

use crate::position_bias::{Exposure, SlotClass, estimate};
use crate::window::{Measure, Reading};
use crate::{Engagement, Settings};

#[derive(Clone, Copy, Default)]
struct Sales {
    views: i32,
    orders: i32,
    units: i32,
}

/// The impressions and clicks of each subject in each class of slot.
type SlotCounts<S> = HashMap<(S, SlotClass), [i64; 2]>;

impl Engagement {
    /// Counts the orders of the last 30 days, without those that were wholly reversed.
    pub fn recent_orders(&self) -> i64 {
        self.month.checkouts(self.counts_untrusted_orders())
    }

    pub fn listing_order(&self, settings: &Settings) -> ListingOrder {
        let has_enough = self.recent_orders() >= i64::from(settings.enough_orders);
        if has_enough { ListingOrder::Performance } else { ListingOrder::UnitsSold }
    }

    /// Computes the signals, except for mixcard rows, which need the catalogue.
    pub fn signals(
        &self,
        settings: &Settings,
        resolve: impl Fn(ProductKey) -> Option<ProductNo>,
    ) -> EngagementSignals {
        let order = self.listing_order(settings);
        let mut products = SlotCounts::<ProductNo>::default();
        let mut cards = SlotCounts::<CardId>::default();
        // This is indexed by product number.
        let mut sales: Vec<Sales> = Vec::new();
        let is_needed =
            |reading: &Reading| reading.measure != Measure::Views || order == ListingOrder::Performance;
        for reading in self.month.readings(self.counts_untrusted_orders()).filter(is_needed) {
            match reading.subject {
                Subject::Card(card) => add_exposure(&mut cards, card, &reading),
                Subject::Product(key) => {
                    let Some(product) = resolve(key) else { continue };
                    add_exposure(&mut products, product, &reading);
                    sales.resize(sales.len().max(product.index() + 1), Sales::default());
                    sales[product.index()].add(&reading);
                }
            }
        }
        let products = estimate_click_stats(products);
        let (listing_scores, idle_listing_score) = match order {
            ListingOrder::UnitsSold => (sales.iter().map(|own| own.units.max(0) as f32).collect(), 0.0),
            ListingOrder::Performance => (performance(&sales, &products), ClickStats::PRIOR_LIFT),
        };
        EngagementSignals {
            products,
            cards: estimate_click_stats(cards),
            order,
            listing_scores,
            idle_listing_score,
            rows: Vec::new(),
        }
    }
}

impl Sales {
    fn add(&mut self, reading: &Reading) {
        let total = match reading.measure {
            Measure::Views => &mut self.views,
            Measure::Orders => &mut self.orders,
            Measure::Units => &mut self.units,
            _ => return,
        };
        *total = total.saturating_add(reading.amount.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
    }
}

fn add_exposure<S: Eq + std::hash::Hash>(by_slot: &mut SlotCounts<S>, subject: S, reading: &Reading) {
    let (slot, which) = match reading.measure {
        Measure::Impressions(slot) => (slot, 0),
        Measure::Clicks(slot) => (slot, 1),
        _ => return,
    };
    by_slot.entry((subject, slot)).or_default()[which] += reading.amount;
}

fn estimate_click_stats<S: Copy + Ord + std::hash::Hash>(by_slot: SlotCounts<S>) -> HashMap<S, ClickStats> {
    let exposure = |((subject, slot), [impressions, clicks]): (_, [i64; 2])| Exposure {
        subject,
        slot,
        impressions,
        clicks,
    };
    estimate(by_slot.into_iter().map(exposure).collect()).into_iter().collect()
}

/// Returns the orders that one impression of each product in an ordinary slot should bring, relative to the
/// shop's average.
fn performance(sales: &[Sales], click_stats: &HashMap<ProductNo, ClickStats>) -> Vec<f32> {
    let total = |of: fn(&Sales) -> i32| sales.iter().map(|own| i64::from(of(own))).sum::<i64>() as f32;
    let views = total(|own| own.views);
    let orders = total(|own| own.orders);
    let usual = if views > 0.0 { orders / views } else { 0.0 };
    let score = |(product, own): (u32, &Sales)| {
        let conversion = ClickStats { clicks: own.orders.max(0) as f32, expected: own.views as f32 * usual };
        click_stats.get(&ProductNo(product)).map_or(1.0, |stats| stats.lift()) * conversion.posterior_mean()
    };
    (0..).zip(sales).map(score).collect()
}
