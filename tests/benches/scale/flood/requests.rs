//! For each public route, the request of a given size that makes the most work.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use serde_json::{Value, json};
use vitrine_domain::limits;
use vitrine_proto::v1::{Event, EventType, Item, RecordEventsRequest};

pub const VARIANTS: usize = limits::VARIANTS_PER_PRODUCT;
/// It leaves room under the limit of 2 MiB for the envelope.
pub const MOST_BYTES: usize = 2_000_000;

pub struct Catalogue {
    pub products: usize,
    /// The one with the most products.
    pub card: String,
}

pub struct Route {
    pub name: &'static str,
    /// 0 if a request has only one size.
    pub most_bytes: usize,
    pub build: fn(&Catalogue, usize) -> Request,
}

pub struct Request {
    pub path: String,
    pub header: Option<(&'static str, &'static str)>,
    pub body: Option<Vec<u8>>,
    /// Before any compression.
    pub bytes: usize,
    /// Of its answer.
    pub status: u16,
}

pub static ROUTES: [Route; 12] = [
    Route { name: "GET /v1/home", most_bytes: 24_000, build: home_in_a_query },
    Route { name: "POST /v1/home", most_bytes: MOST_BYTES, build: home },
    Route { name: "GET /v1/home, 10 × 50 cards", most_bytes: 0, build: large_home },
    Route { name: "POST /v1/related", most_bytes: MOST_BYTES, build: related },
    Route { name: "GET /v1/collection", most_bytes: 0, build: collection },
    Route { name: "POST /v1/events, many shoppers", most_bytes: MOST_BYTES, build: orders_of_many },
    Route { name: "POST /v1/events, one shopper", most_bytes: MOST_BYTES, build: orders_of_one },
    Route { name: "gRPC-Web RecordEvents, unknown ids", most_bytes: MOST_BYTES, build: unknown_views },
    Route { name: "Segment's /v1/batch, gzipped", most_bytes: MOST_BYTES, build: segment },
    Route { name: "GA4's /mp/collect", most_bytes: MOST_BYTES, build: ga4 },
    Route { name: "GA4's /debug/mp/collect", most_bytes: MOST_BYTES, build: ga4_validation },
    Route { name: "POST /v1/shopify, unsigned", most_bytes: 8_000_000, build: shopify },
];

impl Request {
    fn get(path: String) -> Self {
        Self { bytes: path.len(), path, header: None, body: None, status: 200 }
    }

    fn post(path: &str, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        Self { path: path.into(), header: None, bytes: body.len(), body: Some(body), status: 200 }
    }
}

impl Catalogue {
    /// Every other one is a variant of the largest product.
    fn id(&self, nth: usize) -> String {
        if nth.is_multiple_of(2) {
            format!("s{}", nth / 2 % VARIANTS)
        } else {
            format!("p{}", rand::random_range(0..self.products))
        }
    }

    fn ids(&self, count: usize) -> Vec<String> {
        (0..count.clamp(1, limits::PAGE_CONTEXT_IDS)).map(|nth| self.id(nth)).collect()
    }

    fn lines(&self, field: &str, count: usize) -> Value {
        (0..count).map(|nth| json!({field: self.id(nth)})).collect()
    }
}

fn unique() -> String {
    format!("{:x}", rand::random::<u64>())
}

/// As many as fit.
fn fill(bytes: usize, most: usize, element: impl Fn() -> Value) -> Value {
    let mut used = 0;
    let fits = |element: &Value| {
        used += element.to_string().len() + 1;
        used <= bytes
    };
    std::iter::repeat_with(element).take_while(fits).take(most).collect()
}

/// A field that is `null` is parsed and then ignored, whatever its name.
fn padded(mut request: Value, bytes: usize) -> String {
    for nth in 0..bytes.saturating_sub(request.to_string().len()) / r#""000000":null,"#.len() {
        request[format!("{nth:06}")] = Value::Null;
    }
    request.to_string()
}

fn large_home(_: &Catalogue, _: usize) -> Request {
    Request::get("/v1/home?carousels=10&slots=50&explain=true".into())
}

fn home_in_a_query(catalogue: &Catalogue, bytes: usize) -> Request {
    let of_id = |id| format!("&cart={id}&latestViews={id}&exclude={id}");
    let ids: String = catalogue.ids(bytes / 48).into_iter().map(of_id).collect();
    Request::get(large_home(catalogue, 0).path + &ids)
}

