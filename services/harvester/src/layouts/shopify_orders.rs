//! Reads Shopify's order export, in which only an order's first line has its status and totals.

use super::common::unquoted;
use super::layout::{Layout, PLATFORM, Translator};
use crate::row::Field::{self, *};
use crate::row::Row;

pub static LAYOUT: Layout = Layout {
    signature: &[&["name"], &["lineitemquantity"], &["lineitemname", "lineitemsku"]],
    fields: &[Email, Currency, CancelledAt],
    aliases: &[
        ("name", OrderId),
        ("createdat", Timestamp),
        ("financialstatus", OrderStatus),
        ("lineitemsku", ProductId),
        ("lineitemname", Title),
        ("lineitemquantity", Quantity),
        ("lineitemprice", Price),
        ("lineitemdiscount", LineDiscount),
        ("discountamount", OrderDiscount),
        ("subtotal", Subtotal),
        ("vendor", Brand),
    ],
    required: &[&[OrderId], &[Timestamp]],
    translator: Some(|_| Ok(Box::<Orders>::default())),
    ..PLATFORM
};

const ORDER_FIELDS: [Field; 8] =
    [OrderId, Email, Timestamp, Currency, OrderStatus, CancelledAt, OrderDiscount, Subtotal];

#[derive(Default)]
struct Orders {
    first_line: Row,
}

impl Translator for Orders {
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        if exported.get(OrderId) != self.first_line.get(OrderId) {
            self.first_line.start_from(exported);
        }
        ORDER_FIELDS.into_iter().for_each(|field| row.fill(field, self.first_line.get(field)));
        row.put(ProductId, unquoted(exported.get(ProductId)));
        row.fill(ProductId, exported.get(Title));
        Ok(())
    }
}
