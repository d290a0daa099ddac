//! What pages count. The handles are looked up once, which also exports each from zero.

use metrics::{Counter, counter};
use vitrine_domain::page::Leg;

pub struct Counters {
    /// There is a counter for each leg.
    degraded: [Counter; 4],
    pub listing_hits: Counter,
    pub listing_misses: Counter,
}

impl Counters {
    pub fn register() -> Self {
        let legs = [Leg::Profile, Leg::Cards, Leg::Ranking, Leg::Stock];
        Self {
            degraded: legs.map(|leg| counter!("vitrine_degraded_pages_total", "leg" => leg.name())),
            listing_hits: counter!("vitrine_listing_cache_total", "result" => "hit"),
            listing_misses: counter!("vitrine_listing_cache_total", "result" => "miss"),
        }
    }

    pub fn degraded(&self, legs: &[Leg]) {
        legs.iter().for_each(|leg| self.degraded[*leg as usize].increment(1));
    }
}
