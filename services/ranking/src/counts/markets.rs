//! What each market's own shoppers have done lately, and the products that are popular with them.

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::fact::Fact;
use vitrine_domain::shopper::market::slug_of;
use vitrine_domain::time::days;
use vitrine_domain::{ProductNo, Time, keep_best};
use vitrine_records::pb;

use crate::related::sum_repeats;
use crate::themes::ONE_SOURCE;

const HALF_LIFE: Duration = days(7);
/// A market has a list from this much recent intent that one caller without a key could not have made up.
const ENOUGH_INTENT: f32 = 300.0;
/// A market leans on the whole shop's popularity as if by this much intent.
const PRIOR_INTENT: f32 = 100.0;
/// A product with less is forgotten. One view falls to this in a month.
const LEAST_INTENT: f32 = 0.05;
const POPULAR_PRODUCTS: usize = 2_000;

#[derive(Default)]
pub struct MarketActivity {
    /// Weights grow with time from here.
    epoch: Time,
    /// The intents by market, and then by the product's index in the counts.
    markets: BTreeMap<String, HashMap<u32, Intent>>,
}

#[derive(Clone, Copy, Default)]
struct Intent {
    all: f32,
    /// The part that came from callers without a key.
    public: f32,
}

impl MarketActivity {
    fn weight(&self, time: Time) -> f32 {
        ((time.0 - self.epoch.0) as f32 / HALF_LIFE.as_millis() as f32).exp2()
    }

    /// Counts one line of a fact. A shop that has named no market keeps nothing.
    pub fn add(&mut self, fact: &Fact, kind: EventKind, product: u32, now: Time) {
        let slug = slug_of(&fact.increments.market);
        if slug.is_empty() && self.markets.is_empty() {
            return;
        }
        if now.since(self.epoch) > HALF_LIFE {
            self.age(now);
        }
        let change = kind.intent() * self.weight(fact.time) * if fact.is_retraction { -1.0 } else { 1.0 };
        let intents = match self.markets.get_mut(slug) {
            Some(intents) => intents,
            None => self.markets.entry(slug.into()).or_default(),
        };
        if change.abs() >= LEAST_INTENT {
            let Intent { all, public } = intents.entry(product).or_default();
            *all = (*all + change).max(0.0);
            *public = (*public + if fact.origin.is_trusted() { 0.0 } else { change }).clamp(0.0, *all);
        }
    }

    fn age(&mut self, now: Time) {
        let factor = self.epoch.decay(now, HALF_LIFE);
        self.epoch = now;
        for intents in self.markets.values_mut() {
            intents.retain(|_, Intent { all, public }| {
                *all *= factor;
                *public *= factor;
                *all >= LEAST_INTENT
            });
            intents.shrink_to_fit();
        }
    }

    /// Follows a change of the products' indexes. A product without a new one is dropped.
    pub fn renumber(&mut self, new_places: &[Option<u32>]) {
        for intents in self.markets.values_mut() {
            let moved = |(place, intent): (u32, Intent)| Some((new_places[place as usize]?, intent));
            *intents = intents.drain().filter_map(moved).collect();
        }
    }

