//! Tells the first delivery of an event's facts from a later one, which the fold publishes when it repeats a batch.

use vitrine_domain::shopper::fact::FactRecord;

use crate::Positions;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SeenFacts {
    /// A position in the events log. The facts of earlier events have been seen.
    pub events: Positions,
    /// How many parts have been seen of the facts of each partition's next event.
    pub parts: Positions,
}

impl SeenFacts {
    /// Notes the facts of an event, and returns whether they are new.
    pub fn insert(&mut self, partition: u32, record: &FactRecord) -> bool {
        let place = (record.source, u64::from(record.part));
        if place < (self.events.get(partition), self.parts.get(partition)) {
            return false;
        }
        let (event, part) = if record.has_more_parts { (place.0, place.1 + 1) } else { (place.0 + 1, 0) };
        self.events.advance(partition, event);
        self.parts.advance(partition, 0);
        self.parts.0[partition as usize] = part;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_that_were_cut_short_go_on_at_their_next_part() {
        let mut seen = SeenFacts::default();
        let deliveries =
            [(3, 0, false), (5, 0, true), (3, 0, false), (5, 0, true), (5, 1, false), (5, 1, false)];
        let are_new = deliveries.map(|(source, part, has_more_parts)| {
            seen.insert(1, &FactRecord { source, part, has_more_parts, ..FactRecord::default() })
        });
        assert_eq!(are_new, [true, true, false, false, true, false]);
    }
}
