//! What a card is called, and whether that is worth saying.

mod categories;
mod kinds;
mod nouns;
mod readable;

use std::sync::Arc;

use foldhash::HashMap;
use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::catalog::attribute::AttributeKind;
use vitrine_domain::catalog::facet_key::FacetKey;
use vitrine_domain::catalog::interest::{Facet, Interest, PriceBand, conjunction};
use vitrine_domain::page::label::{Label, Part, Role};
use vitrine_domain::text::{capitalised, words};
use vitrine_domain::{Amount, InterestId, ProductNo};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::categories::Categories;
use crate::harvest::Harvest;

/// A facet that this share of a list's products have says nothing about them.
const NEARLY_ALL: f32 = 0.9;
/// A card with fewer products would be little more than one of them.
const FEWEST_PRODUCTS: usize = 3;
/// Each level of categories below a card's multiplies its score by this.
const BROADER: f32 = 0.4;
const SAMPLED_TITLES: usize = 300;

/// What has been learned from the whole of a catalogue's text.
#[derive(Default)]
pub struct Vocabulary {
    pub text_hash: u64,
    pub language: &'static str,
    /// The names of the title words that say what a product is.
    kinds: HashMap<InterestId, String>,
    categories: Categories,
}

impl Vocabulary {
    pub fn of(table: &Table) -> Self {
        let language =
            Some(table.language()).filter(|it| !it.is_empty()).unwrap_or_else(|| language_by_nouns(table));
        let kinds =
            kinds::find(table, language).into_iter().map(|(words, name)| (Facet::Word(words).id(), name));
        Self {
            text_hash: table.text_hash,
            language,
            kinds: kinds.collect(),
            categories: Categories::of(table),
        }
    }

    /// Lets the kinds name cards, and any other title words that merchandisers have published.
    pub fn mark_kinds(&self, table: &mut Table) {
        let settings = table.interests.settings().clone();
        let published = settings.published.iter().filter(|(_, is_public)| **is_public);
        let chosen = published.filter_map(|(key, _)| Some(Facet::Word(key.value_of("word")?.into()).id()));
        for id in self.kinds.keys().copied().chain(chosen) {
            if let Some(no) = table.interests.number(id) {
                table.interests.set_kind(no);
            }
        }
    }

    /// Returns a factor for a card's score. `Jackets` is a better choice to offer than `Clothing`, though it has
    /// fewer shoppers.
    pub fn specificity(&self, interest: InterestId) -> f32 {
        BROADER.powi(self.categories.height(interest) as i32)
    }

    pub fn is_kind(&self, word: InterestId) -> bool {
        self.kinds.contains_key(&word)
    }
}

/// Titles such as `Duftkerze Lavendel` have no stop words to tell their language by.
fn language_by_nouns(table: &Table) -> &'static str {
    let one_in = (table.number_bound() / SAMPLED_TITLES).max(1);
    let entries = (0..table.number_bound() as u32).step_by(one_in).filter_map(|no| table.get(ProductNo(no)));
    let titles: Vec<String> = entries.filter(|it| it.published).map(|it| it.title().to_lowercase()).collect();
    nouns::language_of(&titles.iter().flat_map(|title| words(title)).collect()).unwrap_or_default()
}

/// Names the interests of one table.
pub struct Namer<'a> {
    pub table: &'a Table,
    pub vocabulary: &'a Vocabulary,
}