    /// Returns the list of each market that has enough activity. `numbers` has each index's product, and
    /// `popularity` gives its share in the whole shop.
    pub fn most_popular(
        &self,
        now: Time,
        numbers: &[Option<ProductNo>],
        popularity: impl Fn(ProductNo) -> f32,
    ) -> HashMap<String, Vec<ProductNo>> {
        let unit = self.epoch.decay(now, HALF_LIFE);
        let list = |(slug, intents): (&String, &HashMap<u32, Intent>)| {
            let listed =
                intents.iter().filter(|(_, it)| it.all * unit >= LEAST_INTENT).filter_map(|(place, it)| {
                    Some((numbers[*place as usize]?, it.all * unit, (it.public * unit).min(ONE_SOURCE)))
                });
            let proven =
                listed.clone().map(|(_, all, unproven)| f64::from(all - unproven)).sum::<f64>() as f32;
            if proven < ENOUGH_INTENT {
                return None;
            }
            let doubt = PRIOR_INTENT / (proven + PRIOR_INTENT);
            let mut scores: Vec<_> = listed.map(|(no, all, unproven)| (no, all - doubt * unproven)).collect();
            sum_repeats(&mut scores);
            scores.iter_mut().for_each(|(no, score)| *score += PRIOR_INTENT * popularity(*no));
            keep_best(&mut scores, POPULAR_PRODUCTS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            Some((slug.clone(), scores.iter().map(|(no, _)| *no).collect()))
        };
        self.markets.iter().filter_map(list).collect()
    }

    pub fn stored(&self) -> impl Iterator<Item = pb::MarketActivity> {
        self.markets.iter().map(|(slug, intents)| pb::MarketActivity {
            market: slug.clone(),
            epoch: self.epoch.0,
            products: intents.keys().copied().collect(),
            intents: intents.values().map(|it| it.all).collect(),
            public_intents: intents.values().map(|it| it.public).collect(),
        })
    }

    pub fn load(&mut self, stored: pb::MarketActivity) {
        let intents =
            stored.intents.into_iter().zip(stored.public_intents).map(|(all, public)| Intent { all, public });
        self.epoch = Time(stored.epoch);
        self.markets.insert(stored.market, stored.products.into_iter().zip(intents).collect());
    }
}

#[cfg(test)]
mod tests {
    use vitrine_catalog::{Change, ShopCatalog};
    use vitrine_domain::ProductKey;
    use vitrine_domain::catalog::product::Product;
    use vitrine_domain::shopper::event::EventKind::{Purchase, View};
    use vitrine_domain::shopper::event::Origin;
    use vitrine_domain::shopper::market::EventMarket;

    use super::*;
    use crate::counts::Counts;
    use crate::counts::tests::fact;
    use crate::snapshot::build;

    struct Shop(Counts, ShopCatalog);

    impl Shop {
        fn new(products: u32) -> Self {
            let catalog = ShopCatalog::default();
            for id in (0..products).map(|no| no.to_string()) {
                catalog.write().apply(Change::Numbers { nonce: 0, products: vec![ProductKey::of(&id)] });
                catalog.write().apply(Change::Product(Product { id, ..Product::default() }.into()));
            }
            Self(Counts::default(), catalog)
        }

        fn count(&mut self, slug: &str, times: usize, mut fact: Fact) {
            let market = EventMarket { slug: slug.into(), currency: None, rate: None };
            fact.increments.market = (!slug.is_empty()).then(|| market.into());
            (0..times).for_each(|_| self.0.add(&fact, &self.1));
        }

        /// Reads the lists from counts that have been stored and loaded.
        fn lists(&self) -> BTreeMap<String, Vec<u32>> {
            let mut loaded = Counts::default();
            self.0.stored_parts().for_each(|part| loaded.load(part).unwrap());
            let markets = build(&loaded, &self.1, 1).markets.into_iter();
            markets.map(|(slug, list)| (slug, list.iter().map(|no| no.0).collect())).collect()
        }
    }

    #[test]
    fn a_market_gets_its_own_list_once_it_has_enough_recent_activity() {
        let mut shop = Shop::new(4);
        let now = |kind, id| fact(kind, Duration::ZERO, &[id]);
        shop.count("", 1_000, now(View, "0"));
        shop.count("de", 250, now(View, "1"));
        shop.count("fr", 1_000, fact(View, days(28), &["3"]));
        assert_eq!(shop.lists(), BTreeMap::new());

        shop.count("de", 200, now(Purchase, "2"));
        shop.count("de", 1, now(View, "0"));
        shop.count("", 400, now(View, "3"));
        assert_eq!(shop.lists(), [("".into(), vec![3]), ("de".into(), vec![2, 1, 0])].into());

        shop.count("de", 180, Fact { is_retraction: true, ..now(Purchase, "2") });
        assert_eq!(shop.lists()["de"], [1, 2, 0]);
    }

    #[test]
    fn one_stranger_makes_no_list_and_a_list_is_bounded() {
        let mut shop = Shop::new(2_100);
        for id in (0..2_100).map(|no| no.to_string()) {
            let view = fact(View, Duration::ZERO, &[&id]);
            shop.count("de", 1, view.clone());
            shop.count("fr", 2, Fact { origin: Origin::Public, ..view });
        }
        assert_eq!(shop.lists(), [("de".into(), Vec::from_iter(0..2_000))].into());
    }
}
