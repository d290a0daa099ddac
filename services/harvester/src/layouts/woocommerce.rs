//! Reads WooCommerce's product export. A variation names its parent, which may be anywhere in the file.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use vitrine_domain::{Error, Result};

use super::common::{hide_if_unpriced, is_yes, set_categories, set_description, split_list, unquoted};
use super::layout::{Export, Layout, PLATFORM, Translator};
use super::parent::Parent;
use crate::row::Field::*;
use crate::row::{Row, key};

pub static LAYOUT: Layout = Layout {
    signature: &[&["type"], &["name"], &["regularprice"]],
    fields: &[Id, Sku, Published, SalePrice, Tags, Currency],
    aliases: &[
        ("name", Title),
        ("regularprice", Price),
        ("datesalepricestarts", SaleStartsAt),
        ("datesalepriceends", SaleEndsAt),
        ("instock?", Availability),
        ("instock", Availability),
        ("costofgoods", Cost),
    ],
    required: &[&[Id, Sku]],
    translator: Some(Products::prescan),
    ..PLATFORM
};

/// WooCommerce translates its headings but not its values, which thus show where the file comes from.
pub fn refuse_translated_export(headings: &[String], first_row: &[String]) -> Result<()> {
    let types = ["simple", "variable", "variation", "grouped", "external"];
    let has_type =
        first_row.get(1).is_some_and(|cell| types.contains(&cell.split(',').next().unwrap_or_default()));
    let has = |wanted| headings.iter().any(|heading| key(heading) == wanted);
    let has_question = headings.iter().any(|heading| key(heading).ends_with(['?', '؟']));
    let is_english = has("title") || has("type") && has("name");
    if has_type && !is_english && (has_question || headings.len() >= 30) {
        return Err(Error::invalid(
            "this is a WooCommerce export whose headings are not English; export it in English: choose English \
             (United States) under Users > Profile > Language, which only you see, and export the products again",
        ));
    }
    Ok(())
}

#[derive(Default)]
struct Products {
    /// The variable products, under each name that a variation may use for its parent.
    parents: HashMap<String, Rc<Parent>>,
    named_by_variations: HashSet<String>,
}

impl Products {
    fn prescan(export: Export) -> Result<Box<dyn Translator>> {
        let mut products = Self::default();
        let mut row = Row::default();
        (export.scan)(&mut |exported| {
            if has_type(exported, "variation") {
                products.named_by_variations.insert(exported.other("parent").into());
            } else if has_type(exported, "variable") {
                row.start_from(exported);
                row.defect = describe(exported, &mut row).err();
                row.copy(Id, GroupId);
                row.copy(Sku, Handle);
                let parent = Rc::new(Parent::of(&row));
                products.parents.extend(names(exported).map(|name| (name, parent.clone())));
            }
        })?;
        Ok(Box::new(products))
    }
}

impl Translator for Products {
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        describe(exported, row)?;
        // A grouped or an external product is bought elsewhere, and needs no price.
        if has_type(exported, "simple") || has_type(exported, "variation") {
            hide_if_unpriced(row);
        }
        if has_type(exported, "variation") {
            let name = exported.other("parent");
            let missing = || format!("its parent {name:.60?} is not in the file");
            self.parents.get(name).ok_or_else(missing)?.copy_to(row)?;
        } else if has_type(exported, "variable") {
            if !names(exported).any(|name| self.named_by_variations.contains(&name)) {
                return Err("the file has none of this variable product's variations".into());
            }
            row.is_part = true;
        }
        Ok(())
    }
}

/// A type is a list such as `simple, virtual`, and extensions add types such as `variable-subscription`.
fn has_type(exported: &Row, wanted: &str) -> bool {
    exported.other("type").split([',', ' ', '-', '_']).any(|word| word.eq_ignore_ascii_case(wanted))
}

fn post_id(exported: &Row) -> &str {
    exported.get(Id).trim_end_matches(".0")
}

fn names(exported: &Row) -> impl Iterator<Item = String> {
    [format!("id:{}", post_id(exported)), exported.get(Sku).into()]
        .into_iter()
        .filter(|name| !name.is_empty())
}

fn describe(exported: &Row, row: &mut Row) -> Result<(), String> {
    row.fill(Id, exported.get(Sku));
    if exported.has(Id) {
        row.fill(Url, &format!("/?p={}", post_id(exported)));
    }
    row.fill(ImageUrl, exported.other("images").split(',').next().unwrap_or_default());
    let brands = split_list(exported.other("brands"), ',');
    row.fill(
        Brand,
        split_list(brands.first().map_or("", String::as_str), '>').last().map_or("", String::as_str),
    );
    let paths = split_list(exported.other("categories"), ',');
    let paths = paths.iter().filter(|path| *path != "Uncategorized").map(|path| split_list(path, '>'));
    set_categories(row, &paths.collect::<Vec<_>>());
    // WooCommerce writes -1 for a draft, and 2 for a product that awaits review.
    let is_draft = matches!(unquoted(exported.get(Published)).trim_end_matches(".0"), "-1" | "2");
    let visibility = exported.other("visibilityincatalog");
    let is_listed = match key(visibility).as_str() {
        "" | "visible" | "catalog" => true,
        "hidden" | "search" => false,
        _ => return Err(format!("visibility {visibility:.40?} is not visible, catalog, search or hidden")),
    };
    if is_draft || !is_listed {
        row.put(Published, "false");
    }
    let back_orders = exported.first_of(&["backordersallowed?", "backordersallowed"]);
    if is_yes(back_orders) || back_orders.eq_ignore_ascii_case("notify") {
        row.put(Availability, "backorder");
    }
    // A variation's description says how it differs, and its parent's what it is.
    if !has_type(exported, "variation") {
        set_description(row, &exported.first_of(&["description", "shortdescription"]).replace("\\n", " "));
    }
    add_attributes(exported, row);
    Ok(())
}

/// Adds the attributes, except a variable product's lists, which are choices and not true of each variation.
fn add_attributes(exported: &Row, row: &mut Row) {
    for (heading, name) in exported.other_keys() {
        let Some(number) = heading.strip_prefix("attribute").and_then(|rest| rest.strip_suffix("name"))
        else {
            continue;
        };
        let cell = exported.other(&format!("attribute{number}value(s)"));
        // A variation has one value, whose commas WooCommerce does not always escape.
        let values = if has_type(exported, "variation") {
            vec![cell.replace("\\,", ",")]
        } else {
            split_list(cell, ',')
        };
        if values.len() == 1 || !has_type(exported, "variable") {
            values.iter().for_each(|value| row.add_attribute(name, value));
        }
    }
}
