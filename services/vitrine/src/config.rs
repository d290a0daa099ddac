//! Settings, from a TOML file and the environment. `vitrine.toml` shows them all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use config::{Environment, File, FileFormat};
use serde::Deserialize;
use vitrine_domain::ShopId;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::time::days;

/// Settings that take a list, which the environment gives with commas.
const LISTS: [&str; 2] = ["server.allowed_origins", "server.admin_hosts"];

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub storage: Storage,
    pub server: vitrine_gateway::Settings,
    pub composer: vitrine_composer::Settings,
    pub cards: vitrine_cards::Settings,
    pub ranking: vitrine_ranking::Settings,
    pub telemetry: vitrine_telemetry::Settings,
    pub shops: BTreeMap<ShopId, ShopSettings>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Storage {
    pub data: PathBuf,
    #[serde(with = "humantime_serde")]
    pub event_retention: Duration,
}

impl Default for Storage {
    fn default() -> Self {
        // With a daily sweep, no raw event outlives 30 days.
        Self { data: "vitrine-data".into(), event_retention: days(28) }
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
        for key in LISTS {
            if let Ok(joined) = loaded.get_string(key) {
                let items: Vec<&str> =
                    joined.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
                loaded = config::Config::builder().add_source(loaded).set_override(key, items)?.build()?;
            }
        }
        let config: Self = loaded.try_deserialize().context("a setting is wrong")?;
        config.check().map(|()| config)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.ranking.refresh.is_zero(), "ranking.refresh must be more than 0");
        ensure!(!self.ranking.checkpoint.is_zero(), "ranking.checkpoint must be more than 0");
        self.shops
            .iter()
            .try_for_each(|(shop, settings)| settings.check().with_context(|| format!("shops.{shop}")))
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
    fn an_unknown_key_is_refused_by_name() {
        let error = load(&[("VITRINE__COMPOSER__DEADLIEN", "1s")]).unwrap_err();
        assert!(format!("{error:#}").contains("deadlien"), "{error:#}");
    }
}
