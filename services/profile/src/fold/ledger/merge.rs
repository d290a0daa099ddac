//! Adds a message to an order's record. A message that comes again changes nothing.

use foldhash::HashMap;
use vitrine_domain::order::{Alias, Buyer, Link, Order, OrderMessage, Reversal, Sale};
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::{ProductKey, limits};

use super::lines::{add, revised};
use super::{markets, revisions, variants};

// Together these limits keep a record under the profile store's 1 MiB.
/// An order has at most this many trusted buyers, and as many others.
const MAX_BUYERS: usize = 8;
const MAX_UNCONFIRMED_PRODUCTS: usize = 250;
const MAX_REVERSALS: usize = limits::PRODUCTS_PER_ORDER;
/// The most lines that one buyer may take back without a key.
const MAX_UNTRUSTED_REVERSALS: usize = 50;

pub fn take(order: &mut Order, message: &OrderMessage) {
    order.same_as = order.same_as.or(message.same_as);
    rename(order, &message.aliases);
    let of_origin =
        |is_trusted| message.sales.iter().filter(move |sale| sale.origin.is_trusted() == is_trusted);
    order.is_unpaid |= message.kind == EventKind::Unpaid;
    order.is_paid |= message.is_paid;
    if of_origin(true)
        .next()
        .is_some_and(|sale| markets::admit(&mut order.market, &mut order.confirmed, message, sale))
    {
        let merged = revisions::merged(order, message);
        take_sales(&mut order.confirmed, of_origin(true), limits::PRODUCTS_PER_ORDER);
        variants::take(&mut order.variants, None, &order.confirmed, message);
        revisions::put(order, merged);
    }
    if let Some(buyer) = message.link.and_then(|link| take_link(&mut order.buyers, link)) {
        buyer.is_adopted |= message.is_adoption;
        let Buyer { link, market, unconfirmed, .. } = buyer;
        if of_origin(false).next().is_some_and(|sale| markets::admit(market, unconfirmed, message, sale)) {
            take_sales(unconfirmed, of_origin(false), MAX_UNCONFIRMED_PRODUCTS);
            variants::take(&mut order.variants, Some(link.id), unconfirmed, message);
        }
    }
    let reversals = markets::reversals(order, message);
    take_reversals(order, &reversals);
    revisions::bring_back_refunded(order);
}

fn take_link(buyers: &mut Vec<Buyer>, link: Link) -> Option<&mut Buyer> {
    let Some(index) = buyers.iter().position(|buyer| buyer.link.id == link.id) else {
        if buyers.iter().filter(|buyer| buyer.link.is_trusted == link.is_trusted).count() >= MAX_BUYERS {
            return None;
        }
        buyers.push(Buyer { link, unconfirmed: Vec::new(), is_adopted: false, market: None });
        return buyers.last_mut();
    };
    let known = &mut buyers[index].link;
    *known = Link {
        is_trusted: known.is_trusted || link.is_trusted,
        is_enrolled: known.is_enrolled || link.is_enrolled,
        ..if link.moves > known.moves { link } else { *known }
    };
    Some(&mut buyers[index])
}

fn take_sales<'a>(lines: &mut Vec<Sale>, reported: impl Iterator<Item = &'a Sale>, limit: usize) {
    let indexes: HashMap<ProductKey, usize> = lines.iter().map(|line| line.product).zip(0..).collect();
    for sale in reported {
        match indexes.get(&sale.product) {
            Some(index) if sale.is_too_late_for(lines[*index].time) => {}
            Some(index) => lines[*index] = revised(lines[*index], *sale),
            None if lines.len() < limit => lines.push(*sale),
            None => over_limit(),
        }
    }
}

fn over_limit() {
    metrics::counter!("vitrine_order_lines_dropped_total").increment(1);
}

fn take_reversals(order: &mut Order, reported: &[Reversal]) {
    if reported.is_empty() {
        return;
    }
    let known: HashMap<u64, usize> = order.reversals.iter().map(|it| it.event).zip(0..).collect();
    let mut counts: HashMap<Option<u64>, usize> = HashMap::default();
    order.reversals.iter().for_each(|reversal| *counts.entry(reversal.link).or_default() += 1);
    for reversal in reported {
        if let Some(same) = known.get(&reversal.event).map(|index| &mut order.reversals[*index]) {
            same.cancelled = same.cancelled.max(reversal.cancelled);
            continue;
        }
        let limit = match reversal.link {
            None => MAX_REVERSALS,
            Some(id) if order.buyers.iter().any(|buyer| buyer.link.id == id) => MAX_UNTRUSTED_REVERSALS,
            Some(_) => 0,
        };
        let count = counts.entry(reversal.link).or_default();
        *count += 1;
        if *count <= limit { order.reversals.push(*reversal) } else { over_limit() }
    }
}

/// Gives the lines that were reported before the catalogue knew their names to their products.
fn rename(order: &mut Order, aliases: &[Alias]) {
    if order.version == 0 || aliases.is_empty() {
        return;
    }
    let aliases: HashMap<_, _> = aliases.iter().map(|alias| (alias.name, alias)).collect();
    for reversal in &mut order.reversals {
        if let Some(alias) = reversal.product.and_then(|name| aliases.get(&name)) {
            reversal.product = Some(alias.product);
            reversal.variant = alias.variant;
        }
    }
    let unconfirmed = order.buyers.iter_mut().map(|buyer| (Some(buyer.link.id), &mut buyer.unconfirmed));
    for (link, lines) in unconfirmed.chain([(None, &mut order.confirmed)]) {
        let mut indexes: HashMap<ProductKey, usize> = HashMap::default();
        for mut line in std::mem::take(lines) {
            if let Some(alias) = aliases.get(&line.product) {
                line.product = alias.product;
                variants::add_renamed(&mut order.variants, link, &line, alias);
            }
            let index = *indexes.entry(line.product).or_insert(lines.len());
            match lines.get_mut(index) {
                Some(same) => add(same, line),
                None => lines.push(line),
            }
        }
    }
}
