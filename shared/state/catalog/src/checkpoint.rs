//! A catalogue as of one place in the log, from which a process starts without reading what came before.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vitrine_api::stock::{Confirmation, Stock};
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::{Result, ShopId, Time, format};
use vitrine_records::rebuildable;

use crate::segment::Folder;
use crate::{Catalog, ShopCatalog};

/// Entries hold what was worked out from their products, which another release may work out differently.
pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Lists the segments of every shop.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub release: String,
    /// A hash of the deployment's secret, which tells its log from another's.
    pub deployment: [u8; 32],
    /// The process that made it.
    pub builder: u64,
    pub saved_at: Time,
    /// Every shop has all the records before this position, and some may have more.
    pub position: u64,
    pub shops: BTreeMap<ShopId, SavedShop>,
}

// Raise the version with any change to what a catalogue holds, or to how it is worked out.
rebuildable!(Manifest, version 6);

impl Manifest {
    pub fn segments(&self) -> impl Iterator<Item = &Arc<str>> {
        self.shops.values().flat_map(|shop| shop.segments.iter().chain([&shop.state]))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedShop {
    /// The segment that has all that the catalogue keeps in memory.
    state: Arc<str>,
    segments: Vec<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
struct State {
    catalog: Catalog,
    sellable: fixedbitset::FixedBitSet,
    position: u64,
    facet_settings: u64,
}

impl SavedShop {
    pub fn write(catalog: &ShopCatalog, folder: &Folder) -> Result<Self> {
        let mut state = {
            let catalog = catalog.read();
            State {
                sellable: catalog.stock.read().0.clone(),
                position: catalog.stock.position(),
                facet_settings: catalog.table.interests.settings_hash(),
                catalog: catalog.clone(),
            }
        };
        let mut segments = Vec::new();
        for segment in state.catalog.segments() {
            // A file that was removed is still mapped, and so can be written again.
            if !folder.path(&segment.name).exists() {
                segment.check()?;
                folder.write(&segment.bytes)?;
            }
            segments.push(segment.name.clone());
        }
        Ok(Self { state: folder.write(&format::encode(&state))?.name, segments })
    }

    /// Returns whether every file is still there.
    pub fn exists(&self, folder: &Folder) -> bool {
        self.segments.iter().chain([&self.state]).all(|name| folder.path(name).exists())
    }

    /// `empty` is the shop's catalogue without any record, which has its present settings.
    pub fn read(&self, folder: &Folder, empty: &Catalog, confirmation: &Confirmation) -> Result<Catalog> {
        let State { mut catalog, sellable, position, facet_settings } =
            format::decode(&folder.map(&self.state)?.bytes)?;
        for segment in catalog.segments() {
            *segment = folder.map(&segment.name)?;
        }
        catalog.stock = Arc::new(Stock::confirmed_by(confirmation));
        catalog.stock.advance(position, || catalog.stock.edit(|stock| *stock = Sellable(sellable)));
        catalog.table.interests.apply_settings(empty.table.interests.settings());
        if catalog.table.interests.settings_hash() != facet_settings {
            catalog.outdated_from = Some(0);
            catalog.table.revision += 1;
        }
        Ok(catalog)
    }
}
