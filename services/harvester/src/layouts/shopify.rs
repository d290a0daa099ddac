//! Reads Shopify's product export, under its older and its newer headings.
//!
//! A product's first row has its text. Each further row is a variant or only an image.

use vitrine_platforms::shopify::{
    NO_CATEGORY, NO_OPTION_NAME, TRACKED, name_in_orders, product_url, variant_id,
};

use super::common::{availability, is_positive, is_yes, set_description, unquoted};
use super::layout::{Layout, PLATFORM, Translator};
use super::parent::Parent;
use super::shopify_metafields::{add_metafields, label};
use crate::row::Field::*;
use crate::row::Row;

pub static LAYOUT: Layout = Layout {
    signature: &[&["handle", "urlhandle"], &["option1value", "variantprice"]],
    fields: &[Handle, Title, Tags, Published, Sku, Price, CompareAtPrice, Currency],
    aliases: &[
        ("urlhandle", Handle),
        ("variantid", Id),
        ("vendor", Brand),
        ("publishedononlinestore", Published),
        ("variantsku", Sku),
        ("variantprice", Price),
        ("variantcompareatprice", CompareAtPrice),
        ("costperitem", Cost),
        ("imagesrc", ImageUrl),
        ("productimageurl", ImageUrl),
    ],
    required: &[&[Handle], &[Title]],
    translator: Some(|export| {
        Ok(Box::new(Products { has_tracker_column: export.has_other(&TRACKER), ..Products::default() }))
    }),
    ..PLATFORM
};

const TRACKER: [&str; 2] = ["variantinventorytracker", "inventorytracker"];
const POLICY: [&str; 2] = ["variantinventorypolicy", "continuesellingwhenoutofstock"];
const QUANTITY: [&str; 2] = ["variantinventoryqty", "inventoryquantity"];
const OPTION_NAMES: [&str; 3] = ["option1name", "option2name", "option3name"];
const OPTION_VALUES: [&str; 3] = ["option1value", "option2value", "option3value"];
const OPTION_LINKS: [&str; 3] = ["option1linkedto", "option2linkedto", "option3linkedto"];

#[derive(Default)]
struct Products {
    has_tracker_column: bool,
    product: Parent,
    option_names: [String; 3],
    /// Whether each option is linked to a metafield, so that its values are handles.
    are_linked: [bool; 3],
}

impl Translator for Products {
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        let handle = exported.get(Handle);
        let values = OPTION_VALUES.map(|key| exported.other(key));
        if handle.is_empty() {
            return Err("handle is missing".into());
        } else if handle == self.product.group_id() {
            row.is_part = values == [""; 3] && !exported.has(Price) && !exported.has(Sku);
        } else if exported.has(Title) {
            describe_product(exported, row);
            self.product = Parent::of(row);
            self.option_names = OPTION_NAMES.map(|key| exported.other(key).into());
            self.are_linked = OPTION_LINKS.map(|key| !exported.other(key).is_empty());
        } else {
            return Err("its product's first row, with the title, is not above it".into());
        }
        self.product.copy_to(row)?;
        let labels: [_; 3] = std::array::from_fn(|at| self.are_linked[at].then(|| label(values[at])));
        let values: [&str; 3] = std::array::from_fn(|at| labels[at].as_deref().unwrap_or(values[at]));
        name_variant(exported, row, &values);
        for (name, value) in self.option_names.iter().zip(values).filter(|(name, _)| *name != NO_OPTION_NAME)
        {
            row.add_attribute(name, value);
        }
        if self.has_tracker_column {
            row.add_attribute(TRACKED, if exported.first_of(&TRACKER).is_empty() { "false" } else { "true" });
        }
        row.fill(Availability, self.can_be_ordered(exported).map_or("", availability));
        Ok(())
    }
}

impl Products {
    /// Returns `None` if the file does not say: a shop with several locations exports no quantities.
    fn can_be_ordered(&self, exported: &Row) -> Option<bool> {
        let policy = exported.first_of(&POLICY);
        let takes_back_orders = policy.eq_ignore_ascii_case("continue") || is_yes(policy);
        let is_untracked = self.has_tracker_column && exported.first_of(&TRACKER).is_empty();
        if takes_back_orders || is_untracked { Some(true) } else { is_positive(exported.first_of(&QUANTITY)) }
    }
}

fn describe_product(exported: &Row, row: &mut Row) {
    let handle = exported.get(Handle);
    row.fill(GroupId, handle);
    row.fill(Url, &product_url(handle));
    match exported.other("productcategory") {
        "" | NO_CATEGORY => row.fill(Category, exported.other("type")),
        path => {
            row.fill(Category, path);
            row.add_attribute("type", exported.other("type"));
        }
    }
    let status = exported.other("status");
    if !(status.is_empty() || is_yes(status)) {
        row.put(Published, "false");
    }
    set_description(row, exported.first_of(&["body(html)", "description"]));
    row.add_attribute("gender", exported.other("googleshopping/gender"));
    row.add_attribute("age_group", exported.other("googleshopping/agegroup"));
    add_metafields(exported, row, &OPTION_LINKS.map(|key| exported.other(key)));
}

fn name_variant(exported: &Row, row: &mut Row, values: &[&str]) {
    row.fill(Id, &variant_id(exported.get(Handle), values));
    row.put(Sku, unquoted(exported.get(Sku)));
    row.fill(Sku, &name_in_orders(row.get(Title), values));
}
