//! One theme crossed with every interest.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use foldhash::HashSet;
use vitrine_catalog::InterestNo;
use vitrine_domain::ProductNo;
use vitrine_domain::catalog::theme::Theme;

use crate::input::{HarvestInput, ThemeSpec};

const PREFETCHED_PRODUCTS: usize = 32;

#[derive(Debug, PartialEq)]
pub struct Harvest {
    pub theme: Theme,
    /// The theme's sellable products, in its own order.
    pub members: Vec<ProductNo>,
    /// This many of the first members were picked by hand.
    pub picked: usize,
    /// Each interest that has a member, in rising order, with its range of `postings`.
    groups: Vec<(InterestNo, Range<u32>)>,
    postings: Vec<ProductNo>,
}

impl Harvest {
    /// Groups the theme's products by interest with a counting sort, which keeps the theme's order within
    /// each.
    pub fn build(input: &HarvestInput, spec: &ThemeSpec) -> Self {
        let members = input.members(spec);
        let interests =
            |no: ProductNo| input.table.get(no).into_iter().flat_map(|entry| input.table.interests_of(entry));
        let mut cursors = vec![0u32; input.table.interests.number_bound()];
        // Counting by product number reads memory in order, which the theme's own order would not.
        let by_number: FixedBitSet = members.iter().map(|no| no.index()).collect();
        let counted = by_number.ones().flat_map(|no| interests(ProductNo(no as u32)));
        counted.for_each(|interest| cursors[interest as usize] += 1);
        let mut groups = Vec::new();
        let mut end = 0;
        for (interest, cursor) in (0..).zip(&mut cursors).filter(|(_, count)| **count > 0) {
            let count = std::mem::replace(cursor, end);
            groups.push((interest, end..end + count));
            end += count;
        }
        let mut postings = vec![ProductNo(0); end as usize];
        for some in members.chunks(PREFETCHED_PRODUCTS) {
            input.table.prefetch(some.iter().copied());
            for &no in some {
                for interest in interests(no) {
                    postings[cursors[interest as usize] as usize] = no;
                    cursors[interest as usize] += 1;
                }
            }
        }
        let listed: HashSet<ProductNo> = spec.listed.iter().copied().collect();
        let picked = members.iter().take_while(|no| listed.contains(no)).count();
        Self { theme: spec.theme.clone(), members, picked, groups, postings }
    }

    /// Returns the theme's products within an interest, or all of them for `None`.
    pub fn products(&self, interest: Option<InterestNo>) -> &[ProductNo] {
        let Some(interest) = interest else { return &self.members };
        let group = self.groups.binary_search_by_key(&interest, |(no, _)| *no);
        group.map_or(&[], |group| self.postings_in(&self.groups[group].1))
    }

    /// Returns the products of the whole theme and of each interest, leaving out empty lists.
    pub fn cards(&self) -> impl Iterator<Item = (Option<InterestNo>, &[ProductNo])> {
        let whole = Some((None, self.members.as_slice())).filter(|(_, members)| !members.is_empty());
        whole
            .into_iter()
            .chain(self.groups.iter().map(|(interest, range)| (Some(*interest), self.postings_in(range))))
    }

    fn postings_in(&self, range: &Range<u32>) -> &[ProductNo] {
        &self.postings[range.start as usize..range.end as usize]
    }
}
