//! The fold: `(profile, message) -> (profile, facts)`. It reads no clock and does no I/O.

mod action;
mod dedup;
mod engagement;
mod erasure;
mod experiments;
mod expiry;
mod exposure;
mod history;
mod measured_action;
mod position;
#[cfg(test)]
mod recount;
mod sales;
mod sign_in;
#[cfg(test)]
pub mod tests;

use vitrine_domain::ShopperKey;
use vitrine_domain::shopper::fact::Fact;
use vitrine_domain::shopper::message::Message;
use vitrine_domain::shopper::profile::{Browser, Profile};

pub use self::dedup::{Archive, HASHES_PER_PAGE};
use self::expiry::expire;
pub use self::expiry::{has_expired_parts, history_expiry};
pub use self::position::LogPosition;
use self::sign_in::SignIn;

#[derive(Debug, Default)]
pub struct Effects {
    pub facts: Vec<Fact>,
    /// Messages to other shoppers. Each may be delivered more than once.
    pub follow_ups: Vec<(ShopperKey, Message)>,
}

pub fn fold(
    profile: &mut Profile,
    archive: &mut Archive,
    message: &Message,
    position: LogPosition,
    effects: &mut Effects,
) {
    let arrived = position.arrived;
    match *message {
        Message::Action(ref action) => effects.facts.extend(action::apply(profile, archive, action, arrived)),
        Message::SignIn { user, time, event, up_to } => {
            let transfer = sign_in::transfer_out(profile, archive, SignIn { time, event, up_to }, position);
            effects.follow_ups.extend(transfer.map(|transfer| (user, Message::Transfer(transfer))));
        }
        Message::Transfer(ref transfer) => {
            effects.facts.extend(sign_in::merge(profile, archive, transfer, arrived));
        }
        Message::SeenWith { visitor, up_to, time } => {
            erasure::record_browser(profile, Browser { visitor, up_to, seen_at: arrived }, time);
        }
        Message::Erase => effects.follow_ups.extend(erasure::erase(profile, archive, arrived)),
        Message::EraseBrowser { up_to } => erasure::erase_browser(profile, archive, up_to, arrived),
        Message::Expire => expire(profile, arrived),
    }
}
