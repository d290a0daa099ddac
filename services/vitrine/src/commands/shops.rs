//! `vitrine shops`.

use anyhow::{Result, ensure};
use clap::builder::{NonEmptyStringValueParser, TypedValueParser};
use vitrine_domain::ShopId;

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
    /// Print each shop's name
    List,
    /// Create an empty shop
    Create {
        #[arg(value_parser = named())]
        shop: ShopId,
    },
    /// Delete a shop with its catalogue, profiles, counts and keys
    Delete {
        #[arg(value_parser = named())]
        shop: ShopId,

        /// Confirm that this cannot be undone
        #[arg(long)]
        yes: bool,
    },
}

/// An unset shell variable must not stand for the default shop.
fn named() -> impl TypedValueParser<Value = ShopId> {
    NonEmptyStringValueParser::new().try_map(ShopId::try_from)
}

pub async fn run(Arguments { action, target }: Arguments, config: Config) -> Result<()> {
    match action {
        Action::List => target.open(config).await?.shops().await?.iter().for_each(|shop| println!("{shop}")),
        Action::Create { shop } => target.open_or_create(config).await?.create_shop(&shop).await?,
        Action::Delete { shop, yes } => {
            ensure!(yes, "this deletes all the data of \"{shop}\" for good; add --yes to go on");
            target.open(config).await?.delete_shop(&shop).await?;
        }
    }
    Ok(())
}
