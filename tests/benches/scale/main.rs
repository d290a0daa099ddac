//! Vitrine on a large generated shop, beside a bare tonic handler and OpenSearch.
//!
//! `cargo bench --features cluster --bench scale`, and `-- --help` for its options. It needs Linux.

mod calls;
mod catalog;
mod changes;
mod commands;
mod flood;
mod floor;
mod integrations;
mod lists;
mod load;
mod mesh;
mod opensearch;
mod pages;
mod peak;
mod process;
mod profiles;
mod release;
mod shop;
mod site;
mod stress;
mod target;
mod timer;
mod traffic;
mod vitrine;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use vitrine_demo::Size;

use crate::shop::Shop;
use crate::traffic::Traffic;
use crate::vitrine::Server;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Options {
    /// Only these parts [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,

    #[arg(long, default_value_t = 1_000_000)]
    products: usize,
    /// The shoppers who may appear in the history [default: as many as products]
    #[arg(long)]
    shoppers: Option<usize>,
    /// [default: ten for each product]
    #[arg(long)]
    events: Option<usize>,
    /// The history names only this many of the products [default: all]
    #[arg(long)]
    active: Option<usize>,
    /// Another build's binary, to compare imports, pages and memory with
    #[arg(long)]
    against: Option<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value_t = 20)]
    soak_minutes: u32,
    #[command(flatten)]
    flood: flood::Options,
    /// Keep the imported shops in this folder, and use those that are there
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Be the floor of this call
    #[arg(long, hide = true)]
    floor: Option<String>,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Growth,
    Imports,
    Pages,
    Lists,
    Markets,
    Profiles,
    Calls,
    Changes,
    Integrations,
    Commands,
    Console,
    Tail,
    Export,
    Overload,
    Flood,
    Catalog,
    Neighbour,

    Soak,
    Opensearch,
    Mesh,
}

impl Options {
    fn wants(&self, part: Part) -> bool {
        self.only.is_empty() || self.only.contains(&part)
    }

    fn shop(&self, products: usize) -> Result<Shop> {
        let scaled = |count: usize| count * products / self.products;
        let shoppers = self.shoppers.map_or(products, scaled);
        let size =
            Size { products, shoppers, events: self.events.map_or(10 * products, scaled), seed: self.seed };
        Shop::import(size, self.active.map_or(products, scaled), self.keep.as_deref())
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(call) = &options.floor {
        return tokio::runtime::Runtime::new()?.block_on(floor::serve(call));
    }
    // There is one worker, so that the load takes at most one core from what it measures.
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?.block_on(run(options))
}

async fn run(options: Options) -> Result<()> {
    let features = [Part::Calls, Part::Changes, Part::Integrations, Part::Commands, Part::Console];
    if features.into_iter().any(|part| options.wants(part)) {
        let tiny = options.shop(200)?;
        other_features(&options, Server::start(&tiny, &[]).await?, &tiny).await?;
    }
    if options.wants(Part::Growth) {
        let tenth = options.shop(options.products / 10)?;
        let server = Server::start(&tenth, &[]).await?;
        let _traffic = Traffic::start(&server.listeners, &tenth);
        pages::measure(&server, &tenth).await?;
    }
    if let Some(binary) = options.against.as_ref().filter(|_| options.wants(Part::Imports)) {
        release::compare_imports(&options.shop(options.products / 10)?, binary)?;
    }
    let shop = options.shop(options.products)?;
    if let Some(binary) = &options.against {
        release::compare(&shop, binary).await?;
    }
    let queries = in_one_process(&options, &shop).await?;
    if options.wants(Part::Lists) {
        lists::measure(&shop).await?;
    }
    if options.wants(Part::Markets) {
        lists::measure_markets(&shop).await?;
    }
    if options.wants(Part::Catalog) {
        catalog::restart_and_daily_feed(&shop).await?;
    }
    if options.wants(Part::Neighbour) {
        catalog::neighbour(&shop.copy()?).await?;
    }
    if options.wants(Part::Flood) {
        flood::tails(options.flood, &shop.copy()?).await?;
        flood::cpu_by_size(options.flood, &options.shop(options.products.min(5_000))?.copy()?).await?;
    }
    if options.wants(Part::Mesh) {
        mesh::measure(&shop).await?;
    }
    if options.wants(Part::Opensearch) {
        opensearch::measure(&shop, queries).await?;
    }
    Ok(())
}

/// Runs the single-process parts, and returns shoppers' interests for OpenSearch's queries.
async fn in_one_process(options: &Options, shop: &Shop) -> Result<Vec<profiles::Interests>> {
    let server = Server::start(shop, &[]).await?;
    let traffic = Traffic::start(&server.listeners, shop);
    if options.wants(Part::Pages) {
        pages::measure(&server, shop).await?;
    }
    if options.wants(Part::Profiles) {
        profiles::measure(&server, shop).await?;
    }
    if options.wants(Part::Soak) {
        stress::soak(&server, options.soak_minutes).await?;
    }
    if options.wants(Part::Tail) {
        stress::tail_while_harvesting_and_importing(&server, shop).await?;
    }
    if options.wants(Part::Export) {
        stress::tail_while_exporting(&server, shop).await?;
    }
    let interests = profiles::interests(&server, shop).await?;
    println!("memory: {}", server.process.memory()?);
    if options.wants(Part::Overload) {
        stress::overload(&server, shop).await?;
    }
    drop(traffic);
    other_features(options, server, shop).await?;
    if options.wants(Part::Tail) {
        stress::tail_while_training(shop).await?;
    }
    Ok(interests)
}

async fn other_features(options: &Options, server: Server, shop: &Shop) -> Result<()> {
    if options.wants(Part::Calls) {
        calls::measure(&server, shop).await?;
    }
    if options.wants(Part::Console) {
        commands::console(&server)?;
    }
    if options.wants(Part::Commands) {
        commands::on_a_server(&server, shop)?;
    }
    drop(server);
    if options.wants(Part::Changes) {
        changes::measure(&shop.copy()?).await?;
    }
    if options.wants(Part::Integrations) {
        integrations::measure(&shop.copy()?).await?;
    }
    if options.wants(Part::Commands) {
        commands::on_a_folder(shop)?;
    }
    Ok(())
}
