//! Moving a catalogue's changes from memory to segments, while it goes on changing.

use vitrine_domain::Result;

use crate::batch::Batch;
use crate::entries::Move;
use crate::segment::{Folder, Segment};
use crate::{Catalog, ShopCatalog};

/// A key table is rewritten whole, so its changes first grow to one part in this many of it.
#[derive(Clone, Copy)]
pub(crate) enum Slack {
    WhileChanging = 8,
    /// What a checkpoint leaves in memory may stay there for long, and every start must decode it.
    AtCheckpoint = 128,
}

/// A part of a catalogue that keeps its latest changes in memory, and the rest in segments.
pub(crate) trait Flushable {
    fn is_full(&self, buffer_bytes: usize, slack: Slack) -> bool;

    /// Sets apart the changes that a clone is about to write.
    fn freeze(&mut self) {}

    fn write(&self, folder: &Folder) -> Result<Written>;

    /// Takes what a clone has written. Changes since that clone stay in memory.
    fn install(&mut self, written: Written);

    fn segments(&mut self) -> Vec<&mut Segment>;
}

pub(crate) enum Written {
    Table { segment: Segment, records: usize, places: usize },
    Batch { batch: Batch, moves: Vec<Move> },
}

impl Catalog {
    pub(crate) fn segments(&mut self) -> impl Iterator<Item = &mut Segment> {
        self.table.parts().into_iter().flat_map(|part| part.segments())
    }
}

impl ShopCatalog {
    /// Writes each part that is full, and returns whether there was one. It holds no lock while it writes, and
    /// only one caller may flush a catalogue at a time.
    pub(crate) fn flush(&self, folder: &Folder, buffer_bytes: usize, slack: Slack) -> Result<bool> {
        let mut catalog = self.write();
        let mut parts = catalog.table.parts();
        let full: Vec<usize> =
            (0..parts.len()).filter(|index| parts[*index].is_full(buffer_bytes, slack)).collect();
        if full.is_empty() {
            return Ok(false);
        }
        full.iter().for_each(|index| parts[*index].freeze());
        let clearings = catalog.clearings;
        let mut copy = catalog.table.clone();
        drop(catalog);
        for index in full {
            let written = copy.parts()[index].write(folder)?;
            let mut catalog = self.write();
            if catalog.clearings == clearings {
                catalog.table.parts()[index].install(written);
                catalog.table.flushes += 1;
            }
        }
        Ok(true)
    }
}
