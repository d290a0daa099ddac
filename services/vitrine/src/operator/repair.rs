//! Makes a damaged data folder usable again, without what is lost.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use vitrine_directory::Directory;
use vitrine_directory::restore::{check_restored, require_keys};
use vitrine_domain::Result;
use vitrine_domain::shopper::message::EventRecord;
use vitrine_log::{
    Decoded, EmbeddedLog, Entry, Log, Positions, RequiredSnapshot, Salvage, Scan, Snapshots, Store, Topic,
};
use vitrine_profile::bulk;
use vitrine_profile::store::EmbeddedProfiles;
use vitrine_ranking::{CHECKPOINTS, State};
use vitrine_records::Durable;
use vitrine_runtime::Tasks;

use crate::config::Config;

/// The damaged store is replaced only at the end, so a repair that is killed can start over.
pub async fn repair_store(salvage: Salvage, config: &Config) -> Result<()> {
    repair(Store::open(salvage.folder())?, config).await?;
    salvage.install()
}

async fn repair(store: Store, config: &Config) -> Result<()> {
    let (log, folded) = EmbeddedLog::open_salvaged(store.clone())?;
    let log: Arc<dyn Log> = Arc::new(log);
    check_restored(log.as_ref()).await?;
    // The only record of a key may be among the lost.
    require_keys(log.as_ref()).await?;
    let tasks = Tasks::default();
    let directory = Directory::open(&tasks, log.clone(), &config.shops).await;
    tasks.stop().await;
    refold(log.as_ref(), &EmbeddedProfiles::open(&store)?, &directory, folded).await?;
    store.sync()
}

/// Gives profiles the events and erasures that they have lost and the log still has.
async fn refold(
    log: &dyn Log,
    profiles: &EmbeddedProfiles,
    directory: &Directory,
    folded: Range<u64>,
) -> Result<()> {
    let deleted = directory.deletions();
    let decode = |Entry { partition, offset, payload, .. }| {
        let value: EventRecord = EventRecord::decode(&payload).ok()?;
        // The log still has a deleted shop's events, which must not bring its profiles back.
        (!deleted.contains_key(&value.shop)).then_some(Decoded { partition, offset, value })
    };
    let start = Positions(vec![folded.start]);
    let mut scan = Scan::between(log, Topic::Events, start, Positions(vec![folded.end])).await?;
    while let Some(entries) = scan.next().await? {
        let records: Vec<_> = entries.into_iter().filter_map(decode).collect();
        bulk::refold(profiles, log, &records, false).await?;
    }
    Ok(())
}

/// Ranking starts with empty counts at the position of the lost snapshot. Any other series starts afresh.
pub async fn replace_snapshot(data: &Path, lost: &RequiredSnapshot) -> Result<()> {
    let snapshots = Snapshots::in_data_folder(data)?;
    snapshots.delete_before(&lost.series, u64::MAX).await?;
    if lost.series == CHECKPOINTS {
        snapshots.require(CHECKPOINTS, lost.version).await?;
        let mut state = State::default();
        state.position = Positions(vec![lost.version]);
        snapshots.save(CHECKPOINTS, lost.version, Arc::new(state)).await?;
    }
    Ok(())
}
