//! Connects to an S3 bucket.

use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, RetryConfig};
use serde::Deserialize;
use vitrine_domain::{Error, Result};
use vitrine_runtime::{ReadSecret, Secret};

/// A setting that is left out comes from the usual `AWS_` variables. Credentials that those lack come from
/// the machine's role.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BucketSettings {
    /// The bucket must already exist.
    pub bucket: String,
    /// The folder within the bucket.
    pub prefix: String,
    /// The URL of a store other than Amazon's.
    pub endpoint: Option<String>,
    pub region: Option<String>,
    pub access_key_id: Option<String>,
    pub secret_access_key: Option<Secret>,
}

impl BucketSettings {
    pub(crate) fn open(&self) -> Result<impl ObjectStore> {
        if self.bucket.is_empty() {
            return Err(Error::invalid("the snapshots' bucket has no name"));
        }
        let secret = self.secret_access_key.as_ref().map(|key| key.read("secret_access_key")).transpose()?;
        let plain = self.endpoint.as_ref().is_some_and(|endpoint| endpoint.starts_with("http://"));
        let given = [
            (AmazonS3ConfigKey::S3Endpoint, self.endpoint.clone()),
            (AmazonS3ConfigKey::Region, self.region.clone()),
            (AmazonS3ConfigKey::AccessKeyId, self.access_key_id.clone()),
            (AmazonS3ConfigKey::SecretAccessKey, secret),
            (AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp), plain.then(|| "true".into())),
            // The timeout covers a whole download, and the default would cut a large snapshot short.
            (AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), Some("5m".into())),
        ];
        // Retries are few, since callers retry too and report the reason while they do.
        let retry =
            RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(30), ..Default::default() };
        let mut builder = AmazonS3Builder::from_env().with_bucket_name(&self.bucket).with_retry(retry);
        for (key, value) in given {
            if let Some(value) = value {
                builder = builder.with_config(key, value);
            }
        }
        let bucket =
            builder.build().map_err(|error| Error::invalid(format!("the snapshots' bucket: {error}")))?;
        Ok(PrefixStore::new(bucket, self.prefix.as_str()))
    }
}
