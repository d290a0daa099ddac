//! How soon a change shows on every composer's pages, in a mesh with two replicas of each role.
//! Each time runs from sending the change to having the last of those pages.
//!
//! `VITRINE_TEST_KAFKA=host:port cargo bench --features cluster --bench freshness`, with `VITRINE_TEST_AEROSPIKE` if there is one.

// This benchmark uses only part of the tests' harness.
#![allow(dead_code)]

#[path = "../e2e/authority.rs"]
mod authority;
#[path = "../e2e/mesh/cluster.rs"]
mod cluster;
#[path = "../e2e/harness.rs"]
mod harness;
#[path = "../e2e/mesh/load.rs"]
mod load;

use std::time::{Duration, Instant};

use cluster::Cluster;
use harness::Shop;
use load::Load;

const SAMPLES: usize = 300;
const GOAL: Duration = Duration::from_millis(250);

fn main() {
    let cluster = Cluster::on_shared_servers().started();
    let _load = Load::start(&cluster);
    let shops = [0, 1].map(|nth| cluster.shop(nth, "fresh"));
    shops[0].import("catalog", &harness::catalog_csv(5_000));
    shops[0].import("events", &harness::events_csv(2_000));
    load::settle(&shops[1]);
    let build = if cfg!(debug_assertions) { "debug" } else { "release" };
    let profiles = if cluster::shared_aerospike().is_some() { "Aerospike" } else { "the embedded store" };
    println!("{build} build, profiles in {profiles}, {SAMPLES} samples each");

    report("sold-out product gone", |nth| {
        let shown = shops[1].shown_to("");
        let product = shops[0].shown_to("").into_iter().find(|product| shown.contains(product)).unwrap();
        time(
            &shops,
            || drop(shops[nth % 2].set_stock(&product, false)),
            |shop| !shop.shown_to("").contains(&product),
        )
    });
    report("viewed product shown", |nth| {
        let visitor = format!("fresh{nth}");
        let shown = shops.each_ref().map(|shop| shop.shown_to(&visitor)).concat();
        let is_unseen = |product: &String| !shown.contains(product);
        let product = (0..).map(|step| format!("p{}", 2_000 + nth + step)).find(is_unseen).unwrap();
        shops[0].set_stock(&product, true);
        time(
            &shops,
            || shops[nth % 2].record(&visitor, "VIEW", &product),
            |shop| shop.shown_to(&visitor).contains(&product),
        )
    });
}

fn time(shops: &[Shop], change: impl FnOnce(), shows: impl Fn(&Shop) -> bool) -> Duration {
    let started = Instant::now();
    change();
    for shop in shops {
        while !shows(shop) {
            assert!(started.elapsed() < Duration::from_secs(60), "the change never showed");
        }
    }
    started.elapsed()
}

fn report(what: &str, sample: impl FnMut(usize) -> Duration) {
    let mut times: Vec<Duration> = (0..SAMPLES).map(sample).collect();
    times.sort();
    let [p50, p99, most] = [50, 99, 100].map(|percent| times[(SAMPLES * percent).div_ceil(100) - 1]);
    let verdict = if p99 <= GOAL { "within" } else { "OVER" };
    println!("{what:22} p50 {p50:>8.1?}  p99 {p99:>8.1?}  max {most:>8.1?}  {verdict} {GOAL:?}");
}
