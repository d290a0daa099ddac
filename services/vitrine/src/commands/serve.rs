//! `vitrine serve`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use vitrine_gateway::{Gateway, Readiness};
use vitrine_runtime::{Tasks, retry_forever};

use super::lifecycle::{drain, stop_signal, tune_memory_for_serving};
use crate::config::Config;
use crate::mesh::Role;
use crate::node::Node;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The data folder [default: vitrine-data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Run only this part of a mesh. It can be given more than once [default: all, in one process]
    #[arg(long = "role", value_name = "ROLE")]
    roles: Vec<Role>,

    #[command(flatten)]
    addresses: Addresses,
}

impl Arguments {
    /// Returns this process's name in traces, such as `vitrine`, or `vitrine-cards` in a mesh.
    pub fn service_name(&self, config: &Config) -> String {
        let roles = if self.roles.is_empty() { &config.mesh.roles } else { &self.roles };
        roles.iter().fold("vitrine".into(), |name, role| format!("{name}-{}", role.name()))
    }
}

#[derive(Debug, clap::Args)]
pub struct Addresses {
    /// Where the storefront listens [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,

    /// Where the admin API listens [default: 127.0.0.1:8081]
    #[arg(long, value_name = "ADDR")]
    admin_listen: Option<SocketAddr>,
}

impl Addresses {
    fn settings(&self, config: &Config) -> vitrine_gateway::Settings {
        let mut settings = config.server.clone();
        settings.listen = self.listen.unwrap_or(settings.listen);
        settings.admin_listen = self.admin_listen.unwrap_or(settings.admin_listen);
        settings
    }

    pub async fn bind(&self, config: &Config) -> Result<Gateway> {
        Ok(Gateway::bind(self.settings(config))
            .await?
            .with_console(vitrine_web::console::router())
            .with_tag(vitrine_web::tag::router()))
    }
}

pub async fn run(arguments: Arguments, mut config: Config) -> Result<()> {
    config.storage.data = arguments.data.unwrap_or(config.storage.data);
    if !arguments.roles.is_empty() {
        config.mesh.roles = arguments.roles;
        config.check()?;
    }
    #[cfg(feature = "cluster")]
    if config.kafka.is_some() {
        config.server = arguments.addresses.settings(&config);
        return super::member::serve(&config).await;
    }
    let gateway = arguments.addresses.bind(&config).await?;
    // Pages go on while a full disk holds up the last events.
    let settle = async |node: &Node| {
        retry_forever("catching up", || node.settle()).await;
        Ok(())
    };
    serve(&config, gateway, |_| axum::Router::new(), settle).await
}

/// Serves until a signal comes. The server is ready once `prepare` has returned.
pub async fn serve(
    config: &Config,
    gateway: Gateway,
    extra: impl FnOnce(&Node) -> axum::Router,
    prepare: impl AsyncFnOnce(&Node) -> Result<()>,
) -> Result<()> {
    let tasks = Tasks::default();
    let metrics = vitrine_telemetry::start_metrics(&tasks)?;
    let node = Node::start(config, tasks).await?;
    tune_memory_for_serving(&node.tasks);
    let storefront = gateway.storefront_address();
    let admin = gateway.admin_address();
    tracing::info!(%storefront, %admin, "listening");
    let (readiness, ready) = watch::channel(Readiness::default());
    let shutdown = CancellationToken::new();
    crate::health::report_stalls(&node.tasks, readiness.clone(), true);
    let listen = gateway.serve(
        node.gateway_dependencies(),
        ready,
        Arc::new(metrics),
        extra(&node),
        shutdown.clone(),
    )?;
    let listening = tokio::spawn(listen);
    let work = async {
        node.follow_feeds()?;
        prepare(&node).await?;
        node.start_collecting();
        readiness.send_modify(|readiness| readiness.is_serving = true);
        tracing::info!("ready");
        node.tasks.stopping().await;
        bail!("a background task has failed")
    };
    let outcome = tokio::select! {
        failure = work => failure,
        signal = stop_signal() => signal,
    };
    drain(config, &readiness, &shutdown).await;
    listening.await??;
    // After a failure, the counts in memory may be half updated.
    outcome?;
    node.stop().await;
    Ok(())
}
