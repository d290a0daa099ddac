//! Layouts, rules, banners, campaigns and previews.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use vitrine_domain::Time;
use vitrine_domain::time::MINUTE;

use crate::backups::{back_up, restore};
use crate::harness::{
    Folder, Server, Shop, assert_says, catalog_csv, event, events_csv, eventually, succeeded, texts, vitrine,
};

/// Starts a server whose shelf holds few of its products.
pub fn serve(folder: &Folder, products: usize) -> Server {
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(products)));
    folder.import("events", &folder.write("events.csv", events_csv(120)));
    let mut command = vitrine();
    command.arg("serve").arg("--data").arg(folder.path("data"));
    command.envs([
        ("VITRINE__CARDS__SHELF_PRODUCTS", "100"),
        ("VITRINE__SHOPS__DEFAULT__TIME_ZONE", "Europe/Paris"),
    ]);
    Server::start(&mut command).ready()
}

pub fn read(shop: &Shop) -> Value {
    shop.admin.get(&format!("/v1/merchandising?shop={}", shop.name))
}

pub fn try_save(shop: &Shop, document: Value) -> (u16, Value) {
    let request = json!({ "merchandising": document, "baseRevision": read(shop)["revision"]["number"] });
    shop.admin.send("PUT", "/v1/merchandising", Some(shop.body(request)))
}

pub fn save(shop: &Shop, document: Value) -> Value {
    let (status, answer) = try_save(shop, document);
    assert_eq!(status, 200, "{answer}");
    answer
}

pub fn rule(id: &str, action: &str, target: Value) -> Value {
    json!({ "id": id, "action": format!("RULE_ACTION_{action}"), "target": target })
}

fn product_rule(action: &str, product: &str) -> Value {
    rule(&format!("{action}-{product}").to_lowercase(), action, json!({ "productId": product }))
}

pub fn with(mut value: Value, fields: Value) -> Value {
    value.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    value
}

pub fn rows(page: &Value) -> &Vec<Value> {
    page["carousels"].as_array().unwrap()
}

pub fn cards(page: &Value) -> impl Iterator<Item = &Value> {
    rows(page).iter().flat_map(|row| row["cards"].as_array().unwrap())
}

pub fn number(product: &Value) -> usize {
    product["id"].as_str().unwrap()[1..].parse().unwrap()
}

/// Returns the numbers of a page's products, and checks that they all differ and fit their rows' kinds.
pub fn shown(page: &Value) -> Vec<usize> {
    let numbers: Vec<usize> =
        cards(page).filter(|card| !card["product"].is_null()).map(|card| number(&card["product"])).collect();
    assert_eq!(BTreeSet::from_iter(&numbers).len(), numbers.len(), "{numbers:?}");
    let titles = Vec::from_iter(texts(&page["carousels"], "/title").into_iter().filter(|it| !it.is_empty()));
    assert_eq!(BTreeSet::from_iter(&titles).len(), titles.len(), "{titles:?}");
    for row in rows(page) {
        let is_true = |card: &Value| match row["kind"].as_str().unwrap() {
            "CAROUSEL_KIND_DEALS" => number(card).is_multiple_of(7),
            "CAROUSEL_KIND_BESTSELLERS" | "CAROUSEL_KIND_POPULAR" | "CAROUSEL_KIND_TRENDING" => {
                number(card) < 40
            }
            _ => true,
        };
        assert!(row["cards"].as_array().unwrap().iter().all(is_true), "{row}");
    }
    numbers
}

fn card_of<'a>(page: &'a Value, id: &str) -> &'a Value {
    cards(page).find(|card| card["id"] == id).unwrap_or_else(|| panic!("{id} is not among {:?}", shown(page)))
}

