//! Decides which sites' scripts may send events. CORS alone only hides the answer from the others.

use http::header::{HOST, ORIGIN};
use http::{HeaderValue, Request};
use vitrine_domain::Result;

use crate::cors;

/// The allowed origins. `None` allows all.
pub struct Origins(Option<Vec<HeaderValue>>);

impl Origins {
    pub fn new(allowed: &[String]) -> Result<Self> {
        cors::listed(allowed).map(Self)
    }

    /// A browser sends `Origin` with every `POST`, so a request without one is a server's or an app's.
    pub fn admit<B>(&self, request: &Request<B>) -> bool {
        let (Some(allowed), Some(origin)) = (&self.0, request.headers().get(ORIGIN)) else { return true };
        allowed.contains(origin) || is_same_origin(request, origin)
    }
}

/// A proxy may have changed `Host`, but no script can set the other two headers.
fn is_same_origin<B>(request: &Request<B>, origin: &HeaderValue) -> bool {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    let site = origin.to_str().ok().and_then(|origin| origin.split_once("://")).map(|(_, site)| site);
    let authority = request.uri().authority().map(|authority| authority.as_str());
    let mut hosts = [authority, header(HOST.as_str()), header("x-forwarded-host")].into_iter().flatten();
    header("sec-fetch-site") == Some("same-origin")
        || site.is_some_and(|site| hosts.any(|host| host.eq_ignore_ascii_case(site)))
}
