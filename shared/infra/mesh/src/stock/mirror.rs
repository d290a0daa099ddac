//! A copy of every shop's stock, which follows one cards replica at a time.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use vitrine_api::Deadline;
use vitrine_api::stock::{Confirmation, Stock};
use vitrine_domain::{Error, Result, ShopId, Time};
use vitrine_log::Snapshots;
use vitrine_runtime::Tasks;

use super::updates::{HEARTBEAT, Update};
use crate::client::{Peer, Tried, next_message};
use crate::convert::read;
use crate::pb;
use crate::pb::cards_service_client::CardsServiceClient;
use crate::protocol::{MESSAGE_BYTES, received};
use crate::snapshots::STOCK_SERIES;

/// A replica is left for another once it is silent for this long.
const SILENCE_TIMEOUT: Duration = HEARTBEAT.saturating_mul(4);
/// A replica is also left if it has not heard from the log for this long.
const CONFIRMATION_TIMEOUT: Duration = Duration::from_secs(3);
/// A new mirror takes the published stock if no replica has answered in this time.
const FALLBACK_DELAY: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(20);

/// The state is `None` until the first attempt has ended.
type State = Option<Result<()>>;

pub struct Mirror {
    tasks: Tasks,
    peer: Peer,
    published: Snapshots,
    max_age: Duration,
    /// A role that never asks for stock follows none.
    started: Once,
    state: watch::Sender<State>,
    shops: Mutex<HashMap<ShopId, Arc<Stock>>>,
    confirmation: Confirmation,
    /// The furthest position of any shop in the catalogue log.
    position: AtomicU64,
}

impl Mirror {
    pub fn new(tasks: &Tasks, peer: &Peer, published: Snapshots, max_age: Duration) -> Arc<Self> {
        Arc::new(Self {
            tasks: tasks.clone(),
            peer: peer.clone(),
            published,
            max_age,
            started: Once::new(),
            state: watch::Sender::default(),
            shops: Mutex::default(),
            confirmation: Confirmation::default(),
            position: AtomicU64::default(),
        })
    }

    /// Returns the shop's stock. After its first success it never fails, and the stock's age tells how current it
    /// is.
    pub async fn of(self: &Arc<Self>, shop: &ShopId) -> Result<Arc<Stock>> {
        self.wait_for(Option::is_some).await.map(|()| self.stock(shop))
    }

    pub async fn reach(self: &Arc<Self>, shop: &ShopId, position: u64) -> Result<()> {
        self.wait_for(has_stock).await?;
        self.stock(shop).reach(position).await;
        Ok(())
    }

    fn stock(&self, shop: &ShopId) -> Arc<Stock> {
        let empty = || Arc::new(Stock::confirmed_by(&self.confirmation));
        self.shops.lock().entry(shop.clone()).or_insert_with(empty).clone()
    }

    async fn wait_for(self: &Arc<Self>, wanted: fn(&State) -> bool) -> Result<()> {
        self.started.call_once(|| self.tasks.spawn(self.clone().run()));
        let mut state = self.state.subscribe();
        let _ = state.wait_for(wanted).await;
        state.borrow().clone().unwrap_or_else(|| Err(Error::unavailable("the process is stopping")))
    }

    async fn run(self: Arc<Self>) {
        let tried = Tried::default();
        let mut last_fallback = Instant::now();
        loop {
            let Err(error) = self.follow(&tried).await;
            if !has_stock(&self.state.borrow()) {
                self.state.send_replace(Some(Err(error)));
                if last_fallback.elapsed() > FALLBACK_DELAY {
                    last_fallback = Instant::now();
                    self.last_published().await.into_iter().for_each(|update| self.apply(update));
                }
            }
            sleep(PAUSE).await;
        }
    }

    async fn follow(&self, tried: &Tried) -> Result<Infallible> {
        let started = Instant::now();
        let known_position = self.position.load(Ordering::Relaxed);
        let peer = self.peer.clone().with_deadline(Deadline::after(SILENCE_TIMEOUT)).avoiding(tried);
        let mut client = CardsServiceClient::new(peer).max_decoding_message_size(MESSAGE_BYTES);
        let mut updates = received(client.watch_stock(pb::WatchStockRequest { known_position }).await)?;
        while started.elapsed().min(Time::now().since(self.confirmation.moment())) < CONFIRMATION_TIMEOUT {
            let update = next_message(&mut updates, SILENCE_TIMEOUT).await?;
            self.apply(read(update.ok_or_else(|| Error::unavailable("cards ended the stream of stock"))?)?);
        }
        Err(Error::unavailable("cards has not heard from the log"))
    }

    fn apply(&self, update: Update) {
        for (shop, patch) in &update.patches {
            patch.apply(&self.stock(shop));
            self.position.fetch_max(patch.position, Ordering::Relaxed);
        }
        self.confirmation.confirm(update.confirmed_at);
        self.state.send_if_modified(|state| !has_stock(&state.replace(Ok(()))));
    }

    async fn last_published(&self) -> Option<Update> {
        let update: Update = self.published.load(STOCK_SERIES).await.ok()??;
        Some(update).filter(|update| Time::now().since(update.confirmed_at) < self.max_age)
    }
}

fn has_stock(state: &State) -> bool {
    matches!(state, Some(Ok(())))
}
