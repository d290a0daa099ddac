//! Profiles in the embedded store.

use async_trait::async_trait;
use vitrine_domain::shopper::profile::{History, Profile};
use vitrine_domain::{Error, Result, ShopId, ShopperKey};
use vitrine_log::{Keyspace, Priority, Store, store_error};
use vitrine_records::{Durable, decode_history};
use vitrine_runtime::blocking;

use super::{ProfileStore, Stored, decode_profile, is_worth_keeping};

/// Up to this many reads cost less than a hop to a blocking thread.
const INLINE_READS: usize = 8;

#[derive(Clone)]
pub struct EmbeddedProfiles {
    store: Store,
    profiles: Keyspace,
    is_durable: bool,
}

impl EmbeddedProfiles {
    pub fn open(store: &Store) -> Result<Self> {
        Ok(Self { store: store.clone(), profiles: store.keyspace("profiles")?, is_durable: false })
    }

    /// Syncs each write to disk. A log that is kept elsewhere needs this, since its position survives a power
    /// cut.
    pub fn durable(self) -> Self {
        Self { is_durable: true, ..self }
    }

    fn read(&self, shop: &ShopId, shoppers: &[ShopperKey]) -> Result<Vec<Stored>> {
        let read = |shopper: &ShopperKey| {
            let bytes = self.profiles.get(key(shop, &shopper.0)).map_err(store_error)?;
            let profile = bytes.map(|bytes| decode_profile(&bytes)).transpose()?.unwrap_or_default();
            Ok(Stored { profile, generation: 0 })
        };
        shoppers.iter().map(read).collect()
    }

    fn read_part(&self, shop: &ShopId, part: u16) -> Result<Vec<(ShopperKey, Profile)>> {
        // A part is the first 12 bits of a shopper's key.
        let first = key(shop, &(part << 4).to_be_bytes());
        let last = key(shop, &[(part << 4 | 15).to_be_bytes().as_slice(), &[255; 14]].concat());
        let pairs = self.profiles.range(first..=last).map_err(store_error)?;
        pairs
            .map(|pair| {
                let (key, value) = pair.map_err(store_error)?;
                let shopper =
                    key.last_chunk().ok_or_else(|| Error::internal("a profile's key is too short"))?;
                Ok((ShopperKey(*shopper), decode_profile(&value)?))
            })
            .collect()
    }
}

fn key(shop: &ShopId, rest: &[u8]) -> Vec<u8> {
    [shop.as_str().as_bytes(), b"/", rest].concat()
}

#[async_trait]
impl ProfileStore for EmbeddedProfiles {
    async fn history(&self, shop: &ShopId, shopper: ShopperKey) -> Result<History> {
        let bytes = self.profiles.get(key(shop, &shopper.0)).map_err(store_error)?;
        bytes.map_or_else(|| Ok(History::default()), |bytes| decode_history(&bytes))
    }

    async fn load(&self, shop: &ShopId, shoppers: &[ShopperKey]) -> Result<Vec<Stored>> {
        if shoppers.len() <= INLINE_READS {
            return self.read(shop, shoppers);
        }
        let store = self.clone();
        let shop = shop.clone();
        let shoppers = shoppers.to_vec();
        blocking(move || store.read(&shop, &shoppers)).await
    }

    /// Beside the embedded log it needs no fsync: what a power cut takes is folded again from the log.
    async fn save(&self, shop: &ShopId, profiles: Vec<(ShopperKey, Stored)>) -> Result<()> {
        let Self { store, profiles: keyspace, is_durable } = self.clone();
        let shop = shop.clone();
        blocking(move || {
            store.check_space(Priority::Urgent)?;
            let mut batch = store.batch();
            for (shopper, Stored { profile, .. }) in profiles {
                if is_worth_keeping(&profile) {
                    batch.insert(&keyspace, key(&shop, &shopper.0), profile.encode());
                } else {
                    batch.remove(&keyspace, key(&shop, &shopper.0));
                }
            }
            batch.commit().map_err(store_error)?;
            if is_durable { store.sync() } else { Ok(()) }
        })
        .await
    }

    async fn scan(&self, shop: &ShopId, part: u16) -> Result<Vec<(ShopperKey, Profile)>> {
        let store = self.clone();
        let shop = shop.clone();
        blocking(move || store.read_part(&shop, part)).await
    }

    /// Scans all the shops in one blocking task, since most have nothing in a part.
    async fn scan_each(&self, shops: &[ShopId], part: u16) -> Result<Vec<Vec<(ShopperKey, Profile)>>> {
        let store = self.clone();
        let shops = shops.to_vec();
        blocking(move || shops.iter().map(|shop| store.read_part(shop, part)).collect()).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn keeps_the_contract() {
        let folder = tempfile::tempdir().unwrap();
        let store = EmbeddedProfiles::open(&Store::open(folder.path()).unwrap()).unwrap();
        super::super::contract::check(&store, "shop").await;
    }
}
