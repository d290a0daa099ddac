//! Bringing a saved [`State`] up to date outside the service, for a backup or a deletion.

use vitrine_catalog::Catalogs;
use vitrine_domain::shopper::fact::FactRecord;
use vitrine_domain::{ErrorKind, Result};
use vitrine_log::{Decoded, Log, Positions, Scan, Topic};
use vitrine_records::Durable;
use vitrine_runtime::blocking;

use crate::state::State;

impl State {
    /// Counts all that the facts log holds, except the facts of the events from `cut` on.
    pub async fn count_facts(
        mut self,
        log: &dyn Log,
        catalogs: &Catalogs,
        cut: Option<&Positions>,
    ) -> Result<Self> {
        let head = log.head(Topic::Facts).await?;
        let mut scan = Scan::between(log, Topic::Facts, self.position.clone(), head.clone()).await?;
        while let Some(entries) = scan.next().await? {
            let mut records = Vec::new();
            for entry in entries {
                let mut value: Vec<FactRecord> = match Durable::decode(&entry.payload) {
                    // The service moves a damaged record to the rejects log, so it is skipped here.
                    Err(error) if error.kind == ErrorKind::Damaged => continue,
                    decoded => decoded?,
                };
                let before = cut.map_or(u64::MAX, |cut| cut.get(entry.partition));
                value.retain(|record| !record.is_of_event() || record.source < before);
                records.push(Decoded { partition: entry.partition, offset: entry.offset, value });
            }
            let head = head.clone();
            let catalogs = catalogs.clone();
            self = blocking(move || {
                self.distribute(records, &head, &catalogs).iter().for_each(|shop| shop.count_unless_busy());
                Ok(self)
            })
            .await?;
        }
        Ok(self)
    }

    /// Returns the same counts, positioned at the start of new logs.
    pub fn rewound(mut self) -> Self {
        self.position = Positions::default();
        self.counted = Default::default();
        self.deletions.clear();
        self.shops.values().for_each(|shop| shop.with(|counts| counts.position = Positions::default()));
        self
    }
}
