//! The limits of uploads, feeds, collectors and other platforms' protocols.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};

use super::calls::COLLECT;
use super::{check, list, stocked, text};
use crate::harness::{Folder, Listener, Server, assert_says, catalog_csv, eventually};

fn serve(folder: &Folder, settings: &str) -> Server {
    folder.serve_with(&[("VITRINE_CONFIG", folder.write("vitrine.toml", settings).to_str().unwrap())])
}

fn upload(admin: &Listener, name: &str) -> (u16, Value) {
    let path = format!("/v1/feeds/upload?kind=FEED_KIND_CATALOG&name={name}");
    admin.send_bytes("POST", &path, Some(catalog_csv(1).as_bytes()))
}

#[test]
fn uploads() {
    let (Server { admin, .. }, _folder) = &stocked(&[]);
    assert_eq!(upload(admin, &text(200)).0, 200);
    assert_says(upload(admin, &text(201)).1, "the limit is 200");

    let head = "POST /v1/feeds/upload?kind=FEED_KIND_CATALOG HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n\r\n";
    let mut unfinished = Vec::new();
    // An upload that starts during a probe is refused itself, so more than four may be needed.
    let refusal = eventually("a refusal", || {
        let mut socket = TcpStream::connect(admin.address()).unwrap();
        socket.write_all(head.as_bytes()).unwrap();
        unfinished.push(socket);
        Some(upload(admin, "probe")).filter(|(status, _)| *status == 429)
    });
    assert!(unfinished.len() >= 4);
    assert_says(refusal.1, "4 uploads are under way");
    drop(unfinished);
    eventually("a free place", || (upload(admin, "probe").0 == 200).then_some(()));
}

#[test]
fn feeds() {
    let folder = Folder::new();
    for (name, files, content) in [("many", 10_001, String::new()), ("large", 1, catalog_csv(50))] {
        std::fs::create_dir(folder.path(name)).unwrap();
        for nth in 0..files {
            let file = std::fs::File::open(folder.write(&format!("{name}/{nth}.csv"), &content)).unwrap();
            file.set_modified(std::time::UNIX_EPOCH).unwrap();
        }
    }
    let feed = |name: &str| {
        format!(
            "[feeds.default.{name}]\nkind = 'catalog'\nsource = {:?}\nmax_bytes = 1000\n",
            folder.path(name)
        )
    };
    let server = serve(&folder, &["many", "large"].map(feed).concat());
    for (name, why) in [("many", "has 10001, and the limit is 10000"), ("large", "1000")] {
        let run = eventually("the feed's turn", || {
            server.admin.send("POST", "/v1/feeds/run", Some(json!({"feed": name}))).1.get("run").cloned()
        });
        assert_says(&run["message"], why);
    }
    assert_eq!(server.admin.get("/v1/catalog")["products"], 0);
}

#[test]
fn collectors() {
    let site = crate::collector::site::Site::start();
    let folder = Folder::new();
    let server = serve(&folder, &crate::collector::settings(&site, "collectors.pages.period = '1h'"));
    let run = |count| json!({"collector": "pages", "urls": list(count, |_| site.url("/gone"))});
    check(&server.admin, &COLLECT, 1_000, run);
}

#[test]
fn other_protocols() {
    let (Server { storefront, admin, .. }, _folder) =
        &stocked(&[("VITRINE__SERVER__SHOPIFY_SECRETS__DEFAULT", "only-for-tests-0123456789")]);
    let segment = |n| json!({"writeKey": "default", "batch": list(n, |_| json!({"type": "page"}))});
    let ga4 = |n| json!({"client_id": "1.2", "events": list(n, |_| json!({"name": "scroll"}))});
    type Batch<'a> = &'a dyn Fn(usize) -> Value;
    for (path, batch) in [("/v1/batch", &segment as Batch), ("/mp/collect?api_secret=default", &ga4)] {
        let [at, past] = [2_500, 2_501].map(|n| storefront.send("POST", path, Some(batch(n))));
        assert!(at.0 < 300, "{at:?}");
        assert_says(past.1, "the limit is 2500");
    }
    let admin =
        admin.with("accept", "application/json, text/event-stream").with("content-type", "application/json");
    for (listener, path, limit) in [(storefront, "/v1/shopify", 8 << 20), (&admin, "/mcp", 64 << 10)] {
        let status = |bytes| listener.send_bytes("POST", path, Some(text(bytes).as_bytes())).0;
        assert!(status(limit) != 413 && status(limit + 1) == 413, "{path}");
    }
}
