//! TLS on the listeners.

use std::path::PathBuf;
use std::sync::Arc;

use arc_swap::ArcSwap;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde::Deserialize;
use tokio_rustls::TlsAcceptor;
use tower::BoxError;
use vitrine_domain::Result;
use vitrine_runtime::Tasks;

/// The paths of the listeners' PEM files.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TlsSettings {
    /// The server's own certificate, followed by any intermediates.
    pub certificate: PathBuf,
    pub key: PathBuf,
}

pub type Acceptor = Arc<ArcSwap<TlsAcceptor>>;

impl TlsSettings {
    /// The files are watched for as long as the process lives, its drain included.
    pub(crate) fn acceptor(&self) -> Result<Acceptor> {
        vitrine_runtime::reloading(&Tasks::default(), "server.tls", [&self.certificate, &self.key], parse)
    }
}

fn parse([chain, key]: [&[u8]; 2]) -> Result<TlsAcceptor, BoxError> {
    let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<_, _>>()?;
    // The parser's error is left out, because it could quote a line of the key.
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| "key holds no private key in PEM")?;
    let mut config =
        ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, key)?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}
