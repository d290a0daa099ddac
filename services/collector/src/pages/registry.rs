//! Each shop's collectors, kept in step with what its admins set up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use foldhash::HashMap;
use parking_lot::Mutex;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{Result, ShopId};
use vitrine_runtime::changes::Cursor;
use vitrine_runtime::retry_forever;

use super::collector::PageCollector;
use super::saved::QueueSaver;
use crate::dependencies::Dependencies;

pub struct Registry {
    dependencies: Dependencies,
    /// It has only the shops that have had a collector.
    shops: Mutex<HashMap<ShopId, Arc<ShopCollectors>>>,
}

struct ShopCollectors {
    current: Mutex<Current>,
    saver: QueueSaver,
    is_started: AtomicBool,
}

#[derive(Default)]
struct Current {
    /// The settings that the collectors were made from.
    settings: Option<Arc<ShopSettings>>,
    collectors: Vec<Arc<PageCollector>>,
    /// Batches run by themselves only in a server, and once the saved queues are back.
    is_scheduled: bool,
}

impl Registry {
    pub fn new(dependencies: &Dependencies) -> Self {
        Self { dependencies: dependencies.clone(), shops: Mutex::default() }
    }

    /// Returns the shop's collectors in order of name, after taking up what its admins have changed.
    pub fn of(&self, shop: &ShopId) -> Result<Vec<Arc<PageCollector>>> {
        let Some(of_shop) = self.find(shop)? else { return Ok(Vec::new()) };
        let mut current = of_shop.current.lock();
        // The settings are read under the lock, so that older ones never replace newer ones.
        let settings = self.dependencies.directory.shop(shop)?;
        if !current.settings.as_ref().is_some_and(|known| Arc::ptr_eq(known, &settings)) {
            self.update(shop, &of_shop.saver, &mut current, settings);
        }
        Ok(current.collectors.clone())
    }

    fn find(&self, shop: &ShopId) -> Result<Option<Arc<ShopCollectors>>> {
        let has_any = !self.dependencies.directory.shop(shop)?.collectors.is_empty();
        let mut shops = self.shops.lock();
        if has_any && !shops.contains_key(shop) {
            let saver = QueueSaver::new(&self.dependencies.snapshots, shop);
            let new = ShopCollectors { current: Mutex::default(), saver, is_started: AtomicBool::new(false) };
            shops.insert(shop.clone(), Arc::new(new));
        }
        Ok(shops.get(shop).cloned())
    }

    fn update(&self, shop: &ShopId, saver: &QueueSaver, current: &mut Current, settings: Arc<ShopSettings>) {
        let mut before = std::mem::take(&mut current.collectors);
        for (name, wanted) in &settings.collectors {
            let known = before.extract_if(.., |collector| collector.name == *name).next();
            if let Some(known) =
                known.as_ref().filter(|known| known.settings == *wanted && !known.is_stopped())
            {
                current.collectors.push(known.clone());
                continue;
            }
            known.iter().for_each(|known| known.stop());
            match PageCollector::new(&self.dependencies, shop, &settings, name, saver.waker()) {
                Ok(collector) => {
                    let collector = Arc::new(collector.in_place_of(known.as_deref()));
                    if current.is_scheduled {
                        collector.schedule(collector.state.lock().queue.count() > 0);
                    }
                    current.collectors.push(collector);
                }
                Err(error) => tracing::error!(%error, %shop, name, "a collector's setup cannot be used"),
            }
        }
        for deleted in before {
            deleted.stop();
            deleted.set_failing(false);
        }
        saver.waker().notify_one();
        current.settings = Some(settings);
    }

    /// Starts the batches of each shop that has a collector, or gets one.
    pub async fn follow(self: Arc<Self>) {
        let log = self.dependencies.directory.setup_changes();
        let mut cursor = Cursor::default();
        let mut changed = self.dependencies.directory.shops();
        loop {
            let changes = log.since(cursor);
            cursor = changes.cursor;
            changed.extend(changes.versions.into_iter().map(|(shop, _)| shop));
            for shop in changed.drain(..) {
                if let Ok(Some(of_shop)) = self.of(&shop).and_then(|_| self.find(&shop))
                    && !of_shop.is_started.swap(true, SeqCst)
                {
                    self.dependencies.tasks.spawn(self.clone().run_shop(shop, of_shop));
                }
            }
            log.wait_for_change(cursor).await;
        }
    }

    async fn run_shop(self: Arc<Self>, shop: ShopId, of_shop: Arc<ShopCollectors>) {
        let collectors = || self.of(&shop).unwrap_or_default();
        let restored =
            retry_forever("loading collectors' queues", || of_shop.saver.restore(collectors())).await;
        {
            let mut current = of_shop.current.lock();
            current.is_scheduled = true;
            current
                .collectors
                .iter()
                .for_each(|collector| collector.schedule(restored.contains(&collector.name)));
        }
        of_shop.saver.follow(|| self.of(&shop).ok()).await;
    }

    pub async fn save_queues(&self) {
        let shops = self.shops.lock().clone();
        for (shop, of_shop) in shops {
            // A queue that was never loaded must not replace the saved one.
            let is_loaded = of_shop.current.lock().is_scheduled;
            if let Some(collectors) = self.of(&shop).ok().filter(|_| is_loaded)
                && let Err(error) = of_shop.saver.save(collectors).await
            {
                tracing::warn!(%error, %shop, "the collectors' queues were not saved");
            }
        }
    }

    /// Stops and drops a deleted shop's collectors. Those of the settings file start afresh with the next shop of
    /// that name.
    pub fn forget(&self, shop: &ShopId) {
        let Some(of_shop) = self.shops.lock().get(shop).cloned() else { return };
        let mut current = of_shop.current.lock();
        current.settings = None;
        for collector in current.collectors.drain(..) {
            collector.stop();
            collector.set_failing(false);
        }
    }
}
