//! Which roles may make which calls.

use std::collections::BTreeMap;

use vitrine_domain::shop::access::Role;
use vitrine_domain::{Error, ErrorKind, Result};

use crate::auth::Caller;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Permission {
    /// The call is one of the storefront's, and needs no key.
    #[default]
    Anyone,
    Roles(&'static [Role]),
}

impl Permission {
    pub fn check(self, caller: Caller) -> Result<()> {
        match self {
            Self::Roles(roles) if !caller.is_any_of(roles) => {
                let names = roles.iter().map(|role| role.name()).collect::<Vec<_>>().join(" or ");
                let why = format!("this call needs a key with the role {names}");
                Err(Error::new(ErrorKind::PermissionDenied, why))
            }
            _ => Ok(()),
        }
    }
}

/// The permission of each route of a listener, for the handlers that list other routes or call them.
pub struct Permissions {
    /// The key is a path, such as `/vitrine.v1.HomeService/ComposeHome`.
    pub grpc: BTreeMap<String, Permission>,
    /// The key is a method and a path, such as `GET /v1/catalog`.
    pub json: BTreeMap<String, Permission>,
}

impl Permissions {
    /// Lists the JSON routes that the caller may use, in alphabetical order.
    pub fn json_routes_for(&self, caller: Caller) -> Vec<String> {
        let allowed = self.json.iter().filter(|(_, permission)| permission.check(caller).is_ok());
        allowed.map(|(route, _)| route.clone()).collect()
    }
}
