//! Where a caller without a key is calling from.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A client's network: its IPv4 address, or the /64 of its IPv6 address, since one customer gets a whole /64.
/// It is a keyed hash, so passing it on gives no address away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source(pub u64);

impl Source {
    pub fn of(client: IpAddr, key: u64) -> Self {
        Self(match client.to_canonical() {
            IpAddr::V4(address) => xxh3_64_with_seed(&address.octets(), key),
            IpAddr::V6(address) => xxh3_64_with_seed(&address.octets()[..8], key),
        })
    }
}

/// How many views, adds, orders and clicks of one product or card count in rankings, for a source and a day.
pub const RANKED_PER_SOURCE: u8 = 2;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_an_ipv4_address_or_an_ipv6_network() {
        let source = |address: &str| Source::of(address.parse().unwrap(), 7);
        assert_eq!(source("192.0.2.1"), source("::ffff:192.0.2.1"));
        assert_ne!(source("192.0.2.1"), source("192.0.2.2"));
        assert_eq!(source("2001:db8:0:1::1"), source("2001:db8:0:1:ffff::2"));
        assert_ne!(source("2001:db8:0:1::1"), source("2001:db8:0:2::1"));
    }
}
