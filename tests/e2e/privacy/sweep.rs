//! Every route of the storefront, with every option, gives no marker away.
//!
//! Requests are written without defaults, so that a new option stops this file from compiling.

use std::collections::BTreeSet;

use hmac::{Hmac, KeyInit, Mac};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::runtime::Runtime;
use tonic::transport::{Channel, Endpoint};
use vitrine_domain::Time;
use vitrine_proto::v1;

use super::planted::{
    FUTURE_LAYOUT, KEY, PAST_LAYOUT, PRIVATE_COLUMNS, PRODUCTS, Planted, USER_SECRET, VISITORS,
    assert_no_marker, visitor, with_bearer,
};
use crate::harness::Listener;
use crate::platforms::shopify;
use crate::rules::cards;

const ROUNDS: usize = 40;
const USER: &str = "u1";

const MARKET: &str = "de";

struct Sweep<'a> {
    planted: &'a Planted,
    random: Xoshiro256PlusPlus,
    runtime: Runtime,
    channel: Channel,
    /// Whether requests carry an admin's key, which must get nothing private from the storefront either.
    has_key: bool,
    /// The routes that have answered with success.
    answered: BTreeSet<String>,
    /// The ids of the collection cards that pages have shown.
    shown_cards: BTreeSet<String>,
    token: String,
}

#[test]
fn no_storefront_route_gives_away_a_marker() {
    for seed in [1, 2] {
        // With the second seed, most products lie beyond the shelf.
        let planted = Planted::new(
            seed,
            if seed == 1 { "" } else { "cards = { shelf_products = 10, max_cards = 30 }" },
        );
        let mut sweep = Sweep::new(&planted, seed);
        for round in 0..ROUNDS {
            sweep.has_key = round % 4 == 3;
            sweep.home();
            sweep.related();
            sweep.events();
        }
        sweep.has_key = false;
        assert!(sweep.shown_cards.len() >= 10, "{:?}", sweep.shown_cards);
        let private = planted.private_cards().into_iter().map(|card| card.to_string());
        private.chain(sweep.shown_cards.clone()).for_each(|card| sweep.collection(card));
        sweep.platforms();
        sweep.http("GET", "/vitrine.js", "", None);
        let mut routes = BTreeSet::from_iter(vitrine_gateway::storefront_routes());
        routes.insert(format!("GET {}", vitrine_web::tag::PATH));
        assert_eq!(sweep.answered, routes);
    }
}

impl<'a> Sweep<'a> {
    fn new(planted: &'a Planted, seed: u64) -> Self {
        let numbered = (0..120).map(|number| format!("p{number}"));
        let offer = |id| json!({ "id": id, "market": MARKET, "currency": "EUR", "price": "30" });
        let offers = Vec::from_iter(numbered.chain(planted.drafts.iter().cloned()).map(offer));
        planted.shop.admin.post("/v1/products", json!({ "products": offers }));
        planted.settle();
        let runtime = Runtime::new().unwrap();
        let endpoint = Endpoint::new(planted.shop.storefront.url.clone()).unwrap();
        Self {
            planted,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            channel: runtime.block_on(endpoint.connect()).unwrap(),
            runtime,
            has_key: false,
            answered: BTreeSet::new(),
            shown_cards: BTreeSet::new(),
            token: String::new(),
        }
    }

    fn filter(&mut self) -> Option<v1::ListFilter> {
        self.random.random_bool(0.25).then(|| v1::ListFilter {
            max_price: self.one_of(&["", "40"]),
            exclude_purchased: self.random.random(),
            ..Default::default()
        })
    }

    fn home(&mut self) {
        let first = self.home_page(String::new());
        self.token = first["carousels"][0]["attributionToken"].as_str().unwrap().into();
        if self.random.random_bool(0.25) {
            self.home_page(first["nextPageToken"].as_str().unwrap().into());
        }
    }

    fn home_page(&mut self, page_token: String) -> Value {
        let request = v1::ComposeHomeRequest {
            shop: self.one_of(&["", "default"]),
            visitor_id: self.visitor(),
            user_id: self.one_of(&["", "", USER]),
            user_token: user_token(),
            carousels: *[0, 3, 10, 10].choose(&mut self.random).unwrap(),
            slots: *[0, 4, 4, 50].choose(&mut self.random).unwrap(),
            cart: self.products(0),
            latest_views: self.products(0),
            exclude: self.products(0),
            locale: self.locale(),
            explain: self.random.random_bool(0.7),
            preview: self.random.random(),
            layout: self.one_of(&["", "home", "app", "app", FUTURE_LAYOUT, PAST_LAYOUT]),
            market: self.one_of(&["", "", MARKET]),
            filter: self.filter(),
            attributes: self.attributes(),
            page_token,
        };
        let route = ("HomeService/ComposeHome", &["GET", "POST"][..], "/v1/home");
        let page = self.call::<_, v1::ComposeHomeResponse>(route, request);
        let collections = cards(&page).filter(|card| card["kind"] == "CARD_KIND_COLLECTION");
        self.shown_cards.extend(collections.map(|card| card["id"].as_str().unwrap().into()));
        page
    }

