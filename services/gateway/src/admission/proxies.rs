//! Finds the client behind trusted proxies.

use std::net::{IpAddr, SocketAddr};

use http::HeaderMap;
use ipnet::IpNet;
use vitrine_domain::{Error, Result};

use crate::forwarding::Forwarding;

pub struct Proxies(Vec<IpNet>);

impl Proxies {
    pub fn new(ranges: &[String]) -> Result<Self> {
        let range = |text: &String| {
            text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).map_err(|_| {
                Error::invalid(format!(
                    "trusted_proxies: {text:?} is not an address, or a range such as 10.0.0.0/8"
                ))
            })
        };
        ranges.iter().map(range).collect::<Result<_>>().map(Self)
    }

    /// Each proxy appends the address that it was called from. Anything before the last untrusted address was
    /// written by that client, and is ignored.
    pub fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        self.believed(peer, headers).last().unwrap_or(peer)
    }

    pub fn forwarding(&self, peer: IpAddr, headers: &HeaderMap) -> Forwarding {
        Forwarding { named: hops(headers).count(), believed: self.believed(peer, headers).count() }
    }

    /// Gives the addresses that trusted proxies have written, nearest first.
    fn believed(&self, peer: IpAddr, headers: &HeaderMap) -> impl Iterator<Item = IpAddr> {
        hops(headers).scan(peer, |writer, hop| {
            *writer = self.is_trusted(*writer).then(|| address(hop))??;
            Some(*writer)
        })
    }

    pub fn is_trusted(&self, address: IpAddr) -> bool {
        self.0.iter().any(|range| range.contains(&address.to_canonical()))
    }
}

fn hops(headers: &HeaderMap) -> impl Iterator<Item = &[u8]> {
    let lists = headers.get_all("x-forwarded-for").iter().rev();
    lists.flat_map(|list| list.as_bytes().rsplit(|byte| *byte == b','))
}

/// Parses one entry of `X-Forwarded-For`, to which some proxies add the port.
fn address(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|socket| socket.ip())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;

    #[test]
    fn only_a_trusted_proxy_can_name_the_client() {
        let proxies = Proxies::new(&Settings::default().trusted_proxies).unwrap();
        for (peer, forwarded, client) in [
            ("127.0.0.1", &[][..], "127.0.0.1"),
            ("192.0.2.1", &["198.51.100.1"], "192.0.2.1"),
            ("::ffff:10.0.0.1", &["198.51.100.1"], "198.51.100.1"),
            ("::1", &["198.51.100.1, 192.0.2.1,172.16.0.1"], "192.0.2.1"),
            ("192.168.0.1", &["198.51.100.1", "[2001:db8::1]:443", "fd00::1"], "2001:db8::1"),
            ("10.0.0.1", &["é, 192.0.2.1:5000"], "192.0.2.1"),
            ("10.0.0.1", &["198.51.100.1, unknown"], "10.0.0.1"),
        ] {
            let header =
                |list: &&str| ("x-forwarded-for".parse().unwrap(), list.as_bytes().try_into().unwrap());
            let headers = forwarded.iter().map(header).collect();
            assert_eq!(proxies.client(peer.parse().unwrap(), &headers).to_string(), client, "{forwarded:?}");
        }
    }

    #[test]
    fn a_proxy_is_an_address_or_a_range() {
        assert!(Proxies::new(&["192.0.2.1".into(), "2001:db8::/32".into()]).is_ok());
        assert!(Proxies::new(&["proxy.example".into()]).is_err());
    }
}
