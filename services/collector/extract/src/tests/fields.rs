use vitrine_domain::catalog::product::CatalogRow;

use super::*;
use crate::{decode, suggests_not_found};

pub const MERGED: &str = r##"<title>Steel kettle | Shop</title>
    <link rel=canonical href="/kettle"><meta property="og:image" content="/k.JPG?w=2">
    <script type="application/ld+json">{"@graph": [
      {"@type": "Product", "name": "Steel kettle &amp; lid", "sku": 4711, "brand": {"@id": "#b"}},
      {"@type": "Brand", "@id": "#b", "name": "Brew"}]}</script>
    <ol class=breadcrumb><li><a href="/">Shop</a><li><a href="/k">Kitchen</a><li><a href="/k/t">Tea</a></ol>
    <div itemscope itemtype="https://schema.org/Product"><h1 itemprop=name>Steel kettle &amp; lid</h1>
      <p itemprop=description>Boils <b>fast</b>.</p>
      <div itemprop=offers itemscope itemtype="https://schema.org/Offer">
        <del>59,00 €</del> <span itemprop=price>49,90 €</span>
        <link itemprop=availability href="https://schema.org/SoldOut"></div></div>"##;

#[test]
fn merges_every_source() {
    let item = extract(MERGED);
    let expected = json!({
        "id": "4711", "type": "product", "title": "Steel kettle & lid", "description": "Boils fast.",
        "image_url": "https://shop.example/k.JPG?w=2", "url": "https://shop.example/kettle",
        "category": "Kitchen > Tea", "brand": "Brew", "price": "59", "sale_price": "49.9",
        "currency": "EUR", "availability": "out_of_stock",
    });
    assert_eq!(Value::from(item.columns()), expected);
    let row = CatalogRow::from(item);
    assert_eq!((&*row.id, row.in_stock, row.sale_price), ("4711", Some(false), "49.9".parse().ok()));
    assert_eq!(row.category, ["Kitchen", "Tea"]);
}

#[test]
fn reads_rdfa_open_graph_or_the_visible_page_alone() {
    for page in [
        r#"<div vocab="https://schema.org/" typeof=Product><b property=name>Mug</b><i property=sku>M-77</i>
           <p rel="schema:offers"><span typeof="schema:Offer"><meta property=price content="8.50"></span></div>"#,
        r#"<meta property="og:title" content=Mug><meta property="product:price:amount" content="8.50">
           <meta property="product:retailer_item_id" content="M-77">"#,
        "<p>Free shipping over $50</p><div><h1>Mug</h1><p>Item no.: M-77</p><p>Save $2</p><p>$8.50</p></div>",
    ] {
        let item = extract(page);
        let found = ["id", "title", "price", "type"].map(|name| column(&item, name));
        assert_eq!(found, ["M-77", "Mug", "8.5", "product"], "{page}");
    }
}

#[test]
fn passes_over_recommended_products() {
    let cup = json!({"@type": "Product", "name": "Cup", "sku": "C-2", "offers": {"price": 3}});
    let tile = r#"<div itemscope itemtype="http://schema.org/Product"><b itemprop=name>Cup</b>
        <i itemprop=sku>C-2</i><i itemprop=price>$3</i><i itemprop=availability>Sold out</i></div>"#;
    let list = json!({"@type": "ItemList", "itemListElement": [{"item": cup}]});
    for other in [json_ld(cup), json_ld(list), tile.into()] {
        let item = extract(&format!("{other}<h1>Kettle</h1>{}", kettle(json!({"price": 40}))));
        assert_eq!(["id", "price", "availability"].map(|it| column(&item, it)), ["K-1", "40", "in_stock"]);
    }
    for other in
        [format!("<div class=related>{tile}</div>"), format!("<h2>You may also like</h2>{tile}"), tile.into()]
    {
        let item = extract(&format!("<div><h1>Kettle</h1><p class=price>$40</p></div>{other}"));
        assert_eq!(["id", "title", "price"].map(|it| column(&item, it)), ["", "Kettle", "40"], "{other}");
    }
}

#[test]
fn a_broken_block_spoils_no_other() {
    let script = |source: &str| format!("<script type='application/ld+json'>{source}</script>");
    for broken in [r#"{"@type": "Product", "name": "#, "", &"[".repeat(100_000)] {
        assert_eq!(extract(&(script(broken) + &kettle(json!([])))).id, "K-1");
    }
    let sloppy = script("//<![CDATA[\n{\"@type\": \"Product\", \"name\": \"A,]\nB\",};\n//]]>");
    assert_eq!(extract(&sloppy).title, "A,] B");
}

