//! Files sent to the admin listener.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use vitrine_proto::v1;

use crate::harness::{Folder, Shop, assert_says, catalog_csv, events_csv, texts};

fn upload(shop: &Shop, query: &str, file: &str) -> (u16, Value) {
    shop.admin.send_bytes("POST", &format!("/v1/feeds/upload?kind=FEED_KIND_{query}"), Some(file.as_bytes()))
}

/// Checks uploads on the default shop of any deployment.
pub fn tries_and_imports_files(shop: &Shop) {
    let (file, query) =
        ("Code;Name;price\na;Mug;1,50\nb;;2\n", "CATALOG&name=../list.csv&map=id=Code&map=title=Name");
    let tried = upload(shop, &format!("{query}&currency=EUR&dryRun=true"), file).1;
    assert_eq!(tried["records"], json!([r#"{"id":"a","title":"Mug","price":1.5,"currency":"EUR"}"#]));
    let report = tried["run"]["imports"][0]["report"].as_str().unwrap();
    assert!(report.contains("\n  list.csv, line 3: title is missing"), "{report}");
    assert_eq!(shop.admin.get("/v1/catalog")["products"], 0);

    // The long title line makes the file large enough to be uploaded in several parts.
    let large = format!("{}\n{}", "Catalogue ".repeat(70_000), catalog_csv(50));
    assert_eq!(upload(shop, "CATALOG", &large).1["run"]["rowsStored"], "50");
    assert_eq!(upload(shop, "EVENTS", &events_csv(3)).1["run"]["rowsStored"], "12");
    assert_eq!(upload(shop, "CATALOG&full=true", &catalog_csv(2)).0, 200);
    assert_eq!(shop.admin.get("/v1/catalog")["sellable"], 50);
    let outcomes = texts(&shop.admin.get("/v1/feeds/runs?feed=upload&limit=2")["runs"], "/outcome");
    assert_eq!(outcomes, ["FEED_RUN_OUTCOME_FAILED", "FEED_RUN_OUTCOME_IMPORTED"]);

    for (query, status) in
        [("EVENTS&full=true", 400), ("CATALOG&mapping=a.toml", 400), ("CATALOG&shop=none", 404)]
    {
        assert_eq!(upload(shop, query, "").0, status, "{query}");
    }
}

#[test]
fn an_upload_is_tried_or_imported_and_kept_among_the_runs() {
    let folder = Folder::new();
    let server = folder.serve();
    tries_and_imports_files(&server.shop("default"));
}

#[test]
fn one_that_is_too_large_or_breaks_off_stores_nothing_and_frees_its_place() {
    let folder = Folder::new();
    let server = folder.serve();
    let status_of = |length: u64| {
        let mut socket = TcpStream::connect(server.admin.address()).unwrap();
        let head = "POST /v1/feeds/upload?kind=FEED_KIND_CATALOG HTTP/1.1\r\nhost: localhost";
        socket
            .write_all(format!("{head}\r\ncontent-length: {length}\r\n\r\nid,title\na,Mug\n").as_bytes())
            .unwrap();
        if length < 1 << 30 {
            socket.shutdown(std::net::Shutdown::Write).unwrap();
        }
        let mut start = String::new();
        socket.take(12).read_to_string(&mut start).unwrap();
        start
    };
    assert_eq!(status_of((4 << 30) + 1), "HTTP/1.1 413");
    assert!((0..6).all(|_| !["HTTP/1.1 200", "HTTP/1.1 429"].contains(&&*status_of(1_000))));
    assert_eq!(server.admin.get("/v1/catalog")["products"], 0);

    let content = catalog_csv(3).into_bytes();
    let request = v1::UploadFileRequest { kind: v1::FeedKind::Catalog.into(), content, ..Default::default() };
    let answer = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = v1::feed_service_client::FeedServiceClient::connect(server.admin.url.clone()).await;
        client.unwrap().upload_file(request).await.unwrap().into_inner()
    });
    assert_eq!(answer.run.unwrap().rows_stored, 3);
}

#[test]
fn a_dry_run_says_what_the_import_would_do_to_the_shop() {
    let folder = Folder::new();
    let server = folder.serve();
    let shop = server.shop("default");
    let check = |query: &str, file: &str| upload(&shop, &format!("CATALOG&dryRun=true{query}"), file).1;
    let unnamed = "id,title,price\nmug,Mug,5\n";
    assert_says(&check("", unnamed)["warnings"], "name no currency");
    shop.import("catalog", &catalog_csv(80));
    let answer = check("", unnamed);
    assert!(answer["warnings"] == json!([]) && !answer.to_string().contains("no currency"), "{answer}");
    assert_says(&check("&currency=USD", unnamed)["run"]["message"], "the shop's currency is EUR");

    assert_says(&check("&full=true", &catalog_csv(45))["warnings"], "lacks 35 of the 80 published products");
    assert_eq!(check("&full=true", &catalog_csv(80))["warnings"], json!([]));
    assert_eq!(check("&full=true", &catalog_csv(10))["run"]["outcome"], "FEED_RUN_OUTCOME_FAILED");
    assert_eq!(shop.admin.get("/v1/catalog")["sellable"], 80);

    let file = "id,Price,title,colour,Supplier\nmug,ask us,Mug,Red,Acme\n";
    let records = check("&ignore=price&ignore=supplier", file)["records"].take();
    assert_eq!(records, json!([r#"{"id":"mug","title":"Mug","colour":"Red"}"#]));
}
