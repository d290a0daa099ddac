//! What an operator does to a whole deployment. It works on the stores, so it needs no particular role.

mod administrator;
mod backup;
mod deletion;
mod deployment;
pub mod file;
pub mod ledger;
mod predecessors;
pub mod repair;
pub mod restore;

use async_trait::async_trait;
use vitrine_api::administration::{Chunks, Contents, Maintenance};
use vitrine_domain::{Error, Result, ShopId};

pub use self::administrator::Administrator;
pub use self::deployment::{Deployment, Stores};
pub use self::predecessors::Predecessors;

#[async_trait]
impl Maintenance for Deployment {
    /// Goes on to the end even if the caller gives up.
    async fn delete_shop(&self, shop: &ShopId) -> Result<()> {
        vitrine_runtime::background::spawn(deletion::delete(self.clone(), shop.clone()))
            .await
            .map_err(Error::internal)?
    }

    async fn back_up(&self, contents: Contents) -> Result<Chunks> {
        Ok(backup::start(self.clone(), contents))
    }
}
