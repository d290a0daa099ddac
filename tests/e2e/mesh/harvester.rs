//! Uploads and webhooks, which cross from a composer to other roles.

use vitrine_testing::needs;

use super::cluster::{Cluster, HARVESTER};
use crate::feeds::uploads;
use crate::harness::eventually;
use crate::platforms::shopify;

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn uploads_need_the_harvester_and_their_runs_outlast_it() {
    let mut cluster = Cluster::small().started();
    let shop = cluster.shop(0, "default");
    let runs = || Some(shop.admin.send("GET", "/v1/feeds/runs", None)).filter(|(status, _)| *status == 200);
    assert_eq!(shop.admin.send("GET", "/v1/feeds", None).0, 503);
    cluster.start(HARVESTER, 0);
    eventually("the harvester", runs);
    uploads::tries_and_imports_files(&shop);
    let before = runs().unwrap();
    cluster.kill(HARVESTER, 0);
    cluster.start(HARVESTER, 0);
    assert_eq!(eventually("the harvester", runs), before);
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn webhooks_need_no_harvester() {
    let mut cluster = Cluster::small();
    cluster.settings.push(shopify::SETTING);
    let cluster = cluster.started();
    shopify::counts_orders_once(&cluster.shop(0, "default"));
}
