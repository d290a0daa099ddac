//! Signs people in to the console by OpenID Connect. No cookie is set, so no other site can act in their name.

mod provider;
mod routes;
mod session;
mod settings;

use serde_json::Value;
use vitrine_domain::shop::access::Scope;
use vitrine_domain::{Error, ErrorKind, Result, Time};
use vitrine_runtime::ReadSecret;

use self::provider::Provider;
pub use self::routes::router;
use self::session::Signer;
pub use self::session::{Session, is_session};
pub use self::settings::OidcSettings;
use self::settings::has_verified_email;

pub struct SignIn {
    settings: OidcSettings,
    client_secret: String,
    signer: Signer,
}

impl SignIn {
    /// It does not call the provider, so a server starts while that is down.
    pub fn new(settings: &OidcSettings) -> Result<Self> {
        settings.check()?;
        let client_secret = settings.client_secret.read_key("oidc.client_secret")?;
        Ok(Self { settings: settings.clone(), signer: Signer::new(settings, &client_secret), client_secret })
    }

    pub fn session(&self, token: &[u8]) -> Option<Session> {
        self.signer.verify(token, Time::now())
    }

    async fn provider(&self) -> Result<Provider<'_>> {
        Provider::discover(&self.settings, &self.client_secret).await
    }

    /// Returns the token of a new session.
    async fn finish(&self, code: String, verifier: String) -> Result<String> {
        let claims = self.provider().await?.finish(code, verifier).await?;
        let name = name_in(&claims);
        let grant = self.settings.grant_for(&claims).ok_or_else(|| {
            let claim = &self.settings.claim;
            let why =
                format!("{name} has no role in Vitrine: nothing in the claim {claim} is among oidc.grants");
            Error::new(ErrorKind::PermissionDenied, why)
        })?;
        tracing::info!(name, role = grant.role.name(), "signed in to the console");
        Ok(self.signer.sign(&Session {
            name: name.into(),
            role: grant.role,
            scope: grant.shop.clone().map_or(Scope::AllShops, Scope::Shop),
            expires_at: Time::now() + self.settings.session,
        }))
    }
}

impl OidcSettings {
    /// Fails unless the provider's metadata and keys can be read.
    pub async fn check_provider(&self) -> Result<()> {
        SignIn::new(self)?.provider().await.map(drop)
    }
}

/// Returns the name that the history of changes shows.
fn name_in(claims: &Value) -> &str {
    let email = claims["email"].as_str().filter(|_| has_verified_email(claims));
    email.or(claims["preferred_username"].as_str()).or(claims["sub"].as_str()).unwrap_or_default()
}
