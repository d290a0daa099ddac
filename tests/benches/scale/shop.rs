//! A generated shop as CSV files, and their import.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use tempfile::TempDir;
use vitrine_demo::Size;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Amount, Time};

use crate::process::run;
use crate::vitrine::{BINARY, command_of};

pub struct Shop {
    pub size: Size,
    pub folder: PathBuf,
    pub visitors: Visitors,
    binary: PathBuf,
    data: PathBuf,
    _temporary: TempDir,
}

/// The visitors who have a history.
#[derive(Clone)]
pub struct Visitors(Arc<[String]>);

impl Visitors {
    /// Steps by a large prime, so that every visitor comes up before any repeats.
    pub fn nth(&self, nth: usize) -> &str {
        &self.0[nth * 15_485_863 % self.0.len()]
    }
}

impl Shop {
    pub fn import(size: Size, active: usize, keep: Option<&Path>) -> Result<Self> {
        let temporary = TempDir::new()?;
        let folder = keep.unwrap_or(temporary.path()).join(format!("{}-{}", size.products, size.seed));
        let catalog = folder.join("catalog.csv");
        let events = folder.join("events.csv");
        if !events.exists() {
            std::fs::create_dir_all(&folder)?;
            let generated = vitrine_demo::Shop::new(size, Time::now());
            write_catalog(&catalog, generated.catalog())?;
            write_events(&events, &vitrine_demo::Shop::new(Size { products: active, ..size }, Time::now()))?;
        }
        let mut visitors = BTreeSet::new();
        let mut active = HashSet::new();
        for row in csv::Reader::from_path(&events)?.records() {
            let row = row?;
            visitors.insert(row[2].to_owned());
            active.insert(row[3].to_owned());
        }
        println!(
            "\n# {} products, {} of them active; {} shoppers, {} events",
            size.products,
            active.len(),
            visitors.len(),
            size.events
        );
        let visitors = Visitors(visitors.into_iter().collect());
        let data = folder.join("data");
        Self { size, folder, visitors, binary: BINARY.into(), data, _temporary: temporary }.imported()
    }

    /// Returns the same shop as another build imports it.
    pub fn with_binary(&self, binary: &Path) -> Result<Self> {
        let data = self.folder.join("other-data");
        let Self { size, folder, visitors, .. } = self;
        Self {
            size: *size,
            folder: folder.clone(),
            visitors: visitors.clone(),
            binary: binary.into(),
            data,
            _temporary: TempDir::new()?,
        }
        .imported()
    }

    fn imported(self) -> Result<Self> {
        if self.data.exists() {
            return Ok(self);
        }
        for kind in ["catalog", "events"] {
            let file = self.folder.join(kind).with_extension("csv");
            let (rows, parsing) = parse(&file)?;
            let seconds = run(self.command().args(["import", kind]).arg(file).arg("--data").arg(&self.data))?;
            let (rate, ratio) = (rows as f64 / seconds, seconds / parsing);
            println!(
                "import {kind}: {seconds:.1} s of CPU, {rate:.0} rows a second, {ratio:.0}x parsing the CSV"
            );
            std::fs::write(self.data.with_extension(kind), seconds.to_string())?;
        }
        Ok(self)
    }

    /// Imports both files into a new folder, and returns the CPU time of the catalogue and of the events.
    pub fn import_again(&self, binary: &Path) -> Result<[f64; 2]> {
        let data = TempDir::new_in(&self.folder)?;
        let import = |kind| {
            let file = self.folder.join(kind).with_extension("csv");
            run(command_of(binary).args(["import", kind]).arg(file).arg("--data").arg(data.path()))
        };
        Ok([import("catalog")?, import("events")?])
    }

    /// Returns the CPU time that the import of the `catalog` or the `events` took.
    pub fn import_seconds(&self, kind: &str) -> Result<f64> {
        Ok(std::fs::read_to_string(self.data.with_extension(kind))?.parse()?)
    }

    pub fn command(&self) -> Command {
        command_of(&self.binary)
    }

    pub fn data(&self) -> PathBuf {
        self.data.clone()
    }

    /// Copies only the shop's data folder, for a part that would spoil it for the others.
    pub fn copy(&self) -> Result<Self> {
        let temporary = TempDir::new_in(&self.folder)?;
        run(Command::new("cp").arg("-r").arg(self.data()).arg(temporary.path()))?;
        let folder: PathBuf = temporary.path().into();
        let data = folder.join("data");
        Ok(Self {
            size: self.size,
            folder,
            visitors: self.visitors.clone(),
            binary: self.binary.clone(),
            data,
            _temporary: temporary,
        })
    }

