//! Feeds from an HTTPS server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use vitrine_runtime::MutualTlsSettings;

use super::{NOTHING, command, feeds, last_messages, run, sellable, serve};
use crate::authority::Authority;
use crate::harness::{Folder, catalog_csv};

/// A server that gives every request the same response, and keeps the requests' heads in lower case.
#[derive(Default)]
struct Site {
    answer: Mutex<String>,
    requests: Mutex<Vec<String>>,
}

impl Site {
    /// Starts listening, and returns the `host:port`.
    fn listen(self: Arc<Self>, files: &MutualTlsSettings) -> String {
        let certificates = vec![CertificateDer::from_pem_file(&files.certificate).unwrap()];
        let key = PrivateKeyDer::from_pem_file(&files.key).unwrap();
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let tls = Arc::new(
            ServerConfig::builder_with_provider(provider)
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(certificates, key)
                .unwrap(),
        );
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || {
            for socket in listener.incoming().take(20) {
                let mut stream =
                    StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket.unwrap());
                let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                self.requests.lock().unwrap().push(head.join("\n").to_lowercase());
                let _ = stream.write_all(self.answer.lock().unwrap().as_bytes());
            }
        });
        address
    }

    fn answer(&self, head: &str, body: &str) {
        let length = body.len();
        *self.answer.lock().unwrap() =
            format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}");
    }
}

#[test]
fn a_url_is_asked_conditionally_and_left_alone_while_it_asks_for_a_pause() {
    let (folder, site, authority) = (Folder::new(), Arc::new(Site::default()), Authority::new("site"));
    let files = authority.issue(&folder.path("tls"), &authority);
    let host = site.clone().listen(&files);
    site.answer("200 OK\r\netag: \"1\"", &catalog_csv(10));
    let settings = format!(
        "shops.default.fetch = {{ hosts = ['{host}'], requests_per_second = 100 }}\nshops.other = {{}}\n\
         feeds.other.f = {{ kind = 'catalog', source = 'https://{host}/other' }}\n\
         [feeds.default.f]\nkind = 'catalog'\nsource = 'https://{host}/hunter2.csv?key=hunter2'\n\
         headers.x-key = {{ env = 'FEED_KEY' }}\noptions.full = true"
    );
    let mut command = command(&folder, &settings);
    // The proxy variable names the site too, so a client that used it would send a plain CONNECT and fail.
    command
        .env("SSL_CERT_FILE", &files.ca)
        .env("FEED_KEY", "hunter2")
        .env("HTTPS_PROXY", format!("http://{host}"));
    command.env_remove("NO_PROXY").env_remove("no_proxy");
    let server = serve(command);
    assert_eq!(last_messages(&server), ["Imported 1 file: 10 rows stored, 0 skipped."]);

    let next = |head, body: &str| {
        site.answer(head, body);
        run(&server, "f")
    };
    assert_eq!(next("304 Not Modified", ""), NOTHING);
    assert_eq!(next("200 OK", &catalog_csv(10)), NOTHING);
    assert!(next("200 OK", &catalog_csv(2)).contains("lacks 8 of the 10"));
    assert_eq!(
        next("429 Too Many Requests\r\nretry-after: 600", ""),
        format!("{host} answered 429 Too Many Requests.")
    );
    assert!(next("200 OK", &catalog_csv(11)).contains("asked for a pause"));

    let requests = site.requests.lock().unwrap().clone();
    assert_eq!((requests.len(), sellable(&server)), (5, 10.into()));
    assert!(requests[1].contains("if-none-match: \"1\"") && requests[1].contains("x-key: hunter2"));
    let others = server.admin.get("/v1/feeds?shop=other").to_string();
    assert!(others.contains("not among the shop's fetch.hosts"), "{others}");
    let shown = format!("{:?}{}{}", feeds(&server), server.admin.get("/v1/feeds/runs"), server.log());
    assert!(!shown.contains("hunter2"), "{shown}");
}
