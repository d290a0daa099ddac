//! Parses the text of cells as ids, words, numbers, prices and times.

mod conventions;

use std::borrow::Cow;

use vitrine_domain::catalog::product::category_levels;
use vitrine_domain::{Amount, CardId, Currency, Time, limits};
use vitrine_notation::{Numeral, ParsedTime, currency, is_digits};
use vitrine_platforms::markup::plain_text;

use crate::DecimalMark;
use crate::row::{Field, Row};
use crate::row_error::RowError;
use crate::words::{self, Vocabulary};
pub use conventions::Conventions;

/// These texts also mean "absent", except in free text, where they may be real values.
const PLACEHOLDERS: [&str; 4] = ["NA", "None", "-", "<NA>"];

/// Reads a row's values. Each is `None` or empty if the row leaves it out.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub row: &'a Row,
    pub conventions: &'a Conventions<'a>,
}

impl<'a> Cells<'a> {
    /// Skips a row whose cells cannot be trusted.
    pub fn check(self) -> Result<(), RowError> {
        let error = if self.row.is_ignored { RowError::Ignore } else { RowError::Skip };
        self.row.defect.clone().map_or(Ok(()), |defect| Err(error(defect)))
    }

    pub fn text(self, field: Field) -> &'a str {
        self.row.get(field)
    }

    /// Reads text that shoppers see, which a platform may have kept as HTML.
    pub fn plain(self, field: Field) -> Cow<'a, str> {
        plain_text(self.text(field))
    }

    pub fn given(self, field: Field) -> Option<&'a str> {
        Some(self.text(field)).filter(|text| !text.is_empty() && !PLACEHOLDERS.contains(text))
    }

    fn describe(self, field: Field, problem: &str) -> String {
        let value: String = self.text(field).chars().take(60).collect();
        format!("{} {value:?} {problem}", field.name())
    }

    pub fn skip(self, field: Field, problem: &str) -> RowError {
        RowError::Skip(self.describe(field, problem))
    }

    pub fn ignore(self, field: Field, problem: &str) -> RowError {
        RowError::Ignore(self.describe(field, problem))
    }

    /// Reads an id, and undoes a data frame's habit of writing 17850 as `17850.0` once its column has a gap.
    pub fn id(self, field: Field) -> Result<&'a str, RowError> {
        let text = self.given(field).unwrap_or_default();
        let are_digits = |(fraction, exponent)| is_digits(fraction) && is_digits(exponent);
        match text.split_once(['.', ',']) {
            Some((whole, "0")) if is_digits(whole) => Ok(whole),
            Some((whole, rest)) if whole.len() == 1 && rest.split_once("E+").is_some_and(are_digits) => {
                Err(self.skip(field, "was rounded by a spreadsheet; export that column as text"))
            }
            _ if matches!(text, "#N/A" | "#REF!" | "#VALUE!") => {
                Err(self.skip(field, "is a spreadsheet's error"))
            }
            _ => Ok(text),
        }
    }

    pub fn word<T: Copy>(self, field: Field, vocabulary: &Vocabulary<T>) -> Result<Option<T>, RowError> {
        // `None` or `-` may well mean "no", so here they are not taken for absent.
        let text = Some(self.text(field)).filter(|text| !text.is_empty());
        text.map(|text| vocabulary.meaning(text).ok_or_else(|| self.skip(field, vocabulary.problem)))
            .transpose()
    }

    /// Reads whether the product can be ordered, from a word or a count.
    pub fn in_stock(self) -> Result<Option<bool>, RowError> {
        match words::has_units(self.text(Field::Availability)) {
            None => self.word(Field::Availability, &words::AVAILABILITY),
            counted => Ok(counted),
        }
    }

    /// Splits the tags. A comma after a backslash is part of its tag.
    pub fn tags(self) -> Vec<String> {
        let separators: &[char] = if self.row.has_comma_tags { &[','] } else { &[',', ';', '|'] };
        let mut tags = Vec::new();
        for tag in self.plain(Field::Tags).replace("\\,", "\0").split(separators).map(str::trim) {
            tags.extend((!tag.is_empty()).then(|| tag.replace('\0', ",")));
        }
        tags
    }

    pub fn card(self) -> Result<Option<CardId>, RowError> {
        Ok(self.given(Field::CardId).map(str::parse).transpose()?)
    }

    pub fn currency(self) -> Result<Option<Currency>, RowError> {
        let unknown = || self.skip(Field::Currency, "is not an ISO 4217 code, such as EUR");
        self.given(Field::Currency).map(|text| currency::named(text).ok_or_else(unknown)).transpose()
    }

    /// Reads a price. A currency that it names becomes the row's, or must
    /// agree with the row's if that is set.
    pub fn price(
        self,
        field: Field,
        row_currency: &mut Option<Currency>,
        default_currency: Option<Currency>,
    ) -> Result<Option<Amount>, RowError> {
        if self.is_negative(field) {
            return Err(self.skip(field, "is negative"));
        }
        self.unsigned_price(field, row_currency, default_currency)
    }

    pub fn is_negative(self, field: Field) -> bool {
        self.given(field).and_then(Numeral::find).is_some_and(|numeral| numeral.is_negative)
    }

    /// Reads a price as [`Self::price`] does, but drops its sign.
    pub fn unsigned_price(
        self,
        field: Field,
        row_currency: &mut Option<Currency>,
        default_currency: Option<Currency>,
    ) -> Result<Option<Amount>, RowError> {
        let expected = row_currency.or(default_currency);
        let Some((numeral, amount)) = self.number(field, expected)? else { return Ok(None) };
        for unit in numeral.units.into_iter().filter(|unit| !unit.is_empty()) {
            currency::reconcile(unit, row_currency, default_currency)
                .map_err(|problem| self.skip(field, problem))?;
        }
        Ok(Some(amount))
    }

    /// Returns the currencies that a price's symbol can stand for, or none if it has no symbol.
    pub fn symbol(self, field: Field) -> &'static [&'static str] {
        let units = Numeral::find(self.text(field)).into_iter().flat_map(|numeral| numeral.units);
        let mut symbols = units.filter(|unit| !unit.is_empty()).map(currency::candidates);
        symbols.next().unwrap_or_default()
    }

    pub fn category(self) -> Vec<String> {
        // Data frames write a list of paths as `["A >> B"]`.
        let text = self.text(Field::Category);
        let listed = serde_json::from_str::<Vec<String>>(text).ok().map(|paths| match &paths[..] {
            [first, ..] if first.contains('>') => first.clone(),
            levels => levels.join(">"),
        });
        let path = &*plain_text(listed.as_deref().unwrap_or(text));
        let is_dotted_code =
            path.bytes().all(|letter| letter.is_ascii_lowercase() || b"._".contains(&letter));
        match &self.conventions.options.category_separator {
            Some(separator) => category_levels(&path.replace(separator, ">")),
            None if is_dotted_code && path.contains('.') => {
                category_levels(&path.replace('.', ">").replace('_', " "))
            }
            None => category_levels(path),
        }
    }

    /// Reads a quantity without its sign.
    pub fn quantity(self) -> Result<Option<u32>, RowError> {
        let field = Field::Quantity;
        let Some((numeral, amount)) = self.number(field, None)? else { return Ok(None) };
        if amount.0 == 0 {
            return Err(self.skip(field, "is zero"));
        }
        if amount.0 % Amount::ONE.0 != 0 || numeral.units != ["", ""] {
            return Err(self.skip(field, "is not a whole number"));
        }
        Ok(Some(u32::try_from(amount.0 / Amount::ONE.0).unwrap_or(limits::QUANTITY + 1)))
    }

    /// Returns 0 if the row has no position.
    pub fn position(self) -> Result<u32, RowError> {
        let whole = |(_, amount): (Numeral, Amount)| u32::try_from(amount.0 / Amount::ONE.0).unwrap_or(0);
        Ok(self.number(Field::Position, None)?.filter(|(numeral, _)| !numeral.is_negative).map_or(0, whole))
    }

    /// Reads a percentage from 0 to 100.
    pub fn percent(self, field: Field) -> Result<Option<Amount>, RowError> {
        match self.number(field, None)? {
            Some((numeral, percent)) if numeral.is_negative || percent.0 > 100 * Amount::ONE.0 => {
                Err(self.skip(field, "is not a percentage from 0 to 100"))
            }
            number => Ok(number.map(|(_, percent)| percent)),
        }
    }

    fn number(
        self,
        field: Field,
        currency: Option<Currency>,
    ) -> Result<Option<(Numeral<'a>, Amount)>, RowError> {
        let Some(text) = self.given(field) else { return Ok(None) };
        let unreadable = || self.skip(field, "is not a number from 0 to 10^12");
        let numeral = Numeral::find(text).ok_or_else(unreadable)?;
        let mark = match self.conventions.options.decimal {
            _ if self.row.is_number(field) => DecimalMark::Point,
            Some(mark) => mark,
            None if numeral.is_ambiguous() => {
                self.conventions.decimal_mark(field, numeral, currency)?.ok_or_else(|| {
                    let problem = "can be read in two ways; pass --decimal point or --decimal comma";
                    RowError::stop(self.describe(field, problem))
                })?
            }
            None => numeral.mark().unwrap_or(DecimalMark::Point),
        };
        match numeral.amount(mark) {
            Some(amount) => Ok(Some((numeral, amount))),
            None if numeral.mark().is_some() => Err(self.skip(field, "does not fit --decimal")),
            None => Err(unreadable()),
        }
    }

    pub fn time(self, field: Field) -> Result<Option<Time>, RowError> {
        let Some(text) = self.given(field) else { return Ok(None) };
        let unreadable = || self.skip(field, "is not a date or a time, such as 2026-03-04T15:30:00Z");
        let parsed = ParsedTime::parse(text).ok_or_else(unreadable)?;
        let order = match self.conventions.options.date_order {
            None if parsed.is_ambiguous() => {
                let order =
                    parsed.resolve_order(self.conventions.date_order()?).ok_or_else(|| {
                        RowError::stop(self.describe(
                            field,
                            "can be read in several ways; pass --date-order dmy, mdy or ymd",
                        ))
                    })?;
                Some(order)
            }
            stated => stated.or_else(|| parsed.order()),
        };
        // A sale that ends on a date lasts through that day.
        let time = if field == Field::SaleEndsAt { ParsedTime::end } else { ParsedTime::time };
        time(&parsed, order, &self.conventions.zone).map(Some).ok_or_else(unreadable)
    }
}
