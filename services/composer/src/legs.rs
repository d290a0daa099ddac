//! The clients through which the composer calls the other services.

use vitrine_api::{Cards, Client, Profiles, Ranking};
use vitrine_catalog::Catalogs;

/// The services that a page is made from.
#[derive(Clone)]
pub struct Legs {
    pub profiles: Client<dyn Profiles>,
    pub cards: Client<dyn Cards>,
    pub ranking: Client<dyn Ranking>,
    /// This process's own copy of the catalogues, which has the long tail and the latest prices.
    pub catalogs: Catalogs,
}
