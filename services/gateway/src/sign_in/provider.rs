//! OpenID Connect's authorization code flow, with PKCE.

use std::error::Error as StdError;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim, CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, TokenResponse,
    UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use vitrine_domain::{Error, ErrorKind, Result};

use super::settings::OidcSettings;

const READ_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 1 << 20;

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// A sign-in that has begun. The browser's tab keeps it, so any replica can finish it.
#[derive(Serialize)]
pub struct Attempt {
    url: String,
    state: String,
    verifier: String,
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    all: Map<String, Value>,
}

impl AdditionalClaims for OtherClaims {}

pub struct Provider<'a> {
    settings: &'a OidcSettings,
    client: Client,
    http: reqwest::Client,
}

impl<'a> Provider<'a> {
    /// Reads the provider's addresses and keys. Sign-ins are rare, so each step does it anew and no key is stale.
    pub async fn discover(settings: &'a OidcSettings, client_secret: &str) -> Result<Self> {
        let http = vitrine_fetch::client(READ_TIMEOUT).map_err(unusable)?;
        let issuer = IssuerUrl::new(settings.issuer.clone()).map_err(Error::invalid)?;
        let send = |request| send(http.clone(), request);
        let metadata = CoreProviderMetadata::discover_async(issuer, &send).await.map_err(unusable)?;
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic =
            methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let id = ClientId::new(settings.client_id.clone());
        let client =
            CoreClient::from_provider_metadata(metadata, id, Some(ClientSecret::new(client_secret.into())))
                .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
                .set_redirect_uri(RedirectUrl::new(settings.redirect_url.clone()).map_err(Error::invalid)?);
        Ok(Self { settings, client, http })
    }

    pub fn begin(&self) -> Attempt {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let verifier = verifier.into_secret();
        let nonce = nonce_of(&verifier);
        let (url, state, _) = (self.client)
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, || nonce)
            .add_scopes(self.settings.scopes.iter().cloned().map(Scope::new))
            .set_pkce_challenge(challenge)
            .url();
        Attempt { url: url.into(), state: state.into_secret(), verifier }
    }

    /// Trades the code for the person's claims.
    pub async fn finish(&self, code: String, verifier: String) -> Result<Value> {
        let send = |request| send(self.http.clone(), request);
        let nonce = nonce_of(&verifier);
        let exchange = self.client.exchange_code(AuthorizationCode::new(code)).map_err(unusable)?;
        let tokens = exchange.set_pkce_verifier(PkceCodeVerifier::new(verifier)).request_async(&send).await;
        let tokens = tokens.map_err(|error| match error {
            RequestTokenError::ServerResponse(refusal) => {
                refused(format!("the provider refused the sign-in: {refusal}"))
            }
            other => unusable(other),
        })?;
        let id_token = tokens.id_token().ok_or_else(|| refused("the provider gave no ID token".into()))?;
        let verified = (id_token.claims(&self.client.id_token_verifier(), &nonce))
            .map_err(|error| refused(format!("the provider's ID token is not valid: {error}")))?;
        // The library's type has only the standard claims, so the others are read from the token that it has verified.
        let claims =
            payload(&id_token.to_string()).ok_or_else(|| refused("the ID token cannot be read".into()))?;
        let user_info =
            self.client.user_info(tokens.access_token().clone(), Some(verified.subject().clone()));
        let (None, Ok(user_info)) = (self.settings.claim_in(&claims), user_info) else { return Ok(claims) };
        let more: UserInfoClaims<OtherClaims, CoreGenderClaim> =
            user_info.request_async(&send).await.map_err(unusable)?;
        let members = [claims, json!(more)].into_iter().filter_map(|it| it.as_object().cloned());
        Ok(Value::Object(members.flatten().collect()))
    }
}

/// Ties the ID token to the tab that holds the verifier, even at a provider that ignores PKCE.
fn nonce_of(verifier: &str) -> Nonce {
    Nonce::new(BASE64.encode(Sha256::digest(format!("nonce:{verifier}"))))
}

fn payload(token: &str) -> Option<Value> {
    serde_json::from_slice(&BASE64.decode(token.split('.').nth(1)?).ok()?).ok()
}

async fn send(http: reqwest::Client, request: HttpRequest) -> Result<HttpResponse> {
    let failed = |error: reqwest::Error| Error::unavailable(with_causes(&error));
    let request = reqwest::Request::try_from(request).map_err(failed)?;
    vitrine_fetch::check_encrypted(request.url())?;
    let mut response = http.execute(request).await.map_err(failed)?;
    let mut answer = HttpResponse::default();
    *answer.status_mut() = response.status();
    *answer.headers_mut() = response.headers().clone();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        answer.body_mut().extend(chunk);
        if answer.body().len() > MAX_ANSWER_BYTES {
            return Err(Error::unavailable("its answer is too large"));
        }
    }
    Ok(answer)
}

fn with_causes(error: &dyn StdError) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {}", with_causes(cause)))
}

fn unusable(error: impl StdError) -> Error {
    Error::unavailable(format!("the sign-in provider cannot be used: {}", with_causes(&error)))
}

fn refused(why: String) -> Error {
    Error::new(ErrorKind::Unauthenticated, why)
}
