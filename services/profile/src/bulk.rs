//! Work on many profiles that nothing else is writing: those being restored, or of a deleted shop.

use foldhash::HashSet;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};
use vitrine_domain::shopper::message::{EventRecord, Message};
use vitrine_domain::shopper::profile::Profile;
use vitrine_domain::{Result, ShopId, ShopperKey, Time};
use vitrine_log::{Decoded, Log, Topic};

use crate::fold::{Archive, Effects, LogPosition, fold};
use crate::store::{PARTS, ProfileStore, update};
pub use crate::store::{Profiles, put};
use crate::worker::{fold_all, load};
use crate::{archive, publish};

const PARTS_AT_ONCE: usize = 4;

/// Streams all the shop's profiles, a part at a time.
pub fn scan<'a>(store: &'a dyn ProfileStore, shop: &'a ShopId) -> BoxStream<'a, Result<Profiles>> {
    stream::iter(0..PARTS).map(move |part| store.scan(shop, part)).buffered(PARTS_AT_ONCE).boxed()
}

/// Removes all the shop's profiles, and with them its record of erasures.
pub async fn clear(store: &dyn ProfileStore, shop: &ShopId) -> Result<()> {
    store.begin_clearing(shop).await?;
    scan(store, shop).try_for_each(|part| remove(store, shop, part)).await
}

/// Empties the profiles. The fresh time tells the store that they have not expired, and so must never come
/// back.
pub(crate) async fn remove(store: &dyn ProfileStore, shop: &ShopId, profiles: Profiles) -> Result<()> {
    let emptied = Profile { touched_at: Time::now(), ..Profile::default() };
    update(store, shop, profiles, |profile, _| *profile = emptied.clone()).await
}

/// Folds records of another deployment's log, whose facts are already counted. The messages that
/// they cause go to `log`, and one that was among the records as well has its effect once.
pub async fn refold(
    store: &dyn ProfileStore,
    log: &dyn Log,
    records: &[Decoded<EventRecord>],
    is_format_1: bool,
) -> Result<()> {
    // Format 1 counted an order with its event, and the ledger would count it again.
    let mark = |message: &mut Message| {
        if let Message::Order(message) = message {
            message.is_counted = is_format_1 && !message.is_adoption;
        }
    };
    fold_all(records, load(store, records).await?, log.partitions(Topic::Events), mark).save(log, store).await
}

/// Puts the profiles that the records name at the start of a new log.
pub async fn rewind(store: &dyn ProfileStore, records: &[Decoded<EventRecord>]) -> Result<()> {
    for (shop, shoppers) in load(store, records).await? {
        let mut profiles: Vec<_> = shoppers.into_iter().map(|(key, shopper)| (key, shopper.stored)).collect();
        profiles.retain_mut(|(_, stored)| std::mem::take(&mut stored.profile.next_offset) > 0);
        store.save(&shop, profiles).await?;
    }
    Ok(())
}

/// An erasure that has yet to be folded into a profile.
struct Erasure {
    shopper: ShopperKey,
    message: Message,
    arrived: Time,
}

/// Carries out the erasures that the profiles do not know of yet, and those of their browsers. Their orders hear of
/// it through `log`.
pub async fn erase(
    store: &dyn ProfileStore,
    log: &dyn Log,
    shop: &ShopId,
    erasures: Vec<(ShopperKey, Time)>,
) -> Result<()> {
    let mut due: Vec<_> = erasures
        .into_iter()
        .map(|(shopper, arrived)| Erasure { shopper, message: Message::Erase, arrived })
        .collect();
    while !due.is_empty() {
        // Two users may share a browser, and one write must not name a profile twice.
        let mut named = HashSet::default();
        let mut later: Vec<_> = due.extract_if(.., |erasure| !named.insert(erasure.shopper)).collect();
        let mut pages = Vec::new();
        let mut records = Vec::new();
        let erase = |profile: &mut Profile, Erasure { shopper, message, arrived }| {
            if profile.erased_at < Some(arrived) {
                let mut archive = Archive::default();
                let mut effects = Effects::default();
                let position = LogPosition { partition: 0, offset: 0, index: 0, arrived, shopper };
                fold(profile, &mut archive, &message, position, &mut effects);
                pages.extend(archive::changed_pages(shopper, archive, arrived));
                let follow_up = |(shopper, message)| Erasure { shopper, message, arrived };
                let is_erasure = |it: &mut (_, Message)| matches!(it.1, Message::EraseBrowser { .. });
                later.extend(effects.follow_ups.extract_if(.., is_erasure).map(follow_up));
                let partitions = log.partitions(Topic::Events);
                records.extend(publish::event_records(shop, arrived, effects.follow_ups, partitions));
            }
        };
        let by_shopper = due.into_iter().map(|erasure| (erasure.shopper, erasure)).collect();
        update(store, shop, by_shopper, erase).await?;
        put(store, shop, pages).await?;
        log.append(Topic::Events, records).await?;
        due = later;
    }
    Ok(())
}
