//! Damaged snapshots of the counts.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::SERVE;
use crate::harness::{Folder, assert_says, catalog_csv, events_csv, refusal, succeeded};

type Damage = fn(&[u8]) -> Vec<u8>;

const DAMAGES: [Damage; 3] = [
    |whole| whole.iter().enumerate().map(|(place, byte)| byte ^ u8::from(place == whole.len() / 2)).collect(),
    |whole| whole[..whole.len() - 9].into(),
    |_| Vec::new(),
];

/// Imports events several times. Each import ends with a snapshot.
fn imported(times: usize) -> Folder {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(50)));
    for round in 1..=times {
        folder.import("events", &folder.write("events.csv", events_csv(10 * round)));
    }
    folder
}

/// Returns ranking's snapshots with their bytes, newest first.
fn snapshots(folder: &Folder) -> Vec<(PathBuf, Vec<u8>)> {
    let files = fs::read_dir(folder.path("data/snapshots/ranking")).unwrap().map(|file| file.unwrap().path());
    let mut snapshots: Vec<_> = files.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    snapshots.sort_by(|a, b| b.cmp(a));
    snapshots
}

/// Returns the engagement report, and how many snapshots the server skipped.
fn report(folder: &Folder) -> (Value, usize) {
    let server = folder.serve();
    (server.admin.get("/v1/engagement?limit=100"), server.log().matches("passing over a snapshot").count())
}

#[test]
fn an_earlier_snapshot_or_the_log_gives_the_same_counts() {
    // The first folder has only ever had two snapshots, and the second has trimmed its oldest facts.
    for (imports, kept) in [(2, 2), (4, 3)] {
        let folder = imported(imports);
        let ((counts, _), snapshots) = (report(&folder), snapshots(&folder));
        assert_eq!((snapshots.len(), &counts["totals"]["views"]), (kept, &(30 * imports).to_string().into()));
        for (damaged, (path, whole)) in (1..=2).zip(&snapshots) {
            for damage in DAMAGES {
                fs::write(path, damage(whole)).unwrap();
                assert_eq!(report(&folder), (counts.clone(), damaged));
            }
        }
    }
}

#[test]
fn counts_that_cannot_be_recovered_stop_a_start_and_a_backup() {
    let (trimmed, restored) = (imported(4), Folder::new());
    succeeded(trimmed.command("backup backup").output().unwrap());
    fs::rename(trimmed.path("backup"), restored.path("backup")).unwrap();
    succeeded(restored.command("restore backup").output().unwrap());
    for folder in [trimmed, restored] {
        let snapshots = snapshots(&folder);
        snapshots.iter().for_each(|(path, whole)| fs::write(path, DAMAGES[0](whole)).unwrap());
        for words in [SERVE, "backup another"] {
            assert_says(refusal(folder.command(words).output().unwrap()), "Put the snapshots back");
        }
        snapshots.iter().for_each(|(path, whole)| fs::write(path, whole).unwrap());
        assert_eq!(report(&folder).0["totals"]["views"], "120");
    }
}

#[test]
fn a_snapshot_that_was_never_finished_is_removed() {
    let folder = imported(1);
    let unfinished = folder.write("data/snapshots/ranking/00000000000000000099#1", "cut sho");
    assert_eq!(report(&folder).0["totals"]["views"], "30");
    assert!(!unfinished.exists());
}
