//! Reads BigCommerce's product exports: the current one, and the older Bulk Edit and Default templates.
//!
//! A product's row is followed by those of its variants, its images and its rules.

use vitrine_notation::is_digits;
use vitrine_platforms::shopify::variant_id;

use super::bigcommerce_options::{Rule, options};
use super::common::{
    hide_if_unpriced, is_no, is_positive, is_yes, set_categories, set_description, slug, split_list,
};
use super::layout::{Layout, PLATFORM, Translator};
use super::parent::inherit;
use crate::row::Field::*;
use crate::row::{Row, key};

pub static LAYOUT: Layout = Layout {
    signature: &[
        &["item", "itemtype", "calculatedprice"],
        &["name", "productname"],
        &["inventorytracking", "trackinventory", "productinventoried", "productcode/sku", "variantimageurl"],
    ],
    fields: &[Id, Sku, Brand, Price, SalePrice, Currency],
    aliases: &[
        ("productid", Id),
        ("name", Title),
        ("productname", Title),
        ("productcode/sku", Sku),
        ("code", Sku),
        ("brandname", Brand),
        ("calculatedprice", Price),
        ("costprice", Cost),
        ("producturl", Url),
        ("isvisible", Published),
        ("productvisible?", Published),
        ("productvisible", Published),
        ("currentstock", Availability),
        ("currentstocklevel", Availability),
        ("stocklevel", Availability),
    ],
    starts_product: Some(|_, next| is(next, "product") || is(next, "")),
    translator: Some(|export| {
        let has_numbers = export.has_other(&["brandid"]);
        Ok(Box::new(Products { has_prices: export.has(Price), has_numbers, ..Products::default() }))
    }),
    ..PLATFORM
};

pub const ALLOWS_PURCHASES: [&str; 2] = ["allowpurchases?", "allowpurchases"];
const IMAGES: [&str; 6] = [
    "internalimageurl(export)",
    "imageurl(import)",
    "productimageurl1",
    "productimagefile1",
    "productimages",
    "images",
];

#[derive(Default)]
struct Products {
    product: Row,
    rules: Vec<Rule>,
    has_variants: bool,
    /// Whether the product's own stock holds for its variants too.
    has_one_stock: bool,
    has_prices: bool,
    /// Whether the export has the numbers of categories and brands, and not their names.
    has_numbers: bool,
}

impl Translator for Products {
    fn preview(&mut self, rows: &[Row]) {
        let Some(first) = rows.first() else { return };
        self.has_variants = rows.iter().any(is_variant);
        self.rules = rows.iter().filter(|row| is(row, "rule")).map(Rule::of).collect();
        let product = &mut self.product;
        product.start_from(first);
        if first.defect.is_some() || !(is(first, "product") || is(first, "")) {
            product.defect = Some("its product's row is not above it, or is unusable".into());
        }
        product.fill(Id, first.get(Sku));
        product.fill(Id, &slug(first.get(Title)));
        if self.has_variants {
            product.copy(Id, GroupId);
            product.copy(Sku, Handle);
        }
        if is_no(first.first_of(&ALLOWS_PURCHASES)) {
            product.put(Published, "false");
        }
        let tracking = key(first.first_of(&["inventorytracking", "trackinventory", "productinventoried"]));
        self.has_one_stock = !matches!(tracking.as_str(), "" | "variant" | "byoption" | "byvariant" | "sku");
        if tracking == "none" || is_no(&tracking) {
            product.put(Availability, "in_stock");
        }
        let thumbnail = rows.iter().filter(|row| is_yes(row.other("imageisthumbnail")));
        if let Some(url) = thumbnail.chain(rows).find_map(|row| image_url(row.first_of(&IMAGES))) {
            product.fill(ImageUrl, url);
        }
        add_categories(first, product);
        product.add_attribute(
            "brand_id",
            Some(first.other("brandid")).filter(|id| *id != "0").unwrap_or_default(),
        );
        set_description(product, &first.first_of(&["description", "productdescription"]).replace("\\n", " "));
    }

    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        self.product.defect.clone().map_or(Ok(()), Err)?;
        let is_product = exported.line == self.product.line;
        if is_product && self.has_variants || ["image", "video", "rule"].iter().any(|item| is(exported, item))
        {
            row.is_part = true;
            return Ok(());
        } else if !is_product && !is_variant(exported) {
            return Err(format!(
                "item {:.40?} is not Product, Variant, SKU, Rule, Image or Video",
                item(exported)
            ));
        }
        // BigCommerce writes 0 for an amount that is not set.
        for field in [Price, SalePrice, Cost] {
            if is_positive(exported.get(field)) == Some(false) && (field != Price || !is_product) {
                row.put(field, "");
            }
        }
        if self.has_one_stock {
            row.put(Availability, self.product.get(Availability));
        }
        if is_product {
            inherit(row, &self.product);
            row.inherit(&self.product, &[Id]);
        } else {
            self.describe_variant(exported, row)?;
        }
        if is_positive(row.get(Cost)) == Some(false) {
            row.put(Cost, "");
        }
        if self.has_prices {
            hide_if_unpriced(row);
        }
        Ok(())
    }

    fn note(&self) -> Option<&'static str> {
        self.has_numbers.then_some(
            "This export has only the numbers of categories and brands, so pages cannot name them. BigCommerce's \
             Bulk Edit template has their names.",
        )
    }
}

