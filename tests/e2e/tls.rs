//! TLS on the listeners.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::authority::Authority;
use crate::harness::{Folder, Listener, Server, catalog_csv, eventually, succeeded, vitrine};

type Stream = StreamOwned<ClientConnection, TcpStream>;

fn serve(folder: &Folder) -> Command {
    let mut command = vitrine();
    command.arg("serve").arg("--data").arg(folder.path("data"));
    command.env("VITRINE__SERVER__TLS__CERTIFICATE", folder.path("tls/tls.crt"));
    command.env("VITRINE__SERVER__TLS__KEY", folder.path("tls/tls.key"));
    command
}

/// Returns `None` unless the listener's certificate comes from the authority in `ca`.
fn handshake(listener: &Listener, ca: &Path, protocols: &[&str]) -> Option<Stream> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(ca).unwrap()).unwrap();
    let builder = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    let mut config = builder.with_root_certificates(roots).with_no_client_auth();
    config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().into()).collect();
    let mut connection = ClientConnection::new(Arc::new(config), "127.0.0.1".try_into().unwrap()).unwrap();
    let mut socket = TcpStream::connect(listener.url.trim_start_matches("http://")).unwrap();
    connection.complete_io(&mut socket).ok().map(|_| StreamOwned::new(connection, socket))
}

#[test]
fn both_listeners_speak_only_tls_and_take_up_a_new_certificate() {
    let (folder, old, new) = (Folder::new(), Authority::new("old"), Authority::new("new"));
    let (old_ca, new_ca) = (old.issue(&folder.path("old"), &old).ca, new.issue(&folder.path("new"), &new).ca);
    let files = old.issue(&folder.path("tls"), &old);
    let server = Server::start(&mut serve(&folder));
    for listener in [&server.storefront, &server.admin] {
        let stream = handshake(listener, &old_ca, &["http/1.1", "h2"]).unwrap();
        assert_eq!(stream.conn.alpn_protocol(), Some(&b"h2"[..]));
        let (mut stream, mut answer) = (handshake(listener, &old_ca, &["http/1.1"]).unwrap(), [0; 12]);
        stream.write_all(b"GET /v1/home HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
        stream.read_exact(&mut answer).unwrap();
        assert_eq!(&answer, b"HTTP/1.1 200");
        assert_eq!(listener.send("GET", "/v1/home", None).0, 0);
    }
    let import = |ca: &Path| {
        let mut command = vitrine();
        command.args(["import", "catalog", "--to", &server.admin.url.replace("http", "https")]);
        command.arg(folder.write("catalog.csv", catalog_csv(3))).env("SSL_CERT_FILE", ca).output().unwrap()
    };
    succeeded(import(&old_ca));
    assert!(String::from_utf8_lossy(&import(&new_ca).stderr).contains("certificate"));

    // Halfway through a renewal, the key is not the certificate's.
    fs::copy(folder.path("new/tls.key"), &files.key).unwrap();
    eventually("a warning", || server.log().contains("server.tls cannot be used").then_some(()));
    assert!(handshake(&server.storefront, &old_ca, &[]).is_some());
    fs::copy(folder.path("new/tls.crt"), &files.certificate).unwrap();
    for listener in [&server.storefront, &server.admin] {
        eventually("the new certificate", || handshake(listener, &new_ca, &[]));
    }
}

#[test]
fn a_server_without_its_certificate_does_not_start() {
    let output =
        serve(&Folder::new()).args(["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"]).output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("tls.crt"));
}
