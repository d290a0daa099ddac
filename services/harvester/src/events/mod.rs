//! Reads event files into a spool that has each event once, and each shopper's events in time order.
//!
//! A first sort, by shopper and identity, brings duplicates and an order's lines together. A second puts each
//! shopper's events in time order.

mod buyer;
mod cancelled;
mod identity;
mod line_names;
mod merge;
mod order;
mod products;
mod sequence;
mod tally;

use std::path::{Path, PathBuf};

use vitrine_domain::shopper::event::{Event, EventKind, Item, Origin};
use vitrine_domain::{Currency, Result};

use self::buyer::{Buyers, Details};
use crate::currencies::Currencies;
use crate::entry::Entries;
use crate::reading::read_file;
use crate::row::Field;
use crate::row_error::RowError;
use crate::sort::Sorter;
use crate::source::Schema;
use crate::values::Cells;
use crate::words::{self, OrderStatus};
use crate::{Options, Report};
use identity::{Identity, OrderLine};
pub use line_names::LineNames;
use order::Discounts;
pub use products::Products;
use sequence::Sequence;
use tally::OrderTally;

/// What platforms write for the customer of a guest's order.
const GUESTS: [&str; 4] = ["0", "-1", "guest", "anonymous"];
const UNKNOWN_REFUND_STATUS: &str =
    "does not say whether the refund was made; --ignore the column to count every refund";

pub struct History {
    pub events: Entries<Event>,
    pub products: Option<Products>,
    /// Whether some order lines have no SKU, and name their variant by its title and options.
    pub has_line_names: bool,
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
    let mut tally = OrderTally::default();
    let mut has_line_names = false;
    let mut has_quantities = false;
    let mut buyers = Buyers::new(folder);
    let mut push = |event: &Event, (line, discounts): Details, location| {
        let key = Identity::of(event, line, location).key(sequence.shopper(event));
        // The time is packed first, so that it can be read without the rest.
        by_identity.push(key, &(event.time, event, discounts))
    };
    for file in 0..files.len() as u32 {
        read_file(file, files, schema, options, report, |cells, location| {
            let named = parse(cells, options, &mut event)?;
            let is_priced = event.kind == EventKind::Purchase && event.items[0].price.is_some();
            let discounts = if is_priced { Discounts::of(cells, named, options)? } else { None };
            tally.add(&event);
            has_line_names |= line_names::is_line_name(cells);
            // A market has a currency of its own, which ingest checks.
            let has_price = is_priced || (event.kind == EventKind::Return && event.items[0].price.is_some());
            if has_price && event.market.is_empty() {
                keep_one_currency(named, &mut shop_currency, options)?;
                currencies.count(named.or(options.currency), cells.symbol(Field::Price));
            }
            if let Some(products) = products.as_mut().filter(|_| !event.kind.is_reversal()) {
                products.add(cells, &event, named.or(options.currency));
            }
            let is_discount = event.kind == EventKind::Return
                && !event.order_id.is_empty()
                && cells.is_negative(Field::Price)
                && matches!(status(cells), Some(OrderStatus::Placed | OrderStatus::Paid));
            has_quantities |= cells.row.has(Field::Quantity);
            let is_cancelled = event.kind == EventKind::Cancel && is_cancelled_line(cells, has_quantities);
            let line = OrderLine { status: cells.text(Field::OrderStatus), is_discount, is_cancelled };
            if !buyers.keeps(&event, (line, discounts), location)? {
                push(&event, (line, discounts), location)?;
            }
            Ok(())
        })?;
    }
    buyers.release(push)?;
    if let Some(products) = &mut products {
        products.fill_titles(report);
        products.rows().filter(|row| row.price.is_some()).for_each(|row| currencies.count(row.currency, &[]));
    }
    tally.report(report);
    currencies.choose(shop_currency, report)?;
    Ok(History { events: merge::sorted_events(by_identity.sorted()?, folder)?, products, has_line_names })
}