#[test]
fn pins_and_boosts_reach_the_page_from_anywhere_but_never_pass_a_hide_or_the_stock_gate() {
    let folder = Folder::new();
    let server = serve(&folder, 3_000);
    let shop = server.shop("default");
    let usual = shop.page(json!({}));
    let favourite = rows(&usual)[0]["cards"][0]["id"].as_str().unwrap();
    shop.set_stock("p2993", false);
    let at = |row: u32, column: u32| json!({ "row": row, "column": column });
    let rules = [
        with(product_rule("PIN", "p2999"), at(1, 2)),
        product_rule("BURY", "p2999"),
        with(product_rule("PIN", "p2998"), at(1, 2)),
        with(rule("lamps", "PIN", json!({ "category": "shop > lamps" })), json!({ "row": 2, "count": 3 })),
        product_rule("PIN", "p2993"),
        product_rule("PIN", "p2992"),
        product_rule("HIDE", "p2992"),
        product_rule("BOOST", "p2990"),
        with(product_rule("BURY", favourite), json!({ "strength": 100 })),
        product_rule("HIDE", "gone"),
    ];
    let saved = save(&shop, json!({ "rules": rules }));
    // One pin is sold out, and another is hidden.
    assert_eq!(texts(&saved["warnings"], "/field"), ["rules[9].target.product_id", "rules[4]", "rules[5]"]);

    for visitor in ["", "v1-5f0c9d1e77a04b2c", "v7-5f0c9d1e77a04b2c", "v30-5f0c9d1e77a04b2c"] {
        let page = shop.admin.post("/v1/home", json!({ "visitorId": visitor, "explain": true }));
        let numbers = shown(&page);
        assert_eq!(texts(&rows(&page)[0]["cards"], "/id")[1..3], ["p2999", "p2998"]);
        assert!(rows(&page)[1]["cards"].as_array().unwrap()[..3].iter().all(|card| number(card) % 8 == 3));
        assert!(rows(&page).len() == 5 && !numbers.contains(&2993) && !numbers.contains(&2992));
        assert!(rows(&page).iter().all(|row| (4..=10).contains(&row["cards"].as_array().unwrap().len())));
        assert_eq!(card_of(&page, "p2999")["explanation"]["rules"], json!(["pin-p2999"]));
        let boosted =
            cards(&page).find(|card| card["product"]["id"] == "p2990").expect("the boosted product");
        assert_eq!(boosted["explanation"]["reason"], "The rule boost-p2990 boosts it");
        assert_ne!(rows(&page)[0]["cards"][0]["id"], favourite);
    }
    let why = shop.admin.post("/v1/home/why", json!({ "productId": "p2992" }));
    assert_eq!((&why["verdict"], &why["rule"]), (&json!("VERDICT_HIDDEN"), &json!("hide-p2992")));

    shop.set_stock("p2999", false);
    shop.set_stock("p2993", true);
    let numbers = shown(&shop.page(json!({ "exclude": ["p2998"] })));
    assert_eq!([2999, 2998, 2993].map(|no| numbers.contains(&no)), [false, false, true]);
}

