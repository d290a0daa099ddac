//! This build beside another, such as the last release, on the same files and in the same run.

use std::path::Path;

use anyhow::Result;

use crate::load::in_turns;
use crate::pages::over_grpc;
use crate::shop::Shop;
use crate::traffic::Traffic;
use crate::vitrine::{BINARY, Server};

/// One import's time varies by a fifth, so the two builds take turns this many times.
const IMPORTS: usize = 7;

/// Prints the median ratio of CPU time.
pub fn compare_imports(shop: &Shop, binary: &Path) -> Result<()> {
    let pair = |_| Ok([shop.import_again(Path::new(BINARY))?, shop.import_again(binary)?]);
    let pairs = (0..IMPORTS).map(pair).collect::<Result<Vec<_>>>()?;
    for (index, kind) in ["catalog", "events"].into_iter().enumerate() {
        let mut ratios = Vec::from_iter(pairs.iter().map(|[own, other]| own[index] / other[index]));
        ratios.sort_by(f64::total_cmp);
        println!("import {kind}, in turns: {:.2}x the other's CPU, of {ratios:.2?}", ratios[IMPORTS / 2]);
    }
    Ok(())
}

pub async fn compare(shop: &Shop, binary: &Path) -> Result<()> {
    println!("the other build, {}:", binary.display());
    let other = shop.with_binary(binary)?;
    for kind in ["catalog", "events"] {
        println!(
            "import {kind}: {:.2}x the other's CPU",
            shop.import_seconds(kind)? / other.import_seconds(kind)?
        );
    }
    let ours = Server::start(shop, &[]).await?;
    let theirs = Server::start(&other, &[]).await?;
    let _traffic = [&ours, &theirs].map(|server| Traffic::start(&server.listeners, shop));
    let pages = [&ours, &theirs].map(|server| over_grpc(&server.listeners.storefront, shop));
    let [own, others] =
        in_turns([(&pages[0], &[ours.process.pid()]), (&pages[1], &[theirs.process.pid()])]).await?;
    println!("a page: {own}, {:.2}x the other's CPU", own.micros_per_call() / others.micros_per_call());
    println!("memory: {}; the other has {}", ours.process.memory()?, theirs.process.memory()?);
    Ok(())
}
