//! A shop's stock as it changes, and how fresh it is.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use arc_swap::ArcSwap;
use parking_lot::RwLock;
use tokio::sync::watch;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::{ProductNo, Time};

/// In one process the catalogue and the composer share it.
#[derive(Debug, Default)]
pub struct Stock {
    sellable: RwLock<Arc<Sellable>>,
    /// Pages read this copy, so that they never wait for a writer.
    published: ArcSwap<Sellable>,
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

    /// Returns the stock with every change so far.
    pub fn read(&self) -> Arc<Sellable> {
        self.sellable.read().clone()
    }

    /// Returns the stock as it was last published, without taking a lock.
    pub fn published(&self) -> Arc<Sellable> {
        self.published.load_full()
    }

    /// Shows the changes so far to pages. The next change copies the bits, so call it once for a batch.
    pub fn publish(&self) {
        self.published.store(self.read());
    }

    pub fn edit(&self, change: impl FnOnce(&mut Sellable)) {
        change(Arc::make_mut(&mut self.sellable.write()));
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
        // The read comes first because an edit may copy the bits.
        if self.read().contains(product) == sellable {
            return false;
        }
        self.edit(|Sellable(bits)| {
            bits.grow(product.index() + 1);
            bits.set(product.index(), sellable);
        });
        true
    }

    pub fn age(&self, now: Time) -> Duration {
        now.since(self.confirmation.moment())
    }
}
