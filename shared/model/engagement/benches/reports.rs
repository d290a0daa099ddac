//! Reports and signals of a large shop: `cargo bench -p vitrine-engagement --bench reports`.

use std::hint::black_box;
use std::time::Duration;

use foldhash::HashMap;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use vitrine_domain::engagement::{Context, Day, Increment, IncrementKind, Increments, Slot, Sold};
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::time::DAY;
use vitrine_domain::{Amount, ProductKey, ProductNo, Subject, Time, format};
use vitrine_engagement::report::Query;
use vitrine_engagement::{Engagement, Exchange, Products, Settings};

const PRODUCTS: u32 = 1_000_000;
/// The products are spread over a catalogue this many times as large.
const SPREAD: u32 = 20;
const EVENTS: u32 = 10_000_000;
const DAYS: u32 = 60;

struct Catalog {
    numbers: HashMap<ProductKey, ProductNo>,
    revision: u64,
}

impl Products for Catalog {
    fn revision(&self) -> u64 {
        self.revision
    }

    fn resolve(&self, key: ProductKey) -> Option<(ProductNo, ProductKey)> {
        Some((*self.numbers.get(&key)?, key))
    }
}

struct Shop {
    keys: Vec<ProductKey>,
    engagement: Engagement,
    rng: StdRng,
}

impl Shop {
    /// Counts events on one day. A few products get many of them, and most get a few.
    fn count(&mut self, day: u32, events: u32) {
        for _ in 0..events {
            let product = self.keys[(self.rng.random::<f64>().powi(3) * f64::from(PRODUCTS)) as usize];
            let sold = Sold::line(1, Some(Amount(self.rng.random_range(10_000..900_000))), None);
            let kind = match self.rng.random_range(0..100) {
                0..6 => IncrementKind::Sale { sold, capped: sold, checkouts: 1 },
                6..15 => IncrementKind::AddToCart,
                15..20 => IncrementKind::Impression(Slot { row: None, position: 1 }),
                _ => IncrementKind::View,
            };
            let increment = Increment {
                time: Time(0) + DAY * day,
                day: Day(day as i32),
                origin: Origin::Import,
                subject: Subject::Product(product),
                verified: true,
                context: None,
                kind,
                affects_ranking: true,
                is_unconfirmed: false,
            };
            let increments = Increments { lines: [increment].into(), ..Increments::default() };
            self.engagement.add(&increments, &Settings::default());
        }
    }
}

/// Returns the processor time of this thread, which other work on the machine changes little. It needs Linux.
fn processor_time() -> Duration {
    // The kernel updates the figure when the thread gives way.
    std::thread::sleep(Duration::from_micros(1));
    let stats = std::fs::read_to_string("/proc/thread-self/schedstat").expect("time is read from /proc");
    Duration::from_nanos(stats.split(' ').next().unwrap().parse().unwrap())
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = processor_time();
    black_box(work());
    processor_time() - started
}

fn main() {
    let keys: Vec<_> = (0..PRODUCTS).map(|product| ProductKey::of(&product.to_string())).collect();
    let numbers = keys.iter().zip(0..).map(|(key, n)| (*key, ProductNo(n * SPREAD))).collect();
    let mut catalog = Catalog { numbers, revision: 0 };
    let settings = Settings::default();
    let mut shop = Shop { keys, engagement: Engagement::default(), rng: StdRng::seed_from_u64(1) };
    println!("counting: {:.2?}", timed(|| (0..DAYS).for_each(|day| shop.count(day, EVENTS / DAYS))));
    shop.engagement.compact();
    println!("preparing reports: {:.2?}", timed(|| shop.engagement.prepare_reports(&catalog)));
    catalog.revision += 1;
    println!(
        "the same after a change to the catalogue: {:.2?}",
        timed(|| shop.engagement.prepare_reports(&catalog))
    );
    for (name, from) in [("all days", None), ("30 days", Some(Day(DAYS as i32 - 30)))] {
        let query = Query { from, ..Query::of(Context::All) };
        let mut times = [(); 5].map(|()| {
            shop.count(DAYS - 1, 1_000);
            timed(|| shop.engagement.report(&query, &settings, &catalog, &Exchange::default()))
        });
        times.sort();
        println!("the report of {name}: {:.2?}", times[2]);
    }
    let resolve = |key| catalog.numbers.get(&key).copied();
    let time = timed(|| shop.engagement.signals(&settings, resolve));
    let bytes = format::encode(&shop.engagement.signals(&settings, resolve)).len();
    println!("signals: {time:.2?}, {:.1} MB", bytes as f64 / 1e6);
}
