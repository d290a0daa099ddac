//! Catalogue files into a spool that has each id once, in file order.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek};
use std::path::{Path, PathBuf};

use vitrine_domain::product::{CatalogRow, category_levels};
use vitrine_domain::{Result, Time};
use xxhash_rust::xxh3::xxh3_128;

use crate::reading::{Fault, read_file};
use crate::report::{Place, Rows};
use crate::sort::{Record, Records, Sorter, disk_error};
use crate::source::{CATALOG, Field};
use crate::spool::{Entries, Entry};
use crate::values::{Cells, words};
use crate::{Options, Report};

pub fn spool(
    files: &[PathBuf],
    options: &Options,
    folder: &Path,
    report: &mut Report,
) -> Result<Entries<CatalogRow>> {
    // Rows can be large, so they stay in one file and only their ids are sorted.
    let mut rows = BufWriter::new(tempfile::tempfile_in(folder).map_err(disk_error)?);
    let mut ids = Sorter::new(folder);
    let mut count = 0;
    for (file, path) in (0..).zip(files) {
        let observed_at = modified(path);
        read_file((file, path), &CATALOG, options, report, |cells, place| {
            let row = parse(cells, options)?;
            let id = xxh3_128(row.id.as_bytes());
            ids.push(Record::new([(id >> 64) as u64, id as u64, count], &place)?)?;
            Record::new([count], &(row, place, observed_at))?.encode(&mut rows).map_err(disk_error)?;
            count += 1;
            Ok(())
        })?;
    }
    let replaced = replaced_rows(ids.sorted()?, folder, report)?;
    let mut rows = rows.into_inner().map_err(|error| disk_error(error.into_error()))?;
    rows.rewind().map_err(disk_error)?;
    Ok(entries(rows, count, replaced))
}

fn modified(path: &Path) -> Time {
    let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
    let modified = modified.and_then(|time| jiff::Timestamp::try_from(time).ok());
    modified.map_or_else(Time::now, |time| Time::now().min(time.into()))
}

fn parse(cells: Cells, options: &Options) -> Result<CatalogRow, Fault> {
    let mut currency = cells.currency()?;
    let mut price = |field| cells.price(field, &mut currency, options.currency);
    let (price, sale_price, cost) = (price(Field::Price)?, price(Field::SalePrice)?, price(Field::Cost)?);
    let tags = cells.text(Field::Tags).split([',', ';', '|']).map(str::trim).filter(|tag| !tag.is_empty());
    let mut attributes: Vec<_> =
        cells.row.others().map(|(name, value)| (name.into(), value.into())).collect();
    attributes.sort();
    let row = CatalogRow {
        id: cells.id(Field::Id)?.into(),
        group_id: cells.id(Field::GroupId)?.into(),
        sku: cells.id(Field::Sku)?.into(),
        handle: cells.text(Field::Handle).into(),
        title: cells.text(Field::Title).into(),
        category: category_levels(cells.text(Field::Category)),
        brand: cells.text(Field::Brand).into(),
        seller: cells.text(Field::Seller).into(),
        price,
        sale_price,
        cost,
        currency: currency.or(options.currency),
        in_stock: cells.word(Field::Availability, &words::AVAILABILITY)?,
        published: cells.word(Field::Published, &words::PUBLISHED)?.unwrap_or(true),
        published_at: cells.time(Field::PublishedAt)?,
        url: cells.text(Field::Url).into(),
        image_url: cells.text(Field::ImageUrl).into(),
        tags: tags.map(String::from).collect(),
        attributes,
    };
    row.check()?;
    Ok(row)
}

/// The numbers of the rows whose id comes again later, in order.
fn replaced_rows(ids: Records<3>, folder: &Path, report: &mut Report) -> Result<Records<1>> {
    let mut replaced = Sorter::new(folder);
    let mut previous: Option<Record<3>> = None;
    for record in ids {
        let record = record?;
        if let Some(earlier) = previous.filter(|earlier| earlier.key[..2] == record.key[..2]) {
            let (place, later): (Place, Place) = (earlier.value()?, record.value()?);
            let elsewhere = if place.file == later.file { "" } else { " of a later file" };
            let reason =
                format!("its id comes again on line {}{elsewhere}, and the last row wins", later.line);
            report.skip(place, &reason);
            replaced.push(Record::new([earlier.key[2]], &())?)?;
        }
        previous = Some(record);
    }
    replaced.sorted()
}

fn entries(rows: File, count: u64, replaced: Records<1>) -> Entries<CatalogRow> {
    let (mut rows, mut replaced) = (BufReader::new(rows), replaced.peekable());
    let mut entry = move || {
        let record = Record::<1>::decode(&mut rows).map_err(disk_error)?;
        let is_this_row =
            |next: &Result<Record<1>>| next.as_ref().map_or(true, |next| next.key == record.key);
        if replaced.next_if(is_this_row).transpose()?.is_some() {
            return Ok(None);
        }
        let (value, place, observed_at) = record.value()?;
        Ok(Some(Entry { value, rows: Rows::one(place), bytes: record.packed.len(), observed_at }))
    };
    Box::new((0..count).filter_map(move |_| entry().transpose()))
}
