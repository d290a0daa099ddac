use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::fields::MERGED;
use super::*;
use crate::{PAGE_BYTES, decode};

#[test]
fn refuses_pages_past_a_limit() {
    let each = |count, write: fn(usize) -> String| (0..count).map(write).collect::<String>();
    for (page, reason) in [
        (" ".repeat(PAGE_BYTES + 1), "bytes long"),
        ("<div>".repeat(1_000_000), "nesting"),
        (format!("<p {}>", each(200_000, |n| format!("a{n}='<' "))), "attributes"),
        (each(10_000, |n| format!("<body a{n}>")), "attributes"),
        (format!("<p>{}{}", each(200, |n| format!("<b id={n}>")), "<p>x".repeat(10_000)), "misnested"),
    ] {
        let error = extractor(json!({})).extract(&page, URL).unwrap_err();
        assert!(error.message.contains(reason), "{error}");
    }
}

#[test]
fn reads_deep_pages_and_long_values_below_the_limits() {
    let words = "a b ".repeat(5_000);
    let page = format!(
        "<!--{words}--><script>a<b {words}</script><p title='{words}'>{}<h1>Mug</h1>",
        "<div>".repeat(480)
    );
    assert_eq!(extract(&page).title, "Mug");
}

const PIECES: [&str; 16] = [
    "<",
    ">",
    "\"",
    "</div>",
    "<table>",
    "<sup>99</sup>",
    "1 ",
    "€",
    "日本",
    "\0",
    "{",
    "]",
    " itemscope ",
    "<svg>",
    "<template>",
    "&#",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn mutated_pages_never_panic(edits in prop::collection::vec((any::<Index>(), 0..30_usize, select(&PIECES[..])), 1..12)) {
        static RULES: std::sync::LazyLock<Extractor> =
            std::sync::LazyLock::new(|| extractor(json!({"selectors": {"sale_price": "del", "category": "li"}})));
        let mut page = MERGED.as_bytes().to_vec();
        for (at, length, piece) in edits {
            let start = at.index(page.len());
            page.splice(start..page.len().min(start + length), piece.bytes());
        }
        let item = RULES.extract(&decode(&page, None), URL).unwrap();
        prop_assert!(RULES.check(&item).is_err() || !(item.id.is_empty() || item.title.is_empty()));
    }
}
