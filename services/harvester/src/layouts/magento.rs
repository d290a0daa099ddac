//! Reads Magento's product export. A configurable product lists its
//! variants, which may be anywhere in the file.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use vitrine_domain::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::common::{
    hide_if_unpriced, ignore, is_no, is_positive, is_yes, set_categories, set_description, slug, split_list,
};
use super::layout::{Export, Layout, PLATFORM, Translator};
use super::magento_views::{DEFAULT_VIEW, Visibility, locale};
use super::parent::Parent;
use crate::row::Field::*;
use crate::row::{PackedRow, Row};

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
    ..PLATFORM
};

const ATTRIBUTES: &str = "additionalattributes";
/// Magento lists these settings among the attributes, but they describe no product.
const SETTINGS: [&str; 4] = ["has_options", "required_options", "quantity_and_stock_status", "url_path"];

#[derive(Default)]
struct Products {
    /// Maps the hash of a variant's SKU to its parent, and to whether the parent is marked out of stock.
    parents: HashMap<u64, (Rc<Parent>, bool)>,
    skus: HashSet<u64>,
    /// What the default store view changes, which is what shoppers get.
    overrides: HashMap<u64, PackedRow>,
    overridden: Row,
    has_prices: bool,
    other_views: OtherViews,
}

/// What the store views other than the default one disable.
#[derive(Default)]
struct OtherViews {
    first_code: Option<String>,
    /// Whether the file has more than one store view, the default one included.
    has_several: bool,
    disabled: Vec<u64>,
}

impl OtherViews {
    fn survey(&mut self, view: &str, exported: &Row) {
        self.has_several |= self.first_code.get_or_insert_with(|| view.into()) != view;
        if view != DEFAULT_VIEW && is_disabled(exported) {
            self.disabled.push(hash(exported.get(Sku)));
        }
    }
}

impl Products {
    fn prescan(export: Export) -> Result<Box<dyn Translator>> {
        let mut products = Self { has_prices: export.has(Price), ..Self::default() };
        (export.scan)(&mut |exported| {
            let view = exported.other("storeviewcode");
            if view.is_empty() {
                return products.survey(exported);
            }
            products.other_views.survey(view, exported);
            if view == DEFAULT_VIEW {
                products.overrides.insert(hash(exported.get(Sku)), PackedRow::of(exported));
            }
        })?;
        if !products.other_views.has_several {
            products.disable_as_the_only_view_does();
        }
        if !products.overrides.is_empty() {
            // A store view's row comes after its product's, so the parents are described again.
            products.parents.clear();
            (export.scan)(&mut |exported| {
                if products.is_main_row(exported) {
                    products.with_overrides(exported, |products, exported| products.survey(exported));
                }
            })?;
        }
        Ok(Box::new(products))
    }

    /// A file's only store view is taken for the one that shoppers see, whatever its code.
    fn disable_as_the_only_view_does(&mut self) {
        let mut disabled = Row::default();
        disabled.put(Published, "false");
        let skus = self.other_views.disabled.iter().filter(|sku| self.skus.contains(sku));
        self.overrides.extend(skus.map(|sku| (*sku, PackedRow::of(&disabled))));
    }

    fn survey(&mut self, exported: &Row) {
        if exported.other("storeviewcode").is_empty() {
            self.skus.insert(hash(exported.get(Sku)));
        }
        if has_type(exported, "configurable") {
            let mut row = Row::default();
            row.start_from(exported);
            describe(exported, &mut row);
            row.defect = hide_if_unlisted(exported, &mut row).err();
            row.copy(Id, GroupId);
            let parent = (Rc::new(Parent::of(&row)), is_no(exported.get(Availability)));
            for variant in variants(exported) {
                self.parents.entry(variant).or_insert_with(|| parent.clone());
            }
        }
    }

    /// Whether the row is the product itself. The default view's is, if the file has no row for all views.
    fn is_main_row(&self, exported: &Row) -> bool {
        match exported.other("storeviewcode") {
            DEFAULT_VIEW => !self.skus.contains(&hash(exported.get(Sku))),
            view => view.is_empty(),
        }
    }

    fn with_overrides<T>(&mut self, exported: &Row, then: impl FnOnce(&mut Self, &Row) -> T) -> T {
        let Some(overrides) = self.overrides.get(&hash(exported.get(Sku))) else {
            return then(self, exported);
        };
        let mut merged = std::mem::take(&mut self.overridden);
        merged.start_from(exported);
        merged.keep_others(exported, |_| true);
        overrides.write_to(&mut merged);
        // Each of the two rows lists only its own attributes.
        if merged.other(ATTRIBUTES) != exported.other(ATTRIBUTES) {
            merged.add_attribute(ATTRIBUTES, exported.other(ATTRIBUTES));
        }
        let result = then(self, &merged);
        self.overridden = merged;
        result
    }

    fn translate_product(&self, exported: &Row, row: &mut Row) -> Result<(), String> {
        row.start_from(exported);
        row.has_comma_tags = true;
        describe(exported, row);
        if self.has_prices && ["simple", "virtual", "downloadable"].iter().any(|it| has_type(exported, it)) {
            hide_if_unpriced(row);
        }
        if let Some((parent, is_out_of_stock)) = self.parents.get(&hash(exported.get(Sku))) {
            if *is_out_of_stock {
                row.put(Availability, "out_of_stock");
            }
            parent.copy_to(row)
        } else if has_type(exported, "configurable") {
            if !variants(exported).any(|it| self.skus.contains(&it) || self.overrides.contains_key(&it)) {
                return Err("the file has none of this configurable product's variants".into());
            }
            row.is_part = true;
            Ok(())
        } else if Visibility::of(exported.other("visibility"))? == Visibility::OnlyAsPart {
            ignore(row, "it is not visible on its own, and no product in the file lists it")
        } else {
            hide_if_unlisted(exported, row)
        }
    }
}

