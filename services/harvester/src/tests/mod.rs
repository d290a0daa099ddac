//! Tests whole imports of small files, into a destination that keeps what it is sent.

mod catalog;
mod cleaning;
mod documents;
mod events;
mod exports;
mod files;
mod full;
mod logs;
mod mappings;
mod merchant;
mod mutations;
mod platforms;
mod text;
mod values;
mod workbooks;

use std::path::PathBuf;
use std::sync::Mutex;

use async_trait::async_trait;
use clap::{Args, FromArgMatches};
use serde_json::Value;
use tempfile::TempDir;
use vitrine_api::Outcome;
use vitrine_api::cards::{ProductIdPage, ProductIds, VariantIds};
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::{Currency, Error, Result, Time};

use crate::{Destination, Kind, Options, Report, Spool};

/// Files named `a`, `b` and so on, and the options to read them with.
struct Import {
    kind: Kind,
    files: Vec<PathBuf>,
    options: Options,
    folder: TempDir,
}

impl Import {
    fn catalog(content: impl AsRef<[u8]>) -> Self {
        Self::empty(Kind::Catalog).and(content)
    }

    fn events(content: impl AsRef<[u8]>) -> Self {
        Self::empty(Kind::Events).and(content)
    }

    fn empty(kind: Kind) -> Self {
        Self { kind, files: Vec::new(), options: Options::default(), folder: TempDir::new().unwrap() }
    }

    fn and(mut self, content: impl AsRef<[u8]>) -> Self {
        let path = self.folder.path().join(char::from(b'a' + self.files.len() as u8).to_string());
        std::fs::write(&path, content).unwrap();
        self.files.push(path);
        self
    }

    fn with(mut self, arguments: &str) -> Self {
        let command = Options::augment_args(clap::Command::new("import").no_binary_name(true));
        let matches = command.try_get_matches_from(arguments.split_whitespace()).unwrap();
        self.options = Options::from_arg_matches(&matches).unwrap();
        self
    }

    fn spool(&self) -> Result<Spool> {
        Spool::read(self.kind, &self.files, &self.options, self.folder.path())
    }

    fn without_folder(&self, text: impl ToString) -> String {
        text.to_string()
            .replace(&format!("{}{}", self.folder.path().display(), std::path::MAIN_SEPARATOR), "")
    }

    fn error(&self) -> String {
        self.without_folder(self.spool().err().expect("the import is refused"))
    }

    fn dry_run(&self) -> (String, Report) {
        let mut output = Vec::new();
        let options = Options { dry_run: true, ..self.options.clone() };
        let spool = Spool::read(self.kind, &self.files, &options, self.folder.path());
        let report = spool.unwrap().print(&mut output).unwrap();
        assert_eq!(report.read, report.stored + report.skipped);
        (String::from_utf8(output).unwrap(), report)
    }

    fn printed(&self) -> String {
        self.dry_run().0
    }

    fn report(&self) -> String {
        self.without_folder(self.dry_run().1)
    }

    fn column(&self, name: &str) -> Vec<String> {
        let value = |line| serde_json::from_str::<Value>(line).unwrap()[name].to_string().replace('"', "");
        self.printed().lines().map(value).collect()
    }

    async fn sent(&self) -> (Received, String) {
        let shop = Shop::default();
        let report = self.send_to(&shop).await.unwrap();
        (shop.0.into_inner().unwrap(), report)
    }

    async fn send_to(&self, shop: &Shop) -> Result<String> {
        let report = self.spool()?.send(shop).await?;
        assert_eq!(report.read, report.stored + report.skipped);
        Ok(self.without_folder(report))
    }

    /// Returns the named values of each record, with `|` between them.
    fn table(&self, names: &str) -> Vec<String> {
        let columns: Vec<_> = names.split(' ').map(|name| self.column(name)).collect();
        let row = |number: usize| {
            columns.iter().map(|column| column[number].replace("null", "")).collect::<Vec<_>>()
        };
        (0..columns[0].len()).map(|number| row(number).join("|")).collect()
    }
}

#[derive(Default)]
struct Received {
    rows: Vec<(Vec<CatalogRow>, Time)>,
    events: Vec<Vec<Event>>,
    unpublished: Vec<String>,
    is_settled: bool,
}

/// A destination that keeps what it is sent, and refuses the id `refused`.
#[derive(Default)]
struct Shop(Mutex<Received>);

impl Shop {
    fn rows(&self) -> Vec<CatalogRow> {
        self.0.lock().unwrap().rows.iter().flat_map(|(rows, _)| rows.clone()).collect()
    }
}

fn outcome<'a>(ids: impl Iterator<Item = &'a str>) -> Outcome {
    let mut outcome = Outcome::default();
    for (index, id) in ids.enumerate() {
        outcome.note(index, if id == "refused" { Err(Error::invalid("the shop says no")) } else { Ok(()) });
    }
    outcome
}

#[async_trait]
impl Destination for Shop {
    async fn currency(&self) -> Result<Option<Currency>> {
        Ok(self.rows().iter().find_map(|row| row.currency))
    }

    /// Returns one product on each page, so that paging is tested.
    async fn product_ids(&self, page_token: &str) -> Result<ProductIdPage> {
        let rows = self.rows();
        let Some(id) = rows.iter().map(CatalogRow::product_id).filter(|id| *id > page_token).min() else {
            return Ok(ProductIdPage::default());
        };
        let ids = |row: &CatalogRow| VariantIds {
            id: row.id.clone(),
            sku: row.sku.clone(),
            published: row.published,
        };
        let variants = rows.iter().filter(|row| row.product_id() == id).map(ids).collect();
        let products = vec![ProductIds { id: id.into(), handle: String::new(), variants, collected: false }];
        Ok(ProductIdPage { products, next_page_token: id.into() })
    }

    async fn unpublish(&self, variant_ids: Vec<String>) -> Result<Outcome> {
        let outcome = outcome(variant_ids.iter().map(String::as_str));
        self.0.lock().unwrap().unpublished.extend(variant_ids);
        Ok(outcome)
    }

    async fn upsert(&self, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome> {
        let outcome = outcome(rows.iter().map(|row| row.id.as_str()));
        self.0.lock().unwrap().rows.push((rows, observed_at));
        Ok(outcome)
    }

    async fn record(&self, events: Vec<Event>) -> Result<Outcome> {
        let outcome = outcome(events.iter().map(|event| event.visitor_id.as_str()));
        self.0.lock().unwrap().events.push(events);
        Ok(outcome)
    }

    async fn write_traits(&self, updates: Vec<TraitUpdate>) -> Result<Outcome> {
        Ok(outcome(updates.iter().map(|update| update.shopper.as_str())))
    }

    async fn settle(&self) -> Result<()> {
        self.0.lock().unwrap().is_settled = true;
        Ok(())
    }
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}
