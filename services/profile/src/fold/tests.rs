use std::collections::{BTreeMap, VecDeque};

use vitrine_domain::shopper::event::EventKind::{Cancel, Purchase, View};
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::fact::Novelty;
use vitrine_domain::shopper::message::{Action, IdKind, Line};
use vitrine_domain::time::{HOUR, days};
use vitrine_domain::{Amount, ProductKey, Time};

use super::dedup::MAX_HASHES;
use super::history::MAX_ENTRIES;
use super::*;

/// This time is a midnight.
const START: Time = Time(1_728_000_000_000);

pub fn action(kind: EventKind, hour: u32, products: &[&str]) -> Action {
    let line = |id: &&str| Line {
        product: ProductKey::of(id),
        id_kind: IdKind::Unlisted((*id).into()),
        variant: None,
        size: Default::default(),
        quantity: 1,
        price: Some(Amount(50)),
        list_price: Some(Amount(50)),
        cost: None,
        context: None,
        is_excess: false,
    };
    Action {
        kind,
        time: START + HOUR * hour,
        clamped: false,
        origin: Origin::Public,
        signed_in: false,
        event: None,
        order: None,
        lines: products.iter().map(line).collect(),
        measurement: None,
        revised_at: None,
        refund: None,
        is_paid: false,
        market: None,
    }
}

fn imported(hour: u32, product: &str) -> Action {
    Action { origin: Origin::Import, event: Some(hour.into()), ..action(View, hour, &[product]) }
}

pub fn key(number: u8) -> ShopperKey {
    ShopperKey([number; 16])
}

fn position(arrived: Time) -> LogPosition {
    LogPosition { partition: 0, offset: arrived.0 as u64, index: 0, arrived, shopper: key(0) }
}

/// Profiles and a ledger, in which each message that follows from another is delivered twice.
#[derive(Default)]
pub struct Store {
    pub records: BTreeMap<ShopperKey, Profile>,
    pub facts: Vec<Fact>,
    offset: u64,
}

impl Store {
    pub fn send(&mut self, shopper: ShopperKey, message: Message, arrived: Time) {
        let mut queue = VecDeque::from(self.send_alone(shopper, &message, arrived));
        while let Some((shopper, message)) = queue.pop_front() {
            queue.extend(self.send_alone(shopper, &message, arrived));
            queue.extend(self.send_alone(shopper, &message, arrived));
        }
    }

    /// Folds one message, and returns those that follow from it.
    pub fn send_alone(
        &mut self,
        shopper: ShopperKey,
        message: &Message,
        arrived: Time,
    ) -> Vec<(ShopperKey, Message)> {
        self.offset += 1;
        let position = LogPosition { offset: self.offset, shopper, ..position(arrived) };
        let mut effects = Effects::default();
        fold(
            self.records.entry(shopper).or_default(),
            &mut Archive::default(),
            message,
            position,
            &mut effects,
        );
        self.facts.append(&mut effects.facts);
        effects.follow_ups
    }

    pub fn act(&mut self, shopper: u8, action: Action) {
        let arrived = action.time;
        self.send(key(shopper), Message::Action(action), arrived);
    }
}

fn send(profile: &mut Profile, message: Message, arrived: Time) -> Effects {
    let mut effects = Effects::default();
    fold(profile, &mut Archive::default(), &message, position(arrived), &mut effects);
    effects
}

fn act(profile: &mut Profile, action: Action) -> Option<Fact> {
    let arrived = action.time;
    send(profile, Message::Action(action), arrived).facts.pop()
}

fn products(profile: &Profile) -> Vec<&str> {
    let id = |key| profile.unlisted.iter().find(|id| ProductKey::of(id) == key).unwrap().as_str();
    profile.history.entries.iter().map(|entry| id(entry.product)).collect()
}

#[test]
fn a_failed_payment_is_remembered_as_long_as_a_confirmed_order() {
    let is_kept = |action: Action| {
        let mut store = Store::default();
        store.act(1, Action { order: Some(7), ..action });
        !ledger::has_expired(&store.records[&ShopperKey::of_order(7)], START + days(100))
    };
    assert!(is_kept(Action { origin: Origin::Trusted, ..action(EventKind::Unpaid, 0, &[]) }));
    assert!(!is_kept(action(Purchase, 0, &["a"])));
}

