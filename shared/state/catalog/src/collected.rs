//! What one collector keeps.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use vitrine_domain::ProductKey;
use vitrine_domain::catalog::collect::{CollectedItem, ItemType};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ItemStore {
    items: HashMap<ProductKey, Arc<CollectedItem>>,
    /// Maps the hash of each item's fetched URL, and that of its canonical URL, to the item's key.
    by_url: HashMap<ProductKey, ProductKey>,
}

impl ItemStore {
    pub fn count(&self) -> usize {
        self.items.len()
    }

    pub fn items(&self) -> impl Iterator<Item = &Arc<CollectedItem>> {
        self.items.values()
    }

    pub fn get(&self, key: ProductKey) -> Option<&Arc<CollectedItem>> {
        self.items.get(&key)
    }

    pub fn at(&self, url: &str) -> Option<&Arc<CollectedItem>> {
        self.get(*self.by_url.get(&ProductKey::of(url))?)
    }

    /// Stores or removes an item. Returns whether an article's card has changed.
    pub(crate) fn set(&mut self, key: ProductKey, item: Option<Arc<CollectedItem>>) -> bool {
        let old = self.items.remove(&key);
        for url in old.iter().flat_map(|old| [old.page.as_str(), old.url()]).map(ProductKey::of) {
            if self.by_url.get(&url) == Some(&key) {
                self.by_url.remove(&url);
            }
        }
        if let Some(item) = &item {
            self.by_url.entry(ProductKey::of(item.url())).or_insert(key);
            self.by_url.insert(ProductKey::of(&item.page), key);
            self.items.insert(key, item.clone());
        }
        let [old, new] = [old, item]
            .map(|item| item.filter(|item| item.item_type == ItemType::Article).map(|item| item.changed_at));
        old != new
    }
}

/// Hashes a URL so that a feed's link to a product matches the page's own, whatever their hosts and campaign
/// parameters. Returns `None` for a home page.
pub(crate) fn page_key(url: &str) -> Option<ProductKey> {
    let url = url.split('#').next()?.trim();
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let path =
        address.split_once("//").map_or(address, |(_, rest)| rest.find('/').map_or("", |at| &rest[at..]));
    let names_a_page = |pair: &&str| !pair.starts_with("utm_") && !pair.starts_with("variant=");
    let parts = [path.trim_matches('/')].into_iter().chain(query.split('&').filter(names_a_page));
    let keys = parts.filter(|part| !part.is_empty()).map(ProductKey::of);
    keys.reduce(|all, part| ProductKey(all.0.wrapping_add(part.0)))
}

#[cfg(test)]
mod tests {
    use super::page_key;

    #[test]
    fn a_page_is_its_path_and_the_parameters_that_name_it() {
        let kettle = page_key("https://shop.example/p/kettle").unwrap();
        for url in ["/p/kettle/", "http://www.shop.example/p/kettle?utm_source=feed&variant=2#top"] {
            assert_eq!(page_key(url), Some(kettle), "{url}");
        }
        assert_ne!(page_key("/index.php?id=1"), page_key("/index.php?id=2"));
        assert_eq!(["", "https://shop.example", "https://shop.example/?utm_id=1"].map(page_key), [None; 3]);
    }
}
