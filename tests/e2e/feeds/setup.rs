//! Feeds that an admin sets up while the server runs.

use std::path::Path;

use serde_json::{Value, json};

use super::{command, feeds, sellable, serve, write_aged};
use crate::backups::{back_up, restore};
use crate::collector::site::Site;
use crate::harness::{Folder, Server, Shop, assert_says, catalog_csv, eventually, succeeded, texts};

fn put(shop: &Shop, name: &str, mut setup: Value) -> (u16, Value) {
    setup["kind"] = "FEED_KIND_CATALOG".into();
    shop.admin.send("PUT", "/v1/feeds", Some(json!({ "feed": name, "setup": setup })))
}

fn await_sellable(shop: &Shop, count: usize) {
    eventually("the feed's run", || (shop.admin.get("/v1/catalog")["sellable"] == count).then_some(()));
}

/// Checks the life of a feed on the default shop of any deployment whose `fetch.folders` has `allowed`.
pub fn is_set_up_changed_and_deleted(shop: &Shop, allowed: &Path) {
    write_aged(&allowed.join("daily/a.csv"), &catalog_csv(10), 9);
    write_aged(&allowed.join("daily/b.txt"), &catalog_csv(20), 9);
    let source = allowed.join("daily");
    assert_eq!(put(shop, "daily", json!({ "source": source, "files": "*.csv" })).0, 200);
    await_sellable(shop, 10);
    let mut setup = shop.admin.get("/v1/feeds")["feeds"][0]["setup"].take();
    assert_eq!(
        json!([setup["files"], setup["periodSeconds"], setup["quietSeconds"]]),
        json!(["*.csv", 3_600, 60])
    );
    setup["files"] = "*.txt".into();
    assert_eq!(put(shop, "daily", setup).0, 200);
    await_sellable(shop, 20);

    shop.admin.call("DELETE", "/v1/feeds?feed=daily", None);
    assert_eq!(shop.admin.get("/v1/feeds")["feeds"], json!([]));
    assert_eq!(shop.admin.get("/v1/feeds/runs?feed=daily")["runs"], json!([]));
    assert_eq!(shop.admin.send("DELETE", "/v1/feeds?feed=daily", None).0, 404);
    await_sellable(shop, 20);
}

#[test]
fn a_feed_is_set_up_changed_and_deleted_without_a_restart() {
    let folder = Folder::new();
    let server = serve(command(&folder, "shops.default.fetch.folders = ['in']"));
    is_set_up_changed_and_deleted(&server.shop("default"), &folder.path("in"));
}

#[test]
fn a_feed_outlasts_a_restart_and_a_restore_but_not_its_folders_permission_or_its_shop() {
    let (folder, restored) = (Folder::new(), Folder::new());
    write_aged(&folder.path("in/a.csv"), &catalog_csv(10), 9);
    let settings = format!("shops.default.fetch.folders = [{:?}]", folder.path("in"));
    let server = serve(command(&folder, &settings));
    assert_eq!(put(&server.shop("default"), "daily", json!({ "source": folder.path("in") })).0, 200);
    await_sellable(&server.shop("default"), 10);
    succeeded(back_up(&server.shop("default"), &folder.path("backup")).output().unwrap());
    succeeded(restore(&folder.path("backup"), &restored).output().unwrap());
    drop(server);

    write_aged(&folder.path("in/a.csv"), &catalog_csv(15), 5);
    assert_eq!(sellable(&serve(command(&restored, &settings))), 15);
    let server = serve(command(&folder, ""));
    assert_says(&feeds(&server)[0]["lastRun"]["message"], "fetch.folders");
    assert_eq!(sellable(&server), 10);
    server.admin.call("DELETE", "/v1/shops?shop=default", None);
    drop(server);
    assert!(feeds(&serve(command(&folder, &settings))).is_empty());
}

