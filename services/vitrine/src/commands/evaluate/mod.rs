//! `vitrine evaluate`.

mod baselines;
mod listings;
mod metrics;
mod replay;
mod report;
mod source;
mod trial;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use vitrine_domain::shopper::steps::{Step, steps};
use vitrine_domain::{ProductKey, ShopId, Time, limits};

use self::listings::Listings;
use self::metrics::Grid;
use self::replay::Replay;
use self::report::Report;
use self::source::{Products, Source};
use self::trial::trials;
use crate::config::Config;

/// How far through the history, in percent, the split lies.
const SPLIT: usize = 90;
/// With fewer shoppers, the confidence intervals would not hold.
const MIN_SHOPPERS: usize = 30;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The data folder of a stopped server, which is only read [default: vitrine-data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// The shop to evaluate
    #[arg(long, value_name = "NAME", default_value = "default")]
    shop: ShopId,

    /// Rows on a page
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..=limits::CAROUSELS as i64))]
    carousels: u16,

    /// Cards in a row
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(1..=limits::SLOTS as i64))]
    slots: u16,
}

pub async fn run(Arguments { data, shop, carousels, slots }: Arguments, config: Config) -> Result<()> {
    let grid = Grid::new(carousels.into(), slots.into());
    let scratch = vitrine_runtime::scratch::Scratch::new().context("cannot make a temporary folder")?;
    let data = data.as_ref().unwrap_or(&config.storage.data);
    let Source { mut products, histories } =
        source::read(data, &scratch.path().join("copy"), &config, &shop).await?;

    let steps = steps(&histories);
    let split = steps.get(steps.len() * SPLIT / 100).map_or(Time(0), Step::time);
    let (past, future) = steps.split_at(steps.partition_point(|step| step.time() < split));
    drop_unpublished(&mut products, past, split);
    let trials = trials(future, &products);
    let shoppers = trials.iter().map(|trial| trial.step.shopper).collect::<HashSet<_>>().len();
    ensure!(
        shoppers >= MIN_SHOPPERS && !past.is_empty(),
        "too little data to evaluate \"{shop}\": it has {} views, carts and orders of listed products, {} of \
         them before the split, and {shoppers} shoppers go on to something in stock after it. That takes at \
         least {MIN_SHOPPERS} shoppers, and events spread over time. Import a catalogue and more history",
        steps.len(),
        past.len(),
    );

    let mut replay = Replay::start(scratch.path().join("replay"), config, shop, &products, past).await?;
    let bestsellers = baselines::bestsellers(past, &products, grid.len());
    let mut report = Report::new(&grid, &products);
    let mut listings = Listings::new(&products);
    for trial in &trials {
        let (page, collection_hit) = replay.page(trial, &grid).await?;
        let recent = baselines::recently_viewed(trial.step.before, &bestsellers, &products);
        let baseline_pages = [grid.fill(bestsellers.iter().copied()), grid.fill(recent)];
        report.add(trial, page, collection_hit, baseline_pages);
        if let Some((target, ids)) = trial.relevant.first().and_then(|it| Some((*it, listings.of(*it)?))) {
            listings.add(trial.step.shopper, target, replay.orders(trial.step.shopper, ids).await?);
        }
    }
    replay.stop().await;
    println!("Learned from {} views, carts and orders before {split}.", past.len());
    println!("Scored {} later pages of {carousels} by {slots}, for {shoppers} shoppers.\n", trials.len());
    println!("{report}");
    print!("{listings}");
    Ok(())
}

/// Leaves out the products that did not exist at the split.
fn drop_unpublished(products: &mut Products, past: &[Step], split: Time) {
    let seen: HashSet<ProductKey> =
        past.iter().flat_map(|step| step.entries).map(|entry| entry.product).collect();
    products.retain(|key, listed| seen.contains(key) || listed.product.published_at < Some(split));
}