#[test]
fn late_events_take_their_place_and_views_know_what_came_before() {
    let mut profile = Profile::default();
    act(&mut profile, action(View, 3, &["c"]));
    act(&mut profile, action(View, 1, &["a"]));
    let late = act(&mut profile, action(View, 2, &["b"])).unwrap();
    let last = act(&mut profile, action(View, 4, &["a"])).unwrap();

    assert_eq!(products(&profile), ["a", "b", "c", "a"]);
    assert_eq!(late.preceded_by[..], [ProductKey::of("a")]);
    assert_eq!(last.preceded_by[..], ["c", "b"].map(ProductKey::of));
}

#[test]
fn a_shopper_counts_once_a_day_for_a_product() {
    let mut profile = Profile::default();
    let novelties =
        [1, 23, 25].map(|hour| act(&mut profile, action(View, hour, &["a"])).unwrap().lines[0].novelty);
    assert_eq!(novelties, [Novelty::First, Novelty::SameDay, Novelty::Again]);
}

#[test]
fn a_repeat_is_known_by_its_event_id() {
    let mut profile = Profile::default();
    assert!(act(&mut profile, imported(2, "c")).is_some());
    assert!(act(&mut profile, imported(2, "c")).is_none());
    assert_eq!(products(&profile), ["c"]);
}

#[test]
fn a_stranger_who_guesses_an_order_id_learns_and_cancels_nothing_of_it() {
    let mut store = Store::default();
    let order = |kind, origin, products| Action { order: Some(7), origin, ..action(kind, 1, products) };
    store.act(1, order(Purchase, Origin::Public, &["a"]));
    store.act(2, order(Purchase, Origin::Public, &["guess"]));
    store.act(2, order(Cancel, Origin::Public, &["a"]));
    store.act(3, order(Purchase, Origin::Trusted, &["a", "secret"]));
    store.act(2, order(Cancel, Origin::Public, &[]));
    let histories = [1, 2, 3].map(|shopper| products(&store.records[&key(shopper)]));
    assert_eq!(histories, [&["a"][..], &["guess"], &["a", "secret"]]);
}

#[test]
fn the_ledger_holds_no_shopper_after_an_erasure_even_one_that_overtakes_a_sign_in() {
    let mut store = Store::default();
    let order = |id, origin| Action { order: Some(id), origin, ..action(Purchase, 1, &["a"]) };
    store.act(1, order(7, Origin::Public));
    store.act(2, order(7, Origin::Trusted));
    let sign_in =
        Message::SignIn { user: key(2), time: START + HOUR * 2, event: None, up_to: Origin::Import };
    let (user, transfer) = store.send_alone(key(1), &sign_in, START + HOUR * 2).remove(0);
    store.send(user, Message::Erase, START + HOUR * 3);
    store.send(user, transfer, START + HOUR * 2);
    store.act(2, order(8, Origin::Import));
    let orders = store.records.values().filter_map(|record| record.order.as_ref());
    let buyers: Vec<_> = orders.flat_map(|order| &order.buyers).map(|buyer| buyer.link.shopper).collect();
    assert_eq!((buyers, store.records[&user].history.entries.len()), (vec![None; 3], 0));
}

#[test]
fn an_order_from_before_the_catalogue_is_the_same_under_its_variants_product() {
    let mut store = Store::default();
    let early = Action { order: Some(7), origin: Origin::Import, ..action(Purchase, 1, &["red", "blue"]) };
    let listed = |line: &Line| Line {
        product: ProductKey::of("tee"),
        id_kind: IdKind::Alias(line.product),
        size: Default::default(),
        ..line.clone()
    };
    store.act(1, early.clone());
    store.act(2, Action { lines: early.lines.iter().map(listed).collect(), ..early });
    let lines = lines_of(store.records[&ShopperKey::of_order(7)].order.as_ref().unwrap());
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| (line.product, line.units))),
        [(ProductKey::of("tee"), 2)]
    );
}

#[test]
fn a_second_import_counts_nothing_and_an_older_one_everything_however_long_the_history() {
    let mut profile = Profile::default();
    let mut archive = Archive::default();
    let mut counts = |n: u32| {
        let line = Action { time: START + HOUR * n / 100, ..imported(n, "a") };
        action::apply(&mut profile, &mut archive, &line, position(START)).is_some()
    };
    let count = MAX_HASHES as u32 + 110;
    assert!((100..count).all(&mut counts));
    assert!((0..100).all(&mut counts));
    assert!(!(0..count).step_by(7).any(&mut counts));
    assert_eq!((profile.history.entries.len(), profile.seen_events.archived_pages), (MAX_ENTRIES, 1));

    erasure::erase(&mut profile, &mut archive, position(START), &mut Effects::default());
    assert_eq!(Vec::from_iter(archive.changed_pages), [(0, Vec::new())]);
}

