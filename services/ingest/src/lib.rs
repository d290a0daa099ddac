//! The ingest service: validates and stamps events, and appends them to the log.

mod guard;
mod market;
mod measure;
mod order_memos;
mod records;
mod shopify;
mod shopify_customers;
mod source_weight;
mod stamp;
mod traits;

use std::sync::Arc;

use async_trait::async_trait;
use vitrine_api::ingest::EventBatch;
use vitrine_api::shopify::OrderWebhook;
use vitrine_api::{Collector, Ingest, Outcome};
use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_domain::engagement::Context;
use vitrine_domain::order::counted_time;
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::message::{Action, Message};
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Result, ShopId, ShopperId, ShopperKey, Time, limits};
use vitrine_log::{Log, Record, Topic};
use vitrine_runtime::{Tasks, blocking};

pub use crate::guard::prepare_bot_list;
use crate::guard::{Guard, dropped};
use crate::measure::Measurer;
use crate::records::RecordBatcher;
use crate::source_weight::SourceWeights;
use crate::stamp::ShopperKeys;

/// When a live event is acknowledged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Acknowledge {
    /// The event is acknowledged once it is in the log.
    Durable,
    /// The event is acknowledged once it is in the shopper's profile as well.
    Folded,
}

#[derive(Clone)]
pub struct IngestService {
    log: Arc<dyn Log>,
    directory: Arc<Directory>,
    catalogs: Catalogs,
    guard: Arc<Guard>,
    collector: Arc<dyn Collector>,
    acknowledge: Acknowledge,
    source_weights: Arc<SourceWeights>,
    rewriting_memos: Arc<tokio::sync::Mutex<()>>,
}

impl IngestService {
    pub fn start(
        tasks: &Tasks,
        log: Arc<dyn Log>,
        directory: Arc<Directory>,
        catalogs: Catalogs,
        collector: Arc<dyn Collector>,
        acknowledge: Acknowledge,
    ) -> Self {
        let guard = Arc::new(Guard::new());
        let swept = guard.clone();
        tasks.every("forgetting idle shoppers", MINUTE, move || {
            swept.forget_idle();
            async { Ok(()) }
        });
        let source_weights = Arc::default();
        let rewriting_memos = Arc::default();
        let service =
            Self { log, directory, catalogs, guard, collector, acknowledge, source_weights, rewriting_memos };
        let sweeper = service.clone();
        tasks
            .every("forgetting old orders' buyers", 10 * MINUTE, move || sweeper.clone().forget_old_buyers());
        service
    }

    /// Validates a batch and packs it into log records. With a `buyer`, the events are that shopper's,
    /// whoever they name. `amend` adds to an action what its event cannot say.
    fn prepare(
        &self,
        batch: &EventBatch,
        buyer: Option<ShopperKey>,
        amend: impl Fn(&mut Action),
    ) -> Result<(Outcome, Vec<Record>)> {
        let EventBatch { shop, origin, source, user_agent, event_agents, events } = batch;
        let now = Time::now();
        let catalog = self.catalogs.of(shop);
        let mut records = RecordBatcher::new(shop, now, self.log.partitions(Topic::Events));
        let measurer = Measurer::of(&self.directory, shop, now)?;
        let settings = self.directory.shop(shop)?;
        let mut outcome = Outcome::default();
        let mut unknown_products = Vec::new();
        let mut shoppers = ShopperKeys::new(&self.directory, shop);
        let is_bot = guard::is_bot(user_agent);
        for (index, event) in events.iter().enumerate() {
            if index % stamp::LOOK_AHEAD == 0 {
                stamp::look_ahead(&catalog.read(), &events[index..]);
            }
            let mut admit = || {
                event.check(*origin).map_err(|error| dropped("invalid", error))?;
                let shopper = buyer.unwrap_or_else(|| shoppers.of(event));
                let own_agent = event_agents.get(index).filter(|agent| !agent.is_empty());
                self.guard.admit(*origin, own_agent.map_or(is_bot, |it| guard::is_crawler(it)), shopper)?;
                let catalog = catalog.read();
                let mut message = stamp::message(&self.directory, &catalog, batch, event, now);
                if let Message::Action(action) = &mut message {
                    market::place(action, event, &catalog, &settings.exchange_rates)
                        .map_err(|error| dropped("invalid", error))?;
                    let time = counted_time(action.time, *origin, now);
                    action.measurement =
                        measurer.as_ref().map(|it| it.measure(&catalog, event, time)).transpose()?;
                    source.inspect(|source| self.source_weights.weigh(action, shop, *source, shopper, now));
                    amend(action);
                    if matches!(action.kind, EventKind::Purchase | EventKind::Return) {
                        unknown_products.extend(stamp::unlisted_ids(action));
                    }
                }
                shoppers.record_pair(event);
                // An article's view has nothing for a profile.
                if event.page.is_none() || !event.items.is_empty() {
                    records.push(shopper, message);
                }
                Ok(())
            };
            outcome.note(index, admit());
        }
        shoppers.seen_together(*origin, now).for_each(|(user, message)| records.push(user, message));
        Ok((Outcome { unknown_products, ..outcome }, records.finish()))
    }

