//! One shop's catalogue, behind a lock that keeps no page waiting.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RecursiveRwLock, RecursiveRwLockReadGuard, RecursiveRwLockWriteGuard};

use crate::Catalog;

/// Long enough for brief readers to finish and a writer to have its turn.
const PATIENCE: Duration = Duration::from_micros(100);

/// Hold its lock only briefly: stock updates wait behind it, and events behind them.
#[derive(Clone, Default)]
pub struct ShopCatalog(Arc<Locks>);

#[derive(Default)]
struct Locks {
    /// It lets readers past a waiting writer.
    catalog: RecursiveRwLock<Catalog>,
    /// Held by a writer while it waits, or a stream of readers could keep it out for ever.
    turn: Mutex<()>,
}

impl ShopCatalog {
    /// A writer may be waiting for a reader that has given way to pages. Pages must then not wait
    /// long for that writer.
    pub fn read(&self) -> RecursiveRwLockReadGuard<'_, Catalog> {
        if self.0.turn.is_locked() {
            drop(self.0.turn.try_lock_for(PATIENCE));
        }
        self.0.catalog.read()
    }

    pub fn write(&self) -> RecursiveRwLockWriteGuard<'_, Catalog> {
        let _turn = self.0.turn.lock();
        self.0.catalog.write()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_past_a_writer_that_waits_for_a_slow_one() {
        let catalog = ShopCatalog::default();
        std::thread::scope(|threads| {
            let slow = catalog.read();
            threads.spawn(|| catalog.write().stock_revision = 1);
            while !catalog.0.turn.is_locked() {
                std::thread::yield_now();
            }
            assert_eq!(catalog.read().stock_revision, 0);
            drop(slow);
        });
        assert_eq!(catalog.read().stock_revision, 1);
    }
}
