//! Attribution tokens: proof that Vitrine showed a listing, sealed with AES-256-GCM.
//!
//! A token holds the second in which it was made, a random nonce and the sealed claim. Each shop has a
//! different key for each second, which binds a token to both, and keeps random nonces far from a collision.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use vitrine_domain::engagement::experiment::Assignment;
use vitrine_domain::engagement::{Context, Showing, TOKEN_LIFE};
use vitrine_domain::time::DAY;
use vitrine_domain::{Result, ShopId, Time, format};

use crate::Directory;
use crate::state::{Change, RootKey, Rotation};

const LONGEST_TOKEN: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    Invalid,
    Expired,
    Preview,
}

/// Seals the tokens of one response.
pub struct Sealer {
    key: LessSafeKey,
    second: u32,
    preview: bool,
    assignment: Option<Assignment>,
}

pub struct Opener {
    shop: ShopId,
    roots: [Option<RootKey>; 2],
    now: Time,
}

impl Directory {
    /// Returns a sealer for one response, or `None` for a shop that does not record engagement.
    pub fn sealer(&self, shop: &ShopId, preview: bool, now: Time) -> Result<Option<Sealer>> {
        let sealer = || Sealer::new(&self.attribution_root(shop), shop, preview, now);
        Ok(self.shop(shop)?.record_engagement.then(sealer))
    }

    pub fn opener(&self, shop: &ShopId, now: Time) -> Opener {
        let recent = self.rotation(shop).filter(|rotation| now.since(rotation.at) <= TOKEN_LIFE);
        let roots = [Some(self.attribution_root(shop)), recent.map(|rotation| rotation.previous)];
        Opener { shop: shop.clone(), roots, now }
    }

    pub async fn rotate_attribution_key(&self, shop: &ShopId, now: Time) -> Result<()> {
        self.catch_up().await?;
        self.shop(shop)?;
        let rotation = Rotation { root: rand::random(), previous: self.attribution_root(shop), at: now };
        self.write([Change::AttributionKey { shop: shop.clone(), rotation }]).await
    }

    fn rotation(&self, shop: &ShopId) -> Option<Rotation> {
        self.replica.state.load().attribution_keys.get(shop).copied()
    }

    fn attribution_root(&self, shop: &ShopId) -> RootKey {
        let first = || *blake3::keyed_hash(&self.secret, b"attribution").as_bytes();
        self.rotation(shop).map_or_else(first, |rotation| rotation.root)
    }
}

fn key(root: &RootKey, shop: &ShopId, second: u32) -> LessSafeKey {
    let bytes = blake3::keyed_hash(root, &[&second.to_le_bytes(), shop.as_str().as_bytes()].concat());
    LessSafeKey::new(UnboundKey::new(&AES_256_GCM, bytes.as_bytes()).expect("a BLAKE3 hash has 256 bits"))
}

impl Sealer {
    fn new(root: &RootKey, shop: &ShopId, preview: bool, now: Time) -> Self {
        let second = now.since(Time(0)).as_secs() as u32;
        Self { key: key(root, shop, second), second, preview, assignment: None }
    }

    /// Makes the tokens name the experiment arm that the page was composed for.
    pub fn in_arm(self, assignment: Option<Assignment>) -> Self {
        Self { assignment, ..self }
    }

    /// Makes a token. `row` is the carousel's index on the home page, from 0.
    pub fn seal(&self, context: &Context, row: Option<u8>) -> String {
        let nonce: [u8; NONCE_LEN] = rand::random();
        let mut claim = format::encode(&(context, row, self.preview, self.assignment));
        self.key
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut claim)
            .expect("a claim is far below AES-GCM's limit");
        URL_SAFE_NO_PAD.encode([&self.second.to_le_bytes()[..], &nonce, &claim].concat())
    }
}

impl Opener {
    pub fn open(&self, token: &str) -> Result<Showing, Rejection> {
        match self.unseal(token).ok_or(Rejection::Invalid)? {
            (_, true, _) => Err(Rejection::Preview),
            (showing, _, made) if self.now.since(made) > showing.context.token_life() => {
                Err(Rejection::Expired)
            }
            (showing, ..) => Ok(showing),
        }
    }

    /// Opens a token that has waited in a cart, which it may do for as long as an add to cart is credited.
    pub fn open_at_checkout(&self, token: &str, ordered_at: Time) -> Option<Showing> {
        let (showing, is_preview, made) = self.unseal(token)?;
        (!is_preview && ordered_at.since(made) <= showing.context.token_life() + DAY).then_some(showing)
    }

