//! What a key allows.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::time::DAY;
use crate::{Error, ErrorKind, Result, ShopId, Time};

/// How long a rotated key goes on working, unless its owner says otherwise.
pub const DEFAULT_OVERLAP: Duration = DAY;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Admin,
    /// This role reads reports, with cost and margin.
    Finance,
    /// This role edits collections, and reads reports without cost and margin.
    Merchandiser,
    /// A shop's own servers: they send the catalogue and events, and speak for shoppers.
    Service,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Admin, Self::Finance, Self::Merchandiser, Self::Service];

    pub fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Finance => "finance",
            Self::Merchandiser => "merchandiser",
            Self::Service => "service",
        }
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let unknown = || Error::invalid("a role is admin, finance, merchandiser or service");
        Self::ALL.into_iter().find(|role| role.name() == name).ok_or_else(unknown)
    }
}

/// The shops that a key is for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    AllShops,
    Shop(ShopId),
}

impl Scope {
    pub fn covers(&self, other: &Self) -> bool {
        *self == Self::AllShops || self == other
    }

    /// Fails unless this scope covers `wanted`. The error is the same whether or not the other shop exists.
    pub fn check(&self, wanted: &Self) -> Result<()> {
        match self {
            Self::Shop(own) if self != wanted => Err(Error::new(
                ErrorKind::PermissionDenied,
                format!("this key is only for the shop \"{own}\""),
            )),
            _ => Ok(()),
        }
    }
}

/// An API key's metadata, without its secret.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub id: String,
    pub name: String,
    pub role: Role,
    pub scope: Scope,
    pub created_at: Time,
    /// Only a rotated key expires.
    pub expires_at: Option<Time>,
}

impl Key {
    /// Returns the error for an unknown key. It does not quote the id, which may be a secret given by
    /// mistake.
    pub fn unknown() -> Error {
        Error::not_found("there is no valid key with that id")
    }
}

/// A new key, at the one moment when its secret is known.
pub struct IssuedKey {
    pub key: Key,
    pub secret: String,
}

impl fmt::Debug for IssuedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IssuedKey").field("key", &self.key).finish_non_exhaustive()
    }
}
