//! One product's activity over time.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use vitrine_domain::Time;
use vitrine_domain::event::EventKind;
use vitrine_domain::time::HOUR;

use crate::related::make_room;

/// In hours: a bucket's span, once it is past an age. Nothing is dropped, so that a history that ended
/// long ago outlives the first live event.
const SPANS: [(u32, u32); 3] = [(512 * 24, 400 * 24), (8 * 24, 64 * 24), (24, 8 * 24)];

pub fn hour_of(time: Time) -> u32 {
    (time.since(Time(0)).as_secs() / HOUR.as_secs()) as u32
}

/// Each count is of shoppers: one counts once a day.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bucket {
    pub hour: u32,
    pub views: u32,
    pub carts: u32,
    pub orders: u32,
}

impl Bucket {
    pub fn intent(&self) -> f32 {
        self.views as f32 * EventKind::View.intent()
            + self.carts as f32 * EventKind::AddToCart.intent()
            + self.orders as f32 * EventKind::Purchase.intent()
    }

    pub fn decay(&self, now: u32, half_life: Duration) -> f32 {
        (-(now.saturating_sub(self.hour) as f32) * HOUR.div_duration_f32(half_life)).exp2()
    }
}

/// Only the hours with activity, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Series(pub Vec<Bucket>);

impl Series {
    pub fn count(&mut self, hour: u32, kind: EventKind) {
        let index = match self.0.last() {
            Some(last) if last.hour == hour => self.0.len() - 1,
            _ => self.0.binary_search_by_key(&hour, |bucket| bucket.hour).unwrap_or_else(|index| {
                make_room(&mut self.0);
                self.0.insert(index, Bucket { hour, ..Bucket::default() });
                index
            }),
        };
        let bucket = &mut self.0[index];
        bucket.views += u32::from(kind == EventKind::View);
        bucket.carts += u32::from(kind == EventKind::AddToCart);
        bucket.orders += u32::from(kind == EventKind::Purchase);
    }

    /// The buckets of the last `hours`.
    pub fn window(&self, now: u32, hours: u32) -> impl Iterator<Item = &Bucket> {
        self.0.iter().rev().take_while(move |bucket| bucket.hour + hours > now)
    }

    /// Merges old hours into days, and old days into ever longer spans.
    pub fn compact(&mut self, now: u32) {
        for bucket in &mut self.0 {
            let aged = SPANS.iter().find(|(span, age)| (bucket.hour / span + 1) * span + age <= now);
            bucket.hour -= aged.map_or(0, |(span, _)| bucket.hour % span);
        }
        self.0.dedup_by(|later, kept| {
            let same = later.hour == kept.hour;
            if same {
                kept.views += later.views;
                kept.carts += later.carts;
                kept.orders += later.orders;
            }
            same
        });
        if self.0.capacity() > self.0.len() + self.0.len() / 4 + 2 {
            self.0.shrink_to_fit();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_do_not_depend_on_the_order_of_arrival_or_on_compaction() {
        let now = 500 * 24;
        let hours = [now, now - 1, now - 240, now - 239, now - 2_400, now - 2_399, now, 0];
        let (mut at_once, mut piecemeal) = (Series::default(), Series::default());
        for (forward, backward) in hours.iter().zip(hours.iter().rev()) {
            at_once.count(*forward, EventKind::View);
            piecemeal.count(*backward, EventKind::View);
            piecemeal.compact(now);
        }
        at_once.compact(now);
        assert_eq!(at_once, piecemeal);
        assert_eq!(at_once.0.iter().map(|bucket| bucket.views).collect::<Vec<_>>(), [1, 2, 2, 1, 2]);
        assert_eq!(at_once.window(now, 24).map(Bucket::intent).sum::<f32>(), 3.0);
    }
}
