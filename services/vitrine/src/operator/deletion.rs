//! Deletes a shop. Every step is safe to repeat.

use std::time::Duration;

use vitrine_domain::shopper::fact::FactRecord;
use vitrine_domain::{Result, ShopId};
use vitrine_log::{Record, Topic};
use vitrine_ranking::{CHECKPOINTS, State};

use super::{Deployment, Stores};

/// This pause lets every replica learn that the shop is closed, and lets the writes under way finish.
const GRACE: Duration = Duration::from_secs(2);

pub async fn delete(deployment: Deployment, shop: ShopId) -> Result<()> {
    let _lock = deployment.deleting.lock().await;
    let Stores { log, profiles, snapshots, .. } = &deployment.stores;
    let generation = deployment.directory.begin_deletion(&shop).await?;
    tokio::time::sleep(GRACE).await;
    deployment.folded_head().await?;
    log.settled().await?;
    vitrine_profile::bulk::clear(profiles.as_ref(), &shop).await?;
    vitrine_catalog::clear(log.as_ref(), &shop).await?;
    clear_counts(&deployment, &shop, generation).await?;
    #[cfg(feature = "cluster")]
    vitrine_mesh::withdraw(snapshots, &shop).await?;
    vitrine_collector::delete_queues(snapshots, &shop).await?;
    vitrine_ranking::delete_similar_products(snapshots, &shop).await?;
    vitrine_harvester::delete_journal(snapshots, &shop).await?;
    deployment.directory.finish_deletion(&shop, generation).await
}

async fn clear_counts(deployment: &Deployment, shop: &ShopId, generation: u64) -> Result<()> {
    let Stores { log, snapshots, .. } = &deployment.stores;
    let notice = vec![FactRecord::deletion(shop.clone(), generation)];
    let notices = (0..log.partitions(Topic::Facts)).map(|partition| Record::to_partition(partition, &notice));
    log.append(Topic::Facts, notices.collect()).await?;
    let state = deployment.advance_counts(State::recover(snapshots, log.as_ref()).await?, None).await?;
    let version = state.position.total();
    snapshots.save(CHECKPOINTS, version, state.into()).await?;
    snapshots.delete_before(CHECKPOINTS, version).await
}
