//! Describes the columns of each kind of file: Vitrine's own, and those of the platforms that it recognises.
//!
//! Headings are given here as keys: in lower case, without spaces, `_` or `-`.

mod magento;
mod merchant;
mod parent;
mod shopify;
mod shopify_orders;
mod shopify_translations;
mod woocommerce;

use vitrine_domain::Result;
use vitrine_notation::Numeral;

use crate::source::Field::{self, *};
use crate::source::{Column, Row};
use crate::values::words;

pub struct Layout {
    /// A header matches this layout if it has a heading from each list.
    pub signature: &'static [&'static [&'static str]],
    /// The fields whose headings are their own names.
    pub fields: &'static [Field],
    /// Headings that stand for a field when its own is absent. The first one found is used.
    pub aliases: &'static [(&'static str, Field)],
    /// A header must have at least one field from each list.
    pub required: &'static [&'static [Field]],
    /// Whether a cell that slipped into the wrong column would be noticed from its value.
    pub is_self_checking: bool,
    pub translator: Option<NewTranslator>,
    /// The layouts that replace this one if a header matches their signature.
    /// `in_xml` replaces it in XML files.
    pub platforms: &'static [&'static Layout],
    pub in_xml: Option<&'static Layout>,
}

type NewTranslator = fn(Export) -> Result<Box<dyn Translator>>;
type Scan<'a> = &'a dyn Fn(&mut dyn FnMut(&Row)) -> Result<()>;

/// What a translator can learn of a file before its first row.
pub struct Export<'a> {
    pub columns: &'a [Column],
    /// Visits every well-formed row, in an extra pass over the file.
    pub scan: Scan<'a>,
}

/// Converts a platform's rows where renaming their columns is not enough.
pub trait Translator {
    /// Completes `row`, which starts with the exported row's fields and no
    /// attributes. An error skips the row.
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String>;
}

const BLANK: Layout = Layout {
    signature: &[],
    fields: &[],
    aliases: &[],
    required: &[],
    is_self_checking: false,
    translator: None,
    platforms: &[],
    in_xml: None,
};

#[rustfmt::skip]
const CATALOG_FIELDS: &[Field] = &[
    Id, Title, GroupId, Sku, Handle, Category, Brand, Seller, Price, SalePrice, CompareAtPrice, SaleStartsAt,
    SaleEndsAt, Cost, Currency, Availability, Published, PublishedAt, Url, ImageUrl, Tags, Locale,
];

pub static CATALOG: Layout = Layout {
    fields: CATALOG_FIELDS,
    required: &[&[Id], &[Title]],
    platforms: &[
        &shopify::LAYOUT,
        &shopify_translations::LAYOUT,
        &woocommerce::LAYOUT,
        &magento::LAYOUT,
        &merchant::LAYOUT,
    ],
    in_xml: Some(&merchant::LAYOUT),
    ..BLANK
};

#[rustfmt::skip]
const EVENT_FIELDS: &[Field] = &[
    Timestamp, Type, VisitorId, UserId, Email, ProductId, CardId, Quantity, Price, Currency, OrderId, EventId,
    Position, OrderStatus, CancelledAt, Title, Category, Brand, Url, ImageUrl,
];

pub static EVENTS: Layout = Layout {
    fields: EVENT_FIELDS,
    aliases: &[
        ("eventtime", Timestamp),
        ("eventtype", Type),
        ("customerid", UserId),
        ("customernumber", UserId),
        ("customeremail", Email),
        ("emailaddress", Email),
        ("qty", Quantity),
        ("unitprice", Price),
        ("status", OrderStatus),
        ("canceledat", CancelledAt),
        ("productname", Title),
        ("categorycode", Category),
    ],
    required: &[&[Timestamp], &[Type, OrderId], &[VisitorId, UserId, Email, OrderId]],
    is_self_checking: true,
    platforms: &[&shopify_orders::LAYOUT],
    ..BLANK
};

fn is_yes(text: &str) -> bool {
    words::PUBLISHED.meaning(text) == Some(true)
}

fn is_no(text: &str) -> bool {
    words::PUBLISHED.meaning(text) == Some(false)
}

/// Whether a count is above zero, however its decimals are written.
fn is_positive(count: &str) -> Option<bool> {
    Some(!Numeral::find(count)?.is_negative && count.contains(|digit| ('1'..='9').contains(&digit)))
}

fn availability(in_stock: bool) -> &'static str {
    if in_stock { "in_stock" } else { "out_of_stock" }
}

/// Strips the apostrophe that platforms put before a number to make a spreadsheet keep it as text.
fn unquoted(text: &str) -> &str {
    text.trim_start_matches('\'')
}

/// Makes the deepest path the product's category, and the last level of each other path a tag.
fn set_categories(row: &mut Row, paths: &[Vec<String>]) {
    let Some(deepest) = paths.iter().rev().max_by_key(|path| path.len()) else { return };
    row.fill(Category, &deepest.join(" > "));
    let ends = paths.iter().filter(|path| !deepest.starts_with(path)).filter_map(|path| path.last());
    let tags: Vec<_> = [row.get(Tags)].into_iter().chain(ends.map(String::as_str)).collect();
    row.put(Tags, &tags.join(","));
}

/// Splits where the separator has no backslash before it.
fn split_unescaped(text: &str, separator: char) -> Vec<String> {
    let masked = text.replace(&format!("\\{separator}"), "\0");
    let pieces = masked.split(separator).map(str::trim).filter(|piece| !piece.is_empty());
    pieces.map(|piece| piece.replace('\0', &separator.to_string())).collect()
}
