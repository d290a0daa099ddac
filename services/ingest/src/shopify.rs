//! Shopify's orders. Each goes by its name and its e-mail address, as in the order export.

use std::collections::BTreeMap;

use vitrine_api::Outcome;
use vitrine_api::ingest::EventBatch;
use vitrine_api::shopify::{Order, OrderWebhook};
use vitrine_domain::engagement::ContextKey;
use vitrine_domain::order::{OrderMessage, hash_id};
use vitrine_domain::shopper::event::{Event, EventKind, Origin};
use vitrine_domain::shopper::message::{Action, Message};
use vitrine_domain::shopper::visitor::open_up_to;
use vitrine_domain::{Error, ProductKey, Result, ShopId, ShopperId, ShopperKey, Time};
use vitrine_log::{Record, Topic};

use crate::IngestService;
use crate::order_memos::{Buyer, KnownOrder};
use crate::records::RecordBatcher;
use crate::stamp::ShopperKeys;

/// A refund names only its order's number, so it waits under this id until the order says what its name is.
fn id_of_number(number: u64) -> String {
    format!("gid://shopify/Order/{number}")
}

impl IngestService {
    pub(crate) async fn handle_order_webhook(&self, shop: &ShopId, webhook: OrderWebhook) -> Result<Outcome> {
        self.directory.shop(shop)?;
        self.catalogs.catch_up().await?;
        match webhook {
            OrderWebhook::Order(order) => self.follow_order(shop, order).await,
            OrderWebhook::Refund { order, refund } => self.follow_refund(shop, order, refund).await,
            OrderWebhook::Customer(customer) => self.follow_customer(shop, customer).await,
            OrderWebhook::Erasure(customer) => self.erase_customer(shop, customer).await,
        }
    }

    async fn follow_refund(&self, shop: &ShopId, order: u64, refund: Event) -> Result<Outcome> {
        let (order_id, buyer) = match self.known_order(shop, order).buyer {
            Buyer::Erased => return Ok(erased_buyer()),
            Buyer::Kept { order_name, shopper, .. } => (order_name, Some(shopper)),
            Buyer::Unknown | Buyer::Lapsed => (id_of_number(order), None),
        };
        let refund = Event { order_id: order_id.into(), ..refund };
        let (outcome, records) =
            self.prepare(&EventBatch::new(shop.clone(), Origin::Trusted, vec![refund]), buyer, |_| {})?;
        self.append_live(records, true).await.map(|()| outcome)
    }

    async fn follow_order(&self, shop: &ShopId, order: Order) -> Result<Outcome> {
        let known = self.known_order(shop, order.number);
        if known.buyer == Buyer::Erased {
            return Ok(erased_buyer());
        }
        let customer = order.customer;
        let (buyer, outcome, records) = self.order(shop, order, known)?;
        // The link comes first, so that no order is stored that its customer's deletion would miss.
        if let Some(customer) = customer {
            self.link_customer(shop, customer, Some(buyer)).await?;
        }
        self.append_live(records, true).await.map(|()| outcome)
    }

    /// Returns the order's buyer, what became of its events, and their records.
    fn order(
        &self,
        shop: &ShopId,
        order: Order,
        known: KnownOrder,
    ) -> Result<(ShopperKey, Outcome, Vec<Record>)> {
        let of_order = |event| Event {
            order_id: order.name.as_str().into(),
            user_id: order.email.as_str().into(),
            ..event
        };
        let mut events: Vec<_> =
            order.events.iter().cloned().chain(known.early_refunds).map(of_order).collect();
        let first = events.first().cloned().ok_or_else(|| Error::invalid("the order has no event"))?;
        let buyer = match known.buyer {
            Buyer::Kept { shopper, .. } => shopper,
            _ => ShopperKeys::new(&self.directory, shop).of(&first),
        };
        // Format 1 has counted such an order, for a buyer who can no longer tell that it is a repeat.
        events.retain(|event| known.buyer != Buyer::Lapsed || event.kind.is_reversal());
        let time = first.time.unwrap_or_default().min(Time::now());
        let listings = self.listings(shop, &order, time);
        let amend = |action: &mut Action| {
            action.revised_at = Some(order.revised_at);
            action.lines.iter_mut().for_each(|line| line.context = listings.get(&line.product).copied());
        };
        let (outcome, mut records) =
            self.prepare(&EventBatch::new(shop.clone(), Origin::Trusted, events), Some(buyer), amend)?;
        let mut notes = RecordBatcher::new(shop, Time::now(), self.log.partitions(Topic::Events));
        if let Some(number) = hash_id(&id_of_number(order.number)) {
            let name =
                OrderMessage { same_as: hash_id(&order.name), ..OrderMessage::new(number, first.kind) };
            notes.push(ShopperKey::of_order(number), Message::Order(name.into()));
        }
        if first.kind == EventKind::Purchase && !order.visitor_id.is_empty() && known.buyer == Buyer::Unknown
        {
            // The browser has named itself in the cart, so it gets the order as if its tag had reported it. A
            // sign-in would leave a guest's browser with no history.
            let visitor = self.directory.shopper_key(shop, &ShopperId::Visitor(order.visitor_id.clone()));
            notes.push(buyer, Message::SeenWith { visitor, up_to: open_up_to(&order.visitor_id), time });
            let copy = Event { visitor_id: order.visitor_id.as_str().into(), user_id: "".into(), ..first };
            records.extend(
                self.prepare(&EventBatch::new(shop.clone(), Origin::Public, vec![copy]), None, amend)?.1,
            );
        }
        records.extend(notes.finish());
        Ok((buyer, outcome, records))
    }

    /// Returns the listing that each product was added to the cart from.
    fn listings(&self, shop: &ShopId, order: &Order, ordered: Time) -> BTreeMap<ProductKey, ContextKey> {
        let catalog = self.catalogs.of(shop);
        let opener = self.directory.opener(shop, Time::now());
        let listing = |(id, token): &(String, String)| {
            let product = catalog.read().resolve(ProductKey::of(id))?.1.key;
            Some((product, opener.open_at_checkout(token, ordered)?.context.key()?))
        };
        order.tokens.iter().filter_map(listing).collect()
    }
}

fn erased_buyer() -> Outcome {
    let mut outcome = Outcome::default();
    outcome.note(0, Err(Error::not_found("the order's buyer has been erased")));
    outcome
}
