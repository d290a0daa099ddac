//! Reads Google Merchant feeds, in XML or as delimited text.

use vitrine_notation::is_digits;

use super::common::{is_no, set_description};
use super::layout::{BLANK, Layout, Translator};
use crate::row::CATALOG_FIELDS;
use crate::row::Field::*;
use crate::row::Row;

pub static LAYOUT: Layout = Layout {
    signature: &[&["link", "imagelink", "itemgroupid", "googleproductcategory", SALE_DATES]],
    fields: CATALOG_FIELDS,
    aliases: &[
        ("link", Url),
        ("imagelink", ImageUrl),
        ("itemgroupid", GroupId),
        ("costofgoodssold", Cost),
        ("externalsellerid", Seller),
        ("structuredtitle", Title),
    ],
    required: &[&[Id], &[Title]],
    allows_short_rows: true,
    translator: Some(|_| Ok(Box::new(Items))),
    ..BLANK
};

const SALE_DATES: &str = "salepriceeffectivedate";
/// These columns do not become attributes: they are read below, are only for
/// Google, or would bloat every variant.
const NOT_ATTRIBUTES: [&str; 11] = [
    "structuredtitle",
    "structureddescription",
    SALE_DATES,
    "producttype",
    "googleproductcategory",
    "description",
    "additionalimagelink",
    "identifierexists",
    "shipping",
    "tax",
    "productdetail",
];

struct Items;

impl Translator for Items {
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        // The shop's own path is preferred. Google's may be a bare number.
        row.fill(Category, first_path(exported.other("producttype")));
        row.fill(
            Category,
            Some(exported.other("googleproductcategory")).filter(|it| !is_digits(it)).unwrap_or(""),
        );
        match exported.other(SALE_DATES).split('/').collect::<Vec<_>>()[..] {
            [""] => {}
            [start, end] => {
                row.fill(SaleStartsAt, start);
                row.fill(SaleEndsAt, end);
            }
            _ => return Err("sale_price_effective_date is not two ISO 8601 dates with a / between".into()),
        }
        row.fill(Title, exported.other("structuredtitle"));
        if let Some(content) = structured_content(row.get(Title)) {
            row.put(Title, &content);
        }
        let description = exported.first_of(&["description", "structureddescription"]);
        set_description(row, structured_content(description).as_deref().unwrap_or(description));
        // Meta's feeds keep a product off sale with either of these.
        if is_no(exported.other("status")) || is_no(exported.other("visibility")) {
            row.put(Published, "false");
        }
        row.keep_others(exported, |key| !NOT_ATTRIBUTES.contains(&key));
        Ok(())
    }
}

/// Returns the text of a structured value in a table, such as `trained_algorithmic_media:"Oak stool"`.
fn structured_content(value: &str) -> Option<String> {
    let (source, content) = value.split_once(':')?;
    let is_structured =
        source == "trained_algorithmic_media" || matches!(source, "default" | "") && content.starts_with('"');
    is_structured
        .then(|| content.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(content).into())
}

/// Returns the first of several paths, as in `A > B,A > C`. A comma before a
/// space is part of a level: `Food, Drink`.
fn first_path(paths: &str) -> &str {
    let is_between_paths = |(index, _): &(usize, &str)| !paths[index + 1..].starts_with(' ');
    paths.match_indices(',').find(is_between_paths).map_or(paths, |(index, _)| &paths[..index])
}
