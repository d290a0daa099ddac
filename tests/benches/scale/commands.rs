//! How long the commands take, and the console's screens.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::process::{in_repository, run};
use crate::shop::Shop;
use crate::vitrine::{Server, command};

const PAGE: &str = r#"<script type="application/ld+json">{"@type": "Product", "name": "Mug", "sku": "m",
    "offers": {"price": "9.50", "priceCurrency": "EUR"}}</script>"#;

/// Times each command line. `lines` may name the shop's files by `../`.
fn time(shop: &Shop, lines: &[&str]) -> Result<()> {
    let folder = TempDir::new_in(&shop.folder)?;
    std::fs::write(folder.path().join("one.csv"), "id,title\ntimed,Timed\n")?;
    std::fs::write(folder.path().join("page.html"), PAGE)?;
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
            "backup backup --data ../data",
            "restore backup --data restored",
            "evaluate --data ../data",
        ],
    )
}

pub fn on_a_server(server: &Server, shop: &Shop) -> Result<()> {
    let lines = ["shops list", "keys list", "import catalog one.csv", "backup backup"]
        .map(|words| format!("{words} --to {}", server.listeners.admin));
    time(shop, &lines.each_ref().map(String::as_str))
}

pub fn console(server: &Server) -> Result<()> {
    let folder = in_repository("tests/browser");
    run(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(&folder))?;
    let timed =
        Command::new("node").args(["timing.js", &server.listeners.admin]).current_dir(folder).status()?;
    ensure!(timed.success(), "the console could not be timed");
    Ok(())
}
