//! What a large catalogue costs once it is there: a restart, a daily feed, a new price, and a neighbour's import.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use crate::load::Latencies;
use crate::process::run;
use crate::shop::Shop;
use crate::stress::remote_command;
use crate::target::{get, send};
use crate::vitrine::Server;

const PRICE_CHANGES: usize = 10;
const NEIGHBOUR_PRODUCTS: usize = 1_000_000;

/// The shop must have been served before, and no server may have it open.
pub async fn restart_and_daily_feed(shop: &Shop) -> Result<()> {
    let first = shop.import_seconds("catalog")?;
    let server = Server::start(shop, &[]).await?;
    let restart = server.process.pid().cpu_seconds()?;
    println!("a restart: {restart:.1} s of CPU, {:.2} of the catalogue's import", restart / first);
    price_changes(&server).await?;
    drop(server);
    let feed = shop.daily_feed()?;
    let daily = run(shop.command().args(["import", "catalog"]).arg(&feed).arg("--data").arg(shop.data()))?;
    println!("a daily feed with 1% changed: {daily:.1} s of CPU, {:.2} of the first", daily / first);
    Ok(std::fs::remove_file(feed)?)
}

/// Returns the products of a page.
async fn page(server: &Server) -> Result<Vec<Value>> {
    let page = get(format!("{}/v1/home", server.listeners.storefront)).await?;
    let rows = page["carousels"].as_array().context("no page")?;
    let cards = rows.iter().filter_map(|row| row["cards"].as_array()).flatten();
    Ok(cards.filter(|card| card["kind"] == "CARD_KIND_PRODUCT").map(|card| card["product"].clone()).collect())
}

async fn time_until(mut shows: impl AsyncFnMut() -> Result<bool>, since: Instant) -> Result<Duration> {
    while !shows().await? {
        ensure!(since.elapsed() < Duration::from_secs(60), "the change has not reached pages");
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    Ok(since.elapsed())
}

async fn price_changes(server: &Server) -> Result<()> {
    let mut slowest = Duration::ZERO;
    for cents in 1..=PRICE_CHANGES {
        let shown = page(server).await?.into_iter().next().context("the page is empty")?;
        // The product gains a variant that is cheaper than its others.
        let cheaper = json!({"id": format!("cheap-{}", rand::random::<u32>()), "groupId": shown["id"], "title": "Cheap", "price": format!("0.{:02}", 50 - cents)});
        let started = Instant::now();
        send(
            "POST",
            format!("{}/v1/products", server.listeners.admin),
            json!({"products": [cheaper]}).to_string(),
        )
        .await?;
        let is_gone = async || {
            Ok(!page(server).await?.iter().any(|it| it["id"] == shown["id"] && it["price"] == shown["price"]))
        };
        slowest = slowest.max(time_until(is_gone, started).await?);
    }
    println!("a new price reaches pages in at most {slowest:.2?}");
    Ok(())
}

/// Sells products out, one after another, while another shop imports its catalogue.
pub async fn neighbour(shop: &Shop) -> Result<()> {
    let server = Server::start(shop, &[]).await?;
    let admin = &server.listeners.admin;
    let mut import = remote_command(&server)?;
    import
        .args(["import", "catalog", "--shop", "neighbour", "--to", admin])
        .arg(shop.catalog_of(NEIGHBOUR_PRODUCTS)?);
    let importing = spawn_blocking(move || run(&mut import));
    let set_stock = async |id: &Value, in_stock: bool| {
        let updates = json!({"updates": [{"productId": id, "inStock": in_stock}]});
        send("POST", format!("{admin}/v1/stock"), updates.to_string()).await
    };
    let mut times = Latencies::default();
    while !importing.is_finished() {
        let id = page(&server).await?.first().context("the page is empty")?["id"].clone();
        let started = Instant::now();
        set_stock(&id, false).await?;
        let is_gone = async || Ok(!page(&server).await?.iter().any(|product| product["id"] == id));
        times.0.push(time_until(is_gone, started).await?);
        set_stock(&id, true).await?;
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    importing.await??;
    times.0.sort();
    println!("a sell-out leaves pages, while another shop imports a million products: {times}");
    Ok(())
}
