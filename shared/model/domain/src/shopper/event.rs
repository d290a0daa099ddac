//! What shoppers do, as callers report it.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::shopper::market::check_market;
use crate::{Amount, CardId, Currency, Error, Result, Time, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum EventKind {
    View,
    AddToCart,
    Purchase,
    Impression,
    Click,
    SignIn,
    Cancel,
    Refund,
    /// A credit note's line. It is a refund if its order has the product, and otherwise counts by itself.
    Return,
    /// The order's payment has failed. It counts for nothing unless a trusted caller reports it as paid.
    Unpaid,
}

impl EventKind {
    pub const ALL: [Self; 10] = [
        Self::View,
        Self::AddToCart,
        Self::Purchase,
        Self::Impression,
        Self::Click,
        Self::SignIn,
        Self::Cancel,
        Self::Refund,
        Self::Return,
        Self::Unpaid,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::View => "view",
            Self::AddToCart => "add_to_cart",
            Self::Purchase => "purchase",
            Self::Impression => "impression",
            Self::Click => "click",
            Self::SignIn => "sign_in",
            Self::Cancel => "cancel",
            Self::Refund => "refund",
            Self::Return => "return",
            Self::Unpaid => "unpaid",
        }
    }

    /// How much the action says about what the shopper likes. Only actions above 0 enter a history.
    pub fn intent(self) -> f32 {
        match self {
            Self::View => 1.0,
            Self::AddToCart => 2.0,
            Self::Purchase => 3.0,
            Self::Impression
            | Self::Click
            | Self::SignIn
            | Self::Cancel
            | Self::Refund
            | Self::Return
            | Self::Unpaid => 0.0,
        }
    }

    /// Whether the event is about cards on a page.
    pub fn is_exposure(self) -> bool {
        matches!(self, Self::Impression | Self::Click)
    }

    /// Whether the event takes back an order, or a part of one.
    pub fn is_reversal(self) -> bool {
        matches!(self, Self::Cancel | Self::Refund | Self::Return | Self::Unpaid)
    }

    pub fn is_of_an_order(self) -> bool {
        self == Self::Purchase || self.is_reversal()
    }

    /// Whether an order's id is enough, without any item.
    pub fn needs_only_an_order(self) -> bool {
        matches!(self, Self::Cancel | Self::Refund | Self::Unpaid)
    }
}

/// An id of the usual length needs no allocation. An import makes millions.
pub type Id = CompactString;
/// A list that holds one element without allocating, since most events have one item or line.
pub type Few<T> = SmallVec<[T; 1]>;

/// Joins the two ids that an import gives a refund without one. Profiles of format 1 know it by the first. Its order
/// knows it by the second, which leaves out the customer, since a later export may name another.
pub const REFUND_ID_SEPARATOR: &str = "~refund~";

/// An event as a caller reports it. An empty string is a value left out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    pub visitor_id: Id,
    pub user_id: Id,
    pub items: Few<Item>,
    pub event_id: Id,
    pub order_id: Id,
    /// When the event happened. `None` means the time of arrival.
    pub time: Option<Time>,
    /// The token of the listing that the event happened in, or came from.
    pub attribution_token: String,
    /// The page of a view, for the shop's collectors. It never enters the log.
    pub page: Option<Box<PageReport>>,
    /// The slug of the market, whose currency the prices are in. Empty, it is the shop's own.
    pub market: Id,
    /// The currency of the prices, if the caller says. It must be the market's.
    pub currency: Option<Currency>,
    /// The purchase has been paid for, so no failed payment takes it back. Only a trusted caller is believed.
    pub is_paid: bool,
}

/// What a browser says of a product's or an article's page. It can prompt a fetch, and no more.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PageReport {
    pub item_id: String,
    pub url: String,
    pub content_hash: String,
    pub looks_not_found: bool,
}

impl PageReport {
    fn check(&self, kind: EventKind) -> Result<()> {
        if kind != EventKind::View {
            return Err(Error::invalid("only a view may carry a page"));
        }
        if self.url.trim().is_empty() {
            return Err(Error::invalid("page.url is missing"));
        }
        limits::text("page.url", &self.url, limits::URL_BYTES)?;
        limits::text("page.item_id", &self.item_id, limits::ID_BYTES)?;
        limits::text("page.content_hash", &self.content_hash, limits::ID_BYTES)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub product_id: Id,
    pub quantity: u32,
    /// The price of one unit, after discounts. Only a trusted caller's price is used.
    pub price: Option<Amount>,
    /// The collection card that was shown or clicked.
    pub card: Option<CardId>,
    /// The position in the listing, counted from 1 and across pages, or 0 if it is not given.
    pub position: u32,
}

impl Item {
    pub fn of(product_id: impl Into<Id>) -> Self {
        Self { product_id: product_id.into(), quantity: 1, price: None, card: None, position: 0 }
    }
}

impl Event {
    pub fn new(kind: EventKind, visitor_id: impl Into<Id>, items: Vec<Item>) -> Self {
        let visitor_id = visitor_id.into();
        Self {
            kind,
            visitor_id,
            user_id: Id::default(),
            items: items.into(),
            event_id: Id::default(),
            order_id: Id::default(),
            time: None,
            attribution_token: String::new(),
            page: None,
            market: Id::default(),
            currency: None,
            is_paid: false,
        }
    }

    /// Validates the event. Only a trusted caller may send a guest's order, which names no shopper.
    pub fn check(&self, origin: Origin) -> Result<()> {
        for (field, value) in [
            ("visitor_id", &self.visitor_id),
            ("user_id", &self.user_id),
            ("event_id", &self.event_id),
            ("order_id", &self.order_id),
        ] {
            limits::text(field, value, limits::ID_BYTES)?;
        }
        self.page.iter().try_for_each(|page| page.check(self.kind))?;
        check_market(Some(&self.market))?;
        let given = |value: &str| !value.trim().is_empty();
        let guest_order = self.kind.is_of_an_order() && given(&self.order_id) && origin.is_trusted();
        if self.kind == EventKind::SignIn {
            return limits::id("visitor_id", &self.visitor_id).and(limits::id("user_id", &self.user_id));
        }
        if !(given(&self.visitor_id) || given(&self.user_id) || guest_order) {
            return Err(Error::invalid("the event has neither a visitor_id nor a user_id"));
        }
        if matches!(self.kind, EventKind::Return | EventKind::Unpaid) && !origin.is_trusted() {
            return Err(Error::invalid(format!("an event of type {} needs a key", self.kind.name())));
        }
        if self.kind.needs_only_an_order() {
            limits::id("order_id", &self.order_id)?;
        } else if self.items.is_empty() && self.page.is_none() {
            return Err(Error::invalid(format!("an event of type {} needs an item", self.kind.name())));
        }
        limits::at_most("the list of items", self.items.len(), limits::ITEMS_PER_EVENT)?;
        self.items.iter().try_for_each(|item| {
            if !(1..=limits::QUANTITY).contains(&item.quantity) {
                return Err(Error::invalid(format!("quantity must be from 1 to {}", limits::QUANTITY)));
            }
            let card_alone = item.card.is_some() && self.kind.is_exposure() && item.product_id.is_empty();
            if card_alone { Ok(()) } else { limits::id("product_id", &item.product_id) }
        })
    }
}

/// Where an event came from, in rising order of trust. Entries of a more trusted origin are more closely
/// guarded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Origin {
    /// A live event from a caller without a key.
    Public,
    /// A live event from a caller with a key.
    Trusted,
    /// A line of the shop's own history.
    Import,
}

impl Origin {
    pub fn is_trusted(self) -> bool {
        self != Self::Public
    }
}
