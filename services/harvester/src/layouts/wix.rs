//! Reads both of Wix's product exports. A product's row is followed by those of its variants and its images.
//!
//! The older export gives a variant a surcharge and a product a discount. The newer one gives whole prices.

use vitrine_platforms::markup::plain_text;
use vitrine_platforms::shopify::variant_id;

use super::common::{hide_if_unpriced, is_yes, set_categories, set_description, slug, split_list, unslugged};
use super::layout::{Layout, PLATFORM, Translator};
use super::parent::inherit;
use crate::row::Field::*;
use crate::row::Row;

pub static LAYOUT: Layout = Layout {
    signature: &[&["handleid", "handle"], &["fieldtype"]],
    fields: &[Sku, Price, Cost, Brand, Surcharge, Currency],
    aliases: &[
        ("handleid", GroupId),
        ("handle", GroupId),
        ("name", Title),
        ("visible", Published),
        ("inventory", Availability),
        ("strikethroughprice", CompareAtPrice),
        ("discountvalue", AmountOff),
    ],
    required: &[&[GroupId], &[Title]],
    starts_product: Some(|first, next| is(next, "product") || next.get(GroupId) != first.get(GroupId)),
    translator: Some(|export| {
        Ok(Box::new(Products { has_prices: export.has(Price), ..Products::default() }))
    }),
    ..PLATFORM
};

/// Each option's name, and its choices under the older and the newer heading.
const OPTIONS: [(&str, [&str; 2]); 6] = [
    ("productoptionname1", ["productoptiondescription1", "productoptionchoices1"]),
    ("productoptionname2", ["productoptiondescription2", "productoptionchoices2"]),
    ("productoptionname3", ["productoptiondescription3", "productoptionchoices3"]),
    ("productoptionname4", ["productoptiondescription4", "productoptionchoices4"]),
    ("productoptionname5", ["productoptiondescription5", "productoptionchoices5"]),
    ("productoptionname6", ["productoptiondescription6", "productoptionchoices6"]),
];

#[derive(Default)]
struct Products {
    product: Row,
    option_names: [String; 6],
    has_variants: bool,
    has_prices: bool,
}

impl Translator for Products {
    fn preview(&mut self, rows: &[Row]) {
        let Some(first) = rows.first() else { return };
        self.has_variants = rows.iter().any(|row| is(row, "variant"));
        self.option_names = OPTIONS.map(|(name, _)| first.other(name).into());
        let product = &mut self.product;
        product.start_from(first);
        if first.defect.is_some() || !is(first, "product") {
            product.defect = Some("its product's row is not above it, or is unusable".into());
        }
        // Wix's own events and orders know a product by the id without this prefix.
        product.fill(Handle, first.get(GroupId).strip_prefix("product_").unwrap_or_default());
        product.fill(Url, &format!("/product-page/{}", slug(&plain_text(first.get(Title)))));
        let mut images = rows.iter().flat_map(|row| row.first_of(&["productimageurl", "media"]).split(';'));
        match images.find(|image| !image.is_empty()) {
            Some(url) if url.contains("://") => product.fill(ImageUrl, url),
            Some(id) => product.fill(ImageUrl, &format!("https://static.wixstatic.com/media/{id}")),
            None => {}
        }
        let slugs =
            ["primarycategoryslug", "categoryslugs"].into_iter().flat_map(|key| first.other(key).split(';'));
        let names = split_list(first.other("collection"), ';').into_iter().chain(slugs.map(unslugged));
        let names = names.filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("all products"));
        set_categories(product, &Vec::from_iter(names.map(|name| vec![name])));
        set_description(product, first.first_of(&["description", "plaindescription"]));
        if first.other("discountmode").eq_ignore_ascii_case("percent") {
            product.copy(AmountOff, PercentOff);
            product.put(AmountOff, "");
        }
    }

    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        self.product.defect.clone().map_or(Ok(()), Err)?;
        let is_variant = is(exported, "variant");
        if is(exported, "media") || is(exported, "product") && self.has_variants {
            row.is_part = true;
            return Ok(());
        } else if !is_variant && !is(exported, "product") {
            return Err(format!(
                "fieldType {:.40?} is not Product, Variant or Media",
                exported.other("fieldtype")
            ));
        }
        let choices = OPTIONS.map(|(_, keys)| split_list(exported.first_of(&keys), ';'));
        for (name, choices) in self.option_names.iter().zip(&choices) {
            choices.iter().for_each(|choice| row.add_attribute(name, label(choice)));
        }
        row.put(AmountOff, "");
        inherit(row, &self.product);
        row.inherit(&self.product, &[Availability, AmountOff, PercentOff]);
        let values = choices.iter().filter(|_| is_variant).flatten().map(|choice| label(choice));
        row.fill(Id, &variant_id(exported.get(GroupId), &Vec::from_iter(values)));
        if is_yes(exported.other("preorderenabled")) {
            row.put(Availability, "preorder");
        }
        if self.has_prices {
            hide_if_unpriced(row);
        }
        Ok(())
    }
}

fn is(row: &Row, field_type: &str) -> bool {
    row.other("fieldtype").eq_ignore_ascii_case(field_type)
}

/// Drops the swatch from a choice such as `#ffffff:White` or `rgb(0,0,0):Black`.
fn label(choice: &str) -> &str {
    let is_swatch = |colour: &str| colour.starts_with('#') || colour.ends_with(')');
    choice.split_once(':').filter(|(colour, _)| is_swatch(colour)).map_or(choice, |(_, label)| label)
}
