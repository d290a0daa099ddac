//! Infers how a file writes numbers and dates, from the values that can be read in only one way.

use std::cell::OnceCell;

use jiff::tz::TimeZone;
use vitrine_domain::Result;
use vitrine_notation::{Evidence, Numeral, ParsedTime};

use crate::row::{Field, Row};
use crate::row_error::RowError;
use crate::source::Source;
use crate::{DateOrder, DecimalMark, Options};

pub struct Conventions<'a> {
    pub options: &'a Options,
    pub zone: TimeZone,
    reopen: &'a dyn Fn() -> Result<Source>,
    /// The scan takes an extra pass over the file, so it runs only at the first ambiguous value.
    prescan: OnceCell<Result<Prescan>>,
}

#[derive(Clone, Copy)]
struct Prescan {
    decimal_mark: Evidence<DecimalMark>,
    date_order: Evidence<DateOrder>,
}

impl<'a> Conventions<'a> {
    pub fn new(options: &'a Options, reopen: &'a dyn Fn() -> Result<Source>) -> Self {
        let zone = options.timezone.clone().unwrap_or(TimeZone::UTC);
        Self { options, zone, reopen, prescan: OnceCell::new() }
    }

    pub fn decimal_mark(&self) -> Result<Option<DecimalMark>, RowError> {
        Ok(self.prescan()?.decimal_mark.verdict())
    }

    pub fn date_order(&self) -> Result<Evidence<DateOrder>, RowError> {
        Ok(self.prescan()?.date_order)
    }

    fn prescan(&self) -> Result<Prescan, RowError> {
        self.prescan.get_or_init(|| prescan((self.reopen)()?)).clone().map_err(RowError::Stop)
    }
}

fn prescan(mut source: Source) -> Result<Prescan> {
    let mut decimal_mark = Evidence::Absent;
    let mut date_order = Evidence::Absent;
    let mut row = Row::default();
    while source.read(&mut row)? {
        if row.defect.is_none() && !row.is_dropped {
            let written =
                Field::PRICES.into_iter().chain([Field::Quantity]).filter(|&field| !row.is_number(field));
            let marks = written.filter_map(|field| Numeral::find(row.get(field))?.mark());
            decimal_mark = marks.fold(decimal_mark, Evidence::with);
            let orders =
                Field::TIMES.into_iter().filter_map(|field| ParsedTime::parse(row.get(field))?.order());
            date_order = orders.fold(date_order, Evidence::with);
        }
    }
    Ok(Prescan { decimal_mark, date_order })
}
