//! Which products can be ordered right now.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use fixedbitset::FixedBitSet;
use parking_lot::{RwLock, RwLockReadGuard};

use crate::{ProductNo, Time};

/// The one mutable thing that a page reads. In one process the catalogue and the composer share it.
#[derive(Debug, Default)]
pub struct Stock {
    sellable: RwLock<Sellable>,
    confirmed_at: AtomicI64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sellable(pub FixedBitSet);

impl Sellable {
    pub fn contains(&self, product: ProductNo) -> bool {
        self.0.contains(product.index())
    }
}

impl Stock {
    pub fn read(&self) -> RwLockReadGuard<'_, Sellable> {
        self.sellable.read()
    }

    /// Returns whether that was a change.
    pub fn set(&self, product: ProductNo, sellable: bool) -> bool {
        let bits = &mut self.sellable.write().0;
        bits.grow(product.index() + 1);
        let changed = bits[product.index()] != sellable;
        bits.set(product.index(), sellable);
        changed
    }

    /// Records that nothing acknowledged before `moment` is missing.
    pub fn confirm(&self, moment: Time) {
        self.confirmed_at.fetch_max(moment.0, Ordering::Relaxed);
    }

    pub fn confirmed_at(&self) -> Time {
        Time(self.confirmed_at.load(Ordering::Relaxed))
    }

    pub fn age(&self, now: Time) -> Duration {
        now.since(self.confirmed_at())
    }
}
