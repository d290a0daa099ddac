//! Tries each replica behind a name once, as a role would, and says how it went.

use std::net::SocketAddr;

use futures::future::join_all;
use tokio::net::lookup_host;
use vitrine_domain::{Error, Result};

use super::connection::{Target, connect_in_time};
use super::discover::host;
use crate::Tls;

pub struct Probe {
    pub address: SocketAddr,
    /// A replica that serves gives the `Date` header of its answer.
    pub outcome: Result<Option<String>>,
}

/// Fails if the name does not resolve.
pub async fn probe(role: &'static str, name: &str, tls: &Tls) -> Result<Vec<Probe>> {
    let try_one = async |address| {
        let connected =
            connect_in_time(&Target { role, host: host(name).into(), address, tls: tls.clone() }).await;
        Probe {
            address,
            outcome: connected.map(|it| it.date).map_err(|error| Error::unavailable(error.to_string())),
        }
    };
    let addresses = lookup_host(name).await.map_err(|error| Error::unavailable(error.to_string()))?;
    Ok(join_all(addresses.map(try_one)).await)
}
