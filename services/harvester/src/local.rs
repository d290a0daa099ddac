//! Sends an import to a shop through this process's service clients.

use async_trait::async_trait;
use vitrine_api::cards::ProductIdPage;
use vitrine_api::ingest::EventBatch;
use vitrine_api::{Cards, Client, Deadline, Ingest, Outcome, Services};
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::shopper::event::{Event, Origin};
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::time::HOUR;
use vitrine_domain::{Currency, Result, ShopId, Time};

use crate::Destination;

pub struct Local {
    pub shop: ShopId,
    pub(crate) cards: Client<dyn Cards>,
    pub(crate) ingest: Client<dyn Ingest>,
}

impl Local {
    pub fn new(services: &Services, shop: ShopId) -> Self {
        Self { shop, cards: services.cards.clone(), ingest: services.ingest.clone() }
    }
}

fn long_deadline() -> Deadline {
    Deadline::after(HOUR)
}

#[async_trait]
impl Destination for Local {
    async fn currency(&self) -> Result<Option<Currency>> {
        Ok(self.cards.call("counts", long_deadline(), |cards| cards.counts(&self.shop)).await?.currency)
    }

    async fn product_ids(&self, page_token: &str) -> Result<ProductIdPage> {
        self.cards
            .call("product_ids", long_deadline(), |cards| cards.product_ids(&self.shop, page_token))
            .await
    }

    async fn unpublish(&self, variant_ids: Vec<String>) -> Result<Outcome> {
        self.cards.call("unpublish", long_deadline(), |cards| cards.unpublish(&self.shop, variant_ids)).await
    }

    async fn upsert(&self, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome> {
        self.cards.call("upsert", long_deadline(), |cards| cards.upsert(&self.shop, rows, observed_at)).await
    }

    async fn record(&self, events: Vec<Event>) -> Result<Outcome> {
        let shop = self.shop.clone();
        let batch = EventBatch::new(shop, Origin::Import, events);
        self.ingest.call("import", long_deadline(), |ingest| ingest.record(batch)).await
    }

    async fn write_traits(&self, updates: Vec<TraitUpdate>) -> Result<Outcome> {
        let outcome = Outcome { accepted: updates.len(), ..Outcome::default() };
        self.ingest.call("write_traits", long_deadline(), |it| it.write_traits(&self.shop, updates)).await?;
        Ok(outcome)
    }

    /// Returns at once, because a server catches up by itself, and a command does so before it stops. A
    /// command only updates what is stored: cards are harvested when the server starts.
    async fn settle(&self) -> Result<()> {
        Ok(())
    }
}
