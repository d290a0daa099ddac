//! Choosing rows one at a time, each for what it adds to the rows above it.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use vitrine_domain::engagement::MixcardRow;
use vitrine_domain::limits;
use vitrine_domain::page::RowKind;
use vitrine_domain::shelf::Sketch;
use vitrine_domain::titles::Template;
use vitrine_relevance::Candidate;

use super::Inputs;
use super::collections::Collection;
use super::kinds::{Kinds, MARKS, Mark, Marks, Offer, Title};

const ROWS_OF_A_KIND: usize = 2;
/// A collection card offers more than the one product on it.
const COLLECTIONS_APPEAL: f32 = 1.15;

pub struct Row<'a> {
    pub offer: Offer<'a>,
    pub cells: Vec<Cell<'a>>,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    /// The product's rank among the candidates.
    pub rank: usize,
    pub collection: Option<&'a Collection<'a>>,
}

/// How much of a shopper's attention a cell gets, by its row plus its column.
fn attention(row: usize, column: usize) -> f32 {
    static BY_DISTANCE: LazyLock<[f32; limits::CAROUSELS + limits::SLOTS]> =
        LazyLock::new(|| std::array::from_fn(|distance| 1.0 / (distance as f32 + 2.0).log2()));
    BY_DISTANCE[row + column]
}

/// Which candidates have each mark, and which are not on the page yet, as bits by rank.
struct Board<'a> {
    candidates: &'a [Candidate<'a>],
    marked: Vec<[u64; MARKS]>,
    free: Vec<u64>,
    /// For each reserved collection in turn, the candidates that it may hold.
    maybe_held: Vec<u64>,
}

impl<'a> Board<'a> {
    fn new(Kinds { candidates, marks, .. }: &Kinds<'a>) -> Self {
        let words = |chunk: &[Marks]| {
            let mut words = [0; MARKS];
            for (bit, Marks(mut marks)) in chunk.iter().copied().enumerate() {
                while marks != 0 {
                    words[marks.trailing_zeros() as usize] |= 1 << bit;
                    marks &= marks - 1;
                }
            }
            words
        };
        let marked: Vec<_> = marks.chunks(64).map(words).collect();
        let free = marked.iter().map(|words| words[Mark::Any as usize]).collect();
        Self { candidates, free, marked, maybe_held: Vec::new() }
    }

    /// The ranks of the free candidates with the mark, best first.
    fn with(&self, mark: Mark) -> impl Iterator<Item = usize> {
        self.free_among(self.marked.iter().map(move |words| words[mark as usize]))
    }

    fn free_among(&self, words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
        words.zip(&self.free).enumerate().flat_map(move |(word, (bits, free))| {
            let first = Some(bits & free).filter(|bits| *bits != 0);
            let each = std::iter::successors(first, |bits| Some(bits & (bits - 1)).filter(|rest| *rest != 0));
            each.map(move |bits| word * 64 + bits.trailing_zeros() as usize)
        })
    }

    fn free_count(&self) -> usize {
        self.free.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn set_free(&mut self, rank: usize, is_free: bool) {
        let word = &mut self.free[rank / 64];
        *word = *word & !(1 << (rank % 64)) | u64::from(is_free) << (rank % 64);
    }

    /// What the ranks would earn in this row, and how many they are.
    fn worth(&self, ranks: impl Iterator<Item = usize>, row: usize) -> (f32, usize) {
        let earned =
            ranks.enumerate().map(|(column, rank)| self.candidates[rank].score * attention(row, column));
        earned.fold((0.0, 0), |(sum, count), earned| (sum + earned, count + 1))
    }

    /// Takes the best products with the offer's mark. Those that would flood the row come last.
    fn fill(&mut self, offer: &Offer, length: usize, most_of_a_group: usize) -> Vec<Cell<'a>> {
        let mut cells: Vec<Cell> = Vec::with_capacity(length);
        for most in [if offer.is_mixed() { most_of_a_group } else { length }, length] {
            for rank in self.with(offer.mark) {
                if cells.len() == length {
                    break;
                }
                if !floods(self.candidates, &cells, rank, most) {
                    cells.push(Cell { rank, collection: None });
                }
            }
            cells.iter().for_each(|cell| self.set_free(cell.rank, false));
        }
        cells
    }

