//! The views that pages have asked for lately.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use moka::sync::Cache;
use tokio::sync::{Mutex, OwnedMutexGuard, Semaphore};
use vitrine_domain::page::criteria::Criteria;
use vitrine_domain::time::HOUR;
use vitrine_domain::{Result, ShopId};
use vitrine_runtime::{background, blocking, pause_after};

use super::{Source, View};

const CACHE_KIB: u64 = 256 << 10;
/// A page waits this long for its view to be made. A slow page that is whole beats a quick one that is not.
const PATIENCE: Duration = Duration::from_secs(2);
/// However often a large shop changes, one view takes at most about one part in this many of a core.
const CPU_SHARE_DIVISOR: u32 = 100;
/// In a shop of no more products than this, a view is made again for the page that finds it out of date.
const SMALL_SHOP: usize = 20_000;
/// Anybody can ask for a new filter, so no more views than this wait to be made.
const MOST_WAITING: usize = 64;

/// The last part says whether the view has cards.
type Key = (ShopId, Criteria, bool);

#[derive(Clone)]
pub struct Views {
    slots: Cache<Key, Arc<Slot>>,
    waiting: Arc<Semaphore>,
    /// Views are made one at a time.
    turn: Arc<Mutex<()>>,
}

#[derive(Default)]
struct Slot {
    made: ArcSwapOption<Made>,
    making: Arc<Mutex<()>>,
}

struct Made {
    view: Arc<View>,
    next_at: Instant,
}

impl Default for Views {
    fn default() -> Self {
        let kib = |_: &Key, slot: &Arc<Slot>| {
            4 + slot.made.load().as_ref().map_or(0, |it| it.view.bytes() >> 10) as u32
        };
        let slots = Cache::builder().max_capacity(CACHE_KIB).weigher(kib).time_to_idle(HOUR).build();
        Self { slots, waiting: Arc::new(Semaphore::new(MOST_WAITING)), turn: Arc::default() }
    }
}

impl Views {
    /// Returns the view, which in a large shop may be a little out of date while the next is made.
    pub async fn get(&self, shop: &ShopId, source: Source) -> Arc<View> {
        let key = (shop.clone(), source.criteria.clone(), source.cards.is_some());
        let slot = self.slots.get_with_by_ref(&key, Arc::default);
        let is_current = |made: &Made| made.view.versions == source.versions();
        let made = slot.made.load_full();
        let is_large = source.table.number_bound() > SMALL_SHOP;
        // A row's or a rule's filter is on every page, and so pages wait for it only once, and only in a small shop.
        let is_impatient =
            if source.cards.is_some() { is_large && made.is_some() } else { is_large || made.is_some() };
        if let Some(made) = made.as_deref().filter(|made| is_current(made)) {
            return made.view.clone();
        }
        if is_impatient {
            let view = made.as_ref().map_or_else(|| Arc::new(View::hasty(&source)), |made| made.view.clone());
            if made.is_none_or(|made| Instant::now() >= made.next_at)
                && let Ok(making) = slot.making.clone().try_lock_owned()
            {
                background::spawn(self.clone().make(key, slot, source, making));
            }
            return view;
        }
        let make = async {
            let making = slot.making.clone().lock_owned().await;
            if !slot.made.load().as_deref().is_some_and(is_current) {
                // The work goes on if this page gives up, so that a later one finds the view.
                let _ = background::spawn(self.clone().make(key, slot.clone(), source.clone(), making)).await;
            }
        };
        let _ = tokio::time::timeout(PATIENCE, make).await;
        slot.made.load_full().map_or_else(|| Arc::new(View::hasty(&source)), |made| made.view.clone())
    }

    pub fn forget(&self, shop: &ShopId) {
        self.slots.iter().filter(|(key, _)| key.0 == *shop).for_each(|(key, _)| self.slots.invalidate(&*key));
    }

    async fn make(
        self,
        key: Key,
        slot: Arc<Slot>,
        source: Source,
        _making: OwnedMutexGuard<()>,
    ) -> Result<()> {
        let Ok(_waiting) = self.waiting.try_acquire() else { return Ok(()) };
        let _turn = self.turn.lock().await;
        let made = blocking(move || {
            let started = Instant::now();
            let view = Arc::new(View::new(&source)?);
            Ok(Made { view, next_at: Instant::now() + pause_after(started.elapsed(), CPU_SHARE_DIVISOR) })
        });
        slot.made.store(Some(Arc::new(made.await?)));
        // The cache weighs a slot as it is inserted.
        self.slots.insert(key, slot);
        Ok(())
    }
}
