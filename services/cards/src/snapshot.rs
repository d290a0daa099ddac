//! A shop's shelf, with the harvests behind it.

use std::sync::{Arc, OnceLock};

use vitrine_catalog::Table;
use vitrine_domain::Result;
use vitrine_domain::snapshot::shelf::Shelf;

use crate::harvest::Harvest;
use crate::index::{CardIndex, RankedCard};
use crate::naming::{Namer, Vocabulary};
use crate::visibility::TagCards;

/// The result of one refresh, which requests read.
pub struct Snapshot {
    pub shelf: Arc<Shelf>,
    /// The products as of the harvest. Landing lists read them from here, and so take no lock on the catalogue.
    pub table: Table,
    pub vocabulary: Arc<Vocabulary>,
    pub harvests: Vec<Arc<Harvest>>,
    pub best_first: Vec<RankedCard>,
    pub tag_cards: TagCards,
    /// The index is built for the first search, since pages do not need it.
    pub index: OnceLock<Result<CardIndex>>,
}

impl Snapshot {
    pub fn namer(&self) -> Namer<'_> {
        Namer { table: &self.table, vocabulary: &self.vocabulary }
    }
}
