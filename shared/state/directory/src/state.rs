//! The records of the settings log, and what they add up to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use vitrine_domain::merchandising::{Merchandising, ResolvedDocument};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::shop::access::{Key, Scope};
use vitrine_domain::{ShopId, Time};
use vitrine_log::Record;
use vitrine_records::{Durable, durable, message, oneof, wrapped};

use crate::history::{History, SavedRevision, is_dropped_by};
use crate::integrations::{IntegrationRecord, Integrations};

pub const RESTORE_KEY: &str = "restore";
pub const PROFILE_HOME_KEYS: &str = "profile-home/";

pub enum Change {
    /// The deployment's secret. The first one in the log wins.
    Secret([u8; 32]),
    Shop {
        shop: ShopId,
        exists: bool,
    },
    Deletion {
        shop: ShopId,
        deletion: Deletion,
    },
    Key(StoredKey),
    /// A key's expiry. The earliest wins, so that a rotation cannot undo a revocation, which is an expiry at
    /// time 0.
    KeyEnds {
        id: String,
        at: Time,
    },
    /// The backup that is being restored.
    Restore(Option<u64>),
    /// Where a mesh keeps its profiles. The first such record in the log wins.
    ProfileHome(String),
    AttributionKey {
        shop: ShopId,
        rotation: Rotation,
    },
    Merchandising(Arc<SavedRevision>),
    Integration(IntegrationRecord),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Deletion {
    /// How many times a shop of this name has been deleted, this time included.
    pub generation: u64,
    pub finished: bool,
    /// Events that arrived before this are the deleted shop's. Format 1 does not say.
    pub finished_at: Option<Time>,
}

#[derive(Clone)]
pub struct StoredKey {
    pub key: Key,
    pub digest: [u8; 32],
    /// The shop's generation, so that a key issued during a deletion never opens the next shop of that name.
    pub generation: u64,
}

pub type RootKey = [u8; 32];

/// A shop's latest rotation of its attribution key. Before the first, the root key comes from the
/// deployment's secret.
#[derive(Clone, Copy)]
pub struct Rotation {
    pub root: RootKey,
    pub previous: RootKey,
    pub at: Time,
}

message!(Rotation => Rotation { root, previous, at });

durable!(Change => SettingsRecord);
wrapped!(Change => SettingsRecord { change });
oneof!(Change => settings_record::Change {
    Secret(secret),
    Shop { shop, exists } in ShopChange,
    Deletion { shop, deletion } in DeletionChange,
    Key(key),
    KeyEnds { id, at } in KeyEnd,
    Restore(backup) in RestoreMark,
    ProfileHome(home),
    AttributionKey { shop, rotation } in AttributionKeyChange,
    Merchandising(saved),
    Integration(record),
});
message!(Deletion => Deletion { generation, finished, finished_at });
message!(StoredKey => StoredKey { key, digest, generation });

impl Change {
    /// Encodes the change as a keyed record. Compaction keeps the latest record of each key.
    pub fn into_record(self) -> Record {
        let key = match &self {
            Self::Secret(_) => format!("secret/{}", rand::random::<u64>()),
            Self::Shop { shop, .. } => format!("shop/{shop}"),
            Self::Deletion { shop, .. } => format!("deletion/{shop}"),
            Self::Key(stored) => key_record(&stored.key.id),
            Self::KeyEnds { id, at } => format!("key-ends/{id}/{}", at.0),
            Self::Restore(_) => RESTORE_KEY.into(),
            Self::ProfileHome(_) => format!("{PROFILE_HOME_KEYS}{}", rand::random::<u64>()),
            Self::AttributionKey { shop, .. } => format!("attribution-key/{shop}"),
            Self::Merchandising(saved) => saved.key(),
            Self::Integration(record) => record.key(),
        };
        Record::keyed(key, &self)
    }
}

fn key_record(id: &str) -> String {
    format!("key/{id}")
}

/// Returns the records that revoke a key. Followers do not see deletions, so the key's expiry comes first.
pub fn revocation(id: &str) -> [Record; 2] {
    [Change::KeyEnds { id: id.into(), at: Time(0) }.into_record(), Record::deletion(key_record(id))]
}

#[derive(Clone, Default)]
pub struct State {
    pub secret: Option<[u8; 32]>,
    /// The shops of the settings file, which exist whatever the log says.
    pub configured: BTreeMap<ShopId, Arc<ShopSettings>>,
    pub created: BTreeSet<ShopId>,
    pub deletions: BTreeMap<ShopId, Deletion>,
    /// The API keys, by the digest of their secret.
    pub keys: BTreeMap<[u8; 32], StoredKey>,
    pub has_had_keys: bool,
    pub attribution_keys: BTreeMap<ShopId, Rotation>,
    pub histories: BTreeMap<ShopId, History>,
    pub integrations: BTreeMap<ShopId, Arc<Integrations>>,
    /// The settings of each shop whose admins have set up collectors, with those among them.
    pub with_collectors: BTreeMap<ShopId, Arc<ShopSettings>>,
    pub restoring: Option<u64>,
    pub profile_home: Option<String>,
    /// The settings of the shops that are not configured.
    pub default_settings: Arc<ShopSettings>,
}

impl State {
    pub fn new(configured: &BTreeMap<ShopId, ShopSettings>) -> Self {
        let mut shops = BTreeMap::from([(ShopId::default(), Arc::default())]);
        shops.extend(configured.iter().map(|(shop, settings)| (shop.clone(), Arc::new(settings.clone()))));
        Self { configured: shops, ..Self::default() }
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Secret(secret) => self.secret = self.secret.or(Some(secret)),
            Change::Shop { shop, exists: true } => drop(self.created.insert(shop)),
            Change::Shop { shop, exists: false } => drop(self.created.remove(&shop)),
            Change::Deletion { shop, deletion } => {
                self.histories
                    .retain(|owner, history| *owner != shop || history.generation >= deletion.generation);
                self.drop_integrations_before(&shop, deletion.generation);
                self.deletions.insert(shop, deletion);
            }
            Change::Merchandising(saved) => self.apply_revision(saved),
            Change::Integration(record) => self.apply_integration(record),
            Change::Key(stored) => {
                self.has_had_keys = true;
                self.keys.insert(stored.digest, stored);
            }
            Change::KeyEnds { id, at } => {
                self.has_had_keys = true;
                for key in self.keys.values_mut().map(|stored| &mut stored.key).filter(|key| key.id == id) {
                    key.expires_at = Some(key.expires_at.map_or(at, |earlier| earlier.min(at)));
                }
                self.keys.retain(|_, stored| stored.key.expires_at != Some(Time(0)));
            }
            Change::Restore(backup) => self.restoring = backup,
            Change::ProfileHome(home) => self.profile_home = self.profile_home.take().or(Some(home)),
            Change::AttributionKey { shop, rotation } => _ = self.attribution_keys.insert(shop, rotation),
        }
    }

