//! Writes all that is stored about a shopper. What an order cost the shop is confidential, and is left out.

use vitrine_api::profiles::ProfileExport;
use vitrine_domain::engagement::experiment::Enrolment;
use vitrine_domain::engagement::{CartNote, ContextKey, ContextKind, EngagementState};
use vitrine_domain::order::{Reversal, Sale};
use vitrine_domain::shopper::profile::PassedOver;
use vitrine_domain::{Amount, Currency, ProductKey, Subject};
use vitrine_proto::v1 as pb;

use super::profiles::profile;
use super::{text, timestamp};

/// The caller fills in the shop, the shopper and the time of the export.
pub fn export(export: ProfileExport) -> pb::ExportProfileResponse {
    let ProfileExport {
        view,
        engagement,
        passed_over,
        product_ids,
        event_hash_count,
        browsers,
        erased_at,
        currency,
    } = export;
    let EngagementState { exposure_hashes, cart_notes, sales, reversals, enrolments } = engagement;
    let name = |product: ProductKey| product_ids.get(&product).cloned().unwrap_or_default();
    let minor = |amount: Amount| amount.minor_units(currency);
    let line = |sale: Sale| pb::OrderLine {
        time: Some(timestamp(sale.time)),
        order_hash: text(sale.order.map(order_hash)),
        product_id: name(sale.product),
        quantity: sale.units,
        amount: sale.revenue.map(minor),
        listing: text(sale.context.map(listing)),
    };
    let reversal = |reversal: Reversal| pb::OrderReversal {
        time: Some(timestamp(reversal.time)),
        order_hash: order_hash(reversal.order),
        product_id: text(reversal.product.map(name)),
        quantity: Some(reversal.units).filter(|units| *units < Reversal::ALL_UNITS),
        amount: reversal.revenue.map(minor),
    };
    let note = |CartNote { product, context, time }| pb::CartNote {
        time: Some(timestamp(time)),
        product_id: name(product),
        listing: listing(context),
    };
    let passed = |PassedOver { subject, visits, shown_at }| {
        let (product_id, card_id) = match subject {
            Subject::Product(product) => (name(product), String::new()),
            Subject::Card(card) => (String::new(), card.to_string()),
        };
        pb::PassedOverCard {
            product_id,
            card_id,
            visits: visits.into(),
            show_time: Some(timestamp(shown_at)),
        }
    };
    let enrolment = |Enrolment { assignment, since, outcome, .. }| pb::Enrolment {
        experiment_start_time: Some(timestamp(assignment.experiment)),
        arm: assignment.arm.into(),
        time: Some(timestamp(since)),
        clicked: outcome.clicked,
        orders: outcome.orders.max(0) as u32,
        amount: minor(outcome.revenue),
    };
    pb::ExportProfileResponse {
        enrolments: enrolments.into_iter().map(enrolment).collect(),
        profile: Some(profile(view)),
        order_lines: sales.into_iter().map(line).collect(),
        reversals: reversals.into_iter().map(reversal).collect(),
        cart_notes: cart_notes.into_iter().map(note).collect(),
        passed_over: passed_over.into_iter().map(passed).collect(),
        currency: text(currency.map(Currency::code)),
        browser_count: browsers as u32,
        event_hash_count: (event_hash_count + exposure_hashes.len()) as u32,
        erase_time: erased_at.map(timestamp),
        ..pb::ExportProfileResponse::default()
    }
}

fn listing(context: ContextKey) -> String {
    match context.kind {
        ContextKind::Home => "home".into(),
        ContextKind::Category => "category".into(),
        ContextKind::Search => "search".into(),
        ContextKind::Card => format!("card:{}", text(context.card())),
    }
}

fn order_hash(order: u64) -> String {
    format!("{order:016x}")
}
