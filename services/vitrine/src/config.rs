//! Settings, from a TOML file and the environment. `vitrine.toml` shows them all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use config::{Environment, File, FileFormat};
use serde::Deserialize;
use vitrine_domain::ShopId;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::time::{MINUTE, days};

use crate::cluster;

/// Settings that take a list, which the environment gives with commas.
const LISTS: &[&str] = &[
    "server.allowed_origins",
    "server.admin_hosts",
    "server.trusted_proxies",
    "server.oidc.scopes",
    "mesh.roles",
    "mesh.shops",
    "mesh.peers.profile",
    "mesh.peers.cards",
    "mesh.peers.ranking",
    "mesh.peers.ingest",
    "mesh.peers.harvester",
];

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub storage: Storage,
    pub kafka: Option<cluster::KafkaSettings>,
    pub aerospike: Option<cluster::AerospikeSettings>,
    pub snapshots: SnapshotSettings,
    pub mesh: crate::mesh::Settings,
    pub server: vitrine_gateway::Settings,
    pub composer: vitrine_composer::Settings,
    pub cards: vitrine_cards::Settings,
    pub ranking: vitrine_ranking::Settings,
    pub telemetry: vitrine_telemetry::Settings,
    pub shops: BTreeMap<ShopId, ShopSettings>,
    pub feeds: vitrine_harvester::Schedule,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Storage {
    pub data: PathBuf,
    #[serde(with = "humantime_serde")]
    pub event_retention: Duration,
    /// Writes are refused while the disk has less than this free.
    pub reserve_mib: u32,
    /// This much of a shop's catalogue changes stays in memory before it is written to a segment.
    pub catalog_buffer_kib: u32,
}

