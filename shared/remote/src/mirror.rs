//! A copy of each shop's stock, which follows one cards replica at a time.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use vitrine_api::Deadline;
use vitrine_domain::stock::Stock;
use vitrine_domain::{Error, ErrorKind, Result, ShopId, Time};
use vitrine_log::Snapshots;
use vitrine_rpc::{Peer, Tried};
use vitrine_tasks::Tasks;

use crate::feed::{HEARTBEAT, STOCK, Update};
use crate::publish::series;

/// A replica is left for another once it is silent for this long.
const SILENCE: Duration = HEARTBEAT.saturating_mul(4);
/// Likewise if it has not heard from the log for this long.
const UNCONFIRMED: Duration = Duration::from_secs(3);
/// A new mirror takes the published stock if no replica has answered in this time.
const FALL_BACK: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(20);

/// `None` until the first try has ended.
type State = Option<Result<Arc<Stock>>>;

#[derive(Clone)]
pub struct Mirrors {
    tasks: Tasks,
    peer: Peer,
    published: Snapshots,
    max_age: Duration,
    shops: Arc<Mutex<HashMap<ShopId, watch::Sender<State>>>>,
}

impl Mirrors {
    pub fn new(tasks: &Tasks, peer: &Peer, published: Snapshots, max_age: Duration) -> Self {
        Self { tasks: tasks.clone(), peer: peer.clone(), published, max_age, shops: Arc::default() }
    }

    /// Once it has given a shop's stock it goes on doing so. The stock's age tells how current it is.
    pub async fn of(&self, shop: &ShopId) -> Result<Arc<Stock>> {
        self.wait_for(shop, Option::is_some).await
    }

    pub async fn reach(&self, shop: &ShopId, position: u64) -> Result<()> {
        self.wait_for(shop, |state| matches!(state, Some(Ok(_)))).await?.reach(position).await;
        Ok(())
    }

    async fn wait_for(&self, shop: &ShopId, wanted: fn(&State) -> bool) -> Result<Arc<Stock>> {
        let start = || {
            let state = watch::Sender::new(None);
            self.tasks.spawn(self.clone().keep(shop.clone(), state.clone()));
            state
        };
        let mut state = self.shops.lock().entry(shop.clone()).or_insert_with(start).subscribe();
        let _ = state.wait_for(wanted).await;
        state.borrow().clone().unwrap_or_else(|| Err(Error::unavailable("the process is stopping")))
    }

    /// Ends when the shop is gone.
    async fn keep(self, shop: ShopId, state: watch::Sender<State>) {
        let (stock, tried, mut looked) = (Arc::new(Stock::default()), Tried::default(), Instant::now());
        let is_filled = || matches!(*state.borrow(), Some(Ok(_)));
        let filled = || drop(state.send_replace(Some(Ok(stock.clone()))));
        loop {
            let Err(error) = self.follow(&shop, &stock, &tried, filled).await;
            if error.kind == ErrorKind::NotFound {
                self.shops.lock().remove(&shop);
                return drop(state.send_replace(Some(Err(error))));
            }
            if !is_filled() {
                state.send_replace(Some(Err(error)));
                if looked.elapsed() > FALL_BACK {
                    looked = Instant::now();
                    if let Some(update) = self.last_published(&shop).await {
                        update.apply(&stock, true);
                        filled();
                    }
                }
            }
            sleep(PAUSE).await;
        }
    }

    async fn follow(
        &self,
        shop: &ShopId,
        stock: &Stock,
        tried: &Tried,
        filled: impl FnOnce(),
    ) -> Result<Infallible> {
        let (started, arguments) = (Instant::now(), (shop, stock.position()));
        let mut updates = self.peer.stream(STOCK, arguments, Deadline::after(SILENCE), tried).await?;
        updates.next_value::<Update>(SILENCE).await?.apply(stock, true);
        filled();
        while started.elapsed().min(stock.age(Time::now())) < UNCONFIRMED {
            updates.next_value::<Update>(SILENCE).await?.apply(stock, false);
        }
        Err(Error::unavailable("cards has not heard from the log"))
    }

    async fn last_published(&self, shop: &ShopId) -> Option<Update> {
        let update: Update = self.published.load(&series(STOCK, shop)).await.ok()??;
        Some(update).filter(|update| Time::now().since(update.confirmed_at) < self.max_age)
    }
}
