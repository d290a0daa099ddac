//! Prints a dry run's records as JSON Lines, which an import reads back unchanged.

use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::{Amount, Error, Result, Time};

use crate::Report;
use crate::entry::Entries;
use crate::row::Field;

type Describe<T> = fn(&T, &mut dyn Write) -> io::Result<()>;

pub fn print<T>(
    mut entries: Entries<T>,
    describe: Describe<T>,
    output: impl Write,
    report: &mut Report,
) -> Result<()> {
    let mut output = BufWriter::new(output);
    let mut written = Ok(());
    // Every entry is read even after a write fails, so that the report is complete.
    while let Some(entry) = entries(report)? {
        written = written.and_then(|()| describe(&entry.value, &mut output));
    }
    match written.and_then(|()| output.flush()) {
        // A reader such as `head` may leave once it has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::unavailable(format!("cannot print the records: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn catalog_row(row: &CatalogRow, output: &mut dyn Write) -> io::Result<()> {
    let availability = row.in_stock.map(|in_stock| if in_stock { "in_stock" } else { "out_of_stock" });
    let columns = [
        (Field::Id, json!(row.id)),
        (Field::Title, json!(row.title)),
        (Field::Locale, json!(row.locale)),
        (Field::Market, json!(row.market)),
        (Field::GroupId, json!(row.group_id)),
        (Field::Sku, json!(row.sku)),
        (Field::Handle, json!(row.handle)),
        (Field::Category, json!(row.category.join(" > "))),
        (Field::Brand, json!(row.brand)),
        (Field::Seller, json!(row.seller)),
        (Field::Price, amount(row.price)),
        (Field::SalePrice, amount(row.sale_price)),
        (Field::SaleStartsAt, time(row.sale_starts_at)),
        (Field::SaleEndsAt, time(row.sale_ends_at)),
        (Field::Cost, amount(row.cost)),
        (Field::Currency, json!(row.currency)),
        (Field::Availability, json!(availability)),
        (Field::Published, json!((!row.published).then_some(false))),
        (Field::PublishedAt, time(row.published_at)),
        (Field::Url, json!(row.url)),
        (Field::ImageUrl, json!(row.image_url)),
        (Field::Tags, json!((!row.tags.is_empty()).then_some(&row.tags))),
    ];
    line(columns, &row.attributes, output)
}

/// Writes a line for each of the event's items, as event files have them.
pub fn event(event: &Event, output: &mut dyn Write) -> io::Result<()> {
    let items = event.items.iter().map(Some).chain(event.items.is_empty().then_some(None));
    items.into_iter().try_for_each(|item| {
        let columns = [
            (Field::Timestamp, time(event.time)),
            (Field::Type, json!(event.kind.name())),
            (Field::VisitorId, json!(event.visitor_id)),
            (Field::UserId, json!(event.user_id)),
            (Field::ProductId, json!(item.map(|item| &item.product_id))),
            (Field::Position, json!(item.map(|item| item.position).filter(|position| *position > 0))),
            (Field::CardId, json!(item.and_then(|item| item.card).map(|card| card.to_string()))),
            (Field::Quantity, json!(item.map(|item| item.quantity))),
            (Field::Price, amount(item.and_then(|item| item.price))),
            (Field::OrderId, json!(event.order_id)),
            (Field::EventId, json!(event.event_id)),
            (Field::Market, json!(event.market)),
            (Field::Currency, json!(event.currency)),
        ];
        line(columns, &[], output)
    })
}

/// Writes one JSON object that keeps the columns' order and leaves out the empty ones.
fn line<const N: usize>(
    columns: [(Field, Value); N],
    attributes: &[(String, String)],
    output: &mut dyn Write,
) -> io::Result<()> {
    let own = columns.into_iter().map(|(field, value)| (field.name(), value));
    let all = own.chain(attributes.iter().map(|(name, value)| (name.as_str(), json!(value))));
    let given = all.filter(|(_, value)| !value.is_null() && *value != "");
    serde::Serializer::collect_map(&mut serde_json::Serializer::new(&mut *output), given)?;
    writeln!(output)
}

fn amount(amount: Option<Amount>) -> Value {
    amount.and_then(|amount| amount.to_string().parse().ok()).unwrap_or_default()
}

fn time(time: Option<Time>) -> Value {
    json!(time.and_then(|time| jiff::Timestamp::from_millisecond(time.0).ok()).map(|time| time.to_string()))
}
