//! The second phase: from the spool to wherever the shop's data lives.

use async_trait::async_trait;
use vitrine_api::Outcome;
use vitrine_domain::event::Event;
use vitrine_domain::product::CatalogRow;
use vitrine_domain::{Result, Time};

use crate::spool::{Entries, Entry};
use crate::{Report, progress};

/// Of packed records. It leaves room under gRPC's usual 4 MB for a wordier encoding.
const BATCH_BYTES: usize = 1 << 20;

/// One shop, in a data folder or on a running server.
#[async_trait]
pub trait Destination: Send + Sync {
    async fn upsert(&self, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome>;

    async fn record(&self, events: Vec<Event>) -> Result<Outcome>;

    /// Returns once pages reflect everything sent.
    async fn settle(&self) -> Result<()>;
}

/// Sends one batch at a time, which keeps the records in order.
pub(crate) async fn in_batches<T, Reply: Future<Output = Result<Outcome>>>(
    entries: Entries<T>,
    limit: usize,
    report: &mut Report,
    send: impl Fn(Vec<T>, Time) -> Reply,
) -> Result<()> {
    let bar = progress::rows("Storing", report.read - report.skipped);
    let mut entries = entries.peekable();
    while let Some(first) = entries.next().transpose()? {
        let Entry { value, rows, mut bytes, observed_at } = first;
        let (mut values, mut origins) = (vec![value], vec![rows]);
        while values.len() < limit {
            let fits = |next: &Entry<T>| next.observed_at == observed_at && bytes + next.bytes <= BATCH_BYTES;
            let Some(Ok(entry)) = entries.next_if(|next| next.as_ref().is_ok_and(fits)) else { break };
            bytes += entry.bytes;
            values.push(entry.value);
            origins.push(entry.rows);
        }
        let outcome = send(values, observed_at).await?;
        bar.inc(origins.iter().map(|rows| rows.count).sum());
        for refusal in outcome.refused {
            if let Some(rows) = origins.get_mut(refusal.index) {
                report.skip_all(&std::mem::take(rows), &refusal.reason);
            }
        }
        report.stored += origins.iter().map(|rows| rows.count).sum::<u64>();
    }
    Ok(())
}
