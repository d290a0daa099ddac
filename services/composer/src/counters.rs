//! What pages count. The handles are looked up once, which also exports each from zero.

use metrics::{Counter, counter};
use vitrine_domain::page::Leg;

pub struct Counters {
    /// There is a counter for each leg.
    degraded: [Counter; 4],
}

impl Counters {
    pub fn register() -> Self {
        let legs = [Leg::Profile, Leg::Cards, Leg::Ranking, Leg::Stock];
        Self { degraded: legs.map(|leg| counter!("vitrine_degraded_pages_total", "leg" => leg.name())) }
    }

    pub fn degraded(&self, legs: &[Leg]) {
        legs.iter().for_each(|leg| self.degraded[*leg as usize].increment(1));
    }
}
