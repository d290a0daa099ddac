//! Traits from files, and back into one.

use std::fs;

use serde_json::{Value, json};

use super::traits;
use crate::harness::{Folder, assert_says, refusal, succeeded};

#[test]
fn a_file_sets_its_columns_and_leaves_other_traits() {
    let folder = Folder::new();
    let run = |words: &str| folder.command(words).output().unwrap();
    let lines = [
        json!({ "user_id": 7, "loyaltyTier": "gold", "score": 3, "zip": "10115", "tags": ["a, b"], "old": true }),
        json!({ "user_id": 7, "old": null }),
        json!({ "visitor_id": "v", "address": { "country": "DE" } }),
    ];
    folder.write("first.jsonl", lines.map(|line| format!("{line}\n")).concat());
    assert_says(succeeded(run("import traits first.jsonl")), "3 read, 3 stored");
    let rows = "\u{feff}Kunde;Loyalty Tier;Segments;Postcode;Phone;Sizes\r\n\
                7;;vip | lapsed;01067;555 0100;\"[38, 39]\"\r\n8;silver;new;;;\r\n;gold;;;;\r\n";
    // An import fails if it skips over a tenth of its rows.
    folder.write("second.csv", rows.to_owned() + &"8;silver;new;;;\r\n".repeat(7));
    let import = "import traits second.csv --map user_id=Kunde --lists";
    assert_says(refusal(run(&format!("{import} segmnts"))), "not one of the columns");
    let report = succeeded(run(&format!("{import} segments")));
    for expected in ["10 read, 9 stored, 1 skipped", "line 4: user_id", "who a shopper is: \"phone\""] {
        assert_says(&report, expected);
    }
    assert_eq!(report.to_lowercase().matches("phone").count(), 1, "{report}");
    let printed = succeeded(run(&format!("{import} segments --dry-run")));
    folder.write("again.jsonl", &printed);
    assert_eq!(succeeded(run("import traits again.jsonl --dry-run")), printed);

    let expected = json!({ "score": 3, "zip": "10115", "tags": ["a, b"], "segments": ["vip", "lapsed"],
                           "postcode": "01067", "sizes": [38, 39] });
    succeeded(run("export profiles out.jsonl"));
    let exported = fs::read_to_string(folder.path("out.jsonl")).unwrap();
    let rows: Vec<Value> = exported.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let row = rows.iter().find(|row| row["traits"].as_str().unwrap().contains("vip")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(row["traits"].as_str().unwrap()).unwrap(), expected);
    assert_eq!(json!([rows.len(), row["is_user"], row["last_seen"]]), json!([3, true, null]));

    let server = folder.serve();
    let shop = server.shop("default");
    assert_eq!(traits(&shop, "userId=7"), expected);
    assert_eq!(traits(&shop, "userId=8"), json!({ "loyalty_tier": "silver", "segments": ["new"] }));
    assert_eq!(traits(&shop, "visitorId=v"), json!({ "address": { "country": "DE" } }));
}
