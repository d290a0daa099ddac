//! The command-line options that both imports share.

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use vitrine_domain::Currency;
use vitrine_domain::ids::check_slug;
use vitrine_notation::{DateOrder, DecimalMark};

use crate::mapping::{Mapping, Pairs};

#[derive(Debug, Clone, Default, clap::Args)]
#[group(id = "import-options")]
pub struct Options {
    /// Store nothing, and print each record as a line of JSON
    #[arg(long)]
    pub dry_run: bool,

    /// Which of the file's columns is which of Vitrine's, such as id=StockCode,title=Description. In XML or JSON,
    /// row=NAME names the element or the list that holds the rows
    #[arg(long, value_name = "COLUMN=HEADING", value_parser = Pairs::parse)]
    pub map: Vec<Pairs>,

    /// A value for the rows that have none, such as type=view
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = Pairs::parse)]
    pub set: Vec<Pairs>,

    /// What the file's event types and order statuses mean, such as pv=view,buy=purchase
    #[arg(long, value_name = "WORD=TYPE", value_parser = Pairs::parse)]
    pub types: Vec<Pairs>,

    /// The headings of the columns to leave out, such as Supplier,Notes
    #[arg(long, value_name = "HEADING", value_delimiter = ',')]
    pub ignore: Vec<String>,

    /// A TOML file with the tables map, set and types, which the options of those names add to, and clean-up rules
    #[arg(long, value_name = "FILE", value_parser = Mapping::load)]
    pub mapping: Option<Mapping>,

    /// What separates a category's levels [default: >]
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub category_separator: Option<String>,

    /// The files are translations: take only their titles and URLs, for this locale
    #[arg(long, value_name = "LOCALE", conflicts_with = "full")]
    pub locale: Option<String>,

    /// The files give this market's prices and stock, for products that the catalogue already has
    #[arg(long, value_name = "NAME", conflicts_with_all = ["full", "locale"], value_parser = market)]
    pub market: Option<String>,

    /// The files are the whole catalogue: unpublish what they lack
    #[arg(long)]
    pub full: bool,

    /// The share of the published products that a full feed may lack [default: 50]
    #[arg(long, value_name = "PERCENT", requires = "full", value_parser = clap::value_parser!(u8).range(..=100))]
    pub max_loss: Option<u8>,

    /// Take a full feed whose last line has no line break to be complete
    #[arg(long, requires = "full")]
    pub no_final_newline: bool,

    /// Add the products that the catalogue lacks, from the event files' product columns
    #[arg(long)]
    pub fill_catalog: bool,

    /// The shop's or the market's currency, and that of rows that name none, such as EUR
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

    /// The files' encoding, such as windows-1252 or shift_jis [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("name an encoding such as windows-1252, iso-8859-2, shift_jis or utf-16le")
}

fn market(name: &str) -> vitrine_domain::Result<String> {
    let name = name.trim().to_lowercase();
    check_slug("a market's name", &name).map(|()| name)
}