    /// Names private columns beside a public one.
    fn attributes(&mut self) -> Vec<String> {
        let names = PRIVATE_COLUMNS.into_iter().chain(["color", "tags", "seller"]);
        names.filter(|_| self.random.random_bool(0.3)).map(String::from).collect()
    }

    fn related(&mut self) {
        let request = v1::RelatedProductsRequest {
            shop: self.one_of(&["", "default"]),
            product_ids: self.products(1),
            limit: *[0, 200].choose(&mut self.random).unwrap(),
            exclude: self.products(0),
            locale: self.locale(),
            visitor_id: self.visitor(),
            user_id: self.one_of(&["", USER]),
            user_token: user_token(),
            market: self.one_of(&["", "", MARKET]),
            filter: self.filter(),
            attributes: self.attributes(),
            preview: self.random.random(),
        };
        let route = ("RelatedService/RelatedProducts", &["GET", "POST"][..], "/v1/related");
        self.call::<_, v1::RelatedProductsResponse>(route, request);
    }

    /// Reads a collection to its last page.
    fn collection(&mut self, card: String) {
        let mut page_token = String::new();
        loop {
            let request = v1::BrowseCollectionRequest {
                shop: self.one_of(&["", "default"]),
                card: card.clone(),
                locale: self.locale(),
                page_size: *[0, 200].choose(&mut self.random).unwrap(),
                page_token,
                preview: self.random.random(),
                visitor_id: self.visitor(),
                user_id: self.one_of(&["", USER]),
                user_token: user_token(),
                market: self.one_of(&["", "", MARKET]),
                filter: self.filter(),
                attributes: self.attributes(),
            };
            let route = ("HomeService/BrowseCollection", &["GET", "POST"][..], "/v1/collection");
            let list = self.call::<_, v1::BrowseCollectionResponse>(route, request);
            page_token = list["nextPageToken"].as_str().unwrap_or_default().into();
            if page_token.is_empty() {
                return;
            }
        }
    }

    fn events(&mut self) {
        let last_type = v1::EventType::Refund as i32;
        let request = v1::RecordEventsRequest {
            shop: self.one_of(&["", "default"]),
            events: (0..=last_type).map(|kind| self.event(kind)).collect(),
            user_token: user_token(),
            user_agent: self.one_of(&["", "Mozilla/5.0 Firefox/128.0"]),
        };
        self.call::<_, v1::RecordEventsResponse>(
            ("EventService/RecordEvents", &["POST"], "/v1/events"),
            request,
        );
    }

    fn event(&mut self, kind: i32) -> v1::Event {
        let private_card = self.planted.private_cards().choose(&mut self.random).unwrap().to_string();
        let item = v1::Item {
            product_id: self.product(),
            quantity: self.random.random_range(0..3),
            price: self.one_of(&["", "9.99"]),
            card_id: self.one_of(&["", "", &private_card]),
            position: self.random.random_range(0..5),
        };
        let page = v1::PageReport {
            item_id: item.product_id.clone(),
            url: "https://shop.example/page".into(),
            content_hash: self.one_of(&["", "1"]),
            looks_not_found: self.random.random(),
        };
        let token = self.token.clone();
        v1::Event {
            visitor_id: self.visitor(),
            r#type: kind,
            items: vec![item],
            event_id: self.one_of(&["", "e1"]),
            order_id: self.one_of(&["", "o1"]),
            time: self
                .random
                .random_bool(0.2)
                .then_some(vitrine_proto::Timestamp { seconds: 1_717_300_000, nanos: 0 }),
            user_id: self.one_of(&["", "", USER]),
            attribution_token: self.one_of(&["", &token]),
            page: self.random.random_bool(0.2).then_some(page),
            ..v1::Event::default()
        }
    }

