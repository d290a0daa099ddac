//! A card's link under a market or a filter, which its landing page needs in order to show the same products.

use serde_json::{Value, json};
use vitrine_domain::Amount;
use vitrine_domain::page::criteria::Criteria;
use vitrine_domain::page::link::add_parameter;
use vitrine_domain::page::{CollectionLink, PageRequest};

/// Adds `market` and `filter` to the link's query, as `/v1/collection` takes them.
pub fn with_criteria(mut link: CollectionLink, request: &PageRequest) -> CollectionLink {
    let criteria = &request.criteria;
    let filter = (criteria.has_filter() || request.exclude_purchased).then(|| filter(request).to_string());
    for (name, value) in
        [("market", criteria.market.as_str()), ("filter", filter.as_deref().unwrap_or_default())]
    {
        if !value.is_empty() {
            add_parameter(&mut link.url, name, value);
        }
    }
    link
}

fn filter(request: &PageRequest) -> Value {
    let Criteria { market: _, categories, brands, tags, attributes, min_price, max_price, on_sale } =
        &request.criteria;
    let price = |amount: &Option<Amount>| amount.map(|amount| amount.to_string());
    let mut filter = json!({
        "categories": categories,
        "brands": brands,
        "tags": tags,
        "attributes": attributes,
        "minPrice": price(min_price),
        "maxPrice": price(max_price),
        "onSale": on_sale,
        "excludePurchased": request.exclude_purchased,
    });
    if let Value::Object(fields) = &mut filter {
        fields.retain(|_, value| ![Value::Null, json!(false), json!([])].contains(value));
    }
    filter
}
