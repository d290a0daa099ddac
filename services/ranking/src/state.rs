//! Everything that ranking has counted, with its place in the log.

use std::collections::BTreeMap;

use vitrine_catalog::Catalogs;
use vitrine_domain::ShopId;
use vitrine_domain::shopper::fact::FactRecord;
use vitrine_log::{Decoded, Positions, SeenFacts};

use crate::counts::Counts;

#[derive(Default)]
pub struct State {
    /// How far the facts log has been read.
    pub position: Positions,
    pub counted: SeenFacts,
    /// The latest deletion of each shop that each partition has reported.
    pub(crate) deletions: BTreeMap<ShopId, Positions>,
    pub(crate) shops: BTreeMap<ShopId, Counts>,
    /// The settings are stored with the state, so that whoever resumes from a snapshot cuts the same windows.
    pub(crate) engagement: vitrine_engagement::Settings,
}

impl State {
    pub(crate) fn apply(
        &mut self,
        records: Vec<Decoded<Vec<FactRecord>>>,
        position: &Positions,
        catalogs: &Catalogs,
    ) {
        for Decoded { partition, value, .. } in records {
            for record in value {
                if let Some(generation) = record.deleted_generation() {
                    self.delete(record.shop, partition, generation);
                    continue;
                }
                if record.is_of_event() && !self.counted.insert(partition, &record) {
                    continue;
                }
                let FactRecord { shop, facts, pages_served, .. } = record;
                if self
                    .deletions
                    .get(&shop)
                    .is_some_and(|reported| reported.get(partition) < latest(reported))
                {
                    continue;
                }
                let catalog = catalogs.of(&shop);
                let counts = self.shops.entry(shop).or_default();
                counts.add_all(&facts, &catalog);
                facts.iter().for_each(|fact| counts.engagement.add(&fact.increments, &self.engagement));
                if !pages_served.is_empty() {
                    counts.pages_served.add(&pages_served);
                }
            }
        }
        self.position = position.clone();
    }

    /// Applies a shop's deletion. Partitions are read in any order, so the first to report it clears the
    /// counts, and each other's facts belong to the deleted shop until it has reported it too.
    fn delete(&mut self, shop: ShopId, partition: u32, generation: u64) {
        let reported = self.deletions.entry(shop.clone()).or_default();
        if generation > latest(reported) {
            self.shops.remove(&shop);
        }
        reported.advance(partition, generation);
    }
}

fn latest(generations: &Positions) -> u64 {
    generations.0.iter().copied().max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use vitrine_domain::Time;
    use vitrine_domain::shopper::event::{EventKind, Origin};
    use vitrine_domain::shopper::fact::Fact;
    use vitrine_log::{EmbeddedLog, Store};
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
            state.apply(records.into(), &Positions::default(), &catalogs);
            assert_eq!(state.shops[&shop].facts, 2);
        }
    }
}
