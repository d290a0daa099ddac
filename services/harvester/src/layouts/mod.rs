//! Describes the columns of each kind of file: Vitrine's own, and those of the platforms that it recognises.
//!
//! Headings are given here as keys: in lower case, without spaces, `_` or `-`.

mod bigcommerce;
mod bigcommerce_options;
mod common;
mod layout;
mod magento;
mod magento_views;
mod merchant;
mod parent;
mod prestashop;
mod shopify;
mod shopify_metafields;
mod shopify_orders;
mod shopify_translations;
mod squarespace;
mod wix;
mod woocommerce;

use layout::BLANK;
pub use layout::{Export, Layout, StartsProduct, Translator};
pub use parent::VariantRows;
pub use woocommerce::refuse_translated_export;

use crate::row::CATALOG_FIELDS;
use crate::row::Field::{self, *};

pub static CATALOG: Layout = Layout {
    fields: CATALOG_FIELDS,
    required: &[&[Id], &[Title]],
    platforms: &[
        &shopify::LAYOUT,
        &shopify_translations::LAYOUT,
        &woocommerce::LAYOUT,
        &magento::LAYOUT,
        &squarespace::LAYOUT,
        &wix::LAYOUT,
        &bigcommerce::LAYOUT,
        &prestashop::COMBINATIONS,
        &prestashop::PRODUCTS,
        &merchant::LAYOUT,
    ],
    in_xml: Some(&merchant::LAYOUT),
    ..BLANK
};

#[rustfmt::skip]
const EVENT_FIELDS: &[Field] = &[
    Timestamp, Type, VisitorId, UserId, Email, ProductId, CardId, Quantity, Price, Currency, OrderId, EventId,
    Position, OrderStatus, CancelledAt, Title, Category, Brand, Url, ImageUrl, Market,
];

pub static EVENTS: Layout = Layout {
    fields: EVENT_FIELDS,
    aliases: &[
        ("eventtime", Timestamp),
        ("eventtype", Type),
        ("customerid", UserId),
        ("customernumber", UserId),
        ("customeremail", Email),
        ("emailaddress", Email),
        ("qty", Quantity),
        ("unitprice", Price),
        ("status", OrderStatus),
        ("canceledat", CancelledAt),
        ("productname", Title),
        ("categorycode", Category),
    ],
    required: &[&[Timestamp], &[Type, OrderId], &[VisitorId, UserId, Email, OrderId]],
    allows_short_rows: true,
    platforms: &[&shopify_orders::LAYOUT],
    ..BLANK
};

pub static TRAITS: Layout = Layout {
    fields: &[VisitorId, UserId, Email],
    aliases: &[
        ("anonymousid", VisitorId),
        ("customerid", UserId),
        ("customernumber", UserId),
        ("customeremail", Email),
        ("emailaddress", Email),
    ],
    required: &[&[UserId, VisitorId, Email]],
    keeps_json: true,
    ..BLANK
};
