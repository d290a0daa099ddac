//! The traits that shape a page without a rule: a shopper's departments and sizes.

use serde_json::Value;

use crate::InterestId;
use crate::catalog::department::Departments;
use crate::catalog::size::Size;
use crate::merchandising::category_interest;
use crate::shopper::traits::{Traits, texts};
use crate::snapshot::shelf::Listing;

/// A page compares each candidate with every size, so it takes no more than this many.
const MOST_SIZES: usize = 12;
const MOST_CATEGORIES: usize = 3;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Declared {
    pub departments: Departments,
    /// The other departments, such as `Garden`, which are taken for the shop's own categories.
    pub categories: Vec<InterestId>,
    /// Each size, with its category if it is for one only.
    pub sizes: Vec<(Size, Option<InterestId>)>,
}

impl Declared {
    pub fn of(traits: &Traits) -> Self {
        let mut declared = Self::default();
        for it in &traits.0 {
            if it.is_named("department") || it.is_named("departments") {
                texts(&it.value()).iter().for_each(|name| declared.add_department(name));
            } else if it.is_named("size") || it.is_named("sizes") {
                match it.value() {
                    Value::Object(by_category) => by_category
                        .iter()
                        .for_each(|(path, sizes)| declared.add_sizes(sizes, Some(category_interest(path)))),
                    sizes => declared.add_sizes(&sizes, None),
                }
            }
        }
        declared.categories.truncate(MOST_CATEGORIES);
        declared.sizes.truncate(MOST_SIZES);
        declared
    }

    /// Returns whether the product is in stock in a declared size, or `None` if none is on its scale. A size for the
    /// product's own category comes before one for all.
    #[inline]
    pub fn fits(&self, listing: &Listing) -> Option<bool> {
        let comparable =
            self.sizes.iter().filter(|(_, category)| category.is_none_or(|it| listing.matches(it)));
        let in_stock = listing.descriptors.sizes_in_stock;
        let verdicts =
            comparable.filter_map(|(size, category)| Some((category.is_some(), in_stock.contain(*size)?)));
        verdicts.max().map(|(_, fits)| fits)
    }

    fn add_department(&mut self, name: &str) {
        match Departments::of_value(name) {
            Departments::NONE => self.categories.push(category_interest(name)),
            named => self.departments = self.departments | named,
        }
    }

    fn add_sizes(&mut self, sizes: &Value, category: Option<InterestId>) {
        self.sizes.extend(texts(sizes).iter().filter_map(|size| Some((Size::parse(size)?, category))));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::shopper::traits::tests::traits;

    #[test]
    fn departments_and_sizes_are_read_as_people_write_them() {
        let object = json!({
            "Departments": ["Women's", "kids", "Garden"], "gender": "male",
            "size": ["medium", "one size"], "sizes": {"Shoes": 38.5},
        });
        let size = |text| Size::parse(text).unwrap();
        let expected = Declared {
            departments: Departments::WOMEN | Departments::CHILDREN,
            categories: vec![category_interest("garden")],
            sizes: vec![(size("M"), None), (size("38,5"), Some(category_interest("shoes")))],
        };
        assert_eq!(Declared::of(&traits(object)), expected);
    }
}
