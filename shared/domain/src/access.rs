//! What a key allows.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result, ShopId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Admin,
    /// Reads reports, with cost and margin.
    Finance,
    /// Edits collections, and reads reports without cost and margin.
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

    /// The error is the same whether or not the other shop exists.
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
