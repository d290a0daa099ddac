//! Derives click statistics and the order of listings from 30 days of clicks and sales.

use foldhash::HashMap;
use vitrine_domain::engagement::{ClickStats, EngagementSignals, ListingOrder};
use vitrine_domain::snapshot::product_map::ProductMap;
use vitrine_domain::{CardId, ProductKey, ProductNo, Subject};

use crate::position_bias::{Exposure, SlotClass, estimate};
use crate::window::Measure;
use crate::{Engagement, Settings, runs};

#[derive(Clone, Copy, Default)]
struct Sales {
    views: i32,
    orders: i32,
    units: i32,
}

#[derive(Default)]
struct Activity {
    /// What the catalogue makes of the id, once it has been asked.
    product: Option<Option<ProductNo>>,
    sales: Sales,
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
        let mut sales: Vec<(ProductNo, Sales)> = Vec::new();
        let add = |own: &mut Activity, subject, (measure, amount)| {
            if amount == 0 || (measure == Measure::Views && order != ListingOrder::Performance) {
                return;
            }
            match subject {
                Subject::Card(card) => add_exposure(&mut cards, card, measure, amount),
                Subject::Product(key) => {
                    if let Some(product) = *own.product.get_or_insert_with(|| resolve(key)) {
                        add_exposure(&mut products, product, measure, amount);
                        own.sales.add(measure, amount);
                    }
                }
            }
        };
        for batch in runs::summed(self.month.runs(self.counts_untrusted_orders()), add) {
            sales.extend(batch.into_iter().filter_map(|(_, own)| Some((own.product??, own.sales))));
        }
        // A product may have been counted under several names.
        sales.sort_unstable_by_key(|(product, _)| *product);
        sales.dedup_by(|later, kept| {
            kept.1 = if later.0 == kept.0 { kept.1.plus(later.1) } else { kept.1 };
            later.0 == kept.0
        });
        let products = estimate_click_stats(products);
        let (listing_scores, idle_listing_score) = match order {
            ListingOrder::UnitsSold => {
                let sellers = sales.iter().filter(|(_, own)| own.units > 0);
                (ProductMap::new(sellers.map(|(product, own)| (*product, own.units as f32)), 0.0), 0.0)
            }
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
    fn add(&mut self, measure: Measure, amount: i64) {
        let total = match measure {
            Measure::Views => &mut self.views,
            Measure::Orders => &mut self.orders,
            Measure::Units => &mut self.units,
            _ => return,
        };
        *total = total.saturating_add(amount.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
    }

    fn plus(self, other: Self) -> Self {
        Self {
            views: self.views.saturating_add(other.views),
            orders: self.orders.saturating_add(other.orders),
            units: self.units.saturating_add(other.units),
        }
    }
}

fn add_exposure<S: Eq + std::hash::Hash>(
    by_slot: &mut SlotCounts<S>,
    subject: S,
    measure: Measure,
    amount: i64,
) {
    let (slot, which) = match measure {
        Measure::Impressions(slot) => (slot, 0),
        Measure::Clicks(slot) => (slot, 1),
        _ => return,
    };
    by_slot.entry((subject, slot)).or_default()[which] += amount;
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
fn performance(
    sales: &[(ProductNo, Sales)],
    click_stats: &HashMap<ProductNo, ClickStats>,
) -> ProductMap<f32> {
    let total = |of: fn(&Sales) -> i32| sales.iter().map(|(_, own)| i64::from(of(own))).sum::<i64>() as f32;
    let views = total(|own| own.views);
    let orders = total(|own| own.orders);
    let usual = if views > 0.0 { orders / views } else { 0.0 };
    let score = |(product, own): &(ProductNo, Sales)| {
        let conversion = ClickStats { clicks: own.orders.max(0) as f32, expected: own.views as f32 * usual };
        (*product, click_stats.get(product).map_or(1.0, |stats| stats.lift()) * conversion.posterior_mean())
    };
    ProductMap::new(sales.iter().map(score), ClickStats::PRIOR_LIFT)
}
