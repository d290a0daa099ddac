//! How long the commands take, and the console's screens.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use vitrine_domain::Time;

use crate::peak::Peak;
use crate::process::{in_repository, run};
use crate::shop::Shop;
use crate::vitrine::{Server, command};

const LISTED_SHOPPERS: usize = 10_000;
const PAGE: &str = r#"<script type="application/ld+json">{"@type": "Product", "name": "Mug", "sku": "m",
    "offers": {"price": "9.50", "priceCurrency": "EUR"}}</script>"#;

/// Times each command line. `lines` may name the shop's files by `../`.
fn time(shop: &Shop, lines: &[&str]) -> Result<()> {
    let folder = TempDir::new_in(&shop.folder)?;
    std::fs::write(folder.path().join("one.csv"), "id,title\ntimed,Timed\n")?;
    std::fs::write(folder.path().join("page.html"), PAGE)?;
    let event = format!("timestamp,type,visitor_id,product_id\n{},view,timed,p1\n", Time::now());
    std::fs::write(folder.path().join("event.csv"), event)?;
    let shoppers =
        String::from_iter((0..LISTED_SHOPPERS).map(|nth| format!("{},gold\n", shop.visitors.nth(nth))));
    std::fs::write(folder.path().join("shoppers.csv"), format!("visitor_id,tier\n{shoppers}"))?;
    println!("commands: their time, and their CPU");
    for line in lines {
        let started = Instant::now();
        let mut vitrine = command();
        let cpu =
            run(vitrine.args(line.split(' ')).current_dir(&folder).stdout(std::process::Stdio::null()))?;
        println!("  {:>9.2?} {cpu:6.2} s  {line}", started.elapsed());
    }
    Ok(())
}

pub fn on_a_folder(shop: &Shop) -> Result<()> {
    time(
        shop,
        &[
            "extract page.html --url https://shop.example/mug",
            "shops list --data ../data",
            "keys list --data ../data",
            "rejects list --data ../data",
            "import catalog ../catalog.csv --dry-run",
            "import catalog one.csv --data ../data",
            "repair --data ../data",
            "backup backup --data ../data",
            "restore backup --data restored",
            "evaluate --data ../data",
        ],
    )
}

pub fn on_a_server(server: &Server, shop: &Shop) -> Result<()> {
    let time = |lines: &[&str]| {
        let lines =
            Vec::from_iter(lines.iter().map(|words| format!("{words} --to {}", server.listeners.admin)));
        time(shop, &Vec::from_iter(lines.iter().map(String::as_str)))
    };
    time(&[
        "shops list",
        "keys list",
        "doctor",
        "import catalog one.csv",
        "import events event.csv",
        "import traits shoppers.csv",
        "picks picks.csv --campaign timed --shoppers shoppers.csv",
        "export profiles profiles.parquet",
        "export engagement engagement.parquet",
    ])?;
    let _peak = Peak::watch(server.process.pid(), "a live backup");
    time(&["backup backup"])
}

pub fn console(server: &Server) -> Result<()> {
    let folder = in_repository("tests/browser");
    run(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(&folder))?;
    let timed =
        Command::new("node").args(["timing.js", &server.listeners.admin]).current_dir(folder).status()?;
    ensure!(timed.success(), "the console could not be timed");
    Ok(())
}
