//! The types that describe one kind of file.

use vitrine_domain::Result;

use crate::row::{Column, Field, Row};

pub struct Layout {
    /// A header matches this layout if it has a heading from each list.
    pub signature: &'static [&'static [&'static str]],
    /// The fields whose headings are their own names.
    pub fields: &'static [Field],
    /// Headings that stand for a field when its own is absent. The first one found is used.
    pub aliases: &'static [(&'static str, Field)],
    /// A header must have at least one field from each list.
    pub required: &'static [&'static [Field]],
    /// Whether a row that lacks cells lacks its last ones: a program wrote it, or a slipped cell would be noticed.
    pub allows_short_rows: bool,
    /// Whether it is a shop platform's own export, whose translator finds each variant's product.
    pub is_platform: bool,
    /// If a product's rows stand together, this tells where the next product starts.
    pub starts_product: Option<StartsProduct>,
    /// Whether a JSON object's other members stay JSON, so that their types are not lost.
    pub keeps_json: bool,
    pub translator: Option<NewTranslator>,
    /// The layouts that replace this one if a header matches their signature.
    /// `in_xml` replaces it in XML files.
    pub platforms: &'static [&'static Layout],
    pub in_xml: Option<&'static Layout>,
}

/// It is given the current product's first row, and the next row of the file.
pub type StartsProduct = fn(&Row, &Row) -> bool;
type NewTranslator = fn(Export) -> Result<Box<dyn Translator>>;
type Scan<'a> = &'a dyn Fn(&mut dyn FnMut(&Row)) -> Result<()>;
type ScanOthers<'a> = &'a dyn Fn(&Layout, &mut dyn FnMut(&Row)) -> Result<()>;

/// What a translator can learn of a file before its first row.
pub struct Export<'a> {
    pub columns: &'a [Column],
    /// Visits every well-formed row, in an extra pass over the file.
    pub scan: Scan<'a>,
    /// Does the same for the import's other files that have a layout.
    pub scan_others: ScanOthers<'a>,
}

impl Export<'_> {
    pub fn has(&self, field: Field) -> bool {
        self.columns.contains(&Column::Own(field))
    }

    pub fn has_other(&self, keys: &[&str]) -> bool {
        self.columns.iter().any(|column| matches!(column, Column::Other(it) if keys.contains(&&*it.key)))
    }
}

/// Converts a platform's rows where renaming their columns is not enough.
pub trait Translator {
    /// Completes `row`, which starts with the exported row's fields and no
    /// attributes. An error skips the row.
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String>;

    /// Sees all the rows of a product before the first is translated, if the layout has `starts_product`.
    fn preview(&mut self, _rows: &[Row]) {}

    /// Returns what the report should say of the export.
    fn note(&self) -> Option<&'static str> {
        None
    }
}

pub const BLANK: Layout = Layout {
    signature: &[],
    fields: &[],
    aliases: &[],
    required: &[],
    allows_short_rows: false,
    is_platform: false,
    starts_product: None,
    keeps_json: false,
    translator: None,
    platforms: &[],
    in_xml: None,
};

pub const PLATFORM: Layout = Layout { allows_short_rows: true, is_platform: true, ..BLANK };
