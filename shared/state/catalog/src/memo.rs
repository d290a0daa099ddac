//! Small values that a service keeps beside a shop's catalogue, to be backed up and deleted with it.

use vitrine_records::Durable;

use crate::{Catalog, Change};

impl Catalog {
    pub fn memo<T: Durable>(&self, key: &str) -> Option<T> {
        T::decode(self.memos.get(key)?).ok()
    }

    pub fn memo_keys(&self, prefix: &str) -> Vec<String> {
        self.memos.keys().filter(|key| key.starts_with(prefix)).cloned().collect()
    }
}

impl Change {
    pub fn memo(key: String, value: &impl Durable) -> Self {
        Self::Memo { key, value: value.encode().into() }
    }
}
