//! A session is a signed statement of who has signed in, which the console presents in place of a key.
//!
//! Nothing is stored, so any replica can check one. It is `session.PAYLOAD.SIGNATURE`, in URL-safe base64.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::Sha256;
use vitrine_domain::Time;
use vitrine_domain::shop::access::{Role, Scope};

use super::settings::OidcSettings;

const PREFIX: &str = "session.";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub name: String,
    pub role: Role,
    pub scope: Scope,
    pub expires_at: Time,
}

pub struct Signer(Hmac<Sha256>);

impl Signer {
    /// The signature also covers what decides a role, so that a change to any of it ends every session.
    pub fn new(settings: &OidcSettings, client_secret: &str) -> Self {
        let OidcSettings { issuer, client_id, redirect_url, claim, grants, .. } = settings;
        let grants = Vec::from_iter(grants.iter().map(|grant| (&grant.value, grant.role, &grant.shop)));
        let mac = Hmac::new_from_slice(client_secret.as_bytes()).expect("HMAC takes a key of any length");
        Self(Mac::chain_update(mac, json!([issuer, client_id, redirect_url, claim, grants]).to_string()))
    }

    pub fn sign(&self, session: &Session) -> String {
        let payload = BASE64.encode(json!(session).to_string());
        let signature = self.0.clone().chain_update(&payload).finalize().into_bytes();
        format!("{PREFIX}{payload}.{}", BASE64.encode(signature))
    }

    pub fn verify(&self, token: &[u8], now: Time) -> Option<Session> {
        let (payload, signature) = str::from_utf8(token).ok()?.strip_prefix(PREFIX)?.split_once('.')?;
        self.0.clone().chain_update(payload).verify_slice(&BASE64.decode(signature).ok()?).ok()?;
        let session: Session = serde_json::from_slice(&BASE64.decode(payload).ok()?).ok()?;
        (now < session.expires_at).then_some(session)
    }
}

pub fn is_session(token: &[u8]) -> bool {
    token.starts_with(PREFIX.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sign_in::settings::tests::sample;

    fn session(role: Role) -> Session {
        Session { name: "buyer@shop.example".into(), role, scope: Scope::AllShops, expires_at: Time(1_000) }
    }

    #[test]
    fn a_session_holds_until_it_expires_or_the_settings_change() {
        let signer = Signer::new(&sample(), "secret");
        let token = signer.sign(&session(Role::Finance));
        assert_eq!(signer.verify(token.as_bytes(), Time(999)), Some(session(Role::Finance)));
        assert_eq!(signer.verify(token.as_bytes(), Time(1_000)), None);
        let mut fewer = sample();
        fewer.grants.pop();
        for other in [Signer::new(&sample(), "another"), Signer::new(&fewer, "secret")] {
            assert_eq!(other.verify(token.as_bytes(), Time(0)), None);
        }
    }

    #[test]
    fn a_signature_is_good_for_no_other_session() {
        let signer = Signer::new(&sample(), "secret");
        let [admin, finance] = [Role::Admin, Role::Finance].map(|role| signer.sign(&session(role)));
        let statement = admin.rsplit_once('.').unwrap().0;
        for signature in [finance.rsplit_once('.').unwrap().1, ""] {
            assert_eq!(signer.verify(format!("{statement}.{signature}").as_bytes(), Time(0)), None);
        }
    }
}
