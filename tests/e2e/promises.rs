//! Seeded random shops: every page is in stock, free of repeats, full, and true to its titles.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use vitrine::config::Config;
use vitrine_api::ingest::EventBatch;
use vitrine_api::{Deadline, Services};
use vitrine_domain::catalog::product::{CatalogRow, StockUpdate};
use vitrine_domain::page::{Carousel, Page, PageRequest, RowKind};
use vitrine_domain::shopper::event::{Event, EventKind, Item, Origin};
use vitrine_domain::time::{HOUR, days};
use vitrine_domain::{Amount, ShopId, ShopperId, Time};

use crate::harness::Folder;
use crate::legs::start_node;

const VISITORS: usize = 12;

/// What the test itself knows to be true of a shop.
struct ExpectedShop {
    shop: ShopId,
    rows: BTreeMap<String, CatalogRow>,
    events: Vec<Event>,
    now: Time,
}

impl ExpectedShop {
    fn random(seed: u64, rng: &mut StdRng) -> Self {
        let (now, size) = (Time::now(), *[0, 2, 5, 13, 21, 30, 60, 150, 300].choose(rng).unwrap());
        let (has_categories, sold_out) = (rng.random_bool(0.75), *[0.0, 0.1, 0.6].choose(rng).unwrap());
        let row = |n: usize| {
            let mut word = |words: &[&str]| words.choose(rng).unwrap().to_string();
            let title = format!(
                "{} {} {n}",
                word(&["Plain", "Grand", "Retro", "Tiny", "Smart"]),
                word(&["Thing", "Piece", "Ware"])
            );
            let category = vec![word(&["Home", "Garden"]), word(&["Lamps", "Chairs", "Pots", "Tools"])];
            let row = CatalogRow {
                category: if has_categories { category } else { Vec::new() },
                brand: word(&["Acme", "Borel", "Cinder", ""]),
                attributes: vec![("colour".into(), word(&["Red", "Green", "Blue"]))],
                price: Some(Amount(rng.random_range(2..300) * Amount::ONE.0)),
                sale_price: rng.random_bool(0.2).then_some(Amount::ONE),
                in_stock: Some(!rng.random_bool(sold_out)),
                published_at: rng.random_bool(0.5).then(|| now - days(rng.random_range(0..600))),
                ..CatalogRow::new(format!("p{n}"), title)
            };
            (row.id.clone(), row)
        };
        let rows = (0..size).map(row).collect();
        let count = *[0, 10, 200, 800].choose(rng).unwrap();
        let event = |_| {
            let kind = *[EventKind::View, EventKind::View, EventKind::AddToCart, EventKind::Purchase]
                .choose(rng)
                .unwrap();
            let lines = if kind == EventKind::Purchase { rng.random_range(1..5) } else { 1 };
            // The choice of products is skewed, and sometimes falls outside the catalogue.
            let items = (0..lines)
                .map(|_| Item::of(format!("p{}", (rng.random::<f32>().powi(2) * (size + 2) as f32) as usize)))
                .collect();
            let time = Some(now - HOUR * rng.random_range(0..500));
            Event { time, ..Event::new(kind, format!("v{}", rng.random_range(0..VISITORS)), items) }
        };
        Self {
            shop: format!("shop-{seed}").parse().unwrap(),
            rows,
            events: (0..count).map(event).collect(),
            now,
        }
    }

    async fn load(&self, services: &Services) {
        let (shop, deadline) = (&self.shop, Deadline::after(HOUR));
        let rows = self.rows.values().cloned().collect();
        services.cards.call("upsert", deadline, |cards| cards.upsert(shop, rows, self.now)).await.unwrap();
        let batch = EventBatch::new(shop.clone(), Origin::Import, self.events.clone());
        services.ingest.call("import", deadline, |ingest| ingest.record(batch)).await.unwrap();
        services.settle(shop).await.unwrap();
    }

    async fn flip_some_stock(&mut self, services: &Services, rng: &mut StdRng) {
        let flip = |row: &mut CatalogRow| {
            let in_stock = row.in_stock != Some(true);
            row.in_stock = Some(in_stock);
            StockUpdate { product_id: row.id.clone(), in_stock, observed_at: None, market: String::new() }
        };
        let updates = self.rows.values_mut().filter(|_| rng.random_bool(0.15)).map(flip).collect();
        services
            .cards
            .call("stock", Deadline::after(HOUR), |cards| cards.update_stock(&self.shop, updates))
            .await
            .unwrap();
    }

    fn did(&self, visitor: Option<&str>, kinds: &[EventKind], product: &str) -> bool {
        self.events.iter().any(|event| {
            visitor.is_none_or(|visitor| event.visitor_id == visitor)
                && kinds.contains(&event.kind)
                && event.items.iter().any(|item| item.product_id == product)
        })
    }

    /// Reads a themed title as a shopper would: "Deals on Lamps in red from 20 to 50".
    fn fits(&self, title: &str, row: &CatalogRow) -> bool {
        let price = row.sale_price.or(row.price).unwrap();
        let words: Vec<&str> = title.split(' ').collect();
        let is_own = |word: &str| {
            let names = [&row.brand, &row.attributes[0].1, &row.title].into_iter().chain(&row.category);
            let word = word.trim_matches(['(', ')']).to_lowercase();
            names.map(|name| name.to_lowercase()).any(|name| name.contains(word.trim_end_matches('s')))
        };
        words.iter().enumerate().all(|(at, word)| match (*word, word.parse::<Amount>()) {
            ("in" | "on" | "now" | "arrivals" | "More" | "from" | "by" | "under" | "to", _) => true,
            ("Bestsellers", _) => self.did(None, &[EventKind::Purchase], &row.id),
            ("Trending" | "Popular", _) => {
                self.did(None, &[EventKind::View, EventKind::AddToCart, EventKind::Purchase], &row.id)
            }
            ("Deals", _) => row.sale_price.is_some(),
            ("New", _) => row.published_at.is_some_and(|at| self.now.since(at) <= days(180)),
            (_, Ok(amount)) => (words[at - 1] == "from") == (price >= amount),
            _ => is_own(word),
        })
    }

