//! A data folder on a small tmpfs, which something else fills.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use vitrine_testing::needs;

use crate::harness::{Folder, Server, Shop, assert_says, catalog_csv, event, eventually, refusal, succeeded};

const DISK_BYTES: u64 = 16 << 20;

pub struct Disk(PathBuf);

impl Disk {
    pub fn mount(folder: &Folder) -> Self {
        let path = folder.path("data");
        fs::create_dir(&path).unwrap();
        let mut mount = Command::new("mount");
        mount.args(["-t", "tmpfs", "-o", &format!("size={DISK_BYTES}"), "tmpfs"]);
        succeeded(mount.arg(&path).output().unwrap());
        Self(path)
    }

    pub fn fill(&self) {
        let mut filler = File::create(self.0.join("filler")).unwrap();
        let failure = io::copy(&mut io::repeat(1).take(DISK_BYTES), &mut filler).unwrap_err();
        assert_eq!(failure.kind(), io::ErrorKind::StorageFull);
    }

    pub fn make_room(&self) {
        fs::remove_file(self.0.join("filler")).unwrap();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

fn serve(folder: &Folder, reserve_mib: &str) -> (Server, Shop) {
    let server = folder.serve_with(&[
        ("VITRINE__STORAGE__RESERVE_MIB", reserve_mib),
        ("VITRINE__COMPOSER__MAX_STOCK_AGE", "2s"),
        ("VITRINE__RANKING__CHECKPOINT", "100ms"),
    ]);
    let shop = server.shop("default");
    (server, shop)
}

fn view(shop: &Shop, number: usize) -> (u16, Value) {
    shop.storefront.send(
        "POST",
        "/v1/events",
        Some(json!({"events": [event("v", "VIEW", &format!("p{number}"))]})),
    )
}

fn check_that_writes_are_refused_and_pages_go_on(shop: &Shop, reason: &str) {
    let sold_out = json!({"updates": [{"productId": "p1", "inStock": false}]});
    for (status, answer) in [
        view(shop, 999),
        shop.admin.send("POST", "/v1/stock", Some(sold_out)),
        shop.admin.send("POST", "/v1/shops", Some(json!({"shop": "uk"}))),
        shop.admin.send("DELETE", "/v1/profile?visitorId=v", None),
    ] {
        assert_eq!(status, 503, "{answer}");
        assert_says(answer, reason);
    }
    std::thread::sleep(Duration::from_secs(3));
    eventually("a page, after max_stock_age", || {
        let page = shop.page(json!({"visitorId": "v"}));
        (page["degraded"] == json!([]) && page["carousels"] != json!([])).then_some(())
    });
    shop.admin.get("/readyz");
}

/// Checks that the profile and the report agree.
fn views(shop: &Shop) -> usize {
    let history = shop.history("visitorId=v").unwrap();
    assert!(history.iter().rev().enumerate().all(|(n, product)| *product == format!("p{n}")), "{history:?}");
    assert_eq!(shop.admin.get("/v1/engagement")["totals"]["views"], history.len().to_string());
    history.len()
}

#[needs("VITRINE_TEST_MOUNT")]
#[test]
fn writes_are_refused_until_there_is_room_again() {
    let folder = Folder::new();
    let disk = Disk::mount(&folder);
    let (server, shop) = serve(&folder, "4");
    shop.import("catalog", &catalog_csv(200));
    assert!((0..10).all(|number| view(&shop, number).0 == 200));

    disk.fill();
    check_that_writes_are_refused_and_pages_go_on(&shop, "disk is full");
    drop(server);
    folder.write("catalog.csv", catalog_csv(300));
    assert_says(refusal(folder.command("import catalog catalog.csv").output().unwrap()), "disk is full");
    let (server, shop) = serve(&folder, "4");
    check_that_writes_are_refused_and_pages_go_on(&shop, "disk is full");

    disk.make_room();
    assert_eq!(view(&shop, 10).0, 200);
    drop(server);
    let (_server, shop) = serve(&folder, "4");
    assert_eq!(views(&shop), 11);
}

#[needs("VITRINE_TEST_MOUNT")]
#[test]
fn after_a_write_has_failed_the_error_asks_for_a_restart_which_loses_nothing() {
    let folder = Folder::new();
    let disk = Disk::mount(&folder);
    let (server, shop) = serve(&folder, "0");
    shop.import("catalog", &catalog_csv(200));
    assert!((0..10).all(|number| view(&shop, number).0 == 200));

    disk.fill();
    let acknowledged = (10..900).find(|number| view(&shop, *number).0 != 200).unwrap();
    check_that_writes_are_refused_and_pages_go_on(&shop, "restart Vitrine");

    disk.make_room();
    drop(server);
    let (_server, shop) = serve(&folder, "0");
    // The write that failed may have got as far as the log.
    let kept = views(&shop);
    assert!([acknowledged, acknowledged + 1].contains(&kept), "{acknowledged} acknowledged, {kept} kept");
    assert_eq!(view(&shop, kept).0, 200);
}
