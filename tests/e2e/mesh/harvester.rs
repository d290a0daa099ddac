//! Uploads and webhooks, which cross from a composer to other roles.

use vitrine_testing::needs;

use super::cluster::{Cluster, HARVESTER};
use crate::collector::{self, site::Site};
use crate::feeds::{self, uploads};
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

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn an_admin_sets_up_feeds_and_collectors_through_a_composer() {
    let (mut cluster, site) = (Cluster::small(), Site::start());
    let allowed = cluster.folder.path("in");
    let config = std::fs::read_to_string(cluster.folder.path("vitrine.toml")).unwrap();
    let fetch = format!("hosts = [{:?}]\nfolders = [{allowed:?}]\nrequests_per_second = 1000.0", site.host);
    cluster.folder.write("vitrine.toml", format!("{config}\n[shops.default.fetch]\n{fetch}"));
    cluster.start(HARVESTER, 0);
    let cluster = cluster.started();
    let shop = cluster.shop(0, "default");
    eventually("the harvester", || (shop.admin.send("GET", "/v1/feeds", None).0 == 200).then_some(()));
    feeds::setup::is_set_up_changed_and_deleted(&shop, &allowed);
    collector::setup::brings_and_takes_its_articles(&shop, &site);
}
