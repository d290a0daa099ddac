//! What users do. Each scenario takes a shop that does not exist yet, in any deployment.

use serde_json::{Value, json};
use vitrine_proto::v1;

use crate::first_day::a_new_product_is_found_by_its_text;
use crate::first_day::wording::{
    a_merchandiser_publishes_renames_and_translates_facets,
    a_parent_category_is_named_as_merchandisers_want_and_synonyms_are_one_card,
};
use crate::harness::{
    Folder, Server, Shop, catalog_csv, event, events_csv, eventually, products, texts, vitrine,
};
use crate::overview::{
    pages_and_their_orders_show_in_the_overview, products_and_interests_are_found_by_their_words,
};
use crate::traits::traits_are_written_read_followed_and_erased;

pub type Scenario = (&'static str, fn(&Shop));

macro_rules! scenarios {
    ($($name:ident),* $(,)?) => {
        pub const ALL: &[Scenario] = &[$((stringify!($name), $name)),*];

        mod in_one_process {
            $(#[test]
            fn $name() {
                super::run_alone(stringify!($name));
            })*
        }
    };
}

scenarios![
    traits_are_written_read_followed_and_erased,
    a_view_shapes_the_next_page,
    a_sold_out_product_leaves_every_page,
    every_collection_card_leads_to_its_products,
    a_request_can_bring_its_own_context,
    signing_in_merges_and_erasure_lasts,
    one_bad_event_does_not_fail_its_batch,
    events_may_come_before_the_catalogue,
    grpc_gives_the_same_page_as_json,
    pages_and_their_orders_show_in_the_overview,
    products_and_interests_are_found_by_their_words,
    a_merchandiser_publishes_renames_and_translates_facets,
    a_parent_category_is_named_as_merchandisers_want_and_synonyms_are_one_card,
    a_new_product_is_found_by_its_text,
];

fn run_alone(name: &str) {
    let folder = Folder::new();
    let server = folder.serve();
    ALL.iter().find(|(known, _)| *known == name).unwrap().1(&server.shop("shop"));
}

fn stock_up(shop: &Shop) {
    shop.import("catalog", &catalog_csv(200));
    shop.import("events", &events_csv(120));
    shop.expect("the shop has bestsellers", || {
        let cards =
            shop.admin.send("GET", &format!("/v1/cards?shop={}&theme=bestsellers", shop.name), None).1;
        let (status, page) = shop.storefront.send("POST", "/v1/home", Some(shop.body(json!({}))));
        cards["cards"][0].is_object() && status == 200 && page.to_string().contains("CAROUSEL_KIND_TRENDING")
    });
}

fn a_view_shapes_the_next_page(shop: &Shop) {
    stock_up(shop);
    let before = shop.shown_to("newcomer");
    assert!(before.len() >= 40, "{before:?}");
    // Exploration puts a few products on each page by chance.
    let shown_anyway = [before.clone(), shop.shown_to("someone else")].concat();
    let tent = ["p197", "p181", "p173", "p165"]
        .into_iter()
        .find(|id| !shown_anyway.contains(&id.to_string()))
        .unwrap();
    shop.record("newcomer", "VIEW", tent);
    shop.expect("the viewed product is on the page", || shop.shown_to("newcomer").contains(&tent.into()));
    let tents = |page: &[String]| page.iter().filter(|id| id[1..].parse::<usize>().unwrap() % 8 == 5).count();
    assert!(tents(&shop.shown_to("newcomer")) > tents(&before) + 1);
    assert!(!shop.shown_to("someone else").contains(&tent.into()));
}

fn a_sold_out_product_leaves_every_page(shop: &Shop) {
    stock_up(shop);
    let first = shop.shown_to("v1-5f0c9d1e77a04b2c").remove(0);
    for product in shop.shown_to("v1-5f0c9d1e77a04b2c") {
        shop.set_stock(&product, false);
        shop.expect("the product is gone", || {
            [shop.shown_to("v1-5f0c9d1e77a04b2c"), shop.shown_to("")]
                .iter()
                .all(|page| !page.contains(&product))
        });
    }
    assert!(shop.shown_to("v1-5f0c9d1e77a04b2c").len() >= 40);
    shop.set_stock(&first, true);
    shop.expect("the product is back", || shop.shown_to("v1-5f0c9d1e77a04b2c").contains(&first));
    assert_eq!(shop.set_stock("nonesuch", false)["unmatchedIds"], json!(["nonesuch"]));
}

fn every_collection_card_leads_to_its_products(shop: &Shop) {
    stock_up(shop);
    let page = shop.page(json!({ "visitorId": "v3-5f0c9d1e77a04b2c" }));
    let rows = page["carousels"].as_array().unwrap();
    let collections = rows.iter().find(|row| row["kind"] == "CAROUSEL_KIND_COLLECTIONS").unwrap();
    for card in collections["cards"].as_array().unwrap() {
        let (id, mut listed, mut token) = (card["id"].as_str().unwrap(), Vec::new(), String::new());
        loop {
            let list = shop
                .storefront
                .get(&format!("/v1/collection?shop={}&card={id}&pageSize=7&pageToken={token}", shop.name));
            assert_eq!((&list["title"], &list["url"]), (&card["title"], &card["url"]));
            listed.extend(texts(&list["products"], "/id"));
            token = list["nextPageToken"].as_str().unwrap().into();
            if token.is_empty() {
                break;
            }
        }
        assert_eq!(card["productCount"], listed.len());
        assert!(listed.contains(&card["product"]["id"].as_str().unwrap().into()));
    }

    let collection = json!({ "collection": { "slug": "camping", "name": "Camping week", "productIds": ["p5", "p13", "gone"] } });
    assert_eq!(
        shop.admin.call("PUT", "/v1/collections", Some(shop.body(collection)))["unmatchedIds"],
        json!(["gone"])
    );
    eventually("the collection's cards", || {
        let found = shop.admin.get(&format!("/v1/cards?shop={}&text=tent+CAMPING%29", shop.name));
        texts(&found["cards"], "/title").contains(&"Camping week: Tents".into()).then_some(())
    });
}

fn a_request_can_bring_its_own_context(shop: &Shop) {
    stock_up(shop);
    let usual = shop.shown_to("");
    let page = shop
        .page(json!({ "latestViews": ["p197"], "cart": [usual[0]], "exclude": [usual[1]], "explain": true }));
    let shown = products(&page);
    assert_eq!([&"p197".to_owned(), &usual[0], &usual[1]].map(|id| shown.contains(id)), [true, false, false]);
    for row in page["carousels"].as_array().unwrap() {
        assert!(texts(&row["cards"], "/explanation/reason").iter().all(|reason| !reason.is_empty()));
    }
    assert!(!page.to_string().contains("cost"));
}

fn signing_in_merges_and_erasure_lasts(shop: &Shop) {
    stock_up(shop);
    let browsed = shop.history("visitorId=v1-5f0c9d1e77a04b2c").unwrap();
    assert_eq!(browsed, ["p17", "p17", "p9", "p1"]);
    let sign_in =
        shop.body(json!({ "events": [{ "type": "EVENT_TYPE_SIGN_IN", "visitorId": "v1-5f0c9d1e77a04b2c", "userId": "42" }] }));
    assert_eq!(shop.storefront.post("/v1/events", sign_in.clone())["accepted"], 0, "a user_id needs proof");
    assert_eq!(shop.admin.post("/v1/events", sign_in)["accepted"], 1);
    shop.expect("the user has the history", || shop.history("userId=42").as_ref() == Some(&browsed));
    shop.expect("the visitor is emptied", || shop.history("visitorId=v1-5f0c9d1e77a04b2c").is_none());

    for who in ["userId=42", "visitorId=v2-5f0c9d1e77a04b2c"] {
        shop.admin.call("DELETE", &format!("/v1/profile?shop={}&{who}", shop.name), None);
    }
    shop.import("events", &events_csv(120));
    assert_eq!(
        ["userId=42", "visitorId=v1-5f0c9d1e77a04b2c", "visitorId=v2-5f0c9d1e77a04b2c"]
            .map(|who| shop.history(who)),
        [None, None, None]
    );
    assert_eq!(shop.history("visitorId=v3-5f0c9d1e77a04b2c").unwrap().len(), 4);
}

fn one_bad_event_does_not_fail_its_batch(shop: &Shop) {
    stock_up(shop);
    let dated = |product, time: &str| {
        let mut event = event("mixed", "VIEW", product);
        event["time"] = time.into();
        event
    };
    let events = [
        dated("p1", "2099-01-01T00:00:00Z"),
        event("", "VIEW", "p2"),
        dated("not listed yet", "2026-01-02T00:00:00Z"),
        event("mixed", "STARE", "p3"),
        dated("p4", "yesterday"),
    ];
    let answer = shop.storefront.post("/v1/events", shop.body(json!({ "events": events })));
    let refused: Vec<&Value> =
        answer["refused"].as_array().unwrap().iter().map(|refusal| &refusal["index"]).collect();
    assert_eq!((&answer["accepted"], json!(refused)), (&json!(2), json!([1, 3, 4])));
    shop.expect("the good ones are kept", || {
        shop.history("visitorId=mixed").is_some_and(|history| history[0] == "p1")
    });

    let crawler = shop
        .storefront
        .with("user-agent", "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)");
    assert_eq!(
        crawler.post("/v1/events", shop.body(json!({ "events": [event("bot", "VIEW", "p1")] })))["accepted"],
        0
    );
}

fn events_may_come_before_the_catalogue(shop: &Shop) {
    shop.import("events", &events_csv(120));
    assert_eq!(shop.page(json!({ "visitorId": "v1-5f0c9d1e77a04b2c" }))["carousels"], json!([]));
    assert_eq!(shop.history("visitorId=v1-5f0c9d1e77a04b2c").unwrap()[0], "p17");
    shop.import("catalog", &catalog_csv(200));
    shop.expect("the history counts", || shop.shown_to("v1-5f0c9d1e77a04b2c").contains(&"p9".into()));
    let profile = shop.admin.get(&format!("/v1/profile?shop={}&visitorId=v1-5f0c9d1e77a04b2c", shop.name));
    assert!(texts(&profile["profile"]["interests"], "/interest/label").contains(&"Hats".into()), "{profile}");
}

fn grpc_gives_the_same_page_as_json(shop: &Shop) {
    stock_up(shop);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let compose = async || {
        let mut client =
            v1::home_service_client::HomeServiceClient::connect(shop.storefront.url.clone()).await.unwrap();
        let request = v1::ComposeHomeRequest {
            shop: shop.name.clone(),
            visitor_id: "v1-5f0c9d1e77a04b2c".into(),
            ..Default::default()
        };
        serde_json::to_value(client.compose_home(request).await.unwrap().into_inner()).unwrap()
    };
    let titles = |page: &Value| (texts(&page["carousels"], "/title"), products(page));
    shop.expect("the pages agree", || {
        titles(&runtime.block_on(compose()))
            == titles(&shop.page(json!({ "visitorId": "v1-5f0c9d1e77a04b2c" })))
    });

    let health = runtime.block_on(async {
        let channel =
            tonic::transport::Endpoint::new(shop.storefront.url.clone()).unwrap().connect().await.unwrap();
        let check = tonic_health::pb::HealthCheckRequest::default();
        tonic_health::pb::health_client::HealthClient::new(channel)
            .check(check)
            .await
            .unwrap()
            .into_inner()
            .status()
    });
    assert_eq!(health, tonic_health::pb::health_check_response::ServingStatus::Serving);
}

#[test]
fn an_empty_shop_has_an_empty_page_and_the_storefront_keeps_secrets() {
    let folder = Folder::new();
    let server = folder.serve();
    assert_eq!(
        server.storefront.get("/v1/home"),
        json!({ "carousels": [], "degraded": [], "warnings": [], "nextPageToken": "" })
    );
    let status = |path| server.storefront.send("GET", path, None).0;
    assert_eq!(
        ["/v1/home?shop=other", "/v1/home?userId=42", "/v1/home?slots=999"].map(status),
        [404, 401, 400]
    );
    assert_eq!(["/v1/profile?visitorId=v1-5f0c9d1e77a04b2c", "/metrics"].map(status), [404, 404]);
    assert!(server.admin.get("/metrics").as_str().unwrap().contains("vitrine_call_seconds"));
}

#[test]
fn the_demo_serves_full_pages_with_pictures() {
    let server = Server::start(vitrine().args([
        "demo",
        "--products",
        "1000",
        "--shoppers",
        "300",
        "--events",
        "10000",
    ]))
    .ready();
    let page = server.storefront.get("/v1/home");
    // The shop's history ends now, so how many products are trending varies from run to run.
    let lengths = Vec::from_iter(
        page["carousels"].as_array().unwrap().iter().map(|row| texts(&row["cards"], "/id").len()),
    );
    assert!(lengths.len() == 5 && lengths.iter().all(|length| (4..=10).contains(length)), "{lengths:?}");
    assert!(lengths.iter().filter(|length| **length == 10).count() >= 3, "{lengths:?}");
    let picture =
        server.storefront.get(page["carousels"][0]["cards"][0]["product"]["imageUrl"].as_str().unwrap());
    assert!(picture.as_str().unwrap().contains("<svg"));
    assert!(server.storefront.get("/").as_str().unwrap().contains("<html"));
}
