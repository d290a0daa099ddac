//! The command-line options that both imports share.

use jiff::tz::TimeZone;
use vitrine_domain::Currency;
use vitrine_notation::{DateOrder, DecimalMark};

#[derive(Debug, Clone, Default, clap::Args)]
#[group(id = "import-options")]
pub struct Options {
    /// Store nothing, and print each record as a line of JSON
    #[arg(long)]
    pub dry_run: bool,

    /// The currency of rows that name none, such as EUR
    #[arg(long, value_name = "CODE")]
    pub currency: Option<Currency>,

    /// The zone of times that have no offset, such as Europe/Berlin [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = TimeZone::get)]
    pub timezone: Option<TimeZone>,

    /// How to read a date such as 03/04/2026 [default: as the rest of the file shows]
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,

    /// The decimal mark in a number such as 1,234 [default: as the rest of the file shows]
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,

    /// Take a row with fewer cells than the header to lack only its last ones
    #[arg(long)]
    pub short_rows: bool,
}
