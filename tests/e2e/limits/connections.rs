//! Too many connections, and clients that are idle or slow.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use h2::client::{Builder, SendRequest};
use serde_json::json;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::calls::HOME;
use super::{stocked, text};
use crate::harness::{Folder, Listener, Server, assert_says, eventually, vitrine};

/// This wait is well under every default timeout, so only a test's own setting can end it in time.
const WAIT_LIMIT: Duration = Duration::from_secs(25);
const COMPOSE: &str = "/vitrine.v1.HomeService/ComposeHome";

pub fn connect(listener: &Listener) -> TcpStream {
    let stream = TcpStream::connect(listener.address()).unwrap();
    stream.set_read_timeout(Some(WAIT_LIMIT)).and(stream.set_write_timeout(Some(WAIT_LIMIT))).unwrap();
    stream
}

fn status_line(stream: &mut TcpStream, path: &str) -> String {
    write!(stream, "GET {path} HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
    let mut start = [0; 12];
    stream.read_exact(&mut start).unwrap();
    String::from_utf8_lossy(&start).into()
}

/// Opens an HTTP/2 connection. The returned task ends when the server closes it.
async fn http2(listener: &Listener, window: u32) -> (SendRequest<&'static [u8]>, JoinHandle<()>) {
    let stream = tokio::net::TcpStream::connect(listener.address()).await.unwrap();
    let (client, connection) = Builder::new().initial_window_size(window).handshake(stream).await.unwrap();
    (client, tokio::spawn(async { drop(connection.await) }))
}

pub fn request(listener: &Listener, method: &str, path: &str) -> http::Request<()> {
    let request = http::Request::builder().method(method).uri(format!("{}{path}", listener.url));
    request.header("content-type", "application/grpc").body(()).unwrap()
}

#[test]
fn a_full_listener_says_so_and_leaves_the_other_open() {
    let (server, _folder) = stocked(&[
        ("VITRINE__SERVER__MAX_CONNECTIONS", "3"),
        ("VITRINE__SERVER__MAX_ADMIN_CONNECTIONS", "6"),
    ]);
    let mut open = [0; 3].map(|_| connect(&server.storefront));
    assert!(open.iter_mut().all(|stream| status_line(stream, "/v1/home") == "HTTP/1.1 200"));

    let refusals = HOME.both(&server.storefront, json!({})).map(Result::unwrap_err);
    for (why, code) in refusals.iter().zip(["HTTP 429", "gRPC ResourceExhausted"]) {
        assert!(why.starts_with(code) && why.contains("limit of 3 connections"), "{why}");
    }
    assert_says(server.admin.get("/metrics").as_str().unwrap(), r#"closed_total{reason="full"} 2"#);

    drop(open);
    eventually("room on the storefront", || HOME.json(&server.storefront, json!({})).ok());
    let _open = [0; 6].map(|_| connect(&server.admin));
    assert_eq!(status_line(&mut connect(&server.admin), "/healthz"), "HTTP/1.1 429");
    HOME.json(&server.storefront, json!({})).unwrap();
}

#[cfg(unix)]
#[test]
fn a_full_storefront_leaves_files_for_the_store_and_the_admin_listener() {
    let folder = Folder::new();
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -n 256 && exec "$0" "$@""#]).arg(vitrine().get_program());
    limited.arg("serve").arg("--data").arg(folder.path("data")).env("VITRINE__RANKING__CHECKPOINT", "50ms");
    let server = Server::start(&mut limited).ready();
    assert_says(server.log(), "the limit on open files allows fewer connections");

    let _open: Vec<TcpStream> = (0..300).map(|_| connect(&server.storefront)).collect();

    let admin = Listener::at(server.admin.address());
    admin.post("/v1/events", json!({"events": [crate::harness::event("v", "VIEW", "p1")]}));
    eventually("a snapshot", || std::fs::read_dir(folder.path("data/snapshots/ranking")).ok()?.next()?.ok());
    assert!(!server.log().contains("Too many open files"));
}

#[test]
fn headers_and_streams() {
    let (server, _folder) = stocked(&[]);
    let storefront = &server.storefront;
    let sizes = [60_000, 140_000];
    let over_http1 = sizes.map(|bytes| {
        let mut stream = connect(storefront);
        let head = format!("GET /v1/home HTTP/1.1\r\ncookie: {}\r\n\r\n", text(bytes));
        // The server may close before it has read all.
        let _ = stream.write_all(head.as_bytes());
        let mut start = [0; 12];
        stream.read_exact(&mut start).map(|()| start).unwrap()
    });
    assert_eq!(over_http1, [*b"HTTP/1.1 200", *b"HTTP/1.1 431"]);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let (mut client, _connection) = http2(storefront, 1 << 20).await;
        for (bytes, status) in [(60_000, 200), (66_000, 431)] {
            let mut request = request(storefront, "GET", "/v1/home");
            request.headers_mut().insert("cookie", text(bytes).parse().unwrap());
            assert_eq!(client.send_request(request, true).unwrap().0.await.unwrap().status(), status);
        }
        assert_eq!(client.current_max_send_streams(), 200);
    });
}

