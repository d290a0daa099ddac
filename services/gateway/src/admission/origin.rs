//! Decides which sites' scripts may call for which shop. CORS alone only hides the answer, and knows of no shops.

use std::collections::BTreeMap;

use http::header::{HOST, ORIGIN};
use http::{HeaderValue, Request};
use vitrine_domain::{Result, ShopId};

use crate::cors;
use crate::settings::Settings;

/// `None` allows all.
type Allowed = Option<Vec<HeaderValue>>;

pub struct Origins {
    of_any_shop: Allowed,
    /// A shop without a list of its own has this one.
    of_server: Allowed,
    of_shops: BTreeMap<ShopId, Allowed>,
}

impl Origins {
    pub fn new(settings: &Settings) -> Result<Self> {
        let of_shops =
            settings.shop_origins.iter().map(|(shop, list)| Ok((shop.clone(), cors::listed(list)?)));
        Ok(Self {
            of_any_shop: cors::of_any_shop(settings)?,
            of_server: cors::listed(&settings.allowed_origins)?,
            of_shops: of_shops.collect::<Result<_>>()?,
        })
    }

    pub fn any_shop_allows(&self, origin: &HeaderValue) -> bool {
        allows(&self.of_any_shop, origin)
    }

    pub fn shop_allows(&self, shop: &ShopId, origin: &HeaderValue) -> bool {
        allows(self.of_shops.get(shop).unwrap_or(&self.of_server), origin)
    }
}

fn allows(allowed: &Allowed, origin: &HeaderValue) -> bool {
    allowed.as_ref().is_none_or(|allowed| allowed.contains(origin))
}

/// Returns the origin of a script on another site. A browser sends `Origin` with every `POST`, so a request without
/// one is a server's or an app's.
pub fn foreign_origin<B>(request: &Request<B>) -> Option<HeaderValue> {
    request.headers().get(ORIGIN).filter(|origin| !is_same_origin(request, origin)).cloned()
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
