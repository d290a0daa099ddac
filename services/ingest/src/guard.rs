//! Keeping bots and floods out of the log.

use std::num::NonZeroU32;

use governor::{DefaultKeyedRateLimiter, Quota};
use vitrine_api::ingest::UserAgent;
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::{Error, Result, ShopperKey};

const BURST: NonZeroU32 = NonZeroU32::new(1_000).unwrap();
const PER_SECOND: NonZeroU32 = NonZeroU32::new(20).unwrap();

pub struct Guard {
    shoppers: DefaultKeyedRateLimiter<ShopperKey>,
}

/// Counts an event as dropped.
pub fn dropped(reason: &'static str, error: Error) -> Error {
    metrics::counter!("vitrine_events_dropped_total", "reason" => reason).increment(1);
    error
}

impl Guard {
    pub fn new() -> Self {
        Self { shoppers: DefaultKeyedRateLimiter::keyed(Quota::per_second(PER_SECOND).allow_burst(BURST)) }
    }

    pub fn admit(&self, origin: Origin, is_bot: bool, shopper: ShopperKey) -> Result<()> {
        if is_bot {
            return Err(dropped("bot", Error::invalid("the user agent is a bot's")));
        }
        if origin == Origin::Public && self.shoppers.check_key(&shopper).is_err() {
            let why = format!(
                "this shopper is past the limit of {PER_SECOND} events a second, in bursts of {BURST}"
            );
            return Err(dropped("rate_limited", Error::invalid(why)));
        }
        Ok(())
    }

    pub fn forget_idle(&self) {
        self.shoppers.retain_recent();
        self.shoppers.shrink_to_fit();
    }
}

/// A caller that does not claim to be a browser is the shop's own server, whatever its library.
/// Forwarded libraries are the shop's apps.
pub fn is_bot(user_agent: &UserAgent) -> bool {
    match user_agent {
        UserAgent::Caller(agent) => agent.starts_with("Mozilla/") && is_crawler(agent),
        UserAgent::Forwarded(agent) => is_crawler(agent),
        UserAgent::Unknown => false,
    }
}

pub fn is_crawler(agent: &str) -> bool {
    iscrawl::crawler_info(agent).is_some_and(|known| !known.tags.iter().any(|tag| tag == "http-library"))
}

/// Builds the matchers of bots now. Otherwise the first events wait for them, and may reach the log out of order.
pub fn prepare_bot_list() {
    is_crawler("Mozilla/5.0");
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOGLEBOT: &str = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";

    #[test]
    fn crawlers_are_bots_and_server_libraries_are_not() {
        assert!(is_bot(&UserAgent::Caller(GOOGLEBOT.into())));
        assert!(is_bot(&UserAgent::Forwarded("facebookexternalhit/1.1".into())));
        for library in ["curl/8.5.0", "python-requests/2.32", "grpc-go/1.64.0", "Go-http-client/2.0"] {
            assert!(!is_bot(&UserAgent::Caller(library.into())), "{library}");
        }
    }

    #[test]
    fn unusual_browsers_and_apps_are_shoppers() {
        let agents = [
            "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
            "Mozilla/5.0 (Linux; Android 11; CUBOT KingKong 5 Pro) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Mobile Safari/537.36",
            "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 Instagram 337.0.3.23.54",
            "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 [FBAN/FBIOS;FBAV/470.0]",
            "OurShop/4.2 CFNetwork/1494.0.7 Darwin/23.4.0",
            "Dalvik/2.1.0 (Linux; U; Android 14; Pixel 8 Build/AP2A.240605.024)",
            "okhttp/4.12.0",
        ];
        let judged: Vec<_> =
            agents.into_iter().filter(|agent| is_bot(&UserAgent::Forwarded((*agent).into()))).collect();
        assert_eq!(judged, [""; 0]);
    }

    #[test]
    fn a_flood_is_limited_for_its_own_shopper_only() {
        let guard = Guard::new();
        let admit = |shopper| guard.admit(Origin::Public, false, ShopperKey([shopper; 16])).is_ok();
        assert!((0..1_000).all(|_| admit(1)));
        assert!(!(0..1_000).all(|_| admit(1)));
        assert!(admit(2));
    }
}
