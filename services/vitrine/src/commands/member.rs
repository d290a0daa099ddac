//! `vitrine serve` on Kafka: one member of a mesh, from its first probe to its drain.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Result, bail};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use vitrine_gateway::{Gateway, ProbeListener, Readiness, RenderMetrics};
use vitrine_mesh::{Listener, Routes, Tls};
use vitrine_runtime::Tasks;

use super::lifecycle::{drain, stop_signal, tune_memory_for_serving};
use crate::config::Config;
use crate::mesh::Role;
use crate::node::Node;

struct Member<'a> {
    config: &'a Config,
    tasks: Tasks,
    tls: Tls,
    metrics: RenderMetrics,
    readiness: watch::Sender<Readiness>,
    routes: watch::Sender<Option<Routes>>,
    listeners: TaskTracker,
    shutdown: CancellationToken,
    node: Option<Node>,
}

pub async fn serve(config: &Config) -> Result<()> {
    let tasks = Tasks::default();
    let metrics = vitrine_telemetry::start_metrics(&tasks)?;
    let mut member = Member {
        config,
        tls: Tls::load(&tasks, config.mesh.tls.as_ref())?,
        tasks,
        metrics: Arc::new(metrics),
        readiness: watch::Sender::default(),
        routes: watch::Sender::new(None),
        listeners: TaskTracker::new(),
        shutdown: CancellationToken::new(),
        node: None,
    };
    let tasks = member.tasks.clone();
    crate::health::report_stalls(&tasks, member.readiness.clone(), config.mesh.runs(Role::Composer));
    let work = async {
        tokio::select! {
            started = member.start() => started?,
            () = tasks.stopping() => {}
        }
        tasks.stopping().await;
        bail!("a background task has failed")
    };
    let outcome = tokio::select! {
        biased;
        signal = stop_signal() => signal,
        failure = work => failure,
    };
    drain(config, &member.readiness, &member.shutdown).await;
    member.listeners.close();
    member.listeners.wait().await;
    // After a failure, the counts in memory may be half updated.
    match member.node.filter(|_| outcome.is_ok()) {
        Some(node) => node.stop().await,
        None => tasks.stop().await,
    }
    outcome
}

impl Member<'_> {
    /// Takes its ports first, so that probes are answered while it waits for Kafka.
    async fn start(&mut self) -> Result<()> {
        let config = self.config;
        let mesh = if config.mesh.is_called() { Some(self.listen_to_roles().await?) } else { None };
        let (gateway, probes) = if config.mesh.runs(Role::Composer) {
            let gateway = Gateway::bind(config.server.clone())
                .await?
                .with_console(vitrine_web::console::router())
                .with_tag(vitrine_web::tag::router());
            let probes = gateway.probe_listener();
            (Some(gateway), probes)
        } else {
            (None, ProbeListener::bind(config.server.clone()).await?)
        };
        let text =
            |address: Option<SocketAddr>| address.map(|address| address.to_string()).unwrap_or_default();
        let storefront = text(gateway.as_ref().map(Gateway::storefront_address));
        let admin = probes.address();
        tracing::info!(%storefront, %admin, mesh = %text(mesh), "listening");
        let hand_over = self.shutdown.child_token();
        let probing =
            probes.clone().serve(self.readiness.subscribe(), self.metrics.clone(), hand_over.clone());
        self.listeners.spawn(probing);

        let node = self.node.insert(Node::join(config, self.tasks.clone(), &self.tls).await?);
        tune_memory_for_serving(&node.tasks);
        if let Some(gateway) = gateway {
            hand_over.cancel();
            let ready = self.readiness.subscribe();
            let metrics = self.metrics.clone();
            let serving = gateway.serve(
                node.gateway_dependencies(),
                ready,
                metrics,
                axum::Router::new(),
                self.shutdown.clone(),
            )?;
            self.listeners.spawn(async {
                serving.await.unwrap_or_else(|error| tracing::error!(%error, "the listeners have stopped"));
            });
        } else if config.mesh.runs(Role::Profile) {
            hand_over.cancel();
            let serving = probes.serve_profiles(
                node.gateway_dependencies(),
                self.readiness.subscribe(),
                self.metrics.clone(),
                self.shutdown.clone(),
            );
            self.listeners.spawn(serving.await?);
        }
        node.follow_feeds()?;
        node.warm().await;
        if mesh.is_some() {
            node.publish_every(config.snapshots.publish);
            self.routes.send_replace(Some(node.routes(&self.shutdown).await?));
        }
        node.start_collecting();
        self.readiness.send_modify(|readiness| readiness.is_serving = true);
        tracing::info!("ready");
        Ok(())
    }

    async fn listen_to_roles(&self) -> Result<SocketAddr> {
        let Config { mesh, server, .. } = self.config;
        let listener = Listener::bind(mesh.listen, &self.tls).await?;
        let address = listener.address();
        let routes = self.routes.subscribe();
        let max_in_flight = mesh.max_in_flight as usize;
        self.listeners.spawn(listener.serve(
            routes,
            max_in_flight,
            server.drain_timeout,
            self.shutdown.clone(),
        ));
        Ok(address)
    }
}
