//! Removes duplicate catalogue rows on disk, keeping one for each id and locale.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek};
use std::path::{Path, PathBuf};

use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Currency, Result, Time};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::Report;
use crate::entry::{Entries, Entry};
use crate::report::{Location, SourceRows};
use crate::sort::{Record, Sorted, Sorter, disk_error, pack};

/// Where a row is, its currency, and a hash of all that it says.
type Origin = (Location, Option<Currency>, u64);

/// Rows can be large, so they stay in one file and only their ids are sorted.
pub struct UniqueRows {
    folder: PathBuf,
    rows: BufWriter<File>,
    ids: Sorter<3>,
    count: u64,
    packed: Vec<u8>,
}

impl UniqueRows {
    pub fn new(folder: &Path) -> Result<Self> {
        let rows = BufWriter::new(tempfile::tempfile_in(folder).map_err(disk_error)?);
        Ok(Self { folder: folder.into(), rows, ids: Sorter::new(folder), count: 0, packed: Vec::new() })
    }

    pub fn push(&mut self, row: &CatalogRow, location: Location, observed_at: Time) -> Result<()> {
        let id = xxh3_128_with_seed(row.id.as_bytes(), xxh3_64(row.locale.as_bytes()));
        self.packed.clear();
        pack(row, &mut self.packed)?;
        let origin: Origin = (location, row.currency, xxh3_64(&self.packed));
        self.ids.push([(id >> 64) as u64, id as u64, self.count], &origin)?;
        pack(&(location, observed_at), &mut self.packed)?;
        Record { key: [self.count], packed: &self.packed }.write(&mut self.rows).map_err(disk_error)?;
        self.count += 1;
        Ok(())
    }

    /// Returns one row for each id. The last wins, unless it is in another
    /// currency and an earlier one is in the shop's.
    pub fn finish(self, shop_currency: Option<Currency>, report: &mut Report) -> Result<Entries<CatalogRow>> {
        let superseded = superseded(self.ids.sorted()?, shop_currency, &self.folder, report)?;
        let mut rows = self.rows.into_inner().map_err(|error| disk_error(error.into_error()))?;
        rows.rewind().map_err(disk_error)?;
        Ok(entries(rows, superseded))
    }
}

/// Returns the sorted numbers of the rows that another row replaces, and reports them as skipped.
fn superseded(
    mut ids: Sorted<3>,
    shop_currency: Option<Currency>,
    folder: &Path,
    report: &mut Report,
) -> Result<Sorted<1>> {
    let mut superseded = Sorter::new(folder);
    let mut kept: Option<([u64; 3], Origin)> = None;
    while let Some(record) = ids.first() {
        let mut row = (record.key, record.value()?);
        if let Some(mut replaced) = kept.filter(|(key, _)| key[..2] == record.key[..2]) {
            let [(earlier, earlier_currency, earlier_hash), (later, later_currency, later_hash)] =
                [replaced.1, row.1];
            if earlier_currency == shop_currency
                && later_currency.is_some()
                && later_currency != shop_currency
            {
                report.ignore(later, "an earlier row has its id, and a price in the shop's currency");
                std::mem::swap(&mut replaced, &mut row);
            } else {
                let elsewhere = if earlier.file == later.file { "" } else { " of a later file" };
                let reason =
                    format!("its id comes again on line {}{elsewhere}, and the last row wins", later.line);
                // Different rows with one id, file and currency may be two products under a wrong mapping.
                if earlier.file == later.file
                    && earlier_currency == later_currency
                    && earlier_hash != later_hash
                {
                    report.skip(earlier, &reason);
                } else {
                    report.ignore(earlier, &reason);
                }
            }
            superseded.push([replaced.0[2]], &())?;
        }
        kept = Some(row);
        ids.drop_first()?;
    }
    superseded.sorted()
}

fn entries(rows: File, mut superseded: Sorted<1>) -> Entries<CatalogRow> {
    let mut rows = BufReader::new(rows);
    let mut buffer = Vec::new();
    Box::new(move |_| {
        while let Some(record) = Record::<1>::read(&mut rows, &mut buffer).map_err(disk_error)? {
            if superseded.first().is_some_and(|replaced| replaced.key == record.key) {
                superseded.drop_first()?;
                continue;
            }
            let (value, location, observed_at) = record.value()?;
            return Ok(Some(Entry {
                value,
                rows: SourceRows::one(location),
                bytes: record.packed.len(),
                observed_at,
            }));
        }
        Ok(None)
    })
}
