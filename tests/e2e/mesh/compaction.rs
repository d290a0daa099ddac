//! Kafka's own cleaner compacts the catalogue and the settings, and every role then starts from what is left.

use serde_json::{Value, json};
use vitrine_log::Topic;
use vitrine_testing::needs;

use super::cluster::Cluster;
use super::kafka::Brokers;
use super::load::{Load, settle};
use crate::harness::{Shop, catalog_csv, event, eventually};

const COMPACTED: [Topic; 2] = [Topic::Catalog, Topic::Settings];
const DAY_IN_MILLISECONDS: &str = "86400000";

/// Overwrites a shop, its products and its stock, so that the cleaner has records to remove from both topics.
fn overwrite(shop: &Shop) {
    let catalog = catalog_csv(40);
    shop.import("catalog", &catalog.replace("\np", "\ndeleted"));
    shop.admin.call("DELETE", &format!("/v1/shops?shop={}", shop.name), None);
    shop.import("catalog", &catalog);
    shop.send_with_key([event("v", "PURCHASE", "p3"), event("v", "VIEW", "p30")]);
    // The first products now come last in the log, so their numbers cannot follow from its order.
    let first_half = Vec::from_iter(catalog.lines().take(21)).join("\n");
    shop.import("catalog", &first_half.replace("Product", "Renamed"));
    for (product, in_stock) in [("p1", false), ("p2", false), ("p1", true)] {
        shop.set_stock(product, in_stock);
    }
}

fn answers(shop: &Shop) -> Value {
    settle(shop);
    let get = |path| shop.admin.get(&format!("{path}shop={}", shop.name));
    let counts = get("/v1/catalog?");
    json!({
        "counts": [counts["products"], counts["sellable"]],
        "found": get("/v1/products/find?text=renamed&"),
        "report": shop.report("context=all")["products"],
        "history": shop.history("visitorId=v"),
    })
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn roles_that_start_after_a_compaction_give_the_same_answers() {
    let mut cluster = Cluster::small().started();
    let brokers = Brokers::of(&cluster);
    let load = Load::start(&cluster);
    overwrite(&cluster.shop(0, "changed"));
    let before = answers(&cluster.shop(0, "changed"));
    assert_eq!((&before["counts"], &before["history"]), (&json!([40, 39]), &json!(["p30", "p3"])));
    assert!(before["found"].to_string().contains("Renamed"), "{before}");

    let overwritten = |topic| {
        let (records, keys) = brokers.topics.records_and_keys(topic);
        records - keys
    };
    for topic in COMPACTED {
        assert!(overwritten(topic) > 0, "{}", topic.name());
        brokers.set(topic.name(), "min.cleanable.dirty.ratio", "0.0");
        brokers.set(topic.name(), "segment.ms", "1");
    }
    // The cleaner leaves the open segment alone, and a write to each topic closes it.
    cluster.shop(0, "another").import("catalog", &catalog_csv(1));
    for topic in COMPACTED {
        eventually("the cleaner", || (overwritten(topic) == 0).then_some(()));
        brokers.set(topic.name(), "segment.ms", DAY_IN_MILLISECONDS);
    }

    // Without the catalogue's checkpoint, a role has only the compacted log to start from.
    let others = Vec::from_iter(cluster.members().into_iter().filter(|(role, _)| *role != "composer"));
    others.iter().for_each(|(role, nth)| cluster.kill(role, *nth));
    let checkpoint = cluster.folder.path("snapshots/catalog");
    if checkpoint.exists() {
        std::fs::remove_dir_all(checkpoint).unwrap();
    }
    others.iter().for_each(|(role, nth)| cluster.launch(role, *nth));
    others.iter().for_each(|(role, nth)| cluster.await_ready(role, *nth));
    load.finish(&cluster);
    cluster.kill("composer", 0);
    cluster.start("composer", 0);
    assert_eq!(answers(&cluster.shop(0, "changed")), before);
}
