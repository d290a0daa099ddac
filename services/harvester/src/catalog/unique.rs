//! Rows on disk, of which one for each id and locale is kept.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek};
use std::path::{Path, PathBuf};

use vitrine_domain::product::CatalogRow;
use vitrine_domain::{Currency, Result, Time};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::Report;
use crate::report::{Place, Rows};
use crate::sort::{Record, Records, Sorter, disk_error};
use crate::spool::{Entries, Entry};

/// Rows can be large, so they stay in one file and only their ids are sorted.
pub struct UniqueRows {
    folder: PathBuf,
    rows: BufWriter<File>,
    ids: Sorter<3>,
    count: u64,
}

impl UniqueRows {
    pub fn new(folder: &Path) -> Result<Self> {
        let rows = BufWriter::new(tempfile::tempfile_in(folder).map_err(disk_error)?);
        Ok(Self { folder: folder.into(), rows, ids: Sorter::new(folder), count: 0 })
    }

    pub fn push(&mut self, row: &CatalogRow, place: Place, observed_at: Time) -> Result<()> {
        let id = xxh3_128_with_seed(row.id.as_bytes(), xxh3_64(row.locale.as_bytes()));
        self.ids.push(Record::new([(id >> 64) as u64, id as u64, self.count], &(place, row.currency))?)?;
        Record::new([self.count], &(row, place, observed_at))?.encode(&mut self.rows).map_err(disk_error)?;
        self.count += 1;
        Ok(())
    }

    /// The last row of an id wins, but none in another currency wins over one in `shops`.
    pub fn finish(self, shops: Option<Currency>, report: &mut Report) -> Result<Entries<CatalogRow>> {
        let losers = losers(self.ids.sorted()?, shops, &self.folder, report)?;
        let mut rows = self.rows.into_inner().map_err(|error| disk_error(error.into_error()))?;
        rows.rewind().map_err(disk_error)?;
        Ok(entries(rows, self.count, losers))
    }
}

/// The numbers of the rows that another replaces, in order.
fn losers(
    ids: Records<3>,
    shops: Option<Currency>,
    folder: &Path,
    report: &mut Report,
) -> Result<Records<1>> {
    let mut losers = Sorter::new(folder);
    let mut winner: Option<Record<3>> = None;
    for record in ids {
        let mut record = record?;
        if let Some(mut loser) = winner.filter(|earlier| earlier.key[..2] == record.key[..2]) {
            let (earlier, earlier_currency): (Place, Option<Currency>) = loser.value()?;
            let (later, later_currency): (Place, Option<Currency>) = record.value()?;
            if earlier_currency == shops && later_currency.is_some() && later_currency != shops {
                report.skip(later, "an earlier row has its id, and a price in the shop's currency");
                std::mem::swap(&mut loser, &mut record);
            } else {
                let elsewhere = if earlier.file == later.file { "" } else { " of a later file" };
                let reason =
                    format!("its id comes again on line {}{elsewhere}, and the last row wins", later.line);
                report.skip(earlier, &reason);
            }
            losers.push(Record::new([loser.key[2]], &())?)?;
        }
        winner = Some(record);
    }
    losers.sorted()
}

fn entries(rows: File, count: u64, losers: Records<1>) -> Entries<CatalogRow> {
    let (mut rows, mut losers) = (BufReader::new(rows), losers.peekable());
    let mut entry = move || {
        let record = Record::<1>::decode(&mut rows).map_err(disk_error)?;
        let is_this_row =
            |next: &Result<Record<1>>| next.as_ref().map_or(true, |next| next.key == record.key);
        if losers.next_if(is_this_row).transpose()?.is_some() {
            return Ok(None);
        }
        let (value, place, observed_at) = record.value()?;
        Ok(Some(Entry { value, rows: Rows::one(place), bytes: record.packed.len(), observed_at }))
    };
    Box::new((0..count).filter_map(move |_| entry().transpose()))
}
