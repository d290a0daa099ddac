//! What an operator can set.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::time::Duration;

use serde::Deserialize;
use vitrine_domain::ShopId;
use vitrine_runtime::Secret;

use crate::sign_in::OidcSettings;
use crate::tls::TlsSettings;

/// Loopback and private addresses.
const LOCAL_RANGES: [&str; 6] =
    ["127.0.0.0/8", "::1", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"];

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub listen: SocketAddr,
    pub admin_listen: SocketAddr,
    /// If this is set, both listeners speak only TLS.
    pub tls: Option<TlsSettings>,
    /// The sites whose scripts may call the storefront, or `*` for all.
    pub allowed_origins: Vec<String>,
    /// The lists that shops have in its place, which come from the shops' own settings.
    #[serde(skip)]
    pub shop_origins: BTreeMap<ShopId, Vec<String>>,
    /// The addresses and ranges whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<String>,
    /// The rate of events' items that one source may send without a key.
    pub source_items_per_second: NonZeroU32,
    /// The rate of bytes of events that one source may send without a key.
    pub source_bytes_per_second: NonZeroU32,
    /// The memory budget of all requests without a key that are unfinished or waiting.
    pub request_memory_mib: NonZeroU32,
    /// The names that the admin listener answers to, besides `localhost` and IP addresses.
    pub admin_hosts: Vec<String>,
    /// Admin keys for all shops, each under a name of the operator's choosing.
    pub keys: BTreeMap<String, Secret>,
    /// If this is set, people can sign in to the console at an OpenID Connect provider.
    pub oidc: Option<OidcSettings>,
    /// What each shop signs its user tokens with.
    pub user_token_secrets: BTreeMap<ShopId, Secret>,
    /// What Shopify signs each shop's webhooks with.
    pub shopify_secrets: BTreeMap<ShopId, Secret>,
    /// The deadline of a call that brings none.
    #[serde(with = "humantime_serde")]
    pub call_timeout: Duration,
    /// How long a connection may take to send a request's headers. It also closes idle
    /// connections, so it should exceed a load balancer's idle timeout.
    #[serde(with = "humantime_serde")]
    pub header_timeout: Duration,
    /// How long a client may take to read a reply, or one message of a stream.
    #[serde(with = "humantime_serde")]
    pub reply_timeout: Duration,
    /// The limit on the storefront's connections.
    pub max_connections: NonZeroU32,
    pub max_admin_connections: NonZeroU32,
    /// The limit on the calls in flight to any one service. More are refused at once.
    pub max_in_flight: NonZeroU32,
    /// How long a server that is told to stop goes on answering, while it reports that it is not ready.
    #[serde(with = "humantime_serde")]
    pub drain_pause: Duration,
    /// How long calls in flight get to finish at shutdown.
    #[serde(with = "humantime_serde")]
    pub drain_timeout: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8080).into(),
            admin_listen: (Ipv4Addr::LOCALHOST, 8081).into(),
            tls: None,
            allowed_origins: Vec::new(),
            shop_origins: BTreeMap::new(),
            trusted_proxies: LOCAL_RANGES.map(String::from).into(),
            source_items_per_second: const { NonZeroU32::new(2_000).unwrap() },
            source_bytes_per_second: const { NonZeroU32::new(256 << 10).unwrap() },
            request_memory_mib: const { NonZeroU32::new(64).unwrap() },
            admin_hosts: Vec::new(),
            keys: BTreeMap::new(),
            oidc: None,
            user_token_secrets: BTreeMap::new(),
            shopify_secrets: BTreeMap::new(),
            call_timeout: Duration::from_secs(30),
            header_timeout: Duration::from_secs(75),
            reply_timeout: Duration::from_secs(60),
            max_connections: const { NonZeroU32::new(10_000).unwrap() },
            max_admin_connections: const { NonZeroU32::new(2_000).unwrap() },
            max_in_flight: const { NonZeroU32::new(4_096).unwrap() },
            drain_pause: Duration::ZERO,
            drain_timeout: Duration::from_secs(10),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};
    use vitrine_runtime::ReadSecret;

    use super::*;

    #[test]
    fn a_secret_is_a_value_or_a_file_and_is_never_printed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "a-secret-from-a-file\n").unwrap();
        let keys = json!({"a": "a-secret-given-inline", "b": {"file": file.path()}});
        let settings: Settings = from_value(json!({"keys": keys})).unwrap();
        let read: Vec<_> = settings.keys.values().map(|key| key.read_key("key").unwrap()).collect();
        assert_eq!(read, ["a-secret-given-inline", "a-secret-from-a-file"]);
        assert!(!format!("{settings:?}").contains("a-secret"));
    }

    #[test]
    fn short_secrets_and_unknown_settings_are_refused() {
        assert!(Secret::Value("short".into()).read_key("keys.a").unwrap_err().message.contains("keys.a"));
        assert!(from_value::<Settings>(json!({"lisen": ""})).unwrap_err().to_string().contains("lisen"));
    }
}
