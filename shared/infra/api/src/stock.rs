//! A shop's stock as it changes, and how fresh it is.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use tokio::sync::watch;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::{ProductNo, Time};

/// The one mutable thing that a page reads. In one process the catalogue and the composer share it.
#[derive(Debug, Default)]
pub struct Stock {
    sellable: RwLock<Sellable>,
    confirmation: Confirmation,
    /// The position in the catalogue log. Its lock keeps it in step with `sellable`.
    position: watch::Sender<u64>,
}

/// The moment before which nothing acknowledged is missing. Shops share one log, and so share this.
#[derive(Debug, Clone, Default)]
pub struct Confirmation(Arc<AtomicI64>);

impl Confirmation {
    pub fn confirm(&self, moment: Time) {
        self.0.fetch_max(moment.0, Ordering::Release);
    }

    pub fn moment(&self) -> Time {
        Time(self.0.load(Ordering::Acquire))
    }
}

impl Stock {
    pub fn confirmed_by(confirmation: &Confirmation) -> Self {
        Self { confirmation: confirmation.clone(), ..Self::default() }
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Sellable> {
        self.sellable.read()
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, Sellable> {
        self.sellable.write()
    }

    pub fn position(&self) -> u64 {
        *self.position.borrow()
    }

    /// Makes the change that the log holds before `position`, and wakes those who wait for it.
    pub fn advance<T>(&self, position: u64, change: impl FnOnce() -> T) {
        self.position.send_modify(|current| {
            change();
            *current = position;
        });
    }

    /// Calls `look` with a position and exactly the stock at that position.
    pub fn inspect<T>(&self, look: impl FnOnce(u64, &Sellable) -> T) -> T {
        let position = self.position.borrow();
        look(*position, &self.read())
    }

    pub async fn reach(&self, position: u64) {
        let _ = self.position.subscribe().wait_for(|current| *current >= position).await;
    }

    /// Sets whether the product is sellable, and returns whether that was a change.
    pub fn set(&self, product: ProductNo, sellable: bool) -> bool {
        // The read comes first because a write lock waits for the pages under way, and holds up later ones.
        if self.read().contains(product) == sellable {
            return false;
        }
        let bits = &mut self.sellable.write().0;
        bits.grow(product.index() + 1);
        bits.set(product.index(), sellable);
        true
    }

    pub fn age(&self, now: Time) -> Duration {
        now.since(self.confirmation.moment())
    }
}
