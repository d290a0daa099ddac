//! Which candidates suit each row, and which are not on the page yet. Both are bitsets by rank.

use vitrine_domain::snapshot::shelf::Listing;
use vitrine_relevance::Candidate;

/// There is room for this many filters from the start, and more only cost an allocation.
const EXPECTED_FILTERS: usize = 16;

/// Names a set of candidates that [`Supply::add_filter`] has worked out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Filter(usize);

impl Filter {
    pub const ANY: Self = Self(0);
}

pub struct Supply<'c> {
    /// The best candidate is first, so an index here is a rank.
    pub candidates: &'c [Candidate<'c>],
    /// The filters' bitsets lie end to end, each as long as `free`.
    filters: Vec<u64>,
    filter_count: usize,
    free: Vec<u64>,
}

impl<'c> Supply<'c> {
    pub fn new(candidates: &'c [Candidate<'c>]) -> Self {
        let free: Vec<u64> = candidates.chunks(64).map(|chunk| u64::MAX >> (64 - chunk.len())).collect();
        let mut filters = Vec::with_capacity(EXPECTED_FILTERS * free.len());
        filters.extend(&free);
        Self { candidates, filters, filter_count: 1, free }
    }

    pub fn listing(&self, rank: usize) -> &'c Listing {
        self.candidates[rank].listing
    }

    pub fn add_filter(&mut self, passes: impl Fn(&Candidate) -> bool) -> Filter {
        self.filters.extend(bitset(self.candidates, passes));
        self.filter_count += 1;
        Filter(self.filter_count - 1)
    }

    /// Returns whether the candidate passes the filter, be it free or not.
    pub fn passes(&self, filter: Filter, rank: usize) -> bool {
        contains(self.words(filter), rank)
    }

    /// Returns the ranks of the free candidates that pass the filter, best first.
    pub fn free(&self, filter: Filter) -> impl Iterator<Item = usize> {
        self.free_among(self.words(filter))
    }

    /// Returns the ranks of the free candidates in a [`bitset`], best first.
    pub fn free_among(&self, words: &[u64]) -> impl Iterator<Item = usize> {
        words.iter().zip(&self.free).enumerate().flat_map(move |(word, (bits, free))| {
            let first = Some(bits & free).filter(|bits| *bits != 0);
            let each = std::iter::successors(first, |bits| Some(bits & (bits - 1)).filter(|rest| *rest != 0));
            each.map(move |bits| word * 64 + bits.trailing_zeros() as usize)
        })
    }

    pub fn free_count(&self) -> usize {
        self.free.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Returns how many words a bitset of the candidates has.
    pub fn word_count(&self) -> usize {
        self.free.len()
    }

    /// Keeps the candidate from every other row.
    pub fn take(&mut self, rank: usize) {
        self.free[rank / 64] &= !(1 << (rank % 64));
    }

    pub fn release(&mut self, rank: usize) {
        self.free[rank / 64] |= 1 << (rank % 64);
    }

    fn words(&self, filter: Filter) -> &[u64] {
        &self.filters[filter.0 * self.free.len()..][..self.free.len()]
    }
}

/// Returns the words of a bitset that has a bit for each item that passes.
pub fn bitset<T>(items: &[T], passes: impl Fn(&T) -> bool) -> impl Iterator<Item = u64> {
    items
        .chunks(64)
        .map(move |chunk| chunk.iter().rev().fold(0, |bits, item| bits << 1 | u64::from(passes(item))))
}

fn contains(words: &[u64], rank: usize) -> bool {
    words[rank / 64] >> (rank % 64) & 1 == 1
}
