//! Scheduled feeds from a folder, and uploads.

mod remote;
pub mod setup;
mod sftp;
pub mod uploads;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::harness::{Folder, Server, catalog_csv, events_csv, eventually, texts, vitrine};

/// Returns a `serve` command whose working directory is the folder.
fn command(folder: &Folder, settings: &str) -> Command {
    let mut command = vitrine();
    command.env("VITRINE_CONFIG", folder.write("vitrine.toml", settings)).current_dir(folder.path(""));
    command.args(["serve", "--data", "data"]);
    command
}

/// Starts the server, and returns once each feed has had its first run.
fn serve(mut command: Command) -> Server {
    let started = jiff::Timestamp::now() - Duration::from_millis(1);
    let server = Server::start(&mut command).ready();
    let has_run = |feed: &Value| {
        let ended = feed["lastRun"]["endTime"].as_str().map(|time| time.parse::<jiff::Timestamp>().unwrap());
        ended > Some(started) && feed["running"] == false
    };
    eventually("the first runs", || feeds(&server).iter().all(has_run).then_some(()));
    server
}

fn feeds(server: &Server) -> Vec<Value> {
    server.admin.get("/v1/feeds")["feeds"].as_array().unwrap().clone()
}

fn last_messages(server: &Server) -> Vec<String> {
    texts(&feeds(server).into(), "/lastRun/message")
}

fn run(server: &Server, feed: &str) -> String {
    server.admin.post("/v1/feeds/run", json!({ "feed": feed }))["run"]["message"].as_str().unwrap().into()
}

fn sellable(server: &Server) -> Value {
    server.admin.get("/v1/catalog")["sellable"].take()
}

fn write_aged(path: &Path, content: &str, minutes: u64) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
    let time = SystemTime::now() - Duration::from_secs(60 * minutes);
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

const NOTHING: &str = "Nothing is new.";

#[test]
fn a_folder_gives_what_has_changed_and_all_again_under_a_new_mapping() {
    let folder = Folder::new();
    let settings = "[feeds.default.products]\nkind = 'catalog'\nsource = 'in'\nfiles = 'p*'\nquiet = '1h'\n\
                    options = { mapping = 'mapping.toml', map = { id = 'Code' } }";
    folder.write("mapping.toml", "map.title = 'Name'");
    for (name, id, minutes) in
        [("p1.csv", "a", 90), ("p1.csv.done", "b", 90), ("other.csv", "c", 90), ("p2.csv", "d", 0)]
    {
        write_aged(&folder.path("in").join(name), &format!("Code,Name\n{id},Mug\n"), minutes);
    }
    let server = serve(command(&folder, settings));
    let first =
        "Imported 1 file: 1 row stored, 0 skipped. Waiting for 1 file that may still be being written.";
    assert_eq!((last_messages(&server), sellable(&server)), (vec![first.into()], json!(1)));

    write_aged(&folder.path("in/p2.csv"), "Code,Name\nd,Mug\ne,Cup\n", 80);
    write_aged(&folder.path("in/p0.csv"), "a broken file", 85);
    assert!(run(&server, "products").starts_with("1 file failed: p0.csv: no usable header"));
    assert_eq!(
        (sellable(&server), feeds(&server)[0]["health"].take()),
        (json!(3), json!("FEED_HEALTH_FAILING"))
    );
    let metrics = server.admin.get("/metrics");
    assert!(metrics.as_str().unwrap().contains("vitrine_feed_failing{shop=\"default\",feed=\"products\"} 1"));

    fs::remove_file(folder.path("in/p0.csv")).unwrap();
    drop(server);
    let server = serve(command(&folder, settings));
    let outcomes = texts(&server.admin.get("/v1/feeds/runs")["runs"], "/outcome");
    assert_eq!(outcomes, ["UNCHANGED", "FAILED", "IMPORTED"].map(|it| format!("FEED_RUN_OUTCOME_{it}")));

    folder.write("mapping.toml", "map.title = 'Name'\nclean = [{ column = 'Name', drop = 'cup' }]");
    assert_eq!(run(&server, "products"), "Imported 2 files: 2 rows stored, 1 skipped.");
    assert_eq!(run(&server, "products"), NOTHING);
}

