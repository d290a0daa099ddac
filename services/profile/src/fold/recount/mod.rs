//! Checks that the fold and the engagement counters equal a plain recomputation from the raw events, whatever
//! their order, with repeats, and across a restart.

mod events;
mod reference;

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashSet;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use vitrine_domain::engagement::{Coefficients, Context, Day, Metric};
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::time::{HOUR, days};
use vitrine_domain::{CardId, ProductKey, ProductNo, Subject, Time};
use vitrine_engagement::report::Query;
use vitrine_engagement::{Engagement, Products, Scores, Settings};
use vitrine_records::Durable;

use self::events::{END, PRODUCTS, RawEvent, contexts};
use super::tests::{Store, key};
use super::*;

fn resolve(key: ProductKey) -> Option<ProductNo> {
    Some(ProductNo(key.0 as u32))
}

struct EveryProduct;

impl Products for EveryProduct {
    fn revision(&self) -> u64 {
        0
    }

    fn resolve(&self, key: ProductKey) -> Option<(ProductNo, ProductKey)> {
        resolve(key).map(|no| (no, key))
    }
}

fn restarted(engagement: &Engagement) -> Engagement {
    let mut loaded = Engagement::default();
    engagement.stored_parts().for_each(|part| loaded.load(part).unwrap());
    loaded
}

/// The shoppers' partitions reach ranking in another order than they reached the fold.
fn count(arrivals: &[RawEvent], settings: &Settings, rng: &mut StdRng) -> Engagement {
    let mut store = Store::default();
    let restart = rng.random_range(0..arrivals.len());
    for (offset, raw) in arrivals.iter().enumerate() {
        if offset == restart {
            store
                .records
                .values_mut()
                .for_each(|profile| *profile = Profile::decode(&profile.encode()).unwrap());
        }
        store.send(key(raw.shopper), raw.message(), END);
    }
    if rng.random() {
        store.facts.shuffle(rng);
    }
    let mut engagement = Engagement::default();
    let restart = rng.random_range(0..store.facts.len());
    for (offset, fact) in store.facts.iter().enumerate() {
        if offset == restart {
            engagement = restarted(&engagement);
        }
        engagement.add(&fact.increments, settings);
    }
    engagement
}

fn cases() -> impl Iterator<Item = (u64, Engagement, Vec<reference::Entry>, Settings)> {
    (0..40).map(|seed| {
        let rng = &mut StdRng::seed_from_u64(seed);
        let other = Settings {
            slide: HOUR,
            short_window: 6 * HOUR,
            long_window: days(3),
            short_coefficient: 2.0,
            long_coefficient: 0.5,
            clip_below: 10.0,
            clip_above: 80.0,
            ..Settings::default()
        };
        let settings = if seed % 2 == 0 { Settings::default() } else { other };
        let arrivals = events::arrivals(rng);
        (seed, count(&arrivals, &settings, rng), reference::entries(&arrivals), settings)
    })
}

#[test]
fn counters_equal_a_plain_recomputation() {
    let mut credited = 0;
    for (seed, mut engagement, entries, settings) in cases() {
        let today = events::day(END).0;
        for context in contexts().into_iter().chain([Context::All]) {
            for (from, to) in [(None, None), (Some(Day(today - 3)), Some(Day(today - 1)))] {
                let expected = reference::counters(&entries, &context, from, to);
                let query = Query { from, to, limit: 100, ..Query::of(context.clone()) };
                let report = engagement.report(&query, &settings, &EveryProduct, &Default::default());
                let products =
                    report.products.iter().map(|(no, it)| (Subject::Product(ProductKey(no.0.into())), *it));
                let cards = report.cards.iter().map(|(card, it)| (Subject::Card(*card), *it));
                assert_eq!(products.chain(cards).collect::<BTreeMap<_, _>>(), expected, "{seed} {context}");
                credited += if context == Context::All { 0 } else { report.totals.sold.orders };
            }
        }
        assert_eq!(engagement.recent_orders(), reference::recent_orders(&entries), "{seed}");
    }
    assert!(credited > 100, "the cases credit only {credited} orders to listings");
}

fn assert_close(found: f32, expected: f64, case: impl std::fmt::Debug) {
    assert!((f64::from(found) - expected).abs() < 1e-4, "{found} is not {expected}: {case:?}");
}

fn assert_scores<S: Copy + PartialEq>(
    scores: &Scores<S>,
    subjects: &[S],
    expected: &[[f64; Metric::COUNT]],
    seed: u64,
) {
    for (subject, expected) in subjects.iter().zip(expected) {
        let row = scores.subjects.iter().position(|known| known == subject);
        for (metric, expected) in expected.iter().enumerate() {
            let found = row.map_or(scores.idle[metric], |row| scores.columns[metric][row]);
            assert_close(found, *expected, (seed, Metric::ALL[metric]));
        }
    }
}

#[test]
fn windows_and_mixcards_equal_a_plain_recomputation() {
    // There are twice as many products as have any activity.
    let products: Vec<ProductNo> = (0..2 * PRODUCTS as u32).map(ProductNo).collect();
    let cards: Vec<CardId> = (0..4).map(CardId).collect();
    for (seed, engagement, entries, settings) in cases() {
        let of_cards: Vec<_> = cards.iter().map(|card| Subject::Card(*card)).collect();
        assert_scores(
            &engagement.card_scores(&settings),
            &cards,
            &reference::scores(&entries, &of_cards, &settings),
            seed,
        );
        let of_products: Vec<_> =
            products.iter().map(|no| Subject::Product(ProductKey(no.0.into()))).collect();
        let scores = engagement.product_scores(&settings, resolve);
        let expected = reference::scores(&entries, &of_products, &settings);
        assert_scores(&scores, &products, &expected, seed);

        let rng = &mut StdRng::seed_from_u64(seed);
        for _ in 0..5 {
            let weights = Coefficients(std::array::from_fn(|_| rng.random_range(-2..=3) as f32));
            let score = |no: &ProductNo| -> f64 {
                weights.0.iter().zip(expected[no.index()]).map(|(c, s)| f64::from(*c) * s).sum()
            };
            let admits = |no: ProductNo| no.0 % 5 != 1;
            let mut best: Vec<f64> = products.iter().filter(|no| admits(**no)).map(score).collect();
            best.sort_by(|a, b| b.total_cmp(a));
            let top = scores.top(&weights, 8, products.iter().copied(), admits);
            assert_eq!(
                top.iter().filter(|it| admits(it.subject)).map(|it| it.subject).collect::<HashSet<_>>().len(),
                8
            );
            for (ranked, best) in top.iter().zip(best) {
                assert_close(ranked.score, best, seed);
                assert_close(ranked.score, score(&ranked.subject), seed);
            }
        }
    }
}

#[test]
fn only_the_last_20_adds_are_credited_even_across_a_sign_in() {
    let mut store = Store::default();
    for product in 0..21 {
        store.send(
            key(1),
            RawEvent::add_from_a_listing(product, END - Duration::from_secs(100 - product)).message(),
            END,
        );
    }
    store.send(key(1), Message::SignIn { user: key(2), time: END, event: None, up_to: Origin::Import }, END);
    store.send(key(2), RawEvent::order_of(0..21).message(), END);

    let credited: Vec<_> = store.facts[21].increments.lines.iter().map(|it| it.context.is_some()).collect();
    assert_eq!(credited, [[false].as_slice(), &[true; 20]].concat());
    assert!([1, 2].iter().all(|shopper| store.records[&key(*shopper)].engagement.is_empty()));
}
