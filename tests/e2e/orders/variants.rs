//! One size of a product is taken back, and another is kept.

use serde_json::{Value, json};

use super::{open, order, sales};
use crate::harness::{Folder, Shop};

const TEES: &str = "id,group_id,sku,title,price,cost,currency\n\
                    tee-s,tee,T-S,Tee,10.00,2.00,EUR\ntee-xl,tee,T-XL,Tee,30.00,8.00,EUR\n";

/// Returns the units, the revenue and the margin of a new shop that has been through these steps.
fn left_after(shop: &Shop, steps: impl FnOnce(&Shop)) -> [i64; 3] {
    shop.import("catalog", TEES);
    steps(shop);
    let totals = shop.report("")["totals"].take();
    let [_, units, revenue, _] = sales(&totals);
    [units, revenue, totals["margin"].as_str().map_or(0, |margin| margin.parse().unwrap())]
}

#[test]
fn a_reversal_takes_only_its_own_size_at_the_price_paid_whenever_it_comes() {
    let folder = Folder::new();
    let (server, _) = open(&folder);
    let items = json!([
        { "productId": "tee-s", "quantity": 2, "price": "9.00" },
        { "productId": "tee-xl", "price": "27.00" },
    ]);
    let back = |kind: &str, item: Value| order(json!({ "eventId": kind }), kind, "A", json!([item]));
    let cancel = |id: &str| back("CANCEL", json!({ "productId": id }));
    let refund = |id: &str, quantity: u32| back("REFUND", json!({ "productId": id, "quantity": quantity }));
    let refund_at = |price: &str| back("REFUND", json!({ "productId": "tee-xl", "price": price }));
    let cases = [
        (vec![cancel("tee-s")], [1, 2_700, 1_900]),
        (vec![cancel("T-XL")], [2, 1_800, 1_400]),
        (vec![cancel("tee")], [0, 0, 0]),
        (vec![cancel("tee-s"), cancel("tee-xl")], [0, 0, 0]),
        (vec![refund("tee-xl", 1)], [2, 1_800, 1_400]),
        (vec![refund("T-XL", 3)], [2, 1_800, 1_400]),
        (vec![refund("tee-s", 1)], [2, 3_600, 2_600]),
        (vec![refund_at("20.00")], [2, 2_500, 2_100]),
        (vec![refund_at("32.40")], [2, 1_800, 1_400]),
        (vec![refund_at("27.00"), cancel("tee-xl")], [2, 1_800, 1_400]),
    ];
    for (nth, (reversals, expected)) in cases.into_iter().enumerate() {
        let mut events = reversals;
        events.insert(nth % 2, order(json!({ "userId": "u" }), "PURCHASE", "A", items.clone()));
        let send = |shop: &Shop| events.iter().for_each(|event| shop.send_with_key([event.clone()]));
        assert_eq!(left_after(&server.shop(&format!("case-{nth}")), send), expected, "{events:?}");
    }
    let of_browser = |shop: &Shop| {
        shop.browse([order(json!({ "visitorId": "v" }), "PURCHASE", "A", items.clone())]);
        shop.send_with_key([cancel("tee-s")]);
    };
    assert_eq!(left_after(&server.shop("browser"), of_browser), [1, 3_000, 2_200]);
}

#[test]
fn an_export_keeps_each_size_that_it_does_not_call_returned() {
    let folder = Folder::new();
    let (server, _) = open(&folder);
    let export = |second_status: &str| {
        format!(
            "timestamp,order_id,user_id,product_id,price,status\n\
             2024-06-01,A,c1,tee-s,10.00,shipped\n2024-06-01,A,c1,tee-xl,30.00,{second_status}\n"
        )
    };
    let left = |name: &str, files: &[String]| {
        left_after(&server.shop(name), |shop| files.iter().for_each(|file| _ = shop.import("events", file)))
    };
    let [shipped, returned] = ["shipped", "returned"].map(export);
    assert_eq!(left("later", &[shipped.clone(), returned.clone()]), [1, 1_000, 800]);
    assert_eq!(left("earlier", &[returned.clone(), shipped]), [1, 1_000, 800]);
    assert_eq!(left("alone", &[returned]), [1, 1_000, 800]);
    let apart = "timestamp,order_id,user_id,product_id,price\n\
                 2024-06-01,A,,tee-s,10.00\n2024-06-01,B,c2,tee-s,10.00\n2024-06-01,A,c1,tee-xl,30.00\n";
    assert_eq!(left("named-once", &[apart.into()]), [3, 5_000, 3_800]);
}

