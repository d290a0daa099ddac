//! A mesh on three Kafka brokers, which keep three copies of each record.

use vitrine_testing::needs;

use super::cluster::{Backend, Cluster, shared_aerospike};
use super::kafka::Brokers;
use super::load::{Load, await_degraded};
use crate::scenarios;

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn with_one_of_three_brokers_killed_every_scenario_passes_and_each_event_counts_once() {
    // A cluster waits for its turn, and the brokers must not run before that.
    let mut cluster = Cluster::sized(1, "", shared_aerospike().as_deref());
    let mut brokers = Backend::three_brokers();
    let addresses = brokers.each_ref().map(Backend::address).join(",");
    cluster.settings.extend([
        ("VITRINE__KAFKA__BROKERS", &*addresses.leak()),
        ("VITRINE__KAFKA__REPLICATION_FACTOR", "3"),
    ]);
    let mut cluster = cluster.started();
    let load = Load::start(&cluster);

    let leader = &mut brokers[Brokers::of(&cluster).leader_of("events") - 1];
    leader.end("KILL");
    load.await_more_traffic();
    // A role must also be able to start on the two that are left.
    cluster.kill("ranking", 0);
    cluster.start("ranking", 0);
    await_degraded(&cluster, &[]);
    load.finish(&cluster);

    for (nth, (name, scenario)) in scenarios::ALL.iter().enumerate() {
        eprintln!("{name}");
        scenario(&cluster.shop(0, &format!("shop{nth}")));
    }
}
