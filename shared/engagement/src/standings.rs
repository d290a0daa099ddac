//! From 30 days of clicks and sales to the appeal of cards and the order of listings.

use foldhash::HashMap;
use vitrine_domain::engagement::{Appeal, ListingOrder, Standings};
use vitrine_domain::{CardId, ProductKey, ProductNo, Subject};

use crate::appeal::{Exposure, SlotClass, estimate};
use crate::slices::{Measure, Reading};
use crate::{Engagement, Settings};

#[derive(Default)]
struct Sales {
    views: i64,
    orders: i64,
    units: i64,
}

/// Impressions and clicks.
type BySlot<S> = HashMap<(S, SlotClass), [i64; 2]>;

impl Engagement {
    /// In 30 days, without those that were taken back whole.
    pub fn recent_orders(&self) -> i64 {
        self.month.checkouts(self.believes_reports())
    }

    pub fn listing_order(&self, settings: &Settings) -> ListingOrder {
        let has_enough = self.recent_orders() >= i64::from(settings.enough_orders);
        if has_enough { ListingOrder::Performance } else { ListingOrder::UnitsSold }
    }

    /// Without mixcard rows, which need the catalogue.
    pub fn standings(
        &self,
        settings: &Settings,
        resolve: impl Fn(ProductKey) -> Option<ProductNo>,
    ) -> Standings {
        let order = self.listing_order(settings);
        let (mut products, mut cards) = (BySlot::<ProductNo>::default(), BySlot::<CardId>::default());
        let mut sales: HashMap<ProductNo, Sales> = HashMap::default();
        let is_needed =
            |reading: &Reading| reading.measure != Measure::Views || order == ListingOrder::Performance;
        for reading in self.month.readings(self.believes_reports()).filter(is_needed) {
            match reading.subject {
                Subject::Card(card) => expose(&mut cards, card, &reading),
                Subject::Product(key) => {
                    let Some(product) = resolve(key) else { continue };
                    expose(&mut products, product, &reading);
                    sales.entry(product).or_default().add(&reading);
                }
            }
        }
        let products = appeals(products);
        let (merits, idle_merit) = match order {
            ListingOrder::UnitsSold => (by_number(units_sold(&sales), 0.0), 0.0),
            ListingOrder::Performance => {
                (by_number(performance(&sales, &products), Appeal::CAUTION), Appeal::CAUTION)
            }
        };
        Standings { products, cards: appeals(cards), order, merits, idle_merit, rows: Vec::new() }
    }
}

impl Sales {
    fn add(&mut self, reading: &Reading) {
        match reading.measure {
            Measure::Views => self.views += reading.amount,
            Measure::Orders => self.orders += reading.amount,
            Measure::Units => self.units += reading.amount,
            _ => {}
        }
    }
}

fn expose<S: Eq + std::hash::Hash>(by_slot: &mut BySlot<S>, subject: S, reading: &Reading) {
    let (slot, which) = match reading.measure {
        Measure::Impressions(slot) => (slot, 0),
        Measure::Clicks(slot) => (slot, 1),
        _ => return,
    };
    by_slot.entry((subject, slot)).or_default()[which] += reading.amount;
}

fn appeals<S: Copy + Ord + std::hash::Hash>(by_slot: BySlot<S>) -> HashMap<S, Appeal> {
    let exposure = |((subject, slot), [impressions, clicks]): (_, [i64; 2])| Exposure {
        subject,
        slot,
        impressions,
        clicks,
    };
    estimate(by_slot.into_iter().map(exposure).collect()).into_iter().collect()
}

fn by_number(merits: impl Iterator<Item = (ProductNo, f32)>, idle: f32) -> Vec<f32> {
    let mut all = Vec::new();
    for (product, merit) in merits {
        all.resize(all.len().max(product.index() + 1), idle);
        all[product.index()] = merit;
    }
    all
}

fn units_sold(sales: &HashMap<ProductNo, Sales>) -> impl Iterator<Item = (ProductNo, f32)> {
    sales.iter().filter(|(_, own)| own.units > 0).map(|(product, own)| (*product, own.units as f32))
}

/// The orders that one impression in an ordinary slot should bring, against the shop's average.
fn performance(
    sales: &HashMap<ProductNo, Sales>,
    appeals: &HashMap<ProductNo, Appeal>,
) -> impl Iterator<Item = (ProductNo, f32)> {
    let (views, orders) =
        sales.values().fold((0, 0), |(views, orders), own| (views + own.views, orders + own.orders));
    let usual = if views > 0 { orders as f32 / views as f32 } else { 0.0 };
    let merit = move |(product, own): (&ProductNo, &Sales)| {
        let conversion = Appeal { clicks: own.orders.max(0) as f32, expected: own.views as f32 * usual };
        (*product, appeals.get(product).map_or(1.0, |appeal| appeal.lift()) * conversion.cautious_lift())
    };
    sales.iter().map(merit)
}
