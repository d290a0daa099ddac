//! The queue, across a stop and a kill.

use std::process::Command;

use serde_json::json;

use super::site::{Site, product};
use super::{latest, report, run, serve};
use crate::harness::{Folder, Server, contents, eventually, texts};

/// After the batch at the start, none runs by itself.
const SETTINGS: &str = "[shops.default.collectors.goods]\nperiod = '1h'\nsitemaps = ['{site}/sitemap.xml']";

/// Returns once the batch at the start has taken what the queue then held.
fn start(folder: &Folder, site: &Site) -> Server {
    site.answer("/sitemap.xml", 404, &[]);
    let server = serve(folder, site, SETTINGS);
    let has_run =
        || server.admin.get("/v1/collectors")["collectors"][0]["lastBatch"].is_object().then_some(());
    eventually("the first batch", has_run);
    server
}

fn queue(server: &Server, site: &Site, id: &str) {
    let url = site.put(&format!("/{id}"), product(id, "Kettle", "InStock"));
    report(&server.shop("default"), 3, json!({ "url": url }));
}

#[test]
fn a_stop_keeps_the_queue_with_its_views_and_the_refusals() {
    let (folder, site) = (Folder::new(), Site::start());
    let mut server = start(&folder, &site);
    run(&server.shop("default"), "goods", &[site.put("/blank", "<p>Nothing")]);
    queue(&server, &site, "K1");
    queue(&server, &site, "K2");
    assert!(Command::new("kill").arg(server.process.id().to_string()).status().unwrap().success());
    assert!(server.process.wait().unwrap().success());

    let found = latest(&start(&folder, &site).shop("default"), "goods");
    assert_eq!(texts(&found["items"], "/views"), ["3", "3"]);
    assert_eq!(texts(&found["refusals"], "/url"), [site.url("/blank")]);
}

#[test]
fn a_kill_keeps_the_queue_and_a_shops_deletion_does_not() {
    let (folder, site) = (Folder::new(), Site::start());
    let saved = || {
        let files = contents(&folder.path("data/snapshots/collectors"));
        files.iter().any(|(path, bytes)| bytes.is_some() && !path.to_string_lossy().contains('#'))
    };
    let server = start(&folder, &site);
    queue(&server, &site, "K1");
    eventually("the queue to be saved", || saved().then_some(()));
    drop(server);

    let server = start(&folder, &site);
    assert_eq!(texts(&latest(&server.shop("default"), "goods")["items"], "/id"), ["K1"]);
    queue(&server, &site, "K2");
    server.admin.call("DELETE", "/v1/shops?shop=default", None);
    drop(server);
    assert_eq!(latest(&start(&folder, &site).shop("default"), "goods")["items"], json!([]));
}
