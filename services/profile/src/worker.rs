//! The one reader of events: folds each batch, publishes what follows from it, then stores it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use vitrine_domain::event::{EventRecord, Message};
use vitrine_domain::fact::FactRecord;
use vitrine_domain::{Result, ShopId, ShopperKey, format};
use vitrine_log::{Decoded, Follower, Log, RECORD_BYTES, Record, Topic};
use vitrine_tasks::{blocking, persist};

use crate::fold::{Effects, Source, fold};
use crate::store::{ProfileStore, Stored};

pub type Loaded = BTreeMap<ShopId, HashMap<ShopperKey, Stored>>;

pub async fn run(log: Arc<dyn Log>, store: Arc<dyn ProfileStore>) {
    let mut follower = Follower::member(log.clone()).await;
    loop {
        let records: Arc<[Decoded<EventRecord>]> = follower.next().await.0.into();
        if !records.is_empty() {
            persist("folding events", || process(log.as_ref(), store.as_ref(), records.clone())).await;
        }
        follower.commit().await;
    }
}

/// Safe to repeat from any point. Facts go first, so their first publication is always whole, and
/// ranking drops later ones by their source. A profile skips the records that it already holds.
async fn process(
    log: &dyn Log,
    store: &dyn ProfileStore,
    records: Arc<[Decoded<EventRecord>]>,
) -> Result<()> {
    let loaded = load(store, &records).await?;
    let partitions = log.partitions(Topic::Events);
    let folded = blocking(move || Ok(fold_all(&records, loaded, partitions))).await?;
    for round in folded.fact_rounds {
        log.append(Topic::Facts, round).await?;
    }
    log.append_urgent(Topic::Events, folded.transfers).await?;
    for (shop, profiles) in folded.changed {
        store.save(&shop, profiles).await?;
    }
    Ok(())
}

pub async fn load(store: &dyn ProfileStore, records: &[Decoded<EventRecord>]) -> Result<Loaded> {
    let mut wanted: BTreeMap<&ShopId, Vec<ShopperKey>> = BTreeMap::new();
    for record in records.iter().map(|record| &record.value) {
        wanted.entry(&record.shop).or_default().extend(record.messages.iter().map(|(shopper, _)| *shopper));
    }
    let mut loaded = Loaded::new();
    for (shop, mut shoppers) in wanted {
        shoppers.sort_unstable();
        shoppers.dedup();
        let stored = store.load(shop, &shoppers).await?;
        loaded.insert(shop.clone(), shoppers.into_iter().zip(stored).collect());
    }
    Ok(loaded)
}

pub struct Folded {
    /// Each round has at most one record for a partition. A failed append then leaves no gap, which
    /// ranking would take for a repeat.
    fact_rounds: Vec<Vec<Record>>,
    pub transfers: Vec<Record>,
    pub changed: Vec<(ShopId, Vec<(ShopperKey, Stored)>)>,
}

pub fn fold_all(records: &[Decoded<EventRecord>], mut loaded: Loaded, partitions: u32) -> Folded {
    let mut facts: BTreeMap<u32, Vec<FactRecord>> = BTreeMap::new();
    let mut transfers = Vec::new();
    let mut next_offsets: HashMap<ShopperKey, u64> = HashMap::default();
    for Decoded { partition, offset, value: record } in records {
        let Some(profiles) = loaded.get_mut(&record.shop) else { continue };
        let source = Source { partition: *partition, offset: *offset, arrived: record.arrived };
        let mut effects = Effects { facts: Vec::with_capacity(record.messages.len()), ..Effects::default() };
        for (shopper, message) in &record.messages {
            if let Some(stored) =
                profiles.get_mut(shopper).filter(|stored| stored.profile.next_offset <= *offset)
            {
                fold(&mut stored.profile, message, source, &mut effects);
                next_offsets.insert(*shopper, offset + 1);
            }
        }
        transfers.extend(effects.transfers.into_iter().map(|(user, transfer)| {
            let messages = vec![(user, Message::Transfer(transfer))];
            let record = EventRecord { shop: record.shop.clone(), arrived: record.arrived, messages };
            Record::to_partition(user.partition(partitions), &record)
        }));
        if !effects.facts.is_empty() {
            let record = FactRecord { shop: record.shop.clone(), source: *offset, facts: effects.facts };
            facts.entry(*partition).or_default().push(record);
        }
    }
    let advance = |(shopper, mut stored): (ShopperKey, Stored)| {
        stored.profile.next_offset = *next_offsets.get(&shopper)?;
        Some((shopper, stored))
    };
    let changed =
        loaded.into_iter().map(|(shop, profiles)| (shop, profiles.into_iter().filter_map(advance).collect()));
    Folded { changed: changed.collect(), fact_rounds: rounds(&facts), transfers }
}

fn rounds(facts: &BTreeMap<u32, Vec<FactRecord>>) -> Vec<Vec<Record>> {
    let mut rounds: Vec<Vec<Record>> = Vec::new();
    for (partition, records) in facts {
        for (round, payload) in payloads(records).into_iter().enumerate() {
            rounds.resize(rounds.len().max(round + 1), Vec::new());
            rounds[round].push(Record { partition: *partition, key: Vec::new(), payload });
        }
    }
    rounds
}

fn payloads(records: &[FactRecord]) -> Vec<Vec<u8>> {
    let payload = format::encode(records);
    if payload.len() <= RECORD_BYTES || records.len() == 1 {
        return vec![payload];
    }
    records.chunks(records.len().div_ceil(2)).flat_map(payloads).collect()
}

#[cfg(test)]
mod tests {
    use vitrine_domain::event::EventKind;
    use vitrine_domain::{ShopId, Time};
    use vitrine_log::{EmbeddedLog, Store};

    use super::*;
    use crate::fold::tests::action;
    use crate::store::EmbeddedProfiles;

    #[tokio::test]
    async fn a_replay_changes_no_profile_and_revives_no_erased_one() {
        let folder = tempfile::tempdir().unwrap();
        let embedded = Store::open(folder.path()).unwrap();
        let (log, store) =
            (EmbeddedLog::open(embedded.clone()).unwrap(), EmbeddedProfiles::open(&embedded).unwrap());
        let (shop, kept, erased) = (ShopId::default(), ShopperKey([1; 16]), ShopperKey([2; 16]));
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
