//! A collector's settings for extraction, and what it asks of an item.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Error, Result, limits};

use crate::{Extracted, ItemType, links};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// The only type that is accepted. If it is left out, both types are.
    #[serde(rename = "type")]
    pub item_type: Option<ItemType>,
    /// A CSS selector by field. A built-in field's name overrides it, and any other adds a field.
    pub selectors: BTreeMap<String, String>,
    pub required: Vec<String>,
    pub out_of_stock_words: Vec<String>,
}

impl Rules {
    pub(crate) fn check(&self) -> Result<()> {
        limits::at_most("the list of selectors", self.selectors.len(), limits::ATTRIBUTES_PER_ROW)?;
        let built_in = Extracted::default().built_in().map(|(name, _)| name);
        let is_unknown =
            |field: &&String| !built_in.contains(&field.as_str()) && !self.selectors.contains_key(*field);
        self.required.iter().find(is_unknown).map_or(Ok(()), |field| {
            Err(Error::invalid(format!(
                "the required field {field:?} has no selector, and is not one of {}",
                built_in.join(", ")
            )))
        })
    }

    pub(crate) fn problems(&self, item: &Extracted) -> Vec<String> {
        let mut needed = vec!["id", "title"];
        needed.extend((item.item_type == Some(ItemType::Article)).then_some("published_at"));
        needed.extend(self.required.iter().map(String::as_str));
        needed.sort_unstable();
        needed.dedup();
        let columns = item.columns();
        needed.retain(|field| !columns.contains_key(*field));

        let mut reasons: Vec<_> = needed.iter().map(|field| format!("{field} is missing")).collect();
        if !item.url.parse().is_ok_and(|url| links::is_web(&url)) {
            reasons.push(format!("url {:?} is not an http or https URL", item.url));
        }
        match (item.item_type, self.item_type) {
            (None, _) => reasons.push("the page holds neither a product nor an article".into()),
            (Some(found), Some(wanted)) if found != wanted => {
                reasons.push(format!("type is {}, and the collector's is {}", found.name(), wanted.name()));
            }
            _ => {}
        }
        if reasons.is_empty() {
            reasons.extend(CatalogRow::from(item.clone()).check().err().map(|error| error.message));
        }
        reasons
    }
}
