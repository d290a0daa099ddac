//! The catalogue on disk: restarts, kills, damage, and the long tail.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Folder, Server, catalog_csv, contents, eventually, products, texts};

/// Nearly every change is then flushed, and every record makes a checkpoint due.
const TINY_BUFFER: [(&str, &str); 2] =
    [("VITRINE__STORAGE__CATALOG_BUFFER_KIB", "1"), ("VITRINE__CARDS__SHELF_PRODUCTS", "8")];
const LOADED: &str = "the catalogue's checkpoint is loaded";
const PRODUCTS: usize = 200;

fn segments(folder: &Folder) -> Vec<PathBuf> {
    let files = fs::read_dir(folder.path("data/catalog-index/catalog/segments")).into_iter().flatten();
    files.map(|file| file.unwrap().path()).collect()
}

fn manifests(folder: &Folder) -> Vec<PathBuf> {
    let files = contents(&folder.path("data/catalog-index/catalog/manifest"));
    files
        .into_iter()
        .filter(|(path, bytes)| bytes.is_some() && !path.to_str().unwrap().contains('#'))
        .map(|it| it.0)
        .collect()
}

fn imported() -> Folder {
    let folder = Folder::new();
    folder.write("catalog.csv", catalog_csv(PRODUCTS));
    let imported = folder.command("import catalog catalog.csv").envs(TINY_BUFFER).output().unwrap();
    crate::harness::succeeded(imported);
    folder
}

fn every_product(server: &Server) -> Value {
    let ids: Vec<String> = (0..PRODUCTS).map(|n| format!("p{n}")).collect();
    server.admin.post("/v1/products/find", json!({ "ids": ids }))["products"].take()
}

fn set_prices(server: &Server, numbers: impl Iterator<Item = usize>, price: usize) {
    let row =
        |n| json!({ "id": format!("p{n}"), "title": format!("Product {n}"), "price": price.to_string() });
    let rows: Vec<Value> = numbers.map(row).collect();
    assert_eq!(server.admin.post("/v1/products", json!({ "products": rows }))["refused"], json!([]));
}

fn damage_a_title(folder: &Folder) {
    let with_title = |path: PathBuf| {
        let at = fs::read(&path).ok()?.windows(11).position(|text| text == b"Product 150")?;
        Some((path, at as u64))
    };
    for (path, at) in segments(folder).into_iter().filter_map(with_title) {
        fs::File::options().write(true).open(path).unwrap().write_all_at(b"Damaged", at).unwrap();
    }
}

#[test]
fn a_start_from_segments_gives_what_a_start_from_the_log_does() {
    let folder = imported();
    let answers = |server: &Server| {
        server.shop("default").settle();
        (every_product(server), server.admin.get("/v1/catalog"), server.admin.get("/v1/cards?limit=200"))
    };
    let server = folder.serve_with(&TINY_BUFFER);
    assert!(server.log().contains(LOADED));
    server.shop("default").set_stock("p3", false);
    set_prices(&server, 4..5, 77);
    drop(server);
    let from_segments = answers(&folder.serve_with(&TINY_BUFFER));
    fs::remove_dir_all(folder.path("data/catalog-index")).unwrap();
    let server = folder.serve();
    assert!(!server.log().contains(LOADED));
    assert_eq!(answers(&server), from_segments);
    assert_eq!(from_segments.1["sellable"], PRODUCTS - 1);
}

#[test]
fn a_kill_during_flushes_merges_and_checkpoints_loses_no_price() {
    let folder = imported();
    let mut expected = vec![None; PRODUCTS];
    for round in 0..6 {
        let server = folder.serve_with(&TINY_BUFFER);
        assert!(server.log().contains(LOADED), "round {round}");
        let prices = texts(&every_product(&server), "/product/price");
        for (price, expected) in prices.iter().zip(&expected) {
            assert!(
                expected.as_ref().is_none_or(|it| it == price),
                "round {round}: {price}, not {expected:?}"
            );
        }
        // Each round ends at another moment after a file has begun to appear.
        let before = segments(&folder);
        let mut price = 100 * round;
        eventually("a flush", || {
            price += 1;
            let numbers = (price % 3..PRODUCTS).step_by(2);
            set_prices(&server, numbers.clone(), price);
            numbers.for_each(|n| expected[n] = Some(format!("{price}00")));
            (segments(&folder) != before).then_some(())
        });
        std::thread::sleep(Duration::from_millis(3 * round as u64));
    }
}

