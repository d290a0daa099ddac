//! The facets that a catalogue has, for merchandisers to publish, rename or withdraw.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use vitrine_api::lookup::{FacetQuery, FoundFacet};
use vitrine_catalog::InterestNo;
use vitrine_domain::catalog::facet_key::FacetKey;
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::page::titles::Titles;
use vitrine_domain::{Result, limits, text};

use crate::naming::Namer;

const EXAMPLES: usize = 5;

struct Counted<'a> {
    facet: &'a Facet,
    /// Any interest that has the facet.
    interest: InterestNo,
    key: FacetKey,
    products: u32,
}

/// Returns the largest facets of each kind. The values of an attribute are one group, and so are the sellers and
/// the price bands, unless the query asks for what lies within one.
pub fn facets(namer: &Namer, query: &FacetQuery) -> Result<Vec<FoundFacet>> {
    limits::text("text", &query.text, limits::ID_BYTES)?;
    let limit = limits::page_size("limit", query.limit)?;
    let within: Option<FacetKey> =
        Some(&query.within).filter(|it| !it.is_empty()).map(|it| it.parse()).transpose()?;
    let settings = namer.table.interests.settings();
    // A private value may be a cost or a supplier.
    let may_see = |it: &&Counted| query.with_private_values || settings.is_public(it.facet);

    let wanted = query.text.to_lowercase();
    let new_names: HashMap<String, String> =
        settings.names.iter().map(|(key, name)| (key.to_string(), name.to_lowercase())).collect();
    let matches = |id: &str| {
        let new_name = new_names.get(id).map_or("", String::as_str);
        text::words(&wanted).all(|word| id.contains(word) || new_name.contains(word))
    };

    let counted = count(namer);
    let mut found: Vec<FoundFacet> = Vec::new();
    let mut groups: HashMap<FacetKey, usize> = HashMap::default();
    for value in counted.iter().filter(|it| query.kind.is_empty() || it.facet.kind() == query.kind) {
        match (group_of(value.facet), &within) {
            (None, None) => found.push(single(namer, value)),
            (Some(group), Some(wanted)) if group == *wanted && may_see(&value) => {
                found.push(single(namer, value))
            }
            (Some(group), None) => {
                // A search also finds the members of a group.
                if !query.text.is_empty() && may_see(&value) && !matches(&group.to_string()) {
                    found.push(single(namer, value));
                }
                let place = *groups.entry(group).or_insert_with_key(|group| {
                    found.push(empty_group(namer, group, value.facet));
                    found.len() - 1
                });
                let group = &mut found[place];
                group.values += 1;
                if group.examples.len() < EXAMPLES && may_see(&value) {
                    group
                        .examples
                        .push(namer.part(value.facet, &namer.table.interests.get(value.interest)).text);
                }
            }
            _ => {}
        }
    }

    let mut by_kind: HashMap<String, usize> = HashMap::default();
    found.retain(|it| {
        let matches = matches(&it.id);
        let count = by_kind.entry(it.kind.clone()).or_default();
        *count += usize::from(matches);
        matches && *count <= limit
    });
    Ok(found)
}

/// Returns each facet that published products have, the largest first.
fn count<'a>(namer: &Namer<'a>) -> Vec<Counted<'a>> {
    let interests = &namer.table.interests;
    let mut by_key: HashMap<FacetKey, Counted> = HashMap::default();
    for no in (0..interests.number_bound() as InterestNo).filter(|no| interests.has_published_products(*no)) {
        let facet = match interests.facets(no).into_iter().map(Arc::as_ref).collect::<Vec<_>>()[..] {
            [Facet::Word(_)]
                if !interests.can_name_a_card(no) && !namer.vocabulary.is_kind(interests.id(no)) =>
            {
                continue;
            }
            [only] | [_, only @ (Facet::Attribute { .. } | Facet::Price(_))] => only,
            _ => continue,
        };
        let counted = by_key.entry(FacetKey::of(facet));
        counted
            .or_insert_with_key(|key| Counted { facet, interest: no, key: key.clone(), products: 0 })
            .products += interests.published_products(no);
    }
    let mut counted: Vec<Counted> = by_key.into_values().collect();
    counted.sort_unstable_by(|a, b| (Reverse(a.products), &a.key).cmp(&(Reverse(b.products), &b.key)));
    counted
}

fn group_of(facet: &Facet) -> Option<FacetKey> {
    match facet {
        Facet::Attribute { name, .. } => Some(FacetKey::of_attribute(name)),
        Facet::Seller(_) | Facet::Price(_) => Some(FacetKey::of_kind(facet.kind())),
        Facet::Category(_) | Facet::Brand(_) | Facet::Tag(_) | Facet::Word(_) => None,
    }
}

fn single(namer: &Namer, Counted { facet, interest, key, products }: &Counted) -> FoundFacet {
    let part = namer.part(facet, &namer.table.interests.get(*interest));
    let settings = namer.table.interests.settings();
    FoundFacet {
        id: key.to_string(),
        kind: facet.kind().into(),
        is_public: settings.is_public(facet),
        is_locked: settings.is_always_private(facet),
        suits_titles: namer.suits_titles(facet, &part),
        name: Titles::default().name(&[part]),
        products: *products,
        ..FoundFacet::default()
    }
}

fn empty_group(namer: &Namer, key: &FacetKey, member: &Facet) -> FoundFacet {
    let settings = namer.table.interests.settings();
    let (name, is_public, is_locked) = match member {
        Facet::Attribute { name, .. } => {
            (name.as_str(), settings.is_public_attribute(name), settings.is_locked(name))
        }
        _ => {
            let by_default = settings.public_sellers || !matches!(member, Facet::Seller(_));
            (member.kind(), settings.published.get(key).copied().unwrap_or(by_default), false)
        }
    };
    FoundFacet {
        id: key.to_string(),
        kind: member.kind().into(),
        name: name.into(),
        is_public,
        is_locked,
        suits_titles: true,
        ..FoundFacet::default()
    }
}
