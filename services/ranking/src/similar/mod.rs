//! Finding the products and categories that are alike by their text.

mod categories;
mod index;
mod saved;
mod schedule;
mod terms;
mod vectors;

use vitrine_catalog::{Entry, Table};
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::snapshot::neighbours::NeighbourLists;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::snapshot::similarity::Similarity;
use vitrine_domain::{Error, ProductNo, Result};

use self::index::ProductIndex;
pub use self::saved::delete_similar_products;
pub use self::schedule::Indexer;
use self::vectors::Vectors;

/// The index holds this many products.
const INDEXED_PRODUCTS: usize = 200_000;
/// This many of them are the newest, however many others are active.
const NEWEST_PRODUCTS: usize = INDEXED_PRODUCTS / 4;
const NEIGHBOURS: usize = 24;
/// A sold-out product may come back before the next build, and so keeps its place if it is much the nearer.
const SOLD_OUT: f32 = 0.5;

fn build(table: &Table, sellable: &Sellable, signals: &Signals) -> Result<Similarity> {
    let products = choose(table, signals);
    let index = ProductIndex::build(products.iter().map(|(_, entry)| entry.product()), table.language());
    let mut vectors = index.and_then(|index| Vectors::of(&index)).map_err(Error::internal)?;
    let suitability: Vec<_> = products
        .iter()
        .map(|(no, entry)| {
            (entry.descriptors.department, if sellable.contains(*no) { 1.0 } else { SOLD_OUT })
        })
        .collect();
    let mut lists = NeighbourLists::default();
    for (document, (no, entry)) in (0..).zip(&products) {
        let preference = |other: u32| {
            let (department, preference) = suitability[other as usize];
            if entry.descriptors.department.admit(department) { preference } else { 0.0 }
        };
        let nearest = vectors.nearest(document, NEIGHBOURS, preference);
        lists.insert(*no, nearest.into_iter().map(|(other, cosine)| (products[other as usize].0, cosine)));
    }
    let numbers: Vec<ProductNo> = products.iter().map(|(no, _)| *no).collect();
    Ok(Similarity { categories: categories::nearest(table, &numbers, &lists), products: lists })
}

/// Returns the most popular products, and then the newest of the others. An earlier one wins a tie between
/// neighbours, so the others are shuffled by their keys, and the order of a file decides nothing.
fn choose<'a>(table: &'a Table, signals: &Signals) -> Vec<(ProductNo, Entry<'a>)> {
    let published = |no: ProductNo| Some((no, table.get(no).filter(|entry| entry.published)?));
    let active = signals.products.iter().take(INDEXED_PRODUCTS - NEWEST_PRODUCTS);
    let mut products: Vec<_> = active.filter_map(|product| published(product.no)).collect();
    let is_taken = |no: &ProductNo| {
        signals
            .slots
            .get(no.index())
            .is_some_and(|slot| (*slot as usize) < INDEXED_PRODUCTS - NEWEST_PRODUCTS)
    };
    let newest_first = (0..table.number_bound() as u32).rev().map(ProductNo).filter(|no| !is_taken(no));
    let mut others: Vec<_> =
        newest_first.filter_map(published).take(INDEXED_PRODUCTS - products.len()).collect();
    others.sort_unstable_by_key(|(_, entry)| entry.key);
    products.extend(others);
    products
}
