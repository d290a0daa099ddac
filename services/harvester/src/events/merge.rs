//! Merges rows that are sorted by shopper and identity into events sorted by shopper and time.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use vitrine_domain::shopper::event::{Event, EventKind, Id, REFUND_ID_SEPARATOR};
use vitrine_domain::{Error, Result, Time};

use super::cancelled::{self, CancelledRow};
use super::identity::{Identity, KEY_WORDS, OrderLine, location_from_word, location_to_word};
use super::order::{Discounts, Order};
use crate::Report;
use crate::entry::{Entries, Entry};
use crate::report::SourceRows;
use crate::sort::{Record, Sorted, Sorter};

/// The length of the second sort's key: the shopper, the time, the row's location and the fingerprint. The
/// value holds the time, the event and, for a purchase, its source rows.
const TIME_KEY_WORDS: usize = 5;
const FINGERPRINT_BYTES: usize = 22;
/// The second sort takes whole shoppers, about this many rows at a time, so that they fit the CPU's cache.
const ROWS_PER_CHUNK: usize = 500;

pub fn sorted_events(mut rows: Sorted<KEY_WORDS>, folder: &Path) -> Result<Entries<Event>> {
    let mut ready = Sorter::new(folder).sorted()?;
    let folder = folder.to_owned();
    Ok(Box::new(move |report| {
        while ready.first().is_none() && rows.first().is_some() {
            ready = next_shoppers(&mut rows, &folder, report)?;
        }
        let next = ready.first().map(entry).transpose();
        ready.drop_first().and(next)
    }))
}

fn next_shoppers(
    rows: &mut Sorted<KEY_WORDS>,
    folder: &Path,
    report: &mut Report,
) -> Result<Sorted<TIME_KEY_WORDS>> {
    let mut sorter = Sorter::new(folder);
    let mut duplicates = Duplicates::default();
    let mut count = 0;
    let mut shopper = 0;
    let mut open = OpenOrder::default();
    while let Some(row) = rows.first().filter(|row| count < ROWS_PER_CHUNK || row.key[0] == shopper) {
        count += 1;
        shopper = row.key[0];
        let identity = Identity::from_key(row.key);
        if (identity.is_purchase() || identity.is_cancelled_line()) && identity.group != open.group {
            let next = OpenOrder { shopper, group: identity.group, ..OpenOrder::default() };
            std::mem::replace(&mut open, next).finish(&mut sorter, report)?;
        }
        match (duplicates.occurrence(identity), &mut open.purchase) {
            (Err(Duplicate { reason, is_of_another_file: true }), Some(order)) if identity.is_purchase() => {
                match order.repeat(identity, line_of(row)?) {
                    Ok(()) => report.ignore(identity.location, reason),
                    Err(error) => report.skip(identity.location, &error.message),
                }
            }
            (Err(Duplicate { reason, .. }), _) => report.ignore(identity.location, reason),
            (Ok(occurrence), _) if identity.is_cancelled_line() => {
                let (event, _) = line_of(row)?;
                open.cancelled.push(CancelledRow {
                    identity,
                    occurrence,
                    event,
                    is_beside_kept_units: false,
                });
            }
            (Ok(occurrence), _) if identity.is_refund() && !identity.has_event_id() => {
                let (mut event, _) = line_of(row)?;
                event.event_id = refund_id(&event, identity, occurrence)?;
                sorter.push(key(shopper, event.time, identity, occurrence), &(event.time, &event))?;
            }
            (Ok(occurrence), _) if !identity.is_purchase() => {
                let key = key(shopper, row.value()?, identity, occurrence);
                sorter.push_packed(Record { key, packed: row.packed })?;
            }
            (Ok(_), Some(order)) => {
                if let Err(error) = order.add(identity, line_of(row)?) {
                    report.skip(identity.location, &error.message);
                }
            }
            (Ok(_), order) => *order = Some(Order::new(identity, line_of(row)?)),
        }
        rows.drop_first()?;
    }
    open.finish(&mut sorter, report)?;
    sorter.sorted()
}

/// The order whose rows are being collected.
#[derive(Default)]
struct OpenOrder {
    shopper: u64,
    group: [u64; 2],
    purchase: Option<Order>,
    cancelled: Vec<CancelledRow>,
}

impl OpenOrder {
    fn finish(mut self, sorter: &mut Sorter<TIME_KEY_WORDS>, report: &mut Report) -> Result<()> {
        cancelled::settle(&mut self.cancelled, self.purchase.as_ref());
        for CancelledRow { identity, occurrence, event, is_beside_kept_units } in self.cancelled {
            if is_beside_kept_units {
                report.ignore(
                    identity.location,
                    "it is cancelled, and other rows give the units that are kept",
                );
            } else {
                sorter.push(key(self.shopper, event.time, identity, occurrence), &(event.time, &event))?;
            }
        }
        self.purchase.map_or(Ok(()), |order| push_purchase(sorter, self.shopper, order, report))
    }
}

