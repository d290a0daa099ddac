//! Remembers which shoppers each of Shopify's customers has been, since a deletion names only their number.
//!
//! A memo holds nothing but keyed hashes, and is emptied when its customer is erased.

use vitrine_api::Outcome;
use vitrine_api::shopify::Customer;
use vitrine_catalog::Change;
use vitrine_domain::{Error, Result, ShopId, ShopperId, ShopperKey};
use vitrine_records::{durable, message};

use crate::IngestService;

/// Each order without an e-mail address has a buyer of its own, so the list needs a bound.
const MAX_SHOPPERS: usize = 1_000;

#[derive(Default)]
struct CustomerMemo {
    shoppers: Vec<ShopperKey>,
}

durable!(CustomerMemo => ShopifyCustomer since format 2);
message!(CustomerMemo => ShopifyCustomer { shoppers });

impl IngestService {
    pub(crate) async fn follow_customer(&self, shop: &ShopId, customer: Customer) -> Result<Outcome> {
        if let Some(number) = customer.number {
            self.link_customer(shop, number, self.user_of(shop, &customer)).await?;
        }
        Ok(Outcome { accepted: 1, ..Outcome::default() })
    }

    /// Notes that the customer exists, and that they have been this shopper.
    pub(crate) async fn link_customer(
        &self,
        shop: &ShopId,
        number: u64,
        shopper: Option<ShopperKey>,
    ) -> Result<()> {
        let key = self.customer_key(shop, number);
        let is_known = |memo: CustomerMemo| shopper.is_none_or(|shopper| memo.shoppers.contains(&shopper));
        if self.customer_memo(shop, &key).is_some_and(is_known) {
            return Ok(());
        }
        // A new customer's webhook and their first order's come together.
        let _rewriting = self.rewriting_memos.lock().await;
        let mut memo = self.customer_memo(shop, &key).unwrap_or_default();
        memo.shoppers.retain(|known| Some(*known) != shopper);
        memo.shoppers.extend(shopper);
        memo.shoppers.drain(..memo.shoppers.len().saturating_sub(MAX_SHOPPERS));
        self.catalogs.write(shop, vec![Change::memo(key, &memo)]).await
    }

    pub(crate) async fn erase_customer(&self, shop: &ShopId, customer: Customer) -> Result<Outcome> {
        let key = customer.number.map(|number| self.customer_key(shop, number));
        let memo = key.as_ref().and_then(|key| self.customer_memo(shop, key));
        let user = self.user_of(shop, &customer);
        let mut outcome = Outcome::default();
        if memo.is_none() && user.is_none() {
            let why = "no order, customers/create or customers/update has named this customer yet";
            tracing::warn!(%shop, "Shopify has deleted a customer whom no webhook has named; erase them by hand");
            outcome.note(0, Err(Error::not_found(why)));
            return Ok(outcome);
        }
        let mut shoppers = memo.unwrap_or_default().shoppers;
        shoppers.retain(|known| Some(*known) != user);
        shoppers.extend(user);
        for shopper in shoppers {
            self.erase_shopper(shop, shopper).await?;
        }
        // The memo goes last, so that a webhook that is tried again still finds the shoppers.
        let emptied = key.map(|key| Change::memo(key, &CustomerMemo::default()));
        if let Some(emptied) = emptied {
            self.catalogs.write(shop, vec![emptied]).await?;
        }
        outcome.note(0, Ok(()));
        Ok(outcome)
    }

    fn user_of(&self, shop: &ShopId, customer: &Customer) -> Option<ShopperKey> {
        let user = (!customer.email.is_empty()).then(|| ShopperId::User(customer.email.clone()))?;
        Some(self.directory.shopper_key(shop, &user))
    }

    fn customer_key(&self, shop: &ShopId, number: u64) -> String {
        let hash =
            self.directory.shopper_key(shop, &ShopperId::User(format!("gid://shopify/Customer/{number}")));
        format!("shopify/customer/{:x}", u128::from_le_bytes(hash.0))
    }

    fn customer_memo(&self, shop: &ShopId, key: &str) -> Option<CustomerMemo> {
        self.catalogs.of(shop).read().memo(key)
    }
}
