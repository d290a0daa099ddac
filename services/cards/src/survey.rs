//! What every theme needs to know of all products, from one pass that reads them in the order of their files.

use fixedbitset::FixedBitSet;
use vitrine_catalog::Table;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{ProductKey, ProductNo, Time};

pub struct Survey {
    /// Every product, the most popular first. Of those without activity, the ones with most of their sizes in stock
    /// come first. Beyond that their keys decide, and the order of a file does not.
    pub by_popularity: Vec<ProductNo>,
    pub published: FixedBitSet,
    pub on_sale: FixedBitSet,
    /// The products that were published since the time that was asked for, or will be.
    pub recent: Vec<(Time, ProductKey, ProductNo)>,
}

impl Survey {
    pub fn of(table: &Table, signals: &Signals, recent_since: Time) -> Self {
        let empty = || FixedBitSet::with_capacity(table.number_bound());
        let mut survey =
            Self { by_popularity: Vec::new(), published: empty(), on_sale: empty(), recent: Vec::new() };
        let mut active = empty();
        let mut inactive = Vec::with_capacity(table.products as usize);
        for (no, entry) in table.iter() {
            survey.published.set(no.index(), entry.published);
            survey.on_sale.set(no.index(), entry.regular_price().is_some());
            survey
                .recent
                .extend(entry.published_at().filter(|at| *at >= recent_since).map(|at| (at, entry.key, no)));
            if signals.of(no).is_some() {
                active.insert(no.index());
            } else {
                let lacks_sizes = u64::from(entry.descriptors.share_in_stock() < 0.5);
                inactive.push(lacks_sizes << 63 | u64::from(entry.key.0 as u32 >> 1) << 32 | u64::from(no.0));
            }
        }
        // The order is packed into one number, which sorts several times as fast as a tuple.
        inactive.sort_unstable();
        let popular =
            signals.products.iter().map(|product| product.no).filter(|no| active.contains(no.index()));
        survey.by_popularity.reserve_exact(table.products as usize);
        survey
            .by_popularity
            .extend(popular.chain(inactive.into_iter().map(|packed| ProductNo(packed as u32))));
        survey
    }
}
