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

#[test]
fn a_shops_own_list_replaces_the_servers() {
    let (server, _folder) = stocked(&[
        ("VITRINE__SERVER__ALLOWED_ORIGINS", "https://shop.example"),
        ("VITRINE__SHOPS__UK__ALLOWED_ORIGINS", "https://uk.example, https://www.uk.example"),
    ]);
    for (origin, shop, is_allowed) in [
        ("https://www.uk.example", "uk", true),
        ("https://www.uk.example", "default", false),
        ("https://shop.example", "uk", false),
        ("https://shop.example", "default", true),
    ] {
        let browser = server.storefront.with("origin", origin);
        let mut views = view_by_each_route(shop);
        views[0].1["shop"] = shop.into();
        let events = views.map(|(path, body)| browser.send("POST", &path, Some(body)).0);
        assert_eq!(events, if is_allowed { TAKEN } else { [403; 3] }, "{origin} {shop}");
        let page = browser.send("GET", &format!("/v1/home?shop={shop}"), None).0;
        assert_eq!(page, if is_allowed { 200 } else { 403 }, "{origin} {shop}");
    }

    let preflight = |origin: &str| {
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let request = agent.options(format!("{}/v1/home", server.storefront.url)).header("origin", origin);
        let response = request.header("access-control-request-method", "POST").call().unwrap();
        response.headers().get("access-control-allow-origin").is_some_and(|allowed| allowed == origin)
    };
    assert_eq!(
        ["https://uk.example", "https://shop.example", "https://other.example"].map(preflight),
        [true, true, false]
    );
}
