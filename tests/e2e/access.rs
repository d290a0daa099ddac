//! Shops and keys, managed while the server runs.

use serde_json::{Value, json};

use crate::harness::{
    Folder, Listener, Server, catalog_csv, event, events_csv, products, succeeded, texts, vitrine,
};

fn with_bearer(listener: &Listener, key: &str) -> Listener {
    listener.with("authorization", &format!("Bearer {key}"))
}

fn status(listener: &Listener, method: &str, path: &str) -> u16 {
    listener.send(method, path, None).0
}

/// Runs a command against the server, and returns what it printed.
fn run(server: &Server, key: &str, command: &str) -> String {
    let mut vitrine = vitrine();
    vitrine.args(command.split(' ')).args(["--to", &server.admin.url]).env("VITRINE_KEY", key);
    succeeded(vitrine.output().unwrap()).trim().into()
}

fn first_key(server: &Server) -> String {
    let issued =
        server.admin.post("/v1/keys", json!({"name": "root", "role": "ROLE_ADMIN", "allShops": true}));
    issued["secret"].as_str().unwrap().into()
}

fn id_of(secret: &str) -> &str {
    secret.split('_').nth(1).unwrap()
}

#[test]
fn keys_are_issued_rotated_and_revoked_without_a_restart_or_a_trace_in_the_log() {
    let folder = Folder::new();
    let mut command = vitrine();
    command.arg("serve").arg("--data").arg(folder.path("data"));
    let server = Server::start(command.env("VITRINE__TELEMETRY__LOG_LEVEL", "debug,vitrine=trace")).ready();
    let works = |key: &str| status(&with_bearer(&server.admin, key), "GET", "/v1/catalog") == 200;
    let too_narrow = json!({"name": "site", "role": "ROLE_SERVICE"});
    assert_eq!(server.admin.send("POST", "/v1/keys", Some(too_narrow)).0, 409);

    let root = first_key(&server);
    assert_eq!(["/v1/catalog", "/readyz"].map(|path| status(&server.admin, "GET", path)), [401, 200]);
    let first = run(&server, &root, "keys issue site --role service");
    let second = run(&server, &root, &format!("keys rotate {} --overlap 1h", id_of(&first)));
    assert!(works(&first) && works(&second));
    let third = run(&server, &root, &format!("keys rotate {} --overlap 0s", id_of(&second)));
    run(&server, &root, &format!("keys revoke {}", id_of(&first)));
    assert_eq!([&first, &second, &third].map(|key| works(key)), [false, false, true]);
    let listed = run(&server, &root, "keys list");
    assert!(listed.lines().count() == 2 && listed.contains(&format!("{}\tservice\tdefault", id_of(&third))));

    for key in [&third, &root] {
        run(&server, &root, &format!("keys revoke {}", id_of(key)));
    }
    assert_eq!(status(&server.admin, "GET", "/v1/catalog"), 401);
    let shown = server.log() + &listed;
    assert!([&root, &first, &second, &third].iter().all(|key| !shown.contains(&key[key.len() - 32..])));
    drop(server);

    let mut rescue = vitrine();
    rescue
        .args(["keys", "issue", "rescue", "--role", "admin", "--all-shops", "--data"])
        .arg(folder.path("data"));
    let rescue = succeeded(rescue.output().unwrap());
    let server = folder.serve();
    assert_eq!(
        [rescue.trim(), &root].map(|key| status(&with_bearer(&server.admin, key), "GET", "/v1/keys")),
        [200, 401]
    );
}

#[test]
fn each_role_has_only_its_own_calls() {
    let folder = Folder::new();
    let server = folder.serve();
    let root = first_key(&server);
    let calls = [
        ("GET", "/v1/catalog"),
        ("PUT", "/v1/collections"),
        ("POST", "/v1/stock"),
        ("GET", "/v1/profile?visitorId=v"),
        ("GET", "/v1/keys"),
    ];
    for (role, allowed) in [
        ("admin", [true; 5]),
        ("finance", [true, false, false, false, false]),
        ("merchandiser", [true, true, false, false, false]),
        ("service", [true, false, true, true, false]),
    ] {
        let key = run(&server, &root, &format!("keys issue test --role {role}"));
        let admin = with_bearer(&server.admin, &key);
        assert_eq!(calls.map(|(method, path)| status(&admin, method, path) != 403), allowed, "{role}");
        let names_users = status(&with_bearer(&server.storefront, &key), "GET", "/v1/home?userId=7") == 200;
        assert_eq!(names_users, allowed[3], "{role}");
    }
}

