//! The demo's routes. Its pages get their carousels from the browser tag, as any shop's would.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{any, get};
use vitrine_domain::Time;
use vitrine_domain::catalog::product::Product;

use crate::{Shop, pages, pictures, product_page};

/// Allows pictures from any host, since a merchandiser's banner may use one.
const POLICY: &str = "default-src 'self'; img-src *";

/// Returns the demo's routes, which need the storefront API and the tag on the same origin. `find_product`
/// looks an id up in the running shop's catalogue.
pub fn router(
    shop: &Shop,
    find_product: impl Fn(&str) -> Option<Product> + Clone + Send + Sync + 'static,
) -> Router {
    let file = |media_type: &'static str, text: &'static str| {
        get(move || async move { ([(CONTENT_TYPE, media_type)], text) })
    };
    let script = |text| file("text/javascript; charset=utf-8", text);
    let page =
        |render: fn(&Shop) -> String| get(move |State(shop): State<Shop>| async move { html(render(&shop)) });
    let product = move |State(shop): State<Shop>, Path(id): Path<String>| async move {
        let page = find_product(&id).and_then(|product| product_page::render(&shop, &product, Time::now()));
        page.map_or_else(|| missing(&shop), html)
    };
    Router::new()
        .route("/", page(pages::home))
        .route("/{*unknown}", any(|State(shop): State<Shop>| async move { missing(&shop) }))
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

fn html(page: String) -> Response {
    ([(CONTENT_SECURITY_POLICY, POLICY)], Html(page)).into_response()
}

fn missing(shop: &Shop) -> Response {
    (StatusCode::NOT_FOUND, html(pages::missing(shop))).into_response()
}

async fn picture(State(shop): State<Shop>, Path((kind, file)): Path<(String, String)>) -> Response {
    let headers = [(CONTENT_TYPE, "image/svg+xml"), (CACHE_CONTROL, "public, max-age=86400")];
    pictures::draw(&kind, &file).map_or_else(|| missing(&shop), |svg| (headers, svg).into_response())
}
