//! A shop with a marker string in every place that is private.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use vitrine_domain::catalog::interest::{Facet, Interest};
use vitrine_domain::{CardId, InterestId};

use crate::harness::{Folder, Listener, Server, Shop};
use crate::platforms::shopify;
use crate::rules::{rule, save, with};

/// Every marker starts with this.
const MARKER: &str = "topsecret";
pub const KEY: &str = "a-key-only-for-these-tests";
pub const USER_SECRET: &str = "a-secret-only-for-these-tests";
pub const PRODUCTS: usize = 120;
pub const VISITORS: usize = 40;
pub const FUTURE_LAYOUT: &str = "topsecret-future";
pub const PAST_LAYOUT: &str = "topsecret-past";
const CATEGORIES: [&str; 4] = ["Mugs", "Lamps", "Hats", ""];
const COLOURS: [&str; 3] = ["Red", "Green", "Blue"];
pub const PRIVATE_COLUMNS: [&str; 6] =
    ["costprice", "suppliername", "markup", "cogs", "lieferant", "material_cost"];

#[track_caller]
pub fn assert_no_marker(what: &str, answer: &impl ToString) {
    let text = answer.to_string().to_lowercase();
    if let Some(place) = text.find(MARKER) {
        panic!("{what} gave away: {:.200}", &text[text.floor_char_boundary(place.saturating_sub(80))..]);
    }
}

pub fn visitor(number: usize) -> String {
    format!("6f1c2a9e-73d4-4b58-9c0e-5a7d31f8{number:04x}")
}

pub struct Planted {
    pub shop: Shop,
    /// The ids and SKUs of products that are unpublished or removed.
    pub drafts: Vec<String>,
    /// The values of private tags, of which the first fills the live collection.
    pub tags: Vec<String>,
    /// The interests that have a private facet, or only drafts.
    pub interests: Vec<InterestId>,
    /// Every value in a private column, except tags.
    pub cells: Vec<String>,
    _server: Server,
    _folder: Folder,
}

impl Planted {
    /// Builds the shop. `settings` is the text of a settings file.
    pub fn new(seed: u64, settings: &str) -> Self {
        let mut catalog = Catalog::new(seed);
        let folder = Folder::new();
        folder.import("catalog", &folder.write("catalog.csv", catalog.file()));
        folder.import("events", &folder.write("events.csv", catalog.history()));
        let server = folder.serve_with(&[
            ("VITRINE_CONFIG", folder.write("vitrine.toml", settings).to_str().unwrap()),
            ("VITRINE__SERVER__KEYS__TEST", KEY),
            ("VITRINE__SERVER__USER_TOKEN_SECRETS__DEFAULT", USER_SECRET),
            shopify::SETTING,
        ]);
        let shop = Shop { admin: with_bearer(&server.admin, KEY), ..server.shop("default") };
        let Catalog { drafts, tags, interests, cells, .. } = catalog;
        shop.admin.post("/v1/products/remove", json!({ "ids": [drafts[0]] }));
        let mixcard = json!({ "slug": "topsecret-mix", "title": "Our best", "coefficients": { "units": 1 } });
        shop.admin.call("PUT", "/v1/mixcards", Some(json!({ "mixcard": mixcard })));
        save(&shop, document(&tags[0], &drafts[2]));
        let planted = Self { shop, drafts, tags, interests, cells, _server: server, _folder: folder };
        planted.settle();
        planted
    }

    pub fn settle(&self) {
        self.shop.admin.post("/v1/pages/await", json!({}));
    }

    /// Returns the admin listener, called with a new key that has this role.
    pub fn as_role(&self, role: &str) -> Listener {
        let key = json!({ "name": role, "role": format!("ROLE_{role}"), "allShops": true });
        let issued = self.shop.admin.post("/v1/keys", key);
        with_bearer(&Listener::at(self.shop.admin.address()), issued["secret"].as_str().unwrap())
    }

    /// The ids that private cards would have. Anyone who guesses a card's words can work its id out.
    pub fn private_cards(&self) -> Vec<CardId> {
        let of_interests = self.interests.iter().map(|interest| CardId::new("all", *interest));
        let of_campaigns = [FUTURE_LAYOUT, PAST_LAYOUT].map(|slug| CardId::new(slug, InterestId::EVERYTHING));
        of_interests.chain(of_campaigns).collect()
    }
}

pub fn with_bearer(listener: &Listener, key: &str) -> Listener {
    listener.with("authorization", &format!("Bearer {key}"))
}

struct Catalog {
    random: Xoshiro256PlusPlus,
    drafts: Vec<String>,
    tags: Vec<String>,
    interests: Vec<InterestId>,
    cells: Vec<String>,
}

impl Catalog {
    fn new(seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { random, drafts: Vec::new(), tags: Vec::new(), interests: Vec::new(), cells: Vec::new() }
    }

    fn marker(&mut self) -> String {
        MARKER.chars().chain((0..6).map(|_| self.random.random_range('a'..='z'))).collect()
    }

    fn note(&mut self, facets: impl IntoIterator<Item = Facet>) {
        let id = Interest::of(facets).id;
        if !self.interests.contains(&id) {
            self.interests.push(id);
        }
    }

