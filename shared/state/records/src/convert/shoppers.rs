//! Events, profiles and facts.

use vitrine_domain::catalog::size::Size;
use vitrine_domain::engagement::experiment::{Assignment, Enrolment, Outcome, Sums};
use vitrine_domain::engagement::{
    CartNote, Cell, Context, ContextKey, ContextKind, EngagementState, Increment, IncrementKind, Increments,
    Measurement, Showing, Slot, Sold,
};
use vitrine_domain::page::RowKind;
use vitrine_domain::shopper::event::{Event, EventKind, Item, Origin, PageReport};
use vitrine_domain::shopper::fact::{Fact, FactLine, FactRecord, Novelty, PageCount};
use vitrine_domain::shopper::market::EventMarket;
use vitrine_domain::shopper::message::{Action, EventRecord, IdKind, Line, Message};
use vitrine_domain::shopper::profile::{Browser, Entry, History, PassedOver, Profile, SeenEvents, Transfer};
use vitrine_domain::{ShopperKey, Subject, Time};

use super::Convert;
use super::macros::pair;
use crate::{Durable, Result, always_present, durable, enumeration, message, oneof, unknown_kind, wrapped};

enumeration!(EventKind => EventKind {
    View, AddToCart, Purchase, Impression, Click, SignIn, Cancel, Refund, Return, Unpaid,
});
enumeration!(Origin => Origin { Public, Trusted, Import });
enumeration!(ContextKind => ContextKind { Home, Category, Search, Card });
oneof!(Context => context::Kind {
    All, Carousel(kind), Mixcard(slug), Category(path), Search(term), Card(id), Related(list), Campaign(slug),
});
wrapped!(Context => Context { kind });
always_present!(Context => Context);
message!(ContextKey => ContextKey { kind, length, hash });
message!(Assignment => Assignment { experiment, arm });
message!(Sums => Sums { shoppers, clickers, buyers, revenue, revenue_squares });

message!(Event => Event {
    kind, visitor_id, user_id, items, event_id, order_id, time, attribution_token, page, market, currency,
    is_paid,
});
message!(EventMarket => EventMarket { slug, currency, rate });
message!(Item => Item { product_id, quantity, price, card, position });
message!(PageReport => PageReport { item_id, url, content_hash, looks_not_found });

durable!(EventRecord => EventRecord);
message!(EventRecord => EventRecord { shop, arrived, messages });
pair!((ShopperKey, Message) => ShopperMessage { shopper, kind });
oneof!(Message => shopper_message::Kind {
    Action(action),
    SignIn { user, time, event, up_to } in SignIn,
    Transfer(transfer),
    Erase,
    Expire,
    SeenWith { visitor, up_to, time } in SeenWith,
    EraseBrowser { up_to } in EraseBrowser,
    Order(message),
    OrderState(state),
    Traits { change, signed_in } in TraitsWrite,
});
message!(Action => Action {
    kind, time, clamped, origin, signed_in, event, order, lines, measurement, revised_at, refund, market, is_paid,
});
message!(Line => Line { product, id_kind, variant, size, quantity, price, list_price, cost, context, is_excess });
oneof!(IdKind => line::IdKind { OwnId, Alias(key), Unlisted(id) });
message!(Measurement => Measurement { day, showing, cells, experiment });
message!(Showing => Showing { id, context, row, assignment });
message!(Cell => Cell { subject, position, listed, is_excess });
oneof!(Subject => cell::Subject { Product(key), Card(id) });
message!(Transfer => Transfer {
    id, history, unlisted, hashes, engagement, orders, predates_ledger, is_anonymous,
});

message!(Profile => Profile {
    history, unlisted, seen_events, engagement, erased_at, next_offset, touched_at, is_user, browsers, erased_up_to,
    orders, is_anonymous, order, traits_written_at,
} except { newer_record });
message!(History => History { entries, passed_over, assignment, traits });
message!(Entry => Entry { time, kind, product, quantity, origin, order, size });

impl Convert<u32> for Size {
    #[inline]
    fn to_proto(&self) -> u32 {
        self.0.into()
    }

    #[inline]
    fn from_proto(number: u32) -> Result<Self> {
        Ok(Self(number.try_into().unwrap_or_default()))
    }
}

message!(PassedOver => PassedOver { subject, visits, shown_at });
oneof!(Subject => passed_over::Subject { Product(key), Card(id) });
message!(SeenEvents => SeenEvents { hashes, floor, imported, archived_pages, transferred, predates_ledger });
message!(Browser => Browser { visitor, up_to, seen_at });
message!(EngagementState => EngagementState { exposure_hashes, cart_notes, sales, reversals, enrolments });
message!(CartNote => CartNote { product, context, time });
message!(Enrolment => Enrolment { assignment, since, seen_at, outcome, orders });
message!(Outcome => Outcome { clicked, orders, revenue });

durable!(Vec<FactRecord> => FactRecords);
wrapped!(Vec<FactRecord> => FactRecords { records });
message!(FactRecord => FactRecord { shop, source, arrived, part, has_more_parts, facts, pages_served });
message!(PageCount => PageCount { day, reporter, pages });
message!(Fact => Fact {
    kind, time, origin, lines, increments, preceded_by, is_retraction, shopper, is_erased, order, unlisted,
});
message!(FactLine => FactLine { product, units, novelty });
enumeration!(Novelty => Novelty { First, Again, SameDay, Confirmed, Excess });
message!(Increments => Increments { lines, contexts, arms, waiting_refunds, market });
pair!((Assignment, Sums) => ArmChange { assignment, sums });
message!(Increment => Increment {
    time, day, origin, subject, verified, context, kind, affects_ranking, is_unconfirmed,
});
oneof!(Subject => increment::Subject { Product(key), Card(id) });
oneof!(IncrementKind => increment::Kind {
    Impression(slot),
    Click(slot),
    View,
    AddToCart,
    Sale { sold, capped, checkouts } in SaleIncrement,
});
message!(Slot => Slot { row, position });
message!(Sold => Sold { orders, units, revenue, costed_revenue, margin });

pair!((ShopperKey, Time) => Erasure { shopper, at });
pair!((ShopperKey, Profile) => BackupProfile { shopper, profile });

/// A backup holds a profile as its whole record, which keeps the fields of later releases.
impl Convert<Vec<u8>> for Profile {
    fn to_proto(&self) -> Vec<u8> {
        self.encode()
    }

    fn from_proto(record: Vec<u8>) -> Result<Self> {
        Self::decode(&record)
    }
}

/// A row kind is stored as its number in the public API, so a new one needs nothing here.
impl Convert<i32> for RowKind {
    fn to_proto(&self) -> i32 {
        self.number()
    }

    fn from_proto(number: i32) -> Result<Self> {
        Self::ALL.iter().copied().find(|kind| kind.number() == number).ok_or_else(|| unknown_kind("row"))
    }
}
