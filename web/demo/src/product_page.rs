//! Renders a product's page from the catalogue as it is now.

use serde_json::json;
use vitrine_domain::catalog::product::{Product, Variant};
use vitrine_domain::{Amount, Time};

use crate::Market;
use crate::kinds::Kind;
use crate::pages::{Site, fill, framed, landing, link};

/// Any other attribute may be private, such as a supplier.
const DETAILS: [&str; 3] = ["colour", "material", "origin"];

/// A variant as a shopper can buy it at one moment.
struct Offer<'a> {
    variant: &'a Variant,
    market: Market,
    price: Option<Amount>,
}

impl Offer<'_> {
    fn in_stock(&self) -> bool {
        self.variant.stock.in_stock
    }

    fn attribute(&self, wanted: &str) -> Option<&str> {
        let found = self.variant.attributes.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map(|(_, value)| value.as_str())
    }

    /// Fills a template with the offer's prices and with `values`.
    fn fill(&self, template: &str, values: &[(&str, &str)]) -> String {
        let cents = self.price.unwrap_or_default().minor_units(None).to_string();
        let regular = self.variant.price.filter(|regular| Some(*regular) != self.price);
        let [price, regular] =
            [self.price, regular].map(|amount| amount.map(|it| money(it, self.market)).unwrap_or_default());
        fill(
            template,
            &[&[("cents", &*cents), ("price", &price), ("regular_price", &regular)], values].concat(),
        )
    }
}

/// Returns `None` for a product with no published variant.
pub fn render(site: &Site, product: &Product, now: Time) -> Option<String> {
    let product = product.as_launched(now);
    let published = product.variants.iter().filter(|variant| variant.published);
    let offers: Vec<_> = published
        .map(|variant| Offer { variant, market: site.market, price: variant.selling_price(now) })
        .collect();
    // A card shows the cheapest variant that can be ordered, so its page opens on that one.
    let shown = offers.iter().min_by_key(|offer| (!offer.in_stock(), offer.price.is_none(), offer.price))?;

    let category = &product.category;
    let breadcrumb = |depth: usize| link(&landing("all", &category[..=depth]), &category[depth]);
    let mut departments = Kind::ALL.iter().map(|kind| kind.info().department);
    let department = departments.find(|it| category.first().is_some_and(|name| name == it.name()));
    let detail = |name: &&str| {
        let values = [("name", *name), ("value", shown.attribute(name)?)];
        Some(fill("<div><dt>{{name}}</dt><dd>{{value}}</dd></div>", &values))
    };
    let main = shown.fill(
        include_str!("../web/pages/product.html"),
        &[
            ("id", &product.id),
            ("title", &product.title),
            ("brand", &product.brand),
            ("picture", &product.image_url),
            ("description", department.map_or("", |department| department.description())),
            ("action", if shown.in_stock() { "Add to cart" } else { "Sold out" }),
            ("disabled", if shown.in_stock() { "" } else { "disabled" }),
            ("trail_html", &(0..category.len()).map(breadcrumb).collect::<String>()),
            ("sizes_html", &sizes(&offers, shown)),
            ("details_html", &DETAILS.iter().filter_map(detail).collect::<String>()),
            ("schema_html", &schema(&product, shown.price, site.market, shown.in_stock())),
        ],
    );
    Some(framed(site, &product.title, &main))
}

fn money(amount: Amount, market: Market) -> String {
    let cents = amount.minor_units(None);
    let symbol = market.currency().symbol();
    match cents / 100 {
        whole @ 1_000.. => format!("{symbol}{},{:03}.{:02}", whole / 1_000, whole % 1_000, cents % 100),
        whole => format!("{symbol}{whole}.{:02}", cents % 100),
    }
}

fn sizes(offers: &[Offer], shown: &Offer) -> String {
    let choice = |offer: &Offer| {
        let id = offer.variant.id.as_str();
        let size = offer.attribute("size").or((offers.len() > 1).then_some(id))?;
        let state = match offer.in_stock() {
            false => "disabled",
            true if id == shown.variant.id => "checked",
            true => "",
        };
        let values = [("id", id), ("state", state), ("size", size)];
        Some(offer.fill(include_str!("../web/pages/size.html").trim_end(), &values))
    };
    offers.iter().filter_map(choice).collect()
}

/// Returns the product's JSON-LD, which search engines and the browser tag read.
fn schema(product: &Product, price: Option<Amount>, market: Market, in_stock: bool) -> String {
    let product = json!({
        "@context": "https://schema.org",
        "@type": "Product",
        "sku": product.id,
        "name": product.title,
        "brand": { "@type": "Brand", "name": product.brand },
        "image": product.image_url,
        "offers": {
            "@type": "Offer",
            "price": price.map(|price| price.to_string()),
            "priceCurrency": market.currency,
            "availability": if in_stock { "https://schema.org/InStock" } else { "https://schema.org/OutOfStock" },
        },
    });
    product.to_string().replace('<', "\\u003c")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_the_schema() {
        let product = Product { title: "\"></script><script>".into(), ..Product::default() };
        let schema = schema(&product, Some(Amount::ONE), Market::OWN, true);
        assert!(!schema.contains('<'));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&schema).unwrap()["name"], product.title);
    }

    #[test]
    fn dollars_are_written_as_the_tag_writes_them() {
        let written = ["3.95", "54", "1049"].map(|price| money(price.parse().unwrap(), Market::OWN));
        assert_eq!(written, ["$3.95", "$54.00", "$1,049.00"]);
    }
}
