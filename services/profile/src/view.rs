//! A profile as callers see it: product ids and scored interests.

use foldhash::HashMap;
use vitrine_api::profiles::{Interaction, ProfileView, ScoredInterest};
use vitrine_catalog::Catalog;
use vitrine_domain::affinity::{Affinity, MAX_INTERESTS, Strength, affinities};
use vitrine_domain::profile::{Entry, Profile};
use vitrine_domain::{ProductKey, Time};

use crate::fold::history_expiry;

/// `None` for a shopper with no history.
pub fn describe(profile: &Profile, catalog: &Catalog, now: Time) -> Option<ProfileView> {
    let entries = &profile.history.entries;
    if entries.is_empty() {
        return None;
    }
    let unlisted: HashMap<ProductKey, &str> =
        profile.unlisted.iter().map(|id| (ProductKey::of(id), id.as_str())).collect();
    let interaction = |entry: &Entry| {
        let listed = catalog.resolve(entry.product).map(|(_, product)| product.id());
        let product_id = listed.or_else(|| unlisted.get(&entry.product).copied()).unwrap_or_default().into();
        Interaction { time: entry.time, kind: entry.kind, product_id, quantity: entry.quantity }
    };
    Some(ProfileView {
        interests: interests(entries, catalog, now),
        history: entries.iter().rev().map(interaction).collect(),
        updated_at: profile.touched_at,
        expires_at: history_expiry(profile),
    })
}

fn interests(entries: &[Entry], catalog: &Catalog, now: Time) -> Vec<ScoredInterest> {
    let table = &catalog.table;
    let products = entries.iter().filter_map(|entry| {
        let (_, product) = catalog.resolve(entry.product)?;
        Some((Strength::of(entry, now), table.interests_of(product).map(|no| table.interests.id(no))))
    });
    let scored = |Affinity { interest, strength, score }| {
        let no = table.interests.number(interest)?;
        Some(ScoredInterest {
            interest: table.interests.get(no).clone(),
            label: table.label(no),
            strength,
            score,
        })
    };
    affinities(products, MAX_INTERESTS).into_iter().filter_map(scored).collect()
}
