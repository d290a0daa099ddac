//! Webhooks that Shopify has stopped sending.

use serde_json::json;

use super::shopify::{SETTING, hook, open, order, tee};
use crate::harness::{Folder, Shop, assert_says, eventually};

fn silent(shop: &Shop) -> Vec<String> {
    let webhooks = shop.admin.get("/v1/webhooks")["webhooks"].take();
    let silent = webhooks.as_array().unwrap().iter().filter(|it| it["silent"] == true);
    silent.map(|it| it["kind"].as_str().unwrap().into()).collect()
}

#[test]
fn silence_is_noticed_across_a_restart_in_the_overview_and_the_metrics() {
    let folder = Folder::new();
    let (server, shop) = open(&folder);
    hook(&shop, "orders/create", &order(1, ""));
    hook(&shop, "products/update", &tee("tee", 0, &["S"]));
    assert_eq!((silent(&shop), shop.admin.get("/v1/overview")["warnings"].take()), (vec![], json!([])));
    assert_says(
        shop.admin.get("/metrics").as_str().unwrap(),
        r#"silent{shop="default",webhooks="orders"} 0"#,
    );

    drop(server);
    let short =
        ["ORDERS", "STOCK"].map(|kind| format!("VITRINE__SHOPS__DEFAULT__SHOPIFY__MAX_SILENCE__{kind}"));
    let server = folder.serve_with(&[SETTING, (&short[0], "1s"), (&short[1], "1s")]);
    let shop = server.shop("default");
    // Stock webhooks have never come, so nothing says that the shop sends them.
    eventually("the orders to be missed", || (silent(&shop) == ["orders"]).then_some(()));
    assert_says(&shop.admin.get("/v1/overview")["warnings"], "webhooks for orders have stopped");
    assert_says(
        shop.admin.get("/metrics").as_str().unwrap(),
        r#"silent{shop="default",webhooks="orders"} 1"#,
    );
    eventually("an order to end the silence", || {
        hook(&shop, "orders/updated", &order(1, ""));
        silent(&shop).is_empty().then_some(())
    });

    drop(server);
    assert_eq!(folder.serve().admin.get("/v1/webhooks")["webhooks"], json!([]));
}
