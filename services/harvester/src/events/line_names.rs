//! Matches order lines that have no SKU to the catalogue's variants, whose options may be spelt otherwise.
//!
//! Shopify's product export has only the handle of a linked option, such as `navy-white`, while its orders have
//! the label, such as `Navy/White`.

use std::collections::HashMap;

use vitrine_domain::Result;
use vitrine_domain::shopper::event::Event;

use crate::destination::{Destination, for_each_product};
use crate::row::Field;
use crate::values::Cells;

/// It stands between the title and the options.
const DASH: &str = " - ";

pub fn is_line_name(cells: Cells) -> bool {
    let name = cells.text(Field::ProductId);
    name == cells.text(Field::Title) && name.contains(DASH)
}

/// The catalogue's names by their letters and digits. Letters that several names have lead to none.
#[derive(Default)]
pub struct LineNames(HashMap<String, Option<String>>);

impl LineNames {
    pub async fn of(destination: &dyn Destination) -> Result<Self> {
        let mut names = HashMap::new();
        for_each_product(destination, |product| {
            for variant in product.variants.into_iter().filter(|variant| variant.sku.contains(DASH)) {
                names
                    .entry(letters(&variant.sku))
                    .and_modify(|name| *name = None)
                    .or_insert(Some(variant.sku));
            }
        })
        .await?;
        Ok(Self(names))
    }

    pub fn respell(&self, events: &mut [Event]) {
        let items = events.iter_mut().flat_map(|event| &mut event.items);
        for item in items.filter(|item| !self.0.is_empty() && item.product_id.contains(DASH)) {
            if let Some(Some(name)) = self.0.get(&letters(&item.product_id)) {
                item.product_id = name.as_str().into();
            }
        }
    }
}

fn letters(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