fn serve_with_secrets(folder: &Folder, site: &Site) -> Server {
    write_aged(&folder.path("in/a.csv"), &catalog_csv(1), 9);
    write_aged(&folder.path("inner/a.csv"), &catalog_csv(2), 9);
    std::os::unix::fs::symlink(folder.path("inner"), folder.path("in/link")).unwrap();
    let settings = format!(
        "feeds.default.fixed = {{ kind = 'catalog', source = 'in' }}\n\
         [shops.default.fetch]\nhosts = [{:?}]\nfolders = ['in']\nrequests_per_second = 100\n\
         secrets = {{ token = {{ env = 'FEED_TOKEN' }}, address = {:?} }}",
        site.host,
        site.url("/hunter2.csv"),
    );
    let mut command = command(folder, &settings);
    command.env("FEED_TOKEN", "Bearer hunter2");
    serve(command)
}

#[test]
fn a_feed_keeps_to_the_hosts_folders_and_secrets_of_the_settings_file() {
    let (folder, site, elsewhere) = (Folder::new(), Site::start(), Site::start());
    let server = serve_with_secrets(&folder, &site);
    let shop = server.shop("default");
    for (setup, reason) in [
        (json!({ "source": elsewhere.url("/a.csv") }), "fetch.hosts"),
        (json!({ "source": "inner" }), "fetch.folders"),
        (json!({ "source": "in/../inner" }), "fetch.folders"),
        (json!({ "source": "in/link" }), "fetch.folders"),
        (json!({ "source": "in", "files": "../inner/*" }), "wildcard"),
        (json!({ "source": "in", "options": { "mapping": "vitrine.toml" } }), "mapping"),
        (json!({ "source": "in", "options": { "currency": "Euro" } }), "ISO 4217"),
        (json!({ "source": site.url("/a.csv"), "passwordSecret": "hunter2" }), "fetch.secrets"),
        (json!({ "sourceSecret": "token" }), "must hold a URL"),
        (json!({}), "source is missing"),
    ] {
        let (status, answer) = put(&shop, "new", setup);
        assert_says(&answer, reason);
        assert!(status == 400 && !answer.to_string().contains("hunter2"), "{answer}");
    }
    assert_says(put(&shop, "fixed", json!({ "source": "in" })).1, "settings file");
    assert_says(shop.admin.send("DELETE", "/v1/feeds?feed=fixed", None).1, "settings file");
    assert_eq!(texts(&feeds(&server).into(), "/name"), ["fixed"]);
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_named_secret_is_sent_and_never_shown_and_only_an_admin_sees_or_changes_a_setup() {
    let (folder, site) = (Folder::new(), Site::start());
    site.require_authorization("Bearer hunter2");
    site.put("/hunter2.csv", catalog_csv(10));
    let server = serve_with_secrets(&folder, &site);
    let shop = server.shop("default");
    let setup = json!({ "sourceSecret": "address", "headerSecrets": { "authorization": "token" } });
    assert_eq!(put(&shop, "web", setup.clone()).0, 200);
    await_sellable(&shop, 10);
    let allowed = shop.admin.get("/v1/feeds/allowed");
    assert_eq!(allowed, json!({ "hosts": [site.host], "folders": ["in"], "secrets": ["address", "token"] }));
    assert_eq!(feeds(&server)[1]["setup"]["sourceSecret"], "address");
    let shown = format!("{:?}{}{}", feeds(&server), shop.admin.get("/v1/feeds/runs"), server.log());
    assert!(!shown.contains("hunter2"), "{shown}");

    let as_role = |issuer: &Shop, role: &str| {
        let key = issuer.admin.post("/v1/keys", json!({ "name": role, "role": role, "allShops": true }));
        let admin = shop.admin.with("authorization", &format!("Bearer {}", key["secret"].as_str().unwrap()));
        Shop { admin, ..shop.clone() }
    };
    let service = as_role(&as_role(&shop, "ROLE_ADMIN"), "ROLE_SERVICE");
    assert_eq!(service.admin.get("/v1/feeds")["feeds"][1]["setup"], Value::Null);
    assert_eq!(
        [put(&service, "web", setup).0, service.admin.send("GET", "/v1/feeds/allowed", None).0],
        [403; 2]
    );
}
