//! Renders the shop's HTML from the templates in `web/pages`.

use quick_xml::escape::escape;
use serde_json::json;
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Amount, CardId, InterestId};

use crate::Shop;
use crate::kinds::Kind;
use crate::product::Product;
use crate::shop::SALE;

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../web/pages/", $name, ".html"))
    };
}

/// Fills each `{{name}}`. A value is escaped, unless its name ends in `_html`.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split("{{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for (name, after) in pieces.filter_map(|piece| piece.split_once("}}")) {
        let (_, value) =
            values.iter().find(|(known, _)| *known == name).expect("each placeholder has a value");
        filled += &if name.ends_with("_html") { (*value).into() } else { escape(*value) };
        filled += after;
    }
    filled
}

fn landing(theme: &str, category: &[String]) -> String {
    let interest =
        if category.is_empty() { InterestId::EVERYTHING } else { Facet::Category(category.into()).id() };
    format!("/collections/{theme}?card={}", CardId::new(theme, interest))
}

fn link(url: &str, label: &str) -> String {
    fill(r#"<li><a href="{{url}}">{{label}}</a></li>"#, &[("url", url), ("label", label)])
}

fn framed(shop: &Shop, title: &str, main: &str) -> String {
    let mut departments = Kind::ALL.map(|kind| kind.info().department.name()).to_vec();
    departments.truncate(shop.size.products);
    departments.dedup();
    let departments: String =
        departments.into_iter().map(|name| link(&landing("all", &[name.into()]), name)).collect();
    let option = r#"<option value="{{id}}">{{taste}}</option>"#;
    let shoppers: String = (shop.sample_shoppers().iter())
        .map(|sample| fill(option, &[("id", &sample.visitor_id), ("taste", sample.description)]))
        .collect();
    fill(
        template!("frame"),
        &[
            ("title", title),
            ("shoppers_html", &shoppers),
            ("departments_html", &departments),
            ("new", &landing("new", &[])),
            ("deals", &landing("deals", &[])),
            ("main_html", main),
        ],
    )
}

pub fn home(shop: &Shop) -> String {
    framed(shop, "Goods for indoors and out", &fill(template!("home"), &[("sale", &landing(SALE, &[]))]))
}

pub fn collection(shop: &Shop) -> String {
    framed(shop, "Collection", template!("collection"))
}

pub fn cart(shop: &Shop) -> String {
    framed(shop, "Your cart", template!("cart"))
}

pub fn order(shop: &Shop) -> String {
    framed(shop, "Thank you", template!("order"))
}

pub fn missing(shop: &Shop) -> String {
    framed(shop, "Page not found", template!("missing"))
}

pub fn product(shop: &Shop, product: &Product) -> String {
    let variants = product.rows(shop);
    let row = &variants[0];
    let price = product.selling_price();
    let in_stock = variants.iter().any(|variant| variant.in_stock == Some(true));
    let breadcrumb = |depth: usize| link(&landing("all", &row.category[..=depth]), &row.category[depth]);
    let detail = |(name, value): &(String, String)| {
        fill("<div><dt>{{name}}</dt><dd>{{value}}</dd></div>", &[("name", name), ("value", value)])
    };
    let details: String = row.attributes.iter().filter(|(name, _)| name != "size").map(detail).collect();
    let main = fill(
        template!("product"),
        &[
            ("id", row.product_id()),
            ("title", &row.title),
            ("brand", &row.brand),
            ("picture", &row.image_url),
            ("cents", &price.minor_units(row.currency).to_string()),
            ("price", &dollars(price)),
            ("regular_price", &row.sale_price.and(row.price).map(dollars).unwrap_or_default()),
            ("description", product.kind.info().department.description()),
            ("action", if in_stock { "Add to cart" } else { "Sold out" }),
            ("disabled", if in_stock { "" } else { "disabled" }),
            ("trail_html", &(0..row.category.len()).map(breadcrumb).collect::<String>()),
            ("sizes_html", &sizes(&variants, product.kind)),
            ("details_html", &details),
            ("schema_html", &schema(row, price, in_stock)),
        ],
    );
    framed(shop, &row.title, &main)
}

fn dollars(amount: Amount) -> String {
    let cents = amount.minor_units(None);
    match cents / 100 {
        whole @ 1_000.. => format!("${},{:03}.{:02}", whole / 1_000, whole % 1_000, cents % 100),
        whole => format!("${whole}.{:02}", cents % 100),
    }
}

fn sizes(variants: &[CatalogRow], kind: Kind) -> String {
    let first_in_stock = variants.iter().position(|variant| variant.in_stock == Some(true));
    let choice = |(place, (variant, size)): (usize, (&CatalogRow, &&str))| {
        let state = match variant.in_stock {
            _ if first_in_stock == Some(place) => "checked",
            Some(true) => "",
            _ => "disabled",
        };
        let radio = r#"<label><input type="radio" name="variant" value="{{id}}" {{state}}>{{size}}</label>"#;
        fill(radio, &[("id", &variant.id), ("state", state), ("size", size)])
    };
    variants.iter().zip(kind.sizes()).enumerate().map(choice).collect()
}

/// Returns the product's JSON-LD, which search engines and the browser tag read.
fn schema(row: &CatalogRow, price: Amount, in_stock: bool) -> String {
    let product = json!({
        "@context": "https://schema.org",
        "@type": "Product",
        "sku": row.product_id(),
        "name": row.title,
        "brand": { "@type": "Brand", "name": row.brand },
        "image": row.image_url,
        "offers": {
            "@type": "Offer",
            "price": price.to_string(),
            "priceCurrency": row.currency,
            "availability": if in_stock { "https://schema.org/InStock" } else { "https://schema.org/OutOfStock" },
        },
    });
    product.to_string().replace('<', "\\u003c")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_template_and_in_the_schema() {
        let title = "\"></script><script>{{b_html}}";
        let filled = fill("<p title=\"{{a}}\">{{b_html}}", &[("a", title), ("b_html", "<br>")]);
        assert_eq!(filled, "<p title=\"&quot;&gt;&lt;/script&gt;&lt;script&gt;{{b_html}}\"><br>");
        let schema = schema(&CatalogRow::new("p1", title), Amount::ONE, true);
        assert!(!schema.contains('<'));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&schema).unwrap()["name"], title);
    }

    #[test]
    fn dollars_are_written_as_the_tag_writes_them() {
        let written = ["3.95", "54", "1049"].map(|price| dollars(price.parse().unwrap()));
        assert_eq!(written, ["$3.95", "$54.00", "$1,049.00"]);
    }
}
