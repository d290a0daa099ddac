use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use vitrine_domain::ErrorKind;

use super::journal::{self, Cursor, SEQNO_BYTES};
use super::{Inspection, JOURNAL_BYTES};
use crate::Store;

const VALUES: usize = 20;

/// Makes a store of [`VALUES`] values, whose journal still has the zeros that fjall fills a new one with.
fn store_with_values() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let keyspace = store.keyspace("values").unwrap();
    for n in 0..VALUES {
        keyspace.insert(n.to_be_bytes(), [7; 100]).unwrap();
        store.sync().unwrap();
    }
    folder
}

fn journal_of(folder: &TempDir, id: u64) -> PathBuf {
    journal::path(&folder.path().join("store"), id)
}

fn end_of(journal: &Path) -> u64 {
    let mut cursor = Cursor::open(journal, None).unwrap();
    cursor.advance(drop).unwrap();
    cursor.length
}

fn overwrite(path: &Path, place: u64, bytes: &[u8]) {
    let mut file = File::options().write(true).open(path).unwrap();
    file.seek(SeekFrom::Start(place)).unwrap();
    file.write_all(bytes).unwrap();
}

fn values(folder: &TempDir) -> Result<usize, ErrorKind> {
    let store = Store::open(folder.path()).map_err(|error| error.kind)?;
    Ok(store.keyspace("values").unwrap().all().unwrap().count())
}

fn remove_watermark(folder: &TempDir) {
    fs::remove_file(folder.path().join("store/acknowledged")).unwrap();
}

fn salvage(folder: &TempDir) {
    Inspection::of(folder.path()).unwrap().salvage().unwrap().install().unwrap();
}

#[test]
fn a_write_that_is_torn_at_any_byte_is_dropped() {
    let folder = store_with_values();
    let journal = journal_of(&folder, 0);
    let store = Store::open(folder.path()).unwrap();
    let end = end_of(&journal) as usize;
    store.keyspace("values").unwrap().insert("torn", "never acknowledged").unwrap();
    drop(store);
    let whole = fs::read(&journal).unwrap();
    for cut in end..whole.len() {
        for zeros in [0, 200] {
            fs::write(&journal, [&whole[..cut], &vec![0; zeros]].concat()).unwrap();
            assert_eq!(values(&folder), Ok(VALUES), "cut at {cut}");
        }
    }
}

#[test]
fn an_acknowledged_last_write_that_is_zeroed_is_damage() {
    let folder = store_with_values();
    let journal = journal_of(&folder, 0);
    let end = end_of(&journal);
    let batch = end / VALUES as u64;
    overwrite(&journal, end - batch, &vec![0; batch as usize]);
    assert_eq!(values(&folder), Err(ErrorKind::Damaged));
}

#[test]
fn without_a_watermark_a_last_write_that_is_cut_short_is_damage() {
    let folder = store_with_values();
    remove_watermark(&folder);
    let journal = journal_of(&folder, 0);
    overwrite(&journal, end_of(&journal) - 20, &[0; 20]);
    assert_eq!(values(&folder), Err(ErrorKind::Damaged));
    salvage(&folder);
    assert_eq!(values(&folder), Ok(VALUES - 1));
}

#[test]
fn without_a_watermark_damage_before_the_last_write_is_still_found() {
    let folder = store_with_values();
    remove_watermark(&folder);
    let journal = journal_of(&folder, 0);
    let batch = end_of(&journal) / VALUES as u64;
    overwrite(&journal, 5 * batch, &vec![0; 2 * batch as usize]);
    assert_eq!(values(&folder), Err(ErrorKind::Damaged));
    salvage(&folder);
    assert_eq!(values(&folder), Ok(VALUES - 2));
}

#[test]
fn a_changed_sequence_number_is_found_and_costs_no_write() {
    for (index, seqno) in [(0, 0), (0, 1 << 40), (7, 0), (7, 1 << 40), (VALUES as u64 - 1, u64::MAX)] {
        let folder = store_with_values();
        let journal = journal_of(&folder, 0);
        let batch = end_of(&journal) / VALUES as u64;
        overwrite(&journal, index * batch + SEQNO_BYTES.start as u64, &seqno.to_le_bytes());
        assert_eq!(values(&folder), Err(ErrorKind::Damaged), "{index}: {seqno}");
        salvage(&folder);
        assert_eq!(values(&folder), Ok(VALUES));
    }
}

#[test]
fn an_earlier_journal_may_go_only_once_tables_hold_it() {
    let folder = store_with_values();
    let store = Store::open(folder.path()).unwrap();
    let bulky = store.keyspace("bulky").unwrap();
    let megabyte = vec![0; 1 << 20];
    for _ in 0..3 * (JOURNAL_BYTES >> 20) {
        if !journal_of(&folder, 1).exists() {
            bulky.insert("bulky", &megabyte).unwrap();
        }
    }
    store.keyspace("values").unwrap().insert("last", "in the second journal").unwrap();
    store.sync().unwrap();
    drop((store, bulky));

    let moved = folder.path().join("moved");
    for id in [0, 1] {
        fs::rename(journal_of(&folder, id), &moved).unwrap();
        assert_eq!(values(&folder), Err(ErrorKind::Damaged), "{id}");
        fs::rename(&moved, journal_of(&folder, id)).unwrap();
    }

    // The process is killed after fjall has deleted the journal, and before the watermark says so.
    let watermark = folder.path().join("store/acknowledged");
    let store = Store::open(folder.path()).unwrap();
    let stale = fs::read(&watermark).unwrap();
    // Both keyspaces are overwritten until fjall has flushed them, and so has no more need of the journal.
    for _ in 0..JOURNAL_BYTES >> 20 {
        if journal_of(&folder, 0).exists() {
            store.keyspace("values").unwrap().insert("last", &megabyte).unwrap();
            store.keyspace("bulky").unwrap().insert("bulky", &megabyte).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    }
    drop(store);
    fs::write(&watermark, stale).unwrap();
    assert!(!journal_of(&folder, 0).exists());
    assert_eq!(values(&folder), Ok(VALUES + 1));
}

#[test]
fn a_missing_store_or_keyspace_is_not_made_anew() {
    for lost in ["store", "store/keyspaces", "store/keyspaces/0", "store/keyspaces/2"] {
        let folder = store_with_values();
        fs::remove_dir_all(folder.path().join(lost)).unwrap();
        assert_eq!(values(&folder), Err(ErrorKind::Damaged), "{lost}");
    }
}
