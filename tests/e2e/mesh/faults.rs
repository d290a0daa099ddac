//! Restarts, crashes and outages under load. Each test ends by checking that every event counted once.

use serde_json::json;
use vitrine_testing::needs;

use super::cluster::{Backend, Cluster, ROLES, shared_aerospike, shared_kafka, signal};
use super::load::{Load, await_degraded};
use crate::faults::stalls::await_stall;
use crate::harness::{eventually, texts};

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn restarts_and_crashes_with_one_profile_replica() {
    restart_and_crash(&mut Cluster::new(&shared_kafka(), None).started());
}

#[needs("VITRINE_TEST_AEROSPIKE")]
#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn restarts_and_crashes_with_two_profile_replicas() {
    restart_and_crash(&mut Cluster::on_shared_servers().started());
}

fn restart_and_crash(cluster: &mut Cluster) {
    let load = Load::start(cluster);
    for (role, nth) in cluster.members() {
        cluster.stop(role, nth);
        cluster.start(role, nth);
        load.await_more_traffic();
    }
    assert_eq!(load.refusals(), [""; 0], "a rolling restart fails no request");

    for (role, nth) in cluster.members().into_iter().filter(|(role, _)| *role != ROLES[0]) {
        cluster.kill(role, nth);
        load.await_more_traffic();
        cluster.start(role, nth);
    }
    load.finish(cluster);
}

/// The frozen replica loses its partitions, and then wakes up believing that it still has them.
#[needs("VITRINE_TEST_AEROSPIKE")]
#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn a_rebalance_around_a_frozen_profile_replica_counts_nothing_twice() {
    let cluster = Cluster::on_shared_servers().started();
    let load = Load::start(&cluster);
    for nth in cluster.replicas("profile") {
        signal(&cluster.server("profile", nth).process, "STOP");
        load.await_more_traffic();
        super::load::settle(&cluster.shop(0, "default"));
        await_degraded(&cluster, &[]);
        signal(&cluster.server("profile", nth).process, "CONT");
        load.await_more_traffic();
    }
    load.finish(&cluster);
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn pages_go_on_while_a_whole_role_is_frozen_or_down() {
    let mut cluster = Cluster::on_shared_servers().started();
    let load = Load::start(&cluster);
    for (role, legs) in
        [("profile", &["profile"][..]), ("ranking", &["ranking"]), ("cards", &["cards", "stock"])]
    {
        cluster.signal_all(role, "STOP");
        await_degraded(&cluster, legs);
        load.await_more_traffic();
        cluster.signal_all(role, "CONT");
        await_degraded(&cluster, &[]);

        cluster.replicas(role).for_each(|nth| cluster.kill(role, nth));
        await_degraded(&cluster, legs);
        if role != "profile" {
            // With that role down, a restarted composer has only the snapshot store to start from.
            cluster.stop("composer", 0);
            cluster.start("composer", 0);
            await_degraded(&cluster, legs);
        }
        load.await_more_traffic();
        cluster.replicas(role).for_each(|nth| cluster.start(role, nth));
        await_degraded(&cluster, &[]);
    }
    load.finish(&cluster);
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn stock_outlasts_one_frozen_cards_replica_and_pages_empty_without_any() {
    let mut cluster = Cluster::on_shared_servers();
    cluster.settings.push(("VITRINE__COMPOSER__MAX_STOCK_AGE", "8s"));
    let cluster = cluster.started();
    let shops = [0, 1].map(|nth| cluster.shop(nth, "default"));
    shops[0].import("catalog", &crate::harness::catalog_csv(200));
    await_degraded(&cluster, &[]);
    let mut sold_out = Vec::new();
    let is_gone = |sold_out: &[String]| {
        shops.iter().flat_map(|shop| shop.shown_to("")).all(|product| !sold_out.contains(&product))
    };
    for nth in [0, 1, 0] {
        signal(&cluster.server("cards", nth).process, "STOP");
        let product = eventually("a page", || shops[0].shown_to("").pop());
        let update = json!({ "updates": [{ "productId": product, "inStock": false }] });
        eventually("the update", || {
            (shops[0].admin.send("POST", "/v1/stock", Some(update.clone())).0 == 200).then_some(())
        });
        sold_out.push(product);
        eventually("the product to leave", || is_gone(&sold_out).then_some(()));
        await_degraded(&cluster, &[]);
        // The replica that wakes up is behind.
        signal(&cluster.server("cards", nth).process, "CONT");
        assert!((0..10).all(|_| is_gone(&sold_out)));
    }

    cluster.signal_all("cards", "STOP");
    let empty = eventually("an empty page", || {
        Some(shops[0].page(json!({}))).filter(|page| page["carousels"] == json!([]))
    });
    assert!(texts(&empty["degraded"], "").contains(&"stock".into()));
    cluster.signal_all("cards", "CONT");
    await_degraded(&cluster, &[]);
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn without_kafka_pages_go_on_and_events_are_refused() {
    let mut kafka = Backend::kafka();
    let mut cluster = Cluster::new(&kafka.address(), shared_aerospike().as_deref());
    for (role, nth) in cluster.members() {
        cluster.launch(role, nth);
        let probes =
            ["/healthz", "/readyz"].map(|path| cluster.server(role, nth).admin.send("GET", path, None).0);
        assert_eq!(probes, [200, 503], "{role} is alive, and waits");
    }
    kafka.start();
    cluster.members().into_iter().for_each(|(role, nth)| cluster.await_ready(role, nth));
    let load = Load::start(&cluster);
    let check_outage = || {
        await_degraded(&cluster, &["stock"]);
        let (acknowledged, refused) = (load.acknowledged(), load.refusals().len());
        load.await_more_pages();
        eventually("refusals", || (load.refusals().len() > refused).then_some(()));
        for path in ["/v1/catalog", "/v1/cards", "/v1/audience", "/v1/profile?visitorId=v1"] {
            let status = cluster.shop(0, "default").admin.send("GET", path, None).0;
            assert!([200, 404].contains(&status), "{path}: {status}");
        }
        assert_eq!(load.acknowledged(), acknowledged);
    };
    kafka.signal("STOP");
    check_outage();
    kafka.signal("CONT");
    await_degraded(&cluster, &[]);
    load.await_more_traffic();

    kafka.end("KILL");
    check_outage();
    kafka.start();
    load.finish(&cluster);
}

/// `$VITRINE_TEST_AEROSPIKE_COMMAND FOLDER PORT` must run a server with the namespace `vitrine`.
#[needs("VITRINE_TEST_AEROSPIKE_COMMAND")]
#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn without_aerospike_pages_go_on_and_events_wait() {
    let mut aerospike = Backend::new(std::env::var("VITRINE_TEST_AEROSPIKE_COMMAND").unwrap());
    let cluster = Cluster::new(&shared_kafka(), Some(&aerospike.address())).started();
    aerospike.start();
    let load = Load::start(&cluster);
    aerospike.signal("STOP");
    await_degraded(&cluster, &["profile"]);
    load.await_more_traffic();
    aerospike.signal("CONT");
    await_degraded(&cluster, &[]);
    load.await_more_traffic();

    // A single node that is killed loses its last writes.
    aerospike.end("TERM");
    await_degraded(&cluster, &["profile"]);
    load.await_more_traffic();
    await_stall(cluster.server("profile", 0));
    cluster.server("composer", 0).admin.get("/readyz");
    aerospike.start();
    assert_eq!(load.refusals(), [""; 0]);
    load.finish(&cluster);
}
