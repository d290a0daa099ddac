//! A list of related products for each product.

use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::ProductNo;
use crate::snapshot::signals::Neighbour;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NeighbourLists {
    /// Each product's range in `neighbours`. Few products of a large catalogue have one.
    #[serde(with = "by_number")]
    lists: HashMap<ProductNo, Range<u32>>,
    neighbours: Vec<Neighbour>,
}

impl NeighbourLists {
    #[inline]
    pub fn of(&self, product: ProductNo) -> &[Neighbour] {
        self.lists.get(&product).map_or(&[], |list| &self.neighbours[list.start as usize..list.end as usize])
    }

    /// Gives a product its list, which has the best neighbour first.
    pub fn insert(&mut self, product: ProductNo, list: impl IntoIterator<Item = (ProductNo, f32)>) {
        let start = self.neighbours.len() as u32;
        self.neighbours.extend(list.into_iter().map(|(no, weight)| Neighbour::new(no, weight)));
        self.lists.insert(product, start..self.neighbours.len() as u32);
    }
}

/// Stored models hold the ranges as a list that is indexed by product number.
mod by_number {
    use std::fmt;

    use serde::de::{SeqAccess, Visitor};
    use serde::{Deserializer, Serializer};

    use super::{HashMap, ProductNo, Range};

    type Lists = HashMap<ProductNo, Range<u32>>;

    pub fn serialize<S: Serializer>(lists: &Lists, serializer: S) -> Result<S::Ok, S::Error> {
        let bound = lists.keys().map(|no| no.0 + 1).max().unwrap_or(0);
        serializer.collect_seq((0..bound).map(|no| lists.get(&ProductNo(no)).cloned().unwrap_or_default()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Lists, D::Error> {
        deserializer.deserialize_seq(NonEmptyRanges)
    }

    struct NonEmptyRanges;

    impl<'de> Visitor<'de> for NonEmptyRanges {
        type Value = Lists;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a range for each product number")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut ranges: A) -> Result<Lists, A::Error> {
            let mut lists = Lists::default();
            for no in (0..).map(ProductNo) {
                let Some(range) = ranges.next_element::<Range<u32>>()? else { break };
                lists.extend((!range.is_empty()).then_some((no, range)));
            }
            Ok(lists)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format;

    #[test]
    fn lists_are_stored_by_product_number_and_held_only_where_there_are_any() {
        let mut lists = NeighbourLists::default();
        lists.insert(ProductNo(3), [(ProductNo(9), 0.5)]);
        lists.insert(ProductNo(1), [(ProductNo(7), 0.5)]);
        let ranges: Vec<Range<u32>> = vec![0..0, 1..2, 0..0, 0..1];
        let stored = format::encode(&(ranges, &lists.neighbours));
        assert_eq!(format::encode(&lists), stored);
        assert_eq!(format::decode::<NeighbourLists>(&stored), Ok(lists));
    }
}
