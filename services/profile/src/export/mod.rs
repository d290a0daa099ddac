//! Exports of a shop's events, profiles and experiments.

mod events;
mod shoppers;

use vitrine_api::export::{ExportPage, ExportQuery, Table};
use vitrine_domain::{Error, ErrorKind, Result, ShopId};

use crate::ProfileService;

pub async fn page(service: &ProfileService, shop: &ShopId, query: ExportQuery) -> Result<ExportPage> {
    let settings = service.directory.shop(shop)?;
    service.catalogs.catch_up().await?;
    match query.table {
        Table::Events if !settings.record_engagement => Err(Error::new(
            ErrorKind::FailedPrecondition,
            "a shop with record_engagement = false keeps no events",
        )),
        Table::Events => events::page(service, shop, query).await,
        Table::Profiles | Table::Experiments => shoppers::page(service, shop, query).await,
        Table::Engagement => Err(Error::invalid("ranking exports the engagement table")),
    }
}
