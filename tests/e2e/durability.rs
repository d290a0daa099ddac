//! Nothing acknowledged is lost to `kill -9`, and nothing is counted twice.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::harness::{Folder, catalog_csv, event, events_csv, eventually};

#[test]
fn acknowledged_events_stock_and_erasures_survive_kill_9() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    folder.import("events", &folder.write("events.csv", events_csv(40)));
    let mut acknowledged: Vec<(String, usize)> = Vec::new();
    for round in 0..3 {
        let server = folder.serve();
        let (shop, sent) = (server.shop("default"), AtomicUsize::new(0));
        shop.set_stock(&format!("p{round}"), false);
        shop.admin.call("DELETE", &format!("/v1/profile?visitorId=v{round}-5f0c9d1e77a04b2c"), None);
        let write_until_killed = |visitor: String| {
            let accepted = |n: &usize| {
                let body = json!({ "events": [event(&visitor, "VIEW", &format!("p{n}"))] });
                sent.fetch_add(1, Ordering::Relaxed);
                shop.storefront.send("POST", "/v1/events", Some(body)).1["accepted"] == 1
            };
            let count = (0..900).take_while(accepted).count();
            (visitor, count)
        };
        std::thread::scope(|scope| {
            let writers = [0, 1, 2, 3]
                .map(|writer| scope.spawn(move || write_until_killed(format!("w{round}-{writer}"))));
            eventually("some writes", || (sent.load(Ordering::Relaxed) > 40 + 25 * round).then_some(()));
            drop(server);
            acknowledged.extend(writers.map(|writer| writer.join().unwrap()));
        });
    }

    let server = folder.serve();
    let shop = server.shop("default");
    for (visitor, count) in acknowledged {
        let history = shop.history(&format!("visitorId={visitor}")).unwrap_or_default();
        // The event that was in flight may be there too.
        assert!(
            [count, count + 1].contains(&history.len()),
            "{visitor}: {count} acknowledged, {} kept",
            history.len()
        );
        assert!(history.iter().rev().enumerate().all(|(n, product)| *product == format!("p{n}")));
    }
    assert_eq!(shop.admin.get("/v1/catalog")["sellable"], 197);
    assert_eq!(
        [0, 1, 2, 3].map(|n| shop.history(&format!("visitorId=v{n}-5f0c9d1e77a04b2c")).is_some()),
        [false, false, false, true]
    );
}