    fn is_true(&self, carousel: &Carousel, visitor: &str, row: &CatalogRow) -> bool {
        let anchor = |prefix| {
            self.rows.values().find(|row| carousel.title.strip_prefix(prefix) == Some(&row.title)).unwrap()
        };
        match carousel.kind {
            RowKind::KeepShopping => {
                self.did(Some(visitor), &[EventKind::View, EventKind::AddToCart], &row.id)
            }
            RowKind::BuyAgain => self.did(Some(visitor), &[EventKind::Purchase], &row.id),
            RowKind::BecauseYouViewed => {
                self.did(Some(visitor), &[EventKind::View], &anchor("Because you viewed ").id)
            }
            RowKind::BoughtWith => {
                let holds = |event: &Event, id: &str| event.items.iter().any(|item| item.product_id == id);
                let anchor = anchor("Often bought with ");
                self.events.iter().any(|event| holds(event, &anchor.id) && holds(event, &row.id))
            }
            RowKind::Popular => self.fits("Popular", row),
            RowKind::PickedForYou => self.events.iter().any(|event| event.visitor_id == visitor),
            RowKind::MoreLike => {
                let anchor = anchor("More like ");
                anchor.title.split(' ').any(|word| row.title.contains(word))
                    || anchor.category.first() == row.category.first()
                    || anchor.attributes == row.attributes
            }
            RowKind::Collections | RowKind::Range => true,
            _ => self.fits(&carousel.title, row),
        }
    }

    fn check(&self, request: &PageRequest, visitor: &str, page: &Page) {
        let allowed = |row: &&CatalogRow| row.in_stock == Some(true) && !request.exclude.contains(&row.id);
        let available = self.rows.values().filter(allowed).count();
        let context = format!("{} with {available} available, {request:?}", self.shop);
        let expected_rows =
            if available < 4 { available.min(1) } else { request.carousels.min(available / 4) };
        assert_eq!(page.carousels.len(), expected_rows, "{context}");
        let (mut shown, mut titles) = (BTreeSet::new(), BTreeSet::new());
        for carousel in &page.carousels {
            let context = format!("{:?} of {context}", carousel.title);
            assert!(titles.insert(&carousel.title), "twice: {context}");
            assert!((available.min(4)..=request.slots).contains(&carousel.cards.len()), "length: {context}");
            let of_its_kind = page.carousels.iter().filter(|other| other.kind == carousel.kind).count();
            let may_repeat = matches!(carousel.kind, RowKind::Range | RowKind::Interest | RowKind::MoreLike);
            assert!(of_its_kind <= 2 || may_repeat, "thrice: {context}");
            for card in &carousel.cards {
                let row = &self.rows[card.product().unwrap().id()];
                assert!(
                    allowed(&row) && shown.insert(&row.id),
                    "{} is barred or repeated: {context}",
                    row.id
                );
                assert!(self.is_true(carousel, visitor, row), "untrue of {row:?}: {context}");
                assert_eq!(card.collection().is_some(), carousel.kind == RowKind::Collections, "{context}");
                if let Some(link) = card.collection() {
                    assert!(titles.insert(&link.title), "{:?} twice: {context}", link.title);
                    let is_anchored = link.title.strip_prefix("More like ") == Some(&row.title);
                    assert!(
                        is_anchored || self.fits(&link.title, row),
                        "{:?} is untrue of {row:?}",
                        link.title
                    );
                }
            }
        }
        let has_collections = page.carousels.iter().any(|carousel| carousel.kind == RowKind::Collections);
        let has_categories = self.rows.values().any(|row| !row.category.is_empty());
        assert!(
            has_collections || request.carousels < 3 || available < 50 || !has_categories,
            "no collections: {context}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn pages_of_random_shops_keep_their_promises() {
    let folder = Folder::new();
    let mut config = Config::default();
    // With so small a shelf, the largest shops have a long tail.
    config.cards.shelf_products = 160;
    let node = start_node(&folder, config).await;
    for seed in 0..40 {
        let mut rng = StdRng::seed_from_u64(seed);
        let mut expected = ExpectedShop::random(seed, &mut rng);
        expected.load(&node.services).await;
        for round in 0..2 * (VISITORS + 1) {
            if round == VISITORS + 1 {
                expected.flip_some_stock(&node.services, &mut rng).await;
            }
            let visitor = format!("v{}", round % (VISITORS + 1));
            let request = PageRequest {
                shop: expected.shop.clone(),
                shopper: Some(ShopperId::Visitor(visitor.clone())),
                carousels: *[1, 3, 5, 5, 10].choose(&mut rng).unwrap(),
                slots: *[4, 7, 10, 10, 20].choose(&mut rng).unwrap(),
                exclude: (0..rng.random_range(0..3))
                    .map(|_| format!("p{}", rng.random_range(0..20)))
                    .collect(),
                ..PageRequest::default()
            };
            let page = node
                .services
                .composer
                .call("compose", Deadline::after(HOUR), |composer| composer.compose(request.clone()));
            expected.check(&request, &visitor, &page.await.unwrap());
        }
    }
}
