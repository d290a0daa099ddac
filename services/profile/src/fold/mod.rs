//! The fold: `(profile, message) -> (profile, facts)`. It reads no clock and does no I/O.

mod action;
mod adoption;
mod cart_notes;
mod dedup;
mod engagement;
mod erasure;
mod experiments;
mod expiry;
mod exposure;
mod history;
mod ledger;
mod links;
mod measured_action;
mod orders;
mod position;
#[cfg(test)]
mod recount;
mod sign_in;
#[cfg(test)]
pub mod tests;
mod traits;

use vitrine_domain::ShopperKey;
use vitrine_domain::order::OrderMessage;
use vitrine_domain::shopper::fact::Fact;
use vitrine_domain::shopper::message::Message;
use vitrine_domain::shopper::profile::{Browser, Profile};

pub use self::adoption::orders_in_format_1;
pub use self::dedup::{Archive, HASHES_PER_PAGE};
use self::expiry::expire;
pub use self::expiry::{has_expired_parts, history_expiry, traits_expiry};
pub use self::ledger::{kept_by, lines_of, rate_for};
pub use self::position::LogPosition;
use self::sign_in::SignIn;

#[derive(Debug, Default)]
pub struct Effects {
    pub facts: Vec<Fact>,
    /// Messages to other shoppers and to orders. Each may be delivered more than once.
    pub follow_ups: Vec<(ShopperKey, Message)>,
}

impl Effects {
    fn tell_ledger(&mut self, message: OrderMessage) {
        self.follow_ups.push((ShopperKey::of_order(message.order), Message::Order(message.into())));
    }
}

pub fn fold(
    profile: &mut Profile,
    archive: &mut Archive,
    message: &Message,
    position: LogPosition,
    effects: &mut Effects,
) {
    let arrived = position.arrived;
    adoption::hand_over(profile, position, effects);
    match *message {
        Message::Action(ref action) if action.kind.is_of_an_order() => {
            orders::apply(profile, archive, action, position, effects);
        }
        Message::Action(ref action) => {
            effects.facts.extend(action::apply(profile, archive, action, position))
        }
        Message::SignIn { user, time, event, up_to } => {
            let transfer = sign_in::transfer_out(profile, archive, SignIn { time, event, up_to }, position);
            effects.follow_ups.extend(transfer.map(|transfer| (user, Message::Transfer(transfer))));
        }
        Message::Transfer(ref transfer) => {
            sign_in::merge(profile, archive, transfer, position, effects);
            adoption::hand_over(profile, position, effects);
        }
        Message::SeenWith { visitor, up_to, time } => {
            erasure::record_browser(profile, Browser { visitor, up_to, seen_at: arrived }, time);
        }
        Message::Erase => erasure::erase(profile, archive, position, effects),
        Message::EraseBrowser { up_to } => erasure::erase_browser(profile, archive, up_to, position, effects),
        Message::Expire => expire(profile, arrived, effects),
        Message::Order(ref message) => ledger::apply(profile, message, arrived, effects),
        Message::OrderState(ref state) => links::take_state(profile, state, arrived, effects),
        Message::Traits { ref change, signed_in } => traits::apply(profile, change, signed_in, arrived),
    }
}
