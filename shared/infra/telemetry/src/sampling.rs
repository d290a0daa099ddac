//! Decides which requests are traced. It is decided once, where a request enters.

use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use crate::Settings;

/// Who sent a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Public,
    /// A caller with a key.
    Trusted,
    /// Another role, which has decided already.
    Mesh,
}

pub struct Sampling {
    ratio: f64,
    public_allowance: Option<DefaultDirectRateLimiter>,
}

impl Sampling {
    pub fn new(settings: &Settings) -> Result<Self> {
        ensure!((0.0..=1.0).contains(&settings.trace_ratio), "telemetry.trace_ratio must be from 0 to 1");
        let quota = NonZeroU32::new(settings.public_traces_per_second).map(Quota::per_second);
        Ok(Self { ratio: settings.trace_ratio, public_allowance: quota.map(RateLimiter::direct) })
    }

    /// `asked` is the sampled flag of the request's `traceparent`, if it has one.
    pub fn admits(&self, source: Source, asked: Option<bool>) -> bool {
        // The choice is random, and not by trace id as is usual, because the caller chooses that id.
        let by_chance = || rand::random_bool(self.ratio);
        match (source, asked) {
            (_, Some(false)) | (Source::Mesh, None) => false,
            (_, None) => by_chance(),
            (Source::Trusted | Source::Mesh, Some(true)) => true,
            (Source::Public, Some(true)) => {
                self.public_allowance.as_ref().is_some_and(|allowance| allowance.check().is_ok())
                    || by_chance()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    fn sampling(trace_ratio: f64, public_traces_per_second: u32) -> Result<Sampling> {
        Sampling::new(&Settings { trace_ratio, public_traces_per_second, ..Settings::default() })
    }

    fn admitted(sampling: &Sampling, source: Source, asked: Option<bool>) -> u64 {
        (0..1_000).map(|_| u64::from(sampling.admits(source, asked))).sum()
    }

    #[test]
    fn the_public_gets_only_its_allowance() {
        let started = Instant::now();
        let few = sampling(0.0, 3).unwrap();
        let traced = admitted(&few, Source::Public, Some(true));
        assert!((3..=6 + 3 * started.elapsed().as_secs()).contains(&traced), "{traced}");
        assert_eq!(admitted(&few, Source::Trusted, Some(true)), 1_000);
        assert_eq!(admitted(&sampling(0.0, 0).unwrap(), Source::Public, Some(true)), 0);
    }

    #[test]
    fn the_ratio_decides_only_what_nobody_has() {
        let all = sampling(1.0, 0).unwrap();
        assert_eq!(admitted(&all, Source::Public, None), 1_000);
        assert_eq!(admitted(&all, Source::Trusted, Some(false)), 0);
        assert_eq!(admitted(&all, Source::Mesh, None), 0);
    }

    #[test]
    fn a_ratio_is_from_0_to_1() {
        assert!([-0.1, 1.1, f64::NAN].into_iter().all(|ratio| sampling(ratio, 1).is_err()));
    }
}