fn home(catalogue: &Catalogue, bytes: usize) -> Request {
    let ids = || catalogue.ids(bytes / 4_000);
    let page = json!({"carousels": 10, "slots": 50, "explain": true, "cart": ids(), "latestViews": ids(), "exclude": ids()});
    Request::post("/v1/home", padded(page, bytes))
}

fn related(catalogue: &Catalogue, bytes: usize) -> Request {
    let ids = || catalogue.ids(bytes / 4_000);
    Request::post("/v1/related", padded(json!({"limit": 200, "productIds": ids(), "exclude": ids()}), bytes))
}

fn collection(catalogue: &Catalogue, _: usize) -> Request {
    Request::get(format!("/v1/collection?card={}&pageSize=200", catalogue.card))
}

fn orders(catalogue: &Catalogue, bytes: usize, lines: usize, visitor: impl Fn() -> String) -> Request {
    let order = || {
        let items = catalogue.lines("productId", lines);
        json!({"visitorId": visitor(), "type": "EVENT_TYPE_PURCHASE", "orderId": unique(), "items": items})
    };
    Request::post(
        "/v1/events",
        json!({"events": fill(bytes, limits::LIVE_EVENTS_PER_BATCH, order)}).to_string(),
    )
}

fn orders_of_many(catalogue: &Catalogue, bytes: usize) -> Request {
    orders(catalogue, bytes, 85, unique)
}

fn orders_of_one(catalogue: &Catalogue, bytes: usize) -> Request {
    let visitor = unique();
    orders(catalogue, bytes, limits::ITEMS_PER_EVENT.min(bytes / 30), || visitor.clone())
}

fn unknown_views(_: &Catalogue, bytes: usize) -> Request {
    let lines = limits::ITEMS_PER_EVENT.min(bytes / 20);
    let item = |_| Item { product_id: format!("{:06x}", rand::random::<u32>() >> 8), ..Item::default() };
    let view = || Event {
        r#type: EventType::View.into(),
        visitor_id: unique(),
        items: (0..lines).map(item).collect(),
        ..Event::default()
    };
    let events = (0..bytes / view().encoded_len()).map(|_| view()).collect();
    let message = RecordEventsRequest { events, ..Default::default() }.encode_to_vec();
    let framed = [&[0], &(message.len() as u32).to_be_bytes()[..], &message].concat();
    let header = Some(("content-type", "application/grpc-web+proto"));
    Request { header, ..Request::post("/vitrine.v1.EventService/RecordEvents", framed) }
}

/// Each user agent makes a call to ingest of its own.
fn segment(catalogue: &Catalogue, bytes: usize) -> Request {
    let order = || {
        let properties = json!({"order_id": unique(), "products": catalogue.lines("id", 40)});
        json!({"type": "track", "event": "Order Completed", "anonymousId": unique(),
               "context": {"userAgent": unique()}, "properties": properties})
    };
    let batch = json!({"writeKey": "default", "batch": fill(bytes, 2_500, order)}).to_string();
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    let packed =
        packed.write_all(batch.as_bytes()).and_then(|()| packed.finish()).expect("it is all in memory");
    Request {
        header: Some(("content-encoding", "gzip")),
        bytes: batch.len(),
        ..Request::post("/v1/batch", packed)
    }
}

fn ga4(catalogue: &Catalogue, bytes: usize) -> Request {
    let order = || json!({"name": "purchase", "params": {"transaction_id": unique(), "items": catalogue.lines("item_id", 100)}});
    let call = json!({"client_id": unique(), "events": fill(bytes, 2_500, order)});
    Request { status: 204, ..Request::post("/mp/collect?api_secret=default", call.to_string()) }
}

fn ga4_validation(catalogue: &Catalogue, bytes: usize) -> Request {
    Request { path: "/debug/mp/collect?api_secret=default".into(), status: 200, ..ga4(catalogue, bytes) }
}

/// The whole body is hashed before it can be refused.
fn shopify(_: &Catalogue, bytes: usize) -> Request {
    Request { status: 401, ..Request::post("/v1/shopify", " ".repeat(bytes)) }
}
