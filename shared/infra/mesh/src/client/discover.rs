//! Keeps a role's list of replicas in step with DNS.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::lookup_host;

use super::balance::{Balance, Replica};
use super::connection::{Connection, Target};
use crate::Tls;

const PERIOD: Duration = Duration::from_secs(2);

/// A name that stops resolving keeps its last addresses, so an outage of DNS is not one of the mesh.
pub async fn run(role: &'static str, names: Vec<String>, tls: Tls, balance: Balance) {
    let mut resolved: BTreeMap<&str, Vec<SocketAddr>> = BTreeMap::new();
    loop {
        for name in &names {
            match lookup_host(name).await {
                Ok(addresses) => drop(resolved.insert(name, addresses.collect())),
                Err(error) if !resolved.contains_key(name.as_str()) => {
                    tracing::warn!(%error, role, name, "a peer's name does not resolve yet");
                    resolved.insert(name, Vec::new());
                }
                Err(_) => {}
            }
        }
        let named: BTreeMap<SocketAddr, &str> =
            resolved.iter().flat_map(|(name, all)| all.iter().map(|address| (*address, *name))).collect();
        let known = balance.replicas();
        let replica = |(address, name): (SocketAddr, &str)| {
            known.iter().find(|replica| replica.address == address).cloned().unwrap_or_else(|| {
                let target = Target { role, host: host(name).into(), address, tls: tls.clone() };
                Replica::new(role, address, Connection::open(target))
            })
        };
        balance.replace(named.into_iter().map(replica).collect());
        drop(known);
        let healthy = balance.replicas().iter().filter(|replica| replica.is_healthy()).count();
        metrics::gauge!("vitrine_mesh_replicas", "service" => role).set(healthy as f64);
        tokio::time::sleep(PERIOD).await;
    }
}

pub fn host(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(host, _)| host).trim_matches(['[', ']'])
}
