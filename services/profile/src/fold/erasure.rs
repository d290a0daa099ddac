//! Erasing a shopper, and with a user the browsers that they have been seen with.

use vitrine_domain::Time;
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::message::Message;
use vitrine_domain::shopper::profile::{Browser, Profile, Transfer};

use super::dedup::Archive;
use super::position::LogPosition;
use super::sign_in::take_up_to;
use super::{Effects, links};

/// No person uses more browsers than this, even one who clears their cookies every day.
const MAX_BROWSERS: usize = 1_000;

/// Adds a browser to the user's list. `time` is that of the event that named both.
pub fn record_browser(user: &mut Profile, mut browser: Browser, time: Time) {
    if user.erased_at > Some(time) {
        return;
    }
    if let Some(known) = user.browsers.extract_if(.., |known| known.visitor == browser.visitor).next() {
        browser.up_to = browser.up_to.max(known.up_to);
    }
    user.browsers.push(browser);
    user.browsers.drain(..user.browsers.len().saturating_sub(MAX_BROWSERS));
}

pub fn erase(profile: &mut Profile, archive: &mut Archive, position: LogPosition, effects: &mut Effects) {
    let erased_at = profile.erased_at.max(Some(position.arrived));
    let empty = Profile { erased_at, next_offset: profile.next_offset, ..Profile::default() };
    let Profile { browsers, seen_events, orders, engagement, .. } = std::mem::replace(profile, empty);
    profile.seen_events.predates_ledger = seen_events.predates_ledger;
    archive.clear(&seen_events);
    links::erase(orders, engagement.enrolments, position, effects);
    let message = |Browser { visitor, up_to, .. }| (visitor, Message::EraseBrowser { up_to });
    effects.follow_ups.extend(browsers.into_iter().map(message));
}

/// Erases a visitor's data up to an origin. A user who only guessed a visitor's id must not be able to erase
/// what the shop has sent for it, or will send.
pub fn erase_browser(
    visitor: &mut Profile,
    archive: &mut Archive,
    up_to: Origin,
    position: LogPosition,
    effects: &mut Effects,
) {
    // The message may come twice, and the browser may have started a new history in between.
    if visitor.erased_at >= Some(position.arrived) {
        return;
    }
    let Transfer { orders, engagement, .. } = take_up_to(visitor, up_to);
    links::erase(orders, engagement.enrolments, position, effects);
    if visitor.history.entries.is_empty() && visitor.history.traits.is_empty() && visitor.orders.is_empty() {
        let was_wholly_erased = visitor.erased_at.is_some() && visitor.erased_up_to.is_none();
        let widest = visitor.erased_up_to.map_or(up_to, |earlier| earlier.max(up_to));
        erase(visitor, archive, position, effects);
        visitor.erased_up_to = (widest < Origin::Import && !was_wholly_erased).then_some(widest);
    }
}
