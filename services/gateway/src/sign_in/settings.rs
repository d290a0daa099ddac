//! The settings under `[server.oidc]`, and the role that they give a person.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use vitrine_domain::shop::access::Role;
use vitrine_domain::time::{DAY, HOUR};
use vitrine_domain::{Error, Result, ShopId};
use vitrine_fetch::{Url, check_encrypted};
use vitrine_runtime::Secret;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OidcSettings {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Secret,
    /// The console's address, to which the provider sends people back.
    pub redirect_url: String,
    /// These are asked for besides `openid`.
    #[serde(default = "default_scopes")]
    pub scopes: Vec<String>,
    /// The name of the claim that decides the role, or a JSON pointer to it.
    #[serde(default = "default_claim")]
    pub claim: String,
    /// The first that matches decides.
    pub grants: Vec<Grant>,
    #[serde(default = "default_session", with = "humantime_serde")]
    pub session: Duration,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub value: String,
    #[serde(deserialize_with = "role_by_name")]
    pub role: Role,
    /// Without it, the grant is for all shops.
    pub shop: Option<ShopId>,
}

fn default_scopes() -> Vec<String> {
    vec!["email".into(), "profile".into()]
}

fn default_claim() -> String {
    "groups".into()
}

fn default_session() -> Duration {
    8 * HOUR
}

fn role_by_name<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Role, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

impl OidcSettings {
    pub(super) fn check(&self) -> Result<()> {
        for (setting, url) in [("issuer", &self.issuer), ("redirect_url", &self.redirect_url)] {
            let is_safe = |url: Url| url.scheme().starts_with("http") && check_encrypted(&url).is_ok();
            if !url.parse().is_ok_and(is_safe) {
                return Err(Error::invalid(format!(
                    "oidc.{setting} must be an https URL, or one on loopback"
                )));
            }
        }
        if self.grants.is_empty() {
            return Err(Error::invalid("oidc.grants is empty, so nobody could sign in"));
        }
        if self.session.is_zero() || self.session > 7 * DAY {
            return Err(Error::invalid("oidc.session must be more than 0, and at most 7 days"));
        }
        Ok(())
    }

    pub(super) fn claim_in<'a>(&self, claims: &'a Value) -> Option<&'a Value> {
        if self.claim.starts_with('/') { claims.pointer(&self.claim) } else { claims.get(&self.claim) }
    }

    /// The claim is one value or a list. An e-mail address that the provider has not verified grants nothing.
    pub(super) fn grant_for(&self, claims: &Value) -> Option<&Grant> {
        let is_unproven = self.claim.trim_start_matches('/') == "email" && !has_verified_email(claims);
        let claim = self.claim_in(claims).filter(|_| !is_unproven)?;
        let values = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
        self.grants.iter().find(|grant| values.iter().any(|value| *value == grant.value))
    }
}

pub(super) fn has_verified_email(claims: &Value) -> bool {
    claims["email_verified"] == true || claims["email_verified"] == "true"
}

#[cfg(test)]
pub(super) mod tests {
    use serde_json::json;

    use super::*;

    pub fn sample() -> OidcSettings {
        serde_json::from_value(json!({
            "issuer": "https://login.example",
            "client_id": "vitrine",
            "client_secret": "a-secret-only-for-tests",
            "redirect_url": "https://console.example/",
            "grants": [{"value": "ops", "role": "admin"}, {"value": "buyers", "role": "merchandiser", "shop": "uk"}],
        }))
        .unwrap()
    }

    fn role(claim: &str, claims: Value) -> Option<Role> {
        OidcSettings { claim: claim.into(), ..sample() }.grant_for(&claims).map(|grant| grant.role)
    }

    #[test]
    fn the_first_grant_that_the_claim_holds_decides() {
        assert_eq!(role("groups", json!({"groups": ["buyers", "ops"]})), Some(Role::Admin));
        assert_eq!(role("groups", json!({"groups": "buyers"})), Some(Role::Merchandiser));
        assert_eq!(role("/realm/roles", json!({"realm": {"roles": ["ops"]}})), Some(Role::Admin));
        assert_eq!(
            role("https://a.example/roles", json!({"https://a.example/roles": ["ops"]})),
            Some(Role::Admin)
        );
        for claims in [json!({}), json!({"groups": ["Ops", "ops2", 1]}), json!({"roles": ["ops"]})] {
            assert_eq!(role("groups", claims), None);
        }
    }

    #[test]
    fn an_email_address_counts_only_if_it_is_verified() {
        assert_eq!(role("email", json!({"email": "ops"})), None);
        assert_eq!(role("email", json!({"email": "ops", "email_verified": true})), Some(Role::Admin));
    }

    #[test]
    fn settings_that_would_expose_a_secret_or_admit_nobody_are_refused() {
        assert!(sample().check().is_ok());
        for (wrong, named) in [
            (OidcSettings { issuer: "http://login.example".into(), ..sample() }, "issuer"),
            (OidcSettings { redirect_url: "console.example:8081".into(), ..sample() }, "redirect_url"),
            (OidcSettings { grants: Vec::new(), ..sample() }, "grants"),
            (OidcSettings { session: 8 * DAY, ..sample() }, "session"),
        ] {
            assert!(wrong.check().unwrap_err().message.contains(named), "{named}");
        }
    }
}
