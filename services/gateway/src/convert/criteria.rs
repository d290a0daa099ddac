//! The market and the filter of a request for a list.

use vitrine_domain::Result;
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::criteria::{AttributeFilter, Criteria};
use vitrine_domain::shop::ShopSettings;
use vitrine_proto::v1 as pb;

use super::read_text;

/// Adds them to a request. One that names no locale gets that of its market.
pub fn narrowed(
    mut request: PageRequest,
    settings: &ShopSettings,
    market: String,
    filter: Option<pb::ListFilter>,
) -> Result<PageRequest> {
    let filter = filter.unwrap_or_default();
    let market = market.trim().to_lowercase();
    if let Some(market) = settings.markets.get(&market).filter(|_| request.locale.is_empty()) {
        request.locale.clone_from(&market.locale);
    }
    let attribute = |pb::AttributeFilter { name, values }| AttributeFilter { name, values };
    let criteria = Criteria {
        market,
        min_price: read_text("filter.min_price", &filter.min_price)?,
        max_price: read_text("filter.max_price", &filter.max_price)?,
        categories: filter.categories,
        brands: filter.brands,
        tags: filter.tags,
        attributes: filter.attributes.into_iter().map(attribute).collect(),
        on_sale: filter.on_sale,
    };
    Ok(PageRequest { criteria, exclude_purchased: filter.exclude_purchased, ..request })
}
