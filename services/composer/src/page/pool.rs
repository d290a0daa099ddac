//! The products that may go on the page, each once.

use foldhash::{HashMap, HashMapExt};
use vitrine_domain::ProductNo;
use vitrine_domain::shelf::{Listing, Shelf};

use super::Inputs;
use super::gate::Gate;
use super::kinds::Marks;
use super::score::Parts;

pub struct Candidate<'a> {
    pub listing: &'a Listing,
    pub marks: Marks,
    pub parts: Parts,
    pub score: f32,
}

pub struct Pool<'a> {
    shelf: &'a Shelf,
    gate: Gate<'a>,
    places: HashMap<ProductNo, u32>,
    pub candidates: Vec<Candidate<'a>>,
}

impl<'a> Pool<'a> {
    pub fn new(inputs: &Inputs<'a>, gate: Gate<'a>) -> Self {
        Self {
            shelf: inputs.shelf,
            gate,
            places: HashMap::with_capacity(400),
            candidates: Vec::with_capacity(400),
        }
    }

    /// `None` if the product is not on the shelf, or does not pass the gate.
    pub fn admit(&mut self, product: ProductNo) -> Option<&mut Candidate<'a>> {
        let shelf = self.shelf;
        self.admit_with(product, || shelf.listing(product))
    }

    pub fn admit_listing(&mut self, listing: &'a Listing) -> Option<&mut Candidate<'a>> {
        self.admit_with(listing.no, || Some(listing))
    }

    /// Admits products until `count` have passed, and says how many did.
    pub fn admit_first(&mut self, count: usize, products: impl IntoIterator<Item = ProductNo>) -> usize {
        products.into_iter().filter(|product| self.admit(*product).is_some()).take(count).count()
    }

    fn admit_with(
        &mut self,
        product: ProductNo,
        listing: impl FnOnce() -> Option<&'a Listing>,
    ) -> Option<&mut Candidate<'a>> {
        if !self.gate.passes(product) {
            return None;
        }
        let place = match self.places.entry(product) {
            std::collections::hash_map::Entry::Occupied(known) => *known.get(),
            std::collections::hash_map::Entry::Vacant(new) => {
                self.candidates.push(Candidate {
                    listing: listing()?,
                    marks: Marks::default(),
                    parts: Parts::default(),
                    score: 0.0,
                });
                *new.insert(self.candidates.len() as u32 - 1)
            }
        };
        self.candidates.get_mut(place as usize)
    }
}
