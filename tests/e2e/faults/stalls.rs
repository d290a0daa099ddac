//! A fold that cannot go on, in one process.

use tokio::runtime::Runtime;
use vitrine_log::{EmbeddedLog, Log, Record, Store, Topic};

use crate::harness::{Folder, Server, assert_says, catalog_csv, eventually};

/// Waits for `/readyz` to report a stall, and returns its text.
pub fn await_stall(server: &Server) -> String {
    eventually("the stall to show", || {
        let (status, text) = server.admin.send("GET", "/readyz", None);
        Some(text.to_string()).filter(|text| status == 503 && text.contains("stalled on events"))
    })
}

#[test]
fn a_stalled_fold_shows_in_readiness_with_its_reason() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(20)));
    Runtime::new().unwrap().block_on(async {
        let log = EmbeddedLog::open(Store::open(&folder.path("data")).unwrap()).unwrap();
        let newer = Record { partition: 0, key: Vec::new(), payload: vec![vitrine_records::FORMAT + 1, 0] };
        log.append(Topic::Events, vec![newer]).await.unwrap();
    });

    let server = Server::start(&mut folder.command("serve"));

    assert_says(await_stall(&server), "format");
    server.admin.get("/healthz");
}
