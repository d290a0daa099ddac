//! Reads a shop out of a data folder, without changing the folder.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use vitrine_api::{Client, Profiles};
use vitrine_catalog::{Catalog, Catalogs};
use vitrine_directory::Directory;
use vitrine_directory::restore::check_restored;
use vitrine_domain::catalog::product::{CatalogRow, Product, Variant};
use vitrine_domain::shopper::profile::History;
use vitrine_domain::{Currency, ProductKey, ShopId};
use vitrine_log::{EmbeddedLog, Inspection, Log, Store, is_data_folder, store_folder};
use vitrine_profile::ProfileService;
use vitrine_profile::store::EmbeddedProfiles;
use vitrine_runtime::Tasks;

use crate::backends::check_snapshots;
use crate::config::Config;

/// Bounds memory and time, whatever the size of the shop.
const SAMPLED_ENTRIES: usize = 2_000_000;

pub struct Source {
    pub products: Products,
    /// The histories hold only listed products, each under its own id.
    pub histories: Vec<History>,
}

pub type Products = HashMap<ProductKey, ListedProduct>;

/// A product, with its variants' latest stock.
pub struct ListedProduct {
    pub product: Product,
    pub is_sellable: bool,
    currency: Option<Currency>,
}

pub fn is_sellable(products: &Products, key: &ProductKey) -> bool {
    products.get(key).is_some_and(|listed| listed.is_sellable)
}

/// Reads the shop from a copy of the folder, since opening a store writes to it.
pub async fn read(data: &Path, copy: &Path, config: &Config, shop: &ShopId) -> Result<Source> {
    copy_stopped(data, copy, config)?;
    let store = Store::open(copy)?;
    let tasks = Tasks::default();
    let log: Arc<dyn Log> = Arc::new(EmbeddedLog::open(store.clone())?);
    check_restored(log.as_ref()).await?;
    let directory = Directory::open(&tasks, log.clone(), &config.shops).await;
    directory.shop(shop)?;
    let catalogs = Catalogs::follow(&tasks, log.clone(), Some(directory.clone()));
    catalogs.catch_up().await?;
    let stored = Arc::new(EmbeddedProfiles::open(&store)?);
    let profiles = ProfileService::start(&tasks, log, stored, directory, catalogs.clone());
    profiles.catch_up().await?;
    let profiles: Client<dyn Profiles> = Client::new("profile", Arc::new(profiles));
    let histories = profiles.sample_up_to(shop, SAMPLED_ENTRIES).await?;
    tasks.stop().await;
    Ok(Source::new(&catalogs.of(shop).read(), histories))
}

fn copy_stopped(data: &Path, copy: &Path, config: &Config) -> Result<()> {
    ensure!(is_data_folder(data)?, "{} is not a data folder", data.display());
    let unreadable = || format!("cannot copy {} to {}", data.display(), copy.display());
    let store = store_folder(data).with_context(unreadable)?;
    // A copy made while a server writes would be torn.
    let is_locked = |lock: File| lock.try_lock_shared().is_err();
    ensure!(
        !File::open(store.join("lock")).is_ok_and(is_locked),
        "another process is using {}. Stop it, or restore a backup into another folder and evaluate that",
        data.display()
    );
    check_snapshots(config, data)?;
    let _locked = Inspection::of(data)?.refuse_damage()?;
    copy_tree(&store, &copy.join("store")).with_context(unreadable)?;
    fs::copy(data.join("FORMAT"), copy.join("FORMAT")).map(drop).with_context(unreadable)
}

fn copy_tree(from: &Path, to: &Path) -> std::io::Result<()> {
    if !from.is_dir() {
        return std::io::copy(&mut File::open(from)?, &mut File::create(to)?).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy_tree(&from.join(&name), &to.join(&name))
    })
}

impl Source {
    fn new(catalog: &Catalog, mut histories: Vec<History>) -> Self {
        let mut products = Products::new();
        for (no, entry) in catalog.table.iter() {
            let mut product = entry.product();
            product.variants.iter_mut().for_each(|variant| variant.stock = catalog.availability(variant));
            let is_sellable = catalog.stock.read().contains(no);
            products
                .insert(entry.key, ListedProduct { product, is_sellable, currency: catalog.table.currency });
        }
        for History { entries, .. } in &mut histories {
            entries.retain_mut(|entry| {
                entry.product =
                    catalog.resolve(entry.product).map_or(entry.product, |(_, listed)| listed.key);
                products.contains_key(&entry.product)
            });
        }
        Self { products, histories }
    }
}

impl ListedProduct {
    pub fn rows(&self) -> impl Iterator<Item = CatalogRow> {
        let product = &self.product;
        product.variants.iter().cloned().map(move |variant: Variant| CatalogRow {
            group_id: product.id.clone(),
            category: product.category.clone(),
            brand: product.brand.clone(),
            seller: product.seller.clone(),
            tags: product.tags.clone(),
            published_at: product.published_at,
            price: variant.price,
            sale_price: variant.sale_price,
            sale_starts_at: variant.sale_starts_at,
            sale_ends_at: variant.sale_ends_at,
            cost: variant.cost,
            currency: self.currency,
            in_stock: Some(variant.stock.in_stock),
            published: variant.published,
            attributes: variant.attributes,
            ..CatalogRow::new(variant.id, &product.title)
        })
    }
}
