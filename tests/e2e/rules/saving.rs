//! Saving a document: its checks, warnings, history and rollback.

use serde_json::{Value, json};

use super::{product_rule, read, rows, sale, save, serve, try_save, with};
use crate::backups::{back_up, restore};
use crate::harness::{Folder, Shop, assert_says, succeeded, texts};

#[test]
fn changes_are_checked_signed_kept_apart_rolled_back_backed_up_and_deleted() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let mut shop = server.shop("default");
    let issue = |shop: &Shop, name: &str, role: &str| {
        let issued = shop.admin.post(
            "/v1/keys",
            json!({ "name": name, "role": format!("ROLE_{role}"), "shop": "", "allShops": true }),
        );
        issued["secret"].as_str().unwrap().to_owned()
    };
    let with_bearer = |key: &str| Shop {
        admin: server.admin.with("authorization", &format!("Bearer {key}")),
        ..server.shop("default")
    };
    let root = issue(&shop, "root", "ADMIN");
    shop = with_bearer(&root);
    let [editor, reader] = [("editor", "MERCHANDISER"), ("books", "FINANCE")]
        .map(|(name, role)| with_bearer(&issue(&shop, name, role)));
    let hide = |id| json!({ "rules": [product_rule("HIDE", id)] });

    let bad = json!({ "banners": [{ "id": "b", "title": "B", "url": "javascript:x()", "timing": { "start": "soon" } }] });
    let checked = editor.admin.call(
        "PUT",
        "/v1/merchandising",
        Some(json!({ "merchandising": bad, "validateOnly": true })),
    );
    assert_eq!(texts(&checked["problems"], "/field"), ["banners[0].timing.start", "banners[0].url"]);
    assert_eq!([try_save(&editor, bad).0, try_save(&reader, hide("p1")).0], [400, 403]);

    let put = |id| {
        editor
            .admin
            .send("PUT", "/v1/merchandising", Some(json!({ "merchandising": hide(id), "note": "Recall" })))
            .0
    };
    let mut statuses = std::thread::scope(|scope| {
        ["p1", "p1", "p1"].map(|id| scope.spawn(move || put(id))).map(|it| it.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409]);
    let collection = json!({ "slug": "gifts", "name": "Gifts", "brand": "Brand1" });
    assert_eq!(
        shop.admin
            .send("PUT", "/v1/collections", Some(json!({ "collection": collection, "baseRevision": 0 })))
            .0,
        409
    );
    shop.admin.call("PUT", "/v1/collections", Some(json!({ "collection": collection })));
    let unchanged = save(&editor, read(&editor)["merchandising"].take());
    assert_eq!(unchanged["revision"]["changes"], json!([]));
    save(&editor, json!({}));
    assert!(shop.shown_to("v1-5f0c9d1e77a04b2c").contains(&"p1".into()));

    editor.admin.post("/v1/merchandising/rollback", json!({ "revision": 2, "baseRevision": 4 }));
    assert!(!shop.shown_to("v1-5f0c9d1e77a04b2c").contains(&"p1".into()));
    let history = reader.admin.get("/v1/merchandising/revisions")["revisions"].take();
    assert_eq!(texts(&history, "/author"), ["editor", "editor", "editor", "root", "editor"]);
    assert_eq!(texts(&history, "/note"), ["Back to revision 2", "", "", "", "Recall"]);
    assert_eq!(history[0]["changes"], json!(["added rule hide-p1", "added collection gifts"]));

    let copy = Folder::new();
    succeeded(back_up(&shop, &folder.path("backup")).env("VITRINE_KEY", &root).output().unwrap());
    succeeded(restore(&folder.path("backup"), &copy).output().unwrap());
    let restored = copy.serve();
    assert!(!restored.shop("default").shown_to("v1-5f0c9d1e77a04b2c").contains(&"p1".into()));
    assert_eq!(
        restored.admin.with("authorization", &format!("Bearer {root}")).get("/v1/merchandising/revisions")["revisions"],
        history
    );

    let mixcard = json!({ "slug": "best", "coefficients": { "margin": 1 } });
    shop.admin.call("PUT", "/v1/mixcards", Some(json!({ "mixcard": mixcard })));
    for draft in [sale(), json!({ "mixcards": [with(mixcard, json!({ "title": "Best", "homeRow": 1 }))] })] {
        assert_eq!(editor.admin.send("POST", "/v1/home/preview", Some(json!({ "draft": draft }))).0, 403);
    }
    assert_eq!(try_save(&editor, json!({ "hasAllMixcards": true })).0, 403);
    editor.admin.post("/v1/merchandising/rollback", json!({ "revision": 0, "baseRevision": 6 }));
    let emptied = read(&editor)["merchandising"].take();
    assert_eq!((&emptied["rules"], texts(&emptied["mixcards"], "/slug")), (&json!([]), vec!["best".into()]));

    shop.admin.call("DELETE", "/v1/shops?shop=default", None);
    assert_eq!(read(&shop)["revision"]["number"], 0);
}

