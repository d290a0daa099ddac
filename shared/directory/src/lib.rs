//! The shops of a deployment and its secret, which every role follows from the settings log.

use std::collections::BTreeMap;
use std::sync::Arc;

use arc_swap::ArcSwap;
use serde::{Deserialize, Serialize};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{Error, Result, ShopId, ShopperId, ShopperKey};
use vitrine_log::{Decoded, Log, Positions, Progress, Record, Topic, follow};
use vitrine_tasks::{Tasks, persist};

#[derive(Serialize, Deserialize)]
enum Change {
    /// The first in the log counts. Each has its own record key, so compaction keeps it.
    Secret([u8; 32]),
    Shop(ShopId),
}

#[derive(Clone)]
struct State {
    secret: Option<[u8; 32]>,
    shops: BTreeMap<ShopId, Arc<ShopSettings>>,
}

pub struct Directory {
    state: Arc<ArcSwap<State>>,
    progress: Progress,
    secret: [u8; 32],
}

impl Directory {
    /// Waits for the log. The default shop and the `configured` ones always exist.
    pub async fn open(
        tasks: &Tasks,
        log: Arc<dyn Log>,
        configured: &BTreeMap<ShopId, ShopSettings>,
    ) -> Arc<Self> {
        let mut shops = BTreeMap::from([(ShopId::default(), Arc::default())]);
        shops.extend(configured.iter().map(|(shop, settings)| (shop.clone(), Arc::new(settings.clone()))));
        let state = Arc::new(ArcSwap::from_pointee(State { secret: None, shops }));
        let followed = state.clone();
        let progress = follow(tasks, log, (Topic::Settings, Positions::default()), move |changes, _| {
            if !changes.is_empty() {
                followed.store(Arc::new(State::clone(&followed.load()).with(changes)));
            }
        });
        let secret = persist("reading the settings log", || agree_on_secret(&progress, &state)).await;
        Arc::new(Self { state, progress, secret })
    }

    pub fn shops(&self) -> Vec<ShopId> {
        self.state.load().shops.keys().cloned().collect()
    }

    pub fn shop(&self, shop: &ShopId) -> Result<Arc<ShopSettings>> {
        let settings = self.state.load().shops.get(shop).cloned();
        settings.ok_or_else(|| Error::not_found(format!("there is no shop called \"{shop}\"")))
    }

    pub async fn create_if_new(&self, shop: &ShopId) -> Result<()> {
        if self.shop(shop).is_ok() {
            return Ok(());
        }
        self.progress.write(vec![Record::keyed(format!("shop/{shop}"), &Change::Shop(shop.clone()))]).await
    }

    /// An e-mail address names the same user in any letter case.
    pub fn shopper_key(&self, shop: &ShopId, shopper: &ShopperId) -> ShopperKey {
        match shopper {
            ShopperId::Visitor(id) => self.hash(shop, "visitor", id),
            ShopperId::User(id) if id.contains('@') => self.hash(shop, "user", &id.to_lowercase()),
            ShopperId::User(id) => self.hash(shop, "user", id),
        }
    }

    /// The buyer of a guest's order. No request can name this shopper.
    pub fn guest_key(&self, shop: &ShopId, order_id: &str) -> ShopperKey {
        self.hash(shop, "guest", order_id)
    }

    fn hash(&self, shop: &ShopId, kind: &str, id: &str) -> ShopperKey {
        let hash = blake3::keyed_hash(&self.secret, [shop.as_str(), kind, id].join("/").as_bytes());
        ShopperKey(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

impl State {
    fn with(mut self, changes: Vec<Decoded<Change>>) -> Self {
        for change in changes {
            match change.value {
                Change::Secret(secret) => self.secret = self.secret.or(Some(secret)),
                Change::Shop(shop) => drop(self.shops.entry(shop).or_default()),
            }
        }
        self
    }
}

async fn agree_on_secret(progress: &Progress, state: &ArcSwap<State>) -> Result<[u8; 32]> {
    progress.catch_up().await?;
    if state.load().secret.is_none() {
        let key = format!("secret/{}", rand::random::<u64>());
        progress.write(vec![Record::keyed(key, &Change::Secret(rand::random()))]).await?;
    }
    state.load().secret.ok_or_else(|| Error::internal("the secret was not read back"))
}
