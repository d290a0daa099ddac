//! Connects to an `http://` or `https://` address.

use std::time::Duration;

use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use rustls::ClientConfig;
use rustls_platform_verifier::BuilderVerifierExt;
use tonic::Status;
use tonic::transport::{Channel, Endpoint};
use vitrine_domain::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const PING_INTERVAL: Duration = Duration::from_secs(30);

pub async fn connect(url: &str) -> Result<Channel> {
    let malformed = || Error::invalid(format!("{url:?} is not an address such as http://127.0.0.1:8081"));
    let endpoint = Endpoint::from_shared(url.to_owned()).map_err(|_| malformed())?;
    let endpoint = endpoint.connect_timeout(CONNECT_TIMEOUT).http2_keep_alive_interval(PING_INTERVAL);
    let channel = match endpoint.uri().scheme_str() {
        Some("http") => endpoint.connect().await,
        Some("https") => endpoint.connect_with_connector(secure().map_err(Error::invalid)?).await,
        _ => return Err(malformed()),
    };
    channel.map_err(|error| {
        Error::unavailable(format!("cannot reach {url}: {}", Status::from_error(error.into()).message()))
    })
}

/// Trusts the system's authorities, which on Linux `SSL_CERT_FILE` replaces.
fn secure() -> Result<HttpsConnector<HttpConnector>, rustls::Error> {
    let config = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_platform_verifier()?
        .with_no_client_auth();
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    Ok(HttpsConnectorBuilder::new().with_tls_config(config).https_only().enable_http2().wrap_connector(tcp))
}
