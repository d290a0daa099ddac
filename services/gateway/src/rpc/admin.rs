//! Shops, keys and backups.

use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use vitrine_api::administration::Contents;
use vitrine_domain::shop::access::{DEFAULT_OVERLAP, IssuedKey, Key, Role, Scope};
use vitrine_domain::{Error, ErrorKind, Result, ShopId};
use vitrine_proto::v1 as pb;

use crate::call::Call;
use crate::convert::keys::{key, read_role, read_scope};

pub async fn list_shops(call: Call, _: pb::ListShopsRequest) -> Result<pb::ListShopsResponse> {
    let mut shops = call.backend.administration.shops().await?;
    shops.retain(|shop| call.scope.covers(&Scope::Shop(shop.clone())));
    Ok(pb::ListShopsResponse { shops: shops.iter().map(ShopId::to_string).collect() })
}

pub async fn create_shop(call: Call, request: pb::CreateShopRequest) -> Result<pb::CreateShopResponse> {
    call.backend.administration.create_shop(&named_shop(&call, &request.shop)?).await?;
    Ok(pb::CreateShopResponse {})
}

pub async fn delete_shop(call: Call, request: pb::DeleteShopRequest) -> Result<pb::DeleteShopResponse> {
    call.backend.administration.delete_shop(&named_shop(&call, &request.shop)?).await?;
    Ok(pb::DeleteShopResponse {})
}

/// A name that was left out by mistake must not stand for the default shop.
fn named_shop(call: &Call, name: &str) -> Result<ShopId> {
    call.scope.check(&Scope::AllShops)?;
    if name.is_empty() { Err(Error::invalid("shop is missing")) } else { name.parse() }
}

pub async fn list_keys(call: Call, _: pb::ListKeysRequest) -> Result<pb::ListKeysResponse> {
    Ok(pb::ListKeysResponse { keys: own_keys(&call).await?.into_iter().map(key).collect() })
}

pub async fn issue_key(call: Call, request: pb::IssueKeyRequest) -> Result<pb::IssueKeyResponse> {
    let role = read_role(request.role)?;
    let scope = read_scope(&request.shop, request.all_shops)?;
    call.scope.check(&scope)?;
    if call.backend.credentials.is_open() && (role, &scope) != (Role::Admin, &Scope::AllShops) {
        let why = "the first key closes the admin listener, so it must be an admin's for all shops";
        return Err(Error::new(ErrorKind::FailedPrecondition, why));
    }
    let IssuedKey { key: new, secret } =
        call.backend.administration.issue_key(&request.name, role, scope).await?;
    Ok(pb::IssueKeyResponse { key: Some(key(new)), secret })
}

pub async fn rotate_key(call: Call, request: pb::RotateKeyRequest) -> Result<pb::RotateKeyResponse> {
    let seconds = request.overlap.map(|overlap| u64::try_from(overlap.seconds)).transpose();
    let seconds = seconds.map_err(|_| Error::invalid("overlap cannot be negative"))?;
    let overlap = seconds.map_or(DEFAULT_OVERLAP, Duration::from_secs);
    check_own(&call, &request.id).await?;
    let IssuedKey { key: new, secret } = call.backend.administration.rotate_key(&request.id, overlap).await?;
    Ok(pb::RotateKeyResponse { key: Some(key(new)), secret })
}

pub async fn revoke_key(call: Call, request: pb::RevokeKeyRequest) -> Result<pb::RevokeKeyResponse> {
    check_own(&call, &request.id).await?;
    call.backend.administration.revoke_key(&request.id).await?;
    Ok(pb::RevokeKeyResponse {})
}

async fn own_keys(call: &Call) -> Result<Vec<Key>> {
    let mut keys = call.backend.administration.keys().await?;
    keys.retain(|key| call.scope.covers(&key.scope));
    Ok(keys)
}

async fn check_own(call: &Call, id: &str) -> Result<()> {
    own_keys(call).await?.iter().any(|key| key.id == id).then_some(()).ok_or_else(Key::unknown)
}

pub async fn back_up(
    call: Call,
    request: pb::BackUpRequest,
) -> Result<BoxStream<'static, Result<pb::BackUpResponse>>> {
    call.scope.check(&Scope::AllShops)?;
    let contents = if request.erasures_only { Contents::ErasuresOnly } else { Contents::Everything };
    let chunks = call.backend.administration.back_up(contents).await?;
    Ok(chunks.map_ok(|chunk| pb::BackUpResponse { chunk }).boxed())
}
