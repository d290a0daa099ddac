//! The composer over real services that are slow or failing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::time::{Instant, sleep};
use vitrine::commands::stock_shop;
use vitrine::config::Config;
use vitrine::node::Node;
use vitrine_api::{Composer, Deadline, Interceptor};
use vitrine_composer::{ComposerService, Legs, Settings};
use vitrine_demo::{Shop, Size};
use vitrine_directory::Edit;
use vitrine_domain::merchandising::{Action, Merchandising, Rule, Target};
use vitrine_domain::page::landing::LandingRequest;
use vitrine_domain::page::related::RelatedRequest;
use vitrine_domain::page::{Leg, Page, PageRequest};
use vitrine_domain::time::HOUR;
use vitrine_domain::{CardId, InterestId};
use vitrine_domain::{Error, ShopId, ShopperId, Time};
use vitrine_runtime::Tasks;

use crate::harness::Folder;

pub async fn start_node(folder: &Folder, mut config: Config) -> Node {
    config.storage.data = folder.path("data");
    Node::start(&config, Tasks::default()).await.unwrap()
}

async fn stocked_node(folder: &Folder) -> Node {
    let node = start_node(folder, Config::default()).await;
    let shop = Shop::new(Size { products: 200, shoppers: 20, events: 500, seed: 1 }, Time::now());
    stock_shop(&node, &shop).await.unwrap();
    node
}

/// A cold composer with interceptors before profile, cards and ranking.
fn composer(
    node: &Node,
    settings: &Settings,
    [profiles, cards, ranking]: [Interceptor; 3],
) -> Arc<ComposerService> {
    let services = &node.services;
    let legs = Legs {
        profiles: services.profiles.with_interceptor(profiles),
        cards: services.cards.with_interceptor(cards),
        ranking: services.ranking.with_interceptor(ranking),
        catalogs: node.catalogs.clone(),
    };
    ComposerService::start(&node.tasks, settings, node.directory.clone(), legs)
}

fn delay(millis: u64) -> Interceptor {
    Arc::new(move || {
        Box::pin(async move {
            sleep(Duration::from_millis(millis)).await;
            Ok(())
        })
    })
}

async fn compose(composer: &ComposerService) -> Page {
    let shopper = Some(ShopperId::Visitor(Shop::visitor_id(0)));
    composer.compose(PageRequest { shopper, ..PageRequest::default() }).await.unwrap()
}

/// Returns the count of rows and the degraded legs. Stock is left out, as
/// its age depends on the machine's load.
fn outline(page: &Page) -> (usize, Vec<Leg>) {
    (page.carousels.len(), page.degraded.iter().copied().filter(|leg| *leg != Leg::Stock).collect())
}

#[tokio::test]
async fn a_cold_page_takes_its_longest_leg_and_never_more_than_its_deadline() {
    let folder = Folder::new();
    let node = stocked_node(&folder).await;
    tokio::time::pause();
    let timed = async |delays: [u64; 3]| {
        let (composer, started) = (composer(&node, &Settings::default(), delays.map(delay)), Instant::now());
        let page = compose(&composer).await;
        (started.elapsed().as_millis() / 10 * 10, outline(&page))
    };
    assert_eq!(timed([100, 80, 60]).await, (100, (5, vec![])));
    assert_eq!(timed([60, 100, 80]).await, (100, (5, vec![])));
    assert_eq!(timed([80, 60, 100]).await, (100, (5, vec![])));
    assert_eq!(timed([9_000, 60, 9_000]).await, (150, (5, vec![Leg::Profile, Leg::Ranking])));
}

#[tokio::test]
async fn any_one_leg_can_fail_and_recover() {
    let folder = Folder::new();
    let node = stocked_node(&folder).await;
    for (nth, leg) in [Leg::Profile, Leg::Cards, Leg::Ranking].into_iter().enumerate() {
        let failing = Arc::new(AtomicBool::new(false));
        let interceptors = std::array::from_fn(|other| {
            let failing = failing.clone();
            let interceptor: Interceptor = Arc::new(move || {
                let fails = other == nth && failing.load(Ordering::Relaxed);
                Box::pin(async move { if fails { Err(Error::unavailable("down")) } else { Ok(()) } })
            });
            interceptor
        });
        let composer = composer(&node, &Settings::default(), interceptors);
        for (fails, degraded) in [(false, vec![]), (true, vec![leg]), (false, vec![])] {
            failing.store(fails, Ordering::Relaxed);
            let _ = composer.catch_up(&ShopId::default()).await;
            assert_eq!(outline(&compose(&composer).await), (5, degraded));
        }
    }
}

#[tokio::test]
async fn stock_that_is_too_old_gives_an_empty_page() {
    let folder = Folder::new();
    let node = stocked_node(&folder).await;
    let settings = Settings { max_stock_age: Duration::from_millis(20), ..Settings::default() };
    let composer = composer(&node, &settings, [0; 3].map(delay));
    composer.catch_up(&ShopId::default()).await.unwrap();
    let shop = ShopId::default();
    let ids = node.services.cards.call("ids", Deadline::after(HOUR), |cards| cards.product_ids(&shop, ""));
    let product_ids = vec![ids.await.unwrap().products.remove(0).id];
    let lists =
        RelatedRequest { page: PageRequest { cart: product_ids, ..PageRequest::default() }, limit: 0 };
    // With its tasks stopped, the node no longer follows the log, so its stock grows stale.
    node.tasks.stop().await;
    sleep(Duration::from_millis(100)).await;
    let page = compose(&composer).await;
    assert!(page.carousels.is_empty() && page.degraded.contains(&Leg::Stock), "{page:?}");
    let lists = composer.related(lists).await.unwrap();
    assert!(lists.similar.products.is_empty() && lists.degraded.contains(&Leg::Stock), "{lists:?}");
}

#[tokio::test]
async fn a_hide_for_an_audience_holds_while_profiles_are_down() {
    let folder = Folder::new();
    let node = stocked_node(&folder).await;
    let shop = ShopId::default();
    let down: Interceptor = Arc::new(|| Box::pin(async { Err(Error::unavailable("down")) }));
    let composer = composer(&node, &Settings::default(), [down, delay(0), delay(0)]);
    composer.catch_up(&shop).await.unwrap();
    let shown = async || {
        let page = compose(&composer).await;
        let products = page.carousels.iter().flat_map(|row| &row.cards).filter_map(|card| card.product());
        Vec::from_iter(products.map(|product| product.id().to_owned()))
    };
    let first = shown().await.remove(0);
    let hide = |document: &mut Merchandising| {
        let mut rule = Rule::new("hide", Action::Hide, Target::Product(first.clone()));
        rule.audience.returning = Some(true);
        document.rules.push(rule);
        Ok(())
    };
    node.directory.revise(&shop, Edit::default(), hide).await.unwrap();
    composer.take_rules(&shop).await.unwrap();
    let after = shown().await;
    assert!(!after.is_empty() && !after.contains(&first));
    let page =
        PageRequest { shopper: Some(ShopperId::Visitor(Shop::visitor_id(0))), ..PageRequest::default() };
    let card = CardId::new("all", InterestId::EVERYTHING);
    let listed = composer.landing(LandingRequest { page, card, page_size: 200 }).await.unwrap().products;
    assert!(!listed.is_empty() && listed.iter().all(|product| product.id() != first));
}
