//! Finds out who is calling, and for which users they may act.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use hmac::{Hmac, KeyInit};
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderValue};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use vitrine_directory::Directory;
use vitrine_domain::shop::access::{Role, Scope};
use vitrine_domain::{Error, ErrorKind, Result, ShopId, Time};
use vitrine_runtime::{ReadSecret, Secret};

use crate::settings::Settings;
use crate::sign_in::{Session, SignIn, is_session};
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

    /// Whether an answer may name rules and other parts of the merchandising document. It never may on the
    /// storefront.
    pub fn sees_rules(self) -> bool {
        self.is_any_of(&[Role::Admin, Role::Finance, Role::Merchandiser])
    }

    /// Whether the users and prices that it sends are believed.
    pub fn may_act_for_shoppers(self) -> bool {
        self.is_any_of(&[Role::Admin, Role::Service])
    }
}

/// The keys and signing secrets that the settings hold.
#[derive(Default)]
pub struct Secrets {
    /// The names and digests of the admin keys for all shops. The time that it takes to compare digests tells
    /// nothing of a key's length.
    keys: Vec<(String, [u8; 32])>,
    verifiers: BTreeMap<ShopId, Verifier>,
    shopify: BTreeMap<ShopId, Hmac<Sha256>>,
    pub sign_in: Option<Arc<SignIn>>,
}

impl Secrets {
    pub fn load(settings: &Settings) -> Result<Self> {
        let sign_in = settings.oidc.as_ref().map(SignIn::new).transpose()?.map(Arc::new);
        let mut secrets = Self { sign_in, ..Self::default() };
        for (name, key) in &settings.keys {
            secrets.add_key(name, key)?;
        }
        for (shop, secret) in &settings.user_token_secrets {
            let secret = secret.read_key(&format!("user_token_secrets.{shop}"))?;
            secrets.verifiers.insert(shop.clone(), Verifier::new(shop, &secret));
        }
        for (shop, secret) in &settings.shopify_secrets {
            let secret = secret.read_key(&format!("shopify_secrets.{shop}"))?;
            secrets
                .shopify
                .insert(shop.clone(), Hmac::new_from_slice(secret.as_bytes()).map_err(Error::internal)?);
        }
        Ok(secrets)
    }

    fn add_key(&mut self, name: &str, key: &Secret) -> Result<()> {
        let key = key.read_key(&format!("keys.{name}"))?;
        self.keys.push((name.into(), Sha256::digest(key).into()));
        Ok(())
    }

    fn name_of(&self, key: &[u8]) -> Option<&String> {
        let digest: [u8; 32] = Sha256::digest(key).into();
        self.keys.iter().find(|(_, known)| known[..].ct_eq(&digest).into()).map(|(name, _)| name)
    }
}

pub struct Credentials {
    secrets: Secrets,
    directory: Arc<Directory>,
    always_needs_key: bool,
}

impl Credentials {
    pub fn new(secrets: Secrets, directory: Arc<Directory>, admin_listen: SocketAddr) -> Result<Self> {
        let credentials = Self { secrets, directory, always_needs_key: false };
        if credentials.is_open() && !admin_listen.ip().is_loopback() {
            return Err(Error::invalid(format!(
                "the admin listener will not serve {admin_listen} without a key: add one to `keys`, or use 127.0.0.1"
            )));
        }
        Ok(credentials)
    }

    /// A profile role is never open, since the composers may have keys in their settings that it has not.
    /// It need not be given their secret files either, so it leaves out a key that it cannot read.
    pub fn for_profile_role(settings: &Settings, directory: Arc<Directory>) -> Self {
        let mut secrets = Secrets::default();
        for (name, key) in &settings.keys {
            if let Err(error) = secrets.add_key(name, key) {
                tracing::warn!(%error, "this role will not accept a key that it cannot read");
            }
        }
        Self { secrets, directory, always_needs_key: true }
    }

    pub fn directory(&self) -> &Directory {
        &self.directory
    }

    /// The first key closes the admin listener for good: a proxy may stand before it even on loopback. A sign-in
    /// provider closes it too.
    pub fn is_open(&self) -> bool {
        let is_guarded = !self.secrets.keys.is_empty() || self.secrets.sign_in.is_some();
        !self.always_needs_key && !is_guarded && !self.directory.has_had_keys()
    }

    /// On the storefront no key has more than the service role, so that cost and margin never pass through.
    pub fn storefront_caller(&self, headers: &HeaderMap) -> Result<(Caller, Scope)> {
        bearer(headers)
            .map_or(Ok((Caller::Public, Scope::AllShops)), |key| self.storefront_caller_with_key(key))
    }

