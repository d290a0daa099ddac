//! Profiles in Aerospike: a set per shop, and a record per shopper.
//!
//! Community Edition forgets a deletion at a cold start, and takes up any older version of the record
//! that is still on its disk. So only a profile that has expired is deleted, since a sweep finds it
//! expired again. Any other is replaced by a blank record, which outranks its older versions for good.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use aerospike::expressions::{Expression, int_val, last_update, lt};
use aerospike::{
    AuthMode, BasePolicy, BatchOperation, BatchPolicy, BatchReadPolicy, Bin, Bins, Client, ClientPolicy,
    Expiration, GenerationPolicy, Key, PartitionFilter, QueryPolicy, ReadPolicy, Record, RecordExistsAction,
    ResultCode, Statement, TlsPolicy, Value, WritePolicy, operations,
};
use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde::Deserialize;
use vitrine_domain::shopper::profile::{History, Profile};
use vitrine_domain::time::{DAY, HOUR};
use vitrine_domain::{Error, Result, ShopId, ShopperKey, Time};
use vitrine_records::{Durable, decode_history, history_length};
use vitrine_runtime::{ReadSecret, Secret};

use super::{ProfileStore, Stored, decode_profile, is_worth_keeping};

/// The bin that holds the history, which is all that a page reads.
const HISTORY: &str = "history";
/// The bin that holds the rest of the encoded profile.
const REST: &str = "rest";
/// The key and the bin of the record that says when a shop of this name was last cleared.
const CLEARED: &str = "cleared";
/// How far the servers' clocks may be behind this one, at no risk to the next shop of that name.
const CLOCK_MARGIN: Duration = HOUR;
const READS_PER_BATCH: usize = 256;
const WRITES_AT_ONCE: usize = 32;
/// When a node leaves or joins, the client takes some seconds to learn where a partition has gone. A query waits
/// that out, since one failed part would end a whole backup or training.
const QUERY_RETRIES: usize = 10;
const QUERY_PAUSE_MILLIS: u32 = 500;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AerospikeSettings {
    /// `host:port`, or with TLS `host:tls-name:port`, with commas between several.
    pub hosts: String,
    pub namespace: String,
    /// The timeout of the read behind a page.
    #[serde(with = "humantime_serde")]
    pub read_timeout: Duration,
    /// The timeout of every other call.
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    /// The user to log in as. Community Edition has neither logins nor TLS.
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// Turns TLS on, and trusts the authorities in this PEM file.
    pub ca_file: Option<PathBuf>,
}

impl Default for AerospikeSettings {
    fn default() -> Self {
        Self {
            hosts: "127.0.0.1:3000".into(),
            namespace: "vitrine".into(),
            read_timeout: Duration::from_millis(250),
            timeout: Duration::from_secs(3),
            user: None,
            password: None,
            ca_file: None,
        }
    }
}

#[derive(Clone)]
pub struct AerospikeProfiles {
    client: Arc<Client>,
    settings: Arc<AerospikeSettings>,
}

impl AerospikeProfiles {
    /// The server need not be up: calls fail until it is.
    pub async fn connect(settings: &AerospikeSettings) -> Result<Self> {
        let auth_mode = match (&settings.user, &settings.password) {
            (Some(user), Some(password)) => AuthMode::Internal(user.clone(), password.read("password")?),
            (None, None) => AuthMode::None,
            _ => return Err(misconfigured("user and password go together")),
        };
        let tls_policy = settings.ca_file.as_deref().map(tls).transpose()?;
        let policy =
            ClientPolicy { auth_mode, tls_policy, fail_if_not_connected: false, ..Default::default() };
        let client = Client::new(&policy, &settings.hosts).await.map_err(misconfigured)?;
        Ok(Self { client: Arc::new(client), settings: Arc::new(settings.clone()) })
    }

    fn key(&self, shop: &ShopId, shopper: ShopperKey) -> Result<Key> {
        Key::new(&self.settings.namespace, shop.as_str(), Value::Blob(shopper.0.into()))
            .map_err(Error::internal)
    }

