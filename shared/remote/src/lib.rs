//! Each service's trait, carried over gRPC.
//!
//! A module per service has a type that implements the trait by calling another process, and a
//! function `serve` that answers those calls. A new method needs one line in each.

pub mod cards;
pub mod collector;
pub mod custodian;
mod download;
mod feed;
pub mod feeds;
pub mod ingest;
mod mirror;
pub mod profiles;
mod publish;
pub mod ranking;
mod upload;

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use vitrine_directory::Directory;
use vitrine_domain::ShopId;
use vitrine_domain::shelf::Shelf;
use vitrine_domain::signals::Signals;
use vitrine_records::Durable;

pub use publish::{Publisher, withdraw};

/// The role of the services that fetch from a shop's hosts.
pub const HARVESTER_ROLE: &str = "harvester";

/// A large, immutable value that a role builds for each shop.
trait Snapshot: Durable + Send + Sync + 'static {
    /// Of the method that sends it, and of its series in the snapshot store.
    const NAME: &str;

    fn version(&self) -> u64;
}

impl Snapshot for Shelf {
    const NAME: &str = "shelf";

    fn version(&self) -> u64 {
        self.version
    }
}

impl Snapshot for Signals {
    const NAME: &str = "signals";

    fn version(&self) -> u64 {
        self.version
    }
}

type PerShop<T> = Arc<Mutex<HashMap<ShopId, T>>>;

/// A map that forgets a shop when it is deleted.
fn per_shop<T: Send + 'static>(directory: &Directory) -> PerShop<T> {
    let map = PerShop::default();
    let watched = map.clone();
    directory.on_deletion(move |shop| drop(watched.lock().remove(shop)));
    map
}
