//! What the collector service is given when it starts.

use std::sync::Arc;

use vitrine_api::{Cards, Client, Ranking};
use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_fetch::Fetcher;
use vitrine_log::Snapshots;
use vitrine_runtime::Tasks;

/// The services and clients that collectors and pollers use.
#[derive(Clone)]
pub struct Dependencies {
    pub tasks: Tasks,
    pub directory: Arc<Directory>,
    pub catalogs: Catalogs,
    pub snapshots: Snapshots,
    pub fetcher: Fetcher,
    pub cards: Client<dyn Cards>,
    pub ranking: Client<dyn Ranking>,
}
