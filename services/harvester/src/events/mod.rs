//! Event files into a spool that has each event once, in order of time.
//!
//! Rows are sorted twice: by identity, which brings repeats and an order's lines together, and then
//! by time.

mod identity;
mod merge;
mod order;

use std::path::{Path, PathBuf};

use vitrine_domain::event::{Event, EventKind, Item, Origin};
use vitrine_domain::{Currency, Result};

use crate::reading::{Fault, read_file};
use crate::sort::{Record, Sorter};
use crate::source::{EVENTS, Field};
use crate::spool::Entries;
use crate::values::{Cells, words};
use crate::{Options, Report};
use identity::Identity;

pub fn spool(
    files: &[PathBuf],
    options: &Options,
    folder: &Path,
    report: &mut Report,
) -> Result<Entries<Event>> {
    // The time is packed first, so that it can be read without the rest.
    let mut by_identity = Sorter::new(folder);
    // One event is filled again and again, so that reading a row allocates no strings.
    let mut event = Event::new(EventKind::View, "", Vec::new());
    let mut currency = options.currency;
    for (file, path) in (0..).zip(files) {
        read_file((file, path), &EVENTS, options, report, |cells, place| {
            let named = parse(cells, options, &mut event)?;
            keep_one_currency(named, &mut currency, options)?;
            let key = Identity::of(&event, place).key();
            Ok(by_identity.push(Record::new(key, &(event.time, &event))?)?)
        })?;
    }
    merge::by_time(by_identity.sorted()?, folder, report)
}

/// Returns the currency that the row names for its price.
fn parse(cells: Cells, options: &Options, event: &mut Event) -> Result<Option<Currency>, Fault> {
    let missing = |field: Field| Fault::Skip(format!("{} is missing", field.name()));
    event.kind = cells.word(Field::Type, &words::EVENT_KIND)?.ok_or_else(|| missing(Field::Type))?;
    event.time = Some(cells.time(Field::Timestamp)?.ok_or_else(|| missing(Field::Timestamp))?);
    cells.id(Field::VisitorId)?.clone_into(&mut event.visitor_id);
    cells.id(Field::OrderId)?.clone_into(&mut event.order_id);
    cells.id(Field::EventId)?.clone_into(&mut event.event_id);
    cells.id(Field::UserId)?.clone_into(&mut event.user_id);
    if event.user_id.is_empty() {
        cells.id(Field::Email)?.clone_into(&mut event.user_id);
        event.user_id.make_ascii_lowercase();
    }
    let mut currency = None;
    let mut item = event.items.pop().unwrap_or_else(|| Item::of(""));
    if event.kind != EventKind::SignIn {
        cells.id(Field::ProductId)?.clone_into(&mut item.product_id);
        item.card = cells.card()?;
        item.quantity = cells.quantity()?.unwrap_or(1);
        currency = cells.currency()?;
        item.price = cells.price(Field::Price, &mut currency, options.currency)?;
        // Only what was paid is kept, so no other event's currency matters.
        currency = currency.filter(|_| item.price.is_some() && event.kind == EventKind::Purchase);
        event.items.push(item);
    }
    event.check(Origin::Import)?;
    Ok(currency)
}

/// An event's price carries no currency: it is taken to be in the shop's.
fn keep_one_currency(
    named: Option<Currency>,
    shop: &mut Option<Currency>,
    options: &Options,
) -> Result<(), Fault> {
    let Some(named) = named else { return Ok(()) };
    let (named, shop) = (named.code(), shop.get_or_insert(named).code());
    match options.currency {
        _ if named == shop => Ok(()),
        Some(_) => Err(Fault::Skip(format!("the price is in {named}, and --currency is {shop}"))),
        None => Err(Fault::stop(format!(
            "the price is in {named}, and earlier ones are in {shop}; name the shop's currency with --currency"
        ))),
    }
}
