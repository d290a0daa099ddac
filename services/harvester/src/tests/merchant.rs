use super::{Import, Shop, assert_says};

fn rss(items: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<rss><channel><title>Shop</title>\n{items}\n</channel></rss>")
}

#[test]
fn rss_atom_and_tsv_give_the_same_row() {
    let shared = "<g:item_group_id>m</g:item_group_id><g:product_type>Home &gt; Mugs</g:product_type>\
        <g:shipping><g:price>4 EUR</g:price></g:shipping><g:price>9.50 EUR</g:price><g:color>Red</g:color>\
        <g:description>&lt;p&gt;Big&lt;br&gt;mug</g:description>\
        <g:sale_price>7 EUR</g:sale_price><g:availability>backorder</g:availability>\
        <g:sale_price_effective_date>2026-03-01T13:00-0800/2026-03-04</g:sale_price_effective_date>";
    let files = [
        rss(&format!(
            "<item><g:id>1</g:id><title>Caf&eacute; & t&#233; &x;</title><link>/m?a=1&b=2</link>\
             <g:product_detail>Big<br>mug</g:product_detail>{shared}</item>"
        )),
        format!(
            "<feed><entry><id>urn:x</id><g:id>1</g:id><title><![CDATA[Café & té &x;]]></title>\
             <published>2020-01-01</published><link rel=\"self\" href=\"/x\"/><link href=\"/m?a=1&amp;b=2\"/>\
             {shared}</entry></feed>"
        ),
        "g:id\ttitle\tlink\titem group id\tproduct_type\tdescription\tprice\tcolor\tsale_price\tavailability\t\
         sale_price_effective_date\n1\tCafé & té &x;\t/m?a=1&b=2\tm\tHome > Mugs,Gifts\tBig mug\t9.50 EUR\tRed\t7 EUR\t\
         backorder\t2026-03-01T13:00-0800/2026-03-04\n"
            .into(),
    ];
    let expected = concat!(
        r#"{"id":"1","title":"Café & té &x;","group_id":"m","category":"Home > Mugs","price":9.5,"#,
        r#""sale_price":7,"sale_starts_at":"2026-03-01T21:00:00Z","sale_ends_at":"2026-03-05T00:00:00Z","#,
        r#""currency":"EUR","availability":"in_stock","url":"/m?a=1&b=2","color":"Red","description":"Big mug"}"#,
    );
    for file in files {
        assert_eq!(Import::catalog(&file).printed().trim(), expected, "{file}");
    }
}

#[test]
fn xml_is_read_in_its_declared_encoding_and_rows_have_their_lines() {
    let import = Import::catalog(
        b"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<rss>\n<item><id>1</id>\n<title>Caf\xe9</title></item>\n\
          <item><id>2</id></item></rss>",
    );
    assert_eq!(import.column("title"), ["Café"]);
    assert_says(&import.report(), "a, line 5: title is missing");
}

#[test]
fn xml_that_is_cut_short_or_past_a_limit_is_refused() {
    let item = "<item><id>1</id><title>Mug</title></item>";
    for (file, message) in [
        (format!("<rss><channel>{item}"), "the file is cut short"),
        (format!("<rss><channel>{item}<item><id>2</i"), "broken or cut short"),
        (rss(&format!("<item><id>1</id><title>Mug</item>{item}")), "the element \"title\" is not closed"),
        (rss(&"<a>".repeat(300)), "nested deeper than the limit"),
        (rss(&format!("<item><title>{}</title></item>", "x".repeat(2 << 20))), "longer than the limit"),
    ] {
        assert_says(&Import::catalog(file).error(), message);
    }
}

#[tokio::test]
async fn only_prices_in_the_shops_currency_are_stored() {
    let feed = "id,title,price\n1,A,5 EUR\n2,B,6 USD\n3,C,7 USD\n3,C,8 EUR\n4,D,9 USD\n";
    let prices = |shop: &Shop| -> Vec<_> {
        let rows = shop.rows().into_iter();
        rows.map(|row| row.price.map(|price| format!("{price} {}", row.currency.unwrap().code()))).collect()
    };
    let dollars = Shop::default();
    let euros = Shop::default();
    assert_says(&Import::catalog(feed).send_to(&dollars).await.unwrap(), "Prices: 2 in EUR, 3 in USD.");
    assert_eq!(prices(&dollars), [None, Some("6 USD".into()), Some("7 USD".into()), Some("9 USD".into())]);
    Import::catalog(feed).with("--currency EUR").send_to(&euros).await.unwrap();
    assert_eq!(prices(&euros), [Some("5 EUR".into()), None, Some("8 EUR".into()), None]);

    for (import, advice) in [
        (Import::catalog(feed), "pass --currency EUR"),
        (Import::catalog("id,title,price\n1,A,$5\n"), "another --shop"),
        (Import::events("timestamp,order_id,product_id,price\n2026-01-01,o,1,5 USD\n"), "another --shop"),
    ] {
        assert_says(&import.send_to(&euros).await.unwrap_err().message, advice);
    }
    assert_eq!(euros.rows().len(), 4);
}

#[test]
fn a_feed_for_a_locale_gives_text_alone() {
    let import =
        Import::catalog("id,title,link,price\n1,Becher,/de/1,\"1,234 CHF\"\n").with("--locale de-CH");
    assert_eq!(import.printed().trim(), r#"{"id":"1","title":"Becher","locale":"de-CH","url":"/de/1"}"#);
    assert_says(&import.with("--locale german").error(), "is not a language tag");
}

#[test]
fn a_structured_title_is_a_title_and_metas_archived_products_are_hidden() {
    let xml =
        rss("<item><g:id>1</g:id><g:structured_title><g:digital_source_type>default</g:digital_source_type>\
         <g:content>Elm tray</g:content></g:structured_title><g:status>archived</g:status></item>");
    let tsv = "id\tstructured_title\tlink\tstatus\n1\ttrained_algorithmic_media:\"Elm tray\"\t/t\tarchived\n";
    for file in [xml.as_str(), tsv] {
        assert_eq!(Import::catalog(file).table("title published"), ["Elm tray|false"]);
    }
}