impl Default for Storage {
    fn default() -> Self {
        // With a daily sweep, no raw event outlives 30 days.
        Self {
            data: "vitrine-data".into(),
            event_retention: days(28),
            reserve_mib: 256,
            catalog_buffer_kib: 8_192,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SnapshotSettings {
    /// The default is `snapshots` in the data folder.
    pub folder: Option<PathBuf>,
    pub bucket: Option<cluster::BucketSettings>,
    /// How often cards and ranking leave copies for a role that starts while they are down.
    #[serde(with = "humantime_serde")]
    pub publish: Duration,
}

impl Default for SnapshotSettings {
    fn default() -> Self {
        Self { folder: None, bucket: None, publish: MINUTE }
    }
}

impl Config {
    /// `VITRINE__SECTION__KEY` in `environment` overrides `key` under `[section]` in the file.
    pub fn load(file: Option<&Path>, environment: impl Iterator<Item = (String, String)>) -> Result<Self> {
        let mut sources = config::Config::builder();
        if let Some(file) = file {
            let text =
                std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
            sources = sources.add_source(File::from_str(&text, FileFormat::Toml));
        }
        let environment =
            Environment::with_prefix("VITRINE").separator("__").source(Some(environment.collect()));
        let mut loaded =
            sources.add_source(environment).build().context("the settings are not valid TOML")?;
        let shops = loaded.get_table("shops").unwrap_or_default().into_keys();
        let of_shops = shops.map(|shop| format!("shops.{shop}.allowed_origins"));
        for key in LISTS.iter().map(ToString::to_string).chain(of_shops) {
            if let Ok(joined) = loaded.get_string(&key) {
                let items: Vec<&str> =
                    joined.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
                loaded = config::Config::builder().add_source(loaded).set_override(key, items)?.build()?;
            }
        }
        let mut config: Self = loaded.try_deserialize().context("a setting is wrong")?;
        let origins =
            config.shops.iter().filter_map(|(shop, it)| Some((shop.clone(), it.allowed_origins.clone()?)));
        config.server.shop_origins = origins.collect();
        config.check().map(|()| config)
    }

    /// Drops the settings of a mesh, for a command that works on one data folder.
    pub fn leave_mesh(&mut self) {
        if self.kafka.is_some() {
            self.kafka = None;
            self.aerospike = None;
            self.snapshots = Default::default();
            self.mesh = Default::default();
        }
    }

    pub fn check(&self) -> Result<()> {
        let Self { kafka, aerospike, snapshots, mesh, .. } = self;
        ensure!(cluster::IS_BUILT || mesh.roles.is_empty(), cluster::HOW_TO_GET);
        ensure!(kafka.is_some() || mesh.roles.is_empty(), "roles share their logs, so they need [kafka]");
        ensure!(kafka.is_some() || aerospike.is_none(), "[aerospike] needs [kafka]");
        ensure!(
            snapshots.folder.is_none() || snapshots.bucket.is_none(),
            "snapshots go to a folder or to a bucket, not both"
        );
        ensure!(!snapshots.publish.is_zero(), "snapshots.publish must be more than 0");
        let is_shared = snapshots.folder.is_some() || snapshots.bucket.is_some();
        ensure!(
            is_shared || mesh.roles.is_empty(),
            "roles share their snapshots, so they need snapshots.folder or snapshots.bucket"
        );
        ensure!(self.storage.catalog_buffer_kib > 0, "storage.catalog_buffer_kib must be more than 0");
        mesh.check()?;
        ensure!(!self.ranking.refresh.is_zero(), "ranking.refresh must be more than 0");
        ensure!(!self.ranking.checkpoint.is_zero(), "ranking.checkpoint must be more than 0");
        self.ranking.engagement.check()?;
        for shop in self.feeds.keys().filter(|shop| **shop != ShopId::default()) {
            ensure!(self.shops.contains_key(shop), "feeds.{shop} needs a section [shops.{shop}]");
        }
        self.shops.iter().try_for_each(|(shop, settings)| {
            let checked = settings.check().and_then(|()| vitrine_collector::check(settings));
            checked.with_context(|| format!("shops.{shop}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(environment: &[(&str, &str)]) -> Result<Config> {
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../vitrine.toml");
        Config::load(Some(&sample), environment.iter().map(|(name, value)| ((*name).into(), (*value).into())))
    }

    #[test]
    fn the_sample_states_the_defaults() {
        let shops = BTreeMap::from([(ShopId::default(), ShopSettings::default())]);
        assert_eq!(load(&[]).unwrap(), Config { shops, ..Config::default() });
    }

    #[test]
    #[cfg_attr(not(feature = "cluster"), ignore = "it needs the cluster feature")]
    fn the_settings_of_each_deployment_load() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let every_role = "composer,profile,cards,ranking,ingest,harvester";
        for (folder, roles) in
            [("k8s/overlays/single", ""), ("k8s/overlays/mesh", every_role), ("deploy", every_role)]
        {
            for role in roles.split(',') {
                let environment = std::iter::once(("VITRINE__MESH__ROLES".into(), role.into()));
                let config =
                    Config::load(Some(&root.join(folder).join("vitrine.toml")), environment).unwrap();
                assert_eq!(config.kafka.is_some(), !role.is_empty(), "{folder}");
            }
        }
    }

    #[test]
    fn the_environment_overrides_the_file() {
        let config = load(&[
            ("VITRINE__CARDS__MAX_CARDS", "7"),
            ("VITRINE__SERVER__ALLOWED_ORIGINS", "https://a.example, https://b.example"),
            ("VITRINE__SHOPS__DEFAULT__TITLES__DE__DEALS", "Angebote"),
            ("VITRINE_SERVICE_PORT", "set by Kubernetes"),
        ]);
        let config = config.unwrap();
        assert_eq!((config.cards.max_cards, config.server.allowed_origins.len()), (7, 2));
        assert_eq!(config.shops[&ShopId::default()].titles["de"].len(), 1);
    }

    #[test]
    #[cfg_attr(not(feature = "cluster"), ignore = "it needs the cluster feature")]
    fn a_role_needs_kafka_and_the_peers_that_it_calls() {
        let mut environment = vec![("VITRINE__MESH__ROLES", "cards,ingest")];
        for (missing, fix) in [
            ("[kafka]", ("VITRINE__KAFKA__BROKERS", "kafka:9092")),
            ("snapshots.folder", ("VITRINE__SNAPSHOTS__FOLDER", "shared")),
            ("mesh.peers.ranking", ("VITRINE__MESH__PEERS__RANKING", "a:8082, b")),
            ("not host:port", ("VITRINE__MESH__PEERS__RANKING", "a:8082, [::1]:8082")),
        ] {
            let error = load(&environment).unwrap_err().to_string();
            assert!(error.contains(missing), "{error}");
            environment.push(fix);
        }
        assert_eq!(load(&environment).unwrap().mesh.peers[&crate::mesh::Role::Ranking].len(), 2);
    }

    #[test]
    fn an_unknown_key_is_refused_by_name() {
        let error = load(&[("VITRINE__COMPOSER__DEADLIEN", "1s")]).unwrap_err();
        assert!(format!("{error:#}").contains("deadlien"), "{error:#}");
    }
}
