//! A shop's web site, whose pages a test sets.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse};
use serde_json::json;
use tokio::runtime::Runtime;

pub struct Site {
    pub host: String,
    state: Arc<Mutex<State>>,
    _runtime: Runtime,
}

#[derive(Default)]
struct State {
    /// The response for each path. A path with `None` never responds.
    pages: HashMap<String, Option<Answer>>,
    /// The path and query of each request received.
    requests: Vec<String>,
    /// The `Authorization` without which every request gets a 401.
    authorization: Option<&'static str>,
}

type Answer = (StatusCode, Vec<(&'static str, String)>, Vec<u8>);

impl Site {
    pub fn start() -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (host, state) = (listener.local_addr().unwrap().to_string(), Arc::<Mutex<State>>::default());
        let shared = state.clone();
        let router = axum::Router::new().fallback(move |uri: Uri, headers: HeaderMap| {
            let mut state = shared.lock().unwrap();
            state.requests.push(uri.to_string());
            let page = state.pages.get(uri.path()).cloned();
            let given = headers.get("authorization").and_then(|value| value.to_str().ok());
            let is_refused = state.authorization.is_some_and(|needed| given != Some(needed));
            async move {
                match page {
                    _ if is_refused => StatusCode::UNAUTHORIZED.into_response(),
                    Some(Some((status, headers, body))) => {
                        (status, AppendHeaders(headers), axum::body::Body::from(body)).into_response()
                    }
                    Some(None) => std::future::pending().await,
                    None => StatusCode::NOT_FOUND.into_response(),
                }
            }
        });
        runtime.spawn(async { axum::serve(listener, router).await });
        Self { host, state, _runtime: runtime }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    /// Serves the body at the path, and returns the page's URL.
    pub fn put(&self, path: &str, body: impl Into<Vec<u8>>) -> String {
        self.set(path, Some((StatusCode::OK, Vec::new(), body.into())));
        self.url(path)
    }

    pub fn answer(&self, path: &str, status: u16, headers: &[(&'static str, &str)]) {
        let headers = headers.iter().map(|&(name, value)| (name, value.into())).collect();
        self.set(path, Some((status.try_into().unwrap(), headers, Vec::new())));
    }

    pub fn require_authorization(&self, value: &'static str) {
        self.state.lock().unwrap().authorization = Some(value);
    }

    pub fn hang(&self, path: &str) {
        self.set(path, None);
    }

    /// Returns the requests received since the last call.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    fn set(&self, path: &str, answer: Option<Answer>) {
        self.state.lock().unwrap().pages.insert(path.into(), answer);
    }
}

fn page(title: &str, markup: serde_json::Value) -> String {
    format!("<title>{title}</title><script type='application/ld+json'>{markup}</script><h1>{title}</h1>")
}

pub fn product(sku: &str, title: &str, availability: &str) -> String {
    let offer =
        json!({"@type": "Offer", "price": "19.90", "priceCurrency": "EUR", "availability": availability});
    page(title, json!({"@type": "Product", "sku": sku, "name": title, "offers": offer}))
}

pub fn article(title: &str, date: &str, section: &str, keywords: &str) -> String {
    let markup = json!({
        "@type": "Article", "headline": title, "datePublished": date, "articleSection": section,
        "keywords": keywords, "description": format!("All about: {title}"), "image": "/cover.jpg",
    });
    page(title, markup)
}
