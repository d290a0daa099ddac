//! Events, profiles and facts.

use super::{Input, byte, fields, hash, list, map, members, optional, present, take, variant};
use crate::{Convert, Result, pb};

fields! {
    ShopperKey { low = hash, high = hash }
    Context { kind = present }
    ContextKey { kind = variant, length = byte, hash = hash }
    Assignment { experiment, arm = byte }
    Sums { shoppers, clickers, buyers, revenue = int128, revenue_squares = int128 }

    Event { kind = variant, visitor_id, user_id, items, event_id, order_id, time, attribution_token, page }
    Item { product_id, quantity, price, card = optional(hash), position }
    PageReport { item_id, url, content_hash, looks_not_found }

    EventRecord { shop, arrived, messages }
    ShopperMessage { shopper = present, kind = present }
    Action { kind = variant, time, clamped, origin = variant, signed_in, event, order, lines, measurement }
    Line { product = hash, id_kind = present, quantity, price, list_price, cost }
    Measurement { day, showing, cells, experiment }
    Showing { id, context = present, row = optional(byte), assignment }
    Cell { subject = present, position, listed }
    SignIn { user = present, time, event, up_to = maybe_imported }
    Transfer { id = hash, history = present, unlisted, hashes = list(hash), engagement = present, predates_ledger = always }

    Profile { history = present, unlisted, seen_events = present, engagement = present, erased_at, next_offset, touched_at, is_user }
    ProfileHead { history = present }
    History { entries, passed_over, assignment }
    Entry { time, kind = variant, product = hash, quantity, origin = maybe_imported }
    PassedOver { subject = present, visits = byte, shown_at }
    SeenEvents { hashes = list(hash), floor, imported, predates_ledger = always }
    EngagementState { exposure_hashes = map(u64::read), cart_notes, sales, reversals, enrolments }
    CartNote { product = hash, context = present, time }
    Sale { order, product = hash, time, day = present, origin = variant, verified, context, affects_ranking, units, revenue, cost, list_price, is_priced = always }
    Reversal { order, product = optional(hash), time, origin = variant, units, revenue }
    Enrolment { assignment = present, since, seen_at, outcome = present, orders }
    Outcome { clicked, orders, revenue }

    FactRecords { records }
    FactRecord { shop, source, facts }
    Fact { kind = variant, time, origin = variant, lines, increments = present, preceded_by = list(hash) }
    FactLine { product = hash, units, novelty = novelty }
    Increments { lines, contexts, arms }
    ArmChange { assignment = present, sums = present }
    Increment { time, day, origin = variant, subject = present, verified, context, kind = present, affects_ranking }
    Slot { row = optional(byte), position }
    SaleIncrement { sold = present, capped = present, checkouts = signed_byte }
    Sold { orders, units, revenue, costed_revenue, margin }
}

members! {
    context::Kind { 0: All, 1: Carousel = variant, 2: Mixcard, 3: Category, 4: Search, 5: Card = hash }
    shopper_message::Kind { 0: Action, 1: SignIn, 2: Transfer, 3: Erase, 4: Expire }
    line::IdKind { 0: OwnId, 1: Alias = hash, 2: Unlisted }
    cell::Subject { 0: Product = hash, 1: Card = hash }
    passed_over::Subject { 0: Product = hash, 1: Card = hash }
    increment::Subject { 0: Product = hash, 1: Card = hash }
    increment::Kind { 0: Impression, 1: Click, 2: View, 3: AddToCart, 4: Sale }
}

/// Format 1 did not say where an entry came from, so each is guarded as an imported one is.
fn maybe_imported(_: Input) -> Result<i32> {
    Ok(pb::Origin::Import.into())
}

fn always(_: Input) -> Result<bool> {
    Ok(true)
}

/// A line's revenue and cost came first, and nothing reads them.
fn novelty(input: Input) -> Result<i32> {
    take::<[Option<i64>; 2]>(input).and_then(|_| variant(input))
}

fn int128(input: Input) -> Result<Option<pb::Int128>> {
    take::<i128>(input).map(|number| number.to_proto())
}

fn signed_byte(input: Input) -> Result<i32> {
    take::<i8>(input).map(i32::from)
}
