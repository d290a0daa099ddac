use std::collections::HashMap;
use std::io::{Read, Seek, Write};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::body::Body;
use axum::extract::Request as Incoming;
use axum::response::{IntoResponse, Response as Outgoing};
use parking_lot::Mutex;

use super::*;

/// A server on loopback that does what each path says, and keeps the headers that it was sent.
struct Site {
    host: String,
    seen: Arc<Mutex<Vec<HeaderMap>>>,
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn answer(request: &Incoming) -> Outgoing {
    let query = request.uri().query().unwrap_or_default().as_bytes();
    let given: HashMap<String, String> = url::form_urlencoded::parse(query).into_owned().collect();
    let packed = |bytes: Vec<u8>| ([("content-encoding", "gzip")], bytes).into_response();
    match request.uri().path() {
        "/moved" => (StatusCode::FOUND, [("location", given["to"].clone())]).into_response(),
        "/loop" => (StatusCode::FOUND, [("location", "/loop")]).into_response(),
        "/busy" => (StatusCode::SERVICE_UNAVAILABLE, [("retry-after", given["for"].clone())]).into_response(),
        "/packed" => packed(gzip(&[b'a'; 100_000])),
        "/cut" => packed(gzip(&[b'a'; 100_000])[..50].to_vec()),
        "/stalled" => {
            Body::from_stream(futures::stream::pending::<std::io::Result<String>>()).into_response()
        }
        "/page" if request.headers().contains_key("if-none-match") => {
            StatusCode::NOT_MODIFIED.into_response()
        }
        "/page" => ([("content-type", "text/html"), ("etag", "\"1\"")], "hello").into_response(),
        _ => (StatusCode::NOT_FOUND, "no such page").into_response(),
    }
}

impl Site {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self { host: listener.local_addr().unwrap().to_string(), seen: Arc::default() };
        let seen = site.seen.clone();
        let router = axum::Router::new().fallback(move |request: Incoming| {
            seen.lock().push(request.headers().clone());
            std::future::ready(answer(&request))
        });
        tokio::spawn(async { axum::serve(listener, router).await });
        site
    }

    fn request(&self, path: &str) -> Request {
        Request::new(format!("http://{}{path}", self.host).parse().unwrap())
    }

    async fn failure(&self, request: &Request) -> FetchError {
        Fetcher::default().get(&listing(&[self]), request).await.err().unwrap()
    }
}

fn listing(sites: &[&Site]) -> FetchSettings {
    FetchSettings {
        hosts: sites.iter().map(|site| site.host.clone()).collect(),
        requests_per_second: 1_000.0,
        ..FetchSettings::default()
    }
}

#[tokio::test]
async fn gives_status_type_and_body_and_asks_conditionally() {
    let site = Site::start().await;
    let fetcher = Fetcher::default();
    let shop = listing(&[&site]);
    let page = fetcher.get(&shop, &site.request("/moved?to=/page")).await.unwrap();
    assert_eq!((page.url.path(), page.content_type.as_deref()), ("/page", Some("text/html")));
    assert_eq!(page.body, b"hello");
    let again = Request { validators: page.validators, ..site.request("/page") };
    assert_eq!(fetcher.get(&shop, &again).await.unwrap().status, 304);
    assert_eq!(fetcher.get(&shop, &site.request("/gone")).await.unwrap().status, 404);
}

#[tokio::test]
async fn an_unlisted_host_is_not_asked_even_by_redirect() {
    let site = Site::start().await;
    let other = Site::start().await;
    for request in [other.request("/page"), site.request(&format!("/moved?to=http://{}/page", other.host))] {
        assert_eq!(site.failure(&request).await, FetchError::Unlisted(other.host.clone()));
    }
    assert!(other.seen.lock().is_empty());
    assert!(check(&FetchSettings::default(), &site.request("/page").url).is_err());
    assert!(matches!(site.failure(&site.request("/loop")).await, FetchError::Refused(_)));
}

#[tokio::test]
async fn credentials_stay_with_their_origin() {
    let site = Site::start().await;
    let other = Site::start().await;
    let mut request = site.request(&format!("/moved?to=http://{}/page", other.host));
    request.basic_auth = Some(("shop".into(), "hunter2".into()));
    request.headers.insert("x-api-key", "hunter2".parse().unwrap());
    Fetcher::default().get(&listing(&[&site, &other]), &request).await.unwrap();
    let sent =
        |site: &Site| ["authorization", "x-api-key"].map(|name| site.seen.lock()[0].contains_key(name));
    assert_eq!((sent(&site), sent(&other)), ([true, true], [false, false]));

    let tls_to_plain = format!("https://shop:hunter2@{}/page?key=hunter2", site.host);
    let error = site.failure(&Request::new(tls_to_plain.parse().unwrap())).await;
    assert!(matches!(&error, FetchError::Failed(why) if !why.contains("hunter2")), "{error}");
}

#[tokio::test]
async fn size_counts_after_decompression() {
    let site = Site::start().await;
    let within = Request { max_bytes: 100_000, ..site.request("/packed") };
    let saved = Fetcher::default().download(&listing(&[&site]), &within, tempfile::tempfile().unwrap()).await;
    let mut file = saved.unwrap().body;
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    assert_eq!(bytes, [b'a'; 100_000]);
    assert_eq!(site.failure(&Request { max_bytes: 99_999, ..within }).await, FetchError::TooLarge(99_999));
    assert!(matches!(site.failure(&site.request("/cut")).await, FetchError::Failed(_)));
}

#[tokio::test]
async fn a_body_that_stalls_times_out() {
    let site = Site::start().await;
    let timeout = Duration::from_millis(100);
    let request = Request { timeout, ..site.request("/stalled") };
    assert_eq!(site.failure(&request).await, FetchError::TimedOut(timeout));
}

#[tokio::test]
async fn retry_after_pauses_only_its_host() {
    let site = Site::start().await;
    let other = Site::start().await;
    let shop = listing(&[&site, &other]);
    for asked in ["600".into(), httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(600))] {
        let fetcher = Fetcher::default();
        let busy = fetcher.get(&shop, &site.request(&format!("/busy?for={asked}"))).await.unwrap();
        assert!((500..=601).contains(&busy.retry_after.unwrap().as_secs()));
        let next = fetcher.get(&shop, &site.request("/page")).await;
        assert!(matches!(next, Err(FetchError::Paused { .. })));
        assert_eq!(fetcher.get(&shop, &other.request("/page")).await.unwrap().status, 200);
    }
    assert_eq!(site.seen.lock().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn requests_are_spaced_by_host() {
    let rate_limit = RateLimiter::default();
    let start = Instant::now();
    let starts = ["a", "a", "b", "a"].map(async |host| {
        rate_limit.acquire(host, 2.0).await.unwrap();
        start.elapsed().as_millis()
    });
    assert_eq!(futures::future::join_all(starts).await, [0, 500, 0, 1_000]);
}