    /// Dropping a call closes its socket, so each runs on until the client's own timeout.
    async fn detached<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &self,
        call: impl FnOnce(Self) -> F,
    ) -> Result<T> {
        vitrine_runtime::background::foreground().spawn(call(self.clone())).await.map_err(Error::internal)?
    }

    async fn read_history(self, key: Key) -> Result<History> {
        let policy = ReadPolicy { base_policy: policy_with_timeout(self.settings.read_timeout) };
        match self.client.get(&policy, &key, [HISTORY]).await {
            Ok(record) => decode_history(blob(&record, HISTORY)),
            Err(error) if error.matches(&[ResultCode::KeyNotFoundError]) => Ok(History::default()),
            Err(error) => Err(store_error(&error)),
        }
    }

    async fn read_batch(self, keys: Vec<Key>) -> Result<Vec<Stored>> {
        let policy =
            BatchPolicy { base_policy: policy_with_timeout(self.settings.timeout), ..Default::default() };
        let read = |key| BatchOperation::read(&BatchReadPolicy::default(), key, Bins::All);
        let mut reads: Vec<_> = keys.into_iter().map(read).collect();
        self.client.batch(&policy, &mut reads).await.map_err(|error| store_error(&error))?;
        // A row that failed has no record either, and must not pass for a new shopper.
        let stored = |read: &BatchOperation| match (read.record(), read.result_code()) {
            (Some(record), _) => Ok(Stored { profile: profile(record)?, generation: record.generation }),
            (None, Some(ResultCode::KeyNotFoundError)) => Ok(Stored::default()),
            (None, _) => {
                Err(read.error().map_or_else(|| Error::unavailable("Aerospike gave no answer"), store_error))
            }
        };
        reads.iter().map(stored).collect()
    }

    async fn write(self, key: Key, Stored { profile, generation }: Stored) -> Result<()> {
        let written = if is_worth_keeping(&profile) {
            self.client.put(&self.write_policy(generation), &key, &bins(&profile)).await
        } else if generation == 0 {
            Ok(())
        } else if Time::now().since(profile.changed_at()) < DAY {
            self.blank(&key, generation).await.map(drop)
        } else {
            self.remove(&key, generation).await
        };
        written.map_err(|error| store_error(&error))
    }

    /// Returns the record's new generation.
    async fn blank(&self, key: &Key, generation: u32) -> aerospike::Result<u32> {
        let blank = bins(&Profile::default()).each_ref().map(operations::put);
        Ok(self.client.operate(&self.write_policy(generation), key, &blank).await?.generation)
    }

    /// Deletes a record. It is blanked first, so that a cold start most often revives the blank one.
    async fn remove(&self, key: &Key, generation: u32) -> aerospike::Result<()> {
        let blanked = self.blank(key, generation).await?;
        self.client.delete(&self.write_policy(blanked), key).await.map(drop)
    }

    fn clearing_key(&self, shop: &ShopId) -> Result<Key> {
        Key::new(&self.settings.namespace, shop.as_str(), Value::from(CLEARED)).map_err(Error::internal)
    }

    async fn mark_cleared(self, key: Key, time: Time) -> Result<()> {
        let base_policy = policy_with_timeout(self.settings.timeout);
        let policy = WritePolicy { base_policy, expiration: Expiration::Never, ..Default::default() };
        let bins = [Bin::new(CLEARED, Value::Int(time.0))];
        self.client.put(&policy, &key, &bins).await.map_err(|error| store_error(&error))
    }

    async fn cleared_at(self, key: Key) -> Result<Option<Time>> {
        let policy = ReadPolicy { base_policy: policy_with_timeout(self.settings.timeout) };
        match self.client.get(&policy, &key, [CLEARED]).await {
            Ok(record) => match record.bins.get(CLEARED) {
                Some(Value::Int(millis)) => Ok(Some(Time(*millis))),
                _ => Ok(None),
            },
            Err(error) if error.matches(&[ResultCode::KeyNotFoundError]) => Ok(None),
            Err(error) => Err(store_error(&error)),
        }
    }

    /// Blanks the profiles that were written before the shop was cleared, and have been revived since.
    async fn blank_revived(&self, shop: &ShopId, part: u16) -> Result<()> {
        let key = self.clearing_key(shop)?;
        let Some(cleared_at) = self.detached(|store| store.cleared_at(key)).await? else { return Ok(()) };
        let nanoseconds = (cleared_at - CLOCK_MARGIN).0.saturating_mul(1_000_000);
        let mut revived = self.query(shop, part, Some(lt(last_update(), int_val(nanoseconds)))).await?;
        for (_, stored) in &mut revived {
            stored.profile = Profile { touched_at: Time::now(), ..Profile::default() };
        }
        self.save(shop, revived).await
    }

    /// Returns a part's profiles, without blank records. A part is one of Aerospike's own 4,096 partitions.
    async fn query(
        &self,
        shop: &ShopId,
        part: u16,
        filter_expression: Option<Expression>,
    ) -> Result<Vec<(ShopperKey, Stored)>> {
        let base_policy = BasePolicy {
            total_timeout: 0,
            max_retries: QUERY_RETRIES,
            sleep_between_retries: QUERY_PAUSE_MILLIS,
            filter_expression,
            ..policy_with_timeout(self.settings.timeout)
        };
        let policy = QueryPolicy { base_policy, ..Default::default() };
        let statement = Statement::new(&self.settings.namespace, shop.as_str(), Bins::All);
        let query = self.client.query(&policy, PartitionFilter::by_id(part.into()), statement);
        let mut records = query.await.map_err(|error| store_error(&error))?.into_stream();
        let mut profiles = Vec::new();
        while let Some(record) = records.try_next().await.map_err(|error| store_error(&error))? {
            let Some(shopper) = shopper(&record) else { continue };
            let stored = Stored { profile: profile(&record)?, generation: record.generation };
            if is_worth_keeping(&stored.profile) {
                profiles.push((shopper, stored));
            }
        }
        Ok(profiles)
    }

    /// Returns the policy for a write that expects this generation. It is never retried: a write that timed
    /// out may have happened, which only a new load can tell.
    fn write_policy(&self, generation: u32) -> WritePolicy {
        let (record_exists_action, generation_policy) = match generation {
            0 => (RecordExistsAction::CreateOnly, GenerationPolicy::None),
            _ => (RecordExistsAction::UpdateOnly, GenerationPolicy::ExpectGenEqual),
        };
        WritePolicy {
            base_policy: BasePolicy { max_retries: 0, ..policy_with_timeout(self.settings.timeout) },
            record_exists_action,
            generation_policy,
            generation,
            // This overrides the namespace's default, since an erasure is kept for good.
            expiration: Expiration::Never,
            send_key: true,
            ..Default::default()
        }
    }
}

