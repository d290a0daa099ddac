//! The one reader of events: folds each batch, publishes what follows from it, then stores it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::fact::FactRecord;
use vitrine_domain::shopper::message::{EventRecord, Message};
use vitrine_domain::{Result, ShopId, ShopperKey, Time};
use vitrine_log::{Decoded, Follower, Log, RECORD_BYTES, Record, Topic};
use vitrine_records::Durable;
use vitrine_runtime::{blocking, retry_forever};

use crate::archive;
use crate::fold::{Archive, Effects, LogPosition, fold};
use crate::store::{ProfileStore, Profiles, Stored, put};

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
    let mut folded = blocking(move || Ok(fold_all(&records, loaded, partitions))).await?;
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
    /// Each round has at most one record for a partition. A failed append then leaves no gap, which
    /// ranking would take for a repeat.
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

pub fn fold_all(records: &[Decoded<EventRecord>], mut loaded: Loaded, partitions: u32) -> Folded {
    let mut facts: BTreeMap<u32, Vec<FactRecord>> = BTreeMap::new();
    let mut follow_ups = Vec::new();
    for Decoded { partition, offset, value: record } in records {
        let Some(shoppers) = loaded.get_mut(&record.shop) else { continue };
        let position = LogPosition { partition: *partition, offset: *offset, arrived: record.arrived };
        let mut effects = Effects { facts: Vec::with_capacity(record.messages.len()), ..Effects::default() };
        for (key, message) in &record.messages {
            if let Some(shopper) = shoppers.get_mut(key).filter(|it| it.stored.profile.next_offset <= *offset)
            {
                fold(&mut shopper.stored.profile, &mut shopper.archive, message, position, &mut effects);
                shopper.next_offset = Some(offset + 1);
            }
        }
        follow_ups.extend(effects.follow_ups.into_iter().map(|(shopper, message)| {
            let messages = vec![(shopper, message)];
            let record = EventRecord { shop: record.shop.clone(), arrived: record.arrived, messages };
            Record::to_partition(shopper.partition(partitions), &record)
        }));
        if !effects.facts.is_empty() {
            let record = FactRecord::of_event(record.shop.clone(), *offset, effects.facts);
            facts.entry(*partition).or_default().push(record);
        }
    }
    let changes = loaded.into_iter().map(|(shop, shoppers)| changes(shop, shoppers)).collect();
    Folded { changes, fact_rounds: rounds(facts), follow_ups }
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
    changes
}

fn rounds(facts: BTreeMap<u32, Vec<FactRecord>>) -> Vec<Vec<Record>> {
    let mut rounds: Vec<Vec<Record>> = Vec::new();
    for (partition, records) in facts {
        for (round, payload) in payloads(records).into_iter().enumerate() {
            rounds.resize(rounds.len().max(round + 1), Vec::new());
            rounds[round].push(Record { partition, key: Vec::new(), payload });
        }
    }
    rounds
}

/// Each record is encoded once. Two lists of messages, one after the other, are one longer list.
fn payloads(records: Vec<FactRecord>) -> Vec<Vec<u8>> {
    let mut payloads: Vec<Vec<u8>> = Vec::new();
    for record in records {
        let alone = vec![record].encode();
        match payloads.last_mut().filter(|last| last.len() + alone.len() <= RECORD_BYTES) {
            Some(last) => last.extend_from_slice(&alone[1..]),
            None => payloads.push(alone),
        }
    }
    payloads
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
