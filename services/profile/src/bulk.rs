//! Work on many profiles that nothing else is writing: those being restored, or of a deleted shop.

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};
use vitrine_domain::event::{EventRecord, Message};
use vitrine_domain::profile::Profile;
use vitrine_domain::{Result, ShopId, ShopperKey, Time};
use vitrine_log::{Decoded, Log, Topic};

use crate::fold::{Effects, Source, fold};
use crate::store::{PARTS, ProfileStore};
use crate::worker::{fold_all, load};

const PARTS_AT_ONCE: usize = 4;

pub type Profiles = Vec<(ShopperKey, Profile)>;

/// All the shop's profiles, a part at a time.
pub fn scan<'a>(store: &'a dyn ProfileStore, shop: &'a ShopId) -> BoxStream<'a, Result<Profiles>> {
    stream::iter(0..PARTS).map(move |part| store.scan(shop, part)).buffered(PARTS_AT_ONCE).boxed()
}

pub async fn put(store: &dyn ProfileStore, shop: &ShopId, profiles: Profiles) -> Result<()> {
    update(store, shop, profiles, |profile, new| *profile = new).await
}

/// Removes the shop's erasure ledger too.
pub async fn clear(store: &dyn ProfileStore, shop: &ShopId) -> Result<()> {
    store.begin_clearing(shop).await?;
    scan(store, shop).try_for_each(|part| remove(store, shop, part)).await
}

/// The time tells the store that they have not expired, and so must never come back.
pub(crate) async fn remove(store: &dyn ProfileStore, shop: &ShopId, profiles: Profiles) -> Result<()> {
    let emptied = Profile { touched_at: Time::now(), ..Profile::default() };
    update(store, shop, profiles, |profile, _| *profile = emptied.clone()).await
}

/// Folds records of another deployment's log, whose facts are already counted. The transfers that
/// they cause go to `log`, and one that was among the records as well counts once, by its receipt.
pub async fn refold(store: &dyn ProfileStore, log: &dyn Log, records: &[Decoded<EventRecord>]) -> Result<()> {
    let folded = fold_all(records, load(store, records).await?, log.partitions(Topic::Events));
    log.append(Topic::Events, folded.transfers).await?;
    for (shop, profiles) in folded.changed {
        store.save(&shop, profiles).await?;
    }
    Ok(())
}

/// Puts the profiles that the records name at the start of a new log.
pub async fn rewind(store: &dyn ProfileStore, records: &[Decoded<EventRecord>]) -> Result<()> {
    for (shop, mut profiles) in load(store, records).await? {
        profiles.retain(|_, stored| std::mem::take(&mut stored.profile.next_offset) > 0);
        store.save(&shop, profiles.into_iter().collect()).await?;
    }
    Ok(())
}

/// Carries out the erasures that the profiles do not know of yet.
pub async fn erase(store: &dyn ProfileStore, shop: &ShopId, ledger: Vec<(ShopperKey, Time)>) -> Result<()> {
    let erase = |profile: &mut Profile, arrived: Time| {
        if profile.erased_at < Some(arrived) {
            let source = Source { partition: 0, offset: 0, arrived };
            fold(profile, &Message::Erase, source, &mut Effects::default());
        }
    };
    update(store, shop, ledger, erase).await
}

async fn update<T>(
    store: &dyn ProfileStore,
    shop: &ShopId,
    items: Vec<(ShopperKey, T)>,
    change: impl Fn(&mut Profile, T),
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
