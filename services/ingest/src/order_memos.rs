//! Reads what format 1 noted of its latest Shopify orders, which the ledger may not know. No order is added.
//!
//! The notes are memos in the catalogue log, which never expires. So a buyer is taken out of them at
//! erasure, and in any case before the raw events that name the buyer are gone.

use std::time::Duration;

use vitrine_catalog::Change;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::time::days;
use vitrine_domain::{Result, ShopId, ShopperKey, Time};
use vitrine_records::{durable, message, oneof};
use vitrine_runtime::blocking;
use xxhash_rust::xxh3::xxh3_64;

use crate::IngestService;

const PREFIX: &str = "shopify/orders/";
/// The number of memos. Each has the orders that hash to it.
const MEMOS: u64 = 1 << 14;
/// How long a buyer is kept. It leaves time for compaction within the 30 days that an erased shopper's bytes
/// may last.
const BUYER_RETENTION: Duration = days(25);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct KnownOrder {
    pub number: u64,
    pub buyer: Buyer,
    /// Refunds that wait for a webhook of their order.
    pub early_refunds: Vec<Event>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Buyer {
    /// No webhook of the order itself has come.
    #[default]
    Unknown,
    Kept {
        order_name: String,
        shopper: ShopperKey,
        since: Time,
    },
    /// The order has been counted, too long ago to say for whom.
    Lapsed,
    Erased,
}

#[derive(Default)]
struct Orders {
    orders: Vec<KnownOrder>,
}

durable!(Orders => ShopifyOrders);
message!(Orders => ShopifyOrders { orders });
message!(KnownOrder => ShopifyOrder { number, buyer, early_refunds });
oneof!(Buyer => shopify_order::Buyer { Unknown, Kept { order_name, shopper, since } in KeptBuyer, Lapsed, Erased });

impl Buyer {
    /// Returns what must replace this buyer at `now`, if anything.
    fn forgotten(&self, erased: Option<ShopperKey>, now: Time) -> Option<Self> {
        match self {
            Self::Kept { shopper, .. } if Some(*shopper) == erased => Some(Self::Erased),
            Self::Kept { since, .. } if now.since(*since) > BUYER_RETENTION => Some(Self::Lapsed),
            _ => None,
        }
    }
}

impl IngestService {
    pub(crate) fn known_order(&self, shop: &ShopId, number: u64) -> KnownOrder {
        let key = format!("{PREFIX}{}", xxh3_64(&number.to_le_bytes()) % MEMOS);
        let Orders { orders } = self.catalogs.of(shop).read().memo(&key).unwrap_or_default();
        orders.into_iter().find(|known| known.number == number).unwrap_or_default()
    }

    pub(crate) async fn forget_old_buyers(self) -> Result<()> {
        for shop in self.directory.shops() {
            self.forget_buyers(&shop, None).await?;
        }
        Ok(())
    }

    /// Forgets the buyers that have been kept long enough, and the `erased` one.
    pub(crate) async fn forget_buyers(&self, shop: &ShopId, erased: Option<ShopperKey>) -> Result<()> {
        let _rewriting = self.rewriting_memos.lock().await;
        self.catalogs.catch_up().await?;
        let catalog = self.catalogs.of(shop);
        let now = Time::now();
        let changes = blocking(move || {
            let rewritten = |key: String| {
                let mut memo: Orders = catalog.read().memo(&key)?;
                let mut has_changed = false;
                for known in &mut memo.orders {
                    if let Some(forgotten) = known.buyer.forgotten(erased, now) {
                        known.buyer = forgotten;
                        has_changed = true;
                    }
                }
                has_changed.then(|| Change::memo(key, &memo))
            };
            let keys = catalog.read().memo_keys(PREFIX);
            Ok(Vec::from_iter(keys.into_iter().filter_map(rewritten)))
        });
        let changes = changes.await?;
        if changes.is_empty() {
            return Ok(());
        }
        self.directory.shop(shop)?;
        self.catalogs.write(shop, changes).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buyer_goes_at_erasure_or_with_age_and_an_erasure_never_lapses() {
        let ann = ShopperKey([1; 16]);
        let bo = ShopperKey([2; 16]);
        let kept = Buyer::Kept { order_name: "#1".into(), shopper: ann, since: Time(0) };
        let after = |count| Time(0) + days(count);
        assert_eq!(kept.forgotten(Some(bo), after(25)), None);
        assert_eq!(kept.forgotten(Some(ann), after(0)), Some(Buyer::Erased));
        assert_eq!(kept.forgotten(None, after(26)), Some(Buyer::Lapsed));
        assert_eq!(Buyer::Erased.forgotten(None, after(26)), None);
    }
}
