//! One shop's counts as the parts of a snapshot.

use std::sync::Arc;

use vitrine_domain::ProductKey;
use vitrine_domain::snapshot::learned::Learned;
use vitrine_records::pb::{CountsPart, ShopTotals};
use vitrine_records::{Convert, Durable, Result, from_protos, message};

use super::{Counts, ProductCounts, Rate};

const PRODUCTS_PER_PART: usize = 1_000;

message!(ProductCounts => ProductCounts { key, series, returns, reorders, viewed_next, bought_with });
message!(Rate => Rate { hits, trials });

impl Counts {
    /// Each part is copied only when it is asked for.
    pub fn stored_parts(&self) -> impl Iterator<Item = CountsPart> {
        let empty = CountsPart::default;
        let products = self.products.chunks(PRODUCTS_PER_PART).map(move |products| CountsPart {
            products: products.iter().map(Convert::to_proto).collect(),
            ..empty()
        });
        let engagement =
            self.engagement.stored_parts().map(move |part| CountsPart { engagement: Some(part), ..empty() });
        let last =
            move || CountsPart { model: self.learned.encode(), totals: Some(self.totals()), ..empty() };
        let markets =
            self.markets.stored().map(move |it| CountsPart { market_activity: Some(it), ..empty() });
        products.chain(engagement).chain(markets).chain(std::iter::once_with(last))
    }

    fn totals(&self) -> ShopTotals {
        ShopTotals {
            experiments: self.experiments.to_proto(),
            revisits: self.revisits.to_proto(),
            reorders: self.reorders.to_proto(),
            now: self.now.to_proto(),
            facts: self.facts,
            position: self.position.to_proto(),
            keyed_periods: self.keyed_periods.to_proto(),
            epoch: self.epoch.to_proto(),
            unverified: self.unverified.iter().map(|key| key.0).collect(),
            pages_served: self.pages_served.counts().map(|count| count.to_proto()).collect(),
        }
    }

    pub fn load(&mut self, part: CountsPart) -> Result<()> {
        self.products.extend(from_protos::<ProductCounts, _>(part.products)?);
        part.engagement.into_iter().try_for_each(|part| self.engagement.load(part))?;
        part.market_activity.into_iter().for_each(|market| self.markets.load(market));
        if !part.model.is_empty() {
            // A shop without a model is trained as soon as it is ready.
            self.learned = Arc::new(Learned::decode(&part.model).unwrap_or_default());
        }
        if let Some(totals) = part.totals {
            self.experiments = Convert::from_proto(totals.experiments)?;
            self.revisits = Convert::from_proto(totals.revisits)?;
            self.reorders = Convert::from_proto(totals.reorders)?;
            self.now = Convert::from_proto(totals.now)?;
            self.facts = totals.facts;
            self.position = Convert::from_proto(totals.position)?;
            self.keyed_periods = Convert::from_proto(totals.keyed_periods)?;
            self.epoch = Convert::from_proto(totals.epoch)?;
            self.unverified = totals.unverified.into_iter().map(ProductKey).collect();
            self.pages_served.add(&Vec::from_proto(totals.pages_served)?);
            self.products.shrink_to_fit();
        }
        Ok(())
    }
}
