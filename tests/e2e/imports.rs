//! `vitrine import` into a data folder.

use serde_json::{Value, json};

use crate::harness::{Folder, assert_says, catalog_csv, events_csv, refusal};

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
fn an_import_succeeds_when_nobody_reads_its_report() {
    let folder = Folder::new();
    let (_, closed) = std::io::pipe().unwrap();
    let mut import = folder.command("import catalog");
    let output = import.arg(folder.write("catalog.csv", catalog_csv(5))).stdout(closed).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_folder_in_use_is_refused_with_the_way_to_do_it() {
    let folder = Folder::new();
    let _server = folder.serve();
    let refused = folder.try_import("catalog", &folder.write("catalog.csv", catalog_csv(5)));
    assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("--to URL"));
}

#[test]
fn an_import_that_loses_over_a_tenth_of_its_rows_stores_the_rest_and_fails() {
    let folder = Folder::new();
    let file = folder.write("catalog.csv", "id,title,price\na,Mug,5\nb,Cup,ask\n");
    assert_says(
        refusal(folder.command("import catalog catalog.csv --dry-run").output().unwrap()),
        "1 of 2 rows",
    );
    assert_says(refusal(folder.try_import("catalog", &file)), "1 of 2 rows are unusable");
    assert_eq!(folder.serve().admin.get("/v1/catalog")["products"], 1);
}

#[test]
fn a_shared_sku_keeps_its_owner_through_changes_and_restarts_until_it_is_given_up() {
    let folder = Folder::new();
    let import =
        |rows: &str| folder.import("catalog", &folder.write("c.csv", format!("id,title,sku,price\n{rows}")));
    let owner =
        || folder.serve().admin.get("/v1/products/find?ids=TWIN")["products"][0]["product"]["id"].take();
    assert_says(import("jug,Jug,TWIN,1\npot,Pot,TWIN,2\n"), "SKUs that several products share: 1");
    import("jug,Jug,TWIN,3\n");
    assert_eq!(owner(), "jug");
    let server = folder.serve();
    server.shop("default").import("catalog", "id,title,sku,price\njug,Jug,OWN,3\n");
    assert_eq!(server.admin.get("/v1/products/find?ids=TWIN")["products"][0]["product"]["id"], "pot");
    drop(server);
    assert_eq!(owner(), "pot");
}
