//! Reads event files into a spool that has each event once, and each shopper's events in time order.
//!
//! A first sort, by shopper and identity, brings duplicates and an order's lines together. A second puts each
//! shopper's events in time order.

mod identity;
mod merge;
mod order;
mod products;
mod sequence;

use std::path::{Path, PathBuf};

use vitrine_domain::shopper::event::{Event, EventKind, Item, Origin};
use vitrine_domain::{Currency, Result};

use crate::currencies::Currencies;
use crate::entry::Entries;
use crate::reading::read_file;
use crate::row::Field;
use crate::row_error::RowError;
use crate::sort::Sorter;
use crate::source::Schema;
use crate::values::Cells;
use crate::words;
use crate::{Options, Report};
use identity::Identity;
use order::Discounts;
pub use products::Products;
use sequence::Sequence;

pub struct History {
    pub events: Entries<Event>,
    pub products: Option<Products>,
}

pub fn spool(
    files: &[PathBuf],
    schema: &Schema,
    options: &Options,
    folder: &Path,
    currencies: &mut Currencies,
    report: &mut Report,
) -> Result<History> {
    let sequence = if options.dry_run { Sequence::ByTime } else { Sequence::ByShopperThenTime };
    let mut by_identity = Sorter::new(folder);
    let mut event = Event::new(EventKind::View, "", Vec::new());
    let mut products = (options.fill_catalog || schema.rules.gives(Field::Title)).then(Products::default);
    let mut shop_currency = options.currency;
    for (file, path) in (0..).zip(files) {
        read_file(file, path, schema, options, report, |cells, location| {
            let named = parse(cells, options, &mut event)?;
            let is_paid = event.kind == EventKind::Purchase && event.items[0].price.is_some();
            let discounts = if is_paid { Discounts::of(cells, named, options)? } else { None };
            if is_paid {
                keep_one_currency(named, &mut shop_currency, options)?;
                currencies.count(named.or(options.currency), cells.symbol(Field::Price));
            }
            if let Some(products) = &mut products {
                products.add(cells, &event, named.or(options.currency));
            }
            let key = Identity::of(&event, location).key(sequence.shopper(&event));
            // The time is packed first, so that it can be read without the rest.
            Ok(by_identity.push(key, &(event.time, &event, discounts))?)
        })?;
    }
    if let Some(products) = &mut products {
        products.fill_titles(report);
        products.rows().filter(|row| row.price.is_some()).for_each(|row| currencies.count(row.currency, &[]));
    }
    currencies.choose(shop_currency, report)?;
    Ok(History { events: merge::sorted_events(by_identity.sorted()?, folder)?, products })
}

/// Fills `event` from the row, and returns the currency that the row names for its price.
fn parse(cells: Cells, options: &Options, event: &mut Event) -> Result<Option<Currency>, RowError> {
    let missing = |field: Field| RowError::Skip(format!("{} is missing", field.name()));
    cells.check()?;
    let implied_kind = cells.row.has(Field::OrderId).then_some(EventKind::Purchase);
    event.kind =
        cells.word(Field::Type, &words::EVENT_KIND)?.or(implied_kind).ok_or_else(|| missing(Field::Type))?;
    if event.kind == EventKind::Purchase {
        skip_void_order(cells)?;
    }
    event.time = Some(cells.time(Field::Timestamp)?.ok_or_else(|| missing(Field::Timestamp))?);
    event.visitor_id = cells.id(Field::VisitorId)?.into();
    event.order_id = cells.id(Field::OrderId)?.into();
    event.event_id = cells.id(Field::EventId)?.into();
    event.user_id = cells.id(Field::UserId)?.into();
    if event.user_id.is_empty() {
        event.user_id = cells.id(Field::Email)?.into();
        event.user_id.make_ascii_lowercase();
    }
    let mut currency = None;
    let mut item = event.items.pop().unwrap_or_else(|| Item::of(""));
    let is_of_the_whole_order = event.kind.is_reversal() && cells.id(Field::ProductId)?.is_empty();
    if event.kind != EventKind::SignIn && !is_of_the_whole_order {
        item.product_id = cells.id(Field::ProductId)?.into();
        item.card = cells.card()?;
        item.position = if event.kind.is_exposure() { cells.position()? } else { 0 };
        item.quantity = cells.quantity()?.unwrap_or(1);
        currency = cells.currency()?;
        item.price = cells.price(Field::Price, &mut currency, options.currency)?;
        event.items.push(item);
    }
    event.check(Origin::Import)?;
    Ok(currency)
}

fn skip_void_order(cells: Cells) -> Result<(), RowError> {
    let problem = words::ORDER_IS_VOID.problem;
    if words::ORDER_IS_VOID.meaning(cells.text(Field::OrderStatus)).is_some() {
        return Err(cells.skip(Field::OrderStatus, problem));
    }
    // The column may hold a time, or a yes or a no.
    match cells.given(Field::CancelledAt).filter(|text| words::PUBLISHED.meaning(text) != Some(false)) {
        Some(_) => Err(cells.skip(Field::CancelledAt, problem)),
        None => Ok(()),
    }
}

/// Rejects a price in a second currency, because an event's price is stored as if it were in the shop's.
fn keep_one_currency(
    named: Option<Currency>,
    shop: &mut Option<Currency>,
    options: &Options,
) -> Result<(), RowError> {
    let Some(named) = named else { return Ok(()) };
    let shop = shop.get_or_insert(named).code();
    let named = named.code();
    match options.currency {
        _ if named == shop => Ok(()),
        Some(_) => Err(RowError::Skip(format!("the price is in {named}, and --currency is {shop}"))),
        None => Err(RowError::stop(format!(
            "the price is in {named}, and earlier ones are in {shop}; name the shop's currency with --currency"
        ))),
    }
}
