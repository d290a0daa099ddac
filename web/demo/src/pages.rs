//! Renders the shop's HTML from the templates in `web/pages`.

use quick_xml::escape::escape;
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::{CardId, InterestId};

use crate::kinds::{Department, Kind};
use crate::shop::SALE;
use crate::{Market, Shop};

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../web/pages/", $name, ".html"))
    };
}

/// Fills each `{{name}}`. A value is escaped, unless its name ends in `_html`.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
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

pub fn landing(theme: &str, category: &[String]) -> String {
    let interest =
        if category.is_empty() { InterestId::EVERYTHING } else { Facet::Category(category.into()).id() };
    format!("/collections/{theme}?card={}", CardId::new(theme, interest))
}

pub fn link(url: &str, label: &str) -> String {
    fill(r#"<li><a href="{{url}}">{{label}}</a></li>"#, &[("url", url), ("label", label)])
}

/// The shop as one shopper sees it.
#[derive(Clone, Copy)]
pub struct Site {
    pub shop: Shop,
    pub market: Market,
}

fn departments(shop: &Shop) -> Vec<Department> {
    let mut departments = Kind::ALL.map(|kind| kind.info().department).to_vec();
    departments.truncate(shop.size.products);
    departments.dedup_by_key(|department| department.name());
    departments
}

fn slug(department: Department) -> String {
    let words =
        department.name().split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

pub fn framed(Site { shop, market }: &Site, title: &str, main: &str) -> String {
    let departments: String = departments(shop)
        .into_iter()
        .map(|it| link(&format!("/departments/{}", slug(it)), it.name()))
        .collect();
    let choice = |it: &Market| {
        let values = [
            ("name", it.name),
            ("state", if it == market { "selected" } else { "" }),
            ("country", it.country),
        ];
        fill(r#"<option value="{{name}}" {{state}}>{{country}}</option>"#, &values)
    };
    let markets: String = [Market::OWN].iter().chain(&Market::OTHERS).map(choice).collect();
    let option = r#"<option value="{{id}}">{{taste}}</option>"#;
    let shoppers: String = (shop.sample_shoppers().iter())
        .map(|sample| fill(option, &[("id", &sample.visitor_id), ("taste", sample.description)]))
        .collect();
    fill(
        template!("frame"),
        &[
            ("title", title),
            ("market", market.name),
            ("currency", market.currency),
            ("markets_html", &markets),
            ("shoppers_html", &shoppers),
            ("departments_html", &departments),
            ("new", &landing("new", &[])),
            ("deals", &landing("deals", &[])),
            ("main_html", main),
        ],
    )
}

pub fn home(site: &Site) -> String {
    framed(site, "Goods for indoors and out", &fill(template!("home"), &[("sale", &landing(SALE, &[]))]))
}

/// A department's page is a home page with a filter.
pub fn department(site: &Site, name: &str) -> Option<String> {
    let department = departments(&site.shop).into_iter().find(|it| slug(*it) == name)?;
    let name = department.name();
    let filter = serde_json::json!({ "categories": [name] }).to_string();
    let values = [("name", name), ("filter", &filter), ("all", &landing("all", &[name.into()]))];
    Some(framed(site, name, &fill(template!("department"), &values)))
}

pub fn collection(site: &Site) -> String {
    framed(site, "Collection", template!("collection"))
}

pub fn cart(site: &Site) -> String {
    framed(site, "Your cart", template!("cart"))
}

pub fn order(site: &Site) -> String {
    framed(site, "Thank you", template!("order"))
}

pub fn missing(site: &Site) -> String {
    framed(site, "Page not found", template!("missing"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_template() {
        let title = "\"></script><script>{{b_html}}";
        let filled = fill("<p title=\"{{a}}\">{{b_html}}", &[("a", title), ("b_html", "<br>")]);
        assert_eq!(filled, "<p title=\"&quot;&gt;&lt;/script&gt;&lt;script&gt;{{b_html}}\"><br>");
    }
}