#[test]
fn a_feed_that_skips_over_a_tenth_of_its_rows_is_failing_until_a_better_file_comes() {
    let folder = Folder::new();
    let with_bad_rows =
        |bad: usize| catalog_csv(20 - bad) + &"x,,Shop,Brand,1.00,,1.00,EUR,in_stock\n".repeat(bad);
    write_aged(&folder.path("in/a.csv"), &with_bad_rows(3), 10);
    let server = serve(command(&folder, "[feeds.default.products]\nkind = 'catalog'\nsource = 'in'"));
    assert_eq!(feeds(&server)[0]["lastRun"]["outcome"], "FEED_RUN_OUTCOME_INCOMPLETE");
    assert_eq!((run(&server, "products").as_str(), sellable(&server)), (NOTHING, json!(17)));
    let feed = feeds(&server).remove(0);
    assert_eq!(
        json!([feed["health"], feed["incompleteRun"]["rowsSkipped"]]),
        json!(["FEED_HEALTH_FAILING", "3"])
    );
    let metrics = server.admin.get("/metrics");
    assert!(metrics.as_str().unwrap().contains("vitrine_feed_failing{shop=\"default\",feed=\"products\"} 1"));

    write_aged(&folder.path("in/a.csv"), &with_bad_rows(2), 5);
    assert_eq!(run(&server, "products"), "Imported 1 file: 18 rows stored, 2 skipped.");
    assert_eq!(feeds(&server)[0]["health"], "FEED_HEALTH_HEALTHY");
}

#[test]
fn an_older_file_that_comes_late_does_not_bring_old_prices_back() {
    let folder = Folder::new();
    write_aged(&folder.path("in/new.csv"), "id,title,price\nmug,Mug,12\n", 10);
    let server = serve(command(&folder, "[feeds.default.products]\nkind = 'catalog'\nsource = 'in'"));
    write_aged(&folder.path("in/old.csv"), "id,title,price\nmug,Mug,10\n", 20);

    assert_eq!(run(&server, "products"), "Imported 2 files: 2 rows stored, 0 skipped.");

    assert_eq!(server.admin.get("/v1/products/find?ids=mug")["products"][0]["product"]["price"], "1200");
    assert_eq!(run(&server, "products"), NOTHING);
}

#[test]
fn a_feed_that_loses_many_rows_fails_until_it_is_mended_and_newer_prices_stand() {
    let folder = Folder::new();
    write_aged(&folder.path("in/new.csv"), "id,title,price\nmug,Mug,12\n", 10);
    write_aged(&folder.path("in/old.csv"), "id,title,price\nmug,Mug,10\ncup,Cup,ask\n", 20);
    let settings = "[feeds.default.products]\nkind = 'catalog'\nsource = 'in'\noptions.encoding = 'latin1'";
    let server = serve(command(&folder, settings));

    assert!(feeds(&server)[0]["lastRun"]["imports"].to_string().contains("1 of 2 rows are unusable"));
    assert_eq!(feeds(&server)[0]["health"], "FEED_HEALTH_FAILING");
    assert_eq!(server.admin.get("/v1/products/find?ids=mug")["products"][0]["product"]["price"], "1200");

    write_aged(&folder.path("in/old.csv"), "id,title,price\ncup,Cup,4\n", 20);
    run(&server, "products");
    assert_eq!(feeds(&server)[0]["health"], "FEED_HEALTH_HEALTHY");
}

#[test]
fn feeds_run_on_their_period_with_products_first_and_go_with_their_shop() {
    let folder = Folder::new();
    let settings = "[feeds.default]\n\
        a = { kind = 'events', source = 'events' }\n\
        b = { kind = 'catalog', source = 'german', options.locale = 'de' }\n\
        c = { kind = 'catalog', source = 'products', every = '1s', newest_only = true, options.full = true }";
    write_aged(&folder.path("events/1.csv"), &events_csv(3), 9);
    write_aged(&folder.path("events/2.csv"), "timestamp,visitor_id,type,product_id\n", 9);
    write_aged(&folder.path("german/1.csv"), "id,title\np1,Hut\n", 9);
    write_aged(&folder.path("products/1.csv"), &catalog_csv(40), 9);
    let server = serve(command(&folder, settings));
    assert_eq!(texts(&feeds(&server).into(), "/health"), ["FEED_HEALTH_HEALTHY"; 3]);
    eventually("the events", || server.shop("default").history("visitorId=v1-5f0c9d1e77a04b2c"));

    write_aged(&folder.path("products/2.csv"), &catalog_csv(30), 5);
    eventually("the next period", || (sellable(&server) == 30).then_some(()));

    server.admin.call("DELETE", "/v1/shops?shop=default", None);
    assert_eq!(server.admin.get("/v1/feeds/runs?feed=a")["runs"], json!([]));
}

#[test]
fn a_wrong_feed_stops_the_server_from_starting() {
    for (feed, named) in [
        ("source = 'in', options.currency = 'Euro'", "ISO 4217"),
        ("source = 'in', options.max_loss = 5", "--full"),
        ("source = 'sftp://127.0.0.1/in'", "host_key"),
        ("source = 'https://me:hunter2@127.0.0.1/a'", "username"),
    ] {
        let folder = Folder::new();
        let mut command = command(&folder, &format!("feeds.default.f = {{ kind = 'catalog', {feed} }}"));
        let output =
            command.args(["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"]).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            error.contains("feeds.default.f: ") && error.contains(named) && !error.contains("hunter2"),
            "{error}"
        );
    }
}
