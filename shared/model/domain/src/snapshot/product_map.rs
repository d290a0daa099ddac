//! A value for some of a catalogue's products, in space that follows their count.

use serde::{Deserialize, Serialize};

use crate::ProductNo;

/// A value for every number is quicker to read. It is kept while one number in this many has a value of its own.
const DENSE_SHARE: usize = 4;
const ALWAYS_DENSE: usize = 1 << 16;
const BLOCK: usize = u32::BITS as usize;

/// Reads like a list that is indexed by product number.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProductMap<T> {
    /// Says which numbers have a value. With no blocks, all do.
    blocks: Vec<Block>,
    values: Vec<T>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Block {
    /// A bit for each of the block's numbers.
    present: u32,
    /// The index of the block's first value.
    start: u32,
}

impl<T: Copy> ProductMap<T> {
    /// Each product may come once. Any other then gives `absent` or nothing, which must mean the same to a reader.
    pub fn new(entries: impl Iterator<Item = (ProductNo, T)> + Clone, absent: T) -> Self {
        let indexes = entries.clone().map(|(no, _)| no.index());
        let (count, bound) =
            indexes.clone().fold((0, 0), |(count, bound), index| (count + 1, bound.max(index + 1)));
        let mut blocks = Vec::new();
        if bound > ALWAYS_DENSE.max(DENSE_SHARE * count) {
            blocks.resize(bound.div_ceil(BLOCK), Block::default());
            indexes.for_each(|index| blocks[index / BLOCK].present |= 1 << (index % BLOCK));
            let mut start = 0;
            for block in &mut blocks {
                block.start = start;
                start += block.present.count_ones();
            }
        }
        let mut map = Self { values: vec![absent; if blocks.is_empty() { bound } else { count }], blocks };
        for (no, value) in entries {
            if let Some(place) = map.place(no.index()) {
                map.values[place] = value;
            }
        }
        map
    }
}

impl<T> ProductMap<T> {
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.values.get(self.place(index)?)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.blocks[..]) + size_of_val(&self.values[..])
    }

    #[inline]
    fn place(&self, index: usize) -> Option<usize> {
        if self.blocks.is_empty() {
            return Some(index);
        }
        let Block { present, start } = *self.blocks.get(index / BLOCK)?;
        let bit = 1 << (index % BLOCK);
        (present & bit != 0).then(|| (start + (present & (bit - 1)).count_ones()) as usize)
    }
}

/// Takes a value for each number in turn, from 0.
impl<T> FromIterator<T> for ProductMap<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self { blocks: Vec::new(), values: values.into_iter().collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_product_has_its_value_and_a_sparse_map_is_small() {
        for (step, most_bytes) in [(1, 200_000), (3, 600_000), (10, 325_000), (33, 615_000)] {
            let map = ProductMap::new((0..50_000).rev().map(|nth| (ProductNo(nth * step), nth)), u32::MAX);
            for number in 0..50_100 * step {
                let expected = (number % step == 0 && number / step < 50_000).then_some(number / step);
                assert_eq!(map.get(number as usize).copied().filter(|it| *it != u32::MAX), expected);
            }
            assert!(map.bytes() <= most_bytes, "{step}: {}", map.bytes());
        }
    }
}
