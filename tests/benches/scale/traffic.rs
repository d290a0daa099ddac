//! The events and stock changes that flow while pages are measured.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::shop::Shop;
use crate::target::{Target, json_call};
use crate::vitrine::Listeners;

const EVENTS_A_BATCH: usize = 10;
const BETWEEN_EVENT_BATCHES: Duration = Duration::from_millis(20);
const BETWEEN_STOCK_CHANGES: Duration = Duration::from_millis(100);

/// Background traffic, which stops when it is dropped.
pub struct Traffic(JoinSet<()>);

/// Draws a product id. The chance of product `n` falls as `1 / n`.
fn product(products: usize) -> String {
    format!("p{}", (products as f64).powf(rand::random()) as usize - 1)
}

/// Sends batches of views, of which half are by visitors who have never been seen before.
pub fn views(listeners: &Listeners, shop: &Shop, batch: usize) -> Target {
    let (url, visitors, products) =
        (format!("{}/v1/events", listeners.storefront), shop.visitors.clone(), shop.size.products);
    let view = move |_| -> Value {
        let number = rand::random::<u32>() as usize;
        let visitor = if rand::random() { visitors.nth(number).into() } else { format!("new-{number}") };
        json!({"visitorId": visitor, "type": "EVENT_TYPE_VIEW", "items": [{"productId": product(products)}]})
    };
    Target::json(move |_| {
        json_call(
            "POST",
            url.clone(),
            json!({"events": (0..batch).map(&view).collect::<Vec<_>>()}).to_string(),
        )
    })
}

impl Traffic {
    pub fn start(listeners: &Listeners, shop: &Shop) -> Self {
        let (url, products) = (format!("{}/v1/stock", listeners.admin), shop.size.products);
        let stock = Target::json(move |_| {
            let update = json!({"productId": product(products), "inStock": rand::random_bool(0.9)});
            json_call("POST", url.clone(), json!({"updates": [update]}).to_string())
        });
        let mut traffic = Self(JoinSet::new());
        traffic.every(BETWEEN_EVENT_BATCHES, views(listeners, shop, EVENTS_A_BATCH));
        traffic.every(BETWEEN_STOCK_CHANGES, stock);
        traffic
    }

    fn every(&mut self, period: Duration, target: Target) {
        self.0.spawn(async move {
            let mut ticks = tokio::time::interval(period);
            loop {
                ticks.tick().await;
                if let Err(error) = target.call().await {
                    println!("TRAFFIC FAILED: {error:#}");
                }
            }
        });
    }
}
