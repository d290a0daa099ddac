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
    /// Whether a cell that slipped into the wrong column would be noticed from its value.
    pub is_self_checking: bool,
    /// Whether a JSON object's other members stay JSON, so that their types are not lost.
    pub keeps_json: bool,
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

pub const BLANK: Layout = Layout {
    signature: &[],
    fields: &[],
    aliases: &[],
    required: &[],
    is_self_checking: false,
    keeps_json: false,
    translator: None,
    platforms: &[],
    in_xml: None,
};
