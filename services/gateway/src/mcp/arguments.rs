//! The tools' arguments. A model reads the comments on their fields as the tools' manual.

use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};
use vitrine_domain::{Error, Result};

const DEFAULT_ROWS: u32 = 10;
const MAX_ROWS: u32 = 50;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Limit(#[schemars(range(min = 1, max = MAX_ROWS))] u32);

impl Default for Limit {
    fn default() -> Self {
        Self(DEFAULT_ROWS)
    }
}

impl Limit {
    pub fn rows(self) -> Result<u32> {
        let refusal = || Error::invalid(format!("limit must be from 1 to {MAX_ROWS}"));
        Some(self.0).filter(|rows| (1..=MAX_ROWS).contains(rows)).ok_or_else(refusal)
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Listings {
    /// Left out, it is "default".
    pub shop: String,
    /// The first day, such as "2026-03-01", in the shop's time zone. A listing keeps 90 days, and "all" keeps 400.
    pub from: String,
    /// The last day. Left out, that of the newest event.
    pub to: String,
    /// "impressions", "clicks", "views" (the default), "adds", "orders" or "revenue".
    pub sort: String,
    /// One market, in its own currency; "" is the shop's own. Left out, all markets in the shop's currency.
    pub market: Option<String>,
    /// How many rows: 10 by default.
    pub limit: Limit,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Engagement {
    /// Left out, it is "default".
    pub shop: String,
    /// A listing, as list_contexts names it. Left out, it is "all": the whole shop.
    pub context: String,
    /// Which rows: products (the default), collection cards, or one of the two lists of opportunities.
    pub list: List,
    /// The first day, such as "2026-03-01", in the shop's time zone. A listing keeps 90 days, and "all" keeps 400.
    pub from: String,
    /// The last day. Left out, that of the newest event.
    pub to: String,
    /// "impressions", "clicks", "views" (the default), "adds", "orders" or "revenue".
    pub sort: String,
    /// One market, in its own currency; "" is the shop's own. Left out, all markets in the shop's currency.
    pub market: Option<String>,
    /// How many rows: 10 by default.
    pub limit: Limit,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum List {
    #[default]
    Products,
    Cards,
    ViewedRarelyBought,
    SellingRarelyShown,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audience {
    /// Left out, it is "default".
    pub shop: String,
    /// How many rows: 10 by default.
    pub limit: Limit,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Preview {
    /// Left out, it is "default".
    pub shop: String,
    /// A browser's id. With neither id, the page is a new shopper's.
    pub visitor_id: String,
    /// A signed-in shopper's id.
    pub user_id: String,
    /// The language of titles, such as "de-AT".
    pub locale: String,
    /// The id of one of the shop's layouts. Left out, it is "home".
    pub layout: String,
    /// The moment for campaigns and rules, on the shop's clock, such as "2027-11-26T09:00". Left out, it is now.
    pub local_time: String,
    /// How many cards in all, taken from the start of each carousel: 10 by default.
    pub limit: Limit,
}
