//! Deleting a shop. Every step is safe to repeat.

use std::time::Duration;

use vitrine_domain::shopper::fact::FactRecord;
use vitrine_domain::{Result, ShopId};
use vitrine_log::{Record, Topic};
use vitrine_ranking::{CHECKPOINTS, State};

use super::{Operator, Stores};

/// For every replica to learn that the shop is closed, and for the writes under way to land.
const GRACE: Duration = Duration::from_secs(2);

pub async fn delete(operator: Operator, shop: ShopId) -> Result<()> {
    let _turn = operator.deleting.lock().await;
    let Stores { log, profiles, snapshots } = &operator.stores;
    let generation = operator.directory.begin_deletion(&shop).await?;
    tokio::time::sleep(GRACE).await;
    // The second round is for the transfers that sign-ins in the first have caused.
    operator.folded_head().await?;
    operator.folded_head().await?;
    vitrine_profile::bulk::clear(profiles.as_ref(), &shop).await?;
    vitrine_catalog::clear(log.as_ref(), &shop).await?;
    clear_counts(&operator, &shop, generation).await?;
    #[cfg(feature = "cluster")]
    vitrine_mesh::withdraw(snapshots, &shop).await?;
    vitrine_harvester::delete_journal(snapshots, &shop).await?;
    operator.directory.finish_deletion(&shop, generation).await
}

async fn clear_counts(operator: &Operator, shop: &ShopId, generation: u64) -> Result<()> {
    let Stores { log, snapshots, .. } = &operator.stores;
    let notice = vec![FactRecord::deletion(shop.clone(), generation)];
    let notices = (0..log.partitions(Topic::Facts)).map(|partition| Record::to_partition(partition, &notice));
    log.append(Topic::Facts, notices.collect()).await?;
    let state = operator.count_on(State::recover(snapshots, log.as_ref()).await?, None).await?;
    let version = state.position.total();
    snapshots.save(CHECKPOINTS, version, state.into()).await?;
    snapshots.delete_before(CHECKPOINTS, version).await
}
