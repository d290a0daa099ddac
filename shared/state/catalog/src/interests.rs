//! The interests of one catalogue, numbered densely.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use vitrine_domain::catalog::interest::{Facet, Interest, conjunction};
use vitrine_domain::shop::FacetSettings;
use vitrine_domain::{Currency, InterestId};

use crate::facets::{Conjunction, ProductFacets};
use crate::key_map::KeyMap;
use crate::paged::Paged;

/// A catalogue makes no interest of a new pair of title words once it has this many. By then it has met all
/// the common pairs.
const MAX_PAIRS: usize = 100_000;

/// An index into one process's [`Interests`]. It means nothing anywhere else.
pub type InterestNo = u32;
pub(crate) type FacetNo = u32;

const NO_FACET: FacetNo = FacetNo::MAX;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Interests {
    slots: Paged<Slot>,
    pub(crate) numbers: KeyMap<InterestNo>,
    /// Interests share their facets, since a large catalogue has a hundred times as many of the former.
    facets: Paged<Arc<Facet>>,
    pub(crate) facet_numbers: KeyMap<FacetNo>,
    /// How many categories end in each name, keyed by the name's hash.
    category_names: Arc<HashMap<u64, u32>>,
    attribute_names: Arc<BTreeSet<String>>,
    pairs: usize,
    #[serde(skip)]
    settings: Arc<FacetSettings>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Slot {
    id: InterestId,
    products: u32,
    published_products: u32,
    min_products: u8,
    is_word: bool,
    is_public: bool,
    /// Whether the words say what a product is, and so can name a card.
    is_kind: bool,
    facets: [FacetNo; 3],
}

impl Interests {
    /// Counts a product under each of its interests, and returns their numbers.
    pub(crate) fn add_product(
        &mut self,
        product_facets: &ProductFacets,
        is_published: bool,
    ) -> (Vec<InterestNo>, [Option<InterestNo>; 2]) {
        let ids: Vec<InterestId> = product_facets.facets.iter().map(Facet::id).collect();
        let number = |facets: &Conjunction| {
            let id = conjunction(facets.iter().map(|index| ids[*index]));
            self.number(id).or_else(|| {
                if matches!(product_facets.facets[facets[0]], Facet::Word(_)) && id.depth() > 1 {
                    self.pairs = Some(self.pairs + 1).filter(|pairs| *pairs <= MAX_PAIRS)?;
                }
                let mut numbers = [NO_FACET; 3];
                for (number, index) in numbers.iter_mut().zip(facets) {
                    *number = self.add_facet(ids[*index], &product_facets.facets[*index]);
                }
                Some(self.create(id, numbers))
            })
        };
        let mut numbers: Vec<InterestNo> = product_facets.interests.iter().filter_map(number).collect();
        numbers.iter().for_each(|no| self.prefetch(*no));
        let groups = product_facets.groups.map(|index| Some(numbers[index?]));
        numbers.sort_unstable();
        numbers.dedup();
        for no in &numbers {
            let slot = &mut self.slots[*no];
            slot.products += 1;
            slot.published_products += u32::from(is_published);
        }
        (numbers, groups)
    }

    pub(crate) fn remove_product(&mut self, numbers: impl Iterator<Item = InterestNo>, was_published: bool) {
        for no in numbers {
            let slot = &mut self.slots[no];
            slot.products -= 1;
            slot.published_products -= u32::from(was_published);
        }
    }

    pub(crate) fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.attribute_names.iter().map(String::as_str)
    }

    pub fn settings(&self) -> &Arc<FacetSettings> {
        &self.settings
    }

    /// Decides anew which interests are public. Returns whether the settings differ from the last.
    pub fn publish(&mut self, settings: &Arc<FacetSettings>) -> bool {
        let differs = self.settings != *settings;
        if differs {
            self.apply_settings(settings);
        }
        differs
    }

    pub(crate) fn apply_settings(&mut self, settings: &Arc<FacetSettings>) {
        self.settings = settings.clone();
        let public: Vec<bool> =
            (0..self.facets.span() as FacetNo).map(|no| settings.is_public(&self.facets[no])).collect();
        for no in 0..self.slots.span() as InterestNo {
            let is_public = self.facet_numbers_of(no).all(|facet| public[facet as usize]);
            // Writing copies a page that a snapshot shares.
            if is_public != self.is_public(no) {
                self.slots[no].is_public = is_public;
            }
        }
    }

    /// Returns a hash that tells whether a checkpoint was made under the same settings.
    pub(crate) fn settings_hash(&self) -> u64 {
        xxh3_64(format!("{:?}", self.settings).as_bytes())
    }

    /// Notes that title words say what a product is.
    pub fn set_kind(&mut self, no: InterestNo) {
        self.slots[no].is_kind = true;
    }

    /// Returns whether the interest is public, and is not just any words of a title.
    #[inline]
    pub fn can_name_a_card(&self, no: InterestNo) -> bool {
        let slot = &self.slots[no];
        slot.is_public && (slot.is_kind || !slot.is_word)
    }

    fn add_facet(&mut self, id: InterestId, facet: &Facet) -> FacetNo {
        self.facet_numbers.get(id.0).unwrap_or_else(|| {
            let no = self.facets.push(Some(Arc::new(facet.clone()))) as FacetNo;
            self.facet_numbers.set(id.0, Some(no));
            if let Facet::Attribute { name, .. } = facet
                && !self.attribute_names.contains(name)
            {
                Arc::make_mut(&mut self.attribute_names).insert(name.clone());
            }
            no
        })
    }

    fn create(&mut self, id: InterestId, numbers: [FacetNo; 3]) -> InterestNo {
        let facets: SmallVec<[&Facet; 3]> =
            numbers.iter().filter_map(|no| self.facets.get(*no as usize)).map(Arc::as_ref).collect();
        let (min_products, is_word) = match facets[..] {
            [Facet::Category(levels)] => {
                *Arc::make_mut(&mut self.category_names).entry(name_of(levels)).or_default() += 1;
                (1, false)
            }
            [Facet::Word(_)] => (4, true),
            [Facet::Brand(_)] | [Facet::Category(_), Facet::Brand(_)] => (1, false),
            _ => (2, false),
        };
        let no = self.slots.push(Some(Slot {
            id,
            products: 0,
            published_products: 0,
            min_products,
            is_word,
            is_public: facets.iter().all(|facet| self.settings.is_public(facet)),
            is_kind: false,
            facets: numbers,
        })) as InterestNo;
        self.numbers.set(id.0, Some(no));
        no
    }

    /// Returns one more than the highest number.
    pub fn number_bound(&self) -> usize {
        self.slots.span()
    }

    pub fn number(&self, id: InterestId) -> Option<InterestNo> {
        self.numbers.get(id.0)
    }

    #[inline]
    pub fn id(&self, no: InterestNo) -> InterestId {
        self.slots[no].id
    }

    #[inline]
    pub(crate) fn prefetch(&self, no: InterestNo) {
        self.slots.prefetch(no as usize);
    }

    pub fn get(&self, no: InterestNo) -> Arc<Interest> {
        Arc::new(Interest { id: self.id(no), facets: self.facets(no).into_iter().cloned().collect() })
    }

    pub fn facets(&self, no: InterestNo) -> SmallVec<[&Arc<Facet>; 3]> {
        self.facet_numbers_of(no).map(|facet| &self.facets[facet]).collect()
    }

    #[inline]
    pub(crate) fn facet_numbers_of(&self, no: InterestNo) -> impl Iterator<Item = FacetNo> {
        self.slots[no].facets.into_iter().take_while(|facet| *facet != NO_FACET)
    }

    #[inline]
    pub(crate) fn is_word(&self, no: InterestNo) -> bool {
        self.slots[no].is_word
    }

    pub fn products(&self, no: InterestNo) -> u32 {
        self.slots[no].products
    }

    /// Returns whether all the interest's facets are public. A private interest helps to rank, but is never
    /// displayed.
    #[inline]
    pub fn is_public(&self, no: InterestNo) -> bool {
        self.slots[no].is_public
    }

    /// Returns whether the storefront may name the interest. The category or brand of a draft is as secret as
    /// the draft.
    pub fn is_visible(&self, no: InterestNo) -> bool {
        self.is_public(no) && self.has_published_products(no)
    }

    pub fn has_published_products(&self, no: InterestNo) -> bool {
        self.published_products(no) > 0
    }

    pub fn published_products(&self, no: InterestNo) -> u32 {
        self.slots[no].published_products
    }

    /// Returns whether the interest is a single tag. Merchandisers make collections of tags, and so can name
    /// even a private one.
    pub fn is_tag(&self, no: InterestNo) -> bool {
        matches!(self.facets(no)[..], [only] if matches!(**only, Facet::Tag(_)))
    }

    /// Returns whether the interest has enough products to form a group. A word in too many titles is no
    /// group, unless it says what they are.
    #[inline]
    pub(crate) fn is_informative(&self, no: InterestNo, catalogue_size: u32) -> bool {
        let slot = &self.slots[no];
        let most =
            if slot.is_kind { catalogue_size } else { (catalogue_size / 10).max(12).min(catalogue_size / 2) };
        let too_common = slot.is_word && slot.products > most;
        slot.products >= u32::from(slot.min_products) && !too_common
    }

    pub(crate) fn label(&self, interest: &Interest, currency: Option<Currency>) -> String {
        let shares_its_name = matches!(
            interest.facets.first().map(Arc::as_ref),
            Some(Facet::Category(levels)) if self.category_names.get(&name_of(levels)) > Some(&1)
        );
        interest.label(currency, shares_its_name)
    }
}

fn name_of(levels: &[String]) -> u64 {
    xxh3_64(levels.last().map(|name| name.to_lowercase()).unwrap_or_default().as_bytes())
}
