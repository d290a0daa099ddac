//! Every release opens the archives in `tests/formats`, which earlier releases wrote.

mod folder;
#[cfg(feature = "cluster")]
mod mesh;
mod records;
mod release;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::harness::{Folder, Shop, products, succeeded, texts};

const RELEASED: [u8; 2] = [1, 2];

fn unpack(archive: &str, folder: &Folder) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/formats/{archive}.tar.gz"));
    succeeded(Command::new("tar").arg("-xzf").arg(path).arg("-C").arg(folder.path("")).output().unwrap());
}

#[test]
fn a_folder_of_each_format_opens_with_all_its_data() {
    for format in RELEASED {
        let folder = Folder::new();
        unpack(&format.to_string(), &folder);
        check_all_data(&folder, format);
    }
}

/// The backup of format 1 is in the archive of its complete folder.
#[test]
fn a_backup_of_each_later_format_restores_all_its_data() {
    for format in &RELEASED[1..] {
        let folder = Folder::new();
        unpack(&format.to_string(), &folder);
        fs::remove_dir_all(folder.path("data")).unwrap();
        succeeded(folder.command("restore backup").output().unwrap());
        check_all_data(&folder, *format);
    }
}

fn check_all_data(folder: &Folder, format: u8) {
    // The second time, the folder has taken the same events again.
    for _ in 0..2 {
        let server = folder.serve();
        let key = fs::read_to_string(folder.path("key")).unwrap();
        let admin = server.admin.with("authorization", &format!("Bearer {}", key.trim()));
        let shop = Shop { admin, ..server.shop("default") };
        // Profiles are checked first, since the sweep for expired ones starts some seconds after the server.
        check_profiles(&shop);
        if format >= 2 {
            check_traits_and_markets(&shop);
        }
        assert_eq!(server.admin.send("GET", "/v1/keys", None).0, 401);
        check_settings_and_catalogue(&shop);
        check_counts_and_pages(&shop);
        let log = server.log();
        assert!(!log.contains("ERROR"), "{log}");
        drop(server);
        folder.import("events", &folder.path("events.csv"));
    }
}

fn check_traits_and_markets(shop: &Shop) {
    assert_eq!(shop.admin.get("/v1/profile?userId=member")["profile"]["traits"], json!({"tier": "gold"}));
    let page = shop.page(json!({"market": "se"}));
    let mut shown = products(&page);
    shown.sort();
    assert_eq!(shown, ["p13", "p5"]);
    assert_eq!(page["carousels"][0]["cards"][0]["product"]["currency"], "SEK");
}

fn check_profiles(shop: &Shop) {
    assert_eq!(shop.history("visitorId=v1").unwrap(), ["tee", "p9", "p9", "p5", "p1"]);
    assert_eq!(shop.history("userId=u3").unwrap(), ["p11", "p11", "p7", "p3"]);
    assert_eq!(["visitorId=v2", "visitorId=v3"].map(|who| shop.history(who)), [None, None]);
    let export = shop.admin.get("/v1/profile/export?visitorId=v4");
    assert_eq!(export["orderLines"][0]["amount"], "2200");
    assert_eq!(export["reversals"][0]["orderHash"], export["orderLines"][0]["orderHash"]);
}

fn check_settings_and_catalogue(Shop { admin, .. }: &Shop) {
    assert_eq!(texts(&admin.get("/v1/keys")["keys"], "/name"), ["ops"]);
    assert_eq!(admin.get("/v1/shops")["shops"], json!(["default", "uk"]));
    let catalog = admin.get("/v1/catalog");
    assert_eq!([&catalog["products"], &catalog["variants"], &catalog["sellable"]], [61, 62, 60]);
    assert_eq!(texts(&admin.get("/v1/collections")["collections"], "/name"), ["Gifts"]);
    assert_eq!(texts(&admin.get("/v1/mixcards")["mixcards"], "/slug"), ["stars"]);
}

fn check_counts_and_pages(shop: &Shop) {
    let report = shop.admin.get("/v1/engagement?from=2020-06-01&to=2020-06-30");
    let totals = &report["totals"];
    // Of 260 orders, one was cancelled.
    assert_eq!([&totals["views"], &totals["orders"], &totals["revenue"]], ["781", "259", "760800"]);
    let page = shop.page(json!({"visitorId": "v1"}));
    let shown = products(&page);
    assert!(shown.len() >= 20 && !shown.contains(&"p0".into()), "{page}");
    let related = shop.storefront.get("/v1/related?productIds=p1");
    let next =
        related["alsoViewed"].as_array().unwrap().iter().find(|product| product["id"] == "p5").unwrap();
    assert_eq!([&next["title"], &next["price"], &next["currency"]], ["Product 5", "1500", "EUR"]);
}
