//! Reads Magento's product export. A configurable product lists its
//! variants, which may be anywhere in the file.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use vitrine_domain::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::common::{is_no, is_positive, is_yes, set_categories, set_description, split_unescaped};
use super::layout::{BLANK, Export, Layout, Translator};
use super::parent::Parent;
use crate::row::Field::*;
use crate::row::{Row, key};

pub static LAYOUT: Layout = Layout {
    signature: &[&["sku"], &["name"], &["attributesetcode", "storeviewcode", "configurablevariations"]],
    fields: &[Sku, Price, Cost, Currency],
    aliases: &[
        ("name", Title),
        ("specialprice", SalePrice),
        ("specialpricefromdate", SaleStartsAt),
        ("specialpricetodate", SaleEndsAt),
        ("isinstock", Availability),
        ("productonline", Published),
        ("newfromdate", PublishedAt),
    ],
    translator: Some(Products::prescan),
    ..BLANK
};

const NOT_VISIBLE: &str = "notvisibleindividually";
/// Magento lists these settings among the attributes, but they describe no product.
const SETTINGS: [&str; 4] = ["has_options", "required_options", "quantity_and_stock_status", "url_path"];

#[derive(Default)]
struct Products {
    /// Maps the hash of a variant's SKU to its parent, and to whether the parent is marked out of stock.
    parents: HashMap<u64, (Rc<Parent>, bool)>,
    skus: HashSet<u64>,
}

impl Products {
    fn prescan(export: Export) -> Result<Box<dyn Translator>> {
        let mut products = Self::default();
        let mut row = Row::default();
        (export.scan)(&mut |exported| {
            products.skus.insert(hash(exported.get(Sku)));
            if has_type(exported, "configurable") && exported.other("storeviewcode").is_empty() {
                row.start_from(exported);
                describe(exported, &mut row);
                hide_if_unlisted(exported, &mut row);
                row.copy(Id, GroupId);
                let parent = (Rc::new(Parent::of(&row)), is_no(exported.get(Availability)));
                for variant in variants(exported) {
                    products.parents.entry(variant).or_insert_with(|| parent.clone());
                }
            }
        })?;
        Ok(Box::new(products))
    }
}

impl Translator for Products {
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        describe(exported, row);
        let parent = self.parents.get(&hash(exported.get(Sku)));
        let store_view = exported.other("storeviewcode");
        if !store_view.is_empty() {
            row.fill(Locale, store_view);
            // A variant's name is never shown.
            row.is_part = parent.is_some();
        } else if let Some((parent, is_out_of_stock)) = parent {
            parent.copy_to(row);
            if *is_out_of_stock {
                row.put(Availability, "out_of_stock");
            }
        } else if has_type(exported, "configurable") {
            if !variants(exported).any(|variant| self.skus.contains(&variant)) {
                return Err("the file has none of this configurable product's variants".into());
            }
            row.is_part = true;
        } else if key(exported.other("visibility")) == NOT_VISIBLE {
            return Err("it is not visible on its own, and no product in the file lists it".into());
        } else {
            hide_if_unlisted(exported, row);
        }
        Ok(())
    }
}

fn hash(sku: &str) -> u64 {
    xxh3_64(sku.trim().as_bytes())
}

fn has_type(exported: &Row, wanted: &str) -> bool {
    exported.other("producttype").eq_ignore_ascii_case(wanted)
}

/// Returns the hashes of the SKUs in a list such as `sku=A,size=S|sku=B,size=M`.
fn variants(exported: &Row) -> impl Iterator<Item = u64> {
    exported
        .other("configurablevariations")
        .split(['|', ','])
        .filter_map(|it| it.strip_prefix("sku="))
        .map(hash)
}

fn describe(exported: &Row, row: &mut Row) {
    row.fill(Id, exported.get(Sku));
    row.fill(PublishedAt, exported.other("createdat"));
    // The sale lasts through its last day.
    row.put(SaleEndsAt, exported.get(SaleEndsAt).trim_end_matches(" 00:00:00"));
    match exported.other("urlkey") {
        "" if !exported.other("storeviewcode").is_empty() => {}
        "" => row.fill(Url, &format!("/{}.html", default_url_key(exported.get(Title)))),
        page => row.fill(Url, &format!("/{page}.html")),
    }
    match exported.first_of(&["baseimage", "smallimage"]) {
        "" | "no_selection" => {}
        url if url.contains("://") => row.fill(ImageUrl, url),
        path => row.fill(ImageUrl, &format!("/media/catalog/product/{}", path.trim_start_matches('/'))),
    }
    // Each path starts at the store's root, which shoppers never see.
    let below_root = |path: &String| split_unescaped(path, '/').into_iter().skip(1).collect();
    let paths: Vec<_> = split_unescaped(exported.other("categories"), ',').iter().map(below_root).collect();
    set_categories(row, &paths);
    // Magento writes 2 for a disabled product.
    if exported.get(Published).trim_end_matches(".0") == "2" {
        row.put(Published, "false");
    }
    if has_run_out(exported) {
        row.put(Availability, "out_of_stock");
    }
    set_description(row, exported.first_of(&["description", "shortdescription"]));
    add_attributes(exported, row);
}

fn hide_if_unlisted(exported: &Row, row: &mut Row) {
    if [NOT_VISIBLE, "search"].contains(&key(exported.other("visibility")).as_str()) {
        row.put(Published, "false");
    }
}

fn default_url_key(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// Whether a simple product has no units left. The other types have no quantity of their own.
fn has_run_out(exported: &Row) -> bool {
    let is_unmanaged =
        is_no(exported.other("managestock")) && !is_yes(exported.other("useconfigmanagestock"));
    let takes_back_orders = is_positive(exported.other("allowbackorders")) == Some(true);
    let is_counted = has_type(exported, "simple") && !is_unmanaged && !takes_back_orders;
    is_counted && is_positive(exported.other("qty")) == Some(false)
}

/// Adds the attributes in a list such as `color=Black,climate=Cool|Windy`.
fn add_attributes(exported: &Row, row: &mut Row) {
    let pairs = exported.other("additionalattributes").split(',').filter_map(|pair| pair.split_once('='));
    let is_code = |name: &str| name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_');
    for (name, values) in pairs.filter(|(name, _)| is_code(name) && !SETTINGS.contains(name)) {
        for value in values.split('|').map(|value| value.trim_matches('"')) {
            match name {
                "manufacturer" | "brand" => row.fill(Brand, value),
                "cost" => row.fill(Cost, value),
                _ => row.add_attribute(name, value),
            }
        }
    }
}
