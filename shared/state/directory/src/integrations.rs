//! How each shop's data arrives: the feeds and collectors that admins have set up, and when webhooks last came.

use std::collections::BTreeMap;
use std::sync::Arc;

use vitrine_api::feeds::FeedSetup;
use vitrine_domain::catalog::collect::CollectorSettings;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::shop::shopify::WebhookKind;
use vitrine_domain::{Result, ShopId, Time, limits};
use vitrine_log::Record;
use vitrine_records::{message, oneof};
use vitrine_runtime::changes::ChangeLog;

use crate::Directory;
use crate::state::{Change, State};

/// A shop may have this many feeds from its admins, and as many collectors.
const MAX_SETUPS: usize = 50;
const SETUP_BYTES: usize = 64 << 10;

#[derive(Clone, Default)]
pub struct Integrations {
    generation: u64,
    pub feeds: BTreeMap<String, FeedSetup>,
    pub collectors: BTreeMap<String, CollectorSettings>,
    pub webhooks: BTreeMap<WebhookKind, Time>,
}

pub struct IntegrationRecord {
    pub shop: ShopId,
    /// The shop's generation, so that a save during a deletion never reaches the next shop of that name.
    generation: u64,
    change: IntegrationChange,
}

/// Followers do not see a record's deletion, so a feed or a collector is deleted by a change without a setup.
pub enum IntegrationChange {
    Feed { name: String, setup: Option<Box<FeedSetup>> },
    Collector { name: String, setup: Option<Box<CollectorSettings>> },
    Webhook { kind: WebhookKind, at: Time },
}

message!(IntegrationRecord => IntegrationRecord { shop, generation, change });
oneof!(IntegrationChange => integration_record::Change {
    Feed { name, setup } in FeedChange,
    Collector { name, setup } in CollectorChange,
    Webhook { kind, at } in WebhookArrival,
});

pub fn key_prefix(shop: &ShopId) -> String {
    format!("integration/{shop}/")
}

impl IntegrationRecord {
    pub fn key(&self) -> String {
        let (kind, name) = match &self.change {
            IntegrationChange::Feed { name, .. } => ("feed", name.as_str()),
            IntegrationChange::Collector { name, .. } => ("collector", name.as_str()),
            IntegrationChange::Webhook { kind, .. } => ("webhook", kind.name()),
        };
        format!("{}{}/{kind}/{name}", key_prefix(&self.shop), self.generation)
    }

    pub fn is_setup(&self) -> bool {
        !matches!(self.change, IntegrationChange::Webhook { .. })
    }
}

impl Integrations {
    fn apply(&mut self, change: IntegrationChange) {
        match change {
            IntegrationChange::Feed { name, setup } => set(&mut self.feeds, name, setup),
            IntegrationChange::Collector { name, setup } => set(&mut self.collectors, name, setup),
            IntegrationChange::Webhook { kind, at } => _ = self.webhooks.insert(kind, at),
        }
    }

    fn check_room_for(&self, change: &IntegrationChange) -> Result<()> {
        match change {
            IntegrationChange::Feed { name, setup: Some(_) } if !self.feeds.contains_key(name) => {
                limits::at_most("the list of feeds", self.feeds.len() + 1, MAX_SETUPS)
            }
            IntegrationChange::Collector { name, setup: Some(_) } if !self.collectors.contains_key(name) => {
                limits::at_most("the list of collectors", self.collectors.len() + 1, MAX_SETUPS)
            }
            _ => Ok(()),
        }
    }
}

fn set<T>(setups: &mut BTreeMap<String, T>, name: String, setup: Option<Box<T>>) {
    match setup {
        Some(setup) => setups.insert(name, *setup),
        None => setups.remove(&name),
    };
}

impl State {
    pub fn apply_integration(&mut self, IntegrationRecord { shop, generation, change }: IntegrationRecord) {
        self.drop_integrations_before(&shop, generation);
        let known = self.integrations.get(&shop).map_or(0, |known| known.generation);
        if generation < known.max(self.generation(&shop)) {
            return;
        }
        let is_collector = matches!(change, IntegrationChange::Collector { .. });
        let integrations = Arc::make_mut(self.integrations.entry(shop.clone()).or_default());
        integrations.generation = generation;
        integrations.apply(change);
        if is_collector {
            let of_file = self.configured.get(&shop).unwrap_or(&self.default_settings);
            let mut collectors = integrations.collectors.clone();
            // The settings file wins where both have a name.
            collectors.extend(of_file.collectors.clone());
            let settings = ShopSettings { collectors, ..ShopSettings::clone(of_file) };
            self.with_collectors.insert(shop, settings.into());
        }
    }

    pub fn drop_integrations_before(&mut self, shop: &ShopId, generation: u64) {
        if self.integrations.get(shop).is_some_and(|known| known.generation < generation) {
            self.integrations.remove(shop);
            self.with_collectors.remove(shop);
        }
    }
}

impl Directory {
    pub fn integrations(&self, shop: &ShopId) -> Arc<Integrations> {
        self.replica.state.load().integrations.get(shop).cloned().unwrap_or_default()
    }

    /// Returns the change log that notes each shop whose feeds or collectors may have changed.
    pub fn setup_changes(&self) -> Arc<ChangeLog> {
        self.replica.setup_changes.clone()
    }

    /// Saves a change that its caller has checked, and returns once it holds in this process.
    pub async fn change_integration(&self, shop: &ShopId, change: IntegrationChange) -> Result<()> {
        let generation = self.current().await?.generation(shop);
        self.shop(shop)?;
        self.integrations(shop).check_room_for(&change)?;
        let record = IntegrationRecord { shop: shop.clone(), generation, change };
        let record: Record = Change::Integration(record).into_record();
        limits::at_most("the setup, in bytes,", record.payload.len(), SETUP_BYTES)?;
        self.progress.write(vec![record]).await
    }
}
