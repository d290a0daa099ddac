//! Lists and replays the records that were set aside because they could not be decoded.

use std::collections::BTreeMap;

use vitrine_domain::Result;
use vitrine_records::{Durable, FORMAT, durable, message};

use crate::{Log, Positions, Record, Topic};

/// A record that could not be decoded, as the rejects topic holds it.
#[derive(Debug, Clone, PartialEq)]
pub struct RejectedRecord {
    pub topic: Topic,
    pub partition: u32,
    pub offset: u64,
    pub key: Vec<u8>,
    pub payload: Vec<u8>,
    pub reason: String,
}

message!(RejectedRecord => RejectedRecord { topic, partition, offset, key, payload, reason });
durable!(RejectedRecord => RejectedRecord);

impl RejectedRecord {
    /// Every replica that meets the record sets it aside under this one key.
    pub fn reject_key(&self) -> String {
        format!("{}/{}/{}", self.topic.name(), self.partition, self.offset)
    }
}

/// Makes the record that marks a reject as replayed, which holds only its format. It is written before the
/// deletion, since readers see no deletions and Kafka goes on showing what was deleted.
fn replayed_marker(key: impl Into<Vec<u8>>) -> Record {
    Record { partition: 0, key: key.into(), payload: vec![FORMAT] }
}

/// Returns the records that are set aside and not yet replayed, in the order that their topics had them.
pub async fn list_rejects(log: &dyn Log) -> Result<Vec<RejectedRecord>> {
    let head = log.head(Topic::Rejects).await?;
    let mut reader = log.read(Topic::Rejects, Positions::default()).await?;
    let mut latest = BTreeMap::new();
    let mut position = Positions::default();
    while !position.covers(&head) {
        let batch = reader.next().await?;
        latest.extend(batch.entries.into_iter().map(|entry| (entry.key, entry.payload)));
        position = batch.position;
    }
    let waiting = latest.values().filter(|payload| payload.len() > 1);
    let mut rejects =
        waiting.map(|payload| RejectedRecord::decode(payload)).collect::<Result<Vec<RejectedRecord>>>()?;
    rejects.sort_by_key(|reject| (reject.topic.name(), reject.partition, reject.offset));
    Ok(rejects)
}

/// Appends each record to its partition again, and then deletes its reject. One that still cannot be
/// decoded is set aside anew. After an error, one may have been appended and still be listed.
pub async fn replay_rejects(log: &dyn Log, rejects: Vec<RejectedRecord>) -> Result<()> {
    for reject in rejects {
        let reject_key = reject.reject_key();
        let RejectedRecord { topic, partition, key, payload, .. } = reject;
        log.append(topic, vec![Record { partition, key, payload }]).await?;
        log.append(Topic::Rejects, vec![replayed_marker(reject_key.as_str()), Record::deletion(reject_key)])
            .await?;
    }
    Ok(())
}
