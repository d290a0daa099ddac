//! Opens a gRPC channel to an `http://` or `https://` address.

use std::path::Path;
use std::time::Duration;

use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tonic::Status;
use tonic::transport::{Channel, Endpoint};
use vitrine_domain::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// Without `ca_file` it trusts the system's authorities, which on Linux `SSL_CERT_FILE` replaces.
pub async fn connect(url: &str, ca_file: Option<&Path>) -> Result<Channel> {
    let endpoint = endpoint(url)?.http2_keep_alive_interval(PING_INTERVAL);
    let channel = match secure(&endpoint, ca_file)? {
        Some(connector) => endpoint.connect_with_connector(connector).await,
        None => endpoint.connect().await,
    };
    channel.map_err(|error| {
        Error::unavailable(format!("cannot reach {url}: {}", Status::from_error(error.into()).message()))
    })
}

/// Returns a channel for brief calls, which connects whenever it has to. It sends no pings, since a collector hangs
/// up on a client that does.
pub fn connect_lazily(url: &str, ca_file: Option<&Path>) -> Result<Channel> {
    let endpoint = endpoint(url)?.timeout(CALL_TIMEOUT);
    Ok(match secure(&endpoint, ca_file)? {
        Some(connector) => endpoint.connect_with_connector_lazy(connector),
        None => endpoint.connect_lazy(),
    })
}

fn endpoint(url: &str) -> Result<Endpoint> {
    let is_web = |endpoint: &Endpoint| matches!(endpoint.uri().scheme_str(), Some("http" | "https"));
    let endpoint = Endpoint::from_shared(url.to_owned()).ok().filter(is_web);
    let malformed = || Error::invalid(format!("{url:?} is not an address such as http://127.0.0.1:8081"));
    Ok(endpoint.ok_or_else(malformed)?.connect_timeout(CONNECT_TIMEOUT))
}

/// Returns `None` for an address without TLS.
fn secure(endpoint: &Endpoint, ca_file: Option<&Path>) -> Result<Option<HttpsConnector<HttpConnector>>> {
    if endpoint.uri().scheme_str() != Some("https") {
        return Ok(None);
    }
    let builder = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .map_err(Error::invalid)?;
    let builder = match ca_file {
        Some(file) => builder.with_root_certificates(authorities(file)?),
        None => builder.with_platform_verifier().map_err(Error::invalid)?,
    };
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let connector = HttpsConnectorBuilder::new().with_tls_config(builder.with_no_client_auth());
    Ok(Some(connector.https_only().enable_http2().wrap_connector(tcp)))
}

fn authorities(file: &Path) -> Result<RootCertStore> {
    let certificates = CertificateDer::pem_file_iter(file)
        .map_err(|error| Error::invalid(format!("cannot read {}: {error}", file.display())))?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.map_while(Result::ok));
    if roots.is_empty() {
        return Err(Error::invalid(format!("{} holds no certificate in PEM", file.display())));
    }
    Ok(roots)
}
