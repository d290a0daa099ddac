//! What a market or a filter adds to a page's CPU, what a shopper's picks take, and what markets take in memory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use prost::Message;
use serde_json::{Value, json};
use vitrine_proto::v1::{ComposeHomeRequest, ComposeHomeResponse, ListFilter, ListPicksRequest, Recipient};

use crate::floor;
use crate::load::{in_turns, seconds};
use crate::process::run;
use crate::shop::Shop;
use crate::target::{Target, send};
use crate::traffic::Traffic;
use crate::vitrine::{Server, command};

const NARROW_SHARE: f64 = 0.001;
const SHOPPERS_A_BATCH: usize = 20;
const MARKETS: usize = 50;

/// A filter, with the share of the products that pass it.
type Share = (ListFilter, f64);

/// It adds a market, and so works on a copy of the shop.
pub async fn measure(original: &Shop) -> Result<()> {
    let shop = &original.copy()?;
    let [broad, narrow] = filters(&original.folder.join("catalog.csv"))?;
    import_market(shop, &price_list(original, shop)?, 0)?;
    let server = Server::start(shop, &[]).await?;
    let _traffic = Traffic::start(&server.listeners, shop);
    let page = |market: String, filter: Option<ListFilter>| {
        let (visitors, first) = (shop.visitors.clone(), rand::random::<u32>() as usize);
        let request = move |nth| ComposeHomeRequest {
            visitor_id: visitors.nth(first + nth).into(),
            market: market.clone(),
            filter: filter.clone(),
            ..Default::default()
        };
        Target::grpc(&server.listeners.storefront, floor::PAGE, request).checking(check_reply)
    };
    for request in
        [json!({ "market": market(0) }), json!({ "filter": broad.0 }), json!({ "filter": narrow.0 })]
    {
        println!("{request} gives {} rows", await_view(&server, &request).await?);
    }
    let names: [String; 5] = [
        "plain".into(),
        "a market".into(),
        format!("{:.0}% filter", 100.0 * broad.1),
        format!("{:.2}% filter", 100.0 * narrow.1),
        "one shopper's picks".into(),
    ];
    let targets = [
        page(String::new(), None),
        page(market(0), None),
        page(String::new(), Some(broad.0)),
        page(String::new(), Some(narrow.0)),
        picks(&server, shop),
    ];
    let ours = [server.process.pid()];
    let mut micros =
        in_turns(targets.each_ref().map(|target| (target, &ours[..]))).await?.map(|it| it.micros_per_call());
    micros[4] /= SHOPPERS_A_BATCH as f64;
    println!("lists over gRPC:");
    for (name, own) in names.iter().zip(micros) {
        println!("  {name:20} {own:6.1} µs of CPU, {:.2}x a plain page", own / micros[0]);
    }
    Ok(())
}

/// Gives the memory of a server that has made a page for each of its markets, with one and with many.
pub async fn measure_markets(original: &Shop) -> Result<()> {
    let shop = &original.copy()?;
    let prices = price_list(original, shop)?;
    let mut megabytes = Vec::new();
    for new in [0..1, 1..MARKETS] {
        new.clone().try_for_each(|number| import_market(shop, &prices, number))?;
        let server = Server::start(shop, &[]).await?;
        for number in 0..new.end {
            await_view(&server, &json!({ "market": market(number) })).await?;
        }
        let memory = server.process.memory()?;
        println!("{} markets: {memory}", new.end);
        megabytes.push([memory.megabytes, memory.anonymous].map(|it| it as f64));
    }
    let [resident, own] = [0, 1].map(|kind| megabytes[1][kind] / megabytes[0][kind]);
    println!(
        "{MARKETS} markets take {resident:.2}x the resident memory of one, and {own:.2}x without mapped files"
    );
    Ok(())
}

/// A small shop has too few products behind a narrow filter for all the rows.
fn check_reply(reply: &[u8]) -> Result<()> {
    let page = ComposeHomeResponse::decode(reply)?;
    ensure!(!page.carousels.is_empty() && page.degraded.is_empty(), "a page fell short: {:?}", page.degraded);
    Ok(())
}

fn market(number: usize) -> String {
    format!("m{number}")
}

fn picks(server: &Server, shop: &Shop) -> Target {
    let visitors = shop.visitors.clone();
    let request = move |batch: usize| {
        let recipient = |nth| Recipient {
            visitor_id: visitors.nth(batch * SHOPPERS_A_BATCH + nth).into(),
            ..Default::default()
        };
        ListPicksRequest {
            campaign: "bench".into(),
            shoppers: (0..SHOPPERS_A_BATCH).map(recipient).collect(),
            ..Default::default()
        }
    };
    Target::grpc(&server.listeners.admin, "PicksService/ListPicks", request)
}

/// Returns the number of rows. A page is degraded until its view has been made.
async fn await_view(server: &Server, request: &Value) -> Result<usize> {
    for _ in 0..600 {
        let page =
            send("POST", format!("{}/v1/home", server.listeners.storefront), request.to_string()).await?;
        let page: ComposeHomeResponse = serde_json::from_slice(&page)?;
        if page.degraded.is_empty() {
            return Ok(page.carousels.len());
        }
        seconds(1).await?;
    }
    anyhow::bail!("{request} has had no whole page in ten minutes")
}

/// Returns the largest department, and the category or the brand whose share is nearest to [`NARROW_SHARE`].
fn filters(catalog: &Path) -> Result<[Share; 2]> {
    let mut counts = HashMap::<[String; 2], usize>::new();
    let mut products = 0;
    let mut last_group = String::new();
    for row in csv::Reader::from_path(catalog)?.records() {
        let row = row?;
        let (group, category, brand) = (&row[1], &row[3], &row[4]);
        if group.is_empty() || group != last_group {
            let department = category.split(" > ").next().unwrap_or_default();
            let mut keys = vec![[department, ""], [category, ""], ["", brand], [category, brand]];
            keys.dedup();
            keys.into_iter().for_each(|key| *counts.entry(key.map(String::from)).or_default() += 1);
            products += 1;
            last_group = group.into();
        }
    }
    let share = |count: &usize| *count as f64 / f64::from(products);
    let distance = |count| (share(count) / NARROW_SHARE).ln().abs();
    let broad = counts.iter().max_by_key(|(key, count)| (*count, *key));
    let narrow = counts.iter().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)).then(a.0.cmp(b.0)));
    let filter = |(key, count): (&[String; 2], &usize)| {
        let [categories, brands] =
            key.clone().map(|value| Vec::from_iter(Some(value).filter(|it| !it.is_empty())));
        (ListFilter { categories, brands, ..Default::default() }, share(count))
    };
    Ok([broad.map(filter).context("no products")?, narrow.map(filter).context("no products")?])
}

/// Writes a market's file that has every variant, with the prices of the shop's own file.
fn price_list(original: &Shop, copy: &Shop) -> Result<PathBuf> {
    let path = copy.folder.join("market.csv");
    let mut file = csv::Writer::from_path(&path)?;
    file.write_record(["id", "price", "sale_price", "availability"])?;
    for row in csv::Reader::from_path(original.folder.join("catalog.csv"))?.records() {
        let row = row?;
        file.write_record([&row[0], &row[5], &row[6], &row[9]])?;
    }
    file.flush()?;
    Ok(path)
}

fn import_market(shop: &Shop, prices: &Path, number: usize) -> Result<()> {
    let options = ["--market", &market(number), "--currency", "GBP", "--data"];
    run(command().args(["import", "catalog"]).arg(prices).args(options).arg(shop.data())).map(drop)
}
