//! Stock by Shopify's webhooks, which say neither whether a variant is tracked nor where it is sold.

use serde_json::{Value, json};
use vitrine_domain::Time;

use super::shopify::{SETTING, hook, minutes_ago, open};
use crate::harness::{Folder, Shop, products};

/// A shop with several locations exports no quantities, as for the cap.
const EXPORT: &str = "\
Handle,Title,Type,Option1 Name,Option1 Value,Variant Inventory Tracker,Variant Inventory Qty,Variant Price
cap,Cap,Hats,Title,Default Title,shopify,,20.00
mug,Mug,Cups,Title,Default Title,shopify,4,10.00
voucher,Voucher,Gifts,Title,Default Title,,0,50.00
";

fn update(shop: &Shop, number: u64, handle: &str, quantity: i32) {
    let variant = json!({ "option1": "Default Title", "price": "20.00", "inventory_item_id": number * 10,
                          "inventory_quantity": quantity, "inventory_policy": "deny" });
    let product = json!({ "id": number, "handle": handle, "title": handle, "status": "active", "variants": [variant],
                          "published_at": minutes_ago(900), "updated_at": Time::now().to_string() });
    hook(shop, "products/update", &product);
}

fn count(shop: &Shop, item: u64, location: u64, available: i32) {
    let level: Value = json!({ "inventory_item_id": item, "location_id": location, "available": available,
                               "updated_at": Time::now().to_string() });
    hook(shop, "inventory_levels/update", &level);
}

fn shown(shop: &Shop) -> Vec<String> {
    shop.settle();
    let mut shown = products(&shop.page(json!({})));
    shown.sort();
    shown.dedup();
    shown
}

#[test]
fn a_quantity_of_0_sells_out_what_the_export_says_is_tracked_and_nothing_else() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.import("catalog", EXPORT);
    assert_eq!(shown(&shop), ["cap", "mug", "voucher"]);
    for (number, handle) in [(1, "cap"), (2, "mug"), (3, "voucher")] {
        update(&shop, number, handle, 0);
    }
    assert_eq!(shown(&shop), ["voucher"]);

    update(&shop, 1, "cap", 2);
    update(&shop, 3, "gift-card", 0);
    let untracked = json!({ "id": 20, "tracked": false, "updated_at": Time::now().to_string() });
    hook(&shop, "inventory_items/update", &untracked);
    update(&shop, 2, "mug", 0);
    assert_eq!(shown(&shop), ["cap", "gift-card", "mug"]);
}

#[test]
fn stock_in_a_location_that_does_not_sell_online_is_not_available() {
    let folder = Folder::new();
    let settings = folder.write("vitrine.toml", "shops.default.shopify.online_locations = [1]");
    let server = folder.serve_with(&[SETTING, ("VITRINE_CONFIG", settings.to_str().unwrap())]);
    let shop = server.shop("default");
    shop.import("catalog", EXPORT);
    update(&shop, 1, "cap", 6);
    count(&shop, 10, 1, 1);
    count(&shop, 10, 2, 5);
    assert_eq!(shown(&shop), ["cap", "mug", "voucher"]);
    count(&shop, 10, 1, 0);
    update(&shop, 1, "cap", 5);
    assert_eq!(shown(&shop), ["mug", "voucher"]);
    count(&shop, 10, 1, 3);
    assert_eq!(shown(&shop), ["cap", "mug", "voucher"]);
}
