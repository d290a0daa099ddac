//! Each source's budget of items and bytes.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::super::calls::EVENTS;
use super::super::{stocked, text, with};
use super::{events, view_by_each_route};
use crate::harness::{Listener, assert_says, contents};

const KEY: &str = "a-key-from-the-settings";
const FLOODER: &str = "203.0.113.77";

fn from(storefront: &Listener, forwarded: &str) -> Listener {
    storefront.with("x-forwarded-for", forwarded)
}

fn statuses(listener: &Listener, key: &str) -> [u16; 3] {
    view_by_each_route(key).map(|(path, body)| listener.send("POST", &path, Some(body)).0)
}

fn invented(count: usize, each: usize) -> Value {
    events("IMPRESSION", count, each, |_| json!({"productId": rand::random::<u32>().to_string()}))
}

#[test]
fn by_default_a_flood_of_items_or_of_bytes_is_cut_off() {
    let (server, _folder) = stocked(&[]);
    // An event without a visitor is refused alone, so this flood is not slowed down by being stored.
    let items = json!({"events": vec![json!({"items": vec![json!({}); 2_000]}); 50]});
    let bytes = with(invented(1, 1), "userToken", text(2_000_000));
    for (source, batch, fewest, most) in [("192.0.2.1", items, 2, 8), ("192.0.2.2", bytes, 13, 40)] {
        let flooder = from(&server.storefront, source);
        let taken =
            (0..most).take_while(|_| flooder.send("POST", "/v1/events", Some(batch.clone())).0 == 200);
        let taken = taken.count();
        assert!((fewest..most).contains(&taken), "{taken} batches of {source} were taken");
    }
}

#[test]
fn a_source_past_its_budget_is_refused_on_every_route_and_nobody_else_is() {
    let (server, folder) =
        stocked(&[("VITRINE__SERVER__SOURCE_ITEMS_PER_SECOND", "1"), ("VITRINE__SERVER__KEYS__FIRST", KEY)]);
    let flooder = from(&server.storefront, FLOODER);
    assert_eq!(flooder.post("/v1/events", invented(1, 2_000))["accepted"], 1);

    assert_eq!(statuses(&flooder, "default"), [429; 3]);
    let [as_json, over_grpc] = EVENTS.both(&flooder, invented(1, 1)).map(Result::unwrap_err);
    assert_says(as_json, "RESOURCE_EXHAUSTED");
    assert_says(over_grpc, "gRPC ResourceExhausted this network is past its limit");
    let disguised = from(&server.storefront, &format!("198.51.100.1, {FLOODER}, 10.0.0.1"));
    assert_eq!(statuses(&disguised, "default"), [429; 3]);

    for page in [json!({}), json!({"carousels": 10, "slots": 50})] {
        flooder.post("/v1/home", page);
    }
    assert_eq!(statuses(&from(&server.storefront, "203.0.113.78"), "default"), [200, 200, 204]);
    assert_eq!(statuses(&flooder, KEY), [429, 200, 204]);
    let keyed = flooder.with("authorization", &format!("Bearer {KEY}"));
    assert_eq!(keyed.post("/v1/events", invented(1, 2_000))["accepted"], 1);

    let metrics = server.admin.get("/metrics").as_str().unwrap().to_owned();
    assert_says(&metrics, r#"vitrine_events_dropped_total{reason="source_limit"} 9"#);
    let files = contents(&folder.path("data")).into_values().flatten();
    for written in files.chain([server.log().into_bytes(), metrics.into_bytes()]) {
        assert!(!String::from_utf8_lossy(&written).contains(FLOODER));
    }
}

#[test]
fn an_untrusted_peer_cannot_name_its_source_and_gzip_saves_it_nothing() {
    let (server, _folder) = stocked(&[
        ("VITRINE__SERVER__SOURCE_BYTES_PER_SECOND", "100"),
        ("VITRINE__SERVER__TRUSTED_PROXIES", "192.0.2.1, 10.0.0.0/8"),
    ]);
    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    write!(packed, "{}", json!({"writeKey": "default", "padding": text(1_000_000)})).unwrap();
    let sender = from(&server.storefront, "198.51.100.1").with("content-encoding", "gzip");
    assert_eq!(sender.send_bytes("POST", "/v1/page", Some(&packed.finish().unwrap())).0, 200);
    assert_eq!(statuses(&from(&server.storefront, "198.51.100.2"), "default"), [429; 3]);
}
