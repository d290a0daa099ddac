//! Steady pages and events, and the check that the events have each counted once.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{JoinHandle, sleep, spawn};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::cluster::{Cluster, Composers};
use crate::harness::{Folder, Shop, catalog_csv, event, eventually, products, texts};

const PRODUCTS: usize = 200;
const VISITORS: usize = 40;
const PAUSE: Duration = Duration::from_millis(40);

pub struct Load {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    composers: Composers,
    stop: AtomicBool,
    turn: AtomicUsize,
    pages: AtomicUsize,
    failed_pages: Mutex<Vec<String>>,
    acknowledged: Mutex<Vec<Value>>,
    /// The refused events, each with its error. Such an event may or may not be in the log.
    refused: Mutex<Vec<(Value, String)>>,
}

impl Load {
    /// Stocks the default shop, and starts the load.
    pub fn start(cluster: &Cluster) -> Self {
        cluster.shop(0, "default").import("catalog", &catalog_csv(PRODUCTS));
        await_degraded(cluster, &[]);
        let shared = Arc::new(Shared { composers: cluster.composers.clone(), ..Shared::default() });
        let epoch = Timestamp::from_second(Timestamp::now().as_second() - 36_000).unwrap();
        let caller = |nth: usize| {
            let shared = shared.clone();
            spawn(move || {
                while !shared.stop.load(Ordering::Relaxed) {
                    let turn = shared.turn.fetch_add(1, Ordering::Relaxed);
                    let shops: Vec<Shop> = shared.composers.lock().unwrap().values().cloned().collect();
                    let shop = &shops[rand::random_range(0..shops.len())];
                    if nth < 2 {
                        shared.ask_for_page(shop, turn)
                    } else {
                        shared.record(shop, turn, epoch)
                    }
                    sleep(PAUSE);
                }
            })
        };
        let load = Self { threads: (0..4).map(caller).collect(), shared };
        load.await_more_traffic();
        load
    }

    pub fn acknowledged(&self) -> usize {
        self.shared.acknowledged.lock().unwrap().len()
    }

    pub fn refusals(&self) -> Vec<String> {
        self.shared.refused.lock().unwrap().iter().map(|(_, why)| why.clone()).collect()
    }

    /// Returns once some more pages have been served.
    pub fn await_more_pages(&self) {
        let pages = || self.shared.pages.load(Ordering::Relaxed);
        let before = pages();
        eventually("more pages", || (pages() >= before + 10).then_some(()));
        assert_eq!(*self.shared.failed_pages.lock().unwrap(), [""; 0]);
    }

    /// Returns once some more pages have been served and some more events acknowledged.
    pub fn await_more_traffic(&self) {
        let before = self.acknowledged();
        self.await_more_pages();
        eventually("more events", || (self.acknowledged() >= before + 10).then_some(()));
    }

    /// Stops the load. No page may have failed, and the mesh must agree with one process that met no fault.
    pub fn finish(mut self, cluster: &Cluster) {
        await_degraded(cluster, &[]);
        self.await_more_traffic();
        self.shared.stop.store(true, Ordering::Relaxed);
        self.threads.drain(..).for_each(|thread| thread.join().unwrap());
        assert_eq!(*self.shared.failed_pages.lock().unwrap(), [""; 0]);

        let shop = cluster.shop(0, "default");
        let (found, mut events) = (histories(&shop), self.shared.acknowledged.lock().unwrap().clone());
        let refused = self.shared.refused.lock().unwrap();
        let time = |of: &Value| of["time"].as_str().unwrap().parse::<Timestamp>().unwrap();
        let is_kept = |event: &&Value| found.iter().flatten().any(|kept| time(kept) == time(event));
        eprintln!(
            "{} pages, {} events, {} refused",
            self.shared.pages.load(Ordering::Relaxed),
            events.len(),
            refused.len()
        );
        events.extend(refused.iter().map(|(event, _)| event).filter(is_kept).cloned());

        let folder = Folder::new();
        let server = folder.serve();
        let undisturbed = server.shop("default");
        undisturbed.import("catalog", &catalog_csv(PRODUCTS));
        for batch in events.chunks(500) {
            assert_eq!(
                undisturbed.admin.post("/v1/events", json!({ "events": batch }))["accepted"],
                batch.len()
            );
        }
        assert_eq!(found.iter().flatten().count(), events.len());
        assert_eq!(found, histories(&undisturbed));
        // Either ranking replica may answer.
        let expected = counters(&undisturbed);
        assert!(!expected.is_empty());
        (0..10).for_each(|_| assert_eq!(counters(&shop), expected));
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.shared.stop.store(true, Ordering::Relaxed);
    }
}

impl Shared {
    /// A page that misses the caller's deadline is an error.
    fn ask_for_page(&self, shop: &Shop, turn: usize) {
        let path = format!("/v1/home?visitorId=v{}", turn % VISITORS);
        let (status, page) = shop.storefront.with("grpc-timeout", "5S").send("GET", &path, None);
        if status != 200 || products(&page).len() < 40 {
            self.failed_pages.lock().unwrap().push(format!("{status}: {:.300}", page.to_string()));
        }
        self.pages.fetch_add(1, Ordering::Relaxed);
    }

    /// Sends an event without an id, so that only its offset in the log keeps it from counting twice.
    fn record(&self, shop: &Shop, turn: usize, epoch: Timestamp) {
        let kind = ["VIEW", "VIEW", "VIEW", "VIEW", "ADD_TO_CART", "ADD_TO_CART", "PURCHASE"][turn % 7];
        let mut event = event(&format!("v{}", turn % VISITORS), kind, &format!("p{}", turn % 61));
        event["time"] = (epoch + SignedDuration::from_secs(turn as i64)).to_string().into();
        match shop.storefront.send("POST", "/v1/events", Some(json!({ "events": [event] }))) {
            (200, answer) if answer["accepted"] == 1 => self.acknowledged.lock().unwrap().push(event),
            (status, answer) => self.refused.lock().unwrap().push((event, format!("{status}: {answer}"))),
        }
    }
}

/// Returns once each composer gives a full page that names just these legs.
pub fn await_degraded(cluster: &Cluster, legs: &[&str]) {
    let shops: Vec<Shop> = cluster.composers.lock().unwrap().values().cloned().collect();
    for shop in shops {
        eventually(&format!("a full page with {legs:?} degraded"), || {
            let page = shop.page(json!({ "visitorId": "v1" }));
            (texts(&page["degraded"], "") == legs && products(&page).len() >= 40).then_some(())
        });
    }
}

pub fn settle(shop: &Shop) {
    eventually("the shop to settle", || {
        (shop.admin.send("POST", "/v1/pages/await", Some(shop.body(json!({})))).0 == 200).then_some(())
    });
}

fn histories(shop: &Shop) -> Vec<Vec<Value>> {
    settle(shop);
    let history = |visitor| match shop.admin.send("GET", &format!("/v1/profile?visitorId=v{visitor}"), None) {
        (404, _) => Vec::new(),
        (_, answer) => answer["profile"]["history"].as_array().expect("a profile has a history").clone(),
    };
    (0..VISITORS).map(history).collect()
}

fn counters(shop: &Shop) -> BTreeMap<String, [Value; 5]> {
    let report = shop.admin.get("/v1/engagement?context=all&limit=100");
    let row = |row: &Value| {
        let counts = ["views", "addToCarts", "orders", "units", "revenue"].map(|name| row[name].clone());
        (row["productId"].to_string(), counts)
    };
    report["products"].as_array().unwrap().iter().map(row).collect()
}
