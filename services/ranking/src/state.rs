//! Everything that ranking has counted, with its place in the log.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vitrine_catalog::Catalogs;
use vitrine_domain::ShopId;
use vitrine_domain::fact::FactRecord;
use vitrine_log::{Decoded, Positions};

use crate::counts::Counts;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// In the facts log.
    pub position: Positions,
    /// In the events log: facts from before it have been counted.
    pub counted: Positions,
    pub(crate) shops: BTreeMap<ShopId, Counts>,
}

impl State {
    pub(crate) fn apply(
        &mut self,
        records: Vec<Decoded<Vec<FactRecord>>>,
        position: &Positions,
        catalogs: &Catalogs,
    ) {
        for Decoded { partition, value, .. } in records {
            for FactRecord { shop, source, facts } in value {
                if source < self.counted.get(partition) {
                    continue;
                }
                self.counted.advance(partition, source + 1);
                let catalog = catalogs.of(&shop);
                let counts = self.shops.entry(shop).or_default();
                facts.iter().for_each(|fact| counts.add(fact, &catalog));
            }
        }
        self.position = position.clone();
    }
}
