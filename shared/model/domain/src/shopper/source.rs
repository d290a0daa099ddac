//! Where a caller without a key is calling from.

use std::hash::BuildHasher;
use std::net::{IpAddr, Ipv6Addr};

use serde::{Deserialize, Serialize};

/// A client's network: its IPv4 address, or the /64 of its IPv6 address, since one customer gets a whole /64.
/// It is a keyed hash, so passing it on gives no address away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source(u64);

impl Source {
    pub fn of(client: IpAddr, key: &impl BuildHasher) -> Self {
        let network = match client.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        Self(key.hash_one(network))
    }
}

#[cfg(test)]
mod tests {
    use std::hash::RandomState;

    use super::*;

    #[test]
    fn a_source_is_an_ipv4_address_or_an_ipv6_network() {
        let key = RandomState::new();
        let source = |address: &str| Source::of(address.parse().unwrap(), &key);
        assert_eq!(source("192.0.2.1"), source("::ffff:192.0.2.1"));
        assert_ne!(source("192.0.2.1"), source("192.0.2.2"));
        assert_eq!(source("2001:db8:0:1::1"), source("2001:db8:0:1:ffff::2"));
        assert_ne!(source("2001:db8:0:1::1"), source("2001:db8:0:2::1"));
    }
}
