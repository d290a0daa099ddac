//! Which products a list may have: those of one market that pass a filter.

use serde::{Deserialize, Serialize};

use crate::{Amount, Error, Result, limits};

/// Values in a list are alternatives, and every field that is given applies.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Criteria {
    /// It is empty for the shop's own prices and stock.
    pub market: String,
    /// Each is a path such as `A > B`, and includes the categories below it.
    pub categories: Vec<String>,
    pub brands: Vec<String>,
    pub tags: Vec<String>,
    pub attributes: Vec<AttributeFilter>,
    /// Both prices are in the market's currency, and are included.
    pub min_price: Option<Amount>,
    pub max_price: Option<Amount>,
    pub on_sale: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AttributeFilter {
    pub name: String,
    pub values: Vec<String>,
}

impl Criteria {
    pub fn is_empty(&self) -> bool {
        self.market.is_empty() && !self.has_filter()
    }

    pub fn has_filter(&self) -> bool {
        let has_values = [&self.categories, &self.brands, &self.tags].iter().any(|list| !list.is_empty());
        has_values
            || !self.attributes.is_empty()
            || self.min_price.or(self.max_price).is_some()
            || self.on_sale
    }

    pub fn check(&self) -> Result<()> {
        limits::text("market", &self.market, limits::ID_BYTES)?;
        limits::at_most("filter.attributes", self.attributes.len(), limits::FILTER_VALUES)?;
        let of_attributes = self.attributes.iter().flat_map(|it| &it.values);
        let values = self.categories.iter().chain(&self.brands).chain(&self.tags).chain(of_attributes);
        limits::at_most("the filter's list of values", values.clone().count(), limits::FILTER_VALUES)?;
        values.into_iter().try_for_each(|value| limits::id("a filter's value", value))?;
        for AttributeFilter { name, values } in &self.attributes {
            limits::id("filter.attributes.name", name)?;
            if values.is_empty() {
                return Err(Error::invalid(format!("the filter's attribute {name:?} has no values")));
            }
        }
        if self.min_price.zip(self.max_price).is_some_and(|(min, max)| min > max) {
            return Err(Error::invalid("filter.min_price is above filter.max_price"));
        }
        Ok(())
    }
}

/// A filter as a merchandiser sets one, on a layout's row or a rule's target. It holds in any market.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProductFilter {
    pub criteria: Criteria,
    pub exclude_purchased: bool,
}

impl ProductFilter {
    pub fn is_empty(&self) -> bool {
        !self.criteria.has_filter() && !self.exclude_purchased
    }
}
