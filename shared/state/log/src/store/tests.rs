use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use tempfile::{TempDir, tempdir};
use vitrine_domain::ErrorKind;

use super::*;
use crate::files::names_in;
use crate::store_folder;

fn files_contain(path: &Path, text: &str) -> bool {
    if path.is_dir() {
        return names_in(path).unwrap().iter().any(|name| files_contain(&path.join(name), text));
    }
    fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
}

/// Lists the generations in a data folder, and their markers.
fn stores_in(data: &Path) -> Vec<String> {
    let mut names = names_in(data).unwrap();
    names.retain(|name| name.starts_with("store"));
    names.sort();
    names
}

fn contents(store: &Store, keyspace: &str) -> BTreeMap<Vec<u8>, Vec<u8>> {
    let pairs = store.keyspace(keyspace).unwrap().all().unwrap();
    pairs.map(Result::unwrap).map(|(key, value)| (key.to_vec(), value.to_vec())).collect()
}

fn number_at(keyspace: &Keyspace, key: impl AsRef<[u8]>) -> u64 {
    keyspace.get(key).unwrap().map_or(0, |bytes| u64::from_be_bytes(bytes[..].try_into().unwrap()))
}

fn copy_tree(from: &Path, to: &Path) {
    if !from.is_dir() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    names_in(from).unwrap().iter().for_each(|name| copy_tree(&from.join(name), &to.join(name)));
}

fn steps_of(store: &Store) -> Scrub<'_> {
    Scrub { data: &store.folder, shared: &store.shared, disk: &store.disk }
}

/// Makes a closed data folder whose store has been scrubbed once, and has one profile in a table.
fn scrubbed_folder() -> TempDir {
    let folder = tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.keyspace("profiles").unwrap().insert("in a table", "q7Zk1-first-secret").unwrap();
    store.scrub().unwrap();
    folder
}

/// Moves a token from the key `count - 1` to the key `count`, and stores the count, all in one batch.
fn write_step(store: &Store, name: &str, count: u64) {
    let tokens = store.keyspace(name).unwrap();
    let counts = store.keyspace("counts").unwrap();
    let mut batch = store.batch();
    batch.remove(&tokens, (count - 1).to_be_bytes());
    batch.insert(&tokens, count.to_be_bytes(), "token");
    batch.insert(&counts, name, count.to_be_bytes());
    batch.commit().unwrap();
    store.sync().unwrap();
}

/// Returns the count of [`write_step`], and checks that no removal of a token has been lost.
fn checked_count(store: &Store, name: &str) -> u64 {
    let count = number_at(&store.keyspace("counts").unwrap(), name);
    assert_eq!(contents(store, name).into_keys().collect::<Vec<_>>(), [count.to_be_bytes()]);
    count
}

#[test]
fn refuses_a_folder_in_use_or_of_a_newer_format() {
    let folder = tempdir().unwrap();
    let first = Store::open(folder.path()).unwrap();
    assert!(Store::open(folder.path()).err().unwrap().message.contains("another process"));
    first.scrub().unwrap();
    assert!(Store::open(folder.path()).err().unwrap().message.contains("another process"));
    drop(first);
    fs::write(folder.path().join("FORMAT"), "99").unwrap();
    assert!(Store::open(folder.path()).err().unwrap().message.contains("format is 99"));
}

#[test]
fn a_creation_that_was_cut_short_starts_over() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("store.new")).unwrap();
    for half_made in ["FORMAT", "store.new/0.jnl", "store.new/version"] {
        fs::write(folder.path().join(half_made), "").unwrap();
    }
    Store::open(folder.path()).unwrap().keyspace("profiles").unwrap().insert("a", "b").unwrap();
    assert_eq!(crate::is_data_folder(folder.path()), Ok(true));
}

