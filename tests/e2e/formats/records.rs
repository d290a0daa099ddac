//! Checks stored records that no server's answer would show.

use std::fs;

use lz4_flex::frame::FrameDecoder;
use vitrine_domain::shopper::message::{EventRecord, Message};
use vitrine_domain::snapshot::learned::Learned;
use vitrine_domain::{ShopperKey, Time};
use vitrine_records::{Durable, read_counts};

use super::unpack;
use crate::harness::Folder;

/// A server would hide the loss of the model by training another, so this reads the snapshot itself.
#[test]
fn the_model_in_a_released_snapshot_is_read() {
    let folder = Folder::new();
    unpack("1-folder", &folder);
    let snapshots = fs::read_dir(folder.path("data/snapshots/ranking")).unwrap();
    let newest = snapshots.map(|entry| entry.unwrap().path()).max().unwrap();
    let mut record = Vec::new();
    std::io::copy(&mut FrameDecoder::new(fs::File::open(newest).unwrap()), &mut record).unwrap();
    let mut models = Vec::new();
    read_counts(&record, &mut |part| {
        if !part.model.is_empty() {
            models.push(Learned::decode(&part.model)?);
        }
        Ok(())
    })
    .unwrap();
    assert!(models.iter().any(|model| model.facts >= 1_040 && !model.trees.is_empty()));
}

/// The record is built here, since the sweep takes a day to reach a given profile and no archive has one.
#[test]
fn an_expiry_of_format_1_is_read() {
    let [format, arrived, messages, expire] = [1, 6, 1, 4];
    let bytes = [&[format, 2][..], b"uk", &[arrived, messages], &[7; 16], &[expire]].concat();
    let record = EventRecord::decode(&bytes).unwrap();
    assert_eq!((record.shop.as_str(), record.arrived), ("uk", Time(3)));
    assert!(matches!(record.messages[..], [(ShopperKey([7, .., 7]), Message::Expire)]));
}
