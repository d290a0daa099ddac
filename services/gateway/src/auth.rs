//! Who is calling, and for which users they may speak.

use std::collections::BTreeMap;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use vitrine_domain::access::{Role, Scope};
use vitrine_domain::{Error, ErrorKind, Result, ShopId, Time};

use crate::Settings;
use crate::token::Verifier;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Public,
    Trusted(Role),
}

impl Caller {
    pub fn is_any_of(self, roles: &[Role]) -> bool {
        matches!(self, Self::Trusted(role) if roles.contains(&role))
    }

    /// Whether an answer may hold cost and margin. It never may on the storefront.
    pub fn sees_cost(self) -> bool {
        self.is_any_of(&[Role::Admin, Role::Finance])
    }

    /// Whether its word on users and prices is taken.
    pub fn speaks_for_shoppers(self) -> bool {
        self.is_any_of(&[Role::Admin, Role::Service])
    }
}

pub struct Credentials {
    /// Digests, so that a comparison's time tells nothing of a key's length either.
    keys: Vec<[u8; 32]>,
    verifiers: BTreeMap<ShopId, Verifier>,
}

impl Credentials {
    pub fn load(settings: &Settings) -> Result<Self> {
        if settings.keys.is_empty() && !settings.admin_listen.ip().is_loopback() {
            return Err(Error::invalid(format!(
                "the admin listener will not bind to {} without a key: add one to `keys`, or use 127.0.0.1",
                settings.admin_listen
            )));
        }
        let mut credentials = Self { keys: Vec::new(), verifiers: BTreeMap::new() };
        for (name, key) in &settings.keys {
            credentials.keys.push(Sha256::digest(key.read_key(&format!("keys.{name}"))?).into());
        }
        for (shop, secret) in &settings.user_token_secrets {
            let secret = secret.read_key(&format!("user_token_secrets.{shop}"))?;
            credentials.verifiers.insert(shop.clone(), Verifier::new(shop, &secret));
        }
        Ok(credentials)
    }

    /// No key is more than a service's here, so that cost and margin never pass through.
    pub fn storefront_caller(&self, headers: &HeaderMap) -> Result<(Caller, Scope)> {
        let Some(key) = bearer(headers) else { return Ok((Caller::Public, Scope::AllShops)) };
        let (caller, scope) = self.holder(key)?;
        Ok((
            if caller.speaks_for_shoppers() { Caller::Trusted(Role::Service) } else { Caller::Public },
            scope,
        ))
    }

    /// Without keys the admin listener is on loopback, and open.
    pub fn admin_caller(&self, headers: &HeaderMap) -> Result<(Caller, Scope)> {
        match bearer(headers) {
            Some(key) => self.holder(key),
            None if self.keys.is_empty() => Ok((Caller::Trusted(Role::Admin), Scope::AllShops)),
            None => Err(unauthenticated("the admin listener needs the header `Authorization: Bearer KEY`")),
        }
    }

    fn holder(&self, key: &[u8]) -> Result<(Caller, Scope)> {
        let digest: [u8; 32] = Sha256::digest(key).into();
        if self.keys.iter().any(|known| known[..].ct_eq(&digest).into()) {
            return Ok((Caller::Trusted(Role::Admin), Scope::AllShops));
        }
        Err(unauthenticated("the key is not one of this server's"))
    }

    /// Passes if the caller names no user, or has proof of the one it names.
    pub fn prove_user(&self, caller: Caller, shop: &ShopId, user_id: &str, token: &str) -> Result<()> {
        if caller.speaks_for_shoppers() || user_id.trim().is_empty() {
            return Ok(());
        }
        if token.is_empty() {
            return Err(unauthenticated("user_id needs proof: a user_token, or a key"));
        }
        let no_secret = || unauthenticated("the shop has no entry in user_token_secrets");
        let verifier = self.verifiers.get(shop).ok_or_else(no_secret)?;
        verifier.verify(user_id, token, Time::now()).map_err(unauthenticated)
    }
}

/// Other schemes are not ours: a browser sends `Basic` to a shop that is behind a password.
fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let mut words = headers.get(AUTHORIZATION)?.as_bytes().splitn(2, |byte| *byte == b' ');
    words.next()?.eq_ignore_ascii_case(b"bearer").then(|| words.next().unwrap_or_default().trim_ascii())
}

fn unauthenticated(message: &str) -> Error {
    Error::new(ErrorKind::Unauthenticated, message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Secret;

    const ADMIN: Caller = Caller::Trusted(Role::Admin);
    const SERVICE: Caller = Caller::Trusted(Role::Service);

    fn keyed() -> Settings {
        let keys = [("ops".into(), Secret::Value("0123456789abcdef".into()))].into();
        Settings { keys, ..Settings::default() }
    }

    /// On the storefront, and on the admin listener.
    fn callers(settings: &Settings, authorization: Option<&str>) -> [Option<Caller>; 2] {
        let credentials = Credentials::load(settings).unwrap();
        let headers =
            authorization.map(|value| (AUTHORIZATION, value.parse().unwrap())).into_iter().collect();
        [credentials.storefront_caller(&headers), credentials.admin_caller(&headers)]
            .map(|found| Some(found.ok()?.0))
    }

    #[test]
    fn only_the_right_key_makes_a_caller_trusted() {
        assert_eq!(callers(&keyed(), Some("bearer 0123456789abcdef")), [Some(SERVICE), Some(ADMIN)]);
        for wrong in ["Bearer 0123456789abcde", "Bearer ", "Bearer"] {
            assert_eq!(callers(&keyed(), Some(wrong)), [None; 2]);
        }
        for keyless in [None, Some("Basic 0123456789abcdef")] {
            assert_eq!(callers(&keyed(), keyless), [Some(Caller::Public), None]);
        }
    }

    #[test]
    fn without_keys_the_admin_listener_is_open_but_only_on_loopback() {
        assert_eq!(callers(&Settings::default(), None), [Some(Caller::Public), Some(ADMIN)]);
        assert_eq!(callers(&Settings::default(), Some("Bearer anything")), [None; 2]);
        let admin_listen = "0.0.0.0:8081".parse().unwrap();
        assert!(Credentials::load(&Settings { admin_listen, ..Settings::default() }).is_err());
        assert!(Credentials::load(&Settings { admin_listen, ..keyed() }).is_ok());
    }

    #[test]
    fn a_public_caller_cannot_name_a_user_without_proof() {
        let credentials = Credentials::load(&keyed()).unwrap();
        let proven =
            |caller, user, token| credentials.prove_user(caller, &ShopId::default(), user, token).is_ok();
        assert!(!proven(Caller::Trusted(Role::Merchandiser), "u1", ""));
        assert!(proven(SERVICE, "u1", "") && proven(Caller::Public, "", ""));
        assert!(!proven(Caller::Public, "u1", "") && !proven(Caller::Public, "u1", "1.00"));
    }
}
