//! The second phase of an import, which sends the spooled records to the shop in batches.

use vitrine_api::Outcome;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::{Result, Time, limits};
use vitrine_runtime::blocking;

use crate::currencies::Currencies;
use crate::destination::Destination;
use crate::entry::{Entries, Entry};
use crate::events::{History, LineNames};
use crate::report::SourceRows;
use crate::{Report, progress};

/// The most bytes of packed records in a batch. It leaves room under gRPC's usual 4 MB for a larger encoding.
const BATCH_BYTES: usize = 1 << 20;
/// The most rows in a catalogue batch. Stock updates wait behind a batch, so it is small.
const CATALOG_BATCH: usize = 1_000;

/// Stores the rows first and unpublishes last, so that an interrupted import takes nothing off sale.
pub(crate) async fn send_catalog(
    rows: Entries<CatalogRow>,
    missing_variants: &[String],
    currencies: &Currencies,
    destination: &dyn Destination,
    report: &mut Report,
) -> Result<()> {
    let upsert = |mut rows: Vec<CatalogRow>, observed_at| {
        rows.iter_mut().for_each(|row| currencies.drop_foreign_prices(row));
        destination.upsert(rows, observed_at)
    };
    in_batches(rows, CATALOG_BATCH, report, upsert).await?;
    for ids in missing_variants.chunks(limits::ROWS_PER_BATCH) {
        report.unpublished += destination.unpublish(ids.into()).await?.accepted as u64;
    }
    Ok(())
}

/// Stores the products before the events, so that the events find them.
pub(crate) async fn send_history(
    history: History,
    currencies: &Currencies,
    destination: &dyn Destination,
    report: &mut Report,
) -> Result<()> {
    if let Some(mut products) = history.products {
        products.rows().for_each(|row| currencies.drop_foreign_prices(row));
        products.add_to(destination, report).await?;
    }
    let names = if history.has_line_names { LineNames::of(destination).await? } else { LineNames::default() };
    let record = |mut events: Vec<Event>, _| {
        names.respell(&mut events);
        destination.record(events)
    };
    in_batches(history.events, limits::IMPORTED_EVENTS_PER_BATCH, report, record).await
}

/// Sends one batch at a time, which keeps the records in order.
pub(crate) async fn in_batches<T: Send + 'static, Reply: Future<Output = Result<Outcome>>>(
    entries: Entries<T>,
    limit: usize,
    report: &mut Report,
    send: impl Fn(Vec<T>, Time) -> Reply,
) -> Result<()> {
    let bar = progress::rows("Storing", report.read - report.skipped - report.stored);
    let mut batches = Batches { entries, waiting: None, limit };
    loop {
        // The blocking task must own what it uses, so both are moved there and back.
        let mut moved_report = std::mem::take(report);
        let batch;
        (batch, batches, *report) =
            blocking(move || Ok((batches.next(&mut moved_report), batches, moved_report))).await?;
        let Some(Batch { values, mut origins, observed_at }) = batch? else { return Ok(()) };
        let outcome = send(values, observed_at).await?;
        bar.inc(origins.iter().map(|rows| rows.count).sum());
        report.note_unknown_products(outcome.unknown_products);
        for refusal in outcome.refused {
            if let Some(rows) = origins.get_mut(refusal.index) {
                report.skip_all(&std::mem::take(rows), &refusal.reason);
            }
        }
        report.stored += origins.iter().map(|rows| rows.count).sum::<u64>();
    }
}

struct Batch<T> {
    values: Vec<T>,
    origins: Vec<SourceRows>,
    observed_at: Time,
}

struct Batches<T> {
    entries: Entries<T>,
    /// The entry that did not fit the last batch.
    waiting: Option<Entry<T>>,
    limit: usize,
}

impl<T> Batches<T> {
    /// Reads the next batch from disk, blocking the thread.
    fn next(&mut self, report: &mut Report) -> Result<Option<Batch<T>>> {
        let first = self.waiting.take().map_or_else(|| (self.entries)(report), |it| Ok(Some(it)))?;
        let Some(Entry { value, rows, mut bytes, observed_at }) = first else { return Ok(None) };
        let mut values = Vec::with_capacity(self.limit);
        let mut origins = Vec::with_capacity(self.limit);
        values.push(value);
        origins.push(rows);
        while values.len() < self.limit
            && let Some(entry) = (self.entries)(report)?
        {
            bytes += entry.bytes;
            if entry.observed_at != observed_at || bytes > BATCH_BYTES {
                self.waiting = Some(entry);
                break;
            }
            values.push(entry.value);
            origins.push(entry.rows);
        }
        Ok(Some(Batch { values, origins, observed_at }))
    }
}
