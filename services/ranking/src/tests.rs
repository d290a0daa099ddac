//! The service on real logs, with one shop held up.

use std::collections::BTreeMap;
use std::sync::mpsc;

use async_trait::async_trait;
use vitrine_api::Ranking;
use vitrine_api::export::{ExportPage, ExportQuery};
use vitrine_api::profiles::ShopperPage;
use vitrine_api::profiles::{ProfileExport, ProfileView, Sample};
use vitrine_domain::engagement::{Context, Day, Increment, IncrementKind};
use vitrine_domain::page::picks::ScanCursor;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::profile::History;
use vitrine_domain::{Error, ProductKey, ShopperId, Subject};
use vitrine_engagement::report::Query;
use vitrine_log::{EmbeddedLog, Record, Store};

use super::*;
use crate::counts::tests::fact;

/// Ranking asks the profile service only for histories to train on, and these shops have none.
struct NoShoppers;

#[async_trait]
impl Profiles for NoShoppers {
    async fn history(&self, _: &ShopId, _: &ShopperId) -> Result<History> {
        Ok(History::default())
    }

    async fn get(&self, _: &ShopId, shoppers: &[ShopperId]) -> Result<Vec<Option<ProfileView>>> {
        Ok(vec![None; shoppers.len()])
    }

    async fn export(&self, _: &ShopId, _: &ShopperId) -> Result<Option<ProfileExport>> {
        Ok(None)
    }

    async fn export_table(&self, _: &ShopId, _: ExportQuery) -> Result<ExportPage> {
        Err(Error::not_found("there are no shoppers"))
    }

    async fn sample(&self, _: &ShopId, _: u16) -> Result<Sample> {
        Ok(Sample { histories: Vec::new(), next_part: None })
    }

    async fn scan(&self, _: &ShopId, _: ScanCursor, _: usize) -> Result<ShopperPage> {
        Ok(ShopperPage::default())
    }

    async fn catch_up(&self) -> Result<()> {
        Ok(())
    }
}

async fn start(tasks: &Tasks, folder: &std::path::Path, shops: [&ShopId; 2]) -> RankingService {
    let store = Store::open(&folder.join("store")).unwrap();
    let log = Arc::new(EmbeddedLog::open(store).unwrap());
    let configured = BTreeMap::from(shops.map(|shop| (shop.clone(), Default::default())));
    let directory = Directory::open(tasks, log.clone(), &configured).await;
    let catalogs = Catalogs::follow(tasks, log.clone(), None);
    let profiles: Client<dyn Profiles> = Client::new("profile", Arc::new(NoShoppers));
    let settings = Settings { refresh: Duration::from_millis(10), ..Settings::default() };
    let snapshots = Snapshots::in_folder(&folder.join("snapshots")).unwrap();
    RankingService::start(tasks, &settings, log, snapshots, directory, catalogs, profiles).await.unwrap()
}

async fn view(service: &RankingService, shop: &ShopId) {
    let mut fact = fact(EventKind::View, Duration::ZERO, &["tea"]);
    fact.increments.lines.push(Increment {
        time: fact.time,
        day: Day(0),
        origin: fact.origin,
        subject: Subject::Product(ProductKey::of("tea")),
        verified: true,
        context: None,
        kind: IncrementKind::View,
        affects_ranking: true,
        is_unconfirmed: false,
    });
    let source = service.0.log.head(Topic::Facts).await.unwrap().total();
    let record = Record::to_partition(0, &vec![FactRecord::of_event(shop.clone(), source, vec![fact])]);
    service.0.progress.write(vec![record]).await.unwrap();
}

async fn until(mut holds: impl AsyncFnMut() -> bool) {
    while !holds().await {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

#[tokio::test]
async fn a_shop_whose_counts_are_held_holds_up_no_other_and_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let tasks = Tasks::default();
    let held: ShopId = "a".parse().unwrap();
    let other: ShopId = "b".parse().unwrap();
    let service = start(&tasks, folder.path(), [&held, &other]).await;
    let views = async |shop| service.report(shop, Query::of(Context::All)).await.unwrap().totals.views;
    let published = async |shop| service.signals(shop, None).await.unwrap().unwrap().facts;
    assert_eq!([published(&held).await, published(&other).await], [0, 0]);

    // The lock is held as an endless rebuild or report would hold it.
    let (release, released) = mpsc::channel::<()>();
    let (taken, is_taken) = tokio::sync::oneshot::channel();
    let counts = service.0.state.lock().shop(&held);
    std::thread::spawn(move || counts.with(|_| taken.send(()).map(|()| released.recv())));
    is_taken.await.unwrap();

    let scenario = async {
        view(&service, &held).await;
        until(async || service.0.refreshing.lock().contains(&held)).await;
        let checkpoint = tokio::spawn(service.clone().checkpoint());
        until(async || service.0.saved.try_lock().is_err()).await;
        for count in 1..=2 {
            view(&service, &held).await;
            view(&service, &other).await;
            assert_eq!(views(&other).await, count);
            until(async || published(&other).await == count).await;
        }
        service.catch_up(&other).await.unwrap();
        assert!(!checkpoint.is_finished() && published(&held).await == 0);

        drop(release);
        checkpoint.await.unwrap().unwrap();
        until(async || published(&held).await == 3).await;
        assert_eq!(views(&held).await, 3);
    };
    tokio::time::timeout(5 * MINUTE, scenario).await.expect("a call has waited for the held shop");

    let log = service.0.log.as_ref();
    let saved = State::recover(&service.0.snapshots, log).await.unwrap();
    assert_eq!(saved.position.total(), 1);
    let mut resumed = saved.count_facts(log, &service.0.catalogs, None).await.unwrap();
    assert_eq!([&held, &other].map(|shop| resumed.shop(shop).with(|counts| counts.facts)), [3, 2]);
    tasks.stop().await;
}
