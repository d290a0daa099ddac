//! Decides which sites' scripts may read the storefront's answers.

use http::{HeaderName, HeaderValue, Method, Uri};
use tower_http::cors::{AllowOrigin, CorsLayer};
use vitrine_domain::time::HOUR;
use vitrine_domain::{Error, Result};
use vitrine_platforms::segment;

use crate::settings::Settings;

/// `Authorization` is not among these, since a key never belongs in a browser.
const API_HEADERS: &[&str] = &["content-type", "grpc-timeout", "x-grpc-web", "x-user-agent"];
/// Segment's library sends the shop's name as its authorization. Its routes refuse a key from a browser.
const SEGMENT_HEADERS: &[&str] = &["content-type", "authorization", "x-retry-count"];

pub struct Cors {
    api: CorsLayer,
    segment: CorsLayer,
}

impl Cors {
    pub fn new(settings: &Settings) -> Result<Self> {
        let allowed = of_any_shop(settings)?.map_or_else(AllowOrigin::any, AllowOrigin::list);
        let layer = |headers: &[&'static str]| {
            CorsLayer::new()
                .allow_origin(allowed.clone())
                .allow_methods([Method::GET, Method::POST])
                .allow_headers(Vec::from_iter(headers.iter().copied().map(HeaderName::from_static)))
                .expose_headers(["grpc-status", "grpc-message", "retry-after"].map(HeaderName::from_static))
                .max_age(2 * HOUR)
        };
        Ok(Self { api: layer(API_HEADERS), segment: layer(SEGMENT_HEADERS) })
    }

    pub fn of(&self, path: &str) -> &CorsLayer {
        if segment::ROUTES.iter().any(|(route, _)| *route == path) { &self.segment } else { &self.api }
    }
}

/// A preflight request does not name its shop, so CORS lets every shop's sites in, and a call is refused once its
/// shop is known.
pub fn of_any_shop(settings: &Settings) -> Result<Option<Vec<HeaderValue>>> {
    let lists = settings.shop_origins.values().chain([&settings.allowed_origins]);
    listed(&Vec::from_iter(lists.flatten().cloned()))
}

/// Parses the allowed origins. Returns `None` if all are allowed.
pub fn listed(origins: &[String]) -> Result<Option<Vec<HeaderValue>>> {
    if origins.iter().any(|origin| origin == "*") {
        return Ok(None);
    }
    origins.iter().map(|text| origin(text)).collect::<Result<_>>().map(Some)
}

/// Spells an origin as browsers do.
fn origin(text: &str) -> Result<HeaderValue> {
    let normalised = text.trim_end_matches('/').to_ascii_lowercase();
    let bare = |uri: Uri| Some(format!("{}://{}", uri.scheme()?, uri.authority()?));
    let is_valid =
        !normalised.contains('*') && normalised.parse().ok().and_then(bare).as_ref() == Some(&normalised);
    normalised.parse().ok().filter(|_| is_valid).ok_or_else(|| {
        Error::invalid(format!("allowed_origins: {text:?} is not an origin, such as https://shop.example"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_a_scheme_and_a_host() {
        assert_eq!(origin("https://Shop.example:8443/").unwrap(), "https://shop.example:8443");
        for text in ["shop.example", "https://shop.example/home", "https://*.example", ""] {
            assert!(origin(text).is_err(), "{text}");
        }
    }
}
