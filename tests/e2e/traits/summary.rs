//! What a profile says of a shopper's orders, prices and sizes.

use serde_json::{Value, json};

use super::profile;
use crate::harness::{Folder, event};
use crate::rules::with;

const CATALOG: &str = "id,group_id,title,category,price,currency,size
boot-38,boot,Boot,Shoes,120,EUR,38
boot-39,boot,Boot,Shoes,120,EUR,39
jeans-32-30,jeans,Jeans,Trousers,60,EUR,32/30
jeans-32-34,jeans,Jeans,Trousers,60,EUR,32/34
sock,,Sock,Socks,4,EUR,
";
const EVENTS: &str = "timestamp,user_id,type,product_id,quantity,price,order_id
2026-01-01T10:00:00Z,7,view,sock,,,
2026-02-01T10:00:00Z,7,purchase,boot-38,1,99.50,A
2026-02-01T10:00:00Z,7,purchase,sock,3,4,A
2026-03-01T10:00:00Z,7,purchase,boot-39,1,110,B
2026-03-01T10:00:00Z,7,purchase,jeans-32-34,1,55,B
2026-04-01T10:00:00Z,7,purchase,sock,9,4,C
";

fn figures(profile: &Value) -> Value {
    json!([
        profile["orders"],
        profile["spend"],
        profile["unconfirmedSpend"],
        profile["usualPriceBand"]["from"]
    ])
}

#[test]
fn a_profile_adds_up_what_is_left_of_its_orders() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", CATALOG));
    folder.import("events", &folder.write("events.csv", EVENTS));
    let server = folder.serve();
    let shop = server.shop("default");
    shop.send_with_key([
        json!({ "type": "EVENT_TYPE_CANCEL", "orderId": "C" }),
        json!({ "type": "EVENT_TYPE_REFUND", "orderId": "A", "items": [{ "productId": "sock" }] }),
    ]);

    // 99.50 + 2 × 4 + 110 + 55. The lower median of the prices 4, 55, 99.50 and 110 is 55.
    let user = profile(&shop, "userId=7");
    assert_eq!(figures(&user), json!([2, "27250", "0", "5000"]));
    assert_eq!(json!([user["currency"], user["usualPriceBand"]["below"]]), json!(["EUR", "10000"]));
    assert_eq!(
        [&user["firstSeenTime"], &user["lastSeenTime"]].map(|it| &it.as_str().unwrap()[..10]),
        ["2026-01-01", "2026-03-01"]
    );
    let mut sizes = user["sizes"].as_array().unwrap().clone();
    sizes.sort_by_key(Value::to_string);
    assert_eq!(
        sizes,
        [json!({ "category": "Shoes", "size": "39" }), json!({ "category": "Trousers", "size": "32" })]
    );

    // A browser that names another's order is told only of its own report.
    shop.browse([
        event("looker", "VIEW", "boot"),
        with(event("other", "PURCHASE", "sock"), json!({ "orderId": "B" })),
    ]);
    let shoppers = json!([{ "visitorId": "other" }, { "userId": "7" }, { "visitorId": "looker" }]);
    let batch = shop.admin.post("/v1/profiles/batch", json!({ "shoppers": shoppers }));
    let each = [0, 1, 2].map(|nth| figures(&batch["results"][nth]["profile"]));
    assert_eq!(each, [json!([1, "400", "400", "0"]), figures(&user), json!([0, "0", "0", "10000"])]);
}
