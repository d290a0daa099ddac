//! Tests who owns a history: guessable ids, the browsers of an erased user, and very long histories.

mod erasure;
mod guessable;
mod long_histories;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;
use vitrine_domain::Time;

use crate::harness::{Folder, Server, Shop, catalog_csv, succeeded, vitrine};

const TOKEN_SECRET: &str = "a-secret-only-for-tests";

/// A shop with a catalogue, whose admin listener is called with a key.
struct Site {
    shop: Shop,
    /// The storefront, as the shop's own server calls it.
    with_key: Shop,
    key: String,
    _server: Server,
    folder: Folder,
}

impl Site {
    fn with_history(events: &str) -> Self {
        let folder = Folder::new();
        folder.import("catalog", &folder.write("catalog.csv", catalog_csv(80)));
        folder.import("events", &folder.write("events.csv", events));
        let key = succeeded(folder.command("keys issue ops --role admin --all-shops").output().unwrap());
        let key = key.trim().to_owned();
        let bearer = format!("Bearer {key}");
        let server = folder.serve_with(&[("VITRINE__SERVER__USER_TOKEN_SECRETS__DEFAULT", TOKEN_SECRET)]);
        let shop = Shop { admin: server.admin.with("authorization", &bearer), ..server.shop("default") };
        let with_key = Shop { storefront: server.storefront.with("authorization", &bearer), ..shop.clone() };
        Self { shop, with_key, key, _server: server, folder }
    }

    /// Sends an event as the user's browser would, with a token and no key.
    fn send_as(&self, user: &str, mut event: Value) {
        let expiry = Time::now().0 / 1_000 + 3_600;
        let mac = Hmac::<Sha256>::new_from_slice(TOKEN_SECRET.as_bytes()).unwrap();
        let signature = mac.chain_update(format!("default:{user}:{expiry}")).finalize().into_bytes();
        let token = format!("{expiry}.{}", hex::encode(signature));
        event["userId"] = user.into();
        let answer =
            self.shop.storefront.post("/v1/events", json!({ "userToken": token, "events": [event] }));
        assert_eq!(answer["accepted"], 1, "{answer}");
    }

    fn sign_in(&self, visitor: &str, user: &str) {
        self.send_as(user, json!({ "visitorId": visitor, "type": "EVENT_TYPE_SIGN_IN" }));
    }

    fn import(&self, events: &str) {
        let mut command = vitrine();
        command.args(["import", "events", "--to", &self.shop.admin.url]).env("VITRINE_KEY", &self.key);
        succeeded(command.arg(self.folder.write("more.csv", events)).output().unwrap());
    }

    fn erase(&self, who: &str) {
        self.shop.admin.call("DELETE", &format!("/v1/profile?{who}"), None);
    }
}
