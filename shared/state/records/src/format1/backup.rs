//! Backups, and the records that were set aside.

use super::{Format1, Input, bytes, bytes32, fields, members, present, variant};
use crate::{Result, encode_message, pb};

fields! {
    Positions { offsets }
    RejectedRecord { topic = variant, partition, offset, key = bytes, payload = bytes, reason }

    BackupFrame { kind = present }
    BackupProfiles { shop, profiles }
    BackupProfile { shopper = present, profile = profile_record }
    BackupErasures { shop, erasures }
    Erasure { shopper = present, at }
    BackupEvents { records }
    LoggedEvents { partition, offset, value = present }
    BackupRecords { topic = variant, records }
    KeyedRecord { key = bytes, payload = bytes }
    Manifest { id, deployment = bytes32, begun_at, shops, cut }
}

members! {
    backup_frame::Kind { 0: Profiles, 1: Erasures, 2: Counts = bytes, 3: Events, 4: Records, 5: End }
}

fn profile_record(input: Input) -> Result<Vec<u8>> {
    pb::Profile::read(input).map(|profile| encode_message(&profile))
}
