//! A binary that was built without the `cluster` feature.

use crate::harness::{Folder, vitrine};

#[test]
fn each_setting_of_a_cluster_is_refused_with_the_way_to_get_it() {
    let folder = Folder::new();
    let data = folder.path("data");
    for (variable, value) in [
        ("VITRINE__KAFKA__BROKERS", "127.0.0.1:9092"),
        ("VITRINE__AEROSPIKE__HOSTS", "127.0.0.1:3000"),
        ("VITRINE__SNAPSHOTS__BUCKET__BUCKET", "vitrine"),
        ("VITRINE__MESH__ROLES", "cards"),
    ] {
        let output =
            vitrine().args(["shops", "list", "--data"]).arg(&data).env(variable, value).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && error.contains("--features cluster"), "{variable}: {error}");
    }
}
