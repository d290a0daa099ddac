//! The demo's routes. Its pages get their carousels from the browser tag, as any shop's would.

use std::convert::Infallible;

use axum::Router;
use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, VARY};
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{any, get};
use vitrine_domain::Time;
use vitrine_domain::catalog::product::Product;

use crate::pages::Site;
use crate::{Market, Shop, pages, pictures, product_page};

/// Allows pictures from any host, since a merchandiser's banner may use one.
const POLICY: &str = "default-src 'self'; img-src *";

/// Returns the demo's routes, which need the storefront API and the tag on the same origin. `find_product`
/// looks an id up in the running shop's catalogue, and gives the product as the named market sells it.
pub fn router(
    shop: &Shop,
    find_product: impl Fn(&str, &str) -> Option<Product> + Clone + Send + Sync + 'static,
) -> Router {
    let file = |media_type: &'static str, text: &'static str| {
        get(move || async move { ([(CONTENT_TYPE, media_type)], text) })
    };
    let script = |text| file("text/javascript; charset=utf-8", text);
    let page = |render: fn(&Site) -> String| get(move |site: Site| async move { html(render(&site)) });
    let product = move |site: Site, Path(id): Path<String>| async move {
        let page =
            find_product(&id, site.market.name).and_then(|it| product_page::render(&site, &it, Time::now()));
        page.map_or_else(|| missing(&site), html)
    };
    let department = |site: Site, Path(name): Path<String>| async move {
        pages::department(&site, &name).map_or_else(|| missing(&site), html)
    };
    Router::new()
        .route("/", page(pages::home))
        .route("/{*unknown}", any(|site: Site| async move { missing(&site) }))
        .route("/departments/{name}", get(department))
        .route("/collections/{*theme_and_interest}", page(pages::collection))
        .route("/products/{id}", get(product))
        .route("/cart", page(pages::cart))
        .route("/order", page(pages::order))
        .route("/pictures/{kind}/{file}", get(picture))
        .route("/demo/style.css", file("text/css; charset=utf-8", include_str!("../web/style.css")))
        .route("/demo/shop.js", script(include_str!("../web/shop.js")))
        .route("/demo/cart.js", script(include_str!("../web/cart.js")))
        .route("/demo/browser.js", script(include_str!("../web/browser.js")))
        .with_state(*shop)
}

impl FromRequestParts<Shop> for Site {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, shop: &Shop) -> Result<Self, Infallible> {
        Ok(Self { shop: *shop, market: Market::of(&request.headers) })
    }
}

fn html(page: String) -> Response {
    ([(CONTENT_SECURITY_POLICY, POLICY), (VARY, "cookie")], Html(page)).into_response()
}

fn missing(site: &Site) -> Response {
    (StatusCode::NOT_FOUND, html(pages::missing(site))).into_response()
}

async fn picture(site: Site, Path((kind, file)): Path<(String, String)>) -> Response {
    let headers = [(CONTENT_TYPE, "image/svg+xml"), (CACHE_CONTROL, "public, max-age=86400")];
    pictures::draw(&kind, &file).map_or_else(|| missing(&site), |svg| (headers, svg).into_response())
}
