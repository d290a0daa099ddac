//! Issuing, finding and ending keys.

use std::time::Duration;

use vitrine_domain::shop::access::{IssuedKey, Key, Role, Scope};
use vitrine_domain::time::days;
use vitrine_domain::{Error, Result, Time, limits};

use crate::Directory;
use crate::state::{Change, State, StoredKey, revocation};

const MAX_KEYS: usize = 1_000;
const LONGEST_OVERLAP: Duration = days(90);

/// Hashes a secret. It is 256 random bits, so a fast hash hides it, and the time of a lookup by hash tells
/// nothing.
fn digest(secret: &[u8]) -> [u8; 32] {
    blake3::hash(secret).into()
}

impl Directory {
    /// Returns the role and scope of the key with this secret, if it is valid now.
    pub fn authenticate(&self, secret: &[u8]) -> Option<(Role, Scope)> {
        let state = self.replica.state.load();
        let stored = state.keys.get(&digest(secret)).filter(|stored| state.is_live(stored, Time::now()))?;
        Some((stored.key.role, stored.key.scope.clone()))
    }

    pub fn key_name(&self, secret: &[u8]) -> Option<String> {
        self.replica.state.load().keys.get(&digest(secret)).map(|stored| stored.key.name.clone())
    }

    /// Returns whether a key was ever issued, which stays true after the last one is revoked.
    pub fn has_had_keys(&self) -> bool {
        self.replica.state.load().has_had_keys
    }

    /// Returns the keys that are valid now, oldest first.
    pub async fn keys(&self) -> Result<Vec<Key>> {
        let mut keys: Vec<Key> = self.current().await?.live_keys().cloned().collect();
        keys.sort_by_key(|key| key.created_at);
        Ok(keys)
    }

    pub async fn issue_key(&self, name: &str, role: Role, scope: Scope) -> Result<IssuedKey> {
        limits::id("name", name)?;
        if name.contains(char::is_control) {
            return Err(Error::invalid("a key's name cannot hold control characters"));
        }
        let state = self.current().await?;
        if let Scope::Shop(shop) = &scope {
            self.shop(shop)?;
        }
        let (issued, change) = state.new_key(name, role, scope)?;
        self.write([change]).await.map(|()| issued)
    }

    /// Issues a key like this one, which goes on working for `overlap`.
    pub async fn rotate_key(&self, id: &str, overlap: Duration) -> Result<IssuedKey> {
        if overlap > LONGEST_OVERLAP {
            return Err(Error::invalid("the overlap can be 90 days at most"));
        }
        let state = self.current().await?;
        let old = state.key(id)?;
        let (issued, change) = state.new_key(&old.name, old.role, old.scope.clone())?;
        self.write([change, Change::KeyEnds { id: id.into(), at: Time::now() + overlap }]).await?;
        Ok(issued)
    }

    pub async fn revoke_key(&self, id: &str) -> Result<()> {
        self.current().await?.key(id)?;
        self.progress.write_urgent(revocation(id).into()).await
    }
}

impl State {
    fn live_keys(&self) -> impl Iterator<Item = &Key> {
        let now = Time::now();
        self.keys.values().filter(move |stored| self.is_live(stored, now)).map(|stored| &stored.key)
    }

    fn key(&self, id: &str) -> Result<&Key> {
        self.live_keys().find(|key| key.id == id).ok_or_else(Key::unknown)
    }

    /// Makes a key. The limit on keys is for each scope, so that one shop cannot use up another's.
    fn new_key(&self, name: &str, role: Role, scope: Scope) -> Result<(IssuedKey, Change)> {
        let others = self.live_keys().filter(|key| key.scope == scope).count();
        limits::at_most("the list of keys", others + 1, MAX_KEYS)?;
        let id = hex::encode(rand::random::<[u8; 8]>());
        let secret = format!("vitrine_{id}_{}", hex::encode(rand::random::<[u8; 32]>()));
        let generation = self.generation_of(&scope);
        let key = Key { id, name: name.into(), role, scope, created_at: Time::now(), expires_at: None };
        let stored = StoredKey { key: key.clone(), digest: digest(secret.as_bytes()), generation };
        Ok((IssuedKey { key, secret }, Change::Key(stored)))
    }
}
