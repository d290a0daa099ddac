//! Vitrine's columns, and the headings that stand for them.

use std::collections::HashSet;
use std::rc::Rc;

use vitrine_domain::{Error, Result};

use crate::values::words::letters;

macro_rules! fields {
    ($($field:ident $name:literal),* $(,)?) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Field { $($field),* }

        impl Field {
            pub const COUNT: usize = [$($name),*].len();

            pub fn name(self) -> &'static str {
                match self { $(Self::$field => $name),* }
            }
        }
    };
}

fields! {
    Id "id", Title "title", GroupId "group_id", Sku "sku", Handle "handle", Category "category",
    Brand "brand", Seller "seller", Price "price", SalePrice "sale_price", Cost "cost",
    Currency "currency", Availability "availability", Published "published",
    PublishedAt "published_at", Url "url", ImageUrl "image_url", Tags "tags",
    Timestamp "timestamp", Type "type", VisitorId "visitor_id", UserId "user_id", Email "email",
    ProductId "product_id", CardId "card_id", Quantity "quantity", OrderId "order_id", EventId "event_id",
}

impl Field {
    /// Whether its text is read as a number, a time or a word, and so is not kept as typed.
    pub fn is_parsed(self) -> bool {
        use Field::*;
        matches!(
            self,
            Price
                | SalePrice
                | Cost
                | Quantity
                | Currency
                | Availability
                | Published
                | Type
                | PublishedAt
                | Timestamp
        )
    }
}

/// The columns of one kind of file.
pub struct Schema {
    fields: &'static [Field],
    /// Headings that stand for a field when its own is absent. The first one found is used.
    aliases: &'static [(&'static str, Field)],
    /// A header has at least one field of each list.
    required: &'static [&'static [Field]],
    /// Whether a cell that slipped into the wrong column would be noticed from its value.
    pub is_self_checking: bool,
}

pub static CATALOG: Schema = {
    use Field::*;
    Schema {
        fields: &[
            Id,
            Title,
            GroupId,
            Sku,
            Handle,
            Category,
            Brand,
            Seller,
            Price,
            SalePrice,
            Cost,
            Currency,
            Availability,
            Published,
            PublishedAt,
            Url,
            ImageUrl,
            Tags,
        ],
        aliases: &[],
        required: &[&[Id], &[Title]],
        is_self_checking: false,
    }
};

pub static EVENTS: Schema = {
    use Field::*;
    Schema {
        fields: &[
            Timestamp, Type, VisitorId, UserId, Email, ProductId, CardId, Quantity, Price, Currency, OrderId,
            EventId,
        ],
        aliases: &[
            ("event_time", Timestamp),
            ("event_type", Type),
            ("customer_id", UserId),
            ("customer_number", UserId),
            ("customer_email", Email),
            ("email_address", Email),
            ("qty", Quantity),
            ("unit_price", Price),
        ],
        required: &[&[Timestamp], &[Type], &[VisitorId, UserId, Email, OrderId]],
        is_self_checking: true,
    }
};

/// Where a column's cells go.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    Own(Field),
    Other(Rc<str>),
    Unnamed,
}

impl Schema {
    pub fn columns(&self, headings: &[impl AsRef<str>]) -> Result<Vec<Column>> {
        let mut columns: Vec<_> = headings.iter().map(|heading| self.column(heading.as_ref())).collect();
        for &(alias, field) in self.aliases {
            let found = headings.iter().position(|heading| letters(heading.as_ref()).eq(letters(alias)));
            if let Some(index) = found.filter(|_| !columns.contains(&Column::Own(field))) {
                columns[index] = Column::Own(field);
            }
        }
        let mut seen = HashSet::new();
        let repeated = columns.iter().find_map(|column| match column {
            Column::Own(field) if !seen.insert(field.name()) => Some(field.name()),
            _ => None,
        });
        match repeated {
            Some(name) => Err(Error::invalid(format!("two columns are named {name}"))),
            None => Ok(columns),
        }
    }

    fn column(&self, heading: &str) -> Column {
        if let Some(&field) = self.fields.iter().find(|field| letters(heading).eq(letters(field.name()))) {
            return Column::Own(field);
        }
        match heading.split_whitespace().collect::<Vec<_>>().join("_") {
            name if name.is_empty() => Column::Unnamed,
            name => Column::Other(name.to_lowercase().into()),
        }
    }

    /// The required columns that a header lacks, in words.
    pub fn lacking(&self, columns: &[Column]) -> Vec<String> {
        let present = |field: &Field| columns.contains(&Column::Own(*field));
        let lacking = self.required.iter().filter(|choices| !choices.iter().any(present));
        lacking
            .map(|choices| choices.iter().map(|field| field.name()).collect::<Vec<_>>().join(" or "))
            .collect()
    }
}
