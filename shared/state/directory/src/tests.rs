use std::time::Duration;

use vitrine_domain::ErrorKind;
use vitrine_domain::shop::access::{Role, Scope};
use vitrine_domain::time::HOUR;
use vitrine_log::{EmbeddedLog, Scan, Store};

use super::*;

pub fn new_log() -> (tempfile::TempDir, Arc<dyn Log>) {
    let folder = tempfile::tempdir().unwrap();
    let log = EmbeddedLog::open(Store::open(folder.path()).unwrap()).unwrap();
    (folder, Arc::new(log))
}

pub async fn replica(log: &Arc<dyn Log>) -> Arc<Directory> {
    Directory::open(&Tasks::default(), log.clone(), &BTreeMap::new()).await
}

#[tokio::test]
async fn keys_reach_every_replica_and_only_their_hashes_the_log() {
    let (_folder, log) = new_log();
    let issuer = replica(&log).await;
    let other = replica(&log).await;
    assert!(!other.has_had_keys());
    let issued = issuer.issue_key("books", Role::Finance, Scope::AllShops).await.unwrap();

    other.catch_up().await.unwrap();
    assert_eq!(other.authenticate(issued.secret.as_bytes()), Some((Role::Finance, Scope::AllShops)));
    let random_part = issued.secret.rsplit('_').next().unwrap();
    let entries = Scan::whole(log.as_ref(), Topic::Settings).await.unwrap().next().await.unwrap().unwrap();
    let stored: String = entries.iter().map(|entry| String::from_utf8_lossy(&entry.payload)).collect();
    assert!(stored.contains("books") && !stored.contains(random_part));
    assert!(!format!("{issued:?}").contains(random_part));

    other.revoke_key(&issued.key.id).await.unwrap();
    issuer.catch_up().await.unwrap();
    for directory in [issuer, replica(&log).await] {
        assert_eq!(directory.authenticate(issued.secret.as_bytes()), None);
        assert!(directory.has_had_keys());
    }
}

#[tokio::test]
async fn a_rotated_key_lasts_for_its_shortest_overlap() {
    let (_folder, log) = new_log();
    let directory = replica(&log).await;
    let works = |secret: &String| directory.authenticate(secret.as_bytes()).is_some();
    let old = directory.issue_key("site", Role::Service, Scope::AllShops).await.unwrap();
    let new = directory.rotate_key(&old.key.id, HOUR).await.unwrap();
    assert!(works(&old.secret) && works(&new.secret));

    directory.rotate_key(&old.key.id, HOUR * 48).await.unwrap();
    let expiries: Vec<_> = directory.keys().await.unwrap().iter().filter_map(|key| key.expires_at).collect();
    assert!(matches!(expiries[..], [expiry] if expiry <= vitrine_domain::Time::now() + HOUR));
    directory.rotate_key(&old.key.id, Duration::ZERO).await.unwrap();
    assert!(!works(&old.secret) && works(&new.secret));
}

#[tokio::test]
async fn a_name_is_blocked_until_its_deletion_finishes_and_then_names_another_shop() {
    let (_folder, log) = new_log();
    let directory = replica(&log).await;
    let shop: ShopId = "uk".parse().unwrap();
    directory.create_if_new(&shop).await.unwrap();
    let key = directory.issue_key("uk", Role::Admin, Scope::Shop(shop.clone())).await.unwrap();
    let guest = directory.guest_key(&shop, "1");

    let generation = directory.begin_deletion(&shop).await.unwrap();
    assert_eq!(directory.create_if_new(&shop).await.unwrap_err().kind, ErrorKind::FailedPrecondition);
    assert_eq!(replica(&log).await.begin_deletion(&shop).await, Ok(generation));
    directory.finish_deletion(&shop, generation).await.unwrap();
    assert_eq!(directory.shops(), [ShopId::default()]);

    directory.create_if_new(&shop).await.unwrap();
    assert_eq!(directory.authenticate(key.secret.as_bytes()), None);
    assert_ne!(directory.guest_key(&shop, "1"), guest);
}

#[tokio::test]
async fn nothing_starts_on_half_a_restore() {
    let (_folder, log) = new_log();
    restore::begin(log.as_ref(), 7).await.unwrap();
    assert_eq!(restore::unfinished(log.as_ref()).await, Ok(Some(7)));
    assert!(tokio::time::timeout(Duration::from_millis(200), replica(&log)).await.is_err());

    restore::finish(log.as_ref(), &["uk".parse().unwrap()]).await.unwrap();
    assert_eq!(restore::unfinished(log.as_ref()).await, Ok(None));
    assert_eq!(replica(&log).await.shops().len(), 2);
}
