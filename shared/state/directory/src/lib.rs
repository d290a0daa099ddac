//! The shops of a deployment, its keys and its secret, which every role follows from the settings log.

pub mod attribution;
mod history;
mod integrations;
mod keys;
mod merchandising;
pub mod restore;
mod shops;
mod state;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use arc_swap::ArcSwap;
use parking_lot::Mutex;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{Error, Result, ShopId, ShopperId, ShopperKey};
use vitrine_log::{Decoded, Log, Positions, Progress, Topic, follow};
use vitrine_runtime::changes::ChangeLog;
use vitrine_runtime::{Tasks, retry_forever};

pub use crate::integrations::{IntegrationChange, Integrations};
pub use crate::merchandising::{Edit, check_merchandising};
pub use crate::state::Deletion;
use crate::state::{Change, State};

type DeletionListener = Box<dyn Fn(&ShopId) + Send>;

pub struct Directory {
    replica: Arc<Replica>,
    log: Arc<dyn Log>,
    progress: Progress,
    secret: [u8; 32],
    source_key: u64,
}

struct Replica {
    state: ArcSwap<State>,
    on_deletion: Mutex<Vec<DeletionListener>>,
    changes: Arc<ChangeLog>,
    setup_changes: Arc<ChangeLog>,
}

impl Directory {
    /// Waits for the log, and for a restore to finish. The default shop and the `configured` ones
    /// always exist.
    pub async fn open(
        tasks: &Tasks,
        log: Arc<dyn Log>,
        configured: &BTreeMap<ShopId, ShopSettings>,
    ) -> Arc<Self> {
        let state = ArcSwap::from_pointee(State::new(configured));
        let replica = Arc::new(Replica {
            state,
            on_deletion: Mutex::default(),
            changes: Arc::default(),
            setup_changes: Arc::default(),
        });
        let followed = replica.clone();
        let start = Positions::default();
        let progress =
            follow(tasks, log.clone(), Topic::Settings, start, move |changes, _| followed.apply(changes));
        let secret =
            retry_forever("reading the settings log", || agree_on_secret(&progress, &replica.state)).await;
        let derived = blake3::derive_key("Vitrine source key", &secret);
        let source_key = u64::from_le_bytes(std::array::from_fn(|index| derived[index]));
        Arc::new(Self { replica, log, progress, secret, source_key })
    }

    /// Returns once every change acknowledged so far holds in this process.
    pub async fn catch_up(&self) -> Result<()> {
        self.progress.catch_up().await
    }

    /// Fails if the deployment's logs are known to refuse new data.
    pub async fn check_writable(&self) -> Result<()> {
        self.log.check_writable().await
    }

    /// Returns the change log that notes each new revision of a shop's merchandising.
    pub fn changes(&self) -> Arc<ChangeLog> {
        self.replica.changes.clone()
    }

    /// Returns a value that is equal for deployments that hash shoppers the same way, as a restored one and
    /// its original do.
    pub fn fingerprint(&self) -> [u8; 32] {
        blake3::derive_key("Vitrine deployment fingerprint", &self.secret)
    }

    /// Returns the key under which every replica hashes callers' networks.
    pub fn source_key(&self) -> u64 {
        self.source_key
    }

    /// Proposes where profiles are kept, and returns the first proposal that any replica has made.
    pub async fn claim_profiles(&self, home: &str) -> Result<String> {
        let claimed = || self.replica.state.load().profile_home.clone();
        if claimed().is_none() {
            self.write([Change::ProfileHome(home.into())]).await?;
        }
        claimed().ok_or_else(|| Error::internal("the claim was not read back"))
    }

    /// Hashes a shopper's id. An e-mail address names the same user in any letter case.
    pub fn shopper_key(&self, shop: &ShopId, shopper: &ShopperId) -> ShopperKey {
        match shopper {
            ShopperId::Visitor(id) | ShopperId::UnprovenVisitor(id) => self.hash(shop, "visitor", id),
            ShopperId::User(id) if id.contains('@') => self.hash(shop, "user", &id.to_lowercase()),
            ShopperId::User(id) => self.hash(shop, "user", id),
        }
    }

    /// Returns the key of the buyer of a guest's order. No request can name this shopper.
    pub fn guest_key(&self, shop: &ShopId, order_id: &str) -> ShopperKey {
        self.hash(shop, "guest", order_id)
    }

    /// Returns the text by which exports name an order. Order ids are easy to guess, so their plain hash would
    /// tell whose rows these are.
    pub fn order_pseudonym(&self, shop: &ShopId, order: u64) -> String {
        self.hash(shop, "order", &order.to_string()).pseudonym()
    }

    /// The hash covers the shop's generation, so that a new shop cannot reach what a deleted one of its name
    /// left behind.
    fn hash(&self, shop: &ShopId, kind: &str, id: &str) -> ShopperKey {
        let mut text = self.replica.state.load().generation(shop).to_le_bytes().to_vec();
        text.extend([shop.as_str(), kind, id].join("/").bytes());
        let hash = blake3::keyed_hash(&self.secret, &text);
        ShopperKey(std::array::from_fn(|index| hash.as_bytes()[index]))
    }

    async fn current(&self) -> Result<Arc<State>> {
        self.catch_up().await.map(|()| self.replica.state.load_full())
    }

    async fn write(&self, changes: impl IntoIterator<Item = Change>) -> Result<()> {
        self.progress.write(changes.into_iter().map(Change::into_record).collect()).await
    }
}

impl Replica {
    fn apply(&self, changes: Vec<Decoded<Change>>) {
        if changes.is_empty() {
            return;
        }
        let mut state = State::clone(&self.state.load());
        let mut deleted = Vec::new();
        let mut revised = Vec::new();
        let mut set_up = Vec::new();
        for change in changes {
            match &change.value {
                Change::Deletion { shop, .. } => deleted.push(shop.clone()),
                Change::Merchandising(saved) => revised.push(saved.shop.clone()),
                Change::Integration(record) if record.is_setup() => set_up.push(record.shop.clone()),
                _ => {}
            }
            state.apply(change.value);
        }
        self.state.store(Arc::new(state));
        revised.iter().for_each(|shop| self.changes.note(shop, 0));
        set_up.iter().chain(&deleted).for_each(|shop| self.setup_changes.note(shop, 0));
        for listener in self.on_deletion.lock().iter() {
            deleted.iter().for_each(listener);
        }
    }
}

async fn agree_on_secret(progress: &Progress, state: &ArcSwap<State>) -> Result<[u8; 32]> {
    progress.catch_up().await?;
    if state.load().restoring.is_some() {
        return Err(restore::not_finished());
    }
    if state.load().secret.is_none() {
        progress.write(vec![Change::Secret(rand::random()).into_record()]).await?;
    }
    state.load().secret.ok_or_else(|| Error::internal("the secret was not read back"))
}
