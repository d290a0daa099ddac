//! Sends the stock of every shop in one stream: all of it, and then each change as it comes.

use std::time::Duration;

use foldhash::HashMap;
use futures::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};
use vitrine_api::stock::Stock;
use vitrine_catalog::Catalogs;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_records::rebuildable;
use vitrine_runtime::changes::Cursor;

/// An update goes out this often even if nothing has changed, so that silence means trouble.
pub const HEARTBEAT: Duration = Duration::from_millis(250);
/// This pause batches the changes of an import.
const MIN_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Serialize, Deserialize)]
pub struct Update {
    /// The confirmation also covers the shops that have no patch.
    pub confirmed_at: Time,
    pub patches: Vec<(ShopId, Patch)>,
}

#[derive(Serialize, Deserialize)]
pub struct Patch {
    /// The position in the catalogue log, which every replica applies in the same order.
    pub position: u64,
    /// A stream's first patch of a shop replaces whatever the mirror had.
    pub is_first: bool,
    pub products: usize,
    /// The words of the bitset that differ from those sent before, each with its index.
    pub words: Vec<(usize, usize)>,
}

rebuildable!(Update, version 1);

/// What one mirror has been sent.
#[derive(Default)]
pub struct SentStock {
    cursor: Cursor,
    shops: HashMap<ShopId, Option<Sellable>>,
}

impl SentStock {
    /// Returns what has changed since the last update, and notes it as sent.
    pub fn update(&mut self, catalogs: &Catalogs) -> Update {
        // The time is read first, so that the patches hold all that it confirms.
        let confirmed_at = catalogs.confirmed_at();
        let changes = catalogs.changes().since(self.cursor);
        self.cursor = changes.cursor;
        let patch = |(shop, _): (ShopId, u64)| {
            let stock = catalogs.of(&shop).stock().clone();
            let patch = Patch::since(self.shops.entry(shop.clone()).or_default(), &stock);
            (shop, patch)
        };
        Update { confirmed_at, patches: changes.versions.into_iter().map(patch).collect() }
    }
}

impl Patch {
    fn since(sent: &mut Option<Sellable>, stock: &Stock) -> Self {
        let is_first = sent.is_none();
        let sent = sent.get_or_insert_default();
        let patch = stock.inspect(|position, Sellable(now)| {
            sent.0.grow(now.len());
            let now = now.as_slice().iter().chain(std::iter::repeat(&0));
            let pairs = sent.0.as_slice().iter().zip(now).enumerate();
            let words = pairs.filter(|(_, (old, new))| old != new).map(|(index, (_, new))| (index, *new));
            Self { position, is_first, products: sent.0.len(), words: words.collect() }
        });
        patch.write_to(sent);
        patch
    }

    pub fn apply(&self, mirror: &Stock) {
        if self.is_first || !self.words.is_empty() || self.position != mirror.position() {
            mirror.advance(self.position, || {
                mirror.edit(|sellable| self.write_to(sellable));
                mirror.publish();
            });
        }
    }

    fn write_to(&self, Sellable(bits): &mut Sellable) {
        if self.is_first {
            bits.clear();
        }
        bits.grow(self.products);
        for (index, new) in &self.words {
            if let Some(word) = bits.as_mut_slice().get_mut(*index) {
                *word = *new;
            }
        }
    }
}

/// Waits until this replica has reached the mirror's position, and then streams updates.
pub async fn open(catalogs: Catalogs, known_position: u64) -> Result<impl Stream<Item = Update> + Send> {
    catalogs.reach(known_position).await?;
    let mut sent = SentStock::default();
    let first = sent.update(&catalogs);
    let later = stream::unfold((catalogs, sent), async |(catalogs, mut sent)| {
        sleep(MIN_INTERVAL).await;
        let _ = timeout(HEARTBEAT, catalogs.changes().wait_for_change(sent.cursor)).await;
        Some((sent.update(&catalogs), (catalogs, sent)))
    });
    Ok(stream::iter([first]).chain(later))
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};
    use vitrine_domain::ProductNo;

    use super::*;

    #[test]
    fn a_mirror_equals_its_source_across_changes_and_new_streams() {
        let source = Stock::default();
        let mirror = Stock::default();
        let mut random = StdRng::seed_from_u64(1);
        let mut sent = None;
        for position in 1..500 {
            let product = ProductNo(random.random_range(0..position as u32));
            source.advance(position, || source.set(product, random.random()));
            let is_first = position % 50 == 0;
            if is_first {
                sent = None;
            } else if position % 50 > 40 {
                continue;
            }
            let patch = Patch::since(&mut sent, &source);
            assert!(is_first || patch.words.len() <= 1);
            patch.apply(&mirror);
            assert_eq!((mirror.position(), &*mirror.read()), (position, &*source.read()));
        }
    }
}
