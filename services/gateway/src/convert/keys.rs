//! Keys and roles.

use vitrine_domain::shop::access::{Key, Role, Scope};
use vitrine_domain::{Error, Result};
use vitrine_proto::v1 as pb;

use super::{read_time, timestamp};

pub fn role(role: Role) -> i32 {
    i32::from(match role {
        Role::Admin => pb::Role::Admin,
        Role::Finance => pb::Role::Finance,
        Role::Merchandiser => pb::Role::Merchandiser,
        Role::Service => pb::Role::Service,
    })
}

pub fn read_role(number: i32) -> Result<Role> {
    let known = Role::ALL.into_iter().find(|known| role(*known) == number);
    known.ok_or_else(|| Error::invalid("role is ROLE_ADMIN, ROLE_FINANCE, ROLE_MERCHANDISER or ROLE_SERVICE"))
}

/// Returns the fields `shop` and `all_shops`.
pub fn scope(scope: &Scope) -> (String, bool) {
    match scope {
        Scope::AllShops => (String::new(), true),
        Scope::Shop(shop) => (shop.to_string(), false),
    }
}

pub fn read_scope(shop: &str, all_shops: bool) -> Result<Scope> {
    match (shop, all_shops) {
        ("", true) => Ok(Scope::AllShops),
        (_, true) => Err(Error::invalid("give shop or all_shops, not both")),
        (shop, false) => shop.parse().map(Scope::Shop),
    }
}

pub fn key(key: Key) -> pb::Key {
    let (shop, all_shops) = scope(&key.scope);
    pb::Key {
        id: key.id,
        name: key.name,
        role: role(key.role),
        shop,
        all_shops,
        create_time: Some(timestamp(key.created_at)),
        expire_time: key.expires_at.map(timestamp),
    }
}

pub fn read_key(key: pb::Key) -> Result<Key> {
    Ok(Key {
        role: read_role(key.role)?,
        scope: read_scope(&key.shop, key.all_shops)?,
        created_at: read_time("create_time", key.create_time)?.unwrap_or_default(),
        expires_at: read_time("expire_time", key.expire_time)?,
        id: key.id,
        name: key.name,
    })
}
