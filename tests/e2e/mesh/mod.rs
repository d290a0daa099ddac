//! Each role in processes of its own, on a real Kafka broker.

mod administration;
pub mod cluster;
mod cold_start;
mod compaction;
mod doctor;
mod faults;
mod harvester;
mod kafka;
mod load;
mod merchandising;
mod partitions;
mod records;
mod replication;
mod telemetry;
mod transport;

use std::process::Command;

use vitrine_testing::needs;

use self::cluster::{Cluster, HARVESTER};
use crate::collector::{self, articles, site::Site};
use crate::harness::{Folder, catalog_csv, events_csv, succeeded, vitrine};
use crate::{exports, idle, orders, scenarios};

/// The mesh uses Aerospike if there is one, and otherwise has one profile replica.
#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn every_scenario_passes_across_the_mesh() {
    let cluster = Cluster::on_shared_servers().started();
    for (nth, (name, scenario)) in scenarios::ALL.iter().enumerate() {
        eprintln!("{name}");
        scenario(&cluster.shop(nth % 2, &format!("shop{nth}")));
    }
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn orders_equal_a_plain_recomputation_across_the_mesh_and_an_export_has_them() {
    let mut cluster = Cluster::on_shared_servers().started();
    for seed in 8..10 {
        let name = format!("shop{seed}");
        orders::property::check(seed, cluster.shop(0, &name), || {
            for role in ["profile", "ranking"] {
                cluster.kill(role, 0);
                cluster.start(role, 0);
            }
            cluster.shop(1, &name)
        });
    }
    exports::add_up_to_the_report_and_resume(&cluster.shop(0, "exported"));
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn a_mesh_deletes_a_shop_and_its_backup_restores_into_another() {
    let (folder, mut cluster) = (Folder::new(), Cluster::on_shared_servers().started());
    let run = |mut command: Command, words: &[&str]| succeeded(command.args(words).output().unwrap());
    for shop in ["kept", "gone"].map(|name| cluster.shop(0, name)) {
        shop.import("catalog", &catalog_csv(200));
        shop.import("events", &events_csv(40));
    }
    let (url, file) = (cluster.shop(1, "kept").admin.url, folder.path("backup"));
    run(vitrine(), &["shops", "delete", "gone", "--yes", "--to", &url]);
    assert!(!run(cluster.command(), &["shops", "list"]).contains("gone"));
    run(vitrine(), &["backup", file.to_str().unwrap(), "--to", &url]);

    drop(cluster);
    cluster = Cluster::small();
    let profiles = cluster.folder.path("profile0");
    run(cluster.command(), &["restore", file.to_str().unwrap(), "--data", profiles.to_str().unwrap()]);
    let cluster = cluster.started();
    let shop = cluster.shop(0, "kept");
    shop.expect("the history is back", || shop.shown_to("v1-5f0c9d1e77a04b2c").contains(&"p9".into()));
    assert_eq!(shop.history("visitorId=v1-5f0c9d1e77a04b2c").unwrap(), ["p17", "p17", "p9", "p1"]);
    assert_eq!(shop.storefront.send("GET", "/v1/home?shop=gone", None).0, 404);
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn a_group_prepares_only_its_own_shops_and_answers_for_any() {
    let mut cluster = Cluster::small();
    cluster.settings.push(("VITRINE__MESH__SHOPS", "own"));
    let mut cluster = cluster.started();
    for name in ["other", "own"] {
        cluster.shop(0, name).import("catalog", &catalog_csv(200));
    }
    for role in ["composer", "cards"] {
        cluster.kill(role, 0);
    }
    cluster.start("cards", 0);
    let metrics = cluster.server("cards", 0).admin.get("/metrics");
    let is_harvested = |shop| metrics.as_str().unwrap().contains(&format!("_seconds{{shop=\"{shop}\"}}"));
    assert_eq!(["own", "other"].map(is_harvested), [true, false]);
    cluster.start("composer", 0);
    let other = cluster.shop(0, "other");
    other.expect("a page of the other shop", || other.shown_to("ann").len() >= 40);
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn a_second_profile_replica_is_refused_without_aerospike() {
    let mut cluster = Cluster::small();
    cluster.start("profile", 0);
    let mut second = cluster.command();
    second.args(["serve", "--role", "profile", "--admin-listen", "127.0.0.1:0", "--data"]);
    second.arg(cluster.folder.path("second")).env("VITRINE__MESH__LISTEN", "127.0.0.1:0");
    let output = second.output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("Several profile replicas need [aerospike]"));

    cluster.kill("profile", 0);
    cluster.start("profile", 0);
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn reports_reach_the_harvester_and_articles_the_composer() {
    let (mut cluster, site) = (Cluster::small(), Site::start());
    let config = std::fs::read_to_string(cluster.folder.path("vitrine.toml")).unwrap();
    cluster.folder.write("vitrine.toml", config + &collector::settings(&site, articles::SETTINGS));
    cluster.start(HARVESTER, 0);
    let cluster = cluster.started();
    articles::suit_each_shopper(&cluster.shop(0, "default"), &site);
}

#[cfg(target_os = "linux")]
#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn idle_shops_cost_a_mesh_no_thread_and_no_wake_up_and_still_follow_the_clock() {
    let cluster = Cluster::small().started();
    let servers = cluster::ROLES.map(|role| cluster.server(role, 0));
    let alone = idle::Activity::of(&servers);
    idle::open_shops(|name| cluster.shop(0, name));
    alone.await_again(&servers);
    idle::check_that_dates_reach_pages(&cluster.shop(0, "shop1"));
}

#[test]
fn a_role_without_kafka_is_refused() {
    let output = vitrine().args(["serve", "--role", "ingest"]).output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("[kafka]"));
    assert!(succeeded(vitrine().args(["serve", "--help"]).output().unwrap()).contains("composer, profile"));
}
