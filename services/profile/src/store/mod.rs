//! Where profiles are kept.

#[cfg(feature = "cluster")]
mod aerospike;
#[cfg(test)]
mod contract;
mod embedded;

use async_trait::async_trait;
use vitrine_domain::shopper::profile::{History, Profile};
use vitrine_domain::{ErrorKind, Result, ShopId, ShopperKey};
use vitrine_records::Durable;

#[cfg(feature = "cluster")]
pub use self::aerospike::{AerospikeProfiles, AerospikeSettings};
pub use self::embedded::EmbeddedProfiles;

/// A shop's profiles are spread evenly over this many parts, so any one part is a fair sample.
pub const PARTS: u16 = 4_096;

pub type Profiles = Vec<(ShopperKey, Profile)>;

/// A profile as it was loaded. An unknown shopper has the empty one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Stored {
    pub profile: Profile,
    /// Lets a store that several processes write notice a write that came in between.
    pub generation: u32,
}

#[async_trait]
pub trait ProfileStore: Send + Sync {
    async fn history(&self, shop: &ShopId, shopper: ShopperKey) -> Result<History>;

    /// Returns one profile for each shopper, in order.
    async fn load(&self, shop: &ShopId, shoppers: &[ShopperKey]) -> Result<Vec<Stored>>;

    /// Writes loaded profiles back, and deletes those with nothing left to keep. After an error, any of
    /// them may or may not have been written.
    async fn save(&self, shop: &ShopId, profiles: Vec<(ShopperKey, Stored)>) -> Result<()>;

    /// The profiles of one of the [`PARTS`].
    async fn scan(&self, shop: &ShopId, part: u16) -> Result<Vec<(ShopperKey, Profile)>>;

    /// One part of each shop's profiles, in order.
    async fn scan_each(&self, shops: &[ShopId], part: u16) -> Result<Vec<Vec<(ShopperKey, Profile)>>> {
        let mut parts = Vec::with_capacity(shops.len());
        for shop in shops {
            parts.push(self.scan(shop, part).await?);
        }
        Ok(parts)
    }

    /// Says that all the shop's profiles are about to be removed, for a store that can revive those
    /// that it has deleted before.
    async fn begin_clearing(&self, _: &ShopId) -> Result<()> {
        Ok(())
    }
}

/// Stores the profiles in place of any that their shoppers have.
pub async fn put(store: &dyn ProfileStore, shop: &ShopId, profiles: Profiles) -> Result<()> {
    update(store, shop, profiles, |profile, new| *profile = new).await
}

/// Loads each item's profile, changes it and saves it. No shopper may be named twice.
pub(crate) async fn update<T>(
    store: &dyn ProfileStore,
    shop: &ShopId,
    items: Vec<(ShopperKey, T)>,
    mut change: impl FnMut(&mut Profile, T),
) -> Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    let shoppers: Vec<ShopperKey> = items.iter().map(|(shopper, _)| *shopper).collect();
    let mut changed = Vec::with_capacity(items.len());
    for ((shopper, item), mut stored) in items.into_iter().zip(store.load(shop, &shoppers).await?) {
        change(&mut stored.profile, item);
        changed.push((shopper, stored));
    }
    store.save(shop, changed).await
}

fn is_worth_keeping(profile: &Profile) -> bool {
    profile.history != History::default()
        || !profile.engagement.is_empty()
        || !profile.seen_events.hashes.is_empty()
        || profile.erased_at.is_some()
        || !profile.browsers.is_empty()
        || !profile.orders.is_empty()
        || profile.order.is_some()
        || profile.newer_record.is_some()
}

/// A damaged profile starts afresh, since waiting for it would stall every shopper of its partition.
fn decode_profile(bytes: &[u8]) -> Result<Profile> {
    Profile::decode(bytes).or_else(|error| {
        if error.kind != ErrorKind::Damaged {
            return Err(error);
        }
        tracing::error!(%error, "starting a profile afresh");
        Ok(Profile::default())
    })
}
