//! Shoppers with known tastes and a known bias for the first slots, on pages that learn from them.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use vitrine_domain::engagement::{Day, Increment, IncrementKind, Increments, Slot};
use vitrine_domain::shopper::event::Origin;
use vitrine_engagement::{Engagement, Settings};

use super::*;

const NOW: Time = Time(1_800_000_000_000);
const CARDS: usize = 12;
const SLOTS: usize = 10;
/// The most appealing card starts last, and off the page.
const GOOD: usize = CARDS - 1;
const APPEAL: [f64; CARDS] = [0.06, 0.14, 0.08, 0.16, 0.05, 0.12, 0.18, 0.07, 0.20, 0.10, 0.22, 0.30];

struct Shop {
    engagement: Engagement,
    rng: StdRng,
    /// These are each card's impressions and clicks.
    raw: [[f64; 2]; CARDS],
}

impl Shop {
    fn new(seed: u64) -> Self {
        Self { engagement: Engagement::default(), rng: StdRng::seed_from_u64(seed), raw: [[0.0; 2]; CARDS] }
    }

    fn engagement(&self) -> EngagementSignals {
        self.engagement.signals(&Settings::default(), |_| None)
    }

    /// Shows 500 shoppers a row each, and returns the mean place of the good card.
    fn round(&mut self, head_start: f32) -> f64 {
        let engagement = self.engagement();
        let mut places = 0;
        for _ in 0..500 {
            let shopper = ShopperId::Visitor(self.rng.random::<u64>().to_string());
            let exploration = Exploration::new(&engagement, Some(&shopper), NOW);
            let mut factor = exploration.of_cards(SLOTS);
            let scores: Vec<f32> = (0..CARDS)
                .map(|card| head_start.powi(-(card as i32)) * factor(CardId(card as u64)))
                .collect();
            let mut row: Vec<usize> = (0..CARDS).collect();
            row.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
            places += 1 + row.iter().position(|card| *card == GOOD).unwrap();
            (1..).zip(&row[..SLOTS]).for_each(|(position, card)| self.show(*card, position));
        }
        places as f64 / 500.0
    }

    fn show(&mut self, card: usize, position: u32) {
        let is_clicked = self.rng.random_bool(APPEAL[card] / f64::from(position));
        self.raw[card] = [self.raw[card][0] + 1.0, self.raw[card][1] + f64::from(is_clicked)];
        let slot = Slot { row: Some(1), position };
        let subject = Subject::Card(CardId(card as u64));
        let increment = |kind| Increment {
            time: NOW,
            day: Day(0),
            origin: Origin::Public,
            subject,
            verified: true,
            context: None,
            kind,
            affects_ranking: true,
            is_unconfirmed: false,
        };
        let lines = [IncrementKind::Impression(slot)]
            .into_iter()
            .chain(is_clicked.then_some(IncrementKind::Click(slot)))
            .map(increment);
        self.engagement
            .add(&Increments { lines: lines.collect(), ..Increments::default() }, &Settings::default());
    }
}

/// Returns the share of all pairs of cards that `score` puts in their true order.
fn concordance(score: impl Fn(usize) -> f64) -> f64 {
    let pairs = (0..CARDS).flat_map(|a| (0..a).map(move |b| (a, b)));
    let right = pairs.filter(|(a, b)| (score(*a) - score(*b)) * (APPEAL[*a] - APPEAL[*b]) > 0.0).count();
    right as f64 / (CARDS * (CARDS - 1) / 2) as f64
}

#[test]
fn a_good_card_rises_from_the_last_place() {
    for seed in 0..3 {
        let mut shop = Shop::new(seed);
        let places: Vec<f64> = (0..12).map(|_| shop.round(1.01)).collect();
        println!("the good card's mean place, round by round: {places:.1?}");
        assert!(places[0] == CARDS as f64 && places[11] < 2.0, "{places:?}");
    }
}

#[test]
fn the_corrected_ranking_beats_the_raw_click_rate() {
    for seed in 0..3 {
        // A strong head start keeps cards in slots that they have not earned.
        let mut shop = Shop::new(seed);
        (0..20).for_each(|_| _ = shop.round(1.15));
        let engagement = shop.engagement();
        let corrected =
            concordance(|card| engagement.cards.get(&CardId(card as u64)).map_or(1.0, |it| it.lift().into()));
        let raw = concordance(|card| shop.raw[card][1] / shop.raw[card][0].max(1.0));
        println!("pairs in their true order: {corrected:.2} corrected, {raw:.2} raw");
        assert!(corrected > raw + 0.05, "{corrected} against {raw}");
    }
}
