//! `vitrine evaluate`.

use std::process::Output;

use crate::harness::{Folder, Server, catalog_csv, contents, events_csv, succeeded, vitrine};

fn evaluate(folder: &Folder, arguments: &[&str]) -> Output {
    vitrine().arg("evaluate").arg("--data").arg(folder.path("data")).args(arguments).output().unwrap()
}

/// Imports 400 shoppers who, one after another, each view two products and reload the second.
fn shop_where(views: impl Fn(usize) -> [usize; 2]) -> Folder {
    let shopper = |n: usize| {
        let ([first, second], hour) = (views(n), format!("2024-06-{:02}T{:02}", 1 + n / 24, n % 24));
        format!(
            "{hour}:00:00Z,v{n}-5f0c9d1e77a04b2c,view,p{first}\n{hour}:01:00Z,v{n}-5f0c9d1e77a04b2c,view,p{second}\n{hour}:02:00Z,v{n}-5f0c9d1e77a04b2c,view,p{second}\n"
        )
    };
    let events =
        "timestamp,visitor_id,type,product_id\n".to_owned() + &(0..400).map(shopper).collect::<String>();
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    folder.import("events", &folder.write("events.csv", events));
    folder
}

/// Returns the means in one metric's line of the report.
fn means(report: &str, metric: &str) -> Vec<f64> {
    let line = report.lines().find_map(|line| line.strip_prefix(metric)).unwrap();
    line.split_whitespace().step_by(3).map(|mean| mean.parse().unwrap()).collect()
}

#[test]
fn pages_beat_the_baselines_where_there_is_a_pattern_and_the_folder_is_left_as_it_was() {
    let folder = shop_where(|n| [n % 40, 40 + n % 40]);
    let before = contents(&folder.path("data"));
    let report = succeeded(evaluate(&folder, &["--carousels", "2", "--slots", "4"]));
    assert!(report.contains("Scored 80 later pages of 2 by 4, for 40 shoppers"), "{report}");
    // Every second view follows from the first, and any 8 products are a tenth of all that is viewed.
    let hits = means(&report, "hit rate");
    assert!(hits[0] >= 0.5 && hits[1] <= 0.1 && hits[2] <= 0.1, "{report}");
    assert!(contents(&folder.path("data")) == before);
}

#[test]
fn nothing_after_the_split_is_learned() {
    let folder = shop_where(|n| if n < 360 { [n % 40, 40 + n % 40] } else { [150, 197] });
    let report = succeeded(evaluate(&folder, &["--carousels", "1", "--slots", "4"]));
    assert_eq!(means(&report, "hit rate"), [0.0; 3], "{report}");
}

#[test]
fn what_cannot_be_evaluated_is_refused_with_the_reason() {
    let folder = Folder::new();
    let refuses = |arguments: &[&str], reason: &str| {
        let output = evaluate(&folder, arguments);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && error.contains(reason), "{error}");
    };
    refuses(&[], "is not a data folder");
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(50)));
    refuses(&[], "too little data");
    folder.import("events", &folder.write("events.csv", events_csv(20)));
    refuses(&[], "too little data");
    refuses(&["--shop", "other"], "no shop called");
    let _server = folder.serve();
    refuses(&[], "another process is using");
}

#[test]
fn the_debug_log_says_what_each_signal_is_worth() {
    let mut demo = vitrine();
    demo.args(["demo", "--products", "150", "--shoppers", "300", "--events", "4000"]);
    let server =
        Server::start(demo.env("VITRINE__TELEMETRY__LOG_LEVEL", "info,vitrine_ranking=debug")).ready();
    let log = server.log();
    let line = log.lines().find(|line| line.contains("NDCG without each signal")).unwrap();
    assert!(["popularity", "affinity", "trees"].iter().all(|signal| line.contains(signal)), "{line}");
}