#[test]
fn what_is_hidden_is_hidden_wherever_its_audience_looks() {
    let folder = Folder::new();
    let server = serve(&folder, 400);
    let shop = server.shop("default");
    let found = shop.admin.get("/v1/cards?text=hats&theme=all&limit=200");
    let id_of = |title: &str| {
        found["cards"].as_array().unwrap().iter().find(|it| it["title"] == title).unwrap()["id"].clone()
    };
    let (hats, branded) = (id_of("Hats"), id_of("Hats by Brand1"));
    let usual = shop.page(json!({}));
    let unwanted = &cards(&usual)
        .find(|card| card["kind"] == "CARD_KIND_COLLECTION" && card["id"] != hats)
        .unwrap()["id"];
    let rules = [
        rule("brand", "HIDE", json!({ "brand": "BRAND2" })),
        with(product_rule("HIDE", "p9"), json!({ "audience": { "shoppers": "SHOPPER_KIND_NEW" } })),
        with(product_rule("HIDE", "p25"), json!({ "audience": { "category": "Shop > Hats" } })),
        with(product_rule("HIDE", "p33"), json!({ "timing": { "end": "2020-01-01T00:00" } })),
        rule("card", "HIDE", json!({ "cardId": unwanted })),
        with(rule("pin", "PIN", json!({ "cardId": branded })), json!({ "row": 4, "column": 2 })),
    ];
    save(&shop, json!({ "rules": rules }));

    // v1 has looked at the hats p1, p9 and p17, long ago.
    for (visitor, hidden, allowed) in [("newcomer", 9, 25), ("v1-5f0c9d1e77a04b2c", 25, 9)] {
        let page = shop.page(json!({ "visitorId": visitor, "carousels": 10, "slots": 20 }));
        let list = shop
            .storefront
            .get(&format!("/v1/collection?card={}&pageSize=200&visitorId={visitor}", hats.as_str().unwrap()));
        let related =
            shop.storefront.get(&format!("/v1/related?productIds=p0&limit=200&visitorId={visitor}"));
        let numbers = |list: &Value| Vec::from_iter(list.as_array().unwrap().iter().map(number));
        let listed = numbers(&list["products"]);
        for products in [shown(&page), listed.clone(), numbers(&related["similar"])] {
            assert!(
                products.len() > 30 && products.iter().all(|no| no % 5 != 2 && *no != hidden),
                "{products:?}"
            );
        }
        assert!(listed.contains(&allowed) && listed.contains(&33) && list["productCount"] == listed.len());
        assert!(cards(&page).all(|card| card["id"] != *unwanted));
        assert!(!texts(&page["carousels"], "/title").contains(&"Because you viewed Product 17".into()));
        assert_eq!(rows(&page)[3]["cards"][1]["id"], branded);
    }
    assert_eq!(
        shop.storefront.send("GET", &format!("/v1/collection?card={}", unwanted.as_str().unwrap()), None).0,
        404
    );
}

#[test]
fn a_boosted_product_that_stands_for_a_pinned_card_is_not_shown_again() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let shop = server.shop("default");
    let card = shop.admin.get("/v1/cards?text=hats")["cards"][0].take();
    let picture = card["product"]["id"].as_str().unwrap();
    let pin = rule("card", "PIN", json!({ "cardId": card["id"] }));
    save(&shop, json!({ "rules": [pin, with(product_rule("BOOST", picture), json!({ "strength": 100 }))] }));
    let page = shop.page(json!({}));
    assert_eq!(card_of(&page, card["id"].as_str().unwrap())["product"]["id"], picture);
    assert!(shown(&page).contains(&number(&card["product"])));
}

#[test]
fn fixed_rows_leave_a_pinned_card_a_product_for_its_picture() {
    let folder = Folder::new();
    let server = serve(&folder, 600);
    let shop = server.shop("default");
    let found = shop.admin.get("/v1/cards?text=brand1&theme=all&limit=200");
    let range = json!({ "kind": "CAROUSEL_KIND_RANGE" });
    let layout =
        json!({ "id": "home", "slots": 30, "rows": [{ "kind": "CAROUSEL_KIND_POPULAR" }, range, range, {}] });
    let ids = texts(&found["cards"], "/id");
    assert!(ids.len() >= 8, "{found}");
    for id in ids {
        let pin = with(rule("card", "PIN", json!({ "cardId": id })), json!({ "row": 4 }));
        let draft = json!({ "layouts": [layout], "rules": [pin] });
        let preview = shop.admin.post("/v1/home/preview", json!({ "draft": draft }));
        assert_eq!(rows(&preview["page"])[3]["cards"][0]["id"], id);
    }
}

