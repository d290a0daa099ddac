//! Testing products against a filter. A private facet matches nothing, as an unknown one does.

use std::sync::atomic::{AtomicBool, Ordering};

use vitrine_domain::catalog::attribute::{self, AttributeKind};
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::catalog::product::{Product, category_levels};
use vitrine_domain::page::criteria::Criteria;
use vitrine_domain::{Amount, InterestId};

use crate::interests::FacetNo;
use crate::{Entry, Market, Table, tag_id};

pub struct Matcher {
    /// A product must have one value of each list.
    lists: Vec<Vec<Value>>,
    prices: [Option<Amount>; 2],
    on_sale: bool,
}

struct Value {
    /// How a warning names it.
    name: String,
    wanted: Wanted,
    /// Its facets among those of the catalogue's interests. An attribute has one for each spelling of its name.
    numbers: Vec<FacetNo>,
    is_known: AtomicBool,
}

enum Wanted {
    Facet(InterestId),
    Tag(InterestId),
    Attribute { name: String, value: String },
    Nothing,
}

/// `color` also finds `Colour` and `Farbe`. A pattern and a scent are of one kind, but are not the same.
pub fn is_same_attribute(one: &str, other: &str) -> bool {
    let kind = AttributeKind::of(one).filter(|kind| *kind != AttributeKind::Choice);
    attribute::key(one) == attribute::key(other) || (kind.is_some() && kind == AttributeKind::of(other))
}

impl Matcher {
    pub fn new(table: &Table, criteria: &Criteria) -> Self {
        let interests = &table.interests;
        let settings = interests.settings();
        let value = |name: String, wanted: Wanted, facets: Vec<Facet>| {
            let public = facets.iter().filter(|facet| settings.is_public(facet));
            let numbers: Vec<_> =
                public.filter_map(|facet| interests.facet_numbers.get(facet.id().0)).collect();
            Value { name, wanted, numbers, is_known: AtomicBool::default() }
        };
        let single = |field: &str, text: &str, facet: Facet| {
            let wanted = match facet {
                _ if !settings.is_public(&facet) => Wanted::Nothing,
                Facet::Tag(_) => Wanted::Tag(tag_id(text)),
                _ => Wanted::Facet(facet.id()),
            };
            let is_visible = interests.number(facet.id()).is_some_and(|no| interests.is_visible(no));
            Value {
                is_known: is_visible.into(),
                ..value(format!("{field} {text:.80?}"), wanted, vec![facet])
            }
        };
        let attribute = |name: &str, text: &str| {
            let spellings = interests.attribute_names().filter(|other| is_same_attribute(name, other));
            let facets =
                spellings.map(|name| Facet::Attribute { name: name.into(), value: text.trim().into() });
            let wanted = Wanted::Attribute { name: name.into(), value: text.trim().to_lowercase() };
            value(format!("{name:.80} {text:.80?}"), wanted, facets.collect())
        };
        let mut lists: Vec<Vec<Value>> = vec![
            criteria
                .categories
                .iter()
                .map(|it| single("category", it, Facet::Category(category_levels(it))))
                .collect(),
            criteria.brands.iter().map(|it| single("brand", it, Facet::Brand(it.trim().into()))).collect(),
            criteria.tags.iter().map(|it| single("tag", it, Facet::Tag(it.trim().into()))).collect(),
        ];
        for filter in &criteria.attributes {
            lists.push(filter.values.iter().map(|text| attribute(&filter.name, text)).collect());
        }
        lists.retain(|values| !values.is_empty());
        Self { lists, prices: [criteria.min_price, criteria.max_price], on_sale: criteria.on_sale }
    }

    /// Whether the market sells the product, and whether it is in stock, is for the caller to check.
    #[inline]
    pub fn matches(&self, table: &Table, entry: Entry, market: Option<&Market>) -> bool {
        let mut product = None;
        entry.published
            && self
                .lists
                .iter()
                .all(|values| values.iter().any(|value| value.is_of(table, entry, &mut product)))
            && self.has_price(table, entry, market)
    }

    /// Notes which values the product has, whatever else it lacks, so that [`Self::warnings`] is true of each.
    #[inline]
    pub fn note_values(&self, table: &Table, entry: Entry) {
        let mut product = None;
        for value in self.lists.iter().flatten().filter(|value| !value.is_known.load(Ordering::Relaxed)) {
            if entry.published && value.is_of(table, entry, &mut product) {
                value.is_known.store(true, Ordering::Relaxed);
            }
        }
    }

    /// Names each value that none of the noted products has.
    pub fn warnings(&self) -> Vec<String> {
        let unknown = self.lists.iter().flatten().filter(|value| !value.is_known.load(Ordering::Relaxed));
        unknown.map(|value| format!("filter: no product has the public {}", value.name)).collect()
    }

    #[inline]
    fn has_price(&self, table: &Table, entry: Entry, market: Option<&Market>) -> bool {
        if self.prices == [None; 2] && !self.on_sale {
            return true;
        }
        let (price, regular_price) = table.prices(entry, market);
        let [min, max] = self.prices;
        price.is_some_and(|price| min.is_none_or(|min| price >= min) && max.is_none_or(|max| price <= max))
            && (!self.on_sale || regular_price.is_some())
    }
}

impl Value {
    /// `product` keeps the entry once it is decoded, which only one with more facets than interests needs.
    #[inline]
    fn is_of(&self, table: &Table, entry: Entry, product: &mut Option<Product>) -> bool {
        let has_number = |no| table.interests.facet_numbers_of(no).any(|facet| self.numbers.contains(&facet));
        match &self.wanted {
            Wanted::Nothing => false,
            Wanted::Tag(tag) => entry.has_tag(*tag),
            _ if !self.numbers.is_empty() && entry.interests().any(has_number) => true,
            _ => {
                entry.has_more_facets
                    && self.is_of_decoded(table, product.get_or_insert_with(|| entry.product()))
            }
        }
    }

    fn is_of_decoded(&self, table: &Table, product: &Product) -> bool {
        match &self.wanted {
            Wanted::Facet(id) => {
                let paths = (1..=product.category.len())
                    .map(|depth| Facet::Category(product.category[..depth].into()));
                paths.chain([Facet::Brand(product.brand.clone())]).any(|facet| facet.id() == *id)
            }
            Wanted::Attribute { name: wanted_name, value: wanted } => {
                let published = product.variants.iter().filter(|variant| variant.published);
                published.flat_map(|variant| &variant.attributes).any(|(name, value)| {
                    let facet = || Facet::Attribute { name: name.clone(), value: value.clone() };
                    value.to_lowercase() == *wanted
                        && is_same_attribute(wanted_name, name)
                        && table.interests.settings().is_public(&facet())
                })
            }
            Wanted::Tag(_) | Wanted::Nothing => false,
        }
    }
}
