//! An idle shop costs no thread and no wake-up, and its sales and collections still start on time.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use serde_json::json;
use vitrine_domain::Time;

use crate::harness::{Folder, Server, Shop, catalog_csv, eventually};

const SHOPS: usize = 100;
/// The window is longer than the period of any refresh.
const WINDOW: Duration = Duration::from_millis(2_500);

/// What some processes did during one [`WINDOW`].
#[derive(Debug, Clone, Copy)]
pub struct Activity {
    threads: usize,
    wake_ups: u64,
    /// Calls between services that are about one shop.
    shop_calls: u64,
}

impl Activity {
    pub fn of(servers: &[&Server]) -> Self {
        let calls_before = shop_calls(servers);
        let before = sleeps(servers);
        std::thread::sleep(WINDOW);
        let after = sleeps(servers);
        Self {
            threads: after.len(),
            wake_ups: after.iter().map(|(thread, count)| count - before.get(thread).unwrap_or(&0)).sum(),
            shop_calls: shop_calls(servers) - calls_before,
        }
    }

    /// Waits until the servers are about as quiet as they were with one shop.
    pub fn await_again(self, servers: &[&Server]) {
        eventually("the shops to cost nothing", || {
            let now = Self::of(servers);
            eprintln!("{self:?} with one shop, and {now:?} with all");
            let is_quiet =
                now.threads <= self.threads + 8 * servers.len() && now.wake_ups <= 2 * self.wake_ups;
            (is_quiet && now.shop_calls == 0).then_some(())
        });
    }
}

/// How often each thread has gone to sleep.
fn sleeps(servers: &[&Server]) -> BTreeMap<std::path::PathBuf, u64> {
    let threads = servers
        .iter()
        .flat_map(|server| fs::read_dir(format!("/proc/{}/task", server.process.id())).unwrap());
    let count = |thread: fs::DirEntry| {
        let status = fs::read_to_string(thread.path().join("status")).ok()?;
        let count = status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:"))?;
        Some((thread.path(), count.trim().parse().unwrap()))
    };
    threads.flatten().filter_map(count).collect()
}

fn shop_calls(servers: &[&Server]) -> u64 {
    let metrics: String =
        servers.iter().map(|it| it.admin.get("/metrics").as_str().unwrap().to_owned()).collect();
    let calls = metrics.lines().filter(|line| line.starts_with("vitrine_call_seconds_count"));
    let of_one_shop = calls.filter(|line| !line.contains("method=\"changes\""));
    of_one_shop.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
}

/// Creates the shops. Each serves a page, and every tenth gets products.
pub fn open_shops(shop_named: impl Fn(&str) -> Shop) {
    for nth in 0..SHOPS {
        let shop = shop_named(&format!("shop{nth}"));
        shop.admin.post("/v1/shops", shop.body(json!({})));
        if nth % 10 == 0 {
            shop.import("catalog", &catalog_csv(20));
        }
        shop.page(json!({}));
    }
}

/// Nothing is written or awaited after the import, so only the clock can change the page.
pub fn check_that_dates_reach_pages(shop: &Shop) {
    let soon = Time::now() + Duration::from_secs(6);
    shop.import(
        "catalog",
        &format!(
            "id,title,category,price,sale_price,sale_starts_at,sale_ends_at,currency\n\
             hat,Hat,Hats,20.00,15.00,{soon},,EUR\n\
             mug,Mug,Mugs,10.00,5.00,,{soon},EUR\n"
        ),
    );
    let later = (soon + Duration::from_secs(3)).to_string();
    let collection = json!({ "slug": "gifts", "name": "Gifts", "productIds": ["mug"], "startTime": later });
    shop.admin.call("PUT", "/v1/collections", Some(shop.body(json!({ "collection": collection }))));

    eventually("one sale to start and the other to end", || {
        let page = shop.page(json!({ "preview": true })).to_string();
        (page.contains("\"price\":\"1500\"") && page.contains("\"price\":\"1000\"")).then_some(())
    });
    eventually("the collection to start", || {
        let cards = shop.admin.get(&format!("/v1/cards?shop={}&text=gifts", shop.name));
        cards.to_string().contains("Gifts: Mugs").then_some(())
    });
}

#[cfg(target_os = "linux")]
#[test]
fn idle_shops_cost_no_thread_and_no_wake_up() {
    let folder = Folder::new();
    let server = folder.serve();
    let alone = Activity::of(&[&server]);
    open_shops(|name| server.shop(name));
    alone.await_again(&[&server]);

    drop(server);
    alone.await_again(&[&folder.serve()]);
}

#[test]
fn sales_and_collections_start_and_end_in_an_idle_shop() {
    let folder = Folder::new();
    let server = folder.serve();
    check_that_dates_reach_pages(&server.shop("default"));
}
