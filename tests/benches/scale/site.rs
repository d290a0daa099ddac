//! A shop's own site on loopback: product pages, a search and a feed.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::Result;
use axum::Router;
use axum::extract::Path;
use axum::response::Html;
use axum::routing::get;
use bytes::Bytes;
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

/// With this many links, a page has about 100 KB.
const LINKS: usize = 1_500;

pub struct Site {
    pub host: String,
    searches: Arc<Mutex<Vec<Instant>>>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

impl Site {
    pub async fn start(feed: Bytes) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let host = listener.local_addr()?.to_string();
        let searches = Arc::<Mutex<Vec<Instant>>>::default();
        let noted = searches.clone();
        let search = async move || {
            noted.lock().expect("nothing panics with it").push(Instant::now());
            let products = Vec::from_iter((0..16).map(|nth| json!({"id": format!("p{nth}")})));
            json!({"url": "/search", "count": 40, "products": products}).to_string()
        };
        let link = |nth| format!("<li class='menu-item'><a href='/categories/{nth}'>Category {nth}</a></li>");
        let menu: Arc<str> = String::from_iter((0..LINKS).map(link)).into();
        let router = Router::new()
            .route("/products/{id}", get(async move |Path(id): Path<String>| Html(product_page(&id, &menu))))
            .route("/search", get(search))
            .route("/feed.csv", get(async move || feed));
        let server = tokio::spawn(async { axum::serve(listener, router).await });
        Ok(Self { host, searches, _server: AbortOnDropHandle::new(server) })
    }

    /// Returns when each search was asked for.
    pub fn searches(&self) -> Vec<Instant> {
        self.searches.lock().expect("nothing panics with it").clone()
    }
}

fn product_page(id: &str, menu: &str) -> String {
    let markup =
        json!({"@type": "Product", "sku": id, "name": format!("Mug {id}"), "offers": {"price": "9.50"}});
    format!("<script type='application/ld+json'>{markup}</script><nav><ul>{menu}</ul></nav><h1>Mug {id}</h1>")
}
