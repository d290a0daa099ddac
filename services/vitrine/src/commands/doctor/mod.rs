//! `vitrine doctor`. It starts no server and opens no log, so it is safe beside a running deployment.

mod clock;
#[cfg(feature = "cluster")]
mod cluster;
mod report;
mod server;
mod settings;
mod stores;

use std::path::PathBuf;

use anyhow::Result;

use self::clock::Clocks;
use self::report::Report;
use crate::config::Config;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The data folder [default: vitrine-data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Also check a running server, at its admin listener. The key comes from VITRINE_KEY
    #[arg(long, value_name = "URL")]
    to: Option<String>,

    /// Also check the proxy at the address by which shoppers reach the storefront
    #[arg(long, value_name = "URL")]
    storefront: Option<String>,
}

pub async fn run(arguments: Arguments, mut config: Config) -> Result<()> {
    config.storage.data = arguments.data.unwrap_or(config.storage.data);
    let mut report = Report::default();
    let mut clocks = Clocks::default();
    settings::check(&config, &mut report).await;
    stores::check(&config, &mut report).await;
    #[cfg(feature = "cluster")]
    cluster::check(&config, &mut report, &mut clocks).await;
    match &arguments.to {
        Some(url) => server::check_admin(url, &mut report, &mut clocks).await,
        None => report.skip("server", "add --to URL to check a running one"),
    }
    match &arguments.storefront {
        Some(url) => server::check_proxy(url, &mut report, &mut clocks).await,
        None => report.skip("proxy", "add --storefront URL, the address that shoppers use"),
    }
    clocks.check(&mut report);
    report.finish()
}
