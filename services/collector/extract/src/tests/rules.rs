use super::*;

#[test]
fn selectors_override_fields_and_add_others() {
    let rules = extractor(json!({"selectors": {
        "id": "main@data-id", "price": ".member", "category": ".path a", "availability": "#stock",
        "colour": ".colour", "title": ".absent",
    }}));
    let page = kettle(json!({"price": 40}))
        + "<main data-id=77><p class=member>1.299,00 €<p class=path><a>A</a><a>B</a><p id=stock>OOS<p class=colour>Red";
    let item = rules.extract(&page, URL).unwrap();
    let found = ["id", "price", "currency", "category", "availability", "colour", "title"]
        .map(|it| column(&item, it));
    assert_eq!(found, ["77", "1299", "EUR", "A > B", "out_of_stock", "Red", "Kettle"]);
}

#[test]
fn each_refusal_gives_its_reason() {
    let verdict = |rules: Value, page: &str, url: &str| {
        let rules = extractor(rules);
        rules
            .check(&rules.extract(page, url).unwrap())
            .map_err(|error| error.message)
            .err()
            .unwrap_or_default()
    };
    let product = kettle(json!([]));
    let article = json_ld(json!({"@type": "Article", "headline": "On tea"}));
    assert_eq!(verdict(json!({"type": "product"}), &product, URL), "");
    assert_eq!(
        verdict(json!({"type": "article"}), &product, URL),
        "type is product, and the collector's is article"
    );
    assert_eq!(verdict(json!({}), &article, URL), "published_at is missing");
    assert_eq!(verdict(json!({}), &product, "ftp://a/b"), "url \"ftp://a/b\" is not an http or https URL");
    let required = json!({"required": ["price", "colour"], "selectors": {"colour": ".colour"}});
    assert_eq!(verdict(required, &product, URL), "colour is missing; price is missing");
    let nothing = "id is missing; title is missing; the page holds neither a product nor an article";
    assert_eq!(verdict(json!({}), "", URL), nothing);
}

#[test]
fn faulty_rules_are_refused() {
    assert!(serde_json::from_value::<Rules>(json!({"selector": {}})).is_err());
    for (rules, reason) in [
        (json!({"selectors": {"price": "p["}}), "not valid CSS"),
        (json!({"required": ["prize"]}), "has no selector"),
        (json!({"out_of_stock_words": [" - "]}), "blank"),
    ] {
        let error = Extractor::new(serde_json::from_value(rules).unwrap()).unwrap_err();
        assert!(error.message.contains(reason), "{error}");
    }
}
