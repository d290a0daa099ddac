//! Many exports name an order's customer on only one of its rows. The others wait on disk until all are read.

use std::path::Path;

use vitrine_domain::Result;
use vitrine_domain::shopper::event::{Event, EventKind, Id};
use xxhash_rust::xxh3::xxh3_64;

use super::identity::{OrderLine, location_from_word, location_to_word};
use super::order::Discounts;
use crate::report::Location;
use crate::sort::Sorter;

/// What a row says beside its event.
pub type Details<'a> = (OrderLine<'a>, Option<Discounts>);

/// Both sorts are by the order and the row's location.
pub struct Buyers {
    named: Sorter<2>,
    last_named: u64,
    waiting: Sorter<2>,
}

impl Buyers {
    pub fn new(folder: &Path) -> Self {
        Self { named: Sorter::new(folder), last_named: 0, waiting: Sorter::new(folder) }
    }

    /// Notes the shopper of an order's row. Returns true if it has none, and so has been kept for later.
    pub fn keeps(&mut self, event: &Event, details: Details, location: Location) -> Result<bool> {
        if event.order_id.is_empty() {
            return Ok(false);
        }
        let key = [xxh3_64(event.order_id.as_bytes()), location_to_word(location)];
        let is_named = !event.user_id.is_empty() || !event.visitor_id.is_empty();
        let waits = !is_named && matches!(event.kind, EventKind::Purchase | EventKind::Return);
        if waits {
            self.waiting.push(key, &(event, details))?;
        } else if is_named && std::mem::replace(&mut self.last_named, key[0]) != key[0] {
            self.named.push(key, &(&event.user_id, &event.visitor_id))?;
        }
        Ok(waits)
    }

    /// Passes on the rows that were kept, each with the first shopper that its order names.
    pub fn release(self, mut take: impl FnMut(&Event, Details, Location) -> Result<()>) -> Result<()> {
        let mut waiting = self.waiting.sorted()?;
        if waiting.first().is_none() {
            return Ok(());
        }
        let mut named = self.named.sorted()?;
        while let Some(row) = waiting.first() {
            let [order, location] = row.key;
            while named.first().is_some_and(|it| it.key[0] < order) {
                named.drop_first()?;
            }
            let (mut event, details): (Event, Details) = row.value()?;
            if let Some(buyer) = named.first().filter(|it| it.key[0] == order) {
                (event.user_id, event.visitor_id) = buyer.value::<(Id, Id)>()?;
            }
            take(&event, details, location_from_word(location))?;
            waiting.drop_first()?;
        }
        Ok(())
    }
}
