//! How the days' counters are stored.

use vitrine_domain::engagement::{Context, ContextKey, Day};
use vitrine_domain::{CardId, ProductKey, Subject};
use vitrine_records::{Convert, Result, message, pb};

use super::{CounterTable, DailyCounters, DayCounters};

message!(CounterTable => CounterTable { shown, viewed, sold, unconfirmed } except { totals });

impl DailyCounters {
    pub fn stored_days(&self) -> impl Iterator<Item = pb::DayCounters> {
        self.days.iter().map(|(day, counters)| counters.stored(*day))
    }

    pub fn stored_months(&self) -> impl Iterator<Item = pb::MergedMonth> {
        self.months
            .iter()
            .map(|(first, table)| pb::MergedMonth { first_day: first.0, table: table.to_proto() })
    }

    pub fn load_month(&mut self, stored: pb::MergedMonth) -> Result<()> {
        self.months.insert(Day(stored.first_day), CounterTable::from_proto(stored.table)?);
        Ok(())
    }

    pub fn stored_names(&self) -> Vec<pb::ContextName> {
        let stored = |(key, name): (&ContextKey, &Context)| pb::ContextName {
            key: key.to_proto(),
            name: name.to_proto(),
        };
        self.names.iter().map(stored).collect()
    }

    pub fn load_day(&mut self, stored: pb::DayCounters) -> Result<()> {
        let products = stored.unverified_products.into_iter().map(|key| Subject::Product(ProductKey(key)));
        let cards = stored.unverified_cards.into_iter().map(|id| Subject::Card(CardId(id)));
        let mut counters = DayCounters {
            all: CounterTable::from_proto(stored.all)?,
            listings: Default::default(),
            summed: Convert::from_proto(stored.summed)?,
            has_keyed_orders: stored.has_keyed_orders,
            unverified_subjects: stored.unverified_subjects,
            listing_counters: stored.listing_counters,
            unverified: products.chain(cards).collect(),
        };
        for listing in stored.listings {
            let key = ContextKey::from_proto(listing.context)?;
            counters
                .listings
                .entry(key.kind)
                .or_default()
                .insert(key, CounterTable::from_proto(listing.table)?);
        }
        self.days.insert(Day(stored.day), counters);
        Ok(())
    }

    pub fn load_name(&mut self, stored: pb::ContextName) -> Result<()> {
        self.names.insert(ContextKey::from_proto(stored.key)?, Context::from_proto(stored.name)?);
        Ok(())
    }
}

impl DayCounters {
    fn stored(&self, day: Day) -> pb::DayCounters {
        let listing = |(key, table): (&ContextKey, &CounterTable)| pb::ListingCounters {
            context: key.to_proto(),
            table: table.to_proto(),
        };
        let mut stored = pb::DayCounters {
            day: day.0,
            all: self.all.to_proto(),
            listings: self.listings.values().flatten().map(listing).collect(),
            summed: self.summed.to_proto(),
            has_keyed_orders: self.has_keyed_orders,
            unverified_subjects: self.unverified_subjects,
            listing_counters: self.listing_counters,
            unverified_products: Vec::new(),
            unverified_cards: Vec::new(),
        };
        for subject in &self.unverified {
            match subject {
                Subject::Product(key) => stored.unverified_products.push(key.0),
                Subject::Card(id) => stored.unverified_cards.push(id.0),
            }
        }
        stored
    }
}
