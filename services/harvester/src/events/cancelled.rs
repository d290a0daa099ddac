//! Decides which of an order's cancelled rows take their product back.

use std::collections::BTreeMap;

use vitrine_domain::limits;
use vitrine_domain::shopper::event::Event;

use super::identity::Identity;
use super::order::Order;

pub struct CancelledRow {
    pub identity: Identity,
    /// Its number among the identical rows of its file.
    pub occurrence: u64,
    /// It has one item.
    pub event: Event,
    /// Its file lists what is left of the product, so there is nothing to take back.
    pub is_beside_kept_units: bool,
}

/// The rows are of one order, and sorted by identity. Each gets the units of all that cancel its product with it.
pub fn settle(rows: &mut [CancelledRow], order: Option<&Order>) {
    let report = |row: &CancelledRow| (row.identity.product, row.identity.status());
    for rows in rows.chunk_by_mut(|a, b| report(a) == report(b)) {
        let mut units_by_file: BTreeMap<u32, u32> = BTreeMap::new();
        for row in &*rows {
            let units = units_by_file.entry(row.identity.location.file).or_default();
            *units = (*units + row.event.items[0].quantity).min(limits::QUANTITY);
        }
        // A later file's repeats have been dropped, and still belong to what it says.
        let mut so_far = 0;
        for units in units_by_file.values_mut() {
            so_far = (so_far + *units).min(limits::QUANTITY);
            *units = so_far;
        }
        for row in rows {
            let units = units_by_file[&row.identity.location.file];
            row.event.items[0].quantity = units;
            row.is_beside_kept_units =
                order.is_some_and(|it| it.keeps_units(row.identity, row.event.time, units));
        }
    }
}
