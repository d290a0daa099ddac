//! The one reader of events: folds each batch, publishes what follows from it, then stores it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::fact::FactRecord;
use vitrine_domain::shopper::message::{EventRecord, Message};
use vitrine_domain::{Result, ShopId, ShopperKey, Time};
use vitrine_log::{Decoded, Follower, Log, Record, Topic};
use vitrine_runtime::{blocking, retry_forever};

use crate::fold::{Archive, Effects, LogPosition, fold};
use crate::store::{ProfileStore, Profiles, Stored, put};
use crate::{archive, publish};

/// The profiles that some records name.
pub type Loaded = BTreeMap<ShopId, HashMap<ShopperKey, LoadedProfile>>;

pub struct LoadedProfile {
    pub stored: Stored,
    archive: Archive,
    /// The offset after the last record that has been folded in since the load.
    next_offset: Option<u64>,
}

pub async fn run(log: Arc<dyn Log>, store: Arc<dyn ProfileStore>) {
    let mut follower = Follower::member(log.clone()).await;
    loop {
        let records: Arc<[Decoded<EventRecord>]> = follower.next().await.0.into();
        if !records.is_empty() {
            retry_forever("folding events", || process(log.as_ref(), store.as_ref(), records.clone())).await;
        }
        follower.commit().await;
    }
}

/// Folds one batch, and is safe to repeat from any point. Facts go first, so their first publication is
/// always whole, and ranking drops later ones by their source. A profile skips the records that it already
/// holds.
async fn process(
    log: &dyn Log,
    store: &dyn ProfileStore,
    records: Arc<[Decoded<EventRecord>]>,
) -> Result<()> {
    let loaded = load(store, &records).await?;
    let partitions = log.partitions(Topic::Events);
    let mut folded = blocking(move || Ok(fold_all(&records, loaded, partitions, |_| {}))).await?;
    for round in std::mem::take(&mut folded.fact_rounds) {
        log.append(Topic::Facts, round).await?;
    }
    folded.save(log, store).await
}

pub async fn load(store: &dyn ProfileStore, records: &[Decoded<EventRecord>]) -> Result<Loaded> {
    let mut wanted: BTreeMap<&ShopId, HashMap<ShopperKey, bool>> = BTreeMap::new();
    for record in records.iter().map(|record| &record.value) {
        let has_imports = wanted.entry(&record.shop).or_default();
        for (shopper, message) in &record.messages {
            *has_imports.entry(*shopper).or_default() |=
                matches!(message, Message::Action(action) if action.origin == Origin::Import);
        }
    }
    let mut loaded = Loaded::new();
    for (shop, has_imports) in wanted {
        let mut keys: Vec<ShopperKey> = has_imports.keys().copied().collect();
        keys.sort_unstable();
        let shoppers = loaded.entry(shop.clone()).or_default();
        shoppers.reserve(keys.len());
        for (key, stored) in keys.iter().zip(store.load(shop, &keys).await?) {
            let archive = match stored.profile.seen_events.archived_pages {
                pages if pages > 0 && has_imports[key] => archive::load(store, shop, *key, pages).await?,
                _ => Archive::default(),
            };
            shoppers.insert(*key, LoadedProfile { stored, archive, next_offset: None });
        }
    }
    Ok(loaded)
}

pub struct Folded {
    fact_rounds: Vec<Vec<Record>>,
    follow_ups: Vec<Record>,
    changes: Vec<Changes>,
}

/// What is to be written for one shop.
struct Changes {
    shop: ShopId,
    archive_pages: Profiles,
    profiles: Vec<(ShopperKey, Stored)>,
}

impl Folded {
    /// Profiles go last, since a replay does nothing for a record that its profile holds.
    pub async fn save(self, log: &dyn Log, store: &dyn ProfileStore) -> Result<()> {
        log.append_urgent(Topic::Events, self.follow_ups).await?;
        for Changes { shop, archive_pages, profiles } in self.changes {
            put(store, &shop, archive_pages).await?;
            store.save(&shop, profiles).await?;
        }
        Ok(())
    }
}

