//! The clients through which the composer calls the other services.

use vitrine_api::{Cards, Client, Profiles, Ranking};

/// The services that a page is made from.
#[derive(Clone)]
pub struct Legs {
    pub profiles: Client<dyn Profiles>,
    pub cards: Client<dyn Cards>,
    pub ranking: Client<dyn Ranking>,
    /// A cache of listings is faster than asking again only when the cards service is in another process.
    pub cards_are_remote: bool,
}
