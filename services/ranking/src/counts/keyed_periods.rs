//! When a shop has been sending its orders with a key. Its browsers' orders of those times stay out of rankings.
//!
//! A period starts after the newest event so far. So what it says of an order never changes, and one that is taken
//! back was either counted or left out.

use vitrine_domain::Time;
use vitrine_domain::engagement::KEPT_DAYS;
use vitrine_domain::time::days;
use vitrine_engagement::TRUSTED_FOR;
use vitrine_records::{Convert, Result, message, pb};

#[derive(Default)]
pub struct KeyedPeriods(Vec<Period>);

struct Period {
    after: Time,
    until: Time,
}

message!(Period => KeyedPeriod { after, until });

impl Convert<Vec<pb::KeyedPeriod>> for KeyedPeriods {
    fn to_proto(&self) -> Vec<pb::KeyedPeriod> {
        self.0.to_proto()
    }

    fn from_proto(protos: Vec<pb::KeyedPeriod>) -> Result<Self> {
        Vec::from_proto(protos).map(Self)
    }
}

impl KeyedPeriods {
    pub fn contains(&self, time: Time) -> bool {
        self.0.iter().rev().any(|period| period.after < time && time <= period.until)
    }

    /// Notes an order with a key that was placed at `time`.
    pub fn extend(&mut self, time: Time, now: Time) {
        let until = time + TRUSTED_FOR;
        match self.0.last_mut().filter(|last| now <= last.until) {
            Some(last) => last.until = last.until.max(until),
            None if now < until => {
                self.0.retain(|period| now.since(period.until) < days(KEPT_DAYS as u64));
                self.0.push(Period { after: now, until });
            }
            None => {}
        }
    }
}
