//! Vitrine as one process, with default settings.

use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use crate::process::Process;
use crate::shop::Shop;
use crate::target::{await_answer, get, send};

pub const BINARY: &str = env!("CARGO_BIN_EXE_vitrine");

pub struct Server {
    pub process: Process,
    pub listeners: Listeners,
}

#[derive(Clone)]
pub struct Listeners {
    pub storefront: String,
    pub admin: String,
}

pub fn command() -> Command {
    command_of(Path::new(BINARY))
}

pub fn command_of(binary: &Path) -> Command {
    let mut command = Command::new(binary);
    command.env("VITRINE__TELEMETRY__LOG_LEVEL", "warn");
    command
}

pub fn free_address() -> Result<String> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string())
}

impl Server {
    pub async fn start(shop: &Shop, settings: &[(&str, &str)]) -> Result<Self> {
        let (storefront, admin, started) = (free_address()?, free_address()?, Instant::now());
        let mut serve = shop.command();
        serve.args(["serve", "--listen", &storefront, "--admin-listen", &admin, "--data"]).arg(shop.data());
        let process = Process::spawn(serve.envs(settings.iter().copied()))?;
        let listeners =
            Listeners { storefront: format!("http://{storefront}"), admin: format!("http://{admin}") };
        await_answer(&format!("{}/readyz", listeners.admin)).await?;
        let (server, seconds) = (Self { process, listeners }, started.elapsed().as_secs_f64());
        let cards = get(format!("{}/v1/catalog", server.listeners.admin)).await?["collectionCards"].take();
        println!(
            "ready after {seconds:.1} s, with {cards} cards; training took {:.1} s and the harvest {:.2} s; {}",
            server.metric("vitrine_training_seconds_sum").await?,
            server.metric("vitrine_harvest_seconds_sum").await?,
            server.process.memory()?
        );
        Ok(server)
    }

    /// Returns a metric's value, or 0 if it has not been recorded yet.
    pub async fn metric(&self, name: &str) -> Result<f64> {
        let metrics = send("GET", format!("{}/metrics", self.listeners.admin), "").await?;
        let value = str::from_utf8(&metrics)?.lines().find_map(|line| line.strip_prefix(name));
        Ok(value.unwrap_or("0").trim().parse()?)
    }
}
