//! How long each of the other calls takes as JSON, one at a time.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::load::Latencies;
use crate::shop::Shop;
use crate::target::{Target, get, json_call};
use crate::vitrine::Server;

const EACH: Duration = Duration::from_millis(500);

pub async fn measure(server: &Server, shop: &Shop) -> Result<()> {
    let (admin, visitor) = (&server.listeners.admin, shop.visitors.nth(1));
    let cards = get(format!("{admin}/v1/cards")).await?;
    let card = cards["cards"][0]["id"].as_str().context("no card")?;
    let ids: Vec<_> = (0..200).map(|number| format!("p{number}")).collect();
    let shoppers: Vec<_> = (0..100).map(|nth| json!({"visitorId": shop.visitors.nth(nth)})).collect();
    let view = json!({"visitorId": "timed", "type": "EVENT_TYPE_VIEW", "items": [{"productId": "p1"}]});
    let reads = [
        format!("home?visitorId={visitor}&explain=true"),
        format!("home?visitorId={visitor}&carousels=10&slots=50"),
        format!("collection?card={card}"),
        "related?productIds=p1".into(),
        format!("profile/export?visitorId={visitor}"),
        "catalog".into(),
        "products/ids".into(),
        "cards?text=leather".into(),
        "audience".into(),
        "engagement?context=all".into(),
        "engagement/contexts".into(),
        "engagement/slots".into(),
        "overview".into(),
        "products/find?text=leather".into(),
        "interests/find?text=leather".into(),
    ];
    let writes = [
        ("events", json!({"events": [view]})),
        ("stock", json!({"updates": [{"productId": "p1", "inStock": true}]})),
        ("profiles/batch", json!({"shoppers": shoppers})),
        ("home/why", json!({"page": {"visitorId": visitor}, "productId": "p99"})),
        ("listing/rank", json!({"productIds": ids})),
        ("mixcards/rank", json!({"coefficients": {"revenue": 1, "conversion": 1}})),
    ];
    println!("other calls, the first and the median:");
    let calls = reads
        .map(|path| (path, Value::Null))
        .into_iter()
        .chain(writes.map(|(path, body)| (path.into(), body)));
    for (path, body) in calls {
        let (method, body) = if body.is_null() { ("GET", String::new()) } else { ("POST", body.to_string()) };
        let url = format!("{admin}/v1/{path}");
        match time(&Target::json(move |_| json_call(method, url.clone(), body.clone()))).await {
            Ok((first, median)) => println!("  {first:>9.2?} {median:>9.2?}  {path:.60}"),
            Err(error) => println!("  FAILED {path}: {error:#}"),
        }
    }
    Ok(())
}

async fn time(target: &Target) -> Result<(Duration, Duration)> {
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || started.elapsed() < EACH {
        let sent = Instant::now();
        target.served().await?;
        times.push(sent.elapsed());
    }
    let first = times[0];
    times.sort();
    Ok((first, Latencies(times).percentile(50.0)))
}
