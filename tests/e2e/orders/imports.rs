//! What later exports and negative lines take back.

use serde_json::json;

use super::{members, open, order, totals};
use crate::harness::{Folder, assert_says};

#[test]
fn a_later_export_takes_back_what_it_calls_cancelled_or_refunded() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let export = |[a, b, c]: [&str; 3]| {
        format!(
            "timestamp,order_id,email,product_id,quantity,price,status\n\
             2024-06-01,A,a@example.com,p1,2,5.00,{a}\n2024-06-01,A,a@example.com,p2,1,7.00,{a}\n\
             2024-06-02,B,,p3,1,3.00,{b}\n2024-06-03,C,c@example.com,p4,1,1.00,{c}\n"
        )
    };
    let first = export(["paid", "paid", "failed"]);
    shop.import("events", &first);
    assert_eq!(totals(&shop, ""), [3, 4, 2_000, 0]);
    let report = shop.import("events", &export(["Cancelled", "refunded", "paid"]));
    assert_says(report, "Rows of cancelled or failed orders, which count as no sale: 3.");
    shop.import("events", &first);
    assert_eq!(totals(&shop, ""), [1, 1, 100, 0]);
    assert_eq!(
        (Vec::from_iter(members(&shop, "bestsellers")), shop.history("userId=a@example.com")),
        (vec!["p4".into()], None)
    );
}

#[test]
fn negative_lines_give_the_files_net_revenue_and_unknown_products_a_warning() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let file = "timestamp,order_id,customer_id,product_id,quantity,price\n\
                2010-12-01 08:26,536365,17850.0,p1,6,2.55\n\
                2010-12-01 08:26,536365,17850.0,POST,1,18.00\n\
                2010-12-01 09:00,536365,17850.0,p1,-1,2.55\n\
                2010-12-02 09:41,C536379,14527.0,D,-1,27.50\n\
                2010-12-02 09:49,C536383,,p2,-2,4.65\n\
                2010-12-02 09:49,C536383,,p2,-2,4.65\n\
                2010-12-03 10:00,536400,17850.0,p3,10,9.00\n\
                2010-12-03 11:00,A563186,17850.0,p3,1,-9.00\n";
    for _ in 0..2 {
        let report = shop.import("events", file);
        assert_says(&report, "8 read, 8 stored");
        assert_says(
            &report,
            "Warning: order lines for products that the catalogue lacks: 2, such as \"D\", \"POST\"",
        );
        assert_eq!(totals(&shop, "")[1..3], [10, 1_530 + 1_800 - 255 - 2_750 - 1_860 + 9_000 - 900]);
    }
    assert_eq!(totals(&shop, "from=2010-12-02&to=2010-12-02"), [0, -5, -4_610, 0]);
    let sheet = shop.report("format=spreadsheet");
    assert_says(sheet.as_str().unwrap(), "\"other\",\"\",\"\",\"\",0,0,0,0,1,0,-9.50,");
}

#[test]
fn a_pending_order_that_fails_counts_only_if_it_is_paid_however_the_news_comes() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    // An import takes the statuses that a plus sign joins.
    let cases = [
        ("pending", true),
        ("pending failed", false),
        ("failed pending", false),
        ("pending failed pending failed", false),
        ("pending failed completed failed", true),
        ("paid failed", true),
        ("pending+failed", false),
        ("pending+failed+paid", true),
        ("processing+completed", true),
        ("pending+on-hold", true),
    ];
    let mut revenue = 0;
    for (order, (imports, counts)) in cases.into_iter().enumerate() {
        for statuses in imports.split(' ') {
            let lines = |status| {
                ["p1,2,5.00", "p2,1,7.00"].map(|it| format!("2024-06-01,{order},c{order},{it},{status}\n"))
            };
            let rows: String = statuses.split('+').flat_map(lines).collect();
            shop.import(
                "events",
                &format!("timestamp,order_id,user_id,product_id,quantity,price,status\n{rows}"),
            );
        }
        revenue += if counts { 1_700 } else { 0 };
        let has_history = shop.history(&format!("userId=c{order}")).is_some();
        assert_eq!((totals(&shop, "")[2], has_history), (revenue, counts), "{imports}");
    }
}

