//! The demo's routes. Its pages get their carousels from the browser tag, as any shop's would.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

use crate::product::Product;
use crate::{Shop, pages, pictures};

/// Allows pictures from any host, since a merchandiser's banner may use one.
const POLICY: &str = "default-src 'self'; img-src *";

/// Returns the demo's routes, which need the storefront API and the tag on the same origin.
pub fn router(shop: &Shop) -> Router {
    let file = |media_type: &'static str, text: &'static str| {
        get(move || async move { ([(CONTENT_TYPE, media_type)], text) })
    };
    let script = |text| file("text/javascript; charset=utf-8", text);
    let page =
        |render: fn(&Shop) -> String| get(move |State(shop): State<Shop>| async move { html(render(&shop)) });
    Router::new()
        .route("/", page(pages::home))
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

async fn product(State(shop): State<Shop>, Path(id): Path<String>) -> (StatusCode, Response) {
    match Product::find(&shop, &id) {
        Some(product) => (StatusCode::OK, html(pages::product(&shop, &product))),
        None => (StatusCode::NOT_FOUND, html(pages::missing(&shop))),
    }
}

async fn picture(Path((kind, file)): Path<(String, String)>) -> Result<impl IntoResponse, StatusCode> {
    let svg = pictures::draw(&kind, &file).ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(CONTENT_TYPE, "image/svg+xml"), (CACHE_CONTROL, "public, max-age=86400")], svg))
}
