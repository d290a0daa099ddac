//! From a valid event to a message: hashed ids, a sound time, and the catalogue's price and cost.

use std::collections::BTreeMap;

use vitrine_api::ingest::EventBatch;
use vitrine_catalog::{Catalog, Sale};
use vitrine_directory::Directory;
use vitrine_domain::catalog::size::Size;
use vitrine_domain::order::hash_id;
use vitrine_domain::shopper::event::{Event, EventKind, Item, Origin, REFUND_ID_SEPARATOR};
use vitrine_domain::shopper::message::{Action, IdKind, Line, Message};
use vitrine_domain::shopper::visitor::open_up_to;
use vitrine_domain::{ProductKey, ShopId, ShopperId, ShopperKey, Time};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const LOOK_AHEAD: usize = 32;

pub fn look_ahead(catalog: &Catalog, events: &[Event]) {
    let items = events.iter().take(LOOK_AHEAD).filter_map(|event| event.items.first());
    catalog.table.prefetch_entries(items.map(|item| ProductKey::of(&item.product_id)));
}

/// Finds each event's shopper key. It caches the last one, since a shopper's events mostly come together.
pub struct ShopperKeys<'a> {
    directory: &'a Directory,
    shop: &'a ShopId,
    last: Option<([&'a str; 2], ShopperKey)>,
    /// The time of the latest event that named each visitor and user together.
    pairs: BTreeMap<[&'a str; 2], Time>,
}

impl<'a> ShopperKeys<'a> {
    pub fn new(directory: &'a Directory, shop: &'a ShopId) -> Self {
        Self { directory, shop, last: None, pairs: BTreeMap::new() }
    }

    /// Returns the shopper whose partition gets the event. A sign-in goes to the visitor, who has the
    /// history.
    pub fn of(&mut self, event: &'a Event) -> ShopperKey {
        let ids =
            [event.visitor_id.as_str(), if event.kind == EventKind::SignIn { "" } else { &event.user_id }];
        if let Some((_, key)) = self.last.filter(|(last, _)| *last == ids) {
            return key;
        }
        match ShopperId::choose(ids[0], ids[1]) {
            Ok(Some(shopper)) => self.last.insert((ids, self.directory.shopper_key(self.shop, &shopper))).1,
            _ => self.directory.guest_key(self.shop, event.order_id.trim()),
        }
    }

    /// Notes an event that names both a user and a visitor.
    pub fn record_pair(&mut self, event: &'a Event) {
        let ids = [event.visitor_id.trim(), event.user_id.trim()];
        if !ids.contains(&"") {
            let latest = self.pairs.entry(ids).or_insert(Time(0));
            *latest = event.time.unwrap_or(Time(i64::MAX)).max(*latest);
        }
    }

    /// Tells each user of the visitors that they were noted with.
    pub fn seen_together(&self, origin: Origin, now: Time) -> impl Iterator<Item = (ShopperKey, Message)> {
        self.pairs.iter().map(move |([visitor_id, user_id], latest)| {
            let user = self.directory.shopper_key(self.shop, &ShopperId::User((*user_id).into()));
            let visitor = self.directory.shopper_key(self.shop, &ShopperId::Visitor((*visitor_id).into()));
            (
                user,
                Message::SeenWith {
                    visitor,
                    up_to: proven_up_to(visitor_id, origin),
                    time: now.min(*latest),
                },
            )
        })
    }
}

/// How much of its visitor's history an event may claim for its user.
fn proven_up_to(visitor_id: &str, origin: Origin) -> Origin {
    if origin.is_trusted() { Origin::Import } else { open_up_to(visitor_id) }
}

pub fn message(
    directory: &Directory,
    catalog: &Catalog,
    batch: &EventBatch,
    event: &Event,
    now: Time,
) -> Message {
    let claimed = event.time.unwrap_or(now);
    let time = claimed.clamp(Time(0), now);
    if event.kind == EventKind::SignIn {
        let user = directory.shopper_key(&batch.shop, &ShopperId::User(event.user_id.trim().into()));
        return Message::SignIn {
            user,
            time,
            event: hash_id(&event.event_id),
            up_to: proven_up_to(event.visitor_id.trim(), batch.origin),
        };
    }
    let products = event.items.iter().filter(|_| !event.kind.is_exposure());
    let is_imported_refund = event.kind == EventKind::Refund && batch.origin == Origin::Import;
    let both_ids = is_imported_refund.then(|| event.event_id.split_once(REFUND_ID_SEPARATOR)).flatten();
    let (event_id, refund_id) = both_ids.unwrap_or((&event.event_id, &event.event_id));
    Message::Action(Action {
        kind: event.kind,
        time,
        clamped: claimed > now,
        origin: batch.origin,
        signed_in: !event.user_id.trim().is_empty(),
        event: hash_id(event_id).map(|id| if event.kind.intent() > 0.0 { id } else { with_items(id, event) }),
        order: hash_id(&event.order_id).filter(|_| event.kind.is_of_an_order()),
        lines: products.map(|item| line(catalog, item, event.kind, batch.origin, time)).collect(),
        measurement: None,
        revised_at: None,
        refund: hash_id(refund_id).filter(|_| event.kind.is_reversal()),
        market: None,
        is_paid: event.is_paid && event.kind == EventKind::Purchase && batch.origin.is_trusted(),
    })
}

/// Mixes an event's items into its id. The rows of a file may share an event id, and these events have no
/// lines to tell them apart by.
fn with_items(event_id: u64, event: &Event) -> u64 {
    event.items.iter().fold(event_id, |hash, item| {
        xxh3_64_with_seed(item.product_id.trim().as_bytes(), hash ^ item.card.map_or(0, |card| card.0))
    })
}

fn line(catalog: &Catalog, item: &Item, kind: EventKind, origin: Origin, time: Time) -> Line {
    let id = item.product_id.trim();
    let quantity = item.quantity;
    let named = ProductKey::of(id);
    let price = item.price.filter(|_| kind.is_of_an_order() && origin.is_trusted());
    let listed = catalog.resolve(named);
    let (product, id_kind) = match listed {
        None => (named, IdKind::Unlisted(id.into())),
        Some((_, entry)) if entry.key == named => (named, IdKind::OwnId),
        Some((_, entry)) => (entry.key, IdKind::Alias(named)),
    };
    let ordered = listed.filter(|_| kind.is_of_an_order());
    let Sale { variant, list_price, cost } =
        ordered.map(|(no, _)| catalog.sale(no, named, time)).unwrap_or_default();
    // A product without a choice of variants needs no record of the one that was bought, and is cancelled whole.
    let may_gain_variants = product != named && kind != EventKind::Cancel;
    let variant =
        variant.filter(|_| ordered.is_some_and(|(_, entry)| entry.variants > 1 || may_gain_variants));
    let is_of_a_variant = kind == EventKind::Purchase && product != named;
    let size = if is_of_a_variant { catalog.table.size(named) } else { Size::default() };
    Line {
        product,
        id_kind,
        variant,
        size,
        quantity,
        price,
        list_price,
        cost,
        context: None,
        is_excess: false,
    }
}

pub fn unlisted_ids(action: &Action) -> impl Iterator<Item = String> {
    let unlisted =
        |line: &Line| if let IdKind::Unlisted(id) = &line.id_kind { Some(id.clone()) } else { None };
    action.lines.iter().filter_map(unlisted)
}

#[cfg(test)]
mod tests {
    use vitrine_catalog::Change;
    use vitrine_domain::Amount;
    use vitrine_domain::catalog::product::{Observation, Product, Variant};

    use super::*;

    #[test]
    fn only_a_trusted_caller_sets_the_price_and_a_sku_counts_for_its_product() {
        let variant = |id: &str, price| Variant {
            id: id.into(),
            sku: format!("SKU-{id}"),
            price: Some(Amount(price)),
            sale_price: None,
            sale_starts_at: None,
            sale_ends_at: None,
            cost: Some(Amount(price / 2)),
            published: true,
            launches_at: None,
            stock: Observation { in_stock: true, at: Time(0) },
            attributes: Vec::new(),
        };
        let product = Product {
            id: "tee".into(),
            variants: vec![variant("s", 10), variant("xl", 14)],
            ..Product::default()
        };
        let mut catalog = Catalog::default();
        catalog.apply(Change::Numbers { nonce: 0, products: vec![ProductKey::of("tee")] });
        catalog.apply(Change::Product(product.into()));
        let item = Item { price: Some(Amount(9_999)), ..Item::of("SKU-xl") };

        let public = line(&catalog, &item, EventKind::Purchase, Origin::Public, Time(0));
        assert_eq!(
            (public.product, public.price, public.list_price, public.cost),
            (ProductKey::of("tee"), None, Some(Amount(14)), Some(Amount(7)))
        );
        assert_eq!(
            line(&catalog, &item, EventKind::Purchase, Origin::Trusted, Time(0)).price,
            Some(Amount(9_999))
        );
    }
}
