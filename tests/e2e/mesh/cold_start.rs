//! Aerospike's Community Edition rebuilds its index from whatever record versions its disk still has.

use futures::TryStreamExt;
use tokio::runtime::Runtime;
use vitrine_domain::shopper::profile::Profile;
use vitrine_domain::{ShopId, ShopperKey, Time};
use vitrine_profile::bulk;
use vitrine_profile::store::{AerospikeProfiles, AerospikeSettings, ProfileStore};
use vitrine_testing::needs;

use super::cluster::{Backend, Cluster, shared_kafka};
use crate::harness::{catalog_csv, events_csv, eventually};

/// This many ids make a filler profile of half a mebibyte.
const FILLER_IDS: usize = 2_000;
/// This many fillers overflow one of the server's blocks of 8 MiB.
const FILLERS: u8 = 20;
/// The server reuses a free block before it takes a new one, so a few rounds overwrite them all.
const ROUNDS: usize = 10;

#[needs("VITRINE_TEST_AEROSPIKE_COMMAND")]
#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn a_cold_start_revives_no_profile_of_a_deleted_shop() {
    let mut aerospike = Backend::new(std::env::var("VITRINE_TEST_AEROSPIKE_COMMAND").unwrap());
    aerospike.start();
    let cluster = Cluster::sized(1, &shared_kafka(), Some(&aerospike.address())).started();
    let runtime = Runtime::new().unwrap();
    let settings = AerospikeSettings { hosts: aerospike.address(), ..Default::default() };
    let store = runtime.block_on(AerospikeProfiles::connect(&settings)).unwrap();
    let [gone, other] = ["gone", "other"].map(|name| name.parse::<ShopId>().unwrap());
    let scan = || eventually("a scan", || runtime.block_on(bulk::scan(&store, &gone).try_concat()).ok());
    let fill = |nth: u8| {
        let unlisted = vec!["x".repeat(256); FILLER_IDS];
        let filler = vec![(
            ShopperKey([nth; 16]),
            Profile { unlisted, erased_at: Some(Time(1)), ..Profile::default() },
        )];
        eventually("a write", || runtime.block_on(bulk::put(&store, &other, filler.clone())).ok());
    };
    let shop = cluster.shop(0, "gone");
    shop.import("catalog", &catalog_csv(50));
    shop.import("events", &events_csv(40));
    super::load::settle(&shop);
    let shoppers: Vec<ShopperKey> = scan().into_iter().map(|(shopper, _)| shopper).collect();
    // Each shopper has one order, which has a record of its own.
    assert_eq!(shoppers.len(), 80);

    // The profiles share their block with records that stay, and what the deletion writes does not.
    (0..FILLERS).for_each(fill);
    let rewrite = || (FILLERS..3 * FILLERS).for_each(fill);
    rewrite();
    shop.admin.call("DELETE", "/v1/shops?shop=gone", None);
    (0..ROUNDS).for_each(|_| rewrite());
    aerospike.end("TERM");
    aerospike.start();

    let loaded = eventually("the cold start", || runtime.block_on(store.load(&gone, &shoppers)).ok());
    assert_eq!(loaded.iter().filter(|stored| stored.profile != Profile::default()).count(), 0);
    assert_eq!(scan().len(), 0);
}
