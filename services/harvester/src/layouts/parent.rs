//! Copies the values of a product's row to the rows of its variants.

use super::common::is_no;
use crate::row::Field::{self, *};
use crate::row::Row;

/// These fields belong to the product, so they are the same on every variant.
const SHARED: [Field; 9] = [GroupId, Handle, Title, Category, Brand, Tags, Url, ImageUrl, PublishedAt];

/// A variant that has no price of its own has all of these from its product.
const OFFER: [Field; 6] = [Price, SalePrice, CompareAtPrice, SaleStartsAt, SaleEndsAt, Currency];

/// Fills a variant's empty cells from its product's translated row. Either row can hide the variant.
pub fn inherit(variant: &mut Row, product: &Row) {
    if !variant.has(Price) {
        variant.inherit(product, &OFFER);
    }
    if product.has(Published) && !is_no(variant.get(Published)) {
        variant.put(Published, product.get(Published));
    }
    variant.inherit(product, &SHARED);
    variant.inherit(product, &[Seller, Cost, Currency]);
    variant.inherit_attributes(product);
}

/// Completes the rows of any file that have a `group_id` and no title, from their group's last row with one.
#[derive(Default)]
pub struct VariantRows {
    product: Row,
}

impl VariantRows {
    pub fn complete(&mut self, row: &mut Row) {
        if !row.has(GroupId) || row.defect.is_some() {
            return;
        }
        if row.has(Title) {
            self.product.start_from(row);
        } else if [GroupId, Locale].into_iter().all(|field| row.get(field) == self.product.get(field)) {
            inherit(row, &self.product);
        }
    }
}

/// What a product passes on, in little space, for an export that may have its variants anywhere.
#[derive(Default)]
pub struct Parent {
    /// Why the product's row is skipped, which its variants then are too.
    defect: Option<Box<str>>,
    shared: [Box<str>; SHARED.len()],
    published: Box<str>,
    attributes: Vec<(Box<str>, Box<str>)>,
}

impl Parent {
    pub fn of(row: &Row) -> Self {
        Self {
            defect: row.defect.as_deref().map(Box::from),
            shared: SHARED.map(|field| row.get(field).into()),
            published: row.get(Published).into(),
            attributes: row.others().map(|(name, value)| (name.into(), value.into())).collect(),
        }
    }

    pub fn group_id(&self) -> &str {
        &self.shared[0]
    }

    pub fn copy_to(&self, variant: &mut Row) -> Result<(), String> {
        for (field, value) in SHARED.into_iter().zip(&self.shared).filter(|(_, value)| !value.is_empty()) {
            variant.put(field, value);
        }
        if !self.published.is_empty() && !is_no(variant.get(Published)) {
            variant.put(Published, &self.published);
        }
        let own = variant.others().count();
        for (name, value) in &self.attributes {
            if !variant.others().take(own).any(|(own, _)| own == &**name) {
                variant.add_attribute(name, value);
            }
        }
        self.defect.as_deref().map_or(Ok(()), |defect| Err(defect.into()))
    }
}
