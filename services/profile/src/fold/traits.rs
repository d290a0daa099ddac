//! Changes to a shopper's traits.

use vitrine_domain::Time;
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::profile::Profile;
use vitrine_domain::shopper::traits::TraitChange;

use super::action::{dropped, erased_at};

pub fn apply(profile: &mut Profile, change: &TraitChange, signed_in: bool, arrived: Time) {
    if precedes_erasure(profile, change, arrived) {
        dropped::<()>("erased");
        return;
    }
    profile.is_user |= signed_in;
    profile.traits_written_at = profile.traits_written_at.max(arrived);
    if profile.history.traits.apply(change, arrived) > 0 {
        dropped::<()>("traits_full");
    }
}

/// A warehouse may go on listing an erased customer, so a new file is no sign that they have come back.
fn precedes_erasure(profile: &Profile, change: &TraitChange, arrived: Time) -> bool {
    erased_at(profile, change.origin).is_some_and(|erased| {
        change.time.unwrap_or(arrived) < erased
            || (change.origin == Origin::Import && profile.changed_at() < erased)
    })
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::EventKind::View;
    use vitrine_domain::shopper::message::Message;
    use vitrine_domain::time::{HOUR, days};

    use super::*;
    use crate::fold::has_expired_parts;
    use crate::fold::tests::{Store, action, key};

    fn set(name: &str, value: &str, origin: Origin, time: Option<Time>) -> Message {
        let change = TraitChange::new([(name.into(), value.into())]).unwrap();
        Message::Traits { change: TraitChange { origin, time, ..change }, signed_in: false }
    }

    fn traits(store: &Store, shopper: u8) -> Vec<String> {
        let traits = &store.records[&key(shopper)].history.traits.0;
        traits.iter().map(|it| format!("{}={}", it.name, it.value().as_str().unwrap())).collect()
    }

    fn hour(hour: u32) -> Time {
        action(View, hour, &[]).time
    }

    #[test]
    fn a_sign_in_fills_the_users_gaps_with_what_it_may_claim() {
        for (up_to, of_user, of_visitor) in [
            (Origin::Import, &["tier=gold", "size=M", "plan=plus"][..], &[][..]),
            (Origin::Trusted, &["tier=gold", "size=M"], &["plan=plus"]),
            (Origin::Public, &["tier=gold"], &["tier=guest", "size=M", "plan=plus"]),
        ] {
            let mut store = Store::default();
            store.send(key(1), set("tier", "gold", Origin::Trusted, None), hour(0));
            store.send(key(2), set("tier", "guest", Origin::Trusted, None), hour(1));
            store.send(key(2), set("size", "M", Origin::Trusted, None), hour(1));
            store.send(key(2), set("plan", "plus", Origin::Import, None), hour(1));
            store.send(key(2), Message::SignIn { user: key(1), time: hour(2), event: None, up_to }, hour(2));
            assert_eq!([traits(&store, 1), traits(&store, 2)], [of_user, of_visitor]);
        }
    }

    #[test]
    fn nothing_from_before_an_erasure_comes_back() {
        let mut store = Store::default();
        store.send(key(1), set("tier", "gold", Origin::Trusted, None), hour(0));
        store.send(key(2), set("size", "M", Origin::Trusted, None), hour(0));
        store.send(key(1), Message::Erase, hour(2));
        store.send(key(1), set("late", "call", Origin::Trusted, Some(hour(1))), hour(3));
        store.send(key(1), set("new", "file", Origin::Import, Some(hour(3))), hour(3));
        let sign_in = Message::SignIn { user: key(1), time: hour(4), event: None, up_to: Origin::Import };
        store.send(key(2), sign_in, hour(4));
        store.send(key(1), set("old", "file", Origin::Import, Some(hour(1))), hour(5));
        assert_eq!(traits(&store, 1), [""; 0]);
        store.send(key(1), set("since", "return", Origin::Import, Some(hour(5))), hour(5));
        assert_eq!(traits(&store, 1), ["since=return"]);
    }

    #[test]
    fn traits_last_thirteen_months_and_keep_no_history_alive() {
        let mut store = Store::default();
        store.send(key(1), Message::Action(action(View, 0, &["hat"])), hour(0));
        let written = hour(0) + days(29);
        store.send(key(1), set("tier", "gold", Origin::Import, None), written);
        store.send(key(1), Message::Expire, hour(0) + days(31));
        assert!(store.records[&key(1)].history.entries.is_empty());
        let end = written + days(396);
        assert_eq!(
            [end - HOUR, end].map(|now| has_expired_parts(&store.records[&key(1)], now)),
            [false, true]
        );
        store.send(key(1), Message::Expire, end - HOUR);
        assert_eq!(traits(&store, 1), ["tier=gold"]);
        store.send(key(1), Message::Expire, end);
        assert_eq!(traits(&store, 1), [""; 0]);
    }
}
