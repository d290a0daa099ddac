//! Everything that ranking has counted, with its place in the log.

use std::collections::BTreeMap;
use std::sync::Arc;

use vitrine_catalog::Catalogs;
use vitrine_domain::ShopId;
use vitrine_domain::shopper::fact::FactRecord;
use vitrine_log::{Decoded, Positions, SeenFacts};

use crate::shop_counts::{Batch, ShopCounts};

/// A clone shares the shops' counts, and keeps its own place in the log. Each shop knows how far beyond that
/// place it has counted, so a clone can be saved while the counting goes on.
#[derive(Clone, Default)]
pub struct State {
    /// How far the facts log has been read.
    pub position: Positions,
    pub counted: SeenFacts,
    /// The latest deletion of each shop that each partition has reported.
    pub(crate) deletions: BTreeMap<ShopId, Positions>,
    pub(crate) shops: BTreeMap<ShopId, Arc<ShopCounts>>,
    /// The settings are stored with the state, so that whoever resumes from a snapshot cuts the same windows.
    pub(crate) engagement: vitrine_engagement::Settings,
}

impl State {
    pub(crate) fn shop(&mut self, shop: &ShopId) -> Arc<ShopCounts> {
        self.shops.entry(shop.clone()).or_default().clone()
    }

    /// Queues the new facts for their shops, and returns those shops.
    pub(crate) fn distribute(
        &mut self,
        records: Vec<Decoded<Vec<FactRecord>>>,
        position: &Positions,
        catalogs: &Catalogs,
    ) -> Vec<Arc<ShopCounts>> {
        let mut by_shop: BTreeMap<ShopId, Vec<_>> = BTreeMap::new();
        for Decoded { partition, offset, value } in records {
            for record in value {
                if let Some(generation) = record.deleted_generation() {
                    if self.delete(&record.shop, partition, generation) {
                        by_shop.remove(&record.shop);
                    }
                    continue;
                }
                if record.is_of_event() && !self.counted.insert(partition, &record) {
                    continue;
                }
                let deletions = self.deletions.get(&record.shop);
                if deletions.is_none_or(|reported| reported.get(partition) == latest(reported)) {
                    let queued = by_shop.entry(record.shop.clone()).or_default();
                    queued.push(Decoded { partition, offset, value: record });
                }
            }
        }
        self.position = position.clone();
        let enqueue = |(shop, records)| {
            let counts = self.shop(&shop);
            counts.enqueue(Batch { records, catalog: catalogs.of(&shop), settings: self.engagement.clone() });
            counts
        };
        by_shop.into_iter().map(enqueue).collect()
    }

    /// Applies a shop's deletion. Partitions are read in any order, so the first to report it clears the
    /// counts, and each other's facts belong to the deleted shop until it has reported it too.
    /// Returns whether the counts were cleared.
    fn delete(&mut self, shop: &ShopId, partition: u32, generation: u64) -> bool {
        let reported = self.deletions.entry(shop.clone()).or_default();
        let is_first = generation > latest(reported);
        if is_first {
            self.shops.remove(shop);
        }
        reported.advance(partition, generation);
        is_first
    }
}

fn latest(generations: &Positions) -> u64 {
    generations.0.iter().copied().max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use vitrine_domain::Time;
    use vitrine_domain::shopper::event::{EventKind, Origin};
    use vitrine_domain::shopper::fact::Fact;
    use vitrine_log::{EmbeddedLog, Store};
    use vitrine_records::Durable;
    use vitrine_runtime::Tasks;

    use super::*;

    #[tokio::test]
    async fn a_deletion_has_one_outcome_in_whatever_order_partitions_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let log = Arc::new(EmbeddedLog::open(Store::open(folder.path()).unwrap()).unwrap());
        let catalogs = Catalogs::follow(&Tasks::default(), log, None);
        let shop = ShopId::default();
        let fact = Fact::new(EventKind::View, Time(1), Origin::Public);
        let facts = |source, count| FactRecord::of_event(shop.clone(), source, vec![fact.clone(); count]);
        let deletion = || FactRecord::deletion(shop.clone(), 1);
        let each_partition = [facts(0, 10), deletion(), facts(1, 1), deletion()];

        for order in [[0, 0, 0, 0, 1, 1, 1, 1], [0, 1, 0, 1, 0, 1, 0, 1], [1, 1, 0, 1, 1, 0, 0, 0]] {
            let mut unread = [each_partition.iter(), each_partition.iter()];
            let records = order.map(|partition: u32| {
                let value = Vec::from_iter(unread[partition as usize].next().cloned());
                Decoded { partition, offset: 0, value }
            });
            let mut state = State::default();
            state.distribute(records.into(), &Positions::default(), &catalogs);
            assert_eq!(state.shop(&shop).with(|counts| counts.facts), 2);
        }
    }

    #[tokio::test]
    async fn a_snapshot_that_was_saved_while_counting_went_on_counts_each_fact_once() {
        let folder = tempfile::tempdir().unwrap();
        let log = Arc::new(EmbeddedLog::open(Store::open(folder.path()).unwrap()).unwrap());
        let catalogs = Catalogs::follow(&Tasks::default(), log, None);
        let shops: [ShopId; 2] = ["de", "uk"].map(|name| name.parse().unwrap());
        // Each record has four events. The second shop opens with the second record.
        let read = |state: &mut State, offset: u64| {
            let fact = Fact::new(EventKind::View, Time(1), Origin::Public);
            let event = |nth: u64| {
                FactRecord::of_event(
                    shops[nth.min(offset) as usize % 2].clone(),
                    4 * offset + nth,
                    vec![fact.clone()],
                )
            };
            let record = Decoded { partition: 0, offset, value: [0, 1, 2, 3].map(event).into() };
            state.distribute(vec![record], &Positions(vec![offset + 1]), &catalogs);
        };
        let facts = |state: &mut State| shops.each_ref().map(|shop| state.shop(shop).with(|it| it.facts));
        let mut running = State::default();
        read(&mut running, 0);
        let saving = running.clone();
        read(&mut running, 1);
        let mut restarted = State::decode(&saving.encode()).unwrap();
        assert_eq!((restarted.position.total(), facts(&mut restarted)), (1, [5, 0]));

        (1..3).for_each(|offset| read(&mut restarted, offset));
        read(&mut running, 2);
        assert_eq!([facts(&mut restarted), facts(&mut running)], [[8, 4]; 2]);
    }
}
