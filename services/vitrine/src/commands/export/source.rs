//! Where an export's pages come from: a running server, or a data folder.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use vitrine_api::Deadline;
use vitrine_api::export::{ColumnType, ExportPage, ExportQuery, Row, cell};
use vitrine_domain::ShopId;
use vitrine_domain::time::HOUR;
use vitrine_gateway::convert::page_token;
use vitrine_log::is_data_folder;
use vitrine_proto::v1 as pb;
use vitrine_runtime::Tasks;

use super::Arguments;
use crate::admin_client::AdminClient;
use crate::commands::target::connect;
use crate::config::Config;
use crate::node::Node;

#[derive(Debug, clap::Args)]
pub struct Origin {
    /// The data folder of a stopped server [default: vitrine-data]
    #[arg(long, value_name = "DIR", conflicts_with = "to")]
    data: Option<PathBuf>,

    /// A running server's admin listener. The key comes from VITRINE_KEY
    #[arg(long, value_name = "URL")]
    to: Option<String>,

    #[arg(long, default_value = "default")]
    pub shop: ShopId,
}

pub enum Source {
    Server(AdminClient),
    Folder(Box<Node>),
}

pub struct Page {
    pub columns: Vec<(String, ColumnType)>,
    pub rows: Vec<Row>,
    pub token: String,
    pub is_last: bool,
}

impl Origin {
    pub async fn open(&self, mut config: Config) -> Result<Source> {
        if let Some(url) = &self.to {
            return Ok(Source::Server(connect(url).await?));
        }
        ensure!(config.kafka.is_none(), "to read from a mesh, use --to with a composer's admin listener");
        config.storage.data = self.data.clone().unwrap_or(config.storage.data);
        let data = &config.storage.data;
        ensure!(is_data_folder(data)?, "{} is not a data folder", data.display());
        Ok(Source::Folder(Node::start(&config, Tasks::default()).await?.into()))
    }
}

impl Source {
    pub async fn page(
        &self,
        Arguments { table, origin: Origin { shop, .. }, from, until, market, .. }: &Arguments,
        token: String,
    ) -> Result<Page> {
        match self {
            Self::Server(client) => {
                let request = pb::ExportTableRequest {
                    shop: shop.to_string(),
                    table: table.name().into(),
                    from: cell(*from),
                    to: cell(*until),
                    page_token: token,
                    market: market.clone(),
                };
                read_page(client.export(request).await?)
            }
            Self::Folder(node) => {
                let cursor = page_token::read_export(&token, *table)?;
                let query =
                    ExportQuery { table: *table, from: *from, to: *until, cursor, market: market.clone() };
                let ExportPage { rows, cursor, is_last } =
                    node.services.export(shop, query, Deadline::after(HOUR)).await?;
                let columns = table.columns(true).iter().map(|(name, it)| ((*name).into(), *it)).collect();
                Ok(Page { columns, rows, token: page_token::write_export(*table, &cursor), is_last })
            }
        }
    }

    pub async fn close(self) {
        if let Self::Folder(node) = self {
            node.stop().await;
        }
    }
}

fn read_page(page: pb::ExportTableResponse) -> Result<Page> {
    let column = |pb::ExportColumn { name, r#type }| {
        let known = ColumnType::ALL.into_iter().find(|it| it.name() == r#type);
        Ok((name, known.context("the server has a type of column that needs a later release")?))
    };
    Ok(Page {
        columns: page.columns.into_iter().map(column).collect::<Result<_>>()?,
        rows: page.rows.into_iter().map(|pb::ExportRow { cells }| Row { cells }).collect(),
        is_last: page.next_page_token.is_empty(),
        token: page.next_page_token + &page.resume_token,
    })
}
