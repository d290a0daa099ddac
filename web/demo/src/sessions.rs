//! Generates the shop's history as overlapping sessions, merged into time order.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::RngExt;
use vitrine_domain::Time;
use vitrine_domain::shopper::event::{Event, EventKind, Item};
use vitrine_domain::time::MINUTE;

use crate::kinds::Kind;
use crate::preferences::{Preferences, SAMPLES};
use crate::product::Product;
use crate::shop::{HISTORY_SPAN, RngStream, SeededRng, Shop, Size};

/// No session starts this close to the present. It exceeds the longest session, so none runs into the future.
const MAX_SESSION_LENGTH: Duration = MINUTE.saturating_mul(30);
const SESSIONS_PER_SAMPLE: usize = 16;
const EVENTS_PER_SAMPLE: usize = 250;

/// How many sample shoppers the history has room for.
pub fn sample_count(size: Size) -> usize {
    if size.products < Kind::ALL.len() {
        return 0;
    }
    SAMPLES.len().min(size.shoppers).min(size.events / EVENTS_PER_SAMPLE)
}

pub struct History {
    shop: Shop,
    rng: SeededRng,
    total: usize,
    planned: usize,
    sample_sessions: usize,
    /// The unsent events of the sessions under way, by time and event number.
    pending: BTreeMap<(Time, usize), Event>,
}

impl History {
    pub fn new(shop: Shop) -> Self {
        let total = if shop.size.products == 0 || shop.size.shoppers == 0 { 0 } else { shop.size.events };
        let rng = shop.rng(RngStream::History, 0);
        Self { shop, rng, total, planned: 0, sample_sessions: 0, pending: BTreeMap::new() }
    }

    /// Returns the next session's start, which advances through the span in step with the count of events.
    fn next_start(&self) -> Time {
        self.shop.now - HISTORY_SPAN
            + (HISTORY_SPAN - MAX_SESSION_LENGTH).mul_f64(self.planned as f64 / self.total as f64)
    }

    /// Picks the next shopper. The sample shoppers come at even intervals, however many others there are.
    fn next_shopper(&mut self) -> usize {
        let samples = sample_count(self.shop.size);
        let shoppers = self.shop.size.shoppers;
        let due = self.planned * (samples * SESSIONS_PER_SAMPLE + 1) / self.total;
        if self.sample_sessions < due {
            self.sample_sessions += 1;
            return self.sample_sessions % samples;
        }
        let first = if shoppers > samples { samples } else { 0 };
        first + ((shoppers - first) as f64 * self.rng.random::<f64>().powf(1.4)) as usize
    }

    fn plan_session(&mut self) {
        let time = self.next_start();
        let shopper = self.next_shopper();
        let preferences = Preferences::of(&self.shop, shopper);
        Session { history: self, shopper, preferences, time, cart: Vec::new() }.run();
    }
}

impl Iterator for History {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        while self.planned < self.total
            && self.pending.first_key_value().is_none_or(|((time, _), _)| *time > self.next_start())
        {
            self.plan_session();
        }
        self.pending.pop_first().map(|(_, event)| event)
    }
}

struct Session<'a> {
    history: &'a mut History,
    shopper: usize,
    preferences: Preferences,
    time: Time,
    cart: Vec<Product>,
}

impl Session<'_> {
    fn run(mut self) {
        let shop = self.history.shop;
        let kind = self.preferences.kind(&shop, &mut self.history.rng);
        let staple = self.preferences.staple(&shop, kind).filter(|staple| staple.published_at <= self.time);
        match staple {
            Some(staple) if self.chance(0.7) => self.look_at(staple, 1.0),
            _ => self.browse(kind, 6),
        }
        let complement = kind.info().complements[usize::from(self.chance(0.35))];
        if self.chance(0.4) && Product::count(&shop, complement) > 0 {
            self.browse(complement, 3);
        }
        if !self.cart.is_empty() && self.chance(0.65) {
            let bought = |product: &Product| Item {
                price: Some(product.selling_price()),
                ..Item::of(Product::id(product.number))
            };
            self.record(EventKind::Purchase, self.cart.iter().map(bought).collect());
        }
    }

    fn browse(&mut self, kind: Kind, most_views: u32) {
        for _ in 0..self.history.rng.random_range(1..=most_views) {
            let product = self.preferences.pick(&self.history.shop, kind, self.time, &mut self.history.rng);
            self.look_at(product, 0.1);
        }
    }

    fn look_at(&mut self, product: Product, chance_of_adding: f64) {
        let items = || vec![Item::of(Product::id(product.number))];
        self.record(EventKind::View, items());
        if self.chance(chance_of_adding) && self.cart.iter().all(|in_cart| in_cart.number != product.number) {
            self.record(EventKind::AddToCart, items());
            self.cart.push(product);
        }
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.history.rng.random_bool(chance)
    }

    fn record(&mut self, kind: EventKind, items: Vec<Item>) {
        let history = &mut *self.history;
        if history.planned == history.total {
            return;
        }
        let seed = history.shop.size.seed;
        let number = history.planned;
        let mut event =
            Event { time: Some(self.time), ..Event::new(kind, Shop::visitor_id(self.shopper), items) };
        match kind {
            EventKind::Purchase => event.order_id = format!("order-{seed}-{number}").into(),
            _ => event.event_id = format!("event-{seed}-{number}").into(),
        }
        history.pending.insert((self.time, number), event);
        history.planned += 1;
        self.time = self.time + Duration::from_secs(history.rng.random_range(8..90));
    }
}
