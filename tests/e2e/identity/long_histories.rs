use vitrine_domain::Time;
use vitrine_domain::time::{MINUTE, days};

use crate::harness::{Folder, catalog_csv};

/// Returns a file of one shopper's orders, a minute apart.
fn orders(prefix: &str, count: u32, start: Time) -> String {
    let row = |n: u32| format!("{},walk-in,purchase,p{},{prefix}{n}\n", start + MINUTE * n, n % 40);
    "timestamp,user_id,type,product_id,order_id\n".to_owned() + &(0..count).map(row).collect::<String>()
}

#[test]
fn each_order_of_one_shopper_counts_once_however_many_there_are_and_in_whatever_order() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(40)));
    let start = Time::now() - days(30);
    let recent = folder.write("recent.csv", orders("r", 25_000, start));
    let older = folder.write("older.csv", orders("o", 5_000, start - days(20)));
    let between = folder.write("between.csv", orders("b", 100, start + MINUTE / 2));
    for file in [&recent, &older, &between, &recent, &older] {
        folder.import("events", file);
    }
    assert_eq!(folder.serve().admin.get("/v1/engagement")["totals"]["orders"], "30100");
}
