//! Reads catalogue files into a spool that has each id once, in file order, with translations last.

mod full;
mod parse;
mod skus;
mod unique;

use std::path::{Path, PathBuf};

use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Result, Time};

use crate::currencies::Currencies;
use crate::entry::Entries;
use crate::reading::read_file;
use crate::row::Field;
use crate::source::Schema;
use crate::{Options, Report};
pub use full::FullFeed;
use skus::Skus;
use unique::UniqueRows;

pub struct Feed {
    pub rows: Entries<CatalogRow>,
    pub full: Option<FullFeed>,
}

pub fn spool(
    files: &[PathBuf],
    schema: &Schema,
    options: &Options,
    folder: &Path,
    currencies: &mut Currencies,
    report: &mut Report,
) -> Result<Feed> {
    let mut products = UniqueRows::new(folder)?;
    let mut translations = UniqueRows::new(folder)?;
    let mut skus = Skus::new(folder);
    let mut full = options.full.then(|| FullFeed::new(options.max_loss));
    let mut has_translated_offers = false;
    for (file, path) in (0..).zip(files) {
        let observed_at = modified(path);
        read_file(file, files, schema, options, report, |cells, location| {
            let row = parse::parse(cells, options);
            if let Some(full) = &mut full {
                full.add(cells, row.as_ref().ok());
            }
            let row = row?;
            if row.price.or(row.sale_price).or(row.cost).is_some() {
                currencies.count(row.currency, cells.symbol(Field::Price));
            }
            if row.locale.is_empty() {
                skus.add(&row)?;
                return Ok(products.push(&row, location, observed_at)?);
            }
            has_translated_offers |=
                [Field::Price, Field::Availability].iter().any(|it| !cells.text(*it).is_empty());
            // A translation carries no stock, so it needs no time. The zero time also
            // keeps it out of its product's batch.
            Ok(translations.push(&row, location, Time::default())?)
        })?;
    }
    if has_translated_offers {
        report.note("Translations give only titles and URLs. To take their prices and stock, import them with --market too.".into());
    }
    skus.report_shared(report)?;
    let currency = currencies.choose(options.currency, report)?;
    let mut products = products.finish(currency, report)?;
    let mut translations = translations.finish(None, report)?;
    let rows =
        move |report: &mut Report| products(report)?.map_or_else(|| translations(report), |it| Ok(Some(it)));
    Ok(Feed { rows: Box::new(rows), full })
}

pub fn modified(path: &Path) -> Time {
    let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
    let modified = modified.and_then(|time| jiff::Timestamp::try_from(time).ok());
    modified.map_or_else(Time::now, |time| Time::now().min(time.into()))
}