/// `amend` sees each message that follows from the records.
pub fn fold_all(
    records: &[Decoded<EventRecord>],
    mut loaded: Loaded,
    partitions: u32,
    amend: impl Fn(&mut Message),
) -> Folded {
    let mut facts: BTreeMap<u32, Vec<FactRecord>> = BTreeMap::new();
    let mut follow_ups = Vec::new();
    for &Decoded { partition, offset, value: EventRecord { ref shop, arrived, ref messages } } in records {
        let Some(shoppers) = loaded.get_mut(shop) else { continue };
        let mut effects = Effects { facts: Vec::with_capacity(messages.len()), ..Effects::default() };
        for (index, (key, message)) in messages.iter().enumerate() {
            if let Some(shopper) = shoppers.get_mut(key).filter(|it| it.stored.profile.next_offset <= offset)
            {
                let position = LogPosition { partition, offset, index, arrived, shopper: *key };
                fold(&mut shopper.stored.profile, &mut shopper.archive, message, position, &mut effects);
                shopper.next_offset = Some(offset + 1);
            }
        }
        effects.follow_ups.iter_mut().for_each(|(_, message)| amend(message));
        follow_ups.extend(publish::event_records(shop, arrived, effects.follow_ups, partitions));
        if !effects.facts.is_empty() {
            let record = FactRecord::of_event(shop.clone(), offset, effects.facts);
            facts.entry(partition).or_default().push(FactRecord { arrived: Some(arrived), ..record });
        }
    }
    let changes = loaded.into_iter().map(|(shop, shoppers)| changes(shop, shoppers)).collect();
    Folded { changes, fact_rounds: publish::fact_rounds(facts), follow_ups }
}

fn changes(shop: ShopId, shoppers: HashMap<ShopperKey, LoadedProfile>) -> Changes {
    let mut changes =
        Changes { shop, archive_pages: Vec::new(), profiles: Vec::with_capacity(shoppers.len()) };
    let now = Time::now();
    for (key, LoadedProfile { mut stored, archive, next_offset }) in shoppers {
        let Some(next_offset) = next_offset else { continue };
        stored.profile.next_offset = next_offset;
        changes.archive_pages.extend(archive::changed_pages(key, archive, now));
        changes.profiles.push((key, stored));
    }
    // The embedded store takes keys in their order sooner than at random.
    changes.profiles.sort_by_cached_key(|(key, _)| *key);
    changes
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::EventKind;
    use vitrine_domain::{ShopId, Time};
    use vitrine_log::{EmbeddedLog, Store};

    use super::*;
    use crate::fold::tests::action;
    use crate::store::EmbeddedProfiles;

    #[tokio::test]
    async fn a_replay_changes_no_profile_and_revives_no_erased_one() {
        let folder = tempfile::tempdir().unwrap();
        let embedded = Store::open(folder.path()).unwrap();
        let log = EmbeddedLog::open(embedded.clone()).unwrap();
        let store = EmbeddedProfiles::open(&embedded).unwrap();
        let shop = ShopId::default();
        let kept = ShopperKey([1; 16]);
        let erased = ShopperKey([2; 16]);
        let view = Message::Action(action(EventKind::View, 0, &["hat"]));
        let record = |offset, messages| Decoded {
            partition: 0,
            offset,
            value: EventRecord { shop: shop.clone(), arrived: Time::now(), messages },
        };
        let views = || record(0, vec![(kept, view.clone()), (kept, view.clone()), (erased, view.clone())]);

        process(&log, &store, [views(), record(1, vec![(erased, Message::Erase)])].into()).await.unwrap();
        process(&log, &store, [views()].into()).await.unwrap();

        assert_eq!(store.history(&shop, kept).await.unwrap().entries.len(), 2);
        assert_eq!(store.history(&shop, erased).await.unwrap().entries, []);
        assert_eq!(log.head(Topic::Facts).await.unwrap().total(), 1);
    }
}
