//! The fields of a row, which are Vitrine's own columns.

use self::Field::*;
use crate::words::normalised;

macro_rules! fields {
    ($($field:ident $name:literal),* $(,)?) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Field { $($field),* }

        impl Field {
            pub const COUNT: usize = [$($name),*].len();
            pub const ALL: [Self; Self::COUNT] = [$(Self::$field),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$field => $name),* }
            }
        }
    };
}

fields! {
    Id "id", Title "title", GroupId "group_id", Sku "sku", Handle "handle", Category "category",
    Brand "brand", Seller "seller", Price "price", SalePrice "sale_price", Cost "cost",
    CompareAtPrice "compare_at_price", SaleStartsAt "sale_starts_at", SaleEndsAt "sale_ends_at",
    Currency "currency", Availability "availability", Published "published",
    PublishedAt "published_at", Url "url", ImageUrl "image_url", Tags "tags", Locale "locale",
    Timestamp "timestamp", Type "type", VisitorId "visitor_id", UserId "user_id", Email "email",
    ProductId "product_id", CardId "card_id", Position "position",
    Quantity "quantity", OrderId "order_id", EventId "event_id",
    OrderStatus "order_status", CancelledAt "cancelled_at", Market "market",
    LineDiscount "line_discount", OrderDiscount "order_discount", Subtotal "order_subtotal",
    Surcharge "surcharge", AmountOff "discount amount", PercentOff "discount percent", PercentToPay "special_price",
}

impl Field {
    pub const PRICES: [Self; 4] = [Self::Price, Self::SalePrice, Self::CompareAtPrice, Self::Cost];
    /// What platforms give instead of a variant's price or a sale price.
    pub const ADJUSTMENTS: [Self; 4] =
        [Self::Surcharge, Self::AmountOff, Self::PercentOff, Self::PercentToPay];
    pub const DISCOUNTS: [Self; 3] = [Self::LineDiscount, Self::OrderDiscount, Self::Subtotal];
    pub const TIMES: [Self; 4] = [Self::Timestamp, Self::PublishedAt, Self::SaleStartsAt, Self::SaleEndsAt];

    pub fn among(fields: &[Self], name: &str) -> Option<Self> {
        fields.iter().copied().find(|field| normalised(name).eq(normalised(field.name())))
    }

    /// Whether its text is read as a number, a time or a word, and so is not kept as typed.
    pub fn is_parsed(self) -> bool {
        Self::PRICES.contains(&self)
            || Self::ADJUSTMENTS.contains(&self)
            || Self::DISCOUNTS.contains(&self)
            || Self::TIMES.contains(&self)
            || matches!(self, Quantity | Position | Currency | Availability | Published | Type)
    }
}

/// The fields of a catalogue file.
#[rustfmt::skip]
pub const CATALOG_FIELDS: &[Field] = &[
    Id, Title, GroupId, Sku, Handle, Category, Brand, Seller, Price, SalePrice, CompareAtPrice, SaleStartsAt,
    SaleEndsAt, Cost, Currency, Availability, Published, PublishedAt, Url, ImageUrl, Tags, Locale,
];
