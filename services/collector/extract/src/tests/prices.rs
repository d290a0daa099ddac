use super::*;

fn prices(page: &str) -> [String; 3] {
    let item = extract(page);
    ["price", "sale_price", "currency"].map(|name| column(&item, name))
}

#[test]
fn reads_prices_as_each_country_shows_them() {
    for (shown, price, currency) in [
        ("1.299,00 €", "1299", "EUR"),
        ("£1,299.00", "1299", "GBP"),
        ("1 299 zł", "1299", "PLN"),
        ("1&nbsp;299,50&nbsp;kr", "1299.5", ""),
        ("CHF 1’299.90", "1299.9", "CHF"),
        ("$229.990", "229990", ""),
        ("₹1,29,999", "129999", "INR"),
        ("Rs.99", "99", ""),
        ("$.99", "0.99", ""),
        ("€ 206,-", "206", "EUR"),
        ("1.299 KWD", "1.299", "KWD"),
        ("19€99", "19.99", "EUR"),
        ("19€<sup>99</sup>", "19.99", "EUR"),
        ("$19<sup>99</sup>", "19.99", ""),
        ("$1,299.<span class=cents>99</span>", "1299.99", ""),
        ("1.299 <sup>99</sup> €", "1299.99", "EUR"),
        ("<b>$19</b><i>20% off</i>", "19", ""),
        ("<b>$19</b> <i>120 sold</i>", "19", ""),
        ("$1.2.3", "", ""),
        ("$0.00", "", ""),
    ] {
        assert_eq!(
            prices(&format!("<h1>Mug</h1><p class=price>{shown}</p>")),
            [price, "", currency],
            "{shown}"
        );
    }
}

#[test]
fn an_ambiguous_stated_price_is_settled_or_left_out() {
    let stated = |price: Value, currency: &str, shown: &str| {
        prices(&(kettle(json!({"price": price, "priceCurrency": currency})) + shown))[0].clone()
    };
    assert_eq!(stated(json!("1.299"), "EUR", "<p>1.299,00 €</p>"), "1299");
    assert_eq!(stated(json!("12.990"), "EUR", "<p>12,99 €</p>"), "12.99");
    assert_eq!(stated(json!("1.299"), "EUR", ""), "");
    assert_eq!(stated(json!("1.299"), "CLP", ""), "1299");
    assert_eq!(stated(json!("1.299"), "KWD", ""), "1.299");
    assert_eq!(stated(json!("1,299"), "USD", ""), "1299");
    assert_eq!(stated(json!(1.299), "EUR", ""), "1.299");
    assert_eq!(stated(json!(-5), "EUR", ""), "");
}

#[test]
fn tells_a_sale_from_the_regular_price() {
    let list = json!({"priceType": "https://schema.org/StrikethroughPrice", "price": 50});
    for page in [
        kettle(json!({"price": 40, "priceCurrency": "GBP", "priceSpecification": list})),
        kettle(json!({"price": 50})) + "<h1>Kettle</h1><p class=price><s>£50</s> £40</p>",
        "<h1>Kettle</h1><p>Was £50</p><p>Now £40</p>".into(),
        "<meta property=product:price:amount content=50><meta property=product:sale_price:amount content=40>
         <meta property=product:price:currency content=GBP>"
            .into(),
    ] {
        assert_eq!(prices(&page), ["50", "40", "GBP"], "{page}");
    }
}

#[test]
fn takes_an_offer_that_can_be_ordered_and_keeps_its_currency() {
    let offers = json!([
        {"price": 10, "priceCurrency": "USD", "availability": "OutOfStock"},
        {"price": 12, "priceCurrency": "EUR"},
        {"price": 14, "priceCurrency": "USD"},
    ]);
    assert_eq!(prices(&(kettle(offers) + "<p>$14</p>")), ["12", "", "EUR"]);
}

#[test]
fn a_sold_out_page_takes_no_price_from_other_products_whatever_their_heading() {
    let tile = |name: &str| {
        format!(
            "<li><a href=/{name}><img src=/{name}.jpg></a><a href=/{name}>{name}</a><p><b>24,00 €</b></p><button>Add to cart</button>"
        )
    };
    let two = tile("jug") + &tile("pot");
    for (notice, others) in [
        ("Sold out", format!("<h2>Try one of these</h2><ul>{two}</ul>")),
        ("Nicht auf Lager", format!("<div>Passt auch</div><ul>{two}</ul>")),
        ("Épuisé", format!("<section><h3>À découvrir</h3><ul>{}</ul></section>", tile("jug"))),
        ("売り切れ", "<a href=/jug>水差し 2,400円</a><a href=/pot>鍋 3,100円</a>".into()),
    ] {
        let item = extract(&format!("<h1>Kettle</h1><p>{notice}</p>{others}"));
        assert_eq!((item.price, item.in_stock), (None, Some(false)), "{others}");
    }
}

#[test]
fn links_beside_the_products_own_price_make_no_tile() {
    for own in [
        "<div><a href=/fell>Fell</a> <b>€40</b></div>",
        "<h2>Buy it</h2><div><b>€40</b> <a href=/delivery>plus delivery</a></div><div>Over €90 <a href=/free>free</a></div>",
        "<div><a href=?size=s>S €40</a><a href=?size=l>L €45</a></div>",
    ] {
        assert_eq!(prices(&format!("<h1>Kettle</h1>{own}"))[0], "40", "{own}");
    }
}

#[test]
fn the_pages_currency_settles_its_own_symbol() {
    let page =
        kettle(json!({"price": 500, "priceCurrency": "EGP"})) + "<h1>Kettle</h1><p><s>£500</s> £400</p>";
    assert_eq!(prices(&page), ["500", "400", "EGP"]);
}

fn price_then_link(price: u8, path: &str) -> String {
    format!("<div><span class=price>€{price}.00</span> <a href={path}>Name</a></div>")
}

#[test]
fn a_tile_may_have_its_price_before_its_link() {
    let tiles = [price_then_link(19, "/pine"), price_then_link(29, "/ash")];
    for others in [
        format!("<h2>Andere</h2>{}", tiles.concat()),
        format!("<h2>Andere</h2>{}", tiles[0]),
        format!("<ul><li>{}<button>Kaufen</button><li>{}</ul>", tiles[0], tiles[1]),
    ] {
        for notice in ["Ausverkauft", "Kommt bald wieder"] {
            let page =
                format!("<meta property=og:type content=product><h1>Stool</h1><p>{notice}</p>{others}");
            assert_eq!(extract(&page).price, None, "{page}");
        }
    }
}

#[test]
fn the_products_own_price_stays_before_a_link_and_above_tiles_like_it() {
    let others = price_then_link(19, "/pine") + &price_then_link(29, "/ash");
    for own in [
        format!("{}{others}", price_then_link(40, "/fell")),
        format!("<p>Steel</p>{}<h2>Andere</h2>{others}", price_then_link(40, "/fell")),
        format!("<p>Steel</p>{}{others}", price_then_link(40, "/brands/fell")),
        format!("<p>Steel</p>{}{}", price_then_link(40, "/reviews/7"), price_then_link(45, "/shipping")),
    ] {
        assert_eq!(prices(&format!("<h1>Kettle</h1>{own}"))[0], "40", "{own}");
    }
}