    /// Identifies a caller by Segment's write key or GA4's API secret, which is either a key or a shop's name. A
    /// name proves nothing. `named` is the shop in the query, which only a key for all shops needs.
    pub fn analytics_caller(&self, key: &str, named: Option<&str>) -> Result<(Caller, ShopId)> {
        let as_name =
            key.parse().ok().filter(|shop| !key.trim().is_empty() && self.directory.shop(shop).is_ok());
        let unknown =
            |_| unauthenticated("the write key or API secret is neither a shop's name nor a valid key");
        let (caller, scope) = match as_name {
            Some(shop) => (Caller::Public, Scope::Shop(shop)),
            None => self.storefront_caller_with_key(key.as_bytes()).map_err(unknown)?,
        };
        let shop = match (&scope, named) {
            (Scope::Shop(own), None) => own.clone(),
            _ => named.unwrap_or_default().parse()?,
        };
        scope.check(&Scope::Shop(shop.clone())).map(|()| (caller, shop))
    }

    pub fn shopify_signer(&self, shop: &ShopId) -> Option<Hmac<Sha256>> {
        self.secrets.shopify.get(shop).cloned()
    }

    pub fn shopify_shops(&self) -> impl Iterator<Item = &ShopId> {
        self.secrets.shopify.keys()
    }

    fn storefront_caller_with_key(&self, key: &[u8]) -> Result<(Caller, Scope)> {
        let (caller, scope) = self.caller_with_key(key)?;
        Ok((
            if caller.may_act_for_shoppers() { Caller::Trusted(Role::Service) } else { Caller::Public },
            scope,
        ))
    }

    pub fn admin_caller(&self, headers: &HeaderMap) -> Result<(Caller, Scope)> {
        match bearer(headers) {
            Some(key) => match self.session(key) {
                Some(session) => Ok((Caller::Trusted(session.role), session.scope)),
                None => self.caller_with_key(key),
            },
            None if self.is_open() => Ok((Caller::Trusted(Role::Admin), Scope::AllShops)),
            None => Err(unauthenticated("the admin listener needs the header `Authorization: Bearer KEY`")),
        }
    }

    /// Returns the name of a caller's key, or of the person who has signed in, for the history of changes.
    pub fn author(&self, authorization: Option<&HeaderValue>) -> String {
        let of_key = |key| self.secrets.name_of(key).cloned().or_else(|| self.directory.key_name(key));
        let name = |key| of_key(key).or_else(|| Some(self.session(key)?.name));
        authorization.and_then(key_in).and_then(name).unwrap_or_else(|| "anonymous".into())
    }

    fn session(&self, token: &[u8]) -> Option<Session> {
        self.secrets.sign_in.as_ref()?.session(token)
    }

    fn caller_with_key(&self, key: &[u8]) -> Result<(Caller, Scope)> {
        if self.secrets.name_of(key).is_some() {
            return Ok((Caller::Trusted(Role::Admin), Scope::AllShops));
        }
        let why =
            if is_session(key) { "the session has ended" } else { "the key is unknown, revoked or expired" };
        let unknown = || unauthenticated(why);
        self.directory
            .authenticate(key)
            .map(|(role, scope)| (Caller::Trusted(role), scope))
            .ok_or_else(unknown)
    }

    /// Passes if the caller names no user, or has proof of the one it names.
    pub fn prove_user(&self, caller: Caller, shop: &ShopId, user_id: &str, token: &str) -> Result<()> {
        if caller.may_act_for_shoppers() || user_id.trim().is_empty() {
            return Ok(());
        }
        if token.is_empty() {
            return Err(unauthenticated("user_id needs proof: a user_token, or a key"));
        }
        let no_secret = || unauthenticated("the shop has no entry in user_token_secrets");
        let verifier = self.secrets.verifiers.get(shop).ok_or_else(no_secret)?;
        verifier.verify(user_id, token, Time::now()).map_err(unauthenticated)
    }
}

/// Returns the bearer key. Other schemes are ignored, because a browser sends `Basic` to a shop that is behind a
/// password.
fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    key_in(headers.get(AUTHORIZATION)?)
}

fn key_in(authorization: &HeaderValue) -> Option<&[u8]> {
    let mut words = authorization.as_bytes().splitn(2, |byte| *byte == b' ');
    words.next()?.eq_ignore_ascii_case(b"bearer").then(|| words.next().unwrap_or_default().trim_ascii())
}