/// Counts identical rows, which the sort has put next to each other. A report is one file's rows under one status.
#[derive(Default)]
struct Duplicates {
    previous: Option<Identity>,
    in_this_report: u64,
    most_in_a_report: u64,
    is_under_another_status: bool,
}

struct Duplicate {
    reason: &'static str,
    is_of_another_file: bool,
}

impl Duplicates {
    /// Returns the row's number among the identical rows of its report, or why it is a duplicate.
    fn occurrence(&mut self, row: Identity) -> Result<u64, Duplicate> {
        match self.previous.replace(row).filter(|previous| previous.same_content(row)) {
            None => *self = Self { previous: Some(row), ..Self::default() },
            Some(previous) if row.has_event_id() => {
                let is_of_another_file = previous.location.file != row.location.file;
                return Err(Duplicate {
                    reason: "it repeats an earlier row with the same event_id",
                    is_of_another_file,
                });
            }
            Some(previous)
                if (previous.location.file, previous.status()) != (row.location.file, row.status()) =>
            {
                self.in_this_report = 0;
                self.is_under_another_status = previous.status() != row.status();
            }
            Some(_) => {}
        }
        self.in_this_report += 1;
        if self.in_this_report <= self.most_in_a_report {
            let reason = match self.is_under_another_status {
                true => "it repeats a row under another status",
                false => "it repeats a row of an earlier file",
            };
            return Err(Duplicate { reason, is_of_another_file: true });
        }
        self.most_in_a_report = self.in_this_report;
        Ok(self.in_this_report)
    }
}

fn line_of(row: Record<KEY_WORDS>) -> Result<(Event, Discounts)> {
    let (_, event, discounts) = row.value::<(Option<Time>, Event, Option<Discounts>)>()?;
    Ok((event, discounts.unwrap_or_default()))
}

fn key(shopper: u64, time: Option<Time>, identity: Identity, occurrence: u64) -> [u64; TIME_KEY_WORDS] {
    let [high, low] = identity.fingerprint(occurrence);
    [shopper, time.unwrap_or_default().0.abs_diff(i64::MIN), location_to_word(identity.location), high, low]
}

/// Adds an order as one event. Its fingerprint omits the products, so that
/// a partial export gives the same one.
fn push_purchase(
    sorter: &mut Sorter<TIME_KEY_WORDS>,
    shopper: u64,
    order: Order,
    report: &mut Report,
) -> Result<()> {
    let mut identity = order.identity;
    let events = order.finish(report);
    identity.location = events[0].1.first[0];
    events.into_iter().try_for_each(|(event, rows)| {
        sorter.push(key(shopper, event.time, identity, 0), &(event.time, &event, rows))
    })
}

fn substitute_id(fingerprint: [u64; 2]) -> Result<Id> {
    let mut text = [0; FINGERPRINT_BYTES];
    let bytes = fingerprint.map(u64::to_be_bytes);
    URL_SAFE_NO_PAD.encode_slice(bytes.as_flattened(), &mut text).map_err(Error::internal)?;
    Id::from_utf8(text).map_err(Error::internal)
}

fn refund_id(refund: &Event, identity: Identity, occurrence: u64) -> Result<Id> {
    let of_anyone = Event { visitor_id: Id::default(), user_id: Id::default(), ..refund.clone() };
    let of_anyone = Identity::of(&of_anyone, OrderLine::default(), identity.location);
    let [in_profile, in_order] = [identity, of_anyone].map(|it| substitute_id(it.fingerprint(occurrence)));
    Ok(in_profile? + REFUND_ID_SEPARATOR + &in_order?)
}

fn entry(record: Record<TIME_KEY_WORDS>) -> Result<Entry<Event>> {
    let [_, _, location, high, low] = record.key;
    let ((_, mut event), rest) =
        postcard::take_from_bytes::<(Option<Time>, Event)>(record.packed).map_err(Error::internal)?;
    let is_purchase = event.kind == EventKind::Purchase;
    let rows = if is_purchase {
        postcard::from_bytes(rest).map_err(Error::internal)?
    } else {
        SourceRows::one(location_from_word(location))
    };
    if event.event_id.is_empty() && (!is_purchase || event.order_id.is_empty()) {
        event.event_id = substitute_id([high, low])?;
    }
    Ok(Entry {
        value: event,
        rows,
        bytes: record.packed.len() + FINGERPRINT_BYTES,
        observed_at: Time::default(),
    })
}
