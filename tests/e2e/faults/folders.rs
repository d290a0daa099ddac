//! A data folder that this process must not use.

use std::fs;

use super::SERVE;
use crate::harness::{Folder, catalog_csv, contents, events_csv, refusal, succeeded};

const COMMANDS: [&str; 15] = [
    SERVE,
    "import catalog catalog.csv",
    "import events events.csv",
    "backup another.backup",
    "restore first.backup",
    "evaluate",
    "keys list",
    "keys issue ops --role admin",
    "keys rotate 0123456789abcdef",
    "keys revoke 0123456789abcdef",
    "shops list",
    "shops create uk",
    "shops delete default --yes",
    "rejects list",
    "rejects replay",
];

fn stocked() -> Folder {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(50)));
    folder.import("events", &folder.write("events.csv", events_csv(10)));
    succeeded(folder.command("backup first.backup").output().unwrap());
    folder
}

fn check_every_command(folder: &Folder, reason: &str) {
    let before = contents(&folder.path("data"));
    for words in COMMANDS {
        let why = refusal(folder.command(words).output().unwrap());
        assert!(why.contains(reason), "{words}: {why}");
        assert!(contents(&folder.path("data")) == before, "{words} has changed the folder");
    }
}

#[test]
fn one_of_a_newer_format_is_refused_and_left_untouched() {
    let folder = stocked();
    folder.write("data/FORMAT", "3");
    check_every_command(&folder, "its format is 3, and this release reads up to 2");

    // A later release may lay its folder out in any way.
    fs::rename(folder.path("data/store"), folder.path("data/elsewhere")).unwrap();
    folder.write("data/FORMAT", b"\xff\x02");
    check_every_command(&folder, "and this release reads up to 2");
}

#[test]
fn one_in_use_is_refused_and_left_untouched() {
    let folder = stocked();
    let server = folder.serve();
    folder.write("data/snapshots/ranking/00000000000000000099#1", "a snapshot that is being written");
    check_every_command(&folder, "another process is using");
    assert_eq!(server.admin.get("/v1/catalog")["products"], 50);
}

#[test]
fn a_damaged_one_is_refused_and_left_untouched() {
    let folder = stocked();
    let mut journal = fs::read(folder.path("data/store/0.jnl")).unwrap();
    journal[2_000..2_512].fill(0);
    folder.write("data/store/0.jnl", journal);
    check_every_command(&folder, "vitrine repair");
}
