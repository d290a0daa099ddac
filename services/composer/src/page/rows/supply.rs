//! Which candidates suit each row, and which are not on the page yet. Both are bitsets by rank.

use foldhash::{HashMap, HashMapExt};
use vitrine_domain::InterestId;
use vitrine_domain::snapshot::shelf::{Listing, Sketch};
use vitrine_relevance::{Candidate, Source};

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
    /// The candidates' sketches lie side by side, since each interest and each card scans them all.
    sketches: Vec<Sketch>,
    /// The filters' bitsets lie end to end, each as long as `free`.
    filters: Vec<u64>,
    filter_count: usize,
    free: Vec<u64>,
    /// The candidates that stand for their styles. Only a list that a merchandiser made can have the others.
    first_colours: Vec<u64>,
    /// Within this many of the best, a second colour stays if the shop's history says that this shopper will go
    /// on to it.
    pub compared_ranks: usize,
}

impl<'c> Supply<'c> {
    pub fn new(candidates: &'c [Candidate<'c>]) -> Self {
        let free: Vec<u64> = candidates.chunks(64).map(|chunk| u64::MAX >> (64 - chunk.len())).collect();
        let mut filters = Vec::with_capacity(EXPECTED_FILTERS * free.len());
        filters.extend(&free);
        let sketches = candidates.iter().map(|it| it.listing.sketch).collect();
        Self {
            candidates,
            sketches,
            filters,
            filter_count: 1,
            first_colours: free.clone(),
            free,
            compared_ranks: 0,
        }
    }

    /// Leaves each style one colour: that which is on the page already, or else the best. A shopper who has
    /// bought several colours may want each again, and so those all stay. So may a second that the shopper is comparing.
    pub fn keep_one_colour_of_each_style(&mut self) {
        let styled = self.candidates.iter().enumerate();
        let styled = styled.filter_map(|(rank, it)| Some((rank, it.listing.descriptors.style.shared()?)));
        let mut styled: Vec<(usize, u32)> = styled.collect();
        let mut colours: HashMap<u32, usize> = HashMap::with_capacity(styled.len());
        styled.retain(|(rank, style)| {
            let is_free = contains(&self.free, *rank);
            if !is_free {
                *colours.entry(*style).or_default() += 1;
            }
            is_free
        });

        self.first_colours.fill(u64::MAX);
        for (rank, style) in styled {
            let count = colours.entry(style).or_default();
            *count += 1;
            let candidate = &self.candidates[rank];
            let is_bought = || candidate.interaction.is_some_and(|it| it.orders > 0);
            let is_compared = *count == 2
                && rank < self.compared_ranks
                && (candidate.interaction.is_some() || candidate.weight(Source::ViewedNext) > 0.0);
            if *count > 1 && !is_bought() && !is_compared {
                self.first_colours[rank / 64] &= !(1 << (rank % 64));
            }
        }
    }

    /// Returns the ranks of all the free candidates, whatever other colours they have.
    pub fn free_in_any_colour(&self) -> impl Iterator<Item = usize> {
        ones(self.free.iter().copied())
    }

    pub fn listing(&self, rank: usize) -> &'c Listing {
        self.candidates[rank].listing
    }

    pub fn add_filter(&mut self, passes: impl Fn(&Candidate) -> bool) -> Filter {
        self.filters.extend(bitset(self.candidates, passes));
        self.filter_count += 1;
        Filter(self.filter_count - 1)
    }

    /// Works as [`Self::add_filter`] does, but only the candidates that pass `within` can pass.
    pub fn add_filter_within(&mut self, within: Filter, passes: impl Fn(&Candidate) -> bool) -> Filter {
        let (filter, words) = (self.add_filter(passes), self.free.len());
        for word in 0..words {
            self.filters[filter.0 * words + word] &= self.filters[within.0 * words + word];
        }
        filter
    }

    /// Works as [`Self::add_filter_within`] does, but asks only of the few candidates that have the interest.
    pub fn add_interest_filter(
        &mut self,
        within: Filter,
        interest: InterestId,
        passes: impl Fn(&Listing) -> bool,
    ) -> Filter {
        let likely: Vec<u64> = self.may_match(interest).zip(self.words(within)).map(|(a, b)| a & b).collect();
        let start = self.filters.len();
        self.filters.resize(start + likely.len(), 0);
        for rank in ones(likely.into_iter()) {
            let listing = self.listing(rank);
            self.filters[start + rank / 64] |=
                u64::from(passes(listing) && listing.matches(interest)) << (rank % 64);
        }
        self.filter_count += 1;
        Filter(self.filter_count - 1)
    }

    /// Returns the filter of the candidates that pass both.
    pub fn both(&mut self, one: Filter, other: Filter) -> Filter {
        if other == Filter::ANY {
            return one;
        }
        let words =
            Vec::from_iter(self.words(one).iter().zip(self.words(other)).map(|(one, other)| one & other));
        self.filters.extend(words);
        self.filter_count += 1;
        Filter(self.filter_count - 1)
    }

    /// Returns the words of a bitset that has every candidate with the interest, and a few others.
    pub fn may_match(&self, interest: InterestId) -> impl Iterator<Item = u64> {
        bitset(&self.sketches, move |sketch| sketch.may_match(interest))
    }

    /// Returns whether the candidate passes the filter, be it free or not.
    pub fn passes(&self, filter: Filter, rank: usize) -> bool {
        contains(self.words(filter), rank)
    }

    /// Returns the ranks of the free candidates that pass the filter, best first.
    pub fn free(&self, filter: Filter) -> impl Iterator<Item = usize> {
        self.free_among(self.words(filter))
    }

    /// Returns the ranks of the free candidates in a bitset, best first.
    pub fn free_among(&self, words: &[u64]) -> impl Iterator<Item = usize> {
        ones(
            words
                .iter()
                .zip(&self.free)
                .zip(&self.first_colours)
                .map(|((bits, free), first)| bits & free & first),
        )
    }

    pub fn free_count(&self) -> usize {
        self.free
            .iter()
            .zip(&self.first_colours)
            .map(|(free, first)| (free & first).count_ones() as usize)
            .sum()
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
fn bitset<T>(items: &[T], passes: impl Fn(&T) -> bool) -> impl Iterator<Item = u64> {
    items
        .chunks(64)
        .map(move |chunk| chunk.iter().rev().fold(0, |bits, item| bits << 1 | u64::from(passes(item))))
}

fn ones(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(word, bits)| {
        let first = Some(bits).filter(|bits| *bits != 0);
        let each = std::iter::successors(first, |bits| Some(bits & (bits - 1)).filter(|rest| *rest != 0));
        each.map(move |bits| word * 64 + bits.trailing_zeros() as usize)
    })
}

fn contains(words: &[u64], rank: usize) -> bool {
    words[rank / 64] >> (rank % 64) & 1 == 1
}
