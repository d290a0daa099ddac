//! Without the feature, settings that name a cluster's stores are refused as they are read.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};
use vitrine_domain::Result;
use vitrine_log::{Log, Snapshots};
use vitrine_profile::store::ProfileStore;

/// It has no values, so the compiler knows that the functions below are never called.
#[derive(Debug, Clone, PartialEq)]
pub enum Refused {}

impl<'de> Deserialize<'de> for Refused {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom(super::HOW_TO_GET))
    }
}

pub type KafkaSettings = Refused;
pub type AerospikeSettings = Refused;
pub type BucketSettings = Refused;

pub async fn kafka_log(settings: &KafkaSettings) -> Result<Arc<dyn Log>> {
    match *settings {}
}

pub async fn aerospike_profiles(settings: &AerospikeSettings) -> Result<Arc<dyn ProfileStore>> {
    match *settings {}
}

pub fn bucket_snapshots(settings: &BucketSettings) -> Result<Snapshots> {
    match *settings {}
}
