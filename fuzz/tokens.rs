//! Fuzzes user tokens, page tokens and names. It includes single files of the services, since their crates
//! are slow to build.
#![no_main]

#[path = "../services/cards/src/paging.rs"]
mod paging;
#[path = "../services/gateway/src/token.rs"]
mod token;

use vitrine_domain::engagement::{Context, EngagementSignals};
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::{CardId, ProductNo, ShopId, Time};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let verifier = token::Verifier::new(&ShopId::default(), "0123456789abcdef");
    assert!(verifier.verify("u1", text, Time(1_800_000_000_000)).is_err());

    let products = [3, 0, 2, 1].map(ProductNo);
    let sellable = Sellable([0, 1, 3].into_iter().collect());
    let page = |token: &str| paging::page(&products, &sellable, &EngagementSignals::default(), token, 2);
    if let Ok((shown, next)) = page(text) {
        assert!(shown.len() <= 2 && !shown.contains(&ProductNo(2)) && page(&next).is_ok());
    }

    if let Ok(card) = text.parse::<CardId>() {
        assert_eq!(card.to_string().parse(), Ok(card));
    }
    // A report must be found under the name that the list of contexts gives it.
    for context in
        [Context::of_listing(text, ""), Context::of_listing("", text)].into_iter().chain(text.parse())
    {
        assert_eq!(context.to_string().parse(), Ok(context));
    }
});
