//! Parses a file's row into a catalogue row.

use vitrine_domain::catalog::product::CatalogRow;
use vitrine_platforms::markup::without_entities;

use crate::Options;
use crate::row::Field;
use crate::row_error::RowError;
use crate::values::Cells;
use crate::words;

pub fn parse(cells: Cells, options: &Options) -> Result<CatalogRow, RowError> {
    cells.check()?;
    let text = CatalogRow {
        group_id: cells.id(Field::GroupId)?.into(),
        url: cells.text(Field::Url).into(),
        locale: options.locale.as_deref().unwrap_or(cells.text(Field::Locale)).into(),
        ..CatalogRow::new(cells.id(Field::Id)?, without_entities(cells.text(Field::Title)))
    };
    let row =
        if text.locale.is_empty() { with_prices(with_details(text, cells)?, cells, options)? } else { text };
    row.check()?;
    Ok(row)
}

fn with_details(row: CatalogRow, cells: Cells) -> Result<CatalogRow, RowError> {
    let tags = without_entities(cells.text(Field::Tags));
    let tags = tags.split([',', ';', '|']).map(str::trim).filter(|tag| !tag.is_empty());
    let mut attributes: Vec<_> =
        cells.row.others().map(|(name, value)| (name.into(), without_entities(value).into())).collect();
    attributes.sort();
    Ok(CatalogRow {
        sku: cells.id(Field::Sku)?.into(),
        handle: cells.text(Field::Handle).into(),
        category: cells.category(),
        brand: without_entities(cells.text(Field::Brand)).into(),
        seller: cells.text(Field::Seller).into(),
        in_stock: cells.word(Field::Availability, &words::AVAILABILITY)?,
        published: cells.word(Field::Published, &words::PUBLISHED)?.unwrap_or(true),
        published_at: cells.time(Field::PublishedAt)?,
        image_url: cells.text(Field::ImageUrl).into(),
        tags: tags.map(String::from).collect(),
        attributes,
        ..row
    })
}

fn with_prices(mut row: CatalogRow, cells: Cells, options: &Options) -> Result<CatalogRow, RowError> {
    let mut currency = cells.currency()?;
    let mut price = |field| cells.price(field, &mut currency, options.currency);
    row.price = price(Field::Price)?;
    row.sale_price = price(Field::SalePrice)?;
    row.cost = price(Field::Cost)?;
    let compare_at = price(Field::CompareAtPrice)?;
    if row.sale_price.is_none() && row.price.is_some_and(|price| price.0 > 0) && compare_at > row.price {
        (row.price, row.sale_price) = (compare_at, row.price);
    }
    if row.sale_price.is_some() {
        row.sale_starts_at = cells.time(Field::SaleStartsAt)?;
        row.sale_ends_at = cells.time(Field::SaleEndsAt)?;
    }
    Ok(CatalogRow { currency: currency.or(options.currency), ..row })
}
