//! Reads files of every format as rows of text in Vitrine's columns.
//!
//! Each format fills the same [`Row`], and a [`Schema`] says which headings stand for which field.
//! Nothing past this module knows how a file was laid out.

mod archive;
mod bytes;
mod clean;
mod clean_action;
mod delimited;
mod errors;
mod format;
mod ga4;
mod header;
mod json_lines;
mod json_list;
mod limits;
mod lines;
mod parquet;
mod product_rows;
mod rules;
mod schema;
mod sheet;
mod splitter;
mod workbook;
mod xml;
mod xml_tokens;

use std::path::{Path, PathBuf};

use vitrine_domain::Result;

use crate::Options;
use crate::layouts::{Export, Layout, Translator, VariantRows};
use crate::row::{Column, Row};
use clean::Cleaning;
use format::Format;
use product_rows::ProductRows;
pub use schema::Schema;

pub struct Source {
    format: Format,
    schema: Schema,
    cleaning: Cleaning,
    translator: Option<Box<dyn Translator>>,
    /// A buffer for a platform's row as it was exported.
    exported: Row,
    product_rows: Option<ProductRows>,
    variant_rows: Option<VariantRows>,
}

impl Source {
    /// Opens one of an import's `files`. `activity` labels the progress bar.
    pub fn open(
        path: &Path,
        files: &[PathBuf],
        base_schema: &Schema,
        options: &Options,
        activity: &str,
    ) -> Result<Self> {
        let open = |path: &Path, activity: &str| -> Result<_> {
            let (format, schema) = Format::open(path, base_schema, options, activity)?;
            let cleaning =
                Cleaning::new(&schema.rules.clean, &schema, base_schema.layout.fields, format.columns())?;
            Ok((format, schema, cleaning))
        };
        let (format, schema, cleaning) = open(path, activity)?;
        let scan = |visit: &mut dyn FnMut(&Row)| {
            let (format, _, cleaning) = open(path, "Surveying")?;
            survey(format, &cleaning, visit)
        };
        let scan_others = |layout: &Layout, visit: &mut dyn FnMut(&Row)| {
            // A file that cannot be opened is refused in its own turn.
            let others =
                files.iter().filter(|other| *other != path).filter_map(|it| open(it, "Surveying").ok());
            let mut wanted = others.filter(|(_, schema, _)| std::ptr::eq(schema.layout, layout));
            wanted.try_for_each(|(format, _, cleaning)| survey(format, &cleaning, visit))
        };
        let export = Export { columns: format.columns(), scan: &scan, scan_others: &scan_others };
        Ok(Self {
            translator: schema.layout.translator.map(|new| new(export)).transpose()?,
            exported: Row::default(),
            product_rows: schema.layout.starts_product.map(ProductRows::new),
            variant_rows: (!schema.layout.is_platform).then(VariantRows::default),
            format,
            schema,
            cleaning,
        })
    }

    /// Returns what the report should say of the file as a whole.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let of_format =
            if let Format::Workbook(workbook) = &self.format { workbook.note.clone() } else { None };
        of_format.into_iter().chain(self.translator.as_ref().and_then(|it| it.note()).map(String::from))
    }

    /// Returns the header's columns, if the format has a header.
    pub fn header(&self) -> Option<&[Column]> {
        Some(self.format.columns()).filter(|columns| !columns.is_empty())
    }

    /// Fills `row` with the next one that is not empty, or returns false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        let mut read = |row: &mut Row| read_cleaned(&mut self.format, &self.cleaning, row);
        if let Some(translator) = &mut self.translator {
            let exported = match &mut self.product_rows {
                Some(rows) => {
                    if rows.is_used_up() {
                        translator.preview(rows.refill(read)?);
                    }
                    rows.take()
                }
                None => read(&mut self.exported)?.then_some(&self.exported),
            };
            let Some(exported) = exported else { return Ok(false) };
            row.start_from(exported);
            row.has_comma_tags |= self.schema.layout.is_platform;
            if row.defect.is_none() {
                row.defect = translator.translate(exported, row).err();
            }
        } else if !read(row)? {
            return Ok(false);
        }
        if let Some(variant_rows) = &mut self.variant_rows {
            variant_rows.complete(row);
        }
        self.cleaning.after_translation(row);
        self.schema.rules.apply(row);
        Ok(true)
    }
}

fn read_cleaned(format: &mut Format, cleaning: &Cleaning, row: &mut Row) -> Result<bool> {
    let found = format.read(row)?;
    if found {
        cleaning.before_translation(row);
    }
    Ok(found)
}

fn survey(mut format: Format, cleaning: &Cleaning, visit: &mut dyn FnMut(&Row)) -> Result<()> {
    let mut row = Row::default();
    while read_cleaned(&mut format, cleaning, &mut row)? {
        if row.defect.is_none() {
            visit(&row);
        }
    }
    Ok(())
}
