//! The hosts and folders that Vitrine may fetch from for a shop.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::secret::Secret;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FetchSettings {
    /// Hosts such as `shop.example`, `*.shop.example` or `shop.example:8443`. An entry without a port allows
    /// only the scheme's default port.
    pub hosts: Vec<String>,
    /// The rate limit, which applies to each host separately.
    pub requests_per_second: f64,
    /// The folders within which an admin may set up a feed.
    pub folders: Vec<PathBuf>,
    /// The secrets that an admin may name in a feed.
    #[serde(skip_serializing)]
    pub secrets: BTreeMap<String, Secret>,
}

impl Default for FetchSettings {
    fn default() -> Self {
        Self { hosts: Vec::new(), requests_per_second: 2.0, folders: Vec::new(), secrets: BTreeMap::new() }
    }
}

impl FetchSettings {
    pub fn check(&self) -> Result<()> {
        if !(0.001..=1_000.0).contains(&self.requests_per_second) {
            return Err(Error::invalid("fetch.requests_per_second must be from 0.001 to 1000"));
        }
        let is_valid = |entry: &&String| {
            let name = split(entry).0;
            let name = name.strip_prefix("*.").unwrap_or(name);
            let extra: &[u8] = if name.starts_with('[') { b"[]:." } else { b".-_" };
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || extra.contains(&byte))
        };
        match self.hosts.iter().find(|entry| !is_valid(entry)) {
            Some(entry) => Err(Error::invalid(format!(
                "fetch.hosts: {entry:?} is not like shop.example, *.shop.example or shop.example:8443"
            ))),
            None => Ok(()),
        }
    }

    /// Returns whether the host and port are listed. `default_port` is the default of the URL's scheme.
    pub fn lists(&self, host: &str, port: u16, default_port: u16) -> bool {
        self.hosts.iter().any(|entry| {
            let (name, listed_port) = split(entry);
            let compared = match name.strip_prefix('*') {
                Some(suffix) => host.get(host.len().saturating_sub(suffix.len())..).zip(Some(suffix)),
                None => Some((host, name)),
            };
            port == listed_port.unwrap_or(default_port)
                && compared.is_some_and(|(found, listed)| found.eq_ignore_ascii_case(listed))
        })
    }
}

fn split(entry: &str) -> (&str, Option<u16>) {
    let with_port = entry.rsplit_once(':').and_then(|(name, port)| Some((name, Some(port.parse().ok()?))));
    with_port.unwrap_or((entry, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(hosts: &[&str]) -> FetchSettings {
        FetchSettings { hosts: hosts.iter().map(|&host| host.into()).collect(), ..FetchSettings::default() }
    }

    #[test]
    fn a_host_is_listed_by_name_or_wildcard_and_by_port() {
        let settings = listing(&["Shop.example", "*.cdn.example", "[::1]:8443"]);
        assert_eq!(settings.check(), Ok(()));
        for (host, port, is_listed) in [
            ("shop.example", 443, true),
            ("shop.example", 8443, false),
            ("www.shop.example", 443, false),
            ("shop.example.other.example", 443, false),
            ("a.b.cdn.example", 443, true),
            ("cdn.example", 443, false),
            ("mycdn.example", 443, false),
            ("[::1]", 8443, true),
            ("[::1]", 443, false),
        ] {
            assert_eq!(settings.lists(host, port, 443), is_listed, "{host}:{port}");
        }
    }

    #[test]
    fn what_is_not_a_host_is_refused() {
        for entry in
            ["*", "", "https://shop.example", "shop.example/feeds", "shop.example:http", "*shop.example"]
        {
            assert!(listing(&[entry]).check().is_err(), "{entry}");
        }
    }
}