    /// Decrypts a token. Returns its claim, whether it came from a preview, and when it was made.
    fn unseal(&self, token: &str) -> Option<(Showing, bool, Time)> {
        let bytes = URL_SAFE_NO_PAD.decode(Some(token).filter(|token| token.len() <= LONGEST_TOKEN)?).ok()?;
        let (second, rest) = bytes.split_first_chunk()?;
        let second = u32::from_le_bytes(*second);
        let (nonce, sealed) = rest.split_first_chunk()?;
        let (context, row, preview, assignment) = self.roots.iter().flatten().find_map(|root| {
            let nonce = Nonce::assume_unique_for_key(*nonce);
            let mut claim = sealed.to_vec();
            format::decode(key(root, &self.shop, second).open_in_place(nonce, Aad::empty(), &mut claim).ok()?)
                .ok()
        })?;
        let showing = Showing { id: u64::from_le_bytes(*nonce.first_chunk()?), context, row, assignment };
        Some((showing, preview, Time(i64::from(second) * 1_000)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::sync::Arc;

    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};
    use vitrine_domain::time::MINUTE;
    use vitrine_log::{EmbeddedLog, Store};
    use vitrine_runtime::Tasks;

    use super::*;

    const NOW: Time = Time(1_800_000_000_000);

    #[test]
    fn a_token_holds_for_its_shop_for_30_minutes_and_only_unchanged() {
        let shop = ShopId::default();
        let context = Context::of_listing(&"long ".repeat(50), "");
        let seal = |preview| Sealer::new(&[1; 32], &shop, preview, NOW).seal(&context, Some(2));
        let open = |token: &str, shop: &str, minutes| {
            let shop = shop.parse().unwrap();
            let now = NOW + MINUTE * minutes;
            Opener { shop, roots: [Some([1; 32]), None], now }.open(token)
        };
        let token = seal(false);
        let showing = open(&token, "default", 30).unwrap();
        assert_eq!((&showing.context, showing.row), (&context, Some(2)));
        assert_ne!(open(&seal(false), "default", 0).unwrap().id, showing.id);
        assert_eq!(open(&token, "default", 31), Err(Rejection::Expired));
        assert_eq!(open(&token, "other", 0), Err(Rejection::Invalid));
        assert_eq!(open(&seal(true), "default", 500), Err(Rejection::Preview));
        for place in 0..token.len() {
            let other = if &token[place..=place] == "A" { "B" } else { "A" };
            for changed in [[&token[..place], other, &token[place + 1..]].concat(), token[..place].into()] {
                assert_eq!(open(&changed, "default", 0), Err(Rejection::Invalid));
            }
        }
    }

    #[test]
    fn a_campaigns_token_holds_for_14_days() {
        let shop = ShopId::default();
        let token = Sealer::new(&[1; 32], &shop, false, NOW).seal(&Context::Campaign("spring".into()), None);
        let open =
            |now| Opener { shop: shop.clone(), roots: [Some([1; 32]), None], now }.open(&token).map(drop);
        assert_eq!([NOW + DAY * 14, NOW + DAY * 14 + MINUTE].map(open), [Ok(()), Err(Rejection::Expired)]);
    }

    #[test]
    fn random_bytes_of_any_length_are_no_token() {
        let opener = Opener { shop: ShopId::default(), roots: [Some([1; 32]), Some([2; 32])], now: NOW };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for length in 0..=LONGEST_TOKEN {
            let bytes: Vec<u8> = (0..length).map(|_| rng.random()).collect();
            for token in [URL_SAFE_NO_PAD.encode(&bytes), String::from_utf8_lossy(&bytes).into()] {
                assert_eq!(opener.open(&token), Err(Rejection::Invalid));
            }
        }
    }

    #[tokio::test]
    async fn a_rotation_reaches_every_replica_and_retires_the_old_key_after_its_tokens() {
        let folder = tempfile::tempdir().unwrap();
        let tasks = Tasks::default();
        let shop = ShopId::default();
        let log = Arc::new(EmbeddedLog::open(Store::open(folder.path()).unwrap()).unwrap());
        let first = Directory::open(&tasks, log.clone(), &BTreeMap::new()).await;
        let second = Directory::open(&tasks, log, &BTreeMap::new()).await;
        let later = NOW + MINUTE * 31;
        let seal = |time| first.sealer(&shop, false, time).unwrap().unwrap().seal(&Context::All, None);
        let old = seal(NOW);
        let forged_with_the_old_key = seal(later);

        first.rotate_attribution_key(&shop, NOW).await.unwrap();
        second.catch_up().await.unwrap();

        assert!(second.opener(&shop, NOW).open(&old).is_ok());
        assert!(second.opener(&shop, later).open(&seal(later)).is_ok());
        assert_eq!(second.opener(&shop, later).open(&forged_with_the_old_key), Err(Rejection::Invalid));
    }
}
