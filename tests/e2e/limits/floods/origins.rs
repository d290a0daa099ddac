//! Events from scripts on other sites.

use super::super::calls::EVENTS;
use super::super::stocked;
use super::view_by_each_route;
use crate::harness::{Listener, assert_says};

const TAKEN: [u16; 3] = [200, 200, 204];

fn statuses(listener: &Listener) -> [u16; 3] {
    view_by_each_route("default").map(|(path, body)| listener.send("POST", &path, Some(body)).0)
}

#[test]
fn only_the_shops_own_sites_and_servers_send_events() {
    let (server, _folder) = stocked(&[("VITRINE__SERVER__ALLOWED_ORIGINS", "https://shop.example")]);
    let from = |origin: &str| server.storefront.with("origin", origin);
    for origin in
        ["https://other.example", "http://shop.example", "https://shop.example.other.example", "null"]
    {
        assert_eq!(statuses(&from(origin)), [403; 3], "{origin}");
    }
    let [(_, view), ..] = view_by_each_route("default");
    let why = EVENTS.grpc(&from("https://other.example"), view).unwrap_err();
    assert!(why.starts_with("gRPC PermissionDenied"), "{why}");
    assert_says(why, "allowed_origins");
    assert_eq!(server.shop("default").history("visitorId=v"), None);

    for own in [
        server.storefront.clone(),
        from("https://shop.example"),
        from(&server.storefront.url),
        from("https://proxied.example").with("sec-fetch-site", "same-origin"),
        from("https://proxied.example").with("x-forwarded-host", "proxied.example"),
    ] {
        assert_eq!(statuses(&own), TAKEN, "{:?}", own.headers);
    }
}

#[test]
fn a_shop_may_allow_every_site() {
    let (server, _folder) = stocked(&[("VITRINE__SERVER__ALLOWED_ORIGINS", "*")]);
    assert_eq!(statuses(&server.storefront.with("origin", "https://other.example")), TAKEN);
}