    /// Fills mixcards' rows before any other, each with its place on the page, the lowest first.
    fn pin(
        &mut self,
        mixcards: impl Iterator<Item = &'a MixcardRow>,
        (rows, most): (usize, usize),
        lengths: RangeInclusive<usize>,
    ) -> Vec<(usize, Row<'a>)> {
        let mut pinned: Vec<(usize, Row)> = Vec::new();
        for mixcard in mixcards {
            let place = mixcard.row.max(pinned.first().map_or(0, |(above, _)| above + 1));
            let free = |no: &_| self.with(Mark::Any).find(|rank| self.candidates[*rank].listing.no == *no);
            let ranks = mixcard.products.iter().filter_map(free).take(*lengths.end());
            let cells: Vec<Cell> = ranks.map(|rank| Cell { rank, collection: None }).collect();
            if lengths.contains(&cells.len()) && place < rows && pinned.len() < most {
                cells.iter().for_each(|cell| self.set_free(cell.rank, false));
                let offer = Offer {
                    kind: RowKind::Mixcard,
                    title: Title::Mixcard(mixcard),
                    mark: Mark::Any,
                    appeal: 1.0,
                };
                pinned.insert(0, (place, Row { offer, cells }));
            }
        }
        pinned
    }

    /// Holds the weakest product of each collection back, so that the rows above cannot leave it
    /// without one.
    fn reserve(&mut self, collections: &'a [Collection<'a>], length: usize) -> Vec<Cell<'a>> {
        let (count, mut words) = (self.free.len(), Vec::with_capacity(collections.len() * self.free.len()));
        let sketches: Vec<Sketch> = self.candidates.iter().map(|it| it.listing.sketch).collect();
        for interest in collections.iter().map(|collection| collection.card.interest) {
            let may_hold = |chunk: &[Sketch]| {
                chunk.iter().rev().fold(0, |bits, sketch| bits << 1 | u64::from(sketch.may_match(interest)))
            };
            words.extend(sketches.chunks(64).map(may_hold));
            let ranks = || self.free_among(words[words.len() - count..].iter().copied());
            // The best and the weakest are asked first.
            for rank in ranks().take(2).chain(ranks().last()) {
                self.candidates[rank].listing.prefetch_interests();
            }
        }
        let mut ranks = Vec::with_capacity(self.candidates.len());
        let reserve = |(collection, words): (&'a Collection<'a>, &[u64])| {
            ranks.clear();
            ranks.extend(self.free_among(words.iter().copied()));
            let rank = *ranks.iter().rfind(|rank| collection.holds(self.candidates[**rank].listing))?;
            self.set_free(rank, false);
            self.maybe_held.extend(words);
            Some(Cell { rank, collection: Some(collection) })
        };
        collections.iter().zip(words.chunks(count.max(1))).filter_map(reserve).take(length).collect()
    }

    /// Gives each collection its best free product instead.
    fn upgrade(&mut self, cells: &mut [Cell]) {
        for (nth, cell) in cells.iter_mut().enumerate() {
            let holds = |rank: &usize| {
                cell.collection.is_some_and(|collection| collection.holds(self.candidates[*rank].listing))
            };
            let maybe_held = self.maybe_held[nth * self.free.len()..].iter().copied();
            let better = self.free_among(maybe_held).take_while(|rank| *rank < cell.rank).find(holds);
            if let Some(better) = better {
                self.set_free(std::mem::replace(&mut cell.rank, better), true);
                self.set_free(better, false);
            }
        }
    }

    /// The collection row's worth if it came next.
    fn try_out(&mut self, reserved: &[Cell], row: usize) -> f32 {
        let (free, mut cells) = (self.free.clone(), reserved.to_vec());
        self.upgrade(&mut cells);
        self.free = free;
        self.worth(cells.iter().map(|cell| cell.rank), row).0
    }
}

