//! What a page knows of a product's style, department and sizes.

use serde::{Deserialize, Serialize};

use crate::catalog::department::Departments;
use crate::catalog::product::{Product, Variant};
use crate::catalog::size::{Size, Sizes};
use crate::catalog::style::Style;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Descriptors {
    pub style: Style,
    pub department: Departments,
    pub sizes_in_stock: Sizes,
    pub sizes_sold_out: u8,
}

impl Descriptors {
    pub fn of(product: &Product, orderable: &[&Variant]) -> Self {
        let title = product.title.to_lowercase();

        let published = product.variants.iter().filter(|variant| variant.published);
        let sizes_in_stock: Sizes = orderable.iter().map(|variant| Size::of(variant)).collect();
        let is_whole = published.clone().count() == orderable.len();
        let sizes = if is_whole { sizes_in_stock } else { published.map(Size::of).collect() };
        Self {
            style: Style::of(product, &title),
            department: Departments::of(product, &title),
            sizes_in_stock,
            sizes_sold_out: (sizes.count() - sizes_in_stock.count()) as u8,
        }
    }

    /// Returns the share of the product's sizes that can be ordered, which is 1 if it has none.
    #[inline]
    pub fn share_in_stock(self) -> f32 {
        let in_stock = self.sizes_in_stock.count() as f32;
        if self.sizes_sold_out == 0 { 1.0 } else { in_stock / (in_stock + f32::from(self.sizes_sold_out)) }
    }
}
