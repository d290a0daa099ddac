//! One function for each call of the API, whatever protocol it came by.

pub mod admin;
pub mod analytics;
pub mod catalog;
pub mod collections;
pub mod collectors;
pub mod diagnosis;
pub mod engagement;
pub mod events;
pub mod experiments;
pub mod feeds;
pub mod home;
pub mod lookup;
pub mod merchandising;
pub mod mixcards;
pub mod overview;
pub mod preview;
pub mod profiles;
pub mod related;
pub mod shopify;

use std::sync::Arc;

use http::HeaderValue;
use vitrine_api::{Administration, Deadline, Services};
use vitrine_directory::Directory;
use vitrine_domain::shop::access::Scope;
use vitrine_domain::{Result, ShopId, ShopperId};

use crate::admission::{Admission, Ticket};
use crate::auth::{Caller, Credentials};

pub struct Backend {
    pub services: Services,
    /// The storefront's calls give way under overload, so that stock and settings can still be changed.
    pub shed_services: Services,
    pub administration: Arc<dyn Administration>,
    pub credentials: Credentials,
    pub admission: Admission,
    pub storefront_port: u16,
}

#[derive(Clone)]
pub struct Call {
    pub backend: Arc<Backend>,
    pub caller: Caller,
    pub scope: Scope,
    pub deadline: Deadline,
    pub user_agent: Option<HeaderValue>,
    pub authorization: Option<HeaderValue>,
    pub ticket: Ticket,
    pub is_of_storefront: bool,
}

impl Call {
    /// Every call gets its shop here, which keeps a key within its own.
    fn shop(&self, name: &str) -> Result<ShopId> {
        let shop: ShopId = name.parse()?;
        self.scope.check(&Scope::Shop(shop.clone())).map(|()| shop)
    }

    fn prove_user(&self, shop: &ShopId, user_id: &str, token: &str) -> Result<()> {
        self.backend.credentials.prove_user(self.caller, shop, user_id, token)
    }

    fn shopper(&self, shop: &ShopId, [visitor_id, user_id, token]: [&str; 3]) -> Result<Option<ShopperId>> {
        let shopper = ShopperId::choose(visitor_id, user_id)?;
        self.prove_user(shop, user_id, token)?;
        let has_key = self.caller.speaks_for_shoppers() || self.caller.sees_rules();
        Ok(if has_key { shopper } else { shopper.map(ShopperId::without_key) })
    }

    fn services(&self) -> &Services {
        if self.is_of_storefront { &self.backend.shed_services } else { &self.backend.services }
    }

    fn directory(&self) -> &Directory {
        self.backend.credentials.directory()
    }
}

/// `ask!(call, cards.counts(&shop))` calls a service under the call's deadline.
macro_rules! ask {
    ($call:ident, $service:ident.$method:ident($($argument:expr),*)) => {
        $call.services().$service.call(stringify!($method), $call.deadline, |service| service.$method($($argument),*))
    };
}
use ask;
