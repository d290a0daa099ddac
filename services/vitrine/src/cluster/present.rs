//! Connects to a cluster's stores.

use std::sync::Arc;

use vitrine_domain::Result;
pub use vitrine_log::{BucketSettings, KafkaSettings};
use vitrine_log::{KafkaLog, Log, Snapshots};
pub use vitrine_profile::store::AerospikeSettings;
use vitrine_profile::store::{AerospikeProfiles, ProfileStore};

pub async fn kafka_log(settings: &KafkaSettings) -> Result<Arc<dyn Log>> {
    Ok(Arc::new(KafkaLog::connect(settings).await?))
}

pub async fn aerospike_profiles(settings: &AerospikeSettings) -> Result<Arc<dyn ProfileStore>> {
    Ok(Arc::new(AerospikeProfiles::connect(settings).await?))
}

pub fn bucket_snapshots(settings: &BucketSettings) -> Result<Snapshots> {
    Snapshots::in_bucket(settings)
}