#[test]
fn an_image_must_look_like_one() {
    let image = |link: &str| extract(&json_ld(json!({"@type": "Product", "image": link}))).image_url;
    for ending in ["jpg", "jpeg", "gif", "PNG", "bmp", "webp", "avif?v=1"] {
        assert_eq!(image(&format!("//cdn.example/a.{ending}")), format!("https://cdn.example/a.{ending}"));
    }
    for link in
        ["/a", "/a.svg", "/a.jpg.html", "https://cdn.png/a", "javascript:a.png", "data:image/png,a.png"]
    {
        assert_eq!(image(link), "", "{link}");
    }
}

#[test]
fn stock_goes_by_whole_words_in_the_availability_value() {
    let rules = extractor(json!({"out_of_stock_words": ["nicht verfügbar"]}));
    let in_stock = |offers| rules.extract(&kettle(offers), URL).unwrap().in_stock.unwrap();
    for value in [
        "https://schema.org/OutOfStock",
        "out_of-stock",
        "SOLD OUT!",
        "is_oos",
        "Discontinued",
        "NICHT-VERFÜGBAR",
    ] {
        assert!(!in_stock(json!({"availability": value})), "{value}");
    }
    for value in ["InStock", "Choose a size", "PreOrder", "sold outside the EU", ""] {
        assert!(in_stock(json!({"availability": value})), "{value}");
    }
    assert!(in_stock(json!([{"availability": "OutOfStock"}, {"availability": "InStock"}])));

    let visible = |html| extract(&format!("<h1>Mug</h1><p>$8</p>{html}")).in_stock.unwrap();
    assert!(!visible("<button disabled>Sold out</button>"));
    assert!(!visible("<p class='stock out-of-stock'>Épuisé</p>"));
    assert!(visible("<span class=sold-out>Sold out</span><button>Add to cart</button>"));
    assert!(visible("<p hidden>Sold out</p><label>S <span>Sold out</span></label>"));
}

#[test]
fn reads_articles() {
    let body = "<nav><p>Menu</p></nav><article><h1>On tea</h1><time datetime='2026-03-04T10:00+01:00'></time>
        <p>It costs $4.</p><p>Steep it.</p></article>";
    let marked =
        json_ld(json!({"@type": "BlogPosting", "headline": "On tea", "datePublished": "2026-03-04T09:00Z"}));
    for page in [body.into(), marked + body] {
        let expected = json!({
            "id": "/tea/kettle", "type": "article", "title": "On tea", "url": URL,
            "article_text": "It costs $4. Steep it.", "published_at": "2026-03-04T09:00:00Z",
        });
        assert_eq!(Value::from(extract(&page).columns()), expected);
    }
}

#[test]
fn keeps_to_the_fetched_address_when_the_canonical_one_is_no_item_of_the_site() {
    for link in ["https://other.example/kettle", "/", "javascript:go()"] {
        assert_eq!(extract(&format!("<link rel=canonical href='{link}'>")).url, URL);
    }
}

#[test]
fn notices_pages_that_may_be_gone() {
    assert!(extract("<title>Page Not Found</title>").suggests_not_found());
    assert!(extract("<meta name=description content='Sorry, it is gone'>").suggests_not_found());
    assert!(suggests_not_found("Error 404") && !suggests_not_found("Kettle 14040"));
}

#[test]
fn decodes_by_the_header_or_the_byte_order_mark() {
    assert_eq!(decode(b"5 \x80", Some("ISO-8859-1")), "5 €");
    assert_eq!(decode("\u{feff}5 €".as_bytes(), Some("latin1")), "5 €");
    assert_eq!(decode("5 €".as_bytes(), None), "5 €");
}

#[test]
fn a_meta_gives_the_encoding_when_the_header_does_not() {
    let last = |head: &str, charset| decode(&[head.as_bytes(), b"\xe9"].concat(), charset).chars().last();
    assert_eq!(last("<script>x</script><meta charset=windows-1252>", None), Some('é'));
    assert_eq!(last("<meta http-equiv=Content-Type content='text/html; charset=koi8-r'>", None), Some('И'));
    assert_eq!(last("<meta charset=koi8-r>", Some("latin1")), Some('é'));
    assert_eq!(last("<!-- <meta charset=koi8-r> -->", None), Some('\u{fffd}'));
    assert!(decode("<meta charset=utf-16>é".as_bytes(), None).ends_with('é'));
}

#[test]
fn an_articles_tags_are_its_keywords_and_its_open_graph_tags() {
    let page = r#"<script type="application/ld+json">{"@type": "Article", "headline": "Care",
        "keywords": "boots, leather"}</script>
        <meta property="article:tag" content="wax"><meta property="article:tag" content="boots">"#;
    assert_eq!(extract(page).tags, ["boots", "leather", "wax"]);
}
