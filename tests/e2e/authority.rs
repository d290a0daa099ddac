//! Certificates for a mesh on loopback.

use std::fs;
use std::path::Path;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use vitrine_runtime::MutualTlsSettings;

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new(name: &str) -> Self {
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.distinguished_name.push(DnType::CommonName, name);
        Self(CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap())
    }

    /// Writes the certificate and key of a mesh member that trusts the authority `trusted`.
    pub fn issue(&self, folder: &Path, trusted: &Self) -> MutualTlsSettings {
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &self.0);
        fs::create_dir_all(folder).unwrap();
        let write =
            |name, pem: String| fs::write(folder.join(name), pem).map(|()| folder.join(name)).unwrap();
        MutualTlsSettings {
            certificate: write("tls.crt", certificate.unwrap().pem()),
            key: write("tls.key", key.serialize_pem()),
            ca: write("ca.crt", trusted.0.pem()),
        }
    }
}