/// Whether the row has `most` products of this one's category or brand already.
pub fn floods(candidates: &[Candidate], cells: &[Cell], rank: usize, most: usize) -> bool {
    let groups = candidates[rank].listing.groups;
    let count = |kind: usize| {
        cells.iter().filter(|cell| candidates[cell.rank].listing.groups[kind] == groups[kind]).count()
    };
    cells.len() >= most && (0..groups.len()).any(|kind| groups[kind] != 0 && count(kind) >= most)
}

pub fn choose<'a>(
    inputs: &Inputs<'a>,
    kinds: &Kinds<'a>,
    collections: &'a [Collection<'a>],
    most: usize,
) -> Vec<Row<'a>> {
    let mut board = Board::new(kinds);
    let products = board.free_count();
    // A shop with under four products in stock gets one short row.
    let shortest = inputs.shortest_row().min(products).max(1);
    let count = most.min(products / shortest);
    // Where products are scarce, rows share them evenly.
    let fair_length = |free: usize, rows: usize| free.div_ceil(rows.max(1)).min(inputs.slots());
    let room = (count, count.saturating_sub(usize::from(!collections.is_empty())));
    let mixcards = inputs.signals.standings.rows.iter().filter(|it| !inputs.fixes_mixcard(&it.slug));
    let mut pinned = board.pin(mixcards, room, shortest..=fair_length(products, count));
    let mut reserved = board.reserve(collections, fair_length(products, count));
    if reserved.len() < shortest || count < 2 {
        reserved.drain(..).for_each(|cell| board.set_free(cell.rank, true));
    }
    let mut offers = kinds.offers.clone();
    let is_a_card = |id| collections.iter().any(|collection| collection.card.id == id);
    offers.retain(|offer| !matches!(offer.title, Title::Card(card) if is_a_card(card.id)));
    let mut rows: Vec<Row> = Vec::with_capacity(count);
    for row in 0..count {
        if let Some((_, mixcard)) = pinned.pop_if(|(place, _)| *place == row) {
            rows.push(mixcard);
            continue;
        }
        let product_rows = count - row - pinned.len() - usize::from(!reserved.is_empty());
        let length = fair_length(board.free_count(), product_rows);
        let used = |kind| rows.iter().filter(|above| above.offer.kind == kind).count();
        let valued =
            offers.iter().enumerate().filter(|(_, offer)| used(offer.kind) < ROWS_OF_A_KIND).filter_map(
                |(index, offer)| {
                    let (worth, cards) = board.worth(board.with(offer.mark).take(length), row);
                    // A row that ends early looks unfinished, unless it holds the shopper's own few products.
                    let is_own = matches!(offer.mark, Mark::Undecided | Mark::Bought);
                    let fullness = if is_own { 1.0 } else { (cards as f32 / length as f32).powi(2) };
                    (cards >= shortest).then_some((worth * offer.appeal * fullness, index))
                },
            );
        let best = valued.reduce(|best, next| if next.0 > best.0 { next } else { best });
        let collections_win = |board: &mut Board| {
            best.is_none_or(|(worth, _)| board.try_out(&reserved, row) * COLLECTIONS_APPEAL > worth)
        };
        if !reserved.is_empty() && (product_rows == 0 || (row > 0 && collections_win(&mut board))) {
            board.upgrade(&mut reserved);
            let offer = Offer {
                kind: RowKind::Collections,
                title: Title::Plain(Template::Collections),
                mark: Mark::Any,
                appeal: 1.0,
            };
            rows.push(Row { offer, cells: std::mem::take(&mut reserved) });
        } else {
            let offer =
                best.map_or_else(|| Offer::fallback(used(RowKind::Range)), |(_, index)| offers.remove(index));
            rows.push(Row { cells: board.fill(&offer, length, inputs.most_of_a_group()), offer });
        }
    }
    rows
}
