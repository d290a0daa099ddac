//! The alternative: a search engine with the same collection cards, asked once for each page.

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use ::vitrine::config::Config;
use ::vitrine::node::Node;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use vitrine_api::Deadline;
use vitrine_domain::ShopId;
use vitrine_domain::page::titles::Titles;
use vitrine_domain::time::HOUR;
use vitrine_runtime::Tasks;

use crate::load::{closed_loop, in_turns, open_loop, seconds};
use crate::process::{Pid, Process, in_repository, run};
use crate::profiles::Interests;
use crate::shop::Shop;
use crate::target::{Target, await_answer, json_call, send};

const PORT: u16 = 24_200;
const WARMING: Duration = Duration::from_secs(6);
const SHOWN: [&str; 3] = ["title", "url", "products"];

fn url(path: &str) -> String {
    format!("http://127.0.0.1:{PORT}/{path}")
}

pub async fn measure(shop: &Shop, shoppers: Vec<Interests>) -> Result<()> {
    let (cards, folder) = (cards(shop).await?, tempfile::tempdir_in(&shop.folder)?);
    let script = || Command::new(in_repository(".ci/services/opensearch"));
    run(script().arg("install"))?;
    let server = Process::spawn(script().arg(folder.path()).arg(PORT.to_string()))?;
    await_answer(&url("")).await?;
    index(&cards).await?;

    println!("OpenSearch on {} cards:", cards.len());
    let (shoppers, pid) = (Arc::new(shoppers), [server.pid()]);
    let from_columns = json!({"_source": false, "stored_fields": "_none_", "docvalue_fields": SHOWN});
    let ways = [from_columns, json!({"_source": SHOWN})].map(|fetch| search(shoppers.clone(), fetch));
    warm(&ways, &pid).await?;
    let usages = in_turns(ways.each_ref().map(|way| (way, &pid[..]))).await?;
    let names = ["from doc values", "from _source"];
    for ((name, way), usage) in names.into_iter().zip(&ways).zip(usages) {
        let hits = serde_json::from_slice::<Value>(&way.typical_reply().await?)?["hits"]["hits"].take();
        let (hits, rate) = (hits.as_array().map_or(0, Vec::len), (usage.rate() / 4.0).round());
        let latencies = open_loop(way, rate, seconds(10)).await?.served;
        println!("  {name:15} {usage}, {hits} hits; at {rate} a second {latencies}");
    }
    println!("  {}", server.memory()?);
    Ok(())
}

/// Warms the server until two rounds in a row have not been 3% better than the best before them.
async fn warm(ways: &[Target], server: &[Pid]) -> Result<()> {
    let (mut best, mut idle_rounds) = (f64::MAX, 0);
    while idle_rounds < 2 {
        let mut micros = 0.0;
        for way in ways {
            micros += closed_loop(way, server, WARMING).await?.micros_per_call();
        }
        idle_rounds = if micros < 0.97 * best { 0 } else { idle_rounds + 1 };
        best = best.min(micros);
    }
    Ok(())
}

/// Returns Vitrine's own cards. As on its shelf, each is under one interest only, so a query has few matches.
async fn cards(shop: &Shop) -> Result<Vec<Value>> {
    let mut config = Config::default();
    config.storage.data = shop.data();
    let (node, name) = (Node::start(&config, Tasks::default()).await?, ShopId::default());
    let shelf =
        node.services.cards.call("shelf", Deadline::after(HOUR), |cards| cards.shelf(&name, None)).await?;
    let shelf = shelf.unwrap_or_default();
    node.stop().await;
    let document = |card: &vitrine_domain::snapshot::shelf::CollectionCard| {
        let link = card.link(&shelf.theme_of(card).theme, &Titles::default());
        json!({"interest": card.interest.to_string(), "performance": card.performance,
               "title": link.title, "url": link.url, "products": link.product_count})
    };
    Ok(shelf.cards.iter().map(document).collect())
}

async fn index(cards: &[Value]) -> Result<()> {
    let column = |kind| json!({"type": kind, "index": false});
    let properties = json!({"interest": {"type": "keyword"}, "performance": column("float"),
        "title": column("keyword"), "url": column("keyword"), "products": column("integer")});
    let settings = json!({"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1});
    send(
        "PUT",
        url("cards"),
        json!({"settings": settings, "mappings": {"properties": properties}}).to_string(),
    )
    .await?;
    for batch in cards.chunks(5_000) {
        let lines: String = batch.iter().map(|card| format!("{{\"index\":{{}}}}\n{card}\n")).collect();
        let outcome = send("POST", url("cards/_bulk?filter_path=errors"), lines).await?;
        ensure!(outcome == r#"{"errors":false}"#, "OpenSearch refused some cards");
    }
    for step in ["_refresh", "_forcemerge?max_num_segments=1", "_refresh"] {
        send("POST", url(&format!("cards/{step}")), "").await?;
    }
    Ok(())
}

/// Queries for the best 50 cards, scored by the shopper's ten interests times performance.
fn search(shoppers: Arc<Vec<Interests>>, fetch: Value) -> Target {
    let query = move |nth: usize| {
        let liked = |(id, score): &(String, f32)| json!({"constant_score": {"filter": {"term": {"interest": id}}, "boost": score}});
        let should: Vec<_> = shoppers[nth % shoppers.len()].iter().map(liked).collect();
        let mut query = fetch.clone();
        (query["size"], query["track_total_hits"]) = (50.into(), false.into());
        query["query"] = json!({"function_score": {"query": {"bool": {"should": should}},
            "field_value_factor": {"field": "performance"}}});
        json_call("POST", url("cards/_search"), query.to_string())
    };
    Target::json(query).checking(|reply| {
        ensure!(
            serde_json::from_slice::<Value>(reply)?["hits"]["hits"][0].is_object(),
            "a search found nothing"
        );
        Ok(())
    })
}
