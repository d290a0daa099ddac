//! A bound port, with its TLS settings and its limit on connections.

use std::net::SocketAddr;
use std::sync::Arc;

use tokio::net::TcpListener;
use vitrine_domain::{Error, Result};

use crate::tls::Acceptor;

#[derive(Clone)]
pub struct Socket {
    pub listener: Arc<TcpListener>,
    pub address: SocketAddr,
    pub tls: Option<Acceptor>,
    pub max_connections: u32,
}

impl Socket {
    pub async fn bind(address: SocketAddr, tls: Option<Acceptor>, max_connections: u32) -> Result<Self> {
        let failed = |error| Error::unavailable(format!("cannot listen on {address}: {error}"));
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self {
            address: listener.local_addr().map_err(failed)?,
            listener: listener.into(),
            tls,
            max_connections,
        })
    }
}
