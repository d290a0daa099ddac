//! Packing messages into log records.

use vitrine_domain::engagement::Measurement;
use vitrine_domain::shopper::message::{EventRecord, IdKind, Message};
use vitrine_domain::{ShopId, ShopperKey, Time};
use vitrine_log::{Record, hand_over};

/// Leaves room in a log record for one more event of the largest size.
const FULL_BYTES: usize = 256 << 10;

pub struct RecordBatcher {
    /// The record being filled for each partition, with an upper bound on its size.
    open: Vec<(EventRecord, usize)>,
    closed: Vec<Record>,
}

impl RecordBatcher {
    pub fn new(shop: &ShopId, arrived: Time, partitions: u32) -> Self {
        let empty = EventRecord { shop: shop.clone(), arrived, messages: Vec::new() };
        Self { open: vec![(empty, 0); partitions as usize], closed: Vec::new() }
    }

    pub fn push(&mut self, shopper: ShopperKey, message: Message) {
        let partition = shopper.partition(self.open.len() as u32);
        let (record, bytes) = &mut self.open[partition as usize];
        *bytes += size_bound(&message);
        record.messages.push((shopper, message));
        if *bytes >= FULL_BYTES {
            self.close(partition);
        }
    }

    pub fn finish(mut self) -> Vec<Record> {
        (0..self.open.len() as u32).for_each(|partition| self.close(partition));
        self.closed
    }

    fn close(&mut self, partition: u32) {
        let (record, bytes) = &mut self.open[partition as usize];
        if !record.messages.is_empty() {
            let closed = Record::to_partition(partition, record);
            let room = if *bytes >= FULL_BYTES { record.messages.len() } else { 0 };
            let messages = std::mem::replace(&mut record.messages, Vec::with_capacity(room));
            hand_over(
                &closed.payload,
                EventRecord { shop: record.shop.clone(), arrived: record.arrived, messages },
            );
            self.closed.push(closed);
            *bytes = 0;
        }
    }
}

/// Returns an upper bound on the size of the message.
fn size_bound(message: &Message) -> usize {
    let action = match message {
        Message::Action(action) => action,
        Message::Traits { change, .. } => return 64 + change.bytes() + 16 * change.values.len(),
        _ => return 64,
    };
    let named = |id_kind: &IdKind| if let IdKind::Unlisted(id) = id_kind { id.len() } else { 0 };
    let measurement = |it: &Measurement| it.cells.len() * 64 + if it.showing.is_some() { 320 } else { 0 };
    let lines: usize = action.lines.iter().map(|it| 96 + named(&it.id_kind)).sum();
    let market = action.market.as_ref().map_or(0, |market| 24 + market.slug.len());
    128 + market + lines + action.measurement.as_ref().map_or(0, measurement)
}
