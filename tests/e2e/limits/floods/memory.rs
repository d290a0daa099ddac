//! Requests that are never finished.

use std::io::{Read, Write};
use std::net::TcpStream;

use bytes::Bytes;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::json;

use super::super::calls::{EVENTS, HOME};
use super::super::connections::{connect, request};
use super::super::{list, stocked, text};
use super::events;
use crate::harness::{Server, assert_says, eventually};

const BODIES: usize = 200;
const BODY_BYTES: usize = 2_000_000;
const RECORD: &str = "/vitrine.v1.EventService/RecordEvents";
/// The timeout is so long that only the memory budget ends a request.
const LONG_CALL_TIMEOUT: (&str, &str) = ("VITRINE__SERVER__CALL_TIMEOUT", "10m");

fn peak_megabytes(server: &Server) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    peak.unwrap().parse::<usize>().unwrap() / 1_000
}

/// Returns a body that lacks its last byte, whether it is read as plain bytes or as a gRPC message.
fn unfinished_body() -> Bytes {
    [&[0], &(BODY_BYTES as u32 - 5).to_be_bytes()[..], &vec![b' '; BODY_BYTES - 6]].concat().into()
}

/// Keeps the connections that `flood` returns open, and checks that others
/// are served and memory stays bounded.
fn assert_survives<T>(flood: impl FnOnce(&Server) -> T) {
    let (server, _folder) = stocked(&[LONG_CALL_TIMEOUT]);
    let before = peak_megabytes(&server);
    let _open = flood(&server);
    let view = |_| json!({"productId": "p1"});
    for answer in [
        HOME.both(&server.storefront, json!({})),
        EVENTS.both(&server.storefront, events("VIEW", 1, 1, view)),
        EVENTS.both(&server.storefront, events("VIEW", 1_000, 1, view)),
    ] {
        assert_eq!(answer.map(Result::err), [None, None]);
    }
    let grown = peak_megabytes(&server) - before;
    assert!(grown < 200, "the server has grown by {grown} MB");
}

#[test]
fn unfinished_bodies_over_http1_share_one_budget() {
    let body = unfinished_body();
    for (path, content_type) in [
        ("/v1/events", "application/json"),
        ("/v1/batch", "application/json"),
        (RECORD, "application/grpc-web+proto"),
    ] {
        let head = format!(
            "POST {path} HTTP/1.1\r\ncontent-type: {content_type}\r\ncontent-length: {BODY_BYTES}\r\n\r\n"
        );
        assert_survives(|server| {
            let mut streams = list(BODIES, |_| connect(&server.storefront));
            for stream in &mut streams {
                stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body)).unwrap_or_default();
            }
            let mut answer = String::new();
            // The connection may be reset after the answer.
            let _ = streams[0].read_to_string(&mut answer);
            assert!(
                answer.starts_with("HTTP/1.1 429") || answer.contains("grpc-status: 8"),
                "{path}: {answer:?}"
            );
            streams
        });
    }
}

#[test]
fn unfinished_bodies_over_http2_share_one_budget() {
    let (runtime, body) = (tokio::runtime::Runtime::new().unwrap(), unfinished_body());
    let flood = async |server: &Server| {
        let stream = tokio::net::TcpStream::connect(server.storefront.address()).await.unwrap();
        let (mut client, connection) = h2::client::handshake(stream).await.unwrap();
        tokio::spawn(connection);
        let (mut answers, mut uploads) = (FuturesUnordered::new(), Vec::new());
        for _ in 0..BODIES {
            client = client.ready().await.unwrap();
            let (answer, mut upload) =
                client.send_request(request(&server.storefront, "POST", RECORD), false).unwrap();
            upload.send_data(body.clone(), false).unwrap();
            answers.push(answer);
            uploads.push(upload);
        }
        for _ in 0..BODIES * 3 / 4 {
            let answer = tokio::time::timeout(std::time::Duration::from_secs(120), answers.next()).await;
            assert_eq!(answer.expect("a refusal").unwrap().unwrap().headers()["grpc-status"], "8");
        }
        (answers, uploads)
    };
    assert_survives(|server| runtime.block_on(flood(server)));
}

#[test]
fn unfinished_headers_and_health_watches_count_too() {
    let (server, _folder) = stocked(&[LONG_CALL_TIMEOUT, ("VITRINE__SERVER__REQUEST_MEMORY_MIB", "1")]);
    let evictions = || {
        let metrics = server.admin.get("/metrics");
        let mut lines = metrics.as_str().unwrap().lines();
        lines.find_map(|line| line.strip_prefix("vitrine_requests_evicted_total ")?.parse::<usize>().ok())
    };
    let send = |start: &str| {
        let open = |_| {
            let mut stream = connect(&server.storefront);
            stream.write_all(start.as_bytes()).unwrap_or_default();
            stream
        };
        list::<TcpStream>(100, open)
    };

    let _headers = send(&format!("GET /v1/home HTTP/1.1\r\ncookie: {}", text(60_000)));
    eventually("most to be closed", || evictions().filter(|count| *count >= 90));
    let _watches = send(
        "POST /grpc.health.v1.Health/Watch HTTP/1.1\r\ncontent-type: application/grpc-web\r\ncontent-length: 5\r\n\r\n",
    );
    eventually("more to be refused", || evictions().filter(|count| *count >= 130));
    HOME.json(&server.storefront, json!({})).unwrap();
}

#[test]
fn a_million_empty_events_are_refused_before_they_are_decoded() {
    let (server, _folder) = stocked(&[]);
    let before = peak_megabytes(&server);
    let message = [&[0][..], &2_000_000u32.to_be_bytes(), &[0x12, 0].repeat(1_000_000)].concat();
    let mut stream = connect(&server.storefront);
    let head = format!(
        "content-type: application/grpc-web\r\nconnection: close\r\ncontent-length: {}",
        message.len()
    );
    write!(stream, "POST {RECORD} HTTP/1.1\r\n{head}\r\n\r\n")
        .and_then(|()| stream.write_all(&message))
        .unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert_says(answer, "grpc-status: 3");
    let grown = peak_megabytes(&server) - before;
    assert!(grown < 100, "the server has grown by {grown} MB");
}