#[test]
fn an_order_that_the_tag_reported_returns_to_its_buyer_when_it_is_paid_after_failing() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let items = json!([{ "productId": "p1", "quantity": 2 }]);
    shop.browse([json!({ "type": "EVENT_TYPE_PURCHASE", "visitorId": "v", "orderId": "7", "items": items })]);
    shop.settle();
    shop.send_with_key([json!({ "type": "EVENT_TYPE_UNPAID", "orderId": "7" })]);
    shop.settle();
    assert_eq!(shop.history("visitorId=v"), None);
    shop.send_with_key([
        json!({ "type": "EVENT_TYPE_PURCHASE", "orderId": "7", "items": items, "paid": true }),
    ]);
    shop.settle();
    assert_eq!(shop.history("visitorId=v").unwrap(), ["p1"]);
}

#[test]
fn a_discount_line_goes_with_its_order() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let revenue = |order: &str, day: u8, status: &str| {
        let row = |line| format!("2024-06-0{day},{order},a@example.com,{line},{status}\n");
        let rows = ["p1,2,10.00", "voucher,1,-5.00"].map(row).concat();
        shop.import("events", &format!("timestamp,order_id,email,product_id,quantity,price,status\n{rows}"));
        totals(&shop, "")[2]
    };
    assert_eq!(revenue("A", 1, "cancelled"), 0);
    assert_eq!([revenue("B", 1, "pending"), revenue("B", 2, "failed")], [1_500, 0]);
    assert_eq!(
        [revenue("C", 1, "paid"), revenue("C", 2, "shipped"), revenue("C", 3, "refunded")],
        [1_500, 1_500, 0]
    );
}

#[test]
fn an_edit_in_an_orders_history_replaces_an_earlier_import_and_keeps_the_first_day() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let import = |rows: &[(u8, u8, &str)]| {
        let row = |(day, units, status): &(u8, u8, &str)| {
            format!("2024-06-0{day},A,ann,p1,{units},10.00,{status}\n")
        };
        let header = "timestamp,order_id,user_id,product_id,quantity,price,status";
        shop.import("events", &format!("{header}\n{}", String::from_iter(rows.iter().map(row))));
    };
    import(&[(2, 2, "paid")]);
    import(&[(1, 2, "pending"), (2, 2, "paid"), (3, 3, "shipped")]);
    assert_eq!(totals(&shop, "from=2024-06-01&to=2024-06-01"), [1, 3, 3_000, 0]);
}

#[test]
fn a_return_counts_once_from_the_server_and_from_exports_whoever_they_name() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let export = |customer: &str| {
        format!(
            "timestamp,order_id,user_id,product_id,quantity,price\n\
             2024-06-01,A,{customer},p1,9,5.00\n2024-06-10,A,{customer},p1,-1,5.00\n"
        )
    };
    let refund = |id: &str, time: &str| {
        let who = json!({ "eventId": id, "time": time });
        shop.send_with_key([order(who, "REFUND", "A", json!([{ "productId": "p1" }]))]);
        totals(&shop, "")[2]
    };
    shop.import("events", &export("c7"));
    shop.import("events", &export(""));
    assert_eq!(totals(&shop, "")[2], 4_000);
    assert_eq!(refund("in another week", "2024-06-20T09:00:00Z"), 3_500);
    assert_eq!(refund("the export's", "2024-06-10T15:00:00Z"), 3_500);
    assert_eq!(refund("another that day", "2024-06-10T16:00:00Z"), 3_000);

    let both = json!([{ "productId": "p1", "quantity": 2 }]);
    shop.send_with_key([order(json!({ "time": "2024-07-01T09:00:00Z" }), "REFUND", "A", both)]);
    shop.import("events", &(export("c7") + &"2024-07-01,A,c7,p1,-1,5.00\n".repeat(2)));
    assert_eq!(totals(&shop, "")[2], 2_000, "an export may have a row for each unit");
}

#[test]
fn a_refunds_row_counts_once_whoever_a_later_export_names() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let revenue = |customer: &str, refunds: usize| {
        let header = "timestamp,type,order_id,user_id,product_id,quantity,price";
        let refunds = format!("2024-06-10,refund,A,{customer},p1,1,5.00\n").repeat(refunds);
        shop.import("events", &format!("{header}\n2024-06-01,purchase,A,{customer},p1,9,5.00\n{refunds}"));
        totals(&shop, "")[2]
    };
    assert_eq!(
        [revenue("c7", 1), revenue("", 1), revenue("c8", 2), revenue("c7", 2)],
        [4_000, 4_000, 3_500, 3_500]
    );
}
