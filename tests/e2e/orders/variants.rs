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