#[test]
fn scrubbing_leaves_no_trace_of_replaced_or_deleted_values() {
    let folder = scrubbed_folder();
    let store = Store::open(folder.path()).unwrap();
    let profiles = store.keyspace("profiles").unwrap();
    profiles.insert("in the journal", "Wm3x9-other-SECRET").unwrap();
    profiles.insert("kept", "Jd82p-still-wanted").unwrap();
    let found =
        || ["q7Zk1", "Wm3x9", "in the journal", "Jd82p"].map(|text| files_contain(folder.path(), text));
    profiles.insert("in a table", "erased").unwrap();
    profiles.remove("in the journal").unwrap();
    assert_eq!(found(), [true; 4]);

    store.scrub().unwrap();

    assert_eq!(found(), [false, false, false, true]);
    assert_eq!(stores_in(folder.path()), ["store-gen-2"]);
}

#[test]
fn a_scrubbed_log_is_complete_and_compressed() {
    let folder = tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let events = store.keyspace("events").unwrap();
    for offset in 0..5_000_u64 {
        events.insert(offset.to_be_bytes(), offset.to_be_bytes().repeat(125)).unwrap();
    }
    let before = contents(&store, "events");

    store.scrub().unwrap();

    assert!(contents(&store, "events") == before);
    assert!(store.shared.current.load().keyspace("events").unwrap().disk_space() < 1_000_000);
}

#[test]
fn writes_at_each_step_of_a_scrub_are_kept() {
    let folder = scrubbed_folder();
    let store = Store::open(folder.path()).unwrap();
    let scrub = steps_of(&store);
    write_step(&store, "old", 1);
    let draft = scrub.copy().unwrap();
    write_step(&store, "old", 2);
    scrub.catch_up(&draft).unwrap();
    write_step(&store, "old", 3);
    write_step(&store, "new", 1);
    scrub.switch(draft).unwrap();
    assert_eq!([checked_count(&store, "old"), checked_count(&store, "new")], [3, 1]);
    write_step(&store, "old", 4);
    drop(store);

    // The process has stopped before it could remove the old generation.
    assert_eq!(stores_in(folder.path()), ["store-gen-1", "store-gen-2"]);
    let store = Store::open(folder.path()).unwrap();
    assert_eq!([checked_count(&store, "old"), checked_count(&store, "new")], [4, 1]);
    assert_eq!(stores_in(folder.path()), ["store-gen-2"]);
}

#[test]
fn a_copy_that_never_became_current_is_removed() {
    let folder = scrubbed_folder();
    let store = Store::open(folder.path()).unwrap();
    let draft = steps_of(&store).copy().unwrap();
    write_step(&store, "tokens", 1);
    drop((draft, store));

    assert_eq!(stores_in(folder.path()), ["store-gen-1", "store-gen-2", "store-gen-2.unfinished"]);
    assert_eq!(checked_count(&Store::open(folder.path()).unwrap(), "tokens"), 1);
    assert_eq!(stores_in(folder.path()), ["store-gen-1"]);
}

#[test]
fn after_a_failed_switch_writes_are_refused_until_a_restart() {
    let folder = scrubbed_folder();
    let store = Store::open(folder.path()).unwrap();
    let draft = steps_of(&store).copy().unwrap();
    write_step(&store, "tokens", 1);
    fs::remove_file(folder.path().join("store-gen-2.unfinished")).unwrap();

    assert!(steps_of(&store).switch(draft).is_err());

    assert!(store.keyspace("tokens").unwrap().insert("late", "").is_err());
    assert!(store.check_writable(Priority::Urgent).is_err() && store.scrub().is_err());
    assert_eq!(checked_count(&store, "tokens"), 1);
    drop(store);
    assert_eq!(checked_count(&Store::open(folder.path()).unwrap(), "tokens"), 1);
}

#[test]
fn a_scrub_without_room_changes_nothing() {
    let folder = scrubbed_folder();
    let store = Store::with_reserve(folder.path(), u64::MAX).unwrap();
    assert!(store.scrub().unwrap_err().message.contains("disk is full"));
    assert_eq!(stores_in(folder.path()), ["store-gen-1"]);
    assert_eq!(contents(&store, "profiles").len(), 1);
}