fn sale() -> Value {
    let during = json!({ "timing": { "campaign": "spring" } });
    let banner =
        json!({ "id": "hero", "title": "Spring sale", "titles": { "de": "Frühling" }, "url": "/sale" });
    json!({
        "layouts": [
            { "id": "app", "slots": 6, "rows": [
                { "collection": "picks", "title": "Our picks", "titles": { "de": "Unsere Auswahl" } },
                { "kind": "CAROUSEL_KIND_KEEP_SHOPPING" },
                { "mixcard": "best" },
                { "kind": "CAROUSEL_KIND_DEALS" },
                { "collection": "mugs" },
                {},
            ] },
            { "id": "sale", "rows": [{ "banners": ["hero"] }, { "collection": "mugs" }, {}, {}] },
        ],
        "collections": [
            { "slug": "picks", "name": "Picks", "productIds": ["p2999", "p5", "p2991"] },
            { "slug": "mugs", "name": "Cheap mugs", "category": "Shop > Mugs", "maxPrice": "20", "campaign": "spring" },
        ],
        "banners": [with(banner, during.clone())],
        "rules": [with(product_rule("PIN", "p2990"), during)],
        "campaigns": [{ "id": "spring", "start": "2099-03-28T09:00", "end": "2099-03-30T09:00", "layout": "sale" }],
    })
}

#[test]
fn a_layout_fixes_rows_and_a_campaign_can_be_previewed_before_it_is_saved() {
    let folder = Folder::new();
    let server = serve(&folder, 3_000);
    let shop = server.shop("default");
    let mixcard =
        json!({ "slug": "best", "title": "Top sellers", "coefficients": { "units": 1 }, "brand": "Brand1" });
    shop.admin.call("PUT", "/v1/mixcards", Some(json!({ "mixcard": mixcard })));
    let preview = |when: Value| {
        let page = json!({ "userId": "anyone", "locale": "de-AT" });
        shop.admin.post("/v1/home/preview", with(json!({ "page": page, "draft": sale() }), when))
    };
    // The clocks go forward on the 29th.
    let layouts =
        ["2099-03-28T07:59:59Z", "2099-03-28T08:00:00Z", "2099-03-30T06:59:59Z", "2099-03-30T07:00:00Z"]
            .map(|time| preview(json!({ "time": time }))["layout"].take());
    assert_eq!(layouts, ["", "sale", "sale", ""]);
    let during = preview(json!({ "localTime": "2099-03-28T09:00" }));
    let page = &during["page"];
    assert_eq!((&during["campaigns"], &during["rules"]), (&json!(["spring"]), &json!(["pin-p2990"])));
    assert_eq!(texts(&rows(page)[0]["cards"], "/title"), ["Frühling"]);
    assert!(rows(page).len() == 4 && rows(page)[1]["title"] == "Cheap mugs" && shown(page).contains(&2990));
    let is_cheap_mug = |card: &Value| {
        number(card) % 8 == 4 && card["product"]["price"].as_str().unwrap().parse::<u32>().unwrap() <= 2_000
    };
    assert!(rows(page)[1]["cards"].as_array().unwrap().iter().all(is_cheap_mug));
    assert!(cards(page).any(|card| card["theme"] == "THEME_OFFER"), "{page}");
    assert!(cards(page).all(|card| card["explanation"]["reason"] != ""));
    let click = with(
        event("v1-5f0c9d1e77a04b2c", "CLICK", "p4"),
        json!({ "attributionToken": rows(page)[1]["attributionToken"] }),
    );
    assert_eq!(shop.storefront.post("/v1/events", json!({ "events": [click] }))["accepted"], 0);
    assert_eq!(read(&shop)["merchandising"]["campaigns"], json!([]));

    save(&shop, sale());
    assert_eq!(rows(&shop.page(json!({}))).len(), 5);
    let app = shop.page(json!({ "layout": "app", "locale": "de" }));
    let titles = texts(&app["carousels"], "/title");
    assert_eq!([0, 2, 3].map(|row| &titles[row]), ["Unsere Auswahl", "Top sellers", "Angebote"]);
    assert_eq!(texts(&rows(&app)[0]["cards"], "/id"), ["p2999", "p5", "p2991"]);
    assert!(rows(&app)[2]["cards"].as_array().unwrap().iter().all(|card| number(card) % 5 == 1));
    let lengths = Vec::from_iter(rows(&app).iter().map(|row| row["cards"].as_array().unwrap().len()));
    assert!(lengths[2..4] == [6, 6] && lengths[1..].iter().all(|it| (4..=6).contains(it)), "{lengths:?}");
    assert!(shown(&app).len() >= 27 && !titles.contains(&"Cheap mugs".into()), "{titles:?}");
    let viewed = shop.page(json!({ "layout": "app", "latestViews": ["p100", "p102", "p103", "p104"] }));
    assert_eq!(rows(&viewed)[1]["kind"], "CAROUSEL_KIND_KEEP_SHOPPING");
}

