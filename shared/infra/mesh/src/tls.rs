//! Mutual TLS, from files that may be replaced at any time.

use std::io;
use std::sync::Arc;

use arc_swap::ArcSwap;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::WebPkiClientVerifier;
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio::net::TcpStream;
use tokio_rustls::{TlsAcceptor, TlsConnector};
use tower::BoxError;
use vitrine_domain::Result;
use vitrine_runtime::Tasks;
use vitrine_runtime::{MutualTlsSettings, reloading};

use crate::protocol::Transport;

/// The default is no TLS.
#[derive(Clone, Default)]
pub struct Tls(Option<Arc<ArcSwap<Loaded>>>);

struct Loaded {
    acceptor: TlsAcceptor,
    connector: TlsConnector,
}

impl Tls {
    pub fn load(tasks: &Tasks, settings: Option<&MutualTlsSettings>) -> Result<Self> {
        let load = |files: &MutualTlsSettings| {
            reloading(tasks, "mesh.tls", [&files.certificate, &files.key, &files.ca], parse)
        };
        settings.map(load).transpose().map(Self)
    }

    pub(crate) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) async fn accept(&self, stream: TcpStream) -> io::Result<Box<dyn Transport>> {
        let Some(current) = &self.0 else { return Ok(Box::new(stream)) };
        Ok(Box::new(current.load_full().acceptor.accept(stream).await?))
    }

    /// The server's certificate must name `host`.
    pub(crate) async fn connect(&self, host: &str, stream: TcpStream) -> io::Result<Box<dyn Transport>> {
        stream.set_nodelay(true)?;
        let Some(current) = &self.0 else { return Ok(Box::new(stream)) };
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        Ok(Box::new(current.load_full().connector.connect(name, stream).await?))
    }
}

fn parse([chain, key, authorities]: [&[u8]; 3]) -> Result<Loaded, BoxError> {
    let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>()?;
    // The parser's error is left out, because it could quote a line of the key.
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| "key holds no private key in PEM")?;
    let mut roots = RootCertStore::empty();
    for authority in CertificateDer::pem_slice_iter(authorities) {
        roots.add(authority?)?;
    }
    let roots = Arc::new(roots);
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let members = WebPkiClientVerifier::builder_with_provider(roots.clone(), provider.clone()).build()?;
    let mut server = ServerConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_client_cert_verifier(members)
        .with_single_cert(chain.clone(), key.clone_key())?;
    let mut client = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_root_certificates(roots)
        .with_client_auth_cert(chain, key)?;
    server.alpn_protocols = vec![b"h2".into()];
    client.alpn_protocols = vec![b"h2".into()];
    Ok(Loaded { acceptor: Arc::new(server).into(), connector: Arc::new(client).into() })
}
