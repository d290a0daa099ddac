//! Random raw events, from a few shoppers about a few products, so that every rule comes into play.

use std::ops::Range;

use rand::seq::IndexedRandom;
use vitrine_domain::Amount;
use vitrine_domain::engagement::{Cell, Measurement, Showing};
use vitrine_domain::page::RowKind;
use vitrine_domain::shopper::event::EventKind::{self, *};
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::message::{Action, IdKind, Line};
use vitrine_domain::time::DAY;

use super::*;

/// When every event arrives.
pub const END: Time = Time(1_800_000_000_000);
pub const PRODUCTS: u64 = 8;

#[derive(Debug, Clone)]
pub struct RawEvent {
    pub id: u64,
    pub shopper: u8,
    pub kind: EventKind,
    pub time: Time,
    pub origin: Origin,
    pub showing: Option<Showing>,
    pub order: Option<u64>,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, Copy)]
pub struct Item {
    pub subject: Subject,
    pub position: u32,
    pub quantity: u32,
    pub price: Option<i64>,
}

pub fn contexts() -> [Context; 4] {
    let own = [Context::of_listing("Hats", ""), Context::of_listing("", "red")];
    [own[0].clone(), own[1].clone(), Context::Carousel(RowKind::Deals), Context::Card(CardId(1))]
}

pub fn day(time: Time) -> Day {
    Day((time.0 / DAY.as_millis() as i64) as i32)
}

pub fn list_price(product: ProductKey) -> i64 {
    1_000 * (product.0 as i64 + 1)
}

pub fn cost(product: ProductKey) -> Option<i64> {
    (!product.0.is_multiple_of(3)).then_some(2_500)
}

impl Item {
    fn of(product: u64) -> Self {
        Self { subject: Subject::Product(ProductKey(product)), position: 0, quantity: 1, price: None }
    }

    pub fn product(&self) -> ProductKey {
        let Subject::Product(product) = self.subject else { panic!("only exposures have cards") };
        product
    }
}

impl RawEvent {
    pub fn order_of(products: Range<u64>) -> Self {
        let items = products.map(Item::of).collect();
        Self {
            id: u64::MAX,
            shopper: 0,
            kind: Purchase,
            time: END,
            origin: Origin::Public,
            showing: None,
            order: Some(1),
            items,
        }
    }

    pub fn add_from_a_listing(product: u64, time: Time) -> Self {
        let showing =
            Some(Showing { id: 1, context: Context::of_listing("Hats", ""), row: None, assignment: None });
        Self {
            id: product,
            kind: AddToCart,
            time,
            showing,
            order: None,
            ..Self::order_of(product..product + 1)
        }
    }

    /// Returns the message that ingest would make of the event.
    pub fn message(&self) -> Message {
        let line = |item: &Item| {
            let product = item.product();
            let is_purchase = self.kind == Purchase;
            let list_price = is_purchase.then(|| Amount(list_price(product)));
            let price = item.price.map(Amount);
            let cost = cost(product).filter(|_| is_purchase).map(Amount);
            Line {
                product,
                id_kind: IdKind::OwnId,
                variant: None,
                size: Default::default(),
                quantity: item.quantity,
                price,
                list_price,
                cost,
                context: None,
                is_excess: false,
            }
        };
        let hash = |id: u64| xxhash_rust::xxh3::xxh3_64(id.to_string().as_bytes());
        let has_cells = self.kind.is_exposure() || (self.kind == View && self.showing.is_some());
        let cell = |item: &Item| Cell {
            subject: item.subject,
            position: item.position,
            listed: true,
            is_excess: false,
        };
        let cells = self.items.iter().filter(|_| has_cells).map(cell).collect();
        Message::Action(Action {
            kind: self.kind,
            time: self.time,
            clamped: false,
            revised_at: None,
            refund: None,
            is_paid: false,
            market: None,
            origin: self.origin,
            signed_in: false,
            event: Some(hash(self.id)),
            order: self.order.map(hash),
            lines: self.items.iter().filter(|_| !self.kind.is_exposure()).map(line).collect(),
            measurement: Some(Measurement {
                day: day(self.time),
                showing: self.showing.clone(),
                cells,
                experiment: None,
            }),
        })
    }
}

fn event(id: u64, origins: &[Origin], rng: &mut StdRng) -> RawEvent {
    let kind =
        *[Impression, Impression, Click, View, View, AddToCart, AddToCart, Purchase].choose(rng).unwrap();
    let reach = *[2 * HOUR, DAY, days(2), days(10), days(120)].choose(rng).unwrap();
    let origin = *origins.choose(rng).unwrap();
    let shown = rng.random_range(0..16);
    let showing = (shown < 12 && kind != Purchase).then(|| Showing {
        assignment: None,
        id: 1 << 40 | shown,
        context: contexts()[shown as usize % 4].clone(),
        row: (shown % 4 == 2).then_some(1),
    });
    let first = rng.random_range(0..PRODUCTS);
    let count = if kind == View { 1 } else { rng.random_range(1..=3) };
    let item = |nth: u64| Item {
        subject: if kind.is_exposure() && nth == 1 {
            Subject::Card(CardId(first % 3))
        } else {
            Item::of((first + nth) % PRODUCTS).subject
        },
        position: rng.random_range(0..60),
        quantity: *[1, 1, 2, 3, 500].choose(rng).unwrap(),
        price: [None, Some(700), Some(90_000)].choose(rng).unwrap().filter(|_| origin.is_trusted()),
    };
    let items = (0..count).map(item).collect();
    // An unconfirmed order counts on about the day that it arrives.
    let reach = if kind == Purchase && !origin.is_trusted() { 2 * HOUR } else { reach };
    let time = END - reach.mul_f64(rng.random());
    let order = (kind == Purchase).then_some(id);
    RawEvent { id, shopper: rng.random_range(0..4), kind, time, origin, showing, order, items }
}

/// Returns events in order of arrival. A fifth are repeated, and either a fifth are late or all are shuffled.
pub fn arrivals(rng: &mut StdRng) -> Vec<RawEvent> {
    let origins = [Origin::Public, Origin::Import, Origin::Trusted];
    let origins = &origins[..rng.random_range(1..=3)];
    let mut events: Vec<RawEvent> = (0..400).map(|id| event(id, origins, rng)).collect();
    let repeats: Vec<RawEvent> = events.iter().filter(|_| rng.random_bool(0.2)).cloned().collect();
    events.extend(repeats);
    events.shuffle(rng);
    if rng.random() {
        events.sort_by_cached_key(|event| {
            event.time + days(20).mul_f64(if rng.random_bool(0.2) { rng.random() } else { 0.0 })
        });
    }
    events
}