    /// Writes a feed with new prices for a tenth of the rows.
    pub fn feed(&self, nth: usize) -> Result<PathBuf> {
        let path = self.folder.join(format!("feed-{nth}.csv"));
        let rise = Amount::ONE.0 / 100 * rand::random_range(1..999);
        let dearer = |row: CatalogRow| CatalogRow { price: row.price.map(|it| Amount(it.0 + rise)), ..row };
        let rows = vitrine_demo::Shop::new(self.size, Time::now()).catalog().step_by(10).map(dearer);
        write_catalog(&path, rows).map(|()| path)
    }

    /// Writes the whole catalogue again, with another price in one row of a hundred.
    pub fn daily_feed(&self) -> Result<PathBuf> {
        let path = self.folder.join("daily.csv");
        let mut rows = csv::Reader::from_path(self.folder.join("catalog.csv"))?;
        let mut file = csv::Writer::from_path(&path)?;
        let price = rows.headers()?.iter().position(|name| name == "price");
        file.write_record(rows.headers()?)?;
        let new_price = format!("{}.5", rand::random_range(1_000..9_000));
        for row in rows.byte_records() {
            let is_changed = rand::random_ratio(1, 100);
            let row = row?;
            let cell =
                |(index, cell)| if is_changed && Some(index) == price { new_price.as_bytes() } else { cell };
            file.write_record(row.iter().enumerate().map(cell))?;
        }
        Ok(file.flush().map(|()| path)?)
    }

    /// Writes the catalogue of another shop.
    pub fn catalog_of(&self, products: usize) -> Result<PathBuf> {
        let path = self.folder.join("neighbour.csv");
        let size = Size { products, seed: self.size.seed + 1, ..self.size };
        write_catalog(&path, vitrine_demo::Shop::new(size, Time::now()).catalog()).map(|()| path)
    }
}

/// Returns the count of rows, and the fewest seconds that the `csv` crate takes to read them.
fn parse(file: &Path) -> Result<(usize, f64)> {
    let (mut rows, mut least) = (0, f64::MAX);
    for _ in 0..3 {
        let (started, mut reader, mut row) =
            (Instant::now(), csv::Reader::from_path(file)?, csv::ByteRecord::new());
        rows = 0;
        while reader.read_byte_record(&mut row)? {
            rows += 1;
        }
        least = least.min(started.elapsed().as_secs_f64());
    }
    Ok((rows, least))
}

fn text(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn write_catalog(path: &Path, rows: impl Iterator<Item = CatalogRow>) -> Result<()> {
    const ATTRIBUTES: [&str; 4] = ["colour", "material", "origin", "size"];
    const COLUMNS: &str = "id group_id title category brand price sale_price cost currency availability \
                           published_at url image_url tags";
    let mut file = csv::Writer::from_path(path)?;
    file.write_record(COLUMNS.split(' ').chain(ATTRIBUTES))?;
    for row in rows {
        let attribute =
            |name| text(row.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value));
        let attributes = ATTRIBUTES.map(attribute);
        let columns = [
            row.id,
            row.group_id,
            row.title,
            row.category.join(" > "),
            row.brand,
            text(row.price),
            text(row.sale_price),
            text(row.cost),
            text(row.currency.map(|currency| currency.code())),
            text(row.in_stock.map(|in_stock| if in_stock { "in_stock" } else { "out_of_stock" })),
            text(row.published_at),
            row.url,
            row.image_url,
            row.tags.join(", "),
        ];
        file.write_record(columns.into_iter().chain(attributes))?;
    }
    Ok(file.flush()?)
}

fn write_events(path: &Path, shop: &vitrine_demo::Shop) -> Result<()> {
    let mut file = csv::Writer::from_path(path)?;
    file.write_record(["timestamp", "type", "visitor_id", "product_id", "quantity", "price", "order_id"])?;
    for event in shop.events() {
        for item in &event.items {
            let (time, quantity, price) = (text(event.time), item.quantity.to_string(), text(item.price));
            let kind = event.kind.name();
            file.write_record([
                time.as_str(),
                kind,
                &event.visitor_id,
                &item.product_id,
                &quantity,
                &price,
                &event.order_id,
            ])?;
        }
    }
    Ok(file.flush()?)
}
