//! `vitrine import`.

use std::path::PathBuf;

use anyhow::Result;
use async_trait::async_trait;
use vitrine_api::Outcome;
use vitrine_api::cards::ProductIdPage;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::{Currency, ShopId, Time};
use vitrine_harvester::{Destination, Kind, Local, Options, Report, Spool};
use vitrine_runtime::Tasks;

use crate::admin_client::AdminClient;
use crate::config::Config;
use crate::node::Node;

#[derive(Debug, clap::Subcommand)]
pub enum Arguments {
    /// Add or update products
    Catalog(Import),
    /// Add views, carts and purchases
    Events(Import),
    /// Set shoppers' traits, such as a tier or segments
    #[command(mut_args = hide_unless_for_traits)]
    Traits {
        #[command(flatten)]
        import: Import,

        /// The columns whose cells are lists, with commas, semicolons or bars between their values
        #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
        lists: Vec<String>,
    },
}

/// A trait is kept as it is written, so the options for prices, times and products do not bear on it.
fn hide_unless_for_traits(argument: clap::Arg) -> clap::Arg {
    let for_traits = ["files", "data", "to", "shop", "dry_run", "map", "encoding", "short_rows", "lists"];
    let is_hidden = !for_traits.contains(&argument.get_id().as_str());
    argument.hide(is_hidden)
}

enum Content {
    Feed(Kind),
    Traits { lists: Vec<String> },
}

#[derive(Debug, clap::Args)]
pub struct Import {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The data folder to import into [default: vitrine-data]
    #[arg(long, value_name = "DIR", conflicts_with = "to")]
    data: Option<PathBuf>,

    /// A running server's admin listener to import into. The key comes from VITRINE_KEY
    #[arg(long, value_name = "URL")]
    to: Option<String>,

    #[arg(long, default_value = "default")]
    shop: ShopId,

    #[command(flatten)]
    options: Options,
}

pub async fn run(arguments: Arguments, mut config: Config) -> Result<()> {
    let (content, Import { files, data, to, shop, options }) = match arguments {
        Arguments::Catalog(import) => (Content::Feed(Kind::Catalog), import),
        Arguments::Events(import) => (Content::Feed(Kind::Events), import),
        Arguments::Traits { import, lists } => (Content::Traits { lists }, import),
    };
    let remote = match to.filter(|_| !options.dry_run) {
        Some(url) => Some(super::target::connect(&url).await?),
        None => None,
    };
    let spool = match content {
        Content::Feed(kind) => Spool::read(kind, &files, &options, &std::env::temp_dir())?,
        Content::Traits { lists } => Spool::read_traits(&files, &options, &lists, &std::env::temp_dir())?,
    };
    if options.dry_run {
        let report = spool.print(std::io::stdout().lock())?;
        eprintln!("{report}");
        return succeed_or_fail(&report);
    }
    let report = if let Some(client) = remote {
        spool.send(&Remote { client, shop }).await
    } else {
        anyhow::ensure!(
            config.kafka.is_none(),
            "to import into a mesh, use --to with a composer's admin listener"
        );
        config.storage.data = data.unwrap_or(config.storage.data);
        let node = Node::start(&config, Tasks::default()).await?;
        let report = spool.send(&Local::new(&node.services, shop)).await;
        node.catch_up_and_stop().await?;
        report
    }?;
    println!("{report}");
    succeed_or_fail(&report)
}

fn succeed_or_fail(report: &Report) -> Result<()> {
    report.failure().map_or(Ok(()), |failure| Err(anyhow::anyhow!(failure)))
}

struct Remote {
    client: AdminClient,
    shop: ShopId,
}

#[async_trait]
impl Destination for Remote {
    async fn currency(&self) -> vitrine_domain::Result<Option<Currency>> {
        self.client.currency(&self.shop).await
    }

    async fn product_ids(&self, page_token: &str) -> vitrine_domain::Result<ProductIdPage> {
        self.client.product_ids(&self.shop, page_token).await
    }

    async fn unpublish(&self, variant_ids: Vec<String>) -> vitrine_domain::Result<Outcome> {
        self.client.unpublish(&self.shop, variant_ids).await
    }

    async fn upsert(&self, rows: Vec<CatalogRow>, observed_at: Time) -> vitrine_domain::Result<Outcome> {
        self.client.upsert(&self.shop, rows, observed_at).await
    }

    async fn record(&self, events: Vec<Event>) -> vitrine_domain::Result<Outcome> {
        self.client.import_events(&self.shop, events).await
    }

    async fn write_traits(&self, updates: Vec<TraitUpdate>) -> vitrine_domain::Result<Outcome> {
        self.client.import_traits(&self.shop, updates).await
    }

    async fn settle(&self) -> vitrine_domain::Result<()> {
        self.client.settle(&self.shop).await
    }
}
