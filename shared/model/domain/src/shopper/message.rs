//! What the events log holds: validated messages, each for one shopper's profile or one order.

use crate::catalog::size::Size;
use crate::engagement::{ContextKey, Measurement};
use crate::order::{OrderMessage, OrderState};
use crate::shopper::event::{EventKind, Few, Origin};
use crate::shopper::market::InMarket;
use crate::shopper::profile::Transfer;
use crate::shopper::traits::TraitChange;
use crate::{Amount, ProductKey, ShopId, ShopperKey, Time};

/// One record of the events log: messages for shoppers of one shop and one partition.
#[derive(Debug, Clone, PartialEq)]
pub struct EventRecord {
    pub shop: ShopId,
    pub arrived: Time,
    pub messages: Vec<(ShopperKey, Message)>,
}

/// Everything that changes a record of the profile store.
#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    Action(Action),
    /// Tells a visitor to transfer its history to this user.
    SignIn {
        user: ShopperKey,
        time: Time,
        event: Option<u64>,
        /// What came from a more trusted origin stays with the visitor.
        up_to: Origin,
    },
    /// Gives a user the history that a visitor transferred.
    Transfer(Transfer),
    Erase,
    /// Drops whatever has expired.
    Expire,
    /// Tells a user that an event at `time` named them together with this visitor.
    SeenWith {
        visitor: ShopperKey,
        up_to: Origin,
        time: Time,
    },
    /// Tells a visitor that a user who was seen with it has been erased.
    EraseBrowser {
        up_to: Origin,
    },
    /// Tells the ledger something about an order.
    Order(Box<OrderMessage>),
    /// Tells a shopper what is left of their order.
    OrderState(OrderState),
    Traits {
        change: TraitChange,
        /// The shopper is a user, not a visitor.
        signed_in: bool,
    },
}

/// An event that ingest has validated and stamped.
#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    pub kind: EventKind,
    pub time: Time,
    /// The caller's time was in the future, and `time` is the arrival instead.
    pub clamped: bool,
    pub origin: Origin,
    /// The shopper is a user, not a visitor.
    pub signed_in: bool,
    /// Hashes of the event id and, for a purchase or a reversal, the order id.
    pub event: Option<u64>,
    pub order: Option<u64>,
    /// The action's products. An impression or a click has none.
    pub lines: Few<Line>,
    /// This is `None` in a shop that does not record engagement.
    pub measurement: Option<Measurement>,
    /// When this version of the order was made, if its source says so apart from `time`.
    pub revised_at: Option<Time>,
    /// The hash of a refund's or a return's event id alone. `event` has its items mixed in.
    pub refund: Option<u64>,
    /// The lines' prices and costs are in this market's currency.
    pub market: InMarket,
    /// A trusted caller says that the purchase has been paid for.
    pub is_paid: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub product: ProductKey,
    pub id_kind: IdKind,
    /// The key of the variant's id, if an order's line names one by its id or its SKU.
    pub variant: Option<ProductKey>,
    /// The size of the variant, if the line is a purchase of one.
    pub size: Size,
    pub quantity: u32,
    /// The price of one unit, if a trusted caller gave one for an order's line.
    pub price: Option<Amount>,
    /// The catalogue's price of one unit.
    pub list_price: Option<Amount>,
    pub cost: Option<Amount>,
    /// The listing to credit, if the order itself names one.
    pub context: Option<ContextKey>,
    /// The caller's source has used up its weight for this product today.
    pub is_excess: bool,
}

/// How the caller named a line's product.
#[derive(Debug, Clone, PartialEq)]
pub enum IdKind {
    OwnId,
    /// The caller used a variant's id, a SKU or a handle.
    Alias(ProductKey),
    /// The caller used an id that the catalogue does not have yet.
    Unlisted(String),
}
