//! Sending a shop's stock: all of it, and then each change as it comes.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{Stream, stream};
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};
use vitrine_api::Cards;
use vitrine_domain::stock::{Sellable, Stock};
use vitrine_domain::{Result, ShopId, Time, format};

/// The method, and the series in the snapshot store.
pub const STOCK: &str = "stock";
/// An update goes out this often even if nothing has changed, so that silence means trouble.
pub const HEARTBEAT: Duration = Duration::from_millis(250);
/// Lets the changes of an import gather.
const SHORTEST_GAP: Duration = Duration::from_millis(5);

#[derive(Serialize, Deserialize)]
pub struct Update {
    /// In the catalogue log, which every replica applies in the same order.
    pub position: u64,
    pub confirmed_at: Time,
    products: usize,
    /// The words of the bitset that differ from those sent before, each with its index.
    words: Vec<(usize, usize)>,
}

impl Update {
    /// Brings `sent` up to date, and says how.
    pub fn since(sent: &mut Sellable, stock: &Stock) -> Self {
        let confirmed_at = stock.confirmed_at();
        let update = stock.inspect(|position, Sellable(now)| {
            sent.0.grow(now.len());
            let now = now.as_slice().iter().chain(std::iter::repeat(&0));
            let pairs = sent.0.as_slice().iter().zip(now).enumerate();
            let words = pairs.filter(|(_, (old, new))| old != new).map(|(index, (_, new))| (index, *new));
            Self { position, confirmed_at, products: sent.0.len(), words: words.collect() }
        });
        update.patch(sent);
        update
    }

    /// The first update of a feed replaces whatever the mirror had.
    pub fn apply(&self, mirror: &Stock, is_first: bool) {
        if is_first || !self.words.is_empty() || self.position != mirror.position() {
            mirror.advance(self.position, || {
                let sellable = &mut mirror.write();
                if is_first {
                    sellable.0.clear();
                }
                self.patch(sellable);
            });
        }
        mirror.confirm(self.confirmed_at);
    }

    fn patch(&self, Sellable(bits): &mut Sellable) {
        bits.grow(self.products);
        for (index, new) in &self.words {
            if let Some(word) = bits.as_mut_slice().get_mut(*index) {
                *word = *new;
            }
        }
    }
}

/// Waits until this replica is as far on as the mirror, which is at `held`.
pub async fn open(
    cards: Arc<dyn Cards>,
    shop: ShopId,
    held: u64,
) -> Result<impl Stream<Item = Result<Bytes>> + Send> {
    cards.stock(&shop).await?.reach(held).await;
    let start = (cards, shop, Sellable::default(), None);
    Ok(stream::try_unfold(start, async |(cards, shop, mut sent, position): (_, _, _, Option<u64>)| {
        let stock = cards.stock(&shop).await?;
        if let Some(position) = position {
            sleep(SHORTEST_GAP).await;
            let _ = timeout(HEARTBEAT, stock.reach(position + 1)).await;
        }
        let update = Update::since(&mut sent, &stock);
        Ok(Some((format::encode(&update).into(), (cards, shop, sent, Some(update.position)))))
    }))
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};
    use vitrine_domain::ProductNo;

    use super::*;

    #[test]
    fn a_mirror_equals_its_source_across_changes_and_new_feeds() {
        let (source, mirror, mut random) = (Stock::default(), Stock::default(), StdRng::seed_from_u64(1));
        let mut sent = Sellable::default();
        for position in 1..500 {
            let product = ProductNo(random.random_range(0..position as u32));
            source.advance(position, || source.set(product, random.random()));
            let is_first = position % 50 == 0;
            if is_first {
                sent = Sellable::default();
            } else if position % 50 > 40 {
                continue;
            }
            let update = Update::since(&mut sent, &source);
            assert!(is_first || update.words.len() <= 1);
            update.apply(&mirror, is_first);
            assert_eq!((mirror.position(), &*mirror.read()), (position, &*source.read()));
        }
    }
}