#[async_trait]
impl ProfileStore for AerospikeProfiles {
    async fn history(&self, shop: &ShopId, shopper: ShopperKey) -> Result<History> {
        let key = self.key(shop, shopper)?;
        self.detached(|store| store.read_history(key)).await
    }

    async fn load(&self, shop: &ShopId, shoppers: &[ShopperKey]) -> Result<Vec<Stored>> {
        let mut loaded = Vec::with_capacity(shoppers.len());
        for shoppers in shoppers.chunks(READS_PER_BATCH) {
            let keys = shoppers.iter().map(|shopper| self.key(shop, *shopper)).collect::<Result<_>>()?;
            loaded.extend(self.detached(|store| store.read_batch(keys)).await?);
        }
        Ok(loaded)
    }

    async fn save(&self, shop: &ShopId, profiles: Vec<(ShopperKey, Stored)>) -> Result<()> {
        let write = |(shopper, stored)| async move {
            let key = self.key(shop, shopper)?;
            self.detached(|store| store.write(key, stored)).await
        };
        stream::iter(profiles).map(Ok).try_for_each_concurrent(WRITES_AT_ONCE, write).await
    }

    async fn scan(&self, shop: &ShopId, part: u16) -> Result<Vec<(ShopperKey, Profile)>> {
        self.blank_revived(shop, part).await?;
        let found = self.query(shop, part, None).await?;
        Ok(found.into_iter().map(|(shopper, stored)| (shopper, stored.profile)).collect())
    }

    async fn begin_clearing(&self, shop: &ShopId) -> Result<()> {
        let key = self.clearing_key(shop)?;
        self.detached(|store| store.mark_cleared(key, Time::now())).await
    }
}

fn bins(profile: &Profile) -> [Bin; 2] {
    let mut history = profile.encode();
    let rest = history.split_off(history_length(&history));
    [Bin::new(HISTORY, Value::Blob(history)), Bin::new(REST, Value::Blob(rest))]
}

fn blob<'a>(record: &'a Record, bin: &str) -> &'a [u8] {
    if let Some(Value::Blob(bytes)) = record.bins.get(bin) { bytes } else { &[] }
}

fn profile(record: &Record) -> Result<Profile> {
    decode_profile(&[blob(record, HISTORY), blob(record, REST)].concat())
}

fn shopper(record: &Record) -> Option<ShopperKey> {
    let Value::Blob(bytes) = record.key.as_ref()?.user_key()? else { return None };
    bytes.as_slice().try_into().ok().map(ShopperKey)
}

fn policy_with_timeout(timeout: Duration) -> BasePolicy {
    // To the client, 0 means no limit.
    let millis = timeout.as_millis().clamp(1, u32::MAX.into()) as u32;
    BasePolicy { socket_timeout: millis, total_timeout: millis, ..Default::default() }
}

