//! `vitrine demo`.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use vitrine_api::Deadline;
use vitrine_catalog::Catalogs;
use vitrine_demo::{Market, Shop, Size};
use vitrine_directory::Edit;
use vitrine_domain::catalog::product::Product;
use vitrine_domain::engagement::{Calendar, Context};
use vitrine_domain::exchange::ExchangeRate;
use vitrine_domain::merchandising::Merchandising;
use vitrine_domain::shop::MarketSettings;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::shopper::fact::PageCount;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{ProductKey, ShopId, Time};
use vitrine_harvester::{Destination, Local};

use super::serve::{Addresses, serve};
use crate::config::Config;
use crate::node::Node;

const BATCH: usize = 5_000;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    size: Size,

    #[command(flatten)]
    addresses: Addresses,
}

/// The shop lives in a temporary folder, so it never mixes with real data.
pub async fn run(arguments: Arguments, mut config: Config) -> Result<()> {
    let folder = vitrine_runtime::scratch::Scratch::new()?;
    config.storage.data = folder.path().into();
    config.leave_mesh();
    config.snapshots = Default::default();
    configure_markets(&mut config);
    let scheme = if config.server.tls.is_some() { "https" } else { "http" };
    let shop = Shop::new(arguments.size, Time::now());
    let gateway = arguments.addresses.bind(&config).await?;
    let storefront = gateway.storefront_address();
    let admin = gateway.admin_address();
    let visitor =
        shop.sample_shoppers().pop().map_or_else(|| "someone-new".into(), |sample| sample.visitor_id);
    let open_shop = async |node: &Node| {
        // The demo runs unoptimised, where this takes as long as a shopper's first clicks.
        vitrine_ingest::prepare_bot_list();
        stock_shop(node, &shop).await?;
        open_markets(node, &shop).await?;
        println!(
            "\nThe demo shop is open.\n\n  Storefront  {scheme}://{storefront}/\n  Console     {scheme}://{admin}/\n"
        );
        println!(
            "  curl '{scheme}://{storefront}/v1/home?visitorId={visitor}&explain=true'\n\nCtrl-C closes it."
        );
        Ok(())
    };
    let pages = |node: &Node| {
        let catalogs = node.catalogs().expect("the demo runs every service").clone();
        vitrine_demo::router(&shop, move |id, market| current_product(&catalogs, id, market))
    };
    serve(&config, gateway, pages, open_shop).await
}

/// Gives the markets their clocks and exchange rates, unless the settings do.
fn configure_markets(config: &mut Config) {
    let settings = config.shops.entry(ShopId::default()).or_default();
    for market in Market::OTHERS {
        let own = || MarketSettings { time_zone: market.time_zone.into(), ..MarketSettings::default() };
        settings.markets.entry(market.name.into()).or_insert_with(own);
        settings.exchange_rates.0.entry(market.currency.into()).or_insert(ExchangeRate(market.dollars));
    }
}

async fn open_markets(node: &Node, shop: &Shop) -> Result<()> {
    let local = Local::new(&node.services, ShopId::default());
    for rows in batches(Market::OTHERS.into_iter().flat_map(|market| market.rows(shop))) {
        local.upsert(rows, Time::now()).await?;
    }
    Ok(node.services.settle(&local.shop).await?)
}

/// Returns a product of the default shop as a market sells it, with the latest stock of each variant.
fn current_product(catalogs: &Catalogs, id: &str, market: &str) -> Option<Product> {
    let shop = catalogs.of(&ShopId::default());
    let catalog = shop.read();
    let market = catalog.table.market(market).ok()?;
    let mut product = catalog.resolve(ProductKey::of(id))?.1.product();
    product.variants.retain_mut(|variant| {
        let key = ProductKey::of(&variant.id);
        variant.stock =
            market.and_then(|it| it.availability(key)).unwrap_or_else(|| catalog.availability(variant));
        let Some(market) = market else { return true };
        market.offer(key).map(|offer| offer.set_prices_of(variant)).is_some()
    });
    Some(product)
}

/// Imports a generated shop as the default one, and returns once its pages are ready.
pub async fn stock_shop(node: &Node, shop: &Shop) -> Result<()> {
    let Node { services, directory, .. } = node;
    let local = Local::new(services, ShopId::default());
    for rows in batches(shop.catalog()) {
        local.upsert(rows, Time::now()).await?;
    }
    let add_collections = |document: &mut Merchandising| {
        document.collections = shop.collections();
        Ok(())
    };
    directory.revise(&local.shop, Edit { author: "demo", ..Edit::default() }, add_collections).await?;
    record_history(node, &local, shop).await?;
    Ok(services.settle(&local.shop).await?)
}

/// Records the shop's events, and counts a page served for each first row that they show.
async fn record_history(node: &Node, local: &Local, shop: &Shop) -> Result<()> {
    let first_rows = AtomicU64::new(0);
    let seal = |context: &Context, row| {
        first_rows.fetch_add(u64::from(row == Some(0)), Relaxed);
        let sealer = node.directory.sealer(&local.shop, false, Time::now()).ok().flatten();
        sealer.map(|sealer| sealer.seal(context, row)).unwrap_or_default()
    };
    let calendar = Calendar::of(&node.directory.shop(&local.shop)?.time_zone)?;
    let mut days = BTreeMap::new();
    let count = |event: &Event| {
        if let (Some(time), pages @ 1..) = (event.time, first_rows.swap(0, Relaxed)) {
            *days.entry(calendar.day(time)).or_insert(0) += pages;
        }
    };
    for events in batches(shop.attributed_events(seal).inspect(count)) {
        local.record(events).await?;
    }
    let counts = days.into_iter().map(|(day, pages)| PageCount { day, reporter: 0, pages }).collect();
    let ranking = &node.services.ranking;
    let deadline = Deadline::after(MINUTE);
    ranking.call("count_pages", deadline, |ranking| ranking.count_pages(&local.shop, counts)).await?;
    Ok(())
}

pub fn batches<T>(mut items: impl Iterator<Item = T>) -> impl Iterator<Item = Vec<T>> {
    std::iter::from_fn(move || {
        Some(items.by_ref().take(BATCH).collect::<Vec<T>>()).filter(|batch| !batch.is_empty())
    })
}