    /// Sends the collector the page reports of the accepted events, with nothing of their shoppers.
    fn report_pages(&self, batch: &EventBatch, outcome: &Outcome) {
        let is_accepted =
            |index| outcome.refused.binary_search_by_key(&index, |refusal| refusal.index).is_err();
        let accepted = batch.events.iter().enumerate().filter(|(index, _)| is_accepted(*index));
        let reports: Vec<_> = accepted.filter_map(|(_, event)| event.page.as_deref().cloned()).collect();
        if !reports.is_empty() {
            self.collector.report(&batch.shop, reports);
        }
    }

    async fn import(&self, batch: EventBatch) -> Result<Outcome> {
        limits::at_most("the list of events", batch.events.len(), limits::IMPORTED_EVENTS_PER_BATCH)?;
        self.directory.create_if_new(&batch.shop).await?;
        self.catalogs.catch_up().await?;
        let service = self.clone();
        let (outcome, records) = blocking(move || service.prepare(&batch, None, |_| {})).await?;
        self.append_imported(records).await.map(|()| outcome)
    }

    /// An import stays one batch ahead of the fold, so that live events never queue behind more.
    async fn append_imported(&self, records: Vec<Record>) -> Result<()> {
        self.log.folded(&self.log.head(Topic::Events).await?).await?;
        self.log.append(Topic::Events, records).await.map(drop)
    }

    async fn record_live(&self, batch: EventBatch) -> Result<Outcome> {
        limits::at_most("the list of events", batch.events.len(), limits::LIVE_EVENTS_PER_BATCH)?;
        let settings = self.directory.shop(&batch.shop)?;
        let has_follow_ups =
            batch.events.iter().any(|it| it.kind == EventKind::SignIn || it.kind.is_of_an_order());
        let service = self.clone();
        let (outcome, records) = blocking(move || {
            let (outcome, records) = service.prepare(&batch, None, |_| {})?;
            if !settings.collectors.is_empty() {
                service.report_pages(&batch, &outcome);
            }
            Ok((outcome, records))
        })
        .await?;
        self.append_live(records, has_follow_ups).await.map(|()| outcome)
    }

    async fn erase_shopper(&self, shop: &ShopId, shopper: ShopperKey) -> Result<()> {
        let mut records = RecordBatcher::new(shop, Time::now(), self.log.partitions(Topic::Events));
        records.push(shopper, Message::Erase);
        self.log.append_urgent(Topic::Events, records.finish()).await?;
        self.forget_buyers(shop, Some(shopper)).await?;
        // The fold answers with an erasure for each of a user's browsers and orders.
        self.log.settled().await
    }

    /// The fold answers a sign-in or an order with further messages.
    async fn append_live(&self, records: Vec<Record>, has_follow_ups: bool) -> Result<()> {
        let appended = self.log.append(Topic::Events, records).await?;
        match self.acknowledge {
            Acknowledge::Durable => Ok(()),
            Acknowledge::Folded if has_follow_ups => self.log.settled().await,
            Acknowledge::Folded => self.log.folded(&appended).await,
        }
    }
}

fn counted(outcome: Outcome) -> Outcome {
    metrics::counter!("vitrine_events_accepted_total").increment(outcome.accepted as u64);
    outcome
}

#[async_trait]
impl Ingest for IngestService {
    async fn record(&self, batch: EventBatch) -> Result<Outcome> {
        Ok(counted(match batch.origin {
            Origin::Import => self.import(batch).await?,
            Origin::Public | Origin::Trusted => self.record_live(batch).await?,
        }))
    }

    async fn follow_shopify(&self, shop: &ShopId, webhook: OrderWebhook) -> Result<Outcome> {
        self.handle_order_webhook(shop, webhook).await.map(counted)
    }

    async fn write_traits(&self, shop: &ShopId, updates: Vec<TraitUpdate>) -> Result<()> {
        self.append_traits(shop, updates).await
    }

    async fn attribution_token(&self, shop: &ShopId, context: Context, preview: bool) -> Result<String> {
        let sealer = self.directory.sealer(shop, preview, Time::now())?;
        Ok(sealer.map(|sealer| sealer.seal(&context, None)).unwrap_or_default())
    }

    async fn rotate_attribution_key(&self, shop: &ShopId) -> Result<()> {
        self.directory.rotate_attribution_key(shop, Time::now()).await
    }

    async fn erase(&self, shop: &ShopId, shopper: &ShopperId) -> Result<()> {
        self.directory.shop(shop)?;
        self.erase_shopper(shop, self.directory.shopper_key(shop, shopper)).await
    }
}