impl Translator for Products {
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        if self.is_main_row(exported) {
            return self
                .with_overrides(exported, |products, exported| products.translate_product(exported, row));
        }
        let view = exported.other("storeviewcode");
        // A variant's name is never shown.
        row.is_part = view == DEFAULT_VIEW || self.parents.contains_key(&hash(exported.get(Sku)));
        describe(exported, row);
        let locale = locale(view);
        let only_disables = is_disabled(exported) && !(locale.is_some() && exported.has(Title));
        row.is_part |= only_disables && !self.other_views.has_several;
        match locale {
            _ if row.is_part => Ok(()),
            _ if only_disables => ignore(
                row,
                format!(
                    "the store view {view:.40?} disables this product, which is not applied; \
                     if it is your main view, replace its code with \"default\" by a clean-up rule"
                ),
            ),
            None => {
                ignore(row, format!("the store view {view:.40?} is neither the default one nor a language"))
            }
            Some(_) if !exported.has(Title) => {
                ignore(row, "another store view gives only a name and an address")
            }
            Some(locale) => {
                row.fill(Locale, locale);
                Ok(())
            }
        }
    }

    fn note(&self) -> Option<&'static str> {
        let note = if self.other_views.has_several {
            "A store view other than \"default\" disables products, which is not applied. \
             If it is your main view, replace its code with \"default\" by a clean-up rule."
        } else {
            "The products that the file's only store view disables are unpublished. \
             If it is not your main view, drop its rows by a clean-up rule."
        };
        (!self.other_views.disabled.is_empty()).then_some(note)
    }
}

/// Magento writes 2 for a disabled product.
fn is_disabled(exported: &Row) -> bool {
    exported.get(Published).trim_end_matches(".0") == "2" || is_no(exported.get(Published))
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
        "" if !matches!(exported.other("storeviewcode"), "" | DEFAULT_VIEW) => {}
        "" => row.fill(Url, &format!("/{}.html", slug(exported.get(Title)))),
        page => row.fill(Url, &format!("/{page}.html")),
    }
    match exported.first_of(&["baseimage", "smallimage"]) {
        "" | "no_selection" => {}
        url if url.contains("://") => row.fill(ImageUrl, url),
        path => row.fill(ImageUrl, &format!("/media/catalog/product/{}", path.trim_start_matches('/'))),
    }
    // Each path starts at the store's root, which shoppers never see.
    let below_root = |path: &String| split_list(path, '/').into_iter().skip(1).collect();
    let paths: Vec<_> = split_list(exported.other("categories"), ',').iter().map(below_root).collect();
    set_categories(row, &paths);
    if is_disabled(exported) {
        row.put(Published, "false");
    }
    if is_no(exported.other("managestock")) && !is_yes(exported.other("useconfigmanagestock")) {
        row.put(Availability, "in_stock");
    } else if has_run_out(exported) {
        row.put(Availability, "out_of_stock");
    }
    if has_type(exported, "bundle") {
        price_bundle(exported, row);
    }
    set_description(row, exported.first_of(&["description", "shortdescription"]));
    add_attributes(exported, row);
}

fn hide_if_unlisted(exported: &Row, row: &mut Row) -> Result<(), String> {
    if Visibility::of(exported.other("visibility"))? != Visibility::Listed {
        row.put(Published, "false");
    }
    Ok(())
}

/// A bundle's special price is the percentage to pay, and a dynamic one costs what its parts do.
fn price_bundle(exported: &Row, row: &mut Row) {
    row.copy(SalePrice, PercentToPay);
    row.put(SalePrice, "");
    let is_dynamic = exported.other("bundlepricetype").eq_ignore_ascii_case("dynamic");
    if is_dynamic || is_positive(exported.get(Price)) == Some(false) {
        row.put(Price, "");
    }
}

/// Whether a simple product has no units left. The other types have no quantity of their own. The export lacks
/// the shop's setting for back orders, so a product that follows it is left to `is_in_stock`.
fn has_run_out(exported: &Row) -> bool {
    let may_take_back_orders = is_yes(exported.other("useconfigbackorders"))
        || is_positive(exported.other("allowbackorders")) == Some(true);
    has_type(exported, "simple") && !may_take_back_orders && is_positive(exported.other("qty")) == Some(false)
}

/// Adds the attributes in lists such as `color=Black,climate=Cool|Windy`. Of several lists, the first to have
/// a name gives its values.
fn add_attributes(exported: &Row, row: &mut Row) {
    let is_code = |name: &str| name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_');
    let mut pairs: Vec<(&str, String)> = Vec::new();
    let lists = exported.other_keys().filter(|(key, _)| *key == ATTRIBUTES);
    for piece in lists.flat_map(|(_, list)| list.split(',')) {
        match (piece.split_once('=').filter(|(name, _)| is_code(name)), pairs.last_mut()) {
            (Some((name, value)), _) => pairs.push((name, value.into())),
            (None, Some((_, value))) => value.extend([",", piece]),
            (None, None) => {}
        }
    }
    let mut seen = HashSet::new();
    for (name, values) in pairs.iter().filter(|(name, _)| !SETTINGS.contains(name) && seen.insert(*name)) {
        for value in values.split('|').map(|value| value.trim_matches('"')) {
            match *name {
                "manufacturer" | "brand" => row.fill(Brand, value),
                "cost" => row.fill(Cost, value),
                _ => row.add_attribute(name, value),
            }
        }
    }
}
