//! Catalogue rows, stock updates and collections.

use vitrine_api::cards::{ProductIdPage, ProductIds, VariantIds};
use vitrine_domain::catalog::product::{CatalogRow, StockUpdate};
use vitrine_domain::{Currency, Error, Result, limits};
use vitrine_proto::v1 as pb;

use super::{read_text, read_time, text, timestamp};

pub fn row(row: CatalogRow) -> pb::CatalogRow {
    pb::CatalogRow {
        id: row.id,
        title: row.title,
        group_id: row.group_id,
        sku: row.sku,
        handle: row.handle,
        category: row.category,
        brand: row.brand,
        seller: row.seller,
        price: text(row.price),
        sale_price: text(row.sale_price),
        sale_start_time: row.sale_starts_at.map(timestamp),
        sale_end_time: row.sale_ends_at.map(timestamp),
        locale: row.locale,
        market: row.market,
        cost: text(row.cost),
        currency: text(row.currency.map(Currency::code)),
        in_stock: row.in_stock,
        published: Some(row.published),
        publish_time: row.published_at.map(timestamp),
        url: row.url,
        image_url: row.image_url,
        tags: row.tags,
        attributes: row.attributes.into_iter().map(|(name, value)| pb::Attribute { name, value }).collect(),
    }
}

pub fn read_row(row: pb::CatalogRow) -> Result<CatalogRow> {
    Ok(CatalogRow {
        id: row.id,
        title: row.title,
        group_id: row.group_id,
        sku: row.sku,
        handle: row.handle,
        category: row.category,
        brand: row.brand,
        seller: row.seller,
        price: read_text("price", &row.price)?,
        sale_price: read_text("sale_price", &row.sale_price)?,
        sale_starts_at: read_time("sale_start_time", row.sale_start_time)?,
        sale_ends_at: read_time("sale_end_time", row.sale_end_time)?,
        locale: row.locale,
        market: row.market,
        cost: read_text("cost", &row.cost)?,
        currency: read_text("currency", &row.currency)?,
        in_stock: row.in_stock,
        published: row.published.unwrap_or(true),
        published_at: read_time("publish_time", row.publish_time)?,
        url: row.url,
        image_url: row.image_url,
        tags: row.tags,
        attributes: row.attributes.into_iter().map(|attribute| (attribute.name, attribute.value)).collect(),
    })
}

pub fn id_page(page: ProductIdPage) -> pb::ListProductIdsResponse {
    let variant = |VariantIds { id, sku, published }| pb::VariantIds { id, sku, published };
    let product = |ProductIds { id, handle, variants, collected }| pb::ProductIds {
        id,
        handle,
        collected,
        variants: variants.into_iter().map(variant).collect(),
    };
    pb::ListProductIdsResponse {
        products: page.products.into_iter().map(product).collect(),
        next_page_token: page.next_page_token,
    }
}

pub fn read_id_page(page: pb::ListProductIdsResponse) -> ProductIdPage {
    let variant = |pb::VariantIds { id, sku, published }| VariantIds { id, sku, published };
    let product = |pb::ProductIds { id, handle, variants, collected }| ProductIds {
        id,
        handle,
        collected,
        variants: variants.into_iter().map(variant).collect(),
    };
    ProductIdPage {
        products: page.products.into_iter().map(product).collect(),
        next_page_token: page.next_page_token,
    }
}

pub fn read_stock_update(update: pb::StockUpdate) -> Result<StockUpdate> {
    limits::id("product_id", &update.product_id)?;
    Ok(StockUpdate {
        product_id: update.product_id,
        market: update.market.trim().to_lowercase(),
        in_stock: update.in_stock.ok_or_else(|| Error::invalid("in_stock is missing"))?,
        observed_at: read_time("observe_time", update.observe_time)?,
    })
}

#[cfg(test)]
mod tests {
    use vitrine_domain::{Amount, Time};

    use super::*;

    #[test]
    fn a_row_survives_the_wire() {
        let full = CatalogRow {
            market: "ch".into(),
            id: "v1".into(),
            group_id: "p1".into(),
            sku: "sku".into(),
            handle: "handle".into(),
            title: "Title".into(),
            category: vec!["Screens".into(), "> 30 inches".into()],
            brand: "brand".into(),
            seller: "seller".into(),
            price: Some(Amount(1_000_000)),
            sale_price: Some(Amount(1)),
            sale_starts_at: Some(Time(5)),
            sale_ends_at: Some(Time(6)),
            locale: "de".into(),
            cost: Some(Amount(0)),
            currency: "KWD".parse().ok(),
            in_stock: Some(false),
            published: false,
            published_at: Some(Time(1_234)),
            url: "/p1".into(),
            image_url: "/p1.png".into(),
            tags: vec!["a, b".into()],
            attributes: vec![("size".into(), "S".into()), ("size".into(), "M".into())],
        };
        for sent in [full, CatalogRow::new("p2", "Bare")] {
            assert_eq!(read_row(row(sent.clone())), Ok(sent));
        }
        assert_eq!(read_row(pb::CatalogRow::default()), Ok(CatalogRow::new("", "")));
    }

    #[test]
    fn a_stock_update_must_say_whether_it_is_in_stock() {
        let read = |in_stock| {
            read_stock_update(pb::StockUpdate {
                product_id: "p".into(),
                market: String::new(),
                in_stock,
                observe_time: None,
            })
        };
        assert!(!read(Some(false)).unwrap().in_stock);
        assert_eq!(read(None), Err(Error::invalid("in_stock is missing")));
    }
}
