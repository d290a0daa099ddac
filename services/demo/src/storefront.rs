//! The demo's page and pictures. The page gets its carousels from the public API, as any shop's would.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use serde_json::{Value, json};
use vitrine_domain::Amount;

use crate::product::Product;
use crate::{Shop, pictures};

/// Serves the page, and to work it needs the storefront API on the same origin.
pub fn router(shop: &Shop) -> Router {
    let file = |media_type: &'static str, text: &'static str| {
        get(move || async move { ([(CONTENT_TYPE, media_type)], text) })
    };
    let script = |text| file("text/javascript; charset=utf-8", text);
    Router::new()
        .route("/", get(page))
        .route("/collections/{*theme_and_interest}", get(page))
        .route("/products/{id}", get(page))
        .route("/pictures/{kind}/{file}", get(picture))
        .route("/demo/style.css", file("text/css; charset=utf-8", include_str!("../web/style.css")))
        .route("/demo/api.js", script(include_str!("../web/api.js")))
        .route("/demo/cards.js", script(include_str!("../web/cards.js")))
        .route("/demo/page.js", script(include_str!("../web/page.js")))
        .route("/demo/shoppers", get(shoppers))
        .route("/demo/products/{id}", get(product))
        .with_state(*shop)
}

async fn page() -> impl IntoResponse {
    ([(CONTENT_SECURITY_POLICY, "default-src 'self'")], Html(include_str!("../web/index.html")))
}

async fn picture(Path((kind, file)): Path<(String, String)>) -> Result<impl IntoResponse, StatusCode> {
    let svg = pictures::draw(&kind, &file).ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(CONTENT_TYPE, "image/svg+xml"), (CACHE_CONTROL, "public, max-age=86400")], svg))
}

async fn shoppers(State(shop): State<Shop>) -> impl IntoResponse {
    let samples = shop.sample_shoppers().into_iter();
    reply(samples.map(|s| json!({ "visitorId": s.visitor_id, "description": s.description })).collect())
}

/// In the shape that the API gives a product.
async fn product(State(shop): State<Shop>, Path(id): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    let product = Product::find(&shop, &id).ok_or(StatusCode::NOT_FOUND)?;
    let row = product.rows(&shop).swap_remove(0);
    let minor_units = |amount: Amount| amount.minor_units(row.currency).to_string();
    Ok(reply(json!({
        "id": id,
        "title": row.title,
        "url": row.url,
        "imageUrl": row.image_url,
        "brand": row.brand,
        "price": minor_units(product.selling_price()),
        "regularPrice": row.sale_price.and(row.price).map(minor_units),
        "currency": row.currency,
    })))
}

fn reply(value: Value) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/json")], value.to_string())
}
