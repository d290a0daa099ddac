//! `vitrine doctor` and `vitrine completions`.

use std::net::TcpListener;
use std::process::Command;
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::http::header::DATE;
use axum::routing::get;
use tokio::runtime::Runtime;

use crate::harness::{Folder, Listener, assert_says, succeeded, vitrine};

/// Returns whether every check passed, and the report with single spaces.
pub fn examine(doctor: &mut Command) -> (bool, String) {
    let output = doctor.output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    (output.status.success(), Vec::from_iter(report.split_whitespace()).join(" "))
}

/// Stands before the storefront as a proxy that writes `forwarded`, and whose clock is `ahead`. Returns its URL.
fn proxy(runtime: &Runtime, storefront: &Listener, forwarded: &str, ahead: Duration) -> String {
    let storefront = storefront.with("x-forwarded-for", forwarded);
    let pass_on = async move || {
        let answer = tokio::task::spawn_blocking(move || storefront.get("/proxyz")).await.unwrap();
        ([(DATE, httpdate::fmt_http_date(SystemTime::now() + ahead))], answer.to_string())
    };
    let socket = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    runtime.spawn(axum::serve(socket, Router::new().route("/proxyz", get(pass_on))).into_future());
    url
}

#[test]
fn a_new_deployment_passes_and_is_left_as_it_was() {
    let folder = Folder::new();
    let (passed, report) = examine(&mut folder.command("doctor"));
    assert!(passed, "{report}");
    assert_says(&report, "holds no data yet");
    assert_says(&report, "skip clock");
    assert!(!folder.path("data").exists());
}

#[test]
fn every_fault_is_named_in_one_run_with_its_fix() {
    let folder = Folder::new();
    let closed = format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let settings = format!(
        "server.keys.ops = {{ file = 'missing-key' }}\nstorage.reserve_mib = 4000000000\n\
         snapshots.folder = 'unmounted'\ntelemetry.otlp_endpoint = '{closed}'"
    );
    let mut doctor = folder.command(&format!("doctor --to {closed}"));
    let (passed, report) = examine(doctor.env("VITRINE_CONFIG", folder.write("settings.toml", settings)));
    assert!(!passed);
    for expected in [
        "FAIL settings keys.ops: cannot read missing-key",
        "FAIL traces cannot reach",
        "FAIL data",
        "more room than storage.reserve_mib",
        "FAIL snapshots there is no folder unmounted",
        "FAIL server",
    ] {
        assert!(report.contains(expected), "{expected}: {report}");
    }
}

#[test]
fn a_running_server_is_checked_with_its_key() {
    const KEY: &str = "a-key-only-for-tests";
    let folder = Folder::new();
    let server = folder.serve_with(&[("VITRINE__SERVER__KEYS__OPS", KEY)]);
    let doctor = || folder.command(&format!("doctor --to {}", server.admin.url));
    let (passed, report) =
        examine(doctor().env("VITRINE_KEY", KEY).env("VITRINE__SNAPSHOTS__FOLDER", folder.path("")));
    assert!(passed, "{report}");
    for expected in ["ok snapshots", "ok server", "ok shops every service answers for default", "ok clock"] {
        assert!(report.contains(expected), "{expected}: {report}");
    }
    let (passed, report) = examine(&mut doctor());
    assert!(!passed && report.contains("VITRINE_KEY"), "{report}");
}

#[test]
fn a_proxy_must_name_the_client_be_trusted_and_keep_time() {
    let folder = Folder::new();
    let server = folder.serve();
    let runtime = Runtime::new().unwrap();
    let behind =
        |forwarded, ahead| proxy(&runtime, &server.storefront, forwarded, Duration::from_secs(ahead));
    for (url, passes, expected) in [
        (server.storefront.url.clone(), true, "warn proxy the request arrived without X-Forwarded-For"),
        (behind("192.0.2.1, 10.0.0.1", 0), true, "ok proxy"),
        (behind("192.0.2.1, 198.51.100.1", 0), false, "FAIL proxy only 1 of the 2 addresses"),
        (behind("192.0.2.1", 3_600), false, "FAIL clock"),
        (server.admin.url.clone(), false, "FAIL proxy /proxyz answers 404"),
    ] {
        let (passed, report) = examine(&mut folder.command(&format!("doctor --storefront {url}")));
        assert!(passed == passes && report.contains(expected), "{expected}: {report}");
    }
}

#[test]
fn bash_completes_a_command() {
    let script = succeeded(vitrine().args(["completions", "bash"]).output().unwrap());
    let folder = Folder::new();
    let complete = r#"source "$0"; COMP_WORDS=(vitrine doc) COMP_CWORD=1; _vitrine vitrine doc vitrine; echo "${COMPREPLY[@]}""#;
    let output =
        Command::new("bash").args(["-c", complete]).arg(folder.write("script", script)).output().unwrap();
    assert_eq!(succeeded(output), "doctor\n");
}