#[test]
fn a_size_stays_apart_through_repeats_of_its_order_and_a_catalogue_that_comes_later() {
    let folder = Folder::new();
    let (server, _) = open(&folder);
    let purchase = |items: Value| order(json!({ "userId": "u" }), "PURCHASE", "A", items);
    let priced = purchase(
        json!([{ "productId": "T-S", "price": "0.00" }, { "productId": "tee-xl", "price": "30.00" }]),
    );
    let sizes = json!([{ "productId": "T-S" }, { "productId": "tee-xl" }]);
    let cancel = order(json!({}), "CANCEL", "A", json!([{ "productId": "T-S" }]));
    for (nth, repeat) in
        [sizes.clone(), json!([{ "productId": "tee", "quantity": 2 }])].into_iter().enumerate()
    {
        for place in 0..2 {
            let mut events = vec![priced.clone(), cancel.clone()];
            events.insert(place, purchase(repeat.clone()));
            let send = |shop: &Shop| events.iter().for_each(|event| shop.send_with_key([event.clone()]));
            assert_eq!(
                left_after(&server.shop(&format!("repeat-{nth}-{place}")), send)[..2],
                [1, 3_000],
                "{events:?}"
            );
        }
    }

    let shop = server.shop("late");
    shop.import("catalog", "id,title,currency\nmug,Mug,EUR\n");
    shop.send_with_key([priced, cancel]);
    let stranger = |shop: &Shop| shop.browse([order(json!({ "visitorId": "v" }), "PURCHASE", "A", sizes)]);
    assert_eq!(left_after(&shop, stranger)[..2], [1, 3_000]);
}

/// A step is the rows of an export, or else a keyed event as `KIND ID DAY PRODUCT QUANTITY [PRICE]`. All are of one
/// order in June 2024.
fn take_step(shop: &Shop, step: &str) {
    if step.contains(',') {
        let rows = step.split(' ').map(|row| format!("A,c1,2024-06-{row}\n"));
        let header = "order_id,user_id,timestamp,product_id,quantity,price,status,event_id\n";
        shop.import("events", &(header.to_owned() + &String::from_iter(rows)));
        return;
    }
    let words = Vec::from_iter(step.split(' '));
    let who =
        json!({ "userId": "u", "eventId": words[1], "time": format!("2024-06-{}T10:00:03Z", words[2]) });
    let item =
        json!({ "productId": words[3], "quantity": words[4].parse::<u32>().unwrap(), "price": words.get(5) });
    shop.send_with_key([order(who, words[0], "A", json!([item]))]);
}

/// Each case has its steps, and the units and the revenue that they leave in either direction.
fn check_cases(cases: &[(&[&str], [i64; 2])]) {
    let folder = Folder::new();
    let (server, _) = open(&folder);
    for (nth, (steps, expected)) in cases.iter().enumerate() {
        let forwards = |shop: &Shop| steps.iter().for_each(|step| take_step(shop, step));
        let backwards = |shop: &Shop| steps.iter().rev().for_each(|step| take_step(shop, step));
        assert_eq!(
            left_after(&server.shop(&format!("forwards-{nth}")), forwards)[..2],
            *expected,
            "{steps:?}"
        );
        assert_eq!(
            left_after(&server.shop(&format!("backwards-{nth}")), backwards)[..2],
            *expected,
            "{steps:?}"
        );
    }
}

#[test]
fn a_later_report_revises_only_the_sizes_that_it_names() {
    let exchange = "01,T-S,1,10,, 03,T-S,-1,10,, 03,T-XL,1,30,,";
    check_cases(&[
        (&["01,T-S,1,10,paid, 01,T-XL,1,30,paid,", "02,T-XL,1,30,shipped,"], [2, 4_000]),
        (
            &["01,T-S,1,10,paid, 01,T-XL,1,30,paid,", "03,T-XL,2,30,paid,", "PURCHASE a 02 T-S 3 10"],
            [5, 9_000],
        ),
        (&["01,T-S,1,10,,", "03,T-S,-1,10,, 03,T-XL,1,30,,"], [1, 3_000]),
        (&["PURCHASE a 01 T-S 1 10", "REFUND b 02 T-S 1", "PURCHASE c 03 T-XL 1 30"], [1, 3_000]),
        (&["01,T-S,1,10,processing,", "02,T-XL,1,30,completed,"], [1, 3_000]),
        (&["PURCHASE a 01 T-S 1 10", "PURCHASE b 02 T-XL 1 30"], [1, 3_000]),
        (&["PURCHASE a 01 T-S 1 10", "PURCHASE b 02 T-XL 1 30", "REFUND c 03 T-S 1"], [1, 3_000]),
        (&["PURCHASE a 01 T-S 1 10", exchange], [1, 3_000]),
        (&["PURCHASE a 01 tee 1 10", exchange], [1, 3_000]),
    ]);
}