#[test]
fn a_campaign_switches_by_itself_on_the_minute() {
    let folder = Folder::new();
    let server = folder.serve();
    let shop = server.shop("default");
    shop.import("catalog", &catalog_csv(200));
    let start = Time((Time::now() + MINUTE).0 / 60_000 * 60_000);
    let mut document = sale();
    document["campaigns"][0] = json!({ "id": "spring", "start": start.to_string()[..16], "layout": "sale" });
    save(&shop, document);
    eventually("the campaign", || {
        let (before, page, after) = (Time::now(), shop.page(json!({})), Time::now());
        let is_on = rows(&page)[0]["kind"] == "CAROUSEL_KIND_BANNERS";
        assert!(if is_on { after >= start } else { before < start }, "{before} {after} {start}");
        std::thread::sleep(MINUTE / 300);
        is_on.then(|| assert_eq!(rows(&page)[1]["title"], "Cheap mugs"))
    });
    let offers = || shop.admin.get("/v1/cards?theme=mugs")["cards"].as_array().unwrap().len();
    eventually("the collection's cards", || (offers() > 0).then_some(()));
}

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
fn a_cards_count_is_that_of_its_landing_list_whatever_is_hidden() {
    let folder = Folder::new();
    let server = serve(&folder, 400);
    let shop = server.shop("default");
    let for_returning = json!({ "audience": { "shoppers": "SHOPPER_KIND_RETURNING" } });
    let rules = [
        rule("brand", "HIDE", json!({ "brand": "Brand2" })),
        product_rule("HIDE", "p2"),
        product_rule("HIDE", "p399"),
        with(rule("other", "HIDE", json!({ "brand": "Brand3" })), for_returning),
    ];
    save(&shop, json!({ "rules": rules }));
    let listed = |card: &Value, visitor: &str| {
        let id = card["id"].as_str().unwrap();
        shop.storefront.get(&format!("/v1/collection?card={id}&visitorId={visitor}"))["productCount"].take()
    };
    for visitor in ["newcomer", "v1-5f0c9d1e77a04b2c"] {
        let page = shop.page(json!({ "visitorId": visitor, "layout": "collections" }));
        let collections = Vec::from_iter(cards(&page).filter(|card| card["kind"] == "CARD_KIND_COLLECTION"));
        assert!(collections.len() >= 8, "{page}");
        for card in collections {
            assert_eq!(card["productCount"], listed(card, visitor), "{}", card["title"]);
        }
    }
    let found = shop.admin.get("/v1/cards?text=rugs&theme=all")["cards"].take();
    let rugs = found.as_array().unwrap().iter().find(|card| card["title"] == "Rugs").unwrap();
    // Of 50 rugs, 10 are by Brand2 and one is p399.
    assert_eq!([&rugs["productCount"], &listed(rugs, "newcomer")], [39; 2]);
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

#[test]
fn a_campaign_shows_the_built_in_layout_in_a_shop_without_layouts_or_rules() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let shop = server.shop("default");
    save(
        &shop,
        json!({ "campaigns": [{ "id": "cards", "start": "2020-01-01T00:00", "layout": "collections" }] }),
    );
    assert_eq!(rows(&shop.page(json!({})))[0]["kind"], "CAROUSEL_KIND_COLLECTIONS");
}
