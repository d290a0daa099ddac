//! Learning the ranking from a replay of sampled histories, with nothing from the future.

use std::sync::Arc;

use foldhash::HashMap;
use vitrine_catalog::ShopCatalog;
use vitrine_domain::shopper::lookback::replayed_fact;
use vitrine_domain::shopper::profile::{Entry, History};
use vitrine_domain::shopper::steps::{Step, steps};
use vitrine_domain::snapshot::learned::Learned;
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::snapshot::similarity::Similarity;
use vitrine_domain::{InterestId, ProductKey, ProductNo, Time, slots};
use vitrine_relevance::{CatalogView, Examples, Shopper};

use crate::counts::Counts;
use crate::snapshot;

/// How far through the history, in percent, the shop's signals are frozen. The steps that follow
/// each cut are examples.
const CUTS: [usize; 7] = [50, 62, 72, 81, 88, 94, 100];
const EXAMPLES_PER_CUT: usize = 4_000;
/// A step teaches nothing unless its product was a candidate. This many steps are tried for each example wanted.
const TRIES_PER_EXAMPLE: usize = 4;
/// One in this many of the last cut's examples is held out, to evaluate the model rather than train it.
const HELD_OUT: usize = 2;
const TOP_PRODUCTS: usize = 16;

/// The sampled products, under every name that the histories use.
#[derive(Default)]
struct Products {
    numbers: HashMap<ProductKey, Option<ProductNo>>,
    listings: Vec<Listing>,
    slots: Vec<u32>,
}

impl Products {
    fn of(histories: &[History], catalog: &ShopCatalog) -> Self {
        let mut products = Self::default();

        for entry in histories.iter().flat_map(|history| &history.entries) {
            products.numbers.entry(entry.product).or_insert_with(|| {
                let catalog = catalog.read();
                let (no, entry) = catalog.resolve(entry.product)?;
                products.listings.push(catalog.table.listing(no, entry, |_| false));
                Some(no)
            });
        }
        Self { slots: slots(products.listings.iter().map(|listing| listing.no)), ..products }
    }

    fn listing(&self, product: ProductNo) -> Option<&Listing> {
        self.listings.get(*self.slots.get(product.index())? as usize)
    }

    fn number(&self, key: ProductKey) -> Option<ProductNo> {
        *self.numbers.get(&key)?
    }

    fn learn_sources(&self, histories: &[History], before: Time) -> Learned {
        vitrine_relevance::learn(histories.iter().map(|history| {
            history
                .entries
                .iter()
                .rev()
                .filter(move |entry| entry.time < before)
                .filter_map(|entry| Some((entry.time, self.listing(self.number(entry.product)?)?)))
        }))
    }
}

/// The shop as it was known at a cut.
struct PastCatalog<'a> {
    products: &'a Products,
    signals: Signals,
    top_products: HashMap<InterestId, Vec<ProductNo>>,
}

impl<'a> PastCatalog<'a> {
    fn new(products: &'a Products, signals: Signals) -> Self {
        let mut top_products: HashMap<InterestId, Vec<ProductNo>> = HashMap::default();
        for listing in signals.products.iter().filter_map(|product| products.listing(product.no)) {
            for interest in &listing.interests {
                let top_products = top_products.entry(*interest).or_default();
                top_products.extend((top_products.len() < TOP_PRODUCTS).then_some(listing.no));
            }
        }
        Self { products, signals, top_products }
    }
}

/// Past stock is not known, so everything passes the gate.
impl<'a> CatalogView<'a> for &'a PastCatalog<'a> {
    fn signals(&self) -> &'a Signals {
        &self.signals
    }

    fn listing(&self, product: ProductNo) -> Option<&'a Listing> {
        self.products.listing(product)
    }

    fn find(&self, key: ProductKey) -> Option<&'a Listing> {
        self.listing(self.products.number(key)?)
    }

    fn top_products(&self, interest: InterestId) -> &'a [ProductNo] {
        self.top_products.get(&interest).map_or(&[], Vec::as_slice)
    }

    fn admits(&self, _: ProductNo) -> bool {
        true
    }
}

/// Trains the shop's model. The trees change only if the new ones beat the current ones on recent events that
/// they did not learn from.
pub fn train(
    mut histories: Vec<History>,
    catalog: &ShopCatalog,
    similarity: &Arc<Similarity>,
    current: &Learned,
) -> Learned {
    // Histories come in the order of keyed hashes, which would make each deployment learn something else.
    let key = |entry: &Entry| (entry.time, entry.product);
    histories.sort_unstable_by(|a, b| a.entries.iter().map(key).cmp(b.entries.iter().map(key)));
    let histories = &histories;
    let products = Products::of(histories, catalog);
    let examples = replay(histories, &products, catalog, similarity);
    let model = examples.train(&current.trees).inspect(|model| {
        tracing::info!(
            new = model.new,
            current = model.current,
            trees = model.trees.len(),
            "trained, with this held-out NDCG"
        );
        tracing::debug!(without = ?model.without(), "the held-out NDCG without each signal");
    });
    let trees = model
        .filter(|model| model.new > model.current)
        .map_or_else(|| current.trees.clone(), |model| model.trees);
    Learned { trees, ..products.learn_sources(histories, Time(i64::MAX)) }
}

fn replay(
    histories: &[History],
    products: &Products,
    catalog: &ShopCatalog,
    similarity: &Arc<Similarity>,
) -> Examples {
    let steps = steps(histories);
    let mut counts = Counts::default();
    let mut counted = 0;
    let mut examples = Examples::default();
    for cut in CUTS.windows(2) {
        let later = &steps[steps.len() * cut[0] / 100..steps.len() * cut[1] / 100];
        let Some(cut_time) = later.first().map(Step::time) else { continue };
        for step in steps[counted..].iter().take_while(|step| step.time() < cut_time) {
            replayed_fact(step.before, step.entries).inspect(|fact| counts.add(fact, catalog));
            counted += 1;
        }
        counts.compact();
        let learned = Arc::new(products.learn_sources(histories, cut_time));
        let past = PastCatalog::new(
            products,
            Signals { learned, similarity: similarity.clone(), ..snapshot::build(&counts, catalog, 0) },
        );
        let with_targets: Vec<&Step> = later.iter().filter(|step| step.wanted().next().is_some()).collect();
        let tried = with_targets.len().min(TRIES_PER_EXAMPLE * EXAMPLES_PER_CUT);
        let mut taken = 0;
        // Each round spreads its steps over the whole cut.
        for round in 0..TRIES_PER_EXAMPLE {
            for step in (round..tried)
                .step_by(TRIES_PER_EXAMPLE)
                .map(|nth| with_targets[nth * with_targets.len() / tried])
            {
                let wanted: Vec<ProductNo> = step.wanted().filter_map(|key| products.number(key)).collect();
                let shopper = Shopper::new(step.before.iter().rev().copied(), step.time());
                let held_out = cut[1] == 100 && taken % HELD_OUT == 0;
                taken += usize::from(examples.add(&past, &shopper, &wanted, held_out));
            }
            if taken >= EXAMPLES_PER_CUT * 3 / 4 {
                break;
            }
        }
    }
    examples
}
