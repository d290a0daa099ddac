//! Reads Google Merchant feeds, in XML or as delimited text.

use vitrine_notation::is_digits;

use super::common::set_description;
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
    ],
    required: &[&[Id], &[Title]],
    translator: Some(|_| Ok(Box::new(Items))),
    ..BLANK
};

const SALE_DATES: &str = "salepriceeffectivedate";
/// These columns do not become attributes: they are read below, are only for
/// Google, or would bloat every variant.
const NOT_ATTRIBUTES: [&str; 9] = [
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
        set_description(row, exported.other("description"));
        row.keep_others(exported, |key| !NOT_ATTRIBUTES.contains(&key));
        Ok(())
    }
}

/// Returns the first of several paths, as in `A > B,A > C`. A comma before a
/// space is part of a level: `Food, Drink`.
fn first_path(paths: &str) -> &str {
    let is_between_paths = |(index, _): &(usize, &str)| !paths[index + 1..].starts_with(' ');
    paths.match_indices(',').find(is_between_paths).map_or(paths, |(index, _)| &paths[..index])
}
