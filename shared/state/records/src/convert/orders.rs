//! The ledger of orders.

use vitrine_domain::order::{
    Alias, Buyer, CancelledUnits, CreditNote, EnrolmentId, KeptUnits, Link, Order, OrderMessage, OrderState,
    Placed, Reversal, Sale, VariantSale,
};

use crate::message;

message!(Order => Order { confirmed, buyers, reversals, version, same_as, market, is_unpaid, is_paid, variants, swapped_out });
message!(Buyer => Buyer { link, unconfirmed, is_adopted, market });
message!(Link => Link { id, moves, shopper, is_trusted, is_enrolled, is_erased });
message!(Placed => Placed { link, order, moves, time, origin, version, enrolment, credit });
message!(EnrolmentId => EnrolmentId { assignment, since });
message!(Sale => Sale {
    order, product, time, day, origin, verified, context, affects_ranking, is_repeat, is_excess, units, revenue, cost,
    list_price, revised_at, arrived, is_priced,
});
message!(VariantSale => VariantSale { link, product, variant, units, revenue, cost, is_priced, revised_at, arrived });
message!(Reversal => Reversal {
    order, event, link, product, variant, time, origin, units, revenue, is_refund, credit_note, refund, cancelled,
});
message!(CancelledUnits => CancelledUnits { units, revenue });
message!(CreditNote => CreditNote { day, revenue, cost });
message!(OrderMessage => OrderMessage {
    order, kind, link, sales, variants, reversals, aliases, unlisted, is_adoption, is_counted, same_as, market, is_paid,
});
message!(Alias => Alias { name, product, variant });
message!(OrderState => OrderState { link, version, time, lines, is_whole, credit });
message!(KeptUnits => KeptUnits { product, units });
