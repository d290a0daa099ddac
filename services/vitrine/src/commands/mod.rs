//! The command line.

mod backup;
mod demo;
mod doctor;
mod draft;
mod evaluate;
#[cfg(feature = "cluster")]
mod expired;
mod export;
mod extract;
mod import;
mod keys;
mod lifecycle;
#[cfg(feature = "cluster")]
mod member;
mod picks;
mod rejects;
mod repair;
mod serve;
mod shops;
mod target;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use vitrine_runtime::background;
use vitrine_telemetry::{Receiver, start_traces};

pub use self::demo::stock_shop;
use crate::channel;
use crate::config::Config;

/// This is long enough to leave Kafka's group. A thread that waits for a dead broker must not hold up the exit.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

/// Composes a shop's home page for each shopper
#[derive(Debug, Parser)]
#[command(name = "vitrine", version)]
pub struct Cli {
    /// A TOML file of settings
    #[arg(long, global = true, env = "VITRINE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Write everything that a deployment holds to a file
    Backup(backup::BackupArguments),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Generate a shop, and serve it with its storefront
    Demo(demo::Arguments),
    /// Check a deployment's settings, stores, peers, clocks and proxy, and say what to fix
    Doctor(doctor::Arguments),
    /// Replay a shop's own history, and score its pages beside simple baselines
    Evaluate(evaluate::Arguments),
    /// Write events, profiles, engagement or experiments to a CSV, JSON Lines or Parquet file
    Export(export::Arguments),
    /// Print the product or article on an HTML page, as JSON
    Extract(extract::Extract),
    /// Import a catalogue, a history of events or shoppers' traits
    #[command(subcommand)]
    Import(Box<import::Arguments>),
    /// Issue, list, rotate and revoke keys
    Keys(keys::Arguments),
    /// Write products for each shopper of a list, or for all, with links that credit a campaign
    Picks(picks::Arguments),
    /// Fill an empty deployment from a backup
    Restore(backup::RestoreArguments),
    /// List or replay the log records that could not be read
    Rejects(rejects::Arguments),
    /// Say what is damaged in a data folder, or go on without it
    Repair(repair::Arguments),
    /// Serve pages, and take events and catalogue changes
    Serve(serve::Arguments),
    /// Create, list and delete shops
    Shops(shops::Arguments),
    /// Let a mesh go on without the events that Kafka deleted before they were folded
    #[cfg(feature = "cluster")]
    SkipExpiredEvents(expired::Arguments),
}

impl Cli {
    pub fn run(self) -> Result<()> {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        let config = Config::load(self.config.as_deref(), std::env::vars_os().filter_map(text))?;
        vitrine_telemetry::start_logs(&config.telemetry)?;
        vitrine_runtime::scratch::remove_abandoned(&std::env::temp_dir());
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .enable_all()
            .thread_keep_alive(background::SPARE_THREAD_LIFE)
            .build()?;
        // Other commands answer no pages, so their work may use every processor.
        let serves = matches!(self.command, Command::Serve(_) | Command::Demo(_));
        let background = serves.then(|| background::start(&runtime)).transpose()?;
        let name = match &self.command {
            Command::Serve(arguments) => arguments.service_name(&config),
            _ => "vitrine".into(),
        };
        let connect = |to: &Receiver| Ok(channel::connect_lazily(&to.url, to.ca_file.as_deref())?);
        let start_traces = || runtime.block_on(async { start_traces(&config.telemetry, &name, connect) });
        // A trace begins with a request, so only a server has any.
        let traces = serves.then(start_traces).transpose()?;
        let outcome = runtime.block_on(async {
            match self.command {
                Command::Backup(arguments) => backup::back_up(arguments, config).await,
                Command::Completions { shell } => print_completions(shell),
                Command::Demo(arguments) => demo::run(arguments, config).await,
                Command::Doctor(arguments) => doctor::run(arguments, config).await,
                Command::Evaluate(arguments) => evaluate::run(arguments, config).await,
                Command::Export(arguments) => export::run(arguments, config).await,
                Command::Extract(extract) => extract.run(),
                Command::Import(arguments) => import::run(*arguments, config).await,
                Command::Keys(arguments) => keys::run(arguments, config).await,
                Command::Picks(arguments) => picks::run(arguments, config).await,
                Command::Restore(arguments) => backup::restore(arguments, config).await,
                Command::Rejects(arguments) => rejects::run(arguments, config).await,
                Command::Repair(arguments) => repair::run(arguments, config).await,
                Command::Serve(arguments) => serve::run(arguments, config).await,
                Command::Shops(arguments) => shops::run(arguments, config).await,
                #[cfg(feature = "cluster")]
                Command::SkipExpiredEvents(arguments) => expired::run(arguments, config).await,
            }
        });
        if let Some(traces) = traces {
            traces.flush();
        }
        for runtime in background.into_iter().chain([runtime]) {
            runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
        }
        outcome
    }
}

/// The script is made in memory, since the generator panics on a closed pipe.
fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vitrine", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
