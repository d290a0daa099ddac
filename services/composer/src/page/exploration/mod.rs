//! Exploration: Thompson sampling of click rates, and fading the cards that a shopper keeps passing over.

#[cfg(test)]
mod simulation;

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use vitrine_domain::engagement::{ClickStats, EngagementSignals};
use vitrine_domain::shopper::profile::{PassedOver, VISIT};
use vitrine_domain::time::DAY;
use vitrine_domain::{CardId, ProductKey, ProductNo, ShopperId, Subject, Time};

/// A card keeps its score through this many visits on which it is passed over.
const PATIENCE: u8 = 2;
/// Each further such visit multiplies the score by this.
const FADING: f32 = 0.7;
/// Fading never leaves less of a score than this.
const FAINTEST: f32 = 0.1;
/// Of a row's slots, one in this many can go to an untried card whose draw is high.
const SLOTS_PER_TRY: usize = 5;

/// A shopper's draws are the same all day, so that a reload does not reshuffle the page.
pub struct Exploration<'a> {
    engagement: &'a EngagementSignals,
    hasher: FixedState,
    /// Both lists are sorted, and give the factor of each faded product or card.
    faded_products: Vec<(ProductNo, f32)>,
    faded_cards: Vec<(CardId, f32)>,
}

impl<'a> Exploration<'a> {
    pub fn new(engagement: &'a EngagementSignals, shopper: Option<&ShopperId>, now: Time) -> Self {
        let seed = FixedState::default().hash_one(shopper.map(ShopperId::as_str));
        let day = DAY.as_millis() as u64;
        // Each shopper's day starts at another moment.
        let hasher = FixedState::with_seed(seed ^ ((now.0 as u64 + seed % day) / day));
        Self { engagement, hasher, faded_products: Vec::new(), faded_cards: Vec::new() }
    }

    pub fn fading(
        mut self,
        passes: &[PassedOver],
        now: Time,
        number: impl Fn(ProductKey) -> Option<ProductNo>,
    ) -> Self {
        for passed in passes.iter().filter(|passed| now.since(passed.shown_at) < PassedOver::FORGOTTEN_AFTER)
        {
            // The visit that is going on does not count yet.
            let visits = passed.visits - u8::from(now.since(passed.shown_at) <= VISIT);
            if visits > PATIENCE {
                let factor = FADING.powi((visits - PATIENCE).into()).max(FAINTEST);
                match passed.subject {
                    Subject::Product(key) => self.faded_products.extend(number(key).map(|no| (no, factor))),
                    Subject::Card(card) => self.faded_cards.push((card, factor)),
                }
            }
        }
        self.faded_products.sort_unstable_by_key(|(no, _)| *no);
        self.faded_cards.sort_unstable_by_key(|(card, _)| *card);
        self
    }

    /// Returns the factor of a product's score, which is 1 if it has had no impressions. The score has the
    /// root of the product's mean lift already, so this is the root of how far a draw lies from it.
    pub fn of_product(&self, product: ProductNo) -> f32 {
        let sampled =
            |stats: &ClickStats| (stats.draw(self.normal(product.0.into())) / stats.posterior_mean()).sqrt();
        self.engagement.products.get(&product).map_or(1.0, sampled) * fading_of(&self.faded_products, product)
    }

    /// Gives the factor of each collection card's score, for one row of `slots`.
    pub fn of_cards(&self, slots: usize) -> impl FnMut(CardId) -> f32 {
        let mut tries = slots.div_ceil(SLOTS_PER_TRY);
        move |card| {
            let fading = fading_of(&self.faded_cards, card);
            if self.engagement.cards.is_empty() {
                return fading;
            }
            let stats = self.engagement.cards.get(&card).copied().unwrap_or_default();
            let drawn = stats.draw(self.normal(card.0));
            let ordinary = stats.posterior_mean().max(1.0);
            if !stats.is_untried() || drawn <= ordinary {
                return drawn * fading;
            }
            let has_a_try = tries > 0;
            tries -= usize::from(has_a_try);
            fading * if has_a_try { drawn } else { stats.posterior_mean() }
        }
    }