#[test]
fn a_cancelled_row_leaves_the_units_that_its_file_keeps() {
    let split = "01,T-S,2,10,shipped, 01,T-S,1,10,cancelled,";
    check_cases(&[
        (&[split], [2, 2_000]),
        (&[split, "03,T-S,2,10,delivered, 03,T-S,1,10,cancelled,"], [2, 2_000]),
        (&["01,T-S,3,10,paid,", "03,T-S,2,10,delivered, 03,T-S,1,10,cancelled,"], [2, 2_000]),
        (&["PURCHASE a 01 T-S 3 10", "REFUND b 06 T-S 1", split], [2, 2_000]),
        (&["01,T-S,1,10,shipped, 01,T-S,2,10,cancelled,"], [1, 1_000]),
        (&["01,T-S,1,10,shipped, 01,T-S,1,10,shipped, 01,T-S,1,10,returned,"], [2, 2_000]),
        (&["01,T-S,3,10,paid, 02,T-S,1,10,cancelled, 03,T-S,2,10,shipped,"], [2, 2_000]),
        (&["01,T-S,3,10,paid,", "01,T-S,2,10,cancelled,"], [0, 0]),
        (&["01,T-S,3,10,paid, 01,T-S,3,10,cancelled,"], [0, 0]),
        (&["01,T-S,3,10,paid, 01,T-S,,10,cancelled,"], [0, 0]),
    ]);
}

#[test]
fn overlapping_files_of_one_command_agree_on_a_partly_cancelled_order() {
    let left = |later_status: &str| {
        let folder = Folder::new();
        folder.import("catalog", &folder.write("catalog.csv", TEES));
        let files = [("monday.csv", "shipped"), ("tuesday.csv", later_status)].map(|(name, status)| {
            let header = "timestamp,order_id,user_id,product_id,quantity,price,status";
            folder.write(
                name,
                format!("{header}\n2024-06-01,A,c,T-S,2,10,{status}\n2024-06-01,A,c,T-S,1,10,cancelled\n"),
            )
        });
        assert!(folder.command("import events").args(files).output().unwrap().status.success());
        sales(&folder.serve().shop("default").report("")["totals"])[2]
    };
    assert_eq!(["delivered", "cancelled"].map(left), [2_000, 0]);
}

#[test]
fn one_source_may_name_the_product_and_another_its_sizes() {
    let whole = "PURCHASE a 01 tee 2 20";
    let returned = "01,T-S,1,10,shipped, 01,T-XL,1,30,returned,";
    check_cases(&[
        (&[whole, returned], [1, 1_000]),
        (&[whole, "CANCEL b 02 T-XL 1"], [1, 1_000]),
        (&[whole, "01,T-S,1,9,cancelled, 01,T-XL,1,27,cancelled,"], [0, 0]),
        (&[whole, "01,T-S,1,10,cancelled, 01,T-S,1,10,cancelled,"], [0, 0]),
        (&["01,T-S,1,10,paid, 01,T-XL,1,30,paid,", "REFUND b 05 tee 1 30", returned], [1, 1_000]),
        (&["01,T-S,1,10,paid, 01,T-XL,1,30,paid,", "REFUND b 05 tee 1 10", returned], [0, 0]),
    ]);
}

#[test]
fn refunds_of_two_sources_are_one_only_if_nothing_tells_them_apart() {
    let four = "PURCHASE a 01 T-S 4 10";
    check_cases(&[
        (&["01,T-S,1,10,, 01,T-XL,1,30,, 05,T-S,-1,10,,", "REFUND b 05 T-XL 1"], [0, 0]),
        (&[four, "REFUND r2 06 T-S 1", "05,T-S,-1,10,,r1 06,T-S,-1,10,,r2"], [2, 2_000]),
        (&[four, "REFUND r 09 tee 1", "01,T-S,-1,10,,r"], [3, 3_000]),
        (&[four, "05,T-S,-1,10,,r 05,T-S,-2,10,,r"], [1, 1_000]),
    ]);
}