fn unauthenticated(message: &str) -> Error {
    Error::new(ErrorKind::Unauthenticated, message)
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;
    use vitrine_log::{EmbeddedLog, Store};
    use vitrine_runtime::Tasks;

    use super::*;

    const ADMIN: Caller = Caller::Trusted(Role::Admin);
    const SERVICE: Caller = Caller::Trusted(Role::Service);

    fn keyed() -> Settings {
        let keys = [("ops".into(), Secret::Value("0123456789abcdef".into()))].into();
        Settings { keys, ..Settings::default() }
    }

    async fn directory() -> (TempDir, Arc<Directory>) {
        let folder = tempfile::tempdir().unwrap();
        let log = Arc::new(EmbeddedLog::open(Store::open(folder.path()).unwrap()).unwrap());
        (folder, Directory::open(&Tasks::default(), log, &BTreeMap::new()).await)
    }

    fn load(settings: &Settings, directory: &Arc<Directory>) -> Result<Credentials> {
        Credentials::new(Secrets::load(settings)?, directory.clone(), settings.admin_listen)
    }

    /// Returns the caller on the storefront, and the caller on the admin listener.
    fn callers(credentials: &Credentials, authorization: Option<&str>) -> [Option<Caller>; 2] {
        let headers =
            authorization.map(|value| (AUTHORIZATION, value.parse().unwrap())).into_iter().collect();
        [credentials.storefront_caller(&headers), credentials.admin_caller(&headers)]
            .map(|found| Some(found.ok()?.0))
    }

    #[tokio::test]
    async fn only_the_right_key_makes_a_caller_trusted() {
        let (_folder, directory) = directory().await;
        let credentials = load(&keyed(), &directory).unwrap();
        assert_eq!(callers(&credentials, Some("bearer 0123456789abcdef")), [Some(SERVICE), Some(ADMIN)]);
        for wrong in ["Bearer 0123456789abcde", "Bearer ", "Bearer"] {
            assert_eq!(callers(&credentials, Some(wrong)), [None; 2]);
        }
        for keyless in [None, Some("Basic 0123456789abcdef")] {
            assert_eq!(callers(&credentials, keyless), [Some(Caller::Public), None]);
        }
    }

    #[tokio::test]
    async fn only_admin_and_finance_see_cost_and_never_on_the_storefront() {
        let (_folder, directory) = directory().await;
        let credentials = load(&keyed(), &directory).unwrap();
        for (role, expected) in Role::ALL.into_iter().zip([true, true, false, false]) {
            let secret = directory.issue_key("key", role, Scope::AllShops).await.unwrap().secret;
            let callers = callers(&credentials, Some(&format!("Bearer {secret}")));
            assert_eq!(callers.map(|caller| caller.unwrap().sees_cost()), [false, expected]);
        }
    }

    #[tokio::test]
    async fn the_admin_listener_is_open_only_on_loopback_and_until_the_first_key() {
        let (_folder, directory) = directory().await;
        let credentials = load(&Settings::default(), &directory).unwrap();
        assert_eq!(callers(&credentials, None), [Some(Caller::Public), Some(ADMIN)]);
        assert_eq!(callers(&credentials, Some("Bearer anything")), [None; 2]);
        let exposed = Settings { admin_listen: "0.0.0.0:8081".parse().unwrap(), ..Settings::default() };
        assert!(load(&exposed, &directory).is_err());
        assert!(load(&Settings { admin_listen: exposed.admin_listen, ..keyed() }, &directory).is_ok());

        let only = directory.issue_key("only", Role::Admin, Scope::AllShops).await.unwrap();
        directory.revoke_key(&only.key.id).await.unwrap();
        for credentials in [credentials, load(&exposed, &directory).unwrap()] {
            assert_eq!(callers(&credentials, None), [Some(Caller::Public), None]);
        }
    }

    #[tokio::test]
    async fn only_a_service_names_a_user_without_proof() {
        let (_folder, directory) = directory().await;
        let credentials = load(&keyed(), &directory).unwrap();
        let proven =
            |caller, user, token| credentials.prove_user(caller, &ShopId::default(), user, token).is_ok();
        assert!(proven(SERVICE, "u1", "") && proven(Caller::Public, "", ""));
        assert!(!proven(Caller::Public, "u1", "") && !proven(Caller::Public, "u1", "1.00"));
        assert!(!proven(Caller::Trusted(Role::Merchandiser), "u1", ""));
    }
}
