//! The card poller: its settings, and the cards that a shop's own search gives.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::catalog::theme::ThemeKind;
use crate::secret::Secret;
use crate::time::HOUR;
use crate::{InterestId, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PollerSettings {
    /// The templates of query URLs, keyed by a built-in theme's slug.
    pub queries: BTreeMap<String, String>,
    /// The headers of each query, such as `authorization`.
    #[serde(skip_serializing)]
    pub headers: BTreeMap<String, Secret>,
    /// How many of the audience's interests are polled.
    pub interests: usize,
    /// This path and the next two are JSON pointers into a reply, in which `*` stands for every element of a
    /// list.
    pub landing_url_path: String,
    pub count_path: String,
    pub product_ids_path: String,
    /// How long a card outlives the poll that should have renewed it.
    #[serde(with = "humantime_serde")]
    pub keep: Duration,
}

impl Default for PollerSettings {
    fn default() -> Self {
        Self {
            queries: BTreeMap::new(),
            headers: BTreeMap::new(),
            interests: 50,
            landing_url_path: "/url".into(),
            count_path: "/count".into(),
            product_ids_path: "/products/*/id".into(),
            keep: HOUR,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolledCard {
    pub theme: ThemeKind,
    pub interest: InterestId,
    pub url: String,
    pub product_count: u32,
    pub product_ids: Vec<String>,
    pub expires_at: Time,
}
