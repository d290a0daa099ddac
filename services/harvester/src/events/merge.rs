//! From rows sorted by identity to events sorted by shopper and time.

use std::path::Path;

use vitrine_domain::event::{Event, EventKind};
use vitrine_domain::{Error, Result, Time};

use super::identity::{Identity, KEY_WORDS, place_from_word, place_to_word};
use super::order::{Discounts, Order};
use super::sequence::{Sequence, Turn};
use crate::report::Rows;
use crate::sort::{Record, Records, Sorter};
use crate::spool::{Entries, Entry};
use crate::{Report, progress};

/// The key is the turn, the place and the fingerprint. The value is the turn and the event,
/// and for a purchase its [`Rows`] after them.
type Timed = Record<5>;

const FINGERPRINT_BYTES: usize = 32;
const PROGRESS_STEP: u64 = 4_096;

pub fn in_turn(
    rows: Records<KEY_WORDS>,
    sequence: Sequence,
    folder: &Path,
    report: &mut Report,
) -> Result<Entries<Event>> {
    let bar = progress::rows("Sorting", report.read - report.skipped);
    let mut sorter = Sorter::new(folder);
    let mut repeats = Repeats::default();
    let mut order: Option<Order> = None;
    for (done, row) in (0..).zip(rows) {
        if done % PROGRESS_STEP == 0 {
            bar.set_position(done);
        }
        let row = row?;
        let identity = Identity::from_key(row.key);
        let occurrence = match repeats.occurrence(identity) {
            Ok(occurrence) => occurrence,
            Err(reason) => {
                report.skip(identity.place, reason);
                continue;
            }
        };
        if !identity.is_purchase() {
            let key = key(row.value()?, identity, occurrence);
            sorter.push(Record { key, packed: row.packed })?;
        } else if let Some(order) = order.as_mut().filter(|order| order.takes(identity)) {
            order
                .add(identity, line_of(&row)?)
                .unwrap_or_else(|error| report.skip(identity.place, &error.message));
        } else if let Some(finished) = order.replace(Order::new(identity, line_of(&row)?)) {
            sorter.push(purchase(finished, sequence)?)?;
        }
    }
    if let Some(last) = order {
        sorter.push(purchase(last, sequence)?)?;
    }
    Ok(Box::new(sorter.sorted()?.map(|record| entry(&record?))))
}

/// Counts identical rows, which arrive together, file by file.
#[derive(Default)]
struct Repeats {
    previous: Option<Identity>,
    in_this_file: u64,
    most_in_a_file: u64,
}

impl Repeats {
    /// The row's number among the identical rows of its file, unless it has been counted already.
    fn occurrence(&mut self, row: Identity) -> Result<u64, &'static str> {
        match self.previous.replace(row).filter(|previous| previous.same_content(row)) {
            None => (self.in_this_file, self.most_in_a_file) = (0, 0),
            Some(_) if row.has_event_id() => return Err("it repeats an earlier row with the same event_id"),
            Some(previous) if previous.place.file != row.place.file => self.in_this_file = 0,
            Some(_) => {}
        }
        self.in_this_file += 1;
        if self.in_this_file <= self.most_in_a_file {
            return Err("it repeats a row of an earlier file");
        }
        self.most_in_a_file = self.in_this_file;
        Ok(self.in_this_file)
    }
}

fn line_of(row: &Record<KEY_WORDS>) -> Result<(Event, Discounts)> {
    let (_, event, discounts) = row.value::<(Turn, Event, Option<Discounts>)>()?;
    Ok((event, discounts.unwrap_or_default()))
}

fn key(Turn(shopper, time): Turn, identity: Identity, occurrence: u64) -> [u64; 5] {
    let [high, low] = identity.fingerprint(occurrence);
    [shopper, time.0.abs_diff(i64::MIN), place_to_word(identity.place), high, low]
}

/// Its fingerprint leaves out its products, so an export that has only some of them agrees on it.
fn purchase(order: Order, sequence: Sequence) -> Result<Timed> {
    let mut identity = order.identity;
    let (event, rows) = order.finish();
    identity.place = rows.first[0];
    let turn = sequence.turn(&event);
    Record::new(key(turn, identity, 0), &(turn, &event, rows))
}

fn entry(record: &Timed) -> Result<Entry<Event>> {
    let [_, _, place, high, low] = record.key;
    let ((_, mut event), rest) =
        postcard::take_from_bytes::<(Turn, Event)>(&record.packed).map_err(Error::internal)?;
    let is_purchase = event.kind == EventKind::Purchase;
    let rows = if is_purchase {
        postcard::from_bytes(rest).map_err(Error::internal)?
    } else {
        Rows::one(place_from_word(place))
    };
    if event.event_id.is_empty() && (!is_purchase || event.order_id.is_empty()) {
        event.event_id = format!("{high:016x}{low:016x}");
    }
    Ok(Entry {
        value: event,
        rows,
        bytes: record.packed.len() + FINGERPRINT_BYTES,
        observed_at: Time::default(),
    })
}
