//! A user token is a shop's signed statement, valid for a while, that a browser belongs to one of its users.
//!
//! A token is `EXPIRY.SIGNATURE`, where the signature is the hexadecimal HMAC-SHA256 of
//! `SHOP:USER_ID:EXPIRY`. Neither a shop nor an expiry can hold a colon, so no two users share
//! that text.

use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use vitrine_domain::time::days;
use vitrine_domain::{ShopId, Time, limits};

/// Without this bound, an expiry written in milliseconds would make a token that lasts for ever.
const MAX_LIFETIME: Duration = days(31);

pub struct Verifier(Hmac<Sha256>);

impl Verifier {
    pub fn new(shop: &ShopId, secret: &str) -> Self {
        let mac = Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
        Self(Mac::chain_update(mac, format!("{shop}:")))
    }

    pub fn verify(&self, user_id: &str, token: &str, now: Time) -> Result<(), &'static str> {
        const MALFORMED: &str = "user_token is not of the form EXPIRY.SIGNATURE";
        // One token is checked against each event of a batch, so a padded one must fail at once.
        if token.len() > limits::ID_BYTES {
            return Err(MALFORMED);
        }
        let (expiry, signature) = token.split_once('.').ok_or(MALFORMED)?;
        let expires = Time(expiry.parse::<i64>().map_err(|_| MALFORMED)?.saturating_mul(1_000));
        let mut digest = [0; 32];
        hex::decode_to_slice(signature, &mut digest).map_err(|_| MALFORMED)?;
        let mac = self.0.clone().chain_update(user_id).chain_update(":").chain_update(expiry);
        mac.verify_slice(&digest).map_err(|_| "user_token was not signed for this shop and user_id")?;
        if expires <= now {
            return Err("user_token has expired");
        }
        if expires > now + MAX_LIFETIME {
            return Err("user_token expires more than 31 days from now; its expiry is in Unix seconds");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: &str = "0123456789abcdef";
    /// The signature comes from `printf default:u1:1800000000 | openssl dgst -sha256 -hmac 0123456789abcdef`.
    const TOKEN: &str = "1800000000.41ad75435a8900e1736abd219500767cfa776951f14c643dc0f730069239d9c2";
    const EXPIRY: Time = Time(1_800_000_000_000);

    fn verify(shop: &str, user_id: &str, token: &str, now: Time) -> Result<(), &'static str> {
        Verifier::new(&shop.parse().unwrap(), SECRET).verify(user_id, token, now)
    }

    #[test]
    fn a_token_holds_only_for_its_shop_user_and_expiry() {
        let now = EXPIRY - days(1);
        assert_eq!(verify("default", "u1", TOKEN, now), Ok(()));
        let extended = TOKEN.replacen("1800000000", "1800000001", 1);
        for (shop, user, token) in
            [("other", "u1", TOKEN), ("default", "u2", TOKEN), ("default", "u1", &extended)]
        {
            assert!(verify(shop, user, token, now).unwrap_err().contains("not signed"));
        }
    }

    #[test]
    fn a_token_is_neither_expired_nor_everlasting() {
        assert!(verify("default", "u1", TOKEN, EXPIRY).unwrap_err().contains("has expired"));
        assert!(verify("default", "u1", TOKEN, EXPIRY - days(32)).unwrap_err().contains("31 days"));
    }

    #[test]
    fn a_malformed_token_is_refused() {
        for token in ["", ".", "1800000000", "1800000000.", &TOKEN[..TOKEN.len() - 2], &TOKEN[10..]] {
            assert!(verify("default", "u1", token, EXPIRY - days(1)).unwrap_err().contains("form"));
        }
    }
}
