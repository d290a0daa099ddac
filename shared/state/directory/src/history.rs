//! The saved revisions of a shop's merchandising document.

use std::sync::Arc;

use vitrine_domain::merchandising::{ResolvedDocument, Revision};
use vitrine_domain::{ShopId, limits};
use vitrine_records::message;

pub struct SavedRevision {
    pub shop: ShopId,
    /// The shop's generation, so that a save during a deletion never reaches the next shop of that name.
    pub generation: u64,
    /// The nonce tells concurrent saves of one number apart, and keeps compaction from choosing between them.
    pub nonce: u64,
    pub revision: Revision,
    /// The document stays encoded, since most revisions are only kept for a rollback.
    pub document: Vec<u8>,
}

message!(SavedRevision => SavedRevision { shop, generation, nonce, revision, document });

impl SavedRevision {
    pub fn key(&self) -> String {
        format!("{}{}/{}/{:x}", key_prefix(&self.shop), self.generation, self.revision.number, self.nonce)
    }
}

pub fn key_prefix(shop: &ShopId) -> String {
    format!("merchandising/{shop}/")
}

#[derive(Clone, Default)]
pub struct History {
    pub generation: u64,
    /// The kept revisions, oldest first.
    pub revisions: Vec<Arc<SavedRevision>>,
    pub resolved: Arc<ResolvedDocument>,
}

pub fn is_dropped_by(number: u32, old: &SavedRevision) -> bool {
    old.revision.number + limits::REVISIONS <= number
}
