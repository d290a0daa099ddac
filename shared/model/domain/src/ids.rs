//! Identifiers.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::shopper::event::Origin;
use crate::shopper::visitor::open_up_to;
use crate::{Error, Result, limits};

/// Checks a name that appears in URLs, file names and metric labels.
pub fn check_slug(what: &str, slug: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
    if (1..=60).contains(&slug.len()) && slug.bytes().all(allowed) {
        return Ok(());
    }
    Err(Error::invalid(format!("{what} must be 1 to 60 lower-case letters, digits, '-' or '_'")))
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ShopId(Arc<str>);

impl ShopId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for ShopId {
    fn default() -> Self {
        static DEFAULT: LazyLock<Arc<str>> = LazyLock::new(|| "default".into());
        Self(DEFAULT.clone())
    }
}

/// The empty string names the default shop.
impl FromStr for ShopId {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if name.is_empty() {
            return Ok(Self::default());
        }
        check_slug("shop", name)?;
        Ok(Self(name.into()))
    }
}

impl TryFrom<String> for ShopId {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl fmt::Display for ShopId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A hash of a product id, variant id, SKU or handle. It exists before the catalogue knows the
/// product, so events and the catalogue may arrive in either order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProductKey(#[serde(with = "postcard::fixint::le")] pub u64);

impl ProductKey {
    /// Returns the text by which exports name a product whose id is not known.
    pub fn placeholder(self) -> String {
        format!("#{:016x}", self.0)
    }

    pub fn of(id: &str) -> Self {
        Self(xxh3_64(id.trim().as_bytes()))
    }
}

/// A product's permanent dense number within its shop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProductNo(pub u32);

impl ProductNo {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A shopper as callers name one. Only its [`ShopperKey`] is ever stored.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ShopperId {
    Visitor(String),
    User(String),
    /// A visitor whom a caller without a key has named, by an id that anybody could have guessed.
    UnprovenVisitor(String),
}

impl ShopperId {
    /// Returns the user if there is one, or else the visitor, or else `None`.
    pub fn choose(visitor_id: &str, user_id: &str) -> Result<Option<Self>> {
        limits::text("visitor_id", visitor_id, limits::ID_BYTES)?;
        limits::text("user_id", user_id, limits::ID_BYTES)?;
        Ok(match (visitor_id.trim(), user_id.trim()) {
            ("", "") => None,
            (visitor, "") => Some(Self::Visitor(visitor.into())),
            (_, user) => Some(Self::User(user.into())),
        })
    }

    /// Returns this id as a caller without a key may use it: a guessable visitor id becomes unproven.
    pub fn without_key(self) -> Self {
        match self {
            Self::Visitor(id) if open_up_to(&id) < Origin::Import => Self::UnprovenVisitor(id),
            proven => proven,
        }
    }

    pub fn as_str(&self) -> &str {
        let (Self::Visitor(id) | Self::User(id) | Self::UnprovenVisitor(id)) = self;
        id
    }
}

/// Keeps ids out of logs.
impl fmt::Debug for ShopperId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::User(_)) { "User(..)" } else { "Visitor(..)" })
    }
}

/// A keyed hash of a shop and a [`ShopperId`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ShopperKey(pub [u8; 16]);

impl ShopperKey {
    /// Returns the key of an order's record in the ledger, from the hash of its id.
    pub fn of_order(order: u64) -> Self {
        Self(xxh3_128(&order.to_le_bytes()).to_le_bytes())
    }

    /// Returns the text by which exports name the shopper.
    pub fn pseudonym(self) -> String {
        format!("{:032x}", u128::from_be_bytes(self.0))
    }

    pub fn partition(self, partitions: u32) -> u32 {
        u128::from_le_bytes(self.0) as u32 % partitions
    }
}

/// A hash of an interest's facets, whose lowest bits hold its depth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InterestId(#[serde(with = "postcard::fixint::le")] pub u64);

impl InterestId {
    /// The interest with no facets, which every product matches.
    pub const EVERYTHING: Self = Self(0);
    const DEPTH_MASK: u64 = 7;

    pub fn new(hash: u64, depth: usize) -> Self {
        Self(hash & !Self::DEPTH_MASK | (depth as u64).min(Self::DEPTH_MASK))
    }

    /// Returns the short hash by which a listing names its category or its brand.
    pub fn group(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Returns how narrow the interest is: its category levels plus its other facets.
    pub fn depth(self) -> usize {
        (self.0 & Self::DEPTH_MASK) as usize
    }
}

/// A hash of theme and interest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CardId(#[serde(with = "postcard::fixint::le")] pub u64);

impl CardId {
    pub fn new(theme_slug: &str, interest: InterestId) -> Self {
        Self(xxh3_64(theme_slug.as_bytes()) ^ interest.0)
    }

    /// Returns the interest that this card has if its theme is `theme_slug`. A landing link thus keeps
    /// working after its card has left the index.
    pub fn interest_under(self, theme_slug: &str) -> InterestId {
        InterestId(xxh3_64(theme_slug.as_bytes()) ^ self.0)
    }
}

/// What a cell shows, and so what can be counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Subject {
    Product(ProductKey),
    Card(CardId),
}

macro_rules! hex_id {
    ($id:ident, $what:literal) => {
        impl fmt::Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:016x}", self.0)
            }
        }

        impl FromStr for $id {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let number = u64::from_str_radix(text, 16).ok().filter(|_| text.len() == 16);
                number.map(Self).ok_or_else(|| Error::invalid(concat!($what, " is 16 hexadecimal digits")))
            }
        }
    };
}

hex_id!(CardId, "a collection card's id");
hex_id!(InterestId, "an interest's id");
