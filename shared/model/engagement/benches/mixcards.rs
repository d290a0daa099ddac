//! Mixcards and windows for a catalogue of a million products: `cargo bench -p vitrine-engagement`.
//!
//! Memory is the growth of the process's resident set, so that part needs Linux.

use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use vitrine_domain::engagement::{Coefficients, Day, Increment, IncrementKind, Increments, Slot, Sold};
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::time::{DAY, days};
use vitrine_domain::{Amount, ProductKey, ProductNo, Subject, Time};
use vitrine_engagement::{Engagement, Scores, Settings};

const PRODUCTS: u32 = 1_000_000;
const START: Time = Time(1_800_000_000_000);

fn main() {
    let arguments: Vec<u32> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    if let [active, slide] = arguments[..] {
        return memory(active, slide);
    }
    // Each case runs in its own process, so that none reuses memory that another freed.
    for (active, slide) in [(10_000, 300), (100_000, 3_600), (100_000, 300), (100_000, 60), (PRODUCTS, 300)] {
        let program = std::env::current_exe().unwrap();
        assert!(
            Command::new(program).args([active.to_string(), slide.to_string()]).status().unwrap().success()
        );
    }
    speed();
}

/// Simulates a week in which each active product has up to eight events, at scattered times.
fn week(active: u32, settings: &Settings) -> Engagement {
    let mut engagement = Engagement::default();
    let mut state = 1u64;
    let mut below = |bound: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 24) % bound
    };
    for product in (0..PRODUCTS).step_by((PRODUCTS / active) as usize) {
        let sold = Sold::line(1 + below(3) as u32, Some(Amount(below(900_000) as i64)), Some(Amount(90_000)));
        let slot = Slot { row: None, position: 1 + below(60) as u32 };
        let sale = IncrementKind::Sale { sold, capped: sold, checkouts: 1 };
        let shown = IncrementKind::Impression(slot);
        let click = IncrementKind::Click(slot);
        let kinds = [
            shown,
            IncrementKind::View,
            shown,
            click,
            IncrementKind::View,
            IncrementKind::AddToCart,
            IncrementKind::View,
            sale,
        ];
        let count = 1 + below(8) as usize;
        let increment = |kind| {
            let time = START + Duration::from_millis(below((days(7) - DAY / 12).as_millis() as u64));
            let day = Day((time.0 / DAY.as_millis() as i64) as i32);
            let subject = Subject::Product(ProductKey(product.into()));
            Increment {
                time,
                day,
                origin: Origin::Import,
                subject,
                verified: true,
                context: None,
                kind,
                affects_ranking: true,
                is_unconfirmed: false,
            }
        };
        let lines = kinds.into_iter().take(count).map(increment).collect();
        engagement.add(&Increments { lines, ..Increments::default() }, settings);
    }
    engagement
}

fn resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("memory is read from /proc");
    let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1_024.0
}

fn memory(active: u32, slide_seconds: u32) {
    let settings = Settings { slide: Duration::from_secs(slide_seconds.into()), ..Settings::default() };
    let before = resident_bytes();
    let engagement = week(active, &settings);
    let bytes = resident_bytes() - before;
    black_box(engagement);
    println!(
        "{active:>9} active products, {:>5} slices: {:>6.1} MB, {:.0} bytes for each product",
        settings.long_window.as_secs() / u64::from(slide_seconds),
        bytes / 1e6,
        bytes / f64::from(active),
    );
}

fn fastest(mut work: impl FnMut()) -> Duration {
    let timed = |_| {
        let started = Instant::now();
        work();
        started.elapsed()
    };
    (0..100).map(timed).min().unwrap()
}

/// Reads the weighted columns once, as a baseline. It keeps separate sums, so that the compiler vectorises
/// it.
fn plain_pass(scores: &Scores<ProductNo>, coefficients: &Coefficients) -> f32 {
    let mut sums = [0.0; 32];
    for (_, column) in coefficients.0.iter().zip(&scores.columns).filter(|(weight, _)| **weight != 0.0) {
        for values in column.as_chunks::<32>().0 {
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
    }
    sums.iter().sum()
}

fn speed() {
    let settings = Settings::default();
    let engagement = week(PRODUCTS, &settings);
    let started = Instant::now();
    let scores = engagement.product_scores(&settings, |key| Some(ProductNo(key.0 as u32)));
    println!("scoring {} products: {:.2?}", scores.subjects.len(), started.elapsed());
    let sellable: Vec<bool> = (0..PRODUCTS).map(|product| product % 10 != 0).collect();
    for (name, weights, one_in) in [
        ("7 metrics", [1.0, 0.5, 2.0, 1.0, 0.3, 0.7, 1.5], 1),
        ("3 metrics", [1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 1.5], 1),
        ("1 metric", [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], 1),
        ("7 metrics, mixed signs", [1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0], 1),
        ("7 metrics, lowest first", [-1.0; 7], 1),
        ("7 metrics, a category of 1%", [1.0, 0.5, 2.0, 1.0, 0.3, 0.7, 1.5], 101),
    ] {
        let coefficients = Coefficients(weights);
        let admits = |product: ProductNo| sellable[product.index()] && product.0.is_multiple_of(one_in);
        let plain = fastest(|| _ = black_box(plain_pass(black_box(&scores), &coefficients)));
        let mixed = fastest(|| {
            let top = black_box(&scores).top(&coefficients, 100, (0..PRODUCTS).map(ProductNo), admits);
            assert_eq!(black_box(top).len(), 100);
        });
        let ratio = mixed.div_duration_f64(plain);
        println!("top 100, {name:<28} {mixed:>9.2?}; a plain pass {plain:>9.2?}; {ratio:.2}x");
    }
}
