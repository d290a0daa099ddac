//! `vitrine doctor` on a mesh's settings.

use vitrine_testing::needs;

use super::cluster::{Cluster, HARVESTER, free_ports};
use crate::doctor::examine;

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn the_doctor_finds_missing_peers_and_wrong_stores_and_creates_no_topic() {
    let mut cluster = Cluster::small();
    let expect = |cluster: &Cluster, settings: &[(&str, &str)], passes, lines: &[&str]| {
        let (passed, report) = examine(cluster.command().arg("doctor").envs(settings.iter().copied()));
        assert!(passed == passes && lines.iter().all(|line| report.contains(line)), "{lines:?}: {report}");
    };
    for _ in 0..2 {
        expect(&cluster, &[], false, &["warn kafka there is no topic", "FAIL cards"]);
    }

    cluster.start(HARVESTER, 0);
    let cluster = cluster.started();
    expect(&cluster, &[], true, &["ok kafka", "ok snapshots", "ok cards", "ok harvester", "ok clock"]);
    let nobody = format!("127.0.0.1:{}", free_ports());
    let wrong = [
        ("VITRINE__KAFKA__PARTITIONS", "5"),
        ("VITRINE__AEROSPIKE__HOSTS", &nobody),
        ("VITRINE__MESH__PEERS__CARDS", &cluster.mesh_address("ranking", 0)),
    ];
    expect(&cluster, &wrong, false, &["has partitions=4", "FAIL aerospike", "FAIL cards", "ok ranking"]);
}