#[test]
fn a_damaged_or_missing_segment_is_rebuilt() {
    let folder = imported();
    let whole = every_product(&folder.serve_with(&TINY_BUFFER));
    let flip = |path: &PathBuf| {
        let mut bytes = fs::read(path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(path, bytes).unwrap();
    };
    let remove = |path: &PathBuf| fs::remove_file(path).unwrap();
    for damage in [&flip as &dyn Fn(&PathBuf), &remove] {
        let old = manifests(&folder);
        damage(segments(&folder).iter().max_by_key(|path| fs::metadata(path).unwrap().len()).unwrap());
        let server = folder.serve_with(&TINY_BUFFER);
        assert!(server.log().contains("the whole log is read"), "{}", server.log());
        assert_eq!(every_product(&server), whole);
        eventually("a new checkpoint", || {
            manifests(&folder).iter().any(|it| !old.contains(it)).then_some(())
        });
        drop(server);
        assert!(folder.serve_with(&TINY_BUFFER).log().contains(LOADED));
    }
}

#[test]
fn a_segment_that_is_damaged_under_a_running_server_is_rebuilt_while_pages_go_on() {
    let folder = imported();
    let server = folder.serve_with(&TINY_BUFFER);
    let shop = server.shop("default");
    let whole = every_product(&server);
    damage_a_title(&folder);
    // The row would be written together with its damaged sibling. It is refused, unless the rebuild is over already.
    let sibling =
        json!({ "products": [{ "id": "large", "groupId": "p150", "title": "Large", "published": false }] });
    let (status, _) = server.admin.send("POST", "/v1/products", Some(sibling));
    assert!(status == 503 || server.log().contains("the catalogue has been made again"), "{status}");
    if status == 200 {
        server.admin.post("/v1/products/remove", json!({ "ids": ["large"] }));
    }
    let mut is_in_stock = false;
    eventually("the rebuild", || {
        is_in_stock = !is_in_stock;
        shop.set_stock("p3", is_in_stock);
        assert!(shop.shown_to("ann").len() >= 40);
        server.log().contains("the catalogue has been made again").then_some(())
    });
    assert!(server.admin.get("/metrics").as_str().unwrap().contains("vitrine_catalog_damaged_total 1"));
    let old = manifests(&folder);
    shop.set_stock("p3", true);
    shop.settle();
    assert_eq!(every_product(&server), whole);
    shop.set_stock("p3", false);
    assert_eq!(server.admin.get("/v1/catalog")["sellable"], PRODUCTS - 1);
    eventually("a new checkpoint", || manifests(&folder).iter().any(|it| !old.contains(it)).then_some(()));
    drop(server);
    assert!(folder.serve_with(&TINY_BUFFER).log().contains(LOADED));
}

#[test]
fn no_change_to_a_damaged_product_is_acknowledged_and_lost() {
    let sold_out = |id| json!({ "productId": id, "inStock": false });
    for (route, request, sellable) in [
        ("/v1/stock", json!({ "updates": [sold_out("p3"), sold_out("p150")] }), PRODUCTS - 2),
        ("/v1/products/remove", json!({ "ids": ["p150"] }), PRODUCTS - 1),
        ("/v1/products/unpublish", json!({ "ids": ["p150"] }), PRODUCTS - 1),
    ] {
        let folder = imported();
        let server = folder.serve_with(&TINY_BUFFER);
        damage_a_title(&folder);
        eventually(route, || {
            let (status, _) = server.admin.send("POST", route, Some(request.clone()));
            assert!(matches!(status, 200 | 503), "{route}: {status}");
            (status == 200).then_some(())
        });
        eventually("the rebuild", || {
            server.log().contains("the catalogue has been made again").then_some(())
        });
        assert_eq!(server.admin.get("/v1/catalog")["sellable"], sellable, "{route}");
    }
}

#[test]
fn pages_go_on_when_the_segments_are_removed_and_they_are_written_again() {
    let folder = imported();
    let server = folder.serve_with(&TINY_BUFFER);
    let shop = server.shop("default");
    let old = manifests(&folder);
    segments(&folder).iter().for_each(|path| fs::remove_file(path).unwrap());
    assert!(shop.shown_to("ann").len() >= 40);
    shop.set_stock("p3", false);
    shop.set_stock("p4", false);
    eventually("a new checkpoint", || manifests(&folder).iter().any(|it| !old.contains(it)).then_some(()));
    let whole = every_product(&server);
    drop(server);
    let server = folder.serve_with(&TINY_BUFFER);
    assert!(server.log().contains(LOADED));
    assert_eq!(every_product(&server), whole);
}

#[test]
fn a_deleted_shop_leaves_no_segment() {
    let folder = imported();
    let server = folder.serve_with(&TINY_BUFFER);
    server.shop("other").import("catalog", &catalog_csv(50).replace("Product", "Heirloom"));
    let has_it = || {
        let has_word = |bytes: Vec<u8>| bytes.windows(8).any(|word| word == b"heirloom");
        segments(&folder).iter().filter_map(|path| fs::read(path).ok()).any(has_word)
    };
    eventually("the shop's segments", || has_it().then_some(()));
    server.admin.call("DELETE", "/v1/shops?shop=other", None);
    eventually("them to go", || (!has_it()).then_some(()));
}

#[test]
fn a_shop_that_is_deleted_before_the_first_checkpoint_leaves_no_segment() {
    let folder = Folder::new();
    // These rows fill the buffer, and are too few for a checkpoint.
    let server = folder.serve_with(&[("VITRINE__STORAGE__CATALOG_BUFFER_KIB", "64")]);
    let noise = || String::from_iter((0..100).map(|_| format!("{:x}", rand::random::<u64>())));
    let rows = String::from_iter((0..50).map(|n| format!("p{n},Heirloom,/{},/{}\n", noise(), noise())));
    server.shop("other").import("catalog", &format!("id,title,url,image_url\n{rows}"));
    eventually("the shop's segments", || (!segments(&folder).is_empty()).then_some(()));
    server.admin.call("DELETE", "/v1/shops?shop=other", None);
    eventually("them to go", || segments(&folder).is_empty().then_some(()));
}

#[test]
fn a_related_product_beyond_the_shelf_reaches_the_page_and_the_lists() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(3_000)));
    // A thousand products are each more popular than the two that are viewed together.
    let view = |visitor: String, product: usize| format!("2024-06-01T10:00:00Z,{visitor},view,p{product}\n");
    let popular = (0..3_000).map(|n| view(format!("v{n}"), n % 1_000));
    let pair = ["a", "b"].into_iter().flat_map(|visitor| {
        [view(visitor.into(), 2_001), view(visitor.into(), 2_502).replace("10:00:00", "10:01:00")]
    });
    let events: String = popular.chain(pair).collect();
    folder.import(
        "events",
        &folder.write("events.csv", format!("timestamp,visitor_id,type,product_id\n{events}")),
    );
    let server = folder.serve_with(&[TINY_BUFFER[0], TINY_BUFFER[1], ("VITRINE__CARDS__MAX_CARDS", "20")]);
    let related = server.storefront.get("/v1/related?productIds=p2001");
    assert_eq!(texts(&related["alsoViewed"], "/id"), ["p2502"]);
    assert_eq!(related["alsoViewed"][0]["title"], "Product 2502");
    let page = server.shop("default").page(json!({ "latestViews": ["p2001"] }));
    assert!(products(&page).contains(&"p2502".into()), "{page}");
    let metrics = server.admin.get("/metrics");
    assert!(!metrics.as_str().unwrap().contains("vitrine_long_tail_products_total 0\n"));
    let found = server.admin.get("/v1/products/find?text=rand2%20DUCT%202502");
    assert_eq!(texts(&found["products"], "/product/id"), ["p2502"]);
}