    /// Applies a revision unless it is outdated. Numbers may have gaps, where compaction has dropped old
    /// revisions.
    fn apply_revision(&mut self, saved: Arc<SavedRevision>) {
        let shop = &saved.shop;
        let number = saved.revision.number;
        let current = self
            .histories
            .get(shop)
            .map_or((0, 0), |history| (history.generation, history.resolved.revision));
        if (saved.generation, number) <= current || saved.generation < self.generation(shop) {
            return;
        }
        let settings = self.configured.get(shop).unwrap_or(&self.default_settings);
        let Ok(resolved) = Merchandising::decode(&saved.document)
            .and_then(|it| ResolvedDocument::in_shop(number, it, settings))
        else {
            return tracing::error!(%shop, number, "a merchandising revision cannot be read, and is left out");
        };
        let history = self.histories.entry(shop.clone()).or_default();
        history.revisions.retain(|old| old.generation == saved.generation && !is_dropped_by(number, old));
        history.generation = saved.generation;
        history.resolved = Arc::new(resolved);
        history.revisions.push(saved);
    }

    pub fn shop(&self, shop: &ShopId) -> Option<&Arc<ShopSettings>> {
        let settings =
            self.configured.get(shop).or_else(|| self.created.get(shop).map(|_| &self.default_settings));
        let settings = settings.map(|of_file| self.with_collectors.get(shop).unwrap_or(of_file));
        settings.filter(|_| !self.is_being_deleted(shop))
    }

    pub fn is_being_deleted(&self, shop: &ShopId) -> bool {
        self.deletions.get(shop).is_some_and(|deletion| !deletion.finished)
    }

    pub fn generation(&self, shop: &ShopId) -> u64 {
        self.deletions.get(shop).map_or(0, |deletion| deletion.generation)
    }

    pub fn generation_of(&self, scope: &Scope) -> u64 {
        if let Scope::Shop(shop) = scope { self.generation(shop) } else { 0 }
    }

    pub fn is_live(&self, stored: &StoredKey, now: Time) -> bool {
        stored.key.expires_at.is_none_or(|expiry| now < expiry)
            && stored.generation == self.generation_of(&stored.key.scope)
    }
}
