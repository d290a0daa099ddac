//! The pages of a shop that has a catalogue and no history.

mod cards;
mod names;
mod products;
pub mod wording;

use serde_json::{Value, json};

use crate::harness::{Folder, Server, Shop, catalog_csv, events_csv, eventually, texts};

const KINDS: [&str; 6] = ["dresses", "skirts", "coats", "shoes", "hats", "bags"];
const STYLES: [&str; 8] = ["Alder", "Birch", "Cedar", "Dune", "Ember", "Fjord", "Grove", "Heath"];
const COLOURS: [&str; 4] = ["Black", "Navy", "Ochre", "Red"];
const BRANDS: [&str; 5] = ["Fleet", "NORDHAVN", "Quill", "Rook", "Tarn"];

/// A clothes shop with ids such as `women-dresses-Alder-Navy`, and variants such as `women-dresses-Alder-Navy-M`.
/// Each colour of a style is a product of its own. Styles come in two colours, and the first in all four.
fn clothes_csv() -> String {
    let mut csv = "id,group_id,title,category,brand,price,currency,color,size,tags,season\n".to_owned();
    for (department, kind) in ["women", "men"].into_iter().flat_map(|it| KINDS.map(|kind| (it, kind))) {
        for (nth, style) in STYLES.into_iter().enumerate() {
            let colours = COLOURS.iter().cycle().skip(nth).take(if nth == 0 { 4 } else { 2 });
            for (colour, size) in colours.flat_map(|colour| ["S", "M", "L"].map(|size| (colour, size))) {
                let id = format!("{department}-{kind}-{style}-{colour}");
                let title = format!("{style} {department}{} in {colour}", &kind[..3]);
                let brand = BRANDS[(nth + kind.len()) % BRANDS.len()];
                let price = 30 + 20 * nth;
                let tags = if nth < 4 { "F14;visible;organic" } else { "F14;visible" };
                csv += &format!(
                    "{id}-{size},{id},{title},{department} > {kind},{brand},{price},USD,{colour},{size},{tags},Winter\n"
                );
            }
        }
    }
    csv
}

fn serve(folder: &Folder, catalog: &str) -> (Server, Shop) {
    folder.import("catalog", &folder.write("catalog.csv", catalog));
    let server = folder.serve();
    let shop = server.shop("default");
    (server, shop)
}

fn rows(page: &Value) -> &[Value] {
    page["carousels"].as_array().unwrap()
}

fn rows_of_cards(page: &Value) -> Vec<&Value> {
    rows(page).iter().filter(|row| row["kind"] == "CAROUSEL_KIND_COLLECTIONS").collect()
}

/// Returns the titles of the page's rows and of its collection cards.
fn titles(page: &Value) -> Vec<String> {
    let of_cards = rows_of_cards(page).into_iter().flat_map(|row| texts(&row["cards"], "/title"));
    texts(&page["carousels"], "/title").into_iter().chain(of_cards).collect()
}

pub fn a_new_product_is_found_by_its_text(shop: &Shop) {
    shop.import("catalog", &catalog_csv(200));
    shop.import("events", &events_csv(120));
    let product = |id: &str, title: &str, description: &str| json!({ "id": id, "title": title, "attributes": [{ "name": "Description", "value": description }] });
    let products = [
        product("kettle", "Gooseneck kettle", "For pour-over brewing, with a slow spout"),
        product("dripper", "Ceramic dripper", "A cone for slow pour-over brewing, with a spout"),
        product("filters", "Paper filters", "For pour-over brewing"),
        product("scales", "Timer scales", "For pour-over brewing"),
        product("carafe", "Glass carafe", "For pour-over brewing"),
    ];
    shop.admin.post("/v1/products", shop.body(json!({ "products": products })));
    eventually("the dripper to follow a view of the kettle", || {
        let page = shop.page(json!({ "latestViews": ["kettle"], "exclude": ["kettle"], "explain": true }));
        let cards = rows(&page).iter().flat_map(|row| row["cards"].as_array().unwrap());
        let dripper = cards.clone().find(|card| card["product"]["id"] == "dripper")?;
        (dripper["explanation"]["signals"][0]["name"] == "similar").then_some(())
    });
    eventually("the dripper to be similar", || {
        let related = shop.storefront.get(&format!("/v1/related?shop={}&productIds=kettle", shop.name));
        (related["similar"][0]["id"] == "dripper").then_some(())
    });
}
