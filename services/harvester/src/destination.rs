//! Where an import stores its records.

use async_trait::async_trait;
use vitrine_api::Outcome;
use vitrine_api::cards::{ProductIdPage, ProductIds};
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::{Currency, ErrorKind, Result, Time};

/// The shop that an import writes to, in a data folder or on a running server.
#[async_trait]
pub trait Destination: Send + Sync {
    async fn currency(&self) -> Result<Option<Currency>>;

    async fn product_ids(&self, page_token: &str) -> Result<ProductIdPage>;

    async fn unpublish(&self, variant_ids: Vec<String>) -> Result<Outcome>;

    async fn upsert(&self, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome>;

    async fn record(&self, events: Vec<Event>) -> Result<Outcome>;

    async fn write_traits(&self, updates: Vec<TraitUpdate>) -> Result<Outcome>;

    /// Returns once pages reflect everything sent.
    async fn settle(&self) -> Result<()>;
}

/// Treats a shop that does not exist yet as an empty one.
pub(crate) fn default_if_not_found<T: Default>(answer: Result<T>) -> Result<T> {
    answer.or_else(|error| if error.kind == ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}

pub(crate) async fn for_each_product(
    destination: &dyn Destination,
    mut visit: impl FnMut(ProductIds),
) -> Result<()> {
    let mut token = String::new();
    loop {
        let page = default_if_not_found(destination.product_ids(&token).await)?;
        page.products.into_iter().for_each(&mut visit);
        if page.next_page_token.is_empty() {
            return Ok(());
        }
        token = page.next_page_token;
    }
}
