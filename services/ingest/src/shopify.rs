//! Shopify's orders. Each counts for its e-mail address, as in the order export, so that both count once.

use std::collections::BTreeMap;

use vitrine_api::Outcome;
use vitrine_api::ingest::{EventBatch, UserAgent};
use vitrine_api::shopify::{Order, OrderWebhook};
use vitrine_domain::engagement::{CartNote, EngagementState};
use vitrine_domain::shopper::event::{Event, EventKind, Origin};
use vitrine_domain::shopper::message::Message;
use vitrine_domain::shopper::profile::{Entry, EventHash, Transfer};
use vitrine_domain::shopper::visitor::open_up_to;
use vitrine_domain::{Error, ProductKey, Result, ShopId, ShopperId, ShopperKey, Time};
use vitrine_log::{Record, Topic};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::IngestService;
use crate::known_orders::{Buyer, KnownOrder};
use crate::records::RecordBatcher;
use crate::stamp::ShopperKeys;

const MAX_EARLY_REFUND_ITEMS: usize = 250;

impl IngestService {
    pub(crate) async fn handle_order_webhook(&self, shop: &ShopId, webhook: OrderWebhook) -> Result<Outcome> {
        self.directory.shop(shop)?;
        let mut memo = self.memo_of_order(shop, webhook.order()).await?;
        let mut known = memo.get(webhook.order());
        let (outcome, records) = match webhook {
            _ if known.buyer == Buyer::Erased => return Ok(refused("the order's buyer has been erased")),
            OrderWebhook::Order(order) => self.order(shop, order, &mut known)?,
            OrderWebhook::Refund { refund, .. } => self.refund(shop, refund, &mut known)?,
        };
        self.append_live(records).await?;
        if memo.put(known) {
            self.save(shop, memo).await?;
        }
        Ok(outcome)
    }

    /// A corrected address does not count the order again: the first buyer stands, and once that
    /// has lapsed the order can only be taken back.
    fn order(
        &self,
        shop: &ShopId,
        mut order: Order,
        known: &mut KnownOrder,
    ) -> Result<(Outcome, Vec<Record>)> {
        let of_order = |event| Event {
            order_id: order.name.clone().into(),
            user_id: order.email.clone().into(),
            ..event
        };
        let mut events: Vec<_> =
            order.events.drain(..).chain(known.early_refunds.drain(..)).map(of_order).collect();
        let first = events.first().ok_or_else(|| Error::invalid("the order has no event"))?;
        let (buyer, mut records) = match known.buyer {
            Buyer::Kept { shopper, .. } => (Some(shopper), Vec::new()),
            Buyer::Unknown => {
                let shopper = ShopperKeys::new(&self.directory, shop).of(first);
                known.buyer = Buyer::Kept { order_name: order.name.clone(), shopper, since: Time::now() };
                (Some(shopper), self.cart_transfers(shop, &order, first, shopper))
            }
            Buyer::Lapsed | Buyer::Erased => {
                events.retain(|event| event.kind.is_reversal());
                (None, Vec::new())
            }
        };
        let (outcome, event_records) = self.prepare(&trusted(shop, events), buyer)?;
        records.extend(event_records);
        Ok((outcome, records))
    }

    fn refund(&self, shop: &ShopId, refund: Event, known: &mut KnownOrder) -> Result<(Outcome, Vec<Record>)> {
        if let Buyer::Kept { order_name, shopper, .. } = &known.buyer {
            let refund = Event { order_id: order_name.clone().into(), ..refund };
            return self.prepare(&trusted(shop, vec![refund]), Some(*shopper));
        }
        let items: usize = known.early_refunds.iter().chain([&refund]).map(|refund| refund.items.len()).sum();
        if items <= MAX_EARLY_REFUND_ITEMS && !known.early_refunds.contains(&refund) {
            known.early_refunds.push(refund);
        }
        Ok((refused("the refund waits for a webhook of its order"), Vec::new()))
    }

    /// Gives the buyer the listings to credit, and the browser's history what it bought. Neither
    /// counts anything. A sign-in would do both, but would leave a guest's browser with no history.
    fn cart_transfers(
        &self,
        shop: &ShopId,
        order: &Order,
        purchase: &Event,
        buyer: ShopperKey,
    ) -> Vec<Record> {
        let now = Time::now();
        let catalog = self.catalogs.of(shop);
        let time = purchase.time.unwrap_or(now).min(now);
        let opener = self.directory.opener(shop, now);
        let listed = |id: &str| Some(catalog.read().resolve(ProductKey::of(id))?.1.key);
        let mut bought = BTreeMap::<ProductKey, u32>::new();
        for item in &purchase.items {
            if let Some(units) = listed(&item.product_id).map(|product| bought.entry(product).or_default()) {
                *units = units.saturating_add(item.quantity);
            }
        }
        let note = |(id, token): &(String, String)| {
            let product = listed(id).filter(|product| bought.contains_key(product))?;
            Some(CartNote { product, context: opener.open_at_checkout(token, time)?.context.key()?, time })
        };
        let cart_notes: Vec<_> = order.tokens.iter().filter_map(note).collect();
        let mut records = RecordBatcher::new(shop, now, self.log.partitions(Topic::Events));
        if !cart_notes.is_empty() {
            records.push(
                buyer,
                transfer(order, Vec::new(), EngagementState { cart_notes, ..EngagementState::default() }),
            );
        }
        if !bought.is_empty() && !order.visitor_id.is_empty() {
            // The browser has named itself in the cart, so the copy serves it as its own events do.
            let origin = Origin::Public;
            let entry =
                |(product, quantity)| Entry { time, kind: EventKind::Purchase, product, quantity, origin };
            let visitor =
                self.directory.shopper_key(shop, &ShopperId::Visitor(order.visitor_id.as_str().into()));
            records.push(buyer, Message::SeenWith { visitor, up_to: open_up_to(&order.visitor_id), time });
            records.push(
                visitor,
                transfer(order, bought.into_iter().map(entry).collect(), EngagementState::default()),
            );
        }
        records.finish()
    }
}

fn refused(why: &str) -> Outcome {
    let mut outcome = Outcome::default();
    outcome.note(0, Err(Error::not_found(why)));
    outcome
}

fn trusted(shop: &ShopId, events: Vec<Event>) -> EventBatch {
    EventBatch { shop: shop.clone(), origin: Origin::Trusted, user_agent: UserAgent::Unknown, events }
}

fn transfer(order: &Order, entries: Vec<Entry>, engagement: EngagementState) -> Message {
    let id = EventHash(xxh3_64_with_seed(&order.number.to_le_bytes(), entries.len() as u64));
    Message::Transfer(Transfer {
        id,
        history: entries.into(),
        unlisted: Vec::new(),
        hashes: Vec::new(),
        engagement,
    })
}
