use std::collections::{HashMap, HashSet};

use axum::body::{Body, to_bytes};
use axum::http::{Request, StatusCode};
use tower::ServiceExt;
use vitrine_domain::Time;
use vitrine_domain::catalog::interest::PriceBand;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::merchandising::{Merchandising, Problems};
use vitrine_domain::shopper::event::{Event, EventKind, Item, Origin};
use vitrine_domain::time::{DAY, days};

use crate::{Shop, Size, router};

const NOW: Time = Time(1_800_000_000_000);

fn shop() -> Shop {
    Shop::new(Size::default(), NOW)
}

/// Each product's first row.
fn products(shop: &Shop) -> HashMap<String, CatalogRow> {
    let mut products = HashMap::new();
    for row in shop.catalog() {
        products.entry(row.product_id().to_owned()).or_insert(row);
    }
    products
}

/// How often each product appears, most often first.
fn tally(events: impl Iterator<Item = Event>) -> Vec<(usize, String)> {
    let mut counts = HashMap::new();
    events.flat_map(|event| event.items).for_each(|item| *counts.entry(item.product_id).or_insert(0) += 1);
    let mut counts: Vec<_> = counts.into_iter().map(|(id, count)| (count, id.into())).collect();
    counts.sort_by(|a, b| b.cmp(a));
    counts
}

fn assert_sound(size: Size) {
    let shop = Shop::new(size, NOW);
    shop.catalog().for_each(|row| row.check().unwrap());
    let empty = Merchandising::default();
    let mut problems = Problems::default();
    Merchandising { collections: shop.collections(), ..empty.clone() }.check(&empty, &mut problems);
    assert_eq!(problems.found, []);
    let products = products(&shop);
    let events = shop.events().collect::<Vec<_>>();
    assert_eq!(products.len(), size.products);
    assert_eq!(events.len(), if size.products.min(size.shoppers) == 0 { 0 } else { size.events });
    assert!(events.is_sorted_by_key(|event| event.time));
    let ids: HashSet<_> = events.iter().map(|event| (&event.event_id, &event.order_id)).collect();
    assert_eq!(ids.len(), events.len());
    for event in &events {
        event.check(Origin::Import).unwrap();
        assert!((NOW - days(60)..=NOW).contains(&event.time.unwrap()));
        assert!(event.items.iter().all(|item| products[item.product_id.as_str()].published_at <= event.time));
    }
    let attributed: Vec<_> = shop.attributed_events(|context, _| context.to_string()).collect();
    assert!(attributed.is_sorted_by_key(|event| event.time));
    attributed.iter().for_each(|event| event.check(Origin::Import).unwrap());
    let own = attributed.iter().filter(|event| !event.kind.is_exposure());
    assert!(own.map(|event| &event.event_id).eq(events.iter().map(|event| &event.event_id)));
    for sample in shop.sample_shoppers() {
        assert!(events.iter().any(|event| event.visitor_id == sample.visitor_id));
    }
}

#[test]
fn the_default_shop_is_sound() {
    assert_sound(Size::default());
}

#[test]
fn tiny_shops_are_sound() {
    for products in [0, 1, 5, 30] {
        for shoppers in [0, 1, 5] {
            for events in [0, 1, 1_000] {
                assert_sound(Size { products, shoppers, events, seed: 3 });
            }
        }
    }
}

#[test]
fn the_seed_decides_the_shop() {
    let contents = |seed| {
        let shop = Shop::new(Size { products: 200, shoppers: 50, events: 500, seed }, NOW);
        let viewed: Vec<_> = shop.events().map(|event| (event.time, event.visitor_id, event.items)).collect();
        (shop.catalog().collect::<Vec<_>>(), viewed)
    };
    assert_eq!(contents(1), contents(1));
    assert_ne!(contents(1).0, contents(2).0);
    assert_ne!(contents(1).1, contents(2).1);
}

#[test]
fn some_products_are_reduced_sold_out_or_new() {
    let products = products(&shop());
    let percent = |is: fn(&CatalogRow) -> bool| products.values().filter(|row| is(row)).count() / 20;
    assert!((10..14).contains(&percent(|row| row.sale_price.is_some())));
    assert!((3..7).contains(&percent(|row| row.in_stock == Some(false))));
    assert!((5..11).contains(&percent(|row| row.published_at > Some(NOW - days(30)))));
    assert!(products.values().all(|row| row.cost < row.sale_price.or(row.price)));
}

