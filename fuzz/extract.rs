//! Fuzzes the extraction of items from pages of HTML.
#![no_main]

use std::sync::LazyLock;

use vitrine_domain::catalog::product::CatalogRow;
use vitrine_extract::{Extractor, Rules, decode};

static EXTRACTORS: LazyLock<[Extractor; 2]> = LazyLock::new(|| {
    let selectors = [
        ("price", "span"),
        ("sale_price", "del"),
        ("category", "li"),
        ("published_at", "time"),
        ("url", "a"),
    ];
    let selectors = selectors.map(|(field, selector)| (field.into(), selector.into())).into();
    [Rules::default(), Rules { selectors, ..Rules::default() }].map(|rules| Extractor::new(rules).unwrap())
});

libfuzzer_sys::fuzz_target!(|page: &[u8]| {
    let extractor = &EXTRACTORS[page.len() % 2];
    let Ok(item) = extractor.extract(&decode(page, None), "https://shop.example/tea/kettle-17") else {
        return;
    };
    // A shop's own selectors are believed, whatever they find.
    let is_guessed = page.len().is_multiple_of(2);
    assert!(!is_guessed || item.price.zip(item.sale_price).is_none_or(|(price, sale)| sale <= price));
    if extractor.check(&item).is_ok() {
        CatalogRow::from(item).check().unwrap();
    }
});