#[test]
fn a_shops_key_reaches_nothing_of_another_shop() {
    let folder = Folder::new();
    let server = folder.serve();
    let root = first_key(&server);
    let [uk, de] = ["uk", "de"].map(|shop| {
        run(&server, &root, &format!("shops create {shop}"));
        run(&server, &root, &format!("keys issue owner --role admin --shop {shop}"))
    });
    let admin = with_bearer(&server.admin, &uk);

    let queries = "home collection profile profile/export products/ids catalog collections cards audience";
    let bodies = "home events events/import profiles/batch products products/remove products/unpublish stock pages/await";
    for shop in ["de", "", "unheard-of"] {
        let deletions = ["profile", "collections", "shops"].map(|path| ("DELETE", path));
        for (method, path) in queries.split(' ').map(|path| ("GET", path)).chain(deletions) {
            assert_eq!(status(&admin, method, &format!("/v1/{path}?shop={shop}")), 403, "{method} {path}");
        }
        for (method, path) in bodies.split(' ').map(|path| ("POST", path)).chain([("PUT", "collections")]) {
            assert_eq!(
                admin.send(method, &format!("/v1/{path}"), Some(json!({"shop": shop}))).0,
                403,
                "{path}"
            );
        }
    }
    assert_eq!(status(&with_bearer(&server.storefront, &uk), "GET", "/v1/home?shop=de&userId=7"), 403);

    let issue = |mut request: Value| {
        (request["name"], request["role"]) = ("new".into(), "ROLE_ADMIN".into());
        admin.send("POST", "/v1/keys", Some(request)).0
    };
    assert_eq!(
        [json!({"allShops": true}), json!({"shop": "de"}), json!({"shop": "uk"})].map(issue),
        [403, 403, 200]
    );
    for id in [id_of(&de), id_of(&root)] {
        assert_eq!(admin.send("POST", "/v1/keys/rotate", Some(json!({"id": id}))).0, 404);
        assert_eq!(status(&admin, "DELETE", &format!("/v1/keys?id={id}")), 404);
    }
    assert_eq!(texts(&admin.get("/v1/keys")["keys"], "/shop"), ["uk", "uk"]);
    assert_eq!(run(&server, &uk, "shops list"), "uk");
    let mut backup = vitrine();
    backup.arg("backup").arg(folder.path("backup")).args(["--to", &server.admin.url]).env("VITRINE_KEY", &uk);
    assert!(String::from_utf8_lossy(&backup.output().unwrap().stderr).contains("only for the shop"));
}

#[test]
fn a_new_shop_of_a_deleted_ones_name_starts_empty() {
    let folder = Folder::new();
    let server = folder.serve();
    for shop in ["gone", "kept"].map(|name| server.shop(name)) {
        shop.import("catalog", &catalog_csv(200));
        shop.import("events", &events_csv(40));
        assert!(!shop.shown_to("v1-5f0c9d1e77a04b2c").is_empty());
    }
    let root = first_key(&server);
    let own = run(&server, &root, "keys issue owner --role admin --shop gone");
    assert_eq!(status(&with_bearer(&server.admin, &root), "DELETE", "/v1/shops"), 400);

    run(&server, &root, "shops delete gone --yes");

    assert_eq!(run(&server, &root, "shops list"), "default\nkept");
    assert_eq!(status(&server.storefront, "GET", "/v1/home?shop=gone"), 404);
    run(&server, &root, "shops create gone");
    let check = |server: &Server, visitor: &str| {
        let admin = with_bearer(&server.admin, &root);
        assert_eq!(status(&with_bearer(&server.admin, &own), "GET", "/v1/catalog?shop=gone"), 401);
        for (shop, is_kept) in [("gone", false), ("kept", true)] {
            let found = |path: &str| admin.get(&format!("/v1/{path}?shop={shop}"));
            admin.post("/v1/pages/await", json!({"shop": shop}));
            assert_eq!(found("catalog")["products"], if is_kept { 200 } else { 0 });
            assert_eq!(products(&found("home")).is_empty(), !is_kept);
            assert_eq!(
                status(&admin, "GET", &format!("/v1/profile?shop={shop}&visitorId=v1-5f0c9d1e77a04b2c"))
                    == 200,
                is_kept
            );
        }
        admin.post("/v1/events", json!({"shop": "gone", "events": [event(visitor, "VIEW", "p1")]}));
    };
    check(&server, "first");
    drop(server);
    check(&folder.serve(), "second");

    assert_eq!(["gone", "kept"].map(|shop| folder.facts_counted(shop)), [2, 160]);
    let mut backup = vitrine();
    backup.arg("backup").arg(folder.path("backup")).arg("--data").arg(folder.path("data"));
    assert!(succeeded(backup.output().unwrap()).contains("profiles: 42,"));
}