#[tokio::test]
async fn idle_connections_are_closed_and_busy_ones_are_not() {
    let (server, _folder) =
        stocked(&[("VITRINE__SERVER__HEADER_TIMEOUT", "3s"), ("VITRINE__SERVER__DRAIN_TIMEOUT", "100ms")]);
    let storefront = &server.storefront;
    let [silent, mut unfinished, mut used] = [0; 3].map(|_| connect(storefront));
    unfinished.write_all(b"GET /v1/home HTTP/1.1\r\nhost").unwrap();
    status_line(&mut used, "/v1/home");
    let (mut watcher, watching) = http2(storefront, 1 << 20).await;
    let watch = request(storefront, "POST", "/grpc.health.v1.Health/Watch");
    let (statuses, mut upload) = watcher.send_request(watch, false).unwrap();
    upload.send_data(&[0; 5], true).unwrap();
    let _statuses = statuses.await.unwrap();

    let (mut client, connection) = http2(storefront, 1 << 20).await;
    for _ in 0..16 {
        client.send_request(request(storefront, "GET", "/v1/home"), true).unwrap().0.await.unwrap();
        sleep(Duration::from_millis(250)).await;
    }

    for connection in [connection, watching] {
        timeout(WAIT_LIMIT, connection).await.unwrap().unwrap();
    }
    for mut stream in [silent, unfinished, used] {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[tokio::test]
async fn a_request_whose_body_never_comes_runs_out_of_time() {
    let (server, _folder) = stocked(&[("VITRINE__SERVER__CALL_TIMEOUT", "200ms")]);
    let (mut client, _connection) = http2(&server.storefront, 1 << 20).await;
    for path in [COMPOSE, "/grpc.health.v1.Health/Check", "/v1/events"] {
        let (response, _upload) =
            client.send_request(request(&server.storefront, "POST", path), false).unwrap();
        let response = timeout(WAIT_LIMIT, response).await.unwrap().unwrap();
        assert!(response.status() == 504 || response.headers()["grpc-status"] == "4", "{path}");
    }
}

#[tokio::test]
async fn a_client_that_does_not_read_its_replies_is_cut_off() {
    let (server, _folder) = stocked(&[("VITRINE__SERVER__REPLY_TIMEOUT", "2s")]);
    let storefront = &server.storefront;
    let (mut client, connection) = http2(storefront, 1_000).await;
    let mut page = async || {
        client
            .send_request(request(storefront, "GET", "/v1/home"), true)
            .unwrap()
            .0
            .await
            .unwrap()
            .into_body()
    };
    let mut late = page().await;
    sleep(Duration::from_millis(300)).await;
    while let Some(chunk) = late.data().await {
        late.flow_control().release_capacity(chunk.unwrap().len()).unwrap();
    }
    sleep(Duration::from_secs(2)).await;
    let _unread = page().await;
    timeout(WAIT_LIMIT, connection).await.unwrap().unwrap();

    // Over HTTP/1.1 the sockets' buffers must fill first.
    let (mut stream, ids) =
        (connect(&server.admin), json!({"productIds": vec![text(250); 4_000]}).to_string());
    let request = format!(
        "POST /v1/listing/rank HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}\r\n\r\n{ids}",
        ids.len()
    );
    let failure = (0..200).find_map(|_| stream.write_all(request.as_bytes()).err()).unwrap();
    assert!([ErrorKind::ConnectionReset, ErrorKind::BrokenPipe].contains(&failure.kind()), "{failure}");
    assert_says(server.admin.get("/metrics").as_str().unwrap(), r#"closed_total{reason="slow_reader"} 2"#);
}