/// Fills `event` from the row, and returns the currency that the row names for its price.
fn parse(cells: Cells, options: &Options, event: &mut Event) -> Result<Option<Currency>, RowError> {
    let missing = |field: Field| RowError::Skip(format!("{} is missing", field.name()));
    cells.check()?;
    let implied_kind = cells.row.has(Field::OrderId).then_some(EventKind::Purchase);
    let kind = cells.word(Field::Type, &words::EVENT_KIND).map_err(|unknown| {
        let unused = words::UNUSED_EVENT.meaning(cells.text(Field::Type));
        unused.map_or(unknown, |()| cells.ignore(Field::Type, words::UNUSED_EVENT.problem))
    })?;
    event.kind = kind.or(implied_kind).ok_or_else(|| missing(Field::Type))?;
    let is_negative = cells.is_negative(Field::Quantity) || cells.is_negative(Field::Price);
    event.is_paid = false;
    if event.kind == EventKind::Purchase {
        (event.kind, event.is_paid) = kind_of_order_line(cells, is_negative)?;
    } else if matches!(event.kind, EventKind::Refund | EventKind::Return) {
        check_refund_was_made(cells)?;
    } else if is_negative && !event.kind.is_reversal() {
        let field = if cells.is_negative(Field::Quantity) { Field::Quantity } else { Field::Price };
        return Err(cells.skip(field, "is negative"));
    }
    event.time = Some(cells.time(Field::Timestamp)?.ok_or_else(|| missing(Field::Timestamp))?);
    event.visitor_id = cells.id(Field::VisitorId)?.into();
    event.order_id = cells.id(Field::OrderId)?.into();
    event.event_id = cells.id(Field::EventId)?.into();
    event.user_id = cells.id(Field::UserId)?.into();
    if event.user_id.is_empty() || GUESTS.iter().any(|guest| guest.eq_ignore_ascii_case(&event.user_id)) {
        event.user_id = cells.id(Field::Email)?.into();
        event.user_id.make_ascii_lowercase();
    }
    let mut currency = None;
    let mut item = event.items.pop().unwrap_or_else(|| Item::of(""));
    let is_of_the_whole_order = event.kind.needs_only_an_order() && cells.id(Field::ProductId)?.is_empty();
    if event.kind != EventKind::SignIn && !is_of_the_whole_order {
        item.product_id = cells.id(Field::ProductId)?.into();
        item.card = cells.card()?;
        item.position = if event.kind.is_exposure() { cells.position()? } else { 0 };
        item.quantity = cells.quantity()?.unwrap_or(1);
        currency = cells.currency()?;
        item.price = cells.unsigned_price(Field::Price, &mut currency, options.currency)?;
        event.items.push(item);
    }
    event.market = cells.text(Field::Market).into();
    event.market.make_ascii_lowercase();
    event.currency = currency.filter(|_| !event.market.is_empty());
    event.check(Origin::Import)?;
    Ok(currency)
}

/// Also returns whether the line has been paid for. A cancelled one takes back what an earlier export, or the
/// shop's server, has reported.
fn kind_of_order_line(cells: Cells, is_negative: bool) -> Result<(EventKind, bool), RowError> {
    // The column may hold a time, or a yes or a no.
    let is_cancelled =
        cells.given(Field::CancelledAt).is_some_and(|text| words::PUBLISHED.meaning(text) != Some(false));
    let (field, status) = match cells.given(Field::OrderStatus) {
        _ if is_cancelled => (Field::CancelledAt, Some(OrderStatus::Cancelled)),
        None => (Field::OrderStatus, Some(OrderStatus::Placed)),
        Some(_) => (Field::OrderStatus, status(cells)),
    };
    let status = status.ok_or_else(|| cells.skip(field, words::ORDER_STATUS.problem))?;
    let has_id = cells.given(Field::OrderId).is_some();
    let kind = match status {
        OrderStatus::Placed | OrderStatus::Paid | OrderStatus::Cancelled if is_negative => EventKind::Return,
        OrderStatus::Placed | OrderStatus::Paid => EventKind::Purchase,
        OrderStatus::Cancelled if has_id => EventKind::Cancel,
        OrderStatus::Unpaid if is_negative => return Err(cells.ignore(field, words::REFUND_NOT_MADE.problem)),
        OrderStatus::Unpaid if has_id => EventKind::Unpaid,
        _ => return Err(cells.ignore(field, "means that the order is no purchase")),
    };
    Ok((kind, has_id && !is_negative && matches!(status, OrderStatus::Paid)))
}

/// A row of the type `cancel`, or without a quantity where others have one, is about every unit of its product.
fn is_cancelled_line(cells: Cells, has_quantities: bool) -> bool {
    words::EVENT_KIND.meaning(cells.text(Field::Type)) != Some(EventKind::Cancel)
        && cells.given(Field::ProductId).is_some()
        && (cells.given(Field::Quantity).is_some() || !has_quantities)
}

/// A refund that is pending comes again once it is made, and would then count twice.
fn check_refund_was_made(cells: Cells) -> Result<(), RowError> {
    let Some(text) = cells.given(Field::OrderStatus) else { return Ok(()) };
    let status = status(cells);
    if words::REFUND_NOT_MADE.meaning(text).is_some()
        || matches!(status, Some(OrderStatus::Unpaid | OrderStatus::Unplaced))
    {
        return Err(cells.ignore(Field::OrderStatus, words::REFUND_NOT_MADE.problem));
    }
    status.map(drop).ok_or_else(|| cells.skip(Field::OrderStatus, UNKNOWN_REFUND_STATUS))
}

fn status(cells: Cells) -> Option<OrderStatus> {
    let text = cells.given(Field::OrderStatus)?;
    // WooCommerce's tables put `wc-` before each status.
    words::ORDER_STATUS.meaning(text).or_else(|| words::ORDER_STATUS.meaning(text.strip_prefix("wc-")?))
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
