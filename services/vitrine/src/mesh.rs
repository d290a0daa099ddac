//! The roles of a mesh, and where each is found.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Result, ensure};
use serde::Deserialize;
use vitrine_domain::ShopId;
use vitrine_runtime::MutualTlsSettings;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Composer,
    Profile,
    Cards,
    Ranking,
    Ingest,
    Harvester,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Composer => "composer",
            Self::Profile => "profile",
            Self::Cards => "cards",
            Self::Ranking => "ranking",
            Self::Ingest => "ingest",
            Self::Harvester => "harvester",
        }
    }

    fn calls(self) -> &'static [Self] {
        match self {
            Self::Composer => &[Self::Profile, Self::Cards, Self::Ranking, Self::Ingest, Self::Harvester],
            Self::Harvester => &[Self::Cards, Self::Ranking, Self::Ingest],
            Self::Cards => &[Self::Ranking],
            Self::Ranking => &[Self::Profile],
            Self::Ingest => &[Self::Harvester],
            Self::Profile => &[],
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The list is empty for a process that does everything itself.
    pub roles: Vec<Role>,
    /// The shops of this replica's group, which it prepares and publishes. Empty means every shop.
    pub shops: Vec<ShopId>,
    pub listen: SocketAddr,
    pub max_in_flight: u32,
    pub peers: BTreeMap<Role, Vec<String>>,
    pub tls: Option<MutualTlsSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        let listen = (Ipv4Addr::LOCALHOST, 8082).into();
        Self {
            roles: Vec::new(),
            shops: Vec::new(),
            listen,
            max_in_flight: 4_096,
            peers: BTreeMap::new(),
            tls: None,
        }
    }
}

impl Settings {
    pub fn runs(&self, role: Role) -> bool {
        self.roles.is_empty() || self.roles.contains(&role)
    }

    /// Whether other processes call this one. They call every role but the composer.
    pub fn is_called(&self) -> bool {
        self.roles.iter().any(|role| *role != Role::Composer)
    }

    pub fn check(&self) -> Result<()> {
        ensure!(self.max_in_flight > 0, "mesh.max_in_flight must be more than 0");
        for (role, names) in &self.peers {
            for name in names {
                let port = name.rsplit_once(':').filter(|(host, _)| !host.is_empty() && !host.contains('/'));
                let is_valid = port.is_some_and(|(_, port)| port.parse::<u16>().is_ok());
                ensure!(is_valid, "mesh.peers.{}: {name:?} is not host:port", role.name());
            }
        }
        // A mesh that fetches nothing needs no harvester.
        let is_needed = |role: &&Role| !self.runs(**role) && **role != Role::Harvester;
        for role in self.roles.iter().flat_map(|role| role.calls()).filter(is_needed) {
            let name = role.name();
            ensure!(
                !self.names(*role).is_empty(),
                "this process calls {name}, so it needs mesh.peers.{name}"
            );
        }
        Ok(())
    }

    /// Returns the addresses of `role`, or none unless this process calls it over the network.
    pub fn called_peers(&self, role: Role) -> &[String] {
        let is_needed = !self.runs(role) && self.roles.iter().any(|own| own.calls().contains(&role));
        if is_needed { self.names(role) } else { &[] }
    }

    fn names(&self, role: Role) -> &[String] {
        self.peers.get(&role).map_or(&[], Vec::as_slice)
    }
}
