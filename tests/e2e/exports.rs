//! `vitrine export`, and its calls. `.ci/checks/exports` reads the files with DuckDB.

use std::fs;

use serde_json::{Value, json};

use crate::experiments::{self, on_page};
use crate::harness::{
    Folder, Listener, Shop, assert_says, catalog_csv, event, events_csv, refusal, succeeded, vitrine,
};
use crate::orders::sales;
use crate::rules::{save, with};

/// Exports a table from the running deployment, with a file to resume from in `folder`.
pub fn export(shop: &Shop, folder: &Folder, table: &str, options: &[&str]) -> Vec<Value> {
    let file = folder.path("table.jsonl");
    let mut command = vitrine();
    command.args(["export", table]).arg(&file).args(["--to", &shop.admin.url, "--shop", &shop.name]);
    succeeded(command.args(options).current_dir(folder.path("")).output().unwrap());
    let rows =
        fs::read_to_string(&file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    fs::remove_file(file).unwrap();
    rows
}

fn cents(rows: &[Value]) -> i64 {
    rows.iter().filter_map(|row| row["revenue"].as_f64()).map(|amount| (amount * 100.0).round() as i64).sum()
}

pub fn add_up_to_the_report_and_resume(shop: &Shop) {
    let folder = Folder::new();
    let resumed = || export(shop, &folder, "events", &["--resume", "state"]);
    shop.import("catalog", &catalog_csv(200));
    for _ in 0..2 {
        shop.import("events", &events_csv(3_000));
    }
    let mut rows = resumed();
    assert_eq!((rows.len(), resumed().len()), (12_000, 0));

    let order = with(
        event("v", "PURCHASE", "p1"),
        json!({ "orderId": "A", "items": [{ "productId": "p1", "quantity": 3 }] }),
    );
    shop.browse([order.clone()]);
    shop.settle();
    let refund = json!({ "type": "EVENT_TYPE_REFUND", "orderId": "A", "items": [{ "productId": "p1" }] });
    shop.send_with_key([with(
        order,
        json!({ "userId": "u", "items": [{ "productId": "p1", "quantity": 3, "price": "5" }] }),
    )]);
    shop.settle();
    shop.send_with_key([refund]);
    shop.settle();
    let new = resumed();
    let ids = json!({ "visitorIds": ["v"], "userIds": ["u"], "orderIds": ["A"] });
    let names = shop.admin.post("/v1/export/pseudonyms", shop.body(ids));
    let (visitor, user) = (&names["visitors"][0], &names["users"][0]);
    let found = new.iter().map(|row| json!([row["type"], row["shopper"], row["quantity"], row["revenue"]]));
    let expected = json!([
        ["purchase", visitor, 3, 33],
        ["correction", visitor, -3, -33],
        ["purchase", user, 3, 15],
        ["refund", user, -1, -5]
    ]);
    assert_eq!(Value::from_iter(found), expected);
    assert!(new.iter().all(|row| row["order"] == names["orders"][0] && row["currency"] == "EUR"));

    rows.extend(new);
    let mut counters = export(shop, &folder, "engagement", &[]);
    counters.retain(|row| row["context"] == "all");
    assert_eq!([cents(&rows), cents(&counters)], [sales(&shop.report("")["totals"])[2]; 2]);
    let one_day = ["--from", "2024-06-02", "--until", "2024-06-02"];
    let expected = sales(&shop.report("from=2024-06-02&to=2024-06-02")["totals"])[2];
    assert_eq!(
        ["events", "engagement"].map(|table| cents(&export(shop, &folder, table, &one_day))),
        [expected; 2]
    );
    assert_eq!(export(shop, &folder, "profiles", &[]).len(), 3_002);
}

#[test]
fn exports_add_up_to_the_report_and_resume() {
    let folder = Folder::new();
    add_up_to_the_report_and_resume(&folder.serve().shop("default"));
}

#[test]
fn no_table_has_an_erased_shopper_or_a_deleted_shop() {
    let folder = Folder::new();
    let server = folder.serve();
    let shop = server.shop("default");
    shop.import("catalog", &catalog_csv(200));
    save(&shop, experiments::document());
    shop.admin.post("/v1/experiments/start", json!({ "id": "rows" }));
    shop.settle();
    for visitor in ["kept", "erased"] {
        let page = shop.page(json!({ "visitorId": visitor }));
        let order = with(event(visitor, "PURCHASE", "p1"), json!({ "orderId": visitor }));
        shop.browse([on_page(visitor, "IMPRESSION", &page), on_page(visitor, "VIEW", &page), order]);
    }
    shop.admin.call("DELETE", "/v1/profile?visitorId=erased", None);
    shop.send_with_key([json!({ "type": "EVENT_TYPE_CANCEL", "orderId": "erased" })]);
    let kept =
        shop.admin.post("/v1/export/pseudonyms", json!({ "visitorIds": ["kept"] }))["visitors"][0].take();
    for (table, count) in [("events", 4), ("profiles", 1), ("experiments", 1)] {
        let rows = export(&shop, &folder, table, &[]);
        assert!(rows.len() == count && rows.iter().all(|row| row["shopper"] == kept), "{rows:?}");
    }
    let assignment = export(&shop, &folder, "experiments", &[]).remove(0);
    assert_eq!(
        json!([assignment["experiment"], assignment["clicked"], assignment["revenue"]]),
        json!(["rows", true, 11])
    );

    shop.admin.call("DELETE", "/v1/shops?shop=default", None);
    assert_eq!(export(&shop, &folder, "events", &[]), [Value::Null; 0]);
}

#[test]
fn an_erased_buyers_order_leaves_the_export_whoever_first_reported_it() {
    let folder = Folder::new();
    let server = folder.serve();
    let shop = server.shop("default");
    shop.import("catalog", &catalog_csv(20));
    let order = |id: &str, product: &str, buyer: Value| {
        with(
            json!({ "type": "EVENT_TYPE_PURCHASE", "orderId": id, "items": [{ "productId": product }] }),
            buyer,
        )
    };
    shop.send_with_key([order("1", "p1", json!({})), order("2", "p2", json!({}))]);
    shop.settle();
    shop.send_with_key([order("1", "p1", json!({ "userId": "ann" }))]);
    shop.browse([with(event("guesser", "PURCHASE", "p2"), json!({ "orderId": "2" }))]);
    shop.settle();
    let products = || {
        Vec::from_iter(export(&shop, &folder, "events", &[]).iter_mut().map(|row| row["product_id"].take()))
    };
    assert_eq!(products().len(), 2);

    shop.admin.call("DELETE", "/v1/profile?userId=ann", None);
    shop.admin.call("DELETE", "/v1/profile?visitorId=guesser", None);
    shop.settle();
    assert_eq!(products(), ["p2"]);
}

#[test]
fn a_folder_exports_inert_csv_and_refuses_what_it_cannot_do() {
    let folder = Folder::new();
    let run = |words: &str| folder.command(words).output().unwrap();
    assert_says(refusal(run("export events out.csv")), "is not a data folder");
    folder.import(
        "events",
        &folder.write("in.csv", "timestamp,order_id,product_id,quantity,price\n2024-06-01,A,=1+1,-2,3\n"),
    );
    assert_says(succeeded(run("export events out.csv")), "Exported 1 rows");
    assert_says(fs::read_to_string(folder.path("out.csv")).unwrap(), "\"'=1+1\",\"\",-2,0,-6,");
    assert_says(refusal(run("export events out.csv")), "replaces no file");
    assert_says(refusal(run("export events out.xlsx")), "must end in .csv, .jsonl or .parquet");
    succeeded(run("export profiles profiles.csv --resume state"));
    assert_says(refusal(run("export events more.csv --resume state")), "not one that this deployment gave");
    assert!(!folder.path("more.csv").exists());
}

#[test]
fn only_those_who_see_cost_export_a_margin() {
    let folder = Folder::new();
    let server = folder.serve();
    let holder = |issuer: &Listener, role: &str| {
        let key = issuer
            .post("/v1/keys", json!({ "name": role, "role": format!("ROLE_{role}"), "allShops": true }));
        server.admin.with("authorization", &format!("Bearer {}", key["secret"].as_str().unwrap()))
    };
    server.shop("default").import("catalog", &catalog_csv(40));
    server.shop("default").import("events", &events_csv(1));
    let admin = holder(&server.admin, "ADMIN");
    for (role, has_margin) in [("FINANCE", true), ("SERVICE", false)] {
        let caller = holder(&admin, role);
        for table in ["events", "engagement"] {
            let page = caller.get(&format!("/v1/export?table={table}"));
            let width = |list: &Value| list.as_array().unwrap().len();
            assert_eq!(width(&page["columns"]), width(&page["rows"][0]["cells"]));
            assert_eq!(page["columns"].to_string().contains("margin"), has_margin);
        }
        assert_eq!(
            caller.send("GET", "/v1/export?table=profiles", None).0,
            if has_margin { 403 } else { 200 }
        );
    }
    assert_eq!(holder(&admin, "MERCHANDISER").send("GET", "/v1/export?table=events", None).0, 403);
}

#[test]
fn an_orders_pseudonym_cannot_be_worked_out_from_its_id() {
    let pseudonym = || {
        let folder = Folder::new();
        let server = folder.serve();
        server.admin.post("/v1/export/pseudonyms", json!({ "orderIds": ["1001"] }))["orders"][0].take()
    };
    assert_ne!(pseudonym(), pseudonym());
}