#[test]
fn a_read_that_began_before_the_switch_ends_on_the_old_files() {
    let folder = scrubbed_folder();
    let store = Store::open(folder.path()).unwrap();
    let pairs = store.keyspace("profiles").unwrap().all().unwrap();
    thread::scope(|scope| {
        let scrub = scope.spawn(|| store.scrub().unwrap());
        while !scrub.is_finished() && !store_folder(folder.path()).unwrap().ends_with("store-gen-2") {
            thread::sleep(Duration::from_millis(5));
        }
        write_step(&store, "tokens", 1);
        assert_eq!(stores_in(folder.path()), ["store-gen-1", "store-gen-2"]);
        assert_eq!(pairs.map(Result::unwrap).count(), 1);
    });
    assert_eq!(stores_in(folder.path()), ["store-gen-2"]);
}

#[test]
fn concurrent_writers_lose_nothing_and_readers_never_go_back() {
    let folder = tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let is_done = AtomicBool::new(false);
    let writers = ["first", "second"].map(|name| (name, AtomicU64::new(0)));
    thread::scope(|scope| {
        for (name, written) in &writers {
            scope.spawn(|| {
                while !is_done.load(Ordering::SeqCst) {
                    write_step(&store, name, written.load(Ordering::SeqCst) + 1);
                    written.fetch_add(1, Ordering::SeqCst);
                }
            });
            scope.spawn(|| {
                let counts = store.keyspace("counts").unwrap();
                while !is_done.load(Ordering::SeqCst) {
                    let acknowledged = written.load(Ordering::SeqCst);
                    assert!(number_at(&counts, *name) >= acknowledged);
                    thread::sleep(Duration::from_micros(100));
                }
            });
        }
        let scrubbed = (0..5).try_for_each(|_| store.scrub());
        is_done.store(true, Ordering::SeqCst);
        scrubbed.unwrap();
    });
    drop(store);

    let store = Store::open(folder.path()).unwrap();
    for (name, written) in writers {
        assert_eq!(checked_count(&store, name), written.into_inner());
    }
}

/// The test runs itself as a child process, which writes and scrubs until it is killed.
#[test]
fn a_kill_during_a_scrub_loses_no_acknowledged_write() {
    const CHILD_FOLDER: &str = "VITRINE_TEST_SCRUB_FOLDER";
    if let Some(folder) = std::env::var_os(CHILD_FOLDER) {
        let store = Store::open(folder.as_ref()).unwrap();
        let scrubbed = store.clone();
        thread::spawn(move || while scrubbed.scrub().is_ok() {});
        for count in (checked_count(&store, "tokens") + 1..).take(100_000) {
            write_step(&store, "tokens", count);
            println!("\nacknowledged {count}");
        }
        return;
    }
    let folder = scrubbed_folder();
    write_step(&Store::open(folder.path()).unwrap(), "tokens", 1);
    for round in 0..25 {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["a_kill_during_a_scrub_loses_no_acknowledged_write", "--nocapture"])
            .env(CHILD_FOLDER, folder.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut counts =
            lines.filter_map(|line| line.ok()?.strip_prefix("acknowledged ")?.parse::<u64>().ok());
        let first = counts.next().unwrap();
        thread::sleep(Duration::from_millis(round * 13));
        child.kill().unwrap();
        child.wait().unwrap();
        let acknowledged = counts.last().unwrap_or(first);

        let store = Store::open(folder.path()).unwrap();
        assert!(checked_count(&store, "tokens") >= acknowledged, "round {round}");
        assert_eq!(contents(&store, "profiles").len(), 1);
        assert_eq!(stores_in(folder.path()).len(), 1);
    }
}

#[test]
fn the_loss_of_a_scrubbed_store_or_of_a_part_is_damage() {
    let original = scrubbed_folder();
    let keyspace =
        names_in(&original.path().join("store-gen-1/keyspaces")).unwrap().into_iter().max().unwrap();
    for lost in ["store-gen-1".to_owned(), format!("store-gen-1/keyspaces/{keyspace}")] {
        let folder = tempdir().unwrap();
        copy_tree(original.path(), folder.path());
        fs::remove_dir_all(folder.path().join(&lost)).unwrap();
        assert_eq!(Store::open(folder.path()).err().unwrap().kind, ErrorKind::Damaged, "{lost}");
    }
}