    /// Sends a purchase of a draft through each of Segment's, GA4's and Shopify's own protocols.
    fn platforms(&mut self) {
        let draft = &self.planted.drafts[3];
        let order = json!({ "order_id": "s1", "products": [{ "sku": draft }] });
        let message = json!({ "type": "track", "event": "Order Completed", "anonymousId": visitor(0), "properties": order });
        let mut body = message.clone();
        body["writeKey"] = "default".into();
        body["batch"] = json!([message]);
        for name in "batch b import track t identify i alias a page p screen s group g".split(' ') {
            self.http("POST", &format!("/v1/{name}"), "", Some(body.clone()));
        }
        let params = json!({ "transaction_id": "g1", "items": [{ "item_id": draft }] });
        let body = json!({ "client_id": visitor(0), "events": [{ "name": "purchase", "params": params }] });
        for path in ["/mp/collect", "/debug/mp/collect"] {
            self.http("POST", path, "?api_secret=default", Some(body.clone()));
        }
        let line = json!({ "sku": draft, "quantity": 1, "price": "12.00" });
        let order =
            json!({ "id": 1, "name": "#1", "created_at": Time::now().to_string(), "line_items": [line] });
        let (status, answer) = shopify::deliver(&self.planted.shop, shopify::SECRET, "orders/create", &order);
        self.check("POST /v1/shopify".into(), status == 200, &answer);
    }

    /// Sends the request over gRPC and by each JSON method, and returns the last answer.
    fn call<Request, Response>(
        &mut self,
        (name, methods, path): (&str, &[&str], &str),
        request: Request,
    ) -> Value
    where
        Request: prost::Message + Serialize + 'static,
        Response: prost::Message + Serialize + Default + 'static,
    {
        let fields = json!(request);
        let grpc_path = format!("/vitrine.v1.{name}");
        let mut request = tonic::Request::new(request);
        if self.has_key {
            request.metadata_mut().insert("authorization", format!("Bearer {KEY}").parse().unwrap());
        }
        let answer = self.runtime.block_on(async {
            let mut client = tonic::client::Grpc::new(self.channel.clone());
            client.ready().await.unwrap();
            let codec = tonic_prost::ProstCodec::<Request, Response>::default();
            client.unary(request, grpc_path.parse().unwrap(), codec).await
        });
        let text = match &answer {
            Ok(response) => format!("{:?} {}", response.metadata(), json!(response.get_ref())),
            Err(status) => format!("{status:?}"),
        };
        self.check(format!("POST {grpc_path}"), answer.is_ok(), &text);
        let mut answer = Value::Null;
        for method in methods {
            answer = match *method {
                "GET" => self.http(method, path, &query(&fields), None),
                _ => self.http(method, path, "", Some(fields.clone())),
            };
        }
        answer
    }

    fn http(&mut self, method: &str, path: &str, query: &str, body: Option<Value>) -> Value {
        let (status, answer) = self.listener().send(method, &format!("{path}{query}"), body);
        self.check(format!("{method} {path}"), (200..300).contains(&status), &answer);
        answer
    }

    fn listener(&self) -> Listener {
        let storefront = &self.planted.shop.storefront;
        if self.has_key { with_bearer(storefront, KEY) } else { storefront.clone() }
    }

    fn check(&mut self, route: String, succeeded: bool, answer: &impl ToString) {
        assert_no_marker(&route, answer);
        self.answered.extend(succeeded.then_some(route));
    }

    fn one_of(&mut self, choices: &[&str]) -> String {
        (*choices.choose(&mut self.random).unwrap()).into()
    }

    fn locale(&mut self) -> String {
        self.one_of(&["", "de-AT"])
    }

    fn visitor(&mut self) -> String {
        let known = visitor(self.random.random_range(0..VISITORS));
        self.one_of(&["", &known, &known])
    }

    fn product(&mut self) -> String {
        let draft = self.planted.drafts.choose(&mut self.random).unwrap();
        let published = format!("p{}", self.random.random_range(0..PRODUCTS));
        self.one_of(&[draft, &published])
    }

    fn products(&mut self, fewest: usize) -> Vec<String> {
        (0..self.random.random_range(fewest..4)).map(|_| self.product()).collect()
    }
}

fn user_token() -> String {
    let expiry = Time::now().0 / 1_000 + 3_600;
    let signer = Hmac::<Sha256>::new_from_slice(USER_SECRET.as_bytes()).unwrap();
    let signature = signer.chain_update(format!("default:{USER}:{expiry}")).finalize().into_bytes();
    signature.iter().fold(format!("{expiry}."), |token, byte| format!("{token}{byte:02x}"))
}

/// Builds a query string. No value in these requests needs escaping.
fn query(fields: &Value) -> String {
    let mut pairs = Vec::new();
    for (name, field) in fields.as_object().unwrap() {
        for value in field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice) {
            pairs.push(format!("{name}={}", value.to_string().trim_matches('"').replace('"', "%22")));
        }
    }
    format!("?{}", pairs.join("&"))
}