fn mixcard(slug: &str, home_row: u32) -> Value {
    json!({ "slug": slug, "title": slug, "coefficients": { "units": 1 }, "homeRow": home_row })
}

#[test]
fn mixcards_are_previewed_versioned_and_rolled_back_with_the_document() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let shop = server.shop("default");
    let slugs = || texts(&shop.admin.get("/v1/mixcards")["mixcards"], "/slug");
    let put = |request| shop.admin.send("PUT", "/v1/mixcards", Some(request)).0;
    let second_title = || {
        shop.settle();
        rows(&shop.page(json!({})))[1]["title"].clone()
    };
    let draft = json!({ "mixcards": [mixcard("stars", 2)] });
    assert_eq!(
        rows(&shop.admin.post("/v1/home/preview", json!({ "draft": draft }))["page"])[1]["title"],
        "stars"
    );
    assert_ne!(second_title(), "stars");
    assert_eq!(save(&shop, draft)["revision"]["changes"], json!(["added mixcard stars"]));
    assert_eq!(second_title(), "stars");

    // The same mixcard twice is one revision, and a document that names none keeps them.
    assert_eq!([0; 2].map(|_| put(json!({ "mixcard": mixcard("movers", 0) }))), [200; 2]);
    assert_eq!(save(&shop, json!({}))["revision"]["number"], 3);
    assert_eq!(slugs(), ["movers", "stars"]);

    let stale = read(&shop)["merchandising"].take();
    shop.admin.call("DELETE", "/v1/mixcards?slug=stars", None);
    let request = json!({ "merchandising": stale, "baseRevision": 3 });
    assert_eq!(shop.admin.send("PUT", "/v1/merchandising", Some(request)).0, 409);
    assert_eq!(put(json!({ "mixcard": mixcard("stars", 2), "baseRevision": 3 })), 409);
    assert_ne!(second_title(), "stars");

    save(&shop, with(read(&shop)["merchandising"].take(), json!({ "mixcards": [] })));
    assert!(slugs().is_empty());
    shop.admin.post("/v1/merchandising/rollback", json!({ "revision": 1, "baseRevision": 5 }));
    assert_eq!(second_title(), "stars");
    let first = shop.admin.get("/v1/merchandising?revision=1&previous=true");
    assert_eq!((&first["revision"]["number"], &first["merchandising"]["mixcards"]), (&json!(0), &json!([])));
}

#[test]
fn warnings_name_what_shoppers_do_not_get() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let shop = server.shop("default");
    let warnings = |document: Value| {
        save(&shop, with(document, json!({ "hasAllMixcards": true })));
        let found = shop.admin.get("/v1/merchandising?withWarnings=true")["warnings"].take();
        Vec::from_iter(
            texts(&found, "/field")
                .iter()
                .zip(texts(&found, "/message"))
                .map(|(at, why)| format!("{at}: {why}")),
        )
    };
    let for_returning = json!({ "audience": { "shoppers": "SHOPPER_KIND_RETURNING" } });
    let found = warnings(json!({
        "layouts": [{ "id": "home", "rows": [{ "collection": "picks" }] }],
        "collections": [
            { "slug": "picks", "name": "Picks", "productIds": ["p1", "p2"] },
            { "slug": "none", "name": "None", "brand": "Brand1", "maxPrice": "1" },
        ],
        "rules": [
            product_rule("PIN", "p2"),
            with(product_rule("PIN", "p3"), for_returning),
            with(product_rule("PIN", "p4"), json!({ "timing": { "paused": true } })),
        ],
    }));
    assert_eq!(found.len(), 2, "{found:?}");
    assert_says(&found[0], "rules[1]: the home page leaves it out");
    assert_says(&found[1], "collections[1]: it has no product");

    assert_eq!(
        warnings(json!({ "mixcards": [mixcard("first", 2), mixcard("second", 2), mixcard("low", 8)] })),
        [
            "mixcards[1].home_row: other rows come first, so it is in row 3 and not in row 2",
            "mixcards[2].home_row: the home page has no row 8, only 5",
        ]
    );

    let picks = json!([{ "slug": "picks", "name": "Picks", "productIds": ["p1"] }]);
    assert_eq!(warnings(json!({ "collections": picks })), [""; 0]);
    shop.settle();
    assert_eq!(
        warnings(json!({ "collections": picks, "rules": [product_rule("HIDE", "p1")] })),
        ["collections[0]: rules hide all of its products from a new shopper"]
    );
}

#[test]
fn deleting_what_is_in_use_is_refused_by_name() {
    let folder = Folder::new();
    let server = folder.serve();
    let shop = server.shop("default");
    save(&shop, sale());
    let (status, answer) = shop.admin.send("DELETE", "/v1/collections?slug=picks", None);
    assert_eq!(status, 400);
    assert_says(&answer, "it uses the collection “Picks”, so that cannot be deleted");
}
