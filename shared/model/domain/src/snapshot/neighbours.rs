//! A list of related products for each product.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ProductNo;
use crate::snapshot::signals::Neighbour;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NeighbourLists {
    /// Each product's range in `neighbours`, indexed by product number.
    lists: Vec<Range<u32>>,
    neighbours: Vec<Neighbour>,
}

impl NeighbourLists {
    #[inline]
    pub fn of(&self, product: ProductNo) -> &[Neighbour] {
        self.lists
            .get(product.index())
            .map_or(&[], |list| &self.neighbours[list.start as usize..list.end as usize])
    }

    /// Gives a product its list, which has the best neighbour first.
    pub fn insert(&mut self, product: ProductNo, list: impl IntoIterator<Item = (ProductNo, f32)>) {
        let start = self.neighbours.len() as u32;
        self.neighbours.extend(list.into_iter().map(|(no, weight)| Neighbour::new(no, weight)));
        self.lists.resize(self.lists.len().max(product.index() + 1), 0..0);
        self.lists[product.index()] = start..self.neighbours.len() as u32;
    }
}
