//! `vitrine picks`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use vitrine_api::Deadline;
use vitrine_api::export::ColumnType::{self, Boolean, Decimal, Integer, Text};
use vitrine_api::export::{Row, cell};
use vitrine_domain::page::picks::USUAL_PICKS;
use vitrine_domain::time::HOUR;
use vitrine_domain::{Amount, ShopId, ShopperId, limits};
use vitrine_gateway::convert::picks::{read_request, response};
use vitrine_proto::v1 as pb;

use super::draft::Draft;
use super::export::{Origin, Source, TableWriter, format_of};
use crate::config::Config;

const COLUMNS: [(&str, ColumnType); 14] = [
    ("shopper", Text),
    ("user_id", Text),
    ("visitor_id", Text),
    ("is_user", Boolean),
    ("personalized", Boolean),
    ("position", Integer),
    ("product_id", Text),
    ("title", Text),
    ("brand", Text),
    ("url", Text),
    ("image_url", Text),
    ("price", Decimal),
    ("regular_price", Decimal),
    ("currency", Text),
];

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("recipients").required(true))]
pub struct Arguments {
    /// The file to create, with a row for each pick. Its extension gives the format: .csv, .jsonl or .parquet
    file: PathBuf,

    /// The name that reports credit the links to, as campaign:NAME
    #[arg(long, value_name = "NAME")]
    campaign: String,

    /// A file with a column user_id, email or visitor_id
    #[arg(long, value_name = "FILE", group = "recipients")]
    shoppers: Option<PathBuf>,

    /// Pick for every shopper, each under their pseudonym
    #[arg(long, group = "recipients")]
    all: bool,

    /// Products for each shopper
    #[arg(long, default_value_t = USUAL_PICKS as u32, value_parser = clap::value_parser!(u32).range(1..=limits::SLOTS as i64))]
    count: u32,

    /// The market whose prices and stock apply [default: the shop's own]
    #[arg(long, value_name = "NAME")]
    market: Option<String>,

    /// Which products may be picked, such as '{"excludePurchased": true}'
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<pb::ListFilter>(text))]
    filter: Option<pb::ListFilter>,

    /// The language of titles [default: the market's or the shop's]
    #[arg(long)]
    locale: Option<String>,

    #[command(flatten)]
    origin: Origin,
}

/// The file appears only when it is whole, and only its owner can read it.
pub async fn run(arguments: Arguments, config: Config) -> Result<()> {
    let file = &arguments.file;
    let new_writer = format_of(file)?;
    ensure!(!file.exists(), "{} exists, and picks replace no file", file.display());
    let named = arguments.shoppers.clone().map(read_recipients).transpose()?.unwrap_or_default();
    let unwritable = || format!("cannot write {}", file.display());
    let draft = Draft::beside(file).with_context(unwritable)?;
    let mut writer = new_writer(draft.file.reopen()?, &COLUMNS.map(|(name, kind)| (name.into(), kind)))?;

    let source = arguments.origin.open(config).await?;
    let written = write(&source, &arguments, &named, writer.as_mut()).await;
    source.close().await;
    let (picks, shoppers) = written?;
    writer.finish()?;
    draft.file.as_file().sync_all().with_context(unwritable)?;
    draft.file.persist_noclobber(file).with_context(unwritable)?;
    let plural = |count| if count == 1 { "" } else { "s" };
    println!(
        "Wrote {picks} pick{} for {shoppers} shopper{} to {}",
        plural(picks),
        plural(shoppers),
        file.display()
    );
    Ok(())
}

/// A shopper who is listed twice gets one set of picks.
fn read_recipients(file: PathBuf) -> Result<Vec<pb::Recipient>> {
    let (mut shoppers, report) = vitrine_harvester::read_shoppers(file.clone())?;
    ensure!(!shoppers.is_empty(), "{} names no shopper", file.display());
    if report.read > shoppers.len() as u64 {
        let nameless = report.read - shoppers.len() as u64;
        eprintln!("Warning: {} has no shopper in {nameless} of its {} rows", file.display(), report.read);
    }
    let mut seen = HashSet::new();
    shoppers.retain(|shopper| seen.insert(shopper.clone()));
    let recipient = |shopper| match shopper {
        ShopperId::User(user_id) => pb::Recipient { user_id, ..pb::Recipient::default() },
        visitor => pb::Recipient { visitor_id: visitor.as_str().into(), ..pb::Recipient::default() },
    };
    Ok(shoppers.into_iter().map(recipient).collect())
}

/// Writes a batch at a time, and returns the numbers of picks and of shoppers.
async fn write(
    source: &Source,
    arguments: &Arguments,
    named: &[pb::Recipient],
    writer: &mut dyn TableWriter,
) -> Result<(usize, usize)> {
    if let Source::Folder(node) = source {
        node.directory.shop(&arguments.origin.shop)?;
        node.services.settle(&arguments.origin.shop).await?;
    }
    let mut batches = named.chunks(limits::PICKS_PER_BATCH / arguments.count as usize);
    let mut page_token = String::new();
    let mut warned = HashSet::new();
    let mut picks = 0;
    let mut shoppers = 0;
    loop {
        let request = pb::ListPicksRequest {
            shop: arguments.origin.shop.to_string(),
            campaign: arguments.campaign.clone(),
            shoppers: batches.next().unwrap_or_default().into(),
            all_shoppers: arguments.all,
            page_token,
            count: arguments.count,
            market: arguments.market.clone().unwrap_or_default(),
            filter: arguments.filter.clone(),
            locale: arguments.locale.clone().unwrap_or_default(),
            ..pb::ListPicksRequest::default()
        };
        let answer = ask(source, &arguments.origin.shop, request).await?;
        let degraded =
            answer.degraded.iter().map(|leg| format!("some picks were made while {leg} was failing or late"));
        for warning in answer.warnings.into_iter().chain(degraded).filter(|it| warned.insert(it.clone())) {
            eprintln!("Warning: {warning}");
        }
        let rows = Vec::from_iter(answer.picks.iter().flat_map(rows));
        shoppers += answer.picks.len();
        picks += rows.len();
        writer.write(rows)?;
        page_token = answer.next_page_token;
        if page_token.is_empty() && batches.len() == 0 {
            return Ok((picks, shoppers));
        }
    }
}

async fn ask(source: &Source, shop: &ShopId, request: pb::ListPicksRequest) -> Result<pb::ListPicksResponse> {
    let node = match source {
        Source::Server(client) => return Ok(client.picks(request).await?),
        Source::Folder(node) => node,
    };
    let named = request.shoppers.clone();
    let request = read_request(shop.clone(), &*node.directory.shop(shop)?, request)?;
    let page = node.services.composer.call("picks", Deadline::after(HOUR), |it| it.picks(request)).await?;
    Ok(response(page, named))
}

fn rows(picks: &pb::ShopperPicks) -> impl Iterator<Item = Row> {
    picks.products.iter().zip(1u32..).map(|(product, position)| {
        let per_minor_unit = Amount::ONE.0 / Amount::ONE.minor_units(product.currency.parse().ok());
        let decimal = |minor_units: Option<i64>| cell(minor_units.map(|it| Amount(it * per_minor_unit)));
        Row::from([
            picks.shopper.clone(),
            picks.user_id.clone(),
            picks.visitor_id.clone(),
            picks.is_user.to_string(),
            picks.personalized.to_string(),
            position.to_string(),
            product.id.clone(),
            product.title.clone(),
            product.brand.clone(),
            product.url.clone(),
            product.image_url.clone(),
            decimal(product.price),
            decimal(product.regular_price),
            product.currency.clone(),
        ])
    })
}
