//! What a handler is given: who is calling, the deadline, and the services that it may call.

use std::sync::Arc;

use futures::future::BoxFuture;
use http::{HeaderValue, Request, Response};
use tonic::body::Body;
use vitrine_api::{Administration, Deadline, Services};
use vitrine_directory::Directory;
use vitrine_domain::shop::access::Scope;
use vitrine_domain::{Result, ShopId, ShopperId};

use crate::admission::{Admission, Ticket, in_turn};
use crate::auth::{Caller, Credentials};
use crate::permissions::Permissions;

/// The parts of the process that the gateway calls.
pub struct Dependencies {
    pub services: Services,
    pub directory: Arc<Directory>,
    pub administration: Arc<dyn Administration>,
}

/// The state that all calls share.
pub struct Backend {
    pub services: Services,
    /// The storefront's calls use these, which shed load, so that stock and settings can still be changed under
    /// overload.
    pub shed_services: Services,
    pub administration: Arc<dyn Administration>,
    pub credentials: Credentials,
    pub admission: Admission,
    /// Who may call each route of the admin listener.
    pub permissions: Permissions,
    pub storefront_port: u16,
}

/// A route's handler with its types erased, so that the code around it is compiled once for all routes.
pub type Responder = Box<dyn Fn(Call, Request<Body>) -> BoxFuture<'static, Response<Body>> + Send + Sync>;

pub fn responder<F: Future<Output = Response<Body>> + Send + 'static>(
    answer: impl Fn(Call, Request<Body>) -> F + Send + Sync + 'static,
) -> Responder {
    Box::new(move |call, request| Box::pin(answer(call, request)))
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
    pub is_storefront: bool,
}

impl Call {
    /// Every call gets its shop here, so that neither a key nor a site can reach a shop that is not its own.
    pub fn shop(&self, name: &str) -> Result<ShopId> {
        let shop: ShopId = name.parse()?;
        self.backend.admission.admit_to_shop(&self.ticket, &shop)?;
        self.scope.check(&Scope::Shop(shop.clone())).map(|()| shop)
    }

    pub fn prove_user(&self, shop: &ShopId, user_id: &str, token: &str) -> Result<()> {
        self.backend.credentials.prove_user(self.caller, shop, user_id, token)
    }

    pub fn shopper(
        &self,
        shop: &ShopId,
        visitor_id: &str,
        user_id: &str,
        token: &str,
    ) -> Result<Option<ShopperId>> {
        let shopper = ShopperId::choose(visitor_id, user_id)?;
        self.prove_user(shop, user_id, token)?;
        let has_key = self.caller.may_act_for_shoppers() || self.caller.sees_rules();
        Ok(if has_key { shopper } else { shopper.map(ShopperId::without_key) })
    }

    pub fn services(&self) -> &Services {
        if self.is_storefront { &self.backend.shed_services } else { &self.backend.services }
    }

    pub fn directory(&self) -> &Directory {
        self.backend.credentials.directory()
    }

    /// Reads the body, up to just past `limit`, and only then starts `answer`. A large request is answered
    /// in the background.
    pub async fn with_body(
        mut self,
        request: Request<Body>,
        limit: usize,
        answer: &Responder,
    ) -> Result<Response<Body>> {
        let request = self.backend.admission.read_body(&mut self.ticket, request, limit).await?;
        if !self.ticket.is_costly(&request) {
            return Ok(answer(self, request).await);
        }
        let costly = async move {
            let turn = self.backend.admission.take_turn(&self.ticket).await?;
            self.ticket.turn.clone_from(&turn);
            in_turn(turn, answer(self, request)).await
        };
        // The future is boxed, so that small calls do not carry its size.
        Box::pin(costly).await
    }

    /// Serves a page or a list, in its source's turn if it is unusually large. An ordinary one never waits, since a
    /// shop's server asks for them all from one address.
    pub async fn serve_page<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        self,
        is_ordinary: bool,
        page: impl FnOnce(Self) -> F,
    ) -> Result<T> {
        if self.ticket.turn.is_none() {
            if !is_ordinary && self.ticket.is_anonymous() {
                let turn = self.backend.admission.take_turn(&self.ticket).await?;
                return in_turn(turn, Box::pin(page(self))).await?;
            }
            self.backend.admission.count_page();
        }
        page(self).await
    }

    /// Charges the events to the quota of the caller's source. `items` has the number of items of each event.
    pub fn admit_events(&self, items: impl Iterator<Item = usize> + Clone) -> Result<()> {
        self.backend.admission.admit_events(&self.ticket, items)
    }
}

/// `ask!(call, cards.counts(&shop))` calls a service under the call's deadline.
macro_rules! ask {
    ($call:ident, $service:ident.$method:ident($($argument:expr),*)) => {
        $call.services().$service.call(stringify!($method), $call.deadline, |service| service.$method($($argument),*))
    };
}
pub(crate) use ask;