#[test]
fn tastes_show_in_the_history() {
    let shop = shop();
    let products = products(&shop);
    let of = |n: usize| {
        let visitor_id = shop.sample_shoppers().swap_remove(n).visitor_id;
        shop.events().filter(move |event| event.visitor_id == visitor_id)
    };
    for (sample, department) in [(1, "Kitchen"), (2, "Electronics"), (3, "Living")] {
        let inside = |event: &Event| products[event.items[0].product_id.as_str()].category[0] == department;
        let (inside, outside): (Vec<_>, Vec<_>) = of(sample).partition(inside);
        assert!(inside.len() > 20 && inside.len() > outside.len(), "{department}");
    }
    let (orders, staple) = &tally(of(0).filter(|event| event.kind == EventKind::Purchase))[0];
    assert!(*orders > 1);
    assert_eq!(products[staple].category[1], "Coffee");
}

#[test]
fn popularity_is_skewed_and_shifts_on_the_last_day() {
    let views = || shop().events().filter(|event| event.kind == EventKind::View);
    let ever = tally(views());
    let top_tenth: usize = ever[..200].iter().map(|(count, _)| count).sum();
    assert!(top_tenth > views().count() / 3);
    let today = tally(views().filter(|event| event.time > Some(NOW - DAY)));
    let risers = today[..10].iter().filter(|(_, id)| ever[..200].iter().all(|(_, hit)| hit != id));
    assert!(risers.count() >= 5);
}

#[test]
fn each_click_is_on_a_card_that_was_shown_and_some_reach_the_cart() {
    let mut tokens = 0..;
    let mut shown = HashSet::new();
    let mut clicks = 0;
    let mut carts = 0;
    for event in shop().attributed_events(|_, _| tokens.next().unwrap().to_string()) {
        let cell = |item: &Item| (event.attribution_token.clone(), item.product_id.clone(), item.position);
        match event.kind {
            _ if event.attribution_token.is_empty() => {}
            EventKind::Impression => shown.extend(event.items.iter().map(cell)),
            EventKind::AddToCart => carts += 1,
            _ => {
                assert!(shown.contains(&cell(&event.items[0])));
                clicks += 1;
            }
        }
    }
    assert!((shown.len() / 50..shown.len() / 10).contains(&clicks), "{clicks} of {}", shown.len());
    assert!((clicks / 20..clicks / 3).contains(&carts), "{carts} of {clicks}");
}

#[test]
fn a_large_catalogue_has_many_interests() {
    let mut interests = HashSet::new();
    for row in Shop::new(Size { products: 200_000, ..Size::default() }, NOW).catalog() {
        let leaf = &row.category[2];
        let band = PriceBand::of(row.price.unwrap()).from;
        interests.insert((leaf.clone(), row.brand, None));
        for (_, value) in row.attributes.into_iter().filter(|(name, _)| name != "size") {
            interests.extend([(leaf.clone(), value.clone(), None), (leaf.clone(), value, Some(band))]);
        }
    }
    assert!(interests.len() > 80_000, "{}", interests.len());
}

async fn get(path: &str) -> (StatusCode, String) {
    let response =
        router(&shop(), |_, _| None).oneshot(Request::get(path).body(Body::empty()).unwrap()).await.unwrap();
    let status = response.status();
    (status, String::from_utf8(to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap())
}

#[tokio::test]
async fn every_link_leads_somewhere() {
    for row in shop().catalog().take(40) {
        assert!(get(&row.image_url).await.1.starts_with("<svg"));
    }
    for path in ["/", "/cart", "/order", "/collections/new?card=1", "/collections/new/mugs?card=1"] {
        assert!(get(path).await.1.starts_with("<!doctype html>"), "{path}");
    }
    for path in ["/pictures/mug/plaid.svg", "/pictures/yacht/red.svg", "/products/p2000", "/no/such/page"] {
        assert_eq!(get(path).await.0, StatusCode::NOT_FOUND, "{path}");
    }
}
