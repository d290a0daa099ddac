//! Ranking's state as a stored snapshot.

use std::io::{self, Write};

use vitrine_domain::{Result, ShopId};
use vitrine_records::pb::{CountsEnd, CountsPart};
use vitrine_records::{Convert, CountsWriter, Durable, damaged, read_counts};

use crate::state::State;

impl Durable for State {
    fn encode(&self) -> Vec<u8> {
        let mut record = Vec::new();
        self.write(&mut record).expect("a Vec takes any size");
        record
    }

    fn write(&self, to: &mut dyn Write) -> io::Result<()> {
        let mut writer = CountsWriter::new(to)?;
        for (shop, counts) in &self.shops {
            writer.write(CountsPart { shop: Some(shop.to_proto()), ..CountsPart::default() })?;
            counts.with(|counts| counts.stored_parts().try_for_each(|part| writer.write(part)))?;
        }
        let end = CountsEnd {
            position: self.position.to_proto(),
            counted: self.counted.events.to_proto(),
            counted_parts: self.counted.parts.to_proto(),
            deletions: self.deletions.to_proto(),
            engagement: self.engagement.to_proto(),
        };
        writer.write(CountsPart { end: Some(end), ..CountsPart::default() })
    }

    fn decode(record: &[u8]) -> Result<Self> {
        let mut state = Self::default();
        let mut shop: Option<ShopId> = None;
        let mut end = None;
        read_counts(record, &mut |mut part| {
            end = part.end.take();
            if let Some(next) = part.shop.take() {
                shop = Some(ShopId::from_proto(next)?);
            }
            shop.as_ref().map_or(Ok(()), |shop| state.shop(shop).with(|counts| counts.load(part)))
        })?;
        let end = end.ok_or_else(|| damaged("the counts are cut short"))?;
        state.position = Convert::from_proto(end.position)?;
        state.counted.events = Convert::from_proto(end.counted)?;
        state.counted.parts = Convert::from_proto(end.counted_parts)?;
        state.deletions = Convert::from_proto(end.deletions)?;
        state.engagement = Convert::from_proto(end.engagement)?;
        Ok(state)
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ErrorKind;

    use super::*;

    #[test]
    fn a_snapshot_that_is_cut_short_anywhere_is_damaged() {
        let mut state = State::default();
        state.shop(&ShopId::default()).with(|counts| counts.facts = 7);
        let record = state.encode();
        assert_eq!(State::decode(&record).unwrap().shop(&ShopId::default()).with(|counts| counts.facts), 7);
        for length in 0..record.len() {
            assert_eq!(State::decode(&record[..length]).err().unwrap().kind, ErrorKind::Damaged, "{length}");
        }
    }
}
