//! The marker in the settings log that keeps servers from starting on a partial restore.

use vitrine_domain::{Error, Result, ShopId};
use vitrine_log::{Log, Record, Scan, Topic};
use vitrine_records::Durable;

use crate::state::{Change, PROFILE_HOME_KEYS, RESTORE_KEY, revocation};

pub async fn begin(log: &dyn Log, backup: u64) -> Result<()> {
    log.append(Topic::Settings, vec![Change::Restore(Some(backup)).into_record()]).await.map(drop)
}

/// Clears the marker. Also records the `shops`, which the original may have known from its settings file
/// alone.
pub async fn finish(log: &dyn Log, shops: &[ShopId]) -> Result<()> {
    let changes = shops.iter().map(|shop| Change::Shop { shop: shop.clone(), exists: true });
    let records: Vec<Record> = changes.chain([Change::Restore(None)]).map(Change::into_record).collect();
    log.append(Topic::Settings, records).await.map(drop)
}

/// Returns the backup whose restore has begun and not finished.
pub async fn unfinished(log: &dyn Log) -> Result<Option<u64>> {
    let mut scan = Scan::whole(log, Topic::Settings).await?;
    let mut backup = None;
    while let Some(entries) = scan.next().await? {
        for entry in entries.iter().filter(|entry| is_local_record(&entry.key)) {
            if let Change::Restore(marked) = Change::decode(&entry.payload)? {
                backup = marked;
            }
        }
    }
    Ok(backup)
}

/// Closes the admin listener to callers without a key, as the end of any key does.
pub async fn require_keys(log: &dyn Log) -> Result<()> {
    log.append(Topic::Settings, revocation("repair").into()).await.map(drop)
}

pub async fn check_restored(log: &dyn Log) -> Result<()> {
    unfinished(log).await?.map_or(Ok(()), |_| Err(not_finished()))
}

pub(crate) fn not_finished() -> Error {
    Error::unavailable("a restore has not finished; if it has stopped, run it again")
}

/// Returns whether a record describes this deployment's own stores, so that a backup must leave it out.
pub fn is_local_record(record_key: &[u8]) -> bool {
    record_key == RESTORE_KEY.as_bytes() || record_key.starts_with(PROFILE_HOME_KEYS.as_bytes())
}
