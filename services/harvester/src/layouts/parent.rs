//! Copies the values of a product's row to the rows of its variants.

use super::common::is_no;
use crate::row::Field::{self, *};
use crate::row::Row;

/// These fields belong to the product, so they are the same on every variant.
const SHARED: [Field; 9] = [GroupId, Handle, Title, Category, Brand, Tags, Url, ImageUrl, PublishedAt];

#[derive(Default)]
pub struct Parent {
    shared: [Box<str>; SHARED.len()],
    published: Box<str>,
    attributes: Vec<(Box<str>, Box<str>)>,
}

impl Parent {
    pub fn of(row: &Row) -> Self {
        Self {
            shared: SHARED.map(|field| row.get(field).into()),
            published: row.get(Published).into(),
            attributes: row.others().map(|(name, value)| (name.into(), value.into())).collect(),
        }
    }

    pub fn group_id(&self) -> &str {
        &self.shared[0]
    }

    pub fn copy_to(&self, variant: &mut Row) {
        for (field, value) in SHARED.into_iter().zip(&self.shared).filter(|(_, value)| !value.is_empty()) {
            variant.put(field, value);
        }
        if !self.published.is_empty() && !is_no(variant.get(Published)) {
            variant.put(Published, &self.published);
        }
        for (name, value) in &self.attributes {
            if !variant.others().any(|(own, _)| own == &**name) {
                variant.add_attribute(name, value);
            }
        }
    }
}
