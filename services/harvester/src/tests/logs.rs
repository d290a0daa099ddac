use std::sync::Arc;

use parquet::data_type::{ByteArrayType, Int64Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::json;

use super::{Import, Shop, assert_says};

#[test]
fn every_line_of_a_cancelled_shopify_order_is_a_cancellation() {
    let import = Import::events(
        "Name,Email,Financial Status,Currency,Created at,Lineitem quantity,Lineitem name,Lineitem price,\
         Lineitem sku,Cancelled at\n\
         #1,A@example.com,paid,EUR,2026-03-04 10:00:00 +0100,2,Tee - Red,15.00,'007,\n\
         #1,A@example.com,,,2026-03-04 10:00:00 +0100,1,Tee - Blue,20.00,,\n\
         #2,b@example.com,paid,EUR,2026-03-05 10:00:00 +0100,1,Mug,8.00,M,2026-03-06 10:00:00 +0100\n\
         #2,b@example.com,,,2026-03-05 10:00:00 +0100,1,Cap,9.00,C,\n\
         #3,,refunded,EUR,2026-03-06 10:00:00 +0100,1,Mug,8.00,M,\n",
    );
    assert_eq!(
        import.table("timestamp type order_id user_id product_id quantity price"),
        [
            "2026-03-04T09:00:00Z|purchase|#1|a@example.com|007|2|15",
            "2026-03-04T09:00:00Z|purchase|#1|a@example.com|Tee - Blue|1|20",
            "2026-03-05T09:00:00Z|cancel|#2|b@example.com|M|1|8",
            "2026-03-05T09:00:00Z|cancel|#2|b@example.com|C|1|9",
            "2026-03-06T09:00:00Z|cancel|#3||M|1|8",
        ]
    );
    assert_says(&import.report(), "Rows of cancelled or failed orders, which count as no sale: 3.");
}

#[tokio::test]
async fn a_logs_product_columns_add_only_what_the_catalogue_lacks() {
    let shop = Shop::default();
    Import::catalog("id,title,sku\n1,From the feed,mug\n").send_to(&shop).await.unwrap();
    let log = Import::events(
        "timestamp,order_id,product_id,Text,price,quantity\n\
         2026-01-02,b,cup,Cup,4,1\n2026-01-01,a,cup,Old cup,3,1\n2026-01-03,c,cup,damaged,0,1\n\
         2026-01-01,a,mug,Mug,5,1\n2026-01-04,Cb,jug,Jug,9,-1\n",
    );
    log.send_to(&shop).await.unwrap();
    assert_eq!(shop.rows().len(), 1);
    assert_says(&log.with("--map title=Text").send_to(&shop).await.unwrap(), "new to the catalogue: 1.");
    let cup = shop.rows().pop().unwrap();
    assert_eq!((cup.title.as_str(), cup.price), ("Cup", "4".parse().ok()));
}

#[tokio::test]
async fn a_log_without_titles_names_products_by_brand_and_category() {
    let log = "event_time,event_type,product_id,category_code,brand,user_id\n2026-01-01,cart,7,home.kettle,fell,u\n";
    let (received, _) = Import::events(log).with("--fill-catalog").sent().await;
    assert_eq!(received.rows[0].0[0].title, "fell kettle 7");
}

#[test]
fn a_ga4_event_gives_a_row_for_each_item_and_an_order_counts_once() {
    let event = |name: &str, second: u8| {
        let items = json!([{"item_id": "a", "price": 1.234, "quantity": "2"}, {"item_id": "b"}]);
        let event = json!({
            "event_name": name, "event_timestamp": format!("170000000{second}000000"), "user_pseudo_id": "1.5",
            "event_params": [{"key": "transaction_id", "value": {"string_value": null, "int_value": "77"}}],
            "ecommerce": {"transaction_id": "(not set)"}, "items": items,
        });
        format!("{event}\n")
    };
    let import = Import::events([event("scroll", 0), event("purchase", 1), event("purchase", 2)].concat());
    let mut rows = import.table("timestamp visitor_id order_id product_id quantity price");
    rows.sort();
    assert_eq!(rows, ["2023-11-14T22:13:21Z|1.5|77|a|2|1.234", "2023-11-14T22:13:21Z|1.5|77|b|1|"]);
    assert_says(&import.report(), "line 1: the event \"scroll\" is not a view");
    assert_says(&import.report(), "line 3: it repeats an earlier purchase");
}

#[test]
fn reads_a_ga4_export_in_parquet() {
    let schema = "message export {
        required int64 event_timestamp;
        required binary event_name (UTF8);
        required binary platform (UTF8);
        required binary user_pseudo_id (UTF8);
        repeated group items { required binary item_id (UTF8); }
    }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int64Type>().write_batch(&[1_700_000_000_000_000], None, None).unwrap();
    column.close().unwrap();
    for texts in [&["view_item"][..], &["WEB"], &["v"], &["mug", "cup"]] {
        let values: Vec<_> = texts.iter().map(|text| (*text).into()).collect();
        let [defined, repeated] = [&[1, 1][..], &[0, 1]].map(|levels| (texts.len() > 1).then_some(levels));
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&values, defined, repeated).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    let mut rows = Import::events(file.into_inner().unwrap()).table("timestamp type visitor_id product_id");
    rows.sort();
    assert_eq!(rows, ["2023-11-14T22:13:20Z|view|v|cup", "2023-11-14T22:13:20Z|view|v|mug"]);
}

#[test]
fn shopify_orders_count_at_what_was_paid() {
    let import = Import::events(
        "Name;Subtotal;Discount Amount;Created at;Lineitem quantity;Lineitem sku;Lineitem price;Lineitem discount\n\
         #1;72,00;28,00;2026-03-01;2;a;30,00;20,00\n#1;;;2026-03-01;1;b;40,00;0,00\n\
         #2;10,00;4,90;2026-03-02;1;free shipping;10,00;0,00\n\
         #3;;5,00;2026-03-03;2;no subtotal;10,00;1,00\n",
    );
    assert_eq!(import.table("product_id price"), ["a|18", "b|36", "free shipping|10", "no subtotal|7.5"]);
}

#[test]
fn a_ga4_item_without_an_id_goes_by_its_name() {
    let event = json!({
        "event_name": "view_item", "event_timestamp": "1700000000000000", "user_pseudo_id": "1.5",
        "items": [
            {"item_id": "a", "item_name": "Cup"}, {"item_name": "Jug"}, {"item_id": "(not set)", "item_name": "Pot"},
        ],
    });
    let mut ids = Import::events(event.to_string()).column("product_id");
    ids.sort();
    assert_eq!(ids, ["Jug", "Pot", "a"]);
}
