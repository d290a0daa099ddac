//! `vitrine keys`.

use std::time::Duration;

use anyhow::Result;
use humantime_serde::re::humantime::parse_duration;
use vitrine_domain::ShopId;
use vitrine_domain::shop::access::{DEFAULT_OVERLAP, IssuedKey, Key, Role, Scope};

use super::target::Target;
use crate::config::Config;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    target: Target,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Print each valid key's id, role, shop, time of issue, expiry and name
    List,
    /// Issue a key, and print its secret
    Issue {
        /// What the key is for
        name: String,

        /// admin, finance, merchandiser or service
        #[arg(long)]
        role: Role,

        /// The one shop that it is for
        #[arg(long, default_value = "default")]
        shop: ShopId,

        /// Make it a key for every shop
        #[arg(long, conflicts_with = "shop")]
        all_shops: bool,
    },
    /// Replace a key, and print the new one's secret
    Rotate {
        id: String,

        /// How long the old key goes on working [default: 24h]
        #[arg(long, value_parser = parse_duration, value_name = "DURATION")]
        overlap: Option<Duration>,
    },
    /// End a key at once
    Revoke { id: String },
}

pub async fn run(Arguments { action, target }: Arguments, config: Config) -> Result<()> {
    match action {
        Action::List => target.open(config).await?.keys().await?.iter().for_each(list),
        Action::Issue { name, role, shop, all_shops } => {
            let scope = if all_shops { Scope::AllShops } else { Scope::Shop(shop) };
            show(&target.open_or_create(config).await?.issue_key(&name, role, scope).await?);
        }
        Action::Rotate { id, overlap } => {
            show(&target.open(config).await?.rotate_key(&id, overlap.unwrap_or(DEFAULT_OVERLAP)).await?);
        }
        Action::Revoke { id } => target.open(config).await?.revoke_key(&id).await?,
    }
    Ok(())
}

fn list(Key { id, name, role, scope, created_at, expires_at }: &Key) {
    let shop = if let Scope::Shop(shop) = scope { shop.as_str() } else { "*" };
    let expiry = expires_at.map_or("-".into(), |time| time.to_string());
    println!("{id}\t{}\t{shop}\t{created_at}\t{expiry}\t{name}", role.name());
}

/// Only the secret goes to standard output, so that a script can take it.
fn show(IssuedKey { key, secret }: &IssuedKey) {
    eprintln!("The key's id is {}. Its secret is shown only now:", key.id);
    println!("{secret}");
}
