//! Every list's promises, over random shops, filters and markets.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::{all_pages, cards, put};
use crate::harness::{Folder, Shop, event, texts};

const CATEGORIES: [[&str; 2]; 6] = [
    ["Home", "Lamps"],
    ["Home", "Rugs"],
    ["Home", "Mugs"],
    ["Outdoor", "Tents"],
    ["Outdoor", "Stoves"],
    ["Office", "Pens"],
];
const BRANDS: [&str; 4] = ["Acme", "Birch", "Cove", "Dune"];
const COLOURS: [&str; 3] = ["Red", "Green", "Blue"];
const VISITOR: &str = "5f0c9d1e77a04b2c9d1e77a04b2c";

#[derive(Clone, Copy)]
struct Offer {
    price: u32,
    sale_price: Option<u32>,
    in_stock: bool,
}

struct Product {
    category: [&'static str; 2],
    brand: &'static str,
    colour: &'static str,
    /// By market, where the shop's own has no name.
    offers: BTreeMap<&'static str, Offer>,
}

impl Offer {
    fn random(rng: &mut StdRng) -> Self {
        let price = rng.random_range(10..100);
        Self { price, sale_price: rng.random_bool(0.3).then_some(price - 5), in_stock: rng.random_bool(0.85) }
    }

    fn paid(self) -> u32 {
        self.sale_price.unwrap_or(self.price)
    }
}

fn stock(shop: &Shop, rng: &mut StdRng, count: usize) -> BTreeMap<String, Product> {
    let mut products = BTreeMap::new();
    let mut rows = [Vec::new(), Vec::new()];
    for n in 0..count {
        let id = format!("p{n}");
        let mut product = Product {
            category: *CATEGORIES.choose(rng).unwrap(),
            brand: BRANDS.choose(rng).unwrap(),
            colour: COLOURS.choose(rng).unwrap(),
            offers: BTreeMap::from([("", Offer::random(rng))]),
        };
        if rng.random_bool(0.7) {
            product.offers.insert("se", Offer::random(rng));
        }
        for (market, offer) in &product.offers {
            rows[usize::from(!market.is_empty())].push(json!({
                "id": id, "title": format!("Model m{n}x"), "market": market, "inStock": offer.in_stock,
                "category": product.category, "brand": product.brand,
                "attributes": [{ "name": "Colour", "value": product.colour }],
                "currency": if market.is_empty() { "EUR" } else { "SEK" },
                "price": offer.price.to_string(), "salePrice": offer.sale_price.map(|it| it.to_string()),
            }));
        }
        products.insert(id, product);
    }
    rows.into_iter().for_each(|rows| put(shop, rows.into()));
    products
}

fn random_filter(rng: &mut StdRng) -> Value {
    let category = CATEGORIES.choose(rng).unwrap()[..rng.random_range(1..=2)].join(" > ");
    let fields = [
        ("categories", json!([category.to_lowercase()])),
        ("brands", json!(BRANDS[..rng.random_range(1..=3)])),
        ("attributes", json!([{ "name": "color", "values": COLOURS[..rng.random_range(1..=2)] }])),
        ("minPrice", json!(rng.random_range(10..40).to_string())),
        ("maxPrice", json!(rng.random_range(50..90).to_string())),
        ("onSale", json!(true)),
        ("excludePurchased", json!(true)),
    ];
    fields.into_iter().filter(|_| rng.random_bool(0.25)).collect()
}

fn passes(product: &Product, offer: Offer, filter: &Value) -> bool {
    let has = |values: &Value, own: &str| values.as_array().is_none_or(|values| values.contains(&own.into()));
    let price = |field: &str| filter[field].as_str().map(|text| text.parse::<u32>().unwrap());
    let path = product.category.join(" > ").to_lowercase();
    filter["categories"][0].as_str().is_none_or(|wanted| path.starts_with(wanted))
        && has(&filter["brands"], product.brand)
        && has(&filter["attributes"][0]["values"], product.colour)
        && price("minPrice").is_none_or(|min| offer.paid() >= min)
        && price("maxPrice").is_none_or(|max| offer.paid() <= max)
        && (filter["onSale"] != true || offer.sale_price.is_some())
}

#[test]
fn each_product_matches_sells_at_its_markets_price_and_appears_once_and_rows_are_full() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("first.csv", "id,title\nfirst,First\n"));
    let server = folder.serve_with(&[("VITRINE__CARDS__SHELF_PRODUCTS", "20")]);
    for (seed, count) in [(1, 30), (2, 150), (3, 500)] {
        let mut rng = StdRng::seed_from_u64(seed);
        let shop = server.shop(&format!("shop-{seed}"));
        let products = stock(&shop, &mut rng, count);
        let bought = ["p1", "p2", "p3"];
        shop.send_with_key(bought.map(|id| event(VISITOR, "PURCHASE", id)));
        shop.browse(["p4", "p5", "p6"].map(|id| event(VISITOR, "VIEW", id)));
        shop.settle();
        for _ in 0..10 {
            let filter = random_filter(&mut rng);
            let market = *["", "se"].choose(&mut rng).unwrap();
            let offer = |id: &str| products[id].offers.get(market).copied().filter(|it| it.in_stock);
            let is_left_out = |id: &str| filter["excludePurchased"] == true && bought.contains(&id);
            let matches =
                |id: &str| offer(id).is_some_and(|it| passes(&products[id], it, &filter)) && !is_left_out(id);
            let matching: BTreeSet<&str> =
                products.keys().map(String::as_str).filter(|id| matches(id)).collect();
            let request = json!({ "visitorId": VISITOR, "market": market, "filter": filter });
            let with = |field: &str, value: Value| {
                let mut request = shop.body(request.clone());
                request[field] = value;
                request
            };
            let check = |listed: Vec<&Value>| {
                let mut seen = BTreeSet::new();
                for product in listed {
                    let id = product["id"].as_str().unwrap();
                    assert!(matching.contains(id) && seen.insert(id.to_owned()), "{id} for {request}");
                    assert_eq!(product["price"], format!("{}00", offer(id).unwrap().paid()), "{request}");
                    assert_eq!(product["currency"], if market.is_empty() { "EUR" } else { "SEK" });
                }
                seen
            };

            let pages = all_pages(&shop, "/v1/home", request.clone());
            check(pages.iter().flat_map(cards).map(|card| &card["product"]).collect());
            let titles: Vec<String> =
                pages.iter().flat_map(|page| texts(&page["carousels"], "/title")).collect();
            assert_eq!(titles.iter().collect::<BTreeSet<_>>().len(), titles.len(), "{titles:?}");
            let first = cards(&pages[0]).count();
            assert!(first >= matching.len().min(50) * 2 / 3, "{first} of {} for {request}", matching.len());
            assert!(matching.len() < 120 || pages.len() > 1, "{request}");
            if matching.len() >= 50 && filter.as_object().unwrap().keys().any(|it| it != "excludePurchased") {
                let page = shop.page(with("visitorId", "".into()));
                let rows = page["carousels"].as_array().unwrap();
                for row in rows.iter().filter(|row| row["kind"] != "CAROUSEL_KIND_COLLECTIONS") {
                    assert_eq!(row["cards"].as_array().unwrap().len(), 10, "{} for {request}", row["title"]);
                }
            }
            let asked = shop.page(with("carousels", 3.into()));
            assert!(matching.len() < 30 || asked["carousels"].as_array().unwrap().len() == 3, "{request}");
            for row in pages.iter().flat_map(|page| page["carousels"].as_array().unwrap()) {
                let is_deal = |card: &Value| card["product"]["regularPrice"].is_string();
                assert!(
                    row["kind"] != "CAROUSEL_KIND_DEALS"
                        || row["cards"].as_array().unwrap().iter().all(is_deal)
                );
            }

            for card in cards(&pages[0]).filter(|card| card["kind"] == "CARD_KIND_COLLECTION").take(3) {
                let pages = all_pages(&shop, "/v1/collection", with("card", card["id"].clone()));
                let listed =
                    check(pages.iter().flat_map(|page| page["products"].as_array().unwrap()).collect());
                assert_eq!(
                    [&pages[0]["productCount"], &pages[0]["url"]],
                    [&card["productCount"], &card["url"]]
                );
                assert!(listed.contains(card["product"]["id"].as_str().unwrap()));
                assert!(filter["excludePurchased"] == true || card["productCount"] == listed.len(), "{card}");
            }

            let related = shop.storefront.post("/v1/related", with("productIds", json!(["p4"])));
            for list in ["alsoViewed", "boughtTogether", "similar"] {
                check(related[list].as_array().unwrap().iter().collect());
            }

            let ranked =
                shop.admin.post("/v1/listing/rank", with("productIds", products.keys().cloned().collect()));
            let ranked = texts(&ranked["productIds"], "");
            if !market.is_empty() || filter != json!({}) {
                assert_eq!(ranked.iter().map(String::as_str).collect::<BTreeSet<_>>(), matching);
            }
        }
    }
}
