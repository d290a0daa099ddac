//! Parses a file's row into a catalogue row.

use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Amount, Currency};
use vitrine_platforms::markup::{plain_text, without_entities};

use crate::Options;
use crate::row::Field;
use crate::row_error::RowError;
use crate::values::Cells;
use crate::words;

const HUNDRED: i64 = 100 * Amount::ONE.0;

pub fn parse(cells: Cells, options: &Options) -> Result<CatalogRow, RowError> {
    cells.check()?;
    if let Some(market) = &options.market {
        return offer(cells, market, options);
    }
    let text = CatalogRow {
        group_id: cells.id(Field::GroupId)?.into(),
        url: without_entities(cells.text(Field::Url)).into(),
        locale: options.locale.as_deref().unwrap_or(cells.text(Field::Locale)).into(),
        ..CatalogRow::new(cells.id(Field::Id)?, cells.plain(Field::Title))
    };
    let row =
        if text.locale.is_empty() { with_prices(with_details(text, cells)?, cells, options)? } else { text };
    row.check()?;
    Ok(row)
}

fn offer(cells: Cells, market: &str, options: &Options) -> Result<CatalogRow, RowError> {
    if !cells.text(Field::Locale).is_empty() {
        return Err(cells.skip(Field::Locale, "makes it a translation, which is imported without --market"));
    }
    let row = CatalogRow {
        market: market.into(),
        in_stock: cells.in_stock()?,
        published: is_published(cells)?,
        ..CatalogRow::new(cells.id(Field::Id)?, "")
    };
    let row = CatalogRow { cost: None, ..with_prices(row, cells, options)? };
    row.check()?;
    Ok(row)
}

fn is_published(cells: Cells) -> Result<bool, RowError> {
    Ok(cells.word(Field::Published, &words::PUBLISHED)?.unwrap_or(true))
}

fn with_details(row: CatalogRow, cells: Cells) -> Result<CatalogRow, RowError> {
    let attributes = cells.row.others().map(|(name, value)| (name.into(), plain_text(value).into()));
    let mut attributes: Vec<(String, String)> = attributes.collect();
    attributes.retain(|(_, value)| !value.is_empty());
    attributes.sort();
    attributes.dedup();
    Ok(CatalogRow {
        sku: cells.id(Field::Sku)?.into(),
        handle: cells.text(Field::Handle).into(),
        category: cells.category(),
        brand: cells.plain(Field::Brand).into(),
        seller: cells.plain(Field::Seller).into(),
        in_stock: cells.in_stock()?,
        published: is_published(cells)?,
        published_at: cells.time(Field::PublishedAt)?,
        image_url: without_entities(cells.text(Field::ImageUrl)).into(),
        tags: cells.tags(),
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
    let amount_off = price(Field::AmountOff)?.filter(|amount| amount.0 > 0);
    if let Some(surcharge) = cells.unsigned_price(Field::Surcharge, &mut currency, options.currency)? {
        let sign = if cells.is_negative(Field::Surcharge) { -1 } else { 1 };
        row.price = row.price.map(|price| Amount(price.0 + sign * surcharge.0));
        // A sale price that comes from the product does not waive the surcharge.
        row.sale_price = row.sale_price.filter(|it| it.0 > 0).map(|it| Amount(it.0 + sign * surcharge.0));
        if row.price.is_some_and(|price| price.0 < 0) {
            return Err(cells.skip(Field::Surcharge, "makes the price negative"));
        }
    }
    let percent_left = cells.percent(Field::PercentOff)?.map(|off| Amount(HUNDRED - off.0));
    let percent = cells.percent(Field::PercentToPay)?.or(percent_left).filter(|percent| percent.0 < HUNDRED);
    let decimals = Currency::decimals(currency.or(options.currency));
    let reduced = row.price.and_then(|price| {
        percent.map(|it| share(price, it, decimals)).or(amount_off.map(|off| Amount(price.0 - off.0)))
    });
    // Platforms write 0 where there is no sale.
    row.sale_price = row.sale_price.or(reduced).filter(|price| price.0 > 0);
    if row.sale_price.is_none() && row.price.is_some_and(|price| price.0 > 0) && compare_at > row.price {
        (row.price, row.sale_price) = (compare_at, row.price);
    }
    if row.sale_price.is_some() {
        row.sale_starts_at = cells.time(Field::SaleStartsAt)?;
        row.sale_ends_at = cells.time(Field::SaleEndsAt)?;
    }
    Ok(CatalogRow { currency: currency.or(options.currency), ..row })
}

/// Returns a percentage of a price, rounded to so many decimals.
fn share(price: Amount, percent: Amount, decimals: u32) -> Amount {
    let step = 10_i128.pow(Amount::DECIMALS - decimals);
    let divisor = step * i128::from(HUNDRED);
    Amount(((i128::from(price.0) * i128::from(percent.0) + divisor / 2) / divisor * step) as i64)
}
