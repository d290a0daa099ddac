//! Small values that a service keeps beside a shop's catalogue, to be backed up and deleted with it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use vitrine_domain::format;

use crate::{Catalog, Change};

impl Catalog {
    pub fn memo<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        format::decode(self.memos.get(key)?).ok()
    }

    pub fn memo_keys(&self, prefix: &str) -> Vec<String> {
        self.memos.keys().filter(|key| key.starts_with(prefix)).cloned().collect()
    }
}

impl Change {
    pub fn memo(key: String, value: &impl Serialize) -> Self {
        Self::Memo { key, value: format::encode(value).into() }
    }
}