    fn file(&mut self) -> String {
        let own = "id,sku,title,url,category,brand,colour,published,price,currency,tags,seller";
        let mut file = format!("{own},{}\n", PRIVATE_COLUMNS.join(","));
        self.tags = (0..3).map(|_| self.marker()).collect();
        self.cells = (0..3).map(|_| self.marker()).collect();
        for number in 0..PRODUCTS {
            let category = CATEGORIES[number % CATEGORIES.len()];
            let colour = COLOURS.choose(&mut self.random).unwrap();
            let brand = number % 5;
            let private = self.private_cells(category);
            let price = 10 + number % 30;
            file += &format!(
                "p{number},,Product {number},/p{number},{category},Brand{brand},{colour},true,{price},EUR,{private}\n"
            );
        }
        let [own_category, brand, colour] = [(); 3].map(|()| self.marker());
        self.note([Facet::Category(vec![own_category.clone()])]);
        self.note([Facet::Brand(brand.clone())]);
        for category in ["Mugs", &own_category].repeat(3) {
            let [id, sku, title] = [(); 3].map(|()| self.marker());
            let private = self.private_cells(category);
            file +=
                &format!("{id},{sku},{title},/{title},{category},{brand},{colour},false,12,EUR,{private}\n");
            self.drafts.extend([id, sku]);
        }
        file
    }

    /// Returns a tag, a seller and the private columns. Values repeat, as they must to make a card.
    fn private_cells(&mut self, category: &str) -> String {
        let tag = self.tags.choose(&mut self.random).unwrap().clone();
        let seller = self.cells.choose(&mut self.random).unwrap().clone();
        self.note([Facet::Tag(tag.clone())]);
        self.note([Facet::Seller(seller.clone())]);
        let mut cells = vec![tag, seller];
        for name in PRIVATE_COLUMNS {
            let value = self.cells.choose(&mut self.random).unwrap().clone();
            let within = (!category.is_empty()).then(|| Facet::Category(vec![category.into()]));
            self.note(
                within.into_iter().chain([Facet::Attribute { name: name.into(), value: value.clone() }]),
            );
            cells.push(value);
        }
        cells.join(",")
    }

    /// Returns events in which each visitor views and buys two products, and last of all a draft.
    fn history(&mut self) -> String {
        let mut file = "timestamp,visitor_id,type,product_id,order_id\n".to_owned();
        for number in 0..VISITORS {
            let [first, second] = [(); 2].map(|()| format!("p{}", self.random.random_range(0..PRODUCTS / 3)));
            let products = [&first, &second, self.drafts.choose(&mut self.random).unwrap()];
            let visitor = visitor(number);
            for (minute, product) in products.into_iter().enumerate() {
                file += &format!("2024-06-01T10:0{minute}:00Z,{visitor},view,{product},\n");
                file += &format!("2024-06-01T11:00:00Z,{visitor},purchase,{product},o{number}\n");
            }
        }
        file
    }
}

/// Returns a merchandising document. Live entries have markers in their internal
/// names, and the others in all their words.
fn document(tag: &str, draft: &str) -> Value {
    let named_rule = |action: &str, name: &str, target| {
        with(rule(&format!("topsecret-{name}"), action, target), json!({ "name": "Topsecret rule" }))
    };
    let mut document = json!({
        "layouts": [{ "id": "app", "name": "Topsecret layout", "rows": [
            { "banners": ["topsecret-live", FUTURE_LAYOUT, PAST_LAYOUT] },
            { "collection": "picks" },
            { "mixcard": "topsecret-mix" },
            { "collection": FUTURE_LAYOUT, "title": "Topsecret row" },
            {},
        ] }],
        "banners": [{ "id": "topsecret-live", "title": "Free delivery", "url": "/delivery" }],
        "collections": [{ "slug": "picks", "name": "Our picks", "tag": tag }],
        "rules": [
            named_rule("PIN", "pin", json!({ "productId": "p100" })),
            named_rule("PIN", "draft", json!({ "productId": draft })),
            named_rule("BOOST", "boost", json!({ "brand": "Brand1" })),
            named_rule("BURY", "bury", json!({ "brand": "Brand2" })),
            named_rule("HIDE", "hide", json!({ "productId": "p101" })),
        ],
        "campaigns": [],
    });
    for (id, year) in [(FUTURE_LAYOUT, 2099), (PAST_LAYOUT, 2020)] {
        let mut add = |list: &str, entry: Value| document[list].as_array_mut().unwrap().push(entry);
        let [start, end] = ["01", "02"].map(|month| format!("{year}-{month}-01T00:00"));
        add(
            "campaigns",
            json!({ "id": id, "name": "Topsecret sale", "start": start, "end": end, "layout": id }),
        );
        let banner = |id: &str| json!({ "id": id, "title": "Topsecret banner", "url": "/topsecret" });
        add("banners", with(banner(id), json!({ "timing": { "campaign": id } })));
        // This banner has no schedule, so only its layout keeps it hidden.
        let untimed = format!("{id}-hero");
        add("banners", banner(&untimed));
        add(
            "collections",
            json!({ "slug": id, "name": "Topsecret offer", "brand": "Brand3", "campaign": id }),
        );
        let titled = json!({ "kind": "CAROUSEL_KIND_RANGE", "title": "Topsecret title" });
        add(
            "layouts",
            json!({ "id": id, "rows": [{ "banners": [id, untimed] }, { "collection": id }, titled] }),
        );
    }
    document
}
