//! The listings that products were added to the cart from, which their order is credited to.

use vitrine_domain::engagement::{CartNote, ContextKey, EngagementState};
use vitrine_domain::time::DAY;
use vitrine_domain::{ProductKey, Time};

const MAX_CART_NOTES: usize = 20;

/// Adds a cart note. Only the latest one for each product is kept.
pub fn add(EngagementState { cart_notes, .. }: &mut EngagementState, new: CartNote) {
    cart_notes.retain(|note| note.product != new.product || note.time > new.time);
    if cart_notes.iter().all(|note| note.product != new.product) {
        cart_notes.insert(cart_notes.partition_point(|note| note.time <= new.time), new);
        cart_notes.drain(..cart_notes.len().saturating_sub(MAX_CART_NOTES));
    }
}

/// Drops the product's note, and returns its listing if the order came soon enough.
pub fn take(engagement: &mut EngagementState, product: ProductKey, ordered: Time) -> Option<ContextKey> {
    let note =
        engagement.cart_notes.extract_if(.., |note| note.product == product && note.time <= ordered).next();
    note.filter(|note| ordered.since(note.time) <= DAY).map(|note| note.context)
}
