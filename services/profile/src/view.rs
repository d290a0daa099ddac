//! A profile as callers see it: product ids, scored interests, traits and a summary.

use foldhash::{HashMap, HashMapExt, HashSet};
use vitrine_api::profiles::{Interaction, ProfileExport, ProfileView, ScoredInterest};
use vitrine_catalog::Catalog;
use vitrine_domain::order::{Order, Reversal, Sale};
use vitrine_domain::shopper::affinity::{Affinity, MAX_INTERESTS, Strength, affinities};
use vitrine_domain::shopper::profile::{Entry, History, Profile};
use vitrine_domain::{ProductKey, Subject, Time};

use crate::fold::{HASHES_PER_PAGE, history_expiry, lines_of, rate_for, traits_expiry};
use crate::summary::summary;

/// Returns `None` for a shopper with no history and no traits. `orders` has the ledger's record of each of the
/// profile's orders.
pub fn describe(
    profile: &Profile,
    orders: &[Option<Box<Order>>],
    catalog: &Catalog,
    now: Time,
) -> Option<ProfileView> {
    let History { entries, traits, .. } = &profile.history;
    (!entries.is_empty() || !traits.is_empty()).then(|| view(profile, orders, catalog, now))
}

/// Adds what the ledger holds of each of the profile's orders. A buyer without a key gets only their own report.
fn add_orders(profile: &mut Profile, orders: impl Iterator<Item = Option<Box<Order>>>) {
    let mut added = HashSet::default();
    for (placed, order) in profile.orders.iter().zip(orders) {
        let Some(order) = order.filter(|_| added.insert(placed.order)) else { continue };
        let own = order.buyers.iter().filter(|buyer| buyer.link.id == placed.link);
        let lines = match placed.origin.is_trusted() {
            true => lines_of(&order),
            false => own.flat_map(|buyer| buyer.unconfirmed.clone()).collect(),
        };
        let products: HashSet<_> = lines.iter().map(|sale| sale.product).collect();
        let reversals = order.reversals.iter().filter(|reversal| match reversal.link {
            Some(link) => link == placed.link,
            None => placed.origin.is_trusted() || reversal.product.is_none_or(|it| products.contains(&it)),
        });
        // The export has one currency, which is the shop's.
        let rate = rate_for(placed, &order);
        let converted = |amount: Option<_>| Some(rate?.convert(amount?));
        let reversal = |it: &Reversal| Reversal { revenue: converted(it.revenue), ..*it };
        profile.engagement.reversals.extend(reversals.map(reversal));
        let sale = |it: Sale| Sale { order: Some(placed.order), revenue: converted(it.revenue), ..it };
        profile.engagement.sales.extend(lines.into_iter().map(sale));
    }
}

/// Returns `None` if nothing is kept, or only an erasure.
pub fn export(
    mut profile: Profile,
    orders: Vec<Option<Box<Order>>>,
    catalog: &Catalog,
    now: Time,
) -> Option<ProfileExport> {
    let view = view(&profile, &orders, catalog, now);
    add_orders(&mut profile, orders.into_iter());
    // Every field is named, so that a new one cannot be left out unnoticed.
    let Profile {
        history,
        unlisted,
        seen_events,
        engagement,
        erased_at,
        erased_up_to: _,
        browsers,
        next_offset: _,
        touched_at: _,
        traits_written_at: _,
        is_user: _,
        orders: _,
        is_anonymous: _,
        order: _,
        newer_record: _,
    } = profile;
    if history == History::default()
        && engagement.is_empty()
        && seen_events.hashes.is_empty()
        && browsers.is_empty()
    {
        return None;
    }
    let passed = history.passed_over.iter().filter_map(|passed| match passed.subject {
        Subject::Product(product) => Some(product),
        Subject::Card(_) => None,
    });
    let products = passed
        .chain(engagement.cart_notes.iter().map(|note| note.product))
        .chain(engagement.sales.iter().map(|sale| sale.product))
        .chain(engagement.reversals.iter().filter_map(|reversal| reversal.product));
    let name = id_lookup(&unlisted, catalog);
    Some(ProfileExport {
        view,
        product_ids: products.map(|product| (product, name(product))).collect(),
        engagement,
        passed_over: history.passed_over,
        event_hash_count: seen_events.hashes.len() + seen_events.archived_pages as usize * HASHES_PER_PAGE,
        browsers: browsers.len(),
        erased_at,
        currency: catalog.table.currency,
    })
}

fn view(profile: &Profile, orders: &[Option<Box<Order>>], catalog: &Catalog, now: Time) -> ProfileView {
    let entries = &profile.history.entries;
    let name = id_lookup(&profile.unlisted, catalog);
    catalog.table.prefetch_with_interests(entries.iter().map(|entry| entry.product));
    let interaction = |entry: &Entry| Interaction {
        time: entry.time,
        kind: entry.kind,
        product_id: name(entry.product),
        quantity: entry.quantity,
    };
    let has_only_traits = entries.is_empty() && !profile.history.traits.is_empty();
    ProfileView {
        interests: interests(entries, catalog, now),
        history: entries.iter().rev().map(interaction).collect(),
        updated_at: profile.changed_at(),
        expires_at: if has_only_traits { traits_expiry(profile) } else { history_expiry(profile) },
        traits: profile.history.traits.clone(),
        summary: summary(profile, orders, catalog),
    }
}

fn id_lookup(unlisted: &[String], catalog: &Catalog) -> impl Fn(ProductKey) -> String {
    let unlisted: HashMap<ProductKey, &str> =
        unlisted.iter().map(|id| (ProductKey::of(id), id.as_str())).collect();
    move |key| {
        let listed = catalog.resolve(key).map(|(_, product)| product.id());
        listed.or_else(|| unlisted.get(&key).copied()).unwrap_or_default().into()
    }
}

pub fn interests(entries: &[Entry], catalog: &Catalog, now: Time) -> Vec<ScoredInterest> {
    let table = &catalog.table;
    // This map is far smaller than the catalogue's own table, and so quicker to search.
    let mut numbers = HashMap::with_capacity(MAX_INTERESTS);
    let products = entries.iter().filter_map(|entry| {
        let (_, product) = catalog.resolve(entry.product)?;
        let public = table.interests_of(product).filter(|no| table.interests.is_public(*no));
        let numbered: Vec<_> = public.map(|no| (table.interests.id(no), no)).collect();
        numbers.extend(numbered.iter().copied());
        Some((Strength::of(entry, now), numbered.into_iter().map(|(id, _)| id)))
    });
    let best = affinities(products, MAX_INTERESTS);
    let scored = |Affinity { interest: id, strength, score }| {
        let interest = table.interests.get(numbers[&id]);
        ScoredInterest { label: table.label(&interest), interest, strength, score }
    };
    best.into_iter().map(scored).collect()
}
