//! Backups, shops and keys across replicas, on Kafka and Aerospike.

use serde_json::json;
use vitrine_testing::needs;

use super::cluster::Cluster;
use crate::backups::{back_up, back_up_under_load, check_and_add_views, restore};
use crate::harness::{Folder, catalog_csv, events_csv, eventually, products, succeeded};

/// These tests are not about faults, so a busy machine must not make a write fail.
fn cluster_with_long_timeouts() -> Cluster {
    let mut cluster = Cluster::on_shared_servers();
    cluster.settings.extend([("VITRINE__KAFKA__TIMEOUT", "20s"), ("VITRINE__AEROSPIKE__TIMEOUT", "20s")]);
    cluster
}

#[needs("VITRINE_TEST_KAFKA")]
#[needs("VITRINE_TEST_AEROSPIKE")]
#[test]
fn a_shop_moves_to_a_cluster_and_back_under_load() {
    let (first, last, name) = (Folder::new(), Folder::new(), format!("moved{}", rand::random::<u32>()));
    let server = first.serve();
    let shop = server.shop(&name);
    shop.import("catalog", &catalog_csv(200));
    shop.import("events", &events_csv(40));
    let there = back_up_under_load(&shop, 0, back_up(&shop, &first.path("there")));
    drop(server);

    let cluster = cluster_with_long_timeouts();
    // Other tests leave the default shop's profiles in Aerospike.
    let mut clear = cluster.command();
    clear.env("VITRINE__KAFKA__TOPIC_PREFIX", &name).env("VITRINE__SNAPSHOTS__FOLDER", first.path("unused"));
    succeeded(clear.args(["shops", "delete", "default", "--yes"]).output().unwrap());
    succeeded(cluster.command().arg("restore").arg(first.path("there")).output().unwrap());
    assert!(!cluster.command().arg("restore").arg(first.path("there")).output().unwrap().status.success());
    let cluster = cluster.started();
    let shop = cluster.shop(0, &name);
    let mut views = check_and_add_views(&shop, &there);
    assert!(!cluster.shop(1, &name).shown_to("v1-5f0c9d1e77a04b2c").is_empty());
    let back = back_up_under_load(&shop, 10, back_up(&shop, &first.path("back")));
    succeeded(cluster.command().arg("backup").arg(first.path("direct")).output().unwrap());
    drop(cluster);

    succeeded(restore(&first.path("back"), &last).output().unwrap());
    views += check_and_add_views(&last.serve().shop(&name), &back);
    assert_eq!(last.facts_counted(&name), 160 + views as u64);
}

#[needs("VITRINE_TEST_KAFKA")]
#[needs("VITRINE_TEST_AEROSPIKE")]
#[test]
fn deletions_and_keys_reach_every_replica() {
    let (cluster, name) = (cluster_with_long_timeouts().started(), format!("gone{}", rand::random::<u32>()));
    let shops = [0, 1].map(|nth| cluster.shop(nth, &name));
    shops[0].import("catalog", &catalog_csv(200));
    shops[0].import("events", &events_csv(40));
    shops.iter().for_each(|shop| shop.expect("a page", || !shop.shown_to("v1-5f0c9d1e77a04b2c").is_empty()));
    let published = || {
        let series = std::fs::read_dir(cluster.folder.path("snapshots/published").join(&name));
        series.into_iter().flatten().flat_map(|series| series.unwrap().path().read_dir().unwrap()).count()
    };
    // A shop publishes its shelf and its signals. Stock is published for all shops together.
    eventually("snapshots", || (published() >= 2).then_some(()));

    shops[0].admin.call("DELETE", &format!("/v1/shops?shop={name}"), None);

    assert_eq!(published(), 0);
    shops[1].admin.post("/v1/shops", json!({ "shop": name }));
    shops[1].import("catalog", "id,title\nonly,The only product\n");
    for shop in &shops {
        assert_eq!(shop.admin.get(&format!("/v1/catalog?shop={name}"))["products"], 1);
        assert!(products(&shop.page(json!({}))).iter().all(|product| product == "only"));
        assert_eq!(shop.history("visitorId=v1-5f0c9d1e77a04b2c"), None);
    }
    let issue = ["keys", "issue", "root", "--role", "admin", "--all-shops"];
    let key = succeeded(cluster.command().args(issue).output().unwrap());
    for shop in &shops {
        let holder = shop.admin.with("authorization", &format!("Bearer {}", key.trim()));
        shop.expect("the key", || {
            [&shop.admin, &holder].map(|to| to.send("GET", "/v1/keys", None).0) == [401, 200]
        });
    }

    let (file, copy) = (cluster.folder.path("backup"), Folder::new());
    succeeded(back_up(&shops[0], &file).env("VITRINE_KEY", key.trim()).output().unwrap());
    succeeded(restore(&file, &copy).output().unwrap());
    assert_eq!(copy.facts_counted(&name), 0);
}
