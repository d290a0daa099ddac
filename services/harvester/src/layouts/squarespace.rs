//! Reads Squarespace's product export. A product's first row is also its first variant, and the others follow.

use vitrine_platforms::shopify::variant_id;

use super::common::{
    hide_if_unpriced, is_no, is_yes, set_categories, set_description, slug, split_list, unslugged,
};
use super::layout::{Layout, PLATFORM, Translator};
use super::parent::inherit;
use crate::row::Field::*;
use crate::row::Row;

pub static LAYOUT: Layout = Layout {
    signature: &[&["productid[noneditable]", "variantid[noneditable]", "producttype[noneditable]"]],
    fields: &[Title, Sku, Price, SalePrice, Tags, Currency],
    aliases: &[
        ("productid[noneditable]", GroupId),
        ("variantid[noneditable]", Id),
        ("producturl", Handle),
        ("stock", Availability),
        ("visible", Published),
    ],
    required: &[&[Title]],
    starts_product: Some(|first, next| {
        [GroupId, Handle, Title]
            .into_iter()
            .any(|field| next.has(field) && next.get(field) != first.get(field))
    }),
    translator: Some(|export| {
        let has_sale_switch = export.has_other(&["onsale"]);
        Ok(Box::new(Products { product: Row::default(), has_sale_switch, has_prices: export.has(Price) }))
    }),
    ..PLATFORM
};

const OPTIONS: [[&str; 2]; 6] = [
    ["optionname1", "optionvalue1"],
    ["optionname2", "optionvalue2"],
    ["optionname3", "optionvalue3"],
    ["optionname4", "optionvalue4"],
    ["optionname5", "optionvalue5"],
    ["optionname6", "optionvalue6"],
];

struct Products {
    product: Row,
    has_sale_switch: bool,
    has_prices: bool,
}

impl Translator for Products {
    fn preview(&mut self, rows: &[Row]) {
        let Some(first) = rows.first() else { return };
        let product = &mut self.product;
        product.start_from(first);
        [Price, SalePrice].into_iter().for_each(|field| product.put(field, ""));
        if !product.has(Handle) {
            product.put(Handle, &slug(first.get(Title)));
        }
        if !product.has(GroupId) {
            product.copy(Handle, GroupId);
        }
        let url = match (first.other("productpage").trim_matches('/'), product.get(Handle)) {
            (_, url) if url.starts_with('/') || url.contains("://") => url.into(),
            ("", slug) => format!("/shop/p/{slug}"),
            (page, slug) => format!("/{page}/p/{slug}"),
        };
        product.fill(Url, &url);
        product.fill(ImageUrl, first.other("hostedimageurls").split_whitespace().next().unwrap_or_default());
        let levels = |path: &String| split_list(path, '/').iter().map(|level| unslugged(level)).collect();
        set_categories(
            product,
            &Vec::from_iter(split_list(first.other("categories"), ',').iter().map(levels)),
        );
        set_description(product, first.other("description"));
    }

    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        if self.product.defect.is_some() || !self.product.has(Title) {
            return Err("its product's first row, with the title, is not above it or is unusable".into());
        }
        let values = OPTIONS.map(|[_, value]| exported.other(value));
        let is_variant = values != [""; 6] || [Id, Sku, Price].into_iter().any(|field| exported.has(field));
        row.is_part = !is_variant && exported.line != self.product.line;
        for ([name, _], value) in OPTIONS.into_iter().zip(values).filter(|(_, value)| !value.is_empty()) {
            row.add_attribute(exported.other(name), value);
        }
        row.put(Tags, "");
        inherit(row, &self.product);
        row.fill(Id, exported.get(Sku));
        if !row.has(Id) {
            row.put(Id, &variant_id(self.product.get(GroupId), &values));
        }
        let on_sale = exported.other("onsale");
        if !on_sale.is_empty() && !is_yes(on_sale) && !is_no(on_sale) {
            return Err(format!("On Sale {on_sale:.40?} is not known; write Yes or No"));
        }
        if self.has_sale_switch && !is_yes(on_sale) {
            row.put(SalePrice, "");
        }
        if self.has_prices {
            hide_if_unpriced(row);
        }
        Ok(())
    }
}
