//! A product of many variants costs about what as many products of one do.
//!
//! Each test compares the server's own CPU time, which other load does not change, and leaves a wide margin.

use serde_json::json;

use super::super::list;
use super::events;
use crate::harness::{Folder, Server};

const VARIANTS: usize = 2_500;

/// Returns the server's CPU time in hundredths of a second.
fn cpu(server: &Server) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", server.process.id())).unwrap();
    let user_and_system = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
    user_and_system.map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

/// Compares the CPU time that `work` returns, with the ids `s0`, `s1`, …
/// as products and as variants of `tee`.
fn assert_alike(work: impl Fn(&Folder, Server) -> u64) {
    let [as_products, as_variants] = ["", "tee"].map(|group| {
        let row = |nth| format!("s{nth},{group},Tee,{}.00,4.00,EUR,size {nth}\n", 10 + nth % 50);
        let rows = list(VARIANTS, row).concat();
        let folder = Folder::new();
        folder.import(
            "catalog",
            &folder.write("tee.csv", format!("id,group_id,title,price,cost,currency,size\n{rows}")),
        );
        work(&folder, folder.serve())
    });
    assert!(as_variants < 5 * as_products + 100, "{as_variants} as variants, and {as_products} as products");
}

fn cpu_of(server: &Server, work: impl FnOnce()) -> u64 {
    let before = cpu(server);
    work();
    cpu(server) - before
}

#[test]
fn order_lines() {
    assert_alike(|_, server| {
        let orders = events("PURCHASE", 500, 10, |nth| json!({"productId": format!("s{}", nth % VARIANTS)}));
        let cpu =
            cpu_of(&server, || assert_eq!(server.storefront.post("/v1/events", orders)["accepted"], 500));
        server.admin.post("/v1/pages/await", json!({}));
        // Each of the prices from 10.00 to 59.00 has sold 100 times.
        assert_eq!(server.admin.get("/v1/engagement?context=all")["totals"]["revenue"], "17250000");
        cpu
    });
}

#[test]
fn stock_updates_and_the_start_after_them() {
    assert_alike(|folder, server| {
        let update = |nth| json!({"productId": format!("s{nth}"), "inStock": false});
        let updates = json!({"updates": list(VARIANTS, update)});
        let live =
            cpu_of(&server, || assert_eq!(server.admin.post("/v1/stock", updates)["accepted"], VARIANTS));
        drop(server);
        let server = folder.serve();
        assert_eq!(server.admin.get("/v1/catalog")["sellable"], 0);
        live + cpu(&server)
    });
}
