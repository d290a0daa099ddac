//! Infers how a file writes numbers and dates, from the values that can be read in only one way.

use std::cell::OnceCell;

use jiff::tz::TimeZone;
use vitrine_domain::{Currency, Result};
use vitrine_notation::{Evidence, Numeral, ParsedTime, currency};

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
    /// Whether all of several prices look like `12.500`, so that the currency does not settle them.
    may_be_padded: bool,
}

impl<'a> Conventions<'a> {
    pub fn new(options: &'a Options, reopen: &'a dyn Fn() -> Result<Source>) -> Self {
        let zone = options.timezone.clone().unwrap_or(TimeZone::UTC);
        Self { options, zone, reopen, prescan: OnceCell::new() }
    }

    /// Settles an ambiguous number by the file's other numbers, or else by its currency's count of decimals.
    pub fn decimal_mark(
        &self,
        field: Field,
        numeral: Numeral,
        expected: Option<Currency>,
    ) -> Result<Option<DecimalMark>, RowError> {
        let prescan = self.prescan()?;
        match prescan.decimal_mark {
            Evidence::Absent if matches!(field, Field::PercentOff | Field::PercentToPay) => {
                Ok(Some(numeral.mark_for(3)))
            }
            Evidence::Absent => {
                let own = numeral.units.into_iter().find_map(currency::named).or(expected);
                let decimals =
                    own.map(currency::written_decimals).filter(|it| *it != 2 || !prescan.may_be_padded);
                Ok(decimals.map(|decimals| numeral.mark_for(decimals)))
            }
            evidence => Ok(evidence.verdict()),
        }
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
    let mut prices = 0;
    let mut padded = 0;
    let mut row = Row::default();
    while source.read(&mut row)? {
        if row.defect.is_none() && !row.is_dropped {
            if let Some(price) = Numeral::find(row.get(Field::Price)) {
                prices += 1;
                padded += u64::from(price.may_be_padded());
            }
            let numbers = Field::PRICES.into_iter().chain(Field::ADJUSTMENTS).chain([Field::Quantity]);
            let written = numbers.filter(|&field| !row.is_number(field));
            let marks = written.filter_map(|field| Numeral::find(row.get(field))?.mark());
            decimal_mark = marks.fold(decimal_mark, Evidence::with);
            let orders =
                Field::TIMES.into_iter().filter_map(|field| ParsedTime::parse(row.get(field))?.order());
            date_order = orders.fold(date_order, Evidence::with);
        }
    }
    Ok(Prescan { decimal_mark, date_order, may_be_padded: prices > 1 && padded == prices })
}
