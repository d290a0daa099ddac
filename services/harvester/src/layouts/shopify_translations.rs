//! Reads Shopify's translation export, which has a row for each field of each resource in each locale.

use std::collections::HashMap;

use vitrine_domain::Result;

use super::common::{ignore, unquoted};
use super::layout::{Export, Layout, PLATFORM, Translator};
use crate::row::Field::*;
use crate::row::Row;

pub static LAYOUT: Layout = Layout {
    signature: &[&["identification"], &["field"], &["defaultcontent"], &["translatedcontent"]],
    fields: &[Locale],
    aliases: &[("translatedcontent", Title)],
    required: &[&[Locale]],
    translator: Some(Translations::prescan),
    ..PLATFORM
};

/// Maps Shopify's product numbers to handles, because the product export has only the handles.
struct Translations {
    handles: HashMap<Box<str>, Box<str>>,
}

impl Translations {
    fn prescan(export: Export) -> Result<Box<dyn Translator>> {
        let mut handles = HashMap::new();
        (export.scan)(&mut |row| {
            if is_product_field(row, "handle") {
                handles.insert(number(row).into(), row.other("defaultcontent").into());
            }
        })?;
        Ok(Box::new(Self { handles }))
    }
}

impl Translator for Translations {
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        row.is_part = is_product_field(exported, "handle");
        if !(row.is_part || is_product_field(exported, "title")) {
            return ignore(row, "it is not a product's title");
        }
        if !exported.other("market").is_empty() {
            return ignore(row, "it holds for one market only");
        }
        if !(row.is_part || exported.has(Title)) {
            return ignore(row, "it is not translated");
        }
        row.fill(Id, self.handles.get(number(exported)).map_or(number(exported), |handle| handle));
        Ok(())
    }
}

fn is_product_field(row: &Row, field: &str) -> bool {
    row.other("type").eq_ignore_ascii_case("product") && row.other("field").eq_ignore_ascii_case(field)
}

fn number(row: &Row) -> &str {
    unquoted(row.other("identification"))
}
