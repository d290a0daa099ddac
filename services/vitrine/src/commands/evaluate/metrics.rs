//! The metrics, as pure functions.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use vitrine_domain::ProductKey;

/// The standard normal quantile of a 95% interval.
const Z: f64 = 1.96;

/// A page's products, row by row.
pub type Shown = Vec<Vec<ProductKey>>;

/// The shape of a page.
pub struct Grid {
    pub rows: usize,
    pub slots: usize,
    /// Rows and columns, the best cell first.
    cells: Vec<(usize, usize)>,
}

fn discount((row, column): (usize, usize)) -> f64 {
    1.0 / ((row + column + 2) as f64).log2()
}

impl Grid {
    pub fn new(rows: usize, slots: usize) -> Self {
        let mut cells: Vec<_> =
            (0..rows).flat_map(|row| (0..slots).map(move |column| (row, column))).collect();
        cells.sort_by_key(|(row, column)| row + column);
        Self { rows, slots, cells }
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Puts the best products in the best cells.
    pub fn fill(&self, best_first: impl Iterator<Item = ProductKey>) -> Shown {
        let mut page = vec![Vec::new(); self.rows];
        self.cells.iter().zip(best_first).for_each(|((row, _), product)| page[*row].push(product));
        page
    }

    /// Returns the discounted gain of the cells that hold relevant products, as a share of the most that is
    /// possible.
    pub fn n2dcg(&self, page: &Shown, relevant: &[ProductKey]) -> Option<f64> {
        let is_hit = |(row, column): &(usize, usize)| {
            page.get(*row).and_then(|row| row.get(*column)).is_some_and(|product| relevant.contains(product))
        };
        let earned =
            self.cells.iter().copied().filter(is_hit).map(discount).fold(0.0, |sum, discount| sum + discount);
        let ideal: f64 = self.cells.iter().copied().take(relevant.len()).map(discount).sum();
        (!relevant.is_empty()).then(|| earned / ideal)
    }
}

pub fn is_hit(page: &Shown, relevant: &[ProductKey]) -> bool {
    page.iter().flatten().any(|product| relevant.contains(product))
}

/// Counts how many different categories a page shows, if its products have any.
pub fn variety<C: Eq + Hash>(page: &Shown, category: impl Fn(&ProductKey) -> Option<C>) -> Option<f64> {
    let categories: HashSet<C> = page.iter().flatten().filter_map(category).collect();
    (!categories.is_empty()).then_some(categories.len() as f64)
}

/// A mean over pages. One shopper's pages resemble each other, so its error is clustered by shopper.
#[derive(Default)]
pub struct Mean {
    /// Holds the sum and the number of each shopper's values.
    shoppers: BTreeMap<usize, (f64, f64)>,
}

impl Mean {
    pub fn add(&mut self, shopper: usize, value: Option<f64>) {
        if let Some(value) = value {
            let (sum, count) = self.shoppers.entry(shopper).or_default();
            *sum += value;
            *count += 1.0;
        }
    }

    /// Returns the mean, and half the width of its 95% interval. It needs at least two shoppers.
    pub fn estimate(&self) -> Option<(f64, f64)> {
        let clusters = self.shoppers.values();
        let shoppers = self.shoppers.len() as f64;
        let pages: f64 = clusters.clone().map(|(_, count)| count).sum();
        let mean = clusters.clone().map(|(sum, _)| sum).sum::<f64>() / pages;
        let squares: f64 = clusters.map(|(sum, count)| (sum - mean * count).powi(2)).sum();
        (shoppers >= 2.0).then(|| (mean, Z * (squares * shoppers / (shoppers - 1.0)).sqrt() / pages))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys<const N: usize>(keys: [u64; N]) -> Vec<ProductKey> {
        keys.map(ProductKey).into()
    }

    #[test]
    fn a_hit_is_worth_less_with_each_row_and_column() {
        let grid = Grid::new(2, 3);
        let page = grid.fill((1..).map(ProductKey));
        assert_eq!(page, [keys([1, 2, 4]), keys([3, 5, 6])]);
        let n2dcg =
            |relevant: Vec<ProductKey>| grid.n2dcg(&page, &relevant).map(|value| format!("{value:.4}"));
        // Cells are worth 1, 0.6309, 0.5 and 0.4307 by their distance from the first.
        let scores = [keys([1]), keys([3]), keys([5]), keys([9]), keys([6, 9]), keys([1, 2, 3])].map(n2dcg);
        assert_eq!(scores.map(Option::unwrap), ["1.0000", "0.6309", "0.5000", "0.0000", "0.2641", "1.0000"]);
        assert_eq!(n2dcg(Vec::new()), None);
        assert_eq!([is_hit(&page, &keys([6, 9])), is_hit(&page, &keys([9]))], [true, false]);
    }

    #[test]
    fn variety_counts_each_category_once() {
        let page = vec![keys([1, 2, 3]), keys([4, 5])];
        assert_eq!(variety(&page, |key| (key.0 < 5).then_some(key.0 % 2)), Some(2.0));
        assert_eq!(variety(&page, |_| None::<u64>), None);
    }

    #[test]
    fn more_pages_of_the_same_shoppers_do_not_narrow_the_interval() {
        let mut mean = Mean::default();
        mean.add(0, Some(1.0));
        mean.add(1, None);
        assert_eq!(mean.estimate(), None);
        mean.add(1, Some(0.0));
        // The standard error of 0 and 1 is 0.5.
        assert_eq!(mean.estimate(), Some((0.5, 0.98)));
        mean.add(0, Some(1.0));
        mean.add(1, Some(0.0));
        assert_eq!(mean.estimate(), Some((0.5, 0.98)));
    }
}
