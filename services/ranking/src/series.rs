//! One product's activity over time.

use std::time::Duration;

use vitrine_domain::Time;
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::time::HOUR;
use vitrine_records::{Convert, Result, pb};

use crate::related::reserve_one;

/// Each pair is a bucket's span and the age from which it applies, in hours. Nothing is dropped, so that a
/// history that ended long ago outlives the first live event.
const SPANS: [(u32, u32); 3] = [(512 * 24, 400 * 24), (8 * 24, 64 * 24), (24, 8 * 24)];

pub fn hour_of(time: Time) -> u32 {
    (time.since(Time(0)).as_secs() / HOUR.as_secs()) as u32
}

/// A product's activity in one span of time. Each count is of shoppers, and a shopper counts once a day.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bucket {
    pub hour: u32,
    pub views: u32,
    pub carts: u32,
    pub orders: u32,
    /// How much of the intent came from callers without a key.
    pub public_intent: u32,
}

impl Bucket {
    pub fn intent(self) -> f32 {
        self.views as f32 * EventKind::View.intent()
            + self.carts as f32 * EventKind::AddToCart.intent()
            + self.orders as f32 * EventKind::Purchase.intent()
    }

    pub fn decay(self, now: u32, half_life: Duration) -> f32 {
        (-(now.saturating_sub(self.hour) as f32) * HOUR.div_duration_f32(half_life)).exp2()
    }
}

const KINDS: [EventKind; 3] = [EventKind::View, EventKind::AddToCart, EventKind::Purchase];

/// The place after [`KINDS`] holds a bucket's public intent.
const PUBLIC_INTENT: u32 = 3;

/// One kind's count in one hour, since most hours have only one kind.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Count {
    /// The hour, and in the lowest two bits the place in [`KINDS`].
    key: u32,
    shoppers: u32,
}

/// A product's counts, oldest first. Hours without activity are left out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Series(Vec<Count>);

impl Convert<Option<pb::Series>> for Series {
    fn to_proto(&self) -> Option<pb::Series> {
        let (keys, shoppers) = self.0.iter().map(|count| (count.key, count.shoppers)).unzip();
        Some(pb::Series { keys, shoppers })
    }

    fn from_proto(proto: Option<pb::Series>) -> Result<Self> {
        let pb::Series { keys, shoppers } = proto.unwrap_or_default();
        Ok(Self(keys.iter().zip(&shoppers).map(|(&key, &shoppers)| Count { key, shoppers }).collect()))
    }
}

/// Old hours count for their day, and old days for ever longer spans.
fn coarsened(key: u32, now: u32) -> u32 {
    let hour = key >> 2;
    let aged = SPANS.iter().find(|(span, age)| (hour / span + 1) * span + age <= now);
    key - aged.map_or(0, |(span, _)| (hour % span) << 2)
}

/// Returns what one shopper's event adds.
fn counts(hour: u32, kind: EventKind, origin: Origin) -> impl Iterator<Item = Count> {
    let own = KINDS.iter().position(|counted| *counted == kind).map(|place| (place as u32, 1));
    let public = own.filter(|_| !origin.is_trusted()).map(|_| (PUBLIC_INTENT, kind.intent() as u32));
    own.into_iter().chain(public).map(move |(place, shoppers)| Count { key: hour << 2 | place, shoppers })
}

impl Series {
    pub fn count(&mut self, hour: u32, kind: EventKind, origin: Origin, now: u32) {
        for Count { key, shoppers } in counts(hour, kind, origin) {
            let key = coarsened(key, now);
            let place = self.0.binary_search_by_key(&key, |count| count.key).unwrap_or_else(|place| {
                reserve_one(&mut self.0);
                self.0.insert(place, Count { key, shoppers: 0 });
                place
            });
            self.0[place].shoppers += shoppers;
        }
    }

    /// Takes back what [`Self::count`] has added, which may have moved to a longer span since.
    pub fn uncount(&mut self, hour: u32, kind: EventKind, origin: Origin) {
        for Count { key, shoppers } in counts(hour, kind, origin) {
            let spans = [1].into_iter().chain(SPANS.iter().rev().map(|(span, _)| *span));
            let mut keys = spans.map(|span| key - ((hour % span) << 2));
            if let Some(place) =
                keys.find_map(|key| self.0.binary_search_by_key(&key, |count| count.key).ok())
            {
                self.0[place].shoppers = self.0[place].shoppers.saturating_sub(shoppers);
                if self.0[place].shoppers == 0 {
                    self.0.remove(place);
                }
            }
        }
    }

    pub fn prefetch(&self) {
        vitrine_domain::prefetch(self.0.as_slice());
    }

    /// An hour may come several times, with one of its counts each time.
    pub fn buckets(&self) -> impl DoubleEndedIterator<Item = Bucket> {
        self.0.iter().map(|Count { key, shoppers }| {
            let [views, carts, orders, public_intent] =
                [0, 1, 2, PUBLIC_INTENT].map(|kind| if key & 3 == kind { *shoppers } else { 0 });
            Bucket { hour: key >> 2, views, carts, orders, public_intent }
        })
    }

    /// The buckets of the last `hours`.
    pub fn window(&self, now: u32, hours: u32) -> impl Iterator<Item = Bucket> {
        self.buckets().rev().take_while(move |bucket| bucket.hour + hours > now)
    }

    pub fn compact(&mut self, now: u32) {
        self.0.iter_mut().for_each(|count| count.key = coarsened(count.key, now));
        self.0.sort_unstable_by_key(|count| count.key);
        self.0.dedup_by(|later, kept| {
            kept.shoppers += if later.key == kept.key { later.shoppers } else { 0 };
            later.key == kept.key
        });
        if self.0.capacity() > self.0.len() + self.0.len() / 4 + 4 {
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
        let mut at_once = Series::default();
        let mut piecemeal = Series::default();
        for (forward, backward) in hours.iter().zip(hours.iter().rev()) {
            at_once.count(*forward, EventKind::View, Origin::Import, *forward);
            piecemeal.count(*backward, EventKind::View, Origin::Import, now);
            piecemeal.compact(now);
        }
        at_once.compact(now);
        assert_eq!(at_once, piecemeal);
        assert_eq!(at_once.buckets().map(|bucket| bucket.views).collect::<Vec<_>>(), [1, 2, 2, 1, 2]);
        assert_eq!(at_once.window(now, 24).map(Bucket::intent).sum::<f32>(), 3.0);
    }
}
