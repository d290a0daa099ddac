//! Reads WooCommerce's product export. A variation names its parent, which may be anywhere in the file.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use vitrine_domain::Result;

use super::common::{is_yes, set_categories, set_description, split_unescaped, unquoted};
use super::layout::{BLANK, Export, Layout, Translator};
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
    ..BLANK
};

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
                describe(exported, &mut row);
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
        describe(exported, row);
        if has_type(exported, "variation") {
            let name = exported.other("parent");
            let missing = || format!("its parent {name:.60?} is not in the file");
            self.parents.get(name).ok_or_else(missing)?.copy_to(row);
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

fn describe(exported: &Row, row: &mut Row) {
    row.fill(Id, exported.get(Sku));
    if exported.has(Id) {
        row.fill(Url, &format!("/?p={}", post_id(exported)));
    }
    row.fill(ImageUrl, exported.other("images").split(',').next().unwrap_or_default());
    row.fill(Brand, split_unescaped(exported.other("brands"), ',').first().map_or("", String::as_str));
    let paths = split_unescaped(exported.other("categories"), ',');
    let paths = paths.iter().filter(|path| *path != "Uncategorized").map(|path| split_unescaped(path, '>'));
    set_categories(row, &paths.collect::<Vec<_>>());
    // WooCommerce writes -1 for a draft, and 2 for a product that awaits review.
    let is_draft = matches!(unquoted(exported.get(Published)).trim_end_matches(".0"), "-1" | "2");
    if is_draft || matches!(key(exported.other("visibilityincatalog")).as_str(), "hidden" | "search") {
        row.put(Published, "false");
    }
    let back_orders = exported.first_of(&["backordersallowed?", "backordersallowed"]);
    if is_yes(back_orders) || back_orders.eq_ignore_ascii_case("notify") {
        row.put(Availability, "backorder");
    }
    // A variation's description says how it differs, and its parent's what it is.
    if !has_type(exported, "variation") {
        set_description(row, exported.first_of(&["description", "shortdescription"]));
    }
    add_attributes(exported, row);
}

/// Adds the attributes, except a variable product's lists, which are choices and not true of each variation.
fn add_attributes(exported: &Row, row: &mut Row) {
    for (heading, name) in exported.other_keys() {
        let Some(number) = heading.strip_prefix("attribute").and_then(|rest| rest.strip_suffix("name"))
        else {
            continue;
        };
        let values = split_unescaped(exported.other(&format!("attribute{number}value(s)")), ',');
        if values.len() == 1 || !has_type(exported, "variable") {
            values.iter().for_each(|value| row.add_attribute(name, value));
        }
    }
}