    /// Returns a number from 0 to 1 that differs between shoppers, for choices that nothing else decides.
    pub fn uniform(&self, id: u64) -> f32 {
        (self.hasher.hash_one(id) >> 40) as f32 / (1 << 24) as f32
    }

    /// Starts a list at a place that differs between shoppers, and wraps around.
    pub fn rotated<'l>(
        &self,
        products: &'l [ProductNo],
    ) -> impl Iterator<Item = ProductNo> + Clone + use<'l> {
        let draw = products.first().map_or(0.0, |first| self.uniform(!u64::from(first.0)));
        let (before, after) = products.split_at((draw * products.len() as f32) as usize);
        after.iter().chain(before).copied()
    }

    /// Approximates a standard normal number by the sum of four uniform ones.
    fn normal(&self, id: u64) -> f32 {
        let hash = self.hasher.hash_one(id);
        let sum: f32 = (0..4).map(|part| f32::from((hash >> (16 * part)) as u16) / 65_535.0).sum();
        (sum - 2.0) * 3f32.sqrt()
    }
}

fn fading_of<S: Ord + Copy>(faded: &[(S, f32)], subject: S) -> f32 {
    faded.binary_search_by_key(&subject, |(faded, _)| *faded).map_or(1.0, |place| faded[place].1)
}

#[cfg(test)]
mod tests {
    use vitrine_domain::time::{HOUR, MINUTE, days};

    use super::*;

    const NOW: Time = Time(1_800_000_000_000);

    fn engagement() -> EngagementSignals {
        let stats = ClickStats { clicks: 45.0, expected: 20.0 };
        let products = [(ProductNo(0), stats)].into_iter().collect();
        let cards = [(CardId(0), stats)].into_iter().collect();
        EngagementSignals { products, cards, ..EngagementSignals::default() }
    }

    fn exploration(engagement: &EngagementSignals, visitor: u32) -> Exploration<'_> {
        Exploration::new(engagement, Some(&ShopperId::Visitor(visitor.to_string())), NOW)
    }

    #[test]
    fn draws_follow_the_posterior_and_leave_what_was_never_shown_in_place() {
        let engagement = engagement();
        let draws: Vec<f32> =
            (0..4_000).map(|visitor| exploration(&engagement, visitor).of_cards(10)(CardId(0))).collect();
        let mean = draws.iter().sum::<f32>() / 4e3;
        let deviation = (draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f32>() / 4e3).sqrt();
        // Gamma(49, 25) has the mean 1.96 and the deviation 0.28.
        assert!((mean - 1.96).abs() < 0.02 && (deviation - 0.28).abs() < 0.02, "{mean} {deviation}");
        assert_eq!(exploration(&engagement, 1).of_product(ProductNo(1)), 1.0);
        assert_eq!(exploration(&EngagementSignals::default(), 1).of_cards(10)(CardId(1)), 1.0);
    }

    #[test]
    fn however_many_cards_are_new_two_in_ten_slots_get_a_try() {
        let engagement = engagement();
        for visitor in 0..50 {
            let exploration = exploration(&engagement, visitor);
            assert_eq!(
                (1..200).map(CardId).map(exploration.of_cards(10)).filter(|factor| *factor > 1.0).count(),
                2
            );
        }
    }

    #[test]
    fn a_card_fades_from_its_third_finished_visit_and_recovers() {
        let engagement = EngagementSignals::default();
        let left = |visits, age| {
            let passes =
                [PassedOver { subject: Subject::Product(ProductKey(7)), visits, shown_at: NOW - age }];
            exploration(&engagement, 1).fading(&passes, NOW, |_| Some(ProductNo(3))).of_product(ProductNo(3))
        };
        let factors = [left(2, HOUR), left(3, MINUTE), left(3, HOUR), left(200, HOUR), left(200, days(14))];
        assert_eq!(factors, [1.0, 1.0, 0.7, 0.1, 1.0]);
    }
}