fn tls(ca_file: &Path) -> Result<TlsPolicy> {
    let refuse = |error: &dyn std::fmt::Display| misconfigured(format!("{}: {error}", ca_file.display()));
    let mut roots = rustls::RootCertStore::empty();
    for certificate in CertificateDer::pem_file_iter(ca_file).map_err(|error| refuse(&error))? {
        roots.add(certificate.map_err(|error| refuse(&error))?).map_err(|error| refuse(&error))?;
    }
    let builder =
        rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().map_err(Error::internal)?;
    Ok(TlsPolicy::new(builder.with_root_certificates(roots).with_no_client_auth()))
}

fn misconfigured(why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the Aerospike settings are wrong: {why}"))
}

fn store_error(error: &aerospike::Error) -> Error {
    if error.matches(&[ResultCode::GenerationError, ResultCode::KeyExistsError, ResultCode::KeyNotFoundError])
    {
        return Error::unavailable("a profile has changed since it was loaded");
    }
    Error::unavailable(format!("Aerospike is unavailable: {error}"))
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ErrorKind;
    use vitrine_testing::needs;

    use super::*;

    async fn connect(hosts: String) -> AerospikeProfiles {
        let settings =
            AerospikeSettings { hosts, read_timeout: Duration::from_secs(3), ..Default::default() };
        AerospikeProfiles::connect(&settings).await.unwrap()
    }

    #[needs("VITRINE_TEST_AEROSPIKE")]
    #[tokio::test]
    async fn keeps_the_contract() {
        let store = connect(std::env::var("VITRINE_TEST_AEROSPIKE").unwrap()).await;
        super::super::contract::check(&store, &format!("t{}", Time::now().0)).await;
    }

    #[needs("VITRINE_TEST_AEROSPIKE")]
    #[tokio::test]
    async fn a_write_from_a_stale_load_is_refused() {
        let store = connect(std::env::var("VITRINE_TEST_AEROSPIKE").unwrap()).await;
        let shop = format!("stale{}", Time::now().0).parse().unwrap();
        let shopper = ShopperKey([1; 16]);
        let save = async |generation, erased_at: Option<i64>| {
            let profile = Profile { erased_at: erased_at.map(Time), ..Profile::default() };
            store.save(&shop, vec![(shopper, Stored { profile, generation })]).await
        };
        save(0, Some(1)).await.unwrap();
        save(1, Some(2)).await.unwrap();

        for (generation, erased_at) in [(0, Some(3)), (1, Some(3)), (1, None)] {
            assert!(save(generation, erased_at).await.unwrap_err().message.contains("has changed"));
        }
        assert_eq!(store.load(&shop, &[shopper]).await.unwrap()[0].profile.erased_at, Some(Time(2)));
    }

    #[needs("VITRINE_TEST_AEROSPIKE")]
    #[tokio::test]
    async fn a_scan_blanks_only_what_was_written_before_the_shop_was_cleared() {
        let store = connect(std::env::var("VITRINE_TEST_AEROSPIKE").unwrap()).await;
        let shop = format!("revived{}", Time::now().0).parse().unwrap();
        let shopper = ShopperKey([1; 16]);
        let profiles = vec![(shopper, Profile { erased_at: Some(Time(1)), ..Profile::default() })];
        let scan = || crate::bulk::scan(&store, &shop).try_concat();
        crate::bulk::clear(&store, &shop).await.unwrap();
        crate::bulk::put(&store, &shop, profiles.clone()).await.unwrap();
        assert_eq!(scan().await.unwrap(), profiles);

        let later = Time::now() + 2 * CLOCK_MARGIN;
        store.clone().mark_cleared(store.clearing_key(&shop).unwrap(), later).await.unwrap();
        assert_eq!(scan().await.unwrap(), []);
        let blank = store.load(&shop, &[shopper]).await.unwrap().remove(0);
        assert_eq!(blank, Stored { profile: Profile::default(), generation: 2 });
    }

    #[tokio::test]
    async fn starts_without_a_server_and_takes_nobody_for_a_new_shopper() {
        let not_listening = tokio::net::TcpSocket::new_v4().unwrap();
        not_listening.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let store = connect(not_listening.local_addr().unwrap().to_string()).await;
        let shop = ShopId::default();
        let shoppers = [ShopperKey([1; 16]), ShopperKey([2; 16])];
        assert_eq!(store.history(&shop, shoppers[0]).await.unwrap_err().kind, ErrorKind::Unavailable);
        assert_eq!(store.load(&shop, &shoppers).await.unwrap_err().kind, ErrorKind::Unavailable);
        assert_eq!(store.scan(&shop, 0).await.unwrap_err().kind, ErrorKind::Unavailable);
    }
}