#[test]
fn a_sign_in_sends_only_the_event_hashes_that_no_earlier_one_has() {
    let mut visitor = Profile::default();
    let mut sent = |hour: u32| {
        act(&mut visitor, Action { event: Some(hour.into()), ..action(View, hour, &["a"]) });
        let sign_in =
            Message::SignIn { user: ShopperKey([9; 16]), time: START, event: None, up_to: Origin::Import };
        let follow_up = send(&mut visitor, sign_in, START + HOUR * hour).follow_ups.remove(0);
        let (_, Message::Transfer(transfer)) = follow_up else { panic!("{follow_up:?}") };
        transfer.hashes.len()
    };
    assert_eq!([sent(1), sent(2), sent(3)], [1, 1, 1]);
}

#[test]
fn a_browsers_erasure_that_comes_twice_leaves_its_new_history() {
    let mut browser = Profile::default();
    let erasure = Message::EraseBrowser { up_to: Origin::Import };
    act(&mut browser, action(View, 1, &["before"]));
    send(&mut browser, erasure.clone(), START + HOUR * 2);
    act(&mut browser, action(View, 3, &["after"]));
    send(&mut browser, erasure, START + HOUR * 2);
    assert_eq!(products(&browser), ["after"]);
}

#[test]
fn a_user_forgets_a_browser_after_13_months() {
    let mut user = Profile::default();
    send(
        &mut user,
        Message::SeenWith { visitor: ShopperKey([1; 16]), up_to: Origin::Import, time: START },
        START,
    );
    assert!(!has_expired_parts(&user, START + days(395)) && has_expired_parts(&user, START + days(396)));
    send(&mut user, Message::Expire, START + days(396));
    assert_eq!(user.browsers, []);
}

#[test]
fn sign_in_moves_the_history_once() {
    let mut visitor = Profile::default();
    let mut user = Profile::default();
    act(&mut visitor, imported(1, "a"));
    act(&mut user, action(View, 2, &["b"]));
    let sign_in = Message::SignIn {
        user: ShopperKey([9; 16]),
        time: START + HOUR * 3,
        event: None,
        up_to: Origin::Import,
    };
    let (_, transfer) = send(&mut visitor, sign_in, START + HOUR * 3).follow_ups.remove(0);
    for _ in 0..2 {
        send(&mut user, transfer.clone(), START + HOUR * 3);
    }
    assert!(act(&mut visitor, imported(1, "a")).is_none());
    assert_eq!((products(&visitor), products(&user)), (vec![], vec!["a", "b"]));
}

#[test]
fn nothing_from_before_an_erasure_comes_back() {
    let mut visitor = Profile::default();
    let mut user = Profile::default();
    act(&mut visitor, action(View, 1, &["seen before"]));
    act(&mut user, imported(2, "a"));
    send(&mut user, Message::Erase, START + HOUR * 5);
    let sign_in = Message::SignIn {
        user: ShopperKey([9; 16]),
        time: START + HOUR * 6,
        event: None,
        up_to: Origin::Import,
    };
    let (_, transfer) = send(&mut visitor, sign_in, START + HOUR * 6).follow_ups.remove(0);

    send(&mut user, transfer, START + HOUR * 6);
    assert!(act(&mut user, imported(2, "a")).is_none());
    assert!(act(&mut user, Action { clamped: true, ..imported(7, "future-dated") }).is_none());
    assert!(user.unlisted.is_empty());
    act(&mut user, action(View, 8, &["new"]));
    assert_eq!(products(&user), ["new"]);
}

#[test]
fn a_passer_by_expires_after_30_days_and_a_buyer_after_13_months() {
    for (kind, lifetime) in [(View, days(30)), (Purchase, days(396))] {
        let mut profile = Profile::default();
        act(&mut profile, action(kind, 0, &["a"]));
        assert!(!has_expired_parts(&profile, START + lifetime - HOUR));
        assert!(has_expired_parts(&profile, START + lifetime));
        send(&mut profile, Message::Expire, START + lifetime);
        assert!(profile.history.entries.is_empty() && profile.unlisted.is_empty());
    }
}

#[test]
fn an_expired_visitor_is_not_counted_again_by_a_second_import() {
    let mut profile = Profile::default();
    act(&mut profile, imported(0, "a"));
    send(&mut profile, Message::Expire, START + days(31));
    assert_eq!((products(&profile).len(), act(&mut profile, imported(0, "a"))), (0, None));
}
