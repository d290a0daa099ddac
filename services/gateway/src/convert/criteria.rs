//! The market and the filter of a request for a list, and the filters of rows and rules.

use vitrine_domain::Result;
use vitrine_domain::merchandising::Problems;
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::criteria::{AttributeFilter, Criteria, ProductFilter};
use vitrine_domain::shop::ShopSettings;
use vitrine_proto::v1 as pb;

use super::{read_text, text};

/// Adds them to a request. One that names no locale gets that of its market.
pub fn narrowed(
    mut request: PageRequest,
    settings: &ShopSettings,
    market: String,
    filter: Option<pb::ListFilter>,
) -> Result<PageRequest> {
    let market = read_market(&market);
    if let Some(market) = settings.markets.get(&market).filter(|_| request.locale.is_empty()) {
        request.locale.clone_from(&market.locale);
    }
    let ProductFilter { criteria, exclude_purchased } = read_filter(filter.unwrap_or_default())?;
    Ok(PageRequest { criteria: Criteria { market, ..criteria }, exclude_purchased, ..request })
}

pub fn read_market(name: &str) -> String {
    name.trim().to_lowercase()
}

fn read_filter(filter: pb::ListFilter) -> Result<ProductFilter> {
    let attribute = |pb::AttributeFilter { name, values }| AttributeFilter { name, values };
    let criteria = Criteria {
        market: String::new(),
        min_price: read_text("filter.min_price", &filter.min_price)?,
        max_price: read_text("filter.max_price", &filter.max_price)?,
        categories: filter.categories,
        brands: filter.brands,
        tags: filter.tags,
        attributes: filter.attributes.into_iter().map(attribute).collect(),
        on_sale: filter.on_sale,
    };
    Ok(ProductFilter { criteria, exclude_purchased: filter.exclude_purchased })
}

/// Reads a filter of a merchandising document. One that sets nothing counts as left out.
pub fn read_saved_filter(
    problems: &mut Problems,
    field: &str,
    filter: Option<pb::ListFilter>,
) -> Option<ProductFilter> {
    problems.note(field, read_filter(filter?)).filter(|filter| !filter.is_empty())
}

pub fn filter(ProductFilter { criteria, exclude_purchased }: ProductFilter) -> pb::ListFilter {
    let Criteria { market: _, categories, brands, tags, attributes, min_price, max_price, on_sale } =
        criteria;
    let attributes =
        attributes.into_iter().map(|AttributeFilter { name, values }| pb::AttributeFilter { name, values });
    pb::ListFilter {
        categories,
        brands,
        tags,
        attributes: attributes.collect(),
        min_price: text(min_price),
        max_price: text(max_price),
        on_sale,
        exclude_purchased,
    }
}
