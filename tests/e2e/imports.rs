//! `vitrine import` into a data folder.

use serde_json::{Value, json};

use crate::harness::{Folder, catalog_csv, events_csv};

fn everything_visible(folder: &Folder) -> Value {
    let server = folder.serve();
    let shop = server.shop("default");
    json!([
        shop.admin.get("/v1/catalog"),
        shop.admin.get("/v1/audience"),
        shop.history("visitorId=v7-5f0c9d1e77a04b2c"),
        shop.shown_to("v7-5f0c9d1e77a04b2c")
    ])
}

#[test]
fn a_second_import_and_an_unreadable_file_change_nothing() {
    let folder = Folder::new();
    let catalog = folder.write("catalog.csv", catalog_csv(200) + "p999,,,,,,,,\n");
    let events = folder.write("events.csv", events_csv(120));
    let report = folder.import("catalog", &catalog);
    assert!(
        report.contains("201 read, 200 stored, 1 skipped") && report.contains("line 202: title is missing"),
        "{report}"
    );
    folder.import("events", &events);
    let first = everything_visible(&folder);

    folder.import("catalog", &catalog);
    folder.import("events", &events);
    let broken = folder.try_import("events", &folder.write("cut.csv.gz", [0x1f, 0x8b, 8, 0, 0, 0]));

    assert!(!broken.status.success() && String::from_utf8_lossy(&broken.stderr).contains("cut.csv.gz"));
    assert_eq!(everything_visible(&folder), first);
}

#[test]
fn a_folder_in_use_is_refused_with_the_way_to_do_it() {
    let folder = Folder::new();
    let _server = folder.serve();
    let refused = folder.try_import("catalog", &folder.write("catalog.csv", catalog_csv(5)));
    assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("--to URL"));
}