impl Products {
    fn describe_variant(&self, exported: &Row, row: &mut Row) -> Result<(), String> {
        let options = options(exported);
        options.iter().for_each(|(name, value)| row.add_attribute(name, value));
        let has_own_price = row.has(Price);
        row.put(Title, "");
        inherit(row, &self.product);
        // Variants are numbered apart from products, so their own ids would clash.
        let mut values = Vec::from_iter(options.iter().map(|(_, value)| *value));
        if values.is_empty() {
            values.push(if exported.has(Sku) { exported.get(Sku) } else { exported.get(Id) });
        }
        if !exported.has(Id) || is_digits(exported.get(Id).trim_end_matches(".0")) {
            row.put(Id, &variant_id(self.product.get(Id).trim_end_matches(".0"), &values));
        }
        let mut rules = self.rules.iter().filter(|rule| rule.applies_to(exported.get(Sku), &options));
        rules.try_for_each(|rule| rule.apply(row, has_own_price))
    }
}

fn item(row: &Row) -> &str {
    row.first_of(&["item", "itemtype"])
}

fn is(row: &Row, wanted: &str) -> bool {
    item(row).eq_ignore_ascii_case(wanted)
}

fn is_variant(row: &Row) -> bool {
    is(row, "variant") || is(row, "sku")
}

/// Finds the first address in a cell, which may be a list such as `Product Image URL: https://…|…`.
fn image_url(cell: &str) -> Option<&str> {
    let rest = &cell[cell.find("http")?..];
    rest.split('|').next()?.split(", ").next()
}

/// Reads numbers such as `18;23`, paths such as `Shop/Bath;Sale`, or details that end in `Category Path: Shop/Bath`.
fn add_categories(exported: &Row, product: &mut Row) {
    let details =
        exported.other("categorydetails").split('|').filter_map(|it| it.split_once("Category Path:"));
    let mut paths = split_list(exported.first_of(&["categories", "category"]), ';');
    paths.extend(details.map(|(_, path)| path.trim().into()));
    let (numbers, paths): (Vec<_>, Vec<_>) = paths.iter().partition(|path| is_digits(path));
    numbers.into_iter().for_each(|number| product.add_attribute("category_id", number));
    let paths = paths.into_iter().filter(|path| *path != "Shop All").map(|path| split_list(path, '/'));
    set_categories(product, &Vec::from_iter(paths));
}