impl Namer<'_> {
    /// `None` stands for a whole theme.
    pub fn describe(&self, interest: Option<InterestNo>) -> (Arc<Interest>, Arc<Label>) {
        let Some(no) = interest else { return (Arc::new(Interest::EVERYTHING), Arc::default()) };
        let interest = self.table.interests.get(no);
        let parts: Vec<Part> = interest.facets.iter().map(|facet| self.part(facet, &interest)).collect();
        let ancestors = match &*interest.facets[0] {
            Facet::Category(levels) => (1..levels.len())
                .map(|depth| FacetKey::of(&Facet::Category(levels[..depth].to_vec())).id())
                .collect(),
            _ => Vec::new(),
        };
        let new_names = interest.facets.iter().map(|facet| self.table.interests.settings().new_name(facet));
        let label = Label { fingerprint: fingerprint(parts.iter().zip(new_names)), parts, ancestors };
        (interest, Arc::new(label))
    }

    /// Names one facet of `interest`.
    pub fn part(&self, facet: &Facet, interest: &Interest) -> Part {
        let language = self.vocabulary.language;
        let common_noun = |value: &str| readable::common_noun(value, language);
        let (text, role) = match facet {
            Facet::Category(levels) => {
                self.vocabulary.categories.name(levels, self.table.interests.settings(), language)
            }
            Facet::Word(words) => {
                let name = self.vocabulary.kinds.get(&facet.id()).unwrap_or(words).clone();
                // A German noun has its capital inside a title too.
                (if language == "de" { capitalised(name) } else { name }, Role::Category(None))
            }
            Facet::Brand(name) | Facet::Seller(name) => (readable::brand(name, language), Role::Brand),
            Facet::Tag(tag) => (readable::name(tag, language), Role::Attribute),
            Facet::Attribute { name, value } => match AttributeKind::of(name) {
                Some(AttributeKind::Colour) => (common_noun(value), Role::Colour),
                Some(AttributeKind::Material) => (common_noun(value), Role::Material),
                _ => (readable::name(value, language), Role::Attribute),
            },
            Facet::Price(band) => {
                let is_lowest = self.is_lowest(*band, interest);
                (facet.value(), Role::Price { band: *band, is_lowest, currency: self.table.currency })
            }
        };
        Part { facet: FacetKey::of(facet).id(), role, text }
    }

    /// Returns whether the interest's other facets have no product in a lower band. A band is the last facet.
    fn is_lowest(&self, band: PriceBand, interest: &Interest) -> bool {
        let interests = &self.table.interests;
        let others: Vec<InterestId> =
            interest.facets.iter().map(|it| it.id()).take(interest.facets.len() - 1).collect();
        let next_lower = |band: &PriceBand| (band.from.0 > 0).then(|| PriceBand::of(Amount(band.from.0 - 1)));
        !std::iter::successors(next_lower(&band), next_lower).any(|lower| {
            let id = conjunction(others.iter().copied().chain([Facet::Price(lower).id()]));
            interests.number(id).is_some_and(|no| interests.has_published_products(no))
        })
    }

    /// Returns whether every part of the label reads well and tells the products from the rest of the shop.
    pub fn is_presentable(&self, no: InterestNo, label: &Label) -> bool {
        let interests = &self.table.interests;
        let facets = interests.facets(no);
        let has_subject = !matches!(**facets[0], Facet::Attribute { .. }) && interests.can_name_a_card(no);
        let is_whole_shop = self.share_of_shop(interests.id(no)) >= NEARLY_ALL;
        let reads_well = |(facet, part): (&Arc<Facet>, &Part)| self.suits_titles(facet, part);
        has_subject
            && !is_whole_shop
            && !self.vocabulary.categories.is_hollow(interests.id(no))
            && facets.iter().copied().zip(&label.parts).all(reads_well)
    }

    /// A merchandiser who publishes a facet by its own key overrules the judgement.
    pub fn suits_titles(&self, facet: &Facet, part: &Part) -> bool {
        let published = &self.table.interests.settings().published;
        if !published.is_empty() && published.get(&FacetKey::of(facet)) == Some(&true) {
            return true;
        }
        let is_shops_own = |name: &str| self.share_of_shop(Facet::Brand(name.into()).id()) > 0.5;
        let is_misfiled = match facet {
            Facet::Brand(name) => is_shops_own(name) || self.vocabulary.categories.has_one_named(name),
            Facet::Category(_) => self.is_only_a_brand(facet, &part.text),
            _ => false,
        };
        !is_misfiled && readable::reads_well(&part.text, &part.role)
    }

    /// A small category that is named after a large brand does not hold what its name promises.
    fn is_only_a_brand(&self, category: &Facet, name: &str) -> bool {
        self.share_of_shop(Facet::Brand(name.into()).id()) > 2.0 * self.share_of_shop(category.id())
    }

    fn share_of_shop(&self, interest: InterestId) -> f32 {
        let interests = &self.table.interests;
        interests
            .number(interest)
            .map_or(0.0, |no| interests.products(no) as f32 / self.table.products as f32)
    }

    /// Returns whether the card has enough products, and each facet after its first leaves a real part out.
    pub fn is_a_choice(&self, harvest: &Harvest, no: InterestNo) -> bool {
        let interests = &self.table.interests;
        let ids: Vec<InterestId> = interests.facets(no).iter().map(|facet| facet.id()).collect();
        let count = harvest.products(Some(no)).len();
        let narrows = |left_out: &InterestId| {
            let broader = interests.number(conjunction(ids.iter().copied().filter(|id| id != left_out)));
            broader.is_none_or(|no| (count as f32) < NEARLY_ALL * harvest.products(Some(no)).len() as f32)
        };
        count >= FEWEST_PRODUCTS && ids[1..].iter().all(narrows)
    }
}

/// Letter case, punctuation and a plural's `s` make no difference, so `Locks` and `lock` read alike.
fn fingerprint<'p>(parts: impl Iterator<Item = (&'p Part, Option<&'p str>)>) -> u64 {
    parts.fold(0, |hash, (part, new_name)| {
        let (text, department) = match (new_name, &part.role) {
            (None, Role::Category(Some((department, _)))) => (part.text.as_str(), department.0),
            _ => (new_name.unwrap_or(&part.text), 0),
        };
        let letters: String = words(&text.to_lowercase()).map(|word| word.trim_end_matches('s')).collect();
        xxh3_64_with_seed(letters.as_bytes(), hash ^ u64::from(department))
    })
}
